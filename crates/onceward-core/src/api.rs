//! The shapes that the HTTP API and its client share, beyond the records themselves.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::{
    Code, Reason, Time,
    freeze::Freeze,
    grant::Grant,
    ledger::Event,
    operation::{Commit, Lifecycle, Next, Operation, WayOut},
    rules::{Assurance, Behavior, Declaration, Effect, Kind, Role},
    scope::Target,
};

/// An operation with its events and what to do about it.
#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct OperationView {
    #[serde(flatten)]
    pub operation: Operation,
    pub next: Next,
    /// `next`, in a sentence.
    pub next_step: String,
    /// What a person can do, while it is UNKNOWN and holds its target.
    pub way_out: Option<WayOut>,
    pub events: Vec<Event>,
}

impl OperationView {
    /// Events that were stored after `operation` was read are left out.
    pub fn new(operation: Operation, mut events: Vec<Event>) -> Self {
        events.retain(|event| event.sequence <= operation.head.sequence);
        let next = operation.state.next();
        let only_reads = operation.behavior.effect == Effect::Reads;
        let next_step = match (next, &operation.reason) {
            (Next::Refused, _) if only_reads && !operation.attempts.is_empty() => {
                "The read failed and changed nothing. It is safe to try again, under a new key."
                    .into()
            }
            (Next::Done, _) if only_reads => {
                "Nothing: the target answered, and nothing was changed.".into()
            }
            (Next::Done, _) if !operation.behavior.observed => {
                "Nothing: the target carried it out.".into()
            }
            (Next::Refused | Next::DoNotRetry, Some(reason)) => reason.code.next_step().into(),
            (Next::Commit, _) => {
                format!(
                    "It is prepared. Its actor must now run `onceward commit {}`.",
                    operation.id
                )
            }
            (Next::AskPerson, _) => {
                format!("Ask an approver to run `onceward approve {}`.", operation.id)
            }
            (Next::Done, _) if operation.state.commit == Commit::Committed => {
                "Nothing: the target accepted the change. `observation` follows what becomes of it."
                    .into()
            }
            (Next::Done, _) => "Nothing: the target already had this value.".into(),
            _ => "Wait, and read the operation again. Do not propose it under another key.".into(),
        };
        Self { way_out: operation.way_out(), operation, next, next_step, events }
    }
}

/// A grant as it stands, its ancestors considered.
#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct GrantView {
    #[serde(flatten)]
    pub grant: Grant,
    pub parent: Option<Uuid>,
    /// Whether it carries authority now.
    pub live: bool,
    /// Why not.
    pub reason: Option<Reason>,
    /// The enrollments in which it allows something. With none, it allows nothing.
    pub enrollments: Vec<String>,
}

/// A revoked grant, and what revoking it could not stop.
#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Revoked {
    #[serde(flatten)]
    pub grant: GrantView,
    /// The operations under it or its descendants that were already claimed and have not settled.
    pub in_flight: Vec<Uuid>,
}

/// A freeze, and what it could not stop.
#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Frozen {
    #[serde(flatten)]
    pub freeze: Freeze,
    /// The operations that it covers which were already claimed and have not settled.
    pub in_flight: Vec<Uuid>,
    /// How many more there are in other tenants.
    pub in_flight_elsewhere: usize,
}

/// What a restore did, and what it cannot know.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Restored {
    /// When the newest operation in the backup was proposed; absent if it had none.
    pub gap_from: Option<Time>,
    pub gap_until: Time,
    /// The gap, in a sentence.
    pub gap: String,
    /// One for each tenant.
    pub freezes: Vec<Freeze>,
    pub grants_revoked: usize,
    /// The operations that may have been sent, and have no outcome.
    pub unsettled: Vec<Uuid>,
    /// The tenants whose log is too damaged to start a new one from, and why.
    pub halted_logs: BTreeMap<String, String>,
}

/// The caller, and what it may propose.
#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
pub struct Me {
    pub tenant: String,
    pub name: String,
    pub kind: Kind,
    pub roles: BTreeSet<Role>,
    pub owner: Option<String>,
    /// The live grants that it holds.
    pub grants: Vec<GrantView>,
    /// Each type of operation that those grants name.
    pub operations: BTreeMap<String, TypeView>,
}

impl Me {
    /// Whether the token is a lease's proof, and so acts in a task's name.
    pub fn is_task(&self) -> bool {
        crate::profiles::is_actor(&self.name)
    }
}

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TypeView {
    pub description: String,
    pub tool_name: String,
    pub connection_type: String,
    pub target_schema: Value,
    pub input_schema: Value,
    pub behavior: Behavior,
    pub assurance: Assurance,
    /// For a rollback, the types that it compensates.
    pub compensates: Vec<String>,
    /// For a rollback, the input field that takes the value to restore.
    pub restores: Option<String>,
}

impl TypeView {
    pub fn of(kind: &Declaration) -> Self {
        let keys = Vec::from_iter(kind.target.keys());
        let compensation = kind.compensation.as_ref();
        Self {
            description: kind.description.clone(),
            tool_name: kind.tool_name.clone().unwrap_or_else(|| kind.name.replace('.', "_")),
            connection_type: kind.connection_type.into(),
            target_schema: json!({
                "type": "object", "properties": kind.target, "required": keys,
                "additionalProperties": false,
            }),
            input_schema: kind.input.clone(),
            behavior: kind.behavior,
            assurance: kind.assurance.clone(),
            compensates: compensation.map(|c| c.undoes.clone()).unwrap_or_default(),
            restores: compensation.and_then(|c| c.value_field.clone()),
        }
    }
}

/// A target that the caller's grants reach, as it is now.
#[derive(Clone, Debug, Default, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TargetView {
    pub enrollment: String,
    /// A key that takes any value is `*`; give it in the query to read such a target.
    #[schema(value_type = BTreeMap<String, String>)]
    pub target: Target,
    pub operations: BTreeSet<String>,
    pub grants: BTreeSet<Uuid>,
    /// The enrollment's constraints on input, which hold beside each grant's.
    pub allow: Value,
    pub value: Option<Value>,
    /// Native facts that a proposal may assert, such as a UID.
    pub native: Option<Value>,
    pub rollout: Option<String>,
    /// The operation that holds the target's slot.
    pub slot_holder: Option<Reason>,
    /// Why there is no `value`.
    pub unreadable: Option<Reason>,
    /// What set `value`, for a caller who may compensate anyone's operations.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_change: Option<LastChange>,
}

/// What a rollback of an operation must name.
#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct LastChange {
    pub operation_id: Uuid,
    pub operation: String,
    /// The value that it replaced.
    pub before: Value,
}

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Page<T> {
    pub items: Vec<T>,
    /// Pass it as `cursor` for the next page; null on the last.
    pub next_cursor: Option<String>,
}

/// Lists run newest first.
#[derive(Clone, Debug, Default, Deserialize, Serialize, IntoParams)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct OperationFilter {
    pub lifecycle: Option<Lifecycle>,
    pub actor: Option<String>,
    pub enrollment: Option<String>,
    pub idempotency_key: Option<String>,
    /// Only break-glass operations that no second person has reviewed.
    pub unacknowledged: Option<bool>,
    pub cursor: Option<Uuid>,
    /// 50 by default.
    #[param(minimum = 1, maximum = 200)]
    pub limit: Option<u32>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, IntoParams)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct GrantFilter {
    pub holder: Option<String>,
    pub cursor: Option<Uuid>,
    /// 50 by default.
    #[param(minimum = 1, maximum = 200)]
    pub limit: Option<u32>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, IntoParams)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct TargetFilter {
    pub enrollment: Option<String>,
    /// A JSON object of target values, which selects among the targets and fills in each `*`.
    pub target: Option<String>,
    pub cursor: Option<u32>,
    /// 50 by default.
    #[param(minimum = 1, maximum = 200)]
    pub limit: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct LedgerFilter {
    /// The index to start at.
    pub cursor: Option<u64>,
    /// 1000 by default.
    #[param(minimum = 1, maximum = 1000)]
    pub limit: Option<u32>,
}

impl LedgerFilter {
    pub const MAX_LIMIT: u32 = 1000;
}

/// Why a person does something. It is kept.
#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Justification {
    pub reason: String,
}

/// An RFC 9457 problem document.
#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Problem {
    #[serde(rename = "type")]
    pub kind: String,
    pub title: String,
    pub status: u16,
    pub code: Code,
    pub detail: String,
    pub next_step: String,
    /// The operation that `detail` is about, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub operation_id: Option<Uuid>,
    /// The invocation that ended in this way, if the call got so far.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub invocation_id: Option<Uuid>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trace_id: Option<Uuid>,
    /// The agent's own last word, if it ended the task.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result: Option<Value>,
}
