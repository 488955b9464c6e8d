//! The HTTP API, over a Git repository as the target.

mod fuzz;
mod grants;
mod input;
mod isolation;
mod lists;
mod openapi;
mod transport;

use onceward_testkit::{Exchange, Fault, FaultProxy, GitRemote, Rule};
use serde_json::{Value, json};

use crate::harness::{Caller, Config, Node, Operation, Store};

const SET: &str = "git.file.set_value.v1";
const REVERT: &str = "git.file.revert_value.v1";
const OPEN: &str = "open.yaml";
const REVIEWED: &str = "reviewed.yaml";
const COMMITTED: &str = "RESOLVED committed";
/// A well-formed id that names nothing.
const NO_ID: &str = "01900000-0000-7000-8000-000000000000";

/// Both tenants enroll two files, each with the keys `a`, `b` and `c`: any key of [`OPEN`] without
/// review, and those three of [`REVIEWED`] with one approval. Nobody has a grant.
struct Shop {
    node: Node,
    proxy: FaultProxy,
    remote: GitRemote,
}

impl Shop {
    async fn open(store: Store) -> Self {
        Self::open_with(store, |config| config).await
    }

    async fn open_with(store: Store, edit: impl FnOnce(Config) -> Config) -> Self {
        let remote = GitRemote::start().await;
        for file in [OPEN, REVIEWED] {
            remote.commit("main", file, "a: a0\nb: b0\nc: c0\n").await;
        }
        let proxy = remote.proxy();
        let mut config = Config::new(store).await;
        config = config.set(&["dispatch"], json!({ "timeout": "60s", "lease": "90s" }));
        for (tenant, owner) in [("acme", "ops"), ("globex", "other-ops")] {
            let enroll = |target, approvals| {
                json!({
                    "owner": owner, "operations": [SET, REVERT], "target": target,
                    "compensates": "any", "approvals": approvals,
                })
            };
            let enrollments = json!({
                "open": enroll(target(OPEN, "*"), 0),
                "reviewed": enroll(target(REVIEWED, ["/a", "/b", "/c"]), 1),
            });
            let connections = json!({ "repo": { "type": "git", "url": proxy.url() } });
            config = (config.set(&["tenants", tenant, "enrollments"], enrollments))
                .set(&["tenants", tenant, "connections"], connections);
        }
        Self { node: edit(config).start().await, proxy, remote }
    }

    /// Grants an agent of `acme` every key of `file`, and returns it with the grant's id.
    async fn agent(&self, name: &str, file: &str) -> (Caller, String) {
        (self.node.caller(name), self.node.caller("ops").grant(grant(name, file)).await)
    }

    /// Proposes a change, and returns once its push is held at the proxy.
    async fn in_flight(&self, agent: &Caller, proposal: Value) -> (Operation, Rule) {
        let held = self.proxy.once(Exchange::is_push, Fault::HoldRequest);
        let operation = agent.propose(proposal).await;
        held.arrived().await;
        (operation, held)
    }

    /// How many commits the remote has gained.
    async fn commits(&self) -> usize {
        self.remote.log("main").await.iter().filter(|commit| commit.author != "Rival").count()
    }
}

fn target(file: &str, pointer: impl serde::Serialize) -> Value {
    json!({ "connection": "repo", "branch": "main", "path": file, "pointer": pointer })
}

fn grant(holder: &str, file: &str) -> Value {
    json!({ "holder": holder, "operations": [SET], "target": target(file, "*") })
}

/// Its key is the value, so a test gives each change a value of its own.
fn change(file: &str, pointer: &str, value: &str) -> Value {
    json!({
        "operation": SET, "target": target(file, pointer), "input": { "value": value },
        "idempotencyKey": value,
    })
}

/// `object`, with the top-level fields of `changes` in place of its own.
fn with(object: &Value, changes: Value) -> Value {
    let mut object = object.clone();
    object.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    object
}

/// Proposes, and waits until the operation needs a person or nothing more.
async fn outcome(agent: &Caller, proposal: Value) -> Operation {
    agent.at_rest(&agent.propose(proposal).await).await
}

/// The ids on one page of a list.
async fn listed(caller: &Caller, path: &str) -> Vec<String> {
    let page = caller.get(path).await.expect(200);
    items(&page).iter().map(|item| item["id"].as_str().unwrap().into()).collect()
}

fn items(page: &Value) -> &[Value] {
    page["items"].as_array().unwrap()
}
