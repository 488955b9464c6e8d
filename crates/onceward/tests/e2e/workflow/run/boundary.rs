use super::*;

const MORNING_SUMMARY: &str = r#"nika: morning-summary
permits:
  fs: { read: [./notes/*], write: [./summary.md] }
  tools: ["nika:read", "nika:write"]
tasks:
  load: { invoke: { tool: "nika:read", args: { path: ./notes/today.md } } }
  store:
    with: { text: "${{ tasks.load.output }}" }
    invoke: { tool: "nika:write", args: { path: ./summary.md, content: "${{ with.text }}" } }
"#;

fn project(workflow: &str) -> Rig {
    let rig = Rig::new();
    rig.write("w.nika", workflow)
        .write("notes/today.md", "Rain.")
        .write("~/.ssh/config", "Host private");
    rig
}

#[tokio::test]
async fn the_morning_summary_runs() {
    for text in [MORNING_SUMMARY.to_owned(), MORNING_SUMMARY.replace('\n', "\r\n")] {
        let rig = project(&text);
        assert_eq!(rig.run(&["run", "w.nika"]).await.expect(0).json(), json!({}));
        assert_eq!(rig.read("summary.md"), "Rain.");
    }
}

#[tokio::test]
async fn a_path_outside_the_permits_is_refused_and_no_file_is_touched() {
    for path in ["path: ./notes/today.md", "path: ./summary.md"] {
        let literal = MORNING_SUMMARY.replace(path, "path: ~/.ssh/config");
        let through_input = MORNING_SUMMARY.replace(path, r#"path: "${{ inputs.path }}""#)
            + "inputs: { path: { type: string } }\n";
        let rig = project(&literal);
        assert_says(&rig.run(&["run", "w.nika"]).await.expect(2), "NIKA-SEC-004");
        assert!(!rig.path(".nika").exists());

        rig.write("w.nika", through_input);
        let absolute = rig.path("~/.ssh/config").display().to_string();
        for value in ["~/.ssh/config", &absolute, "./notes/../../home/.ssh/config"] {
            let refused =
                rig.run(&["run", "w.nika", "--json", "--var", &format!("path={value}")]).await;
            let refused = refused.expect(1);
            let verdict = events(&refused.stdout, "permit_checked").pop().unwrap();
            let found = ["plane", "decision", "layer", "code"].map(|key| &verdict[key]);
            assert_eq!(found, ["fs", "deny", "sink", "NIKA-SEC-004"]);
            assert!(!refused.stdout.contains("Host private"));
        }
        assert!(!rig.path("summary.md").exists());
        assert_eq!(rig.read("~/.ssh/config"), "Host private");
    }
}

#[tokio::test]
async fn a_secrets_file_that_a_child_prints_is_masked_everywhere() {
    let rig = project(
        r#"nika: leak
secrets: { token: { source: file, path: ./token } }
permits: { fs: { read: [./token, ./leak.sh] }, exec: [cat, sh], tools: ["nika:log"] }
tasks:
  print: { exec: { command: [cat, ./token] } }
  fail: { exec: { command: [sh, ./leak.sh] }, on_error: { skip: true } }
  tell:
    with: { text: "${{ tasks.print.output }}" }
    invoke: { tool: "nika:log", args: { message: "got ${{ with.text }}" } }
outputs: { text: "${{ tasks.print.output }}" }
"#,
    );
    rig.write("token", "s3cr3t-t0ken\n").write("leak.sh", "cat token >&2; exit 3");
    let output = rig.run(&["run", "w.nika"]).await.expect(0);
    assert_eq!(output.json(), json!({ "text": "***" }));
    assert_says(&output, "got ***");
    let written = output.stderr + &rig.read(&trace(&rig));
    assert!(written.contains("NIKA-EXEC-001") && !written.contains("s3cr3t"), "{written}");
}

#[tokio::test]
async fn after_a_no_a_write_that_reads_a_skipped_stage_does_not_happen() {
    let workflow = r#"nika: consent
model: mock/echo
permits: { fs: { write: [./out.md] }, tools: ["nika:prompt", "nika:write"] }
tasks:
  ask: { invoke: { tool: "nika:prompt", args: { message: Go? } } }
  stage:
    with: { ok: "${{ tasks.ask.output }}" }
    when: "${{ with.ok == true }}"
    infer: { prompt: text }
  put:
    with: { text: "${{ tasks.stage.output }}" }
    invoke: { tool: "nika:write", args: { path: ./out.md, content: "is ${{ with.text }}" } }
"#;
    let rig = project(workflow);
    assert_says(&rig.run(&["run", "w.nika", "--answer", "ask=no"]).await.expect(2), "NIKA-SEC-014");

    rig.write("w.nika", format!("{workflow}    after: {{ stage: success }}\n"));
    rig.run(&["run", "w.nika", "--answer", "ask=no"]).await.expect(0);
    assert!(!rig.path("out.md").exists());
    rig.run(&["run", "w.nika", "--answer", "ask=yes"]).await.expect(0);
    assert_eq!(rig.read("out.md"), "is mock(echo) · text");
}

#[tokio::test]
async fn an_untrusted_argument_is_judged_once_it_is_known() {
    let rig = project(
        r#"nika: argument
inputs: { word: { type: string } }
permits: { exec: [echo] }
tasks: { say: { exec: { command: [echo, "${{ inputs.word }}"] } } }
"#,
    );
    rig.run(&["run", "w.nika", "--var", "word=plain"]).await.expect(0);
    assert_says(
        &rig.run(&["run", "w.nika", "--var", "word=-exec"]).await.expect(1),
        "NIKA-SEC-004",
    );
}

#[tokio::test]
async fn what_cannot_run_is_named_and_nothing_else_runs() {
    let page = r#"  page: { invoke: { tool: "nika:fetch", args: { url: "http://localhost/", mode: article } } }"#;
    let tools = r#"net: { http: [localhost] }
  tools: ["nika:fetch", "#;
    let rig = project(&(MORNING_SUMMARY.replace("tools: [", tools) + page));
    assert_says(&rig.run(&["run", "w.nika"]).await.expect(2), "mode `article`");
    assert!(!rig.path("summary.md").exists() && !rig.path(".nika").exists());
}
