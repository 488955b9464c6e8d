//! An event on its way into a trace.

use std::fmt;

use serde_json::{Map, Value};

/// The kinds of event that are read back, or written in more than one place.
pub(crate) struct Kind;

impl Kind {
    pub(crate) const WORKFLOW_STARTED: &str = "workflow_started";
    pub(crate) const WORKFLOW_COMPLETED: &str = "workflow_completed";
    pub(crate) const WORKFLOW_FAILED: &str = "workflow_failed";
    pub(crate) const WORKFLOW_CANCELLED: &str = "workflow_cancelled";
    pub(crate) const TASK_STARTED: &str = "task_started";
    pub(crate) const TASK_COMPLETED: &str = "task_completed";
    pub(crate) const TASK_RESET: &str = "task_reset";
    pub(crate) const ITERATION_STARTED: &str = "iteration_started";
    pub(crate) const PERMIT_CHECKED: &str = "permit_checked";
    pub(crate) const VERB_INVOKED: &str = "verb_invoked";
    pub(crate) const TOOL_INVOKED: &str = "tool_invoked";
    pub(crate) const CHILD_STARTED: &str = "child_started";
    pub(crate) const APPROVAL_REQUESTED: &str = "approval_requested";
    pub(crate) const APPROVAL_DECIDED: &str = "approval_decided";
    pub(crate) const COST_INCURRED: &str = "cost_incurred";
}

/// A task, or one iteration of it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Unit {
    pub(crate) task: String,
    pub(crate) iteration: Option<usize>,
}

impl Unit {
    pub(crate) fn whole(task: &str) -> Self {
        Self { task: task.to_owned(), iteration: None }
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.iteration {
            Some(index) => write!(f, "{}[{index}]", self.task),
            None => f.write_str(&self.task),
        }
    }
}

pub(crate) struct Event {
    pub(crate) kind: &'static str,
    /// The engine's own words. They are written as they are, since a resume reads them back.
    pub(crate) facts: Map<String, Value>,
    /// Whatever could hold a secret or be of any size. These are masked and cut.
    pub(crate) fields: Map<String, Value>,
}

impl Event {
    pub(crate) fn new(kind: &'static str) -> Self {
        Self { kind, facts: Map::new(), fields: Map::new() }
    }

    pub(crate) fn about(kind: &'static str, unit: &Unit) -> Self {
        let event = Self::new(kind).fact("task", unit.task.as_str());
        event.fact("iteration", unit.iteration)
    }

    /// A null is left out.
    pub(crate) fn fact(mut self, key: &str, value: impl Into<Value>) -> Self {
        let value = value.into();
        if !value.is_null() {
            self.facts.insert(key.to_owned(), value);
        }
        self
    }

    pub(crate) fn field(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.fields.insert(key.to_owned(), value.into());
        self
    }

    /// Adds each member of a JSON object.
    pub(crate) fn fields(mut self, object: Value) -> Self {
        if let Value::Object(members) = object {
            self.fields.extend(members);
        }
        self
    }
}
