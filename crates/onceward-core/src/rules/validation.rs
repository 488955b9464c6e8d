//! Makes a tenant, once its identities, enrollments and policy agree with each other.

use std::collections::BTreeMap;

use super::{Approvals, Enrollment, Identity, Kind, OperationTypes, StandingGrant, Tenant};
use crate::{
    grant::Terms,
    policy::{Policy, PolicyError, PolicySource},
    scope::{Mistake, Scope, Selector},
};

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
            usernames: <_>::default(),
            definitions: BTreeMap::new(),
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
