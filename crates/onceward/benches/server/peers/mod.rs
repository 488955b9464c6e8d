//! Two durable execution engines, each with its defaults and a handler that makes the one POST.

use std::{
    fs,
    path::{Path, PathBuf},
};

use bytes::Bytes;
use http_body_util::Full;
use hyper::Request;
use onceward_testkit::{Daemon, Database, Pki, Port, Scratch, eventually};
use serde_json::json;

use crate::{
    load::{self, Run, Until},
    node::durable_database,
    sink::Sink,
};

pub(crate) struct Peer {
    pub(crate) name: &'static str,
    pub(crate) daemons: Vec<Daemon>,
    pub(crate) database: Option<Database>,
    port: Port,
}

fn in_crate(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn installed(path: &str) -> PathBuf {
    in_crate("../../.tools").join(path)
}

fn credit() -> Request<Full<Bytes>> {
    let body = json!({ "account": load::unique(), "amount": 5 });
    load::request("/bank/credit", &[("idempotency-key", &load::unique())], Some(body))
}

impl Peer {
    pub(crate) async fn restate(sink: &Sink) -> Self {
        let interfaces = fs::read_to_string("/proc/self/net/dev").expect("/proc is mounted");
        let is_offline =
            interfaces.lines().skip(2).all(|line| line.trim_start().starts_with("lo:"));
        assert!(
            is_offline,
            "Restate looks for updates, so it runs only in the namespace of scripts/bench"
        );

        let (folder, [ingress, admin, fabric, service]) =
            (Scratch::create(), [(); 4].map(|()| Port::reserve()));
        let handler = Daemon::spawn(&folder, installed("node/bin/node"), |node| {
            node.arg(installed("peers/restate.mts"))
                .args([service.number().to_string(), sink.address.to_string()])
                .env("RESTATE_LOGGING", "WARN")
        });
        let settings = format!(
            "listen-mode = 'tcp'\nbind-address = '{fabric}'\nadvertised-address = 'http://{fabric}'\ndisable-telemetry = true\n\
             [admin]\nbind-address = '{admin}'\n[ingress]\nbind-address = '{ingress}'\n"
        );
        let architecture = if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" };
        let program = format!(
            "peers/node_modules/@restatedev/restate-server-linux-{architecture}/bin/restate-server"
        );
        let server = Daemon::spawn(&folder, installed(&program), |server| {
            server.arg("--config-file").arg(folder.write("restate.toml", settings))
        });
        let register = Pki::generate().client().post(format!("http://{admin}/deployments"));
        let register = register.json(&json!({ "uri": format!("http://{service}") }));
        server.wait_until("Restate has the handler", async || succeeds(&register).await).await;
        Self { name: "Restate 1.8", daemons: vec![server, handler], database: None, port: ingress }
            .once_ready()
            .await
    }

    pub(crate) async fn dbos(sink: &Sink) -> Self {
        let (database, port) = (durable_database().await, Port::reserve());
        let application =
            Daemon::spawn(&Scratch::create(), installed("peers/venv/bin/python"), |python| {
                python
                    .arg(in_crate("benches/server/peers/dbos_app.py"))
                    .args([port.number().to_string(), sink.address.to_string()])
                    .env("DATABASE", database.url())
            });
        let listens = async || tokio::net::TcpStream::connect(port.address()).await.is_ok();
        application.wait_until("DBOS listens", listens).await;
        Self {
            name: "DBOS 3.9, PostgreSQL",
            daemons: vec![application],
            database: Some(database),
            port,
        }
        .once_ready()
        .await
    }

    async fn once_ready(self) -> Self {
        let probe = Pki::generate().client().post(format!("http://{}/bank/credit", self.port));
        let probe = probe
            .header("idempotency-key", "first")
            .json(&json!({ "account": "first", "amount": 5 }));
        eventually("the peer works", async || succeeds(&probe).await.then_some(())).await;
        self
    }

    pub(crate) async fn load(&self, clients: usize, until: Until) -> Run {
        load::run(self.port.address(), clients, until, credit, |reply| reply == r#"{"ok":true}"#)
            .await
    }
}

async fn succeeds(request: &reqwest::RequestBuilder) -> bool {
    let reply = request.try_clone().expect("its body is no stream").send().await;
    reply.is_ok_and(|reply| reply.status().is_success())
}
