//! The types of inputs, constants, outputs and `returns`.

mod fit;
mod path;
mod pattern;
mod read;
mod schema;
mod subtype;
#[cfg(test)]
mod tests;

use std::fmt;

use indexmap::{IndexMap, IndexSet};
use serde_json::Number;

pub(crate) use self::path::rules_out_in_schema;
use self::pattern::Pattern;
pub(crate) use self::schema::schema_problem;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Type {
    /// Not declared, or not readable. It fits anything, and anything fits it.
    #[default]
    Unknown,
    Null,
    Bool,
    Integer(Bounds),
    Number(Bounds),
    String(TextRules),
    Bytes,
    Uri,
    Path,
    Duration,
    Timestamp,
    Enum(IndexSet<String>),
    Array(Box<Type>),
    Map(Box<Type>),
    Object {
        fields: IndexMap<String, Field>,
        open: bool,
    },
    Union(Vec<Type>),
}

/// Inclusive.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Bounds {
    min: Option<Number>,
    max: Option<Number>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct TextRules {
    pattern: Option<Pattern>,
    /// In characters.
    length: Bounds,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Field {
    pub(crate) ty: Type,
    pub(crate) optional: bool,
}

/// Why a value is not of a type. It names the place and the kind found, never a string's content.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Misfit {
    /// From the value's top, such as `.rows[2]`.
    place: String,
    problem: String,
}

impl fmt::Display for Misfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.place.is_empty() {
            write!(f, "at `{}`, ", self.place)?;
        }
        f.write_str(&self.problem)
    }
}

/// The outermost level only, so that a message stays short whatever the type.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown => f.write_str("anything"),
            Self::Null => f.write_str("null"),
            Self::Bool => f.write_str("a boolean"),
            Self::Integer(bounds) => write!(f, "an integer{bounds}"),
            Self::Number(bounds) => write!(f, "a number{bounds}"),
            Self::String(TextRules { pattern, length }) => {
                f.write_str("a string")?;
                if *length != Bounds::default() {
                    write!(f, "{length} characters")?;
                }
                pattern.iter().try_for_each(|pattern| write!(f, " matching `{}`", pattern.as_str()))
            }
            Self::Bytes => f.write_str("bytes"),
            Self::Uri => f.write_str("a URI"),
            Self::Path => f.write_str("a path"),
            Self::Duration => f.write_str("a duration"),
            Self::Timestamp => f.write_str("an RFC 3339 timestamp"),
            Self::Enum(names) => write!(f, "one of {}", crate::suggest::listed(names)),
            Self::Array(_) => f.write_str("a list"),
            Self::Map(_) => f.write_str("a map"),
            Self::Object { .. } => f.write_str("an object"),
            Self::Union(members) => match members.as_slice() {
                [first, second] => write!(f, "{first} or {second}"),
                _ => write!(f, "one of {} types", members.len()),
            },
        }
    }
}

impl fmt::Display for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.min, &self.max) {
            (None, None) => Ok(()),
            (Some(min), None) => write!(f, " of at least {min}"),
            (None, Some(max)) => write!(f, " of at most {max}"),
            (Some(min), Some(max)) => write!(f, " of {min} to {max}"),
        }
    }
}
