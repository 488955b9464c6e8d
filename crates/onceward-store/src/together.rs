//! Several reads, or several decisions, on one reading of the rows that they share.

use std::collections::{BTreeMap, HashSet};

use onceward_core::{GrantKey, OperationKey, Reads, SlotKey, Snapshot, Uuid, Writes, grant::Grant};
use onceward_runtime::{Decision, StoreError};

use crate::{
    batches::Company,
    snapshot::{self, Locking},
    sql::{Result, Session, Statement, decide_safely},
    writes,
};

pub(crate) type Job = (Reads, Decision);

/// The root grant of a decision that may be made together with others. Those are the ones about an
/// operation: they change grants that they have read, and no others. They do not share records.
pub(crate) fn root_of(reads: &Reads) -> Option<Uuid> {
    match (&reads.operation, &reads.grants) {
        (Some(_), GrantKey::Ids(chain)) if reads.records.is_empty() => chain.first().copied(),
        _ => None,
    }
}

/// The operations and slots of a group. Its snapshots are read together, so no two jobs may share one.
#[derive(Default)]
pub(crate) struct Rows(HashSet<String>);

impl Company<Job> for Rows {
    fn admit(&mut self, (reads, _): &Job) -> bool {
        let operation = reads.operation.as_ref().map(|key| match key {
            OperationKey::Id(id) => format!("operation {id}"),
            OperationKey::Idempotency { tenant, actor, key } => {
                format!("key {tenant} {actor} {key}")
            }
        });
        let slot = reads
            .slot
            .as_ref()
            .map(|(SlotKey::Identity(name) | SlotKey::Address(name))| format!("slot {name}"));
        let is_apart = operation.iter().chain(&slot).all(|row| !self.0.contains(row));
        self.0.extend(operation.into_iter().chain(slot).filter(|_| is_apart));
        is_apart
    }
}

/// Runs the decisions in order, each on the grants as the last left them. Gives their outcomes, and
/// the statements that store them all.
pub(crate) fn decide(
    jobs: impl Iterator<Item = Job>,
    (snapshots, read): (Vec<Snapshot>, Vec<Grant>),
) -> Result<(Vec<Result<Writes>>, Vec<Statement>)> {
    let mut outcomes = Vec::with_capacity(snapshots.len());
    for ((reads, decide), snapshot) in jobs.zip(snapshots) {
        let current =
            |id: &Uuid| written(&outcomes).rev().chain(&read).find(|it| it.id == *id).cloned();
        let grants = match &reads.grants {
            GrantKey::Ids(ids) => ids.iter().filter_map(current).collect(),
            _ => read.clone(),
        };
        outcomes.push(decide_safely(decide, Snapshot { grants, ..snapshot }));
    }
    let mut latest = BTreeMap::new();
    latest.extend(written(&outcomes).map(|grant| (grant.id, grant)));
    let statements = writes::statements(outcomes.iter().flatten(), latest.into_values())?;
    Ok((outcomes, statements))
}

fn written(outcomes: &[Result<Writes>]) -> impl DoubleEndedIterator<Item = &Grant> {
    outcomes.iter().flatten().flat_map(|writes| &writes.grants)
}

/// Whether it is one of the small reads that every request makes, which are worth a queue. Those
/// that ask for the same grants can be read together.
pub(crate) fn is_routine(reads: &Reads) -> bool {
    reads.records.is_empty()
        && reads.consults.is_empty()
        && !matches!(reads.operation, Some(OperationKey::Id(_)))
}

/// Each of `all` asks for the same grants.
pub(crate) async fn read(session: &impl Session, all: &[Reads]) -> Result<Vec<Result<Snapshot>>> {
    let (snapshots, grants) = snapshot::load_together(session, None, all, Locking::None).await?;
    let each = std::iter::repeat_n(grants, snapshots.len());
    Ok(snapshots
        .into_iter()
        .zip(each)
        .map(|(snapshot, grants)| Ok(Snapshot { grants, ..snapshot }))
        .collect())
}

/// The outcome of a job that went alone.
pub(crate) fn only<T>(outcomes: Result<Vec<Result<T>>>) -> Result<T> {
    outcomes?.pop().unwrap_or_else(|| Err(StoreError("the job was never run".into())))
}
