//! The operation: the one way to change an enrolled target.
//!
//! A [`Proposal`] opens it. [`advance`] carries it to a refusal, a review or a claim, and
//! [`approve`] and [`reject`] close the review. After the claim only evidence moves it: [`settle`]
//! takes a reply or a reading of history, and [`observe`] what became of a committed change.

mod admission;
mod attempt;
mod break_glass;
mod command;
mod fence;
mod guards;
mod observation;
mod proposal;
mod release;
mod repeat;
mod resend;
mod restore;
mod retention;
mod review;
mod settlement;
mod shadow;
mod slot;
mod staging;
mod standing;
mod state;
mod transition;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;
use uuid::Uuid;

pub(crate) use self::proposal::check_key;
pub use self::{
    admission::{Look, Seen, Step, advance, rehearse},
    attempt::{Attempt, Draft, Finding, Report, Verdict},
    break_glass::{BreakGlass, acknowledge},
    command::{Change, Command, Plan},
    fence::{Barrier, heed_fence},
    observation::{Observed, Sighting, observe},
    proposal::{Choice, Proposal},
    release::{Vacated, WayOut, sign_release},
    repeat::{call_digest, derived_key},
    resend::resend,
    restore::after_restore,
    retention::purge,
    review::{Approval, Binding, Endorsement, Review, approve, reject},
    settlement::{Source, interrupt, request_check, settle},
    slot::{Hold, Slot},
    staging::{CommitRequest, Staging, commit},
    state::{Commit, Integrity, Lifecycle, Next, Observation, Reservation, State},
};
use crate::{
    Code, Digest, GrantKey, OperationKey, Reads, Reason, Remark, SlotKey, Span, Time,
    agents::Origin,
    grant::Spend,
    ledger::Head,
    policy::{Question, Ruling},
    profiles::{self, Bond, Under},
    rules::{Assurance, Behavior, Effect, Principal, Rules},
    scope::{Input, Target},
};

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Operation {
    pub id: Uuid,
    /// Rises when the review that it requires changes, which voids earlier approvals.
    pub version: u32,
    pub trace_id: Uuid,
    pub tenant: String,
    pub actor: String,
    /// The person who answers for the actor, if that is an agent.
    pub actor_owner: Option<String>,
    /// The invocation in which an installed agent proposed it, or queued its task.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
    /// Who proposed it, if the actor is a task or a session.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub under: Option<Under>,

    /// The type of operation.
    pub operation: String,
    #[schema(value_type = BTreeMap<String, String>)]
    pub target: Target,
    /// The connection that the target names.
    pub connection: String,
    #[schema(value_type = Object)]
    pub input: Input,
    /// The grant that was named, or else the one that fitted.
    pub grant_ref: Option<Uuid>,
    pub idempotency_key: String,
    /// The operation that this one compensates.
    pub compensates: Option<Uuid>,
    /// The operation that this one is a fence for.
    pub fences: Option<Uuid>,
    pub break_glass: Option<BreakGlass>,
    /// The digest of the proposal as it was sent.
    pub request_digest: Digest,

    #[serde(flatten)]
    pub state: State,
    /// Why it was denied or rejected, or which evidence an UNKNOWN lacks.
    pub reason: Option<Reason>,
    /// The value that the target now has or, until `resultExpiresAt`, what it returned. Lists and
    /// evidence leave out the latter.
    pub result: Option<Value>,
    /// The digest of what the target returned.
    pub result_digest: Option<Digest>,
    pub result_expires_at: Option<Time>,
    /// What it is waiting for, other than a person.
    pub waiting: Option<Waiting>,

    /// The grants that it runs under, root first.
    pub chain: Vec<Link>,
    pub enrollment: Option<Enrolled>,
    pub policy: Option<Ruling>,
    pub behavior: Behavior,
    pub assurance: Assurance,
    pub command: Option<Command>,
    pub command_hash: Option<Digest>,
    pub dispatch_hash: Option<Digest>,
    pub review: Review,
    pub approvals: Vec<Approval>,
    /// Present if it is staged: approvals are signed, and then its actor must commit it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub staging: Option<Staging>,
    pub attempts: Vec<Attempt>,
    pub observations: Vec<Observed>,
    /// The admins who have signed to release its slot while it is UNKNOWN.
    pub release: Vec<Remark>,
    pub vacated: Option<Vacated>,

    pub created_at: Time,
    pub updated_at: Time,
    /// When the proposal and its approvals lapse, unless it was claimed by then.
    pub expires_at: Option<Time>,
    pub settled_at: Option<Time>,
    /// When a restore found it unfinished. It may have had attempts that are not on record.
    pub restored_at: Option<Time>,
    /// When retention removed its input, its command, and what was sent and seen. Their digests stay.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub purged_at: Option<Time>,
    /// When a worker next looks at it; absent when none will.
    pub next_check_at: Option<Time>,
    pub head: Head,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, ToSchema)]
pub struct Waiting {
    pub since: Time,
    pub reason: Reason,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, ToSchema)]
pub struct Link {
    pub grant: Uuid,
    pub holder: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bond: Option<Bond>,
    /// The admin who made a task or a session with another's grant.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub creator: Option<String>,
}

/// What the operation keeps of its enrollment, which may change or go while it is unsettled.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Enrolled {
    pub name: String,
    /// Answers for the target, and for this operation while it is UNKNOWN.
    pub owner: String,
    pub assumptions: Vec<String>,
    #[schema(value_type = BTreeMap<String, u64>)]
    pub spends: Spend,
    pub observe_for: Span,
    pub repeat_window: Span,
    /// Whether it was in shadow mode, where nothing is sent.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub shadow: bool,
}

/// What a worker does with an operation that has come due.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Work {
    Advance,
    /// It is claimed with no reply on record, so its worker may be gone.
    Interrupt,
    Reconcile,
    Observe,
    Nothing,
}

impl Operation {
    pub fn work(&self) -> Work {
        match self.state.lifecycle {
            Lifecycle::Proposed
            | Lifecycle::AwaitingApproval
            | Lifecycle::Revalidating
            | Lifecycle::Admitted => Work::Advance,
            // **Recovery only reads**: only proof against every attempt leads to another.
            Lifecycle::DispatchRecorded if self.attempts.iter().all(Attempt::cannot_apply) => {
                Work::Advance
            }
            Lifecycle::DispatchRecorded => Work::Interrupt,
            Lifecycle::Unknown if self.attempt_in_doubt().is_none() => Work::Nothing,
            Lifecycle::Pending | Lifecycle::Unknown => Work::Reconcile,
            Lifecycle::Resolved
                if self.state.observation.may_change() && self.purged_at.is_none() =>
            {
                Work::Observe
            }
            Lifecycle::Resolved | Lifecycle::Denied => Work::Nothing,
        }
    }

    /// The rows that a decision about this operation needs: itself, its records, its grants, and
    /// the slot of its command.
    pub fn reads(&self) -> Reads {
        let slot = self.command.as_ref().filter(|_| self.reserves()).map(|command| &command.slot);
        Reads {
            operation: Some(OperationKey::Id(self.id)),
            grants: GrantKey::Ids(self.chain.iter().map(|link| link.grant).collect()),
            slot: slot.cloned().map(SlotKey::Identity),
            compensations_of: self.compensates,
            ..self.record_reads()
        }
    }

    /// The records of its origin, and of the tasks, sessions and mandates in its chain.
    pub fn record_reads(&self) -> Reads {
        let mut reads = self.origin.as_ref().map(|it| it.reads(&self.tenant)).unwrap_or_default();
        // A settled task has no grant to choose, and its worker must still be found stale.
        let unchosen =
            self.under.as_ref().filter(|_| self.chain.is_empty()).map(|under| under.bond);
        self.bonds().chain(unchosen).for_each(|bond| bond.add_to(&mut reads, &self.tenant));
        reads
    }

    pub(crate) fn bonds(&self) -> impl Iterator<Item = Bond> {
        self.chain.iter().filter_map(|link| link.bond)
    }

    /// The value that the target took, which admission may have made other than the one asked for.
    pub fn committed_value(&self) -> Option<&Value> {
        let mut findings = self.attempts.iter().flat_map(Attempt::findings);
        findings.find_map(|finding| match &finding.verdict {
            Verdict::Committed { value, .. } if self.state.commit == Commit::Committed => {
                Some(value)
            }
            _ => None,
        })
    }

    /// Gives the operation back only if `caller` may see it: overseers do, and so do its actor, the
    /// holders in its chain, the callers behind it, and their owners. To anyone else it does not exist.
    pub fn visible(found: Option<Self>, caller: &Principal, rules: &Rules) -> Result<Self, Reason> {
        let tenant = rules.tenant(&caller.tenant)?;
        let may_see = |operation: &Self| {
            let owner = operation.origin.as_ref().map(|origin| origin.owner.as_str());
            let involved = operation.answerable().chain(owner).chain([operation.actor.as_str()]);
            operation.tenant == caller.tenant
                && tenant.sees(&caller.name, involved)
                && operation.is_in_reach_of(caller)
        };
        let missing = || Code::NotFound.because("you can see no operation with that id");
        found.filter(may_see).ok_or_else(missing)
    }

    /// An installed agent serves many people. Of others' operations it sees only those that its
    /// present invocation led to.
    fn is_in_reach_of(&self, caller: &Principal) -> bool {
        let mut above =
            self.origin.iter().flat_map(|it| it.ancestors.iter().chain([&it.invocation_id]));
        let present = caller.origin.as_ref().filter(|_| self.actor != caller.name);
        present.is_none_or(|present| above.any(|id| *id == present.invocation_id))
    }

    pub(crate) fn holders(&self) -> impl Iterator<Item = &str> {
        self.chain.iter().map(|link| link.holder.as_str())
    }

    /// Those whose calls led to it, then the holders in its chain. For a task or a session, it has
    /// its creator and those who proposed or committed in its name.
    pub(crate) fn answerable(&self) -> impl Iterator<Item = &str> {
        let callers = self.origin.iter().flat_map(|origin| &origin.callers).map(String::as_str);
        let alone = self.chain.is_empty().then_some(self.actor.as_str());
        let holders = self.holders().chain(alone).filter(|name| !profiles::is_actor(name));
        let creators = self.chain.iter().filter_map(|link| link.creator.as_ref());
        let committers = self.staging.iter().flat_map(|staging| &staging.committers);
        let acting = creators.chain(self.under.as_ref().map(|under| &under.by)).chain(committers);
        callers.chain(holders).chain(acting.map(String::as_str))
    }

    pub(crate) fn question(&self) -> Question<'_> {
        Question {
            parties: self.answerable().collect(),
            workspace_owner: self.origin.as_ref().map(|origin| origin.owner.as_str()),
            operation: &self.operation,
            target: &self.target,
            input: &self.input,
        }
    }

    pub fn writes(&self) -> bool {
        self.behavior.effect != Effect::Reads
    }

    /// Whether it takes a slot and a budget.
    pub(crate) fn reserves(&self) -> bool {
        self.writes() && self.fences.is_none()
    }

    /// Whether it waits for, and is refused by, another's hold on its slot.
    pub fn yields(&self) -> bool {
        self.reserves() && self.break_glass.is_none()
    }

    /// Whether `plan` leaves nothing to send. Past a held slot the target's value proves nothing,
    /// since the holder's request may yet change it.
    pub fn is_satisfied_by(&self, plan: &Plan) -> bool {
        let sets_value = self.behavior.effect == Effect::SetsValue;
        sets_value && self.yields() && plan.change.before == plan.change.after
    }

    /// The attempt that reconciliation asks about: the one that the target accepted, or else the
    /// last that may have applied.
    pub fn attempt_in_doubt(&self) -> Option<&Attempt> {
        let open = || self.attempts.iter().rev().filter(|attempt| !attempt.cannot_apply());
        open().find(|attempt| attempt.deadline().is_some()).or_else(|| open().next())
    }

    /// Whether it is UNKNOWN only until its first reconciliation or resend, which follow at once.
    pub fn is_newly_unknown(&self) -> bool {
        let unread = self.attempts.iter().all(|attempt| attempt.history.is_none());
        let resending = self.attempts.iter().skip(1).any(|attempt| attempt.reply.is_none());
        self.state.lifecycle == Lifecycle::Unknown
            && self.work() == Work::Reconcile
            && (unread || resending || self.may_resend(self.updated_at))
    }

    fn was_claimed(&self) -> bool {
        !self.attempts.is_empty()
    }

    fn spend(&self) -> Spend {
        self.enrollment.as_ref().map(|enrolled| enrolled.spends.clone()).unwrap_or_default()
    }
}
