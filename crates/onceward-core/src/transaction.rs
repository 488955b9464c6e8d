//! What a decision reads, and what it asks the store to write.

use serde_json::Value;
use uuid::Uuid;

use crate::{
    Digest, Time,
    freeze::Freeze,
    grant::{Charge, Grant},
    ledger::Event,
    operation::{Operation, Slot},
    policy::PolicySnapshot,
    record::{Record, RecordKey, Records},
};

/// The rows that a decision needs. A transaction locks the configuration, then these in the order
/// of the fields, so no two transactions can wait for each other.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reads {
    /// Locks the configuration and the freezes against every other transaction.
    pub exclusive: bool,
    pub operation: Option<OperationKey>,
    /// Records that the decision may change. They are locked whether or not they exist yet.
    pub records: Vec<RecordKey>,
    /// Records that it only relies on, as other transactions may meanwhile.
    pub consults: Vec<RecordKey>,
    pub grants: GrantKey,
    pub slot: Option<SlotKey>,
    /// Asks what compensates this operation. The slot's lock covers the answer.
    pub compensations_of: Option<Uuid>,
}

impl Reads {
    pub fn operation(id: Uuid) -> Self {
        Self { operation: Some(OperationKey::Id(id)), ..Self::default() }
    }

    pub fn exclusive() -> Self {
        Self { exclusive: true, ..Self::default() }
    }

    pub fn records(records: impl IntoIterator<Item = RecordKey>) -> Self {
        Self { records: Vec::from_iter(records), ..Self::default() }
    }

    pub fn grants(ids: Vec<Uuid>) -> Self {
        Self { grants: GrantKey::Ids(ids), ..Self::default() }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum OperationKey {
    Id(Uuid),
    /// Locks the key, so that only one operation takes it. One that has it is only read.
    Idempotency {
        tenant: String,
        actor: String,
        key: String,
    },
}

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub enum GrantKey {
    /// These grants, in this order. A chain is given root first.
    Ids(Vec<Uuid>),
    /// The holder's grants that are not themselves revoked or expired, oldest first. Not locked.
    HeldBy { tenant: String, holder: String },
    /// Every grant that a configuration has declared.
    Standing,
}

impl Default for GrantKey {
    fn default() -> Self {
        Self::Ids(Vec::new())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum SlotKey {
    /// Locked whether or not the slot exists yet.
    Identity(String),
    /// A held slot at this address, for when the native identity cannot be read. Not locked.
    Address(String),
}

/// The answer to [`Reads`].
#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    /// The store's clock, read after every lock was taken.
    pub now: Time,
    /// The digest of the active configuration.
    pub configuration: Option<Digest>,
    /// Those that stand, of every tenant.
    pub freezes: Vec<Freeze>,
    pub operation: Option<Operation>,
    pub records: Records,
    /// Each with its rolling window moved to `now`.
    pub grants: Vec<Grant>,
    pub slot: Option<Slot>,
    /// The operations that compensate the one asked about, and applied or may have.
    pub compensations: Vec<Uuid>,
}

/// One atomic batch. Operations, records, grants and slots replace the stored row of the same key.
#[derive(Clone, Debug, Default)]
pub struct Writes {
    pub configuration: Option<Digest>,
    /// Replaces all that stand.
    pub freezes: Option<Vec<Freeze>>,
    pub policies: Vec<PolicySnapshot>,
    pub operation: Option<Operation>,
    pub records: Vec<Record>,
    pub deleted: Vec<RecordKey>,
    pub grants: Vec<Grant>,
    pub charged: Vec<Charge>,
    pub refunded: Vec<Charge>,
    pub slot: Option<Slot>,
    pub events: Vec<Event>,
    /// What the target returned for `operation`. It is kept apart, until `result_expires_at`.
    pub result: Option<Value>,
    /// Deletes the results that have expired by this time.
    pub forget_results: Option<Time>,
}
