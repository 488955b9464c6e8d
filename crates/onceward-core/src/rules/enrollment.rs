//! An owner's decision to let some operations reach some targets.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::OperationType;
use crate::{
    Span,
    grant::Spend,
    scope::{Allow, Constraint, Input, Scope, Target},
};

#[derive(Clone, Debug, Serialize)]
pub struct Enrollment {
    /// The person who answers for these targets, and owns their UNKNOWN operations.
    pub owner: String,
    pub scope: Scope,
    pub approvals: Approvals,
    /// Who may approve. If absent, anyone with the approver role.
    pub approvers: Option<BTreeSet<String>>,
    /// How long a proposal and its approvals last.
    pub review_ttl: Span,
    #[serde(skip_serializing_if = "StagingRule::is_default")]
    pub staging: StagingRule,
    /// Whether its operations are decided and recorded, and never sent.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub shadow: bool,
    /// How long a committed change is watched.
    pub observe_for: Span,
    /// How long a finished operation absorbs an identical call that has no key.
    pub repeat_window: Span,
    /// What each operation takes from its grants' named budgets, beside what its type does.
    pub spends: Spend,
    /// What the owner takes to be true of the target and Onceward cannot check.
    pub assumptions: Vec<String>,
    /// Settings that only the adapter understands, in the form that it reads.
    pub options: serde_json::Value,
}

impl Enrollment {
    pub const REPEAT_WINDOW: Span = Span::seconds(600);
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct StagingRule {
    /// Whether every operation is staged, asked or not.
    pub required: bool,
    /// How long an approved one waits for its actor's commit.
    pub ttl: Span,
}

impl Default for StagingRule {
    fn default() -> Self {
        Self { required: false, ttl: Span::minutes(15) }
    }
}

impl StagingRule {
    fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

#[derive(Clone, Debug, Serialize)]
pub enum Approvals {
    Always(u8),
    /// The highest count among the rules that match; none if no rule does.
    When(Vec<ApprovalRule>),
}

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ApprovalRule {
    #[serde(default)]
    #[schema(value_type = BTreeMap<String, Constraint>)]
    pub when: Allow,
    pub count: u8,
}

impl Approvals {
    pub(crate) fn required(&self, kind: &OperationType, target: &Target, input: &Input) -> u8 {
        // A field that is left out matches, so that omitting it is no way around a review.
        let matches = |rule: &&ApprovalRule| {
            rule.when.iter().all(|(field, constraint)| {
                kind.has_field(field)
                    && input.get(field).is_none_or(|value| constraint.might_admit(value, target))
            })
        };
        match self {
            Self::Always(count) => *count,
            Self::When(rules) => rules.iter().filter(matches).map(|r| r.count).max().unwrap_or(0),
        }
    }

    pub(super) fn most(&self) -> u8 {
        match self {
            Self::Always(count) => *count,
            Self::When(rules) => rules.iter().map(|rule| rule.count).max().unwrap_or(0),
        }
    }
}
