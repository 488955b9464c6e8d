//! Whether a path can lead anywhere in a value of a known shape.

use serde_json::Value;

use super::Type;
use crate::expr::{Expr, Selector};
use crate::suggest::{listed, quoted};

/// Past any of these, a schema's `type` and `properties` no longer tell the whole story.
const OPAQUE_KEYWORDS: [&str; 7] =
    ["$ref", "oneOf", "anyOf", "allOf", "patternProperties", "not", "if"];

enum Step<'a> {
    Member(&'a str),
    Element,
}

/// `None` where the path ends, or is computed.
fn split(path: &[Selector]) -> Option<(Step<'_>, &[Selector])> {
    match path.split_first()? {
        (Selector::Member(name), rest) => Some((Step::Member(name), rest)),
        (Selector::Index(Expr::Literal(Value::Number(_))), rest) => Some((Step::Element, rest)),
        _ => None,
    }
}

impl Step<'_> {
    fn lacking_in(&self, what: impl std::fmt::Display) -> Option<String> {
        Some(match self {
            Self::Member(name) => format!("{what} has no member {}", quoted(name)),
            Self::Element => format!("{what} has no elements"),
        })
    }
}

impl Type {
    /// Why no value of this type has anything at `path`, if that is so.
    pub(crate) fn rules_out(&self, path: &[Selector]) -> Option<String> {
        let (step, rest) = split(path)?;
        match (self, &step) {
            (Self::Unknown, _) => None,
            (Self::Union(members), _) => {
                members.iter().try_fold(String::new(), |_, member| member.rules_out(path))
            }
            (Self::Array(inner), Step::Element) | (Self::Map(inner), Step::Member(_)) => {
                inner.rules_out(rest)
            }
            (Self::Object { fields, open }, Step::Member(name)) => match fields.get(*name) {
                Some(field) => field.ty.rules_out(rest),
                None if *open => None,
                None => step.lacking_in(format!("an object of {}", listed(fields.keys()))),
            },
            _ => step.lacking_in(self),
        }
    }
}

/// The same for a JSON Schema, in which a level with `properties` is closed unless it says not.
pub(crate) fn rules_out_in_schema(schema: &Value, path: &[Selector]) -> Option<String> {
    let (step, rest) = split(path)?;
    if OPAQUE_KEYWORDS.iter().any(|keyword| schema.get(keyword).is_some()) {
        return None;
    }
    let needed = if matches!(step, Step::Element) { "array" } else { "object" };
    if let Some(declared) = schema.get("type")
        && declared != needed
        && !declared.as_array().is_some_and(|names| names.iter().any(|name| name == needed))
    {
        return step.lacking_in(format!("a value of type {declared}"));
    }
    let Step::Member(name) = step else {
        let items = schema.get("items").filter(|_| schema.get("prefixItems").is_none());
        return rules_out_in_schema(items?, rest);
    };
    let properties = schema.get("properties").and_then(Value::as_object);
    match (properties.and_then(|known| known.get(name)), schema.get("additionalProperties")) {
        (Some(inner), _) | (None, Some(inner @ (Value::Object(_) | Value::Bool(true)))) => {
            rules_out_in_schema(inner, rest)
        }
        (None, None) if properties.is_none() => None,
        (None, _) => {
            let known = properties.into_iter().flat_map(|known| known.keys());
            step.lacking_in(format!("an object of {}", listed(known)))
        }
    }
}
