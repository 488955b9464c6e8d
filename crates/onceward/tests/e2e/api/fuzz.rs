//! schemathesis against the served OpenAPI document: no 5xx, and no reply that departs from it.
//!
//! `FUZZ_EXAMPLES=100 FUZZ_SEED=2 scripts/test --test e2e -- --nocapture api::fuzz` runs it at
//! length, with the boundary cases and the chains of requests too.

use std::{collections::BTreeSet, env, fs};

use onceward_testkit::{FaultyAgent, mcp::python};
use serde_json::{Value, json};
use tokio::process::Command;

use super::{OPEN, REVIEWED, Shop, change, grant, outcome, with};
use crate::{
    harness::{Caller, Store, on_both_stores},
    profiles,
};

const CHECKS: &str = "not_a_server_error,status_code_conformance,content_type_conformance,\
                      response_headers_conformance,response_schema_conformance";
const SLICE_EXAMPLES: &str = "6";
/// The node is doing real work for at least this many routes, and not only refusing.
const LEAST_SUCCEEDING: usize = 30;

on_both_stores!(generated_requests_get_documented_replies);

/// The short run gives each store one caller; the long one gives it both.
async fn generated_requests_get_documented_replies(store: Store) {
    let length = env::var("FUZZ_EXAMPLES").ok();
    let callers: &[&str] = match (&length, store) {
        (Some(_), _) => &["deployer", "ops"],
        (None, Store::Sqlite) => &["deployer"],
        (None, Store::Postgres) => &["ops"],
    };
    for caller in callers {
        fuzz(store, caller, length.as_deref()).await;
    }
}

async fn fuzz(store: Store, caller: &str, length: Option<&str>) {
    let shop = Shop::open_with(store, |config| {
        let publisher = ["tenants", "acme", "identities", "deployer", "publishes"];
        (config.set(&["router", "allowNetworks"], json!(["127.0.0.1"])))
            .set(&publisher, json!(["com.example.*"]))
    })
    .await;
    let (folder, agent) = (&shop.node.config.folder, FaultyAgent::start());
    let (seed, tally) = (env::var("FUZZ_SEED").unwrap_or("1".into()), folder.write("tally", ""));
    let more = json!({ "seed": seed, "agentUrl": agent.url(), "tally": tally });
    let plan = with(&stock(&shop, &agent).await, more);

    let words = python(folder, include_str!("fuzz.py"));
    let mut schemathesis = Command::new(&words[0]);
    schemathesis
        .args([words[1].as_str(), "run", &format!("{}/openapi.json", shop.node.url())])
        .args(["--header", &format!("Authorization: Bearer {}", shop.node.config.tokens[caller])])
        .args(["--phases", if length.is_some() { "coverage,fuzzing,stateful" } else { "fuzzing" }])
        .args(["--max-examples", length.unwrap_or(SLICE_EXAMPLES), "--seed", &seed])
        .args(["--checks", CHECKS, "--continue-on-failure", "--no-shrink", "--no-color"])
        .args(["--max-redirects", "0", "--request-timeout", "90", "--warnings", "off"])
        .args(["--generation-database", "none", "--suppress-health-check", "all"])
        .args(["--generation-with-security-parameters", "false"]);
    schemathesis.current_dir(folder.path()).env_clear().env("FUZZ_PLAN", plan.to_string());
    let output = schemathesis.kill_on_drop(true).output().await.expect("schemathesis starts");
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "as {caller}:\n{said}");

    let tally = fs::read_to_string(tally).unwrap();
    let replies = Vec::from_iter(tally.lines().map(|line| line.rsplit_once(' ').unwrap()));
    let routes = |start: &str| {
        let some = replies.iter().filter(|(_, status)| status.starts_with(start));
        BTreeSet::from_iter(some.map(|(route, _)| route)).len()
    };
    let (all, succeeding) = (routes(""), routes("2"));
    println!(
        "{store:?}, {caller}: {} requests to {all} routes, of which {succeeding} gave a 2xx",
        replies.len()
    );
    let document = shop.node.bearer("").get("/openapi.json").await.expect(200);
    let paths = document["paths"].as_object().unwrap().values();
    let described: usize = paths.map(|path| path.as_object().unwrap().len()).sum();
    assert_eq!(all, described - 1, "schemathesis leaves out only the document's own route");
    assert!(succeeding >= LEAST_SUCCEEDING, "only {succeeding} routes gave a 2xx");
}

async fn make(caller: &Caller, path: &str, body: &Value) -> Value {
    let reply = caller.post(path, body).await;
    assert!(reply.status < 300, "{path}: {}", reply.text);
    reply.body
}

/// Stores two of everything, and gives the `names` and `bodies` that `fuzz.py` describes.
async fn stock(shop: &Shop, echo: &FaultyAgent) -> Value {
    let [ops, agent] = ["ops", "deployer"].map(|name| shop.node.caller(name));
    let (mut names, mut bodies) = (json!({ "queues": ["q"] }), json!({}));
    let mut note = |kind: &str, name: &Value| match &mut names[kind] {
        Value::Array(known) => known.push(name.clone()),
        unknown => *unknown = json!([name]),
    };
    // The first body of each route names the first of each kind, which is never ended.
    let mut sound = |route: &str, body: Value| {
        bodies.as_object_mut().unwrap().entry(format!("POST {route}")).or_insert(body.clone());
        body
    };
    make(&ops, "/v1/workspaces", &json!({ "id": "w", "members": ["deployer"] })).await;
    note("workspaces", &json!("w"));

    for (version, name, pointer) in [("1.0.0", "echo", "/a"), ("2.0.0", "spare", "/b")] {
        let terms = with(&grant("deployer", "*"), json!({ "expiresIn": "24h", "delegable": true }));
        let granted = make(&ops, "/v1/grants", &sound("/v1/grants", terms)).await["id"].take();
        note("grants", &granted);
        for file in [OPEN, REVIEWED] {
            let proposal = with(
                &change(file, pointer, &format!("{file}-{name}")),
                json!({ "grantRef": granted }),
            );
            let operation = outcome(&agent, sound("/v1/operations", proposal)).await;
            sound("/v1/operations/{id}/approve", operation.binding());
            note("operations", &operation["id"]);
        }

        let task =
            json!({ "grantRef": granted, "queue": "q", "idempotencyKey": name, "input": [1] });
        note("tasks", &make(&agent, "/v1/tasks", &sound("/v1/tasks", task)).await["id"]);
        let leasing = sound("/v1/queues/{queue}/lease", json!({ "duration": "10m" }));
        let lease = make(&agent, "/v1/queues/q/lease", &leasing).await;
        for route in ["renew", "checkpoints", "complete", "fail"] {
            sound(
                &format!("/v1/tasks/{{id}}/{route}"),
                json!({ "epoch": lease["epoch"], "proof": lease["proof"] }),
            );
        }

        let session =
            sound("/v1/sessions", json!({ "grantRef": granted, "participants": ["deployer"] }));
        note("sessions", &make(&agent, "/v1/sessions", &session).await["id"]);
        sound(
            "/v1/sessions/{id}/frames",
            json!({ "seq": 1, "type": "LOCK", "resource": "r", "duration": "1m" }),
        );

        let watching = json!({ "agent": "deployer", "permitted": { "operations": [] } });
        let mandate = sound("/v1/mandates", with(&profiles::terms(), watching));
        note("mandates", &make(&ops, "/v1/mandates", &mandate).await["id"]);
        make(
            &ops,
            "/v1/events",
            &sound("/v1/events", profiles::event("com.example.order.placed", name)),
        )
        .await;

        let freeze =
            json!({ "scope": { "target": { "pointer": format!("/{name}") } }, "reason": "drill" });
        note("freezes", &make(&ops, "/v1/freezes", &sound("/v1/freezes", freeze)).await["id"]);

        let release = json!({ "agentId": name, "version": version });
        make(
            &ops,
            "/v1/agents",
            &sound("/v1/agents", with(&release, json!({ "url": echo.url() }))),
        )
        .await;
        let publish = format!("/v1/agents/{name}/versions/{version}/publish");
        make(&ops, &publish, &json!({ "attestation": "ours" })).await;
        note("agents", &json!(name));
        note("versions", &json!(version));
        let accepted = with(&release, json!({ "acceptedPermissions": [] }));
        let install = sound("/v1/workspaces/{workspace}/installations", accepted);
        note("installations", &make(&ops, "/v1/workspaces/w/installations", &install).await["id"]);
        let call = json!({ "agentId": name, "input": { "parts": [{ "text": "ask" }] } });
        let call = sound("/v1/workspaces/{workspace}/invocations", call);
        let paused = make(&agent, "/v1/workspaces/w/invocations", &call).await;
        note("invocations", &paused["invocationId"]);
        note("traces", &paused["traceId"]);
    }
    json!({ "names": names, "bodies": bodies })
}
