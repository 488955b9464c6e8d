//! Shadow mode.

use super::*;

#[tokio::test]
async fn it_decides_and_records_and_neither_sends_nor_succeeds() {
    let shadowed = async |it: Config| enrolled(it.with_operators(), "shadow", json!(true));
    let office = Office::open_with(Store::Sqlite, shadowed).await;
    let emergency = with(payment("a", 6), json!({ "breakGlass": "drill" }));
    for (operation, otherwise) in [
        (office.pay("a", 1).await, "would have been sent"),
        (office.pay("a", 6).await, "would have waited for 1 approval"),
        (outcome(&office.caller("firefighter"), emergency).await, "would have been sent"),
    ] {
        assert_eq!(operation.assert_denied("SHADOWED")["next"], "refused");
        assert!(text(&operation["reason"]["message"]).ends_with(otherwise), "{operation}");
        assert!(operation["commandHash"].is_string());
        office.caller("ops").verify(&operation).await;
    }
    office.pay("a", 101).await.assert_denied("BUDGET_EXHAUSTED");
    let arguments = ["propose", PAY, "--target", "account=a", "--input", "cents:=1"];
    let said = office.caller("deployer").cli(&arguments).await.expect(3).stdout;
    assert!(said.contains("shadow mode"), "{said}");
    assert_eq!((office.proxy.exchanges().len(), office.spent().await), (0, json!(0)));
}

#[tokio::test]
async fn turning_it_on_stops_what_was_awaiting_approval() {
    let mut office = Office::open(Store::Sqlite).await;
    let waiting = office.pay("a", 6).await;
    office.node.restart_with(|it| enrolled(it, "shadow", json!(true))).await;
    let reviewer = office.caller("reviewer");
    reviewer.settled(&reviewer.approve(&waiting).await).await.assert_denied("SHADOWED");
    assert_eq!(office.proxy.exchanges().len(), 0);
}
