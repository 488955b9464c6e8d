//! What the end of a grant, a task, a session or a mandate leaves behind.

use super::*;

on_both_stores!(a_revocation_ends_all_that_rests_on_the_grant);

async fn a_revocation_ends_all_that_rests_on_the_grant(store: Store) {
    let office = Office::open(store).await;
    let ops = office.caller("ops");
    let task = office.queue(json!({ "contract": { "price": { "cents": 40 } } })).await;
    let session = office.convene(json!({})).await;
    let parent =
        ops.grant(grant(json!({ "holder": "ops", "limits": { "spend": { "cents": 50 } } }))).await;
    let under_it =
        json!({ "parentGrant": parent, "lifetime": "10m", "renewal": { "every": "10m" } });
    let greedy = json!({ "budget": { "money": { "cents": 51 }, "compute": {} } });
    let refusal = ops.post("/v1/mandates", &with(with(terms(), under_it.clone()), greedy)).await;
    assert_eq!(refusal.body["code"], "GRANT_TOO_WIDE");
    let (mandate, other) = (office.entrust(under_it).await, office.entrust(json!({})).await);

    for grant in [&office.grant, &parent] {
        ops.post(&format!("/v1/grants/{grant}/revoke"), &json!({})).await.expect(200);
    }
    for (path, status) in
        [(&task, "failed"), (&session, "canceled"), (&mandate, "killed"), (&other, "active")]
    {
        assert_eq!(ops.get(path).await.expect(200)["status"], status);
    }
    assert_eq!(office.spent().await, 0);
    assert!(ops.get(&format!("{mandate}/feed")).await.text.contains("was revoked"));
}

#[tokio::test]
async fn nothing_awaits_review_under_a_task_or_a_mandate_that_has_ended() {
    let office = Office::open(Store::Sqlite).await;
    let (ops, path) = (office.caller("ops"), office.queue(json!({})).await);
    let task = office.lease("third", &path, "1m").await.task;
    let waiting = outcome(&task, payment("a", 6)).await;
    post(&task, &path, "complete", json!({})).await.expect(200);
    ops.settled(&waiting).await.assert_denied("TASK_SETTLED");

    office.entrust(json!({ "renewal": { "every": "3s" } })).await;
    let waiting = outcome(&office.caller("helper"), payment("a", 6)).await;
    ops.settled(&waiting).await.assert_denied("MANDATE_LAPSED");
}
