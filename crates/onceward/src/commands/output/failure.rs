//! How a command ends when it has no result.

use std::{fmt::Display, io, path::Path, process::ExitCode};

use onceward_client::Error;
use onceward_core::{Code, Reason, Uuid, operation::Next};
use serde::Serialize;

use super::{Text, Tone};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Exit {
    Done = 0,
    Failed = 1,
    Usage = 2,
    Refused = 3,
    NeedsPerson = 4,
    /// Not known to have happened, and not known not to.
    Unknown = 5,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

impl From<Next> for Exit {
    fn from(next: Next) -> Self {
        match next {
            Next::Done => Self::Done,
            Next::Refused => Self::Refused,
            Next::AskPerson | Next::Commit => Self::NeedsPerson,
            Next::Wait | Next::DoNotRetry => Self::Unknown,
        }
    }
}

/// In JSON it has the fields of a problem document, whether or not the server was its source.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Failure {
    #[serde(skip)]
    pub(crate) exit: Exit,
    code: String,
    detail: String,
    next_step: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    operation_id: Option<Uuid>,
    #[serde(skip_serializing_if = "Option::is_none")]
    idempotency_key: Option<String>,
}

impl Failure {
    pub(crate) fn failed(code: &str, detail: impl Into<String>, next: impl Into<String>) -> Self {
        Self {
            exit: Exit::Failed,
            code: code.into(),
            detail: detail.into(),
            next_step: next.into(),
            operation_id: None,
            idempotency_key: None,
        }
    }

    pub(crate) fn usage(detail: impl Into<String>, next: impl Into<String>) -> Self {
        Self { exit: Exit::Usage, ..Self::failed("BAD_USAGE", detail, next) }
    }

    pub(crate) fn unknown(detail: impl Into<String>, next: impl Into<String>) -> Self {
        Self { exit: Exit::Unknown, ..Self::failed("OUTCOME_UNKNOWN", detail, next) }
    }

    pub(crate) fn unreadable(name: impl Display, error: &io::Error) -> Self {
        Self::usage(format!("cannot read {name}: {error}"), "Check that it names the right file.")
    }

    pub(crate) fn unwritable(path: &Path, error: &io::Error) -> Self {
        let detail = format!("cannot write {}: {error}", path.display());
        Self::failed("OUTPUT_FAILED", detail, "Name another file.")
    }

    /// For a request that changes something. If it may have done so, `check` says how to find out.
    pub(crate) fn of_write(error: Error, check: impl Into<String>) -> Self {
        if error.leaves_doubt() {
            Self::unknown(format!("the request may have taken effect: {error}"), check)
        } else {
            error.into()
        }
    }

    pub(crate) fn about(self, operation: Uuid) -> Self {
        Self { operation_id: Some(operation), ..self }
    }

    pub(crate) fn under_key(self, key: &str) -> Self {
        Self { idempotency_key: Some(key.into()), ..self }
    }

    /// For a message of another's making.
    pub(crate) fn sentence(&self) -> String {
        format!("{}. {}", self.detail, self.next_step.trim_end_matches('.'))
    }

    pub(crate) fn text(&self) -> Text {
        let mut text = Text::saying(Tone::Bad, &self.code);
        text.field("why", &self.detail);
        text.fields("operation", self.operation_id);
        text.fields("key", &self.idempotency_key);
        text.field("next", &self.next_step);
        text
    }
}

impl From<Reason> for Failure {
    fn from(Reason { code, message, operation_id }: Reason) -> Self {
        let exit = match code {
            Code::MalformedJson
            | Code::InvalidRequest
            | Code::MissingInput
            | Code::InvalidInput
            | Code::InvalidCard
            | Code::InvalidEvent
            | Code::BodyTooLarge
            | Code::IdempotencyConflict => Exit::Usage,
            Code::Unauthenticated
            | Code::NotFound
            | Code::AgentNotInstalled
            | Code::RequestTimeout
            | Code::RateLimited
            | Code::TooManyRequests
            | Code::MethodNotAllowed => Exit::Failed,
            _ => Exit::Refused,
        };
        let next = match code {
            Code::Unauthenticated => "Check your token, and that ONCEWARD_URL is its server.",
            _ => code.next_step(),
        };
        Self { exit, operation_id, ..Self::failed(&code.to_string(), message, next) }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let (code, next) = match error {
            Error::Problem(problem) => {
                let reason = problem.code.because(problem.detail);
                let failure = Self::from(Reason { operation_id: problem.operation_id, ..reason });
                let exit = if problem.status >= 500 { Exit::Failed } else { failure.exit };
                return Self { exit, ..failure };
            }
            Error::Connect { .. } => (
                "SERVER_UNREACHABLE",
                "Check that the server runs at ONCEWARD_URL. For a private certificate authority, set ONCEWARD_CA_FILE.",
            ),
            Error::Transport { .. } => ("CONNECTION_LOST", "Run the command again."),
            Error::Unexpected { .. } => {
                ("UNEXPECTED_REPLY", "Check ONCEWARD_URL, and any gateway in front of the server.")
            }
        };
        Self::failed(code, error.to_string(), next)
    }
}
