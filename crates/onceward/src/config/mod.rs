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
mod notifications;
mod router;
mod rules;
mod sign_in;
mod source;
mod storage;
mod telemetry;
mod tenant;

use std::{
    collections::{BTreeMap, BTreeSet},
    net::{Ipv4Addr, SocketAddr},
    path::{Path, PathBuf},
    time::Duration,
};

use onceward_adapters::otlp::Collector;
use onceward_core::{
    Digest, Span,
    json::never_blank,
    rules::{Dispatch, Principal, Rules},
    scope::Mistake,
};
use onceward_runtime::{Adapters, BacklogLimits, Channels, router::RouterSetup};
use onceward_server::{Credential, Credentials, JwtMatch, Limits, Tls};
use serde::Deserialize;
use serde_json::json;

pub(crate) use self::{
    check::Check,
    error::ConfigError,
    mcp::{Enrolled, Survey, Upstream},
    rules::load_tenant,
    storage::{Storage, default_key_path},
    telemetry::{LogFormat, LogLevel, Logs},
};
use self::{
    connection::Site,
    files::{Folder, Secret, UrlEntry},
    identity::IssuerEntry,
    limits::LimitsEntry,
    mcp::Pins,
    router::RouterEntry,
    source::Source,
    telemetry::OtlpEntry,
    tenant::TenantEntry,
};

pub(crate) const FILE_NAME: &str = "onceward.yaml";
const DEFAULT_LISTEN: (Ipv4Addr, u16) = (Ipv4Addr::LOCALHOST, 7420);

pub(crate) struct Config {
    pub(crate) listen: SocketAddr,
    pub(crate) tls: Option<Tls>,
    pub(crate) storage: Storage,
    /// Tells one store from another without holding its password.
    pub(crate) store_digest: Digest,
    pub(crate) trusted_keys: Option<BTreeSet<String>>,
    pub(crate) rules: Rules,
    pub(crate) adapters: Adapters,
    pub(crate) credentials: Credentials,
    /// The identities that prove themselves with a JWT.
    pub(crate) workloads: Vec<(Principal, JwtMatch)>,
    pub(crate) channels: Channels,
    pub(crate) logs: Logs,
    pub(crate) collector: Option<Collector>,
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
    store: Option<UrlEntry>,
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
    logs: Logs,
    #[serde(default, deserialize_with = "never_blank")]
    otlp: Option<OtlpEntry>,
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
        let store_url = storage::url(document.store, folder).map_err(locate)?;
        let storage = Storage::load(&store_url, document.signing_key, folder).map_err(locate)?;
        let public_url =
            document.public_url.as_deref().map(router::plain).transpose().map_err(locate)?;
        let own_url = public_url.clone().or_else(|| url_of(listen, tls.is_some()));
        let collector = document.otlp.map(|otlp| otlp.load(folder)).transpose();
        let collector = collector.map_err(|mistake| locate(mistake.within(&["otlp"])))?;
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
        let (mut providers, mut channels) = (Vec::new(), Channels::new());
        for (name, entry) in document.tenants {
            let (timeout, public_url) = (dispatch.timeout, own_url.as_deref());
            let site = Site {
                tenant: &name,
                folder,
                state_dir: &state_dir,
                pins,
                started,
                timeout,
                public_url,
            };
            let loaded = entry.load(source, site).await?;
            warnings.extend(loaded.unpinned.iter().map(|tool| {
                format!("{tool} of {name} has no pin, so its name and input fields are unchecked")
            }));
            digests.push(loaded.digest);
            credentials.extend(loaded.credentials);
            providers.extend(loaded.provider.map(|provider| (name.clone(), provider)));
            channels.extend(loaded.channels);
            adapters.insert(name.clone(), loaded.adapters);
            tenants.insert(name, loaded.tenant);
        }
        // A node of an earlier format would drop what it does not know from each row that it
        // rewrites, so a newer one must retire it.
        let agreed = json!({
            "format": onceward_store::FORMAT, "dispatch": dispatch, "issuers": document.issuers,
            "router": document.router, "tenants": digests,
        });
        let digest = Digest::of("onceward/configuration/v1", &agreed);
        let workloads = Vec::from_iter(credentials.iter().filter_map(|(who, how)| match how {
            Credential::Jwt(wanted) => Some((who.clone(), wanted.clone())),
            Credential::Token(_) => None,
        }));
        let credentials = identity::credentials(credentials, document.issuers, folder);
        let mut credentials = credentials.map_err(locate)?;
        for (tenant, provider) in providers {
            let added = credentials.add_provider(&tenant, provider);
            added.map_err(at(&["tenants", &tenant, "signIn", "issuer"])).map_err(locate)?;
        }
        let rules = Rules { digest, dispatch, tenants };
        let (limits, backlog) = document.limits.complete();
        let router = document.router.load(public_url, limits.open_requests, folder);
        let router = router.map_err(locate)?;
        Ok(Self {
            listen,
            tls,
            storage,
            store_digest: Digest::of_bytes(store_url),
            trusted_keys,
            rules,
            adapters,
            credentials,
            workloads,
            channels,
            logs: document.logs,
            collector,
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

/// `None` unless `listen` is one address that a browser could be sent to.
fn url_of(listen: SocketAddr, has_tls: bool) -> Option<String> {
    let is_definite = !listen.ip().is_unspecified() && listen.port() != 0;
    is_definite.then(|| format!("{}://{listen}", if has_tls { "https" } else { "http" }))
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
