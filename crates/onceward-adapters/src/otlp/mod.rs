//! Exports operations and invocations as OpenTelemetry spans, over OTLP/HTTP in JSON.
//!
//! It is a view of the ledger and may lose spans: a collector that is down must not hold up work.

mod spans;

use std::{path::Path, sync::Arc, time::Duration};

use onceward_core::Writes;
use onceward_runtime::Watcher;
use reqwest::{
    Client, Url,
    header::{HeaderMap, HeaderName, HeaderValue},
};
use serde_json::{Value, json};
use tokio::{sync::mpsc, time::sleep};

use crate::client;

const QUEUE: usize = 8192;
const BATCH: usize = 512;
const GATHER: Duration = Duration::from_millis(500);
const TIMEOUT: Duration = Duration::from_secs(10);

pub struct Collector {
    client: Client,
    url: Url,
    headers: HeaderMap,
}

struct Queue(mpsc::Sender<Value>);

impl Collector {
    /// `endpoint` is the collector's base URL, as in `OTEL_EXPORTER_OTLP_ENDPOINT`.
    pub fn new(
        endpoint: &str,
        headers: impl IntoIterator<Item = (String, String)>,
        ca_file: Option<&Path>,
    ) -> Result<Self, String> {
        let base = endpoint.trim_end_matches('/').trim_end_matches("/v1/traces");
        let url = Url::parse(&format!("{base}/v1/traces")).ok();
        let url = url.filter(onceward_core::agents::is_plain_url);
        let url = url.ok_or(
            "endpoint: expected http(s)://HOST[:PORT][/PATH], such as http://collector:4318",
        )?;
        let header = |(name, value): (String, String)| {
            let pair = HeaderName::try_from(&name).ok().zip(HeaderValue::try_from(value).ok());
            pair.ok_or_else(|| {
                format!("headers: {name:?} or its value cannot go in an HTTP header")
            })
        };
        let headers = headers.into_iter().map(header).collect::<Result<_, _>>()?;
        Ok(Self { client: client::outbound(&url, ca_file, TIMEOUT)?, url, headers })
    }

    /// The future exports what the watcher sees, until that is dropped.
    pub fn start(self) -> (Arc<dyn Watcher>, impl Future<Output = ()>) {
        let (queue, spans) = mpsc::channel(QUEUE);
        (Arc::new(Queue(queue)), self.export(spans))
    }

    async fn export(self, mut queued: mpsc::Receiver<Value>) {
        let (mut spans, mut was_failing) = (Vec::new(), false);
        while queued.recv_many(&mut spans, BATCH).await > 0 {
            let service = spans::attributes([
                ("service.name", "onceward"),
                ("service.version", env!("CARGO_PKG_VERSION")),
            ]);
            let scope =
                json!({ "scope": { "name": "onceward" }, "spans": std::mem::take(&mut spans) });
            let body = json!({ "resourceSpans": [{ "resource": { "attributes": service }, "scopeSpans": [scope] }] });
            let request =
                self.client.post(self.url.clone()).headers(self.headers.clone()).json(&body);
            let sent = client::hand_over(request).await;
            let sent = sent.and(if queued.capacity() == 0 {
                Err("the collector is too slow".into())
            } else {
                Ok(())
            });
            if let (Err(why), false) = (&sent, was_failing) {
                tracing::warn!(why, "spans are being dropped");
            }
            was_failing = sent.is_err();
            if queued.len() < BATCH && !queued.is_closed() {
                sleep(GATHER).await;
            }
        }
    }
}

impl Watcher for Queue {
    fn saw(&self, writes: &Writes) {
        spans::ended_by(writes).into_iter().for_each(|span| _ = self.0.try_send(span));
    }
}
