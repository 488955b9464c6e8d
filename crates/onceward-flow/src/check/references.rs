//! Every name that a workflow reads must exist, and be readable from where it is read.

use std::collections::HashSet;

use indexmap::IndexMap;

use crate::code::Code;
use crate::diagnostic::{Diagnostics, Span};
use crate::expr::{Reference, Root, Selector, Template};
use crate::graph::{Graph, OBSERVED_FIELDS};
use crate::suggest::{Suggestions, quoted};
use crate::syntax::{Task, TaskIndex, Workflow};
use crate::types::rules_out_in_schema;

const BIND_FIRST: &str = "bind it under the task's `with:`, and read `with.NAME` here";
const FILTER_FIRST: &str =
    "`when` and `items` are evaluated once: filter the list in an earlier task";

pub(super) fn check(workflow: &Workflow, graph: &Graph, found: &mut Diagnostics) {
    let mut names = Names { workflow, graph, found, suggestions: Suggestions::new() };
    names.check_all(&workflow.model, Place::Model, None);
    names.check_all(workflow.outputs.values().map(|output| &output.value), Place::Outputs, None);
    for (index, task) in workflow.tasks.values().enumerate() {
        names.check_task(index, task);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Model,
    Outputs,
    With,
    When,
    Items,
    Verb,
    Recover,
}

/// The task that a reference stands in.
struct Owner<'a> {
    index: TaskIndex,
    task: &'a Task,
    /// The `with` entries that read `item` or `index`.
    per_iteration: HashSet<&'a str>,
}

struct Names<'a> {
    workflow: &'a Workflow,
    graph: &'a Graph,
    found: &'a mut Diagnostics,
    suggestions: Suggestions,
}

impl Names<'_> {
    fn check_task(&mut self, index: TaskIndex, task: &Task) {
        let per_iteration = task.with.iter().filter(|(_, data)| {
            data.references().iter().any(|reference| reference.root.is_loop_variable())
        });
        let per_iteration = per_iteration.map(|(name, _)| name.as_str()).collect();
        let owner = Owner { index, task, per_iteration };
        let owner = Some(&owner);

        self.check_all(task.with.values().flat_map(|data| data.templates()), Place::With, owner);
        self.check_all(task.when_template(), Place::When, owner);
        let items = task.for_each.iter().flat_map(|for_each| for_each.items.templates());
        self.check_all(items, Place::Items, owner);
        self.check_all(task.verb.templates(), Place::Verb, owner);
        self.check_all(task.recover().iter().flat_map(|it| it.templates()), Place::Recover, owner);

        for (producer, _) in &task.after {
            if !self.workflow.tasks.contains_key(producer.as_str()) {
                self.report_unknown_task(Code::UNKNOWN_PRODUCER, producer, producer.span);
            }
        }
        if let Some(group) = task.group.as_ref().filter(|_| task.unwinds()) {
            let message = "a cleanup task cannot be in a group";
            self.found.report(Code::UNWIND_IN_GROUP, group.span, message, "remove `group`");
        }
    }

    fn check_all<'t>(
        &mut self,
        templates: impl IntoIterator<Item = &'t Template>,
        place: Place,
        owner: Option<&Owner<'_>>,
    ) {
        let Workflow { inputs, consts, secrets, .. } = self.workflow;
        for reference in templates.into_iter().flat_map(Template::references) {
            match reference.root {
                Root::Inputs => self.check_declared(reference, inputs),
                Root::Const => self.check_declared(reference, consts),
                Root::Secrets => self.check_declared(reference, secrets),
                Root::With => self.check_with(reference, place, owner),
                Root::Tasks => self.check_task_read(reference, place, owner),
                Root::Group => self.check_group(reference, place),
                Root::Item | Root::Index => self.check_loop_variable(reference, place, owner),
            }
        }
    }

    fn check_declared<T>(&mut self, at: Reference<'_>, declared: &IndexMap<String, T>) {
        let root = at.root.as_str();
        let (message, remedy) = match at.name() {
            Some(name) if declared.contains_key(name) => return,
            Some(name) => {
                let (names, otherwise) = (declared.keys(), format!("declare it under `{root}:`"));
                let remedy = self.suggestions.remedy(name, names.map(String::as_str), &otherwise);
                (format!("there is no {} under `{root}`", quoted(name)), remedy)
            }
            None => (format!("`{root}` cannot be read whole"), format!("write `{root}.NAME`")),
        };
        self.found.report(Code::UNDECLARED, at.span, message, remedy);
    }

    fn check_with(&mut self, at: Reference<'_>, place: Place, owner: Option<&Owner<'_>>) {
        let Some(owner) = owner.filter(|_| place != Place::With) else {
            let message = "`with` cannot be read here";
            let remedy = "read the input, constant or task itself";
            return self.found.report(Code::UNDECLARED, at.span, message, remedy);
        };
        self.check_declared(at, &owner.task.with);
        let varying = at.name().filter(|name| owner.per_iteration.contains(name));
        if let (Some(name), Place::When | Place::Items) = (varying, place) {
            let message = format!("{} depends on the iteration, and none has begun", quoted(name));
            self.found.report(Code::BAD_EXPRESSION, at.span, message, FILTER_FIRST);
        }
    }

    fn check_loop_variable(&mut self, at: Reference<'_>, place: Place, owner: Option<&Owner<'_>>) {
        let (problem, remedy) = match (owner.and_then(|it| it.task.for_each.as_ref()), place) {
            (None, _) => ("outside a `for_each` task", "add `for_each`, or read something else"),
            (Some(_), Place::When | Place::Items) => ("before the iterations begin", FILTER_FIRST),
            (Some(_), _) => return,
        };
        let message = format!("there is no `{}` {problem}", at.root.as_str());
        self.found.report(Code::UNDECLARED, at.span, message, remedy);
    }

    fn check_group(&mut self, at: Reference<'_>, place: Place) {
        if place != Place::With {
            let message = "a group can be read only in `with`";
            self.found.report(Code::TASK_OUT_OF_PLACE, at.span, message, BIND_FIRST);
        }
        let (message, remedy) = match at.name() {
            Some(name) if self.graph.group(name).is_some() => return,
            Some(name) => (
                format!("no task is in the group {}", quoted(name)),
                self.suggestions.remedy(name, self.graph.group_names(), "give tasks that `group`"),
            ),
            None => ("`group` cannot be read whole".into(), "write `group.NAME`".into()),
        };
        self.found.report(Code::UNKNOWN_GROUP, at.span, message, remedy);
    }

    fn check_task_read(&mut self, at: Reference<'_>, place: Place, owner: Option<&Owner<'_>>) {
        let producer = at.name().and_then(|name| self.workflow.tasks.get_full(name));
        let is_cleaned_up = owner.zip(producer).is_some_and(|(owner, (producer, ..))| {
            self.graph.cleans_up_after(owner.index).binary_search(&producer).is_ok()
        });
        if !is_cleaned_up && !matches!(place, Place::With | Place::Recover | Place::Outputs) {
            let message = "a task's result can be read only in `with`, `recover` and `outputs`";
            self.found.report(Code::TASK_OUT_OF_PLACE, at.span, message, BIND_FIRST);
        }
        if let (Some(name), None) = (at.name(), producer) {
            let code = if place == Place::With { Code::UNKNOWN_PRODUCER } else { Code::UNDECLARED };
            self.report_unknown_task(code, name, at.span);
        }
        match (at.name().and(at.field()), producer) {
            (None, _) => {
                let message = "a task cannot be read whole, nor chosen by a computed name";
                let remedy = "write `tasks.NAME.output`, or another field such as `status`";
                self.found.report(Code::BARE_TASK, at.span, message, remedy);
            }
            (Some(field), Some((_, _, producer))) => self.check_field(at, field, producer),
            (Some(_), None) => {}
        }
    }

    fn check_field(&mut self, at: Reference<'_>, field: &str, producer: &Task) {
        let id = quoted(&producer.id);
        let built_in = || ["output", "error"].into_iter().chain(OBSERVED_FIELDS);
        if !built_in().any(|known| known == field) && !producer.extract.contains_key(field) {
            let fields = built_in().chain(producer.extract.keys().map(String::as_str));
            let remedy = self.suggestions.remedy(field, fields, "read it from `output`");
            let message = format!("the task {id} has no field or extract {}", quoted(field));
            self.found.report(Code::UNDECLARED, at.span, message, remedy);
        }
        let path = at.selectors.get(2..).filter(|_| field == "output");
        if let Some(why) = path.and_then(|path| rules_out(producer, path)) {
            let message = format!("the output of {id} cannot have this: {why}");
            let remedy = "correct the path, or declare it in that task's `returns` or `schema`";
            self.found.report(Code::IMPOSSIBLE_PATH, at.span, message, remedy);
        }
    }

    fn report_unknown_task(&mut self, code: Code, name: &str, span: Span) {
        let ids = self.workflow.tasks.keys().map(String::as_str);
        let remedy = self.suggestions.remedy(name, ids, "add such a task");
        self.found.report(code, span, format!("there is no task {}", quoted(name)), remedy);
    }
}

/// Why `producer`'s output has nothing at `path`, if its declared shape shows that.
fn rules_out(producer: &Task, mut path: &[Selector]) -> Option<String> {
    let (returns, schema) = (producer.returns.as_ref(), producer.verb.schema());
    if producer.for_each.is_some() && (returns.is_some() || schema.is_some()) {
        path = match path.split_first()? {
            (Selector::Index(_), rest) => rest,
            (Selector::Member(_), _) => return Some("a `for_each` gives a list".to_owned()),
            _ => return None,
        };
    }
    returns.and_then(|ty| ty.rules_out(path)).or_else(|| rules_out_in_schema(schema?, path))
}
