//! The READMEs of `examples/refund-desk` and `examples/on-call`, as they are written.

use onceward_testkit::{ControlPlane, DeploymentSpec, Pki, Port};

use super::*;
use crate::harness::{Walkthrough, finished};

#[tokio::test]
async fn the_refund_desk_refunds_by_task_by_vote_and_by_signature() {
    let (port, credential) = (Port::reserve(), secret());
    let replaced = [
        ("9000", &*port.number().to_string()),
        ("Bearer $(openssl rand -hex 16)", &format!("Bearer {credential}")),
    ];
    let script = Walkthrough::of(&["refund-desk", "refunds"], &replaced).start(&[]);
    assert!(finished(&script).await.contains("signed by     ops"));

    let books =
        Pki::generate().client().get(format!("http://{port}/v1/refunds")).bearer_auth(credential);
    let books = Reply::to(books).await.expect(200);
    let mut refunds = Vec::from_iter(
        books["data"].as_array().unwrap().iter().map(|it| it["amount"].as_u64().unwrap()),
    );
    refunds.sort_unstable();
    assert_eq!(refunds, [500, 500, 500, 2500, 30_000]);
}

#[tokio::test]
async fn the_on_call_agent_rolls_back_a_failing_deployment_and_stops_when_killed() {
    let image = |release: u8| format!("registry.example.com/shop@sha256:{release:064x}");
    let cluster = ControlPlane::shared().await;
    let (namespace, proxy) = (cluster.namespace().await, cluster.proxy());
    let spec =
        DeploymentSpec { progress_deadline_seconds: 1, ..DeploymentSpec::new("web", &image(1)) };
    let web = namespace.deployment(&spec).await;
    namespace.allow_runtime(&["web"]).await;
    web.pods_ready().await;
    let kubeconfig = json!(cluster.kubeconfig(proxy.url())).to_string();
    let replaced = [
        ("namespace: shop", &*format!("namespace: {}", namespace.name())),
        (r#""namespace": "shop""#, &format!(r#""namespace": "{}""#, namespace.name())),
        ("runtime.kubeconfig", &kubeconfig),
    ];
    let script = Walkthrough::of(&["on-call"], &replaced).start(&[("BROKEN_IMAGE", &image(2))]);

    script.wait_until("it ships", async || web.image().await == image(2)).await;
    web.pods_failing().await;
    assert!(finished(&script).await.contains("Rollback of web: committed"));
    eventually("the agent stops", async || script.log().contains("\nMANDATE_KILLED").then_some(()))
        .await;
    assert_eq!((web.image().await, proxy.count(Exchange::is_patch)), (image(1), 2));
}
