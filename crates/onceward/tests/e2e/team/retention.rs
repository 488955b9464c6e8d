//! Retention.

use super::*;

on_both_stores!(content_goes_and_keys_budgets_and_proofs_stay);

async fn content_goes_and_keys_budgets_and_proofs_stay(store: Store) {
    let mut office =
        Office::open_with(store, async |it| enrolled(it, "repeatWindow", json!("1ms"))).await;
    let (agent, ops) = (office.caller("deployer"), office.caller("ops"));
    let keyed = with(payment("a", 6), json!({ "idempotencyKey": "once" }));
    let paid = office.caller("reviewer").approve(&agent.propose(keyed.clone()).await).await;
    agent.settled(&paid).await.assert_state(COMMITTED);
    let (unknown, waiting) = (office.lose("b").await, office.pay("c", 7).await);
    let denied = office.pay("d", 999).await;
    let folder = office.node.config.folder.clone();
    let file = |name, text| folder.write(name, text).display().to_string();
    let bundle = file("bundle.json", ops.get(&paid.path("/evidence")).await.text);
    let checkpoint =
        file("checkpoint", text(&ops.get("/v1/ledger/checkpoint").await.body["checkpoint"]));

    office.node.restart_with(|it| it.set(&["tenants", "acme", "retention"], json!("200ms"))).await;
    for old in [&paid, &denied] {
        let purged = agent.wait_until(old, |it| it["purgedAt"].is_string()).await;
        assert_eq!((&purged["input"], &purged["command"]), (&json!({}), &Value::Null));
        assert!(!purged.to_string().contains("memo"), "{purged}");
        assert!(ops.verify(old).await.contains("retention has left only their digests"));
    }
    for open in [&unknown, &waiting] {
        assert!(agent.read(open).await["input"]["cents"].is_u64());
    }
    let replayed = Operation::from(agent.post("/v1/operations", &keyed).await.expect(200));
    assert_eq!(replayed.assert_state(COMMITTED).id(), paid.id());
    let other = with(keyed, json!({ "input": { "cents": 2 } }));
    agent.post("/v1/operations", &other).await.assert_problem(409, "IDEMPOTENCY_CONFLICT");
    ops.get(&paid.path("/receipts")).await.assert_problem(409, "PURGED");
    assert_eq!((office.spent().await, office.paid().len()), (json!(7), 2));

    let keys = file("keys.json", ops.get("/v1/keys").await.text);
    ops.cli(&["verify", &bundle, "--keys", &keys]).await.expect(0);
    ops.cli(&["ledger", "verify", "--checkpoint", &checkpoint]).await.expect(0);
}
