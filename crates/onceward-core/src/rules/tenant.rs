//! One tenant's identities, enrollments and policy, checked against each other.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::{Approvals, Enrollment, Identity, Kind, OperationTypes, Role, StandingGrant};
use crate::{
    Code, Reason, Span,
    api::TargetView,
    grant::{Grant, Terms},
    notice::Subscription,
    policy::{Policy, PolicyError, PolicySource},
    scope::{Mistake, Scope, Selector, Target, TargetPattern},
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
    /// What each channel of notification is told.
    pub channels: BTreeMap<String, Subscription>,
    /// How long a settled operation keeps its content. For ever, if absent.
    pub retention: Option<Span>,
}

impl Tenant {
    /// `connections` gives the type of each connection by name. A mistake's path starts inside
    /// the tenant's part of the configuration file.
    pub fn new(
        identities: BTreeMap<String, Identity>,
        enrollments: BTreeMap<String, Enrollment>,
        types: OperationTypes,
        connections: &BTreeMap<String, &str>,
    ) -> Result<Self, Mistake> {
        let mut tenant = Self {
            identities,
            enrollments,
            types,
            policy: None,
            standing: BTreeMap::new(),
            groups: BTreeMap::new(),
            channels: BTreeMap::new(),
            retention: None,
        };
        for (name, identity) in &tenant.identities {
            tenant.check_identity(identity).map_err(|m| m.within(&["identities", name]))?;
        }
        tenant.check_keys()?;
        for (name, enrollment) in &tenant.enrollments {
            (tenant.check_enrollment(name, enrollment))
                .and_then(|()| tenant.check_connections(&enrollment.scope, connections))
                .map_err(|mistake| mistake.within(&["enrollments", name]))?;
        }
        for (holder, identity) in &tenant.identities {
            for (name, grant) in &identity.grants {
                let terms = tenant.standing_terms(grant);
                let terms = terms.map_err(|m| m.within(&["identities", holder, "grants", name]))?;
                tenant.standing.insert((holder.clone(), name.clone()), terms);
            }
        }
        Ok(tenant)
    }

    /// Validates Cedar files against this tenant's identities and enrolled operations.
    pub fn with_policy(mut self, sources: Vec<PolicySource>) -> Result<Self, Box<PolicyError>> {
        if !sources.is_empty() {
            self.policy = Some(Policy::load(sources, &self)?);
        }
        Ok(self)
    }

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
        let invalid = |why: String| Code::InvalidRequest.because(why);
        if let Some((key, _)) = target.iter().find(|(_, value)| *value == "*") {
            return Err(invalid(format!("{key} takes any value; give one in `target` to read it")));
        }
        let kind = self.types.get(operation).map_err(invalid)?;
        kind.check_target(target).map_err(|mistake| invalid(mistake.to_string()))?;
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

    fn check_identity(&self, identity: &Identity) -> Result<(), Mistake> {
        match (identity.kind, &identity.owner) {
            (Kind::Human, None) => Ok(()),
            (Kind::Human, Some(_)) => Err(Mistake::at(&["owner"], "only an agent has an owner")),
            (Kind::Agent, None) => Err(Mistake::at(&[], "an agent needs an `owner`: a person")),
            (Kind::Agent, Some(_)) if !identity.roles.is_empty() => {
                Err(Mistake::at(&["roles"], "only a person has roles"))
            }
            (Kind::Agent, Some(owner)) => {
                self.check_person(owner).map_err(|why| Mistake::at(&["owner"], why))
            }
        }
    }

    /// With a shared key, one signer could pass for two.
    fn check_keys(&self) -> Result<(), Mistake> {
        let mut owners = BTreeMap::new();
        for (name, identity) in &self.identities {
            for key in &identity.keys {
                if let Some(other) = owners.insert(String::from(key.clone()), name) {
                    return Err(Mistake::at(
                        &["identities", name, "keys"],
                        format!("{other} has the same key"),
                    ));
                }
            }
        }
        Ok(())
    }

    fn check_enrollment(&self, name: &String, enrollment: &Enrollment) -> Result<(), Mistake> {
        let scope = &enrollment.scope;
        self.check_person(&enrollment.owner).map_err(|why| Mistake::at(&["owner"], why))?;
        scope.validate(&self.types)?;
        if let Approvals::When(rules) = &enrollment.approvals {
            for (index, rule) in rules.iter().enumerate() {
                let checked = scope.validate_fields(&rule.when, &self.types);
                checked.map_err(|m| m.within(&["approvals", &index.to_string(), "when"]))?;
            }
        }
        if let Some(approvers) = &enrollment.approvers {
            let checked = approvers.iter().try_for_each(|name| self.check_person(name));
            checked.map_err(|why| Mistake::at(&["approvers"], why))?;
            if approvers.len() < enrollment.approvals.most().into() {
                return Err(Mistake::at(&["approvers"], "names fewer people than must approve"));
            }
        }
        let mut earlier = self.enrollments.range::<String, _>(..name);
        match earlier.find(|(_, other)| other.scope.overlaps(scope, &self.types)) {
            Some((other, _)) => Err(Mistake::at(
                &["target"],
                format!("overlaps enrollment {other}; one enrollment must decide each operation"),
            )),
            None => Ok(()),
        }
    }

    fn check_connections(
        &self,
        scope: &Scope,
        connections: &BTreeMap<String, &str>,
    ) -> Result<(), Mistake> {
        for kind in scope.kinds(&self.types) {
            let (key, wanted) = (kind.connection_key, kind.connection_type);
            let Some(Selector::Among(names)) = scope.target.0.get(key) else {
                return Err(Mistake::at(&["target", key], "name the connections; \"*\" cannot"));
            };
            if let Some(name) = names.iter().find(|name| connections.get(*name) != Some(&wanted)) {
                let message = format!("this tenant has no {wanted} connection called {name:?}");
                return Err(Mistake::at(&["target", key], message));
            }
        }
        Ok(())
    }

    /// Whether some enrolled operation spends `unit`.
    pub(crate) fn spends(&self, unit: &str) -> bool {
        self.enrollments.values().any(|Enrollment { scope, spends, .. }| {
            let mut kinds = scope.operations.iter().filter_map(|name| self.types.get(name).ok());
            spends.contains_key(unit) || kinds.any(|kind| kind.spends.contains_key(unit))
        })
    }

    fn standing_terms(&self, grant: &StandingGrant) -> Result<Terms, Mistake> {
        let Some(Enrollment { scope: enrolled, spends, .. }) =
            self.enrollments.get(&grant.enrollment)
        else {
            let message = format!("this tenant has no enrollment called {:?}", grant.enrollment);
            return Err(Mistake::at(&["enrollment"], message));
        };
        let operations = grant.operations.as_ref().unwrap_or(&enrolled.operations);
        if let Some(extra) = operations.iter().find(|name| !enrolled.operations.contains(name)) {
            return Err(Mistake::at(&["operations"], format!("the enrollment lacks {extra}")));
        }
        let scope = Scope {
            operations: operations.clone(),
            target: enrolled.target.clone(),
            allow: grant.allow.clone(),
            compensates: grant.compensates,
        };
        scope.validate(&self.types)?;
        let kinds = || operations.iter().filter_map(|name| self.types.get(name).ok());
        let is_spent =
            |name| spends.contains_key(name) || kinds().any(|k| k.spends.contains_key(name));
        if let Some(name) = grant.limits.spend.keys().find(|name| !is_spent(*name)) {
            let message = "none of its operations spends this, so it would limit nothing";
            return Err(Mistake::at(&["limits", "spend", name], message));
        }
        let (delegable, limits) = (grant.delegable, grant.limits.clone());
        Ok(Terms { scope, calls: Vec::new(), delegable, limits })
    }
}
