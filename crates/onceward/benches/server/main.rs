//! Measures the built server. `scripts/bench` runs it, and says what each part is.

#![expect(
    clippy::expect_used,
    clippy::indexing_slicing,
    clippy::panic,
    reason = "a benchmark that cannot run has no figures to give"
)]

mod kubernetes;
mod lists;
mod load;
mod node;
mod peers;
mod router;
mod sink;
mod soak;
mod throughput;

use std::{
    io::Write,
    time::{Duration, Instant},
};

use crate::load::Until;

/// Long enough for the peers' compilers and pools.
const WARM_UP: Until = Until::Elapsed(Duration::from_secs(3));

#[tokio::main(flavor = "current_thread")]
async fn main() {
    rlimit::increase_nofile_limit(4096).expect("the limit of open files can be read");
    println!("One flush of the disk takes {:.2} ms.", millis(flush_time()));
    for part in std::env::args().skip(1).filter(|argument| argument != "--bench") {
        match part.as_str() {
            "throughput" => throughput::measure().await,
            "kubernetes" => kubernetes::measure().await,
            "router" => router::measure().await,
            "lists" => lists::measure().await,
            "soak" => soak::measure().await,
            other => panic!("there is no benchmark called {other}"),
        }
    }
}

fn run_length() -> Duration {
    let seconds = std::env::var("BENCH_SECONDS").map_or(Ok(10), |text| text.parse());
    Duration::from_secs(seconds.expect("BENCH_SECONDS is a whole number"))
}

/// The first `labels` columns are text, and the rest figures.
fn begin_table(labels: usize, titles: &[&str]) {
    let rule = "---|".repeat(labels) + &"--:|".repeat(titles.len() - labels);
    println!("\n| {} |\n|{rule}", titles.join(" | "));
}

fn millis(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1000.0
}

/// On the file system that holds every store.
fn flush_time() -> Duration {
    const FLUSHES: u32 = 200;
    let mut file = tempfile::tempfile().expect("the temporary folder is writable");
    let started = Instant::now();
    for _ in 0..FLUSHES {
        file.write_all(&[0; 4096]).and_then(|()| file.sync_data()).expect("the disk has room");
    }
    started.elapsed() / FLUSHES
}
