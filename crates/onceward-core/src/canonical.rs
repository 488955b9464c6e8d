//! RFC 8785 JSON, of which every digest is made.
//!
//! `serde_json_canonicalizer` would do, but it parses each key again and buffers each member, which
//! is a quarter of an operation's cost. So it writes only the hard numbers, and checks this in tests.

use serde::Serialize;
use serde_json::{Number, Value};

/// Below this, an integer reads the same as the double that RFC 8785 takes it for.
const EXACT: u64 = 1 << 53;

/// No write can fail, with a vector to write to and only finite numbers.
pub(crate) trait Canonical {
    fn write(&self, out: &mut Vec<u8>);
}

/// A text, a null, a boolean or an exact integer, whose JSON has only one form.
pub(crate) struct Plain<T>(pub(crate) T);

impl<T: Serialize> Canonical for Plain<T> {
    fn write(&self, out: &mut Vec<u8>) {
        _ = serde_json::to_writer(out, &self.0);
    }
}

impl Canonical for Value {
    fn write(&self, out: &mut Vec<u8>) {
        match self {
            Self::Object(members) => {
                write_object(members.iter().map(|(key, it)| (key.as_str(), it)), out)
            }
            Self::Array(items) => {
                out.push(b'[');
                for (index, item) in items.iter().enumerate() {
                    out.extend((index > 0).then_some(b','));
                    item.write(out);
                }
                out.push(b']');
            }
            Self::Number(number) if !is_exact(number) => {
                _ = serde_json_canonicalizer::to_writer(number, out)
            }
            plain => Plain(plain).write(out),
        }
    }
}

pub(crate) fn write_object<'a, T: Canonical + ?Sized + 'a>(
    members: impl Iterator<Item = (&'a str, &'a T)>,
    out: &mut Vec<u8>,
) {
    let mut members = Vec::from_iter(members);
    members.sort_unstable_by(|(one, _), (other, _)| one.encode_utf16().cmp(other.encode_utf16()));
    out.push(b'{');
    for (index, (key, value)) in members.into_iter().enumerate() {
        out.extend((index > 0).then_some(b','));
        Plain(key).write(out);
        out.push(b':');
        value.write(out);
    }
    out.push(b'}');
}

fn is_exact(number: &Number) -> bool {
    number.as_i64().is_some_and(|integer| integer.unsigned_abs() < EXACT)
}
