//! What a child process can see and change.

use std::{fs, os::unix::fs::symlink};

use serde_json::json;

use super::{Trace, sites, unique_seconds, while_swapping};
use crate::harness::run;

#[tokio::test]
async fn a_child_reads_and_writes_what_is_granted() {
    for site in sites() {
        site.write("data/deep/a.txt", "a\n").write("~/notes.md", "b\n").write("ws/old", "");
        let permits = json!({ "fs": {
            "read": ["data/**", "~/notes.md", "ws/**"],
            "write": ["ws/**", "out/new/**", "report.md", "untouched.md", "touched.md"],
        } });
        let line = "set -e; cat data/deep/a.txt ~/notes.md > report.md; touch touched.md
            mkdir ws/in; mv ws/old ws/in/new; echo c > out/new/c
            echo d > $TMPDIR/d; cat $TMPDIR/d > /dev/stdout; id -u";
        let ended = site.shell(permits, line).await;
        assert_eq!(ended.exit_code, 0, "{ended:?}");
        assert_eq!(ended.stdout == "d\n0\n", site.user == super::User::Root, "{ended:?}");
        assert_eq!(site.read("report.md") + &site.read("out/new/c"), "a\nb\nc\n");
        assert!(site.path("ws/in/new").exists() && site.path("touched.md").exists());
        assert!(!site.path("untouched.md").exists());
    }
}

#[tokio::test]
async fn nothing_else_can_be_read_or_even_examined() {
    for site in sites() {
        site.write("data/a", "")
            .write("key", "k")
            .write("~/.ssh/config", "k")
            .write("out/old", "k");
        symlink("../key", site.path("data/link")).unwrap();
        let permits = json!({ "fs": { "read": ["data/**"], "write": ["out/**"] } });
        let outside = format!("cat /proc/*/root{}", site.path("key").display());
        let attempts = [
            "cat key",
            "cat data/../key",
            "cat data/link",
            "stat key",
            "stat ~/.ssh/config",
            "cat out/old",
            "ls out",
            "stat /etc/shadow",
            "stat /proc/self/fd/9",
            &outside,
        ];
        site.assert_denied(permits, &attempts).await;
    }
}

#[tokio::test]
async fn a_write_where_the_child_may_not_write_fails_visibly() {
    for site in sites() {
        site.write("data/a", "kept").write("key", "kept");
        let before = fs::metadata(site.path("data/a")).unwrap();
        let permits = json!({ "fs": { "read": ["data/**"], "write": ["one.md", "out/**"] } });
        let attempts = [
            "echo x > data/a",
            "echo x > data/b",
            "rm data/a",
            "chmod 777 data/a",
            "touch -d 2001-01-01 data/a",
            "ln data/a out/a",
            "echo x > key",
            "echo x > two.md",
            "echo x > ../beside",
            "mkdir -p ~/folder",
            "test -w /tmp",
            "test -w /",
        ];
        site.assert_denied(permits, &attempts).await;
        let after = fs::metadata(site.path("data/a")).unwrap();
        assert_eq!(after.permissions(), before.permissions());
        assert_eq!(after.modified().unwrap(), before.modified().unwrap());
        assert_eq!(site.read("data/a") + &site.read("key"), "keptkept");
    }
}

#[tokio::test]
async fn check_states_how_far_a_child_reaches_beyond_a_glob() {
    for site in sites() {
        site.write("data/key.pem", "reached");
        let ended =
            site.shell(json!({ "fs": { "read": ["data/*.csv"] } }), "cat data/key.pem").await;
        assert_eq!(ended.stdout, "reached");
        let check = run(&mut site.onceward(&["check", "flow.nika"]), "").await.expect(0);
        assert!(check.stdout.contains("./data/**"), "{}", check.stdout);
    }
}

#[tokio::test]
async fn a_grant_that_an_earlier_task_turned_into_a_link_is_refused_before_the_start() {
    for site in sites() {
        site.write("ws/data/a", "").write("private/key", "secret");
        let permits = json!({ "fs": { "read": ["ws/data"], "write": ["ws/**"] } });
        let tasks = json!({
            "plant": { "exec": { "shell": "mv ws/data ws/old && ln -s ../private ws/data" } },
            "read": { "after": { "plant": "success" }, "exec": { "shell": ": > ws/ran; cat ws/data/key" } },
        });
        let trace = site.run_tasks(permits, tasks).await;
        trace.assert_failed("read", "SEC-004", "private");
        assert!(trace.events.iter().any(|event| event["gate"] == "fs.path_mismatch"));
        assert!(!site.path("ws/ran").exists());
    }
}

#[tokio::test]
async fn a_link_that_is_swapped_in_a_loop_never_leads_outside() {
    for site in sites() {
        site.write("ws/data/key", "granted").write("private/key", "secret");
        let (real, link) = (site.path("ws/data"), site.path("ws/link"));
        symlink("../private", &link).unwrap();
        let permits = json!({ "fs": { "read": ["ws/data/**"], "write": ["ws/data/**"] } });
        let mut command = site.workflow(
            permits,
            json!({ "it": {
            "for_each": { "items": Vec::from_iter(0..120), "max_parallel": 2 },
            "on_error": { "recover": "refused", "on_codes": ["NIKA-SEC-004"] },
            "exec": { "shell": "cat ws/data/key && : > ws/data/mark" },
        } }),
        );
        let output = while_swapping([real, link], 3000, run(&mut command, "")).await;

        let mut seen: Vec<String> =
            serde_json::from_value(Trace::of(&output).output("it")).unwrap();
        seen.sort();
        seen.dedup();
        assert_eq!(seen, ["granted", "refused"]);
        assert!(!site.path("private/mark").exists());
    }
}

#[tokio::test]
async fn a_link_above_a_grant_is_the_operators_own() {
    for site in sites() {
        site.write("~/real/data/a", "found");
        symlink("real", site.path("~/checkout")).unwrap();
        let permits = json!({ "fs": { "read": ["~/checkout/data/**"] } });
        assert_eq!(site.shell(permits, "cat ~/checkout/data/a").await.stdout, "found");
    }
}

#[tokio::test]
async fn shared_memory_is_the_childs_own() {
    for site in sites() {
        let file = format!("/dev/shm/{}", unique_seconds());
        let line = format!(
            "ls -A /dev/shm; touch {file} && python3 -Sc 'import multiprocessing as it; it.Lock()'"
        );
        let ended = site.shell(json!({}), &line).await;
        assert_eq!((&*ended.stdout, ended.exit_code), ("", 0), "{ended:?}");
        assert!(!fs::exists(file).unwrap());
    }
}

/// The project exists only in a mount namespace that the test makes.
#[tokio::test]
async fn a_project_beneath_usr_needs_a_read_grant_like_any_other() {
    const SCRIPT: &str = r#"set -e
mount -t tmpfs none /usr/src; mkdir /usr/src/app; cd /usr/src/app
echo secret > key; echo 'permits: { fs: { write: ["./**"] } }' > ~/permits.yaml
/proc/self/fd/9 confine --permits ~/permits.yaml -- sh -c 'touch new && ! cat key'
"#;
    for site in sites() {
        let mut command =
            site.as_user(&["unshare", "--map-root-user", "--mount", "sh", "-c", SCRIPT]);
        run(&mut command, "").await.expect(0);
    }
}
