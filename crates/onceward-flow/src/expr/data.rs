//! Free-form YAML whose strings may be templates: `with`, `args`, `items` and `recover`.

use indexmap::IndexMap;
use serde_json::Value;

use super::{EvalError, Expr, Reference, Room, Scope, Template};
use crate::diagnostic::{Diagnostics, Span};
use crate::yaml::{Kind, Node};

#[derive(Clone, Debug)]
pub(crate) struct Data {
    pub(crate) span: Span,
    pub(crate) shape: Shape,
}

#[derive(Clone, Debug)]
pub(crate) enum Shape {
    /// Null, a boolean or a number.
    Scalar(Value),
    /// Any string, with or without expressions.
    Text(Template),
    List(Vec<Data>),
    Map(IndexMap<String, Data>),
}

impl Data {
    pub(crate) fn read(node: &Node<'_>, found: &mut Diagnostics) -> Self {
        let shape = match &node.kind {
            Kind::Text(text) => Shape::Text(Template::parse(text, node.source, node.span, found)),
            Kind::List(items) => {
                Shape::List(items.iter().map(|it| Self::read(it, found)).collect())
            }
            Kind::Map(entries) => Shape::Map(
                entries.iter().map(|e| (e.key.to_string(), Self::read(&e.value, found))).collect(),
            ),
            Kind::Null | Kind::Bool(_) | Kind::Number(_) | Kind::Refused => {
                Shape::Scalar(node.to_json())
            }
        };
        Self { span: node.span, shape }
    }

    pub(crate) fn render(&self, scope: &dyn Scope) -> Result<Value, EvalError> {
        let mut room = Room::new();
        self.build(&mut |template| room.admit(template.render(scope)?))
    }

    /// The value, if no part of it is an expression.
    pub(crate) fn literal(&self) -> Option<Value> {
        self.build(&mut |template| template.literal().map(Value::from).ok_or(())).ok()
    }

    fn build<E>(&self, fill: &mut impl FnMut(&Template) -> Result<Value, E>) -> Result<Value, E> {
        match &self.shape {
            Shape::Scalar(value) => Ok(value.clone()),
            Shape::Text(template) => fill(template),
            Shape::List(items) => items.iter().map(|item| item.build(fill)).collect(),
            Shape::Map(members) => {
                members.iter().map(|(key, data)| Ok((key.clone(), data.build(fill)?))).collect()
            }
        }
    }

    pub(crate) fn as_template(&self) -> Option<&Template> {
        match &self.shape {
            Shape::Text(template) => Some(template),
            _ => None,
        }
    }

    /// The text, if this is a string with no expression.
    pub(crate) fn as_str(&self) -> Option<&str> {
        self.as_template()?.literal()
    }

    /// The expression, if this is a string of exactly one.
    pub(crate) fn sole(&self) -> Option<&Expr> {
        self.as_template()?.sole()
    }

    pub(crate) fn as_list(&self) -> Option<&[Self]> {
        match &self.shape {
            Shape::List(items) => Some(items),
            _ => None,
        }
    }

    /// A member, if this is written as a map.
    pub(crate) fn get(&self, key: &str) -> Option<&Self> {
        match &self.shape {
            Shape::Map(members) => members.get(key),
            _ => None,
        }
    }

    /// Every string at any depth, in source order.
    pub(crate) fn templates(&self) -> Vec<&Template> {
        let (mut templates, mut pending) = (Vec::new(), vec![self]);
        while let Some(data) = pending.pop() {
            match &data.shape {
                Shape::Scalar(_) => {}
                Shape::Text(template) => templates.push(template),
                Shape::List(items) => pending.extend(items.iter().rev()),
                Shape::Map(members) => pending.extend(members.values().rev()),
            }
        }
        templates
    }

    pub(crate) fn references(&self) -> Vec<Reference<'_>> {
        self.templates().into_iter().flat_map(Template::references).collect()
    }
}
