//! Whether every value of one type is a value of another.

use indexmap::IndexMap;

use super::{Bounds, Field, TextRules, Type};
use crate::expr::compare_numbers;

impl Type {
    pub(crate) fn is_subtype_of(&self, wider: &Self) -> bool {
        match (self, wider) {
            (Self::Unknown, _) | (_, Self::Unknown) => true,
            (Self::Union(members), _) => members.iter().all(|member| member.is_subtype_of(wider)),
            (_, Self::Union(members)) => members.iter().any(|member| self.is_subtype_of(member)),
            (Self::Integer(own), Self::Integer(other) | Self::Number(other))
            | (Self::Number(own), Self::Number(other)) => own.lie_within(other),
            (Self::Enum(names), Self::Enum(_) | Self::String(_)) => {
                names.iter().all(|name| wider.admits_text(name))
            }
            (Self::String(own), Self::String(other)) => {
                own.length.lie_within(&other.length)
                    && (other.pattern.is_none() || own.pattern == other.pattern)
            }
            (Self::Uri | Self::Path | Self::Duration | Self::Timestamp, Self::String(rules)) => {
                *rules == TextRules::default()
            }
            (Self::Array(own), Self::Array(other)) | (Self::Map(own), Self::Map(other)) => {
                own.is_subtype_of(other)
            }
            (Self::Object { fields, open: false }, Self::Map(element)) => {
                fields.values().all(|field| field.ty.is_subtype_of(element))
            }
            (Self::Object { fields, open }, Self::Object { fields: wanted, open: roomy }) => {
                (*roomy || (!open && fields.keys().all(|name| wanted.contains_key(name))))
                    && provides(fields, wanted)
            }
            _ => self == wider,
        }
    }

    /// Whether this type, or some member of it if it is a union, is unknown or passes `test`.
    pub(crate) fn may_be(&self, test: fn(&Self) -> bool) -> bool {
        match self {
            Self::Unknown => true,
            Self::Union(members) => members.iter().any(|member| member.may_be(test)),
            _ => test(self),
        }
    }

    pub(crate) fn is_keyed(&self) -> bool {
        matches!(self, Self::Object { .. } | Self::Map(_))
    }

    pub(crate) fn is_text(&self) -> bool {
        matches!(
            self,
            Self::String(_)
                | Self::Enum(_)
                | Self::Uri
                | Self::Path
                | Self::Duration
                | Self::Timestamp
        )
    }
}

fn provides(fields: &IndexMap<String, Field>, wanted: &IndexMap<String, Field>) -> bool {
    wanted.iter().all(|(name, wanted)| match fields.get(name) {
        Some(field) => (wanted.optional || !field.optional) && field.ty.is_subtype_of(&wanted.ty),
        None => wanted.optional,
    })
}

impl Bounds {
    fn lie_within(&self, wider: &Self) -> bool {
        let (min, max) = (self.min.as_ref(), self.max.as_ref());
        wider.min.iter().all(|least| min.is_some_and(|min| compare_numbers(least, min).is_le()))
            && wider
                .max
                .iter()
                .all(|most| max.is_some_and(|max| compare_numbers(max, most).is_le()))
    }
}
