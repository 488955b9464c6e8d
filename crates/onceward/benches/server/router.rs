//! What the router adds to a call, and the memory that its streams take.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use onceward_testkit::FaultyAgent;
use serde_json::{Value, json};

use crate::{
    begin_table,
    load::{self, Until},
    node::{Node, Store},
    sink::Sink,
};

const ENDPOINT: &str = "/v1/workspaces/bench/agents/echo/a2a";
const LENGTH: Duration = Duration::from_secs(3);
const STREAMS: usize = 500;
const STALLED: usize = 20;

pub(crate) async fn measure() {
    let agent = FaultyAgent::start();
    let node = with_installed(&agent).await;
    let upstream = url::Url::parse(&agent.url()).expect("the agent has a URL");
    let direct = upstream.socket_addrs(|| None).expect("it has an address")[0];

    begin_table(
        1,
        &["Call", "Clients", "Direct p50, ms", "Routed p50, ms", "Added, ms", "Routed per second"],
    );
    for (method, clients) in [("SendMessage", 1), ("SendStreamingMessage", 1), ("SendMessage", 64)]
    {
        let mut runs = Vec::new();
        for (address, path) in [(direct, upstream.path()), (node.address(), ENDPOINT)] {
            let (path, bearer) = (path.to_owned(), node.as_ops.clone());
            let request = move || {
                load::request(&path, &[("authorization", &bearer)], Some(call(method, "echo this")))
            };
            let is_complete = |reply: &str| reply.contains("TASK_STATE_COMPLETED");
            runs.push(
                load::run(address, clients, Until::Elapsed(LENGTH), request, is_complete).await,
            );
        }
        let [bare, routed] = [0, 1].map(|index| runs[index].percentile(50));
        let (added, rate) = (routed - bare, runs[1].per_second());
        println!("| {method} | {clients} | {bare:.2} | {routed:.2} | {added:.2} | {rate:.0} |");
    }
    println!("\nOne durable commit of a single row takes {:.2} ms.", commit_time());
    streams().await;
}

async fn with_installed(agent: &FaultyAgent) -> Node {
    let node = Node::start(&Sink::start().await, Store::Sqlite).await;
    for (path, body) in [
        ("/v1/agents", json!({ "agentId": "echo", "version": "1.0.0", "url": agent.url() })),
        ("/v1/agents/echo/versions/1.0.0/publish", json!({ "attestation": "ours" })),
        ("/v1/workspaces", json!({ "id": "bench" })),
        ("/v1/workspaces/bench/installations", json!({ "agentId": "echo", "version": "1" })),
    ] {
        node.call(path, Some(body)).await;
    }
    node
}

/// The median in milliseconds, from SQLite alone, with the store's settings for durability.
fn commit_time() -> f64 {
    let folder = tempfile::tempdir().expect("the temporary folder is writable");
    let sqlite =
        rusqlite::Connection::open(folder.path().join("rows.db")).expect("it can be created");
    let run = |sql| sqlite.execute_batch(sql).expect("the disk has room");
    run("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE rows (number)");
    let time = |_| {
        let started = Instant::now();
        run("INSERT INTO rows VALUES (1)");
        started.elapsed()
    };
    load::Run::of(Vec::from_iter((0..3000).map(time)), LENGTH).percentile(50)
}

/// On a fresh node, since an allocator keeps what an earlier load has freed.
async fn streams() {
    let agent = FaultyAgent::start();
    let node = with_installed(&agent).await;
    let open = async |text| {
        let mut response = node.call(ENDPOINT, Some(call("SendStreamingMessage", text))).await;
        response.chunk().await.expect("the stream begins");
        response
    };
    begin_table(1, &["The node, with", "Resident, MiB"]);
    let report = |state: String| println!("| {state} | {:.0} |", node.resident_mib());
    report("nothing to do".into());

    let waiting = join_all((0..STREAMS).map(|_| open("wait"))).await;
    report(format!("{STREAMS} open streams"));
    let _stalled = join_all((0..STALLED).map(|_| open("flood"))).await;
    tokio::time::sleep(LENGTH).await;
    report(format!("{STALLED} more that are never read, from an agent that never stops"));

    agent.release();
    for rest in join_all(waiting.into_iter().map(reqwest::Response::text)).await {
        assert!(rest.expect("the stream ends").contains("TASK_STATE_COMPLETED"));
    }
}

fn call(method: &str, text: &str) -> Value {
    let message = json!({ "messageId": "m", "role": "ROLE_USER", "parts": [{ "text": text }] });
    json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": { "message": message } })
}
