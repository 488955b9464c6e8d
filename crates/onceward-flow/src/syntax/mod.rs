//! A workflow as it was written.
//!
//! Reading is lenient, so that every error comes at once: a part that cannot be read is reported,
//! then left out, given its default, or marked `Invalid`. A workflow that passed the check has no
//! `Invalid` part.

mod duration;
mod read;
mod task;
mod verb;

use indexmap::IndexMap;
use serde_json::Value;

pub(crate) use self::duration::parse_duration;
pub(crate) use self::read::{read, read_permits};
pub(crate) use self::task::{
    Backoff, Condition, ForEach, Law, Lift, OnError, Recovery, Retry, Task, When,
};
pub(crate) use self::verb::{
    Agent, Capture, Decode, Exec, GOVERNED, Image, Infer, Invoke, Program, Target, Thinking, Tool,
    Verb,
};
use crate::diagnostic::{Span, Spanned};
use crate::expr::Template;
use crate::types::Type;

/// A task's position in [`Workflow::tasks`], which is source order.
pub(crate) type TaskIndex = usize;

#[derive(Debug, Default)]
pub(crate) struct Workflow {
    pub(crate) name: Spanned<String>,
    pub(crate) tasks: IndexMap<String, Task>,
    /// `None` when the file has no `permits` key.
    pub(crate) permits: Option<PermitsBlock>,
    pub(crate) inputs: IndexMap<String, Input>,
    /// A typed constant is here as its `value`. Constants are data: they hold no templates.
    pub(crate) consts: IndexMap<String, Spanned<Value>>,
    pub(crate) secrets: IndexMap<String, Secret>,
    pub(crate) model: Option<Template>,
    pub(crate) entropy: Option<Spanned<Entropy>>,
    pub(crate) clock: Option<Spanned<Clock>>,
    pub(crate) outputs: IndexMap<String, Output>,
}

impl Workflow {
    pub(crate) fn task(&self, index: TaskIndex) -> Option<&Task> {
        self.tasks.get_index(index).map(|(_, task)| task)
    }

    /// The model that `verb` asks: its own, or else the workflow's.
    pub(crate) fn model_of<'a>(&'a self, verb: &'a Verb) -> Option<&'a Template> {
        let (Verb::Infer(Infer { model, .. }) | Verb::Agent(Agent { model, .. })) = verb else {
            return None;
        };
        model.as_ref().or(self.model.as_ref())
    }
}

/// The `permits:` block, in shape only: no entry has been interpreted.
#[derive(Debug, Default)]
pub(crate) struct PermitsBlock {
    /// The `permits` key.
    pub(crate) span: Span,
    /// The key was written with no value.
    pub(crate) is_null: bool,
    pub(crate) read: Vec<Spanned<String>>,
    pub(crate) write: Vec<Spanned<String>>,
    pub(crate) http: Vec<Spanned<String>>,
    pub(crate) exec: Option<Spanned<ExecPermit>>,
    pub(crate) tools: Vec<Spanned<String>>,
    pub(crate) env: Vec<Spanned<String>>,
}

#[derive(Debug)]
pub(crate) enum ExecPermit {
    All(bool),
    /// A template in place of the whole list comes as a list of that one entry.
    Programs(Vec<Spanned<String>>),
}

#[derive(Debug)]
pub(crate) struct Input {
    pub(crate) ty: Type,
    pub(crate) required: bool,
    pub(crate) default: Option<Spanned<Value>>,
}

#[derive(Debug)]
pub(crate) struct Secret {
    pub(crate) source: SecretSource,
    pub(crate) egress: Vec<Egress>,
}

#[derive(Debug)]
pub(crate) enum SecretSource {
    Env {
        key: String,
    },
    File {
        path: Spanned<String>,
    },
    /// Checks as valid, and cannot run.
    Vault,
    Invalid,
}

#[derive(Debug)]
pub(crate) struct Egress {
    /// One tool id, `exec`, `infer`, `agent` or `outputs`; reading has made sure of that.
    pub(crate) to: Spanned<String>,
    pub(crate) host: Option<Spanned<String>>,
    pub(crate) host_from_self: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Entropy {
    Ambient,
    None,
    Seeded(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Clock {
    System,
    Virtual,
}

#[derive(Debug)]
pub(crate) struct Output {
    pub(crate) value: Template,
    /// [`Type::Unknown`] when none is declared.
    pub(crate) ty: Type,
}
