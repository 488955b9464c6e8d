//! The one list of guards. It runs on proposal, on approval and, to **revalidate at the claim**,
//! inside the claim's own transaction.

use serde_json::json;

use super::{Command, Commit, Enrolled, Operation, break_glass, transition::Transition};
use crate::{
    Code, Reason,
    grant::check_live,
    profiles,
    rules::{Compensation, Effect, Enrollment, OperationType, Rules, Tenant},
    scope::{Compensates, Scope},
};

impl Transition {
    /// `original` is the operation that this one claims to compensate or fence, if that exists.
    pub(super) fn pass_guards(
        &mut self,
        rules: &Rules,
        original: Option<&Operation>,
    ) -> Result<(), Reason> {
        let tenant = rules.tenant(&self.operation.tenant)?;
        if self.operation.fences.is_some() {
            return self.check_fence(tenant, original).and_then(|()| self.check_expiry());
        }
        let kind = tenant.types.get(&self.operation.operation);
        let kind = kind.map_err(|why| Code::OutOfScope.because(why))?;
        if kind.behavior != self.operation.behavior {
            return Err(Code::StaleBaseline.because("its type was redefined after the proposal"));
        }
        if let Some(origin) = &self.operation.origin {
            origin.check_stands(&self.records, tenant)?;
        }
        let by_mandates = profiles::admit(&self.operation, kind, &self.records, tenant, self.now)?;
        let is_emergency = self.operation.break_glass.is_some();
        match is_emergency {
            true => break_glass::check_role(&self.operation.actor, tenant)?,
            false => self.check_grants(tenant, kind)?,
        }
        let (name, enrollment) = self.check_enrollment(tenant, kind)?;
        let compensation = kind.compensation.as_ref();
        let original = compensation.map(|rule| self.check_original(rule, original)).transpose()?;
        let by_policy = self.consult_policy(tenant, name)?;
        self.check_expiry()?;
        self.check_freezes(rules)?;
        self.check_not_overtaken()?;
        if is_emergency {
            return Ok(());
        }
        if let Some(original) = original {
            self.check_relationship(original, name, enrollment)?;
        }
        let Operation { target, input, policy, .. } = &self.operation;
        let required =
            enrollment.approvals.required(kind, target, input).max(by_policy).max(by_mandates);
        self.stage(enrollment.staging, policy.as_ref().is_some_and(|ruling| ruling.staged));
        self.require_review(required, enrollment.approvers.as_ref(), tenant)
    }

    fn check_freezes(&self, rules: &Rules) -> Result<(), Reason> {
        let operation = &self.operation;
        let mut covering = self.freezes.iter().filter(|freeze| freeze.covers(operation, rules));
        let freeze = covering.find(|freeze| !operation.passes(freeze));
        freeze.map_or(Ok(()), |freeze| Err(freeze.refusal(&operation.tenant)))
    }

    fn check_grants(&self, tenant: &Tenant, kind: &OperationType) -> Result<(), Reason> {
        let operation = &self.operation;
        let whole = self.chain.len() == operation.chain.len();
        let held = self.chain.last().is_some_and(|grant| {
            grant.holder == operation.actor && grant.tenant == operation.tenant
        });
        if !(whole && held) {
            return Err(Code::OutOfScope.because("you hold no grant with that id"));
        }
        check_live(&self.chain, tenant, self.now)?;
        self.chain.iter().rev().try_for_each(|grant| {
            self.check_scope(&grant.terms.scope, kind, || format!("grant {}", grant.id))
        })
    }

    fn check_enrollment<'a>(
        &mut self,
        tenant: &'a Tenant,
        kind: &OperationType,
    ) -> Result<(&'a str, &'a Enrollment), Reason> {
        let Some((name, enrollment)) = tenant.enrollment(&kind.name, &self.operation.target) else {
            let message = format!("no enrollment covers {} on this target", kind.name);
            return Err(Code::OutOfScope.because(message));
        };
        let operation = &mut self.operation;
        let emergency = operation.break_glass.as_ref().map(|_| break_glass::LIFETIME);
        let lifetime = emergency.unwrap_or(enrollment.review_ttl);
        operation.expires_at.get_or_insert(operation.created_at + lifetime);
        // After the claim these stay as they were charged.
        if !operation.was_claimed() {
            let spends = kind.spend(&operation.input);
            let mut spends = spends.map_err(|why| Code::OutOfScope.because(why.to_string()))?;
            for (name, amount) in &enrollment.spends {
                let total = spends.entry(name.clone()).or_default();
                *total = total.saturating_add(*amount);
            }
            operation.enrollment = Some(Enrolled {
                name: name.clone(),
                owner: enrollment.owner.clone(),
                assumptions: enrollment.assumptions.clone(),
                spends,
                observe_for: enrollment.observe_for,
                repeat_window: enrollment.repeat_window,
                shadow: enrollment.shadow,
            });
        } else if enrollment.shadow {
            let message = "its enrollment is now in shadow mode, so no further attempt was made";
            return Err(Code::Shadowed.because(message));
        }
        self.check_scope(&enrollment.scope, kind, || format!("enrollment {name}"))?;
        Ok((name, enrollment))
    }

    fn check_scope(
        &self,
        scope: &Scope,
        kind: &OperationType,
        whose: impl FnOnce() -> String,
    ) -> Result<(), Reason> {
        let admitted = scope.admits(kind, &self.operation.target, &self.operation.input);
        admitted.map_err(|why| Code::OutOfScope.because(format!("{} {why}", whose())))
    }

    fn check_original<'a>(
        &self,
        compensation: &Compensation,
        original: Option<&'a Operation>,
    ) -> Result<&'a Operation, Reason> {
        let operation = &self.operation;
        let Some(original) = original.filter(|original| original.tenant == operation.tenant) else {
            let message = "compensatesOperationId names no operation of this tenant";
            return Err(Code::InvalidCompensation.because(message));
        };
        let replaced = original.command.as_ref().map(|command| &command.plan.change.before);
        let restored = compensation.value_field.as_ref().map(|field| operation.input.get(field));
        let rival = self.compensations.iter().find(|id| **id != operation.id);
        let flaw = if original.purged_at.is_some() {
            "is older than the retention period, and what it replaced is no longer known".into()
        } else if !compensation.undoes.contains(&original.operation) {
            format!("is not of a type that {} compensates", operation.operation)
        } else if original.target != operation.target {
            "had another target".into()
        } else if original.state.commit != Commit::Committed {
            format!("is not committed: its commit is {}", original.state.commit)
        } else if let Some(rival) = rival.filter(|_| restored.is_none()) {
            format!("is already compensated by operation {rival}")
        } else if restored.is_some_and(|restored| restored != replaced) {
            format!("replaced {}, and a rollback restores only that", json!(replaced))
        } else {
            return Ok(original);
        };
        let message = format!("operation {} {flaw}", original.id);
        Err(Code::InvalidCompensation.because(message).about(original.id))
    }

    fn check_relationship(
        &self,
        original: &Operation,
        name: &str,
        enrollment: &Enrollment,
    ) -> Result<(), Reason> {
        // A task or a session has its parent's scope, and compensates what its parent may.
        let held = || self.chain.iter().filter(|grant| !profiles::is_actor(&grant.holder));
        let last = held().next_back().map_or(&self.operation.actor, |grant| &grant.holder);
        let grants =
            held().map(|grant| (format!("grant {}", grant.id), &grant.terms.scope, &grant.holder));
        let enrolled = (format!("enrollment {name}"), &enrollment.scope, last);
        for (whose, scope, holder) in grants.chain([enrolled]) {
            if scope.compensates == Compensates::Own && !original.answerable().any(|h| h == holder)
            {
                let message = format!("{whose} lets {holder} compensate only its own operations");
                return Err(Code::OutOfScope.because(message).about(original.id));
            }
        }
        Ok(())
    }

    /// The least number of approvals that the policy asks for.
    fn consult_policy(&mut self, tenant: &Tenant, enrollment: &str) -> Result<u8, Reason> {
        let ruling = (tenant.policy.as_ref())
            .map(|policy| policy.rule_on(&self.operation.question(), enrollment, tenant));
        if ruling != self.operation.policy {
            let data = ruling.as_ref().map_or(json!({ "snapshot": null }), |ruling| {
                json!({
                    "snapshot": ruling.snapshot, "forbidden": ruling.refusal.is_some(),
                    "approvals": ruling.approvals, "rules": ruling.rules,
                })
            });
            self.operation.policy.clone_from(&ruling);
            self.record("policy_applied", None, data);
        }
        let Some(ruling) = ruling else { return Ok(0) };
        ruling.refusal.map_or(Ok(ruling.approvals), |why| Err(Code::PolicyDenied.because(why)))
    }

    fn check_expiry(&self) -> Result<(), Reason> {
        let operation = &self.operation;
        operation.check_preparation(self.now)?;
        let Some(at) = operation.expires_at.filter(|at| *at <= self.now) else { return Ok(()) };
        Err(match &operation.waiting {
            Some(waiting) => {
                let message = format!("{}; the proposal expired at {at}", waiting.reason.message);
                Reason {
                    operation_id: waiting.reason.operation_id,
                    ..waiting.reason.code.because(message)
                }
            }
            None => {
                let (given, required) = (operation.approvals.len(), operation.review.required);
                let message = format!("it expired at {at} with {given} of {required} approvals");
                Code::ReviewExpired.because(message)
            }
        })
    }
}

/// A rollback is never a generic undo: the target must still be as `original` left it. The same
/// slot also means that two compensations of one operation cannot be claimed side by side.
pub(super) fn check_still_compensable(original: &Operation, fresh: &Command) -> Result<(), Reason> {
    let current = &fresh.plan.change.before;
    let left_a_value = original.behavior.effect == Effect::SetsValue;
    let flaw = if original.command.as_ref().is_none_or(|command| command.slot != fresh.slot) {
        "changed an object that has since been replaced".into()
    } else if left_a_value && original.committed_value() != Some(current) {
        format!("left {}, but the target now has {current}", json!(original.committed_value()))
    } else {
        return Ok(());
    };
    Err(Code::StaleBaseline.because(format!("operation {} {flaw}", original.id)).about(original.id))
}
