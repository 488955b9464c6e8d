//! Whether a value is of a type.

use indexmap::IndexMap;
use serde_json::{Map, Number, Value};

use super::{Bounds, Field, Misfit, TextRules, Type};
use crate::expr::{bytes, compare_numbers, kind_of};
use crate::suggest::quoted;
use crate::syntax::parse_duration;

impl Type {
    pub(crate) fn fit(&self, value: &Value) -> Result<(), Misfit> {
        let fits = match (self, value) {
            (Self::Unknown, _) | (Self::Null, Value::Null) | (Self::Bool, Value::Bool(_)) => true,
            (Self::Integer(bounds), Value::Number(number)) => {
                number.as_f64().is_some_and(|number| number.fract() == 0.0) && bounds.admit(number)
            }
            (Self::Number(bounds), Value::Number(number)) => bounds.admit(number),
            (Self::Union(members), _) => members.iter().any(|member| member.fit(value).is_ok()),
            (_, Value::String(text)) => self.admits_text(text),
            _ if bytes::is_bytes(value) => *self == Self::Bytes,
            (Self::Array(element), Value::Array(items)) => {
                return items.iter().enumerate().try_for_each(|(position, item)| {
                    element.fit(item).map_err(|misfit| misfit.inside(format!("[{position}]")))
                });
            }
            (Self::Map(element), Value::Object(members)) => {
                return members
                    .iter()
                    .try_for_each(|(key, member)| element.fit_member(key, member));
            }
            (Self::Object { fields, open }, Value::Object(members)) => {
                return fit_object(fields, *open, members);
            }
            _ => false,
        };
        if fits {
            return Ok(());
        }
        Err(Misfit::new(match value {
            Value::Number(number) => format!("{number} is not {self}"),
            Value::String(_) => format!("this string is not {self}"),
            _ => format!("{} is not {self}", kind_of(value)),
        }))
    }

    pub(super) fn admits_text(&self, text: &str) -> bool {
        match self {
            Self::String(TextRules { pattern, length }) => {
                length.admit(&text.chars().count().into())
                    && pattern.iter().all(|pattern| pattern.is_found_in(text))
            }
            Self::Enum(names) => names.contains(text),
            Self::Uri => url::Url::parse(text).is_ok(),
            Self::Path => !text.contains('\0'),
            Self::Duration => parse_duration(text).is_ok(),
            Self::Timestamp => text.parse::<jiff::Timestamp>().is_ok(),
            // YAML, a command line and a model can write bytes only as text.
            Self::Bytes => true,
            _ => false,
        }
    }

    fn fit_member(&self, key: &str, member: &Value) -> Result<(), Misfit> {
        self.fit(member).map_err(|misfit| misfit.inside(format!(".{key}")))
    }
}

fn fit_object(
    fields: &IndexMap<String, Field>,
    open: bool,
    members: &Map<String, Value>,
) -> Result<(), Misfit> {
    for (name, field) in fields {
        match members.get(name) {
            Some(member) => field.ty.fit_member(name, member)?,
            None if field.optional => {}
            None => return Err(Misfit::new(format!("the field {} is missing", quoted(name)))),
        }
    }
    match members.keys().find(|key| !open && !fields.contains_key(*key)) {
        Some(extra) => Err(Misfit::new(format!("the type has no field {}", quoted(extra)))),
        None => Ok(()),
    }
}

impl Bounds {
    fn admit(&self, number: &Number) -> bool {
        self.min.iter().all(|min| compare_numbers(min, number).is_le())
            && self.max.iter().all(|max| compare_numbers(number, max).is_le())
    }
}

impl Misfit {
    fn new(problem: String) -> Self {
        Self { place: String::new(), problem }
    }

    fn inside(self, step: String) -> Self {
        Self { place: step + &self.place, ..self }
    }
}
