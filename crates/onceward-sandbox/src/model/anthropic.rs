//! Anthropic's Messages format.

use serde::Deserialize;
use serde_json::{Value, json};

use super::conversation::members;
use super::{Ending, Image, Reply, Request, Tool, ToolCall, ToolResult, Usage};

/// The format demands a limit. This much is left for the answer, after any thinking.
const ANSWER_TOKENS: u64 = 8192;

pub(super) fn encode(model: &str, request: &Request) -> Value {
    let prompt = json!({ "type": "text", "text": request.prompt });
    let question: Value = request.images.iter().map(image).chain([prompt]).collect();
    let mut messages = vec![json!({ "role": "user", "content": question })];
    for turn in &request.turns {
        let results: Value = turn.results.iter().map(result).collect();
        messages.push(json!({ "role": "assistant", "content": turn.reply.verbatim }));
        messages.push(json!({ "role": "user", "content": results }));
    }
    let budget = request.thinking.and_then(|thinking| thinking.budget_tokens);
    let thinking = request.thinking.map(|_| match budget {
        Some(budget) => json!({ "type": "enabled", "budget_tokens": budget }),
        None => json!({ "type": "adaptive" }),
    });
    let max_tokens =
        request.max_tokens.unwrap_or(ANSWER_TOKENS.saturating_add(budget.unwrap_or(0)));
    let output = (request.enforced_schema().filter(|schema| is_enforceable(schema)))
        .map(|schema| json!({ "format": { "type": "json_schema", "schema": schema } }));
    members([
        ("model", Some(model.into())),
        ("max_tokens", Some(max_tokens.into())),
        ("system", request.instructions().map(Into::into)),
        ("messages", Some(messages.into())),
        ("tools", (!request.tools.is_empty()).then(|| request.tools.iter().map(tool).collect())),
        ("temperature", request.temperature.map(Into::into)),
        ("thinking", thinking),
        ("output_config", output),
    ])
}

/// The API refuses a schema with an open object, a bound, or most other keywords.
fn is_enforceable(schema: &Value) -> bool {
    let Some(keywords) = schema.as_object() else { return false };
    let kind = keywords.get("type");
    let is_whole = match kind.and_then(Value::as_str) {
        Some("object") => keywords.contains_key("additionalProperties"),
        Some(_) => true,
        None => kind.is_none() && ["anyOf", "enum"].iter().any(|name| keywords.contains_key(*name)),
    };
    is_whole
        && keywords.iter().all(|(keyword, value)| match (keyword.as_str(), value) {
            ("type" | "required" | "title" | "description", _) => true,
            ("additionalProperties", value) => *value == false,
            ("enum", Value::Array(values)) => values.iter().all(Value::is_string),
            ("properties", Value::Object(schemas)) => schemas.values().all(is_enforceable),
            ("anyOf", Value::Array(schemas)) => schemas.iter().all(is_enforceable),
            ("items", schema) => is_enforceable(schema),
            _ => false,
        })
}

fn image(image: &Image) -> Value {
    let source = match image {
        Image::Inline { media_type, base64 } => {
            json!({ "type": "base64", "media_type": media_type, "data": base64 })
        }
        Image::Url(url) => json!({ "type": "url", "url": url }),
    };
    json!({ "type": "image", "source": source })
}

fn tool(Tool { name, description, schema }: &Tool) -> Value {
    json!({ "name": name, "description": description, "input_schema": schema })
}

fn result(ToolResult { call_id, text, is_error }: &ToolResult) -> Value {
    json!({ "type": "tool_result", "tool_use_id": call_id, "content": text, "is_error": is_error })
}

#[derive(Deserialize)]
struct Message {
    content: Value,
    stop_reason: Option<String>,
    usage: Option<Tokens>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block {
    Text {
        text: String,
    },
    ToolUse {
        id: String,
        name: String,
        input: Value,
    },
    #[serde(other)]
    Other,
}

/// Cached input is counted apart from the rest.
#[derive(Deserialize)]
struct Tokens {
    input_tokens: u64,
    cache_creation_input_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    output_tokens: u64,
}

pub(super) fn decode(reply: Value) -> Result<Reply, String> {
    let Message { content, stop_reason, usage } =
        serde_json::from_value(reply).map_err(|error| error.to_string())?;
    let (mut text, mut calls) = (String::new(), Vec::new());
    for block in Vec::<Block>::deserialize(&content).map_err(|error| error.to_string())? {
        match block {
            Block::Text { text: more } => text.push_str(&more),
            Block::ToolUse { id, name, input } => {
                calls.push(ToolCall { id, name, arguments: serde_json::from_value(input).ok() });
            }
            Block::Other => {}
        }
    }
    let ending = match stop_reason.as_deref() {
        Some("refusal") => Ending::Declined,
        Some("max_tokens" | "model_context_window_exceeded") => Ending::OutOfTokens,
        _ => Ending::Finished,
    };
    let usage = usage.map(|tokens| {
        let cached = [tokens.cache_creation_input_tokens, tokens.cache_read_input_tokens];
        let input_tokens =
            cached.into_iter().flatten().fold(tokens.input_tokens, u64::saturating_add);
        Usage { input_tokens, output_tokens: tokens.output_tokens }
    });
    Ok(Reply { text, calls, ending, usage, verbatim: content })
}
