//! How deeply a target's result may nest.

use serde_json::Value;

/// Leaves room for the documents that a result is shown in, whose readers stop at 128.
pub(crate) const MAX_DEPTH: usize = 64;

pub(crate) fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(entries) => 1 + entries.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}
