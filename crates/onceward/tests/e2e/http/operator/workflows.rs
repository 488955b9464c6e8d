//! Governed steps, against an API that acts on every request and leaves no evidence.

use super::*;
use crate::harness::Flow;

/// A task that refunds, with `task`'s keys added. More than 100 cents needs an approval.
fn refunding(charge: &str, amount: u32, mut task: Value) -> Value {
    let args = json!({ "charge": charge, "amount": amount });
    task["invoke"] = json!({ "tool": "mcp:onceward/billing_refund_v1", "args": args });
    task
}

fn stubborn() -> Value {
    let codes = ["NIKA-ONCEWARD-001", "NIKA-ONCEWARD-002", "NIKA-MCP-001"];
    let retry = json!({ "max_attempts": 3, "backoff_ms": 1, "on_codes": codes });
    json!({ "retry": retry, "on_error": { "recover": "fallback" } })
}

fn after_pay(state: &str) -> Value {
    Flow::note("after", "ran", json!({ "after": { "pay": state } }))
}

#[tokio::test]
async fn each_iteration_and_each_run_makes_its_own_operation() {
    let billing = Billing::bare(Store::Sqlite, |config| config).await;
    let thrice = json!({ "for_each": { "items": [1, 1, 1], "max_parallel": 1 } });
    for runs in 1..=2 {
        let flow = Flow::with_tasks(json!({ "pay": refunding("ch_1", 5, thrice.clone()) }));
        flow.run(&billing.agent()).await.expect(0);
        assert_eq!(billing.refunded().await, vec![5; 3 * runs]);
    }
}

#[tokio::test]
async fn an_unknown_is_not_retried_or_recovered_and_stops_its_dependants() {
    let billing = Billing::bare(Store::Sqlite, |config| config).await;
    billing.proxy.once(is_post, Fault::DropReply);
    let pay = refunding("ch_1", 5, stubborn());
    let flow = Flow::with_tasks(json!({ "pay": pay, "next": after_pay("terminal") }));

    let stderr = flow.run(&billing.agent()).await.expect(5).stderr;

    let [operation] = billing.agent().operations().await.try_into().unwrap();
    assert!(stderr.contains(&format!("operation {} is UNKNOWN", operation.id())), "{stderr}");
    assert_eq!((flow.noted("after"), billing.refunded().await), (None, vec![5]));
}

#[tokio::test]
async fn a_refusal_is_one_operation_however_often_it_is_retried_and_can_be_recovered() {
    let billing = Billing::bare(Store::Sqlite, |config| config).await;
    billing.proxy.once(is_post, answer(400, json!({})));
    let pay = refunding("ch_1", 5, stubborn());
    let flow = Flow::with_tasks(json!({ "pay": pay, "next": after_pay("success") }));

    flow.run(&billing.agent()).await.expect(0);

    assert_eq!((billing.agent().operations().await.len(), billing.proxy.count(is_post)), (1, 1));
    assert!(flow.noted("after").is_some());
}

#[tokio::test]
async fn a_step_that_times_out_at_review_can_only_attach_to_its_operation() {
    let own = json!({ "enrollment": "refunds" });
    let mut billing = Billing::bare(Store::Sqlite, |c| c.standing_grant("helper", own)).await;
    let tasks = |amount, timeout| {
        let pay = json!({ "timeout": timeout, "on_error": { "skip": true } });
        json!({ "pay": refunding("ch_1", amount, pay), "next": after_pay("terminal") })
    };
    let (flow, agent) = (Flow::with_tasks(tasks(500, "3s")), billing.agent());
    let stops = async |caller: &Caller, cause: &str| {
        let stderr = flow.run(caller).await.expect(5).stderr;
        assert!(stderr.contains(cause), "{stderr}");
    };
    stops(&agent, "cut short").await;

    flow.rewrite(tasks(7, "2m"));
    stops(&agent, "IDEMPOTENCY_CONFLICT").await;
    flow.rewrite(tasks(500, "2m"));
    stops(&billing.node.caller("helper"), "first identity's token").await;
    billing.node.kill().await;
    stops(&agent, "before the run was resumed").await;
    billing.node.start().await;
    assert_eq!(flow.noted("after"), None);

    let [operation] = billing.node.caller("ops").operations().await.try_into().unwrap();
    billing.node.caller("reviewer").approve(&operation).await;
    flow.run(&agent).await.expect(0);
    assert_eq!((flow.noted("after").is_some(), billing.refunded().await), (true, vec![500]));
}

#[tokio::test]
async fn a_step_that_cannot_be_proposed_says_why() {
    let billing = Billing::bare(Store::Sqlite, |config| config).await;
    for (operation, args, cause) in [
        ("billing_refund_v1", json!({ "amount": 5 }), "give charge"),
        ("billing_refund_v1", json!({ "amount": 5, "charge": 1 }), "charge takes a string"),
        ("billing_refund_v1", json!({ "amount": 0, "charge": "ch_1" }), "amount"),
        ("billing_refund_v2", json!({}), "yours are for billing_refund_v1"),
    ] {
        let invoke = json!({ "tool": format!("mcp:onceward/{operation}"), "args": args });
        let flow = Flow::with_tasks(json!({ "pay": { "invoke": invoke } }));
        let stderr = flow.run(&billing.agent()).await.expect(1).stderr;
        assert!(stderr.contains(cause), "{stderr}");
    }

    let first = Flow::note("first", "ran", json!({}));
    let flow = Flow::with_tasks(json!({ "first": first, "pay": refunding("ch_1", 5, json!({})) }));
    let mut tokenless = billing.agent().command(&["run", "flow.nika"]);
    tokenless.env_remove("ONCEWARD_TOKEN").current_dir(flow.folder.path());
    let stderr = crate::harness::run(&mut tokenless, "").await.expect(2).stderr;
    assert!(stderr.contains("ONCEWARD_TOKEN"), "{stderr}");
    assert_eq!((flow.noted("first"), billing.agent().operations().await.len()), (None, 0));
}
