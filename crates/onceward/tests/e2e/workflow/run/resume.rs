use super::*;

/// Each effect adds a line to `out/log`. The second then waits until `out/go` exists.
fn project() -> Rig {
    let rig = Rig::new();
    rig.write("out/log", "").write(
        "effect.sh",
        r#"echo "$1" >> out/log; while [ "$1" = second ] && [ ! -e out/go ]; do sleep 0.05; done"#,
    );
    rig.write(
        "w.nika",
        "nika: effects
permits: { fs: { read: [./effect.sh, ./out/**], write: [./out/**] }, exec: [sh] }
tasks:
  first: { exec: { command: [sh, effect.sh, first] } }
  second: { after: { first: success }, exec: { command: [sh, effect.sh, second] } }
  tidy: { after: { second: unwind }, exec: { command: [sh, effect.sh, tidy] } }
  third: { after: { second: success }, exec: { command: [sh, effect.sh, third] } }
",
    );
    rig
}

async fn start_and_reach_the_second_effect(rig: &Rig) -> Child {
    let child = start(rig, &["run", "w.nika"]);
    until("the second effect starts", || rig.read("out/log").contains("second")).await;
    child
}

#[tokio::test]
async fn a_killed_run_repeats_no_effect_until_it_is_told_to() {
    let rig = project();
    let mut child = start_and_reach_the_second_effect(&rig).await;
    let trace = trace(&rig);
    let resume = ["run", "w.nika", "--resume", &trace];
    assert_says(&rig.run(&resume).await.expect(2), "another run is writing it");

    child.kill().await.unwrap();
    rig.write(&trace, rig.read(&trace) + r#"{"chain":"torn"#);
    assert_says(&rig.run(&["verify", &trace]).await.expect(5), "INCOMPLETE — ");
    assert_says(&rig.run(&resume).await.expect(5), &format!("{trace} --from second"));
    assert_eq!(rig.read("out/log"), "first\nsecond\n");

    rig.write("out/go", "");
    rig.run(&[&resume[..], &["--from", "second"]].concat()).await.expect(0);
    rig.run(&resume).await.expect(0);
    assert_eq!(rig.read("out/log"), "first\nsecond\nsecond\ntidy\nthird\n");
    rig.run(&["verify", &trace]).await.expect(0);
}

#[tokio::test]
async fn an_interrupted_run_cleans_up_and_ends_its_trace() {
    let rig = project();
    let mut child = start_and_reach_the_second_effect(&rig).await;
    send(&child, Signal::INT);
    assert_eq!(child.wait().await.unwrap().code(), Some(130));
    assert_eq!(rig.read("out/log"), "first\nsecond\ntidy\n");
    let trace = trace(&rig);
    assert_eq!(
        rig.run(&["verify", &trace, "--json"]).await.expect(0).json()["ending"],
        "workflow_cancelled"
    );
    rig.run(&["run", "w.nika", "--resume", &trace]).await.expect(5);
}

#[tokio::test]
async fn a_failure_is_tried_again_unless_the_effect_may_have_been_done() {
    for (ending, code, log) in
        [("exit 3", 1, "x\nx\n"), ("kill -9 $$", 5, "x\n"), ("echo not json", 5, "x\n")]
    {
        let rig = project();
        rig.write("effect.sh", format!("echo x >> out/log; {ending}"));
        let workflow = rig.read("w.nika").replace("first] }", "first], decode: json }");
        rig.write("w.nika", workflow).run(&["run", "w.nika"]).await.expect(1);
        rig.run(&["run", "w.nika", "--resume", &trace(&rig)]).await.expect(code);
        assert_eq!(rig.read("out/log"), log);
    }
}

/// The fixture is of a run that was killed while `second` was at work. Never write it anew.
#[tokio::test]
async fn a_trace_of_the_first_release_is_verified_and_resumed() {
    let rig = project();
    rig.write("old.ndjson", include_str!("killed.ndjson")).write("out/go", "");
    assert_says(&rig.run(&["verify", "old.ndjson"]).await.expect(5), "INCOMPLETE — ");
    let resume = ["run", "w.nika", "--resume", "old.ndjson"];
    assert_says(&rig.run(&resume).await.expect(5), "`second` had started");
    rig.run(&[&resume[..], &["--from", "second"]].concat()).await.expect(0);
    assert_eq!(rig.read("out/log"), "second\ntidy\nthird\n");
    rig.run(&["verify", "old.ndjson"]).await.expect(0);
}

#[tokio::test]
async fn a_run_that_had_its_inputs_from_a_file_resumes_with_that_file() {
    let rig = Rig::new();
    rig.write("vars.json", r#"{ "name": "late" }"#).write(
        "w.nika",
        "nika: reader
inputs: { name: { type: string, required: true } }
permits: { fs: { read: [./in/*] }, tools: ['nika:read'] }
tasks:
  load: { invoke: { tool: 'nika:read', args: { path: './in/${{ inputs.name }}' } } }
",
    );
    let run = ["run", "w.nika", "--json", "--vars", "vars.json"];
    rig.write("first.ndjson", rig.run(&run).await.expect(1).stdout).write("in/late", "here");
    rig.run(&[&run[..], &["--resume", "first.ndjson"]].concat()).await.expect(0);
}
