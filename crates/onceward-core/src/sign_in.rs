//! A person's session in the console.

use serde::{Deserialize, Serialize};

use crate::{
    Digest, Span, Time,
    record::{Filed, Filing},
};

/// It holds only digests, so reading the store signs nobody in.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SignIn {
    pub tenant: String,
    /// Of the secrets that the browser holds.
    pub key: Digest,
    pub name: String,
    /// Of the credential that opened it, so that withdrawing the one ends the other.
    pub basis: Digest,
    pub expires_at: Time,
}

impl SignIn {
    /// A working day. Groups are read only at sign-in, so this is also how stale they can be.
    pub const LIFETIME: Span = Span::hours(8);
}

impl Filed for SignIn {
    fn tenant(&self) -> &str {
        &self.tenant
    }

    fn name(&self) -> String {
        self.key.to_string()
    }

    fn filing(&self) -> Filing {
        Filing { due_at: Some(self.expires_at), ..Filing::default() }
    }
}
