//! Every read that a page of the console makes, on a small store and on a large one, in turns.

use serde_json::Value;

use crate::{
    begin_table,
    load::{self, Until},
    node::{Node, Store},
    sink::Sink,
};

const CLIENTS: usize = 50;
const READS: [&str; 18] = [
    "/v1/me",
    "/v1/operations",
    "/v1/operations?cursor=OLD",
    "/v1/operations?lifecycle=AWAITING_APPROVAL",
    "/v1/operations?lifecycle=UNKNOWN",
    "/v1/operations?lifecycle=DENIED&actor=agent&enrollment=credits",
    "/v1/operations?actor=idler",
    "/v1/operations?lifecycle=RESOLVED&actor=idler",
    "/v1/operations?unacknowledged=true",
    "/v1/operations?idempotencyKey=absent",
    "/v1/operations/OLD",
    "/v1/operations/OLD/evidence",
    "/v1/traces/TRACE",
    "/v1/grants",
    "/v1/ledger/entries?limit=200",
    "/v1/agents",
    "/v1/mandates",
    "/metrics",
];

struct Stocked {
    node: Node,
    /// The newest of the operations that await review, which are older than all the rest.
    old: Value,
}

pub(crate) async fn measure() {
    let sink = Sink::start().await;
    begin_table(2, &["Store", "Read", "With 1,000, p50, ms", "With 100,000", "Ratio"]);
    for (store, name) in Store::BOTH {
        let (small, large) =
            (Stocked::with(1000, &sink, store).await, Stocked::with(100_000, &sink, store).await);
        for read in READS {
            let (few, many) = (small.time(read).await, large.time(read).await);
            println!("| {name} | `{read}` | {few:.2} | {many:.2} | {:.2} |", many / few);
        }
    }
}

impl Stocked {
    async fn with(operations: usize, sink: &Sink, store: Store) -> Self {
        let node = Node::start(sink, store).await;
        node.add_grants(100).await;
        load::run(node.address(), CLIENTS, Until::Each(2), node.credits(50), |it| {
            it.contains("ask_person")
        })
        .await;
        let newest = node.call("/v1/operations?limit=1", None).await.json::<Value>().await;
        let old = newest.expect("the list is JSON")["items"][0].take();
        node.load(CLIENTS, Until::Each(operations / CLIENTS - 2)).await;
        // It is answered once the log has caught up, so that no work is left in the background.
        node.call("/v1/ledger/checkpoint", None).await;
        Self { node, old }
    }

    async fn time(&self, read: &str) -> f64 {
        let text = |key: &str| self.old[key].as_str().expect("an id is text");
        let (path, bearer) = (
            read.replace("OLD", text("id")).replace("TRACE", text("traceId")),
            self.node.as_ops.clone(),
        );
        self.node.call(&path, None).await;
        let get = move || load::request(&path, &[("authorization", &bearer)], None);
        load::run(self.node.address(), 1, Until::Each(100), get, |it| !it.contains("about:blank"))
            .await
            .percentile(50)
    }
}
