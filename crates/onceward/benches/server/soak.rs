//! Memory under ten minutes of full load, and then the throughput of the store that this has filled.

use std::time::Duration;

use tokio::time::sleep;

use crate::{
    WARM_UP, begin_table,
    load::Until,
    node::{Node, Store},
    run_length,
    sink::Sink,
};

const CLIENTS: usize = 64;
const MINUTES: usize = 10;
const OPERATIONS: usize = 1_000_000;
const GRANTS: usize = 10_000;
const TURNS: usize = 6;

pub(crate) async fn measure() {
    let sink = Sink::start().await;
    let full = Node::start(&sink, Store::Sqlite).await;
    sleep(Duration::from_secs(2)).await;
    begin_table(1, &["Minute", "Operations stored", "Per second", "Most resident, MiB"]);
    println!("| idle | 0 | | {:.0} |", full.resident_mib());
    full.add_grants(GRANTS).await;

    let (mut stored, mut minute) = (0, 0);
    while minute < MINUTES || stored < OPERATIONS {
        let mut most = 0.0_f64;
        let watch = async {
            loop {
                most = most.max(full.resident_mib());
                sleep(Duration::from_millis(250)).await;
            }
        };
        let run = tokio::select! {
            run = full.load(CLIENTS, Until::Elapsed(Duration::from_secs(60))) => run,
            run = watch => run,
        };
        (stored, minute) = (stored + run.count(), minute + 1);
        println!("| {minute} | {stored} | {:.0} | {most:.0} |", run.per_second());
    }
    assert_eq!(sink.arrivals(), stored, "each operation is one POST");

    compare_with_empty(&full, &sink).await;
}

/// In turns, since the machine's own speed drifts.
async fn compare_with_empty(full: &Node, sink: &Sink) {
    let rate = async |node: &Node| {
        node.load(CLIENTS, WARM_UP).await;
        let run = node.load(CLIENTS, Until::Elapsed(run_length())).await;
        // Or it would still be filling its ledger in the other's turn.
        node.call("/v1/ledger/checkpoint", None).await;
        run.per_second()
    };
    let print = |turn: &str, [empty, full]: [f64; 2]| {
        println!("| {turn} | {empty:.0} | {full:.0} | {:.2} |", full / empty);
    };
    begin_table(1, &["Turn", "Empty store, per second", "That store, per second", "Ratio"]);
    let mut sums = [0.0; 2];
    for turn in 1..=TURNS {
        let rates = [rate(&Node::start(sink, Store::Sqlite).await).await, rate(full).await];
        print(&turn.to_string(), rates);
        sums = [sums[0] + rates[0], sums[1] + rates[1]];
    }
    print("mean", sums.map(|sum| sum / TURNS as f64));
}
