//! The commands of `deploy/systemd`, run as systemd would run them, but without its sandbox.

use std::fs;

use onceward_core::Span;
use onceward_testkit::{Daemon, Pki, Port, Scratch};
use tokio::process::Command;

use super::{in_repository, yaml};
use crate::harness::{PROGRAM, run};

#[tokio::test]
async fn the_unit_starts_reloads_and_outwaits_the_lease() {
    let (folder, port) = (Scratch::create(), Port::reserve());
    let here = folder.path().to_str().unwrap();
    let [unit, configuration] = ["onceward.service", "onceward.yaml"].map(|name| {
        let text = fs::read_to_string(in_repository("deploy/systemd").join(name)).unwrap();
        (text
            .replace("/usr/local/bin/onceward", PROGRAM)
            .replace("127.0.0.1:7420", &port.to_string()))
        .replace("/etc/onceward", here)
        .replace("/var/lib/onceward", here)
    });
    let values = |key: &str| {
        Vec::from_iter(unit.lines().filter_map(|it| it.strip_prefix(key)?.strip_prefix('=')))
    };
    let lease: Span = yaml(&configuration)["dispatch"]["lease"].as_str().unwrap().parse().unwrap();
    assert!(Span::seconds(values("TimeoutStopSec")[0].parse().unwrap()) > lease);
    folder.write("onceward.yaml", &configuration);
    folder.write("ops.token", "first");

    let start = format!("exec {}", values("ExecStart")[0]);
    let node = Daemon::spawn(&folder, "sh", |sh| sh.args(["-c", &start]));
    let client = Pki::generate().client();
    let accepts = async |token: &str| {
        let reply = client.get(format!("http://{port}/v1/me")).bearer_auth(token).send().await;
        reply.is_ok_and(|reply| reply.status() == 200)
    };
    node.wait_until("it serves", async || accepts("first").await).await;

    // The shell's own `kill` stands in for the one that procps installs.
    let script = values("ExecReload").join(" && ").replace("/bin/kill", "kill");
    let mut reload = Command::new("sh");
    reload.args(["-c", &script]).env("MAINPID", node.id().to_string());
    folder.write("ops.token", "second");
    run(&mut reload, "").await.expect(0);
    node.wait_until("it has reloaded", async || accepts("second").await).await;

    folder.write("onceward.yaml", configuration + "mistake: true\n");
    run(&mut reload, "").await.expect(2);
    assert!(accepts("second").await);
}
