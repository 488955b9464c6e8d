//! What an invocation's credential allows, and what it does not.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64_URL};

use super::*;

on_both_stores!(
    a_proposal_outlives_its_invocation_but_not_the_agents_standing,
    one_budget_holds_over_the_whole_tree,
    cancelling_any_turn_voids_what_every_turn_proposed
);

#[tokio::test]
async fn an_agent_calls_and_proposes_only_what_was_accepted_and_only_in_its_workspace() {
    let desk = Desk::open(Store::Sqlite).await;
    let ops = desk.ops();
    desk.publish(
        "front",
        "1.0.0",
        json!({ "permissions": [may_call("back"), may_call("vault"), may_pay(9)] }),
    )
    .await;
    let installed = install(&ops, "front", "1", json!(["call-back"])).await.expect(201);
    desk.add("back", json!([])).await;
    desk.add("vault", json!([])).await;
    ops.post("/v1/workspaces", &json!({ "id": "other" })).await.expect(201);
    ops.post("/v1/workspaces/other/installations", &json!({ "agentId": "back", "version": "1" }))
        .await
        .expect(201);

    let front = desk.enter(&desk.clerk(), "front").await;
    invoke(&front.agent, "back", "echo").await.expect(200);
    invoke(&front.agent, "vault", "echo").await.assert_problem(403, "PERMISSION_NOT_ACCEPTED");
    pay(&front.agent, 1).await.assert_denied("OUT_OF_SCOPE");
    for caller in [&front.agent, &desk.clerk()] {
        caller
            .post("/v1/workspaces/other/invocations", &call("back", "echo"))
            .await
            .assert_problem(403, "FORBIDDEN");
    }
    invoke(&desk.node.caller("other-ops"), "back", "echo").await.assert_problem(404, "NOT_FOUND");

    let registration = json!({ "agentId": "spawn", "version": "1.0.0", "url": desk.agent.url() });
    let grant = json!({ "holder": "helper", "operations": [PAY], "target": any_account() });
    for (path, body) in [
        ("/v1/agents", registration),
        ("/v1/workspaces", json!({ "id": "mine" })),
        ("/v1/workspaces/desk/installations", json!({ "agentId": "back", "version": "1" })),
        ("/v1/grants", grant),
    ] {
        front.agent.post(path, &body).await.assert_problem(403, "FORBIDDEN");
    }

    let revoke = format!("/v1/grants/{}/revoke", text(&installed["grants"]["call-back"]));
    ops.post(&revoke, &json!({})).await.expect(200);
    invoke(&front.agent, "back", "echo").await.assert_problem(403, "PERMISSION_NOT_ACCEPTED");
    assert_eq!(
        desk.record(&front.id).await["refusedCalls"][0],
        json!({ "agentId": "vault", "code": "PERMISSION_NOT_ACCEPTED" })
    );
    assert_eq!((desk.agent.requests("").len(), desk.paid().len()), (2, 0));
}

#[tokio::test]
async fn a_forged_parent_and_a_dead_credential_are_refused() {
    let desk = Desk::open(Store::Sqlite).await;
    desk.add("self", json!([may_call("self"), may_pay(9)])).await;
    let (ours, theirs) = (
        desk.enter(&desk.clerk(), "self").await,
        desk.enter(&desk.node.caller("helper"), "self").await,
    );

    for field in ["parentInvocationId", "parentId", "traceId"] {
        let request = with(call("self", "echo"), json!({ field: theirs.id }));
        ours.agent.post(INVOCATIONS, &request).await.assert_problem(422, "INVALID_REQUEST");
    }
    let payload = ours.credential.split('.').nth(1).unwrap();
    let claims = String::from_utf8(BASE64_URL.decode(payload).unwrap()).unwrap();
    let forged =
        ours.credential.replace(payload, &BASE64_URL.encode(claims.replace(&ours.id, &theirs.id)));
    invoke(&desk.node.bearer(&forged), "self", "echo").await.assert_problem(401, "UNAUTHENTICATED");
    let request = ours.agent.request("POST", INVOCATIONS).header("onceward-invocation", &theirs.id);
    let child = Reply::to(request.json(&call("self", "echo"))).await.expect(200);
    assert_eq!(desk.record(&text(&child["invocationId"])).await["ancestors"], json!([ours.id]));
    for path in [format!("/v1/invocations/{}", theirs.id), format!("/v1/traces/{}", theirs.trace)] {
        ours.agent.get(&path).await.assert_problem(404, "NOT_FOUND");
        desk.clerk().get(&path).await.assert_problem(404, "NOT_FOUND");
    }

    let expired = desk
        .enter_with(&desk.clerk(), with(call("self", "wait"), json!({ "timeout": "2s" })))
        .await;
    assert_eq!(expired.events.last().await["status"], "timed_out");
    desk.agent.release();
    assert_eq!(ours.events.last().await["status"], "succeeded");
    for dead in [&ours.agent, &expired.agent] {
        invoke(dead, "self", "echo").await.assert_problem(401, "UNAUTHENTICATED");
        dead.post("/v1/operations", &json!({})).await.assert_problem(401, "UNAUTHENTICATED");
    }
    assert_eq!(desk.agent.requests("Send").len(), 4);
}

async fn a_proposal_outlives_its_invocation_but_not_the_agents_standing(store: Store) {
    let desk = Desk::open(store).await;
    let (ops, reviewer) = (desk.ops(), desk.node.caller("reviewer"));
    let installation = desk.add("payer", json!([may_pay(100)])).await;
    let proposed = async || {
        let running = desk.enter(&desk.clerk(), "payer").await;
        (pay(&running.agent, 7).await, running)
    };
    let refused = async |operation: &Operation, code| {
        reviewer
            .post(&operation.path("/approve"), &operation.binding())
            .await
            .assert_problem(409, "REVIEW_CLOSED");
        ops.read(operation).await.assert_denied(code);
    };
    let (canceled, running) = proposed().await;
    desk.clerk()
        .post(&format!("/v1/invocations/{}/cancel", running.id), &json!({}))
        .await
        .expect(200);
    refused(&canceled, "INVOCATION_CANCELED").await;

    let [(disabled, first), (suspended, _second), (kept, last)] =
        [proposed().await, proposed().await, proposed().await];
    switch(&ops, &installation, "disabled").await.expect(200);
    refused(&disabled, "INSTALLATION_DISABLED").await;
    first.agent.get("/v1/me").await.assert_problem(409, "INSTALLATION_DISABLED");
    switch(&ops, &installation, "enabled").await.expect(200);
    ops.post("/v1/agents/payer/versions/1.0.0/suspend", &because("odd")).await.expect(200);
    refused(&suspended, "AGENT_SUSPENDED").await;
    ops.post("/v1/agents/payer/versions/1.0.0/resume", &because("fine")).await.expect(200);

    desk.agent.release();
    assert_eq!(last.events.last().await["status"], "succeeded");
    reviewer.approve(&kept).await;
    desk.clerk().settled(&kept).await.assert_state(COMMITTED);
    ops.verify(&kept).await;
    assert_eq!(desk.paid(), [7]);
}

#[tokio::test]
async fn calling_an_agent_escapes_no_policy_review_or_freeze() {
    let policy = r#"
        @approvals("1") forbid(principal == Agent::"desk/front", action, resource) when { context.input.cents == 2 };
        forbid(principal == Person::"clerk", action, resource) when { context.input.cents == 3 };
        forbid(principal is Agent, action, resource) when { principal.owner == Person::"ops" && context.input.cents == 4 };"#;
    let desk = Desk::open_with(Store::Sqlite, |config| {
        config.policy(policy).identity("clerk", json!({ "kind": "human", "roles": ["approver"] }))
    })
    .await;
    desk.add("front", json!([may_call("payer")])).await;
    desk.add("payer", json!([may_pay(100)])).await;
    let front = desk.enter(&desk.clerk(), "front").await;
    let payer = desk.enter(&front.agent, "payer").await;

    pay(&payer.agent, 1).await.assert_state(COMMITTED);
    let reviewed = pay(&payer.agent, 2).await;
    desk.clerk()
        .post(&reviewed.path("/approve"), &reviewed.binding())
        .await
        .assert_problem(403, "SELF_APPROVAL");
    for cents in [3, 4] {
        let denied = pay(&payer.agent, cents).await;
        assert!(
            text(&denied.assert_denied("POLICY_DENIED")["reason"]["message"]).contains("forbids")
        );
    }

    let freeze = async |agent| {
        desk.ops()
            .post("/v1/freezes", &json!({ "scope": { "agent": agent }, "reason": "odd" }))
            .await
    };
    freeze("desk/fornt").await.assert_problem(422, "INVALID_REQUEST");
    freeze("desk/front").await.expect(200);
    pay(&payer.agent, 1).await.assert_denied("FROZEN");
    invoke(&front.agent, "payer", "echo").await.assert_problem(409, "FROZEN");
    invoke(&desk.clerk(), "front", "echo").await.assert_problem(409, "FROZEN");
    invoke(&desk.clerk(), "payer", "echo").await.expect(200);
    assert_eq!(desk.paid(), [1]);
}

async fn one_budget_holds_over_the_whole_tree(store: Store) {
    let desk = Desk::open(store).await;
    desk.add("front", json!([may_call("payer"), may_pay(100)])).await;
    desk.add("payer", json!([may_pay(100)])).await;
    let budget = json!({ "budget": { "commits": 4, "spend": { "cents": 7 } } });
    let front = desk.enter_with(&desk.clerk(), with(call("front", "wait"), budget.clone())).await;
    front
        .agent
        .post(INVOCATIONS, &with(call("payer", "echo"), budget))
        .await
        .assert_problem(422, "INVALID_REQUEST");
    let payer = desk.enter(&front.agent, "payer").await;

    let racing = [&front.agent, &payer.agent].repeat(4).into_iter().map(|agent| pay(agent, 2));
    let outcomes = futures_util::future::join_all(racing).await;
    assert_eq!(outcomes.iter().filter(|it| it["reason"]["code"] == "BUDGET_EXHAUSTED").count(), 5);
    pay(&payer.agent, 1).await.assert_state(COMMITTED);
    assert!(text(&pay(&front.agent, 1).await["reason"]["message"]).contains("only 4 commits"));
    assert_eq!(desk.paid(), [2, 2, 2, 1]);
}

#[tokio::test]
async fn a_credential_needs_the_standing_of_its_version_and_of_everyone_behind_it() {
    let desk = Desk::open(Store::Sqlite).await;
    let (ops, first) = (desk.ops(), desk.add("front", json!([may_call("payer")])).await);
    let second = desk.add("payer", json!([])).await;
    let front = desk.enter(&desk.clerk(), "front").await;
    let payer = desk.enter(&front.agent, "payer").await;
    let refused = async |status, code| payer.agent.get("/v1/me").await.assert_problem(status, code);

    switch(&ops, &first, "disabled").await.expect(200);
    refused(409, "INSTALLATION_DISABLED").await;
    switch(&ops, &first, "enabled").await.expect(200);
    let members = async |members: Value| {
        Reply::to(ops.request("PATCH", DESK).json(&json!({ "members": members }))).await.expect(200)
    };
    members(json!([])).await;
    refused(403, "FORBIDDEN").await;
    members(json!(["clerk"])).await;
    payer.agent.get("/v1/me").await.expect(200);

    desk.publish("payer", "2.0.0", json!({ "permissions": [may_pay(9)] })).await;
    let upgrade = json!({ "version": "2", "acceptedPermissions": ["pay"] });
    ops.post(&format!("{second}/upgrade"), &upgrade).await.expect(200);
    refused(409, "INSTALLATION_DISABLED").await;
}

#[tokio::test]
async fn an_agent_that_serves_two_people_cannot_reach_ones_trace_for_the_other() {
    let desk = Desk::open(Store::Sqlite).await;
    desk.add("front", json!([may_call("payer")])).await;
    desk.add("payer", json!([may_pay(9)])).await;
    let ours = desk.enter(&desk.clerk(), "front").await;
    let theirs = desk.enter(&desk.node.caller("helper"), "front").await;
    let payer = desk.enter(&ours.agent, "payer").await;
    let paid = pay(&payer.agent, 1).await;

    let cancel = format!("/v1/invocations/{}/cancel", payer.id);
    for (front, status) in [(&theirs, 404), (&ours, 200)] {
        front.agent.get(&paid.path("")).await.expect(status);
        front.agent.post(&cancel, &json!({})).await.expect(status);
    }
    let root = async || desk.record(&ours.id).await["tree"]["bytes"].as_u64();
    eventually("the child's room is freed", async || root().await.filter(|it| *it < 9 << 20)).await;
}

async fn cancelling_any_turn_voids_what_every_turn_proposed(store: Store) {
    let desk = Desk::open(store).await;
    desk.add("payer", json!([may_pay(100)])).await;
    let (clerk, reviewer) = (desk.clerk(), desk.node.caller("reviewer"));
    let first = desk.enter_with(&clerk, call("payer", "wait ask")).await;
    let proposed = pay(&first.agent, 7).await;
    desk.agent.release();
    assert_eq!(first.events.last().await["status"], "paused");
    let answer = |text, task: &str| json!({ "agentId": "payer", "input": with(message(text), json!({ "taskId": task })) });
    let cancel = async |id| clerk.post(&format!("/v1/invocations/{id}/cancel"), &json!({})).await;

    let second = desk.enter_with(&clerk, answer("flood", &first.id)).await;
    assert_eq!(cancel(first.id.clone()).await.expect(200)["id"], second.id);
    second.agent.get("/v1/me").await.assert_problem(401, "UNAUTHENTICATED");
    reviewer.post(&proposed.path("/approve"), &proposed.binding()).await.expect(409);
    clerk.read(&proposed).await.assert_denied("INVOCATION_CANCELED");

    let finished = text(&invoke(&clerk, "payer", "ask").await.expect(200)["invocationId"]);
    clerk.post(INVOCATIONS, &answer("echo", &finished)).await.expect(200);
    cancel(finished).await.assert_problem(409, "INVOCATION_ENDED");
}
