use std::fs;

use tempfile::TempDir;

use super::*;

/// A directory of counters, and the traces of the runs in it.
struct Site {
    directory: TempDir,
    trace: Recorded,
}

impl Site {
    fn new(counters: &[&str]) -> Self {
        let site = Self { directory: tempfile::tempdir().unwrap(), trace: Recorded::default() };
        counters.iter().for_each(|name| site.add(name));
        site
    }

    fn add(&self, counter: &str) {
        fs::write(self.directory.path().join(counter), ".").unwrap();
    }

    fn counts<const N: usize>(&self, counters: [&str; N]) -> [usize; N] {
        counters.map(|name| fs::read(self.directory.path().join(name)).unwrap().len() - 1)
    }

    /// Starts the run, or resumes it if it has a trace.
    async fn run(&self, bodies: &[&str], from: &[&str]) -> Ended {
        let resume = (!self.trace.memory().traces.is_empty()).then(|| "0".to_owned());
        let adjust = |options: &mut Options| {
            (options.start, options.resume) = (self.directory.path().into(), resume);
            options.from = from.iter().map(ToString::to_string).collect();
            options.environment = Box::new(|_| Some("private".into()));
        };
        run_in(&self.trace, bodies, adjust).await.unwrap()
    }

    /// Leaves a trace as a kill would, in the middle of its last line of `kind`.
    fn kill_at(&self, trace: usize, kind: &str) {
        let trace = &mut self.trace.memory().traces[trace];
        trace.truncate(str::from_utf8(trace).unwrap().rfind(kind).unwrap());
    }
}

#[tokio::test]
async fn finished_steps_are_kept_and_plain_failures_tried_again() {
    let parent = r#"
tasks:
  first: {extract: {name: ascii_upcase}, COUNT(a)}
  each: {after: {first: success}, for_each: {items: [b, c], fail_fast: false}, COUNT(${{ item }})}
  call: {after: {first: success}, invoke: {workflow: child.nika}}
outputs: {name: "${{ tasks.first.name }}", each: "${{ tasks.each.output }}"}"#;
    let child = "tasks: {one: {COUNT(d)}, two: {after: {one: success}, COUNT(e)}}";
    let site = Site::new(&["a", "b", "d"]);
    assert_eq!(site.run(&[parent, child], &[]).await.ending, Ending::Failed);
    ["c", "e"].iter().for_each(|counter| site.add(counter));
    for _ in 0..2 {
        let ended = site.run(&[parent, child], &[]).await;
        assert_eq!(json!(ended.outputs), json!({ "name": "A", "each": ["b", "c"] }));
        assert_eq!(site.counts(["a", "b", "c", "d", "e"]), [1; 5]);
    }
    site.run(&[parent, child], &["first"]).await;
    assert_eq!(site.counts(["a", "b", "c", "d", "e"]), [2; 5]);
}

#[tokio::test]
async fn no_silent_rerun_wherever_the_trace_breaks_off() {
    let body = r#"
tasks:
  first: {COUNT(a)}
  tidy: {after: {first: unwind}, COUNT(b)}
  each: {after: {first: success}, for_each: {items: [c, d], max_parallel: 1}, COUNT(${{ item }})}"#;
    let counters = ["a", "b", "c", "d"];
    let whole = Site::new(&counters);
    whole.run(&[body], &[]).await;
    let trace = String::from_utf8(whole.trace.memory().traces[0].clone()).unwrap();
    for (end, _) in trace.match_indices('\n') {
        let (site, before) =
            (Site::new(&counters), trace.get(..(end + 9).min(trace.len())).unwrap());
        site.trace.memory().traces.push(before.into());
        let begun = before.matches("tool_invoked").count();
        let ended = before.matches("def_hash").count();
        let resumed = site.run(&[body], &[]).await;
        if begun > ended {
            assert_eq!((resumed.ending, site.counts(counters)), (Ending::Unknown, [0; 4]));
        } else {
            let rest = [0, 1, 2, 3].map(|effect| usize::from(effect >= ended));
            assert_eq!((resumed.ending, site.counts(counters)), (Ending::Completed, rest));
        }
    }
}

#[tokio::test]
async fn from_repeats_only_the_part_of_a_task_that_had_not_finished() {
    let parent = "tasks: {call: {invoke: {workflow: child.nika}}}";
    let child = "tasks: {each: {for_each: {items: [a, b], max_parallel: 1}, COUNT(${{ item }})}}";
    let site = Site::new(&["a", "b"]);
    site.run(&[parent, child], &[]).await;
    site.kill_at(0, "child_ended");
    site.kill_at(1, "iteration_completed");
    for _ in 0..2 {
        let message = site.run(&[parent, child], &[]).await.failures.remove(0).1.message;
        assert!(
            message.contains("`call/each[1]`") && message.contains("`--from call`"),
            "{message}"
        );
    }
    assert_eq!(site.run(&[parent, child], &["call"]).await.ending, Ending::Completed);
    assert_eq!(site.counts(["a", "b"]), [1, 2]);
}

#[tokio::test]
async fn no_silent_rerun_of_an_effect_whose_definition_or_values_changed() {
    let body = r#"
const: {file: a}
tasks: {pure: {GIVE("${{ const.file }}")}, put: {on_error: {skip: true}, COUNT(${{ const.file }})}}"#;
    for changed in
        [body.replace("file: a", "file: b"), body.replace("put: {", "put: {timeout: 9s, ")]
    {
        let site = Site::new(&["a", "b"]);
        site.run(&[body], &[]).await;
        for _ in 0..2 {
            let ended = site.run(&[&changed], &[]).await;
            assert_eq!((ended.ending, &*ended.failures[0].0), (Ending::Waiting, "put"));
        }
        assert_eq!(site.counts(["a", "b"]), [1, 0]);
        assert_eq!(site.run(&[&changed], &["put"]).await.ending, Ending::Completed);
        assert_eq!(site.counts(["a", "b"]).iter().sum::<usize>(), 2);
    }
}

#[tokio::test]
async fn a_masked_or_cut_value_is_never_passed_on() {
    let body = r#"
secrets: {key: {source: env, key: KEY}}
tasks:
  masked: {GIVE(private)}
  cut: {invoke: {tool: "nika:jq", args: {expression: '"x" * 300000'}}}
  effect: {COUNT(private)}
outputs: {sizes: "${{ [size(tasks.masked.output), size(tasks.cut.output)] }}"}"#;
    let site = Site::new(&["private"]);
    for _ in 0..2 {
        assert_eq!(site.run(&[body], &[]).await.outputs["sizes"], json!([7, 300_000]));
    }
    let reads_effect = body.replace("tasks.masked.", "tasks.effect.");
    let message = site.run(&[&reads_effect], &[]).await.failures.remove(0).1.message;
    assert!(message.contains("masked or cut"), "{message}");
    assert_eq!(site.counts(["private"]), [1]);
}

#[tokio::test]
async fn a_task_that_runs_again_is_cleaned_up_after_again() {
    let body = "tasks: {work: {COUNT(a)}, tidy: {after: {work: unwind}, COUNT(b)}}";
    let site = Site::new(&["b"]);
    site.run(&[body], &[]).await;
    site.add("a");
    for _ in 0..2 {
        site.run(&[body], &[]).await;
        assert_eq!(site.counts(["a", "b"]), [1, 2]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_governed_step_is_resumed_under_the_same_key() {
    let body = "run: {entropy: {seeded: 1}}\ntasks: {change: {PROPOSE}}";
    let server = Arc::new(Doubtful { hangs: true, ..Doubtful::default() });
    let trace = Recorded::default();
    for resume in [None, Some("0".to_owned()), None] {
        let ended = run_in(&trace, &[body], |options| {
            options.resume = resume;
            options.services.governor = Ok(server.clone());
            stop_after(1, options);
        })
        .await;
        assert_eq!(ended.unwrap().ending, Ending::Unknown);
    }
    let keys = server.keys.lock();
    assert!(keys[0] == keys[1] && keys[0] != keys[2], "{keys:?}");
}

#[tokio::test]
async fn a_resume_needs_the_same_workflow_its_own_trace_and_the_inputs_again() {
    let parent = "inputs: {day: {type: string, default: a}}\ntasks: {call: {invoke: {workflow: child.nika}}}";
    let (bodies, trace) = ([parent, "tasks: {t: {GIVE(1)}}"], Recorded::default());
    run_in(&trace, &bodies, |it| it.inputs = [("day".into(), "b".into())].into()).await.unwrap();
    for (name, why) in [("0", "--var day"), ("1", "resume the caller's")] {
        let refusal =
            run_in(&trace, &bodies, |it| it.resume = Some(name.into())).await.unwrap_err();
        assert!(refusal.to_string().contains(why), "{refusal}");
    }
    let other = workflow(bodies[1]).replace("nika: test", "nika: other");
    let refusal = trace.run(&[("a.nika", &other)], |it| it.resume = Some("0".into())).await;
    assert!(refusal.unwrap_err().to_string().contains("a run of `test`"));
}

#[tokio::test]
async fn no_silent_rerun_of_an_agent_that_failed_after_an_effect() {
    let body = r#"tasks: {act: {agent: {prompt: p, tools: ["nika:write"], max_turns: 2}}}"#;
    let site = Site::new(&[]);
    assert_eq!(site.run(&[body], &[]).await.ending, Ending::Failed);
    assert_eq!(site.run(&[body], &[]).await.ending, Ending::Unknown);
}

#[tokio::test]
async fn no_silent_rerun_of_an_effect_that_gained_or_lost_its_for_each() {
    let child = "tasks: {put: {COUNT(a)}}";
    let inputs = "inputs: {file: {type: string, default: a}}";
    for verb in ["COUNT(${{ inputs.file }})", "invoke: {workflow: child.nika}"] {
        let [one, each] = ["", "for_each: {items: [1]}, "]
            .map(|keys| format!("{inputs}\ntasks: {{t: {{{keys}{verb}}}}}"));
        for (before, after) in [(&one, &each), (&each, &one)] {
            let site = Site::new(&["a"]);
            site.run(&[before, child], &[]).await;
            for _ in 0..2 {
                let ended = site.run(&[after, child], &[]).await;
                assert_eq!((ended.ending, site.counts(["a"])), (Ending::Waiting, [1]), "{after}");
            }
            for from in [&["t"][..], &[]] {
                let ended = site.run(&[after, child], from).await;
                assert_eq!((ended.ending, site.counts(["a"])), (Ending::Completed, [2]), "{after}");
            }
        }
    }
}

#[tokio::test]
async fn no_silent_rerun_of_an_effect_that_was_killed_and_renamed() {
    let site = Site::new(&["a"]);
    site.run(&["tasks: {old: {COUNT(a)}}"], &[]).await;
    site.kill_at(0, "task_completed");
    let renamed = ["tasks: {new: {COUNT(a)}}"];
    let ended = site.run(&renamed, &[]).await;
    assert_eq!((ended.ending, ended.failures[0].1.held_task()), (Ending::Unknown, Some("old")));
    for from in [&["old"][..], &[]] {
        let ended = site.run(&renamed, from).await;
        assert_eq!((ended.ending, site.counts(["a"])), (Ending::Completed, [2]));
    }
}

#[tokio::test]
async fn a_call_that_was_killed_is_neither_repeated_nor_forgotten() {
    let parent = "tasks: {call: {invoke: {workflow: child.nika}}}";
    let child = "tasks: {put: {COUNT(a)}}";
    for changed in ["call: {for_each: {items: [1]}, ", "call: {when: false, ", "other: {"] {
        let site = Site::new(&["a"]);
        site.run(&[parent, child], &[]).await;
        site.kill_at(0, "child_ended");
        site.kill_at(1, "task_completed");
        for _ in 0..2 {
            let ended = site.run(&[&parent.replace("call: {", changed), child], &[]).await;
            assert_eq!((ended.ending, ended.failures.len()), (Ending::Unknown, 1), "{changed}");
            assert_eq!(site.counts(["a"]), [1]);
        }
    }
}

#[tokio::test]
async fn an_unknown_operation_stays_unknown_when_its_step_is_skipped() {
    let (server, trace) = (Arc::new(Doubtful::default()), Recorded::default());
    for (when, resume) in [(true, None), (false, Some("0".to_owned()))] {
        let body = format!("tasks: {{change: {{when: {when}, PROPOSE}}}}");
        let adjust = |options: &mut Options| {
            options.resume = resume;
            options.services.governor = Ok(server.clone());
        };
        assert_eq!(run_in(&trace, &[&body], adjust).await.unwrap().ending, Ending::Unknown);
    }
}
