//! The YAML of a configuration: parsing it, and finding a mistake's place in it.

use std::{
    cell::Cell,
    fmt,
    path::{Path, PathBuf},
};

use onceward_core::scope::Mistake;
use serde::de::{
    DeserializeOwned, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor,
};
use serde_path_to_error::{Segment, Track};
use serde_saphyr::{
    Error, MessageFormatter, Options, Spanned, UserMessageFormatter,
    with_deserializer_from_str_with_options as with_deserializer,
};

use super::{
    error::{ConfigError, Place},
    files::{Folder, read_text},
};

const MAX_DEPTH: usize = 32;
const MAX_NODES: usize = 250_000;

pub(super) struct Source {
    path: PathBuf,
    folder: Folder,
    text: String,
}

fn options() -> Options {
    serde_saphyr::options! {
        strict_booleans: true,
        reject_unsupported_tags: true,
        with_snippet: false,
        emit_comments: false,
        budget: serde_saphyr::budget! {
            max_depth: MAX_DEPTH,
            max_nodes: MAX_NODES,
            // Hundreds of enrollments may rightly share one anchor.
            enforce_alias_anchor_ratio: false,
        },
    }
}

impl Source {
    pub(super) fn read(path: &Path) -> Result<Self, ConfigError> {
        let read = read_text(path)
            .and_then(|text| Ok(Self { path: path.into(), folder: Folder::of(path)?, text }));
        read.map_err(|error| {
            let remedy = match path.exists() {
                true => "",
                false => "; name a file with --config, or try `onceward dev`",
            };
            ConfigError::new(path, None, &[], format!("cannot be read: {error}{remedy}"))
        })
    }

    /// Its secrets will not be read.
    pub(super) fn blind(mut self) -> Self {
        self.folder.is_blind = true;
        self
    }

    pub(super) fn folder(&self) -> &Folder {
        &self.folder
    }

    pub(super) fn parse<T: DeserializeOwned>(&self) -> Result<T, ConfigError> {
        let mut track = Track::new();
        let parsed = with_deserializer(&self.text, options(), |yaml| {
            T::deserialize(serde_path_to_error::Deserializer::new(yaml, &mut track))
        });
        parsed.map_err(|error| {
            let path = track.path();
            let keys = path.iter().filter_map(|segment| match segment {
                Segment::Map { key } => Some(key.clone()),
                Segment::Seq { index } => Some(index.to_string()),
                Segment::Enum { .. } | Segment::Unknown => None,
            });
            let error = self.explain(&error, keys.collect());
            // It comes with text copied from a web page, and looks like any other space.
            match self.text.lines().position(|line| line.contains('\u{a0}')) {
                Some(index) => error.adding(&format!("line {} has a no-break space", index + 1)),
                None => error,
            }
        })
    }

    /// Points at the last of the mistake's keys that the file has.
    pub(super) fn locate(&self, Mistake { path, message }: Mistake) -> ConfigError {
        ConfigError::new(&self.path, Some(self.find(&path)), &path, message)
    }

    fn find(&self, keys: &[String]) -> Place {
        let found = Cell::new(Place::START);
        // It stops reading at the last key, which the parser takes for an error.
        _ = with_deserializer(&self.text, options(), |yaml| {
            Seek { keys, found: &found }.deserialize(yaml)
        });
        found.get()
    }

    /// Says what was expected and never what was found, which may be a misplaced secret.
    fn explain(&self, error: &Error, mut path: Vec<String>) -> ConfigError {
        let message = match error.original_error() {
            Error::SerdeUnknownField { expected, .. } => {
                let place = self.find(&path);
                // `token:abc`, for want of a space, is one key.
                if let Some(key) = path.last_mut() {
                    key.truncate(key.find([':', '=', ' ']).unwrap_or(key.len()));
                }
                let message = format!("unknown key; the keys here are {}", expected.join(", "));
                return ConfigError::new(&self.path, Some(place), &path, message);
            }
            Error::SerdeUnknownVariant { expected, .. } => {
                format!("expected {}", expected.join(" or "))
            }
            Error::SerdeMissingField { field, .. } => format!("add the missing key `{field}`"),
            Error::SerdeInvalidType { expected, .. }
            | Error::SerdeInvalidValue { expected, .. } => {
                format!("expected {expected}")
            }
            Error::Unexpected { expected, .. } => format!("expected {}", plainly(expected)),
            Error::InvalidScalar { ty, .. } => format!("expected {}", plainly(ty)),
            Error::InvalidBooleanStrict { .. } => "expected true or false".into(),
            Error::NullIntoString { .. } => "give it a value".into(),
            Error::Eof { .. } if path.is_empty() => "it is empty; declare `tenants`".into(),
            Error::Message { msg, .. } => msg.clone(),
            other => {
                let message = match other {
                    Error::UnsupportedTag { .. } => "tags such as !secret are not supported".into(),
                    Error::NonFiniteFloat { .. } => "not a usable number; quote text".into(),
                    Error::Budget { .. } | Error::AliasReplayLimitExceeded { .. } => format!(
                        "too large: the limits are {MAX_DEPTH} levels of nesting and \
                         {MAX_NODES} keys and values, with aliases expanded"
                    )
                    .into(),
                    _ => UserMessageFormatter.format_message(other),
                };
                let place = error.location().map_or(Place::START, Place::from);
                return ConfigError::new(&self.path, Some(place), &[], message.into());
            }
        };
        self.locate(Mistake { path, message })
    }
}

/// The parser's word for a kind of value, as a user would say it.
fn plainly(kind: &str) -> &str {
    match kind {
        "mapping start" => "keys with values, such as { key: value }",
        "sequence start" => "a list, such as [first, second]",
        "string scalar" | "scalar" => "a single value",
        "u8" => "a whole number from 0 to 255",
        "u64" => "a whole number that is not negative",
        "i64" => "a whole number",
        other => other,
    }
}

/// Walks down the document by `keys`, noting the place of each.
#[derive(Clone, Copy)]
struct Seek<'a> {
    keys: &'a [String],
    found: &'a Cell<Place>,
}

impl<'de> DeserializeSeed<'de> for Seek<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, yaml: D) -> Result<(), D::Error> {
        yaml.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Seek<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a mapping or a list")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let Some((wanted, keys)) = self.keys.split_first() else { return Ok(()) };
        while let Some(key) = entries.next_key::<Spanned<String>>()? {
            if key.value == *wanted {
                self.found.set(key.referenced.into());
                return entries.next_value_seed(Self { keys, ..self });
            }
            entries.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let Some((wanted, keys)) = self.keys.split_first() else { return Ok(()) };
        let Ok(index) = wanted.parse::<usize>() else { return Ok(()) };
        for _ in 0..index {
            if items.next_element::<IgnoredAny>()?.is_none() {
                return Ok(());
            }
        }
        if !keys.is_empty() {
            items.next_element_seed(Self { keys, ..self })?;
        } else if let Some(item) = items.next_element::<Spanned<IgnoredAny>>()? {
            self.found.set(item.referenced.into());
        }
        Ok(())
    }
}
