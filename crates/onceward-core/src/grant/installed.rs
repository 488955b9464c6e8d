//! The grants that an installed agent holds: one for each permission that its workspace accepted.

use uuid::Uuid;

use super::{
    Grant, Terms,
    issue::{delegator, narrow},
};
use crate::{
    Code, Reason, Span, Time, Writes,
    profiles::Bond,
    rules::{Principal, Role, Tenant},
};

/// Someone's acceptance of permissions, for one installed agent.
pub(crate) struct Acceptance<'a> {
    pub(crate) by: &'a Principal,
    pub(crate) tenant: &'a Tenant,
    pub(crate) holder: String,
    pub(crate) owner: &'a str,
    /// The chain of the grant that operations are delegated from, if one was named.
    pub(crate) parent: Option<Vec<Grant>>,
    pub(crate) now: Time,
}

impl Acceptance<'_> {
    /// Calls are the workspace's to allow. For operations, **authority only narrows**: they come
    /// from an admin, or out of a grant that the accepting person holds or gave as a mandate.
    pub(crate) fn issue(&self, id: Uuid, terms: Terms, writes: &mut Writes) -> Result<(), Reason> {
        let Self { by, tenant, now, .. } = *self;
        let parent = match &self.parent {
            _ if terms.scope.operations.is_empty() => None,
            Some(chain) => Some(delegator(chain, &self.delegating(chain), tenant, now)?),
            None if tenant.has_role(&by.name, Role::Admin) => None,
            None => {
                let message = "only an admin accepts operations outright; to accept them out of a \
                    delegable grant of yours, give `parentGrant`";
                return Err(Code::Forbidden.because(message));
            }
        };
        let expires_at = parent.and_then(|parent| parent.expires_at);
        let terms = match parent {
            Some(parent) => {
                let lifetime = expires_at.map_or(Span::LONGEST, |end| end.since(now));
                let narrowed = narrow(terms, lifetime, parent, tenant);
                narrowed.map_err(|mistake| Code::GrantTooWide.because(mistake.to_string()))?
            }
            None => terms,
        };
        let grant = Grant::new(id, by, self.holder.clone(), parent, terms, now);
        let grant = Grant { owner: Some(self.owner.into()), ..grant };
        grant.record_terms(now, "issued", writes);
        Ok(())
    }

    /// A mandate's issuer delegates in its agent's place, so that the agent need not manage the
    /// workspace, where it could undo a person's changes.
    fn delegating(&self, chain: &[Grant]) -> Principal {
        let is_own_mandate = |grant: &&Grant| {
            matches!(grant.bond, Some(Bond::Mandate(_)))
                && grant.issuer.as_ref() == Some(&self.by.name)
        };
        let agent = chain.last().filter(is_own_mandate).map(|grant| &grant.holder);
        agent.map_or_else(|| self.by.clone(), |agent| Principal::new(&self.by.tenant, agent))
    }

    /// Cuts `grant` down to `terms`, and says whether that was possible. It keeps its usage, so
    /// no upgrade refills a budget.
    pub(crate) fn carry_over(&self, grant: &Grant, terms: Terms, writes: &mut Writes) -> bool {
        let Ok(terms) = narrow(terms, Span::LONGEST, grant, self.tenant) else { return false };
        if terms != grant.terms {
            let narrowed = Grant { terms, ..grant.clone() };
            narrowed.record_terms(self.now, "narrowed", writes);
        }
        true
    }
}

impl Terms {
    /// Whether these allow nothing that `wider` does not.
    pub(crate) fn ask_no_more_than(&self, wider: &Self, tenant: &Tenant) -> bool {
        let limits = self.limits.clone().within(&wider.limits, Span::LONGEST);
        // No parent keeps a limit that is left out here.
        let keeps_each = (wider.limits.commits.is_none() || self.limits.commits.is_some())
            && wider.limits.spend.keys().all(|unit| self.limits.spend.contains_key(unit));
        keeps_each
            && self.calls.iter().all(|agent| wider.calls.contains(agent))
            && self.scope.fits(&wider.scope, &tenant.types).is_ok()
            && limits.is_ok_and(|completed| completed == self.limits)
    }
}
