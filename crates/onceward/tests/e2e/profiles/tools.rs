//! What an agent needs of each profile, as MCP tools.

use super::*;
use crate::mcp::Agent;

async fn names(agent: &Agent) -> String {
    Vec::from_iter(agent.tools().await.iter().map(|tool| text(&tool["name"]))).join(" ")
}

async fn answer(agent: &Agent, tool: &str, arguments: Value) -> Value {
    let told = agent.call(tool, arguments).await.0;
    assert_eq!(told["isError"], false, "{told:#}");
    told["structuredContent"].clone()
}

#[tokio::test]
async fn a_task_is_queued_and_worked_with_tools_and_a_successors_call_attaches() {
    let office = Office::open_with(Store::Sqlite, async |config| {
        config.set(&["tenants", "acme", "enrollments", "payments", "repeatWindow"], json!("1ms"))
    })
    .await;
    let deployer = Agent(office.caller("deployer"));
    assert!(!names(&Agent(office.caller("helper"))).await.contains("task"));
    let request = json!({ "grantRef": office.grant, "queue": "chores", "idempotencyKey": "k", "input": { "n": 1 } });
    let id = answer(&deployer, "onceward_queue_task", request).await["id"].take();

    for (last, said) in [
        ("onceward_fail_task", json!({})),
        ("onceward_complete_task", json!({ "result": { "n": 2 } })),
    ] {
        let lease =
            deployer.0.request("POST", "/v1/queues/chores/lease").header("prefer", "wait=30");
        let worker = Agent(office.node.bearer(&text(&Reply::to(lease).await.expect(200)["proof"])));
        assert!(names(&worker).await.contains(last));
        assert_eq!(answer(&worker, "onceward_task", json!({})).await["input"]["n"], 1);
        worker
            .call("bank_pay_v1", json!({ "account": "a", "cents": 1 }))
            .await
            .operation()
            .assert_state(COMMITTED);
        answer(&worker, "onceward_checkpoint", json!({ "step": "paid" })).await;
        answer(&worker, last, said).await;
    }
    assert_eq!(answer(&deployer, "onceward_task", json!({ "taskId": id })).await["result"]["n"], 2);
    assert_eq!(office.paid(), ["a 1"]);
}

#[tokio::test]
async fn frames_events_and_commits_go_through_tools() {
    let office = Office::open_with(Store::Sqlite, async |config| {
        config.set(&["tenants", "acme", "enrollments", "payments", "staged"], json!(true))
    })
    .await;
    let [deployer, helper] = ["deployer", "helper"].map(|name| Agent(office.caller(name)));
    let prepared = deployer.call("bank_pay_v1", json!({ "account": "a", "cents": 1 })).await;
    assert!(prepared.0.to_string().contains("onceward_commit") && office.paid().is_empty());
    let committed =
        deployer.call("onceward_commit", json!({ "operationId": prepared.operation().id() })).await;
    committed.operation().assert_state(COMMITTED);

    let session = answer(
        &deployer,
        "onceward_open_session",
        json!({ "grantRef": office.grant, "participants": PANEL }),
    )
    .await;
    let frame =
        json!({ "sessionId": session["id"], "seq": 1, "type": "FINAL", "content": "hello" });
    answer(&deployer, "onceward_send_frame", frame.clone()).await;
    assert!(
        deployer.call("onceward_send_frame", frame).await.0.to_string().contains("SEQUENCE_REPEAT")
    );
    assert_eq!(
        answer(&helper, "onceward_sessions", json!({})).await["items"][0]["id"],
        session["id"]
    );
    let heard =
        answer(&helper, "onceward_read_frames", json!({ "sessionId": session["id"] })).await;
    assert_eq!(heard["items"][0]["frame"]["content"], "hello");

    let path = office.entrust(json!({})).await;
    let under = |more| with(json!({ "mandateId": id_in(&path) }), more);
    office
        .caller("ops")
        .post("/v1/events", &event("com.example.order.placed", "1"))
        .await
        .expect(202);
    assert!(
        names(&helper).await.contains("onceward_send_frame onceward_read_frames onceward_events")
    );
    assert_eq!(
        answer(&helper, "onceward_events", under(json!({}))).await["items"][0]["data"],
        json!({ "order": "1" })
    );
    answer(&helper, "onceward_notify", under(json!({ "text": "seen" }))).await;
    answer(&helper, "onceward_report_usage", under(json!({ "compute": { "tokens": 5 } }))).await;
    answer(&helper, "onceward_escalate", under(json!({ "text": "unsure" }))).await;
    assert_eq!(office.until(&path, "escalated").await["computeUsed"], json!({ "tokens": 5 }));
}

#[tokio::test]
async fn a_task_that_repeats_a_read_gets_a_fresh_one() {
    const FIND: &str = "bank.find.v1";
    let office = Office::open_with(Store::Sqlite, async |config| {
        let request = json!({ "method": "GET", "path": "/payments/${target.account}" });
        let find = json!({
            "type": "http", "connection": "bank", "target": ["account"], "input": { "type": "object" },
            "readOnly": true, "request": request, "committed": [404],
        });
        let enrollment = json!({ "operations": [FIND], "target": any_account(), "approvals": 0 });
        config.set(&["tenants", "acme", "operations", FIND], find).enrollment("reads", enrollment)
    })
    .await;
    let reading = office.caller("ops").grant(grant(json!({ "operations": [FIND] }))).await;
    let path = office.queue(json!({ "grantRef": reading })).await;
    let worker = Agent(office.lease("helper", &path, "1m").await.task);
    for _ in 0..2 {
        worker
            .call("bank_find_v1", json!({ "account": "a" }))
            .await
            .operation()
            .assert_state("RESOLVED");
        worker.0.cli(&["propose", FIND, "--target=account=a", "--wait"]).await;
    }
    assert_eq!(office.proxy.count(|it: &Exchange| it.method == "GET"), 4);
}
