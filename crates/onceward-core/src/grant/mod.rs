//! Grants: the one kind of authority.

mod approval;
mod budget;
mod installed;
mod issue;
mod standing;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;
use uuid::Uuid;

pub use self::{
    approval::{StandingApproval, StandingRequest, StandingTerms, revoke_standing_approval},
    budget::{Charge, Limits, Spend, Usage},
    issue::{GrantRequest, issue, revoke, revoke_after_restore},
    standing::activate,
};
pub(crate) use self::{
    budget::Room,
    installed::Acceptance,
    issue::{delegator, narrow},
};
use crate::{
    Code, Reason, Time, Writes,
    ledger::Head,
    profiles::Bond,
    rules::{Principal, Tenant},
    scope::Scope,
};

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Grant {
    pub id: Uuid,
    pub tenant: String,
    pub holder: String,
    /// The identity on which it rests, if the holder is an installed agent, a task or a session.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
    /// The task, session or mandate whose rules hold for all that runs under it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bond: Option<Bond>,
    /// Absent for a standing grant.
    pub issuer: Option<String>,
    /// The name under which the configuration declares it, for a standing grant.
    pub standing: Option<String>,
    /// The grants that it was delegated from, root first.
    pub ancestors: Vec<Uuid>,
    #[serde(flatten)]
    pub terms: Terms,
    /// For a standing grant that was withdrawn and declared again, when that was.
    pub issued_at: Time,
    pub expires_at: Option<Time>,
    pub revocation: Option<Revocation>,
    pub usage: Usage,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub standing_approvals: Vec<StandingApproval>,
    pub head: Head,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, ToSchema)]
pub struct Terms {
    #[serde(flatten)]
    pub scope: Scope,
    /// The agents of its workspace that the holder may call.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<String>,
    pub delegable: bool,
    pub limits: Limits,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, ToSchema)]
pub struct Revocation {
    pub at: Time,
    /// Absent when the configuration stopped declaring the grant.
    pub by: Option<String>,
}

impl Grant {
    /// It ends when its parent does.
    pub(crate) fn new(
        id: Uuid,
        issuer: &Principal,
        holder: String,
        parent: Option<&Self>,
        terms: Terms,
        now: Time,
    ) -> Self {
        Self {
            id,
            tenant: issuer.tenant.clone(),
            holder,
            owner: None,
            bond: None,
            issuer: Some(issuer.name.clone()),
            standing: None,
            ancestors: parent.map(Self::lineage).unwrap_or_default(),
            terms,
            // A child that seems older than its parent counts as withdrawn, and clocks can step back.
            issued_at: parent.map_or(now, |parent| now.max(parent.issued_at)),
            expires_at: parent.and_then(|parent| parent.expires_at),
            revocation: None,
            usage: Usage::default(),
            standing_approvals: Vec::new(),
            head: Head::default(),
        }
    }

    /// The ids of its ancestors and itself, root first.
    pub fn lineage(&self) -> Vec<Uuid> {
        self.ancestors.iter().copied().chain([self.id]).collect()
    }

    /// The identity of the configuration that it depends on.
    pub(crate) fn backer(&self) -> &str {
        self.owner.as_ref().unwrap_or(&self.holder)
    }

    fn record(mut self, now: Time, kind: &str, by: Option<&str>, data: Value, writes: &mut Writes) {
        writes.events.push(self.head.append(&self.tenant, self.id, now, kind, by, data));
        writes.grants.push(self);
    }

    /// Standing terms change with the configuration, so the ledger keeps each set.
    pub(crate) fn record_terms(self, now: Time, kind: &str, writes: &mut Writes) {
        let data = json!({
            "holder": self.holder, "ancestors": self.ancestors, "terms": self.terms,
            "expiresAt": self.expires_at,
        });
        let issuer = self.issuer.clone();
        self.record(now, kind, issuer.as_deref(), data, writes);
    }
}

/// Succeeds if every grant of `chain`, given root first, still carries authority. Judging the
/// whole chain is how a revocation reaches every descendant at once.
pub fn check_live(chain: &[Grant], tenant: &Tenant, now: Time) -> Result<(), Reason> {
    let mut parent: Option<&Grant> = None;
    for grant in chain {
        let (id, backer) = (grant.id, grant.backer());
        if let Some(Revocation { at, by }) = &grant.revocation {
            let by = by.as_deref().unwrap_or("the configuration");
            return Err(
                Code::GrantRevoked.because(format!("grant {id} was revoked by {by} at {at}"))
            );
        }
        if parent.is_some_and(|parent| grant.issued_at < parent.issued_at) {
            let message = format!("grant {id} ended when its parent left the configuration");
            return Err(Code::GrantRevoked.because(message));
        }
        if let Some(at) = grant.expires_at.filter(|at| *at <= now) {
            return Err(Code::GrantExpired.because(format!("grant {id} expired at {at}")));
        }
        if tenant.identity(backer).is_none() {
            let message = format!("{backer}, on whom grant {id} rests, is no longer registered");
            return Err(Code::IdentityRemoved.because(message));
        }
        parent = Some(grant);
    }
    Ok(())
}

/// The last grant of `chain`, if `caller` may see it: overseers do, and so do its holder, the
/// holders of its ancestors, and their owners.
pub fn visible<'a>(
    chain: &'a [Grant],
    caller: &Principal,
    tenant: &Tenant,
) -> Result<&'a Grant, Reason> {
    let parties = chain.iter().flat_map(|grant| [&grant.holder, grant.backer()]);
    let involved = tenant.sees(&caller.name, parties);
    let grant = chain.last().filter(|grant| grant.tenant == caller.tenant && involved);
    grant.ok_or_else(|| Code::NotFound.because("you can see no grant with that id"))
}
