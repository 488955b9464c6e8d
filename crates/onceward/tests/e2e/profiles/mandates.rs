//! Each term of a mandate, and what its agent can never do.

use super::*;

fn why() -> Value {
    json!({ "reason": "drill" })
}

#[tokio::test]
async fn a_mandate_that_leaves_a_term_out_or_mistakes_one_is_refused_by_name() {
    let office = Office::open(Store::Sqlite).await;
    let ops = office.caller("ops");
    let mut flawed = Vec::from_iter(terms().as_object().unwrap().keys().map(|term| {
        let mut without = terms();
        without.as_object_mut().unwrap().remove(term);
        (without, term.clone())
    }));
    for (term, value, named) in [
        ("quiet", json!({ "timeZone": "CEST", "periods": [] }), "quiet.timeZone"),
        (
            "quiet",
            json!({ "timeZone": "UTC", "periods": [{ "from": "25:00", "to": "06:00" }] }),
            "quiet.periods",
        ),
        ("events", json!(["*"]), "events"),
        ("prohibited", json!([{ "operations": ["bank.pey.v1"] }]), "prohibited"),
        ("prohibited", json!([{ "target": { "connection": "bnak" } }]), "bnak"),
        ("prohibited", json!([{ "target": { "account": "vip*" } }]), "whole values"),
        ("data", json!({ "fields": ["/data/*"], "retention": "1h" }), "data.fields"),
        ("lifetime", json!("9000h"), "lifetime"),
        ("renewal", json!({ "every": "48h" }), "renewal.every"),
        ("renewal", json!({ "every": "1h", "by": ["helper"] }), "renewal.by"),
        ("agent", json!("reviewer"), "agent"),
    ] {
        flawed.push((with(terms(), json!({ term: value })), named.into()));
    }
    for (terms, named) in flawed {
        let refusal = ops.post("/v1/mandates", &terms).await;
        refusal.assert_problem(422, "INVALID_REQUEST");
        assert!(text(&refusal.body["detail"]).contains(&named), "{named}: {}", refusal.text);
    }
    office.caller("helper").post("/v1/mandates", &terms()).await.assert_problem(403, "FORBIDDEN");
    assert_eq!(ops.get("/v1/mandates").await.expect(200)["items"], json!([]));
}

#[tokio::test]
async fn each_term_is_enforced() {
    let office = Office::open(Store::Sqlite).await;
    let (ops, agent) = (office.caller("ops"), office.caller("helper"));
    let notify = async |path: &str| post(&agent, path, "notify", json!({ "text": "look" })).await;
    let end = async |path: &str| post(&ops, path, "kill", why()).await.expect(200);

    let path = office
        .entrust(json!({
            "permitted": { "operations": [PAY], "target": { "connection": "bank", "account": ["a", "vault"] } },
            "prohibited": [{ "target": { "account": "vault" } }],
            "approvals": [{ "when": { "cents": { "min": 3 } }, "count": 1 }],
            "rate": { "count": 2, "per": "1h" }, "notifications": { "count": 1, "per": "1h" },
            "budget": { "money": { "cents": 7 }, "compute": {} },
        }))
        .await;
    outcome(&agent, payment("b", 1)).await.assert_denied("OUT_OF_SCOPE");
    outcome(&agent, payment("vault", 1)).await.assert_denied("ACTION_PROHIBITED");
    let reviewed = office.caller("reviewer").approve(&agent.propose(payment("a", 3)).await).await;
    agent.settled(&reviewed).await.assert_state(COMMITTED);
    outcome(&agent, payment("a", 5)).await.assert_denied("BUDGET_EXHAUSTED");
    outcome(&agent, payment("a", 1)).await.assert_state(COMMITTED);
    outcome(&agent, payment("a", 1)).await.assert_denied("ACTION_RATE_EXCEEDED");
    notify(&path).await.expect(200);
    notify(&path).await.assert_problem(409, "NOTIFICATION_LIMIT");
    end(&path).await;

    let always =
        json!({ "timeZone": "Asia/Kathmandu", "periods": [{ "from": "09:00", "to": "09:00" }] });
    let path = office.entrust(json!({ "quiet": always })).await;
    outcome(&agent, payment("a", 1)).await.assert_denied("QUIET_PERIOD");
    notify(&path).await.assert_problem(409, "QUIET_PERIOD");
    end(&path).await;

    let path =
        office.entrust(json!({ "budget": { "money": {}, "compute": { "tokens": 10 } } })).await;
    outcome(&agent, payment("a", 1)).await.assert_denied("BUDGET_EXHAUSTED");
    agent.cli(&["mandate", "usage", id_in(&path), "tokens=10"]).await.expect(0);
    outcome(&agent, payment("a", 1)).await.assert_denied("COMPUTE_EXHAUSTED");
    agent.get(&format!("{path}/events")).await.assert_problem(409, "COMPUTE_EXHAUSTED");

    let path = office.entrust(json!({ "lifetime": "1ms", "renewal": { "every": "1ms" } })).await;
    post(&ops, &path, "renew", json!({})).await.assert_problem(409, "MANDATE_EXPIRED");
    assert_eq!(office.paid(), ["a 3", "a 1"]);
}

#[tokio::test]
async fn an_escalation_waits_for_a_person_and_silence_is_no_answer() {
    let office = Office::open(Store::Sqlite).await;
    let (agent, reviewer) = (office.caller("helper"), office.caller("reviewer"));
    let path =
        office.entrust(json!({ "escalation": { "to": "reviewer", "on": ["unknown"] } })).await;
    office.proxy.once(|it: &Exchange| it.method == "POST", Fault::DropReply);
    outcome(&agent, payment("a", 1)).await.assert_state("UNKNOWN");
    outcome(&agent, payment("b", 1)).await.assert_denied("MANDATE_ESCALATED");
    post(&agent, &path, "resume", why()).await.assert_problem(403, "SELF_RENEWAL");
    post(&office.caller("ops"), &path, "renew", json!({})).await.expect(200);
    outcome(&agent, payment("b", 1)).await.assert_denied("MANDATE_ESCALATED");

    reviewer.cli(&["mandate", "resume", id_in(&path), "--reason", "it was paid"]).await.expect(0);
    outcome(&agent, payment("b", 2)).await.assert_state(COMMITTED);
    agent.cli(&["mandate", "escalate", id_in(&path), "unsure\u{1b}[2J"]).await.expect(0);
    outcome(&agent, payment("b", 3)).await.assert_denied("MANDATE_ESCALATED");
    assert_eq!(office.paid(), ["a 1", "b 2"]);

    let feed = reviewer.cli(&["mandate", "feed", id_in(&path)]).await.expect(0).stdout;
    assert_eq!(
        (feed.matches("MANDATE_ESCALATED").count(), feed.matches("Z escalated").count()),
        (3, 2)
    );
    assert!(feed.contains("agent wrote   unsure") && !feed.contains('\u{1b}'), "{feed}");
}

#[tokio::test]
async fn the_agent_cannot_widen_prolong_hide_or_delegate_its_mandate() {
    let office = Office::open(Store::Sqlite).await;
    let (agent, path) = (office.caller("helper"), office.entrust(json!({})).await);
    let own = agent.get(&path).await.expect(200)["grants"][0].take();
    for change in
        [json!({ "events": ["com.*"] }), json!({ "budget": {} }), json!({ "renewal": {} })]
    {
        Reply::to(agent.request("PATCH", &path).json(&change))
            .await
            .assert_problem(403, "MANDATE_IMMUTABLE");
    }
    agent
        .get(&format!("{path}/events?type=com.example.payroll"))
        .await
        .assert_problem(403, "NOT_SUBSCRIBED");
    post(&agent, &path, "renew", json!({})).await.assert_problem(403, "SELF_RENEWAL");
    post(&office.caller("reviewer"), &path, "renew", json!({}))
        .await
        .assert_problem(403, "FORBIDDEN");
    post(&agent, &path, "usage", json!({ "compute": { "tokens": -5 } }))
        .await
        .assert_problem(422, "INVALID_REQUEST");
    Reply::to(agent.request("DELETE", &format!("{path}/feed")))
        .await
        .assert_problem(405, "METHOD_NOT_ALLOWED");
    office.caller("third").get(&path).await.assert_problem(404, "NOT_FOUND");

    let child =
        |parent: &Value| grant(json!({ "holder": "third", "parent": parent, "expiresIn": "1m" }));
    let task =
        json!({ "grantRef": own, "queue": "q", "idempotencyKey": "k", "workers": ["third"] });
    let session = json!({ "grantRef": own, "participants": PANEL });
    let nested = with(terms(), json!({ "parentGrant": own }));
    for (route, body) in
        [("/v1/grants", child(&own)), ("/v1/tasks", task), ("/v1/sessions", session)]
    {
        agent.post(route, &body).await.assert_problem(403, "DELEGATION_FORBIDDEN");
    }
    agent.post("/v1/mandates", &nested).await.assert_problem(403, "FORBIDDEN");

    // What it may delegate stays under all its terms.
    let path = office
        .entrust(json!({ "delegable": true, "prohibited": [{ "target": { "account": "vault" } }] }))
        .await;
    agent.grant(child(&agent.get(&path).await.expect(200)["grants"][0])).await;
    outcome(&office.caller("third"), payment("vault", 1)).await.assert_denied("ACTION_PROHIBITED");
    assert!(agent.get(&format!("{path}/feed")).await.text.contains("ACTION_PROHIBITED"));
}

#[tokio::test]
async fn after_the_kill_switch_or_a_missed_renewal_no_node_claims_anything() {
    let office = Office::open(Store::Postgres).await;
    let second = office.node.config.clone().start().await;
    let (ops, agents) =
        (office.caller("ops"), [&office.node, &second].map(|node| node.caller("helper")));
    for (every, status, code) in
        [("1h", "killed", "MANDATE_KILLED"), ("3s", "lapsed", "MANDATE_LAPSED")]
    {
        let held = office.occupy("a").await;
        let path = office.entrust(json!({ "renewal": { "every": every } })).await;
        let own = json!({ "grantRef": ops.get(&path).await.expect(200)["grants"][0] });
        let mut doomed = Vec::new();
        for agent in &agents {
            doomed.push(agent.propose(with(payment("a", 2), own.clone())).await);
        }
        if status == "killed" {
            second
                .caller("ops")
                .cli(&["mandate", "kill", id_in(&path), "--reason", "drill"])
                .await
                .expect(0);
        }
        office.until(&path, status).await;
        held.release().await;
        for agent in &agents {
            doomed.push(agent.propose(with(payment("b", 2), own.clone())).await);
            agent.get(&format!("{path}/events")).await.assert_problem(409, code);
        }
        for operation in &doomed {
            ops.settled(operation).await.assert_denied(code);
        }
        post(&ops, &path, "renew", json!({})).await.assert_problem(409, code);
    }
    assert_eq!(office.paid(), ["a 1", "a 1"]);
}

#[tokio::test]
async fn overreach_escalates_whether_or_not_it_names_the_grant_and_tasks_are_no_way_round() {
    let office = Office::open(Store::Sqlite).await;
    let (agent, reviewer) = (office.caller("helper"), office.caller("reviewer"));
    let path = office
        .entrust(json!({
            "permitted": { "operations": [PAY], "target": { "connection": "bank", "account": "a" } },
            "budget": { "money": {}, "compute": {} }, "escalation": { "to": "reviewer", "on": ["denied"] },
        }))
        .await;
    let own = agent.get(&path).await.expect(200)["grants"][0].take();
    let queue = async |price: Value| {
        let task = json!({ "grantRef": own, "queue": "q", "idempotencyKey": secret(), "contract": { "price": price } });
        agent.post("/v1/tasks", &task).await
    };
    queue(json!({ "cents": 1 })).await.assert_problem(409, "BUDGET_EXHAUSTED");
    let task = format!("/v1/tasks/{}", text(&queue(json!({})).await.expect(202)["id"]));
    outcome(&agent, payment("b", 1)).await.assert_denied("OUT_OF_SCOPE");
    queue(json!({})).await.assert_problem(409, "MANDATE_ESCALATED");

    let feed = reviewer
        .cli(&["mandate", "feed", id_in(&path), "--last=3", "--json"])
        .await
        .expect(0)
        .json();
    let kinds = Vec::from_iter(feed["items"].as_array().unwrap().iter().map(|it| &it["kind"]));
    assert_eq!(kinds, ["task_queued", "operation", "escalated"]);
    let other = office.caller("ops").grant(grant(json!({ "holder": "helper" }))).await;
    assert_eq!(
        post(&reviewer, &path, "kill", why()).await.expect(200)["otherGrants"],
        json!([other])
    );
    assert_eq!(agent.get(&task).await.expect(200)["status"], "failed");
}

#[tokio::test]
async fn a_renewal_moves_the_deadline_and_small_reports_stay_out_of_the_feed() {
    let office = Office::open(Store::Sqlite).await;
    let path =
        office.entrust(json!({ "renewal": { "every": "1h", "by": ["second-reviewer"] } })).await;
    let agent = office.caller("helper");
    let before = agent.get(&path).await.expect(200);
    for tokens in [0, 40, 40, 40, 40] {
        post(&agent, &path, "usage", json!({ "compute": { "tokens": tokens } })).await.expect(200);
    }
    let after =
        post(&office.caller("second-reviewer"), &path, "renew", json!({})).await.expect(200);
    assert!(text(&after["lease"]["expiresAt"]) > text(&before["lease"]["expiresAt"]));
    assert_eq!(json!([after["computeUsed"]["tokens"], after["head"]["sequence"]]), json!([160, 3]));
}
