//! What the names in an expression stand for while a workflow runs.

use std::borrow::Cow;
use std::time::SystemTime;

use serde_json::{Map, Value, json};

use super::outcome::{Outcome, Period};
use super::schedule::Schedule;
use super::{Category, Failure, Standing};
use crate::expr::{EvalError, Root, Scope};
use crate::graph::State;
use crate::syntax::Task;

/// An ended task, as others see it.
pub(super) struct Record {
    pub(super) state: State,
    pub(super) started: bool,
    pub(super) bars: bool,
    pub(super) failure: Option<Failure>,
    /// `tasks.<id>`.
    fields: Value,
}

impl Record {
    pub(super) fn new(task: &Task, outcome: Outcome) -> Self {
        let (state, failure) = (outcome.state(), outcome.failed_with().cloned());
        let Outcome { cause, payload, mut extracts, period, bars, .. } = outcome;
        let error =
            payload.error.map(|Failure { code, category, message, transient, details, .. }| {
                json!({
                    "code": code, "category": category, "message": message, "transient": transient,
                    "details": details, "task_id": task.id.value, "attempt": payload.attempts,
                })
            });
        let observed = [
            ("status", state.as_str().into()),
            ("cause", json!(cause)),
            ("output", payload.value.into()),
            ("error", error.into()),
            ("started_at", period.and_then(|it| timestamp(it.started)).into()),
            ("ended_at", period.and_then(|it| timestamp(it.started.checked_add(it.took)?)).into()),
            ("duration_ms", period.map(Period::millis).into()),
        ];
        let extracts =
            task.extract.keys().map(|name| (name.as_str(), extracts.remove(name).into()));
        let fields = Value::from_iter::<Vec<(&str, Value)>>(extracts.chain(observed).collect());
        // An open question is a pause, which no handler may take for a failure. A cleanup's does
        // not keep the run from completing.
        let waits =
            !task.unwinds() && failure.as_ref().is_some_and(|it| it.standing == Standing::Waiting);
        Self { state, started: period.is_some(), bars: bars || waits, failure, fields }
    }
}

fn timestamp(time: SystemTime) -> Option<String> {
    jiff::Timestamp::try_from(time).ok().map(|timestamp| timestamp.to_string())
}

#[derive(Clone, Copy)]
pub(super) struct Names<'a> {
    pub(super) schedule: &'a Schedule,
    /// The `with` entries that all iterations share.
    pub(super) with: Option<&'a Map<String, Value>>,
    pub(super) iteration: Option<&'a Iteration>,
}

pub(super) struct Iteration {
    pub(super) index: usize,
    pub(super) item: Value,
    /// The `with` entries that read `item` or `index`.
    pub(super) with: Map<String, Value>,
}

impl<'a> Names<'a> {
    pub(super) fn new(schedule: &'a Schedule) -> Self {
        Self { schedule, with: None, iteration: None }
    }

    fn group(&self, name: &str) -> Option<Value> {
        let checked = &self.schedule.frame.checked;
        let member = |index: &usize| {
            let (id, _) = checked.workflow.tasks.get_index(*index)?;
            let fields = &self.schedule.record(*index)?.fields;
            let shown = ["status", "output", "duration_ms", "error"];
            let shown = shown.map(|key| (key, fields.get(key).cloned().unwrap_or_default()));
            Some(Value::from_iter([("id", Value::from(id.as_str()))].into_iter().chain(shown)))
        };
        checked.graph.group(name)?.iter().map(member).collect()
    }
}

impl Scope for Names<'_> {
    fn lookup(&self, root: Root, name: &str) -> Option<Cow<'_, Value>> {
        let frame = &self.schedule.frame;
        let workflow = &frame.checked.workflow;
        let value = match root {
            Root::Inputs => self.schedule.inputs.get(name)?,
            Root::Const => &workflow.consts.get(name)?.value,
            Root::Secrets => frame.run.secrets.get(&frame.checked, name)?,
            Root::With => {
                let own = self.iteration.and_then(|iteration| iteration.with.get(name));
                own.or_else(|| self.with?.get(name))?
            }
            Root::Tasks => &self.schedule.record(workflow.tasks.get_index_of(name)?)?.fields,
            Root::Item => &self.iteration?.item,
            Root::Index => return Some(Cow::Owned(self.iteration?.index.into())),
            Root::Group => return self.group(name).map(Cow::Owned),
        };
        Some(Cow::Borrowed(value))
    }
}

impl From<EvalError> for Failure {
    fn from(EvalError { code, message }: EvalError) -> Self {
        let is_limit = code.category() == "budget_error";
        Self::new(
            code.as_str(),
            if is_limit { Category::Budget } else { Category::Variable },
            message,
        )
    }
}
