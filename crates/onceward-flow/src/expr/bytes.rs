//! Bytes among JSON values: an object whose only member is `"$bytes"`, holding base64. In that form
//! they pass through a trace, jq and `outputs` unharmed.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

const KEY: &str = "$bytes";

pub(crate) fn to_value(bytes: &[u8]) -> Value {
    json!({ KEY: STANDARD.encode(bytes) })
}

pub(crate) fn from_value(value: &Value) -> Option<Vec<u8>> {
    STANDARD.decode(encoded(value)?).ok()
}

pub(crate) fn is_bytes(value: &Value) -> bool {
    encoded(value).is_some()
}

fn encoded(value: &Value) -> Option<&str> {
    value.as_object().filter(|members| members.len() == 1)?.get(KEY)?.as_str()
}
