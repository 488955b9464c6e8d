//! One task: its gate, its `with`, its `when`, and its fan-out.

use std::cell::OnceCell;

use futures_util::{StreamExt, stream};
use serde_json::{Map, Value};
use tokio_util::sync::CancellationToken;

use super::frame::Frame;
use super::limits::{self, MAX_ITEMS, MAX_PARALLEL};
use super::outcome::{Cause, Outcome};
use super::schedule::Schedule;
use super::scope::{Iteration, Names};
use super::{Category, Failure};
use crate::code::Code;
use crate::expr::{Data, kind_of};
use crate::graph::State;
use crate::syntax::{ForEach, Task, TaskIndex, When};
use crate::trace::Unit;

pub(super) struct Job<'a> {
    pub(super) schedule: &'a Schedule,
    pub(super) frame: &'a Frame,
    pub(super) index: TaskIndex,
    pub(super) task: &'a Task,
    definition_hash: OnceCell<String>,
}

impl<'a> Job<'a> {
    pub(super) fn new(schedule: &'a Schedule, index: TaskIndex, task: &'a Task) -> Self {
        Self { schedule, frame: &schedule.frame, index, task, definition_hash: OnceCell::new() }
    }

    pub(super) fn definition_hash(&self) -> &str {
        self.definition_hash.get_or_init(|| self.frame.definition_hash(self.index, self.task))
    }

    /// The outcome has been put on record.
    pub(super) async fn run(&self, stop: &CancellationToken) -> Outcome {
        let unit = Unit::whole(&self.task.id);
        let end = |outcome| self.frame.end(&unit, outcome, None);
        if let Some(closed) = self.gate(stop).await {
            return end(closed);
        }
        let with = match self.bind(Names::new(self.schedule), false) {
            Ok(with) => with,
            Err(failure) => return end(failure.into()),
        };
        let names = Names { with: Some(&with), ..Names::new(self.schedule) };
        match self.is_wanted(names) {
            Err(failure) => return end(failure.into()),
            Ok(false) => return end(Outcome::skipped()),
            Ok(true) => {}
        }
        match (self.frame.reshaped(self.task), &self.task.for_each) {
            (Some(held), _) => end(held.into()),
            (None, None) => self.perform(&unit, names, stop).await,
            (None, Some(for_each)) => {
                end(self.fan_out(&unit, for_each, names, stop).await.unwrap_or_else(Outcome::from))
            }
        }
    }

    /// The task's outcome, if its producers do not let it through.
    async fn gate(&self, stop: &CancellationToken) -> Option<Outcome> {
        let (schedule, graph) = (self.schedule, self.schedule.graph());
        let name = |task: TaskIndex| schedule.task(task).map_or("", |task| &task.id.value);
        let dead = |reason: String| Outcome::cancelled(Cause::Upstream, reason);
        let (edges, unwound) = (graph.incoming(self.index), graph.cleans_up_after(self.index));
        let mut closed = None;
        let producers = edges.iter().map(|edge| (edge.producer, Some(edge.kind)));
        for (producer, kind) in producers.chain(unwound.iter().map(|task| (*task, None))) {
            // Only a cleanup can find that a producer has not ended yet.
            let Some(record) = schedule.wait_for(self.index, producer).await else {
                return Some(dead(format!("`{}` cannot end before this does", name(producer))));
            };
            if record.bars {
                let reason = format!("nothing may follow `{}`", name(producer));
                return Some(Outcome { bars: true, ..dead(reason) });
            } else if closed.is_none() && kind.is_some_and(|kind| !kind.admits(record.state)) {
                closed = Some(format!("`{}` ended as {}", name(producer), record.state.as_str()));
            }
        }
        let started =
            |task: &TaskIndex| schedule.record(*task).is_some_and(|record| record.started);
        if stop.is_cancelled() {
            Some(Outcome::stopped())
        } else if !unwound.is_empty() && !unwound.iter().any(started) {
            Some(dead("there is nothing to clean up after".to_owned()))
        } else {
            closed.map(dead)
        }
    }

    /// The `with` entries that differ from one iteration to the next, or the others.
    fn bind(&self, names: Names<'_>, per_iteration: bool) -> Result<Map<String, Value>, Failure> {
        let varies = |data: &Data| data.references().iter().any(|it| it.root.is_loop_variable());
        let entries = self.task.with.iter().filter(|(_, data)| varies(data) == per_iteration);
        entries.map(|(name, data)| Ok((name.clone(), data.render(&names)?))).collect()
    }

    fn is_wanted(&self, names: Names<'_>) -> Result<bool, Failure> {
        let value = match self.task.when.as_deref() {
            None => return Ok(true),
            Some(When::Literal(wanted)) => return Ok(*wanted),
            Some(When::Expression(condition)) => condition.render(&names)?,
        };
        value.as_bool().ok_or_else(|| mismatch("when", &value, "a boolean"))
    }

    async fn fan_out(
        &self,
        unit: &Unit,
        for_each: &ForEach,
        names: Names<'_>,
        stop: &CancellationToken,
    ) -> Result<Outcome, Failure> {
        let items = items(for_each, names)?;
        let count = items.len();
        if count == 0 {
            return Ok(Outcome::skipped());
        }
        let before = self.frame.resume.history.lock().finished(&unit.task).and_then(|it| it.period);
        let started = self.frame.start(unit, &format!("for_each of {count}"))?;

        let halt = &stop.child_token();
        let iterations = stream::iter(items.into_iter().enumerate())
            .take_while(|_| std::future::ready(!halt.is_cancelled()))
            .map(|(index, item)| async move {
                let outcome = self.iterate(index, item, names, halt).await;
                if outcome.state() == State::Failure && for_each.fail_fast {
                    halt.cancel();
                }
                (index, outcome)
            });
        let window = for_each.max_parallel.unwrap_or(MAX_PARALLEL).min(MAX_PARALLEL);
        let outcomes: Vec<_> = iterations.buffer_unordered(window).collect().await;

        let kept = outcomes.len() == count && outcomes.iter().all(|(_, outcome)| outcome.kept);
        let period = before.filter(|_| kept).unwrap_or_else(|| self.frame.period_since(started));
        Ok(Outcome { period: Some(period), kept, ..self.gather(outcomes, count) })
    }

    async fn iterate(
        &self,
        index: usize,
        item: Value,
        names: Names<'_>,
        halt: &CancellationToken,
    ) -> Outcome {
        let unit = Unit { iteration: Some(index), ..Unit::whole(&self.task.id) };
        let mut iteration = Iteration { index, item, with: Map::new() };
        match self.bind(Names { iteration: Some(&iteration), ..names }, true) {
            Ok(with) => iteration.with = with,
            Err(failure) => return self.frame.end(&unit, failure.into(), None),
        }
        self.perform(&unit, Names { iteration: Some(&iteration), ..names }, halt).await
    }

    /// One outcome from those of the iterations, which are in the order that they ended.
    fn gather(&self, mut outcomes: Vec<(usize, Outcome)>, count: usize) -> Outcome {
        let failed = outcomes.iter().filter_map(|(index, it)| Some((index, it, it.failed_with()?)));
        if let Some((index, outcome, failure)) = failed.min_by_key(|(.., failure)| failure.rank()) {
            let message = format!("item {index}: {}", failure.message);
            let mut outcome = outcome.clone();
            outcome.payload.error = Some(Failure { message, ..failure.clone() });
            return outcome;
        }
        if outcomes.len() < count || outcomes.iter().any(|(_, it)| it.state() == State::Cancelled) {
            return Outcome::stopped();
        }
        outcomes.sort_unstable_by_key(|(index, _)| *index);
        let attempts = outcomes.iter().filter_map(|(_, it)| it.payload.attempts).max().unwrap_or(1);
        let mut column = |take: &dyn Fn(&mut Outcome) -> Option<Value>| {
            Value::from_iter(outcomes.iter_mut().map(|(_, outcome)| take(outcome)))
        };
        let value = column(&|outcome| outcome.payload.value.take());
        let names = self.task.extract.keys();
        let extracts = names.map(|name| (name.clone(), column(&|it| it.extracts.remove(name))));
        let extracts = extracts.collect();
        match limits::check_size(&value) {
            Ok(_) => Outcome { extracts, ..Outcome::success(value, attempts) },
            Err(failure) => failure.into(),
        }
    }
}

fn items(for_each: &ForEach, names: Names<'_>) -> Result<Vec<Value>, Failure> {
    let most = for_each.max_items.unwrap_or(MAX_ITEMS).min(MAX_ITEMS);
    match for_each.items.render(&names)? {
        Value::Array(items) if items.len() > most => {
            let count = items.len();
            Err(limits::exceeded(format!("`for_each` has {count} items, and the limit is {most}")))
        }
        Value::Array(items) => Ok(items),
        other => Err(mismatch("for_each.items", &other, "a list")),
    }
}

pub(super) fn mismatch(field: &str, value: &Value, wanted: &str) -> Failure {
    let message = format!("`{field}` is {}, not {wanted}", kind_of(value));
    Failure::new(Code::TYPE_MISMATCH.as_str(), Category::Variable, message)
}
