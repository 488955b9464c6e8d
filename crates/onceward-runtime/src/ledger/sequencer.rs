//! Adds events to their tenants' logs, in batches and off the hot path.
//!
//! An event waits for as long as its row has no index, so none is skipped however its transaction
//! was ordered among others. Any number of nodes may sequence: a batch is stored only if the log
//! still ends at the checkpoint that the batch was built on.

use std::{collections::HashMap, sync::Arc, time::Duration};

use onceward_core::{Reason, Span, Time};
use onceward_evidence::log::{Checkpoint, leaf_hash};
use tokio::time::{sleep, timeout};

use super::{Extension, Unlogged, tip::Tip};
use crate::Runtime;

/// Few enough that SQLite's one writer is soon free again.
const BATCH: u32 = 512;
/// How long events gather, so that many share a commit and a signature.
const GATHER: Duration = Duration::from_secs(1);
/// A node is woken by its own events. This finds those of a node that died.
const SWEEP: Duration = Duration::from_secs(30);

impl Runtime {
    pub(crate) async fn sequence(self: Arc<Self>) {
        let mut failures = HashMap::new();
        // This signs each log over to this node's key, so that the last one can be withdrawn.
        let take_over = async {
            for tenant in self.rules.tenants.keys() {
                if matches!(self.store.log().checkpoint(tenant).await, Ok(Some(_))) {
                    report(&mut failures, tenant, self.log_batch(tenant).await.err());
                }
            }
        };
        self.stopping.run_until_cancelled(take_over).await;
        let keep_up = async {
            loop {
                sleep(GATHER).await;
                while self.log_round(&mut failures).await {}
                _ = timeout(SWEEP, self.events_stored.notified()).await;
            }
        };
        self.stopping.run_until_cancelled(keep_up).await;
    }

    /// Gives each tenant one batch, so that none starves, and says whether to go on at once.
    async fn log_round(&self, failures: &mut HashMap<String, Reason>) -> bool {
        let behind = self.store.log().tenants_behind().await;
        let behind = behind.inspect_err(|error| tracing::warn!(%error, "cannot extend the logs"));
        let mut more = false;
        for tenant in behind.unwrap_or_default() {
            let batch = self.log_batch(&tenant).await;
            more |= matches!(batch, Ok(Batch::Full));
            report(failures, &tenant, batch.err());
        }
        more
    }

    /// Returns once the log holds every event that was stored before the call.
    pub(super) async fn catch_up(&self, tenant: &str) -> Result<(), Reason> {
        while self.log_batch(tenant).await? != Batch::Last {}
        Ok(())
    }

    async fn log_batch(&self, tenant: &str) -> Result<Batch, Reason> {
        let turn = self.sequencing.get(tenant.into());
        let _turn = turn.lock().await;
        // In this order: events that another node logs in between must fail the extension.
        let tip = self.tip(tenant).await?;
        let events = self.store.log().unlogged(tenant, BATCH).await?;
        let batch = if events.len() < BATCH as usize { Batch::Last } else { Batch::Full };
        if events.is_empty() && tip.is_signed_here {
            return Ok(batch);
        }
        let stored = self.extend(tip, in_order_of_time(events)).await?;
        Ok(if stored { batch } else { Batch::Overtaken })
    }

    async fn extend(&self, mut tip: Tip, events: Vec<Unlogged>) -> Result<bool, Reason> {
        let first = tip.tree.size();
        let filled = events.iter().flat_map(|event| tip.tree.push(leaf_hash(event.hash)));
        let mut tiles = Vec::from_iter(filled);
        let checkpoint = tip.checkpoint()?.sign(&self.signing_key);
        tiles.extend(tip.tree.grown_since(first));
        let extension = Extension { after: tip.stored, checkpoint, first, events, tiles };
        Ok(self.store.log().extend(&tip.origin.tenant, extension).await?)
    }

    /// For a store that was restored from a backup, whose log would otherwise contradict the
    /// checkpoints signed since. The new log begins with the old one's entries, in their order,
    /// and goes on with every other event that survived. Its checkpoint comes back.
    pub async fn start_new_log(&self, tenant: &str) -> Result<Checkpoint, Reason> {
        loop {
            // The backup may be older than every key that is still trusted.
            let mut tip = self.unverified_tip(tenant).await?;
            let now = self.now().await?;
            let at = tip.origin.restored_at.map_or(now, |last| now.max(last + Span::millis(1)));
            tip.origin.restored_at = Some(at);
            if self.extend(tip, Vec::new()).await? {
                self.catch_up(tenant).await?;
                return self.tip(tenant).await?.checkpoint();
            }
        }
    }
}

#[derive(PartialEq)]
enum Batch {
    Last,
    Full,
    /// Another node extended the log first.
    Overtaken,
}

/// Each chain keeps its own order, even if the clock was set back in the middle of it.
fn in_order_of_time(mut events: Vec<Unlogged>) -> Vec<Unlogged> {
    for chain in events.chunk_by_mut(|one, next| one.subject == next.subject) {
        let mut latest = Time::default();
        for event in chain {
            latest = latest.max(event.at);
            event.at = latest;
        }
    }
    events.sort_by_key(|event| event.at);
    events
}

/// Says each failure once, and not again on every round.
fn report(failures: &mut HashMap<String, Reason>, tenant: &str, failure: Option<Reason>) {
    let before = failures.remove(tenant);
    let Some(reason) = failure else { return };
    if before.as_ref() != Some(&reason) {
        tracing::error!(tenant, %reason, "cannot extend the log");
    }
    failures.insert(tenant.into(), reason);
}
