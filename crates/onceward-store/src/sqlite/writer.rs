//! The one thread that writes. Transactions that queue up while it flushes share the next flush.

use onceward_core::{Reads, Uuid, Writes};
use onceward_runtime::{Decision, StoreError};
use tokio::sync::{mpsc, oneshot};

use super::{
    Joined,
    checkpointer::Checkpointer,
    session::{Connection, at_once},
};
use crate::{
    batches::{Company, answer},
    snapshot::{self, Locking},
    sql::{Result, Session, Statement},
    together::{self, Job, Rows},
};

const MAX_QUEUED: usize = 1024;
const MAX_PER_COMMIT: usize = 128;

type Reply<T> = oneshot::Sender<Result<T>>;

enum Queued {
    Decide(Job, Reply<Writes>),
    WriteIf(Statement, Vec<Statement>, Reply<bool>),
}

/// What is stored whole or not at all.
enum Part {
    /// With its root grant and the rows that it has, if more may join it.
    Decisions(Vec<Job>, Vec<Reply<Writes>>, Option<(Uuid, Rows)>),
    WriteIf(Statement, Vec<Statement>, Reply<bool>),
}

/// Answers a part's callers, once it is known whether its commit succeeded.
type Answer = Box<dyn FnOnce(Result<()>)>;

pub(super) struct Writer {
    queue: mpsc::Sender<Queued>,
    /// After `queue`, whose closing ends the thread.
    _thread: Joined,
}

impl Writer {
    pub(super) fn spawn(connection: Connection, checkpointer: Checkpointer) -> Result<Self> {
        let (queue, mut queued) = mpsc::channel::<Queued>(MAX_QUEUED);
        let thread = Joined::spawn("sqlite-writer", move || {
            let mut batch = Vec::new();
            while queued.blocking_recv_many(&mut batch, MAX_PER_COMMIT) > 0 {
                commit(&connection, parts(batch.drain(..)));
                checkpointer.note_commit();
            }
        });
        Ok(Self { queue, _thread: thread? })
    }

    pub(super) async fn transact(&self, reads: Reads, decide: Decision) -> Result<Writes> {
        self.ask(|reply| Queued::Decide((reads, decide), reply)).await
    }

    pub(super) async fn write_if(
        &self,
        condition: Statement,
        writes: Vec<Statement>,
    ) -> Result<bool> {
        self.ask(|reply| Queued::WriteIf(condition, writes, reply)).await
    }

    /// The answer comes back only once what was written is durable.
    async fn ask<T>(&self, queued: impl FnOnce(Reply<T>) -> Queued) -> Result<T> {
        let gone = || StoreError("the SQLite writer has stopped".into());
        let (reply, replied) = oneshot::channel();
        self.queue.send(queued(reply)).await.map_err(|_| gone())?;
        replied.await.map_err(|_| gone())?
    }
}

/// Neighbours under one root grant read and write their grants once, and fail together. The order
/// is kept.
fn parts(batch: impl Iterator<Item = Queued>) -> Vec<Part> {
    let mut parts = Vec::new();
    for queued in batch {
        let (job, reply) = match queued {
            Queued::Decide(job, reply) => (job, reply),
            Queued::WriteIf(condition, writes, reply) => {
                parts.push(Part::WriteIf(condition, writes, reply));
                continue;
            }
        };
        let root = together::root_of(&job.0);
        if let Some(Part::Decisions(jobs, replies, Some((theirs, rows)))) = parts.last_mut()
            && root == Some(*theirs)
            && rows.admit(&job)
        {
            jobs.push(job);
            replies.push(reply);
        } else {
            let mut rows = Rows::default();
            rows.admit(&job);
            parts.push(Part::Decisions(vec![job], vec![reply], root.map(|root| (root, rows))));
        }
    }
    parts
}

fn commit(connection: &Connection, parts: Vec<Part>) {
    let script = |sql| at_once(connection.run(&[Statement::new(sql)])).map(drop);
    // A savepoint copies each page that it touches, so a part that is alone has none.
    let is_shared = parts.len() > 1;
    let guard = |sql| if is_shared { script(sql) } else { Ok(()) };
    let (mut standing, mut answers) = (script("BEGIN IMMEDIATE"), Vec::new());
    for part in parts {
        standing = standing.and_then(|()| guard("SAVEPOINT part"));
        let (stored, answer) = part.store(standing.clone().map(|()| connection));
        answers.push(answer);
        standing = standing.and_then(|()| match stored {
            Ok(()) => guard("RELEASE part"),
            // This fails if the error ended the whole transaction, as a full disk does.
            Err(error) if is_shared => {
                script("ROLLBACK TO part").and_then(|()| script("RELEASE part")).map_err(|_| error)
            }
            Err(error) => Err(error),
        });
    }
    let committed = standing.and_then(|()| script("COMMIT"));
    if committed.is_err() {
        // It fails harmlessly if SQLite has rolled back by itself.
        _ = script("ROLLBACK");
    }
    answers.into_iter().for_each(|answer| answer(committed.clone()));
}

impl Part {
    /// Does nothing but fail if the transaction already has.
    fn store(self, connection: Result<&Connection>) -> (Result<()>, Answer) {
        match self {
            Self::Decisions(jobs, replies, _) => pending(
                replies,
                connection.and_then(|connection| at_once(decide(connection, jobs))),
            ),
            Self::WriteIf(condition, writes, reply) => {
                let wrote = connection
                    .and_then(|connection| at_once(connection.run_if(condition, &writes)));
                pending(vec![reply], wrote.map(|wrote| vec![Ok(wrote)]))
            }
        }
    }
}

fn pending<T: 'static>(
    replies: Vec<Reply<T>>,
    outcomes: Result<Vec<Result<T>>>,
) -> (Result<()>, Answer) {
    let stored = outcomes.as_ref().map(drop).map_err(Clone::clone);
    (
        stored,
        Box::new(|committed| answer(replies, outcomes.and_then(|all| committed.map(|()| all)))),
    )
}

async fn decide(connection: &Connection, jobs: Vec<Job>) -> Result<Vec<Result<Writes>>> {
    let (reads, decisions): (Vec<_>, Vec<_>) = jobs.into_iter().unzip();
    let loaded = snapshot::load_together(connection, None, &reads, Locking::None).await?;
    let (outcomes, statements) = together::decide(reads.into_iter().zip(decisions), loaded)?;
    connection.run(&statements).await.map(|_| outcomes)
}

#[cfg(test)]
mod tests {
    use onceward_core::{OperationKey, SlotKey};

    use super::*;

    /// The sizes of the parts, for jobs that each name a root grant, an operation and a slot.
    fn sizes(jobs: &[(u128, u128, &str)]) -> Vec<usize> {
        let queued = jobs.iter().map(|&(root, operation, slot)| {
            let reads = Reads {
                operation: Some(OperationKey::Id(Uuid::from_u128(operation))),
                slot: Some(SlotKey::Identity(slot.into())),
                ..Reads::grants(vec![Uuid::from_u128(root)])
            };
            Queued::Decide((reads, Box::new(|_| Writes::default())), oneshot::channel().0)
        });
        let size = |part| if let Part::Decisions(jobs, ..) = part { jobs.len() } else { 0 };
        parts(queued).into_iter().map(size).collect()
    }

    #[test]
    fn a_part_has_one_root_and_shares_no_operation_or_slot() {
        assert_eq!(sizes(&[(1, 1, "a"), (1, 2, "b"), (1, 3, "c")]), [3]);
        assert_eq!(sizes(&[(1, 1, "a"), (2, 2, "b"), (2, 3, "c")]), [1, 2]);
        assert_eq!(sizes(&[(1, 1, "a"), (1, 2, "b"), (1, 1, "c")]), [2, 1]);
        assert_eq!(sizes(&[(1, 1, "a"), (1, 2, "b"), (1, 3, "b")]), [2, 1]);
    }
}
