//! The format's profile of YAML 1.2, read into a tree that knows where everything was written.

mod encoding;
mod scalar;
mod shape;
#[cfg(test)]
mod tests;
mod tree;

use std::borrow::Cow;

use serde_json::{Number, Value};

pub(crate) use self::shape::{Field, Reader, Record, Refusal};
use crate::diagnostic::{Diagnostics, Span};

/// The size of the largest workflow file.
pub const MAX_SOURCE_BYTES: usize = 1 << 20;
const MAX_SCALAR_BYTES: usize = 1 << 16;
/// The root collection is level 1. Because of this limit it is safe to recurse over a tree.
const MAX_DEPTH: usize = 64;

/// The text, which is empty if the bytes are not text; and its tree, if it can be read to its end.
pub(crate) fn read<'a>(bytes: &'a [u8], found: &mut Diagnostics) -> (&'a str, Option<Node<'a>>) {
    encoding::decode(bytes, found).map_or(("", None), |text| (text, tree::parse(text, found)))
}

#[derive(Debug)]
pub(crate) struct Node<'a> {
    pub(crate) span: Span,
    /// What is written at `span`.
    pub(crate) source: &'a str,
    pub(crate) kind: Kind<'a>,
}

#[derive(Debug)]
pub(crate) enum Kind<'a> {
    Null,
    Bool(bool),
    Number(Number),
    Text(Cow<'a, str>),
    List(Vec<Node<'a>>),
    /// No key is repeated.
    Map(Vec<Entry<'a>>),
    /// Outside the profile, and reported already.
    Refused,
}

#[derive(Debug)]
pub(crate) struct Entry<'a> {
    pub(crate) key: Cow<'a, str>,
    pub(crate) key_span: Span,
    pub(crate) value: Node<'a>,
}

impl Node<'_> {
    pub(crate) fn to_json(&self) -> Value {
        match &self.kind {
            Kind::Null | Kind::Refused => Value::Null,
            Kind::Bool(truth) => Value::Bool(*truth),
            Kind::Number(number) => Value::Number(number.clone()),
            Kind::Text(text) => Value::from(text.as_ref()),
            Kind::List(items) => items.iter().map(Self::to_json).collect(),
            Kind::Map(entries) => {
                entries.iter().map(|entry| (entry.key.as_ref(), entry.value.to_json())).collect()
            }
        }
    }

    pub(crate) fn as_str(&self) -> Option<&str> {
        match &self.kind {
            Kind::Text(text) => Some(text),
            _ => None,
        }
    }

    /// A member, if this is a map.
    pub(crate) fn get(&self, key: &str) -> Option<Field<'_>> {
        let Kind::Map(entries) = &self.kind else { return None };
        entries.iter().find(|entry| entry.key == key).map(Field::from)
    }
}

impl Kind<'_> {
    fn name(&self) -> &'static str {
        match self {
            Self::Null | Self::Refused => "empty",
            Self::Bool(_) => "a boolean",
            Self::Number(_) => "a number",
            Self::Text(_) => "a string",
            Self::List(_) => "a list",
            Self::Map(_) => "a map",
        }
    }
}
