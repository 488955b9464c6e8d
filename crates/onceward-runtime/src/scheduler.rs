//! Hands each operation that comes due to a worker, on one node.

use std::{sync::Arc, time::Duration};

use onceward_core::{
    Reads, Reason, Snapshot, Span, Time, Uuid, Writes,
    operation::{Operation, Work},
};
use tokio::time::{sleep, timeout};

use crate::{Runtime, running::Mark};

const PAGE: usize = 128;
const SWEEP: Duration = Duration::from_secs(60);
/// Changes on this node wake the scheduler and waiters; the poll catches those made on others.
pub(crate) const POLL: Duration = HORIZON.duration();
const HORIZON: Span = Span::millis(500);
/// How long other nodes leave an operation to the one that took it up. Short, and renewed, since
/// a target's history runs out while a dead node's work waits.
const DEFERRAL: Span = Span::seconds(4);
const RENEWED_WITHIN: Span = Span::seconds(2);

impl Runtime {
    /// Wakes the scheduler for a check that its poll would be late for.
    pub(crate) fn note_next_check(&self, operation: &Operation, now: Time) {
        let is_soon = operation.next_check_at.is_some_and(|due| due <= now + HORIZON);
        if is_soon && !self.running.wake_after(operation.id) {
            self.agenda_changed.notify_one();
        }
    }

    pub(crate) async fn schedule(self: Arc<Self>) {
        while !self.stopping.is_cancelled() {
            let Ok(pause) = self.start_due_work().await else {
                // The workers that it gave back would wake it at once, to fail again.
                self.stopping.run_until_cancelled(sleep(POLL)).await;
                continue;
            };
            let woken = timeout(pause.min(POLL), self.agenda_changed.notified());
            self.stopping.run_until_cancelled(woken).await;
        }
    }

    pub(crate) async fn forget_results(self: Arc<Self>) {
        while self.stopping.run_until_cancelled(sleep(SWEEP)).await.is_some() {
            let forget = |snapshot: Snapshot| Writes {
                forget_results: Some(snapshot.now),
                ..Writes::default()
            };
            if let Err(error) = self.apply(Reads::default(), forget).await {
                tracing::warn!(%error, "cannot delete expired results");
            }
        }
    }

    /// Gives the time until more is due. The store has logged any error.
    async fn start_due_work(self: &Arc<Self>) -> Result<Duration, Reason> {
        let Snapshot { now, configuration, .. } = self.store.read(Reads::default()).await?;
        self.rules.check_active(configuration)?;
        // What is running may still be due, and must not crowd out the rest.
        let (limit, busy) = (PAGE + self.running.count(), self.running.without_free_workers());
        let agenda = self.store.agenda(now + HORIZON, busy, limit.try_into().unwrap_or(u32::MAX));
        let agenda = agenda.await?;
        let pause = match agenda.iter().find(|due| due.at > now) {
            Some(next) => next.at.since(now).into(),
            None if agenda.len() == limit => Duration::ZERO,
            None => POLL,
        };

        let mut entries = self.running.take_deferrals(now + RENEWED_WITHIN);
        let mut marks = Vec::new();
        for due in agenda.into_iter().take_while(|due| due.at <= now) {
            let entry = (due.id, due.at);
            if let Some(mark) = self.mark_worker(due) {
                entries.push(entry);
                marks.push(mark);
            }
        }
        let ours = self.defer(entries, now + DEFERRAL).await?;
        marks.retain(|mark| ours.binary_search(&mark.id).is_ok());
        // Work that cannot be had just now must not make the scheduler spin.
        let pause = if marks.is_empty() && pause.is_zero() { POLL / 10 } else { pause };
        marks.into_iter().for_each(|mark| _ = self.tasks.spawn(run(mark)));
        Ok(pause)
    }

    /// Gives, sorted, the entries that no other node took first.
    async fn defer(&self, entries: Vec<(Uuid, Time)>, until: Time) -> Result<Vec<Uuid>, Reason> {
        if entries.is_empty() {
            return Ok(Vec::new());
        }
        let mut ours = self.store.defer(entries, until).await?;
        self.running.note_deferred(&ours, until);
        ours.sort_unstable();
        Ok(ours)
    }
}

async fn run(mut mark: Mark) {
    let (runtime, id) = (mark.runtime.clone(), mark.id);
    let worked = async {
        // The agenda may be older than the last worker's writes.
        let stored = runtime.store.read(Reads::operation(id)).await?;
        let is_due = |found: &Operation| found.next_check_at.is_some_and(|due| due <= stored.now);
        let Some(operation) = stored.operation.filter(is_due) else { return Ok(()) };
        // A queue behind one target must not use up the workers of its whole connection.
        let lane = runtime.lane_of(&operation).filter(|_| operation.work() == Work::Advance);
        if lane.is_some_and(|lane| lane.try_lock().is_err()) {
            mark.free_worker();
        }
        runtime.work_on(operation).await
    };
    if let Err(reason) = worked.await {
        tracing::warn!(operation = %id, %reason, "work failed and will be tried again");
        // It is still due, so letting go at once would spin.
        runtime.stopping.run_until_cancelled(sleep(POLL)).await;
    }
}
