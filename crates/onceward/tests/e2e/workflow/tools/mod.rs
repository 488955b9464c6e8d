//! The tools and verbs that have effects, each against a real target.

mod agent;
mod boundary;
mod files;
mod mcp;
mod models;
mod web;

use serde_json::{Value, json};
use tokio::process::Command;

use super::{rig::Rig, trace::Trace};
use crate::harness::run;

const RUN: [&str; 3] = ["run", "flow.nika", "--json"];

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

impl Trace {
    async fn of_workflow(rig: &Rig, workflow: Value) -> Self {
        Self::by(&mut save(rig, workflow).command(&RUN)).await
    }

    async fn by(command: &mut Command) -> Self {
        Self::of(&run(command, "").await)
    }
}
