//! Putting a session's frames in order, and ending it.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use uuid::Uuid;

use super::{
    Fencing, Frame, MAX_FRAME_BYTES, Relayed, Sent, Session, SessionBudget, SessionResult,
    SessionStatus,
};
use crate::{
    Code, Reason, Snapshot, Writes,
    grant::check_live,
    operation::{Commit, Operation},
    profiles::{Bond, Post, answers_for, find, ledgered::Edit},
    reason::invalid,
    rules::{Principal, Rules, Tenant},
};

/// Takes a frame, and gives it its place in the session's order.
pub fn send(
    rules: &Rules,
    snapshot: &Snapshot,
    caller: &Principal,
    id: Uuid,
    sent: &Sent,
) -> Result<(Writes, (Session, Relayed)), Reason> {
    rules.check_active(snapshot.configuration)?;
    let (tenant, by) = (rules.tenant(&caller.tenant)?, &caller.name);
    let mut edit = Edit::of(Session::joined(&snapshot.records, id, caller, tenant)?, snapshot);
    edit.it.check_open(edit.now)?;
    let frame = json!(sent);
    edit.it.take_turn(by, sent.seq, frame.to_string().len())?;
    // Stopping something needs neither budget nor authority.
    if !matches!(sent.frame, Frame::Abort { .. } | Frame::Close { .. }) {
        check_live(&edit.chain, tenant, edit.now).and_then(|()| edit.it.check_budget())?;
    }
    let outcome = edit.apply(by, &sent.frame, tenant)?;
    let relayed = edit.post(Some(by), frame, outcome);
    if let Frame::Close { .. } = sent.frame {
        edit.end(SessionStatus::Closed, Some(by));
    }
    let (writes, session) = edit.finish();
    Ok((writes, (session, relayed)))
}

/// Tells the participants where a round's operation stands, and gives what they were told.
pub fn announce(
    snapshot: &Snapshot,
    id: Uuid,
    operation: &Operation,
) -> Result<(Writes, Value), Reason> {
    let mut edit = Edit::of(find::<Session>(&snapshot.records, id)?, snapshot);
    let epoch = operation.under.as_ref().map(|under| under.epoch);
    // **Unknown is an answer**: after a restore, a claim may have left no attempt on record.
    let claimed = operation.state.commit != Commit::NotDispatched;
    let outcome = json!({
        "epoch": epoch, "operationId": operation.id, "claimed": claimed,
        "next": operation.state.next(), "reason": operation.reason,
    });
    if epoch == Some(edit.it.round.epoch) {
        edit.it.round.operation = Some(operation.id);
    }
    if edit.it.status == SessionStatus::Open {
        edit.post(None, json!({ "type": "OPERATION" }), outcome.clone());
    }
    Ok((edit.finish().0, outcome))
}

/// Cancelling it again changes nothing.
pub fn cancel(
    rules: &Rules,
    snapshot: &Snapshot,
    caller: &Principal,
    id: Uuid,
) -> Result<(Writes, Session), Reason> {
    rules.check_active(snapshot.configuration)?;
    let tenant = rules.tenant(&caller.tenant)?;
    let session = Session::visible(&snapshot.records, id, caller, tenant)?;
    if !answers_for(tenant, &caller.name, session.parties()) {
        return Err(Code::Forbidden
            .because("a session is canceled by its parties, their owners or an admin"));
    } else if session.status == SessionStatus::Canceled {
        return Ok((Writes::default(), session.clone()));
    }
    session.check_open(snapshot.now)?;
    let mut edit = Edit::of(session, snapshot);
    edit.end(SessionStatus::Canceled, Some(&caller.name));
    Ok(edit.finish())
}

impl Session {
    pub(crate) fn tend(&self, snapshot: &Snapshot, writes: &mut Writes) {
        let mut edit = Edit::of(self, snapshot);
        let latest = |frames: &BTreeMap<_, u64>| frames.values().max().copied();
        edit.it.result = latest(&self.finals)
            .or(latest(&self.deltas))
            .and_then(|last| self.result_on(last).ok());
        edit.end(SessionStatus::Expired, None);
        edit.finish_into(writes);
    }

    pub(crate) fn lose_grant(&self, snapshot: &Snapshot, writes: &mut Writes) {
        if self.status == SessionStatus::Open {
            let mut edit = Edit::of(self, snapshot);
            edit.end(SessionStatus::Canceled, None);
            edit.finish_into(writes);
        }
    }

    /// If its convener takes no part, any participant may.
    fn may_close(&self, name: &str) -> bool {
        name == self.convener || !self.participants.contains_key(&self.convener)
    }

    fn take_turn(&mut self, by: &str, seq: u64, bytes: usize) -> Result<(), Reason> {
        let next = self.participants.entry(by.into()).or_insert(1);
        if seq != *next {
            let code = if seq < *next { Code::SequenceRepeat } else { Code::SequenceGap };
            return Err(code.because(format!("your next frame is number {next}, not {seq}")));
        } else if bytes > MAX_FRAME_BYTES {
            return Err(
                Code::BodyTooLarge.because(format!("a frame has at most {MAX_FRAME_BYTES} bytes"))
            );
        }
        *next += 1;
        self.bytes += bytes as u64;
        Ok(())
    }

    fn check_budget(&self) -> Result<(), Reason> {
        let SessionBudget { frames, bytes, .. } = self.budget;
        if self.sequence < frames && self.bytes <= bytes {
            return Ok(());
        }
        Err(Code::BudgetExhausted
            .because(format!("the session has {frames} frames and {bytes} bytes in all")))
    }

    /// A DELTA is never a final result, unless the contract allows partial settlement.
    fn result_on(&self, sequence: u64) -> Result<SessionResult, Reason> {
        let has = |frames: &BTreeMap<_, u64>| frames.values().any(|latest| *latest == sequence);
        match (has(&self.finals), has(&self.deltas)) {
            (false, false) => Err(invalid(
                "result",
                "it is the `sequence` of a participant's latest FINAL or DELTA",
            )),
            (false, _) if !self.contract.partial_settlement => {
                Err(Code::PartialResult.because(format!(
                    "frame {sequence} is a DELTA, and the contract allows no partial settlement"
                )))
            }
            (is_final, _) => Ok(SessionResult { sequence, partial: !is_final }),
        }
    }
}

impl Edit<Session> {
    /// Coordination goes into the ledger. Content does not.
    fn apply(&mut self, by: &str, frame: &Frame, tenant: &Tenant) -> Result<Value, Reason> {
        let (session, now) = (&mut self.it, self.now);
        let (kind, outcome) = match frame {
            Frame::Delta { .. } | Frame::Final { .. } => {
                let is_delta = matches!(frame, Frame::Delta { .. });
                let latest = if is_delta { &mut session.deltas } else { &mut session.finals };
                latest.insert(by.into(), session.sequence + 1);
                return Ok(json!({}));
            }
            Frame::Close { .. } if !session.may_close(by) => {
                return Err(Code::Forbidden
                    .because("only its convener closes a session; any party may cancel it"));
            }
            Frame::Close { result } => {
                session.result = result.map(|sequence| session.result_on(sequence)).transpose()?;
                return Ok(json!({}));
            }
            Frame::Epoch { epoch } => ("round_opened", session.open_round(*epoch)),
            Frame::Barrier { epoch, name, among } => {
                ("arrived", session.arrive(by, *epoch, name, among))
            }
            Frame::Quorum { epoch, proposal, signature } => {
                ("voted", session.vote(by, *epoch, proposal, signature.as_deref(), tenant))
            }
            Frame::Lock { resource, duration } => {
                ("locked", session.lock(by, resource, *duration, now))
            }
            Frame::Unlock { resource, token } => (
                "unlocked",
                session.unlock(by, &Fencing { resource: resource.clone(), token: *token }, now),
            ),
            Frame::Abort { epoch } => ("round_aborted", session.abort(*epoch)),
            Frame::Commit { epoch, proposal, lock } => {
                ("round_committed", session.commit(by, *epoch, proposal, lock.as_ref(), now))
            }
        };
        outcome.inspect(|outcome| self.record(kind, Some(by), outcome.clone()))
    }

    fn post(&mut self, from: Option<&String>, frame: Value, outcome: Value) -> Relayed {
        self.it.sequence += 1;
        let (sequence, expires_at) = (self.it.sequence, self.now + self.it.contract.replay_for);
        let relayed = Relayed { sequence, at: self.now, from: from.cloned(), frame, outcome };
        let (tenant, board) = (self.it.tenant.clone(), Session::board(self.it.id));
        self.writes
            .records
            .push(Post { tenant, board, sequence, body: json!(relayed), expires_at }.into());
        relayed
    }

    fn end(&mut self, status: SessionStatus, by: Option<&str>) {
        (self.it.status, self.it.ended_at) = (status, Some(self.now));
        let outcome = json!({ "status": status, "result": self.it.result });
        self.post(None, json!({ "type": "ENDED" }), outcome.clone());
        self.record("ended", by, outcome);
        self.revoke_grant(&Bond::Session(self.it.id).to_string());
    }
}
