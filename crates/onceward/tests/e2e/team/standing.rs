//! Standing approvals.

use futures_util::future::join_all;

use super::*;
use crate::harness::Reply;

on_both_stores!(it_covers_exactly_what_it_says_so_many_times, racing_operations_never_overdraw_it);

impl Office {
    /// Has `reviewer` approve a payment of 6 cents to `a`, with these terms for more.
    async fn try_stand(&self, standing: Value) -> Reply {
        let shown = self.pay("a", 6).await;
        let body = with(shown.binding(), json!({ "standing": standing }));
        self.caller("reviewer").post(&shown.path("/approve"), &body).await
    }

    async fn stand(&self, standing: Value) -> Value {
        let reviewed =
            self.try_stand(with(json!({ "times": 2, "expiresIn": "1h" }), standing)).await;
        self.caller("deployer").at_rest(&reviewed.expect(200).into()).await;
        self.standing().await
    }

    async fn standing(&self) -> Value {
        let grant = self.caller("reviewer").get(&format!("/v1/grants/{}", self.grant)).await;
        grant.expect(200)["standingApprovals"][0].clone()
    }

    async fn revoke_standing(&self, by: &str, approval: &Value) -> Reply {
        let path =
            format!("/v1/grants/{}/standing-approvals/{}", self.grant, text(&approval["id"]));
        post(&self.caller(by), &path, "revoke", json!({})).await
    }
}

async fn it_covers_exactly_what_it_says_so_many_times(store: Store) {
    let office = Office::open(store).await;
    let issued = office.stand(json!({})).await;
    let (agent, other) = (office.caller("deployer"), office.caller("helper"));
    agent
        .grant(grant(json!({ "holder": "helper", "parent": office.grant, "expiresIn": "5m" })))
        .await;

    office.pay("a", 7).await.assert_state(IN_REVIEW);
    office.pay("b", 6).await.assert_state(IN_REVIEW);
    outcome(&other, payment("a", 6)).await.assert_state(IN_REVIEW);
    let covered = office.pay("a", 6).await;
    let vote = &covered.assert_state(COMMITTED)["approvals"][0];
    assert_eq!((&vote["approver"], &vote["standing"]["id"]), (&json!("reviewer"), &issued["id"]));
    assert!(agent.verify(&covered).await.contains("a standing approval, given earlier"));
    office.pay("a", 6).await.assert_state(COMMITTED);
    office.pay("a", 6).await.assert_state(IN_REVIEW);

    assert_eq!(office.standing().await["used"], 2);
    assert_eq!(office.paid(), ["a 6"; 3]);
}

async fn racing_operations_never_overdraw_it(store: Store) {
    let office = Office::open(store).await;
    office.stand(json!({ "times": 3 })).await;
    let raced = join_all((0..10).map(|_| office.pay("a", 6))).await;
    let count = |state| raced.iter().filter(|it| it.is(state)).count();
    assert_eq!((count(COMMITTED), count(IN_REVIEW), office.paid().len()), (3, 7, 4));
}

#[tokio::test]
async fn an_input_differs_only_within_its_constraint_and_only_until_it_expires() {
    let office = Office::open(Store::Sqlite).await;
    let (shown, reviewer) = (office.pay("a", 6).await, office.caller("reviewer"));
    let flags = ["--yes", "--standing", "50", "--for", "3s", "--allow", r#"cents:={"max":7}"#];
    let said =
        reviewer.cli(&[&["approve", shown.id()], &flags[..]].concat()).await.expect(0).stdout;
    assert!(said.contains("up to 50 more like it by deployer"), "{said}");

    office.pay("a", 7).await.assert_state(COMMITTED);
    office.pay("a", 8).await.assert_state(IN_REVIEW);
    assert!(reviewer.cli(&["grant", "list"]).await.expect(0).stdout.contains("1 of 50"));
    tokio::time::sleep(std::time::Duration::from_secs(3)).await;
    office.pay("a", 7).await.assert_state(IN_REVIEW);
    assert_eq!(office.paid(), ["a 6", "a 7"]);
}

#[tokio::test]
async fn it_is_one_vote_and_revoking_it_takes_that_back() {
    let office =
        Office::open_with(Store::Sqlite, async |it| enrolled(it, "approvals", json!(2))).await;
    let issued = office.stand(json!({})).await;
    let [first, second] = ["reviewer", "second-reviewer"].map(|name| office.caller(name));

    let completed = office.pay("a", 6).await;
    let again = first.post(&completed.path("/approve"), &completed.binding()).await;
    again.assert_problem(409, "ALREADY_APPROVED");
    second.settled(&second.approve(&completed).await).await.assert_state(COMMITTED);

    let waiting = office.pay("a", 6).await;
    assert_eq!(waiting["approvals"][0]["approver"], "reviewer");
    office.revoke_standing("second-reviewer", &issued).await.assert_problem(403, "FORBIDDEN");
    office.revoke_standing("other-ops", &issued).await.assert_problem(404, "NOT_FOUND");
    let id = text(&issued["id"]);
    first.cli(&["grant", "revoke", &office.grant, "--standing-approval", &id]).await.expect(0);
    assert_eq!(first.read(&waiting).await["approvals"], json!([]));
    second.approve(&waiting).await.assert_state(IN_REVIEW);
    first.settled(&first.approve(&waiting).await).await.assert_state(COMMITTED);
    first.verify(&waiting).await;
    assert_eq!((office.paid().len(), office.standing().await["used"].take()), (2, json!(1)));
}

#[tokio::test]
async fn it_yields_to_policy_to_staging_and_to_its_issuers_role() {
    let mut office =
        Office::open_with(Store::Sqlite, async |it| with_key(it, "reviewer").await).await;
    office.stand(json!({ "times": 50 })).await;
    let plain = office.node.config.clone();
    let terms = json!({ "times": 1, "expiresIn": "1m" });

    office.node.restart_with(|it| it.policy("forbid(principal, action, resource);")).await;
    office.pay("a", 6).await.assert_denied("POLICY_DENIED");
    office
        .node
        .restart_with(|it| it.policy("@noStanding forbid(principal, action, resource);"))
        .await;
    office.try_stand(terms).await.assert_problem(409, "STANDING_APPROVAL_REFUSED");
    office.pay("b", 1).await.assert_state(COMMITTED);

    office.node.restart_with(|_| plain).await;
    let staged = with(payment("a", 6), json!({ "staged": true }));
    assert_eq!(
        outcome(&office.caller("deployer"), staged).await.assert_state(IN_REVIEW)["approvals"],
        json!([])
    );
    office.pay("a", 6).await.assert_state(COMMITTED);

    let roles = ["tenants", "acme", "identities", "reviewer", "roles"];
    office.node.restart_with(|it| it.set(&roles, json!(["admin"]))).await;
    office.pay("a", 6).await.assert_state(IN_REVIEW);
    assert_eq!(office.paid(), ["a 6", "b 1", "a 6"]);
}

#[tokio::test]
async fn terms_that_are_wrong_approve_nothing() {
    let office = Office::open(Store::Sqlite).await;
    for (flaw, named) in [
        (json!({ "times": 0 }), "standing.times"),
        (json!({ "times": 1001 }), "standing.times"),
        (json!({ "expiresIn": "31d" }), "standing.expiresIn"),
        (json!({ "allow": { "cent": { "max": 9 } } }), "cent"),
        (json!({ "allow": { "cents": {} } }), "cents"),
        (json!({ "allow": { "cents": { "max": 5 } } }), "under review"),
    ] {
        let refusal = office.try_stand(with(json!({ "times": 1, "expiresIn": "1h" }), flaw)).await;
        refusal.assert_problem(422, "INVALID_REQUEST");
        assert!(refusal.text.contains(named), "{}", refusal.text);
    }
    assert_eq!((office.standing().await, office.paid().len()), (Value::Null, 0));
}

#[tokio::test]
async fn it_covers_no_request_that_was_declared_later_and_shows_no_input() {
    let mut office = Office::open(Store::Sqlite).await;
    let issued = office.stand(json!({})).await;
    assert!(!issued.to_string().contains("cents"), "{issued}");
    let path = ["tenants", "acme", "operations", PAY, "request", "path"];
    office.node.restart_with(|it| it.set(&path, json!("/debits"))).await;
    office.pay("a", 6).await.assert_state(IN_REVIEW);
    assert_eq!(office.paid(), ["a 6"]);
}

#[tokio::test]
async fn rejecting_the_operation_that_it_came_from_revokes_it() {
    let office =
        Office::open_with(Store::Sqlite, async |it| enrolled(it, "approvals", json!(2))).await;
    let path = format!("/v1/operations/{}", text(&office.stand(json!({})).await["reviewed"]));
    post(&office.caller("second-reviewer"), &path, "reject", json!({ "reason": "no" }))
        .await
        .expect(200);
    assert_eq!(office.standing().await["revocation"]["by"], "second-reviewer");
    let again = office.pay("a", 6).await;
    assert_eq!(again["approvals"], json!([]));
    office.caller("ops").verify(&again).await;
}
