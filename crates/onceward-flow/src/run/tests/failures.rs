use super::*;

const ASSERT: &str = "on_codes: [NIKA-BUILTIN-ASSERT-001]";

#[tokio::test(start_paused = true)]
async fn retries_wait_as_their_strategy_says() {
    for (strategy, delays) in [
        ("fixed", [1000, 1000, 1000, 1000]),
        ("linear", [1000, 2000, 3000, 4000]),
        ("exponential", [1000, 2000, 4000, 5000]),
    ] {
        let retry = format!("max_attempts: 5, jitter: false, backoff_max_ms: 5000, {ASSERT}");
        let ran = run(&format!(
            "tasks: {{t: {{retry: {{{retry}, backoff_strategy: {strategy}}}, FAIL}}}}"
        ))
        .await;
        ran.assert_outcomes(&[("t", "failure/retry_exhausted/BUILTIN-ASSERT-001")]);
        assert_eq!(ran.all("task_retrying", "delay_ms"), json!(delays));
        assert_eq!(ran.seconds, delays.iter().sum::<u64>() / 1000);
        assert_eq!(ran.trace.outcome("t")["payload"]["attempts"], 5);
    }
}

#[tokio::test(start_paused = true)]
async fn a_lasting_error_is_not_retried_and_a_timeout_covers_every_attempt() {
    let ran = run(&format!(
        "
tasks:
  once: {{retry: {{max_attempts: 9}}, FAIL}}
  bounded: {{timeout: 5s, retry: {{max_attempts: 9, jitter: false, {ASSERT}}}, FAIL}}
  listed: {{timeout: 1s, retry: {{max_attempts: 9, on_codes: [NIKA-TIMEOUT-001]}}, WAIT(1h)}}"
    ))
    .await;
    let attempts = ["once", "bounded", "listed"]
        .map(|it| ran.trace.outcome(it)["payload"]["attempts"].clone());
    assert_eq!((json!(attempts), ran.seconds), (json!([1, 3, 1]), 5));
    ran.assert_outcomes(&[("bounded", "failure/timeout/TIMEOUT-001")]);
}

#[tokio::test(start_paused = true)]
async fn recovery_awaits_the_tasks_that_it_reads() {
    let ran = run(r#"
tasks:
  slow: {WAIT(3s)}
  cache: {after: {slow: success}, GIVE(stale)}
  live: {on_error: {recover: "${{ tasks.cache.output }}"}, FAIL}
  nothing: {on_error: {recover: null}, FAIL}
  dead: {FAIL}
  vain: {on_error: {recover: "${{ tasks.dead.output }}"}, FAIL}
  some: {for_each: {items: [1s, 9s]}, timeout: 2s, on_error: {recover: "${{ item }}"}, WAIT(${{ item }})}"#).await;
    ran.assert_outcomes(&[
        ("live", "success/recovered"),
        ("nothing", "success/recovered"),
        ("vain", "failure/verb_error/VAR-001"),
    ]);
    assert_eq!((ran.value("live"), ran.value("some")), (json!("stale"), json!([null, "9s"])));
}

#[tokio::test(start_paused = true)]
async fn a_value_is_held_to_its_type_its_extracts_and_the_limits() {
    let ran = run(r#"
tasks:
  typed: {returns: integer, GIVE(text)}
  several: {extract: {x: ".[]"}, GIVE([1, 2])}
  broken: {extract: {x: ".a.b"}, GIVE(1)}
  deep: {invoke: {tool: "nika:jq", args: {expression: "reduce range(101) as $n (0; [.])"}}}"#)
    .await;
    ran.assert_outcomes(&[
        ("typed", "failure/verb_error/TYPE-101"),
        ("several", "failure/verb_error/VAR-002"),
        ("broken", "failure/verb_error/VAR-004"),
    ]);
    assert_eq!(ran.trace.outcome("deep")["class"], "failure");
    let ran = run(r#"
tasks: {t: {GIVE(text)}}
outputs: {n: {value: "${{ tasks.t.output }}", type: integer}}"#)
    .await;
    assert_eq!(ran.ended.failures[0].1.code, "NIKA-VAR-009");
}

#[tokio::test(start_paused = true)]
async fn an_unknown_outcome_is_never_retried_recovered_or_followed() {
    let handlers =
        "retry: {max_attempts: 3, on_codes: [NIKA-ONCEWARD-002]}, on_error: {recover: 1}";
    for (verb, hangs) in [
        ("PROPOSE", false),
        ("timeout: 1s, PROPOSE", true),
        ("for_each: {items: [1]}, PROPOSE", false),
        ("invoke: {workflow: child.nika}", false),
        ("timeout: 1s, invoke: {workflow: child.nika}", true),
    ] {
        let parent = format!(
            "
tasks:
  change: {{{handlers}, {verb}}}
  undo: {{after: {{change: failure}}, GIVE(1)}}
  tidy: {{after: {{change: unwind}}, GIVE(1)}}
  beyond: {{after: {{undo: terminal}}, GIVE(1)}}
  apart: {{GIVE(1)}}"
        );
        let server = Arc::new(Doubtful { hangs, ..Doubtful::default() });
        let bodies = [&parent, "tasks: {inner: {PROPOSE}}"];
        let ran = run_with(&bodies, |options| options.services.governor = Ok(server.clone())).await;
        assert_eq!(ran.all("task_started", "task"), json!(["change", "apart"]), "{verb}");
        assert_eq!((ran.ended.ending, server.keys.lock().len()), (Ending::Unknown, 1), "{verb}");
    }
}

#[tokio::test]
async fn all_that_cannot_run_is_named_before_anything_starts() {
    let body = r#"
inputs: {need: {type: string, required: true}, count: {type: integer}}
secrets: {absent: {source: env, key: ABSENT}, safe: {source: vault, key: a/b}}
tasks: {change: {PROPOSE}, think: {infer: {prompt: p, model: openai/gpt}}}"#;
    let trace = Recorded::default();
    let refusal = run_in(&trace, &[body], |options| {
        options.inputs = [("count".into(), "many".into()), ("typo".into(), "1".into())].into();
        options.answers = [("think".into(), "yes".into())].into();
    })
    .await;
    let refusal = refusal.unwrap_err().to_string();
    for named in
        ["`need`", "`count`", "`typo`", "ABSENT", "vault", "`change`", "task `think`", "--answer"]
    {
        assert!(refusal.contains(named), "{named}: {refusal}");
    }
    assert!(trace.memory().traces.is_empty());
}

#[tokio::test]
async fn text_given_for_an_input_is_read_as_its_type_needs() {
    let body = r#"
inputs: {a: {type: string}, b: {type: number}, c: {type: {array: string}}, d: {type: string}, e: {type: string}}
tasks: {t: {GIVE("${{ [inputs.a, inputs.b, inputs.c, inputs.d, inputs.e] }}")}}"#;
    let ran = run_with(&[body], |options| {
        let given = [("a", "1.10"), ("b", "1.5"), ("c", r#"["x"]"#), ("d", "@env:D")];
        options.inputs = given.map(|(name, text)| (name.into(), text.into())).into();
        options.environment = Box::new(|name| Some(format!("from {name}")));
    })
    .await;
    assert_eq!(ran.value("t"), json!(["1.10", 1.5, ["x"], "from D", null]));
}
