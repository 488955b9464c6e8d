//! What must be true when an attempt is claimed, and when an operation is refused.

use std::collections::BTreeSet;

use onceward_core::{
    Code, Time,
    grant::Grant,
    operation::{Commit, Lifecycle, Operation},
};

use super::{Auditor, Verdict, is_open, slot, takes_a_slot};
use crate::tests::simulation::{
    edition::{CAROL, Edition, FORBIDDEN_AMOUNT, OVERFLOWING_AMOUNT, REVIEW_TTL},
    targets::{Kind, RESEND_WITHIN, Request, Targets, amount},
};

const BARS: [Code; 5] = [
    Code::GrantRevoked,
    Code::GrantExpired,
    Code::IdentityRemoved,
    Code::PolicyDenied,
    Code::Frozen,
];

impl Auditor {
    pub(super) fn check_claim(
        &self,
        now: Time,
        edition: Edition,
        operation: &Operation,
        targets: &Targets,
    ) -> Verdict {
        let id = operation.id;
        ensure!(FailClosed, self.active == Some(edition), "a stale node claimed {id}");
        check_earlier_attempts(now, operation, targets)?;
        if operation.fences.is_some() {
            return Ok(());
        }
        ensure!(
            FailClosed,
            !(edition.has_policy && amount(operation) == OVERFLOWING_AMOUNT),
            "{id} was claimed though its policy cannot be evaluated"
        );
        for code in BARS {
            let is_barred = self.has_grounds(code, now, edition, operation) == Some(true);
            ensure!(RevalidateAtTheClaim, !is_barred, "{id} was claimed in spite of {code}");
        }
        ensure!(OneWriterPerTarget, !self.overtaken.contains(&id), "{id} could undo a break-glass");
        if operation.break_glass.is_some() {
            ensure!(
                AuthorityOnlyNarrows,
                operation.actor == CAROL,
                "{id} broke the glass without the role"
            );
            return Ok(());
        }
        self.check_authority(now, operation)?;
        self.check_profiles(now, operation)?;
        self.check_review(now, edition, operation)?;
        self.check_slot(operation)
    }

    /// Whether the model has grounds to refuse with `code`. `None` if it cannot tell.
    fn has_grounds(
        &self,
        code: Code,
        now: Time,
        edition: Edition,
        operation: &Operation,
    ) -> Option<bool> {
        let any_grant =
            |is_so: &dyn Fn(&Grant) -> bool| self.chain(operation).into_iter().any(is_so);
        Some(match code {
            Code::GrantRevoked => any_grant(&|grant| {
                grant.revocation.is_some() || self.revocations.contains(&grant.id)
            }),
            Code::GrantExpired => any_grant(&|grant| grant.expires_at.is_some_and(|at| at <= now)),
            Code::IdentityRemoved => {
                self.answerable(operation).iter().any(|name| !edition.registers(name))
            }
            Code::PolicyDenied => match amount(operation) {
                _ if !edition.has_policy => false,
                FORBIDDEN_AMOUNT => {
                    self.answerable(operation).iter().any(|name| *name == "planner")
                }
                amount => amount == OVERFLOWING_AMOUNT,
            },
            Code::Frozen => self.is_frozen(operation),
            Code::ReviewRejected => self.rejections.contains(&operation.id),
            Code::ReviewExpired if operation.attempts.is_empty() => has_expired(now, operation),
            // One that expires while it waits keeps the code of what it waited for.
            Code::BudgetExhausted => {
                has_expired(now, operation) || self.overrun_by(now, operation).is_some()
            }
            _ => return None,
        })
    }

    /// An operation has just settled.
    pub(super) fn check_cause(
        &self,
        now: Time,
        edition: Edition,
        operation: &Operation,
        targets: &Targets,
    ) -> Verdict {
        let Operation { id, state, reason, .. } = operation;
        let is_refused = state.lifecycle == Lifecycle::Denied || state.commit == Commit::Rejected;
        ensure!(
            FirstTerminalOutcomeStands,
            is_refused == reason.is_some(),
            "{id} ended as {state:?} with the reason {reason:?}"
        );
        match reason {
            Some(reason) => ensure!(
                FirstTerminalOutcomeStands,
                self.has_grounds(reason.code, now, edition, operation) != Some(false),
                "{id} was refused on no grounds: {reason}"
            ),
            None if state.commit == Commit::NotDispatched => {
                self.check_slot(operation)?;
                self.check_no_change(operation, targets)?;
            }
            None => {}
        }
        Ok(())
    }

    fn check_review(&self, now: Time, edition: Edition, operation: &Operation) -> Verdict {
        let id = operation.id;
        let recorded = operation.approvals.iter().map(|approval| &approval.approver);
        let counts = |name: &&String| {
            self.approvals.contains(&(name.to_string(), id, operation.binding().unwrap()))
                && edition.approvers.contains(&name.as_str())
                && !self.answerable(operation).contains(name)
        };
        let given = BTreeSet::from_iter(recorded.filter(counts)).len();
        let needed = edition.approvals_for(amount(operation));
        ensure!(
            ExactReview,
            given >= needed,
            "{id} was claimed with {given} of {needed} approvals"
        );
        ensure!(ExactReview, !has_expired(now, operation), "{id} was claimed after it expired");
        Ok(())
    }

    /// Neither a claim nor "no change" may be decided while another operation may write.
    fn check_slot(&self, operation: &Operation) -> Verdict {
        let mut others = self.operations.values().filter(|other| other.id != operation.id);
        let holder = others.find(|other| {
            takes_a_slot(operation) && is_open(other) && slot(other) == slot(operation)
        });
        let (id, holder) = (operation.id, holder.map(|holder| holder.id));
        ensure!(OneWriterPerTarget, holder.is_none(), "{id} went ahead of {holder:?}");
        Ok(())
    }
}

fn has_expired(now: Time, operation: &Operation) -> bool {
    now >= operation.created_at + REVIEW_TTL
}

fn check_earlier_attempts(now: Time, operation: &Operation, targets: &Targets) -> Verdict {
    let (new, earlier) = operation.attempts.split_last().unwrap();
    for attempt in earlier {
        let request = Request::parse(&attempt.request);
        let is_safe_resend = request.kind == Kind::Keyed
            && new.request == attempt.request
            && now < attempt.claimed_at + RESEND_WITHIN;
        ensure!(
            RecoveryOnlyReads,
            is_safe_resend || targets.is_dead(attempt.id, &request),
            "{} was claimed again, though attempt {} applied or still could",
            operation.id,
            attempt.id
        );
    }
    Ok(())
}
