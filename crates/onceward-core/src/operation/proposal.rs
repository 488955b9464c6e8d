//! What a caller asks for.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use super::{BreakGlass, Link, Operation, Review, Staging, State, break_glass};
use crate::{
    Code, Digest, Reason, Remark, Time,
    grant::{Grant, Room},
    ledger::Head,
    profiles::{self, Bond},
    rules::{Assurance, Behavior, OperationType, Principal, Tenant},
    scope::{Input, Mistake, Target},
};

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Proposal {
    /// The type of operation, such as `kubernetes.deployment.set_image.v1`.
    pub operation: String,
    #[schema(value_type = BTreeMap<String, String>)]
    pub target: Target,
    #[schema(value_type = Object)]
    pub input: Input,
    /// May be left out when exactly one live grant fits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grant_ref: Option<Uuid>,
    /// Why this emergency needs no grant or approval. Only for a person with the `breakGlass` role.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub break_glass: Option<String>,
    /// Has approvers sign it, and then waits for the proposer to commit it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub staged: bool,
    /// Names this intent for good: the same key never causes a second operation.
    pub idempotency_key: String,
}

/// What to do when a proposal names no grant and several fit.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Choice {
    Refuse,
    /// Among those with budget left, take the least delegated, so that nobody joins another's
    /// operations by pressing a grant on it; then the first to expire.
    AnyWithRoom,
}

pub(crate) fn check_key(key: &str) -> Result<(), Reason> {
    if (1..=255).contains(&key.len()) && !key.contains(char::is_control) {
        return Ok(());
    }
    let message = "idempotencyKey: a key is 1 to 255 bytes, with no control characters";
    Err(Code::InvalidRequest.because(message))
}

impl Proposal {
    /// One that names no grant, breaks no glass and does not ask to be staged.
    pub fn new(operation: String, target: Target, input: Input, idempotency_key: String) -> Self {
        Self {
            operation,
            target,
            input,
            grant_ref: None,
            break_glass: None,
            staged: false,
            idempotency_key,
        }
    }

    /// Enough to look the key up. A replay needs no more: its type may have changed since.
    pub fn check_key(&self) -> Result<(), Reason> {
        check_key(&self.idempotency_key)
    }

    /// Succeeds, with the operation's type, if the target and the input are well formed.
    pub fn validate<'a>(&self, tenant: &'a Tenant) -> Result<&'a OperationType, Reason> {
        let checked = || {
            let kind = tenant.types.get(&self.operation);
            let kind = kind.map_err(|why| Mistake::at(&["operation"], why))?;
            kind.check_target(&self.target)?;
            kind.check_input(&self.input)?;
            kind.spend(&self.input).map(|_| kind)
        };
        checked().map_err(|mistake| Code::InvalidRequest.because(mistake.to_string()))
    }

    /// Succeeds unless it breaks the glass in a way that is not worth recording.
    pub fn check_emergency(&self, caller: &Principal, tenant: &Tenant) -> Result<(), Reason> {
        let Some(reason) = &self.break_glass else { return Ok(()) };
        break_glass::check_role(&caller.name, tenant)?;
        if self.grant_ref.is_some() {
            return Err(Code::InvalidRequest.because("grantRef: a break-glass uses no grant"));
        } else if self.staged {
            return Err(Code::InvalidRequest.because("staged: a break-glass waits for nobody"));
        }
        Remark::check("breakGlass", reason)
    }

    pub fn digest(&self) -> Digest {
        Digest::of("onceward/request/v1", self)
    }

    /// Picks the one of `chains` that the proposal runs under. They are the caller's live grants,
    /// each with its ancestors, root first.
    pub fn choose(
        &self,
        kind: &OperationType,
        chains: Vec<Vec<Grant>>,
        choice: Choice,
    ) -> Result<Vec<Grant>, Reason> {
        let objection = |chain: &[Grant]| {
            chain.iter().rev().find_map(|grant| {
                let why = grant.terms.scope.admits(kind, &self.target, &self.input).err()?;
                Some(format!("; grant {} {why}", grant.id))
            })
        };
        let (fitting, others): (Vec<_>, Vec<_>) =
            chains.into_iter().partition(|chain| objection(chain).is_none());
        if fitting.len() > 1 && choice == Choice::Refuse {
            let ids = fitting.iter().filter_map(|chain| Some(chain.last()?.id.to_string()));
            let ids = Vec::from_iter(ids).join(", ");
            return Err(Code::GrantAmbiguous.because(format!("several of your grants fit: {ids}")));
        }
        let spend = kind.spend(&self.input).unwrap_or_default();
        let preference = |chain: &Vec<Grant>| {
            let is_spent = chain.iter().any(|grant| matches!(grant.room_for(&spend), Room::No(_)));
            let expiry = chain.last().and_then(|grant| grant.expires_at);
            (is_spent, chain.len(), expiry.is_none(), expiry)
        };
        fitting.into_iter().min_by_key(preference).ok_or_else(|| {
            let reaches = |grant: &Grant| grant.terms.scope.reaches(&self.operation, &self.target);
            let nearest = others.iter().max_by_key(|chain| chain.iter().all(reaches));
            let hint = nearest.and_then(|chain| objection(chain)).unwrap_or_default();
            Code::OutOfScope.because(format!("you hold no live grant that covers this{hint}"))
        })
    }

    /// The one of `chains` whose mandate witnesses the refusal, should none of them fit.
    pub fn nearest_mandate(&self, chains: &[Vec<Grant>]) -> Option<Vec<Grant>> {
        let is_mandate = |grant: &Grant| matches!(grant.bond, Some(Bond::Mandate(_)));
        let has_type = |grant: &Grant| grant.terms.scope.operations.contains(&self.operation);
        let mandated = chains.iter().filter(|chain| chain.iter().any(is_mandate));
        mandated.max_by_key(|chain| chain.iter().all(has_type)).cloned()
    }

    /// The operation before any decision. [`advance`](super::advance) stamps and stores it.
    pub fn open(
        self,
        ids: [Uuid; 2],
        caller: &Principal,
        tenant: &Tenant,
        kind: &OperationType,
        chain: &[Grant],
    ) -> Operation {
        let link = |grant: &Grant| Link {
            grant: grant.id,
            holder: grant.holder.clone(),
            bond: grant.bond,
            creator: grant.issuer.clone().filter(|issuer| {
                profiles::is_actor(&grant.holder) && chain.iter().all(|it| it.holder != *issuer)
            }),
        };
        let named =
            self.input.get("compensatesOperationId").filter(|_| kind.compensation.is_some());
        Operation {
            actor_owner: caller.owner(tenant).map(Into::into),
            compensates: named.and_then(|id| id.as_str()?.parse().ok()),
            connection: self.target.get(kind.connection_key).cloned().unwrap_or_default(),
            grant_ref: self.grant_ref.or(chain.last().map(|grant| grant.id)),
            chain: chain.iter().map(link).collect(),
            ..self.bare(ids, caller, kind.behavior, kind.assurance.clone())
        }
    }

    /// An operation that has no authority, connection or history yet.
    pub(super) fn bare(
        self,
        [id, trace_id]: [Uuid; 2],
        caller: &Principal,
        behavior: Behavior,
        assurance: Assurance,
    ) -> Operation {
        let mut under = caller.under.as_deref().cloned();
        let queued_in = under.as_mut().and_then(|under| under.queued_in.take());
        let origin = caller.origin.as_deref().cloned().or(queued_in);
        Operation {
            id,
            version: 1,
            trace_id: origin
                .as_ref()
                .map(|it| it.trace_id)
                .or(caller.under.as_ref().map(|it| it.bond.id()))
                .unwrap_or(trace_id),
            tenant: caller.tenant.clone(),
            actor: caller.name.clone(),
            actor_owner: None,
            origin,
            under,
            staging: self.staged.then(Staging::default),
            request_digest: self.digest(),
            compensates: None,
            fences: None,
            break_glass: self.break_glass.map(|reason| BreakGlass { reason, review: None }),
            connection: String::new(),
            operation: self.operation,
            target: self.target,
            input: self.input,
            grant_ref: None,
            idempotency_key: self.idempotency_key,
            state: State::default(),
            reason: None,
            result: None,
            result_digest: None,
            result_expires_at: None,
            waiting: None,
            chain: Vec::new(),
            enrollment: None,
            policy: None,
            behavior,
            assurance,
            command: None,
            command_hash: None,
            dispatch_hash: None,
            review: Review::default(),
            approvals: Vec::new(),
            attempts: Vec::new(),
            observations: Vec::new(),
            release: Vec::new(),
            vacated: None,
            created_at: Time::default(),
            updated_at: Time::default(),
            expires_at: None,
            settled_at: None,
            restored_at: None,
            purged_at: None,
            next_check_at: None,
            head: Head::default(),
        }
    }
}

impl Operation {
    /// Gives the operation back if the request that is being repeated under its key is its own.
    pub fn replayed_by(self, request: Digest) -> Result<Self, Reason> {
        if self.request_digest == request {
            return Ok(self);
        }
        let (key, id) = (&self.idempotency_key, self.id);
        let message = format!("the key {key:?} belongs to operation {id}, whose request differs");
        Err(Code::IdempotencyConflict.because(message).about(id))
    }
}
