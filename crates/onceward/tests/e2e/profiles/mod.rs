//! Tasks, sessions, mandates and staged operations. Effects are counted at the payment API.

mod endings;
mod events;
mod example;
mod incident;
mod mandates;
mod sessions;
mod socket;
mod staged;
mod tasks;
mod tools;
mod workers;

use std::{path::PathBuf, time::Duration};

use onceward_testkit::{Exchange, Fault, FaultProxy, PaymentApi, Rule, eventually, secret};
use serde_json::{Value, json};
use tokio::{process::Command, time::sleep};

use crate::harness::{
    Caller, Config, Node, Operation, PAY, Reply, Store, any_account, on_both_stores, run,
};

pub(crate) const COMMITTED: &str = "RESOLVED committed";

/// A node on which `deployer` may pay 100 cents, and lend that to `helper` and `third`.
pub(crate) struct Office {
    pub(crate) node: Node,
    bank: PaymentApi,
    pub(crate) proxy: FaultProxy,
    /// The grant of `deployer`.
    pub(crate) grant: String,
}

struct Lease {
    given: Value,
    /// Calls with its proof.
    task: Caller,
}

impl Office {
    pub(crate) async fn open(store: Store) -> Self {
        Self::open_with(store, async |config| config).await
    }

    pub(crate) async fn open_with(store: Store, edit: impl AsyncFnOnce(Config) -> Config) -> Self {
        let bank = PaymentApi::start();
        let proxy = bank.proxy();
        let config = (Config::new(store).await.bank(&proxy))
            .identity("third", json!({ "kind": "agent", "owner": "ops" }))
            .set(&["dispatch"], json!({ "timeout": "60s", "lease": "90s" }));
        let node = edit(config).await.start().await;
        let grant = node
            .caller("ops")
            .grant(grant(json!({ "limits": { "spend": { "cents": 100 } } })))
            .await;
        Self { node, bank, proxy, grant }
    }

    pub(crate) fn caller(&self, name: &str) -> Caller {
        self.node.caller(name)
    }

    /// `ACCOUNT CENTS` for each payment in the bank's own books.
    pub(crate) fn paid(&self) -> Vec<String> {
        self.bank.payments().iter().map(|it| format!("{} {}", it.memo, it.cents)).collect()
    }

    pub(crate) async fn spent(&self) -> Value {
        let grant = self.caller("ops").get(&format!("/v1/grants/{}", self.grant)).await.expect(200);
        grant["usage"]["spend"]["cents"].as_u64().unwrap_or(0).into()
    }

    /// Has `deployer` hold the account's slot with a payment of 1 cent, until the rule is released.
    pub(crate) async fn occupy(&self, account: &str) -> Rule {
        let held = self.proxy.once(|it: &Exchange| it.method == "POST", Fault::HoldRequest);
        self.caller("deployer")
            .propose(with(payment(account, 1), json!({ "grantRef": self.grant })))
            .await;
        held.arrived().await;
        held
    }

    /// Queues a task under its grant, and gives its path.
    async fn queue(&self, changes: Value) -> String {
        let task = self.try_queue(changes).await.expect(202);
        format!("/v1/tasks/{}", text(&task["id"]))
    }

    async fn try_queue(&self, changes: Value) -> Reply {
        let task = json!({
            "grantRef": self.grant, "queue": "chores", "idempotencyKey": secret(), "workers": ["helper", "third"],
        });
        self.caller("deployer").post("/v1/tasks", &with(task, changes)).await
    }

    async fn try_lease(&self, worker: &str, path: &str, duration: &str) -> Reply {
        let asked = json!({ "duration": duration, "taskId": id_in(path) });
        self.caller(worker).post("/v1/queues/chores/lease", &asked).await
    }

    /// Waits until the task can be had.
    async fn lease(&self, worker: &str, path: &str, duration: &str) -> Lease {
        let leased = async || {
            Some(self.try_lease(worker, path, duration).await).filter(|it| it.status == 200)
        };
        let given = eventually("it is leased", leased).await.body;
        Lease { task: self.node.bearer(&text(&given["proof"])), given }
    }

    /// Opens a session of the three agents, and gives its path.
    async fn convene(&self, changes: Value) -> String {
        format!("/v1/sessions/{}", text(&self.try_convene(changes).await.expect(201)["id"]))
    }

    async fn try_convene(&self, changes: Value) -> Reply {
        let session = json!({ "grantRef": self.grant, "participants": PANEL });
        self.caller("deployer").post("/v1/sessions", &with(session, changes)).await
    }

    /// Issues a mandate to `helper`, and gives its path.
    pub(crate) async fn entrust(&self, changes: Value) -> String {
        let issued = self.caller("ops").post("/v1/mandates", &with(terms(), changes)).await;
        format!("/v1/mandates/{}", text(&issued.expect(201)["id"]))
    }

    /// Reads `path` as an admin until its `status` is this.
    async fn until(&self, path: &str, status: &str) -> Value {
        let read = async || {
            Some(self.caller("ops").get(path).await.expect(200)).filter(|it| it["status"] == status)
        };
        eventually(&format!("{path} is {status}"), read).await
    }
}

const PANEL: [&str; 3] = ["deployer", "helper", "third"];

pub(crate) fn grant(changes: Value) -> Value {
    with(
        json!({ "holder": "deployer", "operations": [PAY], "target": any_account(), "delegable": true }),
        changes,
    )
}

pub(crate) fn terms() -> Value {
    json!({
        "agent": "helper", "events": ["com.example.order.*"],
        "permitted": { "operations": [PAY], "target": any_account() }, "prohibited": [],
        "rate": { "count": 100, "per": "1h" }, "notifications": { "count": 100, "per": "1h" },
        "quiet": { "timeZone": "UTC", "periods": [] },
        "budget": { "money": { "cents": 50 }, "compute": { "tokens": 1000 } },
        "data": { "fields": ["/data/order"], "retention": "1h" },
        "renewal": { "every": "1h" }, "lifetime": "24h",
        "escalation": { "to": "reviewer", "on": [] }, "approvals": [],
    })
}

pub(crate) fn event(kind: &str, id: &str) -> Value {
    let data = json!({ "order": id, "card": "4242-secret" });
    json!({ "specversion": "1.0", "id": id, "source": "shop", "type": kind, "data": data })
}

pub(crate) fn payment(account: &str, cents: u64) -> Value {
    json!({ "operation": PAY, "target": { "connection": "bank", "account": account }, "input": { "cents": cents } })
}

/// Proposes, and waits until there is nothing to wait for.
pub(crate) async fn outcome(caller: &Caller, proposal: Value) -> Operation {
    caller.at_rest(&caller.propose(proposal).await).await
}

/// Posts to a route beneath `path`.
pub(crate) async fn post(caller: &Caller, path: &str, route: &str, body: Value) -> Reply {
    caller.post(&format!("{path}/{route}"), &body).await
}

/// Makes a key with OpenSSH, and gives the private half's file.
async fn new_key(config: &Config, name: &str) -> PathBuf {
    let file = config.folder.path().join(format!("{name}.key"));
    run(Command::new("ssh-keygen").args(["-qt", "ed25519", "-N", "", "-f"]).arg(&file), "")
        .await
        .expect(0);
    file
}

pub(crate) async fn with_key(config: Config, name: &str) -> Config {
    let public = std::fs::read_to_string(new_key(&config, name).await.with_added_extension("pub"));
    config.set(&["tenants", "acme", "identities", name, "keys"], json!([public.unwrap()]))
}

fn key_of(office: &Office, name: &str) -> String {
    office.node.config.folder.path().join(format!("{name}.key")).display().to_string()
}

pub(crate) fn id_in(path: &str) -> &str {
    path.rsplit('/').next().unwrap()
}

pub(crate) fn text(value: &Value) -> String {
    value.as_str().unwrap().into()
}

/// `object`, with the top-level fields of `changes` in place of its own.
pub(crate) fn with(mut object: Value, changes: Value) -> Value {
    object.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    object
}
