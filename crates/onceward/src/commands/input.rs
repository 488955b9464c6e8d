//! What users type and write: `KEY=VALUE` arguments, and files.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, Read},
    path::Path,
};

use onceward_core::{agents::check_id, json, scope::Constraint};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use serde_saphyr::{Spanned, UserMessageFormatter};

use super::output::Failure;

const MAX_FILE_BYTES: usize = 16 << 20;

/// Reads `KEY=VALUE`.
pub(crate) fn pair(argument: &str) -> Result<(String, String), String> {
    let halves = argument.split_once('=').filter(|(key, _)| !key.is_empty());
    halves.map(|(key, value)| (key.into(), value.into())).ok_or_else(|| "expected KEY=VALUE".into())
}

/// Reads `KEY=TEXT`, which is a string whatever it looks like, or `KEY:=JSON`.
pub(super) fn typed_pair(argument: &str) -> Result<(String, Value), String> {
    let (key, text) = pair(argument)?;
    let Some(key) = key.strip_suffix(':') else { return Ok((key, text.into())) };
    let value = json::parse(text.as_bytes())
        .map_err(|why| format!("after `:=` comes JSON: {}; use `=` for text", why.message))?;
    Ok((key.into(), value))
}

/// Reads `FIELD=PATTERN`, or `FIELD:=JSON`.
pub(super) fn constraint(argument: &str) -> Result<(String, Constraint), String> {
    let (field, value) = typed_pair(argument)?;
    let constraint = match value {
        Value::String(like) => Constraint { like: Some(like), ..Constraint::default() },
        other => serde_json::from_value(other).map_err(|error| error.to_string())?,
    };
    Ok((field, constraint))
}

/// Reads `NAME=AMOUNT`.
pub(super) fn amount(argument: &str) -> Result<(String, u64), String> {
    let (name, amount) = pair(argument)?;
    Ok((name, amount.parse().map_err(|_| "the amount is a whole number, zero or more")?))
}

/// Reads a name that may go into a path.
pub(super) fn id(text: &str) -> Result<String, String> {
    check_id("it is no id", text).map(|()| text.into()).map_err(|why| why.message)
}

/// Refuses a key that `flag` gave twice, rather than pick one of its values.
pub(super) fn unique<V>(
    flag: &str,
    pairs: impl IntoIterator<Item = (String, V)>,
) -> Result<BTreeMap<String, V>, Failure> {
    let mut map = BTreeMap::new();
    for (key, value) in pairs {
        if map.insert(key.clone(), value).is_some() {
            return Err(Failure::usage(format!("{flag} gives {key} twice"), "Give it once."));
        }
    }
    Ok(map)
}

/// Reads a file, or standard input for `-`. Errors call it `name`.
pub(super) fn read_bytes(path: &Path, name: &str) -> Result<Vec<u8>, Failure> {
    let read = || {
        let source: Box<dyn Read> =
            if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        let mut bytes = Vec::new();
        if source.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)? > MAX_FILE_BYTES {
            return Err(io::Error::other("it is over 16 MiB"));
        }
        Ok(bytes)
    };
    read().map_err(|error| Failure::unreadable(name, &error))
}

pub(super) fn read_text(path: &Path, name: &str) -> Result<String, Failure> {
    let text = String::from_utf8(read_bytes(path, name)?).map_err(|error| {
        Failure::usage(format!("{name} is not UTF-8: {error}"), "Save it as UTF-8.")
    })?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, Failure> {
    let name = name_of(path);
    json::parse(read_text(path, &name)?.as_bytes()).map_err(|why| {
        Failure::usage(format!("{name}: {}", why.message), "Correct the JSON at the place named.")
    })
}

fn name_of(path: &Path) -> String {
    if path == "-" { "standard input".into() } else { path.display().to_string() }
}

/// A file of YAML, which includes JSON.
pub(super) struct Document {
    name: String,
    text: String,
}

impl Document {
    pub(super) fn read(path: &Path) -> Result<Self, Failure> {
        let name = name_of(path);
        Ok(Self { text: read_text(path, &name)?, name })
    }

    pub(super) fn parse<T: DeserializeOwned>(&self) -> Result<T, Failure> {
        let options = serde_saphyr::options! {
            strict_booleans: true,
            reject_unsupported_tags: true,
            with_snippet: false,
        };
        serde_saphyr::from_str_with_options(&self.text, options).map_err(|error| {
            let why = error.render_with_formatter(&UserMessageFormatter);
            let next = "Correct the place named. The file is one JSON or YAML mapping.";
            Failure::usage(format!("{}: {why}", self.name), next)
        })
    }

    /// Refuses a number among the fields of `input` that would be sent otherwise than it is
    /// written: the image tag `1.10` must not become `1.1`.
    pub(super) fn check_input(&self) -> Result<(), Failure> {
        #[derive(Deserialize)]
        struct Written {
            #[serde(default)]
            input: BTreeMap<String, Spanned<Value>>,
        }

        let Written { input } = self.parse()?;
        input.values().try_for_each(|value| self.check_spelling(value))
    }

    fn check_spelling(&self, value: &Spanned<Value>) -> Result<(), Failure> {
        let Value::Number(number) = &value.value else { return Ok(()) };
        let span = value.defined.span();
        let characters = self.text.chars().skip(span.offset() as usize).take(span.len() as usize);
        let written = String::from_iter(characters);
        if written == number.to_string() {
            return Ok(());
        }
        let (name, line) = (&self.name, value.defined.line());
        Err(Failure::usage(
            format!("{name}: {written} at line {line} would be sent as the number {number}"),
            format!("Write \"{written}\" for text, or {number} for the number."),
        ))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_the_colon_makes_a_value_typed() {
        for (argument, key, value) in [
            ("replicas=3", "replicas", json!("3")),
            ("replicas:=3", "replicas", json!(3)),
            ("tag=", "tag", json!("")),
            ("query=a:=b=c", "query", json!("a:=b=c")),
            (r#"flags:={"on":true}"#, "flags", json!({ "on": true })),
        ] {
            assert_eq!(typed_pair(argument), Ok((key.into(), value)));
        }
        for argument in ["tag", "=v2", "tag:=v2", "count:=9007199254740993"] {
            assert!(typed_pair(argument).is_err(), "{argument}");
        }
    }
}
