//! Leases, checkpoints, the retry policy and settlement, through the API.

use std::time::UNIX_EPOCH;

use onceward_core::Time;

use super::*;

on_both_stores!(
    only_the_newest_live_lease_acts_and_a_successor_attaches,
    a_task_is_charged_once_by_its_contract
);

impl Lease {
    fn proven(&self, said: Value) -> Value {
        with(json!({ "epoch": self.given["epoch"], "proof": self.given["proof"] }), said)
    }

    async fn let_lapse(&self, path: &str) {
        post(&self.task, path, "renew", json!({ "duration": "1ms" })).await.expect(200);
        sleep(Duration::from_millis(5)).await;
    }
}

async fn only_the_newest_live_lease_acts_and_a_successor_attaches(store: Store) {
    let office = Office::open(store).await;
    let (helper, third) = (office.caller("helper"), office.caller("third"));
    helper.post("/v1/queues/chores/lease", &json!({})).await.expect(204);
    let path = office.queue(json!({ "input": { "n": 1 } })).await;
    let step = |account: &str| with(payment(account, 2), json!({ "idempotencyKey": account }));

    let first = office.lease("helper", &path, "1m").await;
    let fields =
        ["worker", "epoch", "allowedCheckpoint", "input"].map(|name| first.given[name].clone());
    assert_eq!(json!(fields), json!(["helper", 1, 1, { "n": 1 }]));
    office.try_lease("third", &path, "1m").await.assert_problem(409, "LEASE_HELD");
    office.try_lease("deployer", &path, "1m").await.assert_problem(403, "FORBIDDEN");
    let paid = outcome(&first.task, step("a")).await;
    assert_eq!((&paid["under"]["by"], &paid["traceId"]), (&json!("helper"), &json!(id_in(&path))));
    let progress = json!({
        "step": "a", "outputDigest": paid["commandHash"], "consumed": { "tokens": 7 }, "remaining": "b",
        "resume": "after a", "runtime": "sh", "model": "none",
    });
    post(&helper, &path, "checkpoints", first.proven(progress.clone())).await.expect(200);
    let repeat = first.proven(json!({ "sequence": 1 }));
    post(&helper, &path, "checkpoints", repeat)
        .await
        .assert_problem(409, "CHECKPOINT_OUT_OF_ORDER");
    post(&third, &path, "complete", first.proven(json!({})))
        .await
        .assert_problem(409, "STALE_EPOCH");

    first.let_lapse(&path).await;
    let assert_stale = async || {
        for route in ["renew", "checkpoints", "complete", "fail"] {
            post(&helper, &path, route, first.proven(json!({})))
                .await
                .assert_problem(409, "STALE_EPOCH");
        }
        first.task.post("/v1/operations", &step("b")).await.assert_problem(409, "STALE_EPOCH");
    };
    assert_stale().await;
    let second = office.lease("third", &path, "1m").await;
    assert_stale().await;
    assert_eq!(second.given["checkpoint"], with(second.given["checkpoint"].clone(), progress));
    assert_eq!(second.task.post("/v1/operations", &step("a")).await.expect(200)["id"], paid["id"]);
    outcome(&second.task, step("b")).await.assert_state(COMMITTED);
    post(&third, &path, "complete", second.proven(json!({ "result": "done" }))).await.expect(200);

    assert_eq!(office.until(&path, "completed").await["result"], "done");
    office.try_lease("helper", &path, "1m").await.assert_problem(409, "TASK_SETTLED");
    assert_eq!(office.paid(), ["a 2", "b 2"]);
    assert!(office.caller("ops").verify(&paid).await.contains("helper, in epoch 1"));
}

async fn a_task_is_charged_once_by_its_contract(store: Store) {
    let office = Office::open(store).await;
    let contract = json!({ "price": { "cents": 40 }, "failurePrice": { "cents": 5 } });
    let priced = json!({ "contract": contract, "retry": { "backoff": "1ms", "maxAttempts": 3 } });
    let (done, failed) = (office.queue(priced.clone()).await, office.queue(priced.clone()).await);
    office.try_queue(priced.clone()).await.assert_problem(409, "BUDGET_EXHAUSTED");

    for (path, last) in [(&done, "complete"), (&failed, "fail")] {
        for route in ["fail", "fail", last] {
            post(&office.lease("helper", path, "1m").await.task, path, route, json!({}))
                .await
                .expect(200);
        }
    }
    assert_eq!(office.until(&done, "completed").await["charged"], json!({ "cents": 40 }));
    assert_eq!(office.until(&failed, "failed").await["reason"]["code"], "ATTEMPTS_EXHAUSTED");
    let untouched = office.queue(priced).await;
    assert_eq!(office.spent().await, 85);
    post(&office.caller("deployer"), &untouched, "cancel", json!({})).await.expect(200);
    assert_eq!(office.spent().await, 45);
}

#[tokio::test]
async fn each_term_of_the_retry_policy_holds() {
    let office = Office::open(Store::Sqlite).await;
    let failed_with = async |retry: Value, code: &str| {
        let path = office.queue(json!({ "retry": retry })).await;
        let first = office.lease("helper", &path, "1m").await;
        post(&first.task, &path, "checkpoints", json!({ "resume": "half" })).await.expect(200);
        post(&first.task, &path, "fail", json!({ "code": code })).await.expect(200);
        path
    };
    let waiting = failed_with(json!({ "backoff": "1m" }), "WORKER_FAILED").await;
    office.try_lease("helper", &waiting, "1m").await.assert_problem(409, "BACKING_OFF");

    let doubling =
        failed_with(json!({ "backoff": "200ms", "maxBackoff": "500ms" }), "WORKER_FAILED").await;
    let now = || i64::try_from(UNIX_EPOCH.elapsed().unwrap().as_millis()).unwrap();
    for pause in [400, 500] {
        let task = office.lease("helper", &doubling, "1m").await.task;
        let before = now();
        let ready = post(&task, &doubling, "fail", json!({})).await.expect(200)["readyAt"].take();
        let failed = Time::try_from(text(&ready)).unwrap().unix_millis() - pause;
        assert!((before..=now()).contains(&failed), "{pause}");
    }

    let fatal = failed_with(json!({ "on": ["BUSY"] }), "WORKER_FAILED").await;
    assert_eq!(office.until(&fatal, "failed").await["reason"]["code"], "TASK_FAILED");

    let retry =
        json!({ "on": ["BUSY"], "backoff": "1ms", "takeover": false, "reuseArtifacts": false });
    let own = failed_with(retry, "BUSY").await;
    office.try_lease("third", &own, "1m").await.assert_problem(409, "TAKEOVER_FORBIDDEN");
    assert_eq!(office.lease("helper", &own, "1m").await.given["checkpoint"], Value::Null);

    let late = office.queue(json!({ "retry": { "deadline": "50ms" } })).await;
    assert_eq!(office.until(&late, "failed").await["reason"]["code"], "DEADLINE_EXCEEDED");
    office.try_lease("helper", &own, "16m").await.assert_problem(422, "INVALID_REQUEST");
}

#[tokio::test]
async fn a_task_has_no_more_authority_than_was_lent() {
    let office = Office::open(Store::Sqlite).await;
    let (ops, deployer) = (office.caller("ops"), office.caller("deployer"));
    let fixed = ops.grant(grant(json!({ "delegable": false }))).await;
    office
        .try_queue(json!({ "grantRef": fixed }))
        .await
        .assert_problem(403, "DELEGATION_FORBIDDEN");
    let keyed = json!({ "idempotencyKey": "once", "limits": { "spend": { "cents": 7 } }, "workers": ["helper", "reviewer"] });
    let path = office.queue(keyed.clone()).await;
    assert_eq!(office.try_queue(keyed.clone()).await.expect(200)["id"], id_in(&path));
    office
        .try_queue(with(keyed, json!({ "input": 2 })))
        .await
        .assert_problem(409, "IDEMPOTENCY_CONFLICT");
    for stranger in ["third", "other-ops"].map(|name| office.caller(name)) {
        stranger.get(&path).await.assert_problem(404, "NOT_FOUND");
        stranger.post("/v1/queues/chores/lease", &json!({})).await.expect(204);
    }

    let task = office.lease("reviewer", &path, "1m").await.task;
    outcome(&task, payment("a", 8)).await.assert_denied("BUDGET_EXHAUSTED");
    outcome(&office.caller("helper"), payment("a", 1)).await.assert_state("DENIED");
    assert_eq!(
        task.post("/v1/grants", &grant(json!({ "holder": "helper", "expiresIn": "1m" })))
            .await
            .status,
        403
    );
    let waiting = outcome(&task, payment("a", 6)).await;
    let approval =
        office.caller("reviewer").post(&waiting.path("/approve"), &waiting.binding()).await;
    approval.assert_problem(403, "SELF_APPROVAL");

    post(&office.caller("helper"), &path, "cancel", json!({}))
        .await
        .assert_problem(403, "FORBIDDEN");
    post(&deployer, &path, "cancel", json!({})).await.expect(200);
    ops.settled(&waiting).await.assert_denied("TASK_SETTLED");
    task.get("/v1/me").await.assert_problem(409, "STALE_EPOCH");
    assert_eq!(office.paid(), [""; 0]);
}

#[tokio::test]
async fn content_is_shown_and_kept_as_the_contract_says_and_never_enters_the_ledger() {
    let office = Office::open(Store::Sqlite).await;
    let (ops, deployer) = (office.caller("ops"), office.caller("deployer"));
    let finish = async |contract: Value| {
        let path = office.queue(json!({ "input": "hush-input", "contract": contract })).await;
        let task = office.lease("helper", &path, "1m").await.task;
        let progress =
            json!({ "step": "hush-step", "remaining": "hush-plan", "resume": "hush-resume" });
        post(&task, &path, "checkpoints", progress).await.expect(200);
        post(&task, &path, "complete", json!({ "result": "hush-result" })).await.expect(200);
        path
    };
    let secrets =
        async |caller: &Caller, path: &str| caller.get(path).await.text.matches("hush").count();
    for (privacy, for_admin, for_creator) in [("open", 5, 5), ("parties", 0, 5), ("minimal", 0, 3)]
    {
        let path = finish(json!({ "privacy": privacy })).await;
        assert_eq!(
            (secrets(&ops, &path).await, secrets(&deployer, &path).await),
            (for_admin, for_creator)
        );
    }
    assert_eq!(secrets(&ops, "/v1/tasks").await, 5);
    let brief = finish(json!({ "retention": "1ms" })).await;
    eventually("it is erased", async || (secrets(&deployer, &brief).await == 0).then_some(()))
        .await;
    let ledger = ops.cli(&["ledger", "export"]).await.expect(0).stdout;
    assert!(ledger.contains("checkpointed") && !ledger.contains("hush"));
}

#[tokio::test]
async fn a_mistaken_request_is_refused_by_name() {
    let office = Office::open(Store::Sqlite).await;
    let deployer = office.caller("deployer");
    for (change, named) in [
        (json!({ "limits": { "spend": { "cent": 1 } } }), "limits.spend"),
        (json!({ "contract": { "price": { "shells": 1 } } }), "contract.price"),
        (json!({ "contract": { "failurePrice": { "shells": 0 } } }), "contract.failurePrice"),
        (
            json!({ "retry": { "on": Vec::from_iter((0..65).map(|n| format!("E{n}"))) } }),
            "retry.on",
        ),
    ] {
        let refusal = office.try_queue(change).await;
        refusal.assert_problem(422, "INVALID_REQUEST");
        assert!(refusal.text.contains(named), "{}", refusal.text);
    }
    deployer.get("/v1/tasks?status=cancelled").await.assert_problem(422, "INVALID_REQUEST");

    let create = async |input: &str| {
        let file =
            office.node.config.folder.write("task.yaml", format!("queue: q\ninput: {input}"));
        deployer
            .cli(&["task", "create", "--json", "--input=b=2", "--file", file.to_str().unwrap()])
            .await
    };
    assert!(create("{ tag: 1.10 }").await.expect(2).stdout.contains("1.10 at line 2"));
    assert_eq!(create("{ a: 1 }").await.expect(0).json()["input"], json!({ "a": 1, "b": "2" }));
}

#[tokio::test]
async fn an_admin_answers_for_a_task_on_anothers_grant_and_its_holder_can_cancel_it() {
    let office = Office::open(Store::Sqlite).await;
    let (ops, holder) = (office.caller("ops"), office.caller("deployer"));
    let task = json!({ "grantRef": office.grant, "queue": "chores", "idempotencyKey": "k", "workers": ["helper"] });
    let path = format!("/v1/tasks/{}", text(&ops.post("/v1/tasks", &task).await.expect(202)["id"]));
    let waiting = outcome(&office.lease("helper", &path, "1m").await.task, payment("a", 6)).await;
    ops.post(&waiting.path("/approve"), &waiting.binding())
        .await
        .assert_problem(403, "SELF_APPROVAL");
    assert!(ops.cli(&["show", waiting.id()]).await.stdout.contains("set up by     ops"));
    ops.cli(&["freeze", "--agent=ops", "--reason=drill"]).await.expect(0);
    assert_eq!(office.try_lease("helper", &path, "1m").await.body["code"], "FROZEN");
    assert_eq!(holder.get("/v1/tasks").await.expect(200)["items"][0]["id"], id_in(&path));
    post(&holder, &path, "cancel", json!({})).await.expect(200);
}

#[tokio::test]
async fn a_keyless_proposal_gets_its_first_answer_for_good_even_a_denial() {
    let office = Office::open(Store::Sqlite).await;
    let (ops, path) = (office.caller("ops"), office.queue(json!({})).await);
    let task = office.lease("helper", &path, "1m").await.task;
    let pay = async |account| {
        task.cli(&["propose", PAY, "--target", account, "--input=cents:=1", "--wait"]).await
    };
    assert!(!pay("account=a").await.expect(0).stderr.contains("proposed the same before"));
    assert!(pay("account=a").await.expect(0).stderr.contains("proposed the same before"));
    let freeze =
        ops.cli(&["freeze", "--agent=helper", "--reason=drill", "--json"]).await.expect(0).json();
    pay("account=b").await.expect(3);
    ops.cli(&["unfreeze", &text(&freeze["id"]), "--reason=over"]).await.expect(0);
    assert!(pay("account=b").await.expect(3).stdout.contains("FROZEN"));
    let arguments = json!({ "account": "a", "cents": 1 });
    crate::mcp::Agent(task)
        .call("bank_pay_v1", arguments)
        .await
        .operation()
        .assert_state(COMMITTED);
    assert_eq!(office.paid(), ["a 1"]);
}

#[tokio::test]
async fn more_tasks_give_a_worker_no_more_of_a_backlog() {
    let office = Office::open_with(Store::Sqlite, async |config| {
        config.set(&["limits"], json!({ "targetBacklog": 2 }))
    })
    .await;
    let (_held, mut answers) = (office.occupy("a").await, Vec::new());
    for _ in 0..3 {
        let task = office.lease("helper", &office.queue(json!({})).await, "1m").await.task;
        let proposal = with(payment("a", 1), json!({ "idempotencyKey": "k" }));
        answers.push(task.post("/v1/operations", &proposal).await.status);
    }
    assert_eq!(answers, [202, 503, 503]);
}
