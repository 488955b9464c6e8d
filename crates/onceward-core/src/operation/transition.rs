//! The bookkeeping that every change to an operation shares.

use serde_json::{Value, json};
use uuid::Uuid;

use super::{Commit, Lifecycle, Operation, Reservation, Slot, Work};
use crate::{
    Reason, Snapshot, Time, Writes,
    freeze::Freeze,
    grant::{Charge, Grant},
    profiles::mandate::Mandate,
    record::Records,
    rules::{Principal, Rules},
};

/// An operation, its grants and its slot, being changed in one transaction.
pub(super) struct Transition {
    pub(super) now: Time,
    pub(super) freezes: Vec<Freeze>,
    pub(super) operation: Operation,
    pub(super) records: Records,
    pub(super) chain: Vec<Grant>,
    pub(super) slot: Option<Slot>,
    pub(super) compensations: Vec<Uuid>,
    pub(super) writes: Writes,
    /// Whether nothing of it will be stored, so that no event need be made.
    pub(super) is_rehearsal: bool,
    stored: Option<Operation>,
}

impl Transition {
    pub(super) fn begin(operation: Operation, snapshot: Snapshot) -> Self {
        let Snapshot { now, freezes, records, grants: chain, slot, compensations, .. } = snapshot;
        let (writes, stored) = (Writes::default(), snapshot.operation);
        Self {
            now,
            freezes,
            operation,
            records,
            chain,
            slot,
            compensations,
            writes,
            is_rehearsal: false,
            stored,
        }
    }

    /// Begins on the stored operation, if the caller may see it and this node may decide.
    pub(super) fn for_caller(
        rules: &Rules,
        snapshot: Snapshot,
        caller: &Principal,
    ) -> Result<Self, Reason> {
        rules.check_active(snapshot.configuration)?;
        Ok(Self::begin(Operation::visible(snapshot.operation.clone(), caller, rules)?, snapshot))
    }

    /// Changes the stored operation, if there is one.
    pub(super) fn on_stored(snapshot: Snapshot, change: impl FnOnce(&mut Self)) -> Writes {
        let Some(operation) = snapshot.operation.clone() else { return Writes::default() };
        let mut transition = Self::begin(operation, snapshot);
        change(&mut transition);
        transition.finish()
    }

    pub(super) fn finish(mut self) -> Writes {
        if self.operation.work() == Work::Nothing {
            self.operation.next_check_at = None;
        }
        for mandate in self.records.all::<Mandate>() {
            mandate.witness(self.stored.as_ref(), &self.operation, self.now, &mut self.writes);
        }
        let changed = self.stored.as_ref() != Some(&self.operation);
        Writes { operation: changed.then_some(self.operation), ..self.writes }
    }

    /// Appends an event that carries the five dimensions as they now stand.
    pub(super) fn record(&mut self, kind: &str, by: Option<&str>, mut data: Value) {
        if self.is_rehearsal {
            return;
        }
        let operation = &mut self.operation;
        if let Some(fields) = data.as_object_mut() {
            fields.insert("state".into(), json!(operation.state));
        }
        operation.updated_at = self.now;
        let Operation { head, tenant, id, .. } = operation;
        self.writes.events.push(head.append(tenant, *id, self.now, kind, by, data));
    }

    /// Ends an operation that cannot go on. **Unknown is an answer**: once claimed it is never
    /// DENIED, and callers get here only with proof against every attempt.
    pub(super) fn refuse(&mut self, reason: Reason, by: Option<&str>) {
        let data = json!({ "code": reason.code });
        self.operation.reason = Some(reason);
        if self.operation.was_claimed() {
            self.close_reservation(Reservation::Released);
            self.conclude(Lifecycle::Resolved, Commit::Rejected);
            self.record("rejected", by, data);
        } else {
            self.conclude(Lifecycle::Denied, Commit::NotDispatched);
            self.record("denied", by, data);
        }
    }

    pub(super) fn conclude(&mut self, lifecycle: Lifecycle, commit: Commit) {
        let operation = &mut self.operation;
        operation.state.lifecycle = lifecycle;
        operation.state.commit = commit;
        operation.settled_at = Some(self.now);
        operation.next_check_at = None;
        operation.waiting = None;
    }

    /// What the operation costs each grant in its chain, dated at its first claim.
    pub(super) fn charges(&self) -> Vec<Charge> {
        let operation = &self.operation;
        let at = operation.attempts.first().map_or(self.now, |attempt| attempt.claimed_at);
        let charge = |grant: &Grant| Charge {
            grant: grant.id,
            operation: operation.id,
            at,
            spend: operation.spend(),
            is_fee: false,
        };
        self.chain.iter().map(charge).collect()
    }

    /// Frees the slot and the concurrency count, and keeps or returns the budget.
    pub(super) fn close_reservation(&mut self, outcome: Reservation) {
        if !self.operation.reserves() {
            return;
        }
        if outcome == Reservation::Released {
            self.writes.refunded = self.charges();
            for (grant, charge) in self.chain.iter_mut().zip(&self.writes.refunded) {
                grant.refund(charge);
            }
            self.writes.grants.clone_from(&self.chain);
        }
        if self.operation.vacated.is_none() {
            self.let_go();
        }
        self.operation.state.reservation = outcome;
    }

    /// Gives up its place in the concurrency count and its own hold on the slot, and no other's.
    pub(super) fn let_go(&mut self) {
        let (id, now) = (self.operation.id, self.now);
        let was_unknown = self.operation.state.lifecycle == Lifecycle::Unknown;
        self.chain.iter_mut().for_each(|grant| grant.settle_one(was_unknown));
        self.writes.grants.clone_from(&self.chain);
        self.change_own_slot(|slot| {
            slot.holds.retain(|hold| hold.operation != id);
            slot.freed_at = now;
        });
    }

    /// Changes the slot, if this operation holds it.
    pub(super) fn change_own_slot(&mut self, change: impl FnOnce(&mut Slot)) {
        let is_held =
            |slot: &&mut Slot| slot.holds.iter().any(|h| h.operation == self.operation.id);
        if let Some(slot) = self.slot.as_mut().filter(is_held) {
            change(slot);
            self.writes.slot.clone_from(&self.slot);
        }
    }
}
