//! Evaluating an expression. Nothing is converted: values of different kinds do not compare.

use std::borrow::Cow;
use std::cmp::Ordering;

use serde_json::{Number, Value};

use super::{EvalError, Expr, Relation, Room, Root, Scope, Selector, bytes};
use crate::code::Code;

type Evaluated<'a> = Result<Cow<'a, Value>, EvalError>;

impl Expr {
    pub(crate) fn evaluate<'a>(&'a self, scope: &'a dyn Scope) -> Evaluated<'a> {
        let truth = |holds: bool| Ok(Cow::Owned(Value::Bool(holds)));
        match self {
            Self::Literal(value) => Ok(Cow::Borrowed(value)),
            Self::List(items) => {
                let mut room = Room::new();
                let items = items.iter().map(|item| room.admit(item.evaluate(scope)?.into_owned()));
                items.collect::<Result<_, _>>().map(Cow::Owned)
            }
            Self::Path(root, selectors) => path(*root, selectors, scope),
            Self::Select(base, selectors) => select_all(base.evaluate(scope)?, selectors, scope),
            Self::Has(inner) => truth(inner.evaluate(scope).is_ok_and(|value| !value.is_null())),
            Self::Not(inner) => truth(!inner.holds(scope)?),
            Self::Relation(left, relation, right) => {
                truth(relation.holds(&*left.evaluate(scope)?, &*right.evaluate(scope)?)?)
            }
            Self::And(all) => truth(!any_is(false, all, scope)?),
            Self::Or(all) => truth(any_is(true, all, scope)?),
            Self::Conditional(condition, then, otherwise) => {
                if condition.holds(scope)? { then } else { otherwise }.evaluate(scope)
            }
            Self::Invalid => Err(EvalError {
                code: Code::BAD_EXPRESSION,
                message: "the expression is not valid".to_owned(),
            }),
        }
    }

    /// Evaluates a condition, which must give a boolean.
    pub(crate) fn holds(&self, scope: &dyn Scope) -> Result<bool, EvalError> {
        let value = self.evaluate(scope)?;
        let kind = kind_of(&value);
        value.as_bool().ok_or_else(|| mismatch(format!("a condition is {kind}, not a boolean")))
    }
}

fn any_is(wanted: bool, conditions: &[Expr], scope: &dyn Scope) -> Result<bool, EvalError> {
    for condition in conditions {
        if condition.holds(scope)? == wanted {
            return Ok(true);
        }
    }
    Ok(false)
}

fn path<'a>(root: Root, selectors: &'a [Selector], scope: &'a dyn Scope) -> Evaluated<'a> {
    let (name, selectors) = match selectors.split_first() {
        Some((Selector::Member(name), rest)) if !root.is_loop_variable() => (name.as_str(), rest),
        _ => ("", selectors),
    };
    let value = scope.lookup(root, name).ok_or_else(|| {
        let dot = if name.is_empty() { "" } else { "." };
        missing(format!("`{}{dot}{name}` has no value", root.as_str()))
    })?;
    select_all(value, selectors, scope)
}

fn select_all<'a>(
    value: Cow<'a, Value>,
    selectors: &'a [Selector],
    scope: &'a dyn Scope,
) -> Evaluated<'a> {
    selectors.iter().try_fold(value, |value, selector| match value {
        Cow::Borrowed(value) => select(value, selector, scope),
        Cow::Owned(value) => Ok(Cow::Owned(select(&value, selector, scope)?.into_owned())),
    })
}

fn select<'a>(value: &'a Value, selector: &Selector, scope: &dyn Scope) -> Evaluated<'a> {
    let test = |name: &str, argument: &Expr, holds: fn(&str, &str) -> bool| {
        let argument = argument.evaluate(scope)?;
        match (value, &*argument) {
            (Value::String(text), Value::String(part)) => Ok(Cow::Owned(holds(text, part).into())),
            (_, argument) => {
                let (text, part) = (kind_of(value), kind_of(argument));
                Err(mismatch(format!("`{name}` needs two strings, not {text} and {part}")))
            }
        }
    };
    match selector {
        Selector::Member(name) => value
            .get(name)
            .map(Cow::Borrowed)
            .ok_or_else(|| missing(format!("there is no member `{name}` in {}", kind_of(value)))),
        Selector::Index(index) => element(value, &*index.evaluate(scope)?).map(Cow::Borrowed),
        Selector::Size => size(value).map(|size| Cow::Owned(size.into())),
        Selector::Contains(part) => test("contains", part, |text, part| text.contains(part)),
        Selector::StartsWith(part) => test("startsWith", part, |text, part| text.starts_with(part)),
        Selector::EndsWith(part) => test("endsWith", part, |text, part| text.ends_with(part)),
    }
}

fn element<'a>(value: &'a Value, index: &Value) -> Result<&'a Value, EvalError> {
    match (value, index) {
        (Value::Array(items), Value::Number(number)) if !number.is_f64() => {
            let position = number.as_u64().and_then(|position| usize::try_from(position).ok());
            position.and_then(|position| items.get(position)).ok_or_else(|| {
                missing(format!("there is no element {number} in a list of {}", items.len()))
            })
        }
        (Value::Object(members), Value::String(key)) => {
            members.get(key).ok_or_else(|| missing("the object has no such key".to_owned()))
        }
        (Value::Null, _) => Err(missing("null has no elements".to_owned())),
        _ => Err(mismatch(format!("{} cannot be indexed by {}", kind_of(value), kind_of(index)))),
    }
}

fn size(value: &Value) -> Result<usize, EvalError> {
    match value {
        Value::String(text) => Ok(text.chars().count()),
        Value::Array(items) => Ok(items.len()),
        Value::Object(members) => Ok(bytes::from_value(value).map_or(members.len(), |b| b.len())),
        _ => Err(mismatch(format!("{} has no size", kind_of(value)))),
    }
}

impl Relation {
    pub(crate) fn holds(self, left: &Value, right: &Value) -> Result<bool, EvalError> {
        let order = || match (left, right) {
            (Value::Number(left), Value::Number(right)) => Ok(compare_numbers(left, right)),
            (Value::String(left), Value::String(right)) => Ok(left.cmp(right)),
            _ => Err(mismatch(format!("{} and {} have no order", kind_of(left), kind_of(right)))),
        };
        match self {
            Self::Equal => comparable_and_equal(left, right),
            Self::NotEqual => comparable_and_equal(left, right).map(|equal| !equal),
            Self::Less => order().map(Ordering::is_lt),
            Self::LessOrEqual => order().map(Ordering::is_le),
            Self::Greater => order().map(Ordering::is_gt),
            Self::GreaterOrEqual => order().map(Ordering::is_ge),
            Self::In => is_in(left, right),
        }
    }
}

fn is_in(wanted: &Value, collection: &Value) -> Result<bool, EvalError> {
    match (wanted, collection) {
        (_, Value::Array(items)) if items.iter().any(|item| equal(wanted, item)) => Ok(true),
        (_, Value::Array(items)) => {
            items.iter().try_fold(false, |_, item| comparable_and_equal(wanted, item))
        }
        (Value::String(key), Value::Object(members)) => Ok(members.contains_key(key)),
        _ => Err(mismatch(format!(
            "`in` cannot find {} in {}",
            kind_of(wanted),
            kind_of(collection)
        ))),
    }
}

fn comparable_and_equal(left: &Value, right: &Value) -> Result<bool, EvalError> {
    let (left_kind, right_kind) = (kind_of(left), kind_of(right));
    if left_kind == right_kind || left.is_null() || right.is_null() {
        return Ok(equal(left, right));
    }
    Err(mismatch(format!("{left_kind} cannot be compared with {right_kind}")))
}

/// Deep equality, in which `1` equals `1.0`.
fn equal(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Number(left), Value::Number(right)) => compare_numbers(left, right).is_eq(),
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(a, b)| equal(a, b))
        }
        (Value::Object(left), Value::Object(right)) => {
            left.len() == right.len()
                && left.iter().all(|(key, a)| right.get(key).is_some_and(|b| equal(a, b)))
        }
        _ => left == right,
    }
}

/// Exact between integers, which a float cannot always hold.
pub(crate) fn compare_numbers(left: &Number, right: &Number) -> Ordering {
    match (left.as_i128(), right.as_i128()) {
        (Some(left), Some(right)) => left.cmp(&right),
        _ => left.as_f64().partial_cmp(&right.as_f64()).unwrap_or(Ordering::Equal),
    }
}

/// A value's kind, as a message names it.
pub(crate) fn kind_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "a string",
        Value::Array(_) => "a list",
        Value::Object(_) if bytes::is_bytes(value) => "bytes",
        Value::Object(_) => "an object",
    }
}

fn missing(message: String) -> EvalError {
    EvalError { code: Code::UNDECLARED, message }
}

fn mismatch(message: String) -> EvalError {
    EvalError { code: Code::TYPE_MISMATCH, message }
}
