use std::os::unix::fs::{PermissionsExt, symlink};

use onceward_testkit::SmallDisk;

use super::*;

const WRITE: &str = r#"nika: write
permits: { fs: { write: ["./**"] }, tools: ["nika:write"] }
tasks: { put: { invoke: { tool: "nika:write", args: { path: ./out, content: x } } } }
"#;

#[tokio::test]
async fn the_stream_is_the_trace_and_any_change_to_it_is_found() {
    let rig = Rig::new();
    let stream =
        rig.write("w.nika", WRITE).run(&["run", "w.nika", "--json"]).await.expect(0).stdout;
    let trace = trace(&rig);
    assert_eq!(rig.read(&trace), stream);
    assert_eq!(fs::metadata(rig.path(&trace)).unwrap().permissions().mode() & 0o777, 0o600);
    let verified = rig.run(&["verify", &trace]).await.expect(0).stdout;
    assert!(!verified.contains(" — "), "{verified}");

    for (text, cause) in [
        (stream.replacen("allow", "deny", 1), "is not chained"),
        (stream.replace('\n', "\r\n"), "CRLF"),
        (stream + &"x".repeat(2 << 20), "beyond the verifier's"),
        (r#"{"payload":"evidence"}"#.to_owned(), "--keys"),
    ] {
        assert_says(&rig.write("bad", text).run(&["verify", "bad"]).await.expect(2), cause);
        rig.run(&["run", "w.nika", "--resume", "bad"]).await.expect(2);
    }
    fs::File::create(rig.path("bad")).unwrap().set_len(257 << 20).unwrap();
    assert_says(&rig.run(&["verify", "bad"]).await.expect(2), "beyond the verifier's");
}

#[tokio::test]
async fn nothing_runs_without_a_place_for_the_trace() {
    let (blocked, linked) = (Rig::new(), Rig::new());
    blocked.write(".nika/traces", "a file");
    symlink(".", linked.path(".nika")).unwrap();
    for rig in [blocked, linked] {
        let refused = rig.write("w.nika", WRITE).run(&["run", "w.nika"]).await.expect(1);
        assert_says(&refused, "the trace cannot be written");
        assert!(!rig.path("out").exists());
    }
}

#[tokio::test]
async fn when_the_disk_fills_no_effect_happens_without_its_verdict() {
    let (rig, disk) = (Rig::new(), SmallDisk::mount(64 << 10).await);
    let many = format!("for_each: {{ items: {:?}, max_parallel: 1 }}", Vec::from_iter(0..200));
    let workflow = WRITE.replace("./**", &format!("{}/*", rig.project().display()));
    let workflow =
        workflow.replace("./out", &format!("\"{}-${{{{ item }}}}\"", rig.path("out").display()));
    rig.write("w.nika", workflow.replace("put: {", &format!("put: {{ {many},")));

    let script = r#"cd "$0" && "$1" run "$2"; status=$?; cat .nika/traces/*; exit $status"#;
    let launcher = disk.launcher();
    let mut command = tokio::process::Command::new(&launcher[0]);
    command.args(&launcher[1..]).args(["sh", "-c", script]).env("HOME", rig.home());
    command.arg(disk.path("")).arg(harness::PROGRAM).arg(rig.path("w.nika"));
    let output = harness::run(&mut command, "").await.expect(1);
    assert_says(&output, "No space left");

    let whole_lines = output.stdout.rsplit_once('\n').unwrap().0;
    let verdicts = events(whole_lines, "permit_checked");
    let allowed = verdicts.iter().filter(|verdict| verdict["plane"] == "fs").count();
    let written = (0..200).filter(|item| rig.path(&format!("out-{item}")).exists()).count();
    assert!(
        written == allowed && (1..200).contains(&written),
        "{written} written, {allowed} allowed"
    );
}
