use onceward_testkit::SmallDisk;

use super::*;

fn on_files(tasks: Value) -> Value {
    let permits = json!({ "fs": { "read": ["./**"], "write": ["./**"] }, "tools": ["nika:*"] });
    json!({ "permits": permits, "tasks": tasks })
}

#[tokio::test]
async fn text_and_bytes_are_read_and_written() {
    let rig = Rig::new();
    rig.write("bom.txt", "\u{feff}one\r\n").write("wide.txt", b"\xff\xfea\0").write("kept", "old");
    let mut copy =
        invoke("nika:write", json!({ "path": "deep/er/copy", "content": "${{ with.bytes }}" }));
    copy["with"] = json!({ "bytes": "${{ tasks.bytes.output }}" });
    let tasks = json!({
        "text": invoke("nika:read", json!({ "path": "bom.txt" })),
        "wide": invoke("nika:read", json!({ "path": "wide.txt" })),
        "absent": invoke("nika:read", json!({ "path": "absent" })),
        "directory": invoke("nika:read", json!({ "path": "." })),
        "bytes": invoke("nika:read", json!({ "path": "wide.txt", "binary": true })),
        "copy": copy,
        "object": invoke("nika:write", json!({ "path": "a.json", "content": { "b": 1, "a": [] } })),
        "keep": invoke("nika:write", json!({ "path": "kept", "content": "new", "overwrite": false })),
        "remove": after("text", invoke("nika:remove_file", json!({ "path": "bom.txt" }))),
        "again": after("remove", invoke("nika:remove_file", json!({ "path": "bom.txt" }))),
    });
    let run = Trace::of_workflow(&rig, on_files(tasks)).await;

    assert_eq!(run.output("text"), "one\r\n");
    assert!(run.message("wide", "BUILTIN-READ-003").contains("UTF-16"));
    run.error("absent", "BUILTIN-READ-001");
    run.error("directory", "BUILTIN-READ-002");
    assert_eq!(run.output("copy"), "deep/er/copy");
    assert_eq!(std::fs::read(rig.path("deep/er/copy")).unwrap(), b"\xff\xfea\0");
    assert_eq!(rig.read("a.json"), r#"{"a":[],"b":1}"#);
    run.error("keep", "BUILTIN-WRITE-002");
    assert_eq!(rig.read("kept"), "old");
    assert_eq!(run.output("remove"), "bom.txt");
    run.error("again", "BUILTIN-REMOVE_FILE-001");
}

#[tokio::test]
async fn an_edit_keeps_the_way_a_file_was_saved() {
    let rig = Rig::new();
    rig.write("all", "a.a.a").write("first", "a.a.a").write("none", "a");
    rig.write("windows", "\u{feff}a\r\nb\r\nc\r\n");
    let edit = |path, find, replace| json!({ "path": path, "find": find, "replace": replace });
    let tasks = json!({
        "all": invoke("nika:edit", edit("all", ".", "$0")),
        "first": invoke("nika:edit", json!({ "path": "first", "find": "a", "replace": "b", "count": 2 })),
        "none": invoke("nika:edit", edit("none", "b", "c")),
        "windows": invoke("nika:edit", edit("windows", "a\nb", "x\ny")),
    });
    Trace::of_workflow(&rig, on_files(tasks)).await.error("none", "BUILTIN-EDIT-001");
    let edited = ["all", "first", "none", "windows"].map(|name| rig.read(name));
    assert_eq!(edited, ["a$0a$0a", "b.b.a", "a", "\u{feff}x\r\ny\r\nc\r\n"]);
}

#[tokio::test]
async fn glob_and_grep_give_sorted_paths_as_they_were_written() {
    let rig = Rig::new();
    rig.write("logs/b.txt", "\u{feff}Error: one\r\nfine\r\nerror: two")
        .write("logs/a1.md", "error");
    rig.write("logs/old/c.txt", "").write("logs/core", "error\0");
    let glob = |pattern| invoke("nika:glob", json!({ "pattern": pattern }));
    let tasks = json!({
        "deep": glob("./logs/**/*.txt"),
        "choice": glob("logs/*.{txt,md}"),
        "class": glob("l?gs/[!b][0-9].*"),
        "nowhere": glob("absent/*"),
        "bad": glob("logs/[a"),
        "except": invoke("nika:glob", json!({ "pattern": "logs/**", "exclude": ["old", "**/*.md", "logs/core"] })),
        "grep": invoke("nika:grep", json!({ "pattern": "^error(: [a-z]+)?$", "path": "logs", "case_insensitive": true })),
    });
    let run = Trace::of_workflow(&rig, on_files(tasks)).await;

    assert_eq!(run.output("deep"), json!(["./logs/b.txt", "./logs/old/c.txt"]));
    assert_eq!(run.output("choice"), json!(["logs/a1.md", "logs/b.txt"]));
    assert_eq!(run.output("class"), json!(["logs/a1.md"]));
    assert_eq!(run.output("nowhere"), json!([]));
    assert!(run.message("bad", "BUILTIN-GLOB-001").contains("has no `]`"));
    assert_eq!(run.output("except"), json!(["logs/b.txt"]));
    let lines = [
        ("logs/a1.md", 1, "error"),
        ("logs/b.txt", 1, "Error: one"),
        ("logs/b.txt", 3, "error: two"),
    ];
    let lines =
        lines.map(|(path, line, text)| json!({ "path": path, "line": line, "match": text }));
    assert_eq!(run.output("grep"), json!(lines));
}

#[tokio::test]
async fn a_write_that_fills_the_disk_leaves_the_old_content() {
    let (rig, disk) = (Rig::new(), SmallDisk::mount(16 << 10).await);
    let (file, all) = (disk.path("report"), disk.path("*"));
    let write = |content: &str| invoke("nika:write", json!({ "path": file, "content": content }));
    let tasks = json!({
        "old": write("old"),
        "new": after("old", write(&"x".repeat(32 << 10))),
        "read": after("new", invoke("nika:read", json!({ "path": file }))),
        "list": after("new", invoke("nika:glob", json!({ "pattern": all }))),
    });
    let permits = json!({ "fs": { "read": [all], "write": [file] }, "tools": ["nika:*"] });
    save(&rig, json!({ "permits": permits, "tasks": tasks }));

    let launcher = disk.launcher();
    let mut command = Command::new(&launcher[0]);
    command.args(&launcher[1..]).args(["env", "-i", "-C"]).arg(rig.project());
    let run = Trace::by(command.arg(env!("CARGO_BIN_EXE_onceward")).args(RUN)).await;

    assert!(run.message("new", "BUILTIN-WRITE-001").contains("No space"));
    assert_eq!((run.output("read"), run.output("list")), (json!("old"), json!([file])));
}

#[tokio::test]
async fn a_block_inferred_for_a_glob_lets_it_run() {
    let rig = Rig::new();
    rig.write("logs/a1.txt", "").write("logs/b.txt", "");
    let tasks = json!({ "list": invoke("nika:glob", json!({ "pattern": "logs/a?.{txt,md}" })) });
    rig.write("flow.nika", format!("nika: test\ntasks: {tasks}\n"));
    let block = rig.run(&["check", "flow.nika", "--infer-permits"]).await.stdout;
    rig.write("flow.nika", rig.read("flow.nika") + &block);
    assert_eq!(Trace::by(&mut rig.command(&RUN)).await.output("list"), json!(["logs/a1.txt"]));
}
