use super::*;

#[tokio::test(start_paused = true)]
async fn a_task_starts_as_soon_as_its_own_producers_have_ended() {
    let ran = run("
tasks:
  last: {after: {slow: success, second: success}, WAIT(1s)}
  slow: {WAIT(10s)}
  first: {WAIT(4s)}
  second: {after: {first: success}, WAIT(4s)}")
    .await;
    assert_eq!(ran.all("task_completed", "task"), json!(["first", "second", "slow", "last"]));
    assert_eq!((ran.ended.ending, ran.seconds), (Ending::Completed, 11));
}

#[tokio::test(start_paused = true)]
async fn edges_admit_their_own_states_and_a_failure_stops_nothing_else() {
    let ran = run(r#"
tasks:
  bad: {group: g, FAIL}
  off: {group: g, when: false, GIVE(1)}
  value: {with: {v: "${{ tasks.bad.output }}"}, GIVE(1)}
  error: {with: {e: "${{ tasks.bad.error.task_id }}"}, GIVE("${{ with.e }}")}
  cause: {with: {c: "${{ tasks.value.cause }}", v: "${{ tasks.off.output }}"}, GIVE(["${{ with.c }}", "${{ with.v }}"])}
  fold: {with: {all: "${{ group.g }}"}, extract: {ids: "map(.id + .status)"}, GIVE("${{ with.all }}")}
  ids: {with: {ids: "${{ tasks.fold.ids }}"}, GIVE("${{ with.ids }}")}
  unsure: {with: {v: "${{ tasks.error.output }}"}, when: "${{ with.v > 1 }}", on_error: {skip: true}, GIVE(1)}"#).await;
    ran.assert_outcomes(&[
        ("value", "cancelled/upstream"),
        ("off", "skipped/gate"),
        ("unsure", "failure/verb_error/VAR-006"),
    ]);
    assert_eq!(ran.value("error"), "bad");
    assert_eq!(ran.value("cause"), json!(["upstream", null]));
    assert_eq!(ran.value("ids"), json!(["badfailure", "offskipped"]));
    assert_eq!(ran.ended.ending, Ending::Failed);
}

#[tokio::test(start_paused = true)]
async fn a_fan_out_keeps_input_order_and_its_bound() {
    let ran = run(r#"
tasks:
  waits: {for_each: {items: [3s, 1s, 1s, 1s, 2s], max_parallel: 2}, WAIT(${{ item }})}
  pairs:
    for_each: {items: [a, b]}
    with: {pair: ["${{ index }}", "${{ item }}"]}
    extract: {first: ".[0]"}
    GIVE("${{ with.pair }}")
outputs: {pairs: "${{ tasks.pairs.output }}", first: "${{ tasks.pairs.first }}"}"#)
    .await;
    assert_eq!(json!(ran.ended.outputs), json!({ "pairs": [[0, "a"], [1, "b"]], "first": [0, 1] }));
    assert_eq!(ran.seconds, 5);
}

#[tokio::test(start_paused = true)]
async fn a_fan_out_is_bounded_even_when_it_asks_for_no_bound() {
    let over =
        |count| format!("tasks: {{t: {{for_each: {{items: {:?}}}, WAIT(1s)}}}}", vec![0; count]);
    assert_eq!(run(&over(129)).await.seconds, 3);
    let ran = run(&over(10_001)).await;
    ran.assert_outcomes(&[("t", "failure/verb_error/LIMIT-001")]);
    assert_eq!(ran.all("iteration_started", "task"), json!([]));
}

#[tokio::test(start_paused = true)]
async fn fail_fast_decides_whether_the_other_iterations_finish() {
    for (fail_fast, seconds, completed) in [(true, 0, json!([])), (false, 6, json!([0, 2]))] {
        let items = format!("{{items: [5s, never, 6s], max_parallel: 2, fail_fast: {fail_fast}}}");
        let ran =
            run(&("tasks: {t: {WAIT(${{ item }}), for_each: ".to_owned() + &items + "}}")).await;
        ran.assert_outcomes(&[("t", "failure/verb_error/INVOKE-002")]);
        assert_eq!(
            (ran.seconds, ran.all("iteration_completed", "iteration")),
            (seconds, completed)
        );
    }
}

#[tokio::test(start_paused = true)]
async fn cleanups_run_in_order_before_dependants_and_cannot_fail_the_run() {
    let ran = run(r#"
tasks:
  next: {after: {work: success}, GIVE(1)}
  work: {GIVE(handle)}
  one: {after: {work: unwind}, GIVE("${{ tasks.work.output }}")}
  two: {after: {work: unwind}, WAIT(1h)}
  deeper: {after: {one: unwind}, FAIL}
  off: {when: false, GIVE(1)}
  needless: {after: {off: unwind}, GIVE(1)}"#)
    .await;
    assert_eq!(ran.all("task_started", "task"), json!(["work", "one", "deeper", "two", "next"]));
    ran.assert_outcomes(&[
        ("two", "failure/timeout/TIMEOUT-001"),
        ("needless", "cancelled/upstream"),
    ]);
    assert_eq!((ran.value("one"), ran.seconds), (json!("handle"), 30));
    assert_eq!(ran.ended.ending, Ending::Completed);
}

#[tokio::test(start_paused = true)]
async fn cleanups_that_wait_in_a_circle_do_not_hang_the_run() {
    let ran = run("
tasks:
  work: {GIVE(1)}
  next: {after: {work: success}, WAIT(1s)}
  early: {after: {work: unwind, next: success}, GIVE(1)}
  both: {after: {work: unwind, next: unwind}, GIVE(1)}
  ping: {after: {pong: success}, GIVE(1)}
  pong: {after: {ping: unwind}, GIVE(1)}")
    .await;
    assert_eq!(ran.all("task_started", "task"), json!(["work", "next", "both"]));
    assert_eq!(ran.all("task_cancelled", "task"), json!(["early", "ping", "pong"]));
}

#[tokio::test(start_paused = true)]
async fn a_cancel_stops_the_work_and_still_cleans_up_in_children_too() {
    let parent = "
tasks:
  call: {invoke: {workflow: child.nika}}
  tidy: {after: {call: unwind}, WAIT(1s)}
  later: {after: {call: terminal}, GIVE(1)}";
    let child = "tasks: {work: {on_error: {skip: true}, WAIT(1h)}, tidy: {after: {work: unwind}, WAIT(2s)}}";
    let ran = run_with(&[parent, child], |options| stop_after(5, options)).await;
    ran.assert_outcomes(&[
        ("call", "cancelled/operator"),
        ("tidy", "success/normal"),
        ("later", "cancelled/operator"),
    ]);
    assert_eq!((ran.ended.ending, ran.seconds), (Ending::Cancelled, 8));
    assert_eq!(ran.trace.events_of(1).last().unwrap()["kind"], "workflow_cancelled");
}

#[tokio::test(start_paused = true)]
async fn a_child_has_its_own_trace_and_its_caller_records_the_head() {
    let parent = r#"tasks: {call: {invoke: {workflow: child.nika, args: {n: 2}}}}"#;
    let child = r#"
inputs: {n: {type: integer, required: true}}
tasks: {echo: {GIVE("${{ inputs.n }}")}}
outputs: {n: "${{ tasks.echo.output }}"}"#;
    let ran = run_with(&[parent, child], |_| {}).await;
    assert_eq!(ran.value("call"), json!({ "n": 2 }));
    let head = crate::trace::verify(&ran.trace.memory().traces[1][..]).unwrap().head;
    assert_eq!(ran.all("child_ended", "head"), json!([head]));
}

#[tokio::test]
async fn a_child_cannot_reach_what_its_caller_may_not() {
    let parent = r#"
nika: parent
permits: {fs: {write: ["./a/*"]}, tools: ["nika:write"]}
tasks: {call: {invoke: {workflow: child.nika, args: {path: b}}}}"#;
    let child = r#"
inputs: {path: {type: string}}
tasks: {put: {invoke: {tool: "nika:write", args: {path: "${{ inputs.path }}", content: x}}}}"#;
    let (directory, trace) = (tempfile::tempdir().unwrap(), Recorded::default());
    let files = [("test.nika", parent), ("child.nika", &workflow(child))];
    let ended = trace.run(&files, |options| options.start = directory.path().into()).await.unwrap();
    assert_eq!(ended.failures[0].1.code, "NIKA-SEC-004");
    assert!(!directory.path().join("b").exists());
}

#[tokio::test]
async fn equal_seeds_give_equal_traces_and_take_no_real_time() {
    let seeded = |seed: u8| async move {
        let ran = run(&format!(
            r#"
run: {{entropy: {{seeded: {seed}}}}}
tasks:
  id: {{for_each: {{items: [1, 2]}}, invoke: {{tool: "nika:uuid"}}}}
  flaky: {{retry: {{max_attempts: 3, on_codes: [NIKA-BUILTIN-ASSERT-001]}}, FAIL}}
  day: {{WAIT(20h)}}
  late: {{timeout: 1h, WAIT(2h)}}"#
        ))
        .await;
        ran.assert_outcomes(&[("day", "success/normal"), ("late", "failure/timeout/TIMEOUT-001")]);
        assert_ne!(ran.value("id")[0], ran.value("id")[1]);
        (ran.value("id"), ran.ended.head)
    };
    assert_eq!(seeded(7).await, seeded(7).await);
    assert_ne!(seeded(7).await.0, seeded(8).await.0);
}
