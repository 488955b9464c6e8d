//! Pins, acceptance and upgrades.

use super::*;

on_both_stores!(an_upgrade_that_asks_for_more_needs_a_new_acceptance);

#[tokio::test]
async fn a_range_is_resolved_once_and_history_keeps_each_version() {
    let desk = Desk::open(Store::Sqlite).await;
    let (ops, clerk) = (desk.ops(), desk.clerk());
    for version in ["1.2.0", "1.10.0", "1.11.0", "2.0.0"] {
        desk.publish("echo", version, json!({})).await;
    }
    ops.post("/v1/agents/echo/versions/1.11.0/revoke", &because("bad")).await.expect(200);
    install(&ops, "echo", "1.11.0", json!([])).await.assert_problem(409, "AGENT_REVOKED");
    install(&ops, "echo", "^3", json!([])).await.assert_problem(404, "NOT_FOUND");
    install(&ops, "echo", "newest", json!([])).await.assert_problem(422, "INVALID_REQUEST");
    install(&ops, "echo", "^1", json!(["root"])).await.assert_problem(422, "INVALID_REQUEST");
    install(&clerk, "echo", "^1", json!([])).await.assert_problem(403, "FORBIDDEN");
    let installed = install(&ops, "echo", "^1", json!([])).await.expect(201);
    install(&ops, "echo", "^2", json!([])).await.assert_problem(409, "ALREADY_EXISTS");
    let path = format!("{DESK}/installations/{}", text(&installed["id"]));

    desk.publish("echo", "1.12.0", json!({})).await;
    invoke(&clerk, "echo", "echo").await.expect(200);
    switch(&clerk, &path, "disabled").await.assert_problem(403, "FORBIDDEN");
    switch(&ops, &path, "disabled").await.expect(200);
    invoke(&clerk, "echo", "echo").await.assert_problem(409, "INSTALLATION_DISABLED");
    ops.post(&format!("{path}/upgrade"), &json!({ "version": "^2" })).await.expect(200);
    invoke(&clerk, "echo", "echo").await.assert_problem(409, "INSTALLATION_DISABLED");
    switch(&ops, &path, "enabled").await.expect(200);
    invoke(&clerk, "echo", "echo").await.expect(200);

    Reply::to(ops.request("DELETE", &path)).await.expect(200);
    invoke(&clerk, "echo", "echo").await.assert_problem(404, "AGENT_NOT_INSTALLED");
    switch(&ops, &path, "enabled").await.assert_problem(409, "INSTALLATION_DISABLED");
    install(&ops, "echo", "1.2.0", json!([])).await.expect(201);
    assert_eq!(
        column(&clerk, &format!("{DESK}/installations"), "status").await,
        ["enabled", "uninstalled"]
    );
    assert_eq!(column(&clerk, INVOCATIONS, "version").await, ["2.0.0", "1.10.0"]);
    assert_eq!(column(&clerk, INVOCATIONS, "releaseId").await[1], installed["releaseId"]);
    assert_eq!(desk.agent.requests("").len(), 2);
}

async fn an_upgrade_that_asks_for_more_needs_a_new_acceptance(store: Store) {
    let desk = Desk::open(store).await;
    let path = desk.add("payer", json!([may_pay(9)])).await;
    let upgrade = async |request| desk.ops().post(&format!("{path}/upgrade"), &request).await;
    let pays = async |cents| pay(&desk.enter(&desk.clerk(), "payer").await.agent, cents).await;
    pays(4).await.assert_state(COMMITTED);

    // Less needs no acceptance, and refills nothing.
    desk.publish("payer", "1.1.0", json!({ "permissions": [may_pay(6)] })).await;
    upgrade(json!({ "version": "1.1.0" })).await.expect(200);
    pays(3).await.assert_denied("BUDGET_EXHAUSTED");
    pays(2).await.assert_state(COMMITTED);

    let unlimited = with(may_pay(1), json!({ "limits": {} }));
    let counted = with(may_pay(1), json!({ "limits": { "per": "1h", "commits": 1 } }));
    let more = [
        json!([may_pay(7)]),
        json!([unlimited]),
        json!([counted]),
        json!([may_pay(6), may_call("other")]),
    ];
    for (minor, permissions) in more.into_iter().enumerate() {
        let version = format!("2.{minor}.0");
        desk.publish("payer", &version, json!({ "permissions": permissions })).await;
        upgrade(json!({ "version": version })).await.assert_problem(409, "ACCEPTANCE_REQUIRED");
    }
    assert_eq!(desk.ops().get(&path).await.expect(200)["version"], "1.1.0");
    upgrade(json!({ "version": "2.0.0", "acceptedPermissions": ["pay"] })).await.expect(200);
    pays(5).await.assert_state(COMMITTED);
    assert_eq!(column(&desk.ops(), "/v1/grants?holder=desk/payer", "live").await, [true, false]);

    Reply::to(desk.ops().request("DELETE", &path)).await.expect(200);
    assert_eq!(column(&desk.ops(), "/v1/grants?holder=desk/payer", "live").await, [false, false]);
    assert_eq!(desk.paid(), [4, 2, 5]);
}

#[tokio::test]
async fn without_an_admin_operations_come_out_of_the_installers_own_grant() {
    let desk = Desk::open(Store::Sqlite).await;
    let (clerk, own) = (desk.clerk(), "/v1/workspaces/own");
    desk.publish("payer", "1.0.0", json!({ "permissions": [may_pay(9)] })).await;
    clerk
        .post("/v1/workspaces", &json!({ "id": "desk" }))
        .await
        .assert_problem(409, "ALREADY_EXISTS");
    clerk.post("/v1/workspaces", &json!({ "id": "own" })).await.expect(201);
    let grant = async |cents| {
        let limits = json!({ "spend": { "cents": cents } });
        let terms = json!({ "operations": [PAY], "target": any_account(), "limits": limits, "delegable": true });
        json!(desk.ops().grant(with(terms, json!({ "holder": "clerk" }))).await)
    };
    let install = async |parent: Value| {
        let request = json!({ "agentId": "payer", "version": "1", "acceptedPermissions": ["pay"], "parentGrant": parent });
        clerk.post(&format!("{own}/installations"), &request).await
    };
    install(Value::Null).await.assert_problem(403, "FORBIDDEN");
    install(grant(8).await).await.assert_problem(403, "GRANT_TOO_WIDE");
    let parent = grant(9).await;
    install(parent.clone()).await.expect(201);

    let request = with(call("payer", "wait"), json!({ "stream": true }));
    let mut events = Events::of(&clerk, &format!("{own}/invocations"), request).await;
    let id = text(&events.next().await.unwrap()["invocationId"]);
    let agent = desk.node.bearer(desk.agent.request_of(&id).await.credential());
    let paid = pay(&agent, 2).await;
    assert_eq!([&paid["chain"][0]["holder"], &paid["chain"][1]["holder"]], ["clerk", "own/payer"]);
    desk.ops().post(&format!("/v1/grants/{}/revoke", text(&parent)), &json!({})).await.expect(200);
    pay(&agent, 2).await.assert_denied("OUT_OF_SCOPE");
    assert_eq!(desk.paid(), [2]);
}

#[tokio::test]
async fn an_upgrade_without_acceptance_never_frees_a_grant_from_its_parent() {
    let desk = Desk::open(Store::Sqlite).await;
    let (ops, up_to) = (desk.ops(), |cents: u64| json!({ "allow": { "cents": { "max": cents } } }));
    let terms = json!({ "operations": [PAY], "target": any_account() });
    let parent = with(with(terms, up_to(2)), json!({ "holder": "ops", "delegable": true }));
    let request = json!({ "agentId": "payer", "version": "1", "acceptedPermissions": ["pay"], "parentGrant": ops.grant(parent).await });
    desk.publish("payer", "1.0.0", json!({ "permissions": [may_pay(9)] })).await;
    let installed = ops.post(&format!("{DESK}/installations"), &request).await.expect(201);

    desk.publish("payer", "1.1.0", json!({ "permissions": [with(may_pay(9), up_to(5))] })).await;
    let upgrade = format!("{DESK}/installations/{}/upgrade", text(&installed["id"]));
    ops.post(&upgrade, &json!({ "version": "1.1.0" }))
        .await
        .assert_problem(409, "ACCEPTANCE_REQUIRED");
    assert_eq!(column(&ops, "/v1/grants?holder=desk/payer", "live").await, [true]);
}
