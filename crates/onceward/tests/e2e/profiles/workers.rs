//! `onceward worker`, with real programs and real signals.

use std::{collections::BTreeSet, fs};

use futures_util::{StreamExt, stream};
use onceward_testkit::Daemon;

use super::*;
use crate::harness::Flow;

impl Office {
    fn worker(&self, name: &str, flags: &str, script: &str) -> Daemon {
        let words = ["worker", "--queue", "chores"].into_iter().chain(flags.split_whitespace());
        let arguments = Vec::from_iter(words.chain(["--", "bash", "-c", script]));
        self.caller(name).spawn(&self.node.config.folder, &arguments)
    }

    /// Waits for a program to write this file.
    async fn written(&self, name: &str) -> String {
        let file = self.node.config.folder.path().join(name);
        eventually(name, async || fs::read_to_string(&file).ok().filter(|it| it.ends_with('\n')))
            .await
    }
}

#[tokio::test]
async fn a_worker_that_wakes_past_its_lease_can_do_nothing_and_its_successor_repeats_nothing() {
    let office = Office::open(Store::Postgres).await;
    let path = office.queue(json!({ "contract": { "price": { "cents": 10 } } })).await;
    let script = r#"
        pay() { onceward propose bank.pay.v1 --target account=$1 --input cents:=$2 --wait --json; }
        if [ -z "$ONCEWARD_RESUME" ]; then pay a 1 >&2 && onceward task checkpoint --resume after-a; fi
        pay b 2 >&2
        if [ "$ONCEWARD_EPOCH" = 1 ]; then
            trap '' TERM
            echo >asleep
            until [ -e wake ]; do sleep 0.05; done
            said=$(pay late 4; onceward task checkpoint --resume stale --json)
            echo "$said" >woke
        else
            echo >succeeded
            until [ -e woke ]; do sleep 0.05; done
            pay c 3 >&2 && echo "$ONCEWARD_RESUME"
        fi"#;
    let first = office.worker("helper", "--lease 3s", script);
    office.written("asleep").await;
    first.signal("STOP").await;
    let _second = office.worker("third", "", script);
    office.written("succeeded").await;

    office.node.config.folder.write("wake", "");
    assert_eq!(office.written("woke").await.matches(r#""STALE_EPOCH""#).count(), 2);
    first.signal("CONT").await;
    first.wait_until("it gives up", async || first.log().contains("The lease is over")).await;
    let task = office.until(&path, "completed").await;
    assert_eq!(
        json!([task["result"], task["lease"]["epoch"], task["checkpoints"]]),
        json!(["after-a", 2, 1])
    );
    assert_eq!(office.paid(), ["a 1", "b 2", "c 3"]);
    assert_eq!(office.spent().await, 16);
}

#[tokio::test]
async fn a_thousand_tasks_settle_once_each_while_eight_workers_are_killed_at_random() {
    const TASKS: usize = 1000;
    let office = Office::open_with(Store::Sqlite, async |config| {
        config.set(&["limits"], json!({ "requestsPerSecond": 100_000 }))
    })
    .await;
    let ops = office.caller("ops");
    let ample = ops.grant(grant(json!({ "limits": { "spend": { "fees": 2 * TASKS } } }))).await;
    let task = json!({ "grantRef": ample, "contract": { "price": { "fees": 1 } }, "retry": { "maxAttempts": 100, "backoff": "1ms" } });
    stream::iter(0..TASKS)
        .for_each_concurrent(8, async |_| _ = office.queue(task.clone()).await)
        .await;

    // Bash speaks HTTP itself, since starting the command line a thousand times would take long.
    let script = r#"
        body='{"operation":"bank.pay.v1","target":{"connection":"bank","account":"'$ONCEWARD_TASK'"},"input":{"cents":1},"idempotencyKey":"pay"}'
        exec 3<>/dev/tcp/127.0.0.1/${ONCEWARD_URL##*:}
        printf 'POST /v1/operations HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\nPrefer: wait=30\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\nContent-Length: %s\r\n\r\n%s' "$ONCEWARD_TOKEN" ${#body} "$body" >&3
        grep -q '"next":"done"' <&3"#;
    let hire = |seat: usize| office.worker(["helper", "third"][seat % 2], "--lease 3s", script);
    let (mut workers, mut dice, mut kills) =
        (Vec::from_iter((0..8).map(hire)), fastrand::Rng::with_seed(7), 0);
    let any_is = async |status| {
        ops.get(&format!("/v1/tasks?status={status}&limit=1")).await.body["items"] != json!([])
    };
    let deadline = tokio::time::Instant::now() + Duration::from_secs(600);
    while any_is("queued").await || any_is("leased").await || any_is("queued").await {
        assert!(tokio::time::Instant::now() < deadline, "{}", workers[0].log());
        sleep(Duration::from_millis(dice.u64(0..600))).await;
        let seat = dice.usize(0..8);
        (workers[seat], kills) = (hire(seat), kills + 1);
    }

    let ledger = ops.cli(&["ledger", "export"]).await.expect(0).stdout;
    let count = |text: &str| ledger.lines().filter(|line| line.contains(text)).count();
    let (settled, lapsed) = (count(r#""kind":"settled""#), count(r#""code":"LEASE_EXPIRED""#));
    println!("{kills} kills, {lapsed} lapsed leases");
    assert_eq!((settled, count(r#""status":"completed""#)), (TASKS, TASKS));
    assert!(lapsed > 0, "no kill interrupted an attempt");
    let paid = office.paid();
    assert_eq!((paid.len(), BTreeSet::from_iter(&paid).len()), (TASKS, TASKS));
    let usage = ops.get(&format!("/v1/grants/{ample}")).await.expect(200)["usage"]["spend"].take();
    assert_eq!(usage, json!({ "cents": TASKS, "fees": TASKS }));
}

#[tokio::test]
async fn a_workflow_runs_under_the_tasks_id_so_its_successor_attaches() {
    let office = Office::open(Store::Sqlite).await;
    let pay = |account: &str, cents| json!({ "tool": "mcp:onceward/bank_pay_v1", "args": { "account": account, "cents": cents } });
    let flow = Flow::with_tasks(json!({}));
    let workflow = json!({
        "nika": "payday", "inputs": { "account": { "type": "string" } }, "permits": { "tools": ["mcp:onceward/*"] },
        "tasks": {
            "small": { "invoke": pay("${{ inputs.account }}", 1) },
            "large": { "after": { "small": "success" }, "invoke": pay("b", 6) },
        },
        "outputs": { "commit": "${{ tasks.large.output.commit }}" },
    });
    flow.folder.write("flow.nika", workflow.to_string());
    let path = office.queue(json!({ "input": { "account": "@env:HOME" } })).await;
    let hire = |name| {
        office
            .caller(name)
            .spawn(&flow.folder, &["worker", "--queue", "chores", "--workflow", "flow.nika"])
    };

    let first = hire("helper");
    first
        .wait_until("it asks for a person", async || first.log().contains("onceward approve"))
        .await;
    first.signal("TERM").await;
    first.wait_until("it winds down", async || first.log().contains("Stopping once")).await;
    first.signal("TERM").await;
    assert!(first.exited().await.success());
    assert_eq!(office.until(&path, "queued").await["lastFailure"], "WORKER_STOPPED");

    let second = hire("third");
    second.wait_until("it asks again", async || second.log().contains("onceward approve")).await;
    let [large, small] = office.caller("ops").operations().await.try_into().unwrap();
    assert!(text(&small["idempotencyKey"]).starts_with(&format!("run:{}", id_in(&path))));
    office.caller("reviewer").approve(&large).await;
    assert_eq!(office.until(&path, "completed").await["result"], json!({ "commit": "committed" }));
    assert_eq!(office.paid(), ["@env:HOME 1", "b 6"]);
}

#[tokio::test]
async fn how_a_program_ends_decides_what_becomes_of_its_task() {
    let office = Office::open(Store::Sqlite).await;
    let deployer = office.caller("deployer");
    let request = office
        .node
        .config
        .folder
        .write("task.yaml", "retry: { maxAttempts: 1 }\nworkers: [helper]\n");
    for (script, status, field, value) in [
        ("cat", "completed", "result", json!({ "n": 1 })),
        ("sleep 600 & seq 100000; echo end", "completed", "lastFailure", Value::Null),
        ("exit 1", "failed", "lastFailure", json!("WORKER_FAILED")),
        ("exit 3", "failed", "lastFailure", json!("OPERATION_REFUSED")),
        ("exit 4", "failed", "lastFailure", json!("LEFT_WAITING")),
        (
            "echo no; exit 6",
            "failed",
            "message",
            json!("the program ended with exit status: 6: no"),
        ),
        ("printf '[%.0s' {1..32}; printf ']%.0s' {1..32}", "completed", "lastFailure", Value::Null),
        ("exit 5", "failed", "lastFailure", json!("OUTCOME_UNKNOWN")),
        ("onceward task fail NO_STOCK", "failed", "lastFailure", json!("NO_STOCK")),
    ] {
        let line = [
            "task",
            "create",
            "--json",
            "--queue=chores",
            "--input=n:=1",
            "--file",
            request.to_str().unwrap(),
        ];
        let id = text(&deployer.cli(&line).await.expect(0).json()["id"]);
        assert!(office.worker("helper", "--drain", script).exited().await.success());
        let task = deployer.cli(&["task", "show", &id, "--wait", "--json"]).await;
        let task = task.expect((status == "failed").into()).json();
        assert_eq!((&task["status"], &task[field]), (&json!(status), &value), "{script}");
    }
    let listed = deployer.cli(&["task", "list", "--status", "failed"]).await.expect(0).stdout;
    assert_eq!(listed.matches("chores").count(), 6);

    let path = office.queue(json!({})).await;
    let missing = office
        .caller("helper")
        .cli(&["worker", "--queue", "chores", "--", "./no-such-program"])
        .await;
    assert!(missing.expect(1).stderr.contains("cannot be started"));
    for mistake in [["--workflow", "nope.nika"], ["--lease=5ms", "true"]] {
        office
            .caller("helper")
            .cli(&[&["worker", "--queue=chores"], &mistake[..]].concat())
            .await
            .expect(2);
    }
    assert_eq!(office.until(&path, "queued").await["lease"]["epoch"], 1);

    office.lease("third", &path, "1s").await;
    assert!(office.worker("helper", "--drain", "true").exited().await.success());
    assert_eq!(deployer.get(&path).await.expect(200)["status"], "completed");
}
