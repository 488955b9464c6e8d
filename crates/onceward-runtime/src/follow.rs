//! Waits for an operation to come to rest.

use std::{sync::Arc, time::Duration};

use futures_util::future::OptionFuture;
use onceward_core::{
    Reason, Writes,
    api::OperationView,
    ledger::Event,
    operation::{Next, Operation},
};
use parking_lot::Mutex;
use tokio::{
    sync::Notify,
    time::{Instant, timeout_at},
};

use crate::{Runtime, scheduler::POLL};

/// Most lost replies are made up for within moments, and a waiting caller would rather hear that.
const FIRST_RECONCILIATION: Duration = Duration::from_secs(2);

/// Wakes those who wait for one operation. While this node has made every write to it, the signal
/// carries the whole story, which spares them reading back what was just committed.
///
/// A `watch` channel would wake them in random order, and a simulated run would not replay.
#[derive(Default)]
pub(crate) struct Signal {
    story: Mutex<Option<Story>>,
    changed: Notify,
}

struct Story {
    operation: Arc<Operation>,
    events: Vec<Event>,
}

impl Story {
    /// `None` if something happened between `earlier` and `writes`.
    fn continued(earlier: Option<Self>, writes: Writes) -> Option<Self> {
        let mut operation = writes.operation?;
        let (result, mut events) =
            earlier.map(|s| (s.operation.result.clone(), s.events)).unwrap_or_default();
        if operation.result_digest.is_some() {
            operation.result = writes.result.or(result);
        }
        events.extend(writes.events.into_iter().filter(|event| event.subject == operation.id));
        let is_whole = events.iter().map(|event| event.sequence).eq(1..=operation.head.sequence);
        is_whole.then(|| Self { operation: operation.into(), events })
    }
}

impl Runtime {
    /// Tells the waiters about writes that are durable.
    pub(crate) fn announce(&self, writes: Writes) {
        let waited_for =
            writes.operation.as_ref().and_then(|changed| self.signals.in_use(&changed.id));
        if let Some(signal) = waited_for {
            let mut story = signal.story.lock();
            *story = Story::continued(story.take(), writes);
            signal.changed.notify_waiters();
        }
    }

    /// Waits up to `wait` for `operation` to settle or to need a person.
    pub(crate) async fn follow(
        &self,
        mut operation: Arc<Operation>,
        signal: Option<Arc<Signal>>,
        wait: Duration,
    ) -> Result<OperationView, Reason> {
        let (id, mut deadline) = (operation.id, Instant::now() + wait);
        let signal = signal.unwrap_or_else(|| self.signals.get(id));
        // The first turn does not wait, since it may have changed after the caller's read.
        let mut change = None;
        while Instant::now() < deadline {
            if operation.is_newly_unknown() {
                deadline = deadline.min(Instant::now() + FIRST_RECONCILIATION);
            } else if operation.state.next() != Next::Wait {
                break;
            }
            let changed =
                timeout_at(deadline.min(Instant::now() + POLL), OptionFuture::from(change));
            let Some(woken) = self.stopping.run_until_cancelled(changed).await else { break };
            change = Some(signal.changed.notified());
            let told = (signal.story.lock().as_ref().map(|story| &story.operation))
                .filter(|told| woken.is_ok() && told.head.sequence >= operation.head.sequence)
                .cloned();
            operation = match told {
                Some(told) => told,
                None => self.load(id).await?.map_or(operation, Arc::new),
            };
        }
        // Taken rather than copied, so that a large result does not outlive the wait.
        let story = signal.story.lock().take_if(|kept| kept.operation.head == operation.head);
        let Some(story) = story else {
            return Box::pin(self.read_back(Arc::unwrap_or_clone(operation))).await;
        };
        drop(operation);
        Ok(OperationView::new(Arc::unwrap_or_clone(story.operation), story.events))
    }

    async fn read_back(&self, operation: Operation) -> Result<OperationView, Reason> {
        let id = operation.id;
        Ok(OperationView::new(
            self.with_result(operation).await?,
            self.store.events(vec![id]).await?,
        ))
    }
}
