//! What the runtime needs from a database.

use std::collections::BTreeMap;

use async_trait::async_trait;
use onceward_core::{
    Code, Digest, Reads, Reason, Snapshot, Time, Uuid, Writes,
    ledger::Event,
    operation::{Lifecycle, Operation},
    policy::PolicySnapshot,
    record::Records,
};
use serde_json::Value;

use crate::LogStore;

/// A synchronous, pure decision.
pub type Decision = Box<dyn FnOnce(Snapshot) -> Writes + Send>;

#[async_trait]
pub trait Store: Send + Sync {
    /// Locks and reads `reads`, calls `decide`, and applies its writes. They come back once
    /// they are durable. After an error they may or may not be.
    async fn transact(&self, reads: Reads, decide: Decision) -> Result<Writes, StoreError>;

    /// Reads without locking, so the rows may come from slightly different moments.
    async fn read(&self, reads: Reads) -> Result<Snapshot, StoreError>;

    /// Newest first.
    async fn operations(&self, query: OperationQuery) -> Result<Vec<Operation>, StoreError>;

    /// Newest first.
    async fn grant_ids(&self, query: GrantQuery) -> Result<Vec<Uuid>, StoreError>;

    async fn records(&self, query: RecordQuery) -> Result<Records, StoreError>;

    /// In order within each subject.
    async fn events(&self, subjects: Vec<Uuid>) -> Result<Vec<Event>, StoreError>;

    /// One subject's, in order, from the one that follows the sequence number `after`.
    async fn events_after(
        &self,
        subject: Uuid,
        after: u32,
        limit: u32,
    ) -> Result<Vec<Event>, StoreError>;

    /// What the target returned for an operation, unless that has expired.
    async fn result(&self, operation: Uuid) -> Result<Option<Value>, StoreError>;

    async fn policies(&self, digests: Vec<Digest>) -> Result<Vec<PolicySnapshot>, StoreError>;

    /// The operations whose next check is no later than `until`, soonest first, `except` those of
    /// some connections.
    async fn agenda(
        &self,
        until: Time,
        except: Vec<ConnectionName>,
        limit: u32,
    ) -> Result<Vec<Due>, StoreError>;

    /// Moves each entry that the agenda still has at the time given to `until`, and says which
    /// those were. An operation's next write puts its entry back. This only keeps nodes from
    /// repeating each other's reads, so a store may move nothing and give every id.
    async fn defer(&self, entries: Vec<(Uuid, Time)>, until: Time)
    -> Result<Vec<Uuid>, StoreError>;

    /// How many PROPOSED operations each actor has on a connection.
    async fn backlog(
        &self,
        connection: ConnectionName,
    ) -> Result<BTreeMap<String, u32>, StoreError>;

    /// The same for one [target](Operation::target_digest). A store that does not tell targets
    /// apart leaves only the connection's limit.
    async fn target_backlog(&self, _target: Digest) -> Result<BTreeMap<String, u32>, StoreError> {
        Ok(BTreeMap::new())
    }

    fn log(&self) -> &dyn LogStore;

    /// Whether no other process can be using this store.
    fn is_exclusive(&self) -> bool;
}

#[derive(Clone, Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
pub struct ConnectionName {
    pub tenant: String,
    pub name: String,
}

impl ConnectionName {
    pub fn of(operation: &Operation) -> Self {
        Self { tenant: operation.tenant.clone(), name: operation.connection.clone() }
    }
}

/// An entry of the agenda.
#[derive(Clone, Debug)]
pub struct Due {
    pub id: Uuid,
    pub at: Time,
    pub connection: ConnectionName,
}

/// Every part that is given must match.
#[derive(Clone, Debug, Default)]
pub struct OperationQuery {
    pub tenant: Option<String>,
    pub actor: Option<String>,
    pub enrollment: Option<String>,
    pub idempotency_key: Option<String>,
    pub lifecycle: Option<Lifecycle>,
    /// Only unsettled operations whose chain starts with this grant.
    pub unsettled_under: Option<Uuid>,
    pub unsettled: bool,
    /// Only those with this [`Operation::call_digest`].
    pub call: Option<Digest>,
    /// Only those that may have written on this connection, the last to be claimed first.
    pub wrote_on: Option<String>,
    pub trace: Option<Uuid>,
    /// Only the fences for this operation.
    pub fences: Option<Uuid>,
    /// Only this tenant's break-glass operations that await review.
    pub unacknowledged_in: Option<String>,
    /// Only those whose [retention](Operation::retained_since) had begun by then, earliest first.
    pub retained_by: Option<Time>,
    pub before: Option<Uuid>,
    pub limit: u32,
}

/// Every part that is given must match.
#[derive(Clone, Debug, Default)]
pub struct GrantQuery {
    pub tenant: Option<String>,
    pub holder: Option<String>,
    /// Only those that this identity holds or issued.
    pub involving: Option<String>,
    pub before: Option<Uuid>,
    pub limit: u32,
}

/// Every part that is given must match the record's [`Filing`](onceward_core::record::Filing).
#[derive(Clone, Debug, Default)]
pub struct RecordQuery {
    /// Empty for every kind.
    pub kind: &'static str,
    pub tenant: Option<String>,
    pub folder: Option<String>,
    pub trace: Option<Uuid>,
    /// Only those that have words, and all of these among them.
    pub words: Option<Vec<String>>,
    /// Only those that are due by then, soonest first. It takes no cursor.
    pub due_by: Option<Time>,
    /// The same for those that are ready.
    pub ready_by: Option<Time>,
    /// The name after which the list goes on.
    pub cursor: Option<String>,
    pub order: Order,
    pub limit: u32,
}

/// By name.
#[derive(Clone, Copy, Debug, Default)]
pub enum Order {
    #[default]
    Ascending,
    Descending,
}

/// Says what went wrong without quoting a credential.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct StoreError(pub String);

/// The cause goes to the operator's log; callers learn only that the store failed.
impl From<StoreError> for Reason {
    fn from(error: StoreError) -> Self {
        tracing::error!(%error, "the store failed");
        Code::StoreUnavailable.because("the store did not confirm the request")
    }
}
