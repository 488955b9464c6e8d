//! Failures, kept apart by what the server may have seen.

use onceward_core::{Code, api::Problem};

/// Why there is no client. No message repeats a setting, since any may hold a misplaced secret.
#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    #[error("expected http://HOST[:PORT] or https://HOST[:PORT], with no user, password or query")]
    Url,
    #[error("a token is one word of printable ASCII")]
    Token,
    #[error("expected one or more PEM certificates")]
    Authority,
    #[error("TLS cannot be set up: {0}")]
    Tls(String),
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The server's own answer.
    #[error("{}: {}", .0.code, .0.detail)]
    Problem(Box<Problem>),
    /// No connection was made, so nothing was sent.
    #[error("cannot connect to {origin}: {cause}")]
    Connect { origin: String, cause: String },
    /// The request may have been received.
    #[error("no complete reply came from {origin}: {cause}")]
    Transport { origin: String, cause: String },
    /// Something answered, but not as the API does: a gateway, or another program.
    #[error("{origin} answered HTTP {status}, but not as Onceward does: {cause}")]
    Unexpected { origin: String, status: u16, cause: String },
}

impl Error {
    /// Whether the server refused with this code.
    pub fn is(&self, code: Code) -> bool {
        matches!(self, Self::Problem(problem) if problem.code == code)
    }

    /// Whether the request may have taken effect all the same.
    pub fn leaves_doubt(&self) -> bool {
        match self {
            Self::Problem(problem) => problem.status >= 500 && !problem.code.is_overload(),
            Self::Connect { .. } => false,
            Self::Transport { .. } => true,
            Self::Unexpected { status, .. } => !(300..500).contains(status),
        }
    }

    /// Whether the same request may fare better later.
    pub fn is_transient(&self) -> bool {
        self.leaves_doubt() || self.is_overload() || matches!(self, Self::Connect { .. })
    }

    /// Whether the server, or a gateway, turned the request away for load.
    pub fn is_overload(&self) -> bool {
        match self {
            Self::Problem(problem) => problem.code.is_overload(),
            Self::Unexpected { status, .. } => *status == 429,
            Self::Connect { .. } | Self::Transport { .. } => false,
        }
    }
}

/// The innermost error, which names the cause where the outer ones name layers.
pub(crate) fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
