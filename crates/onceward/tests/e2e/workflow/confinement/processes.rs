//! What a child inherits, whom it can signal, and when it ends.

use std::process::Stdio;

use onceward_testkit::eventually;
use serde_json::json;

use super::{Site, Trace, sites, sleepers, structured, unique_seconds};
use crate::harness::run;

/// Leaves a sleeper in a session of its own, which ignores what signals it can.
fn daemon(seconds: &str) -> String {
    format!("trap '' HUP INT TERM; setsid sleep {seconds} &")
}

#[tokio::test]
async fn a_child_inherits_no_variable_descriptor_or_privilege() {
    for site in sites() {
        let tasks = json!({
            "env": { "exec": { "command": ["printenv"], "env": { "OWN": "3", "LD_PRELOAD": "x" } } },
            "descriptors": { "exec": { "command": ["ls", "/proc/self/fd"] } },
            "processes": { "exec": { "shell": "echo /proc/[0-9]*; cat /proc/1/environ || :" } },
            "status": { "exec": { "command": ["cat", "/proc/self/status"] } },
            "nesting": { "exec": { "command": ["unshare", "--user", "true"] } },
        });
        let mut command = site.workflow(json!({ "env": ["GRANTED"] }), tasks);
        let trace = Trace::of(&run(command.env("GRANTED", "1").env("WITHHELD", "2"), "").await);

        let env = trace.output("env");
        let names = env.as_str().unwrap().lines().map(|line| line.split_once('=').unwrap().0);
        assert_eq!(Vec::from_iter(names), ["GRANTED", "HOME", "OWN", "PATH", "TMPDIR"]);
        assert_eq!(trace.output("descriptors"), "0\n1\n2\n3", "the last is the listing's own");
        assert_eq!(trace.output("processes"), "/proc/2");
        let status = trace.output("status");
        for line in [
            "CapPrm:\t0000000000000000",
            "NoNewPrivs:\t1",
            "Seccomp:\t2",
            "SigBlk:\t0000000000000000",
        ] {
            assert!(status.as_str().unwrap().contains(line), "{line} in {status}");
        }
        trace.assert_failed("nesting", "EXEC-001", "Operation not permitted");
        assert_eq!(trace.verdicts("exec"), ["allow sandbox"; 5]);
    }
}

#[tokio::test]
async fn a_child_cannot_signal_another_process_of_its_user() {
    for site in sites() {
        let seconds = unique_seconds();
        let mut neighbour = site.as_user(&["sleep", &seconds]).spawn().unwrap();
        eventually("it sleeps", async || (sleepers(&seconds) == 1).then_some(())).await;
        site.assert_denied(json!({}), &[&format!("kill {}", neighbour.id().unwrap())]).await;
        assert!(neighbour.try_wait().unwrap().is_none());
    }
}

#[tokio::test]
async fn the_whole_tree_ends_with_its_task_and_at_a_timeout() {
    for site in sites() {
        let seconds = unique_seconds();
        let started =
            format!("{} until grep -qs '^sleep' /proc/$!/cmdline; do :; done", daemon(&seconds));
        // The daemon holds the task's output open, and a task ends only when that is closed.
        let tasks = json!({
            "ends": { "exec": { "shell": started } },
            "hangs": { "timeout": "200ms", "exec": { "shell": format!("{started}; wait") } },
        });
        let trace = site.run_tasks(json!({}), tasks).await;
        assert_eq!(trace.output("ends"), "");
        trace.assert_failed("hangs", "TIMEOUT-001", "");
        assert_eq!(sleepers(&seconds), 0);
    }
}

#[tokio::test]
async fn the_whole_tree_ends_when_the_parent_is_killed() {
    for site in sites() {
        let seconds = unique_seconds();
        let line = format!("{} wait", daemon(&seconds));
        for mut command in [
            site.workflow(json!({}), structured(&line)),
            site.confine(json!({}), &["sh", "-c", &line]),
        ] {
            let mut parent = command
                .stdin(Stdio::null())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .unwrap();
            eventually("it sleeps", async || (sleepers(&seconds) == 1).then_some(())).await;
            parent.kill().await.unwrap();
            eventually("it is gone", async || (sleepers(&seconds) == 0).then_some(())).await;
        }
    }
}

/// The program, in a user namespace of the test's own that allows no further one.
fn without_namespaces(site: &Site, arguments: &[&str]) -> tokio::process::Command {
    let forbid = r#"echo 0 > /proc/sys/user/max_user_namespaces && exec /proc/self/fd/9 "$@""#;
    site.as_user(&[&["unshare", "--map-root-user", "sh", "-c", forbid, "sh"], arguments].concat())
}

#[tokio::test]
async fn with_no_sandbox_nothing_starts_unless_the_operator_opts_out() {
    for site in sites() {
        let tasks = json!({ "it": { "exec": { "shell": ": > ran; printenv WITHHELD || ls /proc/self/fd" } } });
        site.workflow(json!({ "fs": { "write": ["ran"] } }), tasks);
        let cause = "a limit in /proc/sys/user is zero";

        let refused = run(&mut without_namespaces(&site, &["run", "flow.nika"]), "").await;
        assert!(refused.code != Some(0) && refused.stderr.contains(cause), "{refused:?}");
        assert!(refused.stderr.contains("--no-sandbox"), "{refused:?}");
        let confine = ["confine", "--permits", "flow.nika", "--", "touch", "ran"];
        let refused = run(&mut without_namespaces(&site, &confine), "").await.expect(3);
        assert!(refused.stderr.contains(cause), "{refused:?}");
        assert!(!site.path("ran").exists());

        let mut waived = without_namespaces(&site, &["run", "flow.nika", "--json", "--no-sandbox"]);
        let trace = Trace::of(&run(waived.env("WITHHELD", "1"), "").await.expect(0));
        assert_eq!(trace.events[0]["sandbox"], "noop");
        assert_eq!(trace.output("it"), "0\n1\n2\n3");
        assert!(trace.verdicts("exec").is_empty() && site.path("ran").exists());
    }
}
