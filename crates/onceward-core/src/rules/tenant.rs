//! One tenant's identities, enrollments and policy, and what decisions ask of them.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::{Enrollment, Identity, Kind, OperationTypes, Role};
use crate::{
    Code, Digest, Reason, Span,
    api::TargetView,
    grant::{Grant, Terms},
    notice::Subscription,
    policy::Policy,
    reason::invalid,
    scope::{Target, TargetPattern},
    signature::SshKey,
};

#[derive(Debug)]
pub struct Tenant {
    pub(crate) identities: BTreeMap<String, Identity>,
    pub(crate) enrollments: BTreeMap<String, Enrollment>,
    pub(crate) types: OperationTypes,
    pub(crate) policy: Option<Policy>,
    /// The terms of each standing grant, by holder and name.
    pub(crate) standing: BTreeMap<(String, String), Terms>,
    /// The roles of those who sign in as members of a group.
    pub groups: BTreeMap<String, BTreeSet<Role>>,
    /// Those under which declared people sign in.
    pub usernames: BTreeSet<String>,
    /// For each connection, a digest of all that decides which request an input becomes.
    pub definitions: BTreeMap<String, Digest>,
    /// What each channel of notification is told.
    pub channels: BTreeMap<String, Subscription>,
    /// How long a settled operation keeps its content. For ever, if absent.
    pub retention: Option<Span>,
}

impl Tenant {
    pub fn identity(&self, name: &str) -> Option<&Identity> {
        self.identities.get(name)
    }

    /// Whether an operation may be staged although its proposal did not ask for that.
    pub fn may_stage(&self) -> bool {
        self.enrollments.values().any(|it| it.staging.required)
            || self.policy.as_ref().is_some_and(Policy::may_stage)
    }

    pub(crate) fn keys_of(&self, name: &str) -> &[SshKey] {
        self.identity(name).map_or(&[], |identity| &identity.keys)
    }

    pub fn types(&self) -> &OperationTypes {
        &self.types
    }

    pub fn enrollments(&self) -> &BTreeMap<String, Enrollment> {
        &self.enrollments
    }

    /// The one enrollment that covers this operation on this target.
    pub fn enrollment(
        &self,
        operation: &String,
        target: &Target,
    ) -> Option<(&String, &Enrollment)> {
        self.enrollments.iter().find(|(_, enrollment)| enrollment.scope.reaches(operation, target))
    }

    /// The enrollments in which `grant` allows anything.
    pub fn reached_by<'a>(
        &'a self,
        grant: &'a Grant,
    ) -> impl Iterator<Item = (&'a String, &'a Enrollment)> {
        self.enrollments
            .iter()
            .filter(|(_, enrollment)| enrollment.scope.overlaps(&grant.terms.scope, &self.types))
    }

    /// The enrolled targets that every grant of `chain` covers and that have the `wanted` values,
    /// not yet read, once for each operation. A key that takes any value is given as `*`.
    pub fn targets_under<'a>(
        &'a self,
        chain: &'a [Grant],
        only: Option<&'a str>,
        wanted: &'a Target,
    ) -> impl Iterator<Item = TargetView> + 'a {
        let scopes = || chain.iter().map(|grant| &grant.terms.scope);
        let chosen =
            self.enrollments.iter().filter(move |(name, _)| only.is_none_or(|o| o == *name));
        chosen.flat_map(move |(name, Enrollment { scope: enrolled, .. })| {
            let granted = (enrolled.kinds(&self.types))
                .filter(move |kind| scopes().all(|scope| scope.operations.contains(&kind.name)));
            granted.flat_map(move |kind| {
                let mut wanted = wanted.clone();
                wanted.retain(|key, _| !kind.ignores(key));
                let pattern = scopes()
                    .map(|scope| kind.selection(&scope.target))
                    .try_fold(kind.selection(&enrolled.target), |all, one| all.intersect(&one))
                    .and_then(|pattern| pattern.restrict(&wanted));
                pattern.into_iter().flat_map(TargetPattern::expand).map(move |target| TargetView {
                    enrollment: name.clone(),
                    target,
                    operations: [kind.name.clone()].into(),
                    grants: chain.last().map(|grant| grant.id).into_iter().collect(),
                    allow: json!(enrolled.allow),
                    ..TargetView::default()
                })
            })
        })
    }

    /// The enrollment of `target`, if that names one real thing.
    pub fn readable(&self, operation: &String, target: &Target) -> Result<&Enrollment, Reason> {
        let flawed = |why: String| Code::InvalidRequest.because(why);
        if let Some((key, _)) = target.iter().find(|(_, value)| *value == "*") {
            return Err(flawed(format!("{key} takes any value; give one in `target` to read it")));
        }
        let kind = self.types.get(operation).map_err(flawed)?;
        kind.check_target(target).map_err(|mistake| flawed(mistake.to_string()))?;
        let enrolled = self.enrollment(operation, target).map(|(_, enrollment)| enrollment);
        enrolled.ok_or_else(|| Code::OutOfScope.because("no enrollment covers this target"))
    }

    pub fn has_role(&self, name: &str, role: Role) -> bool {
        self.roles_of(name).contains(&role)
    }

    /// Whether `name` sees every grant and operation of the tenant: those with a role, and those
    /// whom an enrollment names as its owner or approver.
    pub fn is_overseer(&self, name: &str) -> bool {
        !self.roles_of(name).is_empty()
            || self.enrollments.values().any(|enrollment| {
                enrollment.owner == name || enrollment.approvers.iter().flatten().any(|a| a == name)
            })
    }

    /// Whether `name` may see something in which `involved` have a part.
    pub(crate) fn sees<'a>(&self, name: &str, mut involved: impl Iterator<Item = &'a str>) -> bool {
        let owner_of = |agent| self.identity(agent).and_then(|identity| identity.owner.as_deref());
        involved.any(|one| one == name || owner_of(one) == Some(name)) || self.is_overseer(name)
    }

    /// Whether `name` is among `approvers` or, where nobody is named, has the approver role.
    pub(crate) fn is_approver(&self, name: &str, approvers: Option<&BTreeSet<String>>) -> bool {
        match approvers {
            Some(named) => named.contains(name) && self.check_person(name).is_ok(),
            None => self.has_role(name, Role::Approver),
        }
    }

    /// The person who answers for `name`: itself, or an agent's owner.
    pub(crate) fn person_behind<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        self.identity(name).map(|identity| identity.owner.as_deref().unwrap_or(name))
    }

    pub(crate) fn check_person(&self, name: &str) -> Result<(), String> {
        match self.identity(name).map(|identity| identity.kind) {
            Some(Kind::Human) => Ok(()),
            Some(Kind::Agent) => Err(format!("{name:?} is an agent; this must be a person")),
            None => Err(format!("{name:?} is not among this tenant's identities")),
        }
    }

    pub(crate) fn check_registered(
        &self,
        field: &str,
        names: &BTreeSet<String>,
    ) -> Result<(), Reason> {
        let stranger = names.iter().find(|name| self.identity(name).is_none());
        stranger.map_or(Ok(()), |name| Err(invalid(field, format!("{name:?} is not registered"))))
    }

    /// Whether some enrolled operation spends `unit`.
    pub(crate) fn spends(&self, unit: &str) -> bool {
        self.enrollments.values().any(|Enrollment { scope, spends, .. }| {
            let mut kinds = scope.kinds(&self.types);
            spends.contains_key(unit) || kinds.any(|kind| kind.spends.contains_key(unit))
        })
    }
}
