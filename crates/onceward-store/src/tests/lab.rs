//! A store, a target, and as many nodes as a test starts on them.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use onceward_core::{
    Digest, Reason, Span, Uuid,
    operation::{Lifecycle, Operation},
    policy::PolicySource,
    rules::*,
};
use onceward_evidence::SigningKey;
use onceward_runtime::{Adapter, Runtime, Setup, Store};
use onceward_testkit::{Postgres, Scratch, eventually};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::target::{Dials, SET};

pub(super) const PATIENTLY: Duration = Duration::from_secs(60);

pub(super) fn from<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

pub(super) fn caller(name: &str) -> Principal {
    Principal::new("acme", name)
}

pub(super) struct Lab {
    pub(super) store: Arc<dyn Store>,
    /// The same data through connections of its own, where the database allows that.
    pub(super) second_store: Arc<dyn Store>,
    pub(super) target: Arc<Dials>,
    _folder: Scratch,
}

impl Lab {
    pub(super) fn sqlite() -> Self {
        let folder = Scratch::create();
        let store = crate::open_sqlite(&folder.path().join("test.db")).unwrap();
        Self { second_store: store.clone(), store, target: Arc::default(), _folder: folder }
    }

    pub(super) async fn postgres() -> Self {
        let database = Postgres::shared().await.database().await;
        let store = crate::open_postgres(database.url()).await.unwrap();
        let second_store = crate::open_postgres(database.url()).await.unwrap();
        Self { store, second_store, target: Arc::default(), _folder: Scratch::create() }
    }

    pub(super) async fn node(&self, approvals: u8) -> Node {
        self.node_on(self.store.clone(), rules(approvals)).await
    }

    pub(super) async fn node_on(&self, store: Arc<dyn Store>, rules: Rules) -> Node {
        let panel = BTreeMap::from([("main".into(), self.target.clone() as Arc<dyn Adapter>)]);
        let setup = Setup {
            rules: Arc::new(rules),
            store,
            adapters: [("acme".into(), panel)].into(),
            signing_key: SigningKey::from_seed(&[7; 32]),
            trusted_keys: None,
            new_id: Arc::new(Uuid::now_v7),
            backlog: <_>::default(),
            channels: <_>::default(),
            watchers: Vec::new(),
            is_successor: false,
        };
        Node(Runtime::start(setup).await.unwrap())
    }
}

pub(super) fn rules(approvals: u8) -> Rules {
    let identity = |name: &str, kind, roles: Value| {
        let owner = (kind == Kind::Agent).then(|| "ops".into());
        (name.into(), Identity::new(kind, from(roles), owner))
    };
    let mut identities = BTreeMap::from([
        identity("ops", Kind::Human, json!(["admin", "approver"])),
        identity("reviewer", Kind::Human, json!(["approver"])),
        identity("agent", Kind::Agent, json!([])),
    ]);
    let standing = from(json!({ "enrollment": "dials", "limits": { "commits": 1, "per": "1h" } }));
    identities.get_mut("ops").unwrap().grants.insert("hourly".into(), standing);
    let enrollment = Enrollment {
        owner: "ops".into(),
        scope: from(json!({
            "operations": [SET], "target": { "panel": "main", "dial": "*" }, "allow": {},
            "compensates": "own",
        })),
        approvals: Approvals::Always(approvals),
        approvers: None,
        review_ttl: Span::hours(1),
        staging: StagingRule::default(),
        shadow: false,
        observe_for: Span::hours(1),
        repeat_window: Enrollment::REPEAT_WINDOW,
        spends: [("turns".into(), 3)].into(),
        assumptions: Vec::new(),
        options: Value::Null,
    };
    let types = OperationTypes::compile([Dials::declaration()]).unwrap();
    let (enrollments, connections) = ([("dials".into(), enrollment)], [("main".into(), "dials")]);
    let tenant = Tenant::new(identities, enrollments.into(), types, &connections.into()).unwrap();
    let text = "forbid(principal, action, resource) when { context.input.to < 0 };".into();
    let tenant =
        tenant.with_policy(vec![PolicySource { name: "dials.cedar".into(), text }]).unwrap();
    Rules {
        digest: Digest::of_bytes([approvals]),
        dispatch: Dispatch::default(),
        tenants: [("acme".into(), tenant)].into(),
    }
}

#[derive(Clone)]
pub(super) struct Node(pub(super) Arc<Runtime>);

impl Node {
    /// A delegable grant for the agent: a root, or a child of `parent`.
    pub(super) async fn grant(&self, parent: Option<Uuid>, limits: Value) -> Uuid {
        let request = from(json!({
            "holder": "agent", "parent": parent, "operations": [SET], "delegable": true,
            "target": { "panel": "main", "dial": "*" }, "limits": limits,
        }));
        let issuer = caller(if parent.is_some() { "agent" } else { "ops" });
        self.0.issue_grant(&issuer, request).await.unwrap().grant.id
    }

    /// The key is the dial and the value, so the same call again is a replay.
    pub(super) async fn try_set(
        &self,
        grant: Uuid,
        dial: &str,
        to: i64,
        wait: Duration,
    ) -> Result<Operation, Reason> {
        let proposal = from(json!({
            "operation": SET, "target": { "panel": "main", "dial": dial }, "input": { "to": to },
            "grantRef": grant, "idempotencyKey": format!("{dial}={to}"),
        }));
        Ok(self.0.propose(&caller("agent"), proposal, wait).await?.operation.operation)
    }

    pub(super) async fn set(&self, grant: Uuid, dial: &str, to: i64) -> Operation {
        self.try_set(grant, dial, to, PATIENTLY).await.unwrap()
    }

    pub(super) async fn approve(&self, who: &str, shown: &Operation) -> Result<(), Reason> {
        self.0
            .approve(&caller(who), shown.id, shown.binding().unwrap(), Duration::ZERO)
            .await
            .map(drop)
    }

    pub(super) async fn until(&self, id: Uuid, holds: impl Fn(&Operation) -> bool) -> Operation {
        eventually("the operation to get there", async || {
            let view = self.0.operation(&caller("ops"), id, Duration::ZERO).await.ok()?;
            Some(view.operation).filter(&holds)
        })
        .await
    }

    pub(super) async fn until_it_is(&self, id: Uuid, lifecycle: Lifecycle) -> Operation {
        self.until(id, |operation| operation.state.lifecycle == lifecycle).await
    }
}
