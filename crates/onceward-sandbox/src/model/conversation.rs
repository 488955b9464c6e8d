//! What is said to a model and by it, in no provider's terms.

use serde_json::{Map, Value};

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// `<provider>/<name>`.
    pub model: String,
    pub system: Option<String>,
    pub prompt: String,
    pub images: Vec<Image>,
    /// What has followed the prompt.
    pub turns: Vec<Turn>,
    pub tools: Vec<Tool>,
    pub temperature: Option<f64>,
    pub max_tokens: Option<u64>,
    /// A JSON Schema for the final answer. The model is asked to keep to it; nothing here checks.
    pub schema: Option<Value>,
    pub thinking: Option<Thinking>,
}

#[derive(Clone, Debug)]
pub enum Image {
    Inline {
        media_type: &'static str,
        base64: String,
    },
    /// For the provider to fetch.
    Url(String),
}

#[derive(Clone, Copy, Debug)]
pub struct Thinking {
    pub budget_tokens: Option<u64>,
}

#[derive(Clone, Debug)]
pub struct Tool {
    /// At most 64 of `A-Z a-z 0-9 _ -`.
    pub name: String,
    pub description: String,
    pub schema: Value,
}

/// A reply that called tools, and what they gave.
#[derive(Clone, Debug)]
pub struct Turn {
    pub reply: Reply,
    pub results: Vec<ToolResult>,
}

#[derive(Clone, Debug)]
pub struct Reply {
    pub text: String,
    pub calls: Vec<ToolCall>,
    pub ending: Ending,
    pub usage: Option<Usage>,
    /// As it came. Providers sign their reasoning, and want it back unchanged.
    pub(super) verbatim: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Finished,
    OutOfTokens,
    /// The model or a filter declined.
    Declined,
}

#[derive(Clone, Debug)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// `None` if the model wrote something other than a JSON object.
    pub arguments: Option<Map<String, Value>>,
}

#[derive(Clone, Debug)]
pub struct ToolResult {
    pub call_id: String,
    pub text: String,
    pub is_error: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Usage {
    pub input_tokens: u64,
    pub output_tokens: u64,
}

impl Request {
    /// The system prompt, with the schema spelled out, as not every model can be held to one.
    pub(super) fn instructions(&self) -> Option<String> {
        let shape = self.schema.as_ref().map(|schema| {
            format!("Give your final answer as JSON alone, fitting this JSON Schema:\n{schema}")
        });
        self.system
            .clone()
            .into_iter()
            .chain(shape)
            .reduce(|system, shape| system + "\n\n" + &shape)
    }

    /// The schema, if the provider should enforce it. Many cannot while tools are on offer.
    pub(super) fn enforced_schema(&self) -> Option<&Value> {
        let is_object = |schema: &&Value| schema.get("type").is_some_and(|kind| kind == "object");
        self.schema.as_ref().filter(is_object).filter(|_| self.tools.is_empty())
    }
}

/// An object of the members that have a value.
pub(super) fn members<const N: usize>(members: [(&str, Option<Value>); N]) -> Value {
    members.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}
