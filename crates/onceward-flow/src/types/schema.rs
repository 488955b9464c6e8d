//! Types as JSON Schema 2020-12.

use serde_json::{Map, Value, json};

use super::{Bounds, TextRules, Type};

impl Type {
    /// Where the schema is looser than the type, as for a URI, [`Type::fit`] has the last word.
    pub(crate) fn to_json_schema(&self) -> Value {
        match self {
            Self::Unknown => json!({}),
            Self::Null => json!({ "type": "null" }),
            Self::Bool => json!({ "type": "boolean" }),
            Self::Integer(bounds) => bounds.schema("integer", ["minimum", "maximum"]).into(),
            Self::Number(bounds) => bounds.schema("number", ["minimum", "maximum"]).into(),
            Self::String(TextRules { pattern, length }) => {
                let mut schema = length.schema("string", ["minLength", "maxLength"]);
                schema.extend(pattern.iter().map(|it| ("pattern".into(), it.as_str().into())));
                schema.into()
            }
            Self::Bytes | Self::Path => json!({ "type": "string" }),
            Self::Uri => json!({ "type": "string", "format": "uri" }),
            Self::Timestamp => json!({ "type": "string", "format": "date-time" }),
            // JSON Schema's `duration` format is ISO 8601, which ours is not.
            Self::Duration => {
                json!({ "type": "string", "description": "A duration such as 1h30m" })
            }
            Self::Enum(names) => json!({ "type": "string", "enum": Vec::from_iter(names) }),
            Self::Array(element) => json!({ "type": "array", "items": element.to_json_schema() }),
            Self::Map(element) => {
                json!({ "type": "object", "additionalProperties": element.to_json_schema() })
            }
            Self::Object { fields, open } => {
                let properties = fields.iter().map(|(name, it)| (name, it.ty.to_json_schema()));
                let required = fields.iter().filter(|(_, it)| !it.optional).map(|(name, _)| name);
                json!({
                    "type": "object",
                    "properties": Value::from_iter(properties),
                    "required": Vec::from_iter(required),
                    "additionalProperties": open,
                })
            }
            Self::Union(members) => {
                json!({ "anyOf": Vec::from_iter(members.iter().map(Self::to_json_schema)) })
            }
        }
    }
}

impl Bounds {
    fn schema(&self, name: &str, [min, max]: [&str; 2]) -> Map<String, Value> {
        let ends = [(min, &self.min), (max, &self.max)].into_iter();
        let ends = ends.filter_map(|(key, end)| Some((key.to_owned(), end.clone()?.into())));
        [("type".to_owned(), name.into())].into_iter().chain(ends).collect()
    }
}

/// Why `schema` is not a JSON Schema that can be used, if it is not.
pub(crate) fn schema_problem(schema: &Value) -> Option<String> {
    let error = jsonschema::draft202012::new(schema).err()?;
    Some(match error.instance_path().as_str() {
        "" => error.to_string(),
        place => format!("at `{place}`, {error}"),
    })
}
