//! The boundary at the sinks, as root and as an ordinary user.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::sync::Arc;

use onceward_testkit::ScriptedServer;
use rustix::fs::{CWD, RenameFlags, renameat_with};

use super::agent::{calls, with_agent};
use super::models::says;
use super::*;
use crate::workflow::confinement::{Site, User, sites};

/// Runs `tasks` under the `fs` permits, with `paths` as inputs that the check cannot see.
async fn run_on(site: &Site, fs: Value, tasks: Value, paths: &[(&str, &str)]) -> Trace {
    let inputs =
        Value::from_iter(paths.iter().map(|(name, _)| (*name, json!({ "type": "string" }))));
    save(
        site,
        json!({ "inputs": inputs, "permits": { "fs": fs, "tools": ["nika:*"] }, "tasks": tasks }),
    );
    let values = paths.iter().map(|(name, path)| format!("--var={name}={path}"));
    Trace::by(site.onceward(&RUN).args(values)).await
}

fn read(path: &str) -> Value {
    invoke("nika:read", json!({ "path": path }))
}

fn write(path: &str) -> Value {
    invoke("nika:write", json!({ "path": path, "content": "new" }))
}

#[tokio::test]
async fn a_path_outside_its_grant_is_refused_and_nothing_is_touched() {
    for site in sites() {
        site.write("data/a", "public").write("key", "private").write("private/a", "private");
        site.write("~/.ssh/config", "private").write("ws/other", "");
        symlink("../key", site.path("data/link")).unwrap();
        symlink("../private", site.path("ws/data")).unwrap();
        let tasks = json!({
            "inside": read("data/a"),
            "up": read("${{ inputs.up }}"),
            "home": read("${{ inputs.home }}"),
            "link": read("data/link"),
            "linked_grant": read("ws/data/a"),
            "deeper": write("${{ inputs.deeper }}"),
        });
        let fs = json!({ "read": ["data/**", "ws/data/**"], "write": ["out/*.md"] });
        let paths = [("up", "data/../key"), ("home", "~/.ssh/config"), ("deeper", "out/sub/a.sh")];
        let run = run_on(&site, fs, tasks, &paths).await;

        assert_eq!(run.output("inside"), "public");
        for task in ["up", "home", "link", "linked_grant", "deeper"] {
            run.error(task, "SEC-004");
        }
        assert!(!site.path("out").exists() && !run.printed.contains("\"private\""));
        let mismatch =
            run.events.iter().find(|it| it["task"] == "link" && it["gate"] == "fs.path_mismatch");
        let why = mismatch.unwrap()["why"].as_str().unwrap();
        assert!(
            why.contains("./data/link") && why.contains(site.path("key").to_str().unwrap()),
            "{why}"
        );
    }
}

#[tokio::test]
async fn a_write_respects_the_trace_and_a_read_only_file() {
    for site in sites() {
        site.write("frozen", "old");
        fs::set_permissions(site.path("frozen"), Permissions::from_mode(0o444)).unwrap();
        let tasks = json!({ "frozen": write("frozen"), "trace": write("${{ inputs.trace }}") });
        let run =
            run_on(&site, json!({ "write": ["./**"] }), tasks, &[("trace", ".nika/traces/a")])
                .await;

        run.error("trace", "SEC-004");
        assert!(!site.path(".nika/traces/a").exists());
        assert_eq!(site.read("frozen"), if site.user == User::Root { "new" } else { "old" });
    }
}

#[tokio::test]
async fn a_link_swapped_in_a_loop_never_leads_outside() {
    for site in sites() {
        site.write("data/box/key", "public").write("private/key", "private");
        symlink("../private", site.path("data/link")).unwrap();
        let each = |mut task: Value| {
            task["for_each"] = json!({ "items": Vec::from_iter(0..100), "max_parallel": 4 });
            task["on_error"] = json!({ "recover": "refused", "on_codes": ["NIKA-SEC-004"] });
            task
        };
        let tasks = json!({ "read": each(read("data/box/key")), "write": each(write("data/box/${{ item }}")) });
        let permits =
            json!({ "fs": { "read": ["data/**"], "write": ["data/**"] }, "tools": ["nika:*"] });
        save(&site, json!({ "permits": permits, "tasks": tasks }));
        let mut command = site.onceward(&RUN);

        let (running, pair) = (Arc::new(()), [site.path("data/box"), site.path("data/link")]);
        let is_running = Arc::downgrade(&running);
        let swapper = std::thread::spawn(move || {
            while is_running.strong_count() > 0 {
                renameat_with(CWD, &pair[0], CWD, &pair[1], RenameFlags::EXCHANGE).unwrap();
            }
        });
        let run = Trace::by(&mut command).await;
        drop(running);
        swapper.join().unwrap();

        let mut seen: Vec<String> = serde_json::from_value(run.output("read")).unwrap();
        seen.sort();
        seen.dedup();
        assert_eq!(seen, ["public", "refused"]);
        assert_eq!(run.output("write").as_array().unwrap().len(), 100);
        assert_eq!(fs::read_dir(site.path("private")).unwrap().count(), 1);
    }
}

#[tokio::test]
async fn an_agent_that_leaves_the_boundary_gets_no_further_turn() {
    for site in sites() {
        let server = ScriptedServer::start();
        let write = |path| ("nika_write", json!({ "path": path, "content": "new" }));
        server.replies([
            calls(&[write("notes/a"), write("~/.profile"), write("notes/b")]),
            says("Done."),
        ]);
        let mut workflow =
            with_agent(json!({ "model": "openai/scripted", "tools": ["nika:write"] }));
        workflow["tasks"]["work"]["retry"] = json!({ "max_attempts": 2, "backoff_ms": 1 });
        save(&site, workflow);

        Trace::by(site.onceward(&RUN).env("OPENAI_BASE_URL", server.url()))
            .await
            .error("work", "SEC-004");
        assert_eq!(server.exchanges().len(), 1);
        assert_eq!(
            ["notes/a", "~/.profile", "notes/b"].map(|name| site.path(name).exists()),
            [true, false, false]
        );
    }
}
