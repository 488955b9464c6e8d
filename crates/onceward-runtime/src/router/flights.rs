//! The invocations that this node is relaying.

use std::{collections::HashMap, sync::Arc};

use onceward_core::{Time, Uuid, agents::Invocation};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

#[derive(Clone, Default)]
pub(super) struct Flights(Arc<Mutex<HashMap<Uuid, Entry>>>);

#[derive(Clone)]
pub(super) struct Entry {
    pub(super) id: Uuid,
    pub(super) tenant: String,
    pub(super) parent: Option<Uuid>,
    pub(super) lease_expires_at: Time,
    /// Tells the relay to give up.
    pub(super) stop: CancellationToken,
    /// Its end is on record, so its children can tell why they are stopped.
    pub(super) over: CancellationToken,
}

/// Dropping it stops the invocation's children on this node.
pub(super) struct Flight {
    flights: Flights,
    pub(super) entry: Entry,
}

impl Flights {
    pub(super) fn begin(&self, invocation: &Invocation) -> Flight {
        let (mut all, parent) = (self.0.lock(), invocation.ancestors.last().copied());
        let stop = parent.and_then(|id| all.get(&id)).map(|parent| parent.over.child_token());
        let entry = Entry {
            id: invocation.id,
            tenant: invocation.tenant.clone(),
            parent,
            lease_expires_at: invocation.lease_expires_at,
            stop: stop.unwrap_or_default(),
            over: CancellationToken::new(),
        };
        all.insert(entry.id, entry.clone());
        Flight { flights: self.clone(), entry }
    }

    pub(super) fn stop(&self, id: Uuid) {
        self.0.lock().get(&id).inspect(|entry| entry.stop.cancel());
    }

    pub(super) fn has(&self, id: Uuid) -> bool {
        self.0.lock().contains_key(&id)
    }

    pub(super) fn all(&self) -> Vec<Entry> {
        self.0.lock().values().cloned().collect()
    }

    pub(super) fn note_renewed(&self, id: Uuid, until: Time) {
        self.0.lock().entry(id).and_modify(|entry| entry.lease_expires_at = until);
    }
}

impl Drop for Flight {
    fn drop(&mut self) {
        self.flights.0.lock().remove(&self.entry.id);
        self.entry.over.cancel();
    }
}
