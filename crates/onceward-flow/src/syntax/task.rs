//! A task: when it runs, how often, and what becomes of its failure.

use std::time::Duration;

use indexmap::IndexMap;

use super::Verb;
use crate::diagnostic::{Span, Spanned};
use crate::expr::{Data, Template};
use crate::types::Type;

#[derive(Debug)]
pub(crate) struct Task {
    pub(crate) id: Spanned<String>,
    /// The verb's key: where to point at what the task does.
    pub(crate) verb_span: Span,
    pub(crate) verb: Verb,
    pub(crate) with: IndexMap<String, Data>,
    /// Each producer, with the span of its id.
    pub(crate) after: Vec<(Spanned<String>, Condition)>,
    pub(crate) when: Option<Spanned<When>>,
    pub(crate) for_each: Option<ForEach>,
    pub(crate) group: Option<Spanned<String>>,
    pub(crate) timeout: Option<Duration>,
    pub(crate) retry: Option<Spanned<Retry>>,
    pub(crate) on_error: Option<OnError>,
    /// Name to jq program.
    pub(crate) extract: IndexMap<String, Spanned<String>>,
    pub(crate) returns: Option<Spanned<Type>>,
    pub(crate) lift: Vec<Spanned<Lift>>,
    /// The task as plain data, for hashing its definition.
    pub(crate) definition: serde_json::Value,
}

impl Task {
    /// Whether this is a cleanup task.
    pub(crate) fn unwinds(&self) -> bool {
        self.after.iter().any(|(_, condition)| *condition == Condition::Unwind)
    }

    /// Its `when`, unless that is absent or a literal.
    pub(crate) fn when_template(&self) -> Option<&Template> {
        match self.when.as_deref()? {
            When::Expression(template) => Some(template),
            When::Literal(_) => None,
        }
    }

    pub(crate) fn recover(&self) -> Option<&Data> {
        match &self.on_error.as_ref()?.action {
            Recovery::Recover(fallback) => Some(fallback),
            Recovery::Skip => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Condition {
    Success,
    Failure,
    Skipped,
    Terminal,
    Unwind,
}

#[derive(Debug)]
pub(crate) enum When {
    Literal(bool),
    /// After a clean check, exactly one expression: see [`Template::sole`].
    Expression(Template),
}

#[derive(Debug)]
pub(crate) struct ForEach {
    pub(crate) items: Data,
    /// At least 1.
    pub(crate) max_parallel: Option<usize>,
    /// At least 1. A longer list fails the task before any iteration starts.
    pub(crate) max_items: Option<usize>,
    pub(crate) fail_fast: bool,
}

/// With the defaults filled in.
#[derive(Clone, Debug)]
pub(crate) struct Retry {
    /// At least 1.
    pub(crate) max_attempts: u32,
    pub(crate) backoff: Duration,
    pub(crate) strategy: Backoff,
    pub(crate) backoff_max: Duration,
    pub(crate) jitter: bool,
    /// Whole codes, such as `NIKA-EXEC-001`.
    pub(crate) on_codes: Option<Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Backoff {
    Fixed,
    Linear,
    Exponential,
}

#[derive(Debug)]
pub(crate) struct OnError {
    pub(crate) action: Recovery,
    pub(crate) on_codes: Option<Vec<String>>,
}

#[derive(Debug)]
pub(crate) enum Recovery {
    Recover(Data),
    Skip,
}

#[derive(Clone, Debug)]
pub(crate) struct Lift {
    pub(crate) law: Law,
    pub(crate) because: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Law {
    /// `from` is a dotted name, such as `inputs.path`.
    Taint {
        from: String,
    },
    DataAsCode,
}
