//! What clients say, and what they are told.

use onceward_core::{
    Code, Reason, Uuid,
    api::OperationView,
    operation::{Binding, Commit, Operation, Proposal},
    rules::Principal,
};

use super::{Auditor, Verdict};

impl Auditor {
    pub(crate) fn proposes(&mut self, agent: &Principal, proposal: &Proposal) {
        self.proposals.push((agent.clone(), proposal.clone()));
    }

    pub(crate) fn approves(&mut self, name: &str, operation: Uuid, shown: Binding) {
        self.approvals.push((name.into(), operation, shown));
    }

    pub(crate) fn rejects(&mut self, operation: Uuid) {
        self.rejections.insert(operation);
    }

    /// An operation is stored for the first time.
    pub(super) fn check_origin(&self, operation: &Operation) -> Verdict {
        let id = operation.id;
        let asked = self.proposals.iter().find(|(who, what)| is_as_asked(operation, who, what));
        ensure!(TheCallerNamesNothingTrusted, asked.is_some(), "its actor never proposed {id}");
        let twin = asked.and_then(|(who, what)| self.with_key(who, what)).map(|twin| twin.id);
        ensure!(RecoveryOnlyReads, twin.is_none(), "{id} has the same key as {twin:?}");
        Ok(())
    }

    pub(crate) fn acknowledged(
        &mut self,
        agent: &Principal,
        proposal: &Proposal,
        answer: Result<&OperationView, &Reason>,
    ) -> Verdict {
        let (key, stored) = (&proposal.idempotency_key, self.with_key(agent, proposal));
        let is_same = stored.map(|stored| is_as_asked(stored, agent, proposal));
        match answer {
            Ok(OperationView { operation: Operation { id, .. }, .. }) => {
                let is_stored = stored.is_some_and(|stored| stored.id == *id);
                ensure!(NothingAcknowledgedIsLost, is_stored, "{id} was acknowledged, not stored");
                ensure!(
                    TheCallerNamesNothingTrusted,
                    is_same == Some(true),
                    "{key} has two meanings"
                );
                self.acknowledged.insert(*id);
            }
            Err(reason) => {
                let is_conflict =
                    reason.code == Code::IdempotencyConflict && is_same == Some(false);
                let is_stale = reason.code == Code::StaleEpoch && agent.under.is_some();
                ensure!(
                    FirstTerminalOutcomeStands,
                    is_conflict || is_stale,
                    "{key} was turned away: {reason}"
                );
            }
        }
        Ok(())
    }

    /// What anyone is shown is a state that the operation really had.
    pub(crate) fn shown(&self, who: &Principal, view: &OperationView) -> Verdict {
        let Operation { id, tenant, state, head, .. } = &view.operation;
        ensure!(TheCallerNamesNothingTrusted, *tenant == who.tenant, "{who:?} was shown {id}");
        let stored = self.events.get(id).and_then(|events| events.get(..head.sequence as usize));
        let is_durable = stored == Some(&view.events)
            && view
                .events
                .last()
                .is_some_and(|last| last.data["state"] == serde_json::json!(state));
        ensure!(NothingAcknowledgedIsLost, is_durable, "{id} was shown as it was never stored");
        Ok(())
    }

    /// An admin was told that `grant` is revoked, and that only `in_flight` may still land.
    pub(crate) fn revoked(&mut self, grant: Uuid, in_flight: &[Uuid]) -> Verdict {
        self.revocations.insert(grant);
        for operation @ Operation { id, state, .. } in self.operations.values() {
            let may_land = state.commit == Commit::Unknown && self.is_under(operation, grant);
            let is_hidden = may_land && !in_flight.contains(id);
            ensure!(RevalidateAtTheClaim, !is_hidden, "revoking {grant} did not list {id}");
        }
        Ok(())
    }

    fn with_key(&self, agent: &Principal, proposal: &Proposal) -> Option<&Operation> {
        self.operations.values().find(|operation| has_key(operation, agent, proposal))
    }
}

fn has_key(operation: &Operation, agent: &Principal, proposal: &Proposal) -> bool {
    (&operation.tenant, &operation.actor, &operation.idempotency_key)
        == (&agent.tenant, &agent.name, &proposal.idempotency_key)
}

fn is_as_asked(operation: &Operation, agent: &Principal, proposal: &Proposal) -> bool {
    has_key(operation, agent, proposal)
        && (&operation.operation, &operation.target, &operation.input)
            == (&proposal.operation, &proposal.target, &proposal.input)
}
