//! `mock/echo`: a model that needs no provider, and whose answers can be foretold.

use serde_json::{Map, Value};

use super::{Ending, Reply, Request, ToolCall, Usage};

/// How many values a made-up answer may hold. It ends a schema that refers to itself.
const MAX_VALUES: usize = 4096;
const MAX_DEPTH: usize = 64;

/// With tools, it calls the first of them, with no arguments, on every turn.
pub(super) fn reply(request: &Request) -> Reply {
    let text = match &request.schema {
        Some(schema) => Blanks { root: schema, left: MAX_VALUES }.fill(schema, 0).to_string(),
        None => format!("mock(echo) \u{b7} {}", request.prompt),
    };
    let call = request.tools.first().map(|tool| ToolCall {
        id: format!("call_{}", request.turns.len() + 1),
        name: tool.name.clone(),
        arguments: Some(Map::new()),
    });
    let tokens = |text: &str| text.len().div_ceil(4) as u64;
    let usage = Some(Usage { input_tokens: tokens(&request.prompt), output_tokens: tokens(&text) });
    let calls = call.into_iter().collect();
    Reply { text, calls, ending: Ending::Finished, usage, verbatim: Value::Null }
}

struct Blanks<'a> {
    root: &'a Value,
    left: usize,
}

impl Blanks<'_> {
    /// The emptiest value that `schema` plainly admits.
    fn fill(&mut self, schema: &Value, depth: usize) -> Value {
        if self.left == 0 || depth > MAX_DEPTH {
            return Value::Null;
        }
        self.left -= 1;
        if let Some(value) = schema.get("const").or(schema.pointer("/enum/0")) {
            return value.clone();
        }
        let kind = schema.pointer("/type/0").or(schema.get("type")).and_then(Value::as_str);
        let kind = kind.or(schema.get("properties").map(|_| "object"));
        let referred = || self.root.pointer(schema.get("$ref")?.as_str()?.strip_prefix('#')?);
        let branch =
            || ["/anyOf/0", "/oneOf/0", "/allOf/0"].iter().find_map(|at| schema.pointer(at));
        if let (None, Some(inner)) = (kind, referred().or_else(branch)) {
            return self.fill(inner, depth + 1);
        }
        let least = |keyword| {
            let count = schema.get(keyword).and_then(Value::as_u64).unwrap_or(0);
            usize::try_from(count).map_or(MAX_VALUES, |count| count.min(MAX_VALUES))
        };
        let bound = |keyword, sign: f64| {
            schema.get(keyword).filter(|bound| bound.as_f64().is_some_and(|it| it * sign > 0.0))
        };
        match kind {
            Some("object") => self.object(schema, depth),
            Some("array") => {
                let item = schema.get("items").unwrap_or(&Value::Null);
                (0..least("minItems").min(self.left)).map(|_| self.fill(item, depth + 1)).collect()
            }
            Some("integer" | "number") => {
                bound("minimum", 1.0).or(bound("maximum", -1.0)).cloned().unwrap_or(0.into())
            }
            Some("boolean") => false.into(),
            Some("null") => Value::Null,
            _ => "x".repeat(least("minLength")).into(),
        }
    }

    fn object(&mut self, schema: &Value, depth: usize) -> Value {
        let required = schema.get("required").and_then(Value::as_array).into_iter().flatten();
        let field = |name| {
            let property = schema.get("properties").and_then(|properties| properties.get(name));
            (name, self.fill(property.unwrap_or(&Value::Null), depth + 1))
        };
        required.filter_map(Value::as_str).map(field).collect()
    }
}
