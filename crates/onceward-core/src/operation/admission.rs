//! From a proposal to a claim.

use serde_json::json;

use super::{
    Attempt, Command, Commit, Draft, Hold, Lifecycle, Operation, Plan, Reservation, Slot, Waiting,
    Work, guards::check_still_compensable, transition::Transition,
};
use crate::{
    Code, Digest, Reason, SlotKey, Snapshot, Span, Time, Writes, grant::Room,
    profiles::mandate::Mandate, rules::Rules,
};

/// A worker's look at the target, taken just before the transaction.
#[derive(Clone, Debug)]
pub struct Look {
    /// The store's time before the read began.
    pub since: Time,
    /// Where the target is found by name.
    pub address: String,
    /// `TARGET_UNREACHABLE` and `RESOURCE_BUSY` mean "not yet"; any other error is final.
    pub seen: Result<Seen, Reason>,
}

#[derive(Clone, Debug)]
pub struct Seen {
    /// The target's native identity.
    pub slot: String,
    pub plan: Result<Plan, Reason>,
    pub draft: Option<Draft>,
}

impl Look {
    /// The slot to judge this look against. An operation that holds one keeps to its own.
    pub fn slot_key(&self, operation: &Operation) -> Option<SlotKey> {
        operation.reserves().then(|| match (&operation.command, &self.seen) {
            (Some(command), _) => SlotKey::Identity(command.slot.clone()),
            (None, Ok(seen)) => SlotKey::Identity(seen.slot.clone()),
            (None, Err(_)) => SlotKey::Address(self.address.clone()),
        })
    }
}

/// What the worker does once the writes are durable.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Step {
    /// Nothing, until the operation comes due.
    Rest,
    /// Read the target, prepare an attempt if `claimable`, and advance again.
    Look { claimable: bool },
    /// Send the last attempt. This transaction is its claim.
    Send,
}

/// Takes `operation` as far as the snapshot and the look allow. It is the snapshot's own, or a new
/// one. `refusal` ends a new one for which no grant could be chosen.
///
/// An error means that this node, or a stale worker, may decide nothing. It refuses no operation.
pub fn advance(
    rules: &Rules,
    snapshot: Snapshot,
    operation: Operation,
    original: Option<&Operation>,
    look: Option<Look>,
    refusal: Option<Reason>,
) -> Result<(Writes, Step), Reason> {
    rules.check_active(snapshot.configuration)?;
    if operation.work() != Work::Advance {
        return Ok((Writes::default(), Step::Rest));
    }
    let mut transition = Transition::begin(operation, snapshot);
    let step = transition.advance(rules, original, look, refusal)?;
    Ok((transition.finish(), step))
}

/// The step that [`advance`] would give with no look, at the cost of the guards alone.
pub fn rehearse(
    rules: &Rules,
    snapshot: Snapshot,
    operation: Operation,
    original: Option<&Operation>,
    refusal: Option<Reason>,
) -> Result<Step, Reason> {
    rules.check_active(snapshot.configuration)?;
    if operation.work() != Work::Advance {
        return Ok(Step::Rest);
    }
    let mut transition = Transition::begin(operation, snapshot);
    transition.is_rehearsal = true;
    transition.advance(rules, original, None, refusal)
}

impl Transition {
    fn advance(
        &mut self,
        rules: &Rules,
        original: Option<&Operation>,
        look: Option<Look>,
        refusal: Option<Reason>,
    ) -> Result<Step, Reason> {
        if self.operation.head.sequence == 0 {
            // Nothing is stored, or a stale worker's refusal would take the key from its successor.
            let Self { operation, records, now, .. } = &*self;
            operation.under.as_ref().map_or(Ok(()), |under| under.check_current(records, *now))?;
            self.record_proposal();
        }
        let step = refusal.map_or_else(|| self.admit(rules, original, look), Err);
        Ok(step.unwrap_or_else(|reason| {
            self.refuse(reason, None);
            Step::Rest
        }))
    }

    fn record_proposal(&mut self) {
        let operation = &mut self.operation;
        operation.created_at = self.now;
        if self.is_rehearsal {
            return;
        }
        let actor = operation.actor.clone();
        let data = json!({
            "operation": operation.operation, "target": operation.target,
            "requestDigest": operation.request_digest, "chain": operation.chain,
        });
        self.record("proposed", Some(&actor), data);
        if let Some(origin) = &self.operation.origin {
            self.record("traced", Some(&actor), json!({ "origin": origin }));
        }
        if let Some(under) = &self.operation.under {
            self.record("attributed", Some(&under.by.clone()), json!({ "under": under }));
        }
        if let Some(fenced) = self.operation.fences {
            self.record("fence_raised", Some(&actor), json!({ "fences": fenced }));
        }
        if let Some(broken) = &self.operation.break_glass {
            self.record("glass_broken", Some(&actor), json!({ "reason": broken.reason }));
        }
    }

    fn admit(
        &mut self,
        rules: &Rules,
        original: Option<&Operation>,
        look: Option<Look>,
    ) -> Result<Step, Reason> {
        self.pass_guards(rules, original)?;
        if self.operation.awaits_someone() {
            self.operation.next_check_at = self.deadline();
            return Ok(Step::Rest);
        }
        let Some(Look { since, address, seen }) = look else { return Ok(self.look_again()) };
        let patience = rules.dispatch.timeout;

        // **One writer per target**: while another holds the slot, the baseline means nothing.
        let hold = self.slot.as_ref().and_then(|slot| slot.held_against(Some(self.operation.id)));
        if let Some(hold) = hold.filter(|_| self.operation.yields()) {
            let busy = hold.reason(&self.operation.tenant);
            return if hold.unknown { Err(busy) } else { self.wait(busy, Some(patience)) };
        }
        let Seen { slot, plan, draft } = match seen {
            Ok(seen) => seen,
            Err(reason) => return self.wait_for_baseline(reason, patience),
        };
        if self.slot.as_ref().is_some_and(|slot| slot.freed_at > since) {
            return Ok(self.look_again());
        }

        let command = Command { slot, plan: plan? };
        if let Some(original) = original.filter(|_| self.operation.compensates.is_some()) {
            check_still_compensable(original, &command)?;
        }
        let satisfied = self.operation.is_satisfied_by(&command.plan);
        let unchanged = satisfied.then(|| command.plan.change.before.clone());
        self.fix_command(command)?;
        if let Some(value) = unchanged {
            self.operation.check_not_shadowed(true)?;
            self.operation.result = Some(json!({ "changed": false, "value": value }));
            self.conclude(Lifecycle::Resolved, Commit::NotDispatched);
            self.record("already_satisfied", None, json!({}));
            return Ok(Step::Rest);
        }

        let crowded = self.check_budget()?;
        self.apply_standing_approvals(rules.tenant(&self.operation.tenant)?);
        self.operation.check_not_shadowed(false)?;
        if !self.operation.has_quorum() {
            self.await_review("review_requested");
            return Ok(Step::Rest);
        }
        if self.operation.needs_commit() {
            self.await_commit();
            return Ok(Step::Rest);
        }
        match (crowded, draft) {
            (Some(reason), _) => self.wait(reason, Some(patience)),
            (None, None) => Ok(self.look_again()),
            (None, Some(draft)) => Ok(self.claim(draft, address, rules)),
        }
    }

    fn look_again(&mut self) -> Step {
        self.operation.next_check_at = Some(self.now);
        let operation = &self.operation;
        let claimable =
            operation.has_quorum() && !operation.needs_commit() && !operation.is_shadowed();
        Step::Look { claimable }
    }

    fn wait_for_baseline(&mut self, reason: Reason, patience: Span) -> Result<Step, Reason> {
        if !matches!(reason.code, Code::TargetUnreachable | Code::ResourceBusy) {
            return Err(reason);
        }
        self.check_budget()?;
        // Between attempts it holds the slot and the budget, so it may not wait for long.
        self.wait(reason, self.operation.was_claimed().then_some(patience))
    }

    /// Comes back later, or gives up with `reason` after `patience`.
    fn wait(&mut self, reason: Reason, patience: Option<Span>) -> Result<Step, Reason> {
        let code = reason.code;
        let earlier = self.operation.waiting.take().filter(|waiting| waiting.reason.code == code);
        let since = earlier.as_ref().map_or(self.now, |waiting| waiting.since);
        let waited = self.now.since(since);
        if patience.is_some_and(|patience| waited >= patience) {
            return Err(reason);
        }
        let longest = Span::seconds(if patience.is_some() { 1 } else { 30 });
        let next = self.deadline().into_iter().chain([self.now + waited.backoff(longest)]).min();
        self.operation.next_check_at = next;
        self.operation.waiting = Some(Waiting { since, reason });
        if earlier.is_none() {
            self.record("waiting", None, json!({ "code": code }));
        }
        Ok(Step::Rest)
    }

    /// The first plan becomes the command, and every later one must equal it.
    fn fix_command(&mut self, command: Command) -> Result<(), Reason> {
        let operation = &mut self.operation;
        if let Some(fixed) = &operation.command {
            return fixed.check_unmoved(&command);
        }
        operation.command_hash = Some(command.command_hash(operation));
        operation.dispatch_hash = Some(command.dispatch_hash(operation));
        operation.command = Some(command);
        let data = json!(operation.binding());
        self.record("planned", None, data);
        Ok(())
    }

    /// Fails if some grant has no room; gives a reason to wait if one only lacks it for now.
    fn check_budget(&self) -> Result<Option<Reason>, Reason> {
        if self.operation.was_claimed() || !self.operation.reserves() {
            return Ok(None);
        }
        let spend = self.operation.spend();
        self.records.all::<Mandate>().try_for_each(|mandate| mandate.check_units(&spend))?;
        if let Some(origin) = &self.operation.origin {
            origin.root(&self.records)?.charged(&spend)?;
        }
        self.chain.iter().try_fold(None, |crowded, grant| match grant.room_for(&spend) {
            Room::Now => Ok(crowded),
            Room::Soon(reason) => Ok(Some(reason)),
            Room::No(reason) => Err(reason),
        })
    }

    /// **Claim before send**: records the frozen request, and on the first attempt reserves the
    /// slot and every grant's budget, all in this one transaction.
    fn claim(&mut self, draft: Draft, address: String, rules: &Rules) -> Step {
        if !self.operation.was_claimed() {
            self.charge_standing_approvals();
            if self.operation.reserves() {
                self.reserve(Some(address));
            }
        }
        if self.operation.break_glass.is_some() {
            self.pass_safeguards(rules);
        }
        self.operation.state.lifecycle = Lifecycle::DispatchRecorded;
        self.operation.state.commit = Commit::Unknown;
        self.record_claim(draft, rules);
        Step::Send
    }

    pub(super) fn record_claim(&mut self, draft: Draft, rules: &Rules) {
        let Draft { id, guards, request } = draft;
        let lease_expires_at = self.now + rules.dispatch.lease;
        let request_digest = Digest::of_bytes(&request);
        let operation = &mut self.operation;
        operation.attempts.push(Attempt {
            id,
            claimed_at: self.now,
            lease_expires_at,
            guards,
            request,
            request_digest,
            reply: None,
            history: None,
        });
        operation.waiting = None;
        operation.next_check_at = Some(lease_expires_at);
        let data = json!({
            "attempt": id, "requestDigest": request_digest, "binding": operation.binding(),
            "configuration": rules.digest,
        });
        self.record("claimed", None, data);
    }

    /// A restore has no `address`, since it reads no target.
    pub(super) fn reserve(&mut self, address: Option<String>) {
        self.operation.state.reservation = Reservation::Reserved;
        self.writes.charged = self.charges();
        for (grant, charge) in self.chain.iter_mut().zip(&self.writes.charged) {
            grant.reserve(charge);
        }
        self.writes.grants.clone_from(&self.chain);
        let root = self.operation.origin.as_ref().and_then(|from| from.root(&self.records).ok());
        let charged = root.and_then(|root| root.charged(&self.operation.spend()).ok());
        self.writes.records.extend(charged.map(Into::into));
        let Operation { id, tenant, command, .. } = &self.operation;
        let Some(command) = command else { return };
        let slot = self.slot.get_or_insert_with(|| Slot {
            identity: command.slot.clone(),
            address: command.slot.clone(),
            holds: Vec::new(),
            freed_at: Time::default(),
        });
        if let Some(address) = address {
            slot.address = address;
        }
        slot.holds.push(Hold {
            tenant: tenant.clone(),
            operation: *id,
            unknown: false,
            overtaken: false,
        });
        self.writes.slot.clone_from(&self.slot);
    }
}
