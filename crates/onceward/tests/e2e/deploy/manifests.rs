//! `deploy/kubernetes`, on a real control plane. It has no kubelet, so the test runs the program
//! with the files and variables that the pod would have.

use onceward_core::Span;
use onceward_testkit::{ControlPlane, Daemon, Port, Scratch, eventually};
use serde_json::{Value, json};
use tokio::process::Command;

use super::{SET_IMAGE, assert_found, in_repository, section, yaml};
use crate::harness::{Operation, Output, PROGRAM, Reply, run};

const CLUSTER: &str = "connection acme/local";

struct Pod {
    root: Scratch,
    variables: [(&'static str, String); 2],
}

impl Pod {
    async fn of(cluster: &ControlPlane) -> Self {
        let (root, account) = (Scratch::create(), "run/secrets/kubernetes.io/serviceaccount");
        let token = cluster.kubectl(&["-n", "onceward", "create", "token", "onceward"]).await;
        root.write(&format!("{account}/token"), token);
        root.write(&format!("{account}/ca.crt"), cluster.pki().ca_pem());
        root.write(&format!("{account}/namespace"), "onceward");
        root.write("run/secrets/onceward/ops", "ops-token");
        root.write("run/secrets/onceward/reviewer", "reviewer-token");
        root.write("lib/onceward/.keep", "");
        root.write("pod.sh", include_str!("pod.sh"));
        let (host, port) = cluster.url().trim_start_matches("https://").split_once(':').unwrap();
        let variables =
            [("KUBERNETES_SERVICE_HOST", host.into()), ("KUBERNETES_SERVICE_PORT", port.into())];
        Self { root, variables }
    }

    /// The arguments of `unshare`, run in the root.
    fn words<'a>(arguments: &[&'a str]) -> Vec<&'a str> {
        [&["--user", "--map-root-user", "--mount", "sh", "pod.sh", ".", PROGRAM][..], arguments]
            .concat()
    }

    async fn exec(&self, arguments: &[&str]) -> Output {
        let mut command = Command::new("unshare");
        command.args(Self::words(arguments)).current_dir(self.root.path());
        run(command.envs(self.variables.clone()), "").await
    }

    fn serve(&self) -> Daemon {
        Daemon::spawn(&self.root, "unshare", |it| {
            it.args(Self::words(&["serve"])).envs(self.variables.clone())
        })
    }
}

async fn get(cluster: &ControlPlane, namespace: &str, object: &str) -> Value {
    serde_json::from_str(&cluster.kubectl(&["-n", namespace, "get", object, "-o", "json"]).await)
        .unwrap()
}

/// Waits for it: a pod exists only once the namespace's `restricted` standard has admitted it.
async fn pod_in(cluster: &ControlPlane, namespace: &str) -> Value {
    eventually("the pod is admitted", async || {
        get(cluster, namespace, "pods").await["items"].get(0).cloned()
    })
    .await
}

fn image(release: u8) -> String {
    format!("registry.example.com/checkout-api@sha256:{release:064x}")
}

#[tokio::test]
async fn the_manifests_apply_and_leave_the_agent_only_onceward() {
    let cluster = ControlPlane::shared().await;
    cluster.kubectl(&["create", "namespace", "checkout"]).await;
    let first = "--image=registry.example.com/api:1";
    cluster
        .kubectl(&["-n", "checkout", "create", "deployment", "checkout-api", first, "--replicas=0"])
        .await;
    let folder = in_repository("deploy/kubernetes");
    cluster
        .kubectl(&[
            "apply",
            "--validate=strict",
            "--warnings-as-errors",
            "-k",
            folder.to_str().unwrap(),
        ])
        .await;
    let (server, agent) = (pod_in(&cluster, "onceward").await, pod_in(&cluster, "agents").await);
    let config_map = get(&cluster, "onceward", "configmap/onceward").await;
    let configuration = config_map["data"]["onceward.yaml"].as_str().unwrap();
    assert_fits(&server, &yaml(configuration));
    assert_egress_is_only_to(&server, &get(&cluster, "agents", "networkpolicies").await);

    let pod = Pod::of(&cluster).await;
    pod.root.write("onceward.yaml", configuration);
    pod.exec(&["config", "check"]).await.expect(0);

    // From here on it makes requests, so its addresses must be this cluster's and this test's.
    let port = Port::reserve();
    let local = (configuration.replace("0.0.0.0:7420", &port.to_string()))
        .replace("https://kubernetes.default.svc.cluster.local", cluster.url())
        .replace("https://kubernetes.default.svc", cluster.url());
    assert!(!local.contains(".svc") && !local.contains("0.0.0.0"));
    pod.root.write("onceward.yaml", local);
    let report = pod.exec(&["doctor", "--json"]).await.expect(0).json();
    assert_found(&report, CLUSTER, "passed rights: checkout");
    assert_found(&report, CLUSTER, "passed agents: acme/rollout");
    assert_found(&report, "issuers", "passed keys");
    let granted = get(&cluster, "checkout", "role/onceward:acme:checkout").await;
    assert_eq!(granted["rules"], section(&report, CLUSTER)["rbac"][0]["rules"]);

    let volumes = agent["spec"]["volumes"].as_array().unwrap();
    assert_eq!(volumes.len(), 1, "the agent has no token for the API server");
    let audience =
        volumes[0]["projected"]["sources"][0]["serviceAccountToken"]["audience"].as_str().unwrap();
    let mint =
        ["-n", "agents", "create", "token", agent["spec"]["serviceAccountName"].as_str().unwrap()];
    let projected = cluster.kubectl(&[&mint[..], &["--audience", audience]].concat()).await;
    let target =
        format!("{}/apis/apps/v1/namespaces/checkout/deployments/checkout-api", cluster.url());
    for (token, refusal) in [(&projected, 401), (&cluster.kubectl(&mint).await, 403)] {
        let patch = cluster.pki().client().patch(&target).bearer_auth(token);
        let patch = patch.header("content-type", "application/merge-patch+json");
        Reply::to(patch.body(r#"{"spec":{"replicas":1}}"#)).await.expect(refusal);
    }

    let node = pod.serve();
    for probe in ["startupProbe", "livenessProbe", "readinessProbe"] {
        let path = server["spec"]["containers"][0][probe]["httpGet"]["path"].as_str().unwrap();
        let request = cluster.pki().client().get(format!("http://{port}{path}"));
        let passes =
            async || request.try_clone().unwrap().send().await.is_ok_and(|it| it.status() == 200);
        node.wait_until("the probe passes", passes).await;
    }
    change_the_image(&cluster, &format!("http://{port}"), &projected).await;
    let changed = get(&cluster, "checkout", "deployment/checkout-api").await;
    assert_eq!(changed["spec"]["template"]["spec"]["containers"][0]["image"], image(2));
}

async fn change_the_image(cluster: &ControlPlane, url: &str, agent: &str) {
    let post = async |token: &str, path: &str, body: &Value| {
        let request = cluster.pki().client().post(format!("{url}{path}")).bearer_auth(token);
        Reply::to(request.header("prefer", "wait=60").json(body)).await
    };
    let proposal = json!({
        "operation": SET_IMAGE, "input": { "image": image(2) }, "idempotencyKey": "release-2",
        "target": { "cluster": "local", "namespace": "checkout", "deployment": "checkout-api", "container": "api" },
    });
    let asked = Operation::from(post(agent, "/v1/operations", &proposal).await.expect(202));
    asked.assert_state("AWAITING_APPROVAL");
    let approved = post("reviewer-token", &asked.path("/approve"), &asked.binding()).await;
    Operation::from(approved.expect(200)).assert_state("RESOLVED committed");
}

fn assert_fits(pod: &Value, configuration: &Value) {
    let container = &pod["spec"]["containers"][0];
    assert_eq!(container["securityContext"]["readOnlyRootFilesystem"], true);
    assert_eq!(
        configuration["listen"],
        format!("0.0.0.0:{}", container["ports"][0]["containerPort"])
    );
    let lease: Span = configuration["dispatch"]["lease"].as_str().unwrap().parse().unwrap();
    assert!(Span::seconds(pod["spec"]["terminationGracePeriodSeconds"].as_i64().unwrap()) > lease);
    let mounts = container["volumeMounts"].as_array().unwrap();
    let token = &configuration["tenants"]["acme"]["identities"]["ops"]["token"]["file"];
    for path in [&configuration["store"], &configuration["stateDir"], token, &container["args"][2]]
    {
        let path = path.as_str().unwrap().trim_start_matches("sqlite://");
        assert!(
            mounts.iter().any(|it| path.starts_with(it["mountPath"].as_str().unwrap())),
            "{path}"
        );
    }
}

/// Nothing here enforces a policy, so this only reads it.
fn assert_egress_is_only_to(server: &Value, policies: &Value) {
    let [policy] = &policies["items"].as_array().unwrap()[..] else { panic!("policies add up") };
    assert_eq!(policy["spec"]["podSelector"], json!({}));
    assert_eq!(policy["spec"]["policyTypes"], json!(["Ingress", "Egress"]));
    let [to_server, to_dns] = &policy["spec"]["egress"].as_array().unwrap()[..] else {
        panic!("{policy}")
    };
    let only = |namespace: &Value, labels: Value| {
        json!([{
            "namespaceSelector": { "matchLabels": { "kubernetes.io/metadata.name": namespace } },
            "podSelector": { "matchLabels": labels },
        }])
    };
    let (metadata, name) = (&server["metadata"], "app.kubernetes.io/name");
    assert_eq!(
        to_server["to"],
        only(&metadata["namespace"], json!({ name: metadata["labels"][name] }))
    );
    assert_eq!(
        to_server["ports"][0]["port"],
        server["spec"]["containers"][0]["ports"][0]["containerPort"]
    );
    assert_eq!(to_dns["to"], only(&json!("kube-system"), json!({ "k8s-app": "kube-dns" })));
}
