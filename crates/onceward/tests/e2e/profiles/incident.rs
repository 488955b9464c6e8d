//! The README of `examples/incident`, with the rollback's reply lost and its node killed.

use std::{fs, net::SocketAddr};

use onceward_testkit::{ControlPlane, DeploymentSpec, Port, Postgres};
use tokio::{
    io::copy_bidirectional,
    net::{TcpListener, TcpStream},
};

use super::*;
use crate::harness::{Walkthrough, finished, onceward};

const NODES: [&str; 2] = ["first", "second"];

fn image(release: u8) -> String {
    format!("registry.example.com/shop@sha256:{release:064x}")
}

/// Gives each connection to the next node that takes it, until the test ends.
async fn load_balancer(mut nodes: [SocketAddr; 2]) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(async move {
        while let Ok((mut client, _)) = listener.accept().await {
            nodes.reverse();
            tokio::spawn(async move {
                copy_bidirectional(&mut client, &mut TcpStream::connect(&nodes[..]).await?).await
            });
        }
    });
    address
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn an_alert_becomes_one_write_one_trace_and_one_bundle_though_a_node_is_killed() {
    let (cluster, database) =
        (ControlPlane::shared().await, Postgres::shared().await.database().await);
    let (namespace, proxy) = (cluster.namespace().await, cluster.proxy());
    let spec =
        DeploymentSpec { progress_deadline_seconds: 1, ..DeploymentSpec::new("web", &image(1)) };
    let web = namespace.deployment(&spec).await;
    namespace.allow_runtime(&["web"]).await;
    web.pods_ready().await;

    let ports = [(); 3].map(|()| Port::reserve());
    let [first, second, triage] = ports.each_ref().map(|port| port.number().to_string());
    let front = load_balancer([ports[0].address(), ports[1].address()]).await;
    let example = Walkthrough::of(
        &["incident"],
        &[
            ("ONCEWARD_URL=http://127.0.0.1:7421", "ONCEWARD_URL=$LOAD_BALANCER"),
            (":7421", &format!(":{first}")),
            (":7422", &format!(":{second}")),
            ("in 7421 7422", &format!("in {first} {second}")),
            (":9001", &format!(":{triage}")),
            ("py 9001", &format!("py {triage}")),
            ("namespace: shop", &format!("namespace: {}", namespace.name())),
            (r#""namespace": "shop""#, &format!(r#""namespace": "{}""#, namespace.name())),
            ("runtime.kubeconfig", &json!(cluster.kubeconfig(proxy.url())).to_string()),
        ],
    );
    let folder = example.folder.path().join("incident");
    let read = |name: &str| fs::read_to_string(folder.join(name)).unwrap();
    let script = example.start(&[
        ("BROKEN_IMAGE", &image(2)),
        ("DATABASE_URL", database.url()),
        ("LOAD_BALANCER", &format!("http://{front}")),
    ]);

    script.wait_until("the release is written", async || web.runtime_writes().len() == 1).await;
    let lost = proxy.once(Exchange::is_patch, Fault::HoldReply);
    web.pods_failing().await;
    script.wait_until("the rollback is written", async || web.image().await == image(1)).await;

    let ops = async |arguments: &[&str]| {
        let mut command = onceward(&folder, arguments);
        command.env("ONCEWARD_URL", format!("http://{front}"));
        run(command.args(["--token-file", "ops.token", "--json"]), "").await.expect(0).json()
    };
    let rollback = Operation::from(ops(&["list"]).await["items"][0].take());
    rollback.assert_state("DISPATCH_RECORDED unknown");
    let has_logged = |node: &str, event: &str| {
        let log = read(&format!("{node}.log"));
        log.lines().any(|line| line.contains(rollback.id()) && line.contains(event))
    };
    let (senders, others): (Vec<_>, Vec<_>) =
        NODES.into_iter().partition(|node| has_logged(node, "claimed"));
    let ([sender], [survivor]) = (&senders[..], &others[..]) else { panic!("{senders:?} claimed") };
    let kill = format!("kill -9 {}", read(&format!("{sender}.pid")));
    run(Command::new("sh").args(["-c", &kill]), "").await.expect(0);
    lost.discard().await;

    let printed = finished(&script).await;
    assert!(has_logged(survivor, "unknown") && has_logged(survivor, "committed"));
    assert!(printed.contains("The sandbox has no key.") && !printed.contains("PRIVATE KEY"));
    assert!(fs::read_dir(folder.join("runs/.nika/traces")).unwrap().count() > 0);

    // The release, and then one rollback.
    let writes = web.runtime_writes();
    assert_eq!(Vec::from_iter(writes.iter().map(|write| write.status)), [200, 200]);
    assert!(writes[1].body.to_string().contains(&image(1)), "{writes:?}");
    assert_eq!((web.image().await, proxy.count(|request| !request.is_get())), (image(1), 2));

    let trace = ops(&["trace", rollback.id()]).await["items"].take();
    let items = trace.as_array().unwrap();
    let row = |it: &Value| ["kind", "by", "status"].map(|field| text(&it[field])).join(" ");
    let expected = [
        "mandate ops killed".into(),
        "invocation on-call succeeded".into(),
        "task incidents/triage completed".into(),
        format!("operation task:{} RESOLVED", text(&items[2]["id"])),
    ];
    assert_eq!(Vec::from_iter(items.iter().map(row)), expected);
    assert!(items.windows(2).all(|pair| pair[1]["parentId"] == pair[0]["id"]), "{trace}");
    let readme = read("README.md");
    let drawn = readme.split("```text\nops").nth(1).unwrap().split("```").next().unwrap();
    assert!(drawn.lines().all(|line| printed.contains(line)), "{printed}");

    // It is given no server and no token.
    let files = ["rollback.json", "--keys", "keys.json", "--approvers", "allowed_signers"];
    let verdict =
        run(onceward(&folder, &["verify", "--json"]).args(files), "").await.expect(0).json();
    let (mandate, operation) = (&verdict["mandates"][0], &verdict["operation"]);
    assert_eq!((&mandate["id"], &mandate["issuer"]), (&items[0]["id"], &json!("ops")));
    assert!(printed.contains("which ops issued to on-call"), "{printed}");
    let holders = operation["chain"].as_array().unwrap().iter().map(|link| text(&link["holder"]));
    assert_eq!(Vec::from_iter(holders), ["on-call", "incidents/triage", &text(&items[3]["by"])]);
    Operation::from(operation.clone()).assert_state(COMMITTED);
    let [attempt] = &operation["attempts"].as_array().unwrap()[..] else { panic!("{operation}") };
    assert!(attempt["reply"].is_null() && attempt["history"].is_object(), "{attempt}");
    assert_eq!(
        (text(&operation["id"]), text(&operation["approvals"][0]["approver"])),
        (rollback.id().into(), "sre".into())
    );
}
