//! Keeps secrets out of all that the engine writes, however they came to be in it.

use std::borrow::Cow;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use crate::expr::bytes;

const MASK: &str = "***";
/// A shorter line or encoding of a secret is too likely to be other text.
const MIN_DERIVED_BYTES: usize = 8;
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

#[derive(Default)]
pub(super) struct Masker {
    forms: Vec<String>,
}

impl Masker {
    pub(super) fn new<'a>(secrets: impl IntoIterator<Item = &'a str>) -> Self {
        let mut forms = Vec::new();
        for secret in secrets.into_iter().map(str::trim).filter(|secret| !secret.is_empty()) {
            let quoted = Value::from(secret).to_string();
            forms.extend(
                [secret, quoted.get(1..quoted.len() - 1).unwrap_or(secret)].map(String::from),
            );
            let encoded =
                [STANDARD_NO_PAD.encode(secret), utf8_percent_encode(secret, RESERVED).to_string()];
            let derived = secret.lines().map(|line| line.trim().to_owned()).chain(encoded);
            forms.extend(derived.filter(|form| form.len() >= MIN_DERIVED_BYTES));
        }
        forms.sort_unstable();
        forms.dedup();
        Self { forms }
    }

    /// All matches are found before any is replaced, so secrets that overlap leave nothing behind.
    pub(super) fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let found = self.forms.iter().flat_map(|form| text.match_indices(form.as_str()));
        let mut ranges = Vec::from_iter(found.map(|(at, form)| (at, at + form.len())));
        if ranges.is_empty() {
            return Cow::Borrowed(text);
        }
        ranges.sort_unstable();
        let (mut masked, mut done) = (String::new(), 0);
        for (start, end) in ranges {
            if let Some(before) = text.get(done..start) {
                masked.extend([before, MASK]);
            }
            done = done.max(end);
        }
        masked.extend(text.get(done..));
        Cow::Owned(masked)
    }

    /// Borrowed exactly when `value` holds no secret.
    pub(super) fn value<'a>(&self, value: &'a Value) -> Cow<'a, Value> {
        if self.forms.is_empty() || !self.finds_in(value) {
            return Cow::Borrowed(value);
        }
        Cow::Owned(self.rebuild(value))
    }

    fn rebuild(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.text(text).into(),
            Value::Array(items) => items.iter().map(|item| self.rebuild(item)).collect(),
            Value::Object(members) if !bytes::is_bytes(value) => {
                members.iter().map(|(key, member)| (self.text(key), self.rebuild(member))).collect()
            }
            _ if self.finds_in(value) => MASK.into(),
            _ => value.clone(),
        }
    }

    fn finds_in(&self, value: &Value) -> bool {
        let finds = |text: &str| self.forms.iter().any(|form| text.contains(form.as_str()));
        match value {
            Value::Null | Value::Bool(_) => false,
            Value::Number(number) => finds(&number.to_string()),
            Value::String(text) => finds(text),
            Value::Array(items) => items.iter().any(|item| self.finds_in(item)),
            Value::Object(members) => {
                bytes::from_value(value).is_some_and(|raw| finds(&String::from_utf8_lossy(&raw)))
                    || members.iter().any(|(key, member)| finds(key) || self.finds_in(member))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_secret_is_found_in_the_forms_that_programs_print() {
        let masker = Masker::new(["pa\"ss word/1\n", "first line of key\r\nsecond line of key"]);
        for (text, masked) in [
            ("is pa\"ss word/1.", "is ***."),
            (r#"{"k":"pa\"ss word/1"}"#, r#"{"k":"***"}"#),
            ("?k=pa%22ss%20word%2F1", "?k=***"),
            ("Basic cGEic3Mgd29yZC8x", "Basic ***"),
            ("2: second line of key", "2: ***"),
            ("pass word", "pass word"),
        ] {
            assert_eq!(masker.text(text), masked);
        }
    }

    #[test]
    fn secrets_that_overlap_leave_nothing_behind() {
        assert_eq!(Masker::new(["abcdef", "defghi", "cd"]).text("<abcdefghi>"), "<***>");
    }

    #[test]
    fn keys_numbers_and_bytes_are_masked_too() {
        let raw = bytes::to_value(b"\xff pin 493817");
        let value = json!({ "493817": [493_817, 7, raw], "clean": bytes::to_value(b"x") });
        let masked = json!({ "***": ["***", 7, "***"], "clean": bytes::to_value(b"x") });
        assert_eq!(*Masker::new(["493817"]).value(&value), masked);
    }
}
