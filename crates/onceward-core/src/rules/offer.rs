//! What a caller may propose, by type of operation. It is advice: only admission decides.

use super::{Approvals, Enrollment, OperationType, Tenant};
use crate::{
    grant::Grant,
    scope::{Constraint, TargetPattern},
};

pub struct Offer<'a> {
    pub kind: &'a OperationType,
    /// The targets of each enrollment that includes the type, whoever may reach them.
    pub enrolled: Vec<&'a TargetPattern>,
    /// With none, the caller may not propose it.
    pub allowances: Vec<Allowance<'a>>,
    /// Whether a policy may forbid it, or ask for more approvals.
    pub has_policy: bool,
}

/// What one grant, with its ancestors, allows in one enrollment.
pub struct Allowance<'a> {
    pub target: TargetPattern,
    /// By input field. All of them hold.
    pub constraints: Vec<(String, Constraint)>,
    pub approvals: &'a Approvals,
    pub is_staged: bool,
}

impl Tenant {
    /// An offer for every type, to the holder of `chains`: live grants with their ancestors.
    pub fn offers(&self, chains: &[Vec<Grant>]) -> Vec<Offer<'_>> {
        let offer = |kind| self.offer(kind, chains);
        self.types.iter().map(offer).collect()
    }

    fn offer<'a>(&'a self, kind: &'a OperationType, chains: &[Vec<Grant>]) -> Offer<'a> {
        let enrollments =
            || self.enrollments.values().filter(|e| e.scope.operations.contains(&kind.name));
        let allowances = enrollments().flat_map(|enrollment| {
            chains.iter().filter_map(move |chain| Allowance::of(kind, enrollment, chain))
        });
        Offer {
            kind,
            enrolled: enrollments().map(|enrollment| &enrollment.scope.target).collect(),
            allowances: allowances.collect(),
            has_policy: self.policy.is_some(),
        }
    }
}

impl<'a> Allowance<'a> {
    fn of(kind: &OperationType, enrollment: &'a Enrollment, chain: &[Grant]) -> Option<Self> {
        let (mut target, mut constraints) = (enrollment.scope.target.clone(), Vec::new());
        for scope in chain.iter().map(|grant| &grant.terms.scope).chain([&enrollment.scope]) {
            if !scope.operations.contains(&kind.name) {
                return None;
            }
            target = target.intersect(&scope.target)?;
            for pair in scope.allow.clone() {
                if kind.has_field(&pair.0) && !constraints.contains(&pair) {
                    constraints.push(pair);
                }
            }
        }
        Some(Self {
            target,
            constraints,
            approvals: &enrollment.approvals,
            is_staged: enrollment.staging.required,
        })
    }
}
