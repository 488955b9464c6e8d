//! High-risk actions: prepared, signed with real OpenSSH keys, committed and receipted.

use std::fs;

use onceward_evidence::{KeySet, Receipt, SigningKey};
use onceward_testkit::Daemon;

use super::*;
use crate::harness::Flow;

on_both_stores!(it_is_sent_only_after_its_signatures_and_its_actors_commit);

const PREPARED: &str = "ADMITTED not_dispatched not_applicable none";

async fn signing(store: Store, edit: impl FnOnce(Config) -> Config) -> Office {
    Office::open_with(store, async |config| {
        edit(with_key(with_key(config, "reviewer").await, "second-reviewer").await)
    })
    .await
}

fn enrolled(key: &'static str, value: Value) -> impl FnOnce(Config) -> Config {
    move |config| config.set(&["tenants", "acme", "enrollments", "payments", key], value)
}

fn staged(cents: u64) -> Value {
    with(payment("a", cents), json!({ "staged": true }))
}

async fn commit(caller: &Caller, operation: &Operation, changes: Value) -> Reply {
    let named = json!({ "idempotencyKey": operation["idempotencyKey"], "commandHash": operation["commandHash"] });
    caller.post(&operation.path("/commit"), &with(named, changes)).await
}

async fn it_is_sent_only_after_its_signatures_and_its_actors_commit(store: Store) {
    let policy = r#"@staged @approvals("2") forbid(principal, action, resource) when { context.input.cents == 4 };"#;
    let office = signing(store, |config| config.policy(policy)).await;
    let ([agent, reviewer], folder) =
        (["deployer", "reviewer"].map(|name| office.caller(name)), &office.node.config.folder);
    let operation = outcome(&agent, payment("a", 4)).await;
    let (id, [own, other]) =
        (operation.id(), ["reviewer", "second-reviewer"].map(|name| key_of(&office, name)));
    commit(&agent, &operation, json!({})).await.assert_problem(409, "NOT_PREPARED");
    reviewer
        .post(&operation.path("/approve"), &operation.binding())
        .await
        .assert_problem(403, "SIGNATURE_REQUIRED");
    let stolen = reviewer.cli(&["approve", id, "-y", "--key", &other]).await.expect(3);
    assert!(stolen.stderr.contains("SIGNATURE_INVALID"));
    reviewer.cli(&["approve", id, "-y", "--key", &own]).await.expect(4);

    let socket = folder.path().join("agent");
    let holder = Daemon::spawn(folder, "ssh-agent", |it| it.arg("-Da").arg(&socket));
    holder.wait_until("it listens", async || socket.exists()).await;
    run(Command::new("ssh-add").arg(&other).env("SSH_AUTH_SOCK", &socket), "").await.expect(0);
    fs::remove_file(&other).unwrap();
    let mut by_agent = office.caller("second-reviewer").command(&[
        "approve",
        id,
        "-y",
        "--key",
        &format!("{other}.pub"),
    ]);
    assert!(
        run(by_agent.env("SSH_AUTH_SOCK", &socket), "")
            .await
            .expect(4)
            .stdout
            .contains("onceward commit")
    );

    agent.at_rest(&operation).await.assert_state(PREPARED);
    commit(&office.caller("ops"), &operation, json!({})).await.assert_problem(403, "FORBIDDEN");
    agent.get(&operation.path("/receipts")).await.assert_problem(409, "NOT_SETTLED");
    assert_eq!(office.paid(), [""; 0]);
    for _ in 0..2 {
        agent.cli(&["commit", id, "--wait"]).await.expect(0);
    }
    assert_eq!(office.paid(), ["a 4"]);

    let keys = folder.write("keys.json", agent.get("/v1/keys").await.text);
    let line = |name: &str, key: &str| {
        format!("{name} {}", fs::read_to_string(format!("{key}.pub")).unwrap())
    };
    let held = format!(
        "\u{feff}# ours\n{}{}{}",
        line("reviewer", &own),
        line("second-reviewer", &other),
        line("ca cert-authority", &own)
    )
    .replace('\n', "\r\n");
    let swapped = line("reviewer", &other) + &line("second-reviewer", &own);
    let verify = async |proof: &str, approvers: &str, code| {
        let approvers = folder.write("allowed_signers", approvers);
        run(
            agent.command(&["verify", "-", "--keys"]).arg(&keys).arg("--approvers").arg(approvers),
            proof,
        )
        .await
        .expect(code)
    };
    let (bundle, receipt) = (
        agent.get(&operation.path("/evidence")).await.text,
        reviewer.cli(&["receipt", id]).await.stdout,
    );
    for proof in [&bundle, &receipt] {
        verify(proof, &held, 0).await;
        verify(proof, &swapped, 1).await;
        assert!(verify(proof, &line("reviewer", &own), 1).await.stderr.contains("no line has"));
        verify(proof, &format!("{held}{}", line("second-reviewer", &own)), 1).await;
    }
    assert!(verify(&bundle, "reviewer", 2).await.stderr.contains("line 1"));
    let effect = agent.cli(&["receipt", id]).await.stdout;
    assert!(verify(&effect, &held, 1).await.stderr.contains("no approval"));
    let plain = run(agent.command(&["verify", "-", "--keys"]).arg(&keys), &effect).await.expect(0);
    assert!(plain.stdout.contains("effect receipt"));
    let forged =
        [receipt.rsplit_once('.').unwrap().0, effect.rsplit_once('.').unwrap().1].join(".");
    verify(&forged, &held, 1).await;
    assert_edits_are_found(&bundle, &serde_json::from_slice(&fs::read(&keys).unwrap()).unwrap());
}

/// As when someone edits the database and the server signs what it finds there.
fn assert_edits_are_found(envelope: &str, keys: &KeySet) {
    let bundle = onceward_evidence::verify(envelope.as_bytes(), keys).unwrap().bundle;
    let key = SigningKey::from_seed(&[7; 32]);
    type Edit = fn(&mut onceward_core::operation::Operation);
    let edits: [(Edit, &str); 3] = [
        (|it| it.staging = None, "its staging"),
        (|it| it.approvals[0].signature = None, "not signed"),
        (|it| _ = it.staging.as_mut().unwrap().committers.insert("ops".into()), "who committed"),
    ];
    for (edit, cause) in edits {
        let mut edited = bundle.clone();
        edit(&mut edited.operation);
        let signed = json!(edited.sign(&key)).to_string();
        let flaw = onceward_evidence::verify(signed.as_bytes(), &key.key_set()).unwrap_err();
        assert!(flaw.to_string().contains(cause), "{cause}: {flaw}");
    }
    let mut doubled = bundle.operation;
    doubled.approvals[1] = doubled.approvals[0].clone();
    let receipt = Receipt::of(&doubled).unwrap().sign(&key);
    let flaw = Receipt::verify(&receipt, &key.key_set()).unwrap().unwrap_err();
    assert!(flaw.to_string().contains("counts twice"), "{flaw}");
}

#[tokio::test]
async fn a_preparation_serves_one_action_and_rests_on_live_authority() {
    let office = signing(Store::Sqlite, |config| config).await;
    let agent = office.caller("deployer");
    outcome(&agent, staged(101)).await.assert_denied("BUDGET_EXHAUSTED");
    let (first, second) = (outcome(&agent, staged(1)).await, outcome(&agent, staged(2)).await);
    first.assert_state(PREPARED);
    for field in ["commandHash", "idempotencyKey"] {
        commit(&agent, &first, json!({ field: second[field] }))
            .await
            .assert_problem(409, "PREPARATION_MISMATCH");
    }
    let changed = with(staged(3), json!({ "idempotencyKey": first["idempotencyKey"] }));
    agent.post("/v1/operations", &changed).await.assert_problem(409, "IDEMPOTENCY_CONFLICT");

    let (signed, replayed) = (outcome(&agent, staged(6)).await, outcome(&agent, staged(6)).await);
    let approved = office
        .caller("reviewer")
        .cli(&["approve", signed.id(), "-y", "--json", "--key", &key_of(&office, "reviewer")])
        .await;
    let signature = json!({ "signature": approved.expect(4).json()["approvals"][0]["signature"] });
    let reused = office
        .caller("reviewer")
        .post(&replayed.path("/approve"), &with(replayed.binding(), signature))
        .await;
    reused.assert_problem(403, "SIGNATURE_INVALID");

    office
        .caller("ops")
        .post(&format!("/v1/grants/{}/revoke", office.grant), &json!({}))
        .await
        .expect(200);
    commit(&agent, &first, json!({})).await.assert_problem(409, "GRANT_REVOKED");
    assert_eq!(office.paid(), [""; 0]);
}

#[tokio::test]
async fn an_expired_preparation_is_refused_even_if_it_was_committed_in_time() {
    let office = signing(Store::Sqlite, enrolled("prepareTtl", json!("2s"))).await;
    let agent = office.caller("deployer");
    let (parked, late) = (outcome(&agent, staged(2)).await, outcome(&agent, staged(3)).await);
    let held = office.occupy("a").await;
    commit(&agent, &parked, json!({})).await;
    agent.settled(&late).await.assert_denied("PREPARATION_EXPIRED");
    commit(&agent, &late, json!({})).await.assert_problem(409, "PREPARATION_EXPIRED");
    held.release().await;
    agent.settled(&parked).await.assert_denied("PREPARATION_EXPIRED");
    assert_eq!(office.paid(), ["a 1"]);
}

#[tokio::test]
async fn a_governed_step_commits_what_its_enrollment_stages() {
    let office = signing(Store::Sqlite, enrolled("staged", json!(true))).await;
    let args = json!({ "account": "a", "cents": 6 });
    let flow = Flow::with_tasks(
        json!({ "pay": { "invoke": { "tool": "mcp:onceward/bank_pay_v1", "args": args } } }),
    );
    let running = flow.start(&office.caller("deployer"));
    office.caller("deployer").first_operation().await;
    office.caller("reviewer").cli(&["approve", "-y", "--key", &key_of(&office, "reviewer")]).await;
    assert!(running.exited().await.success(), "{}", running.log());
    assert_eq!(office.paid(), ["a 6"]);
}

#[tokio::test]
async fn the_worker_who_commits_answers_for_it_as_the_one_who_proposed_does() {
    let office = signing(Store::Sqlite, |config| config).await;
    let (ops, path) = (office.caller("ops"), office.queue(json!({})).await);
    let first = office.lease("helper", &path, "1m").await.task;
    let (sent, stopped) = (outcome(&first, staged(1)).await, outcome(&first, staged(2)).await);
    post(&first, &path, "fail", json!({})).await.expect(200);
    commit(&first, &sent, json!({})).await.assert_problem(409, "STALE_EPOCH");

    let second = office.lease("third", &path, "1m").await.task;
    commit(&second, &sent, json!({})).await;
    assert!(ops.verify(&ops.settled(&sent).await).await.contains("committed by  third"));
    ops.cli(&["freeze", "--agent", "third", "--reason", "drill"]).await.expect(0);
    commit(&second, &stopped, json!({})).await;
    ops.settled(&stopped).await.assert_denied("FROZEN");
    assert_eq!(office.paid(), ["a 1"]);
}

#[tokio::test]
async fn until_its_commit_a_reviewer_can_reject_it_and_a_withdrawn_key_voids_its_approval() {
    let mut office = signing(Store::Sqlite, |config| config).await;
    let (agent, reviewer) = (office.caller("deployer"), office.caller("reviewer"));
    let (rejected, voided) = (outcome(&agent, staged(6)).await, outcome(&agent, staged(7)).await);
    for operation in [&rejected, &voided] {
        reviewer
            .cli(&["approve", operation.id(), "-y", "--key", &key_of(&office, "reviewer")])
            .await
            .expect(4);
    }
    reviewer.cli(&["reject", rejected.id(), "--reason", "on second thought"]).await.expect(0);
    assert_eq!(commit(&agent, &rejected, json!({})).await.body["code"], "REVIEW_REJECTED");

    let keys = ["tenants", "acme", "identities", "reviewer", "keys"];
    office.node.config = office.node.config.clone().set(&keys, json!([]));
    office.node.restart().await;
    commit(&office.caller("deployer"), &voided, json!({}))
        .await
        .assert_problem(409, "NOT_PREPARED");
    assert_eq!(office.paid(), [""; 0]);
}
