//! Turns jq's values, which can be more than JSON, into JSON of a bounded size.

use jaq_json::{Num, Val};
use serde_json::{Map, Number, Value};

use super::Error;

const MAX_OUTPUT_MIB: usize = 16;
const MAX_DEPTH: usize = 100;
/// What a value is counted as, apart from its text.
const BYTES_PER_VALUE: usize = 8;
/// Beyond this, not every whole number is a float.
const MAX_EXACT: f64 = (1_u64 << 53) as f64;

/// How much more a program may give. jq shares equal parts, so a small value can export to any size.
pub(super) struct Allowance {
    bytes: usize,
}

impl Default for Allowance {
    fn default() -> Self {
        Self { bytes: MAX_OUTPUT_MIB << 20 }
    }
}

impl Allowance {
    pub(super) fn export(&mut self, value: &Val) -> Result<Value, Error> {
        self.export_at(value, 0)
    }

    fn export_at(&mut self, value: &Val, depth: usize) -> Result<Value, Error> {
        if depth > MAX_DEPTH {
            return Err(gives(format!("a value nested more than {MAX_DEPTH} deep")));
        }
        self.spend(BYTES_PER_VALUE)?;
        Ok(match value {
            Val::Null => Value::Null,
            Val::Bool(flag) => Value::Bool(*flag),
            Val::Num(number) => Value::Number(export_number(number)?),
            Val::BStr(_) | Val::TStr(_) => Value::String(self.text(value)?),
            Val::Arr(items) => items
                .iter()
                .map(|item| self.export_at(item, depth + 1))
                .collect::<Result<_, _>>()?,
            Val::Obj(members) => {
                let member =
                    |(key, value)| Ok((self.text(key)?, self.export_at(value, depth + 1)?));
                Value::Object(members.iter().map(member).collect::<Result<Map<_, _>, Error>>()?)
            }
        })
    }

    fn text(&mut self, value: &Val) -> Result<String, Error> {
        let (Val::BStr(bytes) | Val::TStr(bytes)) = value else {
            return Err(gives("an object with a key that is not a string"));
        };
        self.spend(bytes.len())?;
        String::from_utf8(bytes.to_vec()).map_err(|_| gives("a string that is not UTF-8"))
    }

    fn spend(&mut self, bytes: usize) -> Result<(), Error> {
        let left = self.bytes.checked_sub(bytes);
        self.bytes = left.ok_or_else(|| gives(format!("more than {MAX_OUTPUT_MIB} MiB")))?;
        Ok(())
    }
}

/// As in jq, `4 / 2` is `2`.
fn export_number(number: &Num) -> Result<Number, Error> {
    let parsed = number.to_string().parse::<Number>();
    let number =
        parsed.map_err(|_| gives(format!("{number:.20}, which JSON has no number for")))?;
    Ok(match number.as_f64().filter(|_| number.is_f64()) {
        Some(float) if float.fract() == 0.0 && float.abs() <= MAX_EXACT => (float as i64).into(),
        _ => number,
    })
}

fn gives(what: impl AsRef<str>) -> Error {
    Error(format!("the jq program gives {}", what.as_ref()))
}
