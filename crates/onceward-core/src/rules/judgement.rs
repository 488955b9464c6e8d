//! What a tenant's enrollments and policy say of an operation, with no store and no target.

use std::collections::BTreeSet;

use serde::Serialize;

use super::Tenant;
use crate::{
    Code, Reason,
    operation::Operation,
    policy::{Question, Ruling},
    profiles::Bond,
};

/// Grants, budgets, freezes and the target's state can still refuse what this allows.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Judgement {
    pub refusal: Option<Reason>,
    pub approvals: u8,
    pub staged: bool,
    pub no_standing: bool,
    /// The policy's rules that had a say.
    pub rules: BTreeSet<String>,
}

impl Judgement {
    fn by_policy(ruling: Ruling) -> Self {
        let Ruling { refusal, approvals, staged, no_standing, rules, .. } = ruling;
        match refusal.map(|why| Code::PolicyDenied.because(why)) {
            None => Self { refusal: None, approvals, staged, no_standing, rules },
            refusal => Self { refusal, rules, ..Self::default() },
        }
    }

    /// As it was made for `operation`. `None` if that got no further than its other checks, or
    /// its input is gone.
    pub fn recorded_in(operation: &Operation) -> Option<Self> {
        let is_forbidden = operation.policy.as_ref().is_some_and(|it| it.refusal.is_some());
        let was_asked = is_forbidden || operation.command.is_some();
        if !was_asked || operation.fences.is_some() || operation.purged_at.is_some() {
            return None;
        }
        let ruled = operation.policy.clone().map(Self::by_policy).unwrap_or_default();
        Some(match operation.break_glass {
            Some(_) => ruled.in_emergency(),
            None => ruled.and_at_least(operation.review.required, operation.staging.is_some()),
        })
    }

    /// A break-glass waits for nobody.
    fn in_emergency(self) -> Self {
        Self { approvals: 0, staged: false, no_standing: false, ..self }
    }

    fn and_at_least(self, approvals: u8, staged: bool) -> Self {
        if self.refusal.is_some() {
            return self;
        }
        Self { approvals: self.approvals.max(approvals), staged: self.staged || staged, ..self }
    }

    /// Whether it comes to the same, by whichever rules.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let gist = |it: &Self| (it.refusal.is_some(), it.approvals, it.staged, it.no_standing);
        gist(self) == gist(other)
    }
}

impl Tenant {
    /// An error says that the question is not one that could be proposed.
    pub fn judge(&self, question: &Question<'_>) -> Result<Judgement, String> {
        let Question { operation, target, input, .. } = *question;
        let kind = self.types.get(operation)?;
        kind.check_target(target).map_err(|mistake| mistake.to_string())?;
        kind.check_input(input).map_err(|mistake| mistake.to_string())?;
        let out_of_scope =
            |why| Judgement { refusal: Some(Code::OutOfScope.because(why)), ..<_>::default() };
        let Some((name, enrollment)) = self.enrollment(operation, target) else {
            return Ok(out_of_scope(format!("no enrollment covers {operation} on this target")));
        };
        if let Err(why) = enrollment.scope.admits(kind, target, input) {
            return Ok(out_of_scope(format!("enrollment {name} {why}")));
        }
        let ruling = self.policy.as_ref().map(|policy| policy.rule_on(question, name, self));
        let approvals = enrollment.approvals.required(kind, target, input);
        let ruled = ruling.map(Judgement::by_policy).unwrap_or_default();
        Ok(ruled.and_at_least(approvals, enrollment.staging.required))
    }

    /// Judges a past operation. What it took from its proposal or its mandate, it keeps.
    pub fn judge_again(&self, operation: &Operation) -> Judgement {
        let judged = self.judge(&operation.question()).unwrap_or_else(|why| Judgement {
            refusal: Some(Code::InvalidRequest.because(why)),
            ..Judgement::default()
        });
        if operation.break_glass.is_some() {
            return judged.in_emergency();
        }
        let then = operation.policy.clone().map(Judgement::by_policy).unwrap_or_default();
        let has_mandate = operation.bonds().any(|bond| matches!(bond, Bond::Mandate(_)));
        let by_mandate =
            Some(operation.review.required).filter(|it| has_mandate && *it > then.approvals);
        judged.and_at_least(by_mandate.unwrap_or(0), operation.staging.is_some() && !then.staged)
    }
}
