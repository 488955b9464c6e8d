//! The one licence to send again without proof: a target that declares same-key resends safe.

use uuid::Uuid;

use super::{Attempt, Draft, Lifecycle, Operation, Verdict, transition::Transition};
use crate::{Code, Snapshot, Span, Time, Writes, rules::Rules};

/// The least time between an attempt's claim and the resend that follows it.
const PAUSES: [Span; 4] = [Span::millis(0), Span::seconds(1), Span::seconds(8), Span::seconds(64)];

impl Attempt {
    /// A reply that proves nothing is still the target's answer, and a resend would only get it again.
    fn went_unanswered(&self) -> bool {
        let is_silence = |verdict: &Verdict| {
            matches!(verdict, Verdict::Unknown { reason }
                if matches!(reason.code, Code::ReplyLost | Code::ReplyTimeout))
        };
        !self.cannot_apply() && self.reply.as_ref().is_none_or(|reply| is_silence(&reply.verdict))
    }
}

impl Operation {
    /// Whether the target's contract, and what is known so far, allow a resend at `now`.
    pub(crate) fn may_resend(&self, now: Time) -> bool {
        let (Some(window), Some(first), Some(last)) =
            (self.behavior.resend_within, self.attempts.first(), self.attempts.last())
        else {
            return false;
        };
        let pause = PAUSES.get(self.attempts.len() - 1);
        let resend_in_flight =
            last.id != first.id && last.reply.is_none() && now < last.lease_expires_at;
        self.state.lifecycle == Lifecycle::Unknown
            && self.vacated.is_none()
            && self.restored_at.is_none()
            && now < first.claimed_at + window
            && pause.is_some_and(|pause| now >= last.claimed_at + *pause)
            && !resend_in_flight
            && self.attempts.iter().any(Attempt::went_unanswered)
            && self.attempts.iter().all(|attempt| attempt.deadline().is_none())
    }
}

/// Claims the first attempt's bytes again as attempt `id`, and says whether it did. The guards run
/// as for any claim; if they fail, the operation simply stays UNKNOWN, as it does while the resend
/// is in flight.
pub fn resend(
    rules: &Rules,
    snapshot: Snapshot,
    original: Option<&Operation>,
    id: Uuid,
) -> (Writes, bool) {
    let mut claimed = false;
    let is_active = rules.check_active(snapshot.configuration).is_ok();
    let writes = Transition::on_stored(snapshot, |transition| {
        let Some(first) = transition.operation.attempts.first().cloned() else { return };
        claimed = is_active
            && transition.operation.may_resend(transition.now)
            && transition.pass_guards(rules, original).is_ok();
        if claimed {
            transition
                .record_claim(Draft { id, guards: first.guards, request: first.request }, rules);
        }
    });
    (writes, claimed)
}
