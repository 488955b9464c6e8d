//! The built binary on a fresh SQLite store, with one agent installed.

use std::{fs, net::SocketAddr};

use onceward_testkit::{Daemon, FaultyAgent, Pki, Port, Scratch, secret};
use serde_json::{Value, json};

pub(crate) struct Node {
    pub(crate) token: String,
    daemon: Daemon,
    port: Port,
    client: reqwest::Client,
}

impl Node {
    pub(crate) async fn with(agent: &FaultyAgent) -> Self {
        let (folder, port, token) = (Scratch::create(), Port::reserve(), secret());
        let ops = json!({ "kind": "human", "roles": ["admin"], "token": { "env": "TOKEN" } });
        let configuration = json!({
            "listen": port.to_string(),
            "router": { "allowNetworks": ["127.0.0.1"], "limits": { "outputBytes": 1 << 28 } },
            "tenants": { "bench": { "identities": { "ops": ops } } },
        });
        folder.write("onceward.yaml", configuration.to_string());
        let daemon = Daemon::spawn(&folder, env!("CARGO_BIN_EXE_onceward"), |it| {
            it.arg("serve").env("TOKEN", &token)
        });
        daemon.wait_until("it listens", async || daemon.log().contains("listening on")).await;

        let node = Self { token, daemon, port, client: Pki::generate().client() };
        for (path, body) in [
            ("/v1/agents", json!({ "agentId": "echo", "version": "1.0.0", "url": agent.url() })),
            ("/v1/agents/echo/versions/1.0.0/publish", json!({ "attestation": "ours" })),
            ("/v1/workspaces", json!({ "id": "bench" })),
            ("/v1/workspaces/bench/installations", json!({ "agentId": "echo", "version": "1" })),
        ] {
            node.post(path, &body).await;
        }
        node
    }

    pub(crate) fn address(&self) -> SocketAddr {
        self.port.address()
    }

    pub(crate) async fn post(&self, path: &str, body: &Value) -> reqwest::Response {
        let request =
            self.client.post(format!("http://{}{path}", self.port)).bearer_auth(&self.token);
        let response =
            request.json(body).send().await.and_then(reqwest::Response::error_for_status);
        response.expect("the node accepts the request")
    }

    pub(crate) fn resident_mib(&self) -> f64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.daemon.id()))
            .expect("the node runs");
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
        let kib = line.and_then(|line| line.trim().trim_end_matches(" kB").parse::<f64>().ok());
        kib.expect("Linux gives the resident size") / 1024.0
    }
}
