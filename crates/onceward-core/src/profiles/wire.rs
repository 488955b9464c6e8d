//! The requests and replies that the profiles' routes and their client share, beyond the records.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::{
    mandate::Mandate,
    session::{Relayed, SessionStatus},
    task::{Checkpoint, Progress, Report},
};
use crate::{Digest, Span, Time, grant::Spend, ledger::Event};

/// Lists run newest first.
#[derive(Clone, Debug, Default, Deserialize, Serialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ProfileFilter {
    pub status: Option<String>,
    /// For tasks.
    pub queue: Option<String>,
    pub cursor: Option<Uuid>,
    /// 50 by default.
    #[param(minimum = 1, maximum = 200)]
    pub limit: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Cursor {
    /// The number of the last one that was read; 0 by default.
    pub after: u32,
}

/// Where a reader of events stands.
#[derive(Clone, Debug, Default, Deserialize, Serialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct After {
    /// The number of the last one that was read.
    pub after: Option<u64>,
    /// Only those of this type.
    #[serde(rename = "type")]
    pub kind: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct LeaseRequest {
    /// 30s by default, and at most 15m.
    pub duration: Option<Span>,
    /// Asks for this task alone, and for the reason if it cannot be had.
    pub task_id: Option<Uuid>,
}

pub const DEFAULT_LEASE: Span = Span::seconds(30);

/// A lease, with all that its worker needs.
#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Assignment {
    pub task_id: Uuid,
    pub worker: String,
    pub epoch: u64,
    pub issued_at: Time,
    pub expires_at: Time,
    /// The `sequence` that the next checkpoint must have.
    pub allowed_checkpoint: u64,
    /// A JWT of the fields above. As a bearer token, it acts in the task's name.
    pub proof: String,
    pub input: Value,
    /// What to go on from.
    pub checkpoint: Option<Checkpoint>,
}

/// Declares a request that a worker makes under its lease.
macro_rules! under_lease {
    ($($name:ident { $($(#[$note:meta])* $field:ident: $kind:ty,)* } => $report:expr;)*) => {$(
        #[derive(Clone, Debug, Default, Deserialize, Serialize, ToSchema)]
        #[serde(default, rename_all = "camelCase", deny_unknown_fields)]
        pub struct $name {
            /// With `proof`. Both may be left out if the proof is the bearer token.
            pub epoch: Option<u64>,
            pub proof: Option<String>,
            $($(#[$note])* pub $field: $kind,)*
        }

        impl From<$name> for Proven {
            fn from($name { epoch, proof, $($field),* }: $name) -> Self {
                Self { epoch, proof, report: $report }
            }
        }
    )*};
}

under_lease! {
    LeaseRenewal {
        duration: Option<Span>,
    } => Report::Renew(duration.unwrap_or(DEFAULT_LEASE));

    CheckpointRequest {
        /// If it is given, it must be the one that the lease allows.
        sequence: Option<u64>,
        step: Option<String>,
        output_digest: Option<Digest>,
        consumed: std::collections::BTreeMap<String, u64>,
        remaining: Option<String>,
        resume: Option<String>,
        runtime: Option<String>,
        model: Option<String>,
    } => Report::Checkpoint(sequence, Progress { step, output_digest, consumed, remaining, resume, runtime, model }.into());

    Completion {
        result: Value,
    } => Report::Complete(result);

    Setback {
        /// `WORKER_FAILED` by default.
        code: Option<String>,
        message: Option<String>,
    } => Report::Fail { code: code.unwrap_or_else(|| "WORKER_FAILED".into()), message };
}

/// A worker's report, and the lease that it claims.
pub struct Proven {
    pub epoch: Option<u64>,
    pub proof: Option<String>,
    pub report: Report,
}

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Frames {
    pub items: Vec<Relayed>,
    /// How many before these are no longer kept.
    pub missed: u64,
    /// Pass it as `after` to go on.
    pub cursor: u64,
    /// The `seq` that the caller's next frame must have.
    pub next_seq: u64,
    pub status: SessionStatus,
}

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
pub struct Inbox {
    /// CloudEvents, with only the fields that the data policy allows.
    pub items: Vec<Value>,
    /// The number of each item, by which a call names the event that it answers.
    #[serde(default)]
    pub numbers: Vec<u64>,
    /// How many before these are no longer kept.
    pub missed: u64,
    /// Pass it as `after` to go on.
    pub cursor: u64,
}

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
pub struct FeedItem {
    #[serde(flatten)]
    pub event: Event,
    /// The agent's own words.
    pub text: Option<String>,
}

/// A killed mandate, and what killing it could not stop.
#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Killed {
    #[serde(flatten)]
    pub mandate: Mandate,
    pub in_flight: Vec<Uuid>,
    /// The live grants under which its agent can still act.
    pub other_grants: Vec<Uuid>,
}

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Notice {
    pub text: String,
}

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ComputeReport {
    /// What was used since the last report.
    #[schema(value_type = BTreeMap<String, u64>)]
    pub compute: Spend,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, ToSchema)]
pub struct Published {
    pub events: usize,
    /// How many times one reached a mandate. A repeat reaches none.
    pub deliveries: usize,
}

/// Each is a JWT that the server's keys verify.
#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
pub struct Receipts {
    /// What came of the operation at its target.
    pub effect: String,
    /// That, with who approved and committed it. Only for its approvers and for admins.
    pub execution: Option<String>,
}
