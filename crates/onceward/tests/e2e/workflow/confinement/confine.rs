//! `onceward confine`, away from a terminal.

use std::{os::unix::process::ExitStatusExt, process::Stdio};

use onceward_testkit::GitRemote;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;
use tokio::io::{AsyncBufReadExt, BufReader};

use super::{network::Server, sites};
use crate::harness::{Config, Store, run};

#[tokio::test]
async fn the_streams_and_the_exit_status_are_the_programs() {
    for site in sites() {
        let line = "cat; echo to error >&2; exit 42";
        let output =
            run(&mut site.confine(json!({}), &["sh", "-c", line]), "typed").await.expect(42);
        assert_eq!((&*output.stdout, &*output.stderr), ("typed", "to error\n"));

        // It signals its whole group, and this test is not in that.
        let mut killed = site.confine(json!({}), &["sh", "-c", "kill -USR1 0"]);
        let status = killed.process_group(0).output().await.unwrap().status;
        assert_eq!(status.signal(), Some(Signal::USR1.as_raw()));

        let missing = run(&mut site.confine(json!({}), &["no-such-program"]), "").await.expect(127);
        assert!(missing.stderr.contains("no-such-program"), "{missing:?}");
    }
}

#[tokio::test]
async fn a_signal_reaches_the_program() {
    for site in sites() {
        let line = "trap 'echo hup' HUP; trap 'exit 7' TERM; echo ready; while :; do sleep 600 & wait; done";
        let mut command = site.confine(json!({}), &["sh", "-c", line]);
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn().unwrap();
        let pid = Pid::from_raw(child.id().unwrap().cast_signed()).unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        for (line, signal) in [("ready", Signal::HUP), ("hup", Signal::TERM)] {
            assert_eq!(lines.next_line().await.unwrap().unwrap(), line);
            kill_process(pid, signal).unwrap();
        }
        assert_eq!(child.wait().await.unwrap().code(), Some(7));
    }
}

#[tokio::test]
async fn only_the_runtimes_own_port_opens_and_a_refusal_is_shown() {
    for (site, host) in sites().into_iter().zip(["127.0.0.1", "localhost"]) {
        let (runtime, neighbour) = (Server::start(), Server::start());
        let other = format!("http://{host}:{}", neighbour.port);
        let line = format!(
            "curl -s $ONCEWARD_URL; curl -s --noproxy '' $ONCEWARD_URL; echo $ONCEWARD_TOKEN
             curl -sf --noproxy '' {other} || curl -sf --noproxy '*' {other}"
        );
        site.write("token", "the-token\r\n");
        let mut command = site.confine(json!({}), &["sh", "-c", &line]);
        command.env("ONCEWARD_URL", format!("http://{host}:{}", runtime.port));
        let output = run(command.env("ONCEWARD_TOKEN_FILE", "token"), "").await.expect(7);
        assert_eq!(output.stdout, "served\nserved\nthe-token\n");
        assert!(output.stderr.contains(&format!("NIKA-SEC-005: `{host}`")), "{output:?}");
        assert_eq!((runtime.requests().len(), neighbour.requests().len()), (2, 0));
    }
}

/// The address exists only in a network namespace that the test makes.
#[tokio::test]
async fn the_runtime_may_have_a_private_address() {
    const SCRIPT: &str = r#"
import os, socket, struct, subprocess
from fcntl import ioctl
SET_FLAGS, SET_ADDRESS = 0x8914, 0x8916
with socket.socket() as setup:
    ioctl(setup, SET_FLAGS, struct.pack("16sh22x", b"lo", 1))
    ioctl(setup, SET_ADDRESS, struct.pack("16sh2x4s16x", b"lo:1", socket.AF_INET, bytes([10, 1, 2, 3])))
runtime = socket.create_server(("10.1.2.3", 80))
runtime.settimeout(60)
os.environ["ONCEWARD_URL"] = "http://10.1.2.3"
line = "/proc/self/fd/9 confine --permits permits.yaml -- curl -s --noproxy * http://10.1.2.3"
with subprocess.Popen(line.split(), pass_fds=[9]), runtime.accept()[0] as caller:
    caller.recv(4096)
    caller.sendall(b"HTTP/1.0 200 OK\r\n\r\nserved")
"#;
    for site in sites() {
        site.write("permits.yaml", "permits: {}");
        let mut command =
            site.as_user(&["unshare", "--map-root-user", "--net", "python3", "-Sc", SCRIPT]);
        assert_eq!(run(&mut command, "").await.expect(0).stdout, "served");
    }
}

#[tokio::test]
async fn a_confined_agent_changes_a_target_through_the_runtime_and_no_other_way() {
    const SET: &str = "git.file.set_value.v1";
    let remote = GitRemote::start().await;
    let first = remote.commit("main", "values.yaml", "tag: v1\n").await;
    let git = remote.proxy();
    let enrollment = json!({
        "operations": [SET], "approvals": 0, "allow": { "value": { "like": "v*" } },
        "target": { "connection": "repo", "branch": "main", "path": "values.yaml", "pointer": "/tag" },
        "assumptions": ["Only the shop reads it."],
    });
    let config = (Config::new(Store::Sqlite).await)
        .connection("repo", json!({ "type": "git", "url": git.url() }))
        .enrollment("shop", enrollment)
        .standing_grant("deployer", json!({ "enrollment": "shop" }));
    let node = config.start().await;

    let [site, _] = sites();
    let line = format!(
        "no_proxy= NO_PROXY= git ls-remote {} || \"$0\" propose {SET} --input value=v2",
        git.url()
    );
    let mut command = site.confine(json!({}), &["sh", "-c", &line, crate::harness::PROGRAM]);
    command.env("ONCEWARD_URL", node.url()).env("ONCEWARD_TOKEN", &node.config.tokens["deployer"]);
    let output = run(&mut command, "").await.expect(0);
    assert!(output.stderr.contains("NIKA-SEC-005"), "{output:?}");
    assert_eq!(remote.log(&format!("{first}..main")).await.len(), 1);
}
