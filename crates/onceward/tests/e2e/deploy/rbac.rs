//! `onceward doctor` on a real control plane: the RBAC that it prints, and agents' own rights.

use onceward_testkit::{
    Answer, ControlPlane, Deployment, DeploymentSpec, Exchange, Fault, FaultProxy, Namespace,
    eventually,
};
use serde_json::{Value, json};

use super::{SET_IMAGE, assert_found, doctor, examined, section};
use crate::harness::{Caller, Config, Operation, Store};

const CLUSTER: &str = "connection acme/test";

/// The Deployments `web`, which is enrolled, and `other`. Onceward has no rights yet.
struct Site {
    cluster: ControlPlane,
    namespace: Namespace,
    web: Deployment,
    proxy: FaultProxy,
    config: Config,
}

fn image(release: u8) -> String {
    format!("registry.example.com/shop@sha256:{release:064x}")
}

impl Site {
    /// Onceward is a service account of the namespace, so no other test's rights are its own.
    async fn prepare() -> Self {
        let cluster = ControlPlane::shared().await;
        let (namespace, proxy) = (cluster.namespace().await, cluster.proxy());
        let web = namespace.deployment(&DeploymentSpec::new("web", &image(1))).await;
        namespace.deployment(&DeploymentSpec::new("other", &image(1))).await;
        let token = namespace.service_account_token("onceward", cluster.url()).await;
        let kubeconfig = cluster.kubeconfig_with(proxy.url(), &token);
        let config = (Config::new(Store::Sqlite).await)
            .set(&["dispatch"], json!({ "timeout": "60s" }))
            .connection("test", json!({ "type": "kubernetes", "kubeconfig": kubeconfig }))
            .standing_grant("deployer", json!({ "enrollment": "shop" }));
        let mut site = Self { cluster, namespace, web, proxy, config };
        site.enroll(site.target(), false);
        site
    }

    fn target(&self) -> Value {
        json!({ "cluster": "test", "namespace": self.namespace.name(), "deployment": "web", "container": "app" })
    }

    fn enroll(&mut self, target: Value, shadow: bool) {
        let enrollment = json!({ "operations": [SET_IMAGE], "target": target, "approvals": 0, "shadow": shadow });
        self.config = self.config.clone().enrollment("shop", enrollment);
    }

    fn account(&self, name: &str) -> String {
        format!("system:serviceaccount:{}:{name}", self.namespace.name())
    }

    async fn apply(&self, manifests: &str) {
        let file = self.config.folder.write("applied.yaml", manifests);
        self.cluster.kubectl(&["apply", "--validate=strict", "-f", file.to_str().unwrap()]).await;
    }

    /// Applies the YAML that a person is shown.
    async fn apply_printed(&self) {
        let shown = doctor(&self.config, &[]).await.stdout;
        let (_, from_first) = shown.split_once("\n---\n").unwrap_or_else(|| panic!("{shown}"));
        self.apply(from_first.split_once("\n\n").unwrap().0).await;
        self.until_may("onceward", "list").await;
    }

    async fn until_may(&self, account: &str, verb: &str) {
        let (user, namespace) = (self.account(account), self.namespace.name());
        eventually("RBAC is in force", async || {
            self.cluster.may(&user, verb, namespace, "web").await.then_some(())
        })
        .await;
    }

    async fn allow(&self, name: &str, subject: Value, rule: Value) {
        let (version, metadata) = (
            "rbac.authorization.k8s.io/v1",
            json!({ "name": name, "namespace": self.namespace.name() }),
        );
        let role =
            json!({ "apiVersion": version, "kind": "Role", "metadata": metadata, "rules": [rule] });
        let binding = json!({
            "apiVersion": version, "kind": "RoleBinding", "metadata": metadata, "subjects": [subject],
            "roleRef": { "apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": name },
        });
        self.apply(
            &json!({ "apiVersion": "v1", "kind": "List", "items": [role, binding] }).to_string(),
        )
        .await;
    }

    async fn propose(&self, agent: &Caller, release: u8) -> Operation {
        let input = json!({ "image": image(release) });
        agent
            .propose(json!({ "operation": SET_IMAGE, "target": self.target(), "input": input }))
            .await
    }

    /// Loses the next patch's reply, where etcd's history is gone and only a watch's is left.
    fn lose_a_reply(&self) {
        let gone = json!({ "kind": "Status", "code": 410, "reason": "Expired" });
        let compacted = Fault::Answer(Answer::status(410).body(gone.to_string()));
        self.proxy.always(|read| read.query.contains("resourceVersionMatch"), compacted);
        self.proxy.once(Exchange::is_patch, Fault::DropReply);
    }
}

#[tokio::test]
async fn the_printed_rbac_is_enough_to_commit_and_to_reconcile_and_reaches_nothing_else() {
    let site = Site::prepare().await;
    let report = examined(&site.config, 1).await;
    assert_found(&report, CLUSTER, &format!("passed connection: …{}", site.account("onceward")));
    assert_found(&report, CLUSTER, "failed rights: shop: Onceward may not list…patch…watch");

    site.apply_printed().await;

    let report = examined(&site.config, 0).await;
    assert_found(&report, CLUSTER, "passed rights: shop");
    assert_found(&report, CLUSTER, "passed targets: shop: read 1 of 1");
    assert_eq!(site.proxy.count(|it| !it.is_get() && !it.path.ends_with("reviews")), 0);
    let (user, namespace) = (site.account("onceward"), site.namespace.name());
    assert!(!site.cluster.may(&user, "patch", namespace, "other").await);

    let node = site.config.clone().start().await;
    let agent = node.caller("deployer");
    agent.settled(&site.propose(&agent, 2).await).await.assert_state("RESOLVED committed");
    site.web.pods_ready().await;
    site.lose_a_reply();
    let lost = agent.settled(&site.propose(&agent, 3).await).await;
    assert_eq!(
        lost.assert_state("RESOLVED committed")["attempts"][0]["reply"]["reason"]["code"],
        "REPLY_LOST"
    );
    assert_eq!(site.web.image().await, image(3));
}

#[tokio::test]
async fn each_printed_verb_is_needed() {
    let cases = [
        ("list", "DENIED", "TARGET_REFUSED"),
        ("watch", "UNKNOWN", "EVIDENCE_MISSING"),
        ("patch", "RESOLVED rejected", "TARGET_REFUSED"),
    ];
    for (verb, state, code) in cases {
        let site = Site::prepare().await;
        let mut items = section(&examined(&site.config, 1).await, CLUSTER)["rbac"].clone();
        let rule = json!({
            "apiGroups": ["apps"], "resources": ["deployments"], "resourceNames": ["web"],
            "verbs": cases.map(|(verb, ..)| verb),
        });
        assert_eq!(items[0]["rules"], json!([rule]), "nothing is printed that no case takes away");
        items[0]["rules"][0]["verbs"].as_array_mut().unwrap().retain(|it| it != verb);
        site.apply(&json!({ "apiVersion": "v1", "kind": "List", "items": items }).to_string())
            .await;
        site.until_may("onceward", items[0]["rules"][0]["verbs"][0].as_str().unwrap()).await;

        let report = examined(&site.config, 1).await;
        assert_found(&report, CLUSTER, &format!("failed rights: shop: Onceward may not {verb} "));
        if verb == "watch" {
            site.lose_a_reply();
        }
        let node = site.config.clone().start().await;
        let agent = node.caller("deployer");
        let has_ended = |it: &Operation| it["reason"]["code"] == code || it.is("RESOLVED");
        let operation = agent.wait_until(&site.propose(&agent, 2).await, has_ended).await;
        operation.assert_state(state).assert_reason(code);
        assert!(
            operation["reason"]["message"].as_str().unwrap().contains(&format!("cannot {verb}")),
            "{operation}"
        );
    }
}

#[tokio::test]
async fn a_shadow_enrollment_needs_only_to_list() {
    let mut site = Site::prepare().await;
    site.enroll(site.target(), true);
    site.apply_printed().await;

    let report = examined(&site.config, 0).await;
    assert_eq!(section(&report, CLUSTER)["rbac"][0]["rules"][0]["verbs"], json!(["list"]));
    let node = site.config.clone().start().await;
    let agent = node.caller("deployer");
    agent.settled(&site.propose(&agent, 2).await).await.assert_denied("SHADOWED");
}

#[tokio::test]
async fn any_namespace_takes_a_cluster_role_for_the_named_deployments() {
    let mut site = Site::prepare().await;
    let mut target = site.target();
    target["namespace"] = "*".into();
    site.enroll(target, false);
    site.apply_printed().await;

    let report = examined(&site.config, 0).await;
    assert_eq!(section(&report, CLUSTER)["rbac"][1]["kind"], "ClusterRoleBinding");
    assert_found(&report, CLUSTER, "passed targets: shop: */web matches");
    assert!(
        !site.cluster.may(&site.account("onceward"), "patch", site.namespace.name(), "other").await
    );
    let node = site.config.clone().start().await;
    let agent = node.caller("deployer");
    agent.settled(&site.propose(&agent, 2).await).await.assert_state("RESOLVED committed");
}

#[tokio::test]
async fn a_target_that_would_refuse_every_operation_fails() {
    let mut site = Site::prepare().await;
    site.apply_printed().await;
    let mut target = site.target();
    target["container"] = "ap".into();
    site.enroll(target, false);
    assert_found(&examined(&site.config, 1).await, CLUSTER, "failed targets: shop: …container");

    site.enroll(site.target(), false);
    site.web
        .patch(&json!({ "metadata": { "labels": { "argocd.argoproj.io/instance": "shop" } } }))
        .await;
    assert_found(&examined(&site.config, 1).await, CLUSTER, "failed targets: shop: Argo CD");

    site.web.delete().await;
    assert_found(
        &examined(&site.config, 1).await,
        CLUSTER,
        "failed targets: shop: there is no Deployment",
    );

    let kubeconfig = site.cluster.kubeconfig_with(site.proxy.url(), "not-a-token");
    let stranger =
        site.config.connection("test", json!({ "type": "kubernetes", "kubeconfig": kubeconfig }));
    let report = examined(&stranger, 1).await;
    assert_found(&report, CLUSTER, "failed connection: HTTP 401");
    assert_eq!(
        section(&report, CLUSTER)["rbac"].as_array().unwrap().len(),
        1,
        "a Role, and no binding"
    );
}

#[tokio::test]
async fn an_agent_that_can_write_by_itself_is_a_warning() {
    let mut site = Site::prepare().await;
    let (namespace, team) = (site.namespace.name().to_owned(), site.cluster.namespace().await);
    let mut target = site.target();
    target["deployment"] = "*".into();
    site.enroll(target, false);
    let keys = site
        .config
        .folder
        .write("keys.json", site.cluster.admin().get("/openid/v1/jwks").await.to_string());
    site.config =
        site.config.clone().set(&["issuers", site.cluster.url()], json!({ "jwksFile": keys }));
    for (name, mut jwt) in [
        ("tame", json!({ "subject": site.account("tame") })),
        ("direct", json!({ "subject": site.account("direct") })),
        (
            "grouped",
            json!({ "claims": { "kubernetes.io": { "namespace": team.name(), "serviceaccount": { "name": "a" } } } }),
        ),
        ("vague", json!({ "claims": { "/kubernetes.io/namespace": namespace } })),
        ("foreign", json!({ "subject": "repo:acme/shop" })),
    ] {
        (jwt["issuer"], jwt["audience"]) = (site.cluster.url().into(), "onceward".into());
        site.config = site
            .config
            .clone()
            .identity(name, json!({ "kind": "agent", "owner": "ops", "jwt": jwt }));
    }
    site.apply_printed().await;
    let report = examined(&site.config, 0).await;
    assert_found(&report, CLUSTER, "unchecked agents: acme/direct…localsubjectaccessreviews");

    let account = |name| json!({ "kind": "ServiceAccount", "name": name, "namespace": namespace });
    let rule = |group, resource, verb| json!({ "apiGroups": [group], "resources": [resource], "verbs": [verb] });
    let group =
        json!({ "kind": "Group", "name": format!("system:serviceaccounts:{}", team.name()) });
    let mut only_web = rule("apps", "deployments", "patch");
    only_web["resourceNames"] = json!(["web"]);
    site.allow(
        "asks",
        account("onceward"),
        rule("authorization.k8s.io", "localsubjectaccessreviews", "create"),
    )
    .await;
    site.allow("reads", account("tame"), rule("apps", "deployments", "get")).await;
    site.allow("execs", group, rule("", "pods/exec", "create")).await;
    site.allow("writes", account("direct"), only_web).await;
    site.until_may("direct", "patch").await;

    let report = examined(&site.config, 0).await;
    assert_found(&report, CLUSTER, "passed targets: shop: …/* matches 2");
    assert_found(&report, CLUSTER, "passed agents: acme/tame");
    assert_found(
        &report,
        CLUSTER,
        &format!("warning agents: acme/direct…may patch deployments {namespace}/web"),
    );
    assert_found(&report, CLUSTER, "warning agents: acme/grouped…may create pods/exec");
    assert_found(&report, CLUSTER, "unchecked agents: acme/vague…no write through its groups");
    assert_found(&report, CLUSTER, "unchecked agents: acme/foreign");
}
