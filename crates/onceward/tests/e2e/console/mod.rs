//! The console, in Chromium. The scripts beside this file drive it; effects are counted here, at the target.

mod pages;
mod reviews;
mod sessions;

use std::{fs, path::Path};

use onceward_testkit::{Daemon, FaultProxy, PaymentApi, Scratch, mcp};
use serde_json::{Value, json};

use crate::harness::{Config, Node, PAY, Store, any_account};

/// One scenario of a script, under way.
pub(crate) struct Browser {
    script: Daemon,
    folder: Scratch,
}

impl Browser {
    pub(crate) fn start(script: &str, scenario: &str, job: Value) -> Self {
        let folder = Scratch::create();
        let command = mcp::typescript(&folder, &format!("import \"./{script}\";"));
        let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/e2e/console");
        for source in fs::read_dir(sources).unwrap().map(Result::unwrap) {
            fs::copy(source.path(), Path::new(&command[1]).with_file_name(source.file_name()))
                .unwrap();
        }
        let script = Daemon::spawn(&folder, &command[0], |c| {
            c.args(&command[1..]).arg(scenario).env("JOB", job.to_string())
        });
        Self { script, folder }
    }

    /// Runs `step` where the script calls `handOver`.
    async fn take_turn(&self, step: impl Future<Output = ()>) {
        let script = &self.script;
        script.wait_until("it hands over", async || script.log().contains("handed over")).await;
        step.await;
        self.folder.write("handed-back", "");
    }

    pub(crate) async fn finish(self) {
        let (status, log) = (self.script.exited().await, self.script.log());
        assert!(status.success() && log.contains("scenario passed"), "{log}");
    }
}

/// A node on which `deployer` may pay. Beside [`PAY`] it has a type in shadow mode, and one whose
/// reply never proves anything.
struct Bank {
    node: Node,
    api: PaymentApi,
    _proxy: FaultProxy,
}

impl Bank {
    async fn open() -> Self {
        Self::open_with(|config, _| config).await
    }

    /// `edit` is also given the node's address.
    async fn open_with(edit: impl FnOnce(Config, &str) -> Config) -> Self {
        let api = PaymentApi::start();
        let proxy = api.proxy();
        let note = ["tenants", "acme", "operations", PAY, "input", "properties", "note"];
        let mut config = (Config::new(Store::Sqlite).await.with_operators().bank(&proxy))
            .set(&note, json!({ "type": "string" }))
            .set(&["router", "allowNetworks"], json!(["127.0.0.0/8"]));
        for (name, status, is_shadow) in [("rehearse", 201, true), ("wire", 200, false)] {
            let kind = format!("bank.{name}.v1");
            let body = json!({ "reference": "${operation.id}", "memo": name, "cents": 1 });
            let declaration = json!({
                "type": "http", "connection": "bank", "target": ["account"],
                "input": { "type": "object" }, "committed": [status], "rejected": [402],
                "request": { "method": "POST", "path": "/payments", "json": body },
            });
            let enrollment = json!({
                "operations": [kind], "target": any_account(),
                "approvals": u8::from(is_shadow), "shadow": is_shadow,
            });
            config = (config.set(&["tenants", "acme", "operations", &kind], declaration))
                .enrollment(name, enrollment);
        }
        let mut node = Node::new(config);
        node.config = edit(node.config.clone(), &node.url());
        node.start().await;
        Self { node, api, _proxy: proxy }
    }

    fn job(&self) -> Value {
        json!({ "url": self.node.url(), "tokens": self.node.config.tokens })
    }

    async fn play(&self, script: &str, scenario: &str) {
        Browser::start(script, scenario, self.job()).finish().await;
    }

    /// Each payment that was made, as `MEMO CENTS`.
    fn paid(&self) -> Vec<String> {
        self.api.payments().iter().map(|it| format!("{} {}", it.memo, it.cents)).collect()
    }
}

fn needing_two_approvals(config: Config) -> Config {
    config.set(&["tenants", "acme", "enrollments", "payments", "approvals"], json!(2))
}
