//! The Chat Completions format.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::conversation::members;
use super::provider::Quirks;
use super::{Ending, Image, Reply, Request, Thinking, Tool, ToolCall, ToolResult, Usage};

pub(super) fn encode(model: &str, quirks: Quirks, request: &Request) -> Value {
    let system = request.instructions().map(|text| json!({ "role": "system", "content": text }));
    let mut messages: Vec<_> = system.into_iter().chain([question(request)]).collect();
    for turn in &request.turns {
        messages.push(turn.reply.verbatim.clone());
        messages.extend(turn.results.iter().map(result));
    }
    let format = request.enforced_schema().map(|schema| match quirks.takes_schema {
        true => {
            json!({ "type": "json_schema", "json_schema": { "name": "answer", "schema": schema } })
        }
        false => json!({ "type": "json_object" }),
    });
    members([
        ("model", Some(model.into())),
        ("messages", Some(messages.into())),
        ("tools", (!request.tools.is_empty()).then(|| request.tools.iter().map(tool).collect())),
        ("temperature", request.temperature.map(Into::into)),
        (quirks.token_limit, request.max_tokens.map(Into::into)),
        ("response_format", format),
        ("reasoning_effort", request.thinking.map(|thinking| effort(thinking).into())),
    ])
}

fn question(Request { prompt, images, .. }: &Request) -> Value {
    if images.is_empty() {
        return json!({ "role": "user", "content": prompt });
    }
    let images = images.iter().map(|image| {
        let url = match image {
            Image::Inline { media_type, base64 } => &format!("data:{media_type};base64,{base64}"),
            Image::Url(url) => url,
        };
        json!({ "type": "image_url", "image_url": { "url": url } })
    });
    let content: Value =
        [json!({ "type": "text", "text": prompt })].into_iter().chain(images).collect();
    json!({ "role": "user", "content": content })
}

fn tool(Tool { name, description, schema }: &Tool) -> Value {
    let function = json!({ "name": name, "description": description, "parameters": schema });
    json!({ "type": "function", "function": function })
}

fn result(ToolResult { call_id, text, .. }: &ToolResult) -> Value {
    json!({ "role": "tool", "tool_call_id": call_id, "content": text })
}

/// The format has no budget, only levels.
fn effort(thinking: Thinking) -> &'static str {
    match thinking.budget_tokens {
        Some(..=2048) => "low",
        Some(2049..=16_384) | None => "medium",
        Some(_) => "high",
    }
}

#[derive(Deserialize)]
struct Completion {
    choices: Vec<Choice>,
    usage: Option<Tokens>,
}

#[derive(Deserialize)]
struct Choice {
    message: Map<String, Value>,
    finish_reason: Option<String>,
}

#[derive(Deserialize)]
struct Tokens {
    prompt_tokens: Option<u64>,
    completion_tokens: Option<u64>,
}

#[derive(Deserialize)]
struct Call {
    #[serde(default)]
    id: String,
    function: Function,
}

#[derive(Deserialize)]
struct Function {
    name: String,
    #[serde(default)]
    arguments: Value,
}

pub(super) fn decode(reply: Value) -> Result<Reply, String> {
    let Completion { choices, usage } =
        serde_json::from_value(reply).map_err(|it| it.to_string())?;
    let Choice { mut message, finish_reason } =
        choices.into_iter().next().ok_or("it has no choice")?;
    // Some providers refuse to take back the empty members that they sent.
    message.retain(|name, value| name == "content" || !(value.is_null() || *value == json!([])));
    message.insert("role".into(), "assistant".into());

    let calls = message.get("tool_calls").map(Vec::<Call>::deserialize).transpose();
    let calls = calls.map_err(|error| error.to_string())?.unwrap_or_default();
    let refusal = message.get("refusal").filter(|refusal| *refusal != "");
    let ending = match finish_reason.as_deref() {
        _ if refusal.is_some() => Ending::Declined,
        Some("content_filter") => Ending::Declined,
        Some("length" | "model_length") => Ending::OutOfTokens,
        _ => Ending::Finished,
    };
    let usage = usage.and_then(|tokens| {
        Some(Usage {
            input_tokens: tokens.prompt_tokens?,
            output_tokens: tokens.completion_tokens?,
        })
    });
    Ok(Reply {
        text: refusal.or(message.get("content")).map(text).unwrap_or_default(),
        calls: calls.into_iter().map(call).collect(),
        ending,
        usage,
        verbatim: message.into(),
    })
}

/// Mistral's reasoning models answer in parts.
fn text(content: &Value) -> String {
    match content {
        Value::String(text) => text.clone(),
        Value::Array(parts) => parts.iter().filter_map(|part| part.get("text")?.as_str()).collect(),
        _ => String::new(),
    }
}

fn call(Call { id, function: Function { name, arguments } }: Call) -> ToolCall {
    let arguments = match arguments {
        Value::String(text) if !text.trim().is_empty() => serde_json::from_str(&text).ok(),
        Value::String(_) | Value::Null => Some(Map::new()),
        other => serde_json::from_value(other).ok(),
    };
    ToolCall { id, name, arguments }
}
