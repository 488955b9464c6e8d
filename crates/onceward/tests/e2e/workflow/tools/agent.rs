use onceward_testkit::{ScriptedServer, secret};

use super::models::{reply, says, with_model};
use super::*;

pub(super) fn calls(calls: &[(&str, Value)]) -> Value {
    let call = |(name, arguments): &(&str, Value)| json!({ "id": name, "function": { "name": name, "arguments": arguments.to_string() } });
    reply(json!({ "content": "Working.", "tool_calls": Vec::from_iter(calls.iter().map(call)) }))
}

/// One task, `work`: an agent with `fields`, which may read and write in `notes`.
pub(super) fn with_agent(mut fields: Value) -> Value {
    fields["prompt"] = "Tidy the notes.".into();
    let permits =
        json!({ "fs": { "read": ["notes/*"], "write": ["notes/*"] }, "tools": ["nika:*"] });
    json!({ "permits": permits, "tasks": { "work": { "agent": fields } } })
}

/// The last message of the request at `index`.
pub(super) fn told(server: &ScriptedServer, index: usize) -> String {
    let mut request = server.exchanges()[index].json();
    request["messages"].as_array_mut().unwrap().pop().unwrap()["content"]
        .as_str()
        .unwrap()
        .to_owned()
}

#[tokio::test]
async fn an_agent_sees_results_and_ordinary_errors_but_no_secret() {
    let (rig, server, token) = (Rig::new(), ScriptedServer::start(), secret());
    rig.write("notes/env", format!("TOKEN={token}"));
    rig.write("notes/SKILL.md", "---\nname: tidy\ndescription: How to tidy\n---\nKeep it short.");
    server.replies([
        calls(&[("nika_read", json!({ "path": "notes/absent" }))]),
        calls(&[("nika_read", json!({ "path": "notes/env" }))]),
        calls(&[("nika_read", json!({ "path": "notes/env", "binary": true }))]),
        calls(&[("nika_done", json!({ "result": { "count": "one" } }))]),
        calls(&[("nika_done", json!({ "result": { "count": 1 } }))]),
    ]);
    let schema = json!({ "type": "object", "properties": { "count": { "type": "integer" } } });
    let tools = ["nika:re*", "nika:done", "!nika:remove_file"];
    let mut workflow =
        with_agent(json!({ "tools": tools, "skills": ["notes/SKILL.md"], "schema": schema }));
    workflow["secrets"] = json!({ "token": { "source": "env", "key": "TOKEN" } });
    let run = Trace::by(with_model(&rig, &server, workflow).env("TOKEN", &token)).await;

    assert_eq!(run.output("work"), json!({ "count": 1 }));
    let first = server.exchanges()[0].json();
    let offered = first["tools"].as_array().unwrap().iter().map(|tool| &tool["function"]["name"]);
    assert_eq!(Vec::from_iter(offered), ["nika_read", "nika_done"]);
    assert!(first["messages"][0]["content"].as_str().unwrap().contains("Keep it short."));
    assert!(told(&server, 1).contains("NIKA-BUILTIN-READ-001"));
    assert!(told(&server, 2).starts_with("TOKEN=") && !told(&server, 2).contains(&token));
    assert!(told(&server, 3).contains("not shown"));
    assert!(told(&server, 4).contains("NIKA-INFER-002"));
}

#[tokio::test]
async fn a_call_outside_the_list_stops_every_call_of_its_turn() {
    let (rig, server) = (Rig::new(), ScriptedServer::start());
    let write = ("nika_write", json!({ "path": "notes/a", "content": "a" }));
    server.replies([calls(&[write, ("nika_read", json!({ "path": "notes/a" }))]), says("Done.")]);
    let run =
        Trace::by(&mut with_model(&rig, &server, with_agent(json!({ "tools": ["nika:write"] }))))
            .await;

    assert!(run.message("work", "SEC-002").contains("`nika:read`"));
    assert!(
        run.events.iter().any(|event| event["gate"] == "nika:read" && event["decision"] == "deny")
    );
    assert_eq!(server.exchanges().len(), 1);
    assert!(!rig.path("notes").exists());
}

#[tokio::test]
async fn a_spent_budget_stops_the_next_effect() {
    let (rig, server) = (Rig::new(), ScriptedServer::start());
    let write = |path| calls(&[("nika_write", json!({ "path": path, "content": "a" }))]);
    let unmetered = json!({ "choices": [{ "message": { "content": "Done." } }] });
    server.replies([write("notes/first"), write("notes/second"), unmetered]);
    let workflow = with_agent(json!({ "tools": ["nika:write"], "max_tokens_total": 150 }));
    let mut command = with_model(&rig, &server, workflow);

    let error = Trace::by(&mut command).await.error("work", "AGENT-002");
    assert_eq!(error["details"]["partial_output"], "Working.");
    assert_eq!(server.exchanges()[1].json()["max_completion_tokens"], 50);
    assert!(rig.path("notes/first").exists() && !rig.path("notes/second").exists());

    Trace::by(&mut command).await.error("work", "AGENT-005");
}
