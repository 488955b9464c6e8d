//! One configuration at work. A reload starts the next beside it, on the same socket and store, so
//! that no connection is refused and what is in flight keeps its reply.

use std::{
    net::{SocketAddr, TcpListener},
    path::Path,
    sync::Arc,
    time::Duration,
};

use futures_util::future::OptionFuture;
use onceward_adapters::otlp::Collector;
use onceward_core::Digest;
use onceward_runtime::{Runtime, Setup, Store, Watcher, router::AgentRouter};
use onceward_server::{Metrics, Node};
use tokio::{task::JoinHandle, time::timeout};
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use super::open;
use crate::{
    Failure,
    config::{Config, Logs},
};

/// How long the last spans have to reach their collector.
const FLUSH: Duration = Duration::from_secs(2);

/// What outlives a reload.
pub(super) struct Host {
    listener: TcpListener,
    store: Option<Arc<dyn Store>>,
    metrics: Arc<Metrics>,
    fixed: (SocketAddr, Digest, Logs),
}

pub(super) struct Generation {
    pub(super) digest: Digest,
    runtime: Arc<Runtime>,
    stop: CancellationToken,
    serving: JoinHandle<()>,
    exporting: Option<JoinHandle<()>>,
}

impl Host {
    pub(super) fn new(listener: TcpListener, config: &Config) -> Self {
        let fixed = (config.listen, config.store_digest, config.logs);
        Self { listener, store: None, metrics: Arc::default(), fixed }
    }

    pub(super) async fn reload(&mut self, path: &Path) -> Result<Generation, Failure> {
        let next = async {
            let config = Config::load_to_serve(path).await?;
            if (config.listen, config.store_digest, config.logs) != self.fixed {
                return Err(Failure::Usage(
                    "a change of `listen`, `store` or `logs` takes a restart".into(),
                ));
            }
            self.start(config).await
        };
        let next = next.await;
        self.metrics.note_reload(next.is_err());
        next
    }

    pub(super) async fn start(&mut self, config: Config) -> Result<Generation, Failure> {
        let Config {
            tls,
            storage,
            trusted_keys,
            rules,
            adapters,
            credentials,
            channels,
            limits,
            backlog,
            ..
        } = config;
        config.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        let listener = self.listener.try_clone().and_then(tokio::net::TcpListener::from_std);
        let listener =
            listener.map_err(|error| Failure::Other(format!("cannot listen: {error}")))?;
        let (store, signing_key) = match &self.store {
            None => open(storage, None).await?,
            Some(store) => {
                let gone =
                    || Failure::Other("the signing key is no longer beside the store".into());
                (store.clone(), storage.into_signing_key().ok_or_else(gone)?)
            }
        };
        let is_successor = self.store.replace(store.clone()).is_some();
        let (exporter, exporting) = config.collector.map(Collector::start).unzip();
        let watchers =
            [self.metrics.clone() as Arc<dyn Watcher>].into_iter().chain(exporter).collect();

        let (digest, rules, new_id) = (rules.digest, Arc::new(rules), Arc::new(Uuid::now_v7));
        let setup = Setup {
            rules,
            store,
            adapters,
            signing_key,
            trusted_keys,
            new_id,
            backlog,
            channels,
            watchers,
            is_successor,
        };
        let runtime = Runtime::start(setup).await.map_err(|reason| {
            Failure::Other(format!("cannot activate the configuration: {reason}"))
        })?;
        let agents =
            AgentRouter::start(runtime.clone(), config.router).await.map_err(|reason| {
                Failure::Other(format!("cannot recover the invocations: {reason}"))
            })?;

        let stop = CancellationToken::new();
        let node = Node {
            runtime: runtime.clone(),
            agents,
            credentials,
            metrics: self.metrics.clone(),
            limits,
        };
        let serving = tokio::spawn(onceward_server::serve(listener, tls, node, stop.clone()));
        Ok(Generation { digest, runtime, stop, serving, exporting: exporting.map(tokio::spawn) })
    }
}

impl Generation {
    /// Takes no more connections from now on. The future says whether all that was in flight
    /// recorded its reply.
    pub(super) fn stop(self) -> impl Future<Output = bool> {
        let Self { runtime, stop, serving, exporting, .. } = self;
        stop.cancel();
        async move {
            // The server waits for its requests, and those that are held end when the runtime stops.
            let (is_drained, _) = tokio::join!(runtime.stop(), serving);
            drop(runtime);
            _ = timeout(FLUSH, OptionFuture::from(exporting)).await;
            is_drained
        }
    }
}
