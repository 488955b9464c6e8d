//! Where data goes: through `with`, `for_each`, outputs, groups and `recover`, and not `when`.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::Audit;
use super::masks::{Mask, Masks};
use crate::builtin::Builtin;
use crate::diagnostic::Span;
use crate::expr::{Reference, Root, Template};
use crate::graph::OBSERVED_FIELDS;
use crate::syntax::{Task, TaskIndex};

/// What is being followed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cargo {
    /// A model's answer does not hold the secrets of its prompt, nor a signature its key.
    Secrets,
    Untrusted,
}

/// Somewhere that a value can be.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Place<'a> {
    Secret(&'a str),
    With(TaskIndex, &'a str),
    Item(TaskIndex),
    /// The fields of a task's verb.
    Verb(TaskIndex),
    /// A task's output, extracts and error.
    Result(TaskIndex),
    Group(&'a str),
    /// One of the workflow's `outputs`.
    Output(&'a str),
}

#[derive(Default)]
struct Links {
    /// Each place that this one reads, and where it says so.
    sources: Vec<(usize, Span)>,
    readers: Vec<usize>,
}

/// Places are numbered in about the order in which data reaches them.
pub(super) struct Flow<'a>(IndexMap<Place<'a>, Links>);

/// The places that each member of a batch has reached.
pub(super) struct Spread<'f, 'a> {
    flow: &'f Flow<'a>,
    masks: Masks,
}

impl<'a> Flow<'a> {
    pub(super) fn new(audit: &Audit<'a>, cargo: Cargo) -> Self {
        let secrets = audit.workflow.secrets.keys();
        let mut flow = Self(secrets.map(|name| (Place::Secret(name), Links::default())).collect());
        for (index, profile) in audit.each(&audit.order) {
            flow.add_task(audit, index, profile.task, cargo);
        }
        for (name, output) in &audit.workflow.outputs {
            flow.read(audit, None, Place::Output(name), output.value.references());
        }
        flow
    }

    /// Follows a batch of origins, each of which has its own bit.
    pub(super) fn spread(
        &self,
        origins: impl Iterator<Item = (Place<'a>, Mask)>,
    ) -> Spread<'_, 'a> {
        let (mut masks, mut pending) = (Masks::new(self.0.len()), BTreeSet::new());
        for (place, mask) in origins {
            let Some(place) = self.0.get_index_of(&place) else { continue };
            masks.add(place, mask);
            pending.insert(place);
        }
        // Taking the earliest place first lets the bits gather, and travel on together.
        while let Some(place) = pending.pop_first() {
            let mask = masks.get(place);
            for &reader in self.0.get_index(place).into_iter().flat_map(|(_, it)| &it.readers) {
                if mask & !masks.get(reader) != 0 {
                    masks.add(reader, mask);
                    pending.insert(reader);
                }
            }
        }
        Spread { flow: self, masks }
    }

    fn add_task(&mut self, audit: &Audit<'a>, index: TaskIndex, task: &'a Task, cargo: Cargo) {
        let (verb, result) = (Place::Verb(index), Place::Result(index));
        for (name, data) in &task.with {
            self.read(audit, Some(index), Place::With(index, name), data.references());
        }
        if let Some(each) = &task.for_each {
            self.read(audit, Some(index), Place::Item(index), each.items.references());
        }
        let key = signing_key(task).filter(|_| cargo == Cargo::Secrets);
        let fields = task.verb.templates().into_iter().filter(|field| Some(field.span) != key);
        let fields = fields.chain(audit.workflow.model_of(&task.verb));
        self.read(audit, Some(index), verb, fields.flat_map(Template::references));
        if cargo == Cargo::Untrusted || !task.verb.asks_a_model() {
            self.link(verb, result, task.verb_span);
        }
        if let Some(fallback) = task.recover() {
            self.read(audit, Some(index), result, fallback.references());
        }
        if let Some(group) = &task.group {
            self.link(result, Place::Group(group), group.span);
        }
    }

    fn read(
        &mut self,
        audit: &Audit<'a>,
        task: Option<TaskIndex>,
        reader: Place<'a>,
        references: impl IntoIterator<Item = Reference<'a>>,
    ) {
        let source = |reference: &Reference<'a>| match reference.root {
            Root::Secrets => reference.name().map(Place::Secret),
            Root::With => Some(Place::With(task?, reference.name()?)),
            Root::Item => task.map(Place::Item),
            Root::Group => reference.name().map(Place::Group),
            Root::Tasks if reference.field().is_some_and(|it| OBSERVED_FIELDS.contains(&it)) => {
                None
            }
            Root::Tasks => audit.workflow.tasks.get_index_of(reference.name()?).map(Place::Result),
            Root::Inputs | Root::Const | Root::Index => None,
        };
        for reference in references {
            if let Some(source) = source(&reference) {
                self.link(source, reader, reference.span);
            }
        }
    }

    fn link(&mut self, source: Place<'a>, reader: Place<'a>, span: Span) {
        let entry = self.0.entry(source);
        let source_index = entry.index();
        entry.or_default();
        let entry = self.0.entry(reader);
        let reader_index = entry.index();
        entry.or_default().sources.push((source_index, span));
        self.0.entry(source).or_default().readers.push(reader_index);
    }
}

impl<'a> Spread<'_, 'a> {
    pub(super) fn at(&self, place: Place<'a>) -> Mask {
        self.flow.0.get_index_of(&place).map_or(0, |place| self.masks.get(place))
    }

    /// The places through which `member` came to `place`, backwards, each with the span at which
    /// the next one read it. Tasks that recover from each other can make it endless.
    pub(super) fn route(
        &self,
        place: Place<'a>,
        member: Mask,
    ) -> impl Iterator<Item = (Place<'a>, Span)> {
        let step = move |place: Place<'a>| {
            let sources = self.flow.0.get(&place)?.sources.iter();
            let (source, span) =
                sources.copied().find(|(it, _)| self.masks.get(*it) & member != 0)?;
            Some((*self.flow.0.get_index(source)?.0, span))
        };
        std::iter::successors(step(place), move |(place, _)| step(*place))
    }
}

/// Where the task gives `nika:hash` its key, which the format requires to be a secret.
fn signing_key(task: &Task) -> Option<Span> {
    let (Builtin::Hash, call) = task.verb.builtin()? else { return None };
    let key = call.arg("key")?.as_template()?;
    (call.arg("op")?.as_str()? == "sign").then_some(key.span)
}
