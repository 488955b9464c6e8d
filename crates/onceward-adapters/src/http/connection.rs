//! One API: where it is, and what goes with every request to it.

use std::{collections::BTreeMap, time::Duration};

use http::{HeaderMap, HeaderName, HeaderValue};
use onceward_core::scope::Mistake;
use url::Url;

use super::{Header, Settings};
use crate::{client, secrets::Secrets};

/// These say where a request goes and where it ends.
const FRAMING_HEADERS: [&str; 8] = [
    "connection",
    "content-length",
    "expect",
    "host",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];
const CREDENTIAL_HEADERS: [&str; 3] = ["authorization", "cookie", "proxy-authorization"];

pub struct Connection {
    /// The base URL, without a final slash.
    endpoint: String,
    plain_headers: BTreeMap<String, String>,
    pub(super) secret_headers: HeaderMap,
    pub(super) secrets: Secrets,
    pub(super) client: reqwest::Client,
    pub(super) timeout: Duration,
}

impl Connection {
    /// Makes no request. A mistake's path starts inside the connection's entry.
    pub fn new(Settings { url, headers, ca_file, timeout }: Settings) -> Result<Self, Mistake> {
        let mut connection = Self {
            endpoint: endpoint(&url).map_err(|why| Mistake::at(&["url"], why))?,
            plain_headers: BTreeMap::new(),
            secret_headers: HeaderMap::new(),
            secrets: Secrets::default(),
            client: client::once_only(ca_file.as_deref(), timeout)
                .map_err(|why| Mistake::at(&["caFile"], why))?,
            timeout,
        };
        for (name, header) in headers {
            let added = connection.add_header(&name, header);
            added.map_err(|why| Mistake::at(&["headers", &name], why))?;
        }
        Ok(connection)
    }

    /// The client, every header, and the secrets among them, for a protocol that runs on HTTP.
    pub(crate) fn into_parts(mut self) -> (reqwest::Client, HeaderMap, Secrets) {
        let plain = self.plain_headers.into_iter();
        self.secret_headers.extend(plain.filter_map(|(name, value)| {
            Some((HeaderName::try_from(name).ok()?, HeaderValue::try_from(value).ok()?))
        }));
        (self.client, self.secret_headers, self.secrets)
    }

    pub(super) fn endpoint(&self) -> &str {
        &self.endpoint
    }

    pub(super) fn plain_headers(&self) -> &BTreeMap<String, String> {
        &self.plain_headers
    }

    /// Succeeds if a request may carry a header called `name` in plain view.
    pub(super) fn check_plain_header(&self, name: &str) -> Result<HeaderName, &'static str> {
        let name = self.check_header(name)?;
        if CREDENTIAL_HEADERS.contains(&name.as_str()) {
            return Err("this is a credential; give it on the connection, as { env } or { file }");
        }
        Ok(name)
    }

    /// Where `link`, from a reply to `base`, leads, if the credentials may follow it there.
    pub(super) fn follow(&self, base: &str, link: &str) -> Option<String> {
        let mut url = Url::parse(base).ok()?.join(link).ok()?;
        url.set_fragment(None);
        // A server that decodes before it routes would find a way out of the prefix in these.
        let path = percent_encoding::percent_decode_str(url.path()).decode_utf8_lossy();
        let climbs = path.split(['/', '\\', ';']).any(|part| part == "..");
        let is_beneath = url.as_str().strip_prefix(&self.endpoint)?.starts_with('/');
        (is_beneath && !climbs && !link.is_empty()).then(|| url.into())
    }

    fn check_header(&self, name: &str) -> Result<HeaderName, &'static str> {
        let name = HeaderName::try_from(name).map_err(|_| "this is not a header's name")?;
        if FRAMING_HEADERS.contains(&name.as_str()) {
            return Err("Onceward sets this header itself; remove it");
        }
        if self.secret_headers.contains_key(&name) || self.plain_headers.contains_key(name.as_str())
        {
            return Err("the connection already sets this header");
        }
        Ok(name)
    }

    fn add_header(&mut self, name: &str, header: Header) -> Result<(), &'static str> {
        let (Header::Text(text) | Header::Secret(text)) = &header;
        let mut value = HeaderValue::try_from(text)
            .map_err(|_| "a header's value is one line, with no control characters")?;
        match header {
            Header::Text(text) => {
                self.plain_headers.insert(self.check_plain_header(name)?.to_string(), text);
            }
            Header::Secret(secret) => {
                value.set_sensitive(true);
                self.secret_headers.insert(self.check_header(name)?, value);
                self.secrets.add_header(&secret);
            }
        }
        Ok(())
    }
}

fn endpoint(url: &str) -> Result<String, &'static str> {
    let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or("expected a URL such as https://api.example.com/v1")?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err("the URL is shown to reviewers; put credentials under `headers`");
    }
    if url.query().is_some() || url.fragment().is_some() {
        return Err("paths go after this URL, so it cannot have a ? or # part");
    }
    Ok(url.as_str().trim_end_matches('/').into())
}
