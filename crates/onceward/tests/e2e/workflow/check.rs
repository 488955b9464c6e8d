//! `onceward check`. The rules themselves are tested in `onceward-flow`.

use std::os::unix::fs::symlink;

use serde_json::json;

use super::rig::Rig;
use crate::harness::run;

const VALID: &str = "nika: greet
tasks:
  hello:
    infer:
      prompt: |
        Say hello
";

const FAULTY: &str = "nika: greet
tasks:
  hello:
    timeuot: 5s
    infer: { prompt: 'Grüß ${{ inputs.who }}' }
";

#[tokio::test]
async fn a_valid_workflow_passes_under_any_name_and_on_standard_input() {
    let rig = Rig::new();
    for name in ["greet.nika", "greet.nika.yaml", "no suffix"] {
        let output = rig.write(name, VALID).run(&["check", name]).await.expect(0);
        assert!(output.stdout.starts_with(&format!("{name} is valid.\n")), "{output:?}");
    }
    let report = run(&mut rig.command(&["check", "-", "--json"]), VALID).await.expect(0).json();
    assert_eq!((&report["valid"], &report["errors"]), (&json!(true), &json!([])));
}

#[tokio::test]
async fn every_error_is_shown_in_its_line_with_a_remedy_whatever_the_line_endings() {
    let rig = Rig::new();
    for source in [FAULTY.to_owned(), FAULTY.replace('\n', "\r\n")] {
        let output = rig.write("greet.nika", source).run(&["check", "greet.nika"]).await.expect(2);
        assert_eq!(output.stdout, "");
        assert_eq!(
            output.stderr,
            "error[NIKA-PARSE-005]: `timeuot` is not a key of `hello`
 --> greet.nika:4:5
4 |     timeuot: 5s
  |     ^^^^^^^
  = write `timeout`

error[NIKA-VAR-001]: there is no `who` under `inputs`
 --> greet.nika:5:28
5 |     infer: { prompt: 'Grüß ${{ inputs.who }}' }
  |                            ^^^^^^^^^^^^^^^^^
  = declare it under `inputs:`

greet.nika is not valid: 2 errors.
"
        );
    }
}

#[tokio::test]
async fn json_gives_each_error_its_code_file_span_and_remedy() {
    let rig = Rig::new();
    rig.write(
        "main.nika",
        "nika: main\ntasks: { call: { invoke: { workflow: ./sub/child.nika } } }",
    );
    let output = rig.write("sub/child.nika", FAULTY).run(&["check", "main.nika", "--json"]).await;
    let report = output.expect(2).json();
    assert_eq!(report["valid"], false);
    assert_eq!(
        report["errors"][0],
        json!({
            "code": "NIKA-PARSE-005",
            "namespace": "NIKA-PARSE",
            "category": "validation_error",
            "detail": "`timeuot` is not a key of `hello`",
            "remedy": "write `timeout`",
            "file": "sub/child.nika",
            "span": { "line": 4, "column": 5, "start": 32, "end": 39 },
        })
    );
}

#[tokio::test]
async fn a_file_that_cannot_be_read_as_it_was_saved_is_refused_with_the_cause() {
    let rig = Rig::new();
    let utf16 = Vec::from_iter("\u{feff}nika: a".encode_utf16().flat_map(u16::to_le_bytes));
    rig.write("bom", format!("\u{feff}{VALID}"))
        .write("wide", utf16)
        .write("latin", b"\n# caf\xe9");
    rig.write("large", "#".repeat(2 << 20)).write("tabs", VALID.replace("  ", "\t"));
    rig.write("fenced", format!("```yaml\n{VALID}```\n"));
    rig.write("pasted", VALID.replace(": ", ":\u{a0}"));
    for (name, cause) in [
        ("fenced", "Markdown fence"),
        ("pasted", "no-break spaces"),
        ("bom", "byte order mark"),
        ("wide", "UTF-16"),
        ("latin", "line 2 is not UTF-8"),
        ("large", "larger than 1048576 bytes"),
        ("tabs", "indent with spaces"),
        ("absent", "cannot read absent"),
    ] {
        let output = rig.run(&["check", name]).await.expect(2);
        assert!(output.stderr.contains(cause), "{output:?}");
    }
}

#[tokio::test]
async fn the_files_text_stays_text_and_an_inline_secret_is_not_repeated() {
    let rig = Rig::new();
    let source =
        format!("{VALID}\"\\e[2J\\nforged\": 1 # \u{202e}\nsecrets: {{ token: hunter2 }}\n");
    rig.write("a\x1b[31m", source);
    for flags in [&[][..], &["--json"]] {
        let output = rig.run(&[&["check", "a\x1b[31m"], flags].concat()).await.expect(2);
        let shown = output.stdout + &output.stderr;
        assert!(shown.contains(r"\u001b[2J") && shown.contains("NIKA-PARSE-014"), "{shown}");
        for unwanted in ["\x1b", "\u{202e}", "\nforged", "hunter2"] {
            assert!(!shown.contains(unwanted), "{shown}");
        }
    }
}

#[tokio::test]
async fn a_skill_is_not_read_through_a_link_that_leaves_the_permits() {
    let rig = Rig::new();
    let skill = "---\nname: a\ndescription: b\n---\n";
    rig.write("flows/skills/own.md", skill).write("~/private.md", skill);
    symlink(rig.path("~/private.md"), rig.path("flows/skills/linked.md")).unwrap();
    for (name, code) in [("own", 0), ("linked", 2)] {
        let source = format!(
            "nika: a\npermits: {{ fs: {{ read: [skills/*] }} }}
tasks: {{ a: {{ agent: {{ prompt: hi, skills: [skills/{name}.md] }} }} }}"
        );
        rig.write("flows/a.nika", source).run(&["check", "flows/a.nika"]).await.expect(code);
    }
}

#[tokio::test]
async fn what_will_not_run_is_valid_and_noted() {
    let rig = Rig::new();
    let source = "nika: a
tasks: { rule: { invoke: { tool: 'nika:decide', args: { bundle: {}, evidence: {} } } } }";
    let output = rig.write("a.nika", source).run(&["check", "a.nika"]).await.expect(0);
    assert!(output.stdout.contains("task `rule` of a.nika uses `nika:decide`"), "{output:?}");
    let report = rig.run(&["check", "a.nika", "--json"]).await.expect(0).json();
    assert_eq!(report["unrunnable"][0]["feature"], "`nika:decide`");
}

#[tokio::test]
async fn inferring_permits_fails_only_for_errors_that_a_block_would_not_cure() {
    let rig = Rig::new();
    let source = "nika: a\ntasks:\n  list:\n    exec: { command: [ls] }\n";
    let arguments = ["check", "a.nika", "--infer-permits"];
    let block = rig.write("a.nika", source).run(&arguments).await.expect(0).stdout;
    rig.write("a.nika", format!("{source}{block}")).run(&["check", "a.nika"]).await.expect(0);
    let output = rig.write("a.nika", format!("{source}    timeuot: 5s")).run(&arguments).await;
    assert!(output.expect(2).stderr.contains("NIKA-PARSE-005"));
}

#[tokio::test]
async fn no_line_under_secrets_is_quoted() {
    for secrets in [
        "secrets:\n  a: { source: env, key: K, default: hunter2 }",
        "secrets:\r\n  a:\r\n\r\n    default: hunter2",
        "secrets:\n  a: hunter2: b",
        "secrets: { a: hunter2, a: hunter2 }",
    ] {
        let rig = Rig::new();
        rig.write("a.nika", format!("{VALID}{secrets}\n"));
        let said = rig.run(&["check", "a.nika"]).await.expect(2).stderr;
        assert!(!said.contains("hunter2"), "{said}");
    }
}
