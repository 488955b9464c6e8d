//! What the registry reads from an A2A card, of version 1.0 or 0.3.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;
use utoipa::ToSchema;

use crate::{Code, Reason, json};

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Deserialize, Serialize, ToSchema)]
pub enum Protocol {
    #[serde(rename = "1.0")]
    Current,
    #[serde(rename = "0.3")]
    Legacy,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Skill {
    pub id: String,
    #[serde(default)]
    pub name: String,
    #[serde(default)]
    pub description: String,
    #[serde(default)]
    pub tags: Vec<String>,
}

pub struct Card {
    /// As it was served, signatures included.
    pub original: Value,
    pub name: String,
    pub description: String,
    pub skills: Vec<Skill>,
    pub endpoint: Url,
    pub protocol: Protocol,
    /// What the interface wants in each request's `tenant`.
    pub tenant: Option<String>,
    pub streams: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Written {
    name: String,
    description: Option<String>,
    skills: Option<Vec<Skill>>,
    capabilities: Option<Capabilities>,
    supported_interfaces: Option<Vec<Interface>>,
    // The rest are from 0.3.
    url: Option<String>,
    protocol_version: Option<String>,
    preferred_transport: Option<String>,
    additional_interfaces: Option<Vec<Interface>>,
}

#[derive(Deserialize)]
struct Capabilities {
    streaming: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Interface {
    url: String,
    #[serde(alias = "transport")]
    protocol_binding: String,
    protocol_version: Option<String>,
    tenant: Option<String>,
}

impl Card {
    pub const MAX_BYTES: usize = 128 * 1024;

    /// Takes the card's first JSON-RPC interface of the newest protocol.
    pub fn read(bytes: &[u8]) -> Result<Self, Reason> {
        let flawed = |why: String| Code::InvalidCard.because(format!("the agent's card: {why}"));
        let original: Value = json::parse(bytes).map_err(|why| flawed(why.message))?;
        let written: Written =
            serde_path_to_error::deserialize(&original).map_err(|why| flawed(why.to_string()))?;

        let preferred = written.url.map(|url| Interface {
            url,
            protocol_binding: written.preferred_transport.unwrap_or_else(|| "JSONRPC".into()),
            protocol_version: None,
            tenant: None,
        });
        let listed = written.supported_interfaces.into_iter().flatten().chain(preferred);
        let usable = listed
            .chain(written.additional_interfaces.into_iter().flatten())
            .filter(|interface| interface.protocol_binding.eq_ignore_ascii_case("JSONRPC"))
            .filter_map(|interface| {
                let version = interface.protocol_version.as_ref();
                Some((Protocol::named(version.or(written.protocol_version.as_ref()))?, interface))
            });
        let (protocol, interface) = (usable.min_by_key(|(protocol, _)| *protocol))
            .ok_or_else(|| flawed("it has no JSONRPC interface of A2A 1.0 or 0.3".into()))?;
        Ok(Self {
            name: written.name,
            description: written.description.unwrap_or_default(),
            skills: written.skills.unwrap_or_default(),
            endpoint: plain_url(&interface.url).map_err(|why| flawed(format!("its url {why}")))?,
            protocol,
            tenant: interface.tenant.filter(|tenant| !tenant.is_empty()),
            streams: written.capabilities.and_then(|has| has.streaming).unwrap_or(false),
            original,
        })
    }
}

impl Protocol {
    fn named(version: Option<&String>) -> Option<Self> {
        let mut numbers = version.map_or("0.3", String::as_str).split('.');
        match (numbers.next()?, numbers.next()?) {
            ("1", "0") => Some(Self::Current),
            ("0", "3") => Some(Self::Legacy),
            _ => None,
        }
    }
}

/// Where the card is, given its own address or the agent's.
pub fn card_url(given: &str) -> Result<Url, Reason> {
    let url = plain_url(given).map_err(|why| super::invalid("url", format_args!("it {why}")))?;
    Ok(if url.path().ends_with(".json") { url } else { well_known(url, "agent-card.json") })
}

/// Beneath the path, since agents of several owners can share a host.
pub(super) fn well_known(mut url: Url, name: &str) -> Url {
    let path = format!("{}/.well-known/{name}", url.path().trim_end_matches('/'));
    url.set_path(&path);
    url
}

/// Whether it is HTTP and may be stored and shown, having no part that could be a secret.
pub fn is_plain_url(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
        && url.username().is_empty()
        && url.password().or(url.query()).or(url.fragment()).is_none()
}

fn plain_url(text: &str) -> Result<Url, &'static str> {
    (Url::parse(text).ok().filter(is_plain_url))
        .ok_or("must be an http or https URL, with no user, password or query")
}
