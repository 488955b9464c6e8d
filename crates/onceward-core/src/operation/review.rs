//! **Exact review**: people approve one stored command, and nothing else is sent.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use super::{Lifecycle, Operation, transition::Transition};
use crate::{
    Code, Digest, Reason, Remark, Snapshot, Time, Writes,
    grant::{StandingRequest, StandingTerms},
    rules::{Principal, Rules, Tenant, is_same_person},
};

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, ToSchema)]
pub struct Review {
    /// How many distinct people must approve.
    pub required: u8,
    /// Who may. If absent, anyone with the approver role.
    pub approvers: Option<BTreeSet<String>>,
    pub rejection: Option<Remark>,
}

/// What a reviewer was shown.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Binding {
    pub version: u32,
    pub command_hash: Digest,
    pub dispatch_hash: Digest,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Approval {
    pub approver: String,
    pub at: Time,
    pub version: u32,
    pub command_hash: Digest,
    pub dispatch_hash: Digest,
    /// The approver's own, of the operation's approval statement.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signature: Option<String>,
    /// The standing approval that gave this vote, if nobody did so in person.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub standing: Option<Box<StandingTerms>>,
}

/// An approval as it is given.
#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Endorsement {
    pub version: u32,
    pub command_hash: Digest,
    pub dispatch_hash: Digest,
    /// As `ssh-keygen -Y sign` writes it. A staged operation needs one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signature: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub standing: Option<StandingRequest>,
}

impl From<Binding> for Endorsement {
    fn from(Binding { version, command_hash, dispatch_hash }: Binding) -> Self {
        Self { version, command_hash, dispatch_hash, signature: None, standing: None }
    }
}

impl Approval {
    pub(super) fn new(approver: &str, at: Time, binding: Binding) -> Self {
        let (approver, Binding { version, command_hash, dispatch_hash }) =
            (approver.into(), binding);
        Self { approver, at, version, command_hash, dispatch_hash, signature: None, standing: None }
    }

    pub fn binding(&self) -> Binding {
        let Self { version, command_hash, dispatch_hash, .. } = *self;
        Binding { version, command_hash, dispatch_hash }
    }
}

impl Operation {
    /// What an approval must name; absent until the baseline has been read.
    pub fn binding(&self) -> Option<Binding> {
        let (command_hash, dispatch_hash) = self.command_hash.zip(self.dispatch_hash)?;
        Some(Binding { version: self.version, command_hash, dispatch_hash })
    }

    pub fn has_quorum(&self) -> bool {
        self.approvals.len() >= self.review.required.into()
    }

    pub(super) fn is_approved_by(&self, name: &str) -> bool {
        self.approvals.iter().any(|approval| is_same_person(&approval.approver, name))
    }

    fn check_reviewer(&self, name: &str, tenant: &Tenant) -> Result<(), Reason> {
        if self.answerable().chain([self.actor.as_str()]).any(|one| is_same_person(one, name)) {
            let message = "nobody reviews what they proposed or called an agent for, or what runs \
                under a grant they hold";
            return Err(Code::SelfApproval.because(message));
        }
        if tenant.is_approver(name, self.review.approvers.as_ref()) {
            return Ok(());
        }
        Err(Code::Forbidden.because(match &self.review.approvers {
            Some(named) => format!("only {} may review this", json!(named)),
            None => "only a person with the approver role may review this".into(),
        }))
    }

    /// The first decision stands, and whoever comes second is told what it was.
    fn check_under_review(&self) -> Result<(), Reason> {
        let approvers = Vec::from_iter(self.approvals.iter().map(|a| a.approver.as_str()));
        let why = match (self.state.lifecycle, &self.reason) {
            (Lifecycle::AwaitingApproval, _) => return Ok(()),
            (Lifecycle::Denied, Some(reason)) => format!("it was denied ({reason})"),
            (lifecycle, _) if approvers.is_empty() => format!("it is {lifecycle}"),
            _ => format!("it was already approved by {}", approvers.join(" and ")),
        };
        Err(Code::ReviewClosed.because(format!("the operation is not under review: {why}")))
    }
}

/// Adds the caller's approval. The guards run first, so that nobody approves what has lapsed or
/// under terms that have changed; what they find is written even when the approval is refused.
pub fn approve(
    rules: &Rules,
    snapshot: Snapshot,
    original: Option<&Operation>,
    caller: &Principal,
    given: impl Into<Endorsement>,
) -> (Writes, Result<(), Reason>) {
    let Endorsement { version, command_hash, dispatch_hash, signature, standing } = given.into();
    let shown = Binding { version, command_hash, dispatch_hash };
    review(rules, snapshot, original, caller, |transition| {
        let (tenant, operation) = (rules.tenant(&caller.tenant)?, &transition.operation);
        operation.check_under_review()?;
        if operation.binding() != Some(shown) {
            let message = "version, commandHash and dispatchHash are not this operation's";
            return Err(Code::ApprovalMismatch.because(message));
        }
        if operation.is_approved_by(&caller.name) {
            return Err(Code::AlreadyApproved.because("your approval counts once, and it is in"));
        }
        let approval = Approval { signature, ..Approval::new(&caller.name, transition.now, shown) };
        if operation.staging.is_some() || approval.signature.is_some() {
            approval.check_signed(&operation.tenant, operation.id, tenant.keys_of(&caller.name))?;
        }
        if let Some(request) = standing {
            transition.issue_standing_approval(&caller.name, request, tenant)?;
        }
        let (now, operation) = (transition.now, &mut transition.operation);
        operation.approvals.push(approval);
        if operation.has_quorum() {
            operation.state.lifecycle = Lifecycle::Revalidating;
            operation.next_check_at = Some(now);
        }
        transition.record("approved", Some(&caller.name), json!(shown));
        Ok(())
    })
}

/// Ends the operation with the caller's refusal. A staged one can be refused until its commit.
pub fn reject(
    rules: &Rules,
    snapshot: Snapshot,
    original: Option<&Operation>,
    caller: &Principal,
    reason: String,
) -> (Writes, Result<(), Reason>) {
    if let Err(flaw) = Remark::check("reason", &reason) {
        return (Writes::default(), Err(flaw));
    }
    review(rules, snapshot, original, caller, |transition| {
        if !transition.operation.awaits_someone() {
            transition.operation.check_under_review()?;
        }
        let (by, at) = (caller.name.clone(), transition.now);
        let refusal = Code::ReviewRejected.because(format!("{by} rejected it: {reason}"));
        transition.operation.review.rejection = Some(Remark { by, at, reason });
        transition.refuse(refusal, Some(&caller.name));
        transition.end_standing_approvals_from_review(&caller.name);
        Ok(())
    })
}

fn review(
    rules: &Rules,
    snapshot: Snapshot,
    original: Option<&Operation>,
    caller: &Principal,
    decide: impl FnOnce(&mut Transition) -> Result<(), Reason>,
) -> (Writes, Result<(), Reason>) {
    let mut transition = match Transition::for_caller(rules, snapshot, caller) {
        Ok(transition) => transition,
        Err(reason) => return (Writes::default(), Err(reason)),
    };
    if transition.operation.state.lifecycle == Lifecycle::AwaitingApproval
        && let Err(reason) = transition.pass_guards(rules, original)
    {
        transition.refuse(reason, None);
    }
    let answer = (rules.tenant(&caller.tenant))
        .and_then(|tenant| transition.operation.check_reviewer(&caller.name, tenant))
        .and_then(|()| decide(&mut transition));
    (transition.finish(), answer)
}

impl Transition {
    /// Whether the approval would be taken now. A key that is no longer registered signs nothing.
    pub(super) fn counts(&self, approval: &Approval, tenant: &Tenant) -> bool {
        let (operation, keys) = (&self.operation, tenant.keys_of(&approval.approver));
        operation.check_reviewer(&approval.approver, tenant).is_ok()
            && approval.standing.as_ref().is_none_or(|terms| self.still_stands(terms, tenant))
            && (operation.staging.is_none()
                || approval.check_signed(&operation.tenant, operation.id, keys).is_ok())
    }

    /// Holds the operation to the review that the configuration now asks for. Once people have
    /// been asked, the number never falls: a waiting operation does not start by itself because a
    /// rule was relaxed.
    pub(super) fn require_review(
        &mut self,
        required: u8,
        approvers: Option<&BTreeSet<String>>,
        tenant: &Tenant,
    ) -> Result<(), Reason> {
        let mut counted = self.operation.approvals.clone();
        counted.retain(|approval| self.counts(approval, tenant));
        let operation = &mut self.operation;
        let review = Review { required, approvers: approvers.cloned(), rejection: None };
        if operation.command.is_none() {
            operation.review = review;
            return Ok(());
        }
        let review = Review { required: required.max(operation.review.required), ..review };
        let changed = review.required > 0 && review != operation.review;
        if changed {
            counted.clear();
        } else if counted == operation.approvals {
            return Ok(());
        }
        if operation.was_claimed() {
            let message = "its approvals no longer suffice, so no further attempt was made";
            return Err(Code::ReviewExpired.because(message));
        }
        operation.version = operation.version.saturating_add(changed.into());
        operation.review = review;
        operation.approvals = counted;
        if let Some(staging) = &mut operation.staging {
            (staging.commit_by, staging.committed_at) = (None, None);
        }
        self.await_review("review_changed");
        Ok(())
    }

    pub(super) fn await_review(&mut self, event: &str) {
        let operation = &mut self.operation;
        operation.state.lifecycle = Lifecycle::AwaitingApproval;
        operation.waiting = None;
        let counted = Vec::from_iter(operation.approvals.iter().map(|a| &a.approver));
        let data = json!({
            "version": operation.version, "required": operation.review.required,
            "approvers": operation.review.approvers, "counted": counted,
        });
        self.operation.next_check_at = self.deadline();
        self.record(event, None, data);
    }

    /// When the proposal, its preparation or one of its grants lapses.
    pub(super) fn deadline(&self) -> Option<Time> {
        self.chain
            .iter()
            .filter_map(|grant| grant.expires_at)
            .chain(self.operation.expires_at)
            .chain(self.operation.staging.as_ref().and_then(|staging| staging.commit_by))
            .min()
    }
}
