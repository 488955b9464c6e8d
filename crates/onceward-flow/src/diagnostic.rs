//! What the check has to say about a place in a file.

use std::ops::Deref;

use indexmap::IndexSet;

use crate::code::Code;

/// A range of bytes in a workflow's source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

/// A value and where it was written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Spanned<T> {
    pub(crate) value: T,
    pub(crate) span: Span,
}

impl Span {
    pub(crate) fn with<T>(self, value: T) -> Spanned<T> {
        Spanned { value, span: self }
    }
}

impl<T> Deref for Spanned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// The workflow is not valid.
    Error,
    /// Worth a look; the workflow is still valid.
    Hint,
}

/// One finding. Its texts may quote the file, so a terminal must not be handed them as they are.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Diagnostic {
    pub code: Code,
    pub span: Span,
    /// What is wrong: a lower-case clause with no full stop.
    pub message: String,
    /// What to do about it: an imperative clause, which may run to several lines.
    pub remedy: String,
}

/// The findings in one file.
#[derive(Debug, Default)]
pub(crate) struct Diagnostics(IndexSet<Diagnostic>);

impl Diagnostics {
    /// The code decides whether this is an error or a hint.
    pub(crate) fn report(
        &mut self,
        code: Code,
        span: Span,
        message: impl Into<String>,
        remedy: impl Into<String>,
    ) {
        self.0.insert(Diagnostic { code, span, message: message.into(), remedy: remedy.into() });
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.0.iter().any(|found| found.code.severity() == Severity::Error)
    }

    /// In source order, without repeats.
    pub(crate) fn into_sorted(self) -> Vec<Diagnostic> {
        self.0.sorted_by(|one, other| one.span.cmp(&other.span)).collect()
    }
}
