//! What a release stored opens whole in every later one.
//!
//! Each folder of `tests/stores` has what one format wrote, and is never edited. To add the
//! next: `KEEP_STORE=$PWD/crates/onceward/tests/stores/N scripts/test a_store_written_now`.

use std::{env, fs};

use onceward_testkit::Scratch;

use super::*;

on_both_stores!(every_kept_store_opens_whole, a_store_written_now_opens_whole);

const BUDGET: u64 = 1000;

async fn every_kept_store_opens_whole(store: Store) {
    let versions = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stores"));
    let versions = Vec::from_iter(versions.unwrap().map(|version| version.unwrap().path()));
    assert!(!versions.is_empty());
    for version in versions {
        open(store, &folder_in(&version, store)).await;
    }
}

async fn a_store_written_now_opens_whole(store: Store) {
    let scratch = Scratch::create();
    let version = env::var_os("KEEP_STORE").map_or(scratch.path().into(), PathBuf::from);
    let folder = folder_in(&version, store);
    fs::create_dir_all(&version).and_then(|()| fs::create_dir(&folder)).unwrap();
    write(store, &folder).await;
    open(store, &folder).await;
}

fn folder_in(version: &Path, store: Store) -> PathBuf {
    version.join(format!("{store:?}").to_lowercase())
}

fn configure(config: Config) -> Config {
    let limits = json!({ "spend": { "cents": BUDGET } });
    let grant = json!({ "enrollment": "refunds", "delegable": true, "limits": limits });
    (config.standing_grant("deployer", grant))
        .standing_grant("helper", json!({ "enrollment": "refunds" }))
        .policy("forbid(principal, action, resource) when { context.input.amount == 13 };")
}

fn keyed() -> Value {
    with(refund("ch_1", 10), "idempotencyKey", "kept")
}

/// Leaves a record of every kind, with 600 cents spent or held.
async fn populate(billing: &Billing) {
    let [ops, reviewer] = ["ops", "reviewer"].map(|name| billing.node.caller(name));
    billing.run(keyed()).await.assert_state(COMMITTED);
    let reviewed = billing.run(refund("ch_2", 500)).await;
    let approval = with(reviewed.binding(), "standing", json!({ "times": 1, "expiresIn": "1h" }));
    reviewer.post(&reviewed.path("/approve"), &approval).await.expect(200);
    ops.settled(&reviewed).await;
    let sign_in = ops.request("POST", "/console/session").header("x-onceward-proof", "none");
    let sign_in = sign_in.json(&json!({ "token": billing.node.config.tokens["ops"] }));
    assert!(sign_in.send().await.unwrap().status().is_success());
    let unwanted = billing.run(refund("ch_3", 200)).await;
    reviewer.post(&unwanted.path("/reject"), &because("zu groß")).await.expect(200);
    billing.run(refund("ch_3", 201)).await.assert_state("AWAITING_APPROVAL");
    billing.run(refund("ch_3", 13)).await.assert_denied("POLICY_DENIED");
    billing.proxy.once(is_post, answer(400, json!({})));
    billing.run(refund("ch_3", 1)).await.assert_state("RESOLVED rejected");

    billing.lost(refund("ch_held", 40), "deployer").await;
    let released = billing.lost(refund("ch_released", 50), "deployer").await;
    for admin in ["ops", "second-ops"].map(|name| billing.node.caller(name)) {
        admin.post(&released.path("/release"), &because("checked")).await.expect(200);
    }
    let broken = billing.run_as("firefighter", with(refund("ch_4", 7), "breakGlass", "now")).await;
    ops.post(&broken.path("/acknowledge"), &because("fine")).await.expect(200);

    let parent = billing.agent().get("/v1/me").await.expect(200)["grants"][0]["id"].take();
    let target = json!({ "connection": "billing", "charge": "ch_9" });
    let child =
        json!({ "holder": "helper", "parent": parent, "operations": [REFUND], "target": target });
    let child = billing.agent().grant(child).await;
    ops.post(&format!("/v1/grants/{child}/revoke"), &json!({})).await.expect(200);
    populate_profiles(billing, parent).await;
    let freeze = json!({ "scope": { "agent": "helper" }, "reason": "looping" });
    ops.post("/v1/freezes", &freeze).await.expect(200);
}

/// Each is ended, so that time leaves it alone.
async fn populate_profiles(billing: &Billing, grant: Value) {
    let (ops, agent) = (billing.node.caller("ops"), billing.agent());
    let end = async |kind: &str, made: Value, route: &str, body| {
        ops.post(&format!("/v1/{kind}/{}/{route}", made["id"].as_str().unwrap()), &body)
            .await
            .expect(200)
    };
    billing.run(with(refund("ch_6", 1), "staged", true)).await.assert_state("ADMITTED");
    let task = json!({ "grantRef": grant, "queue": "q", "idempotencyKey": "kept" });
    let task = agent.post("/v1/tasks", &task).await.expect(202);
    let lease = agent.post("/v1/queues/q/lease", &json!({})).await.expect(200);
    billing.node.bearer(lease["proof"].as_str().unwrap()).propose(refund("ch_6", 13)).await;
    end("tasks", task, "cancel", json!({})).await;
    let session = json!({ "grantRef": grant, "participants": ["deployer", "helper"] });
    end("sessions", agent.post("/v1/sessions", &session).await.expect(201), "cancel", json!({}))
        .await;
    let terms = with(crate::profiles::terms(), "permitted", json!({ "operations": [] }));
    end("mandates", ops.post("/v1/mandates", &terms).await.expect(201), "kill", because("over"))
        .await;
    ops.post("/v1/workspaces", &json!({ "id": "desk", "members": ["helper"] })).await.expect(201);
}

async fn records(ops: &Caller) -> Value {
    let mut records = json!({});
    for list in ["operations", "grants", "freezes", "tasks", "sessions", "mandates", "workspaces"] {
        records[list] = ops.get(&format!("/v1/{list}")).await.expect(200)["items"].take();
    }
    records
}

async fn write(store: Store, folder: &Path) {
    // Its reminders stay in the outbox.
    let receiver = crate::team::Receiver::start();
    let billing = Billing::bare(store, |it| receiver.subscribe(configure(it), json!({}))).await;
    populate(&billing).await;
    let (ops, keep) = (billing.node.caller("ops"), |name, text| fs::write(folder.join(name), text));
    let records = records(&ops).await;
    let approved = records["operations"].as_array().unwrap().iter().rev().nth(1).unwrap();
    let evidence = ops.get(&Operation::from(approved.clone()).path("/evidence")).await;
    keep("records.json", records.to_string()).unwrap();
    keep("bundle.json", evidence.text).unwrap();
    keep("checkpoint.txt", ops.cli(&["ledger", "checkpoint"]).await.expect(0).stdout).unwrap();

    assert!(billing.node.stop_with("TERM").await.success());
    let config = &billing.node.config;
    match &config.database {
        Some(database) => keep("dump.sql", database.dump().await).unwrap(),
        None => {
            _ = fs::copy(config.folder.path().join("onceward.db"), folder.join("onceward.db"))
                .unwrap()
        }
    }
}

/// Serves a copy of the store, under new tokens and a new signing key.
async fn open(store: Store, folder: &Path) {
    let config = Config::new(store).await;
    match &config.database {
        Some(database) => {
            database.load(&fs::read_to_string(folder.join("dump.sql")).unwrap()).await
        }
        None => {
            _ = config.folder.write("onceward.db", fs::read(folder.join("onceward.db")).unwrap())
        }
    }
    let location = match &config.database {
        Some(database) => database.url().to_owned(),
        None => format!("sqlite://{}/onceward.db", config.folder.path().display()),
    };
    let mut billing =
        Billing::bare(store, |fresh| configure(fresh.secret(&["store"], &location))).await;
    let (ops, file) = (billing.node.caller("ops"), |name| folder.join(name).display().to_string());

    let then: Value = serde_json::from_slice(&fs::read(file("records.json")).unwrap()).unwrap();
    let now = records(&ops).await;
    assert_kept(&then, &now, "");
    for operation in now["operations"].as_array().unwrap() {
        ops.verify(&operation.clone().into()).await;
        let trace =
            ops.get(&format!("/v1/traces/{}", operation["traceId"].as_str().unwrap())).await;
        assert_eq!(trace.expect(200)["items"][0]["id"], operation["id"]);
    }
    let keys = config.folder.write("keys.json", ops.get("/v1/keys").await.text);
    ops.cli(&["verify", &file("bundle.json"), "--keys", keys.to_str().unwrap()]).await.expect(0);
    ops.cli(&["ledger", "verify", "--checkpoint", &file("checkpoint.txt")]).await.expect(0);

    // It also still means what it meant.
    let replay = billing.agent().post("/v1/operations", &keyed()).await.expect(200);
    Operation::from(replay).assert_state(COMMITTED);
    // The API has a new address, and so new slots: the old one is exercised by letting it go.
    let mut operations = now["operations"].as_array().unwrap().iter();
    let held = Operation::from(operations.find(|one| one["wayOut"] == "release").unwrap().clone());
    ops.post(&held.path("/release"), &because("old")).await.expect(200);
    let second =
        billing.node.caller("second-ops").post(&held.path("/release"), &because("old")).await;
    assert!(second.expect(200)["vacated"].is_object());
    billing.run_as("helper", refund("ch_5", 1)).await.assert_denied("FROZEN");
    billing.run(refund("ch_5", BUDGET - 599)).await.assert_denied("BUDGET_EXHAUSTED");
    billing.run(refund("ch_5", BUDGET - 600)).await.assert_state("AWAITING_APPROVAL");
    billing.run(refund("ch_released", 1)).await.assert_state(COMMITTED);
    assert_eq!(billing.refunded().await, [1]);

    // Retention reaches the rows that are older than it.
    if folder.parent().is_some_and(|version| version.ends_with("1")) {
        let retention = ["tenants", "acme", "retention"];
        billing.node.restart_with(|it| it.set(&retention, json!("100ms"))).await;
        let old = billing.agent().post("/v1/operations", &keyed()).await.expect(200).into();
        billing.agent().wait_until(&old, |it| it["purgedAt"].is_string()).await;
    }
}

/// A later release may add fields. Time may add events, and move what has not settled.
fn assert_kept(then: &Value, now: &Value, path: &str) {
    const MOVING: [&str; 8] =
        ["eraseAt", "lifecycle", "next", "reason", "head", "updatedAt", "settledAt", "nextCheckAt"];
    match then {
        Value::Object(fields) => {
            let may_move =
                fields.get("settledAt") == Some(&Value::Null) || fields.contains_key("eraseAt");
            for (key, value) in fields {
                let is_renewed = ["nextStep", "history"].contains(&key.as_str());
                if !(is_renewed || may_move && MOVING.contains(&key.as_str())) {
                    assert_kept(value, &now[key], &format!("{path}/{key}"));
                }
            }
        }
        Value::Array(items) => {
            let length = now.as_array().map(Vec::len);
            assert!(length == Some(items.len()) || path.ends_with("/events"), "{path}: {now}");
            for (index, item) in items.iter().enumerate() {
                assert_kept(item, &now[index], &format!("{path}/{index}"));
            }
        }
        _ => assert_eq!(now, then, "{path}"),
    }
}
