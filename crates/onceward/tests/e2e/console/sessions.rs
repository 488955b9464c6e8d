//! Signing in and out.

use onceward_testkit::{Port, secret};
use reqwest::RequestBuilder;
use serde_json::{Value, json};

use super::{Bank, Browser, needing_two_approvals};
use crate::harness::{Config, Node, Reply, Store, on_both_stores};

const PROOF: &str = "x-onceward-proof";

on_both_stores!(a_session_needs_both_its_secrets_and_ends_at_sign_out);

struct Session {
    set_cookie: String,
    proof: String,
}

impl Session {
    async fn of(node: &Node, name: &str) -> Self {
        let reply = sign_in(node, json!({ "token": node.config.tokens[name] })).await;
        let proof = reply.clone().expect(200)["proof"].as_str().unwrap().into();
        Self { set_cookie: reply.headers["set-cookie"].to_str().unwrap().into(), proof }
    }

    fn cookie(&self) -> &str {
        self.set_cookie.split(';').next().unwrap()
    }

    fn flags(&self) -> Vec<&str> {
        let mut flags = Vec::from_iter(self.set_cookie.split("; ").skip(1));
        flags.sort_unstable();
        flags
    }

    async fn send(&self, request: RequestBuilder) -> Reply {
        Reply::to(request.header("cookie", self.cookie()).header(PROOF, &self.proof)).await
    }

    async fn me(&self, node: &Node) -> Reply {
        self.send(node.bearer("").request("GET", "/v1/me")).await
    }
}

async fn sign_in(node: &Node, means: Value) -> Reply {
    let request = node.bearer("").request("POST", "/console/session");
    Reply::to(request.header(PROOF, "none").json(&means)).await
}

async fn a_session_needs_both_its_secrets_and_ends_at_sign_out(store: Store) {
    let node = Config::new(store).await.start().await;
    let (session, other) = (Session::of(&node, "ops").await, Session::of(&node, "ops").await);
    let freeze = || {
        let body = json!({ "scope": "tenant", "reason": "audit" });
        node.bearer("").request("POST", "/v1/freezes").json(&body)
    };
    for lacking in [
        freeze().header("cookie", session.cookie()),
        freeze().header(PROOF, &session.proof),
        freeze().header("cookie", session.cookie()).header(PROOF, &other.proof),
    ] {
        Reply::to(lacking).await.assert_problem(401, "UNAUTHENTICATED");
    }
    assert_eq!(node.caller("ops").get("/v1/freezes").await.expect(200)["items"], json!([]));
    assert_eq!(session.send(freeze()).await.expect(200)["by"], "ops");

    let kept = node.config.store_contents().await + &node.log();
    let cookie_secret = session.cookie().rsplit('.').next().unwrap();
    assert!(!kept.contains(cookie_secret) && !kept.contains(&session.proof));

    session.send(node.bearer("").request("DELETE", "/console/session")).await.expect(200);
    session.me(&node).await.assert_problem(401, "UNAUTHENTICATED");
    assert_eq!(other.me(&node).await.expect(200)["name"], "ops");
}

#[tokio::test]
async fn the_cookie_is_kept_from_scripts_other_sites_and_plain_http() {
    let config = Config::new(Store::Sqlite).await;
    let plain = Session::of(&config.start().await, "reviewer").await;
    assert_eq!(plain.flags(), ["HttpOnly", "Max-Age=28800", "Path=/", "SameSite=Strict"]);

    let behind_proxy = |config: Config| config.set(&["publicUrl"], json!("https://onceward.test"));
    for secured in [Config::tls, behind_proxy] {
        let node = secured(Config::new(Store::Sqlite).await).start().await;
        let session = Session::of(&node, "reviewer").await;
        assert!(session.cookie().starts_with("__Host-onceward="));
        assert_eq!(session.flags(), [plain.flags(), vec!["Secure"]].concat());
        session.me(&node).await.expect(200);
    }
}

#[tokio::test]
async fn only_a_persons_token_from_the_consoles_own_page_signs_in() {
    let node = Config::new(Store::Sqlite).await.start().await;
    let token = |name: &str| json!({ "token": node.config.tokens[name] });
    let refusals = [
        (sign_in(&node, token("deployer")).await, 403, "FORBIDDEN"),
        (sign_in(&node, json!({ "token": secret() })).await, 401, "UNAUTHENTICATED"),
        (sign_in(&node, json!({ "invitation": "" })).await, 401, "UNAUTHENTICATED"),
        (node.bearer("").post("/console/session", &token("reviewer")).await, 403, "FORBIDDEN"),
    ];
    for (reply, status, code) in refusals {
        reply.assert_problem(status, code);
        assert!(!reply.headers.contains_key("set-cookie"));
    }

    let page = node.bearer("").get("/console").await;
    let policy = page.headers["content-security-policy"].to_str().unwrap();
    assert!(policy.starts_with("default-src 'none'") && policy.contains("frame-ancestors 'none'"));
    assert!(!policy.contains("unsafe"));
}

#[tokio::test]
async fn a_session_outlasts_a_restart_but_not_its_token() {
    let mut node = Config::new(Store::Sqlite).await.start().await;
    let (kept, ended) = (Session::of(&node, "ops").await, Session::of(&node, "reviewer").await);
    let reviewer = json!({ "kind": "human", "roles": ["approver"] });
    node.restart_with(|config| config.identity("reviewer", reviewer)).await;

    kept.me(&node).await.expect(200);
    ended.me(&node).await.assert_problem(401, "UNAUTHENTICATED");
}

#[tokio::test]
async fn people_sign_in_through_a_real_provider_with_the_roles_of_their_groups() {
    // Another host's name, so that the browser comes back from another site.
    let (port, client_secret) = (Port::reserve(), secret() + "%+:");
    let issuer = format!("http://localhost:{}", port.number());
    let provider = json!({
        "issuer": issuer, "clientId": "onceward", "scopes": ["email", "groups"],
        "groups": { "reviewers": { "is": "Change Reviewers", "roles": ["approver"] }, "admins": { "roles": ["admin"] } },
    });
    let bank = Bank::open_with(|config, url| {
        (needing_two_approvals(config).set(&["publicUrl"], json!(url)))
            .set(&["tenants", "acme", "signIn"], provider)
            .secret(&["tenants", "acme", "signIn", "clientSecret"], &client_secret)
            .set(
                &["tenants", "acme", "identities", "reviewer", "signsInAs"],
                json!("declared@example.com"),
            )
    })
    .await;

    let mut job = bank.job();
    job["provider"] = json!({ "issuer": issuer, "clientSecret": client_secret });
    Browser::start("oidc.mts", "provider", job).finish().await;
    assert_eq!(bank.paid(), ["rent 7"]);
}
