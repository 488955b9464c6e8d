//! Calls that an agent makes under its mandate.

use onceward_evidence::{Bundle, SigningKey, verify};

use super::{
    tasks::{path_of, queue},
    *,
};
use crate::profiles::{event, terms};

on_both_stores!(the_mandate_holds_for_all_beneath_the_call_and_its_kill_stops_all_of_it);

struct Entrusted {
    id: Value,
    path: String,
    grant: Value,
}

impl Desk {
    /// Gives `helper` a delegable mandate, which has been sent one event.
    async fn entrust(&self, changes: Value) -> Entrusted {
        let terms = with(with(terms(), json!({ "delegable": true })), changes);
        let mandate = self.ops().post("/v1/mandates", &terms).await.expect(201);
        let published =
            self.ops().post("/v1/events", &event("com.example.order.late", &secret())).await;
        assert_eq!(published.status / 100, 2, "{}", published.text);
        let (id, grant) = (mandate["id"].clone(), mandate["grants"][0].clone());
        Entrusted { path: format!("/v1/mandates/{}", text(&id)), id, grant }
    }

    async fn enter_under(&self, mandate: &Entrusted) -> Running {
        let cause = json!({ "mandate": mandate.id, "event": 1 });
        self.enter_with(&self.node.caller("helper"), caused("wait", cause)).await
    }
}

fn caused(said: &str, cause: Value) -> Value {
    let input = with(message(said), json!({ "metadata": { "oncewardCause": cause } }));
    json!({ "agentId": "payer", "input": input })
}

#[tokio::test]
async fn only_its_agent_calls_under_a_mandate_and_only_while_it_could_act() {
    let desk = Desk::open(Store::Sqlite).await;
    let (mandate, helper) = (desk.entrust(json!({})).await, desk.node.caller("helper"));
    desk.add_payer(json!({ "parentGrant": mandate.grant })).await;
    let named = json!({ "mandate": mandate.id });
    let call_as = async |caller: &Caller, more| {
        caller.post(INVOCATIONS, &caused("echo", with(named.clone(), more))).await
    };

    call_as(&desk.clerk(), json!({})).await.assert_problem(404, "NOT_FOUND");
    call_as(&desk.ops(), json!({})).await.assert_problem(403, "FORBIDDEN");
    for flawed in [
        json!({ "event": 0 }),
        json!({ "event": 2 }),
        json!({ "event": 1.5 }),
        json!({ "event": -1 }),
        json!({ "mandate": "mine" }),
        json!({ "eventType": "com.example.fire" }),
    ] {
        call_as(&helper, flawed).await.assert_problem(422, "INVALID_INPUT");
    }
    assert!(desk.agent.requests("Send").is_empty());

    // An agent that is called cannot take a mandate on, or swap it.
    let (free, bound) = (desk.enter(&helper, "payer").await, desk.enter_under(&mandate).await);
    call_as(&free.agent, json!({})).await.assert_problem(422, "INVALID_INPUT");
    call_as(&bound.agent, json!({ "mandate": bound.id }))
        .await
        .assert_problem(422, "INVALID_INPUT");
    call_as(&bound.agent, json!({})).await.expect(200);

    let id = text(&mandate.id);
    let line = ["agent", "invoke", "payer", "echo", "--workspace", "desk", "--mandate", &id];
    helper.cli(&[&line[..], &["--event", "1"]].concat()).await.expect(0);
    let arguments = json!({ "message": "echo", "cause": named });
    let tool = json!({ "name": "onceward_agent_desk_payer", "arguments": arguments });
    assert_eq!(gateway::mcp(&helper, "tools/call", tool).await["isError"], false);
    let kinds = column(&desk.ops(), &format!("{}/feed", mandate.path), "kind").await;
    assert_eq!(kinds, ["issued", "event", "called", "called", "called"]);

    // Nor can a pause be answered from outside it.
    let paused = helper.post(INVOCATIONS, &caused("ask", named.clone())).await.expect(200);
    let answering = |mut request: Value| {
        request["input"]["taskId"] = paused["invocationId"].clone();
        request
    };
    helper
        .post(INVOCATIONS, &answering(call("payer", "echo")))
        .await
        .assert_problem(422, "INVALID_INPUT");
    helper.post(INVOCATIONS, &answering(caused("echo", named.clone()))).await.expect(200);

    helper.post(&format!("{}/escalate", mandate.path), &json!({ "text": "odd" })).await.expect(200);
    call_as(&helper, json!({})).await.assert_problem(409, "MANDATE_ESCALATED");
    invoke(&bound.agent, "payer", "echo").await.assert_problem(409, "MANDATE_ESCALATED");

    let always = json!({ "timeZone": "UTC", "periods": [{ "from": "09:00", "to": "09:00" }] });
    let quiet = desk.entrust(json!({ "quiet": always })).await;
    call_as(&helper, json!({ "mandate": quiet.id })).await.assert_problem(409, "QUIET_PERIOD");

    let spent = desk.entrust(json!({})).await;
    let used = json!({ "compute": { "tokens": 1000 } });
    helper.post(&format!("{}/usage", spent.path), &used).await.expect(200);
    call_as(&helper, json!({ "mandate": spent.id })).await.assert_problem(409, "COMPUTE_EXHAUSTED");
}

#[tokio::test]
async fn an_agent_that_is_called_under_a_mandate_uses_no_grant_from_outside_it() {
    let desk = Desk::open(Store::Sqlite).await;
    let (mandate, installed) = (desk.entrust(json!({})).await, desk.add_payer(json!({})).await);
    let first = desk.enter_under(&mandate).await;
    let second = desk.enter(&first.agent, "payer").await;
    for running in [&first, &second] {
        let denied = pay(&running.agent, 1).await;
        desk.ops().verify(denied.assert_denied("OUT_OF_SCOPE")).await;
        queue(&running.agent, &installed, json!({})).await.assert_problem(409, "OUT_OF_SCOPE");
    }
    let kinds = column(&desk.ops(), &format!("{}/feed", mandate.path), "kind").await;
    assert_eq!(kinds, ["issued", "event", "called", "operation", "operation"]);
    assert!(desk.paid().is_empty());
}

#[tokio::test]
async fn only_its_issuer_installs_out_of_a_mandate_and_no_more_than_it_allows() {
    let desk = Desk::open_with(Store::Sqlite, |config| config.with_operators()).await;
    desk.publish("payer", "1.0.0", json!({ "permissions": [may_pay(40)] })).await;
    let less = json!({ "budget": { "money": { "cents": 39 }, "compute": {} } });
    for (installer, changes, code) in [
        ("second-ops", json!({}), "FORBIDDEN"),
        ("ops", json!({ "delegable": false }), "DELEGATION_FORBIDDEN"),
        ("ops", less, "GRANT_TOO_WIDE"),
    ] {
        let request = json!({
            "agentId": "payer", "version": "1", "acceptedPermissions": ["pay"],
            "parentGrant": desk.entrust(changes).await.grant,
        });
        let installed =
            desk.node.caller(installer).post(&format!("{DESK}/installations"), &request).await;
        installed.assert_problem(403, code);
    }
}

async fn the_mandate_holds_for_all_beneath_the_call_and_its_kill_stops_all_of_it(store: Store) {
    let desk = Desk::open(store).await;
    let (ops, mandate) =
        (desk.ops(), desk.entrust(json!({ "rate": { "count": 1, "per": "1h" } })).await);
    let installed = desk.add_payer(json!({ "parentGrant": mandate.grant })).await;
    let payer = desk.enter_under(&mandate).await;
    let (task, worker) = desk.work(&payer.agent, &installed).await;
    let waiting = pay(&worker, 7).await;
    pay(&worker, 1).await.assert_state(COMMITTED);
    pay(&worker, 1).await.assert_denied("ACTION_RATE_EXCEEDED");

    let trace = format!("/v1/traces/{}", payer.trace);
    let names = column(&desk.node.caller("helper"), &trace, "name").await;
    let head =
        ["mandate of helper, on event 1 (com.example.order.late)", "payer@1.0.0", "task in chores"];
    assert_eq!(names, [&head[..], &[PAY; 3]].concat());
    assert_eq!(column(&payer.agent, &trace, "kind").await[..2], ["invocation", "task"]);

    ops.post(&format!("{}/kill", mandate.path), &because("odd")).await.expect(200);
    desk.assert_stopped(&waiting, "MANDATE_KILLED").await;
    assert_eq!(
        ops.get(&format!("/v1/tasks/{}", text(&task["id"]))).await.expect(200)["status"],
        "failed"
    );
    payer.agent.get("/v1/me").await.assert_problem(409, "MANDATE_KILLED");
    let again = caused("echo", json!({ "mandate": mandate.id }));
    desk.node
        .caller("helper")
        .post(INVOCATIONS, &again)
        .await
        .assert_problem(409, "MANDATE_KILLED");
    assert_eq!(desk.paid(), [1]);

    // The next mandate needs a new acceptance.
    let next = desk.entrust(json!({})).await;
    let accepted =
        json!({ "version": "1", "acceptedPermissions": ["pay"], "parentGrant": next.grant });
    ops.post(&(path_of(&installed) + "/upgrade"), &accepted).await.expect(200);
    pay(&desk.enter_under(&next).await.agent, 2).await.assert_state(COMMITTED);
}

/// As when someone edits the database and the server signs what it finds there.
#[tokio::test]
async fn a_bundle_that_names_another_issuer_or_chain_fails_under_a_good_signature() {
    let key = SigningKey::from_seed(&[7; 32]);
    let signing = |config: Config| config.secret(&["signingKey"], &key.to_pem().unwrap());
    let desk = Desk::open_with(Store::Sqlite, signing).await;
    let mandate = desk.entrust(json!({})).await;
    desk.add_payer(json!({ "parentGrant": mandate.grant })).await;
    let payer = desk.enter_under(&mandate).await;
    let paid = desk.node.caller("reviewer").approve(&pay(&payer.agent, 7).await).await;
    desk.ops().settled(&paid).await.assert_state(COMMITTED);
    assert!(desk.ops().verify(&paid).await.contains("issued by ops to helper"));

    let envelope = desk.ops().get(&paid.path("/evidence")).await.text;
    let bundle = verify(envelope.as_bytes(), &key.key_set()).unwrap().bundle;
    type Edit = fn(&mut Bundle);
    let edits: [(Edit, &str); 5] = [
        (|it| it.operation.approvals[0].approver = "helper".into(), "among those behind it"),
        (|it| it.grants[0].grant.issuer = Some("reviewer".into()), "who issued it"),
        (|it| it.grants[0].grant.bond = None, "not one chain"),
        (|it| it.grants[1].grant.ancestors.clear(), "not one chain"),
        (|it| it.operation.origin.as_mut().unwrap().cause = None, "the call that led to it"),
    ];
    for (edit, cause) in edits {
        let mut edited = bundle.clone();
        edit(&mut edited);
        let flaw = verify(json!(edited.sign(&key)).to_string().as_bytes(), &key.key_set());
        assert!(flaw.unwrap_err().to_string().contains(cause), "{cause}");
    }
}
