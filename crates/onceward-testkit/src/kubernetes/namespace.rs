//! One test's own part of a cluster.

use http::{Method, StatusCode};
use serde_json::{Value, json};

use super::{
    Admin, AuditedWrite, ControlPlane, Deployment, DeploymentSpec, RUNTIME_USER, Webhook, audit,
    text,
};
use crate::{eventually, unique};

#[derive(Clone)]
pub struct Namespace {
    pub(super) cluster: ControlPlane,
    name: String,
}

impl Namespace {
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Creates a Deployment, and returns once its first rollout is complete.
    pub async fn deployment(&self, spec: &DeploymentSpec) -> Deployment {
        Deployment::create(self.clone(), spec).await
    }

    /// Lets the runtime user get, list, watch and patch these Deployments, and nothing else.
    /// A list or watch must then select one by `metadata.name`. Returns once that is in force.
    pub async fn allow_runtime(&self, deployments: &[&str]) {
        // To RBAC, a rule that names nothing covers everything.
        let first = deployments.first().expect("at least one Deployment is named");
        let name = unique("runtime");
        let rbac = format!("/apis/rbac.authorization.k8s.io/v1/namespaces/{}", self.name);
        let role = json!({
            "metadata": { "name": name },
            "rules": [{
                "apiGroups": ["apps"],
                "resources": ["deployments"],
                "resourceNames": deployments,
                "verbs": ["get", "list", "watch", "patch"],
            }],
        });
        self.admin().create(&format!("{rbac}/roles"), &role).await;
        let binding = json!({
            "metadata": { "name": name },
            "roleRef": { "kind": "Role", "name": name },
            "subjects": [{ "kind": "User", "name": RUNTIME_USER }],
        });
        self.admin().create(&format!("{rbac}/rolebindings"), &binding).await;

        eventually("the runtime's Role is in force", async || {
            self.cluster.may(RUNTIME_USER, "patch", &self.name, first).await.then_some(())
        })
        .await;
    }

    /// The runtime user's write requests to its Deployments, oldest first, from the audit log.
    pub fn runtime_writes(&self) -> Vec<AuditedWrite> {
        audit::runtime_writes(&self.cluster.0.site.audit_log(), &self.name)
    }

    /// Mints an RS256 token for a service account, which is created if need be. Its subject is
    /// `system:serviceaccount:NAMESPACE:ACCOUNT`, and its keys are at `/openid/v1/jwks`.
    pub async fn service_account_token(&self, account: &str, audience: &str) -> String {
        let accounts = self.core_path("serviceaccounts");
        let object = json!({ "metadata": { "name": account } });
        let (status, reply) = self.admin().send(Method::POST, &accounts, Some(&object)).await;
        assert!(status.is_success() || status == StatusCode::CONFLICT, "{}", reply["message"]);

        let request = json!({ "spec": { "audiences": [audience] } });
        let minted = self.admin().create(&format!("{accounts}/{account}/token"), &request).await;
        text(&minted["status"]["token"])
    }

    /// Puts every Deployment written in this namespace through `mutate`, which gets the incoming
    /// object and returns a JSON patch for it: `json!([])` leaves it alone, and a `Status` object
    /// denies it. Returns once the API server calls the webhook.
    pub async fn mutating_webhook(
        &self,
        mutate: impl Fn(&Value) -> Value + Send + Sync + 'static,
    ) -> Webhook {
        Webhook::install(self, mutate).await
    }

    pub(super) async fn create(cluster: ControlPlane) -> Self {
        let namespace = Self { name: cluster.admin().create_namespace().await, cluster };
        // Pods are refused until their account exists.
        let account = namespace.core_path("serviceaccounts/default");
        eventually("the namespace has its default account", async || {
            namespace.admin().has(&account).await.then_some(())
        })
        .await;
        namespace
    }

    pub(super) fn admin(&self) -> &Admin {
        self.cluster.admin()
    }

    pub(super) fn core_path(&self, resource: &str) -> String {
        format!("/api/v1/namespaces/{}/{resource}", self.name)
    }

    pub(super) fn deployments_path(&self) -> String {
        format!("/apis/apps/v1/namespaces/{}/deployments", self.name)
    }
}
