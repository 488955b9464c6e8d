//! The requests and replies that the agent routes and their client share, beyond the records.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::{Budget, InstallationStatus, InvocationStatus};
use crate::{Reason, Span};

#[derive(Clone, Debug, Default, Deserialize, Serialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct PageFilter {
    pub cursor: Option<String>,
    /// 50 by default.
    #[param(minimum = 1, maximum = 200)]
    pub limit: Option<u32>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Publication {
    /// An admin's reason to trust the endpoint, in place of its proof.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attestation: Option<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct StatusChange {
    pub status: InstallationStatus,
}

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct InvocationRequest {
    pub agent_id: String,
    /// An A2A 1.0 message. Its `messageId` and `role` may be left out.
    #[serde(default)]
    #[schema(value_type = Object, required = true)]
    pub input: Value,
    /// Answer with server-sent events.
    #[serde(default)]
    pub stream: bool,
    /// Holds beside the router's and the agent's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<Span>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub budget: Option<Budget>,
}

/// How an invocation stands: the reply to a blocking call, and each event of a stream.
#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct InvocationReport {
    pub invocation_id: Uuid,
    pub trace_id: Uuid,
    pub status: InvocationStatus,
    /// Why it did not succeed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    /// What the agent sent: `{task}` or `{message}` or, in a stream, also `{statusUpdate}` or
    /// `{artifactUpdate}`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result: Option<Value>,
    /// Counts a stream's events from 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sequence: Option<u64>,
}

impl super::Invocation {
    pub fn report(&self, result: Option<Value>) -> InvocationReport {
        let (status, reason) = (self.status, self.reason.clone());
        InvocationReport {
            invocation_id: self.id,
            trace_id: self.trace_id,
            status,
            reason,
            result,
            sequence: None,
        }
    }
}
