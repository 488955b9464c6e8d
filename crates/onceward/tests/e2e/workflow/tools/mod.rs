//! The tools and verbs that have effects, each against a real target.

mod agent;
mod boundary;
mod files;
mod mcp;
mod models;
mod web;

use serde_json::{Value, json};
use tokio::process::Command;

use super::rig::Rig;
use crate::harness::run;

const RUN: [&str; 3] = ["run", "flow.nika", "--json"];

/// A finished run, as its trace tells it.
struct Run {
    /// Each has its `kind` beside its fields.
    events: Vec<Value>,
    /// All that the program printed.
    printed: String,
}

/// Saves a workflow with these keys as `flow.nika`.
fn save(rig: &Rig, mut workflow: Value) -> &Rig {
    workflow["nika"] = "test".into();
    rig.write("flow.nika", format!("{workflow:#}"))
}

fn invoke(tool: &str, args: Value) -> Value {
    json!({ "invoke": { "tool": tool, "args": args } })
}

/// `task`, once `earlier` has ended.
fn after(earlier: &str, mut task: Value) -> Value {
    task["after"] = json!({ earlier: "terminal" });
    task
}

impl Run {
    async fn of(rig: &Rig, workflow: Value) -> Self {
        Self::by(&mut save(rig, workflow).command(&RUN)).await
    }

    async fn by(command: &mut Command) -> Self {
        let output = run(command, "").await;
        let flatten = |line| {
            let event: Value = serde_json::from_str(line).unwrap();
            let mut flat = json!({ "kind": event["kind"] });
            for field in event["fields"].as_array().into_iter().flatten() {
                flat[field["key"].as_str().unwrap()] = field["value"].clone();
            }
            flat
        };
        Self {
            events: output.stdout.lines().map(flatten).collect(),
            printed: output.stdout + &output.stderr,
        }
    }

    #[track_caller]
    fn payload(&self, task: &str, kind: &str) -> Value {
        let event =
            self.events.iter().rfind(|event| event["task"] == task && event["kind"] == kind);
        let event = event.unwrap_or_else(|| panic!("no {kind} for `{task}`:\n{}", self.printed));
        serde_json::from_str::<Value>(event["outcome"].as_str().unwrap()).unwrap()["payload"].take()
    }

    #[track_caller]
    fn output(&self, task: &str) -> Value {
        self.payload(task, "task_completed")["value"].take()
    }

    /// The error of `task`, which must have failed with `NIKA-{code}`.
    #[track_caller]
    fn error(&self, task: &str, code: &str) -> Value {
        let error = self.payload(task, "task_failed")["error"].take();
        assert_eq!(error["code"], format!("NIKA-{code}"), "{error}");
        error
    }

    #[track_caller]
    fn message(&self, task: &str, code: &str) -> String {
        self.error(task, code)["message"].as_str().unwrap().to_owned()
    }
}
