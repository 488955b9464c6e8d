//! SIGHUP.

use super::*;
use crate::harness::Node;

on_both_stores!(a_reload_takes_effect_and_what_is_in_flight_keeps_its_reply);

/// Gives the line in which the node says how it went.
async fn reload(node: &Node) -> String {
    let lines = || {
        Vec::from_iter(node.log().lines().filter(|it| it.contains("reloaded")).map(String::from))
    };
    let before = lines().len();
    node.process().signal("HUP").await;
    eventually("it has reloaded", async || lines().into_iter().nth(before)).await
}

async fn a_reload_takes_effect_and_what_is_in_flight_keeps_its_reply(store: Store) {
    let mut office = Office::open(store).await;
    let (held, withdrawn) = (office.occupy("a").await, office.caller("second-reviewer"));
    let changed =
        office.node.config.clone().identity("second-reviewer", json!({ "kind": "human" }));
    office.node.config =
        changed.policy("forbid(principal, action, resource) when { context.input.cents > 1 };");
    office.node.write_config();
    assert!(!reload(&office.node).await.contains("not reloaded"));

    office.pay("b", 2).await.assert_denied("POLICY_DENIED");
    withdrawn.get("/v1/me").await.assert_problem(401, "UNAUTHENTICATED");
    office.caller("second-reviewer").get("/v1/me").await.expect(200);
    held.release().await;
    let agent = office.caller("deployer");
    let first = agent.get("/v1/operations").await.expect(200)["items"][1].take().into();
    let first = agent.settled(&first).await;
    assert!(!first.assert_state(COMMITTED)["events"].to_string().contains("UNKNOWN"), "{first}");
    assert_eq!((office.paid(), office.spent().await), (vec!["a 1".into()], json!(1)));
    assert!(office.node.stop_with("TERM").await.success());
}

#[tokio::test]
async fn a_bad_configuration_changes_nothing_and_says_why() {
    let mut office = Office::open(Store::Sqlite).await;
    let good = office.node.config.clone();
    let has_failed = async |office: &Office| {
        office
            .caller("ops")
            .get("/metrics")
            .await
            .text
            .contains("onceward_reload_failed{tenant=\"acme\"} 1")
    };
    for (bad, why) in [
        (good.clone().policy("forbid(principal"), "policy.cedar:1"),
        (enrolled(good.clone(), "aprovals", json!(0)), "aprovals"),
        (good.clone().set(&["store"], json!("sqlite://other.db")), "takes a restart"),
        (good.clone().tls(), "takes a restart"),
    ] {
        office.node.config = bad;
        office.node.write_config();
        office.node.config = good.clone();
        let line = reload(&office.node).await;
        assert!(line.contains("not reloaded") && line.contains(why), "{line}");
        office.pay("a", 1).await.assert_state(COMMITTED);
        assert!(has_failed(&office).await);
    }
    office.node.config = good;
    office.node.write_config();
    reload(&office.node).await;
    assert!(!has_failed(&office).await);
}
