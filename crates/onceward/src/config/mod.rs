//! Turns `onceward.yaml`, and the files that it names, into all that a node runs with.
//!
//! Loading only reads local files, apart from pinning new MCP tools. Each part reports a [`Mistake`] by the keys that lead to it,
//! and [`Source`] finds those keys in the text.

mod check;
mod connection;
mod enrollment;
mod error;
mod files;
mod http;
mod identity;
mod limits;
mod mcp;
mod router;
mod source;
mod storage;
mod tenant;

use std::{
    collections::{BTreeMap, BTreeSet},
    net::{Ipv4Addr, SocketAddr},
    path::{Path, PathBuf},
    time::Duration,
};

use onceward_core::{
    Digest, Span,
    json::never_blank,
    rules::{Dispatch, Rules},
    scope::Mistake,
};
use onceward_runtime::{Adapters, BacklogLimits, router::RouterSetup};
use onceward_server::{Credentials, Limits, Tls};
use serde::Deserialize;
use serde_json::json;

pub(crate) use self::{
    check::Check,
    error::ConfigError,
    mcp::{Enrolled, Survey, Upstream},
    storage::{Storage, default_key_path},
};
use self::{
    connection::Site,
    files::{Folder, Secret},
    identity::IssuerEntry,
    limits::LimitsEntry,
    mcp::Pins,
    router::RouterEntry,
    source::Source,
    storage::StoreEntry,
    tenant::TenantEntry,
};

pub(crate) const FILE_NAME: &str = "onceward.yaml";
const DEFAULT_LISTEN: (Ipv4Addr, u16) = (Ipv4Addr::LOCALHOST, 7420);

pub(crate) struct Config {
    pub(crate) listen: SocketAddr,
    pub(crate) tls: Option<Tls>,
    pub(crate) storage: Storage,
    pub(crate) trusted_keys: Option<BTreeSet<String>>,
    pub(crate) rules: Rules,
    pub(crate) adapters: Adapters,
    pub(crate) credentials: Credentials,
    pub(crate) limits: Limits,
    pub(crate) backlog: BacklogLimits,
    pub(crate) router: RouterSetup,
    /// What could not be checked, or will not work, though the rest can run.
    pub(crate) warnings: Vec<String>,
}

/// The file as it is written.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Document {
    listen: Option<String>,
    public_url: Option<String>,
    #[serde(default, deserialize_with = "never_blank")]
    tls: Option<TlsEntry>,
    store: Option<StoreEntry>,
    signing_key: Option<Secret>,
    #[serde(default, deserialize_with = "never_blank")]
    trusted_keys: Option<Vec<String>>,
    state_dir: Option<PathBuf>,
    #[serde(default)]
    dispatch: DispatchEntry,
    #[serde(default)]
    limits: LimitsEntry,
    #[serde(default)]
    router: RouterEntry,
    #[serde(default)]
    issuers: BTreeMap<String, IssuerEntry>,
    tenants: BTreeMap<String, TenantEntry>,
}

impl Config {
    /// Starts no program and writes nothing.
    pub(crate) async fn load(path: &Path) -> Result<Self, ConfigError> {
        Self::load_with(&Source::read(path)?, &Pins::beside(path)?, &[]).await
    }

    async fn load_with(
        source: &Source,
        pins: &Pins,
        started: &[Upstream],
    ) -> Result<Self, ConfigError> {
        let document: Document = source.parse()?;
        let folder = source.folder();
        let locate = |mistake| source.locate(mistake);

        let listen = listen(document.listen).map_err(locate)?;
        let tls = document.tls.map(|tls| tls.load(folder)).transpose().map_err(locate)?;
        let storage = Storage::load(document.store, document.signing_key, folder);
        let storage = storage.map_err(locate)?;
        let trusted_keys = document.trusted_keys.map(storage::key_ids).transpose();
        let trusted_keys = trusted_keys.map_err(locate)?;
        let dispatch = document.dispatch.complete().map_err(locate)?;
        let state_dir = folder.join(document.state_dir.unwrap_or_else(|| ".onceward".into()));
        if document.tenants.is_empty() {
            return Err(locate(Mistake::at(&["tenants"], "declare at least one tenant")));
        }
        check_names(&document.tenants, "tenants").map_err(locate)?;

        let (mut tenants, mut adapters) = (BTreeMap::new(), Adapters::new());
        let (mut credentials, mut digests, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
        for (name, entry) in document.tenants {
            let timeout = dispatch.timeout;
            let site =
                Site { tenant: &name, folder, state_dir: &state_dir, pins, started, timeout };
            let loaded = entry.load(source, site).await?;
            warnings.extend(loaded.unpinned.iter().map(|tool| {
                format!("{tool} of {name} has no pin, so its name and input fields are unchecked")
            }));
            digests.push(loaded.digest);
            credentials.extend(loaded.credentials);
            adapters.insert(name.clone(), loaded.adapters);
            tenants.insert(name, loaded.tenant);
        }
        let agreed =
            json!({ "dispatch": dispatch, "issuers": document.issuers, "tenants": digests });
        // A configuration with no `router` keeps the digest that it has always had.
        let agreed = match document.router == RouterEntry::default() {
            true => agreed,
            false => json!([agreed, document.router]),
        };
        let digest = Digest::of("onceward/configuration/v1", &agreed);
        let credentials = identity::credentials(credentials, document.issuers, folder);
        let credentials = credentials.map_err(locate)?;
        let rules = Rules { digest, dispatch, tenants };
        let (limits, backlog) = document.limits.complete();
        let router = document.router.load(document.public_url, limits.open_requests, folder);
        let router = router.map_err(locate)?;
        Ok(Self {
            listen,
            tls,
            storage,
            trusted_keys,
            rules,
            adapters,
            credentials,
            limits,
            backlog,
            router,
            warnings,
        })
    }
}

fn listen(written: Option<String>) -> Result<SocketAddr, Mistake> {
    let remedy = "expected an IP address and a port, such as 127.0.0.1:7420 or \"[::]:7420\"";
    let address = written.map_or(Ok(DEFAULT_LISTEN.into()), |address| address.parse());
    address.map_err(|_| Mistake::at(&["listen"], remedy))
}

/// Names go into paths, URLs, logs and Cedar literals, so they need no quoting in any of them.
fn check_names<T>(named: &BTreeMap<String, T>, section: &str) -> Result<(), Mistake> {
    let is_name = |name: &str| {
        name.len() <= 64
            && name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.@".contains(c))
    };
    let remedy = "a name is a letter or digit, then at most 63 of a-z A-Z 0-9 - _ . @";
    match named.keys().find(|name| !is_name(name)) {
        Some(name) => Err(Mistake::at(&[section, name], remedy)),
        None => Ok(()),
    }
}

/// For `map_err`: makes an error a mistake at `path`.
fn at<'a, E: ToString>(path: &'a [&str]) -> impl FnOnce(E) -> Mistake + 'a {
    |error| Mistake::at(path, error.to_string())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TlsEntry {
    certificate: PathBuf,
    key: Secret,
}

impl TlsEntry {
    fn load(self, folder: &Folder) -> Result<Tls, Mistake> {
        let certificates = folder.read(&self.certificate).map_err(at(&["tls", "certificate"]))?;
        let key = self.key.reveal(folder).map_err(at(&["tls", "key"]))?;
        Tls::from_pem(certificates.as_bytes(), key.as_bytes()).map_err(at(&["tls"]))
    }
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct DispatchEntry {
    timeout: Option<Span>,
    lease: Option<Span>,
}

impl DispatchEntry {
    /// A missing value keeps the proportion of the defaults: a lease is one and a half timeouts.
    fn complete(self) -> Result<Dispatch, Mistake> {
        let scaled = |span, by: u128, over: u128| {
            let millis = (Duration::from(span).as_millis() * by).div_ceil(over);
            Span::millis(millis.try_into().unwrap_or(i64::MAX))
        };
        let (timeout, lease) = match (self.timeout, self.lease) {
            (None, None) => return Ok(Dispatch::default()),
            (Some(timeout), None) => (timeout, scaled(timeout, 3, 2)),
            (None, Some(lease)) => (scaled(lease, 2, 3), lease),
            (Some(timeout), Some(lease)) => (timeout, lease),
        };
        if lease <= timeout {
            let remedy = format!("must be longer than the timeout, which is {timeout}");
            return Err(Mistake::at(&["dispatch", "lease"], remedy));
        }
        Ok(Dispatch { timeout, lease })
    }
}
