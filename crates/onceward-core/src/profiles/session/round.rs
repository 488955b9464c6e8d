//! Coordination: rounds, barriers, votes and locks.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;
use uuid::Uuid;

use super::{Fencing, Motion, Session};
use crate::{
    Code, Digest, Reason, Span, Time,
    agents::check_id,
    operation::Proposal,
    profiles::{Lease, at_most},
    reason::invalid,
    rules::Tenant,
    signature,
};

const MAX_ROUNDS: u64 = 1000;
/// Of barriers in a round, and of locks at one time.
const MAX_AT_ONCE: usize = 64;
const LONGEST_LOCK: Span = Span::hours(1);

#[derive(Clone, Debug, Default, Deserialize, Serialize, ToSchema)]
pub struct Round {
    /// Counts from 1.
    pub epoch: u64,
    pub barriers: BTreeMap<String, Barrier>,
    /// The digest of what each has voted for.
    pub votes: BTreeMap<String, Digest>,
    pub committed: Option<Digest>,
    /// What its COMMIT became. Only that says whether the change was made.
    pub operation: Option<Uuid>,
}

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[schema(as = SessionBarrier)]
pub struct Barrier {
    pub among: BTreeSet<String>,
    pub awaited: BTreeSet<String>,
}

/// Its epoch is the fencing token.
#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
pub struct Lock {
    pub holder: String,
    #[serde(flatten)]
    pub lease: Lease,
}

/// Each gives the frame's outcome. After an error the session must be thrown away.
impl Session {
    pub(super) fn open_round(&mut self, epoch: u64) -> Result<Value, Reason> {
        self.check_epoch(epoch.saturating_sub(1))?;
        at_most("epoch", epoch, MAX_ROUNDS)?;
        self.round = Round { epoch, ..Round::default() };
        Ok(json!({ "epoch": epoch }))
    }

    pub(super) fn arrive(
        &mut self,
        by: &str,
        epoch: u64,
        name: &str,
        among: &BTreeSet<String>,
    ) -> Result<Value, Reason> {
        self.check_undecided(epoch).and_then(|()| check_id("name", name))?;
        if !among.contains(by) || !among.iter().all(|one| self.participants.contains_key(one)) {
            return Err(invalid("among", "it names participants, yourself included"));
        }
        let barriers = &mut self.round.barriers;
        let barrier = barriers
            .entry(name.into())
            .or_insert_with(|| Barrier { among: among.clone(), awaited: among.clone() });
        if barrier.among != *among {
            return Err(Code::BarrierMismatch
                .because(format!("barrier {name} is among {}", json!(barrier.among))));
        }
        barrier.awaited.remove(by);
        let outcome = json!({ "epoch": epoch, "barrier": name, "awaited": barrier.awaited, "released": barrier.awaited.is_empty() });
        at_most("a round's barriers", barriers.len(), MAX_AT_ONCE).map(|()| outcome)
    }

    /// A participant that has registered a key must sign, so its token alone cannot vote.
    pub(super) fn vote(
        &mut self,
        by: &str,
        epoch: u64,
        motion: &Motion,
        signed: Option<&str>,
        tenant: &Tenant,
    ) -> Result<Value, Reason> {
        self.check_undecided(epoch)?;
        let Motion { operation, target, input } = motion.clone();
        Proposal::new(operation, target, input, String::new()).validate(tenant)?;
        let (keys, digest) = (tenant.keys_of(by), motion.digest());
        if signed.is_some() || !keys.is_empty() {
            signature::check(signed, &motion.vote_statement(self.id, epoch, by), by, keys)?;
        }
        if self.round.votes.insert(by.into(), digest).is_some() {
            return Err(Code::AlreadyVoted.because(format!("you have voted in round {epoch}")));
        }
        let (votes, needed) = self.tally(digest);
        Ok(json!({
            "epoch": epoch, "digest": digest, "votes": votes, "needed": needed,
            "reached": votes >= needed, "signature": signed,
        }))
    }

    pub(super) fn lock(
        &mut self,
        by: &str,
        resource: &str,
        duration: Span,
        now: Time,
    ) -> Result<Value, Reason> {
        check_id("resource", resource)
            .and_then(|()| at_most("duration", duration, LONGEST_LOCK))?;
        self.locks.retain(|_, lock| now < lock.lease.expires_at);
        let token = match self.locks.get(resource) {
            Some(held) if held.holder == by => held.lease.epoch,
            Some(Lock { holder, lease }) => {
                return Err(Code::LockHeld
                    .because(format!("{holder} has {resource} until {}", lease.expires_at)));
            }
            None => self.token + 1,
        };
        let lease = Lease { epoch: token, expires_at: self.expires_at.min(now + duration) };
        self.token = self.token.max(token);
        self.locks.insert(resource.into(), Lock { holder: by.into(), lease });
        at_most("a session's locks", self.locks.len(), MAX_AT_ONCE)?;
        Ok(json!({ "resource": resource, "token": token, "expiresAt": lease.expires_at }))
    }

    pub(super) fn unlock(&mut self, by: &str, lock: &Fencing, now: Time) -> Result<Value, Reason> {
        self.check_lock(lock, by, now)?;
        self.locks.remove(&lock.resource);
        Ok(json!(lock))
    }

    pub(super) fn abort(&mut self, epoch: u64) -> Result<Value, Reason> {
        if !(1..self.round.epoch).contains(&epoch) {
            self.check_epoch(epoch)?;
        }
        self.check_not_aborted(epoch)?;
        self.aborted.insert(epoch);
        Ok(json!({ "epoch": epoch }))
    }

    /// It may be repeated, in case the node stopped before it had proposed the operation.
    pub(super) fn commit(
        &mut self,
        by: &str,
        epoch: u64,
        motion: &Motion,
        lock: Option<&Fencing>,
        now: Time,
    ) -> Result<Value, Reason> {
        self.check_epoch(epoch).and_then(|()| self.check_not_aborted(epoch))?;
        if let Some((name, barrier)) =
            self.round.barriers.iter().find(|(_, it)| !it.awaited.is_empty())
        {
            return Err(Code::BarrierWaiting
                .because(format!("barrier {name} awaits {}", json!(barrier.awaited))));
        }
        let digest = motion.digest();
        let (votes, needed) = self.tally(digest);
        if votes < needed {
            return Err(Code::NoQuorum
                .because(format!("{digest} has {votes} of the {needed} votes that it needs")));
        }
        if let Some(required) =
            self.contract.lock.as_ref().filter(|it| lock.is_none_or(|held| held.resource != **it))
        {
            return Err(
                Code::LockStale.because(format!("a COMMIT must give its `lock` on {required}"))
            );
        }
        lock.map_or(Ok(()), |lock| self.check_lock(lock, by, now))?;
        self.round.committed = Some(digest);
        Ok(json!({ "epoch": epoch, "digest": digest, "lock": lock }))
    }

    /// The votes for `digest`, and those that it needs. No two proposals can both have enough.
    fn tally(&self, digest: Digest) -> (usize, usize) {
        let votes = self.round.votes.values().filter(|vote| **vote == digest).count();
        (votes, self.contract.quorum.unwrap_or(self.participants.len()))
    }

    fn check_epoch(&self, epoch: u64) -> Result<(), Reason> {
        let message = || format!("the session is in round {}", self.round.epoch);
        (epoch == self.round.epoch).then_some(()).ok_or_else(|| Code::StaleEpoch.because(message()))
    }

    fn check_undecided(&self, epoch: u64) -> Result<(), Reason> {
        self.check_epoch(epoch).and_then(|()| self.check_not_aborted(epoch))?;
        let committed =
            |_| Err(Code::RoundCommitted.because(format!("round {epoch} has committed")));
        self.round.committed.map_or(Ok(()), committed)
    }

    pub(super) fn check_not_aborted(&self, epoch: u64) -> Result<(), Reason> {
        match self.aborted.contains(&epoch) {
            true => Err(Code::RoundAborted.because(format!("round {epoch} was aborted"))),
            false => Ok(()),
        }
    }

    pub(super) fn check_lock(
        &self,
        Fencing { resource, token }: &Fencing,
        by: &str,
        now: Time,
    ) -> Result<(), Reason> {
        match self.locks.get(resource) {
            Some(lock) if lock.holder == by && lock.lease.holds(*token, now) => Ok(()),
            _ => Err(Code::LockStale
                .because(format!("{by} does not hold {resource:?} with token {token}"))),
        }
    }
}
