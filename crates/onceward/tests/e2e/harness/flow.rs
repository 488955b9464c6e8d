//! A workflow with governed steps, in a folder of its own.

use std::fs;

use onceward_testkit::{Daemon, Scratch, eventually};
use serde_json::{Value, json};

use super::{Caller, Operation, Output, run};

pub(crate) struct Flow {
    pub(crate) folder: Scratch,
}

impl Flow {
    /// It may call any operation, and write any file in its folder.
    pub(crate) fn with_tasks(tasks: Value) -> Self {
        let flow = Self { folder: Scratch::create() };
        flow.rewrite(tasks);
        flow
    }

    pub(crate) fn rewrite(&self, tasks: Value) {
        let tools = ["mcp:onceward/*", "nika:write"];
        let permits = json!({ "tools": tools, "fs": { "write": ["./*.txt"] } });
        let workflow = json!({ "nika": "governed", "permits": permits, "tasks": tasks });
        self.folder.write("flow.nika", workflow.to_string());
    }

    /// A task that leaves `NAME.txt` behind, with `task`'s keys added.
    pub(crate) fn note(name: &str, content: &str, mut task: Value) -> Value {
        let args = json!({ "path": format!("./{name}.txt"), "content": content });
        task["invoke"] = json!({ "tool": "nika:write", "args": args });
        task
    }

    pub(crate) fn noted(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.folder.path().join(format!("{name}.txt"))).ok()
    }

    /// Starts the run in the background, or resumes it if there is a trace.
    pub(crate) fn start(&self, caller: &Caller) -> Daemon {
        caller.spawn(&self.folder, &self.line())
    }

    /// The same, to its end.
    pub(crate) async fn run(&self, caller: &Caller) -> Output {
        run(caller.command(&[]).args(self.line()).current_dir(self.folder.path()), "").await
    }

    fn line(&self) -> Vec<String> {
        let traces = fs::read_dir(self.folder.path().join(".nika/traces")).into_iter().flatten();
        let trace = traces.map(|entry| entry.unwrap().path().display().to_string()).min();
        let resume = trace.map(|trace| format!("--resume={trace}"));
        ["run".into(), "flow.nika".into()].into_iter().chain(resume).collect()
    }
}

impl Caller {
    /// Every operation that it may see, the newest first.
    pub(crate) async fn operations(&self) -> Vec<Operation> {
        let page = self.get("/v1/operations").await.expect(200);
        page["items"].as_array().unwrap().iter().cloned().map(Operation::from).collect()
    }

    /// Waits for there to be an operation, and for it to come to rest.
    pub(crate) async fn first_operation(&self) -> Operation {
        let first = eventually("there is an operation", async || self.operations().await.pop());
        self.at_rest(&first.await).await
    }
}
