//! One configuration at work. A reload starts the next beside it, on the same store, so that what
//! is in flight keeps its reply.

use std::{net::SocketAddr, path::Path, sync::Arc, time::Duration};

use futures_util::future::OptionFuture;
use onceward_adapters::otlp::Collector;
use onceward_core::Digest;
use onceward_runtime::{Runtime, Setup, Store, Watcher, router::AgentRouter};
use onceward_server::{Front, Metrics, Node};
use tokio::{task::JoinHandle, time::timeout};
use uuid::Uuid;

use super::open;
use crate::{
    ServerError,
    config::{Config, Logs},
};

/// How long the last spans have to reach their collector.
const FLUSH: Duration = Duration::from_secs(2);

/// What no reload changes. That includes whether there is TLS, or a connection that is open would
/// go on without it.
type Fixed = (SocketAddr, bool, Digest, Logs);

fn fixed_in(config: &Config) -> Fixed {
    (config.listen, config.tls.is_some(), config.store_digest, config.logs)
}

/// What outlives a reload.
pub(super) struct Host {
    store: Option<Arc<dyn Store>>,
    metrics: Arc<Metrics>,
    fixed: Fixed,
}

pub(super) struct Generation {
    pub(super) digest: Digest,
    runtime: Arc<Runtime>,
    exporting: Option<JoinHandle<()>>,
}

impl Host {
    pub(super) fn new(config: &Config) -> Self {
        Self { store: None, metrics: Arc::default(), fixed: fixed_in(config) }
    }

    pub(super) async fn reload(&mut self, path: &Path) -> Result<(Generation, Front), ServerError> {
        let next = async {
            let config = Config::load_to_serve(path).await?;
            if fixed_in(&config) != self.fixed {
                return Err(ServerError::Usage(
                    "a change of `listen`, `store` or `logs`, or turning `tls` on or off, takes a restart".into(),
                ));
            }
            self.start(config).await
        };
        let next = next.await;
        self.metrics.note_reload(next.is_err());
        next
    }

    pub(super) async fn start(
        &mut self,
        config: Config,
    ) -> Result<(Generation, Front), ServerError> {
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
        let (store, signing_key) = match &self.store {
            None => open(storage, None).await?,
            Some(store) => {
                let gone =
                    || ServerError::Other("the signing key is no longer beside the store".into());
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
            ServerError::Other(format!("cannot activate the configuration: {reason}"))
        })?;
        let agents =
            AgentRouter::start(runtime.clone(), config.router).await.map_err(|reason| {
                ServerError::Other(format!("cannot recover the invocations: {reason}"))
            })?;

        let node = Node {
            runtime: runtime.clone(),
            agents,
            credentials,
            metrics: self.metrics.clone(),
            limits,
        };
        Ok((
            Generation { digest, runtime, exporting: exporting.map(tokio::spawn) },
            Front::new(node, tls),
        ))
    }
}

impl Generation {
    /// Says whether all that was in flight recorded its reply.
    pub(super) async fn stop(self) -> bool {
        let Self { runtime, exporting, .. } = self;
        let is_drained = runtime.stop().await;
        drop(runtime);
        _ = timeout(FLUSH, OptionFuture::from(exporting)).await;
        is_drained
    }
}
