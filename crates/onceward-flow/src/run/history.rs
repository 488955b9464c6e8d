//! What a trace says has been done already, for a run that resumes it.

use std::collections::{BTreeMap, BTreeSet};
use std::io::BufRead;
use std::ops::RangeInclusive;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde_json::Value;
use uuid::Uuid;

use super::fingerprint::Fingerprint;
use super::governed::INTENDED;
use super::outcome::{Cause, Outcome, Period};
use super::{Category, Failure, Standing};
use crate::graph::State;
use crate::trace::{Entry, Flaw, Kind, Reader, Tail, Unit};

/// The kinds of event that a step may ask for again.
const REMEMBERED: [&str; 3] = ["operation_", "approval_", "child_"];

/// The last time that a step was started.
#[derive(Clone, Default)]
pub(super) struct Past {
    /// It came as far as something that changes the world.
    pub(super) effect: bool,
    /// It, or an earlier start, proposed an operation or called a workflow. Only the same step can
    /// attach to that again.
    pub(super) entrusted: bool,
    /// An agent's failure says nothing about the calls that it had made.
    by_agent: bool,
    pub(super) outcome: Option<Outcome>,
    pub(super) fingerprint: Option<Fingerprint>,
    /// The trace has its value masked or cut.
    pub(super) withheld: bool,
}

impl Past {
    /// Its outcome, if that let the run go on.
    pub(super) fn finished(&self) -> Option<&Outcome> {
        let went_on =
            |it: &&Outcome| matches!(it.cause, Cause::Normal | Cause::Recovered | Cause::ErrorSkip);
        self.outcome.as_ref().filter(went_on)
    }

    /// Whether the effect itself reported that it did not work. After a timeout nobody knows, and a
    /// value that was found wanting came from an effect that did work.
    pub(super) fn failed_plainly(&self) -> bool {
        use Category::{Network, Process, Security, Tool};
        let is_plain = |failure: &Failure| {
            failure.standing == Standing::Failed
                && matches!(failure.category, Network | Process | Security | Tool)
        };
        !self.by_agent && self.outcome.as_ref().and_then(Outcome::failed_with).is_some_and(is_plain)
    }

    pub(super) fn is_unsettled(&self) -> bool {
        self.effect && self.finished().is_none() && !self.failed_plainly()
    }

    /// Whether nothing shows how the operation or the child workflow ended.
    pub(super) fn is_pending(&self) -> bool {
        let leaves_doubt = |failure: &Failure| {
            matches!(
                failure.standing,
                Standing::Unknown | Standing::Unsettled | Standing::Unrecorded
            ) || matches!(failure.category, Category::Timeout | Category::Cancelled)
        };
        let is_open = |it: &Outcome| {
            it.state() == State::Cancelled || it.failed_with().is_some_and(leaves_doubt)
        };
        self.entrusted && self.outcome.as_ref().is_none_or(is_open)
    }
}

#[derive(Default)]
pub(super) struct History {
    pub(super) workflow: Option<String>,
    pub(super) run: Option<Uuid>,
    /// The step that called it, if it is a child workflow's.
    caller: Option<String>,
    /// Another engine's trace does not say which effects had started.
    is_foreign: bool,
    pub(super) started: Option<SystemTime>,
    /// The inputs that were given, rather than defaulted, the last time.
    pub(super) given: Vec<String>,
    pub(super) steps: BTreeMap<Unit, Past>,
    remembered: BTreeMap<Unit, Vec<Entry>>,
}

impl History {
    pub(super) fn read(source: impl BufRead) -> Result<(Self, Tail), Flaw> {
        let (mut reader, mut history) = (Reader::new(source), Self::default());
        // An end with no start before it, such as a kept result's, says nothing new about a step.
        let mut open = BTreeSet::new();
        while let Some(entry) = reader.next()? {
            match entry.unit() {
                Some(unit) => history.note(unit, entry, &mut open),
                None if entry.kind == Kind::WORKFLOW_STARTED => {
                    open.clear();
                    history.begin(&entry);
                }
                None => {}
            }
        }
        Ok((history, reader.finish()?))
    }

    /// Whether an operator may name this trace to `--resume`.
    pub(super) fn why_not_resumable(&self) -> Option<String> {
        let of_child = |step| format!("it is of the call `{step}`; resume the caller's trace");
        let foreign = self.is_foreign.then(|| "another engine wrote it".to_owned());
        self.caller.as_ref().map(of_child).or(foreign)
    }

    /// Forgets `task` and its iterations. Says whether there was anything to forget.
    pub(super) fn forget(&mut self, task: &str) -> bool {
        self.steps.extract_if(units_of(task), |_, _| true).count() > 0
    }

    /// The task of each step.
    pub(super) fn tasks(&self) -> impl Iterator<Item = &String> {
        self.steps.keys().map(|unit| &unit.task)
    }

    /// `task` as a whole, then its iterations.
    pub(super) fn steps_of(&self, task: &str) -> impl Iterator<Item = (&Unit, &Past)> {
        self.steps.range(units_of(task))
    }

    pub(super) fn finished(&self, task: &str) -> Option<&Outcome> {
        self.steps.get(&Unit::whole(task))?.finished()
    }

    /// Oldest first. Forgetting a task does not forget these.
    pub(super) fn earlier(&self, unit: &Unit, kind: &str) -> Vec<Value> {
        let entries = self.remembered.get(unit).into_iter().flatten();
        entries.filter(|entry| entry.kind == kind).map(Entry::to_object).collect()
    }

    /// The hash of each question that has been put.
    pub(super) fn questions(&self) -> impl Iterator<Item = String> {
        let entries = self.remembered.values().flatten();
        entries.filter_map(|entry| entry.text("shown_sha256").map(str::to_owned))
    }

    fn begin(&mut self, entry: &Entry) {
        self.workflow = entry.text("workflow").map(str::to_owned);
        self.caller = entry.text("caller").map(str::to_owned);
        self.is_foreign |=
            !entry.text("engine_version").is_some_and(|it| it.starts_with("onceward "));
        self.run = self.run.or_else(|| entry.run.get("uuid")?.as_str()?.parse().ok());
        self.started = self.started.or_else(|| time(&entry.timestamp));
        let origins = entry.text("inputs").and_then(|text| serde_json::from_str(text).ok());
        let origins: BTreeMap<String, String> = origins.unwrap_or_default();
        let given = origins.into_iter().filter(|(_, origin)| origin == "given");
        self.given = given.map(|(name, _)| name).collect();
    }

    fn note(&mut self, unit: Unit, entry: Entry, open: &mut BTreeSet<Unit>) {
        let kind = entry.kind.as_str();
        if kind == Kind::TASK_STARTED || kind == Kind::ITERATION_STARTED {
            open.insert(unit.clone());
            let past = self.steps.entry(unit).or_default();
            *past = Past { entrusted: past.entrusted, ..Past::default() };
        } else if kind == Kind::TASK_RESET {
            self.forget(&unit.task);
        } else if REMEMBERED.iter().any(|prefix| kind.starts_with(prefix)) {
            if let Some(past) = self.steps.get_mut(&unit) {
                past.entrusted |= kind == INTENDED || kind == Kind::CHILD_STARTED;
            }
            self.remembered.entry(unit).or_default().push(entry);
        } else if let Some(past) = self.steps.get_mut(&unit) {
            if kind == Kind::VERB_INVOKED || kind == Kind::TOOL_INVOKED {
                past.effect |= entry.is("effect");
                past.by_agent |= entry.text("verb") == Some("agent");
            } else if entry.get("outcome").is_some() && open.remove(&unit) {
                past.outcome = outcome(&entry);
                past.fingerprint = fingerprint(&entry);
                past.withheld = entry.get("withheld").is_some();
            }
        }
    }
}

fn units_of(task: &str) -> RangeInclusive<Unit> {
    Unit::whole(task)..=Unit { task: task.to_owned(), iteration: Some(usize::MAX) }
}

fn outcome(entry: &Entry) -> Option<Outcome> {
    let outcome: Outcome = serde_json::from_str(entry.text("outcome")?).ok()?;
    let started = time(entry.get("started")?)?;
    let took = Duration::from_millis(entry.get("duration_ms")?.as_u64()?);
    Some(Outcome { period: Some(Period { started, took }), ..outcome })
}

fn fingerprint(entry: &Entry) -> Option<Fingerprint> {
    let (definition, input) = (entry.text("def_hash")?, entry.text("input_hash")?);
    Some(Fingerprint { definition: definition.to_owned(), input: input.to_owned() })
}

fn time(nanoseconds: &Value) -> Option<SystemTime> {
    UNIX_EPOCH.checked_add(Duration::from_nanos(nanoseconds.as_u64()?))
}
