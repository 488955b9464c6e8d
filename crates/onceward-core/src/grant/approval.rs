//! Standing approvals: one person's vote, given ahead for a bounded run of like operations.

use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;
use uuid::Uuid;

use super::{Grant, Revocation, issue::may_revoke, visible};
use crate::{
    Code, Digest, Reason, Snapshot, Span, Time, Writes,
    operation::Operation,
    rules::{Principal, Rules, is_same_person},
    scope::{Allow, Constraint, Input, Target},
};

/// A grant's row is rewritten at every claim, so it must stay small.
const MAX_PER_GRANT: usize = 32;

/// Asks, with an approval, for it to stand for later operations too.
#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct StandingRequest {
    /// How many operations after this one.
    #[schema(minimum = 1, maximum = 1000)]
    pub times: u32,
    /// At most 30 days.
    pub expires_in: Span,
    /// The input fields that may differ, and within what. Every other must be the same.
    #[serde(default)]
    #[schema(value_type = BTreeMap<String, Constraint>)]
    pub allow: Allow,
}

/// What the approver agreed to. It never changes.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct StandingTerms {
    pub id: Uuid,
    /// The operation from whose review it was issued.
    pub reviewed: Uuid,
    pub approver: String,
    pub actor: String,
    pub operation: String,
    #[schema(value_type = BTreeMap<String, String>)]
    pub target: Target,
    pub endpoint: String,
    /// Of the connection's declarations and the enrollment's settings, as they were.
    pub definition: Digest,
    /// Of the fields that must be as in the `reviewed` operation. Delegates may see a grant, and
    /// retention does not reach it.
    pub input_digest: Digest,
    #[schema(value_type = BTreeMap<String, Constraint>)]
    pub allow: Allow,
    pub times: u32,
    pub issued_at: Time,
    pub expires_at: Time,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, ToSchema)]
pub struct StandingApproval {
    #[serde(flatten)]
    pub terms: StandingTerms,
    /// How many operations were claimed on it, whatever came of them.
    pub used: u32,
    pub revocation: Option<Revocation>,
}

impl StandingRequest {
    pub(crate) const MAX_TIMES: u32 = 1000;
    pub(crate) const LONGEST: Span = Span::hours(30 * 24);
}

impl StandingTerms {
    pub(crate) fn digest_of_fixed(input: &Input, allow: &Allow) -> Digest {
        let fixed = input.iter().filter(|(field, _)| !allow.contains_key(*field));
        Digest::of_object(
            "onceward/standing-input/v1",
            fixed.map(|(field, value)| (field.as_str(), value)),
        )
    }

    pub fn digest(&self) -> Digest {
        Digest::of("onceward/standing-approval/v1", self)
    }

    pub fn covers(&self, operation: &Operation) -> bool {
        let Operation { actor, operation: kind, target, input, command, .. } = operation;
        let is_allowed = |(field, constraint): (&String, &Constraint)| {
            input.get(field).is_some_and(|value| constraint.admits(value, target))
        };
        (actor, kind, target) == (&self.actor, &self.operation, &self.target)
            && command.as_ref().is_some_and(|command| command.plan.endpoint == self.endpoint)
            && Self::digest_of_fixed(input, &self.allow) == self.input_digest
            && self.allow.iter().all(is_allowed)
    }
}

impl StandingApproval {
    pub fn has_room(&self, now: Time) -> bool {
        self.revocation.is_none() && self.used < self.terms.times && now < self.terms.expires_at
    }
}

impl Grant {
    pub(crate) fn end_standing_approval(
        &mut self,
        id: Uuid,
        by: &str,
        now: Time,
        writes: &mut Writes,
    ) {
        let is_open = |it: &&mut StandingApproval| it.terms.id == id && it.revocation.is_none();
        let Some(approval) = self.standing_approvals.iter_mut().find(is_open) else { return };
        approval.revocation = Some(Revocation { at: now, by: Some(by.into()) });
        let (kind, data) =
            ("standing_approval_revoked", json!({ "id": id, "used": approval.used }));
        writes.events.push(self.head.append(&self.tenant, self.id, now, kind, Some(by), data));
    }

    /// Those that are spent, expired or revoked make way; the ledger keeps them.
    pub(crate) fn add_standing_approval(
        &mut self,
        terms: StandingTerms,
        writes: &mut Writes,
    ) -> Result<(), Reason> {
        let StandingTerms { id, times, issued_at: now, expires_at, .. } = terms;
        if self.standing_approvals.len() >= MAX_PER_GRANT {
            self.standing_approvals.retain(|approval| approval.has_room(now));
        }
        if self.standing_approvals.len() >= MAX_PER_GRANT {
            let message = format!("a grant has at most {MAX_PER_GRANT}; revoke one first");
            return Err(Code::StandingApprovalRefused.because(message));
        }
        let data =
            json!({ "id": id, "terms": terms.digest(), "times": times, "expiresAt": expires_at });
        let (kind, by) = ("standing_approval_issued", Some(terms.approver.as_str()));
        writes.events.push(self.head.append(&self.tenant, self.id, now, kind, by, data));
        self.standing_approvals.push(StandingApproval { terms, used: 0, revocation: None });
        Ok(())
    }
}

/// Revokes the standing approval `id` of the last grant of the snapshot's chain. Doing so again
/// changes nothing.
pub fn revoke_standing_approval(
    rules: &Rules,
    snapshot: &Snapshot,
    caller: &Principal,
    id: Uuid,
) -> Result<Writes, Reason> {
    rules.check_active(snapshot.configuration)?;
    let (tenant, chain, now) = (rules.tenant(&caller.tenant)?, &snapshot.grants, snapshot.now);
    let mut grant = visible(chain, caller, tenant)?.clone();
    let approval = grant.standing_approvals.iter().find(|approval| approval.terms.id == id);
    let approval = approval
        .ok_or_else(|| Code::NotFound.because("the grant has no standing approval with that id"))?;
    if !is_same_person(&approval.terms.approver, &caller.name) && !may_revoke(chain, caller, tenant)
    {
        let message =
            "a standing approval is revoked by its issuer, or by whoever may revoke its grant";
        return Err(Code::Forbidden.because(message));
    }
    let mut writes = Writes::default();
    grant.end_standing_approval(id, &caller.name, now, &mut writes);
    Ok(Writes { grants: vec![grant], ..writes })
}
