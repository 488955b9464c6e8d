//! `${{ ... }}`: a small subset of CEL, and the text and data that hold it.

pub(crate) mod bytes;
mod data;
mod eval;
mod lex;
mod parse;
mod room;
mod template;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use serde_json::Value;

pub(crate) use self::data::{Data, Shape};
pub(crate) use self::eval::{compare_numbers, kind_of};
use self::room::Room;
pub(crate) use self::template::{OPENER, Part, Template, to_text};
use crate::code::Code;
use crate::diagnostic::Span;

/// Chains are flat and nesting is bounded, so it is safe to recurse over an expression.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Expr {
    /// Null, a boolean, a number or a string.
    Literal(Value),
    List(Vec<Expr>),
    /// `inputs.day`, `item`, `tasks.load.output[0].size()`.
    Path(Root, Vec<Selector>),
    /// Selectors on anything but a name. `size(x)` is read as `x.size()`.
    Select(Box<Expr>, Vec<Selector>),
    Has(Box<Expr>),
    Not(Box<Expr>),
    Relation(Box<Expr>, Relation, Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    /// Condition, then, otherwise.
    Conditional(Box<Expr>, Box<Expr>, Box<Expr>),
    /// Stands for what could not be read. An error has been reported.
    Invalid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Root {
    Inputs,
    Const,
    Secrets,
    With,
    Tasks,
    Group,
    Item,
    Index,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Selector {
    /// `.name`, and also `["name"]`.
    Member(String),
    Index(Expr),
    Size,
    Contains(Expr),
    StartsWith(Expr),
    EndsWith(Expr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
}

/// One use of a name.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reference<'a> {
    pub(crate) root: Root,
    pub(crate) selectors: &'a [Selector],
    /// The `${{ }}` that it stands in.
    pub(crate) span: Span,
}

impl<'a> Reference<'a> {
    /// `day` in `inputs.day`. The check insists on a name after every root but `item` and `index`,
    /// so that which values an expression reads is always visible.
    pub(crate) fn name(&self) -> Option<&'a str> {
        self.member(0)
    }

    /// `output` in `tasks.load.output`.
    pub(crate) fn field(&self) -> Option<&'a str> {
        self.member(1)
    }

    fn member(&self, position: usize) -> Option<&'a str> {
        match self.selectors.get(position)? {
            Selector::Member(name) => Some(name),
            _ => None,
        }
    }
}

/// Gives names their values.
pub(crate) trait Scope {
    /// The value of `root.name`; for `item` and `index`, `name` is empty. `tasks.X` is an object of
    /// the task's fields and extracts. `None` makes the read a `NIKA-VAR-001`.
    fn lookup(&self, root: Root, name: &str) -> Option<Cow<'_, Value>>;
}

/// Why an expression has no value. The message names kinds and members, never a string's content.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub(crate) struct EvalError {
    pub(crate) code: Code,
    pub(crate) message: String,
}

impl Root {
    const ALL: [Self; 8] = [
        Self::Inputs,
        Self::Const,
        Self::Secrets,
        Self::With,
        Self::Tasks,
        Self::Group,
        Self::Item,
        Self::Index,
    ];

    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Inputs => "inputs",
            Self::Const => "const",
            Self::Secrets => "secrets",
            Self::With => "with",
            Self::Tasks => "tasks",
            Self::Group => "group",
            Self::Item => "item",
            Self::Index => "index",
        }
    }

    /// Whether this is `item` or `index`, which are values; the other roots only hold names.
    pub(crate) fn is_loop_variable(self) -> bool {
        matches!(self, Self::Item | Self::Index)
    }
}

impl Expr {
    /// Visits this expression and all inside it, outermost first.
    pub(crate) fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        match self {
            Self::Literal(_) | Self::Invalid => {}
            Self::List(all) | Self::And(all) | Self::Or(all) => {
                all.iter().for_each(|inner| inner.walk(visit));
            }
            Self::Path(_, selectors) => Self::walk_selectors(selectors, visit),
            Self::Select(base, selectors) => {
                base.walk(visit);
                Self::walk_selectors(selectors, visit);
            }
            Self::Has(inner) | Self::Not(inner) => inner.walk(visit),
            Self::Relation(left, _, right) => {
                [left, right].iter().for_each(|side| side.walk(visit))
            }
            Self::Conditional(condition, then, otherwise) => {
                [condition, then, otherwise].iter().for_each(|inner| inner.walk(visit));
            }
        }
    }

    fn walk_selectors<'a>(selectors: &'a [Selector], visit: &mut impl FnMut(&'a Self)) {
        for selector in selectors {
            match selector {
                Selector::Member(_) | Selector::Size => {}
                Selector::Index(inner)
                | Selector::Contains(inner)
                | Selector::StartsWith(inner)
                | Selector::EndsWith(inner) => inner.walk(visit),
            }
        }
    }

    /// The name, if this is exactly `root.name`.
    pub(crate) fn as_name_in(&self, root: Root) -> Option<&str> {
        match self {
            Self::Path(own, selectors) if *own == root => match selectors.as_slice() {
                [Selector::Member(name)] => Some(name),
                _ => None,
            },
            _ => None,
        }
    }

    /// The task and the field, if this is exactly `tasks.task.field`.
    pub(crate) fn as_task_field(&self) -> Option<(&str, &str)> {
        let Self::Path(Root::Tasks, selectors) = self else { return None };
        match selectors.as_slice() {
            [Selector::Member(task), Selector::Member(field)] => Some((task, field)),
            _ => None,
        }
    }
}
