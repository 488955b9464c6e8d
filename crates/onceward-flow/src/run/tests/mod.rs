//! Whole workflows, on a paused clock.

mod control;
mod failures;
mod recording;
mod resuming;
mod scheduling;

use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use serde_json::{Map, Value, json};
use tokio::time::Instant;
use uuid::Uuid;

use super::testing::Recorded;
use super::{Ended, Ending, Governor, NotStarted, Offer, Options, Setback};

const PERMITS: &str = r#"permits:
  fs: {read: ["./**"], write: ["./**"]}
  tools: ["nika:assert", "nika:wait", "nika:jq", "nika:prompt", "nika:log", "nika:emit", "nika:inspect",
          "nika:uuid", "nika:read", "nika:write", "nika:edit", "mcp:onceward/*"]
"#;

/// A workflow's text. In `body`, `FAIL`, `WAIT(1s)`, `GIVE(value)`, `COUNT(file)` and `PROPOSE` stand
/// for verbs. `COUNT` adds an `x` to a file that holds a `.`.
fn workflow(body: &str) -> String {
    let mut body = body
        .replace(
            "FAIL",
            r#"invoke: {tool: "nika:assert", args: {condition: false, message: broke}}"#,
        )
        .replace("PROPOSE", r#"invoke: {tool: "mcp:onceward/scale"}"#);
    for (name, verb) in [
        ("WAIT", r#"invoke: {tool: "nika:wait", args: {duration: "$1"}}"#),
        ("GIVE", r#"invoke: {tool: "nika:jq", args: {expression: ".", input: $1}}"#),
        ("COUNT", r#"invoke: {tool: "nika:edit", args: {path: "$1", find: ".", replace: "x."}}"#),
    ] {
        let pattern = regex::Regex::new(&format!(r"{name}\((.*?)\)")).unwrap();
        body = pattern.replace_all(&body, verb).into_owned();
    }
    format!("nika: test\nmodel: mock/echo\n{PERMITS}{}", body.trim_start())
}

struct Ran {
    ended: Ended,
    trace: Recorded,
    seconds: u64,
}

async fn run(body: &str) -> Ran {
    run_with(&[body], |_| {}).await
}

/// The second body, if there is one, is `child.nika`.
async fn run_with(bodies: &[&str], adjust: impl FnOnce(&mut Options)) -> Ran {
    let (trace, began) = (Recorded::default(), Instant::now());
    let ended = run_in(&trace, bodies, adjust).await.unwrap();
    Ran { ended, trace, seconds: began.elapsed().as_secs() }
}

async fn run_in(
    trace: &Recorded,
    bodies: &[&str],
    adjust: impl FnOnce(&mut Options),
) -> Result<Ended, NotStarted> {
    let sources = Vec::from_iter(bodies.iter().map(|body| workflow(body)));
    let files = ["test.nika", "child.nika"].into_iter().zip(sources.iter().map(String::as_str));
    trace.run(&Vec::from_iter(files), adjust).await
}

fn stop_after(seconds: u64, options: &Options) {
    let stop = options.stop.clone();
    tokio::spawn(async move {
        tokio::time::sleep(std::time::Duration::from_secs(seconds)).await;
        stop.cancel();
    });
}

impl Ran {
    /// Each as `class/cause`, with the error's code if it has one.
    #[track_caller]
    fn assert_outcomes(&self, expected: &[(&str, &str)]) {
        for (task, expected) in expected {
            let outcome = self.trace.outcome(task);
            let parts =
                [&outcome["class"], &outcome["cause"], &outcome["payload"]["error"]["code"]];
            let found = Vec::from_iter(parts.into_iter().filter_map(Value::as_str)).join("/");
            assert_eq!(found.replace("NIKA-", ""), *expected, "{task}: {outcome}");
        }
    }

    fn value(&self, task: &str) -> Value {
        self.trace.outcome(task)["payload"]["value"].clone()
    }

    /// The field `key` of each event of `kind`.
    fn all(&self, kind: &str, key: &str) -> Value {
        let events = self.trace.events().into_iter().filter(|event| event["kind"] == kind);
        events.map(|event| event[key].clone()).collect()
    }
}

/// A server whose operations end as unknown, or never.
#[derive(Default)]
struct Doubtful {
    hangs: bool,
    keys: Mutex<Vec<String>>,
}

#[async_trait]
impl Governor for Doubtful {
    async fn caller(&self) -> Result<String, Setback> {
        Ok("deployer".into())
    }

    async fn offers(&self) -> Result<Vec<Offer>, Setback> {
        Ok(Vec::new())
    }

    async fn propose(&self, _: &str, _: Map<String, Value>, key: &str) -> Result<Uuid, Setback> {
        self.keys.lock().push(key.to_owned());
        Ok(Uuid::nil())
    }

    async fn outcome(
        &self,
        _: Uuid,
        _: &(dyn for<'a> Fn(&'a str) + Sync),
    ) -> Result<Value, Setback> {
        if self.hangs {
            std::future::pending::<()>().await;
        }
        Err(Setback::Unknown("no reply".into()))
    }
}
