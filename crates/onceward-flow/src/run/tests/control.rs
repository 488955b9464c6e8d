use super::*;

fn ask(args: &str) -> String {
    format!(
        r#"tasks: {{ask: {{invoke: {{tool: "nika:prompt", args: {{message: Go?, {args}}}}}}}}}"#
    )
}

#[tokio::test]
async fn a_prompt_takes_a_typed_answer_or_else_its_default() {
    for (args, typed, answer, source) in [
        ("mode: confirm", &["maybe", "Y"][..], json!(true), "terminal"),
        ("mode: confirm", &[""], json!(false), "terminal"),
        ("default: false", &[], json!(false), "default"),
        ("mode: input", &["a b"], json!("a b"), "terminal"),
        ("mode: choice, choices: [a, b], default: a", &["c", "b"], json!("b"), "terminal"),
    ] {
        let trace = Recorded::default();
        trace.memory().typed.extend(typed);
        let ended = run_in(&trace, &[&ask(args)], |_| {}).await.unwrap();
        let ran = Ran { ended, trace, seconds: 0 };
        assert_eq!(
            (ran.value("ask"), ran.all("approval_decided", "source")),
            (answer, json!([source]))
        );
    }
}

#[tokio::test]
async fn an_answer_is_to_the_question_that_was_shown() {
    let (trace, body) = (Recorded::default(), ask("mode: confirm"));
    assert_eq!(run_in(&trace, &[&body], |_| {}).await.unwrap().ending, Ending::Waiting);
    let answer = |options: &mut Options| {
        options.resume = Some("0".into());
        options.answers = [("ask".into(), "yes".into())].into();
    };
    let changed = run_in(&trace, &[&body.replace("Go?", "Delete?")], answer).await.unwrap();
    assert_eq!(changed.failures[0].1.code, "NIKA-SEC-010");
    assert_eq!(run_in(&trace, &[&body], answer).await.unwrap().ending, Ending::Completed);
    assert_eq!(trace.outcome("ask")["payload"]["value"], true);
}

#[tokio::test]
async fn a_sixth_question_is_refused() {
    let ran = run(r#"
tasks:
  ask:
    for_each: {items: [a, b, c, d, e, a, f], max_parallel: 1}
    invoke: {tool: "nika:prompt", args: {message: "${{ item }}", default: false}}"#)
    .await;
    ran.assert_outcomes(&[("ask", "failure/verb_error/SEC-010")]);
    assert_eq!(ran.all("iteration_failed", "iteration"), json!([6]));
}

#[tokio::test]
async fn a_yes_that_was_not_used_in_time_is_asked_for_again() {
    let body = r#"
tasks:
  ask: {invoke: {tool: "nika:prompt", args: {message: Go?}}}
  between: {after: {ask: success}, GIVE(1)}
  act: {after: {between: success}, FAIL}"#;
    // A virtual clock dates the first answer to 1970.
    for (clock, questions) in [("system", 1), ("virtual", 2)] {
        let trace = Recorded::default();
        trace.memory().typed.extend(["y", "y"]);
        run_in(&trace, &[&format!("run: {{clock: {clock}}}{body}")], |_| {}).await.unwrap();
        run_in(&trace, &[body], |options| options.resume = Some("0".into())).await.unwrap();
        assert_eq!(trace.memory().shown.matches("asks Go?").count(), questions);
    }
}

#[tokio::test]
async fn a_wait_for_a_time_can_be_too_late_or_time_out() {
    let until = |args| format!(r#"{{invoke: {{tool: "nika:wait", args: {{until: {args}}}}}}}"#);
    let ran = run(&format!(
        "run: {{clock: virtual}}\ntasks: {{fine: {}, past: {}, slow: {}}}",
        until(r#""1970-01-02T00:00:00Z""#),
        until(r#""1969-01-01T00:00:00Z""#),
        until(r#""2999-01-01T00:00:00Z", timeout: 1h"#),
    ))
    .await;
    ran.assert_outcomes(&[
        ("fine", "success/normal"),
        ("past", "failure/verb_error/BUILTIN-WAIT-002"),
        ("slow", "failure/verb_error/BUILTIN-WAIT-001"),
    ]);
    assert_eq!(ran.all("task_completed", "duration_ms"), json!([86_400_000]));
}

#[tokio::test]
async fn a_run_can_report_on_itself() {
    let ran = run(r#"
tasks:
  think: {infer: {prompt: hello}}
  log: {after: {think: success}, invoke: {tool: "nika:log", args: {level: warn, message: careful, data: {n: 1}}}}
  emit: {after: {think: success}, invoke: {tool: "nika:emit", args: {event_type: a.b, payload: [1]}}}
  look:
    after: {log: success, emit: success}
    for_each: {items: [cost, threads, dag_info, records]}
    invoke: {tool: "nika:inspect", args: {view: "${{ item }}"}}"#).await;
    let views = ran.value("look");
    assert_eq!(views[0]["model_calls"], 1);
    assert_eq!(views[1], json!({ "active": 1, "queued": 0, "completed": 3 }));
    assert_eq!(views[2]["waves"], json!([["think"], ["log", "emit"], ["look"]]));
    assert_eq!(views[3]["tasks"][3], json!({ "id": "look", "status": "running" }));
    assert_eq!(ran.all("event_emitted", "payload"), json!([[1]]));
    assert!(ran.trace.memory().shown.contains("warn: careful"));
}

#[tokio::test]
async fn an_open_question_fires_no_handler_but_its_own() {
    let body = r#"
tasks:
  ask: {invoke: {tool: "nika:prompt", args: {message: Go?}}}
  undo: {after: {ask: failure}, GIVE(1)}
  optional: {on_error: {skip: true}, invoke: {tool: "nika:prompt", args: {message: More?}}}
  without: {after: {optional: skipped}, GIVE(1)}"#;
    let ran = run(body).await;
    ran.assert_outcomes(&[("undo", "cancelled/upstream"), ("without", "success/normal")]);
    assert_eq!(ran.ended.ending, Ending::Waiting);
}

#[tokio::test]
async fn a_virtual_wait_may_be_longer_than_a_duration_can_say() {
    let retry = "max_attempts: 5, jitter: false, on_codes: [NIKA-BUILTIN-ASSERT-001], \
        backoff_ms: 9000000000000000000, backoff_max_ms: 9000000000000000000";
    let ran =
        run(&format!("run: {{clock: virtual}}\ntasks: {{t: {{retry: {{{retry}}}, FAIL}}}}")).await;
    assert_eq!(ran.all("task_failed", "duration_ms"), json!([u64::MAX]));
}

#[tokio::test]
async fn the_servers_that_an_agent_names_must_be_set_up() {
    for (server, cause) in [("onceward", "there is no server"), ("notes", "task `t`")] {
        let source = format!(
            "{{nika: a, model: mock/echo, permits: {{tools: ['*']}}, \
              tasks: {{t: {{agent: {{prompt: p, tools: ['mcp:{server}/*']}}}}}}}}"
        );
        let refusal = Recorded::default().run(&[("a", &source)], |_| {}).await.unwrap_err();
        assert!(refusal.to_string().contains(cause), "{refusal}");
    }
}
