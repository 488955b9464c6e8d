//! One entry under `connections`.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use onceward_adapters::{git, http, kubernetes, mcp};
use onceward_core::{Span, rules::Declaration, scope::Mistake};
use onceward_runtime::Adapter;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    at,
    files::{Folder, Secret},
    http::{HeaderEntry, Operations, fingerprints, reveal_headers},
    mcp::{Pins, Upstream, Variable, program},
};

/// What a tenant's connections have in common.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub(super) tenant: &'a str,
    pub(super) folder: &'a Folder,
    /// Where each may make a folder, under its tenant's name and its own.
    pub(super) state_dir: &'a Path,
    pub(super) pins: &'a Pins,
    /// The MCP servers that were started to be pinned, and need not start again.
    pub(super) started: &'a [Upstream],
    /// How long a target has to reply.
    pub(super) timeout: Span,
    /// Where people reach the server, if that can be told.
    pub(super) public_url: Option<&'a str>,
}

impl<'a> Site<'a> {
    pub(super) fn public_url(self) -> Result<&'a str, Mistake> {
        let remedy = "this needs the address at which people reach the server; set `publicUrl`";
        self.public_url.ok_or_else(|| Mistake::at(&[], remedy))
    }
}

pub(super) struct Connected {
    pub(super) adapter: Arc<dyn Adapter>,
    /// The types of operation that exist only on this connection.
    pub(super) declarations: Vec<Declaration>,
    /// What nodes must agree on, beside its endpoint.
    pub(super) agreed: Value,
}

impl Connected {
    fn built_in(adapter: impl Adapter + 'static) -> Self {
        Self { adapter: Arc::new(adapter), declarations: Vec::new(), agreed: Value::Null }
    }
}

/// The keys of all types together: a tagged enum would lose the place of a mistake.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct ConnectionEntry {
    #[serde(rename = "type")]
    kind: Kind,

    kubeconfig: Option<PathBuf>,
    context: Option<String>,
    in_cluster: Option<bool>,

    url: Option<String>,
    username: Option<String>,
    password: Option<Secret>,
    ssh_key: Option<Secret>,
    known_hosts: Option<PathBuf>,
    ca_file: Option<PathBuf>,

    headers: Option<BTreeMap<String, HeaderEntry>>,

    command: Option<Vec<String>>,
    env: Option<BTreeMap<String, Variable>>,
    pub(super) prefix_tools: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(try_from = "String")]
enum Kind {
    Kubernetes,
    Git,
    Http,
    Mcp,
}

impl TryFrom<String> for Kind {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        match name.as_str() {
            "kubernetes" => Ok(Self::Kubernetes),
            "git" => Ok(Self::Git),
            "http" => Ok(Self::Http),
            "mcp" => Ok(Self::Mcp),
            _ => Err("expected kubernetes, git, http or mcp"),
        }
    }
}

impl ConnectionEntry {
    pub(super) fn type_name(&self) -> &'static str {
        match self.kind {
            Kind::Kubernetes => "kubernetes",
            Kind::Git => "git",
            Kind::Http => "http",
            Kind::Mcp => "mcp",
        }
    }

    /// Sends nothing and creates nothing. `operations` are those declared on this connection. A
    /// mistake's path starts inside the tenant.
    pub(super) async fn connect(
        self,
        name: &str,
        operations: Operations,
        site: Site<'_>,
    ) -> Result<Connected, Mistake> {
        let own = |mistake: Mistake| mistake.within(&["connections", name]);
        self.refuse_keys_of_other_types().map_err(own)?;
        match self.kind {
            Kind::Kubernetes => {
                let credentials = self.kubernetes(site.folder).map_err(own)?;
                let connected = kubernetes::connect(credentials).await;
                connected.map(Connected::built_in).map_err(at(&["connections", name]))
            }
            Kind::Git => {
                let cache = site.state_dir.join(site.tenant).join(name);
                let settings = self.git(site.folder, cache).map_err(own)?;
                git::connect(settings).map(Connected::built_in).map_err(at(&["connections", name]))
            }
            Kind::Http => {
                let settings = self.http(site).map_err(own)?;
                let agreed =
                    json!({ "headers": fingerprints(&settings.headers), "operations": operations });
                let connection = http::Connection::new(settings).map_err(own)?;
                let (adapter, declarations) = http::serve(connection, operations)
                    .map_err(|mistake| mistake.within(&["operations"]))?;
                Ok(Connected { adapter: Arc::new(adapter), declarations, agreed })
            }
            Kind::Mcp => {
                Err(own(Mistake::at(&[], "an mcp connection is made from its enrollments")))
            }
        }
    }

    /// The types of operation that it adds, for which only an `http` one needs anything made.
    pub(super) async fn declarations(
        self,
        name: &str,
        operations: Operations,
        site: Site<'_>,
    ) -> Result<Vec<Declaration>, Mistake> {
        match self.kind {
            Kind::Http => Ok(self.connect(name, operations, site).await?.declarations),
            _ => Ok(Vec::new()),
        }
    }

    /// Where its server is, if it is an `mcp` connection.
    pub(super) fn mcp(&self, site: Site<'_>) -> Result<Option<mcp::Location>, Mistake> {
        if self.kind != Kind::Mcp {
            return Ok(None);
        }
        self.refuse_keys_of_other_types()?;
        let is_remote = self.url.is_some() || self.headers.is_some() || self.ca_file.is_some();
        let location = match &self.command {
            Some(command) if !is_remote => {
                mcp::Location::Program(program(command, self.env.iter().flatten(), site.folder)?)
            }
            None if self.url.is_some() && self.env.is_none() => {
                mcp::Location::Remote(mcp::Remote::new(self.http(site)?)?)
            }
            _ => {
                let remedy =
                    "give command, and perhaps env; or url, and perhaps headers and caFile";
                return Err(Mistake::at(&[], remedy));
            }
        };
        Ok(Some(location))
    }

    fn refuse_keys_of_other_types(&self) -> Result<(), Mistake> {
        use Kind::{Git, Http, Kubernetes, Mcp};
        let keys: &[(&[Kind], _, _)] = &[
            (&[Kubernetes], "kubeconfig", self.kubeconfig.is_some()),
            (&[Kubernetes], "context", self.context.is_some()),
            (&[Kubernetes], "inCluster", self.in_cluster.is_some()),
            (&[Git, Http, Mcp], "url", self.url.is_some()),
            (&[Git], "username", self.username.is_some()),
            (&[Git], "password", self.password.is_some()),
            (&[Git], "sshKey", self.ssh_key.is_some()),
            (&[Git], "knownHosts", self.known_hosts.is_some()),
            (&[Git, Http, Mcp], "caFile", self.ca_file.is_some()),
            (&[Http, Mcp], "headers", self.headers.is_some()),
            (&[Mcp], "command", self.command.is_some()),
            (&[Mcp], "env", self.env.is_some()),
            (&[Mcp], "prefixTools", self.prefix_tools.is_some()),
        ];
        let remedy = || format!("a {} connection does not take this; remove it", self.type_name());
        match keys.iter().find(|(kinds, _, is_given)| *is_given && !kinds.contains(&self.kind)) {
            Some((_, key, _)) => Err(Mistake::at(&[key], remedy())),
            None => Ok(()),
        }
    }

    fn http(&self, Site { folder, timeout, .. }: Site<'_>) -> Result<http::Settings, Mistake> {
        Ok(http::Settings {
            url: self
                .url
                .clone()
                .ok_or_else(|| Mistake::at(&["url"], "give the API's base URL"))?,
            headers: reveal_headers(self.headers.iter().flatten(), folder)?,
            ca_file: folder.optional("caFile", self.ca_file.clone())?,
            timeout: timeout.into(),
        })
    }

    /// There is no default: the kubeconfig of whoever starts the server is not meant for agents.
    fn kubernetes(self, folder: &Folder) -> Result<kubernetes::Credentials, Mistake> {
        match (self.kubeconfig, self.context, self.in_cluster.unwrap_or(false)) {
            (Some(path), context, false) => {
                let path = folder.readable(&path).map_err(at(&["kubeconfig"]))?;
                Ok(kubernetes::Credentials::Kubeconfig { path, context })
            }
            (None, None, true) => Ok(kubernetes::Credentials::InCluster),
            (None, _, false) => Err(Mistake::at(&[], "add kubeconfig: PATH, or inCluster: true")),
            (_, _, true) => Err(Mistake::at(
                &["inCluster"],
                "cannot go with kubeconfig or context; remove one or the other",
            )),
        }
    }

    fn git(self, folder: &Folder, cache: PathBuf) -> Result<git::Settings, Mistake> {
        let url = self.url.filter(|url| !url.is_empty());
        let url = url.ok_or_else(|| Mistake::at(&["url"], "give the repository's URL or path"))?;
        let http = match (self.username, self.password) {
            (None, None) => None,
            (Some(username), Some(password)) => {
                Some((username, password.reveal(folder).map_err(at(&["password"]))?))
            }
            (Some(_), None) => return Err(Mistake::at(&["username"], "add a password too")),
            (None, Some(_)) => return Err(Mistake::at(&["password"], "add a username too")),
        };
        let ssh_key = match self.ssh_key {
            None => None,
            Some(Secret::File(path)) => Some(path),
            Some(Secret::Env(_)) => {
                return Err(Mistake::at(&["sshKey"], "ssh needs a file; use { file: PATH }"));
            }
        };
        Ok(git::Settings {
            url: if is_path(&url) { folder.join(url).display().to_string() } else { url },
            cache,
            http,
            ssh_key: folder.optional("sshKey", ssh_key)?,
            known_hosts: folder.optional("knownHosts", self.known_hosts)?,
            ca_file: folder.optional("caFile", self.ca_file)?,
        })
    }
}

/// As Git decides it: a colon before any slash makes a URL or an scp-style address.
fn is_path(url: &str) -> bool {
    url.split_once(':').is_none_or(|(start, _)| start.contains('/'))
}
