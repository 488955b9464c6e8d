//! The operator's file of servers, in the `mcpServers` shape that most clients share.

use std::collections::{BTreeMap, HashMap};

use http::{HeaderName, HeaderValue};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use url::Url;

use crate::permits::PathGlob;

/// Its tools are the governed operations.
const RESERVED: &str = "onceward";
/// A shorter value would be masked all over ordinary text.
const MIN_SECRET_BYTES: usize = 8;

pub(super) struct Server {
    pub(super) location: Location,
    /// The values of its `env` and `headers`, which it may quote when it fails.
    secrets: Vec<SecretString>,
}

pub(super) enum Location {
    Program(Program),
    Remote { url: Url, headers: HashMap<HeaderName, HeaderValue> },
}

pub(super) struct Program {
    pub(super) argv: Vec<String>,
    pub(super) env: Vec<(String, String)>,
    pub(super) cwd: Option<String>,
    /// Its own code, beyond what the workflow may read.
    pub(super) read: Vec<PathGlob>,
}

#[derive(Deserialize)]
struct File {
    #[serde(rename = "mcpServers")]
    servers: BTreeMap<String, Entry>,
}

/// Other clients keep keys of their own here, so an unknown one is no error.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    #[serde(rename = "type")]
    transport: Option<String>,
    disabled: bool,
    command: Option<String>,
    args: Vec<String>,
    env: BTreeMap<String, String>,
    cwd: Option<String>,
    read: Vec<String>,
    url: Option<String>,
    headers: BTreeMap<String, String>,
}

type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

/// What is wrong with one server is kept until it is used, so that it spoils no other.
pub(super) fn parse(
    text: &str,
    variables: Variables<'_>,
) -> Result<BTreeMap<String, Result<Server, String>>, String> {
    let File { mut servers } =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|it| it.to_string())?;
    servers.retain(|_, entry| !entry.disabled);
    if servers.contains_key(RESERVED) {
        return Err(format!(
            "the name `{RESERVED}` is reserved for governed steps; rename that server"
        ));
    }
    Ok(servers.into_iter().map(|(name, entry)| (name, entry.settle(variables))).collect())
}

impl Entry {
    fn settle(self, variables: Variables<'_>) -> Result<Server, String> {
        let expand = |text: &String| expand(text, variables);
        let expand_values = |map: &BTreeMap<String, String>| -> Result<Vec<_>, String> {
            map.iter().map(|(name, value)| Ok((name.clone(), expand(value)?))).collect()
        };
        let (env, headers) = (expand_values(&self.env)?, expand_values(&self.headers)?);
        // The token of `Bearer <token>` is quoted without its scheme.
        let words = env.iter().chain(&headers).flat_map(|(_, value)| value.split_whitespace());
        let secrets = words.filter(|word| word.len() >= MIN_SECRET_BYTES).map(Into::into).collect();

        let location = match (&self.command, &self.url) {
            _ if self.transport.as_deref() == Some("sse") => {
                return Err("the `sse` transport is not supported; use streamable HTTP".into());
            }
            (Some(command), None) => {
                let glob = |entry| {
                    expand(entry)?.parse().map_err(|why| format!("`read` has {entry:?}, but {why}"))
                };
                Location::Program(Program {
                    argv: [command]
                        .into_iter()
                        .chain(&self.args)
                        .map(expand)
                        .collect::<Result<_, _>>()?,
                    env,
                    cwd: self.cwd.as_ref().map(expand).transpose()?,
                    read: self.read.iter().map(glob).collect::<Result<_, String>>()?,
                })
            }
            (None, Some(url)) => remote(&expand(url)?, &headers)?,
            _ => return Err("it needs exactly one of `command` and `url`".into()),
        };
        Ok(Server { location, secrets })
    }
}

fn remote(url: &str, headers: &[(String, String)]) -> Result<Location, String> {
    let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let headers = headers.iter().map(|(name, value)| {
        let header = name.parse().ok().zip(value.parse().ok());
        header.ok_or_else(|| format!("{name:?} and its value are not a valid header"))
    });
    Ok(Location::Remote {
        url: url.ok_or("its `url` is not an HTTP or HTTPS URL")?,
        headers: headers.collect::<Result<_, _>>()?,
    })
}

/// Fills in each `${NAME}` and `${NAME:-default}`.
fn expand(text: &str, variables: Variables<'_>) -> Result<String, String> {
    let mut pieces = text.split("${");
    let mut expanded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (reference, rest) = piece.split_once('}').ok_or("a `${` in it has no `}`")?;
        let value = match reference.split_once(":-") {
            Some((name, default)) => {
                variables(name).filter(|value| !value.is_empty()).unwrap_or_else(|| default.into())
            }
            None => {
                variables(reference).ok_or_else(|| format!("it needs the variable {reference}"))?
            }
        };
        expanded.extend([&value, rest]);
    }
    Ok(expanded)
}

impl Server {
    pub(super) fn mask(&self, text: String) -> String {
        self.secrets.iter().fold(text, |text, secret| text.replace(secret.expose_secret(), "***"))
    }
}
