//! A closed loop: each client has one connection, and sends again as soon as it is answered.

use std::{
    net::SocketAddr,
    time::{Duration, Instant},
};

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::{Request, client::conn::http1};
use hyper_util::rt::TokioIo;
use serde_json::Value;
use tokio::{net::TcpStream, task::JoinSet};

pub(crate) struct Run {
    /// Shortest first.
    latencies: Vec<Duration>,
    length: Duration,
}

/// When the clients stop.
#[derive(Clone, Copy)]
pub(crate) enum Until {
    Elapsed(Duration),
    /// Each has had so many replies.
    Each(usize),
}

impl Run {
    pub(crate) fn of(mut latencies: Vec<Duration>, length: Duration) -> Self {
        latencies.sort_unstable();
        Self { latencies, length }
    }

    pub(crate) fn count(&self) -> usize {
        self.latencies.len()
    }

    pub(crate) fn per_second(&self) -> f64 {
        self.count() as f64 / self.length.as_secs_f64()
    }

    /// In milliseconds.
    pub(crate) fn percentile(&self, percent: usize) -> f64 {
        crate::millis(self.latencies[self.count() * percent / 100])
    }
}

/// A GET if there is no `body`.
pub(crate) fn request(
    path: &str,
    headers: &[(&str, &str)],
    body: Option<Value>,
) -> Request<Full<Bytes>> {
    let request = if body.is_some() { Request::post(path) } else { Request::get(path) };
    let request = request.header("host", "bench").header("content-type", "application/json");
    let request =
        headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
    request
        .body(body.map(|body| body.to_string()).unwrap_or_default().into())
        .expect("the request is valid")
}

/// Random, as real keys are: ones that rise would be kinder to every index.
pub(crate) fn unique() -> String {
    format!("{:032x}", fastrand::u128(..))
}

/// Panics at the first reply that is not `good`, so that no failure counts as work.
pub(crate) async fn run(
    address: SocketAddr,
    clients: usize,
    until: Until,
    request: impl Fn() -> Request<Full<Bytes>> + Clone + Send + 'static,
    good: fn(&str) -> bool,
) -> Run {
    let started = Instant::now();
    let mut running = JoinSet::new();
    for request in std::iter::repeat_n(request, clients) {
        running.spawn(async move {
            let stream = TcpStream::connect(address).await.expect("the server listens");
            stream.set_nodelay(true).expect("the socket is open");
            let handshake = http1::handshake(TokioIo::new(stream)).await;
            let (mut sender, connection) = handshake.expect("the server speaks HTTP");
            tokio::spawn(connection);
            let mut latencies = Vec::new();
            while match until {
                Until::Elapsed(length) => started.elapsed() < length,
                Until::Each(count) => latencies.len() < count,
            } {
                sender.ready().await.expect("the connection stays open");
                let sent = Instant::now();
                let reply = sender.send_request(request()).await.expect("the server replies");
                let body = reply.collect().await.expect("the reply is whole").to_bytes();
                latencies.push(sent.elapsed());
                let body = str::from_utf8(&body).expect("the reply is text");
                assert!(good(body), "an unexpected reply: {body}");
            }
            latencies
        });
    }
    Run::of(running.join_all().await.concat(), started.elapsed())
}
