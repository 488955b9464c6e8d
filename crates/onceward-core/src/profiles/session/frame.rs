//! What participants send, and what they are all sent.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{
    Digest, Span, Time,
    scope::{Input, Target},
};

pub const MAX_FRAME_BYTES: usize = 64 * 1024;

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
pub struct Sent {
    /// Counts its sender's frames from 1. One that is refused uses up no number.
    pub seq: u64,
    #[serde(flatten)]
    pub frame: Frame,
}

/// An `epoch` names the round that the sender believes to be open.
#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(tag = "type", rename_all = "UPPERCASE", deny_unknown_fields)]
pub enum Frame {
    /// Part of a result.
    Delta {
        content: Value,
    },
    Final {
        content: Value,
    },
    /// Opens the round after the present one.
    Epoch {
        epoch: u64,
    },
    /// Arrives at a barrier, which is released when all of `among` have.
    Barrier {
        epoch: u64,
        name: String,
        among: BTreeSet<String>,
    },
    /// Votes for a change.
    Quorum {
        epoch: u64,
        proposal: Motion,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        signature: Option<String>,
    },
    /// Takes a resource, or keeps it for longer.
    Lock {
        resource: String,
        duration: Span,
    },
    Unlock {
        resource: String,
        token: u64,
    },
    /// Cancels the present round, or an earlier one whose change is not claimed yet.
    Abort {
        epoch: u64,
    },
    /// Proposes the change that has a quorum.
    Commit {
        epoch: u64,
        proposal: Motion,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        lock: Option<Fencing>,
    },
    /// Ends the session, on the frame with this `sequence` or on none.
    Close {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        result: Option<u64>,
    },
}

/// A change to vote on.
#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Motion {
    pub operation: String,
    #[schema(value_type = BTreeMap<String, String>)]
    pub target: Target,
    #[schema(value_type = Object)]
    pub input: Input,
}

impl Motion {
    /// SHA-256 of its RFC 8785 form, so that any participant can work it out.
    pub fn digest(&self) -> Digest {
        Digest::of_canonical(self)
    }

    /// What a voter signs.
    pub fn vote_statement(&self, session: Uuid, epoch: u64, voter: &str) -> String {
        let digest = self.digest();
        format!(
            "onceward vote v1\nsession: {session}\nepoch: {epoch}\nvoter: {voter}\nproposal: {digest}\n"
        )
    }
}

/// One holding of a lock.
#[derive(Clone, Debug, Eq, PartialEq, Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Fencing {
    pub resource: String,
    pub token: u64,
}

/// A frame in the session's one order.
#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
pub struct Relayed {
    /// Counts from 1, with no gaps.
    pub sequence: u64,
    pub at: Time,
    /// Absent for the server's own OPERATION and ENDED.
    pub from: Option<String>,
    #[schema(value_type = Object)]
    pub frame: Value,
    /// What came of it, such as a lock's token or whether a barrier is released.
    #[schema(value_type = Object)]
    pub outcome: Value,
}
