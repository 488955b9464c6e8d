use onceward_testkit::{Answer, ScriptedServer};

use super::*;

/// Runs `workflow` with `server` as its model.
pub(super) fn with_model(rig: &Rig, server: &ScriptedServer, mut workflow: Value) -> Command {
    workflow["model"] = "openai/scripted".into();
    let mut command = save(rig, workflow).command(&RUN);
    command.env("OPENAI_BASE_URL", server.url());
    command
}

/// A reply that costs 100 tokens.
pub(super) fn reply(message: Value) -> Value {
    json!({ "choices": [{ "message": message }], "usage": { "prompt_tokens": 90, "completion_tokens": 10 } })
}

pub(super) fn says(text: &str) -> Value {
    reply(json!({ "content": text }))
}

#[tokio::test]
async fn an_answer_is_held_to_its_type() {
    let (rig, server) = (Rig::new(), ScriptedServer::start());
    server.replies(["```json\n{\"count\": 3}\n```", "{\"count\": \"3\"}", "high", " "].map(says));
    server.serve("/chat/completions", Answer::status(503));
    let typed = |returns| json!({ "infer": { "prompt": "Count." }, "returns": returns });
    let counted = typed(json!({ "object": { "count": "integer" } }));
    let tasks = json!({
        "fenced": counted,
        "misfit": after("fenced", counted.clone()),
        "word": after("misfit", typed(json!({ "enum": ["low", "high"] }))),
        "empty": after("word", counted.clone()),
        "down": after("empty", counted.clone()),
    });
    let run = Trace::by(&mut with_model(&rig, &server, json!({ "tasks": tasks }))).await;

    assert_eq!(run.output("fenced"), json!({ "count": 3 }));
    assert!(run.message("misfit", "INFER-002").contains("#/count"));
    assert_eq!(run.output("word"), "high");
    run.error("empty", "INFER-004");
    assert_eq!(run.error("down", "INFER-001")["transient"], true);
    assert_eq!(run.events.iter().filter(|event| event["input_tokens"] == 90).count(), 4);
}

#[tokio::test]
async fn an_image_file_is_read_under_the_permits() {
    let (rig, server) = (Rig::new(), ScriptedServer::start());
    rig.write("shots/a", b"\x89PNG").write("shots/notes", "text").write("private.png", b"\x89PNG");
    server.replies([says("A graph.")]);
    let look = |path| json!({ "infer": { "prompt": "What?", "vision": [{ "source": "file", "path": path }] } });
    let workflow = json!({
        "inputs": { "path": { "type": "string" } },
        "permits": { "fs": { "read": ["shots/*"] } },
        "tasks": { "inside": look("shots/a"), "text": look("shots/notes"), "outside": look("${{ inputs.path }}") },
    });
    let run =
        Trace::by(with_model(&rig, &server, workflow).args(["--var", "path=private.png"])).await;

    assert_eq!(run.output("inside"), "A graph.");
    assert!(run.message("text", "INFER-001").contains("not a PNG"));
    run.error("outside", "SEC-004");
    let [request] = &server.exchanges()[..] else { panic!("more than one image was sent") };
    assert_eq!(
        request.json()["messages"][0]["content"][1]["image_url"]["url"],
        "data:image/png;base64,iVBORw=="
    );
}

#[tokio::test]
async fn the_mock_needs_no_provider() {
    let agent = |tools| json!({ "agent": { "prompt": "Go.", "tools": tools, "max_turns": 3 } });
    let mut typed = agent(json!(["nika:done"]));
    typed["returns"] = json!({ "object": { "ok": "bool" } });
    let tasks = json!({
        "alone": agent(json!([])),
        "done": agent(json!(["nika:done", "nika:jq"])),
        "endless": agent(json!(["nika:jq", "nika:done"])),
        "typed": typed,
    });
    let run =
        Trace::of_workflow(&Rig::new(), json!({ "model": "mock/echo", "tasks": tasks })).await;

    assert_eq!([run.output("alone"), run.output("done")], ["mock(echo) · Go."; 2]);
    assert_eq!(run.error("endless", "AGENT-001")["details"]["partial_output"], "mock(echo) · Go.");
    let calls =
        run.events.iter().filter(|it| it["task"] == "endless" && it["kind"] == "tool_invoked");
    assert_eq!(calls.count(), 3);
    assert_eq!(run.output("typed"), json!({ "ok": false }));
}
