//! Which of a task's values are untrusted: inputs, other tasks' results, and all made from them.

use std::collections::HashSet;

use crate::expr::{Data, Reference, Root, Selector, Template};
use crate::syntax::{Exec, Law, Program, Task, Verb};

/// How many members deep the `from` of a lift can go.
const DEEPEST_NAME: usize = 8;

pub(super) struct Taint<'a> {
    lifted: HashSet<&'a str>,
    /// The `with` names that are untrusted.
    with: HashSet<&'a str>,
    item: bool,
}

/// The positions in a task's `command`, after the program, whose text is untrusted and not lifted.
/// The run must judge each again once it is rendered.
pub(crate) fn untrusted_arguments(task: &Task) -> Vec<usize> {
    let taint = Taint::after_lifts(task);
    let words = command(task).iter().enumerate().skip(1);
    words.filter(|(_, word)| taint.marks(word)).map(|(position, _)| position).collect()
}

/// Empty unless the task is an `exec` with a `command`.
pub(super) fn command(task: &Task) -> &[Template] {
    match &task.verb {
        Verb::Exec(Exec { program: Program::Command(words), .. }) => words,
        _ => &[],
    }
}

/// Every name that a `taint` lift of this task could usefully give: those of the untrusted values
/// that reach its `args` or `command`.
pub(super) fn liftable_names(task: &Task) -> HashSet<String> {
    let taint = Taint::new(task, HashSet::new());
    let templates = match &task.verb {
        Verb::Invoke(_) => task.verb.templates(),
        _ => command(task).iter().collect(),
    };
    let mut pending: Vec<_> = templates.into_iter().flat_map(Template::references).collect();
    let (mut names, mut followed) = (HashSet::new(), HashSet::new());
    while let Some(reference) = pending.pop() {
        if !taint.carries(&reference) {
            continue;
        }
        names.extend(dotted_names(&reference));
        let (name, source) = match reference.root {
            Root::With => (reference.name(), reference.name().and_then(|name| task.with.get(name))),
            Root::Item => (None, task.for_each.as_ref().map(|each| &each.items)),
            _ => continue,
        };
        if followed.insert(name) {
            pending.extend(source.into_iter().flat_map(Data::references));
        }
    }
    names
}

impl<'a> Taint<'a> {
    pub(super) fn after_lifts(task: &'a Task) -> Self {
        let lifted = task.lift.iter().filter_map(|lift| match &lift.law {
            Law::Taint { from } => Some(from.as_str()),
            Law::DataAsCode => None,
        });
        Self::new(task, lifted.collect())
    }

    fn new(task: &'a Task, lifted: HashSet<&'a str>) -> Self {
        let mut taint = Self { lifted, with: HashSet::new(), item: false };
        taint.mark_bindings(task);
        // `items` may read one binding, and another binding may read `item`.
        if task.for_each.as_ref().is_some_and(|each| taint.marks_data(&each.items)) {
            taint.item = true;
            taint.mark_bindings(task);
        }
        taint
    }

    pub(super) fn marks(&self, template: &Template) -> bool {
        template.references().iter().any(|reference| self.carries(reference))
    }

    fn marks_data(&self, data: &Data) -> bool {
        data.templates().into_iter().any(|template| self.marks(template))
    }

    fn mark_bindings(&mut self, task: &'a Task) {
        for (name, data) in &task.with {
            if self.marks_data(data) {
                self.with.insert(name);
            }
        }
    }

    fn carries(&self, reference: &Reference<'_>) -> bool {
        let is_untrusted = match reference.root {
            Root::Const | Root::Secrets | Root::Index => false,
            Root::Inputs | Root::Tasks | Root::Group => true,
            Root::With => reference.name().is_none_or(|name| self.with.contains(name)),
            Root::Item => self.item,
        };
        is_untrusted && !dotted_names(reference).any(|name| self.lifted.contains(name.as_str()))
    }
}

/// `inputs.job`, then `inputs.job.path`, and so on.
fn dotted_names(reference: &Reference<'_>) -> impl Iterator<Item = String> {
    let root = reference.root.as_str().to_owned();
    reference.selectors.iter().take(DEEPEST_NAME).scan(root, |name, selector| {
        let Selector::Member(member) = selector else { return None };
        name.extend([".", member]);
        Some(name.clone())
    })
}
