//! Which verb a task has; `exec` and `invoke`.

use super::{model, named, template};
use crate::builtin::Builtin;
use crate::code::Code;
use crate::diagnostic::{Span, Spanned};
use crate::expr::{Data, OPENER};
use crate::suggest::{nearest, quoted};
use crate::syntax::{Capture, Decode, Exec, Invoke, Program, Target, Tool, Verb};
use crate::yaml::{Field, Kind, Reader, Record};

const CAPTURES: [(&str, Capture); 4] = [
    ("stdout", Capture::Stdout),
    ("stderr", Capture::Stderr),
    ("combined", Capture::Combined),
    ("structured", Capture::Structured),
];

const DECODERS: [(&str, Decode); 4] = [
    ("text", Decode::Text),
    ("json", Decode::Json),
    ("jsonl", Decode::Jsonl),
    ("bytes", Decode::Bytes),
];

pub(super) fn read(reader: &mut Reader<'_>, task: Field<'_>) -> Option<Spanned<Verb>> {
    let mut written =
        ["exec", "invoke", "infer", "agent"].into_iter().flat_map(|v| task.node.get(v));
    let Some(first) = written.next() else {
        let message = format!("the task {} has no verb", quoted(task.name));
        let remedy = "add one of `exec`, `invoke`, `infer` and `agent`";
        return reader.under(Code::NO_VERB).refuse(task.key, message, remedy);
    };
    for other in written {
        let message = format!("the task has both `{}` and `{}`", first.name, other.name);
        reader.found.report(Code::SEVERAL_VERBS, other.key, message, "give each verb its own task");
    }
    let verb = match first.name {
        "exec" => exec(reader, first).map(Verb::Exec),
        "invoke" => invoke(reader, first).map(Verb::Invoke),
        "infer" => model::infer(reader, first).map(Verb::Infer),
        _ => model::agent(reader, first).map(Verb::Agent),
    };
    verb.map(|verb| first.key.with(verb))
}

/// One of two keys, of which a verb needs exactly one.
fn mandatory<'a>(reader: &mut Reader<'_>, verb: Record<'a>, keys: [&str; 2]) -> Option<Field<'a>> {
    let has_any = keys.iter().any(|key| verb.get(key).is_some());
    reader.under(if has_any { Code::WRONG_SHAPE } else { Code::MISSING_FIELD }).either(verb, keys)
}

fn exec(reader: &mut Reader<'_>, field: Field<'_>) -> Option<Exec> {
    let keys = ["command", "shell", "cwd", "env", "stdin", "capture", "decode"];
    let record = reader.record(field, &keys)?;
    let capture = record.get("capture").and_then(|it| reader.choice(it, &CAPTURES));
    if let (Some(Capture::Structured), Some(decode)) = (capture, record.get("decode")) {
        let message = "`decode` does not apply to `capture: structured`";
        reader.found.report(Code::DECODE_STRUCTURED, decode.key, message, "remove one of them");
    }
    let program =
        mandatory(reader, record, ["command", "shell"]).and_then(|it| program(reader, it));
    Some(Exec {
        program: program.unwrap_or(Program::Command(Vec::new())),
        cwd: record.get("cwd").and_then(|cwd| template(reader, cwd)),
        env: named(reader, record.get("env"), |reader, it| {
            template(reader, it).unwrap_or_default()
        }),
        stdin: record.get("stdin").and_then(|stdin| template(reader, stdin)),
        capture: capture.unwrap_or_default(),
        decode: record
            .get("decode")
            .and_then(|it| reader.choice(it, &DECODERS))
            .unwrap_or_default(),
    })
}

fn program(reader: &mut Reader<'_>, field: Field<'_>) -> Option<Program> {
    match (field.name, &field.node.kind) {
        ("shell", Kind::Text(line)) if line.is_empty() => {
            reader.refuse(field.span(), "`shell` is empty", "write the line to run")
        }
        ("shell", _) => template(reader, field).map(Program::Shell),
        (_, Kind::Text(_)) => {
            let remedy = "list the words, as in `[git, status]`, or use `shell:` for a shell line";
            reader.refuse(field.span(), "`command` cannot be a string", remedy)
        }
        _ => {
            let words = reader.filled_list(field).into_iter();
            Some(Program::Command(words.filter_map(|word| template(reader, word)).collect()))
        }
    }
}

fn invoke(reader: &mut Reader<'_>, field: Field<'_>) -> Option<Invoke> {
    let record = reader.record(field, &["tool", "workflow", "args"])?;
    let target = mandatory(reader, record, ["tool", "workflow"]).and_then(|field| {
        let (text, span) = (reader.str(field)?, field.span());
        Some(span.with(match field.name {
            "tool" => Target::Tool(tool(reader, text, span)?),
            _ => child(reader, text, span)?,
        }))
    });
    Some(Invoke {
        target: target.unwrap_or(field.key.with(Target::Invalid)),
        args: named(reader, record.get("args"), |reader, arg| {
            arg.key.with(Data::read(arg.node, reader.found))
        }),
    })
}

pub(super) fn tool(reader: &mut Reader<'_>, id: &str, span: Span) -> Option<Tool> {
    if let Some(tool) = Tool::parse(id) {
        return Some(tool);
    }
    let name = id.strip_prefix("nika:");
    let names = Builtin::ALL.iter().map(|builtin| builtin.id().trim_start_matches("nika:"));
    let remedy = match nearest(name.unwrap_or(id), names) {
        Some(near) => format!("write `nika:{near}`"),
        None => {
            "name a builtin, such as `nika:read`, or an MCP tool as `mcp:SERVER/TOOL`".to_owned()
        }
    };
    let code = if name.is_some() { Code::UNKNOWN_TOOL } else { Code::WRONG_SHAPE };
    reader.under(code).refuse(span, format!("there is no tool {}", quoted(id)), remedy)
}

fn child(reader: &mut Reader<'_>, path: &str, span: Span) -> Option<Target> {
    let (message, remedy) = if path.contains(OPENER) {
        ("a child workflow's path cannot be computed", "write one task for each child, with `when`")
    } else if path.starts_with("registry:") {
        (
            "a child workflow cannot come from a registry",
            "copy it beside this file, and give its path",
        )
    } else {
        return Some(Target::Workflow(path.to_owned()));
    };
    reader.under(Code::CHILD_TARGET).refuse(span, message, remedy)
}
