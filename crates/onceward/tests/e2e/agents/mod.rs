//! The registry and the router. Calls are counted at the agent, and effects at the payment API.

mod authority;
mod cli;
mod endings;
mod example;
mod gateway;
mod installations;
mod load;
mod mandated;
mod nodes;
mod registry;
mod tasks;
mod tree;

use onceward_testkit::{FaultProxy, FaultyAgent, PaymentApi, eventually, secret};
use serde_json::{Value, json};

use crate::harness::{
    Caller, Config, Node, Operation, PAY, Reply, Store, any_account, on_both_stores,
};

const DESK: &str = "/v1/workspaces/desk";
const INVOCATIONS: &str = "/v1/workspaces/desk/invocations";

/// A node with the workspace `desk`, which `ops` owns and whose members are `clerk` and `helper`.
struct Desk {
    node: Node,
    agent: FaultyAgent,
    bank: PaymentApi,
    _proxy: FaultProxy,
}

impl Desk {
    async fn open(store: Store) -> Self {
        Self::open_with(store, |config| config).await
    }

    async fn open_with(store: Store, edit: impl FnOnce(Config) -> Config) -> Self {
        let bank = PaymentApi::start();
        let proxy = bank.proxy();
        let config = (Config::new(store).await.identity("clerk", json!({ "kind": "human" })))
            .set(&["router", "allowNetworks"], json!(["127.0.0.0/8"]))
            .bank(&proxy);
        let desk = Self {
            node: edit(config).start().await,
            agent: FaultyAgent::start(),
            bank,
            _proxy: proxy,
        };
        let workspace = json!({ "id": "desk", "members": ["clerk", "helper"] });
        desk.ops().post("/v1/workspaces", &workspace).await.expect(201);
        desk
    }

    fn ops(&self) -> Caller {
        self.node.caller("ops")
    }

    fn clerk(&self) -> Caller {
        self.node.caller("clerk")
    }

    /// `more` is added to the registration.
    async fn publish(&self, agent: &str, version: &str, more: Value) {
        let registration = json!({ "agentId": agent, "version": version, "url": self.agent.url() });
        self.ops().post("/v1/agents", &with(registration, more)).await.expect(201);
        let path = format!("/v1/agents/{agent}/versions/{version}/publish");
        self.ops().post(&path, &json!({ "attestation": "ours" })).await.expect(200);
    }

    /// Publishes and installs it with all its permissions, and gives the installation's path.
    async fn add(&self, agent: &str, permissions: Value) -> String {
        let ids = Vec::from_iter(permissions.as_array().unwrap().iter().map(|it| it["id"].clone()));
        self.publish(agent, "1.0.0", json!({ "permissions": permissions })).await;
        let installed = install(&self.ops(), agent, "1.0.0", json!(ids)).await.expect(201);
        format!("{DESK}/installations/{}", text(&installed["id"]))
    }

    /// Starts a call that goes on until it is ended, so that the test can act as its agent.
    async fn enter(&self, caller: &Caller, agent: &str) -> Running {
        self.enter_with(caller, call(agent, "wait")).await
    }

    async fn enter_with(&self, caller: &Caller, request: Value) -> Running {
        let mut events =
            Events::of(caller, INVOCATIONS, with(request, json!({ "stream": true }))).await;
        let accepted = events.next().await.unwrap();
        // The agent's first event shows that the router knows its task.
        events.next().await.unwrap();
        let (id, trace) = (text(&accepted["invocationId"]), text(&accepted["traceId"]));
        let credential = self.agent.request_of(&id).await.credential().to_owned();
        Running { agent: self.node.bearer(&credential), credential, id, trace, events }
    }

    async fn record(&self, invocation: &str) -> Value {
        self.ops().get(&format!("/v1/invocations/{invocation}")).await.expect(200)
    }

    /// Waits for the invocation to end, and gives its status.
    async fn status(&self, invocation: &str) -> String {
        let ended = async || {
            Some(text(&self.record(invocation).await["status"])).filter(|it| it != "running")
        };
        eventually("the invocation ends", ended).await
    }

    async fn until_cancels(&self, count: usize) {
        let told = async || (self.agent.requests("CancelTask").len() == count).then_some(());
        eventually("the agents are told", told).await;
    }

    fn paid(&self) -> Vec<u64> {
        self.bank.payments().iter().map(|payment| payment.cents).collect()
    }
}

struct Running {
    id: String,
    trace: String,
    credential: String,
    /// Calls with that credential.
    agent: Caller,
    events: Events,
}

/// The data of server-sent events. Dropping it hangs up.
struct Events {
    response: reqwest::Response,
    unread: String,
}

impl Events {
    async fn of(caller: &Caller, path: &str, body: Value) -> Self {
        let response = caller.request("POST", path).json(&body).send().await.unwrap();
        if response.headers()["content-type"] != "text/event-stream" {
            panic!("no stream: {}", response.text().await.unwrap());
        }
        Self { response, unread: String::new() }
    }

    async fn next(&mut self) -> Option<Value> {
        loop {
            while let Some(end) = self.unread.find('\n') {
                let line = String::from_iter(self.unread.drain(..=end));
                if let Some(data) = line.strip_prefix("data: ") {
                    return Some(serde_json::from_str(data).unwrap());
                }
            }
            self.unread += str::from_utf8(&self.response.chunk().await.unwrap()?).unwrap();
        }
    }

    async fn rest(mut self) -> Vec<Value> {
        let mut all = Vec::new();
        while let Some(event) = self.next().await {
            all.push(event);
        }
        all
    }

    async fn last(self) -> Value {
        self.rest().await.pop().unwrap()
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is no text")).into()
}

fn with(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}

/// One field of each item of a list.
async fn column(caller: &Caller, path: &str, field: &str) -> Vec<Value> {
    let page = caller.get(path).await.expect(200);
    page["items"].as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

fn message(text: &str) -> Value {
    json!({ "messageId": secret(), "role": "ROLE_USER", "parts": [{ "text": text }] })
}

fn call(agent: &str, text: &str) -> Value {
    json!({ "agentId": agent, "input": message(text) })
}

async fn invoke(caller: &Caller, agent: &str, text: &str) -> Reply {
    caller.post(INVOCATIONS, &call(agent, text)).await
}

async fn install(caller: &Caller, agent: &str, range: &str, accepted: Value) -> Reply {
    let request = json!({ "agentId": agent, "version": range, "acceptedPermissions": accepted });
    caller.post(&format!("{DESK}/installations"), &request).await
}

async fn switch(caller: &Caller, installation: &str, status: &str) -> Reply {
    Reply::to(caller.request("PATCH", installation).json(&json!({ "status": status }))).await
}

fn because(reason: &str) -> Value {
    json!({ "reason": reason })
}

fn may_call(agent: &str) -> Value {
    json!({ "id": format!("call-{agent}"), "calls": [agent] })
}

fn may_pay(cents: u64) -> Value {
    json!({ "id": "pay", "operations": [PAY], "target": any_account(), "limits": { "spend": { "cents": cents } } })
}

/// Waits until there is nothing to wait for.
async fn pay(caller: &Caller, cents: u64) -> Operation {
    let target = json!({ "connection": "bank", "account": secret() });
    let proposal = json!({ "operation": PAY, "target": target, "input": { "cents": cents } });
    caller.at_rest(&caller.propose(proposal).await).await
}

const COMMITTED: &str = "RESOLVED committed";
