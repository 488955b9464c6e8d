//! What a resumed run keeps, what it does again, and what it leaves for a person to decide.
//!
//! NO_SILENT_RERUN: an effect that has started is started again only if it reported plain failure,
//! if it is a governed step, which attaches, or if `--from` covers it.

use std::collections::{BTreeSet, HashSet};
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::fingerprint::Fingerprint;
use super::frame::Frame;
use super::history::{History, Past};
use super::outcome::Outcome;
use super::{Category, Failure, Standing, tools};
use crate::Checked;
use crate::builtin::Builtin;
use crate::expr::{Data, Root, Template};
use crate::graph::{EdgeKind, Graph, OBSERVED_FIELDS};
use crate::syntax::{Task, TaskIndex};
use crate::trace::{Event, Kind, Unit};

pub(super) const HELD: &str = "NIKA-RESUME-001";

/// How long a person's "yes" may wait to be used.
const APPROVAL_LIFETIME: Duration = Duration::from_mins(15);

/// What the operator has asked to have done again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Rerun {
    /// Whatever cannot be kept.
    Unfinished,
    Everything,
}

pub(super) struct Resume {
    pub(super) history: Mutex<History>,
    /// The tasks that `--from` covers.
    covered: HashSet<TaskIndex>,
    /// The tasks that `--from` names, and that the workflow no longer has.
    dropped: BTreeSet<String>,
    /// The steps that this process has started.
    started: Mutex<BTreeSet<Unit>>,
    /// The tasks whose past this process has forgotten.
    reset: Mutex<HashSet<TaskIndex>>,
    /// The tasks whose value something reads.
    read: HashSet<TaskIndex>,
}

pub(super) enum Precedent {
    Run,
    Keep { outcome: Box<Outcome>, withheld: bool },
    Hold(Failure),
}

impl Resume {
    /// `from` and all that depends on it may be done again.
    pub(super) fn new(checked: &Checked, history: History, from: Vec<String>) -> Self {
        let tasks = &checked.workflow.tasks;
        let named = from.iter().filter_map(|id| tasks.get_index_of(id));
        Self {
            covered: with_dependants(&checked.graph, named.collect()),
            dropped: from.into_iter().filter(|id| !tasks.contains_key(id)).collect(),
            read: if history.steps.is_empty() { HashSet::new() } else { values_read(checked) },
            history: Mutex::new(history),
            reset: Mutex::default(),
            started: Mutex::default(),
        }
    }

    /// The steps whose effect had started, with no word of how it went, and that nothing covers.
    pub(super) fn unsettled(&self, checked: &Checked) -> Vec<Unit> {
        self.steps(|unit, past| match checked.workflow.tasks.get_full(&unit.task) {
            Some((index, _, task)) => past.is_unsettled() && !self.may_repeat(index, task),
            // It may be here under a new name, which would start it afresh.
            None => {
                (past.is_unsettled() || past.is_pending()) && !self.dropped.contains(&unit.task)
            }
        })
    }

    /// The operations and child workflows of unknown end that this run has not attached to.
    pub(super) fn left_pending(&self, checked: &Checked) -> Vec<Unit> {
        let started = self.started.lock();
        self.steps(|unit, past| {
            let index = checked.workflow.tasks.get_index_of(&unit.task);
            let is_covered = index.is_some_and(|index| self.covered.contains(&index));
            past.is_pending() && !started.contains(unit) && !is_covered
        })
    }

    pub(super) fn note_start(&self, unit: &Unit) {
        self.started.lock().insert(unit.clone());
    }

    /// What is asked of the child workflow that `task` calls.
    pub(super) fn rerun(&self, task: TaskIndex) -> Option<Rerun> {
        if self.reset.lock().contains(&task) {
            return Some(Rerun::Everything);
        }
        self.covered.contains(&task).then_some(Rerun::Unfinished)
    }

    fn steps(&self, wanted: impl Fn(&Unit, &Past) -> bool) -> Vec<Unit> {
        let history = self.history.lock();
        let steps = history.steps.iter().filter(|(unit, past)| wanted(unit, past));
        steps.map(|(unit, _)| unit.clone()).collect()
    }

    fn may_repeat(&self, index: TaskIndex, task: &Task) -> bool {
        self.covered.contains(&index) || tools::is_governed(&task.verb)
    }
}

impl Frame {
    /// A covered task that had finished starts afresh. One that had not keeps its finished parts,
    /// unless `everything` is to be done again.
    pub(super) fn reset_covered(&self, everything: bool) -> Result<(), Failure> {
        for (index, (id, task)) in self.checked.workflow.tasks.iter().enumerate() {
            let finished = || self.resume.history.lock().finished(id).is_some();
            let is_reshaped = || self.reshaped(task).is_some();
            if self.resume.covered.contains(&index) && (everything || finished() || is_reshaped()) {
                self.reset(index)?;
            }
        }
        self.resume.dropped.iter().try_for_each(|id| self.forget(id).map(drop))
    }

    pub(super) fn reset(&self, index: TaskIndex) -> Result<(), Failure> {
        let Some(task) = self.checked.workflow.task(index) else { return Ok(()) };
        if self.forget(&task.id)? {
            self.resume.reset.lock().insert(index);
        }
        Ok(())
    }

    /// Says whether there was anything to forget.
    fn forget(&self, task: &str) -> Result<bool, Failure> {
        let had_past = self.resume.history.lock().forget(task);
        if had_past {
            self.record(Event::about(Kind::TASK_RESET, &Unit::whole(task)))?;
        }
        Ok(had_past)
    }

    /// Holds a task that had an effect before it gained or lost its `for_each`. Its steps have
    /// other names now, so none of them would find a precedent.
    pub(super) fn reshaped(&self, task: &Task) -> Option<Failure> {
        let history = self.resume.history.lock();
        let acted = history.steps_of(&task.id).filter(|(unit, past)| {
            unit.iteration.is_some() != task.for_each.is_some()
                && (past.entrusted || past.effect && !past.failed_plainly())
        });
        let (unit, past) = acted.min_by_key(|(_, past)| !past.is_pending())?;
        let standing = if past.is_pending() { Standing::Unknown } else { Standing::Held };
        Some(self.held(unit, "had started before its `for_each` was added or removed", standing))
    }

    pub(super) fn precedent(
        &self,
        (index, task): (TaskIndex, &Task),
        unit: &Unit,
        fingerprint: &Fingerprint,
    ) -> Precedent {
        let Some(past) = self.resume.history.lock().steps.get(unit).cloned() else {
            return Precedent::Run;
        };
        let (why, standing) = match past.finished() {
            None => ("had started, and nothing shows how far it came", Standing::Unknown),
            Some(_) if past.fingerprint.as_ref() != Some(fingerprint) => {
                ("has already run, with another definition or other values", Standing::Held)
            }
            Some(_) if past.withheld && self.resume.read.contains(&index) => {
                ("has already run, but the trace has its output masked or cut", Standing::Held)
            }
            Some(outcome) if self.must_ask_again(index, task, unit, outcome) => {
                return Precedent::Run;
            }
            Some(outcome) => {
                let outcome = Box::new(Outcome { kept: true, ..outcome.clone() });
                return Precedent::Keep { outcome, withheld: past.withheld };
            }
        };
        if !past.effect || self.resume.may_repeat(index, task) {
            return Precedent::Run;
        } else if past.failed_plainly() {
            self.say(unit, "it failed before, and is tried again");
            return Precedent::Run;
        }
        Precedent::Hold(self.held(unit, why, standing))
    }

    pub(super) fn held(&self, unit: &Unit, why: &str, standing: Standing) -> Failure {
        let path = self.path(unit);
        let outermost = path.split(['/', '[']).next().unwrap_or_default();
        let message = format!("`{path}` {why}; to run it again, resume with `--from {outermost}`");
        let failure = Failure::new(HELD, Category::Validation, message);
        failure.standing(standing).details(json!({ "from": outermost }))
    }

    /// A new answer replaces an old one, and a "yes" that was not used in time has expired.
    fn must_ask_again(&self, index: TaskIndex, task: &Task, unit: &Unit, past: &Outcome) -> bool {
        if !matches!(task.verb.builtin(), Some((Builtin::Prompt, _))) {
            return false;
        }
        let answered = past.period.and_then(|it| it.started.checked_add(it.took));
        let age = answered.and_then(|at| self.clock.now().duration_since(at).ok());
        let expired = past.payload.value == Some(Value::Bool(true))
            && age.is_some_and(|age| age > APPROVAL_LIFETIME);
        let is_still_needed = || {
            let history = self.resume.history.lock();
            let others = with_dependants(&self.checked.graph, vec![index]).into_iter();
            let mut others =
                others.filter(|it| *it != index).filter_map(|it| self.checked.workflow.task(it));
            others.any(|task| history.finished(&task.id).is_none())
        };
        self.run.answers.contains_key(&self.path(unit)) || expired && is_still_needed()
    }
}

impl Failure {
    /// The task that `--from` must name for a resume to get past this.
    pub fn held_task(&self) -> Option<&str> {
        self.details.as_ref().filter(|_| self.code == HELD)?.get("from")?.as_str()
    }
}

/// `tasks` and all that lies downstream of them, cleanups included.
fn with_dependants(graph: &Graph, mut tasks: Vec<TaskIndex>) -> HashSet<TaskIndex> {
    let mut all = HashSet::new();
    while let Some(task) = tasks.pop() {
        if all.insert(task) {
            tasks.extend(graph.consumers(task));
        }
    }
    all
}

fn values_read(checked: &Checked) -> HashSet<TaskIndex> {
    let Checked { workflow, graph, .. } = checked;
    let mut templates = Vec::from_iter(workflow.outputs.values().map(|output| &output.value));
    for task in workflow.tasks.values() {
        let items = task.for_each.as_ref().map(|for_each| &for_each.items);
        templates.extend(
            task.with.values().chain(task.recover()).chain(items).flat_map(Data::templates),
        );
        templates.extend(task.verb.templates());
        templates.extend(task.when_template());
    }
    let references = templates.into_iter().flat_map(Template::references);
    let is_observed = |field| field == "error" || OBSERVED_FIELDS.contains(&field);
    let direct = references
        .filter(|it| it.root == Root::Tasks && !it.field().is_some_and(is_observed))
        .filter_map(|it| workflow.tasks.get_index_of(it.name()?));
    let is_folded =
        |task: &TaskIndex| graph.outgoing(*task).iter().any(|edge| edge.kind == EdgeKind::FanIn);
    let folded = (0..workflow.tasks.len()).filter(is_folded);
    direct.chain(folded).collect()
}
