//! One keyed operation that makes one POST to a local sink, while its caller waits.
//!
//! Ours is also authenticated, ruled on by a Cedar policy, charged to a grant and put in the ledger.

use std::fs;

use onceward_testkit::{Daemon, Database};
use serde_json::json;

use crate::{
    WARM_UP, begin_table,
    load::{self, Run, Until},
    node::{Node, Store},
    peers::Peer,
    run_length,
    sink::Sink,
};

const CLIENTS: [usize; 2] = [1, 64];

pub(crate) async fn measure() {
    let sink = Sink::start().await;
    let titles = [
        "Engine",
        "Clients",
        "Per second",
        "p50, ms",
        "p99, ms",
        "Its CPU each, ms",
        "PostgreSQL's CPU each, ms",
        "Durable commits each",
        "KiB stored each",
    ];
    begin_table(1, &titles);
    for clients in CLIENTS {
        let post = || load::request("/accounts/1/credits", &[], Some(json!({ "amount": 5 })));
        let run = load::run(sink.address, clients, WARM_UP, post, |_| true).await;
        println!("| none: a direct POST | {clients} | {} | | | | |", columns(&run));
    }
    let mut ours = Vec::new();
    for (store, name) in Store::BOTH {
        let node = Node::start(&sink, store).await;
        for clients in CLIENTS {
            node.load(clients, WARM_UP).await;
            let before = (node.durable_commits().await, node.stored_bytes().await);
            let work = node.load(clients, Until::Elapsed(run_length()));
            let (run, cpu) = costed(&sink, &[&node.daemon], node.database.as_ref(), work).await;
            let commits = (node.durable_commits().await - before.0) / run.count() as f64;
            let kib = (node.stored_bytes().await - before.1) / run.count() as f64 / 1024.0;
            println!(
                "| Onceward, {name} | {clients} | {} | {cpu} | {commits:.2} | {kib:.1} |",
                columns(&run)
            );
            ours.push(run);
        }
    }
    let restate = of_peer(Peer::restate(&sink).await, &sink).await;
    let dbos = of_peer(Peer::dbos(&sink).await, &sink).await;

    let best_rate = restate[1].per_second().max(dbos[1].per_second());
    let best_latency = restate[0].percentile(50).min(dbos[0].percentile(50));
    begin_table(1, &["Ratio", "Is"]);
    println!(
        "| throughput at 64 clients, SQLite / the best peer | {:.1} |",
        ours[1].per_second() / best_rate
    );
    println!(
        "| p50 at one client, SQLite / the best peer | {:.2} |",
        ours[0].percentile(50) / best_latency
    );
    println!(
        "| throughput at 64 clients, PostgreSQL / DBOS | {:.1} |",
        ours[3].per_second() / dbos[1].per_second()
    );
}

async fn of_peer(peer: Peer, sink: &Sink) -> Vec<Run> {
    let mut runs = Vec::new();
    for clients in CLIENTS {
        peer.load(clients, WARM_UP).await;
        let (daemons, work) =
            (Vec::from_iter(&peer.daemons), peer.load(clients, Until::Elapsed(run_length())));
        let (run, cpu) = costed(sink, &daemons, peer.database.as_ref(), work).await;
        println!("| {} | {clients} | {} | {cpu} | | |", peer.name, columns(&run));
        runs.push(run);
    }
    runs
}

/// Gives the two columns of CPU too, as the operating system counts it.
async fn costed(
    sink: &Sink,
    engine: &[&Daemon],
    database: Option<&Database>,
    work: impl Future<Output = Run>,
) -> (Run, String) {
    let spent = async || {
        let backends = match database {
            Some(database) => database.sql("SELECT pid FROM pg_stat_activity").await,
            None => String::new(),
        };
        let own = engine.iter().map(|daemon| cpu_millis(&daemon.id().to_string()));
        [own.sum::<f64>(), backends.lines().map(cpu_millis).sum()]
    };
    let (arrived, before) = (sink.arrivals(), spent().await);
    let run = work.await;
    assert_eq!(sink.arrivals() - arrived, run.count(), "each operation is one POST");
    let after = spent().await;
    let each = |index: usize| format!("{:.2}", (after[index] - before[index]) / run.count() as f64);
    let columns = format!("{} | {}", each(0), database.map(|_| each(1)).unwrap_or_default());
    (run, columns)
}

fn columns(run: &Run) -> String {
    format!("{:.0} | {:.2} | {:.2}", run.per_second(), run.percentile(50), run.percentile(99))
}

/// User and system time, which Linux gives in hundredths of a second. Zero once it has exited.
fn cpu_millis(process: &str) -> f64 {
    let stat = fs::read_to_string(format!("/proc/{process}/stat")).unwrap_or_default();
    let fields = stat.rsplit(") ").next().unwrap_or_default().split(' ');
    fields
        .skip(11)
        .take(2)
        .map(|ticks| ticks.parse::<f64>().expect("a time is a number") * 10.0)
        .sum()
}
