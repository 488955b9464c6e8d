//! Keeps a connection's credentials out of what its target sends back.

use std::mem;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;

const MASK: &str = "[redacted]";
/// A part shorter than this, such as `Bearer`, is no secret by itself.
const MIN_PART_BYTES: usize = 8;

#[derive(Clone, Default)]
pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    /// An API may quote a header whole, or only the token, cookie or password in it.
    pub(crate) fn add_header(&mut self, value: &str) {
        let basic = value.strip_prefix("Basic ").and_then(|pair| BASE64_STANDARD.decode(pair).ok());
        let basic = basic.and_then(|pair| String::from_utf8(pair).ok()).unwrap_or_default();
        let parts = value.split([' ', ';', '=', '"', ',']).chain(basic.splitn(2, ':'));
        self.0.push(value.into());
        self.0.extend(parts.filter(|part| part.len() >= MIN_PART_BYTES).map(String::from));
    }

    /// A short one would mask every word that holds it.
    pub(crate) fn add_variable(&mut self, value: &str) {
        self.0.extend((value.len() >= MIN_PART_BYTES).then(|| value.into()));
    }

    pub(crate) fn appear_in(&self, text: &str) -> bool {
        self.0.iter().any(|secret| text.contains(secret))
    }

    pub(crate) fn mask(&self, value: &mut Value) {
        match value {
            Value::String(text) => self.mask_text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask(item)),
            Value::Object(entries) => {
                for (mut key, mut value) in mem::take(entries) {
                    self.mask_text(&mut key);
                    self.mask(&mut value);
                    entries.insert(key, value);
                }
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }

    fn mask_text(&self, text: &mut String) {
        for secret in &self.0 {
            if text.contains(secret) {
                *text = text.replace(secret, MASK);
            }
        }
    }
}
