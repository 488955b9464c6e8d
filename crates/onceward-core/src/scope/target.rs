//! Targets, and the patterns that select them.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::{
    PartialSchema, ToSchema,
    openapi::{OneOfBuilder, RefOr, Schema},
};

/// The names that pick out one thing to change, such as cluster, namespace and Deployment.
pub type Target = BTreeMap<String, String>;

/// The values that one key of a target may have: one, a list, or `"*"` for any.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(into = "Written", try_from = "Written")]
pub enum Selector {
    Any,
    Among(BTreeSet<String>),
}

#[derive(Deserialize, Serialize)]
#[serde(untagged, expecting = "expected a string, a list of strings, or \"*\"")]
enum Written {
    One(String),
    Many(BTreeSet<String>),
}

impl Selector {
    /// The only value that this selects, if there is just one.
    fn exact(&self) -> Option<&String> {
        match self {
            Self::Among(values) if values.len() == 1 => values.first(),
            _ => None,
        }
    }

    pub(crate) fn contains(&self, value: &str) -> bool {
        match self {
            Self::Any => true,
            Self::Among(values) => values.contains(value),
        }
    }

    fn intersect(&self, other: &Self) -> Option<Self> {
        match (self, other) {
            (Self::Any, narrower) | (narrower, Self::Any) => Some(narrower.clone()),
            (Self::Among(ours), Self::Among(theirs)) => {
                let both = ours & theirs;
                (!both.is_empty()).then_some(Self::Among(both))
            }
        }
    }
}

impl TryFrom<Written> for Selector {
    type Error = &'static str;

    fn try_from(written: Written) -> Result<Self, Self::Error> {
        match written {
            Written::One(value) if value == "*" => Ok(Self::Any),
            Written::One(value) => Ok(Self::Among([value].into())),
            Written::Many(values) if values.is_empty() => Err("an empty list selects nothing"),
            Written::Many(values) if values.len() > 1000 => Err("a list has at most 1000 values"),
            Written::Many(values) if values.contains("*") => {
                Err("write \"*\" alone, not in a list")
            }
            Written::Many(values) => Ok(Self::Among(values)),
        }
    }
}

impl From<Selector> for Written {
    fn from(selector: Selector) -> Self {
        match (selector.exact().cloned(), selector) {
            (Some(value), _) => Self::One(value),
            (None, Selector::Any) => Self::One("*".into()),
            (None, Selector::Among(values)) => Self::Many(values),
        }
    }
}

impl PartialSchema for Selector {
    fn schema() -> RefOr<Schema> {
        let either = OneOfBuilder::new().item(String::schema()).item(Vec::<String>::schema());
        either.description(Some("One value, a list of values, or `*` for any.")).into()
    }
}

impl ToSchema for Selector {}

/// A set of targets: a selector for each key.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct TargetPattern(pub BTreeMap<String, Selector>);

impl TargetPattern {
    /// Compares the keys that both have. Which keys they must have is for the operation's type.
    pub(crate) fn matches(&self, target: &Target) -> bool {
        target.iter().all(|(key, value)| self.0.get(key).is_none_or(|own| own.contains(value)))
    }

    pub(crate) fn intersect(&self, other: &Self) -> Option<Self> {
        if !self.0.keys().eq(other.0.keys()) {
            return None;
        }
        let pairs = self.0.iter().zip(other.0.values());
        let both = pairs.map(|((key, ours), theirs)| Some((key.clone(), ours.intersect(theirs)?)));
        both.collect::<Option<_>>().map(Self)
    }

    pub(crate) fn fits(&self, outer: &Self) -> bool {
        self.intersect(outer).as_ref() == Some(self)
    }

    /// The part of the pattern that has the `wanted` values.
    pub(crate) fn restrict(mut self, wanted: &Target) -> Option<Self> {
        for (key, value) in wanted {
            let selector = self.0.get_mut(key).filter(|selector| selector.contains(value))?;
            *selector = Selector::Among([value.clone()].into());
        }
        Some(self)
    }

    /// Every combination of the listed values, with `*` left standing where any value will do.
    pub fn expand(self) -> impl Iterator<Item = Target> {
        let start: Box<dyn Iterator<Item = Target>> = Box::new(std::iter::once(Target::new()));
        self.0.into_iter().fold(start, |targets, (key, selector)| {
            let values = match selector {
                Selector::Any => ["*".to_owned()].into(),
                Selector::Among(values) => values,
            };
            Box::new(targets.flat_map(move |target| {
                let with = |value: &String| {
                    target.clone().into_iter().chain([(key.clone(), value.clone())]).collect()
                };
                Vec::from_iter(values.iter().map(with))
            }))
        })
    }

    /// One target that stands for all that this pattern selects. Each open key gets a control
    /// character of its own, which no real value or constraint contains, so whatever holds for
    /// this target holds for every real one.
    pub(super) fn representative(&self) -> Target {
        let pairs = self.0.iter().zip('\u{1}'..);
        pairs
            .map(|((key, selector), stand_in)| {
                (key.clone(), selector.exact().cloned().unwrap_or_else(|| stand_in.into()))
            })
            .collect()
    }
}

impl fmt::Display for TargetPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        json!(self).fmt(f)
    }
}
