//! What a mandate must state. No term has a default, so none is granted by silence.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use super::Quiet;
use crate::{
    Reason, Span,
    grant::{Limits, Spend, Terms},
    operation::Operation,
    profiles::{EventTypes, at_most},
    reason::invalid,
    rules::{ApprovalRule, Kind, OperationType, Tenant},
    scope::{Allow, Compensates, Constraint, Scope, Selector, TargetPattern},
};

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct MandateTerms {
    pub agent: String,
    pub events: EventTypes,
    pub permitted: Permitted,
    /// Carved out of what is permitted.
    pub prohibited: Vec<Prohibited>,
    /// Operations that write.
    pub rate: Rate,
    pub notifications: Rate,
    pub quiet: Quiet,
    pub budget: MandateBudget,
    pub data: DataPolicy,
    pub renewal: Renewal,
    /// No renewal goes beyond this.
    pub lifetime: Span,
    pub escalation: Escalation,
    /// They hold beside the enrollment's and the policy's.
    pub approvals: Vec<ApprovalRule>,
    #[serde(default)]
    pub delegable: bool,
    /// A delegable grant of the issuer's that it comes out of. An admin needs none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent_grant: Option<Uuid>,
}

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Permitted {
    /// With none, the agent only watches and notifies.
    pub operations: Vec<String>,
    #[serde(default)]
    #[schema(value_type = BTreeMap<String, Selector>)]
    pub target: TargetPattern,
    #[serde(default)]
    #[schema(value_type = BTreeMap<String, Constraint>)]
    pub allow: Allow,
    #[serde(default)]
    pub compensates: Compensates,
}

/// What it leaves out matches anything.
#[derive(Clone, Debug, Default, Deserialize, Serialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Prohibited {
    pub operations: Vec<String>,
    #[schema(value_type = BTreeMap<String, Selector>)]
    pub target: TargetPattern,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Rate {
    pub count: usize,
    pub per: Span,
}

/// For its whole lifetime.
#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct MandateBudget {
    /// What its operations may spend. They may spend nothing of a unit that is left out.
    #[schema(value_type = BTreeMap<String, u64>)]
    pub money: Spend,
    /// What the agent may use in thinking, by its own report.
    #[schema(value_type = BTreeMap<String, u64>)]
    pub compute: Spend,
}

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct DataPolicy {
    /// JSON pointers to the parts of an event that the agent gets, such as `/data/labels/service`.
    pub fields: Vec<String>,
    /// How long an event waits for the agent.
    pub retention: Span,
}

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Renewal {
    pub every: Span,
    /// The people who may renew it, beside its issuer and admins.
    #[serde(default)]
    pub by: BTreeSet<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Escalation {
    /// The person for whom the mandate then waits.
    pub to: String,
    /// What may become of an operation under it. The agent can also ask.
    pub on: BTreeSet<Trouble>,
}

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Trouble {
    Denied,
    Rejected,
    Unknown,
    Degraded,
    Mismatch,
}

impl MandateTerms {
    pub(super) fn grant_terms(&self) -> Terms {
        let Permitted { operations, target, allow, compensates } = self.permitted.clone();
        let limits = Limits { spend: self.budget.money.clone(), ..Limits::default() };
        Terms {
            scope: Scope { operations, target, allow, compensates },
            calls: Vec::new(),
            delegable: self.delegable,
            limits,
        }
    }

    pub(super) fn check(&self, tenant: &Tenant) -> Result<(), Reason> {
        if tenant.identity(&self.agent).is_none_or(|identity| identity.kind != Kind::Agent) {
            return Err(invalid("agent", format!("{:?} is no registered agent", self.agent)));
        } else if self.events.is_empty() {
            return Err(invalid("events", "name at least one type"));
        }
        let scope = self.grant_terms().scope;
        if !scope.operations.is_empty() {
            scope.validate(&tenant.types).map_err(|why| invalid("permitted", why))?;
        }
        self.prohibited.iter().try_for_each(|rule| rule.check(&scope))?;
        for rule in &self.approvals {
            scope
                .validate_fields(&rule.when, &tenant.types)
                .map_err(|why| invalid("approvals", why))?;
        }
        let people = self.renewal.by.iter().map(|name| ("renewal.by", name));
        for (field, name) in people.chain([("escalation.to", &self.escalation.to)]) {
            tenant.check_person(name).map_err(|why| invalid(field, why))?;
        }
        let is_pointer =
            |field: &String| field.starts_with('/') && field.len() <= 255 && !field.ends_with('*');
        if self.data.fields.len() > 64 || !self.data.fields.iter().all(is_pointer) {
            return Err(invalid(
                "data.fields",
                "at most 64 JSON pointers, such as /data/labels/service, with no `*`",
            ));
        }
        at_most("rate.count", self.rate.count, 1000)?;
        at_most("notifications.count", self.notifications.count, 1000)?;
        at_most("data.retention", self.data.retention, Span::hours(7 * 24))?;
        at_most("lifetime", self.lifetime, Span::hours(366 * 24))?;
        at_most("renewal.every", self.renewal.every, self.lifetime.min(Span::hours(31 * 24)))?;
        self.quiet.check()
    }
}

impl Prohibited {
    /// A mistyped prohibition would prohibit nothing.
    fn check(&self, permitted: &Scope) -> Result<(), Reason> {
        let operation = self.operations.iter().find(|name| !permitted.operations.contains(name));
        let key = self.target.0.keys().find(|key| !permitted.target.0.contains_key(*key));
        let value = self.target.0.iter().find_map(|(key, selector)| {
            let (Selector::Among(values), outer) = (selector, permitted.target.0.get(key)?) else {
                return None;
            };
            values.iter().find(|value| value.contains('*') || !outer.contains(value))
        });
        if let Some(pattern) = value.filter(|value| value.contains('*')) {
            return Err(invalid(
                "prohibited",
                format!("{pattern:?}: list whole values, or `*` alone"),
            ));
        }
        operation.or(key).or(value).map_or(Ok(()), |name| {
            Err(invalid("prohibited", format!("{name:?} is not in `permitted`")))
        })
    }

    /// A change to a whole object is a change to each of its parts.
    pub(super) fn covers(&self, operation: &Operation, kind: &OperationType) -> bool {
        let mut target = operation.target.clone();
        target.retain(|key, _| !kind.ignores(key));
        (self.operations.is_empty() || self.operations.contains(&operation.operation))
            && self.target.matches(&target)
    }
}
