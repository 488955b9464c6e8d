//! A program needs no grant, and that must show a child no other file.

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
};

use serde_json::json;

use super::{Site, Trace, sites, while_swapping};
use crate::harness::run;

impl Site {
    fn script(&self, name: &str, body: &str) -> &Self {
        self.write(name, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
        self
    }
}

#[tokio::test]
async fn a_link_that_a_calling_workflow_planted_shows_no_program() {
    for site in sites() {
        site.script("~/deploy", "echo secret");
        let child = json!({
            "nika": "child",
            "permits": { "exec": ["./tool"] },
            "tasks": { "it": { "exec": { "command": ["./tool"] } } },
        });
        site.write("child.nika", child.to_string());
        let tasks = json!({
            "plant": { "exec": { "shell": "ln -s ~/deploy tool && ln -s ~ door" } },
            "child": { "after": { "plant": "success" }, "invoke": { "workflow": "./child.nika" } },
            "cwd": { "after": { "plant": "success" }, "exec": { "command": ["./deploy"], "cwd": "door" } },
        });
        let permits = json!({ "fs": { "read": ["./**"], "write": ["./**"] } });
        let trace = site.run_tasks(permits, tasks).await;
        trace.assert_failed("child", "EXEC-002", "outside the system's directories");
        trace.assert_failed("cwd", "SEC-004", "leads through a link");
    }
}

#[tokio::test]
async fn a_program_that_is_swapped_with_a_link_never_shows_its_target() {
    for site in sites() {
        site.script("ws/tool", "cat ~/key 2> /dev/null || echo denied").write("~/key", "secret");
        symlink(site.path("~/key"), site.path("ws/link")).unwrap();
        let tasks = json!({ "it": {
            "for_each": { "items": Vec::from_iter(0..600), "max_parallel": 1 },
            "on_error": { "recover": "denied" },
            "exec": { "command": ["./ws/tool"] },
        } });
        let mut command =
            site.workflow(json!({ "fs": { "read": ["ws/**"], "write": ["ws/**"] } }), tasks);
        let names = ["ws/tool", "ws/link"].map(|name| site.path(name));
        let output = while_swapping(names, 0, run(&mut command, "")).await;
        assert_eq!(Trace::of(&output).output("it"), json!(vec!["denied"; 600]));
    }
}

#[tokio::test]
async fn a_program_outside_the_system_is_shown_alone() {
    for site in sites() {
        site.write("tools/report", "#!/bin/sh\nls tools\n").write("tools/key", "");
        site.write("tools/orphan", format!("#!{}\n", site.path("tools/report").display()));
        for name in ["tools/report", "tools/orphan"] {
            fs::set_permissions(site.path(name), fs::Permissions::from_mode(0o755)).unwrap();
        }
        let tasks = json!({
            "report": { "exec": { "command": ["./tools/report"] } },
            "orphan": { "exec": { "command": ["./tools/orphan"] } },
        });
        let trace = site.run_tasks(json!({}), tasks).await;
        assert_eq!(trace.output("report"), "report");
        trace.assert_failed("orphan", "EXEC-002", "its interpreter");
    }
}
