//! The five dimensions of an operation, which are never folded into one status.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Copy, Debug, Default, Eq, PartialEq, Deserialize, Serialize, ToSchema)]
pub struct State {
    pub lifecycle: Lifecycle,
    pub commit: Commit,
    pub observation: Observation,
    pub reservation: Reservation,
    pub integrity: Integrity,
}

/// How far Onceward has got.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Lifecycle {
    #[default]
    Proposed,
    AwaitingApproval,
    Revalidating,
    Admitted,
    DispatchRecorded,
    Pending,
    Unknown,
    Resolved,
    Denied,
}

/// Whether the target applied the request. Only evidence changes it.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Commit {
    #[default]
    NotDispatched,
    Committed,
    Rejected,
    Unknown,
}

/// What became of a committed change.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Observation {
    #[default]
    NotApplicable,
    Pending,
    Converged,
    Degraded,
    Superseded,
    Unobserved,
}

/// The operation's hold on its budget.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reservation {
    #[default]
    None,
    Reserved,
    Consumed,
    Released,
}

/// Whether the target stored exactly what was sent.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Integrity {
    #[default]
    Unchecked,
    Matched,
    Mismatch,
}

/// What the caller should do.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Next {
    Done,
    Wait,
    AskPerson,
    /// It is staged and prepared, and its actor must commit it.
    Commit,
    Refused,
    DoNotRetry,
}

impl State {
    pub fn next(self) -> Next {
        match (self.lifecycle, self.commit) {
            (Lifecycle::AwaitingApproval, _) => Next::AskPerson,
            (Lifecycle::Admitted, _) => Next::Commit,
            (Lifecycle::Unknown, _) => Next::DoNotRetry,
            (Lifecycle::Denied, _) | (Lifecycle::Resolved, Commit::Rejected) => Next::Refused,
            (Lifecycle::Resolved, _) => Next::Done,
            _ => Next::Wait,
        }
    }

    /// Whether `commit` is final.
    pub fn is_settled(self) -> bool {
        matches!(self.lifecycle, Lifecycle::Resolved | Lifecycle::Denied)
    }
}

impl Observation {
    pub(super) fn may_change(self) -> bool {
        !matches!(self, Self::NotApplicable | Self::Superseded)
    }
}

display_as_in_json!(Lifecycle, Commit, Observation, Reservation, Integrity, Next);
