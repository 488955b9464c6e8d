//! How much one run may do and hold.

use std::fmt::Display;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::Value;

use super::{Category, Failure};

/// The largest value that one step may give, in bytes.
pub(crate) const MAX_VALUE_BYTES: usize = 32 << 20;
/// Leaves room, under the JSON parser's own limit, for the line around a value.
const MAX_VALUE_DEPTH: usize = 100;
/// Of all the values of a run together.
const MAX_RUN_BYTES: usize = 1 << 30;
/// Tasks and iterations, those of child workflows included.
const MAX_STEPS: usize = 100_000;
pub(super) const MAX_ITEMS: usize = 10_000;
/// Of one fan-out's iterations, and of all the steps that are at work rather than waiting.
pub(super) const MAX_PARALLEL: usize = 64;

#[derive(Default)]
pub(super) struct Budget {
    steps: AtomicUsize,
    bytes: AtomicUsize,
}

impl Budget {
    pub(super) fn take_step(&self) -> Result<(), Failure> {
        if self.steps.fetch_add(1, Ordering::Relaxed) >= MAX_STEPS {
            return Err(exceeded(format!("a run takes at most {MAX_STEPS} steps")));
        }
        Ok(())
    }

    pub(super) fn admit(&self, value: Value) -> Result<Value, Failure> {
        let bytes = check_size(&value)?;
        if self.bytes.fetch_add(bytes, Ordering::Relaxed) + bytes > MAX_RUN_BYTES {
            return Err(exceeded("the values of this run come to more than 1 GiB"));
        }
        Ok(value)
    }
}

/// About the length of `value` as JSON, if that and its nesting are within the limits.
pub(super) fn check_size(value: &Value) -> Result<usize, Failure> {
    let (mut bytes, mut pending) = (0, vec![(value, 0)]);
    while let Some((value, depth)) = pending.pop() {
        bytes += 1;
        match value {
            Value::String(text) => bytes += text.len(),
            Value::Array(items) => pending.extend(items.iter().map(|item| (item, depth + 1))),
            Value::Object(members) => {
                bytes += members.keys().map(String::len).sum::<usize>();
                pending.extend(members.values().map(|member| (member, depth + 1)));
            }
            _ => bytes += 4,
        }
        if bytes > MAX_VALUE_BYTES + 1 {
            return Err(exceeded("the value is larger than 32 MiB"));
        } else if depth > MAX_VALUE_DEPTH {
            return Err(exceeded(format!("the value is nested more than {MAX_VALUE_DEPTH} deep")));
        }
    }
    Ok(bytes)
}

pub(super) fn exceeded(message: impl Display) -> Failure {
    Failure::new("NIKA-LIMIT-001", Category::Budget, message)
}
