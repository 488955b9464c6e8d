//! Work that queues up behind work of its kind, and then goes to the database in one piece. Nothing
//! waits for company: a lone job goes at once.

use std::{
    collections::{HashMap, VecDeque},
    hash::Hash,
    panic::AssertUnwindSafe,
    sync::Arc,
};

use futures_util::FutureExt;
use onceward_runtime::StoreError;
use parking_lot::Mutex;
use tokio::sync::oneshot;

use crate::sql::Result;

const MAX_PER_BATCH: usize = 64;

struct Queued<J, T> {
    job: J,
    reply: oneshot::Sender<Result<T>>,
}

type Queues<K, J, T> = Mutex<HashMap<K, VecDeque<Queued<J, T>>>>;

/// A key has an entry exactly while a task is draining its queue.
pub(crate) struct Batches<K, J, T>(Arc<Queues<K, J, T>>);

/// Which jobs may be in one batch. A new one starts each batch, and admits any first job.
pub(crate) trait Company<J>: Default + 'static {
    fn admit(&mut self, job: &J) -> bool;
}

/// Admits all.
impl<J> Company<J> for () {
    fn admit(&mut self, _: &J) -> bool {
        true
    }
}

impl<K, J, T> Default for Batches<K, J, T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<K: Clone + Eq + Hash + Send + Sync + 'static, J: Send + 'static, T: Send + 'static>
    Batches<K, J, T>
{
    /// `run` gives an outcome for each job, in order. It is called only after `job` was submitted.
    pub(crate) async fn submit<C: Company<J>, F: Future<Output = Result<Vec<Result<T>>>> + Send>(
        &self,
        key: K,
        job: J,
        run: impl Fn(Vec<J>) -> F + Send + 'static,
    ) -> Result<T> {
        let (reply, replied) = oneshot::channel();
        let start_draining = |key: &K| {
            let (queues, key) = (self.0.clone(), key.clone());
            tokio::spawn(async move {
                while let Some(batch) = next_batch::<C, _, _, _>(&queues, &key) {
                    let (jobs, replies): (Vec<_>, Vec<_>) =
                        batch.into_iter().map(|it| (it.job, it.reply)).unzip();
                    // If this task ended, its key's queue would never move again.
                    let running = AssertUnwindSafe(run(jobs)).catch_unwind();
                    let panicked = |_| Err(StoreError("its batch panicked".into()));
                    answer(replies, running.await.unwrap_or_else(panicked));
                }
            });
            VecDeque::new()
        };
        self.0
            .lock()
            .entry(key)
            .or_insert_with_key(start_draining)
            .push_back(Queued { job, reply });
        replied.await.map_err(|_| StoreError("its batch was abandoned".into()))?
    }
}

pub(crate) fn answer<T>(
    replies: Vec<oneshot::Sender<Result<T>>>,
    outcomes: Result<Vec<Result<T>>>,
) {
    match outcomes {
        Ok(outcomes) => {
            replies.into_iter().zip(outcomes).for_each(|(reply, outcome)| _ = reply.send(outcome))
        }
        Err(error) => replies.into_iter().for_each(|reply| _ = reply.send(Err(error.clone()))),
    }
}

fn next_batch<C: Company<J>, K: Eq + Hash, J, T>(
    queues: &Queues<K, J, T>,
    key: &K,
) -> Option<Vec<Queued<J, T>>> {
    let mut queues = queues.lock();
    let queue = queues.get_mut(key)?;
    let (mut batch, mut company) = (Vec::new(), C::default());
    // A claim that nobody waits for would never be sent.
    for queued in std::mem::take(queue).into_iter().filter(|queued| !queued.reply.is_closed()) {
        match batch.len() < MAX_PER_BATCH && company.admit(&queued.job) {
            true => batch.push(queued),
            false => queue.push_back(queued),
        }
    }
    if batch.is_empty() {
        queues.remove(key);
    }
    Some(batch).filter(|batch| !batch.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn halve(jobs: Vec<u8>) -> Result<Vec<Result<u8>>> {
        assert!(jobs.iter().all(|job| job % 2 == 0), "an odd job was run");
        Ok(jobs.into_iter().map(|job| Ok(job / 2)).collect())
    }

    #[tokio::test]
    async fn a_queue_outlives_a_panic() {
        let batches = Batches::default();
        assert!(batches.submit::<(), _>((), 1, halve).await.is_err());
        assert_eq!(batches.submit::<(), _>((), 4, halve).await.unwrap(), 2);
    }

    #[tokio::test]
    async fn a_job_that_nobody_waits_for_is_not_run() {
        let batches = Batches::default();
        assert!(batches.submit::<(), _>((), 1, halve).now_or_never().is_none());
        assert_eq!(batches.submit::<(), _>((), 4, halve).await.unwrap(), 2);
    }
}
