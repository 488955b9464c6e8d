//! The served OpenAPI document is true of the server.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{NO_ID, OPEN, REVIEWED, Shop, change, grant, outcome, with};
use crate::harness::{Caller, Config, Operation, Reply, Store};

/// Checks calls against the document, and remembers which routes have succeeded.
struct Contract {
    document: Value,
    succeeded: BTreeSet<(String, String)>,
}

impl Contract {
    async fn served_to(caller: &Caller) -> Self {
        Self { document: caller.get("/openapi.json").await.expect(200), succeeded: BTreeSet::new() }
    }

    /// Each method and path.
    fn routes(&self) -> BTreeSet<(String, String)> {
        let paths = self.document["paths"].as_object().unwrap().iter();
        let of_path = |(path, item): (&String, &Value)| {
            Vec::from_iter(item.as_object().unwrap().keys().map(|m| (m.clone(), path.clone())))
        };
        paths.flat_map(of_path).collect()
    }

    fn violations(&self, described: &Value, media_type: &str, body: &Value) -> Vec<String> {
        let schema = &described["content"][media_type]["schema"];
        assert!(schema.is_object(), "no schema for {media_type} in {described}, given {body}");
        let whole = json!({ "allOf": [schema], "components": self.document["components"] });
        let validator = jsonschema::options().should_validate_formats(true).build(&whole).unwrap();
        validator.iter_errors(body).map(|e| format!("{}: {e}", e.instance_path())).collect()
    }

    async fn call(&mut self, caller: &Caller, path: &str, body: Option<Value>) -> Reply {
        self.send(caller, if body.is_some() { "post" } else { "get" }, path, body).await
    }

    async fn send(
        &mut self,
        caller: &Caller,
        method: &str,
        path: &str,
        body: Option<Value>,
    ) -> Reply {
        let request = caller.request(&method.to_uppercase(), path);
        let reply = Reply::to(body.iter().fold(request, |request, body| request.json(body))).await;
        let parts = Vec::from_iter(path.split('?').next().unwrap().split('/'));
        let fits = |template: &String| {
            let is_same =
                |(wanted, part): (&str, &&str)| wanted.starts_with('{') || wanted == *part;
            template.split('/').count() == parts.len()
                && template.split('/').zip(&parts).all(is_same)
        };
        let template = self.routes().into_iter().map(|(_, template)| template).find(fits).unwrap();
        let route = &self.document["paths"][&template][method];

        let media_type = reply.headers["content-type"].to_str().unwrap();
        let described = &route["responses"][reply.status.to_string()];
        assert_eq!(self.violations(described, media_type, &reply.body), [""; 0], "{path}");
        assert_ne!(self.violations(described, media_type, &json!([])), [""; 0], "{path}");
        assert_eq!(reply.headers["cache-control"], "no-store");
        if reply.status < 300 {
            if let Some(body) = body {
                let violations = self.violations(&route["requestBody"], "application/json", &body);
                assert_eq!(violations, [""; 0], "{path}");
            }
            self.succeeded.insert((method.into(), template));
        }
        reply
    }
}

fn references(value: &Value) -> Vec<&str> {
    match value {
        Value::Object(fields) => {
            let own = fields.get("$ref").and_then(Value::as_str);
            fields.values().flat_map(references).chain(own).collect()
        }
        Value::Array(items) => items.iter().flat_map(references).collect(),
        _ => Vec::new(),
    }
}

#[tokio::test]
async fn every_reference_resolves_and_every_route_but_four_needs_a_token() {
    let node = Config::new(Store::Sqlite).await.start().await;
    let nobody = node.bearer("");
    let mut contract = Contract::served_to(&nobody).await;
    let document = contract.document.clone();
    assert!(references(&document).contains(&"#/components/schemas/Problem"));
    for reference in references(&document) {
        assert!(document.pointer(reference.trim_start_matches('#')).is_some(), "{reference}");
    }
    assert_eq!(document["components"]["securitySchemes"]["bearer"]["scheme"], "bearer");

    let mut public = Vec::new();
    for (method, path) in contract.routes() {
        let body = (method == "post").then(|| json!("not read"));
        let reply = contract.send(&nobody, &method, &path.replace(['{', '}'], ""), body).await;
        if document["paths"][&path][&method]["security"] == json!([{ "bearer": [] }]) {
            reply.assert_problem(401, "UNAUTHENTICATED");
        } else {
            reply.expect(200);
            public.push(path);
        }
    }
    assert_eq!(public, ["/healthz", "/openapi.json", "/readyz", "/v1/keys"]);
}

#[tokio::test]
async fn real_replies_of_every_route_fit_their_schemas() {
    let shop = Shop::open_with(Store::Sqlite, |config| {
        config.with_operators().set(&["router", "allowNetworks"], json!(["127.0.0.1"]))
    })
    .await;
    let [ops, agent, reviewer] = ["ops", "deployer", "reviewer"].map(|name| shop.node.caller(name));
    let mut api = Contract::served_to(&ops).await;

    let terms = json!({
        "allow": { "value": { "like": "v*" } }, "expiresIn": "15m",
        "limits": { "commits": 9, "per": "1h", "spend": { "cents": 5 } },
    });
    let granted = api.call(&ops, "/v1/grants", Some(with(&grant("deployer", "*"), terms))).await;
    let granted_id = granted.expect(201)["id"].take();
    let grant_path = format!("/v1/grants/{}", granted_id.as_str().unwrap());

    let proposal = change(REVIEWED, "/a", "v1");
    let first = api.call(&agent, "/v1/operations", Some(proposal.clone())).await.expect(202);
    let first = agent.at_rest(&Operation::from(first)).await;
    api.call(&agent, "/v1/operations", Some(proposal)).await.expect(200);
    api.call(&agent, "/v1/operations", Some(change(OPEN, "/a", "v1"))).await.expect(409);
    api.call(&agent, "/v1/operations", Some(json!({}))).await.expect(422);
    api.call(&agent, "/v1/operations", Some(change(OPEN, "/a", "denied"))).await.expect(202);
    for (caller, status) in [(&agent, 403), (&reviewer, 200), (&reviewer, 409)] {
        let given =
            with(&first.binding(), json!({ "standing": { "times": 1, "expiresIn": "1m" } }));
        api.call(caller, &first.path("/approve"), Some(given)).await.expect(status);
    }
    let standing = ops.get(&grant_path).await.expect(200)["standingApprovals"][0]["id"].take();
    let path = format!("{grant_path}/standing-approvals/{}/revoke", standing.as_str().unwrap());
    api.call(&reviewer, &path, Some(json!({}))).await.expect(200);
    agent.wait_for(&first, "RESOLVED committed converged").await;
    api.call(&agent, &first.path("/reconcile"), Some(json!({}))).await.expect(202);
    let second = outcome(&agent, change(REVIEWED, "/b", "v2")).await;
    api.call(&reviewer, &second.path("/reject"), Some(json!({ "reason": "no" }))).await.expect(200);

    call_the_profiles(&shop, &mut api, granted_id).await;
    call_the_ways_out(&shop, &mut api).await;
    call_an_agent(&ops, &mut api).await;

    let evidence = api.call(&agent, &first.path("/evidence"), None).await;
    assert_eq!(evidence.text, evidence.body.to_string(), "the envelope is compact");
    let lists = ["/v1/me", "/v1/targets", "/v1/grants", "/v1/operations", "/v1/operations?limit=1"];
    let others = ["/healthz", "/readyz", "/v1/keys", "/openapi.json", &grant_path, &first.path("")];
    for path in lists.into_iter().chain(others) {
        api.call(&agent, path, None).await.expect(200);
    }
    for path in ["/v1/ledger/checkpoint", "/v1/ledger/entries"] {
        api.call(&ops, path, None).await.expect(200);
        api.call(&agent, path, None).await.expect(403);
    }
    api.call(&agent, "/v1/grants?limit=0", None).await.expect(422);
    api.call(&agent, &format!("/v1/grants/{NO_ID}"), None).await.expect(404);
    api.call(&ops, &format!("{grant_path}/revoke"), Some(json!({}))).await.expect(200);

    // This one only ever refuses.
    api.succeeded.insert(("patch".into(), "/v1/mandates/{id}".into()));
    assert_eq!(api.succeeded, api.routes());
}

async fn call_the_ways_out(shop: &Shop, api: &mut Contract) {
    let (ops, why) = (shop.node.caller("ops"), || Some(json!({ "reason": "drill" })));
    let request = json!({ "scope": { "target": { "path": OPEN } }, "reason": "drill" });
    let freeze = api.call(&ops, "/v1/freezes", Some(request)).await.expect(200);
    api.call(&ops, "/v1/freezes", None).await.expect(200);

    let pushes =
        shop.proxy.always(|request| request.is_push(), onceward_testkit::Fault::DropRequest);
    let emergency = with(&change(OPEN, "/c", "v3"), json!({ "breakGlass": "drill" }));
    let lost = outcome(&shop.node.caller("firefighter"), emergency).await;
    pushes.remove();
    for route in ["/release", "/acknowledge"] {
        api.call(&ops, &lost.path(route), why()).await.expect(200);
    }
    api.call(&ops, &lost.path("/fence"), Some(json!({}))).await.expect(202);
    let lift = format!("/v1/freezes/{}/lift", freeze["id"].as_str().unwrap());
    api.call(&ops, &lift, why()).await.expect(200);
}

async fn call_an_agent(ops: &Caller, api: &mut Contract) {
    let (agent, version) =
        (onceward_testkit::FaultyAgent::start(), "/v1/agents/echo/versions/1.0.0");
    let named = json!({ "agentId": "echo", "version": "1.0.0" });
    let more = json!({ "url": agent.url(), "permissions": [{ "id": "again", "calls": ["echo"] }] });
    api.call(ops, "/v1/agents", Some(with(&named, more))).await.expect(201);
    api.call(ops, &format!("{version}/publish"), Some(json!({ "attestation": "ours" })))
        .await
        .expect(200);
    api.call(ops, "/v1/workspaces", Some(json!({ "id": "w" }))).await.expect(201);
    api.send(ops, "patch", "/v1/workspaces/w", Some(json!({ "members": ["helper"] })))
        .await
        .expect(200);
    let accepted = with(&named, json!({ "acceptedPermissions": ["again"] }));
    let installed =
        api.call(ops, "/v1/workspaces/w/installations", Some(accepted)).await.expect(201);
    let installed = format!("/v1/workspaces/w/installations/{}", installed["id"].as_str().unwrap());

    let calls = "/v1/workspaces/w/invocations";
    let saying =
        |text| Some(json!({ "agentId": "echo", "input": { "parts": [{ "text": text }] } }));
    api.call(ops, calls, saying("fail")).await.expect(502);
    let paused = api.call(ops, calls, saying("ask")).await.expect(200);
    let invocation = format!("/v1/invocations/{}", paused["invocationId"].as_str().unwrap());
    let trace = format!("/v1/traces/{}", paused["traceId"].as_str().unwrap());
    api.call(ops, &format!("{invocation}/cancel"), Some(json!({}))).await.expect(200);
    let lists = [
        "/v1/agents",
        "/v1/agents/echo/versions",
        "/v1/workspaces",
        "/v1/workspaces/w/installations",
        calls,
    ];
    for path in
        lists.into_iter().chain([version, "/v1/workspaces/w", &installed, &invocation, &trace])
    {
        api.call(ops, path, None).await.expect(200);
    }

    api.call(ops, &format!("{installed}/upgrade"), Some(json!({ "version": "1" })))
        .await
        .expect(200);
    api.send(ops, "patch", &installed, Some(json!({ "status": "disabled" }))).await.expect(200);
    api.send(ops, "delete", &installed, None).await.expect(200);
    for verb in ["suspend", "resume", "revoke"] {
        api.call(ops, &format!("{version}/{verb}"), Some(json!({ "reason": "drill" })))
            .await
            .expect(200);
    }
}

async fn call_the_profiles(shop: &Shop, api: &mut Contract, granted: Value) {
    let ([ops, agent], empty) =
        (["ops", "deployer"].map(|name| shop.node.caller(name)), || Some(json!({})));
    let path_of = |kind: &str, made: Value| format!("/v1/{kind}/{}", made["id"].as_str().unwrap());
    let staged = outcome(&agent, with(&change(OPEN, "/b", "v9"), json!({ "staged": true }))).await;
    let prepared = json!({ "idempotencyKey": "v9", "commandHash": staged["commandHash"] });
    api.call(&agent, &staged.path("/commit"), Some(prepared)).await.expect(200);

    let mut task = String::new();
    for ending in ["complete", "fail"] {
        let request =
            json!({ "grantRef": granted, "queue": "q", "idempotencyKey": ending, "input": [1] });
        task = path_of("tasks", api.call(&agent, "/v1/tasks", Some(request)).await.expect(202));
        let lease = api
            .call(&agent, "/v1/queues/q/lease", Some(json!({ "duration": "1m" })))
            .await
            .expect(200);
        let proven = json!({ "epoch": lease["epoch"], "proof": lease["proof"] });
        for route in ["renew", "checkpoints", ending] {
            api.call(&agent, &format!("{task}/{route}"), Some(proven.clone())).await.expect(200);
        }
    }

    let request = json!({ "grantRef": granted, "participants": ["deployer"] });
    let session =
        path_of("sessions", api.call(&agent, "/v1/sessions", Some(request)).await.expect(201));
    let frame = json!({ "seq": 1, "type": "LOCK", "resource": "r", "duration": "1m" });
    for status in [200, 409] {
        api.call(&agent, &format!("{session}/frames"), Some(frame.clone())).await.expect(status);
    }

    let terms = with(
        &crate::profiles::terms(),
        json!({ "agent": "deployer", "permitted": { "operations": [] } }),
    );
    let mandate =
        path_of("mandates", api.call(&ops, "/v1/mandates", Some(terms)).await.expect(201));
    let event = crate::profiles::event("com.example.order.placed", "1");
    api.call(&ops, "/v1/events", Some(event)).await.expect(202);
    api.call(&ops, "/v1/events/alertmanager", Some(json!({ "alerts": [] }))).await.expect(202);
    api.call(&agent, &format!("{mandate}/events"), None).await.expect(200);
    api.send(&agent, "patch", &mandate, None).await.expect(403);
    let (said, why) = (json!({ "text": "look" }), json!({ "reason": "drill" }));
    for (caller, route, body) in [
        (&agent, "usage", json!({ "compute": { "tokens": 1 } })),
        (&agent, "notify", said.clone()),
        (&agent, "escalate", said),
        (&ops, "renew", json!({})),
        (&ops, "resume", why.clone()),
        (&ops, "kill", why),
    ] {
        api.call(caller, &format!("{mandate}/{route}"), Some(body)).await.expect(200);
    }

    for path in [&task, &session] {
        api.call(&agent, &format!("{path}/cancel"), empty()).await.expect(200);
    }
    let receipts = agent.settled(&staged).await.path("/receipts");
    let parts =
        [format!("{session}/frames"), format!("{mandate}/feed"), task, session, mandate, receipts];
    for path in
        parts.iter().map(String::as_str).chain(["/v1/tasks", "/v1/sessions", "/v1/mandates"])
    {
        api.call(&agent, path, None).await.expect(200);
    }
}
