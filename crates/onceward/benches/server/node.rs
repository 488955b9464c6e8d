//! The built binary on a fresh store.

use std::{fs, net::SocketAddr};

use bytes::Bytes;
use http_body_util::Full;
use hyper::Request;
use onceward_evidence::SigningKey;
use onceward_testkit::{Daemon, Database, Pki, Port, Postgres, Scratch, secret};
use serde_json::{Value, json};

use crate::{
    load::{self, Run, Until},
    sink::Sink,
};

const POLICY: &str = r#"forbid (principal is Agent, action == Action::"sink.credit.v1", resource)
    when { context.input.amount > 100 };"#;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Store {
    Sqlite,
    Postgres,
}

pub(crate) struct Node {
    /// Each is the value of an `Authorization` header.
    pub(crate) as_ops: String,
    pub(crate) as_agent: String,
    pub(crate) daemon: Daemon,
    pub(crate) database: Option<Database>,
    folder: Scratch,
    port: Port,
    client: reqwest::Client,
}

impl Store {
    pub(crate) const BOTH: [(Self, &str); 2] =
        [(Self::Sqlite, "SQLite"), (Self::Postgres, "PostgreSQL")];
}

impl Node {
    pub(crate) async fn start(sink: &Sink, store: Store) -> Self {
        Self::start_with(sink, store, |_| ()).await
    }

    /// `edit` gets the tenant's configuration.
    pub(crate) async fn start_with(
        sink: &Sink,
        store: Store,
        edit: impl FnOnce(&mut Value),
    ) -> Self {
        let (folder, port, [ops, agent]) =
            (Scratch::create(), Port::reserve(), [secret(), secret()]);
        let database = if store == Store::Postgres { Some(durable_database().await) } else { None };
        let configuration =
            include_str!("onceward.yaml").replace("SINK", &sink.address.to_string());
        let mut configuration: Value = serde_saphyr::from_str(&configuration).expect("it is YAML");
        configuration["listen"] = port.to_string().into();
        edit(&mut configuration["tenants"]["bench"]);
        folder.write("onceward.yaml", configuration.to_string());
        folder.write("key.pem", SigningKey::from_seed(&[1; 32]).to_pem().expect("a key has a PEM"));
        folder.write("bench.cedar", POLICY);
        let url = database.as_ref().map_or("sqlite://bench.db", Database::url);
        let daemon = Daemon::spawn(&folder, env!("CARGO_BIN_EXE_onceward"), |onceward| {
            onceward.arg("serve").envs([
                ("OPS_TOKEN", ops.as_str()),
                ("AGENT_TOKEN", &agent),
                ("STORE", url),
            ])
        });
        daemon.wait_until("it listens", async || daemon.log().contains("listening on")).await;
        let [as_ops, as_agent] = [ops, agent].map(|token| format!("Bearer {token}"));
        Self { as_ops, as_agent, daemon, database, folder, port, client: Pki::generate().client() }
    }

    pub(crate) fn address(&self) -> SocketAddr {
        self.port.address()
    }

    /// Makes proposals to credit a new account, whose replies are held until they come to rest.
    pub(crate) fn credits(&self, amount: u8) -> impl Fn() -> Request<Full<Bytes>> + Clone + use<> {
        let bearer = self.as_agent.clone();
        move || {
            let proposal = json!({
                "operation": "sink.credit.v1", "target": { "connection": "sink", "account": load::unique() },
                "input": { "amount": amount }, "idempotencyKey": load::unique(),
            });
            load::request(
                "/v1/operations",
                &[("authorization", &bearer), ("prefer", "wait=30")],
                Some(proposal),
            )
        }
    }

    pub(crate) async fn load(&self, clients: usize, until: Until) -> Run {
        load::run(self.address(), clients, until, self.credits(5), is_done).await
    }

    /// Issues live grants that no operation uses.
    pub(crate) async fn add_grants(&self, count: usize) {
        let (bearer, target) =
            (self.as_ops.clone(), json!({ "connection": "sink", "account": "*" }));
        let grant = json!({ "holder": "idler", "operations": ["sink.credit.v1"], "target": target, "expiresIn": "24h" });
        let issue =
            move || load::request("/v1/grants", &[("authorization", &bearer)], Some(grant.clone()));
        load::run(self.address(), 50, Until::Each(count / 50), issue, |it| {
            it.contains(r#""live":true"#)
        })
        .await;
    }

    /// As the admin. A GET if there is no `body`.
    pub(crate) async fn call(&self, path: &str, body: Option<Value>) -> reqwest::Response {
        let url = format!("http://{}{path}", self.port);
        let request = body.map_or(self.client.get(&url), |body| self.client.post(&url).json(&body));
        let response = request.header("authorization", &self.as_ops).send().await;
        response
            .and_then(reqwest::Response::error_for_status)
            .expect("the node accepts the request")
    }

    /// As the database counts them.
    pub(crate) async fn durable_commits(&self) -> f64 {
        match &self.database {
            Some(database) => {
                let next = database.sql("SELECT pg_snapshot_xmax(pg_current_snapshot())").await;
                next.parse().expect("a transaction's id is a number")
            }
            None => {
                // The WAL index's header counts commits in its third word.
                let index = fs::read(self.folder.path().join("bench.db-shm"))
                    .expect("SQLite is in WAL mode");
                u32::from_ne_bytes([index[8], index[9], index[10], index[11]]).into()
            }
        }
    }

    pub(crate) async fn stored_bytes(&self) -> f64 {
        match &self.database {
            Some(database) => {
                let size = database.sql("SELECT pg_database_size(current_database())").await;
                size.parse().expect("a size is a number")
            }
            None => fs::metadata(self.folder.path().join("bench.db"))
                .expect("the store exists")
                .len() as f64,
        }
    }

    pub(crate) fn resident_mib(&self) -> f64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.daemon.id()))
            .expect("the node runs");
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
        let kib = line.and_then(|line| line.trim().trim_end_matches(" kB").parse::<f64>().ok());
        kib.expect("Linux gives the resident size") / 1024.0
    }
}

pub(crate) fn is_done(reply: &str) -> bool {
    reply.contains(r#""next":"done""#)
}

/// The test rig's server skips its flushes, which a benchmark must not.
pub(crate) async fn durable_database() -> Database {
    let database = Postgres::shared().await.database().await;
    database.sql("ALTER SYSTEM SET fsync = on").await;
    database.sql("SELECT pg_reload_conf(), pg_sleep(0.5)").await;
    let settings = "SELECT current_setting('fsync'), current_setting('synchronous_commit')";
    assert_eq!(database.sql(settings).await, "on|on");
    database
}
