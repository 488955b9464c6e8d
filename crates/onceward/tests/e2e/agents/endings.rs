//! Every way for a call to end has a code of its own, and leaves only metadata.

use super::*;

on_both_stores!(each_failure_has_its_own_code_and_leaves_no_payload);

#[tokio::test]
async fn a_refused_call_reaches_no_agent() {
    let desk = Desk::open(Store::Sqlite).await;
    desk.publish("echo", "1.0.0", json!({ "limits": { "inputBytes": 1000 } })).await;
    install(&desk.ops(), "echo", "1", json!([])).await.expect(201);
    let input = |input: Value| json!({ "agentId": "echo", "input": input });
    for (request, status, code) in [
        (json!({ "agentId": "echo" }), 422, "MISSING_INPUT"),
        (input(json!({ "parts": [] })), 422, "MISSING_INPUT"),
        (input(json!("hello")), 422, "INVALID_INPUT"),
        (input(json!({ "parts": [{ "txet": "hello" }] })), 422, "INVALID_INPUT"),
        (input(json!({ "parts": [{ "text": "echo", "data": {} }] })), 422, "INVALID_INPUT"),
        (input(with(message("echo"), json!({ "task_id": "7" }))), 422, "INVALID_INPUT"),
        (input(with(message("echo"), json!({ "task": "7" }))), 422, "INVALID_INPUT"),
        (input(with(message("echo"), json!({ "role": "ROLE_AGENT" }))), 422, "INVALID_INPUT"),
        (input(with(message("echo"), json!({ "taskId": "7" }))), 404, "NOT_FOUND"),
        (call("echo", &"x".repeat(1000)), 413, "BODY_TOO_LARGE"),
        (call("nobody", "echo"), 404, "AGENT_NOT_INSTALLED"),
    ] {
        for stream in [false, true] {
            let reply = desk
                .clerk()
                .post(INVOCATIONS, &with(request.clone(), json!({ "stream": stream })))
                .await;
            reply.assert_problem(status, code);
            assert!(reply.body["invocationId"].is_null());
        }
    }
    invoke(&desk.node.caller("deployer"), "echo", "echo").await.assert_problem(403, "FORBIDDEN");
    assert_eq!(
        (desk.agent.requests("").len(), column(&desk.ops(), INVOCATIONS, "id").await.len()),
        (0, 0)
    );
}

async fn each_failure_has_its_own_code_and_leaves_no_payload(store: Store) {
    let (desk, marker) = (Desk::open(store).await, secret());
    desk.publish("echo", "1.0.0", json!({ "limits": { "outputBytes": 100_000 } })).await;
    install(&desk.ops(), "echo", "1", json!([])).await.expect(201);
    let request = |word, stream| {
        let timeout = if word == "wait" { "1s" } else { "1m" };
        with(
            call("echo", &format!("{word} {marker}")),
            json!({ "stream": stream, "timeout": timeout }),
        )
    };
    let blocking = [
        ("echo", 200, "succeeded", None),
        ("say", 200, "succeeded", None),
        ("ask", 200, "paused", Some("INPUT_REQUIRED")),
        ("fail", 502, "failed", Some("AGENT_FAILED")),
        ("error", 502, "failed", Some("AGENT_FAILED")),
        ("busy", 502, "failed", Some("AGENT_UNAVAILABLE")),
        ("garbage", 502, "failed", Some("AGENT_PROTOCOL_ERROR")),
        ("redirect", 502, "failed", Some("AGENT_PROTOCOL_ERROR")),
        ("drop", 502, "interrupted", Some("INVOCATION_INTERRUPTED")),
        ("wait", 504, "timed_out", Some("INVOCATION_TIMED_OUT")),
        ("cancel", 409, "canceled", Some("INVOCATION_CANCELED")),
    ];
    for (word, http, status, code) in
        blocking.into_iter().chain([("cut", 502, "failed", Some("AGENT_PROTOCOL_ERROR"))])
    {
        let reply = desk.clerk().post(INVOCATIONS, &request(word, false)).await.expect(http);
        let record = desk.record(&text(&reply["invocationId"])).await;
        assert_eq!(
            (record["status"].as_str(), record["reason"]["code"].as_str()),
            (Some(status), code),
            "{word}"
        );
        assert_eq!(reply["code"].as_str().or(reply["reason"]["code"].as_str()), code, "{word}");
        let agent_spoke = ["echo", "say", "ask", "fail", "cancel"].contains(&word);
        assert_eq!(reply["result"].to_string().contains(&marker), agent_spoke, "{word}: {reply}");
    }
    let only_streamed = [
        ("cut", "interrupted", Some("INVOCATION_INTERRUPTED")),
        ("flood", "failed", Some("AGENT_REPLY_TOO_LARGE")),
    ];
    for (word, status, code) in blocking
        .map(|(word, _, status, code)| (word, status, code))
        .into_iter()
        .chain(only_streamed)
    {
        let events = Events::of(&desk.clerk(), INVOCATIONS, request(word, true)).await.rest().await;
        let (last, earlier) = events.split_last().unwrap();
        assert_eq!(
            (last["status"].as_str(), last["reason"]["code"].as_str()),
            (Some(status), code),
            "{word}"
        );
        assert!(
            earlier.iter().all(|event| event["status"] == "running")
                && last["sequence"] == earlier.len()
        );
        assert!(
            word != "cut" || earlier.len() == 5,
            "it was interrupted after its chunks: {events:?}"
        );
        assert_eq!(desk.record(&text(&last["invocationId"])).await["status"], status);
    }
    let calls = desk.agent.requests("Send");
    assert_eq!(calls.len(), 25, "nothing is sent twice");
    desk.agent.stop().await;
    let down = invoke(&desk.clerk(), "echo", &marker).await;
    down.assert_problem(502, "AGENT_UNAVAILABLE");
    assert!(!down.text.contains("127.0.0.1"));

    desk.ops().cli(&["ledger", "verify"]).await.expect(0);
    let kept = [
        desk.node.config.store_contents().await,
        desk.node.log(),
        desk.ops().get(INVOCATIONS).await.text,
    ]
    .concat();
    assert!(kept.contains(calls[0].header("onceward-invocation")), "this is where the record is");
    let signatures = calls.iter().map(|call| call.credential().rsplit('.').next().unwrap());
    for secret in signatures.chain([&*marker, &desk.node.config.tokens["clerk"]]) {
        assert!(!kept.contains(secret), "{secret}");
    }
}

#[tokio::test]
async fn hanging_up_cancels_and_the_record_can_still_be_read() {
    let desk = Desk::open(Store::Sqlite).await;
    desk.add("echo", json!([])).await;
    let Running { id, events, .. } = desk.enter(&desk.clerk(), "echo").await;
    drop(events);
    assert_eq!(desk.status(&id).await, "canceled");
    desk.until_cancels(1).await;

    let clerk = desk.clerk();
    let arrived =
        eventually("the agent is called", async || desk.agent.requests("SendMessage").pop());
    tokio::select! {
        reply = invoke(&clerk, "echo", "wait") => panic!("{}", reply.text),
        _ = arrived => {}
    }
    let blocked = text(&column(&clerk, INVOCATIONS, "id").await[0]);
    assert_eq!(desk.status(&blocked).await, "canceled");

    // The agent's late success changes nothing, and nor does a late cancellation.
    desk.agent.release();
    let done = text(&invoke(&clerk, "echo", "wait").await.expect(200)["invocationId"]);
    clerk
        .post(&format!("/v1/invocations/{done}/cancel"), &json!({}))
        .await
        .assert_problem(409, "INVOCATION_ENDED");
    assert_eq!(column(&clerk, INVOCATIONS, "status").await, ["succeeded", "canceled", "canceled"]);
    assert!(column(&desk.node.caller("helper"), INVOCATIONS, "id").await.is_empty());
}
