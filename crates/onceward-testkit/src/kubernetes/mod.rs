//! A real Kubernetes control plane, with no nodes.

mod admin;
mod audit;
mod deployment;
mod etcd;
mod kubelet;
mod namespace;
mod site;
#[cfg(test)]
mod tests;
mod webhook;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use serde_json::json;
use tokio::sync::{Mutex, OnceCell};

pub use self::admin::Admin;
pub use self::audit::AuditedWrite;
pub use self::deployment::{Deployment, DeploymentSpec};
use self::etcd::Etcd;
pub use self::namespace::Namespace;
use self::site::Site;
pub use self::webhook::Webhook;
use crate::process::{isolated, run_for_text, tool};
use crate::{Daemon, FaultProxy, Pki};

/// The user that the product connects as. It has no rights until [`Namespace::allow_runtime`].
const RUNTIME_USER: &str = "runtime";

/// etcd, kube-apiserver and kube-controller-manager, with RBAC and an audit log.
///
/// A clone is another handle on the same cluster, which stops when the last handle is dropped.
#[derive(Clone)]
pub struct ControlPlane(Arc<Cluster>);

struct Cluster {
    /// The API server and the controller manager.
    servers: Mutex<Option<[Daemon; 2]>>,
    etcd: Etcd,
    site: Site,
}

static SHARED: OnceCell<ControlPlane> = OnceCell::const_new();

impl ControlPlane {
    /// The cluster of this test process, started on first use. Work in a namespace of your own.
    pub async fn shared() -> Self {
        SHARED.get_or_init(Self::start).await.clone()
    }

    /// A cluster for one test, which may make it forget. Takes some seconds and 400 MiB.
    pub async fn start() -> Self {
        let site = Site::prepare();
        let etcd = Etcd::start(site.pki.client()).await;
        let servers = Mutex::new(Some(site.start_servers(&etcd).await));
        Self(Arc::new(Cluster { servers, etcd, site }))
    }

    /// `https://127.0.0.1:PORT`, which is also the issuer of service-account tokens.
    pub fn url(&self) -> &str {
        self.admin().url()
    }

    /// The authority behind the certificates of the API server and of [`Self::proxy`].
    pub fn pki(&self) -> &Pki {
        &self.0.site.pki
    }

    pub fn admin(&self) -> &Admin {
        &self.0.site.admin
    }

    /// The runtime user's bearer token.
    pub fn runtime_token(&self) -> &str {
        &self.0.site.runtime_token
    }

    /// Writes a kubeconfig for the runtime user. `url` is [`Self::url`], or a proxy's.
    pub fn kubeconfig(&self, url: &str) -> PathBuf {
        self.kubeconfig_with(url, self.runtime_token())
    }

    /// The same, for whoever has `token`.
    pub fn kubeconfig_with(&self, url: &str, token: &str) -> PathBuf {
        self.0.site.kubeconfig(url, token)
    }

    /// Whether RBAC lets `user`, apart from its groups, do this to a Deployment.
    pub async fn may(&self, user: &str, verb: &str, namespace: &str, deployment: &str) -> bool {
        let review = json!({ "spec": { "user": user, "resourceAttributes": {
            "namespace": namespace,
            "group": "apps",
            "resource": "deployments",
            "name": deployment,
            "verb": verb,
        }}});
        let reviews = "/apis/authorization.k8s.io/v1/subjectaccessreviews";
        self.admin().create(reviews, &review).await["status"]["allowed"] == true
    }

    /// A new proxy in front of the API server.
    pub fn proxy(&self) -> FaultProxy {
        FaultProxy::https(self.url(), self.pki())
    }

    /// Creates a namespace with a name of its own.
    pub async fn namespace(&self) -> Namespace {
        Namespace::create(self.clone()).await
    }

    /// Runs `kubectl` as the administrator, and returns its output. It must succeed.
    pub async fn kubectl(&self, arguments: &[&str]) -> String {
        let mut kubectl = self.kubectl_with(&self.0.site.admin_kubeconfig());
        kubectl.args(arguments);
        run_for_text(kubectl).await
    }

    /// A `kubectl` command that knows this kubeconfig, and none of the machine's.
    pub fn kubectl_with(&self, kubeconfig: &Path) -> Command {
        let mut kubectl = isolated(tool("kubernetes/bin/kubectl"));
        kubectl.env("HOME", self.0.site.folder.path()).env("KUBECONFIG", kubeconfig);
        kubectl
    }

    /// Restarts the API server. A watch from any earlier version expires, but a list at an exact
    /// earlier version still works.
    pub async fn forget_watch_history(&self) {
        self.restart(false).await;
    }

    /// Restarts the API server and compacts etcd: every earlier version gets 410.
    pub async fn forget_all_history(&self) {
        self.restart(true).await;
    }

    async fn restart(&self, compact: bool) {
        let is_shared = SHARED.get().is_some_and(|shared| Arc::ptr_eq(&shared.0, &self.0));
        assert!(!is_shared, "other tests need the shared history: use ControlPlane::start");

        let Cluster { servers, etcd, site } = &*self.0;
        let mut servers = servers.lock().await;
        *servers = None;
        let revision = etcd.advance().await;
        if compact {
            etcd.compact(&revision).await;
        }
        *servers = Some(site.start_servers(etcd).await);
    }
}

/// The string at a place in an object where Kubernetes always has one.
fn text(value: &serde_json::Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("expected a string, found {value}")).to_owned()
}
