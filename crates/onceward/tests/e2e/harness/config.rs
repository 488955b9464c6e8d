//! A configuration that a test builds up, and the folder and store that go with it.

use std::{collections::BTreeMap, fs, sync::Arc};

use onceward_evidence::SigningKey;
use onceward_testkit::{Database, FaultProxy, Pki, Postgres, Scratch, secret};
use serde_json::{Value, json};

use super::Node;

pub(crate) const PAY: &str = "bank.pay.v1";

pub(crate) fn any_account() -> Value {
    json!({ "connection": "bank", "account": "*" })
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Store {
    Sqlite,
    Postgres,
}

/// A clone shares the store and the tokens, so starting it makes a second node.
#[derive(Clone)]
pub(crate) struct Config {
    /// Where relative paths start.
    pub(crate) folder: Scratch,
    /// Signs the certificate that [`Self::tls`] serves.
    pub(crate) pki: Arc<Pki>,
    /// By the name of the identity.
    pub(crate) tokens: BTreeMap<String, String>,
    pub(crate) database: Option<Arc<Database>>,
    pub(super) document: Value,
}

impl Config {
    /// The usual cast, an empty store, a `dispatch.timeout` of 10s and a lease of 12s.
    pub(crate) async fn new(store: Store) -> Self {
        let mut config = Self {
            folder: Scratch::create(),
            pki: Pki::generate().into(),
            tokens: BTreeMap::new(),
            database: None,
            document: json!({ "dispatch": { "timeout": "10s", "lease": "12s" } }),
        };
        if store == Store::Postgres {
            let database = Postgres::shared().await.database().await;
            let key = SigningKey::from_seed(secret().as_bytes().try_into().unwrap());
            config = (config.secret(&["store"], database.url()))
                .secret(&["signingKey"], &key.to_pem().unwrap());
            config.database = Some(database.into());
        }
        let person = |role| json!({ "kind": "human", "roles": [role] });
        let agent = |owner| json!({ "kind": "agent", "owner": owner });
        config
            .identity("ops", person("admin"))
            .identity("reviewer", person("approver"))
            .identity("second-reviewer", person("approver"))
            .identity("deployer", agent("ops"))
            .identity("helper", agent("ops"))
            .identity_in("globex", "other-ops", person("admin"))
            .identity_in("globex", "other-reviewer", person("approver"))
            .identity_in("globex", "other-deployer", agent("other-ops"))
    }

    /// Sets any key, making the mappings above it.
    pub(crate) fn set(mut self, keys: &[&str], value: Value) -> Self {
        *self.entry(keys) = value;
        self
    }

    pub(crate) fn remove(mut self, keys: &[&str]) -> Self {
        let (last, above) = keys.split_last().unwrap();
        self.entry(above).as_object_mut().unwrap().remove(*last).expect("the key is there");
        self
    }

    /// Puts `text` in a file of its own, and sets the key to `{ file: PATH }`.
    pub(crate) fn secret(self, keys: &[&str], text: &str) -> Self {
        let file = self.folder.write(&format!("secrets/{}", secret()), text);
        self.set(keys, json!({ "file": file }))
    }

    /// Adds or replaces an identity of `acme`, and gives it a fresh token.
    pub(crate) fn identity(self, name: &str, identity: Value) -> Self {
        self.identity_in("acme", name, identity)
    }

    fn identity_in(mut self, tenant: &str, name: &str, identity: Value) -> Self {
        let token = secret();
        self.tokens.insert(name.into(), token.clone());
        self.set(&["tenants", tenant, "identities", name], identity)
            .secret(&["tenants", tenant, "identities", name, "token"], &token)
    }

    /// Adds the admin `second-ops`, and `firefighter`, who may break the glass.
    pub(crate) fn with_operators(self) -> Self {
        self.identity("second-ops", json!({ "kind": "human", "roles": ["admin"] }))
            .identity("firefighter", json!({ "kind": "human", "roles": ["breakGlass"] }))
    }

    pub(crate) fn connection(self, name: &str, connection: Value) -> Self {
        self.set(&["tenants", "acme", "connections", name], connection)
    }

    /// `owner` is `ops` unless it is given.
    pub(crate) fn enrollment(self, name: &str, mut enrollment: Value) -> Self {
        enrollment.as_object_mut().unwrap().entry("owner").or_insert("ops".into());
        self.set(&["tenants", "acme", "enrollments", name], enrollment)
    }

    /// Enrolls a `PaymentApi` as `payments`. A payment of more than 5 cents needs an approval.
    pub(crate) fn bank(self, api: &FaultProxy) -> Self {
        let body = json!({ "reference": "${operation.id}", "memo": "${target.account}", "cents": "${input.cents}" });
        let pay = json!({
            "type": "http", "connection": "bank", "target": ["account"],
            "input": { "type": "object", "required": ["cents"], "properties": { "cents": { "type": "integer", "minimum": 1 } } },
            "request": { "method": "POST", "path": "/payments", "json": body },
            "committed": [201], "rejected": [402], "spends": { "cents": "${input.cents}" },
        });
        let approvals = json!([{ "when": { "cents": { "min": 6 } }, "count": 1 }]);
        self.connection("bank", json!({ "type": "http", "url": api.url() }))
            .set(&["tenants", "acme", "operations", PAY], pay)
            .enrollment(
                "payments",
                json!({ "operations": [PAY], "target": any_account(), "approvals": approvals }),
            )
    }

    /// Takes the name of its `enrollment`.
    pub(crate) fn standing_grant(self, holder: &str, grant: Value) -> Self {
        let name = grant["enrollment"].as_str().unwrap().to_owned();
        self.set(&["tenants", "acme", "identities", holder, "grants", &name], grant)
    }

    /// Makes `cedar` the one policy file of `acme`.
    pub(crate) fn policy(self, cedar: &str) -> Self {
        self.folder.write("policy.cedar", cedar);
        self.set(&["tenants", "acme", "policies"], json!(["policy.cedar"]))
    }

    pub(crate) fn tls(self) -> Self {
        let (certificate, key) = (self.pki.certificate_path(), self.pki.key_path());
        self.set(&["tls"], json!({ "certificate": certificate, "key": { "file": key } }))
    }

    /// Starts a node, and waits until it is ready.
    pub(crate) async fn start(self) -> Node {
        let mut node = Node::new(self);
        node.start().await;
        node
    }

    /// All that the store holds, as text to search: PostgreSQL's dump, or SQLite's files.
    pub(crate) async fn store_contents(&self) -> String {
        if let Some(database) = &self.database {
            return database.dump().await;
        }
        // The log first: a checkpoint in between moves rows to the file that is yet to be read.
        let read = |name| fs::read(self.folder.path().join(name));
        let bytes = [read("onceward.db-wal").unwrap_or_default(), read("onceward.db").unwrap()];
        String::from_utf8_lossy(&bytes.concat()).into_owned()
    }

    fn entry(&mut self, keys: &[&str]) -> &mut Value {
        keys.iter().fold(&mut self.document, |value, key| &mut value[key])
    }
}
