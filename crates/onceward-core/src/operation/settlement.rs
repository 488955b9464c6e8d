//! After the claim. **Unknown is an answer**: only evidence changes `commit`.

use serde_json::{Map, Value, json};
use uuid::Uuid;

use super::{
    Attempt, Commit, Finding, Integrity, Lifecycle, Observation, Operation, Report, Reservation,
    Verdict, Work, restore, transition::Transition,
};
use crate::{Code, Digest, Reason, Snapshot, Span, Time, Writes, rules::Principal};

const MAX_ATTEMPTS: usize = 5;
const RESULT_LIFETIME: Span = Span::hours(24);
const LONGEST_PAUSE: Span = Span::seconds(300);
/// Nobody waits for an UNKNOWN that holds no target.
const LONGEST_IDLE_PAUSE: Span = Span::hours(6);

/// Where a finding came from.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Source {
    Reply,
    /// A reading of the target that began when the operation was `due`.
    History {
        due: Option<Time>,
    },
}

/// Records a report about `attempt`. It needs no lease, grant or active configuration: evidence
/// counts whoever brings it and however late.
pub fn settle(snapshot: Snapshot, attempt: Uuid, source: Source, report: Report) -> Writes {
    Transition::on_stored(snapshot, |transition| transition.settle(attempt, source, report))
}

/// **Recovery only reads**: a claim with no reply becomes UNKNOWN once its lease has run out, or at
/// once if its worker is known to be gone.
pub fn interrupt(snapshot: Snapshot, worker_is_gone: bool) -> Writes {
    Transition::on_stored(snapshot, |transition| {
        let operation = &transition.operation;
        let Some(last) = operation.attempts.last() else { return };
        let lapsed = last.lease_expires_at <= transition.now;
        if operation.work() != Work::Interrupt || !(lapsed || worker_is_gone) {
            return;
        }
        let message = "the worker stopped after the claim, so the request may have been sent";
        let reason = Code::Interrupted.because(message);
        if operation.writes() {
            transition.lose_track(reason);
        } else {
            transition.settle(last.id, Source::Reply, Finding::unknown(reason).into());
        }
    })
}

/// Brings forward the next reading of an UNKNOWN or committed operation. It decides nothing, and
/// is recorded only if a caller asked.
pub fn request_check(snapshot: Snapshot, caller: Option<&Principal>) -> Writes {
    Transition::on_stored(snapshot, |transition| {
        let (now, operation) = (transition.now, &mut transition.operation);
        if matches!(operation.work(), Work::Reconcile | Work::Observe) {
            let queued = operation.next_check_at.replace(now).is_some_and(|due| due <= now);
            if let Some(caller) = caller.filter(|_| !queued) {
                transition.record("check_requested", Some(&caller.name), json!({}));
            }
        }
    })
}

impl Transition {
    pub(super) fn settle(&mut self, attempt: Uuid, source: Source, report: Report) {
        let Report { mut finding, result } = report;
        if self.operation.purged_at.is_some() {
            return;
        }
        if !self.operation.writes() {
            finding.verdict = self.verdict_on_read(finding.verdict);
        }
        let is_news = self.keep(attempt, source, &finding, result);
        let operation = &self.operation;
        // **First terminal outcome stands.**
        if operation.state.is_settled() || (source == Source::Reply && !is_news) {
            return;
        }
        let lifecycle = operation.state.lifecycle;
        let is_last = operation.attempts.last().is_some_and(|last| last.id == attempt);
        let in_flight = lifecycle == Lifecycle::DispatchRecorded;
        // A fence has no other precondition to try.
        let may_retry = operation.attempts.len() < MAX_ATTEMPTS && operation.fences.is_none();
        match (finding.verdict, source) {
            (Verdict::Committed { value, integrity }, _) => self.commit(value, integrity),
            _ if in_flight && !is_last => {}
            (Verdict::Outrun { .. }, _) if in_flight && may_retry => {
                self.operation.next_check_at = Some(self.now);
            }
            (Verdict::Rejected { reason } | Verdict::Outrun { reason }, _)
                if operation.is_disproved() =>
            {
                self.refuse(reason, None);
            }
            _ if operation.attempt_in_doubt().is_none() => {
                self.operation.reason = Some(restore::forgotten());
            }
            (Verdict::Accepted { .. }, Source::Reply) if in_flight => self.await_target(),
            (Verdict::Unknown { reason }, Source::Reply) => self.lose_track(reason),
            (Verdict::Unknown { reason }, Source::History { due }) => {
                self.keep_looking(Some(reason), due)
            }
            (_, Source::History { due }) => self.keep_looking(None, due),
            // A resend was refused or accepted, which says nothing of the attempts before it.
            (_, Source::Reply) => self.operation.next_check_at = Some(self.now),
        }
    }

    /// A read cannot have changed anything, so where a write would be UNKNOWN it has just failed.
    fn verdict_on_read(&self, verdict: Verdict) -> Verdict {
        let deadline = self.operation.attempts.iter().find_map(Attempt::deadline);
        match (verdict, deadline.map(|deadline| deadline <= self.now)) {
            (Verdict::Unknown { reason }, None | Some(true)) => Verdict::Rejected { reason },
            (Verdict::Accepted { .. }, Some(true)) => Verdict::Rejected { reason: overdue() },
            (verdict, _) => verdict,
        }
    }

    /// Keeps the finding on its attempt, unless that would repeat one or replace proof.
    fn keep(&mut self, id: Uuid, source: Source, finding: &Finding, result: Option<Value>) -> bool {
        let operation = &mut self.operation;
        let Some(attempt) = operation.attempts.iter_mut().find(|attempt| attempt.id == id) else {
            return false;
        };
        let (kept, event) = match source {
            Source::Reply => (&mut attempt.reply, "reply_judged"),
            Source::History { .. } => (&mut attempt.history, "history_read"),
        };
        let is_open = |verdict: &Verdict| {
            matches!(verdict, Verdict::Unknown { .. } | Verdict::Accepted { .. })
        };
        let is_repeat = |kept: &Finding| {
            kept.verdict == finding.verdict
                && kept.precondition_is_spent() == finding.precondition_is_spent()
        };
        if kept.as_ref().is_some_and(|kept| !is_open(&kept.verdict) || is_repeat(kept)) {
            return false;
        }
        *kept = Some(finding.clone());
        let is_proof = !is_open(&finding.verdict);
        let mut data = Map::from_iter([
            ("attempt".into(), json!(id)),
            ("finding".into(), json!(finding.digest())),
        ]);
        if let Some(result) = result.filter(|_| !operation.state.is_settled()) {
            operation.result_digest = Some(Digest::of_json("onceward/result/v1", &result));
            operation.result_expires_at = Some(self.now + RESULT_LIFETIME);
            data.insert("result".into(), json!(operation.result_digest));
            self.writes.result = Some(result);
        } else if is_proof && operation.attempts.len() > 1 && !operation.state.is_settled() {
            // What is kept may be the answer to a resend that was refused.
            (operation.result_digest, operation.result_expires_at) = (None, None);
        }
        self.record(event, None, data.into());
        true
    }

    fn commit(&mut self, value: Value, integrity: Integrity) {
        self.close_reservation(Reservation::Consumed);
        self.conclude(Lifecycle::Resolved, Commit::Committed);
        let operation = &mut self.operation;
        operation.state.integrity = integrity;
        operation.reason = None;
        if operation.behavior.observed {
            operation.state.observation = Observation::Pending;
            operation.result = Some(json!({ "changed": true, "value": value }));
            operation.next_check_at = Some(self.now);
        }
        self.record("committed", None, json!({}));
    }

    fn await_target(&mut self) {
        self.operation.state.lifecycle = Lifecycle::Pending;
        self.operation.next_check_at = Some(self.now);
        self.record("accepted", None, json!({}));
    }

    /// Makes the operation UNKNOWN, still holding its slot and budget, and due at once: a target's
    /// history may be short.
    pub(super) fn lose_track(&mut self, reason: Reason) {
        self.operation.next_check_at = Some(self.now);
        if self.operation.state.lifecycle == Lifecycle::Unknown {
            return;
        }
        self.chain.iter_mut().for_each(|grant| grant.lose_track_of_one());
        self.writes.grants.clone_from(&self.chain);
        let id = self.operation.id;
        self.change_own_slot(|slot| {
            slot.holds.iter_mut().for_each(|hold| hold.unknown |= hold.operation == id);
        });
        let data = json!({ "code": reason.code });
        self.operation.state.lifecycle = Lifecycle::Unknown;
        self.operation.reason = Some(reason);
        self.record("unknown", None, data);
    }

    /// After a reading that settled nothing. `missing` is what it lacked, if it was more than time.
    fn keep_looking(&mut self, missing: Option<Reason>, due: Option<Time>) {
        let attempts = &self.operation.attempts;
        let age = self.now.since(attempts.last().map_or(self.now, |last| last.claimed_at));
        let is_pending = self.operation.state.lifecycle == Lifecycle::Pending;
        let is_awaited = is_pending || self.operation.holds_as_unknown();
        let longest = if is_awaited { LONGEST_PAUSE } else { LONGEST_IDLE_PAUSE };
        let next = self.now + age.backoff(longest);
        let deadline = attempts.iter().find_map(Attempt::deadline);
        match (self.operation.state.lifecycle, deadline) {
            (Lifecycle::Pending, Some(deadline)) if self.now < deadline => {
                self.operation.reschedule(due, Some(next.min(deadline)));
            }
            (Lifecycle::Pending, _) => self.lose_track(missing.unwrap_or_else(overdue)),
            _ => {
                self.operation.reason =
                    missing.or(deadline.map(|_| overdue())).or(self.operation.reason.take());
                self.operation.reschedule(due, Some(next));
            }
        }
    }
}

fn overdue() -> Reason {
    Code::EvidenceMissing.because("the target accepted it and has not said how it ended")
}

impl Operation {
    /// Sets the next check, unless someone has asked for one since the check that was `due` began.
    pub(super) fn reschedule(&mut self, due: Option<Time>, next: Option<Time>) {
        if self.next_check_at == due {
            self.next_check_at = next;
        }
    }
}
