//! What the router adds to a call, and the memory that its streams take. `scripts/bench` runs it.

#![expect(
    clippy::expect_used,
    clippy::indexing_slicing,
    reason = "a benchmark that cannot run has no figures to give"
)]

#[path = "../throughput/load.rs"]
mod load;
mod node;

use std::time::Duration;

use bytes::Bytes;
use futures_util::future::join_all;
use http_body_util::Full;
use hyper::Request;
use onceward_testkit::FaultyAgent;
use serde_json::{Value, json};

use self::node::Node;

const ENDPOINT: &str = "/v1/workspaces/bench/agents/echo/a2a";
const LENGTH: Duration = Duration::from_secs(3);
const STREAMS: usize = 500;
const STALLED: usize = 20;

#[tokio::main(flavor = "current_thread")]
async fn main() {
    rlimit::increase_nofile_limit(4096).expect("the limit of open files can be read");
    let agent = FaultyAgent::start();
    let node = Node::with(&agent).await;
    let upstream = url::Url::parse(&agent.url()).expect("the agent has a URL");
    let direct = upstream.socket_addrs(|| None).expect("it has an address")[0];

    println!(
        "| Call | Clients | Direct p50, ms | Routed p50, ms | Added, ms | Routed / direct | Routed per second |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for (method, clients) in [("SendMessage", 1), ("SendStreamingMessage", 1), ("SendMessage", 64)]
    {
        let mut runs = Vec::new();
        for (address, path) in [(direct, upstream.path()), (node.address(), ENDPOINT)] {
            let (path, token) = (path.to_owned(), node.token.clone());
            let request = move || post(&path, &token, &call(method, "echo this"));
            runs.push(
                load::run(address, clients, LENGTH, request, |it| {
                    it.contains("TASK_STATE_COMPLETED")
                })
                .await,
            );
        }
        let [bare, routed] = [0, 1].map(|index| runs[index].percentile(50).as_secs_f64() * 1000.0);
        let (added, ratio, rate) = (routed - bare, routed / bare, runs[1].per_second());
        println!(
            "| {method} | {clients} | {bare:.2} | {routed:.2} | {added:.2} | {ratio:.0} | {rate:.0} |"
        );
    }
    streams().await;
}

/// On a fresh node, since an allocator keeps what an earlier load has freed.
async fn streams() {
    let agent = FaultyAgent::start();
    let node = Node::with(&agent).await;
    let open = async |text| {
        let mut response = node.post(ENDPOINT, &call("SendStreamingMessage", text)).await;
        response.chunk().await.expect("the stream begins");
        response
    };
    let idle = node.resident_mib();
    println!("\n| The node, with | Resident, MiB | Times idle |\n|---|--:|--:|");
    let report = |state: String| {
        let resident = node.resident_mib();
        println!("| {state} | {resident:.0} | {:.1} |", resident / idle);
    };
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

fn post(path: &str, token: &str, body: &Value) -> Request<Full<Bytes>> {
    let request = Request::post(path)
        .header("host", "bench")
        .header("authorization", format!("Bearer {token}"));
    request.body(body.to_string().into()).expect("the request is valid")
}
