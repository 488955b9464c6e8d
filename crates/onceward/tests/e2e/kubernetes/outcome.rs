//! What the cluster makes of a patch: refusal, admission and rollout.

use onceward_testkit::DeploymentSpec;

use super::*;

on_both_stores!(a_reviewed_change_commits_converges_and_is_superseded);

async fn a_reviewed_change_commits_converges_and_is_superseded(store: Store) {
    let shop = Shop::reviewed(store, 1).await;
    shop.grant(json!({})).await;
    let shown = shop.propose(2).await;
    assert_eq!(shown["command"]["change"], json!({ "before": image(1), "after": image(2) }));
    shop.assert_untouched().await;

    let operation = shop.approve("reviewer", &shown).await;
    operation.assert_state("RESOLVED committed pending consumed matched");
    let stored = operation["attempts"][0]["request"].as_str().unwrap();
    let sent = shop.proxy.exchanges().into_iter().find(Exchange::is_patch).unwrap();
    assert!(stored.contains(str::from_utf8(&sent.body).unwrap()), "{stored} is not what was sent");

    shop.web.pods_ready().await;
    shop.deployer().wait_for(&operation, "RESOLVED committed converged").await;
    shop.web.set_image(&image(3)).await;
    shop.look_until(&operation, "RESOLVED committed superseded consumed matched").await;
    shop.assert_writes(1, &[200], 3).await;
    // So the Role needs no `get`.
    assert_eq!(shop.proxy.count(|read| read.is_get() && !read.path.ends_with("/deployments")), 0);
}

#[tokio::test]
async fn a_scale_does_not_supersede_but_a_new_deployment_does() {
    let shop = Shop::open(Store::Sqlite).await;
    shop.grant(json!({})).await;
    let operation = shop.propose(2).await;

    shop.web.patch(&json!({ "spec": { "replicas": 2 } })).await;
    shop.web.pods_ready().await;
    shop.look_until(&operation, "RESOLVED committed converged").await;

    let blindness = shop.block_reads();
    shop.web.recreate().await;
    shop.web.set_image(&image(2)).await;
    blindness.remove();
    shop.look_until(&operation, "RESOLVED committed superseded").await;
}

#[tokio::test]
async fn an_image_that_gitops_puts_back_is_never_patched_again() {
    let mut shop = Shop::open(Store::Sqlite).await;
    shop.grant(json!({})).await;
    let operation = shop.propose(2).await;

    shop.web.set_image(&image(1)).await;

    shop.deployer().wait_for(&operation, "RESOLVED committed superseded consumed matched").await;
    shop.node.restart().await;
    assert_eq!(shop.deployer().reconcile(&operation).await["nextCheckAt"], Value::Null);
    shop.web.pods_ready().await;
    shop.assert_writes(1, &[200], 1).await;
}

#[tokio::test]
async fn an_image_that_admission_rewrites_is_committed_with_a_mismatch() {
    let shop = Shop::open(Store::Sqlite).await;
    shop.grant(json!({})).await;
    let rewrite =
        |_: &Value| json!([{ "op": "replace", "path": IMAGE_POINTER, "value": image(7) }]);
    let _webhook = shop.namespace.mutating_webhook(rewrite).await;

    let operation = shop.propose(2).await;

    assert_eq!(operation.assert_state(ALTERED)["result"]["value"], image(7));
    shop.web.pods_ready().await;
    shop.look_until(&operation, "RESOLVED committed converged consumed mismatch").await;
    shop.assert_writes(1, &[200], 7).await;
}

#[tokio::test]
async fn a_container_that_admission_inserts_is_a_mismatch_too() {
    let shop = Shop::open(Store::Sqlite).await;
    shop.grant(json!({})).await;
    let sidecar = json!({ "name": "mesh", "image": image(7) });
    let insert =
        json!([{ "op": "add", "path": "/spec/template/spec/containers/0", "value": sidecar }]);
    let webhook = shop.namespace.mutating_webhook(move |_| insert.clone()).await;

    assert_eq!(shop.propose(2).await.assert_state(ALTERED)["result"]["value"], image(2));

    drop(webhook);
    shop.web.pods_ready().await;
    shop.propose(3).await.assert_state(COMMITTED);
    assert_eq!(shop.web.get().await.pointer(IMAGE_POINTER).unwrap(), &json!(image(7)));
    shop.assert_writes(2, &[200, 200], 3).await;
}

#[tokio::test]
async fn a_patch_that_admission_undoes_has_no_effect_and_no_cost() {
    let shop = Shop::open(Store::Sqlite).await;
    shop.grant_commits(1).await;
    let annotations = shop.web.get().await["metadata"]["annotations"].take();
    let undo = json!([
        { "op": "replace", "path": IMAGE_POINTER, "value": image(1) },
        { "op": "replace", "path": "/metadata/annotations", "value": annotations },
    ]);
    let webhook = shop.namespace.mutating_webhook(move |_| undo.clone()).await;

    shop.propose(2).await.assert_state(REJECTED).assert_reason("NO_EFFECT");

    shop.assert_writes(1, &[200], 1).await;
    drop(webhook);
    shop.propose(2).await.assert_state(COMMITTED);
}

#[tokio::test]
async fn a_webhooks_409_is_a_refusal_and_gets_no_second_attempt() {
    let shop = Shop::open(Store::Sqlite).await;
    shop.grant(json!({})).await;
    let denial =
        json!({ "code": 409, "reason": "Conflict", "message": "the object has been modified" });
    let _webhook = shop.namespace.mutating_webhook(move |_| denial.clone()).await;

    let operation = shop.propose(2).await;

    operation.assert_state(REJECTED).assert_reason("TARGET_REFUSED");
    assert_says(&operation, "admission webhook mutate.testkit.example denied it");
    shop.assert_writes(1, &[409], 1).await;
}

#[tokio::test]
async fn a_missing_right_is_named() {
    let shop = Shop::open(Store::Sqlite).await;
    shop.grant(json!({})).await;
    let worker = shop.namespace.deployment(&DeploymentSpec::new("worker", &image(1))).await;
    let propose =
        async || shop.propose_with(2, json!({ "target": { "deployment": "worker" } })).await;
    assert_says(propose().await.assert_denied("TARGET_REFUSED"), "cannot list");

    for creation in [
        "role reader --verb=list --resource=deployments.apps --resource-name=worker",
        "rolebinding reader --role=reader --user=runtime",
    ] {
        let command = format!("--namespace={} create {creation}", shop.namespace.name());
        shop.cluster.kubectl(&Vec::from_iter(command.split(' '))).await;
    }
    let refused = eventually("the runtime may read", async || {
        Some(propose().await).filter(|operation| !operation.is("DENIED"))
    })
    .await;

    assert_says(refused.assert_state(REJECTED).assert_reason("TARGET_REFUSED"), "cannot patch");
    assert_eq!((shop.proxy.count(Exchange::is_patch), worker.image().await), (1, image(1)));
}

#[tokio::test]
async fn people_are_told_of_a_mismatch_and_of_a_degraded_rollout() {
    let receiver = crate::team::Receiver::start();
    let shop = Shop::prepare(ControlPlane::shared().await, Store::Sqlite, json!({})).await;
    let shop = shop.start(|config| receiver.subscribe(config, json!({}))).await;
    shop.grant(json!({})).await;
    shop.web.patch(&json!({ "spec": { "progressDeadlineSeconds": 1 } })).await;
    let rewrite =
        |_: &Value| json!([{ "op": "replace", "path": IMAGE_POINTER, "value": image(7) }]);
    let _webhook = shop.namespace.mutating_webhook(rewrite).await;

    let operation = shop.propose(2).await;

    assert_eq!(receiver.hears("mismatch", 1).await["operation"]["id"], operation.id());
    assert_eq!(receiver.hears("degraded", 1).await["operation"]["change"]["before"], image(1));
}
