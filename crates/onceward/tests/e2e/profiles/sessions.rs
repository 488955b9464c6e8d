//! A session's rules, through `/frames`.

use super::*;

on_both_stores!(a_commit_is_refused_at_the_claim_if_its_round_was_aborted_or_its_lock_is_stale);

struct Table<'a>(&'a Office, String);

impl Table<'_> {
    async fn try_send(&self, name: &str, kind: &str, fields: Value) -> Reply {
        let seq = self.0.caller("ops").get(&self.1).await.expect(200)["participants"][name].take();
        post(
            &self.0.caller(name),
            &self.1,
            "frames",
            with(json!({ "seq": seq, "type": kind }), fields),
        )
        .await
    }

    /// Gives its outcome.
    async fn send(&self, name: &str, kind: &str, fields: Value) -> Value {
        self.try_send(name, kind, fields).await.expect(200)["outcome"].take()
    }

    async fn refuses(&self, name: &str, kind: &str, fields: Value, code: &str) {
        self.try_send(name, kind, fields).await.assert_problem(409, code);
    }

    async fn agree(&self, motion: &Value) {
        for name in PANEL {
            self.send(name, "QUORUM", motion.clone()).await;
        }
    }
}

fn motion(epoch: u64, cents: u64) -> Value {
    json!({ "epoch": epoch, "proposal": payment("a", cents) })
}

fn lock(duration: &str) -> Value {
    json!({ "resource": "till", "duration": duration })
}

fn holding(motion: Value, token: u64) -> Value {
    with(motion, json!({ "lock": { "resource": "till", "token": token } }))
}

#[tokio::test]
async fn each_rule_of_a_round_has_its_code() {
    let office = Office::open(Store::Sqlite).await;
    office
        .try_convene(json!({ "protocols": ["vact-p"] }))
        .await
        .assert_problem(422, "PROTOCOL_UNSUPPORTED");
    office
        .try_convene(json!({ "contract": { "quorum": 1 } }))
        .await
        .assert_problem(422, "INVALID_REQUEST");
    let table = Table(&office, office.convene(json!({ "contract": { "lock": "till" } })).await);
    let barrier = |among: &[&str]| json!({ "epoch": 1, "name": "ready", "among": among });

    table.refuses("helper", "QUORUM", motion(2, 1), "STALE_EPOCH").await;
    table.refuses("helper", "EPOCH", json!({ "epoch": 3 }), "STALE_EPOCH").await;
    table.send("helper", "BARRIER", barrier(&PANEL[1..])).await;
    table.refuses("third", "BARRIER", barrier(&PANEL), "BARRIER_MISMATCH").await;
    table.agree(&motion(1, 1)).await;
    table.refuses("helper", "QUORUM", motion(1, 2), "ALREADY_VOTED").await;
    table.refuses("helper", "COMMIT", motion(1, 1), "BARRIER_WAITING").await;
    table.send("third", "BARRIER", barrier(&PANEL[1..])).await;
    table.refuses("helper", "COMMIT", motion(1, 2), "NO_QUORUM").await;
    table.refuses("helper", "COMMIT", motion(1, 1), "LOCK_STALE").await;

    assert_eq!(table.send("third", "LOCK", lock("1ms")).await["token"], 1);
    assert_eq!(table.send("helper", "LOCK", lock("1m")).await["token"], 2);
    table.refuses("third", "LOCK", lock("1m"), "LOCK_HELD").await;
    for token in [1, 2] {
        table.refuses("third", "COMMIT", holding(motion(1, 1), token), "LOCK_STALE").await;
    }
    let made = table.send("helper", "COMMIT", holding(motion(1, 1), 2)).await["operationId"].take();
    office.caller("helper").settled(&json!({ "id": made }).into()).await.assert_state(COMMITTED);
    table.refuses("third", "BARRIER", barrier(&PANEL[1..]), "ROUND_COMMITTED").await;

    table.send("third", "EPOCH", json!({ "epoch": 2 })).await;
    table.agree(&motion(2, 2)).await;
    table.send("third", "ABORT", json!({ "epoch": 2 })).await;
    table.refuses("helper", "COMMIT", holding(motion(2, 2), 2), "ROUND_ABORTED").await;
    let own = office.caller("ops").get(&table.1).await.expect(200)["grants"][1].take();
    outcome(&office.caller("helper"), with(payment("a", 2), json!({ "grantRef": own })))
        .await
        .assert_state("DENIED");
    assert_eq!(office.paid(), ["a 1"]);
}

async fn a_commit_is_refused_at_the_claim_if_its_round_was_aborted_or_its_lock_is_stale(
    store: Store,
) {
    let office = Office::open(store).await;
    let (held, mut doomed) = (office.occupy("a").await, Vec::new());
    for (kind, fields, code) in [
        ("ABORT", json!({ "epoch": 1 }), "ROUND_ABORTED"),
        ("LOCK", lock("1ms"), "LOCK_STALE"),
        ("CLOSE", json!({}), "SESSION_CLOSED"),
    ] {
        let table = Table(&office, office.convene(json!({})).await);
        table.agree(&motion(1, 2)).await;
        table.send("deployer", "LOCK", lock("1m")).await;
        let made =
            table.send("deployer", "COMMIT", holding(motion(1, 2), 1)).await["operationId"].take();
        table.send("deployer", kind, fields).await;
        doomed.push((Operation::from(json!({ "id": made })), code));
    }
    held.release().await;
    for (operation, code) in doomed {
        office.caller("third").settled(&operation).await.assert_denied(code);
    }
    assert_eq!(office.paid(), ["a 1"]);
}

#[tokio::test]
async fn a_session_keeps_to_its_contract_budget_and_expiry() {
    let office = Office::open(Store::Sqlite).await;
    let (said, on_first) = (|| json!({ "content": "half" }), || json!({ "result": 1 }));
    let strict = Table(&office, office.convene(json!({ "budget": { "frames": 2 } })).await);
    strict.send("helper", "DELTA", said()).await;
    strict.refuses("deployer", "CLOSE", on_first(), "PARTIAL_RESULT").await;
    strict.send("helper", "FINAL", said()).await;
    strict.refuses("helper", "FINAL", said(), "BUDGET_EXHAUSTED").await;
    strict.try_send("helper", "CLOSE", json!({})).await.assert_problem(403, "FORBIDDEN");
    strict.send("deployer", "CLOSE", json!({ "result": 2 })).await;
    assert_eq!(
        office.until(&strict.1, "closed").await["result"],
        json!({ "sequence": 2, "partial": false })
    );

    let lenient = json!({ "contract": { "partialSettlement": true, "replayFor": "1ms" }, "budget": { "limits": { "spend": { "cents": 1 } } } });
    let lenient = Table(&office, office.convene(lenient).await);
    lenient.send("helper", "DELTA", said()).await;
    let gone = async || {
        (office.caller("third").get(&format!("{}/frames", lenient.1)).await.body["missed"] == 1)
            .then_some(())
    };
    eventually("the frame is no longer kept", gone).await;
    lenient.agree(&motion(1, 2)).await;
    let made = lenient.send("third", "COMMIT", motion(1, 2)).await["operationId"].take();
    office
        .caller("third")
        .settled(&json!({ "id": made }).into())
        .await
        .assert_denied("BUDGET_EXHAUSTED");
    lenient.send("deployer", "CLOSE", on_first()).await;
    assert_eq!(office.until(&lenient.1, "closed").await["result"]["partial"], true);

    let brief = Table(&office, office.convene(json!({ "expiresIn": "1ms" })).await);
    brief.refuses("helper", "DELTA", said(), "SESSION_CLOSED").await;
    office.until(&brief.1, "expired").await;
}

#[tokio::test]
async fn a_participant_with_a_key_votes_only_with_its_signature() {
    let office = Office::open_with(Store::Sqlite, async |config| {
        with_key(with_key(config, "helper").await, "third").await
    })
    .await;
    let opened =
        office.caller("deployer").cli(&["session", "open", "helper", "third", "--json"]).await;
    let (id, proposal) =
        (text(&opened.expect(0).json()["id"]), format!("proposal:={}", payment("a", 1)));
    let vote = async |name, flags: &[&str], code| {
        let line =
            [&["session", "send", &id, "quorum", "epoch:=1", &proposal, "--json"], flags].concat();
        office.caller(name).cli(&line).await.expect(code).json()
    };
    let key = key_of(&office, "helper");
    assert_eq!(vote("helper", &[], 3).await["code"], "SIGNATURE_REQUIRED");
    assert_eq!(vote("third", &["--key", &key], 3).await["code"], "SIGNATURE_INVALID");
    assert_eq!(vote("helper", &["--key", &key], 0).await["outcome"]["votes"], 1);
    assert!(
        office
            .caller("ops")
            .cli(&["session", "show", &id])
            .await
            .expect(0)
            .stdout
            .contains("helper for sha256:")
    );
}

#[tokio::test]
async fn an_abort_says_whether_it_came_in_time() {
    let office = Office::open(Store::Sqlite).await;
    let session =
        json!({ "grantRef": office.grant, "participants": PANEL, "budget": { "bytes": 2000 } });
    let opened = office.caller("ops").post("/v1/sessions", &session).await.expect(201);
    let table = Table(&office, format!("/v1/sessions/{}", text(&opened["id"])));
    for (epoch, cents, claimed, next) in [(1, 1, true, "done"), (2, 6, false, "refused")] {
        table.agree(&motion(epoch, cents)).await;
        let made = table.send("helper", "COMMIT", motion(epoch, cents)).await["operationId"].take();
        office.caller("helper").at_rest(&json!({ "id": made }).into()).await;
        let told = table.send("third", "ABORT", json!({ "epoch": epoch })).await;
        assert_eq!(
            json!([told["operationId"], told["claimed"], told["next"]]),
            json!([made, claimed, next])
        );
        let shown = office.caller("ops").cli(&["session", "show", id_in(&table.1)]).await.stdout;
        assert!(
            shown.contains("aborted after its COMMIT") && shown.contains(&text(&made)),
            "{shown}"
        );
        table.send("third", "EPOCH", json!({ "epoch": epoch + 1 })).await;
    }
    assert_eq!(office.paid(), ["a 1"]);

    let held = json!({ "resource": "till", "token": 1 });
    table.send("third", "LOCK", lock("1m")).await;
    table.refuses("helper", "UNLOCK", held.clone(), "LOCK_STALE").await;
    table.send("third", "UNLOCK", held).await;
    assert_eq!(table.send("helper", "LOCK", lock("1m")).await["token"], 2);
    table
        .refuses("helper", "DELTA", json!({ "content": "x".repeat(1000) }), "BUDGET_EXHAUSTED")
        .await;
    // Its convener takes no part.
    table.send("helper", "CLOSE", json!({})).await;
}

#[tokio::test]
async fn after_a_restore_an_abort_never_says_that_a_possible_send_was_stopped() {
    let mut office = Office::open(Store::Postgres).await;
    let table = Table(&office, office.convene(json!({})).await);
    table.agree(&motion(1, 6)).await;
    table.send("helper", "COMMIT", motion(1, 6)).await;
    let path = table.1;

    office.node.kill().await;
    let mut restore =
        crate::harness::onceward(office.node.config.folder.path(), &["restore", "--config"]);
    run(restore.arg(office.node.write_config()), "").await.expect(0);
    office.node.start().await;
    let told = Table(&office, path).send("third", "ABORT", json!({ "epoch": 1 })).await;
    assert_eq!(told["claimed"], true, "{told}");
}
