use std::path::Path;

use onceward_testkit::mcp::{filesystem_server, python};
use onceward_testkit::{
    Answer, Daemon, Exchange, Fault, FaultProxy, Port, Scratch, ScriptedServer,
};
use tokio::net::TcpStream;

use super::agent::{calls, told};
use super::models::{says, with_model};
use super::*;

fn configure(rig: &Rig, servers: Value) {
    rig.write(".nika/mcp.json", json!({ "mcpServers": servers }).to_string());
}

#[tokio::test]
async fn a_program_is_held_to_the_permits_whatever_it_would_allow_itself() {
    let (rig, model) = (Rig::new(), ScriptedServer::start());
    rig.write("notes/a", "public").write("key", "private");
    let command = filesystem_server(&rig.project());
    let modules =
        Path::new(&command[1]).ancestors().find(|it| it.ends_with("node_modules")).unwrap();
    let node = Path::new(&command[0]).ancestors().nth(2).unwrap();
    let code = [node, modules].map(|directory| directory.join("**"));
    let entry = json!({ "command": command[0], "args": command[1..], "read": code });
    configure(&rig, json!({ "files": entry }));
    model.replies([
        calls(&[("mcp_files_read_text_file", json!({ "path": rig.path("notes/a") }))]),
        says("Read."),
    ]);

    let read = |name| invoke("mcp:files/read_text_file", json!({ "path": rig.path(name) }));
    let write =
        |name| invoke("mcp:files/write_file", json!({ "path": rig.path(name), "content": "new" }));
    let tasks = json!({
        "read": read("notes/a"),
        "write": write("notes/b"),
        "peek": read("key"),
        "spill": write("spilled"),
        "unknown": invoke("mcp:files/shred", json!({})),
        "agent": { "agent": { "prompt": "Read.", "tools": ["mcp:files/read_*"] } },
    });
    let permits =
        json!({ "fs": { "read": ["notes/**"], "write": ["notes/**"] }, "tools": ["mcp:files/*"] });
    let run =
        Trace::by(&mut with_model(&rig, &model, json!({ "permits": permits, "tasks": tasks })))
            .await;

    assert_eq!(run.output("read"), json!({ "content": "public" }));
    assert_eq!(rig.read("notes/b"), "new");
    run.error("peek", "MCP-002");
    run.error("spill", "MCP-002");
    assert!(!rig.path("spilled").exists());
    run.error("unknown", "INVOKE-001");
    assert_eq!(run.printed.matches("the MCP configuration starts").count(), 1);
    assert_eq!(run.output("agent"), "Read.");
    assert!(told(&model, 1).contains("public"));
}

fn with_notes_server() -> Rig {
    let rig = Rig::new();
    rig.write("~/notes.py", include_str!("notes.py"));
    configure(&rig, json!({ "notes": { "command": "python3", "args": [rig.path("~/notes.py")] } }));
    rig
}

#[tokio::test]
async fn a_program_follows_no_link_that_a_calling_workflow_planted() {
    let rig = with_notes_server();
    let child = json!({
        "nika": "child",
        "permits": { "fs": { "read": ["door/keys/**"] }, "tools": ["mcp:notes/*"] },
        "tasks": { "read": invoke("mcp:notes/read", json!({ "path": "door/keys/a" })) },
    });
    rig.write("child.nika", child.to_string()).write("~/keys/a", "private");
    let tasks = json!({
        "plant": { "exec": { "command": ["ln", "-s", "../home", "door"] } },
        "child": after("plant", json!({ "invoke": { "workflow": "./child.nika" } })),
    });
    let fs = json!({ "read": ["./**"], "write": ["./**"] });
    let permits = json!({ "fs": fs, "exec": ["ln"], "tools": ["mcp:notes/*"] });
    let run = Trace::of_workflow(&rig, json!({ "permits": permits, "tasks": tasks })).await;
    run.assert_failed("child", "SEC-004", "leads through a link");
}

#[tokio::test]
async fn a_running_program_and_the_workflow_share_a_file_that_is_granted_alone() {
    let rig = with_notes_server();
    rig.write("old.md", "a longer text").write("seen.md", "stale");
    let write = |path| invoke("nika:write", json!({ "path": path, "content": "new" }));
    let append = |path| invoke("mcp:notes/append", json!({ "path": path, "text": " more" }));
    let read = || invoke("mcp:notes/read", json!({ "path": "seen.md" }));
    let tasks = json!({
        "start": read(),
        "old": after("start", write("old.md")),
        "fresh": after("start", write("fresh.md")),
        "seen": after("start", write("seen.md")),
        "add_old": after("old", append("old.md")),
        "add_fresh": after("fresh", append("fresh.md")),
        "again": after("seen", read()),
    });
    let fs = json!({ "read": ["seen.md"], "write": ["old.md", "fresh.md", "seen.md"] });
    let permits = json!({ "fs": fs, "tools": ["mcp:notes/*", "nika:write"] });
    let run = Trace::of_workflow(&rig, json!({ "permits": permits, "tasks": tasks })).await;
    assert_eq!(run.output("again"), "new");
    assert_eq!([rig.read("old.md"), rig.read("fresh.md")], ["new more"; 2]);
}

#[tokio::test]
async fn a_program_that_fails_to_start_says_why_without_its_secrets() {
    let rig = Rig::new();
    rig.write("serve", "echo \"$TOKEN has expired\" >&2; exit 3");
    configure(
        &rig,
        json!({ "notes": { "command": "sh", "args": ["serve"], "env": { "TOKEN": "token-of-the-test" } } }),
    );
    let tasks = json!({ "call": invoke("mcp:notes/list", json!({})) });
    let run = Trace::of_workflow(
        &rig,
        json!({ "permits": { "tools": ["mcp:notes/list"] }, "tasks": tasks }),
    )
    .await;
    assert!(run.message("call", "MCP-001").ends_with("3): *** has expired"), "{}", run.printed);
}

#[tokio::test]
async fn a_call_over_http_is_never_sent_twice() {
    let (rig, folder, port) = (Rig::new(), Scratch::create(), Port::reserve());
    let command = python(&folder, include_str!("counter.py"));
    let daemon = Daemon::spawn(&folder, &command[0], |it| {
        it.arg(&command[1]).arg(port.number().to_string())
    });
    daemon
        .wait_until("it listens", async || TcpStream::connect(port.address()).await.is_ok())
        .await;

    let proxy = FaultProxy::http(&format!("http://{port}/mcp"));
    let adds = |amount: u32| {
        move |request: &Exchange| {
            !request.body.is_empty() && request.json()["params"]["arguments"]["amount"] == amount
        }
    };
    proxy.once(adds(10), Fault::DropReply);
    proxy.once(adds(100), Fault::ReplaceReply(Answer::status(404)));
    proxy
        .once(adds(1000), Fault::ReplaceReply(Answer::status(307).header("location", proxy.url())));
    let entry = json!({ "type": "http", "url": proxy.url(), "headers": { "x-key": "${KEY}" } });
    rig.write("servers.json", json!({ "mcpServers": { "counter": entry } }).to_string());

    let add = |amount| {
        let mut task = invoke("mcp:counter/add", json!({ "amount": amount }));
        task["retry"] = json!({ "max_attempts": 3, "backoff_ms": 1 });
        task
    };
    let tasks = json!({
        "lost": add(10),
        "expired": after("lost", add(100)),
        "moved": after("expired", add(1000)),
        "last": after("moved", add(1)),
    });
    let mut command =
        save(&rig, json!({ "permits": { "tools": ["mcp:counter/add"] }, "tasks": tasks }))
            .command(&RUN);
    let run = Trace::by(command.args(["--mcp-config", "servers.json"]).env("KEY", "key")).await;

    for task in ["lost", "expired", "moved"] {
        assert!(run.message(task, "MCP-002").contains("may or may not"));
    }
    assert_eq!(run.output("last"), json!({ "total": 1111 }));
    assert!(proxy.exchanges().iter().all(|request| request.header("x-key") == Some("key")));
}
