//! Reads nodes as the shapes that are expected of them, and reports those that are not.

use super::{Entry, Kind, Node};
use crate::code::Code;
use crate::diagnostic::{Diagnostics, Span, Spanned};
use crate::suggest::{choose, listed, nearest, quoted};

/// A node, and the key that messages call it by.
#[derive(Clone, Copy)]
pub(crate) struct Field<'a> {
    pub(crate) name: &'a str,
    pub(crate) key: Span,
    pub(crate) node: &'a Node<'a>,
}

impl<'a> From<&'a Entry<'a>> for Field<'a> {
    fn from(entry: &'a Entry<'a>) -> Self {
        Self { name: &entry.key, key: entry.key_span, node: &entry.value }
    }
}

impl Field<'_> {
    /// The value's span, or the key's if no value is written.
    pub(crate) fn span(&self) -> Span {
        if self.node.source.is_empty() { self.key } else { self.node.span }
    }
}

/// A map whose keys have been checked.
#[derive(Clone, Copy)]
pub(crate) struct Record<'a>(Field<'a>);

impl<'a> Record<'a> {
    pub(crate) fn get(&self, key: &str) -> Option<Field<'a>> {
        self.0.node.get(key)
    }

    pub(crate) fn key(&self) -> Span {
        self.0.key
    }
}

/// A key that is known and not accepted, with its code and its remedy.
pub(crate) type Refusal = (&'static str, Code, &'static str);

/// Every method that gives nothing has reported why.
pub(crate) struct Reader<'d> {
    pub(crate) found: &'d mut Diagnostics,
    /// The code for a wrong shape in this part of the file.
    code: Code,
}

impl<'d> Reader<'d> {
    pub(crate) fn new(found: &'d mut Diagnostics) -> Self {
        Self { found, code: Code::WRONG_SHAPE }
    }

    pub(crate) fn under(&mut self, code: Code) -> Reader<'_> {
        Reader { found: self.found, code }
    }

    pub(crate) fn refuse<T>(
        &mut self,
        span: Span,
        message: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Option<T> {
        self.found.report(self.code, span, message, remedy);
        None
    }

    pub(crate) fn mismatch<T>(&mut self, field: Field<'_>, expected: &str) -> Option<T> {
        let remedy = match (&field.node.kind, expected) {
            (Kind::Refused, _) => return None,
            (Kind::Bool(_) | Kind::Number(_), "a string") => "put it in quotes".to_owned(),
            _ => format!("write {expected}"),
        };
        let (name, kind) = (quoted(field.name), field.node.kind.name());
        self.refuse(field.span(), format!("{name} cannot be {kind}"), remedy)
    }

    pub(crate) fn str<'a>(&mut self, field: Field<'a>) -> Option<&'a str> {
        field.node.as_str().or_else(|| self.mismatch(field, "a string"))
    }

    pub(crate) fn text(&mut self, field: Field<'_>) -> Option<Spanned<String>> {
        self.str(field).map(|text| field.span().with(text.to_owned()))
    }

    pub(crate) fn texts(&mut self, field: Field<'_>) -> Vec<Spanned<String>> {
        self.list(field).into_iter().filter_map(|item| self.text(item)).collect()
    }

    pub(crate) fn boolean(&mut self, field: Field<'_>) -> Option<bool> {
        match field.node.kind {
            Kind::Bool(truth) => Some(truth),
            _ => self.mismatch(field, "`true` or `false`"),
        }
    }

    /// A whole number of at least `least`.
    pub(crate) fn count<T: TryFrom<u64>>(&mut self, field: Field<'_>, least: u64) -> Option<T> {
        let expected = format!("a whole number of at least {least}");
        let Kind::Number(number) = &field.node.kind else { return self.mismatch(field, &expected) };
        let count = number.as_u64().filter(|count| *count >= least);
        count.and_then(|count| count.try_into().ok()).or_else(|| {
            let message = format!("{} cannot be {number}", quoted(field.name));
            self.refuse(field.span(), message, format!("write {expected}, and not a huge one"))
        })
    }

    pub(crate) fn choice<T: Copy>(&mut self, field: Field<'_>, choices: &[(&str, T)]) -> Option<T> {
        let word = field.node.as_str();
        if let Some((_, chosen)) = choices.iter().find(|(name, _)| Some(*name) == word) {
            return Some(*chosen);
        }
        let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
        let Some(word) = word else {
            return self.mismatch(field, &format!("one of {}", listed(names)));
        };
        let message = format!("{} cannot be {}", quoted(field.name), quoted(word));
        self.refuse(field.span(), message, choose(word, &names))
    }

    /// The items, each under the list's own name.
    pub(crate) fn list<'a>(&mut self, field: Field<'a>) -> Vec<Field<'a>> {
        match &field.node.kind {
            Kind::List(items) => {
                items.iter().map(|node| Field { node, key: node.span, ..field }).collect()
            }
            _ => self.mismatch(field, "a list").unwrap_or_default(),
        }
    }

    pub(crate) fn filled_list<'a>(&mut self, field: Field<'a>) -> Vec<Field<'a>> {
        if matches!(&field.node.kind, Kind::List(items) if items.is_empty()) {
            let message = format!("{} is an empty list", quoted(field.name));
            self.refuse::<()>(field.span(), message, "give it at least one item");
        }
        self.list(field)
    }

    /// The entries of a map whose keys are the author's.
    pub(crate) fn map<'a>(&mut self, field: Option<Field<'a>>) -> Vec<Field<'a>> {
        let Some(field) = field else { return Vec::new() };
        match &field.node.kind {
            Kind::Map(entries) => entries.iter().map(Field::from).collect(),
            _ => self.mismatch(field, "a map").unwrap_or_default(),
        }
    }

    /// A map that may have only `keys`.
    pub(crate) fn record<'a>(&mut self, field: Field<'a>, keys: &[&str]) -> Option<Record<'a>> {
        self.record_refusing(field, keys, &[])
    }

    pub(crate) fn record_refusing<'a>(
        &mut self,
        field: Field<'a>,
        keys: &[&str],
        refusals: &[Refusal],
    ) -> Option<Record<'a>> {
        let Kind::Map(entries) = &field.node.kind else {
            return self.mismatch(field, &format!("a map with keys among {}", listed(keys)));
        };
        // A type has one code for every mistake.
        let unknown = if self.code == Code::BAD_TYPE { self.code } else { Code::UNKNOWN_KEY };
        for Entry { key, key_span, .. } in entries.iter().filter(|e| !keys.contains(&&*e.key)) {
            let refusal = refusals.iter().find(|(refused, ..)| refused == key);
            let (code, remedy) = match (refusal, nearest(key, keys.iter().copied())) {
                (Some((_, code, remedy)), _) => (*code, (*remedy).to_owned()),
                (None, Some(near)) => (unknown, format!("write `{near}`")),
                (None, None) => (unknown, format!("remove it; the keys are {}", listed(keys))),
            };
            let message = format!("{} is not a key of {}", quoted(key), quoted(field.name));
            self.found.report(code, *key_span, message, remedy);
        }
        Some(Record(field))
    }

    pub(crate) fn require<'a>(&mut self, record: Record<'a>, key: &str) -> Option<Field<'a>> {
        record.get(key).or_else(|| {
            let message = format!("{} has no `{key}`", quoted(record.0.name));
            self.refuse(record.key(), message, format!("add `{key}:`"))
        })
    }

    /// Whichever of two keys is there; the first, if both are.
    pub(crate) fn either<'a>(&mut self, record: Record<'a>, keys: [&str; 2]) -> Option<Field<'a>> {
        let (name, [first, second]) = (record.0.name, keys);
        match keys.map(|key| record.get(key)) {
            [Some(one), Some(other)] => {
                let message = format!("{} has both `{first}` and `{second}`", quoted(name));
                self.refuse(other.key, message, "keep one of them").or(Some(one))
            }
            [None, None] => {
                let message = format!("{} has neither `{first}` nor `{second}`", quoted(name));
                self.refuse(record.key(), message, "add one of them")
            }
            [one, other] => one.or(other),
        }
    }
}
