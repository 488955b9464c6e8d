//! Why a step gave no value.

use std::fmt::Display;
use std::io;

use onceward_sandbox::{Refusal, SinkError};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The format's error categories, less those that only the static check gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Category {
    #[serde(rename = "validation_error")]
    Validation,
    #[serde(rename = "variable_error")]
    Variable,
    #[serde(rename = "provider_error")]
    Provider,
    #[serde(rename = "network_error")]
    Network,
    #[serde(rename = "tool_error")]
    Tool,
    #[serde(rename = "process_error")]
    Process,
    #[serde(rename = "budget_error")]
    Budget,
    #[serde(rename = "security_error")]
    Security,
    #[serde(rename = "timeout_error")]
    Timeout,
    #[serde(rename = "cancelled")]
    Cancelled,
    #[serde(rename = "internal_error")]
    Internal,
}

/// What a failure means for the rest of the run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// It did not work. `retry` and `on_error` apply.
    #[default]
    Failed,
    /// As `Failed`, but the effect may have been done all the same, so a resume will not repeat it.
    Unsettled,
    /// As `Failed`, but a person's answer would let a resumed run go on.
    Waiting,
    /// The effect may or may not have happened.
    Unknown,
    /// A resume will not repeat the effect unless a person says so.
    Held,
    /// The trace could not be written.
    Unrecorded,
}

impl Standing {
    fn is_failed(&self) -> bool {
        *self == Self::Failed
    }
}

/// The format's error record. The engine adds `task_id` and `attempt`, and masks secrets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{code}: {message}")]
pub struct Failure {
    /// With its `NIKA-` prefix.
    pub code: String,
    pub category: Category,
    pub message: String,
    pub transient: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub details: Option<Box<Value>>,
    #[serde(default, skip_serializing_if = "Standing::is_failed")]
    pub standing: Standing,
}

impl Failure {
    /// `code` is whole, as in `NIKA-EXEC-001`.
    pub(crate) fn new(code: impl Into<String>, category: Category, message: impl Display) -> Self {
        Self {
            code: code.into(),
            category,
            message: message.to_string(),
            transient: false,
            details: None,
            standing: Standing::Failed,
        }
    }

    /// A builtin's own error: `builtin("read", 1, ..)` is `NIKA-BUILTIN-READ-001`.
    pub(crate) fn builtin(name: &str, number: u16, message: impl Display) -> Self {
        let code = format!("NIKA-BUILTIN-{}-{number:03}", name.to_ascii_uppercase());
        Self::new(code, Category::Tool, message)
    }

    pub(crate) fn bad_arguments(message: impl Display) -> Self {
        Self::new("NIKA-INVOKE-002", Category::Validation, message)
    }

    pub(crate) fn unrecorded(cause: &io::Error) -> Self {
        let message = format!("the trace cannot be written, so nothing more is done: {cause}");
        Self::new("NIKA-TRACE-001", Category::Internal, message).standing(Standing::Unrecorded)
    }

    /// Whether trying again might help.
    pub(crate) fn transient(self, transient: bool) -> Self {
        Self { transient, ..self }
    }

    pub(crate) fn category(self, category: Category) -> Self {
        Self { category, ..self }
    }

    pub(crate) fn details(self, details: Value) -> Self {
        Self { details: Some(Box::new(details)), ..self }
    }

    pub(crate) fn standing(self, standing: Standing) -> Self {
        Self { standing, ..self }
    }

    /// Whether the effect may have been done in spite of this.
    pub(crate) fn unsettled(self, unsettled: bool) -> Self {
        if unsettled { self.standing(Standing::Unsettled) } else { self }
    }

    /// Orders failures, the gravest first.
    pub(super) fn rank(&self) -> u8 {
        match self.standing {
            Standing::Unknown => 0,
            Standing::Unrecorded => 1,
            Standing::Held => 2,
            Standing::Unsettled => 3,
            Standing::Failed => 4,
            Standing::Waiting => 5,
        }
    }

    /// Such a failure is never retried, recovered, skipped or shown to a model, and no dependant
    /// of its task runs.
    pub(crate) fn is_final(&self) -> bool {
        matches!(self.standing, Standing::Unknown | Standing::Held | Standing::Unrecorded)
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self::new(refusal.code(), Category::Security, refusal)
    }
}

impl From<SinkError> for Failure {
    fn from(error: SinkError) -> Self {
        match error {
            SinkError::Refused(refusal) => refusal.into(),
            SinkError::Unrecorded(cause) => Self::unrecorded(&cause),
        }
    }
}
