//! Sessions: named participants exchange frames in one order, and agree on changes in rounds.

mod frame;
mod lifecycle;
mod open;
mod round;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

pub use self::{
    frame::{Fencing, Frame, MAX_FRAME_BYTES, Motion, Relayed, Sent},
    lifecycle::{announce, cancel, send},
    open::{PROTOCOL, SessionRequest},
    round::{Barrier, Lock, Round},
};
use super::{Bond, Under, involving, ledgered::Ledgered, not_found, resting_on, with_status};
use crate::{
    Code, GrantKey, Reads, Reason, Span, Time,
    grant::Limits,
    json::never_blank,
    ledger::Head,
    operation::Proposal,
    record::{Filed, Filing, Kind, Records},
    rules::{Principal, Tenant},
};

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Session {
    /// Also the id of the trace that has its operations.
    pub id: Uuid,
    pub tenant: String,
    pub convener: String,
    /// Each with the `seq` that its next frame must have.
    pub participants: BTreeMap<String, u64>,
    pub protocol: String,
    /// Root first. The last is its own.
    pub grants: Vec<Uuid>,
    pub contract: SessionContract,
    pub budget: SessionBudget,

    pub status: SessionStatus,
    /// That of the latest frame.
    pub sequence: u64,
    pub bytes: u64,
    pub round: Round,
    pub aborted: BTreeSet<u64>,
    /// By resource. One that has expired may still be listed.
    pub locks: BTreeMap<String, Lock>,
    /// The latest fencing token.
    pub token: u64,
    /// The `sequence` of each participant's latest frame of that type.
    pub finals: BTreeMap<String, u64>,
    pub deltas: BTreeMap<String, u64>,
    pub result: Option<SessionResult>,

    pub created_at: Time,
    pub expires_at: Time,
    pub ended_at: Option<Time>,
    pub head: Head,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SessionStatus {
    Open,
    Closed,
    Canceled,
    Expired,
}

/// The frame that a session ended on.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, ToSchema)]
pub struct SessionResult {
    pub sequence: u64,
    /// It is a DELTA.
    pub partial: bool,
}

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct SessionContract {
    /// How many must vote for a change: more than half, and all by default.
    #[serde(deserialize_with = "never_blank", skip_serializing_if = "Option::is_none")]
    pub quorum: Option<usize>,
    /// The resource whose lock every COMMIT must hold.
    #[serde(deserialize_with = "never_blank", skip_serializing_if = "Option::is_none")]
    pub lock: Option<String>,
    /// Whether a DELTA may stand as the result.
    pub partial_settlement: bool,
    /// How long a frame waits for those who are away.
    pub replay_for: Span,
}

impl Default for SessionContract {
    fn default() -> Self {
        Self { quorum: None, lock: None, partial_settlement: false, replay_for: Span::minutes(1) }
    }
}

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SessionBudget {
    pub frames: u64,
    pub bytes: u64,
    /// For its operations, beside the grant's.
    pub limits: Limits,
}

impl Default for SessionBudget {
    fn default() -> Self {
        Self { frames: 100_000, bytes: 64 << 20, limits: Limits::default() }
    }
}

impl Filed for Session {
    fn tenant(&self) -> &str {
        &self.tenant
    }

    fn name(&self) -> String {
        self.id.to_string()
    }

    fn filing(&self) -> Filing {
        let is_open = self.status == SessionStatus::Open;
        let words = (self.parties().map(|name| involving(name)))
            .chain([with_status(self.status)])
            .chain(self.grants.iter().filter(|_| is_open).copied().map(resting_on));
        Filing {
            folder: is_open.then(|| Self::opened_by(&self.convener)),
            due_at: is_open.then_some(self.expires_at),
            words: Some(words.collect()),
            ..Filing::default()
        }
    }
}

impl Ledgered for Session {
    fn id(&self) -> Uuid {
        self.id
    }

    fn head(&mut self) -> &mut Head {
        &mut self.head
    }
}

impl Session {
    /// For each convener.
    pub const MAX_OPEN: u32 = 256;

    /// The folder of a convener's open sessions.
    pub fn opened_by(convener: &str) -> String {
        format!("open/{convener}")
    }

    /// The actor and the key of a round's one operation.
    pub fn operation_key(id: Uuid, epoch: u64) -> (String, String) {
        (Bond::Session(id).to_string(), format!("round-{epoch}"))
    }

    pub fn reads(&self) -> Reads {
        let grants = GrantKey::Ids(self.grants.clone());
        Reads { grants, ..Reads::records([Self::key(&self.tenant, self.id)]) }
    }

    /// Where its frames are posted.
    pub fn board(id: Uuid) -> String {
        format!("{id}/frames")
    }

    fn parties(&self) -> impl Iterator<Item = &String> {
        self.participants.keys().chain([&self.convener])
    }

    pub fn visible<'a>(
        records: &'a Records,
        id: Uuid,
        caller: &Principal,
        tenant: &Tenant,
    ) -> Result<&'a Self, Reason> {
        let may_see = |it: &&Self| tenant.sees(&caller.name, it.parties().map(String::as_str));
        records.get(id).filter(may_see).ok_or_else(not_found::<Self>)
    }

    /// The same, if the caller may send and read frames. An overseer sees none.
    pub fn joined<'a>(
        records: &'a Records,
        id: Uuid,
        caller: &Principal,
        tenant: &Tenant,
    ) -> Result<&'a Self, Reason> {
        let session = Self::visible(records, id, caller, tenant)?;
        let outsider = || Code::Forbidden.because("you are not among the session's participants");
        session.participants.contains_key(&caller.name).then_some(session).ok_or_else(outsider)
    }

    pub(crate) fn check_open(&self, now: Time) -> Result<(), Reason> {
        let status = match self.status {
            SessionStatus::Open if now < self.expires_at => return Ok(()),
            SessionStatus::Open => SessionStatus::Expired,
            ended => ended,
        };
        Err(Code::SessionClosed.because(format!("session {} is {status}", self.id)))
    }

    /// **Revalidate at the claim**: the round and the lock must still stand.
    pub(super) fn admit(&self, under: Option<&Under>, now: Time) -> Result<(), Reason> {
        self.check_open(now)?;
        let uncommitted = || Code::OutOfScope.because("a session's grant is used only by COMMIT");
        let Under { by, epoch, lock, .. } = under.ok_or_else(uncommitted)?;
        self.check_not_aborted(*epoch)?;
        lock.as_ref().map_or(Ok(()), |lock| self.check_lock(lock, by, now))
    }

    /// The operation that an accepted COMMIT stands for. Its key is the round, so there is one.
    pub fn proposal_of(&self, caller: &Principal, frame: Frame) -> Option<(Principal, Proposal)> {
        let Frame::Commit { epoch, proposal: Motion { operation, target, input }, lock } = frame
        else {
            return None;
        };
        let under = Under {
            bond: Bond::Session(self.id),
            by: caller.name.clone(),
            epoch,
            lock,
            queued_in: None,
        };
        let (grant_ref, (_, idempotency_key)) =
            (self.grants.last().copied(), Self::operation_key(self.id, epoch));
        let proposal =
            Proposal { grant_ref, ..Proposal::new(operation, target, input, idempotency_key) };
        Some((under.principal(self.tenant.clone()), proposal))
    }
}
