//! The `exec` verb's fields and errors.

use serde_json::{Value, json};

use super::{Trace, sites};
use crate::harness::run;

#[tokio::test]
async fn each_field_of_the_verb_has_its_effect() {
    let [_, site] = sites();
    site.write("sub/a", "");
    let both = "echo 1; echo 2 >&2; echo 3";
    let long = "x".repeat(60_000);
    let tasks = json!({
        "stdout": { "exec": { "shell": both } },
        "stderr": { "exec": { "shell": both, "capture": "stderr" } },
        "combined": { "exec": { "shell": both, "capture": "combined", "decode": "jsonl" } },
        "structured": { "exec": { "shell": format!("{both}; exit 7"), "capture": "structured" } },
        "words": { "exec": { "command": ["echo", "$HOME; *", ""] } },
        "cwd": { "exec": { "command": ["pwd"], "cwd": "sub" } },
        "stdin": { "exec": { "command": ["cat"], "stdin": long } },
        "unread": { "exec": { "command": ["true"], "stdin": long } },
        "no_stdin": { "exec": { "command": ["cat"] } },
    });
    let trace = site.run_tasks(json!({}), tasks).await;
    for (task, value) in [
        ("stdout", json!("1\n3")),
        ("stderr", json!("2")),
        ("combined", json!([1, 2, 3])),
        ("structured", json!({ "stdout": "1\n3\n", "stderr": "2\n", "exit_code": 7 })),
        ("words", json!("$HOME; * ")),
        ("cwd", json!(site.path("sub"))),
        ("stdin", json!(long)),
        ("unread", json!("")),
        ("no_stdin", json!("")),
    ] {
        assert_eq!(trace.output(task), value, "{task}");
    }
}

#[tokio::test]
async fn each_way_to_fail_has_its_code_and_its_cause() {
    let [_, site] = sites();
    let cases = [
        (json!({ "shell": "echo why >&2; exit 3" }), "001", "status 3: why"),
        (json!({ "shell": "kill -9 $$" }), "001", "signal 9"),
        (json!({ "command": ["no-such-program"] }), "002", "cannot start `no-such-program`"),
        (json!({ "command": ["./flow.nika"] }), "002", "Permission denied"),
        (json!({ "command": ["true"], "cwd": "absent" }), "002", "cannot enter `absent`"),
        (json!({ "command": ["echo", "a\0b"] }), "002", "NUL"),
        (json!({ "command": ["echo", "{"], "decode": "json" }), "003", "not JSON"),
        (json!({ "command": ["yes"] }), "003", "more than 33554432 bytes"),
    ];
    let tasks =
        cases.iter().enumerate().map(|(n, case)| (format!("t{n}"), json!({ "exec": case.0 })));
    let trace = site.run_tasks(json!({}), Value::from_iter(tasks)).await;
    for (n, (_, number, cause)) in cases.iter().enumerate() {
        trace.assert_failed(&format!("t{n}"), &format!("EXEC-{number}"), cause);
    }
}

#[tokio::test]
async fn a_command_is_judged_as_it_was_rendered() {
    for site in sites() {
        let tasks = json!({
            "name": { "exec": { "command": ["echo", "touch"] } },
            "it": {
                "with": { "program": "${{ tasks.name.output }}" },
                "exec": { "command": ["${{ with.program }}", "ran"] },
            },
        });
        let trace =
            site.run_tasks(json!({ "exec": ["echo"], "fs": { "write": ["ran"] } }), tasks).await;
        trace.assert_failed("it", "SEC-004", "`touch` is outside permits.exec");

        site.write("bare.nika", "nika: bare\ntasks:\n  it: { exec: { shell: ': > ran' } }\n");
        let refused = run(&mut site.onceward(&["run", "bare.nika"]), "").await.expect(2);
        assert!(refused.stderr.contains("NIKA-AUTH-006"), "{refused:?}");
        assert!(!site.path("ran").exists());
    }
}

#[tokio::test]
async fn a_secret_that_a_child_prints_is_masked() {
    for site in sites() {
        let secret = onceward_testkit::secret();
        // The failure's message is cut in the middle of the secret.
        let cut = "cat token >&2; printf %1985s x >&2; exit 1";
        let workflow = json!({
            "nika": "leak",
            "secrets": { "token": { "source": "file", "path": "token" } },
            "permits": { "exec": true, "fs": { "read": ["token"] } },
            "tasks": { "print": { "exec": { "shell": "cat token" } }, "fail": { "exec": { "shell": cut } } },
        });
        site.write("token", format!("{secret}\n")).write("leak.nika", workflow.to_string());
        let output = run(&mut site.onceward(&["run", "leak.nika", "--json"]), "").await.expect(1);
        assert_ne!(Trace::of(&output).output("print"), "");
        let file = site.path(".nika/traces").read_dir().unwrap().next().unwrap().unwrap().path();
        for text in [output.stdout, output.stderr, std::fs::read_to_string(file).unwrap()] {
            assert!(!text.contains(secret.split_at(20).1), "{text}");
        }
    }
}
