//! Text with `${{ }}` in it.

use std::borrow::Cow;

use serde_json::Value;

use super::{EvalError, Expr, Reference, Room, Scope, bytes, parse};
use crate::code::Code;
use crate::diagnostic::{Diagnostics, Span, Spanned};

pub(crate) const OPENER: &str = "${{";
const CLOSER: &str = "}}";

#[derive(Clone, Debug, Default)]
pub(crate) struct Template {
    /// The whole scalar.
    pub(crate) span: Span,
    /// No text is empty, and no two texts are neighbours.
    pub(crate) parts: Vec<Part>,
}

#[derive(Clone, Debug)]
pub(crate) enum Part {
    /// With its escapes undone.
    Text(String),
    Expr(Spanned<Expr>),
}

impl Template {
    /// `text` is a scalar's value, and `source` the scalar as written at `span`.
    pub(crate) fn parse(text: &str, source: &str, span: Span, found: &mut Diagnostics) -> Self {
        let mut places = Places::new(text, source, span);
        let (mut parts, mut plain, mut rest) = (Vec::new(), String::new(), text);
        while let Some((before, after)) = rest.split_once(OPENER) {
            let kept = before.trim_end_matches('\\');
            let backslashes = before.len() - kept.len();
            plain.push_str(kept);
            plain.extend(std::iter::repeat_n('\\', backslashes / 2));
            if backslashes % 2 == 1 {
                places.next("");
                plain.push_str(OPENER);
                rest = after;
                continue;
            }
            if !plain.is_empty() {
                parts.push(Part::Text(std::mem::take(&mut plain)));
            }
            let Some((inside, after)) = split_at_closer(after) else {
                let span = places.next(after);
                let remedy = "close it with `}}`, or write `\\${{` for the characters themselves";
                found.report(Code::UNCLOSED_TEMPLATE, span, "`${{` is never closed", remedy);
                parts.push(Part::Expr(span.with(Expr::Invalid)));
                rest = "";
                break;
            };
            let span = places.next(inside);
            parts.push(Part::Expr(span.with(parse::parse(inside, span, found))));
            rest = after;
        }
        plain.push_str(rest);
        if !plain.is_empty() {
            parts.push(Part::Text(plain));
        }
        Self { span, parts }
    }

    /// The text, if there is no expression.
    pub(crate) fn literal(&self) -> Option<&str> {
        match self.parts.as_slice() {
            [] => Some(""),
            [Part::Text(text)] => Some(text),
            _ => None,
        }
    }

    /// The expression, if there is exactly one and nothing else.
    pub(crate) fn sole(&self) -> Option<&Expr> {
        match self.parts.as_slice() {
            [Part::Expr(expr)] => Some(&expr.value),
            _ => None,
        }
    }

    pub(crate) fn expressions(&self) -> impl Iterator<Item = &Spanned<Expr>> {
        self.parts.iter().filter_map(|part| match part {
            Part::Text(_) => None,
            Part::Expr(expr) => Some(expr),
        })
    }

    pub(crate) fn references(&self) -> Vec<Reference<'_>> {
        let mut references = Vec::new();
        for expr in self.expressions() {
            expr.value.walk(&mut |inner| {
                if let Expr::Path(root, selectors) = inner {
                    references.push(Reference { root: *root, selectors, span: expr.span });
                }
            });
        }
        references
    }

    /// A sole expression keeps its value's type; anything else is a string.
    pub(crate) fn render(&self, scope: &dyn Scope) -> Result<Value, EvalError> {
        match self.sole() {
            Some(expr) => expr.evaluate(scope).map(Cow::into_owned),
            None => self.render_text(scope).map(Value::String),
        }
    }

    /// For a field that must be text, such as a word of a command.
    pub(crate) fn render_text(&self, scope: &dyn Scope) -> Result<String, EvalError> {
        let (mut text, mut room) = (String::new(), Room::new());
        for part in &self.parts {
            let before = text.len();
            match part {
                Part::Text(plain) => text.push_str(plain),
                Part::Expr(expr) => text.push_str(&to_text(&*expr.evaluate(scope)?)?),
            }
            room.take(text.len() - before)?;
        }
        Ok(text)
    }
}

/// A value as it reads inside text: a string as it is, all else as compact JSON with sorted keys.
pub(crate) fn to_text(value: &Value) -> Result<Cow<'_, str>, EvalError> {
    match value {
        Value::String(text) => Ok(Cow::Borrowed(text)),
        _ if bytes::is_bytes(value) => Err(EvalError {
            code: Code::BYTES_IN_TEXT,
            message: "bytes cannot be put into text".to_owned(),
        }),
        _ => {
            let mut sorted = value.clone();
            sorted.sort_all_objects();
            Ok(Cow::Owned(sorted.to_string()))
        }
    }
}

/// Splits at the first `}}` outside a string literal. After an unbalanced quote any `}}` will do,
/// so that the error is about the quote; the rest is then dropped, having been searched once.
fn split_at_closer(text: &str) -> Option<(&str, &str)> {
    let (mut quote, mut escaped) = (None, false);
    for (at, character) in text.char_indices() {
        match (quote, character) {
            _ if escaped => escaped = false,
            (Some(_), '\\') => escaped = true,
            (Some(open), _) if open == character => quote = None,
            (None, '\'' | '"') => quote = Some(character),
            (None, '}') => {
                let (inside, rest) = text.split_at(at);
                if let Some(after) = rest.strip_prefix(CLOSER) {
                    return Some((inside, after));
                }
            }
            _ => {}
        }
    }
    text.split_once(CLOSER).map(|(inside, _)| (inside, ""))
}

/// Finds each `${{ }}` in the source. Quoting and folding shift offsets, but keep openers in order.
struct Places<'a> {
    source: &'a str,
    scalar: Span,
    /// `None` if an escape sequence hides an opener; the whole scalar then stands for each.
    openers: Option<std::str::MatchIndices<'a, &'static str>>,
}

impl<'a> Places<'a> {
    fn new(text: &str, source: &'a str, scalar: Span) -> Self {
        let aligned = text.matches(OPENER).count() == source.matches(OPENER).count();
        Self { source, scalar, openers: aligned.then(|| source.match_indices(OPENER)) }
    }

    /// The span of the next opener, which has `inside` before its closer.
    fn next(&mut self, inside: &str) -> Span {
        let Some(openers) = &mut self.openers else { return self.scalar };
        let Some((start, _)) = openers.next() else { return self.scalar };
        openers.take(inside.matches(OPENER).count()).for_each(drop);
        let rest = self.source.get(start..).unwrap_or_default();
        // An escaped opener needs no span, and looking for its closer would be quadratic.
        let closer = (!inside.is_empty())
            .then(|| rest.match_indices(CLOSER).nth(inside.matches(CLOSER).count()))
            .flatten();
        let length = closer.map_or(OPENER.len(), |(at, _)| at + CLOSER.len());
        Span { start: self.scalar.start + start, end: self.scalar.start + start + length }
    }
}
