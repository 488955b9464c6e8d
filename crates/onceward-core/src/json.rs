//! Strict JSON for everything that a caller sends.
//!
//! **The caller names nothing trusted**: a digest must mean one command, so text that two parsers
//! could read differently is refused.

use std::fmt;

use serde::de::{
    Deserialize, DeserializeOwned, DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess,
    Visitor,
};
use serde_json::{Map, Value};

use crate::{Code, Reason};

const MAX_DEPTH: usize = 32;
/// RFC 8785 writes numbers as doubles, which confuse neighbouring integers beyond this.
const MAX_EXACT: u64 = 1 << 53;

/// Reads a `T`, refusing duplicate keys, numbers beyond 2^53 and nesting beyond 32 levels.
pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Reason> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let mut reader = serde_json::Deserializer::from_slice(bytes);
    let value = Strict { depth: 0 }
        .deserialize(&mut reader)
        .and_then(|value| reader.end().map(|()| value))
        .map_err(|error| Code::MalformedJson.because(error.to_string()))?;
    serde_path_to_error::deserialize(value)
        .map_err(|error| Code::InvalidRequest.because(error.to_string()))
}

/// How many values `text` holds, or a few more, without parsing it. Once parsed, one of two bytes
/// may take hundreds, so a limit on bytes alone does not bound memory.
pub fn count_values(text: &[u8]) -> usize {
    let (mut count, mut is_quoted, mut bytes) = (1, false, text.iter());
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => is_quoted = !is_quoted,
            b'\\' => _ = bytes.next(),
            b'{' | b'[' | b',' if !is_quoted => count += 1,
            _ => {}
        }
    }
    count
}

/// For a restriction that may be left out, but whose value must not be forgotten: YAML reads
/// `commits:` as null, which would otherwise mean no limit.
pub fn never_blank<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    field: D,
) -> Result<Option<T>, D::Error> {
    let blank = || D::Error::custom("this has no value; give it one, or leave the key out");
    Option::deserialize(field)?.map(Some).ok_or_else(blank)
}

#[derive(Clone, Copy)]
struct Strict {
    depth: usize,
}

impl Strict {
    fn deeper<E: Error>(self) -> Result<Self, E> {
        if self.depth == MAX_DEPTH {
            return Err(E::custom(format_args!("nested more than {MAX_DEPTH} levels deep")));
        }
        Ok(Self { depth: self.depth + 1 })
    }
}

fn number<E: Error>(value: impl Into<Value>, exact: bool) -> Result<Value, E> {
    exact.then(|| value.into()).ok_or_else(|| E::custom("a number beyond 2^53 must be a string"))
}

impl<'de> DeserializeSeed<'de> for Strict {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<Value, D::Error> {
        reader.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Strict {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E: Error>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<Value, E> {
        number(value, value.unsigned_abs() <= MAX_EXACT)
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<Value, E> {
        number(value, value <= MAX_EXACT)
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<Value, E> {
        let exact = value.abs() < MAX_EXACT as f64;
        // `7.0` has the digest of `7`, so it must also be judged and sent as `7`.
        if value.fract() == 0.0 { number(value as i64, exact) } else { number(value, exact) }
    }

    fn visit_str<E: Error>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let inner = self.deeper()?;
        std::iter::from_fn(|| items.next_element_seed(inner).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let inner = self.deeper()?;
        let mut object = Map::new();
        while let Some(key) = entries.next_key::<String>()? {
            if object.contains_key(&key) {
                return Err(A::Error::custom(format_args!("duplicate key {key:?}")));
            }
            object.insert(key, entries.next_value_seed(inner)?);
        }
        Ok(object.into())
    }
}
