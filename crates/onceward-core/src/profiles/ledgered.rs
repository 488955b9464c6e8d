//! The bookkeeping that every change to a task, session or mandate shares.

use serde_json::Value;
use uuid::Uuid;

use crate::{Snapshot, Time, Writes, grant::Grant, ledger::Head, record::Kind};

pub(super) trait Ledgered: Kind {
    fn id(&self) -> Uuid;
    fn head(&mut self) -> &mut Head;
}

/// A record and its grants, root first, being changed in one transaction.
pub(super) struct Edit<T> {
    pub(super) it: T,
    pub(super) now: Time,
    pub(super) chain: Vec<Grant>,
    pub(super) writes: Writes,
}

impl<T: Ledgered> Edit<T> {
    pub(super) fn of(record: &T, snapshot: &Snapshot) -> Self {
        let (now, chain) = (snapshot.now, snapshot.grants.clone());
        Self { it: record.clone(), now, chain, writes: Writes::default() }
    }

    /// Also issues `grant`, which joins the chain.
    pub(super) fn create(record: T, grant: Grant, snapshot: &Snapshot) -> Self {
        let mut edit = Self::of(&record, snapshot);
        grant.record_terms(edit.now, "issued", &mut edit.writes);
        edit.chain.append(&mut edit.writes.grants.clone());
        edit
    }

    pub(super) fn record(&mut self, kind: &str, by: Option<&str>, data: Value) {
        let (tenant, id) = (self.it.tenant().to_owned(), self.it.id());
        self.writes.events.push(self.it.head().append(&tenant, id, self.now, kind, by, data));
    }

    /// Ends its own grant, so that nothing chooses it again.
    pub(super) fn revoke_grant(&mut self, by: &str) {
        let Some(own) = self.chain.last().filter(|own| own.revocation.is_none()) else { return };
        self.writes.grants.retain(|written| written.id != own.id);
        own.clone().revoke(by, self.now, &mut self.writes);
    }

    pub(super) fn finish(mut self) -> (Writes, T) {
        self.writes.records.push(self.it.clone().into());
        (self.writes, self.it)
    }

    /// For a transaction that has other writes, none of them to these grants.
    pub(super) fn finish_into(self, all: &mut Writes) {
        let (Writes { records, grants, charged, refunded, events, .. }, _) = self.finish();
        all.records.extend(records);
        all.grants.extend(grants);
        all.charged.extend(charged);
        all.refunded.extend(refunded);
        all.events.extend(events);
    }
}
