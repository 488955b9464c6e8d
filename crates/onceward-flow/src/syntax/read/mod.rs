//! From the YAML tree to a [`Workflow`], starting with the envelope.

mod failure;
mod model;
mod permits;
mod task;
mod values;
mod verb;

use indexmap::IndexMap;

pub(crate) use self::permits::read_permits;
use super::{Clock, Entropy, Task, Workflow};
use crate::code::Code;
use crate::diagnostic::{Diagnostics, Span, Spanned};
use crate::expr::{OPENER, Template};
use crate::suggest::quoted;
use crate::yaml::{Field, Kind, Node, Reader, Refusal};

const KEYS: [&str; 9] =
    ["nika", "tasks", "permits", "inputs", "const", "secrets", "model", "run", "outputs"];

/// A pattern of a few characters can take a mebibyte once it is compiled.
const MAX_PATTERNS: usize = 1_024;

const RETIRED: [Refusal; 8] = [
    ("vars", Code::RETIRED_VARS, "move each entry to `inputs:` or `const:`"),
    ("env", Code::RETIRED_ENV, "move each entry to `inputs:`, `secrets:` or a task's `exec.env`"),
    ("workflow", Code::UNKNOWN_KEY, "give the name as `nika:`"),
    ("description", Code::UNKNOWN_KEY, "make it a comment"),
    ("config", Code::UNKNOWN_KEY, "move each entry to `inputs:`"),
    ("policy", Code::UNKNOWN_KEY, "say what is allowed under `permits:`"),
    ("types", Code::UNKNOWN_KEY, "write each type out where it is used"),
    ("assert", Code::UNKNOWN_KEY, "use a task that invokes `nika:assert`"),
];

pub(crate) fn read(root: &Node<'_>, found: &mut Diagnostics) -> Workflow {
    let reader = &mut Reader::new(found);
    let top = Span { start: root.span.start, end: root.span.start };
    let field = Field { name: "workflow", key: top, node: root };
    if count_patterns(root) > MAX_PATTERNS {
        let message = format!("the types have more than {MAX_PATTERNS} patterns");
        reader.found.report(Code::TOO_LARGE, top, message, "leave some strings unrefined");
        return Workflow::default();
    }
    let mut envelope = reader.under(Code::INCOMPLETE_ENVELOPE);
    let Some(record) = envelope.record_refusing(field, &KEYS, &RETIRED) else {
        return Workflow::default();
    };
    let [name, tasks] = ["nika", "tasks"].map(|key| envelope.require(record, key));
    let (entropy, clock) = record.get("run").and_then(|run| read_run(reader, run)).unzip();
    Workflow {
        name: name.and_then(|name| read_name(reader, name)).unwrap_or_default(),
        tasks: tasks.and_then(|tasks| read_tasks(reader, tasks)).unwrap_or_default(),
        permits: read_permits(root, reader.found),
        inputs: named(reader, record.get("inputs"), values::input),
        consts: named(reader, record.get("const"), values::constant),
        secrets: named(reader, record.get("secrets"), values::secret),
        model: record.get("model").and_then(|field| model::name(reader, field)),
        entropy: entropy.flatten(),
        clock: clock.flatten(),
        outputs: named(reader, record.get("outputs"), values::output),
    }
}

fn count_patterns(node: &Node<'_>) -> usize {
    let own = node.get("string").and_then(|rules| rules.node.get("pattern"));
    usize::from(own.is_some())
        + match &node.kind {
            Kind::List(items) => items.iter().map(count_patterns).sum(),
            Kind::Map(entries) => entries.iter().map(|entry| count_patterns(&entry.value)).sum(),
            _ => 0,
        }
}

/// Every name is kept, however wrong its value, so that its uses are not reported too.
fn named<T>(
    reader: &mut Reader<'_>,
    map: Option<Field<'_>>,
    read: impl Fn(&mut Reader<'_>, Field<'_>) -> T,
) -> IndexMap<String, T> {
    reader.map(map).into_iter().map(|field| (field.name.to_owned(), read(reader, field))).collect()
}

fn template(reader: &mut Reader<'_>, field: Field<'_>) -> Option<Template> {
    let text = reader.str(field)?;
    Some(Template::parse(text, field.node.source, field.node.span, reader.found))
}

fn is_computed(field: Field<'_>) -> bool {
    field.node.as_str().is_some_and(|text| text.contains(OPENER))
}

/// Reports a name that is not a lower-case letter and then letters, digits and `joiner`.
fn check_name(reader: &mut Reader<'_>, name: &str, span: Span, joiner: char, what: &str) {
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == joiner;
    if !name.starts_with(|c: char| c.is_ascii_lowercase()) || !name.chars().all(is_allowed) {
        let remedy = format!("start with a letter, and use only a-z, 0-9 and `{joiner}`");
        reader.refuse::<()>(span, format!("{} cannot name {what}", quoted(name)), remedy);
    }
}

fn read_name(reader: &mut Reader<'_>, field: Field<'_>) -> Option<Spanned<String>> {
    let reader = &mut reader.under(Code::WORKFLOW_NAME);
    let name = reader.text(field)?;
    if name.value == "v1" {
        let message = "`nika` holds the workflow's name, not a version";
        return reader.refuse(name.span, message, "write a name, such as `nika: daily-report`");
    }
    check_name(reader, &name, name.span, '-', "a workflow");
    Some(name)
}

fn read_tasks(reader: &mut Reader<'_>, field: Field<'_>) -> Option<IndexMap<String, Task>> {
    let remedy = "write each task under its id, as in `tasks: {greet: {infer: ...}}`";
    let (code, message) = match &field.node.kind {
        Kind::List(_) => (Code::TASK_LIST, "`tasks` is a map, and this is a list"),
        Kind::Map(entries) if !entries.is_empty() => {
            return Some(named(reader, Some(field), task::read));
        }
        _ => (Code::INCOMPLETE_ENVELOPE, "`tasks` holds no task"),
    };
    reader.under(code).refuse(field.key, message, remedy)
}

type Run = (Option<Spanned<Entropy>>, Option<Spanned<Clock>>);

fn read_run(reader: &mut Reader<'_>, field: Field<'_>) -> Option<Run> {
    let later = ("access", Code::UNKNOWN_KEY, "remove it: Onceward does not support `run.access`");
    let record = reader.record_refusing(field, &["entropy", "clock"], &[later])?;
    let entropy = record.get("entropy").and_then(|it| Some(it.span().with(entropy(reader, it)?)));
    let clock = record.get("clock").and_then(|field| {
        let clocks = [("system", Clock::System), ("virtual", Clock::Virtual)];
        Some(field.span().with(reader.choice(field, &clocks)?))
    });
    if let (Some(entropy), Some(clock)) = (&entropy, &clock) {
        let clash = match (entropy.value, clock.value) {
            (Entropy::Ambient, Clock::Virtual) => Some((Code::AMBIENT_VIRTUAL, "system")),
            (Entropy::None | Entropy::Seeded(_), Clock::System) => {
                Some((Code::SEEDED_SYSTEM, "virtual"))
            }
            _ => None,
        };
        if let Some((code, fitting)) = clash {
            let message = "of `entropy` and `clock`, one repeats from run to run and one does not";
            reader.found.report(code, clock.span, message, format!("write `clock: {fitting}`"));
        }
    }
    Some((entropy, clock))
}

fn entropy(reader: &mut Reader<'_>, field: Field<'_>) -> Option<Entropy> {
    if !matches!(field.node.kind, Kind::Map(_)) {
        return reader.choice(field, &[("ambient", Entropy::Ambient), ("none", Entropy::None)]);
    }
    let record = reader.record(field, &["seeded"])?;
    let seed = reader.require(record, "seeded")?;
    reader.count(seed, 0).map(Entropy::Seeded)
}
