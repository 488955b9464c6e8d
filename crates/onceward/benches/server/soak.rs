//! Memory under ten minutes of full load, and then the throughput of the store that this has filled.

use std::time::Duration;

use tokio::time::sleep;

use crate::{
    begin_table,
    load::Until,
    node::{Node, Store},
    run_length,
    sink::Sink,
};

const CLIENTS: usize = 64;
const MINUTES: usize = 10;
const OPERATIONS: usize = 1_000_000;
const GRANTS: usize = 10_000;
const TURNS: usize = 3;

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

    // In turns, since the machine's own speed drifts.
    let mut rates = [0.0; 2];
    for _ in 0..TURNS {
        let empty = Node::start(&sink, Store::Sqlite).await;
        for (node, rate) in [&empty, &full].into_iter().zip(&mut rates) {
            *rate +=
                node.load(CLIENTS, Until::Elapsed(run_length())).await.per_second() / TURNS as f64;
            node.call("/v1/ledger/checkpoint", None).await;
        }
    }
    begin_table(0, &["Empty store, per second", "That store, with 10,000 live grants", "Ratio"]);
    println!("| {:.0} | {:.0} | {:.2} |", rates[0], rates[1], rates[1] / rates[0]);
}
