//! How a standing approval is issued from a review, becomes a vote, and is charged at the claim.

use serde_json::json;
use uuid::Uuid;

use super::{Approval, Binding, Operation, transition::Transition};
use crate::{
    Code, Digest, Reason,
    grant::{StandingApproval, StandingRequest, StandingTerms},
    reason::invalid,
    rules::Tenant,
};

impl Operation {
    /// The same input must not come to mean another request.
    fn definition(&self, tenant: &Tenant) -> Digest {
        let options = tenant.enrollment(&self.operation, &self.target).map(|(_, it)| &it.options);
        Digest::of("onceward/definition/v1", &(tenant.definitions.get(&self.connection), options))
    }

    fn check_takes_standing(&self) -> Result<(), Reason> {
        let why = if self.staging.is_some() {
            "it is staged, so each approval is a signature"
        } else if self.policy.as_ref().is_some_and(|ruling| ruling.no_standing) {
            "the policy rules out standing approvals for it"
        } else {
            return Ok(());
        };
        Err(Code::StandingApprovalRefused.because(why))
    }
}

impl Transition {
    /// Those of the actor's own grant. A parent's were given for another agent.
    fn standing_approvals(&self) -> &[StandingApproval] {
        self.chain.last().map_or(&[], |grant| &grant.standing_approvals)
    }

    pub(super) fn issue_standing_approval(
        &mut self,
        approver: &str,
        StandingRequest { times, expires_in, allow }: StandingRequest,
        tenant: &Tenant,
    ) -> Result<(), Reason> {
        let operation = &self.operation;
        operation.check_takes_standing()?;
        if !(1..=StandingRequest::MAX_TIMES).contains(&times) {
            return Err(invalid(
                "standing.times",
                format!("from 1 to {}", StandingRequest::MAX_TIMES),
            ));
        } else if expires_in > StandingRequest::LONGEST {
            return Err(invalid(
                "standing.expiresIn",
                format!("at most {}", StandingRequest::LONGEST),
            ));
        }
        let (Some(grant), Some(command)) = (self.chain.last_mut(), &operation.command) else {
            return Err(Code::StandingApprovalRefused.because("it runs under no grant"));
        };
        let checked = grant.terms.scope.validate_fields(&allow, &tenant.types);
        checked.map_err(|mistake| invalid("standing.allow", mistake))?;

        let terms = StandingTerms {
            id: derived_id(operation, grant.head.hash),
            reviewed: operation.id,
            approver: approver.into(),
            actor: operation.actor.clone(),
            operation: operation.operation.clone(),
            target: operation.target.clone(),
            endpoint: command.plan.endpoint.clone(),
            definition: operation.definition(tenant),
            input_digest: StandingTerms::digest_of_fixed(&operation.input, &allow),
            allow,
            times,
            issued_at: self.now,
            expires_at: self.now + expires_in,
        };
        if !terms.covers(operation) {
            return Err(invalid("standing.allow", "it must admit the input under review"));
        }
        grant.add_standing_approval(terms, &mut self.writes)?;
        self.writes.grants.clone_from(&self.chain);
        Ok(())
    }

    /// Each counts as its issuer's one vote, and none is taken beyond the quorum.
    pub(super) fn apply_standing_approvals(&mut self, tenant: &Tenant) {
        let Some(binding) = self.operation.binding() else { return };
        while !self.operation.has_quorum() {
            let vote = |standing: &StandingApproval| Approval {
                standing: Some(standing.terms.clone().into()),
                ..Approval::new(&standing.terms.approver, self.now, binding)
            };
            let mut votes = self.standing_approvals().iter().map(vote);
            let is_new = |vote: &Approval| !self.operation.is_approved_by(&vote.approver);
            let Some(vote) = votes.find(|vote| is_new(vote) && self.counts(vote, tenant)) else {
                return;
            };
            let Binding { version, command_hash, dispatch_hash } = binding;
            let data = json!({
                "version": version, "commandHash": command_hash, "dispatchHash": dispatch_hash,
                "standing": vote.standing.as_ref().map(|terms| terms.id),
            });
            self.record("approved", Some(&vote.approver), data);
            self.operation.approvals.push(vote);
        }
    }

    /// Once claimed, the operation has had its turn, so neither the count nor the expiry matters.
    pub(super) fn still_stands(&self, terms: &StandingTerms, tenant: &Tenant) -> bool {
        let operation = &self.operation;
        let is_usable = |it: &StandingApproval| match operation.was_claimed() {
            true => it.revocation.is_none(),
            false => it.has_room(self.now),
        };
        operation.check_takes_standing().is_ok()
            && terms.covers(operation)
            && terms.definition == operation.definition(tenant)
            && self.standing_approvals().iter().any(|it| it.terms.id == terms.id && is_usable(it))
    }

    /// Or the agent could propose what was rejected again, and have it approved unseen.
    pub(super) fn end_standing_approvals_from_review(&mut self, by: &str) {
        let from_here =
            self.standing_approvals().iter().filter(|it| it.terms.reviewed == self.operation.id);
        for id in Vec::from_iter(from_here.map(|it| it.terms.id)) {
            if let Some(grant) = self.chain.last_mut() {
                grant.end_standing_approval(id, by, self.now, &mut self.writes);
            }
            self.writes.grants.clone_from(&self.chain);
        }
    }

    pub(super) fn charge_standing_approvals(&mut self) {
        for terms in self.operation.approvals.iter().filter_map(|vote| vote.standing.as_ref()) {
            let all = self.chain.last_mut().into_iter().flat_map(|it| &mut it.standing_approvals);
            all.filter(|it| it.terms.id == terms.id).for_each(|it| it.used += 1);
            self.writes.grants.clone_from(&self.chain);
        }
    }
}

/// The core draws no random numbers. A grant's chain never has the same head twice.
fn derived_id(reviewed: &Operation, grant_head: Option<Digest>) -> Uuid {
    let digest = Digest::of("onceward/standing-approval-id/v1", &(reviewed.id, grant_head));
    let tail = digest.as_ref().first_chunk().copied().unwrap_or_default();
    let millis = reviewed.updated_at.unix_millis().unsigned_abs();
    uuid::Builder::from_unix_timestamp_millis(millis, &tail).into_uuid()
}
