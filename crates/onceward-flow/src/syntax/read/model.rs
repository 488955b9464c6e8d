//! The verbs that call a model: `infer` and `agent`.

use serde_json::Value;

use super::{is_computed, template, verb};
use crate::code::Code;
use crate::diagnostic::Spanned;
use crate::expr::{Data, OPENER, Template};
use crate::suggest::{choose, quoted};
use crate::syntax::{Agent, Image, Infer, Thinking};
use crate::types::schema_problem;
use crate::yaml::{Field, Kind, Reader, Record};

const PROVIDERS: [&str; 17] = [
    "anthropic",
    "openai",
    "ollama",
    "mock",
    "mistral",
    "gemini",
    "deepseek",
    "xai",
    "groq",
    "openrouter",
    "huggingface",
    "nvidia",
    "moonshot",
    "lmstudio",
    "llamacpp",
    "localai",
    "vllm",
];

pub(super) fn infer(reader: &mut Reader<'_>, field: Field<'_>) -> Option<Infer> {
    let keys =
        ["prompt", "system", "model", "temperature", "max_tokens", "schema", "thinking", "vision"];
    let record = reader.record(field, &keys)?;
    let images = record.get("vision").map(|images| reader.list(images)).unwrap_or_default();
    Some(Infer {
        prompt: prompt(reader, record),
        system: record.get("system").and_then(|system| prose(reader, system)),
        model: record.get("model").and_then(|model| name(reader, model)),
        temperature: record.get("temperature").and_then(|it| temperature(reader, it)),
        max_tokens: record.get("max_tokens").and_then(|it| limit(reader, it)),
        schema: record.get("schema").and_then(|it| schema(reader, it)),
        thinking: record.get("thinking").and_then(|it| thinking(reader, it)),
        vision: images.into_iter().filter_map(|it| image(reader, it)).collect(),
    })
}

pub(super) fn agent(reader: &mut Reader<'_>, field: Field<'_>) -> Option<Agent> {
    let keys = [
        "prompt",
        "system",
        "model",
        "tools",
        "skills",
        "max_turns",
        "max_tokens_total",
        "temperature",
        "schema",
    ];
    let later =
        ("images", Code::UNKNOWN_KEY, "use `infer.vision`: Onceward's agents take no images");
    let record = reader.record_refusing(field, &keys, &[later])?;
    let [tools, skills] = ["tools", "skills"]
        .map(|key| record.get(key).map(|it| reader.texts(it)).unwrap_or_default());
    Some(Agent {
        prompt: prompt(reader, record),
        system: record.get("system").and_then(|system| prose(reader, system)),
        model: record.get("model").and_then(|model| name(reader, model)),
        tools: tools.into_iter().filter_map(|glob| tool_glob(reader, glob)).collect(),
        skills: skills.into_iter().filter_map(|path| skill(reader, path)).collect(),
        max_turns: record.get("max_turns").and_then(|it| limit(reader, it)),
        max_tokens_total: record.get("max_tokens_total").and_then(|it| limit(reader, it)),
        temperature: record.get("temperature").and_then(|it| temperature(reader, it)),
        schema: record.get("schema").and_then(|it| schema(reader, it)),
    })
}

pub(super) fn name(reader: &mut Reader<'_>, field: Field<'_>) -> Option<Template> {
    let model = template(reader, field)?;
    let Some(literal) = model.literal() else { return Some(model) };
    let (message, remedy) = match literal.split_once('/').filter(|(_, name)| !name.is_empty()) {
        Some((provider, _)) if PROVIDERS.contains(&provider) => return Some(model),
        Some((provider, _)) => {
            (format!("there is no provider {}", quoted(provider)), choose(provider, &PROVIDERS))
        }
        None => (
            format!("{} is not a provider and a model", quoted(literal)),
            "write `PROVIDER/NAME`, such as `mock/echo`".to_owned(),
        ),
    };
    reader.under(Code::UNKNOWN_PROVIDER).refuse(field.span(), message, remedy)
}

fn prompt(reader: &mut Reader<'_>, verb: Record<'_>) -> Template {
    let field = reader.under(Code::MISSING_FIELD).require(verb, "prompt");
    field.and_then(|field| prose(reader, field)).unwrap_or_default()
}

fn prose(reader: &mut Reader<'_>, field: Field<'_>) -> Option<Template> {
    inline(reader, field, "load it with a `nika:read` task, and pass the text through `with`")?;
    template(reader, field)
}

/// Later versions of the format allow `{file: PATH}`.
fn inline(reader: &mut Reader<'_>, field: Field<'_>, remedy: &str) -> Option<()> {
    let Some(file) = field.node.get("file") else { return Some(()) };
    reader.refuse(
        file.key,
        format!("Onceward does not read `{}` from a `file`", field.name),
        remedy,
    )
}

fn schema(reader: &mut Reader<'_>, field: Field<'_>) -> Option<Spanned<Value>> {
    if !matches!(field.node.kind, Kind::Map(_)) {
        return reader.mismatch(field, "a map");
    }
    inline(reader, field, "write the schema here")?;
    let schema = field.node.to_json();
    let Some(problem) = schema_problem(&schema) else { return Some(field.key.with(schema)) };
    let remedy = "write JSON Schema 2020-12 that refers to no other document, or use `returns`";
    reader.refuse(field.key, format!("the schema is not valid: {problem}"), remedy)
}

fn limit(reader: &mut Reader<'_>, field: Field<'_>) -> Option<Data> {
    if !is_computed(field) {
        reader.count::<u32>(field, 1)?;
    }
    Some(Data::read(field.node, reader.found))
}

fn temperature(reader: &mut Reader<'_>, field: Field<'_>) -> Option<Data> {
    match &field.node.kind {
        Kind::Number(number) if !number.as_f64().is_some_and(|it| (0.0..=2.0).contains(&it)) => {
            reader.refuse(field.span(), format!("`temperature` cannot be {number}"), "use 0 to 2")
        }
        Kind::Number(_) => Some(Data::read(field.node, reader.found)),
        _ if is_computed(field) => Some(Data::read(field.node, reader.found)),
        _ => reader.mismatch(field, "a number from 0 to 2"),
    }
}

fn thinking(reader: &mut Reader<'_>, field: Field<'_>) -> Option<Thinking> {
    let record = reader.record(field, &["enabled", "budget_tokens"])?;
    let budget_tokens = record.get("budget_tokens").and_then(|it| reader.count(it, 0));
    let enabled = record.get("enabled").and_then(|it| reader.boolean(it));
    Some(Thinking { enabled: enabled.unwrap_or(budget_tokens.is_some()), budget_tokens })
}

fn image(reader: &mut Reader<'_>, field: Field<'_>) -> Option<Image> {
    let record = reader.record(field, &["source", "path", "url"])?;
    let place = reader.either(record, ["path", "url"])?;
    if let Some(source) = record.get("source") {
        let needed = reader.choice(source, &[("file", "path"), ("url", "url")])?;
        reader.require(record, needed)?;
    }
    template(reader, place).map(if place.name == "path" { Image::File } else { Image::Url })
}

fn tool_glob(reader: &mut Reader<'_>, glob: Spanned<String>) -> Option<Spanned<String>> {
    if glob.contains(OPENER) {
        return reader.refuse(glob.span, "an agent's tools cannot be computed", "list them");
    }
    if !glob.contains('*') {
        verb::tool(reader, glob.trim_start_matches('!'), glob.span)?;
    }
    Some(glob)
}

fn skill(reader: &mut Reader<'_>, path: Spanned<String>) -> Option<Spanned<String>> {
    if !path.contains(OPENER) && !path.contains(['*', '?', '[']) {
        return Some(path);
    }
    let message = "a skill's path cannot be computed, or be a glob";
    reader.under(Code::SKILL_PATH).refuse(path.span, message, "name each file")
}
