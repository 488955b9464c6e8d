//! What a later run obeys, and so no grant lets a child change.

use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use super::{Trace, attempting, sites};
use crate::harness::run;

fn everything() -> Value {
    json!({ "fs": { "read": ["./**", "~/**"], "write": ["./**", "~/**"] } })
}

#[tokio::test]
async fn a_child_cannot_make_a_state_directory_of_its_own() {
    for site in sites() {
        let line = attempting(&[
            "mkdir -p .nika && touch .nika/mcp.json",
            "mkdir -p ~/.nika && touch ~/.nika/mcp.json",
            "rmdir .nika",
        ]);
        let output = run(&mut site.confine(everything(), &["sh", "-c", &line]), "").await;
        assert_eq!(output.expect(0).stdout, "3\n");
        for state in [".nika", "~/.nika"] {
            assert_eq!(site.path(state).metadata().unwrap().permissions().mode() & 0o777, 0o700);
        }
    }
}

#[tokio::test]
async fn a_link_that_a_child_could_replace_is_refused() {
    for (site, (link, target)) in
        sites().into_iter().zip([(".nika", "kept"), ("permits.yaml", "kept/permits.yaml")])
    {
        site.write("kept/permits.yaml", "");
        symlink(target, site.path(link)).unwrap();
        let refused = run(&mut site.confine(everything(), &["touch", "ran"]), "").await.expect(3);
        assert!(
            refused.stderr.contains(&format!("{link}`, which permits.fs.write")),
            "{refused:?}"
        );
        assert!(!site.path("ran").exists());

        let elsewhere = json!({ "fs": { "write": ["ran"] } });
        run(&mut site.confine(elsewhere, &["touch", "ran"]), "").await.expect(0);
    }
}

#[tokio::test]
async fn a_run_cannot_change_its_servers_or_the_trace_that_it_resumes() {
    for site in sites() {
        let servers = r#"{"mcpServers": {}}"#;
        site.write("servers.json", servers);
        let mut permits = everything();
        permits["tools"] = json!(["nika:write"]);
        let changes = ["echo >> servers.json", "rm servers.json", "echo >> old.ndjson"];
        let args = json!({ "path": "servers.json", "content": "" });
        let tasks = json!({
            "gate": { "exec": { "shell": "test -e old.ndjson" } },
            "child": { "after": { "gate": "success" }, "exec": { "shell": attempting(&changes) } },
            "sink": { "after": { "gate": "success" }, "invoke": { "tool": "nika:write", "args": args } },
        });
        let first = run(&mut site.workflow(permits.clone(), tasks.clone()), "").await.expect(1);
        site.write("old.ndjson", first.stdout);

        let mut command = site.workflow(permits, tasks);
        command.args(["--mcp-config", "servers.json", "--resume", "old.ndjson", "--from", "gate"]);
        let trace = Trace::of(&run(&mut command, "").await);
        assert_eq!(trace.output("child"), "3");
        trace.assert_failed("sink", "SEC-004", "governs this run");
        assert_eq!(site.read("servers.json"), servers);
    }
}

#[tokio::test]
async fn no_grant_lets_a_child_change_the_trace() {
    for site in sites() {
        let everything = ["../**", ".nika/traces/**"];
        let attempts = [
            "for trace in .nika/traces/*; do echo x >> $trace; done",
            "rm .nika/traces/*",
            "touch .nika/traces/forged",
            "ln .nika/traces/* alias",
            "mv .nika elsewhere",
            "mv ../project ../moved",
        ];
        site.assert_denied(json!({ "fs": { "read": ["../**"], "write": everything } }), &attempts)
            .await;
        let trace = site.path(".nika/traces").read_dir().unwrap().next().unwrap().unwrap().path();
        run(&mut site.onceward(&["verify", trace.to_str().unwrap()]), "").await.expect(0);
    }
}

#[tokio::test]
async fn the_program_cannot_rewrite_its_own_permits() {
    for site in sites() {
        let line =
            "echo work > new; echo x >> permits.yaml || mv new permits.yaml || rm permits.yaml";
        let permits = json!({ "fs": { "read": ["./**"], "write": ["./**"] } });
        run(&mut site.confine(permits.clone(), &["sh", "-c", line]), "").await.expect(1);
        assert_eq!(site.read("permits.yaml"), json!({ "permits": permits }).to_string());
        assert_eq!(site.read("new"), "work\n");
    }
}
