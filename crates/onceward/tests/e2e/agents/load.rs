//! Many streams at once, and a reader that does not read. `scripts/bench router` has the memory.

use std::time::Duration;

use futures_util::future::join_all;

use super::*;

#[tokio::test]
async fn five_hundred_streams_finish_while_one_reader_holds_up_only_its_own() {
    const LIMIT_IN_CHUNKS: usize = 16_384;
    rlimit::increase_nofile_limit(4096).unwrap();
    let limits = json!({ "outputBytes": 1 << 30, "treeBytes": 1_u64 << 31 });
    let desk =
        Desk::open_with(Store::Sqlite, |config| config.set(&["router", "limits"], limits)).await;
    desk.add("echo", json!([])).await;
    let clerk = desk.clerk();

    let mut slow = desk.enter_with(&clerk, call("echo", "flood")).await;
    let is_stalled = async || {
        let before = desk.agent.flooded();
        tokio::time::sleep(Duration::from_secs(1)).await;
        (desk.agent.flooded() == before).then_some(before)
    };
    let stalled_at = eventually("the agent is held up", is_stalled).await;

    let open = async |number| {
        let request = with(call("echo", &format!("wait {number}")), json!({ "stream": true }));
        let mut events = Events::of(&clerk, INVOCATIONS, request).await;
        events.next().await.and(events.next().await).unwrap();
        events
    };
    let streams = join_all((0..500).map(open)).await;
    desk.agent.release();
    for (number, events) in
        join_all(streams.into_iter().map(Events::rest)).await.into_iter().enumerate()
    {
        assert_eq!(
            events[1]["result"]["artifactUpdate"]["artifact"]["parts"][0]["text"],
            format!(" {number}")
        );
        assert_eq!(events.last().unwrap()["status"], "succeeded");
    }

    // What lies between the agent and the reader is the sockets' buffers, and not the limit's worth.
    let taken = desk.agent.flooded();
    assert!(taken < LIMIT_IN_CHUNKS / 16, "{stalled_at}, then {taken}");
    while desk.agent.flooded() == taken {
        assert_eq!(slow.events.next().await.unwrap()["status"], "running");
    }
}

#[tokio::test]
async fn many_small_values_are_refused_though_their_bytes_would_fit() {
    let desk = Desk::open(Store::Sqlite).await;
    desk.add("self", json!([may_call("self")])).await;
    let parent = desk.enter(&desk.clerk(), "self").await;
    let folded = invoke(&parent.agent, "self", "heavy").await;
    folded.assert_problem(502, "AGENT_REPLY_TOO_LARGE");
    assert!(folded.text.contains("JSON values"), "{}", folded.text);

    let input = |part: Value| json!({ "agentId": "self", "input": { "parts": [part] } });
    let many = input(json!({ "data": vec![0; 100_000] }));
    desk.clerk().post(INVOCATIONS, &many).await.assert_problem(413, "BODY_TOO_LARGE");
    let quoted = input(json!({ "text": format!("echo \"{}", ",".repeat(100_000)) }));
    desk.clerk().post(INVOCATIONS, &quoted).await.expect(200);
}
