//! What a signature cannot say: how one argument depends on another.

use serde_json::Value;

use super::arguments::Call;
use super::is_event_name;
use crate::code::Code;
use crate::expr::{Data, Root};
use crate::suggest::quoted;
use crate::types::schema_problem;

pub(super) fn agent_only(call: &mut Call<'_>, code: Code) {
    let message = format!("only an agent can call `{}`", call.builtin.id());
    call.found.report(code, call.invoke.target.span, message, "list it in an agent's `tools`");
}

pub(super) fn convert(call: &mut Call<'_>) {
    if call.text("from").is_some() && call.text("from") == call.text("to") {
        call.refuse("to", "has the same format as `from` and as `to`", "change one of them");
    }
}

pub(super) fn date(call: &mut Call<'_>) {
    let Some(op) = call.text("op") else { return };
    let needed: &[&str] = match op {
        "add" | "subtract" => &["base", "duration"],
        "format" => &["input", "format"],
        "parse" => &["input"],
        "diff" => &["start", "end"],
        _ => &[],
    };
    call.require(needed, &format!(" for `op: {op}`"));
}

pub(super) fn edit(call: &mut Call<'_>) {
    if call.text("find") == Some("") {
        call.refuse("find", "cannot find the empty string", "give the text to replace");
    }
}

pub(super) fn emit(call: &mut Call<'_>) {
    let Some(name) = call.text("event_type") else { return };
    if !is_event_name(name) {
        let remedy = "start with a letter, and use only a-z, 0-9, `_`, `.` and `-`";
        call.refuse("event_type", &format!("cannot name an event {}", quoted(name)), remedy);
    }
}

pub(super) fn grep(call: &mut Call<'_>) {
    // Compiling can be slow, and the smallest limit stops it as soon as the syntax has passed.
    let compile = |pattern| regex::RegexBuilder::new(pattern).size_limit(0).build();
    if let Some(Err(regex::Error::Syntax(why))) = call.text("pattern").map(compile) {
        let why = why.rsplit("error: ").next().unwrap_or_default();
        let remedy = "write RE2 syntax, which has no look-around and no back-references";
        call.refuse("pattern", &format!("cannot read its pattern: {why}"), remedy);
    }
}

pub(super) fn hash(call: &mut Call<'_>) {
    if call
        .arg("key")
        .is_some_and(|key| key.sole().and_then(|it| it.as_name_in(Root::Secrets)).is_none())
    {
        // At the tool, not at the key: the excerpt is to show as little of a key as it can.
        let remedy = "declare the key under `secrets:`, and write `${{ secrets.NAME }}`";
        call.refuse_at(call.invoke.target.span, "takes its `key` only from a secret", remedy);
    }
    let Some(op) = call.text_or("op", "hash") else { return };
    let (needed, foreign): (&[&str], &[&str]) = match op {
        "hash" => (&[], &["key", "public_key", "signature"]),
        "sign" => (&["key"], &["algo", "public_key", "signature"]),
        "verify" => (&["public_key", "signature"], &["algo", "key"]),
        _ => return,
    };
    let when = format!(" for `op: {op}`");
    call.require(needed, &when);
    call.forbid(foreign, &when);
}

pub(super) fn notify(call: &mut Call<'_>) {
    if call.text_or("channel", "webhook") == Some("webhook") {
        call.require(&["target"], " for a webhook");
    }
}

pub(super) fn prompt(call: &mut Call<'_>) {
    match call.text_or("mode", "confirm") {
        Some("confirm") => confirmation(call),
        Some("choice") => choice(call),
        _ => {}
    }
}

fn confirmation(call: &mut Call<'_>) {
    let default = call.arg("default").and_then(Data::literal);
    if default.is_some_and(|it| !it.is_boolean() && !it.is_null()) {
        let remedy = "write `true` or `false`, or ask in another `mode`";
        call.refuse("default", "needs a boolean as the default of a confirmation", remedy);
    }
}

fn choice(call: &mut Call<'_>) {
    call.require(&["choices"], " for `mode: choice`");
    let [choices, default] = ["choices", "default"].map(|it| call.arg(it).and_then(Data::literal));
    match (choices, default) {
        (Some(Value::Array(choices)), _) if choices.is_empty() => {
            call.refuse("choices", "has nothing to choose from", "list the choices");
        }
        (Some(Value::Array(choices)), Some(default)) if !choices.contains(&default) => {
            call.refuse("default", "has a default that is not a choice", "use one of `choices`");
        }
        _ => {}
    }
}

pub(super) fn validate(call: &mut Call<'_>) {
    if let Some(schema) = call.invoke.args.get("schema")
        && let Some(problem) = schema.literal().as_ref().and_then(schema_problem)
    {
        let message = format!("the schema is not valid: {problem}");
        let remedy = "write JSON Schema that refers to no other document";
        call.found.report(Code::VALIDATE_SCHEMA, schema.span, message, remedy);
    }
}

pub(super) fn wait(call: &mut Call<'_>) {
    match call.at_most_one(&["duration", "until"]) {
        None => call.refuse("duration", "needs `duration` or `until`", "add one of them to `args`"),
        Some("duration") => call.forbid(&["timeout"], " without `until`"),
        Some(_) => {}
    }
}
