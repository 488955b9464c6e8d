//! Renews the leases of this node's invocations, and stops those that ended elsewhere.

use std::{collections::HashSet, sync::Arc};

use onceward_core::{
    Reads, Reason, Time,
    agents::{self, Invocation},
    record::Kind,
};
use tokio::time::sleep;

use super::{AgentRouter, flights::Entry};
use crate::{RecordQuery, records::PER_TRANSACTION, scheduler::POLL};

impl AgentRouter {
    /// On a store that no other node uses, whatever still runs is an orphan.
    pub(super) async fn recover(&self) -> Result<(), Reason> {
        let is_alone = self.runtime.store.is_exclusive() && !self.runtime.is_successor;
        if is_alone { self.close_all().await } else { Ok(()) }
    }

    pub(super) async fn keep(self: Arc<Self>) {
        while self.runtime.stopping.run_until_cancelled(sleep(POLL)).await.is_some() {
            // The store has logged any error, and the next round tries again.
            self.runtime.stopping.run_until_cancelled(self.tend()).await;
        }
    }

    async fn tend(&self) -> Result<(), Reason> {
        let now = self.runtime.now().await?;
        let mut flights = self.flights.all();
        self.stop_what_has_ended(&flights).await?;

        let left = |flight: &Entry| flight.lease_expires_at.since(now).duration();
        flights.retain(|flight| left(flight) < self.lease.duration() * 2 / 3);
        for batch in flights.chunks(PER_TRANSACTION as usize) {
            let keys = batch.iter().map(|flight| Invocation::key(&flight.tenant, flight.id));
            let lease = self.lease;
            self.runtime.apply(Reads::records(keys), move |it| agents::renew(&it, lease)).await?;
            batch.iter().for_each(|flight| self.flights.note_renewed(flight.id, now + lease));
        }
        Ok(())
    }

    /// An end on this node stops its children at once. This catches all others.
    async fn stop_what_has_ended(&self, flights: &[Entry]) -> Result<(), Reason> {
        let is_alone = self.runtime.store.is_exclusive();
        let watched = |flight: &Entry| {
            let parent = flight.parent.filter(|parent| !self.flights.has(*parent));
            parent.into_iter().chain((!is_alone).then_some(flight.id))
        };
        let keys =
            flights.iter().flat_map(|it| watched(it).map(|id| Invocation::key(&it.tenant, id)));
        let keys = Vec::from_iter(keys);
        if keys.is_empty() {
            return Ok(());
        }
        let stored = self.runtime.fetch(keys).await?;
        let ended = stored.all::<Invocation>().filter(|it| !it.is_running()).map(|it| it.id);
        let ended = HashSet::<_>::from_iter(ended);
        let over = flights.iter().filter(|flight| watched(flight).any(|id| ended.contains(&id)));
        over.for_each(|flight| flight.stop.cancel());
        Ok(())
    }

    async fn close_all(&self) -> Result<(), Reason> {
        let time = Time::from_unix_millis(i64::MAX);
        let (kind, due_by, limit) = (Invocation::KIND, Some(time), PER_TRANSACTION);
        loop {
            let query = RecordQuery { kind, due_by, limit, ..RecordQuery::default() };
            let due = self.runtime.store.records(query).await?;
            if due.0.is_empty() {
                return Ok(());
            }
            let keys = due.all::<Invocation>().map(|it| Invocation::key(&it.tenant, it.id));
            let close = move |snapshot| agents::close_orphans(&snapshot, time);
            self.runtime.apply(Reads::records(keys), close).await?;
        }
    }
}
