//! What holds over a whole tree of calls.

use super::*;

async fn limited(limits: Value) -> Desk {
    let desk =
        Desk::open_with(Store::Sqlite, |config| config.set(&["router", "limits"], limits)).await;
    desk.add("ping", json!([may_call("pong")])).await;
    desk.add("pong", json!([may_call("ping")])).await;
    desk
}

#[track_caller]
fn assert_over(reply: &Reply, limit: &str) {
    reply.assert_problem(409, "CALL_LIMIT_EXCEEDED");
    assert!(reply.text.contains(limit), "{}", reply.text);
}

#[tokio::test]
async fn two_agents_that_call_each_other_forever_are_stopped_and_one_cancellation_ends_them_all() {
    let desk = limited(json!({})).await;
    let mut chain = vec![desk.enter(&desk.clerk(), "ping").await];
    for agent in ["pong", "ping"].into_iter().cycle().take(7) {
        chain.push(desk.enter(&chain.last().unwrap().agent, agent).await);
    }
    assert_over(&invoke(&chain[7].agent, "ping", "echo").await, "8 deep");
    let (trace, ids) = (
        format!("/v1/traces/{}", chain[0].trace),
        Vec::from_iter(chain.iter().map(|it| json!(it.id))),
    );
    assert_eq!(column(&desk.clerk(), &trace, "id").await, ids);
    assert_eq!(column(&desk.clerk(), &trace, "parentId").await[1..], ids[..7]);

    let cancel = format!("/v1/invocations/{}/cancel", chain[1].id);
    desk.node.caller("reviewer").post(&cancel, &json!({})).await.assert_problem(403, "FORBIDDEN");
    desk.clerk().post(&cancel, &json!({})).await.expect(200);
    chain[7].agent.get("/v1/me").await.assert_problem(401, "UNAUTHENTICATED");
    for below in chain.drain(1..) {
        assert_eq!(below.events.last().await["reason"]["code"], "INVOCATION_CANCELED");
    }
    desk.until_cancels(7).await;
    assert_eq!(desk.record(&chain[0].id).await["status"], "running");
}

#[tokio::test]
async fn fan_out_and_the_number_of_calls_are_bounded_however_they_race() {
    let desk = limited(json!({ "fanOut": 3, "invocations": 6 })).await;
    let root = desk.enter(&desk.clerk(), "ping").await;
    let child = desk.enter(&root.agent, "pong").await;
    let replies =
        futures_util::future::join_all((0..6).map(|_| invoke(&child.agent, "ping", "echo"))).await;
    let refused = Vec::from_iter(replies.iter().filter(|reply| reply.status != 200));
    assert_eq!(refused.len(), 3);
    refused.into_iter().for_each(|reply| assert_over(reply, "3 calls"));

    // A child's events are folded into the task that a blocking call returns.
    let last = invoke(&root.agent, "pong", "echo this").await.expect(200);
    assert_eq!(
        last["result"]["task"]["artifacts"][0]["parts"],
        json!([{ "text": "echo" }, { "text": " this" }])
    );
    assert_over(&invoke(&root.agent, "pong", "echo").await, "6 invocations");
    assert_eq!(desk.agent.requests("Send").len(), 6);
}

#[tokio::test]
async fn size_and_time_are_bounded_over_the_tree() {
    let desk = limited(json!({ "outputBytes": 20_000, "treeBytes": 50_000 })).await;
    let root = desk.enter(&desk.clerk(), "ping").await;
    let large = format!("echo {}", "x".repeat(6000));
    for _ in 0..2 {
        invoke(&root.agent, "pong", &large).await.expect(200);
    }
    assert_over(&invoke(&root.agent, "pong", &large).await, "50000 bytes");
    invoke(&root.agent, "pong", &large.replace("xx", "x"))
        .await
        .assert_problem(502, "AGENT_REPLY_TOO_LARGE");

    let within = |agent, timeout| with(call(agent, "wait"), json!({ "timeout": timeout }));
    let root = desk.enter_with(&desk.clerk(), within("ping", "4s")).await;
    let child = desk.enter_with(&root.agent, within("pong", "1h")).await;
    assert_eq!(desk.record(&child.id).await["deadline"], desk.record(&root.id).await["deadline"]);
    assert_eq!(child.events.last().await["status"], "timed_out");
}

#[tokio::test]
async fn the_request_is_built_afresh_and_carries_the_w3c_trace() {
    const OUTER: &str = "4bf92f3577b34da6a3ce929d0e0e4736";
    let desk = limited(json!({})).await;
    let request = (desk.clerk().request("POST", INVOCATIONS).header("cookie", "session=1"))
        .header("x-api-key", "k")
        .header("traceparent", format!("00-{OUTER}-00f067aa0ba902b7-00"))
        .header("tracestate", "vendor=1")
        .json(&with(call("ping", "wait"), json!({ "stream": true })));
    let response = request.send().await.unwrap();
    let sent =
        desk.agent.request_of(response.headers()["onceward-invocation"].to_str().unwrap()).await;
    let mut names = Vec::from_iter(sent.headers.keys().map(|name| name.as_str()));
    names.sort_unstable();
    let expected = "a2a-version accept authorization content-length content-type host onceward-invocation \
        onceward-workspace traceparent tracestate user-agent";
    assert_eq!(names.join(" "), expected);
    assert!(!format!("{sent:?}").contains(&desk.node.config.tokens["clerk"]));

    let child = desk.enter(&desk.node.bearer(sent.credential()), "pong").await;
    let hops = [sent, desk.agent.request_of(&child.id).await]
        .map(|it| it.header("traceparent").to_owned());
    assert!(
        hops[0] != hops[1]
            && hops.iter().all(|it| it.starts_with(&format!("00-{OUTER}-")) && it.ends_with("-00"))
    );
    assert_ne!(child.trace.replace('-', ""), OUTER, "a caller does not choose Onceward's trace");

    let plain = desk.enter(&desk.clerk(), "ping").await;
    assert!(
        desk.agent
            .request_of(&plain.id)
            .await
            .header("traceparent")
            .contains(&plain.trace.replace('-', ""))
    );
}
