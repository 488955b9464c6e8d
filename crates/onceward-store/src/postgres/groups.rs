//! Every use of a grant locks its root, so transactions under one root can only run one after
//! another. Those that queue up on a node therefore share one transaction, and one flush.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    sync::Arc,
};

use onceward_core::{GrantKey, OperationKey, Reads, SlotKey, Uuid, Writes};
use onceward_runtime::{Decision, StoreError};
use parking_lot::Mutex;
use tokio::sync::oneshot;

use super::Connections;
use crate::sql::Result;

const MAX_PER_GROUP: usize = 32;

struct Queued {
    job: (Reads, Decision),
    reply: oneshot::Sender<Result<Writes>>,
}

/// A root has an entry exactly while a task is draining its queue.
#[derive(Clone, Default)]
pub(super) struct Groups(Arc<Mutex<HashMap<Uuid, VecDeque<Queued>>>>);

impl Groups {
    /// The root whose queue `reads` may join. Only decisions about an operation are grouped: they
    /// change grants that they have read, and no others. A group does not share its records.
    pub(super) fn root_of(reads: &Reads) -> Option<Uuid> {
        match (&reads.operation, &reads.grants) {
            (Some(_), GrantKey::Ids(chain)) if reads.records.is_empty() => chain.first().copied(),
            _ => None,
        }
    }

    pub(super) async fn transact(
        &self,
        connections: &Connections,
        root: Uuid,
        job: (Reads, Decision),
    ) -> Result<Writes> {
        let (reply, replied) = oneshot::channel();
        let start_draining = || {
            tokio::spawn(self.clone().drain(connections.clone(), root));
            VecDeque::new()
        };
        self.0.lock().entry(root).or_insert_with(start_draining).push_back(Queued { job, reply });
        replied.await.map_err(|_| StoreError("its group was abandoned".into()))?
    }

    async fn drain(self, connections: Connections, root: Uuid) {
        while let Some(group) = self.next_group(root) {
            let (jobs, replies): (Vec<_>, Vec<_>) =
                group.into_iter().map(|Queued { job, reply }| (job, reply)).unzip();
            let outcomes = connections.in_time(connections.transact_together(jobs)).await;
            let outcomes = outcomes.unwrap_or_else(|error| vec![Err(error); replies.len()]);
            replies.into_iter().zip(outcomes).for_each(|(reply, outcome)| _ = reply.send(outcome));
        }
    }

    /// A group's snapshots are read together, so no two of its jobs may share an operation or a
    /// slot; the later one waits for the next group.
    fn next_group(&self, root: Uuid) -> Option<Vec<Queued>> {
        let mut queues = self.0.lock();
        let mut queue = queues.remove(&root)?;
        // A claim that nobody waits for would never be sent.
        queue.retain(|queued| !queued.reply.is_closed());
        let (mut group, mut later, mut taken) = (Vec::new(), VecDeque::new(), HashSet::new());
        for queued in queue {
            let rows = rows_of(&queued.job.0);
            if group.len() < MAX_PER_GROUP && !rows.iter().any(|row| taken.contains(row)) {
                taken.extend(rows);
                group.push(queued);
            } else {
                later.push_back(queued);
            }
        }
        if group.is_empty() {
            return None;
        }
        queues.insert(root, later);
        Some(group)
    }
}

fn rows_of(reads: &Reads) -> Vec<String> {
    let operation = reads.operation.as_ref().map(|key| match key {
        OperationKey::Id(id) => format!("operation {id}"),
        OperationKey::Idempotency { tenant, actor, key } => format!("key {tenant} {actor} {key}"),
    });
    let slot = reads
        .slot
        .as_ref()
        .map(|(SlotKey::Identity(name) | SlotKey::Address(name))| format!("slot {name}"));
    operation.into_iter().chain(slot).collect()
}
