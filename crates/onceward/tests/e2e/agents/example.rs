//! `examples/agents`, as its README runs it, and the official clients against it.

use std::{fs, path::Path};

use onceward_testkit::{Answer, Daemon, Port, ScriptedServer, mcp};
use tokio::process::Command;

use super::*;
use crate::harness::{PROGRAM, run};

fn file(name: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(name)).unwrap()
}

struct Example {
    node: Node,
    ports: [Port; 3],
    /// By the variables that the README has them in.
    secrets: [(&'static str, String); 3],
    _programs: Vec<Daemon>,
}

impl Example {
    async fn start() -> Self {
        let ports = [(); 3].map(|()| Port::reserve());
        let secrets = ["OPS_TOKEN", "CLERK_TOKEN", "BILLING_AUTH"].map(|name| (name, secret()));
        let written =
            file("examples/agents/onceward.yaml").replace("127.0.0.1:9000", &ports[0].to_string());
        let written: Value = serde_saphyr::from_str(&written).unwrap();
        let config = Config::new(Store::Sqlite).await;
        let config = config
            .set(&["tenants"], written["tenants"].clone())
            .set(&["router"], written["router"].clone());
        let mut node = Node::new(config);
        node.env = secrets.to_vec();

        let folder = node.config.folder.clone();
        let lines = [
            mcp::python(&folder, &file("examples/refunds/api.py")),
            mcp::python(&folder, &file("examples/agents/support.py")),
            mcp::typescript(&folder, &file("examples/agents/refunder.mts")),
        ];
        let programs = Vec::from_iter(lines.iter().zip(&ports).map(|(line, port)| {
            Daemon::spawn(&folder, &line[0], |program| {
                let program = program.args(&line[1..]).arg(port.number().to_string());
                program.env("ONCEWARD_URL", node.url()).env("BILLING_AUTH", &secrets[2].1)
            })
        }));
        node.start().await;
        for (program, port) in programs.iter().zip(&ports) {
            program
                .wait_until("it listens", async || {
                    tokio::net::TcpStream::connect(port.address()).await.is_ok()
                })
                .await;
        }
        Self { node, ports, secrets, _programs: programs }
    }

    /// Runs the README's second block, and gives what it printed.
    async fn follow_the_readme(&self) -> String {
        let (folder, readme) = (&self.node.config.folder, file("examples/agents/README.md"));
        for manifest in ["support.yaml", "refunder.yaml"] {
            folder.write(manifest, file(&format!("examples/agents/{manifest}")));
        }
        let script = readme.split("```sh").nth(2).unwrap().split("```").next().unwrap();
        let script = (script.replace("127.0.0.1:9001", &self.ports[1].to_string()))
            .replace("127.0.0.1:9002", &self.ports[2].to_string());
        let path = format!(
            "{}:{}",
            Path::new(PROGRAM).parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        let mut shell = Command::new("sh");
        shell.args(["-ec", &script]).current_dir(folder.path()).env_clear().env("PATH", path);
        run(shell.envs(self.secrets.clone()).env("ONCEWARD_URL", self.node.url()), "")
            .await
            .expect(0)
            .stdout
    }

    async fn refunded(&self) -> Vec<Value> {
        let request =
            self.node.config.pki.client().get(format!("http://{}/v1/refunds", self.ports[0]));
        let books =
            Reply::to(request.header("authorization", &self.secrets[2].1)).await.expect(200);
        books["data"].as_array().unwrap().iter().map(|refund| refund["amount"].clone()).collect()
    }

    /// Installs both agents in the workspace `old`, by cards that offer only A2A 0.3.
    async fn install_as_legacy(&self, ops: &Caller) {
        ops.post("/v1/workspaces", &json!({ "id": "old" })).await.expect(201);
        for (agent, port) in [("support", &self.ports[1]), ("refunder", &self.ports[2])] {
            let card = json!({
                "name": agent, "url": format!("http://{port}/"), "protocolVersion": "0.3.0",
                "capabilities": { "streaming": true },
            });
            let site = ScriptedServer::start();
            let url = site.serve("/card.json", Answer::status(200).body(card.to_string()));
            let manifest: Value =
                serde_saphyr::from_str(&file(&format!("examples/agents/{agent}.yaml"))).unwrap();
            let ids = Vec::from_iter(
                manifest["permissions"].as_array().unwrap().iter().map(|it| it["id"].clone()),
            );
            let named = json!({ "agentId": agent, "version": "0.3.0" });
            ops.post("/v1/agents", &with(with(manifest, named.clone()), json!({ "url": url })))
                .await
                .expect(201);
            ops.post(
                &format!("/v1/agents/{agent}/versions/0.3.0/publish"),
                &json!({ "attestation": "the same" }),
            )
            .await
            .expect(200);
            ops.post(
                "/v1/workspaces/old/installations",
                &with(named, json!({ "acceptedPermissions": ids })),
            )
            .await
            .expect(201);
        }
    }
}

/// One test, since the SDKs take seconds to start.
#[tokio::test]
async fn agents_on_both_official_sdks_call_each_other_under_one_trace_for_both_official_clients() {
    let example = Example::start().await;
    let [ops, clerk] = [0, 1].map(|index| example.node.bearer(&example.secrets[index].1));
    let printed = example.follow_the_readme().await;
    assert!(printed.contains(r#"│ Refunded: {"refund":"re_1"}"#), "{printed}");
    assert_eq!(example.refunded().await, [2500]);

    let trace = printed.trim_end().rsplit(' ').next().unwrap();
    let drawn = clerk.cli(&["trace", trace]).await.expect(0).stdout;
    let readme = file("examples/agents/README.md");
    let shown = readme.split("```text\n").nth(1).unwrap().trim_end_matches("```\n");
    assert_eq!(drawn.lines().count(), shown.lines().count() + 1, "{drawn}");
    assert!(
        drawn.lines().skip(1).zip(shown.lines()).all(|(line, start)| line.starts_with(start)),
        "{drawn}"
    );
    let items = clerk.get(&format!("/v1/traces/{trace}")).await.expect(200)["items"].take();
    assert_eq!(
        [&items[3]["kind"], &items[3]["parentId"], &items[3]["by"]],
        [&json!("operation"), &items[1]["id"], &json!("desk/refunder")]
    );

    for port in &example.ports[1..] {
        let direct = example
            .node
            .config
            .pki
            .client()
            .post(format!("http://{port}/"))
            .bearer_auth(&example.secrets[0].1);
        assert_eq!(
            Reply::to(direct).await.status,
            401,
            "the agents take calls only from the router"
        );
    }

    example.install_as_legacy(&ops).await;
    let folder = &example.node.config.folder;
    let clients = [
        (mcp::python(folder, include_str!("a2a_client.py")), "desk", "ch_py"),
        (mcp::typescript(folder, include_str!("a2a_client.mts")), "old", "ch_js"),
    ];
    for (line, workspace, charge) in clients {
        let url = format!("{}/v1/workspaces/{workspace}/agents/support/a2a", example.node.url());
        let mut client = Command::new(&line[0]);
        let seen = run(
            client.args(&line[1..]).args([&url, &example.secrets[0].1, charge]).env_clear(),
            "",
        )
        .await;
        let expected = json!({
            "blocking": "TASK_STATE_COMPLETED", "streamed": ["task", "statusUpdate", "artifactUpdate", "statusUpdate"],
            "got": "TASK_STATE_COMPLETED", "paused": "TASK_STATE_INPUT_REQUIRED", "resumed": "TASK_STATE_COMPLETED",
            "canceled": "TASK_STATE_CANCELED", "failed": "TASK_STATE_FAILED",
        });
        assert_eq!(seen.expect(0).json(), expected, "{charge}");
    }
    assert_eq!(example.refunded().await, [2500, 1, 2, 1, 2]);
}

#[test]
fn the_tests_run_the_versions_that_the_example_pins() {
    let pins = |name| serde_json::from_str::<Value>(&file(name)).unwrap()["dependencies"].take();
    let installed = pins("scripts/node/package.json");
    for (package, version) in pins("examples/agents/package.json").as_object().unwrap() {
        assert_eq!(installed[package], *version, "{package}");
    }
}
