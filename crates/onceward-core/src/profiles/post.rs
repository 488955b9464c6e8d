//! Two small records that are deleted when they come due.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use uuid::Uuid;

use crate::{
    Digest, Time,
    record::{Filed, Filing},
};

/// Content on its way to a reader, who may be on another node. It is never in the ledger.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Post {
    pub tenant: String,
    /// What it is read from, in the order of `sequence`.
    pub board: String,
    pub sequence: u64,
    pub body: Value,
    pub expires_at: Time,
}

impl Post {
    pub fn name_of(board: &str, sequence: u64) -> String {
        format!("{board}/{sequence:020}")
    }
}

impl Filed for Post {
    fn tenant(&self) -> &str {
        &self.tenant
    }

    fn name(&self) -> String {
        Self::name_of(&self.board, self.sequence)
    }

    fn filing(&self) -> Filing {
        Filing {
            folder: Some(self.board.clone()),
            due_at: Some(self.expires_at),
            ..Filing::default()
        }
    }
}

/// That a task's idempotency key, or an event's id, has been used.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct KeyUse {
    pub tenant: String,
    pub key: Digest,
    /// The task that it made, and the digest of the request.
    pub made: Option<(Uuid, Digest)>,
    pub expires_at: Option<Time>,
}

impl Filed for KeyUse {
    fn tenant(&self) -> &str {
        &self.tenant
    }

    fn name(&self) -> String {
        self.key.to_string()
    }

    fn filing(&self) -> Filing {
        Filing { due_at: self.expires_at, ..Filing::default() }
    }
}
