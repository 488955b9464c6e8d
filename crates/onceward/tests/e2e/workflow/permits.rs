//! What `check` refuses, states and proposes about a workflow's boundary.

use serde_json::{Value, json};

use super::rig::Rig;

fn project(permits: &str, tasks: &str) -> Rig {
    let rig = Rig::new();
    rig.write("flow.nika", format!("nika: flow\n{permits}\ntasks:\n{tasks}\n"));
    rig
}

async fn check(rig: &Rig) -> Value {
    let output = rig.run(&["check", "flow.nika", "--json"]).await;
    let report: Value = serde_json::from_str(&output.stdout).unwrap();
    assert_eq!(output.code == Some(0), report["valid"] == true, "{report:#}");
    report
}

/// Both commands refuse the workflow with `code`. Gives what `check` told a person.
async fn refused(rig: &Rig, code: &str) -> String {
    let report = check(rig).await;
    let errors = report["errors"].as_array().unwrap();
    assert!(!errors.is_empty() && errors.iter().all(|error| error["code"] == code), "{report:#}");
    let run = rig.run(&["run", "flow.nika"]).await;
    assert!(run.code != Some(0) && run.stderr.contains(code), "{}", run.stderr);
    assert!(!rig.path(".nika").exists(), "the run started");
    let output = rig.run(&["check", "flow.nika"]).await;
    output.stdout + &output.stderr
}

fn reading(grant: &str, path: &str) -> Rig {
    project(
        &format!("permits: {{ fs: {{ read: ['{grant}'] }}, tools: ['nika:read'] }}"),
        &format!("  load: {{ invoke: {{ tool: 'nika:read', args: {{ path: '{path}' }} }} }}"),
    )
}

#[tokio::test]
async fn a_path_outside_the_workspace_is_refused_with_no_advice_to_widen() {
    for path in ["/srv/other/a.txt", "~/.ssh/config", "../a.txt"] {
        let rig = reading("./**", path);
        let said = refused(&rig, "NIKA-SEC-004").await;
        assert!(
            said.contains("use a path inside the workspace") && !said.contains("add"),
            "{said}"
        );
        assert_eq!(check(&rig).await["certificate"]["effects"]["needed"]["fs"]["read"], json!([]));
    }
}

#[tokio::test]
async fn a_path_is_judged_once_its_dots_are_resolved() {
    let said = refused(&reading("data/**", "data/../key"), "NIKA-SEC-004").await;
    assert!(said.contains("`./key` is outside permits.fs.read"), "{said}");
}

#[tokio::test]
async fn a_star_does_not_reach_into_a_directory() {
    let rig = project(
        "permits: { fs: { write: ['out/*.md'] }, tools: ['nika:write'] }",
        "  save: { invoke: { tool: 'nika:write', args: { path: out/sub/a.sh, content: a } } }",
    );
    refused(&rig, "NIKA-SEC-004").await;
    assert!(!rig.path("out").exists());
}

#[tokio::test]
async fn the_wider_reach_of_a_child_process_is_stated() {
    let permits = "permits: { fs: { read: ['data/*.csv', 'docs/**'] }, exec: [cat] }";
    let rig = project(permits, "  show: { exec: { command: [cat, data/key.pem] } }");
    let said = rig.run(&["check", "flow.nika"]).await.stdout;
    let place = |text: &str| said.find(text).unwrap_or_else(|| panic!("{text}: {said}"));
    let reach = "a child process can read all of `./data/**`";
    let places = ["Declared", "Enforced at the sink", "Enforced by the OS", reach].map(place);
    assert!(places.is_sorted(), "{said}");
    let effects = &check(&rig).await["certificate"]["effects"];
    assert_eq!(effects["wider_for_processes"], json!([{"grant": "./data/*.csv", "reach": reach}]));

    let builtin = reading("data/*.csv", "data/a.csv").run(&["check", "flow.nika"]).await.stdout;
    assert!(builtin.contains("no task starts a process") && !builtin.contains(reach), "{builtin}");
}

#[tokio::test]
async fn a_shell_line_with_no_block_is_refused_and_inference_only_notes_it() {
    let rig = project("", "  mark: { exec: { shell: 'touch marked' } }");
    let said = refused(&rig, "NIKA-AUTH-006").await;
    assert!(!rig.path("marked").exists() && !said.contains("exec: true"), "{said}");
    let proposal = rig.run(&["check", "flow.nika", "--infer-permits"]).await.stdout;
    assert!(proposal.starts_with("permits: {}\n#") && proposal.contains("`shell`"), "{proposal}");
    let effects = &check(&rig).await["certificate"]["effects"];
    assert_eq!(effects["boundary_declared"], false);
    assert_eq!((&effects["needed"]["exec"], &effects["escapes"]), (&json!([]), &json!(1)));
}

#[tokio::test]
async fn a_skill_outside_the_block_is_refused_alike_whether_or_not_it_exists() {
    let rig = project(
        "permits: { fs: { read: ['skills/**'] } }",
        "  review: { agent: { model: mock/echo, prompt: a, skills: [private/SKILL.md] } }",
    );
    let missing = refused(&rig, "NIKA-SEC-004").await;
    rig.write("private/SKILL.md", "---\nname: a\ndescription: b\n---\nc\n");
    assert_eq!(refused(&rig, "NIKA-SEC-004").await, missing);
}

#[tokio::test]
async fn an_inferred_block_checks_and_runs_when_it_is_pasted_back() {
    let rig = project(
        "outputs: { texts: '${{ tasks.load.output }}' }",
        "  list: { invoke: { tool: 'nika:glob', args: { pattern: 'logs/*.txt' } } }
  load:
    with: { paths: '${{ tasks.list.output }}' }
    for_each: { items: '${{ with.paths }}' }
    invoke: { tool: 'nika:read', args: { path: '${{ item }}' } }
  save: { invoke: { tool: 'nika:write', args: { path: \"it's #1: \\\"[a]\\\"\\n\", content: c } } }",
    );
    rig.write("logs/a.txt", "a").write("logs/b.txt", "b").write("logs/key.pem", "key");
    let proposal = rig.run(&["check", "flow.nika", "--infer-permits"]).await.stdout;
    assert!(proposal.contains("read: [\"./logs/*.txt\"]"), "{proposal}");
    rig.write("flow.nika", rig.read("flow.nika") + &proposal);

    assert_eq!(check(&rig).await["errors"], json!([]));
    let run = rig.run(&["run", "flow.nika"]).await;
    assert_eq!(run.code, Some(0), "{}", run.stderr);
    assert_eq!(serde_json::from_str::<Value>(&run.stdout).unwrap(), json!({"texts": ["a", "b"]}));
    assert_eq!(rig.read("it's #1: \"[a]\"\n"), "c");
}

#[tokio::test]
async fn a_write_that_reads_a_stage_skipped_by_no_never_runs() {
    let rig = project(
        "permits: { fs: { write: [out.json] }, tools: ['nika:*'] }",
        "  ask: { invoke: { tool: 'nika:prompt', args: { message: sure?, default: false } } }
  stage:
    with: { ok: '${{ tasks.ask.output }}' }
    when: '${{ with.ok == true }}'
    invoke: { tool: 'nika:jq', args: { input: 1, expression: . } }
  save:
    with: { value: '${{ tasks.stage.output }}' }
    invoke: { tool: 'nika:write', args: { path: out.json, content: 'is ${{ with.value }}' } }",
    );
    refused(&rig, "NIKA-SEC-014").await;

    rig.write("flow.nika", rig.read("flow.nika") + "    after: { stage: success }\n");
    assert_eq!(rig.run(&["run", "flow.nika"]).await.code, Some(0));
    assert!(!rig.path("out.json").exists());
    rig.write("flow.nika", rig.read("flow.nika").replace("default: false", "default: true"));
    rig.run(&["run", "flow.nika"]).await;
    assert_eq!(rig.read("out.json"), "is 1");
}

#[tokio::test]
async fn a_grant_cannot_write_to_the_terminal() {
    let rig = project(
        r#"permits: { fs: { read: ["a\e[2J\nDeclared"] } }"#,
        "  think: { infer: { model: mock/echo, prompt: a } }",
    );
    let output = rig.run(&["check", "flow.nika"]).await;
    assert_eq!(output.code, Some(0), "{}", output.stderr);
    assert!(output.stdout.contains(r"./a\u001b[2J\u000aDeclared"), "{}", output.stdout);
    assert!(!(output.stdout + &output.stderr).contains('\x1b'));
}

#[tokio::test]
async fn an_inputs_default_is_left_for_review_and_is_no_error_of_inference() {
    let rig = project(
        "permits: { exec: [git] }\ninputs: { program: { type: string, default: bash } }",
        "  start: { exec: { command: ['${{ inputs.program }}'] } }",
    );
    let proposal = rig.run(&["check", "flow.nika", "--infer-permits"]).await.expect(0).stdout;
    assert!(
        proposal.starts_with("permits: {}\n# Left out") && proposal.contains("`bash`"),
        "{proposal}"
    );
}
