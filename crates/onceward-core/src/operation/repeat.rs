//! Calls that come without a key, from clients that resend by themselves.

use serde_json::json;

use super::{Commit, Lifecycle, Operation};
use crate::{
    Code, Digest, Time,
    rules::Enrollment,
    scope::{Input, Target},
};

/// What identical calls have in common.
pub fn call_digest(operation: &str, target: &Target, input: &Input) -> Digest {
    let call = json!({ "operation": operation, "target": target, "input": input });
    Digest::of_json("onceward/call/v1", &call)
}

/// The key for a keyless call that does not attach to `previous`, the agent's last identical one.
/// Calls that race derive the same key, and so make one operation.
pub fn derived_key(call: Digest, previous: Option<&Operation>) -> String {
    let previous = previous.map(|operation| operation.id);
    format!("call:{}", Digest::of("onceward/call-key/v1", &(call, previous)))
}

impl Operation {
    pub fn call_digest(&self) -> Digest {
        call_digest(&self.operation, &self.target, &self.input)
    }

    /// What the operations on one target have in common.
    pub fn target_digest(&self) -> Digest {
        Digest::of("onceward/target/v1", &json!([self.tenant, self.connection, self.target]))
    }

    /// When it first may have changed its target.
    pub fn wrote_at(&self) -> Option<Time> {
        let claimed_at = self.attempts.first().map(|attempt| attempt.claimed_at);
        let is_disproved = self.state.commit == Commit::Rejected || self.is_disproved();
        claimed_at.or(self.restored_at).filter(|_| self.writes() && !is_disproved)
    }

    /// The operation that a keyless call at `now` is, if it is no new one. This is the last identical
    /// call, and `latest_write` is its actor's on the same connection. Where that write is the same
    /// call it comes first: a retry that was refused meanwhile must not hide it.
    pub fn repeat_attaches_to<'a>(
        &'a self,
        latest_write: Option<&'a Self>,
        now: Time,
    ) -> Option<&'a Self> {
        let is_same = |write: &&Self| write.call_digest() == self.call_digest();
        let same_write = latest_write.filter(is_same).filter(|_| self.state.is_settled());
        same_write.into_iter().chain([self]).find(|one| one.absorbs_repeat(latest_write, now))
    }

    pub(crate) fn absorbs_repeat(&self, latest_write: Option<&Self>, now: Time) -> bool {
        let Some(settled_at) = self.settled_at else { return true };
        let window =
            self.enrollment.as_ref().map_or(Enrollment::REPEAT_WINDOW, |e| e.repeat_window);
        let was_busy = self.reason.as_ref().is_some_and(|reason| reason.code == Code::ResourceBusy);
        let ours = (self.wrote_at().unwrap_or(settled_at), self.id);
        let overtaken =
            latest_write.is_some_and(|last| last.wrote_at().is_some_and(|at| (at, last.id) > ours));
        now < settled_at + window && !was_busy && !self.is_plain_read() && !overtaken
    }

    /// Whether the same keyless call under its task attaches to it, however late. A denial stands
    /// too: a successor that got past one might repeat what its predecessor did in its place.
    pub fn stands_for_its_task(&self) -> bool {
        !(self.is_plain_read() && self.state.lifecycle == Lifecycle::Resolved)
    }

    /// Reading again is harmless and wanted, unless it would take another review.
    fn is_plain_read(&self) -> bool {
        !self.writes() && self.review.required == 0
    }
}
