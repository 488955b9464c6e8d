//! Issuing, delegating and revoking.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;
use uuid::Uuid;

use super::{Grant, Limits, Revocation, Terms, check_live, visible};
use crate::{
    Code, Reason, Remark, Snapshot, Span, Time, Writes,
    rules::{Principal, Role, Rules, Tenant},
    scope::{Allow, Compensates, Constraint, Mistake, Scope, Selector, TargetPattern},
};

const MAX_CHAIN_LENGTH: usize = 8;
const DEFAULT_LIFETIME: Span = Span::hours(1);

/// A child takes from its parent each constraint and limit, and the expiry, that it leaves out.
#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct GrantRequest {
    pub holder: String,
    /// A delegable grant that the caller holds. Without it, the caller must be an admin.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<Uuid>,
    pub operations: Vec<String>,
    #[schema(value_type = BTreeMap<String, Selector>)]
    pub target: TargetPattern,
    #[serde(default)]
    #[schema(value_type = BTreeMap<String, Constraint>)]
    pub allow: Allow,
    #[serde(default)]
    pub compensates: Compensates,
    /// One hour by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_in: Option<Span>,
    #[serde(default)]
    pub delegable: bool,
    #[serde(default)]
    pub limits: Limits,
}

/// Issues the grant `id`. The snapshot holds the chain of the request's parent, if it has one.
pub fn issue(
    rules: &Rules,
    snapshot: &Snapshot,
    caller: &Principal,
    id: Uuid,
    request: GrantRequest,
) -> Result<Writes, Reason> {
    rules.check_active(snapshot.configuration)?;
    let (tenant, now) = (rules.tenant(&caller.tenant)?, snapshot.now);
    let parent = match request.parent {
        Some(_) => Some(delegator(&snapshot.grants, caller, tenant, now)?),
        None if tenant.has_role(&caller.name, Role::Admin) => None,
        None => {
            let message = "only an admin issues a root grant; to delegate yours, give `parent`";
            return Err(Code::Forbidden.because(message));
        }
    };

    let GrantRequest { holder, operations, target, allow, compensates, expires_in, .. } = request;
    let scope = Scope { operations, target, allow, compensates };
    let invalid = |mistake: Mistake| Code::InvalidRequest.because(mistake.to_string());
    if tenant.identity(&holder).is_none() {
        return Err(invalid(Mistake::at(&["holder"], format!("{holder:?} is not registered"))));
    }
    scope.validate(&tenant.types).map_err(invalid)?;

    let GrantRequest { delegable, limits, .. } = request;
    let terms = Terms { scope, calls: Vec::new(), delegable, limits };
    let (terms, expires_at) = match parent {
        Some(parent) => expiry_under(&snapshot.grants, expires_in, now)
            .and_then(|end| Ok((narrow(terms, end.since(now), parent, tenant)?, end)))
            .map_err(|mistake| Code::GrantTooWide.because(mistake.to_string()))?,
        None => (terms, now + expires_in.unwrap_or(DEFAULT_LIFETIME)),
    };
    let grant = Grant {
        expires_at: Some(expires_at),
        ..Grant::new(id, caller, holder, parent, terms, now)
    };
    let mut writes = Writes::default();
    grant.record_terms(now, "issued", &mut writes);
    Ok(writes)
}

pub(crate) fn delegator<'a>(
    chain: &'a [Grant],
    caller: &Principal,
    tenant: &Tenant,
    now: Time,
) -> Result<&'a Grant, Reason> {
    let parent = visible(chain, caller, tenant)?;
    if parent.holder != caller.name {
        return Err(Code::Forbidden.because("only a grant's holder delegates it"));
    }
    if let Some(fixed) = chain.iter().find(|grant| !grant.terms.delegable) {
        let code = if fixed.bond.is_some() { Code::DelegationForbidden } else { Code::Forbidden };
        return Err(code.because(format!("grant {} is not delegable", fixed.id)));
    }
    if chain.len() >= MAX_CHAIN_LENGTH {
        let message = format!("a chain of delegation has at most {MAX_CHAIN_LENGTH} grants");
        return Err(Code::Forbidden.because(message));
    }
    check_live(chain, tenant, now).map(|()| parent)
}

/// **Authority only narrows.**
pub(crate) fn narrow(
    mut terms: Terms,
    lifetime: Span,
    parent: &Grant,
    tenant: &Tenant,
) -> Result<Terms, Mistake> {
    let Terms { scope: outer, limits, .. } = &parent.terms;
    let inherited = outer.constraints_on(&terms.scope.operations, &tenant.types);
    let mut allow = BTreeMap::from_iter(inherited.map(|(field, c)| (field.clone(), c.clone())));
    allow.append(&mut terms.scope.allow);
    terms.scope.allow = allow;
    terms.scope.fits(outer, &tenant.types)?;
    Ok(Terms { limits: terms.limits.within(limits, lifetime)?, ..terms })
}

/// A child may ask for as long as its parent was given, and then ends with the parent. A parent
/// that was itself cut short in that way counts as given its own parent's time.
fn expiry_under(chain: &[Grant], asked: Option<Span>, now: Time) -> Result<Time, Mistake> {
    let Some(end) = chain.last().and_then(|parent| parent.expires_at) else {
        return Ok(now + asked.unwrap_or(DEFAULT_LIFETIME));
    };
    let mut ending_together = chain.iter().filter(|grant| grant.expires_at == Some(end));
    match asked {
        None => Ok(end),
        Some(asked) if ending_together.any(|grant| asked <= end.since(grant.issued_at)) => {
            Ok(end.min(now + asked))
        }
        Some(_) => Err(Mistake::at(&["expiresIn"], format!("the parent ends at {end}"))),
    }
}

/// Revokes the last grant of the snapshot's chain. Revoking it again changes nothing.
pub fn revoke(rules: &Rules, snapshot: &Snapshot, caller: &Principal) -> Result<Writes, Reason> {
    rules.check_active(snapshot.configuration)?;
    let (tenant, chain) = (rules.tenant(&caller.tenant)?, &snapshot.grants);
    let grant = visible(chain, caller, tenant)?.clone();
    if !may_revoke(chain, caller, tenant) {
        let message = "a grant is revoked by an admin, a holder in its chain, or a holder's owner";
        return Err(Code::Forbidden.because(message));
    }
    let mut writes = Writes::default();
    grant.revoke(&caller.name, snapshot.now, &mut writes);
    Ok(writes)
}

pub(super) fn may_revoke(chain: &[Grant], caller: &Principal, tenant: &Tenant) -> bool {
    let answers_for = |grant: &Grant| {
        grant.holder == caller.name || tenant.person_behind(grant.backer()) == Some(&caller.name)
    };
    tenant.has_role(&caller.name, Role::Admin) || chain.iter().any(answers_for)
}

/// Revokes every grant of the snapshot: a backup knows neither their spend nor their revocations.
pub fn revoke_after_restore(snapshot: Snapshot) -> Writes {
    let mut writes = Writes::default();
    for grant in snapshot.grants {
        grant.revoke(Remark::RESTORE, snapshot.now, &mut writes);
    }
    writes
}

impl Grant {
    pub(crate) fn revoke(mut self, by: &str, now: Time, writes: &mut Writes) {
        if self.revocation.is_none() {
            self.revocation = Some(Revocation { at: now, by: Some(by.into()) });
            self.record(now, "revoked", Some(by), json!({}), writes);
        }
    }
}
