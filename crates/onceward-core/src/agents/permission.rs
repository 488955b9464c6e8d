//! What an agent asks to be allowed.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{check_id, invalid};
use crate::{
    Reason,
    grant::{Limits, Terms},
    rules::Tenant,
    scope::{Allow, Compensates, Constraint, Scope, Selector, TargetPattern},
};

const MAX_PERMISSIONS: usize = 32;

/// Either calls or operations. A workspace that accepts it issues a grant with these terms.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Permission {
    pub id: String,
    #[serde(default)]
    pub description: String,
    /// The agents of the same workspace that it may call.
    #[serde(default)]
    pub calls: Vec<String>,
    #[serde(default)]
    pub operations: Vec<String>,
    #[serde(default)]
    #[schema(value_type = BTreeMap<String, Selector>)]
    pub target: TargetPattern,
    #[serde(default)]
    #[schema(value_type = BTreeMap<String, Constraint>)]
    pub allow: Allow,
    #[serde(default)]
    pub compensates: Compensates,
    #[serde(default)]
    pub limits: Limits,
}

impl Permission {
    pub(super) fn check_all(permissions: &[Self], tenant: &Tenant) -> Result<(), Reason> {
        let ids = BTreeSet::from_iter(permissions.iter().map(|permission| &permission.id));
        if ids.len() < permissions.len() || ids.len() > MAX_PERMISSIONS {
            let rule = format!("there are at most {MAX_PERMISSIONS}, each with an id of its own");
            return Err(invalid("permissions", rule));
        }
        permissions.iter().try_for_each(|permission| permission.check(tenant))
    }

    pub(super) fn check(&self, tenant: &Tenant) -> Result<(), Reason> {
        check_id("permissions.id", &self.id)?;
        let (field, Terms { scope, .. }) = (format!("permissions.{}", self.id), self.terms());
        if self.calls.is_empty() {
            return scope.validate(&tenant.types).map_err(|mistake| invalid(&field, mistake));
        }
        let only_calls = scope.operations.is_empty()
            && scope.target.0.is_empty()
            && scope.allow.is_empty()
            && self.limits == Limits::default();
        if !only_calls {
            let rule = "one that has `calls` has no operations, target, allow or limits";
            return Err(invalid(&field, rule));
        }
        self.calls.iter().try_for_each(|agent| check_id(&format!("{field}.calls"), agent))
    }

    pub(super) fn terms(&self) -> Terms {
        let Self { calls, operations, target, allow, compensates, limits, .. } = self.clone();
        let scope = Scope { operations, target, allow, compensates };
        Terms { scope, calls, delegable: false, limits }
    }
}
