//! Onceward as an MCP server. Effects are counted at the target.

mod bridge;
mod clients;
mod conformance;
mod repeats;
mod settings;
mod tools;

use std::fs;

use onceward_testkit::{FaultProxy, GitRemote, mcp::typescript};
use reqwest::RequestBuilder;
use serde_json::{Value, json};

use crate::{
    harness::{Caller, Config, Node, Operation, Reply, Store},
    upstream::enroll,
};

const SET: &str = "git_file_set_value_v1";

/// One identity's requests to `/mcp`, as a client of the older generation sends them.
pub(crate) struct Agent(pub(crate) Caller);

/// A tool's result.
pub(crate) struct Told(pub(crate) Value);

impl Agent {
    fn deployer(node: &Node) -> Self {
        Self(node.caller("deployer"))
    }

    fn post(&self, message: String) -> RequestBuilder {
        let request = self.0.request("POST", "/mcp").header("content-type", "application/json");
        request.header("accept", "application/json, text/event-stream").body(message)
    }

    async fn ask(&self, method: &str, params: &Value) -> Value {
        Reply::to(self.post(request(1, method, params))).await.expect(200)
    }

    pub(crate) async fn tools(&self) -> Vec<Value> {
        self.ask("tools/list", &json!({})).await["result"]["tools"].as_array().unwrap().clone()
    }

    pub(crate) async fn call(&self, name: &str, arguments: Value) -> Told {
        let reply = self.ask("tools/call", &json!({ "name": name, "arguments": arguments })).await;
        Told(reply["result"].clone())
    }
}

impl Told {
    pub(crate) fn operation(&self) -> Operation {
        self.0["_meta"]["onceward/operation"].clone().into()
    }

    fn id(&self) -> String {
        self.operation().id().into()
    }

    /// Asserts `isError`, and what Onceward's note says.
    #[track_caller]
    fn assert(self, is_error: bool, phrases: &[&str]) -> Self {
        assert_eq!(self.0["isError"], is_error, "{:#}", self.0);
        let note = self.0["content"].as_array().unwrap().last().unwrap()["text"].as_str().unwrap();
        for phrase in phrases {
            assert!(note.contains(phrase), "{phrase:?} is not in: {note}");
        }
        self
    }
}

fn request(id: u32, method: &str, params: &Value) -> String {
    json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }).to_string()
}

/// A repository with the values `a` and `b`, which `deployer` may set.
struct Shop {
    _remote: GitRemote,
    git: FaultProxy,
    node: Node,
    agent: Agent,
}

impl Shop {
    /// `terms` are the enrollment's keys beside its scope.
    async fn open(mut terms: Value) -> Self {
        let remote = GitRemote::start().await;
        remote.commit("main", "values.yaml", "a: v1\nb: v1\n").await;
        let git = remote.proxy();
        terms["operations"] = json!(["git.file.set_value.v1"]);
        terms["allow"] = json!({ "value": { "like": "v*" } });
        terms["target"] = json!({
            "connection": "repo", "branch": "main", "path": "values.yaml", "pointer": ["/a", "/b"],
        });
        let config = (Config::new(Store::Sqlite).await)
            .connection("repo", json!({ "type": "git", "url": git.url() }))
            .enrollment("shop", terms)
            .standing_grant("deployer", json!({ "enrollment": "shop" }));
        let node = config.start().await;
        Self { _remote: remote, git, agent: Agent::deployer(&node), node }
    }

    async fn set(&self, value: &str) -> Told {
        self.agent.call(SET, json!({ "pointer": "/a", "value": value })).await
    }

    fn pushes(&self) -> usize {
        self.git.count(onceward_testkit::Exchange::is_push)
    }
}

/// A node on which `deployer` may call these tools of `fixture.mts`, under their own names.
async fn fixture(tools: &[&str], terms: Value) -> Node {
    let config = Config::new(Store::Sqlite).await;
    let command = typescript(&config.folder, include_str!("fixture.mts"));
    let connection = json!({ "type": "mcp", "command": command, "prefixTools": false });
    enroll(config.connection("fixture", connection), "all", "fixture", tools, terms).start().await
}

/// The calls that have reached the fixture.
fn arrivals(node: &Node) -> Vec<Value> {
    let text = fs::read_to_string(node.config.folder.path().join("calls")).unwrap_or_default();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
