//! Crashes, and trees that span nodes.

use super::*;

on_both_stores!(an_invocation_orphaned_by_a_crash_is_closed_as_interrupted);

fn short_leases(config: Config) -> Config {
    config.set(&["dispatch"], json!({ "timeout": "3s", "lease": "4s" }))
}

async fn an_invocation_orphaned_by_a_crash_is_closed_as_interrupted(store: Store) {
    let mut desk = Desk::open_with(store, short_leases).await;
    desk.add("echo", json!([])).await;
    let orphan = desk.enter(&desk.clerk(), "echo").await;
    desk.node.restart().await;
    assert_eq!(desk.status(&orphan.id).await, "interrupted");
    orphan.agent.get("/v1/me").await.assert_problem(401, "UNAUTHENTICATED");

    let stopped = desk.enter(&desk.clerk(), "echo").await;
    assert!(desk.node.stop_with("TERM").await.success());
    assert_eq!(stopped.events.last().await["reason"]["code"], "INVOCATION_INTERRUPTED");
    assert_eq!((desk.agent.requests("Send").len(), desk.agent.requests("Cancel").len()), (2, 1));
}

#[tokio::test]
async fn a_tree_spans_nodes_outlasts_its_leases_and_ends_as_one() {
    let desk = Desk::open_with(Store::Postgres, short_leases).await;
    let second = desk.node.config.clone().start().await;
    desk.add("self", json!([may_call("self")])).await;
    let across = async || {
        let root = desk.enter(&second.caller("clerk"), "self").await;
        (desk.enter(&desk.node.bearer(&root.credential), "self").await, root)
    };

    let (child, root) = across().await;
    let first_lease = text(&desk.record(&root.id).await["leaseExpiresAt"]);
    let is_later = async || {
        let probe = text(&invoke(&desk.clerk(), "self", "echo").await.expect(200)["invocationId"]);
        tokio::time::sleep(std::time::Duration::from_millis(250)).await;
        (text(&desk.record(&probe).await["startedAt"]) > first_lease).then_some(())
    };
    eventually("the first lease is over", is_later).await;
    child.agent.get("/v1/me").await.expect(200);

    desk.clerk().post(&format!("/v1/invocations/{}/cancel", root.id), &json!({})).await.expect(200);
    for running in [root, child] {
        assert_eq!(running.events.last().await["status"], "canceled");
    }
    desk.until_cancels(2).await;

    let (child, root) = across().await;
    second.kill().await;
    assert_eq!(child.events.last().await["status"], "interrupted");
    assert_eq!(desk.status(&root.id).await, "interrupted");
}
