//! What an unquoted scalar means under the YAML 1.2 core schema.

use std::borrow::Cow;

use serde_json::Number;

use super::Kind;

/// `None` for a number that is not finite.
pub(super) fn resolve(text: Cow<'_, str>) -> Option<Kind<'_>> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(&text);
    let radix = [("0x", 16), ("0o", 8)].into_iter().find_map(|(prefix, radix)| {
        let digits = text.strip_prefix(prefix).filter(|digits| !digits.starts_with('+'))?;
        u64::from_str_radix(digits, radix).ok()
    });
    match (text.as_ref(), unsigned) {
        ("" | "~" | "null" | "Null" | "NULL", _) => Some(Kind::Null),
        ("true" | "True" | "TRUE", _) => Some(Kind::Bool(true)),
        ("false" | "False" | "FALSE", _) => Some(Kind::Bool(false)),
        (".nan" | ".NaN" | ".NAN", _) | (_, ".inf" | ".Inf" | ".INF") => None,
        _ if radix.is_some() => radix.map(|integer| Kind::Number(integer.into())),
        // Rust would also read `inf` and `nan` as numbers; past the first character it agrees.
        _ if !unsigned.starts_with(|first: char| first.is_ascii_digit() || first == '.') => {
            Some(Kind::Text(text))
        }
        _ => match (text.parse().ok().and_then(Number::from_i128), text.parse()) {
            (Some(integer), _) => Some(Kind::Number(integer)),
            (None, Ok(float)) => Number::from_f64(float).map(Kind::Number),
            (None, Err(_)) => Some(Kind::Text(text)),
        },
    }
}
