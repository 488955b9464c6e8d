//! A task's fields, other than its verb and its handling of failure.

use super::{check_name, failure, named, verb};
use crate::code::Code;
use crate::diagnostic::Spanned;
use crate::expr::{Data, Expr, OPENER, Selector, Template};
use crate::graph::OBSERVED_FIELDS;
use crate::jq;
use crate::suggest::quoted;
use crate::syntax::{Condition, ForEach, Law, Lift, Task, Verb, When};
use crate::types::Type;
use crate::yaml::{Field, Kind, Reader, Refusal};

const KEYS: [&str; 15] = [
    "exec", "invoke", "infer", "agent", "with", "after", "when", "for_each", "group", "timeout",
    "retry", "on_error", "extract", "returns", "lift",
];

const RETIRED: [Refusal; 8] = [
    ("id", Code::TASK_ID_FIELD, "remove it: a task's key is its id"),
    ("depends_on", Code::DEPENDS_ON, "read the task in `with:`, or write `after: {TASK: success}`"),
    ("output", Code::UNKNOWN_KEY, "write `extract`"),
    ("on_finally", Code::UNKNOWN_KEY, "make it a task of its own, with `after: {TASK: unwind}`"),
    ("declassify", Code::UNKNOWN_KEY, "write `lift: [{law: taint, from: NAME, because: REASON}]`"),
    ("inert", Code::UNKNOWN_KEY, "write `lift: [{law: data-as-code, because: REASON}]`"),
    ("max_parallel", Code::UNKNOWN_KEY, "move it under `for_each:`"),
    ("fail_fast", Code::UNKNOWN_KEY, "move it under `for_each:`"),
];

const CONDITIONS: [(&str, Condition); 5] = [
    ("success", Condition::Success),
    ("failure", Condition::Failure),
    ("skipped", Condition::Skipped),
    ("terminal", Condition::Terminal),
    ("unwind", Condition::Unwind),
];

pub(super) fn read(reader: &mut Reader<'_>, field: Field<'_>) -> Task {
    check_name(&mut reader.under(Code::TASK_ID), field.name, field.key, '_', "a task");
    let is_empty = matches!(field.node.kind, Kind::Null);
    let is_record = is_empty || reader.record_refusing(field, &KEYS, &RETIRED).is_some();
    let verb = is_record.then(|| verb::read(reader, field)).flatten();
    let verb = verb.unwrap_or(field.key.with(Verb::Invalid));
    let get = |key| field.node.get(key);
    let after = reader.map(get("after")).into_iter().filter_map(|edge| {
        let condition = reader.under(Code::UNKNOWN_CONDITION).choice(edge, &CONDITIONS)?;
        Some((edge.key.with(edge.name.to_owned()), condition))
    });
    let after = after.collect();
    let lifts = get("lift").map(|lifts| reader.filled_list(lifts)).unwrap_or_default();
    Task {
        id: field.key.with(field.name.to_owned()),
        verb_span: verb.span,
        verb: verb.value,
        with: named(reader, get("with"), |reader, entry| Data::read(entry.node, reader.found)),
        after,
        when: get("when").and_then(|field| Some(field.span().with(when(reader, field)?))),
        for_each: get("for_each").map(|field| for_each(reader, field)),
        group: get("group")
            .and_then(|group| reader.text(group))
            .inspect(|group| check_name(reader, group, group.span, '_', "a group")),
        timeout: get("timeout").and_then(|field| failure::timeout(reader, field)),
        retry: get("retry").and_then(|field| Some(field.key.with(failure::retry(reader, field)?))),
        on_error: get("on_error").and_then(|field| failure::on_error(reader, field)),
        extract: named(reader, get("extract"), extract),
        returns: get("returns").map(|field| field.key.with(Type::read(field, reader.found))),
        lift: lifts.into_iter().filter_map(|field| lift(reader, field)).collect(),
        definition: field.node.to_json(),
    }
}

fn when(reader: &mut Reader<'_>, field: Field<'_>) -> Option<When> {
    let text = match &field.node.kind {
        Kind::Bool(truth) => return Some(When::Literal(*truth)),
        // A block scalar ends in a line break.
        Kind::Text(text) => text.trim(),
        _ => return reader.mismatch(field, "`true`, `false` or a `${{ }}` condition"),
    };
    let template = Template::parse(text, field.node.source, field.node.span, reader.found);
    let problem = match template.sole() {
        Some(expr) if is_condition(expr) => None,
        Some(_) => Some(("`when` holds a value, not a condition", "compare it, as in `x == true`")),
        None => Some(("`when` is not one expression", "put the whole condition in one `${{ }}`")),
    };
    if let Some((message, remedy)) = problem {
        reader.found.report(Code::BAD_EXPRESSION, field.span(), message, remedy);
    }
    Some(When::Expression(template))
}

fn is_condition(expr: &Expr) -> bool {
    match expr {
        Expr::Literal(value) => value.is_boolean(),
        Expr::List(_) => false,
        Expr::Path(_, selectors) | Expr::Select(_, selectors) => {
            !matches!(selectors.last(), None | Some(Selector::Member(_) | Selector::Index(_)))
        }
        _ => true,
    }
}

/// A loop that cannot be read is still a loop, so that its uses of `item` are not reported too.
fn for_each(reader: &mut Reader<'_>, field: Field<'_>) -> ForEach {
    let get = |key| field.node.get(key);
    let items = if matches!(field.node.kind, Kind::Map(_)) {
        let record = reader.record(field, &["items", "max_parallel", "max_items", "fail_fast"]);
        record.and_then(|record| reader.require(record, "items"))
    } else {
        reader.refuse(
            field.span(),
            "`for_each` has no short form",
            "write `for_each: {items: ...}`",
        )
    };
    let data = Data::read(items.unwrap_or(field).node, reader.found);
    if let Some(items) = items.filter(|_| data.as_list().is_none() && data.sole().is_none()) {
        reader.mismatch::<()>(items, "a list, or one `${{ }}` that gives a list");
    }
    ForEach {
        items: data,
        max_parallel: get("max_parallel").and_then(|most| reader.count(most, 1)),
        max_items: get("max_items").and_then(|most| reader.count(most, 1)),
        fail_fast: get("fail_fast").and_then(|it| reader.boolean(it)).unwrap_or(true),
    }
}

fn extract(reader: &mut Reader<'_>, field: Field<'_>) -> Spanned<String> {
    if ["output", "error"].contains(&field.name) || OBSERVED_FIELDS.contains(&field.name) {
        let message = format!("every task has a field `{}` already", field.name);
        reader.found.report(Code::RESERVED_EXTRACT, field.key, message, "choose another name");
    }
    let Some(program) = reader.text(field) else { return Spanned::default() };
    if program.contains(OPENER) {
        let message = "an `extract` program cannot hold `${{ }}`";
        reader.found.report(Code::BAD_EXPRESSION, program.span, message, "use a `nika:jq` task");
    } else if let Err(error) = jq::compile(&program) {
        for code in [Code::BAD_EXPRESSION, Code::JQ_FAILED] {
            reader.found.report(code, program.span, error.to_string(), "correct the jq program");
        }
    }
    program
}

fn lift(reader: &mut Reader<'_>, field: Field<'_>) -> Option<Spanned<Lift>> {
    let record = reader.record(field, &["law", "from", "because"])?;
    let because = reader.require(record, "because").and_then(|because| reader.text(because));
    if let Some(because) = because.as_ref().filter(|because| because.trim().is_empty()) {
        reader.refuse::<()>(because.span, "the lift gives no reason", "say why it is safe");
    }
    let law = reader.require(record, "law")?;
    let is_taint = reader.choice(law, &[("taint", true), ("data-as-code", false)])?;
    let law = if is_taint {
        let from = reader.require(record, "from").and_then(|from| reader.text(from))?;
        if !is_dotted_name(&from) {
            let message = format!("{} is not a dotted name", quoted(&from));
            return reader.refuse(from.span, message, "name one value, such as `inputs.path`");
        }
        Law::Taint { from: from.value }
    } else if let Some(from) = record.get("from") {
        return reader.refuse(from.key, "only `law: taint` takes `from`", "remove it");
    } else {
        Law::DataAsCode
    };
    Some(field.span().with(Lift { law, because: because?.value }))
}

fn is_dotted_name(text: &str) -> bool {
    let is_name = |name: &str| {
        name.starts_with(|first: char| !first.is_ascii_digit())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    };
    text.contains('.') && text.split('.').all(is_name)
}
