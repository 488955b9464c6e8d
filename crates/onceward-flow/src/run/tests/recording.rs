use std::fs;

use onceward_sandbox::{Permits, Plane, Verdict};

use super::*;
use crate::run::testing;
use crate::trace::verify;

#[test]
fn verdict_before_effect_the_verdict_is_durable_when_the_sink_may_act() {
    let directory = tempfile::tempdir().unwrap();
    let (step, trace) = testing::step(Permits::default(), directory.path());
    for plane in [Plane::Fs, Plane::Net, Plane::Exec] {
        Verdict::allow(plane, "gate", "why").enforce(&step).unwrap();
        let memory = trace.memory();
        assert_eq!(memory.synced, memory.traces[0].len());
    }
    assert_eq!(trace.events()[2]["layer"], "sink");
}

#[tokio::test]
async fn verdict_before_effect_no_handler_gets_round_a_trace_that_cannot_be_written() {
    let body = "
tasks:
  put: {retry: {max_attempts: 2, on_codes: [NIKA-TRACE-001]}, on_error: {recover: 1}, COUNT(a)}
  next: {after: {put: terminal}, COUNT(a)}";
    for line in ["workflow_started", "task_started", "tool_invoked", r#""value":"fs""#] {
        let (directory, trace) = (tempfile::tempdir().unwrap(), Recorded::default());
        fs::write(directory.path().join("a"), ".").unwrap();
        trace.memory().refuses = Some(line);
        let ended = run_in(&trace, &[body], |it| it.start = directory.path().into()).await.unwrap();
        assert_eq!((ended.ending, &*ended.failures[0].1.code), (Ending::Failed, "NIKA-TRACE-001"));
        assert_eq!(fs::read_to_string(directory.path().join("a")).unwrap(), ".", "{line}");
    }
}

#[tokio::test]
async fn lines_stay_within_the_verifiers_limit() {
    let ran = run(r#"
tasks:
  big:
    for_each: {items: [131000, 600000]}
    invoke: {tool: "nika:jq", args: {expression: '"\"" * .', input: "${{ item }}"}}
  loud:
    with: {text: "${{ tasks.big.output[1] }}"}
    invoke: {tool: "nika:assert", args: {condition: false, message: "${{ with.text }}"}}"#)
    .await;
    assert_eq!(
        ran.all("iteration_completed", "withheld")
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| **it == "cut")
            .count(),
        1
    );
    ran.assert_outcomes(&[("loud", "failure/verb_error/BUILTIN-ASSERT-001")]);
    assert!(verify(&ran.trace.memory().traces[0][..]).unwrap().ending.is_some());
}

#[tokio::test]
async fn a_secret_is_used_whole_and_written_nowhere() {
    let body = r#"
secrets:
  key: {source: env, key: KEY, egress: [{to: "nika:jq"}, {to: "nika:log"}, {to: "nika:assert"}, {to: outputs}]}
tasks:
  copy: {GIVE("${{ secrets.key }}")}
  log: {invoke: {tool: "nika:log", args: {message: "${{ secrets.key }}", data: ["${{ secrets.key }}"]}}}
  fail: {on_error: {skip: true}, invoke: {tool: "nika:assert", args: {condition: false, message: "${{ secrets.key }}"}}}
outputs: {key: "${{ tasks.copy.output }}"}"#;
    let ran =
        run_with(&[body], |it| it.environment = Box::new(|_| Some("hunter\"2000".into()))).await;
    assert_eq!(ran.ended.outputs["key"], "hunter\"2000");
    let memory = ran.trace.memory();
    let written = format!("{}{}", String::from_utf8_lossy(&memory.traces[0]), memory.shown);
    assert!(written.contains("***") && !written.contains("hunter"), "{written}");
}

#[tokio::test]
async fn data_too_deep_to_read_back_is_left_out() {
    let data = format!(r#"{}"${{{{ with.deep }}}}"{}"#, "[".repeat(50), "]".repeat(50));
    let body = r#"
tasks:
  deep: {invoke: {tool: "nika:jq", args: {expression: "reduce range(90) as $n (0; [.])"}}}
  log: {with: {deep: "${{ tasks.deep.output }}"}, invoke: {tool: "nika:log", args: {message: m, data: DATA}}}"#;
    let ran = run(&body.replace("DATA", &data)).await;
    assert!(ran.all("log", "data")[0].as_str().unwrap().contains("not recorded"));
}

#[tokio::test]
async fn no_piece_of_a_secret_is_quoted_from_a_jq_program() {
    let body = r#"
secrets: {key: {source: env, key: KEY, egress: [{to: "nika:jq"}]}}
tasks: {t: {invoke: {tool: "nika:jq", args: {expression: ". ${{ secrets.key }}"}}}}"#;
    let ran =
        run_with(&[body], |it| it.environment = Box::new(|_| Some("hunter-2000".into()))).await;
    assert_eq!(ran.ended.ending, Ending::Failed);
    assert!(!String::from_utf8_lossy(&ran.trace.memory().traces[0]).contains("hunter"));
}

#[tokio::test]
async fn the_semantic_hash_ignores_how_a_workflow_is_written() {
    let hash = async |body| run(body).await.all("workflow_started", "semantic_hash");
    let plain = hash("tasks: {t: {timeout: 1s, GIVE(1)}}").await;
    assert_eq!(plain, hash("# Why\ntasks:\n  t: {GIVE(1), timeout: '1s'}").await);
    assert_ne!(plain, hash("tasks: {t: {timeout: 2s, GIVE(1)}}").await);
}

#[tokio::test]
async fn a_lift_is_recorded_with_the_digest_of_its_value() {
    let ran = run(r#"
inputs: {flag: {type: string, default: a}}
tasks: {t: {lift: [{law: taint, from: inputs.flag, because: b}], GIVE("${{ inputs.flag }}")}}"#)
    .await;
    assert_eq!(ran.all("lift", "value_sha256"), json!([crate::trace::sha256(r#""a""#)]));
}
