//! Keeps secrets out of all that the engine writes, however they came to be in it.

use std::borrow::Cow;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use crate::expr::bytes;

const MASK: &str = "***";
/// Anything shorter is too likely to be a part of other text.
const MIN_CHARACTERS: usize = 8;
/// Where `base64` and `openssl` break their lines.
const BASE64_WIDTHS: [usize; 2] = [76, 64];
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

#[derive(Default)]
pub(super) struct Masker {
    /// Masked wherever they stand.
    forms: Vec<String>,
    /// Masked only as a whole string.
    short: Vec<String>,
}

impl Masker {
    pub(super) fn new<'a>(secrets: impl IntoIterator<Item = &'a str>) -> Self {
        let is_long = |text: &str| text.chars().count() >= MIN_CHARACTERS;
        let secrets = secrets.into_iter().map(str::trim).filter(|secret| !secret.is_empty());
        let (long, short): (Vec<_>, Vec<_>) = secrets.partition(|secret| is_long(secret));
        let mut forms =
            Vec::from_iter(long.into_iter().flat_map(forms_of).filter(|it| is_long(it)));
        forms.sort_unstable();
        forms.dedup();
        Self { forms, short: short.into_iter().map(str::to_owned).collect() }
    }

    /// All matches are found before any is replaced, so secrets that overlap leave nothing behind.
    pub(super) fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.is_short_secret(text) {
            return Cow::Owned(MASK.to_owned());
        }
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
        if (self.forms.is_empty() && self.short.is_empty()) || !self.finds_in(value) {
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

    fn is_short_secret(&self, text: &str) -> bool {
        self.short.iter().any(|secret| secret == text.trim())
    }

    fn finds_in(&self, value: &Value) -> bool {
        let holds = |text: &str| self.forms.iter().any(|form| text.contains(form.as_str()));
        let finds = |text: &str| self.is_short_secret(text) || holds(text);
        match value {
            Value::Null | Value::Bool(_) => false,
            Value::Number(number) => holds(&number.to_string()),
            Value::String(text) => finds(text),
            Value::Array(items) => items.iter().any(|item| self.finds_in(item)),
            Value::Object(members) => {
                bytes::from_value(value).is_some_and(|raw| finds(&String::from_utf8_lossy(&raw)))
                    || members.iter().any(|(key, member)| finds(key) || self.finds_in(member))
            }
        }
    }
}

/// The ways in which programs print `secret`, and each of their lines.
fn forms_of(secret: &str) -> Vec<String> {
    let quoted = Value::from(secret).to_string();
    let escaped = quoted.get(1..quoted.len() - 1).unwrap_or(secret);
    let mut forms = Vec::from([secret, escaped].map(String::from));
    forms.push(utf8_percent_encode(secret, RESERVED).to_string());
    forms.extend(secret.lines().map(|line| line.trim().to_owned()));

    let base64 = STANDARD_NO_PAD.encode(secret);
    // Whatever follows the secret, such as the line break of `echo`, changes only the last group.
    let steady = base64.get(..secret.len() / 3 * 4).unwrap_or_default();
    for encoded in [base64.as_str(), steady] {
        let lines = BASE64_WIDTHS.iter().flat_map(|width| encoded.as_bytes().chunks(*width));
        forms.extend(lines.map(|line| String::from_utf8_lossy(line).into_owned()));
        forms.push(encoded.to_owned());
    }
    forms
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
        assert_eq!(Masker::new(["abcdefgh", "defghijk"]).text("<abcdefghijk>"), "<***>");
    }

    #[test]
    fn base64_is_found_on_each_of_its_lines() {
        let secret = String::from_iter(('a'..='z').cycle().take(90));
        let encoded = STANDARD_NO_PAD.encode(format!("{secret}\n"));
        let (first, second) = encoded.split_at(76);
        assert_eq!(Masker::new([&*secret]).text(&format!("{first}\n{second}")), "***\n***Cg");
    }

    #[test]
    fn a_short_secret_is_masked_only_as_a_whole_string() {
        let value = json!([12, 1, "order 1 of 3", "1", "1\n"]);
        assert_eq!(*Masker::new(["1"]).value(&value), json!([12, 1, "order 1 of 3", "***", "***"]));
    }

    #[test]
    fn keys_numbers_and_bytes_are_masked_too() {
        let raw = bytes::to_value(b"\xff pin 49381705");
        let value = json!({ "49381705": [49_381_705, 7, raw], "clean": bytes::to_value(b"x") });
        let masked = json!({ "***": ["***", 7, "***"], "clean": bytes::to_value(b"x") });
        assert_eq!(*Masker::new(["49381705"]).value(&value), masked);
    }
}
