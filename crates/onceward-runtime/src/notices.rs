//! Empties the outbox. Each channel has a worker of its own, so one that is down delays no other.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use async_trait::async_trait;
use onceward_core::{Reads, Reason, Time, notice::Notice, record::Kind};
use tokio::time::{sleep, timeout};

use crate::{RecordQuery, Runtime};

const BATCH: u32 = 32;
/// Finds the notices that time has made ready, and those of other nodes.
const POLL: Duration = Duration::from_secs(1);
const PATIENCE: Duration = Duration::from_secs(10);

/// Somewhere that people are told things.
#[async_trait]
pub trait Channel: Send + Sync {
    /// Succeeds only if the receiver took it. The error holds no credential.
    async fn deliver(&self, notice: &Notice, now: Time) -> Result<(), String>;
}

/// By tenant and name.
pub type Channels = BTreeMap<(String, String), Arc<dyn Channel>>;

impl Runtime {
    pub(crate) fn start_notifying(self: &Arc<Self>, channels: Channels) {
        for ((tenant, name), channel) in channels {
            self.tasks.spawn(self.clone().notify(tenant, Notice::outbox(&name), channel));
        }
    }

    async fn notify(self: Arc<Self>, tenant: String, outbox: String, channel: Arc<dyn Channel>) {
        let arrivals = self.folders.get((tenant.clone(), outbox.clone()));
        while !self.stopping.is_cancelled() {
            let arrived = arrivals.notified();
            // The store has logged any error of its own.
            match self.deliver_ready(&tenant, &outbox, channel.as_ref()).await {
                Ok(true) => _ = self.stopping.run_until_cancelled(timeout(POLL, arrived)).await,
                _ => _ = self.stopping.run_until_cancelled(sleep(POLL)).await,
            }
        }
    }

    /// Stops at the first failure, so that a receiver which is down or busy gets one request a second.
    async fn deliver_ready(
        &self,
        tenant: &str,
        outbox: &str,
        channel: &dyn Channel,
    ) -> Result<bool, Reason> {
        let snapshot = self.store.read(Reads::default()).await?;
        self.rules.check_active(snapshot.configuration)?;
        let query = RecordQuery {
            kind: Notice::KIND,
            tenant: Some(tenant.into()),
            folder: Some(outbox.into()),
            ready_by: Some(snapshot.now),
            limit: BATCH,
            ..RecordQuery::default()
        };
        for ready in self.store.records(query).await?.all::<Notice>() {
            if self.stopping.is_cancelled() {
                break;
            }
            let take = self.transact(ready.reads(), |_, snapshot| {
                let (writes, taken) = Notice::take(&snapshot);
                (writes, taken.map(|notice| (notice, snapshot.now)))
            });
            let Some((notice, now)) = take.await? else { continue };
            let delivered = timeout(PATIENCE, channel.deliver(&notice, now)).await;
            let delivered = delivered.unwrap_or_else(|_| Err(format!("no answer in {PATIENCE:?}")));
            let Notice { channel, topic, tries, .. } = &notice;
            if let Err(why) = &delivered {
                tracing::warn!(tenant, channel, %topic, tries, why, "a notification will be tried again");
            }
            let was_delivered = delivered.is_ok();
            self.transact(notice.reads(), move |rules, it| {
                (notice.conclude(rules, &it, was_delivered), ())
            })
            .await?;
            if !was_delivered {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
