//! Bounds what one rendering builds: a short template can name a large value thousands of times.

use serde_json::Value;

use super::EvalError;
use crate::code::Code;

const MAX_MEBIBYTES: usize = 64;

pub(super) struct Room {
    bytes_left: usize,
}

impl Room {
    pub(super) fn new() -> Self {
        Self { bytes_left: MAX_MEBIBYTES << 20 }
    }

    pub(super) fn take(&mut self, bytes: usize) -> Result<(), EvalError> {
        self.bytes_left = self.bytes_left.checked_sub(bytes).ok_or_else(|| EvalError {
            code: Code::TOO_LARGE,
            message: format!("the rendered value is larger than {MAX_MEBIBYTES} MiB"),
        })?;
        Ok(())
    }

    pub(super) fn admit(&mut self, value: Value) -> Result<Value, EvalError> {
        self.take(weight(&value)).map(|()| value)
    }
}

/// About the value's length as JSON.
fn weight(value: &Value) -> usize {
    4 + match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(weight).sum(),
        Value::Object(members) => members.iter().map(|(key, it)| key.len() + weight(it)).sum(),
        _ => 0,
    }
}
