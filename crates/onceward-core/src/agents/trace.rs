//! A trace: the invocations, tasks and operations that one first call led to, and its mandate.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use super::{Invocation, RefusedCall, Release};
use crate::{
    Code, Digest, Time,
    operation::{Commit, Operation},
    profiles::{
        mandate::{Cause, Mandate},
        task::Task,
    },
};

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TraceItem {
    pub id: Uuid,
    pub kind: TraceKind,
    pub parent_id: Option<Uuid>,
    /// Its `status`, or an operation's `lifecycle`.
    pub status: String,
    /// `AGENT@VERSION`, the type of operation, or a few words on a task or a mandate.
    pub name: String,
    /// The caller, the actor, the task's creator or the mandate's issuer.
    pub by: String,
    pub code: Option<Code>,
    pub started_at: Time,
    pub ended_at: Option<Time>,
    /// For an operation.
    pub commit: Option<Commit>,
    /// These three are for an invocation.
    pub release_id: Option<Uuid>,
    pub card_digest: Option<Digest>,
    pub refused_calls: Vec<RefusedCall>,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum TraceKind {
    Invocation,
    Operation,
    Task,
    Mandate,
    /// Stands for a kind of a later release. Never sent.
    #[serde(other)]
    Unrecognized,
}

impl From<&Invocation> for TraceItem {
    fn from(invocation: &Invocation) -> Self {
        Self {
            id: invocation.id,
            kind: TraceKind::Invocation,
            parent_id: (invocation.ancestors.last().copied())
                .or(invocation.cause.as_ref().map(|it| it.mandate)),
            status: invocation.status.to_string(),
            name: Release::name_of(&invocation.agent_id, &invocation.version),
            by: invocation.callers.last().cloned().unwrap_or_default(),
            code: invocation.reason.as_ref().map(|reason| reason.code),
            started_at: invocation.started_at,
            ended_at: invocation.ended_at,
            commit: None,
            release_id: Some(invocation.release_id),
            card_digest: Some(invocation.card_digest),
            refused_calls: invocation.refused_calls.clone(),
        }
    }
}

impl From<&Operation> for TraceItem {
    fn from(operation: &Operation) -> Self {
        let task = operation.under.as_ref().map(|under| under.bond.id());
        Self {
            id: operation.id,
            kind: TraceKind::Operation,
            // A fence is in the trace of what it fences.
            parent_id: operation
                .origin
                .as_ref()
                .map(|it| task.unwrap_or(it.invocation_id))
                .or(operation.fences),
            status: operation.state.lifecycle.to_string(),
            name: operation.operation.clone(),
            by: operation.actor.clone(),
            code: operation.reason.as_ref().map(|reason| reason.code),
            started_at: operation.created_at,
            ended_at: operation.settled_at,
            commit: Some(operation.state.commit),
            release_id: None,
            card_digest: None,
            refused_calls: Vec::new(),
        }
    }
}

impl From<&Task> for TraceItem {
    fn from(task: &Task) -> Self {
        Self {
            id: task.id,
            kind: TraceKind::Task,
            parent_id: task.origin.as_ref().map(|origin| origin.invocation_id),
            status: task.status.to_string(),
            name: format!("task in {}", task.queue),
            by: task.created_by.clone(),
            code: task.reason.as_ref().map(|reason| reason.code),
            started_at: task.created_at,
            ended_at: task.settled_at,
            commit: None,
            release_id: None,
            card_digest: None,
            refused_calls: Vec::new(),
        }
    }
}

impl TraceItem {
    pub fn of_mandate(mandate: &Mandate, cause: &Cause) -> Self {
        let mut name = format!("mandate of {}", mandate.terms.agent);
        name.extend(cause.event.map(|number| format!(", on event {number}")));
        name.extend(cause.event_type.as_ref().map(|kind| format!(" ({kind})")));
        Self {
            id: mandate.id,
            kind: TraceKind::Mandate,
            parent_id: None,
            status: mandate.status.to_string(),
            name,
            by: mandate.issuer.clone(),
            code: mandate.reason.as_ref().map(|reason| reason.code),
            started_at: mandate.created_at,
            ended_at: None,
            commit: None,
            release_id: None,
            card_digest: None,
            refused_calls: Vec::new(),
        }
    }
}
