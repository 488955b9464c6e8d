//! Tasks that can never run, and conditions on a status that no task has.

use std::borrow::Cow;
use std::collections::HashMap;

use indexmap::IndexMap;
use serde_json::Value;

use crate::code::Code;
use crate::diagnostic::{Diagnostics, Span};
use crate::expr::{Expr, Relation, Root, Scope, Template};
use crate::graph::{Graph, State};
use crate::suggest::{choose, listed, quoted};
use crate::syntax::{Recovery, Task, TaskIndex, When, Workflow};

/// A condition past either size is not analysed: it is tried for every combination of statuses.
const MAX_OBSERVED_TASKS: usize = 6;
const MAX_CONDITION_PARTS: usize = 300;
/// How many parts of conditions are evaluated in one file. What lies beyond is left to the run.
const MAX_EVALUATIONS: usize = 2_000_000;

/// How each task might end. One that is missing, being below a cycle, might end in any way.
type Possible = HashMap<TaskIndex, Vec<State>>;

pub(super) fn check(workflow: &Workflow, graph: &Graph, found: &mut Diagnostics) {
    let (mut possible, mut budget) = (Possible::new(), MAX_EVALUATIONS);
    for (index, task) in graph.order().iter().filter_map(|it| Some((*it, workflow.task(*it)?))) {
        let dead = graph.incoming(index).iter().find_map(|edge| {
            let states = possible.get(&edge.producer)?;
            (!states.iter().any(|state| edge.kind.admits(*state))).then_some((edge, states))
        });
        let states = match dead {
            None => {
                check_condition(workflow, task, &possible, &mut budget, found);
                states_of(task)
            }
            Some((edge, states)) => {
                let (id, states) = (quoted(&task.id), listed(states.iter().map(|it| it.as_str())));
                let message = format!("{id} can never run: this task ends only as {states}");
                let remedy = "wait for a state that it can reach, or remove the task";
                found.report(Code::NEVER_RUNS, edge.span, message, remedy);
                vec![State::Cancelled]
            }
        };
        possible.insert(index, states);
    }
    for task in workflow.tasks.values() {
        check_status_names(task, found);
    }
}

fn states_of(task: &Task) -> Vec<State> {
    let when = task.when.as_deref();
    let runs = !matches!(when, Some(When::Literal(false)));
    let skips = !matches!(when, None | Some(When::Literal(true)))
        || task.for_each.is_some()
        || task.on_error.as_ref().is_some_and(|it| matches!(it.action, Recovery::Skip));
    let can_end = |state: &State| match state {
        State::Success | State::Failure => runs,
        State::Skipped => skips,
        State::Cancelled => true,
    };
    State::ALL.into_iter().filter(can_end).collect()
}

/// The task whose status `expr` is, through a `with` entry that is exactly that.
fn status_read<'a>(task: &'a Task, expr: &Expr) -> Option<&'a str> {
    bound_status(task, expr.as_name_in(Root::With)?)
}

fn bound_status<'a>(task: &'a Task, name: &str) -> Option<&'a str> {
    let (producer, field) = task.with.get(name)?.sole()?.as_task_field()?;
    (field == "status").then_some(producer)
}

fn check_status_names(task: &Task, found: &mut Diagnostics) {
    let mut templates: Vec<&Template> = task.verb.templates();
    templates.extend(task.for_each.iter().flat_map(|for_each| for_each.items.templates()));
    templates.extend(task.recover().iter().flat_map(|fallback| fallback.templates()));
    templates.extend(task.when_template());
    for whole in templates.into_iter().flat_map(Template::expressions) {
        whole.value.walk(&mut |expr| {
            let Expr::Relation(left, Relation::Equal | Relation::NotEqual | Relation::In, right) =
                expr
            else {
                return;
            };
            for (status, other) in [(left, right), (right, left)] {
                match (status_read(task, status), &**other) {
                    (None, _) => {}
                    (_, Expr::List(all)) => {
                        all.iter().for_each(|it| check_name(it, whole.span, found))
                    }
                    (_, one) => check_name(one, whole.span, found),
                }
            }
        });
    }
}

fn check_name(compared: &Expr, span: Span, found: &mut Diagnostics) {
    let names = State::ALL.map(State::as_str);
    if let Expr::Literal(Value::String(name)) = compared
        && !names.contains(&name.as_str())
    {
        let message = format!("no task has the status {}", quoted(name));
        found.report(Code::UNKNOWN_STATUS, span, message, choose(name, &names));
    }
}

/// Reports a `when` that is false whatever becomes of the tasks that it observes.
fn check_condition(
    workflow: &Workflow,
    task: &Task,
    possible: &Possible,
    budget: &mut usize,
    found: &mut Diagnostics,
) {
    let Some(template) = task.when_template() else { return };
    let Some(condition) = template.sole() else { return };
    let (mut observed, mut parts) = (IndexMap::new(), 0);
    condition.walk(&mut |expr| {
        parts += 1;
        if let Some(producer) = status_read(task, expr) {
            let states = workflow.tasks.get_index_of(producer).and_then(|it| possible.get(&it));
            observed.insert(producer, states.map_or(&State::ALL[..], Vec::as_slice));
        }
    });
    if !(1..=MAX_OBSERVED_TASKS).contains(&observed.len()) || parts > MAX_CONDITION_PARTS {
        return;
    }
    let mut combinations = 0..observed.values().map(|states| states.len()).product();
    let is_false = |combination| {
        *budget = budget.saturating_sub(parts);
        let assumption = Assumption { task, observed: &observed, combination };
        *budget > 0 && assumption.decide(condition) == Some(false)
    };
    if combinations.all(is_false) {
        let (id, ids) = (quoted(&task.id), listed(observed.keys()));
        let message = format!("{id} can never run: this is false whatever becomes of {ids}");
        found.report(Code::NEVER_RUNS, template.span, message, "test a status that can occur");
    }
}

/// One status for each observed task. Nothing else has a value.
struct Assumption<'a> {
    task: &'a Task,
    observed: &'a IndexMap<&'a str, &'a [State]>,
    /// A number with one digit for each observed task, which picks one of its states.
    combination: usize,
}

impl Scope for Assumption<'_> {
    fn lookup(&self, root: Root, name: &str) -> Option<Cow<'_, Value>> {
        let producer = bound_status(self.task, name).filter(|_| root == Root::With)?;
        let (position, _, states) = self.observed.get_full(producer)?;
        let place: usize = self.observed.values().take(position).map(|it| it.len()).product();
        let state = states.get(self.combination / place % states.len())?;
        Some(Cow::Owned(state.as_str().into()))
    }
}

impl Assumption<'_> {
    /// `None` if it depends on more than the statuses.
    fn decide(&self, condition: &Expr) -> Option<bool> {
        let fold = |operands: &[Expr], decisive: bool| {
            let verdicts: Vec<_> = operands.iter().map(|operand| self.decide(operand)).collect();
            match (verdicts.contains(&Some(decisive)), verdicts.contains(&None)) {
                (true, _) => Some(decisive),
                (false, is_open) => (!is_open).then_some(!decisive),
            }
        };
        match condition {
            Expr::And(operands) => fold(operands, false),
            Expr::Or(operands) => fold(operands, true),
            Expr::Not(inner) => self.decide(inner).map(|truth| !truth),
            _ => {
                // `has` would take what is unknown here for something absent.
                let mut asks_presence = false;
                condition.walk(&mut |inner| asks_presence |= matches!(inner, Expr::Has(_)));
                condition.holds(self).ok().filter(|_| !asks_presence)
            }
        }
    }
}
