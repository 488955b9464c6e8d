//! Removes the content of old operations. Keys, digests, outcomes and every event stay, so a replay
//! still finds its operation and every proof still holds.

use serde_json::{Value, json};

use super::{Operation, transition::Transition};
use crate::{Code, Reason, Snapshot, Time, Writes, rules::Rules};

const REMOVED: &str = "retention has removed its content";

impl Operation {
    /// When its retention began to run. It has not while anything may still read its content: a
    /// worker, the reviewer of a break-glass, or the operation that it is a fence for.
    pub fn retained_since(&self) -> Option<Time> {
        let is_needed =
            self.next_check_at.is_some() || self.awaits_acknowledgement() || self.fences.is_some();
        let since = self.settled_at.filter(|_| self.state.is_settled() && self.purged_at.is_none());
        // A keyless repeat is recognised by its input.
        let since =
            since.zip(self.enrollment.as_ref()).map(|(at, it)| at + it.repeat_window).or(since);
        since.filter(|_| !is_needed)
    }

    pub fn check_not_purged(&self) -> Result<(), Reason> {
        self.purged_at.map_or(Ok(()), |at| Err(Code::Purged.because(format!("{REMOVED}, at {at}"))))
    }
}

/// Purges the stored operation if its time has come. If not, it is stored again as it is, which
/// files a row from before retention under its true time.
pub fn purge(rules: &Rules, snapshot: Snapshot) -> Result<Writes, Reason> {
    rules.check_active(snapshot.configuration)?;
    let is_due = |operation: &Operation| {
        let retention = rules.tenants.get(&operation.tenant).and_then(|tenant| tenant.retention);
        operation
            .retained_since()
            .zip(retention)
            .is_some_and(|(at, kept)| at + kept <= snapshot.now)
    };
    if !snapshot.operation.as_ref().is_some_and(is_due) {
        return Ok(Writes { operation: snapshot.operation, ..Writes::default() });
    }
    Ok(Transition::on_stored(snapshot, |transition| {
        let (now, operation) = (transition.now, &mut transition.operation);
        operation.purged_at = Some(now);
        operation.input.clear();
        operation.observations.clear();
        (operation.command, operation.result) = (None, None);
        for attempt in &mut operation.attempts {
            (attempt.guards, attempt.request) = (Value::Null, String::new());
            (attempt.reply, attempt.history) = (None, None);
        }
        // It may quote the input or the target's reply.
        operation.reason = operation.reason.take().map(|reason| reason.code.because(REMOVED));
        if operation.result_expires_at.is_some_and(|end| end > now) {
            operation.result_expires_at = Some(now);
            transition.writes.result = Some(Value::Null);
        }
        transition.record("purged", None, json!({}));
    }))
}
