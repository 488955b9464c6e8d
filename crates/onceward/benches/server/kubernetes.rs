//! An image change on a real control plane, through Onceward and directly, in turns.

use std::time::{Duration, Instant};

use onceward_testkit::{ControlPlane, DeploymentSpec};
use serde_json::{Value, json};

use crate::{
    begin_table,
    load::{self, Run},
    node::{Node, Store},
    sink::Sink,
};

const SET_IMAGE: &str = "kubernetes.deployment.set_image.v1";
const ROUNDS: usize = 60;
/// The controllers answer each change with writes of their own, which must not be in the next one's way.
const REST: Duration = Duration::from_millis(300);

fn image(release: usize) -> String {
    format!("registry.example.com/shop@sha256:{release:064x}")
}

pub(crate) async fn measure() {
    let cluster = ControlPlane::shared().await;
    let namespace = cluster.namespace().await;
    let direct = namespace.deployment(&DeploymentSpec::new("direct", &image(0))).await;
    let spec = DeploymentSpec::new("governed", &image(0));
    let governed = namespace.deployment(&spec).await;
    namespace.allow_runtime(&["direct", "governed"]).await;
    let target = json!({ "cluster": "test", "namespace": namespace.name(), "deployment": "governed", "container": spec.container });
    let node = Node::start_with(&Sink::start().await, Store::Sqlite, |tenant| {
        tenant["connections"]["test"] = json!({ "type": "kubernetes", "kubeconfig": cluster.kubeconfig(cluster.url()) });
        tenant["enrollments"]["shop"] = json!({ "owner": "ops", "operations": [SET_IMAGE], "target": target, "approvals": 0, "observeFor": "1ms" });
        tenant["identities"]["agent"]["grants"] = json!({ "shop": { "enrollment": "shop" } });
    })
    .await;

    let client = cluster.pki().client();
    let answer = async |request: reqwest::RequestBuilder| {
        let reply = request.send().await.and_then(reqwest::Response::error_for_status);
        reply.expect("it is accepted").json::<Value>().await.expect("the reply is JSON")
    };
    let change_directly = async |release| {
        let url = format!("{}{}", cluster.url(), direct.path());
        let read = answer(client.get(&url).bearer_auth(cluster.runtime_token())).await;
        let patch = json!([
            { "op": "test", "path": "/metadata/resourceVersion", "value": read["metadata"]["resourceVersion"] },
            { "op": "replace", "path": "/spec/template/spec/containers/0/image", "value": image(release) },
        ]);
        let request = client.patch(url).bearer_auth(cluster.runtime_token());
        answer(
            request.header("content-type", "application/json-patch+json").body(patch.to_string()),
        )
        .await;
    };
    let propose = async |release| {
        let proposal = json!({ "operation": SET_IMAGE, "target": target, "input": { "image": image(release) }, "idempotencyKey": load::unique() });
        let request = client
            .post(format!("http://{}/v1/operations", node.address()))
            .header("authorization", &node.as_agent);
        assert_eq!(
            answer(request.header("prefer", "wait=30").json(&proposal)).await["commit"],
            "committed"
        );
    };

    let (mut bare, mut ours, began) = (Vec::new(), Vec::new(), Instant::now());
    for release in 1..=ROUNDS {
        bare.push(after_a_rest(change_directly(release)).await);
        ours.push(after_a_rest(propose(release)).await);
    }
    assert_eq!([direct.image().await, governed.image().await], [image(ROUNDS), image(ROUNDS)]);
    let [bare, ours] = [bare, ours].map(|times| Run::of(times, began.elapsed()).percentile(50));
    begin_table(
        0,
        &["Read and conditional patch, p50, ms", "Proposal to committed, p50, ms", "Ratio"],
    );
    println!("| {bare:.2} | {ours:.2} | {:.2} |", ours / bare);
}

async fn after_a_rest(change: impl Future<Output = ()>) -> Duration {
    tokio::time::sleep(REST).await;
    let started = Instant::now();
    change.await;
    started.elapsed()
}
