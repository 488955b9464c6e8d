//! Sends, effects and verdicts, held to what the targets did.

use onceward_core::{
    Uuid, Writes,
    operation::{self, Attempt, Commit, Lifecycle, Observation, Operation, Reservation},
};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::{Auditor, Verdict, is_open, slot, takes_a_slot};
use crate::tests::simulation::{
    connection::evidence,
    targets::{Effect, Request, Targets, amount},
};

impl Auditor {
    /// The store has told `process` that `writes` are durable.
    pub(crate) fn confirmed(&mut self, process: Uuid, writes: &Writes) {
        for event in writes.events.iter().filter(|event| event.kind == "claimed") {
            let attempt = event.data["attempt"].as_str().unwrap().parse().unwrap();
            self.unspent_claims.insert(attempt, process);
        }
    }

    pub(crate) fn sends(&mut self, process: Uuid, attempt: &Attempt) -> Verdict {
        let id = attempt.id;
        let stored = self.attempt(id).map(|stored| &stored.request);
        ensure!(ClaimBeforeSend, stored.is_some(), "attempt {id} is sent with no durable claim");
        ensure!(ExactReview, stored == Some(&attempt.request), "attempt {id} is not as stored");
        ensure!(
            ClaimBeforeSend,
            self.unspent_claims.remove(&id) == Some(process),
            "attempt {id} is sent on a claim that is spent, unconfirmed or another node's"
        );
        Ok(())
    }

    pub(crate) fn heard_back(&mut self, ended: CancellationToken, attempt: Uuid) {
        self.replies.insert(attempt, ended);
    }

    /// Judges the targets' latest effect.
    pub(crate) fn took_effect(&self, targets: &Targets) -> Verdict {
        let Effect { operation: id, amount: applied, replaced, .. } =
            *targets.effects.last().unwrap();
        ensure!(RecoveryOnlyReads, targets.effects_of(id) == 1, "{id} took effect twice");
        ensure!(ClaimBeforeSend, self.operations.contains_key(&id), "{id} was never stored");
        let operation = &self.operations[&id];
        ensure!(ExactReview, applied == amount(operation), "{id} applied the amount {applied}");
        let command = operation.command.as_ref().filter(|_| operation.fences.is_none());
        if let Some((replaced, command)) = replaced.zip(command) {
            let as_planned = command.slot == replaced.uid.to_string()
                && command.plan.change.before == json!(replaced.value);
            ensure!(RevalidateAtTheClaim, as_planned, "{id} overwrote {replaced:?}");
        }
        self.check_fences_held(targets)?;
        check_verdict(operation, targets)
    }

    /// "No change" must not rest on a reading that an earlier holder of the slot has outdated.
    pub(super) fn check_no_change(&self, operation: &Operation, targets: &Targets) -> Verdict {
        let contradicts = |effect: &&Effect| {
            let writer = &self.operations[&effect.operation];
            effect.replaced.map(|object| object.uid.to_string()).as_ref() == slot(operation)
                && targets.is_current(effect.left)
                && effect.amount != amount(operation)
                && takes_a_slot(writer)
                && writer.vacated.is_none()
        };
        let (id, effect) = (operation.id, targets.effects.iter().find(contradicts));
        ensure!(
            OneWriterPerTarget,
            effect.is_none(),
            "{id} saw no change to make after {effect:?}"
        );
        Ok(())
    }

    /// Succeeds if the nodes have nothing left that they could do.
    pub(crate) fn at_rest(&self, targets: &Targets) -> Verdict {
        for (id, ended) in &self.replies {
            let is_kept = self.attempt(*id).is_some_and(|attempt| attempt.reply.is_some());
            ensure!(
                UnknownIsAnAnswer,
                is_kept || ended.is_cancelled(),
                "the reply to {id} was dropped"
            );
        }
        for operation @ Operation { id, state, .. } in self.operations.values() {
            if state.lifecycle == Lifecycle::Unknown {
                ensure!(
                    Liveness,
                    operation.next_check_at.is_some(),
                    "nobody will look at {id} again"
                );
                ensure!(Liveness, !could_settle(operation, targets), "{id} ignores its evidence");
                let is_fenced =
                    self.fence_of(*id, targets).is_some_and(|fence| fence.state.is_settled());
                ensure!(
                    Liveness,
                    !(is_fenced && is_open(operation)),
                    "{id} is fenced and keeps its slot"
                );
            } else {
                let is_done = state.is_settled() && state.observation != Observation::Pending;
                ensure!(Liveness, is_done, "{id} is still {state:?}");
            }
        }
        self.check_profiles_ended()
    }

    fn attempt(&self, id: Uuid) -> Option<&Attempt> {
        let mut attempts = self.operations.values().flat_map(|operation| &operation.attempts);
        attempts.find(|attempt| attempt.id == id)
    }
}

fn could_settle(operation: &Operation, targets: &Targets) -> bool {
    let attempts = &operation.attempts;
    let mut findings = attempts.iter().flat_map(Attempt::findings);
    findings.any(|finding| matches!(finding.verdict, operation::Verdict::Committed { .. }))
        || attempts.iter().all(|one| one.cannot_apply() || evidence(targets, one).is_some())
}

pub(super) fn check_verdict(operation: &Operation, targets: &Targets) -> Verdict {
    let Operation { id, state, attempts, .. } = operation;
    let is_dead = |one: &Attempt| targets.is_dead(one.id, &Request::parse(&one.request));
    let (is_true, reservation) = match state.commit {
        Commit::NotDispatched => (attempts.is_empty(), Reservation::None),
        _ if !operation.writes() => (state.lifecycle != Lifecycle::Unknown, Reservation::None),
        Commit::Committed => (targets.effects_of(*id) > 0, Reservation::Consumed),
        Commit::Rejected => (attempts.iter().all(is_dead), Reservation::Released),
        Commit::Unknown => (!state.is_settled(), Reservation::Reserved),
    };
    let fates = || Vec::from_iter(attempts.iter().map(|attempt| targets.fates.get(&attempt.id)));
    ensure!(UnknownIsAnAnswer, is_true, "wrong verdict: {id} is {state:?} after {:?}", fates());
    let reservation = if takes_a_slot(operation) { reservation } else { Reservation::None };
    ensure!(UnknownIsAnAnswer, state.reservation == reservation, "{id} is {state:?}");
    ensure!(
        UnknownIsAnAnswer,
        state.lifecycle != Lifecycle::Denied || attempts.is_empty(),
        "{id} was denied after its claim"
    );
    ensure!(
        UnknownIsAnAnswer,
        state.lifecycle != Lifecycle::Unknown || operation.reason.is_some(),
        "{id} does not say which evidence is missing"
    );
    Ok(())
}
