use onceward_testkit::{Answer, ScriptedServer};
use serde_json::json;

use super::*;

const KEY: &str = "sk-of-the-test";

/// Every provider is `server`.
fn models(server: &ScriptedServer) -> Models {
    _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
    Models::from_environment(|name| {
        Some(if name.ends_with("_URL") { server.url() } else { KEY }.into())
    })
}

fn question(model: &str) -> Request {
    Request { model: model.into(), prompt: "Why?".into(), ..Request::default() }
}

fn closed_schema() -> Value {
    let properties = json!({ "cause": { "type": "string" } });
    json!({ "type": "object", "properties": properties, "additionalProperties": false })
}

fn with_everything(model: &str) -> Request {
    Request {
        system: Some("Be brief.".into()),
        images: vec![Image::Inline { media_type: "image/png", base64: "AAAA".into() }],
        temperature: Some(0.5),
        max_tokens: Some(5000),
        schema: Some(closed_schema()),
        thinking: Some(Thinking { budget_tokens: Some(2000) }),
        ..question(model)
    }
}

/// Asks with a tool on offer, and again with the result of the call that comes back.
async fn two_turns(server: &ScriptedServer, model: &str) -> (Reply, Value) {
    let tool = Tool { name: "look".into(), description: "Looks.".into(), schema: json!({}) };
    let mut request = Request { tools: vec![tool], ..question(model) };
    let reply = models(server).complete(&request).await.unwrap();
    assert_eq!(reply.calls[0].name, "look");
    assert_eq!(reply.calls[0].arguments, json!({ "at": 1 }).as_object().cloned());
    let result =
        ToolResult { call_id: reply.calls[0].id.clone(), text: "seen".into(), is_error: false };
    request.turns.push(Turn { reply: reply.clone(), results: vec![result] });
    models(server).complete(&request).await.unwrap();
    (reply, server.exchanges()[1].json())
}

#[tokio::test]
async fn an_openai_request_has_every_field_in_its_place() {
    let server = ScriptedServer::start();
    let reply =
        json!({ "choices": [{ "message": { "content": "So." }, "finish_reason": "length" }] });
    server.replies([reply.clone(), reply]);
    let request = with_everything("openai/team/model");
    let reply = models(&server).complete(&request).await.unwrap();
    assert_eq!(
        (reply.text.as_str(), reply.ending, reply.usage),
        ("So.", Ending::OutOfTokens, None)
    );

    let sent = &server.exchanges()[0];
    assert_eq!(sent.path, "/chat/completions");
    assert_eq!(sent.header("authorization").unwrap(), format!("Bearer {KEY}"));
    let image =
        json!({ "type": "image_url", "image_url": { "url": "data:image/png;base64,AAAA" } });
    let expected = json!({
        "model": "team/model",
        "messages": [
            { "role": "system", "content": request.instructions() },
            { "role": "user", "content": [{ "type": "text", "text": "Why?" }, image] },
        ],
        "temperature": 0.5,
        "max_completion_tokens": 5000,
        "response_format": { "type": "json_schema", "json_schema": { "name": "answer", "schema": closed_schema() } },
        "reasoning_effort": "low",
    });
    assert_eq!(sent.json(), expected);

    models(&server).complete(&with_everything("deepseek/model")).await.unwrap();
    let sent = server.exchanges()[1].json();
    assert_eq!(
        (&sent["max_tokens"], &sent["response_format"]["type"]),
        (&json!(5000), &json!("json_object"))
    );
}

#[tokio::test]
async fn an_openai_tool_call_goes_back_as_it_came() {
    let server = ScriptedServer::start();
    let function = json!({ "name": "look", "arguments": "{\"at\":1}" });
    let call =
        json!({ "id": "c1", "type": "function", "function": function, "extra_content": "signed" });
    let message = json!({ "role": "assistant", "content": null, "tool_calls": [call] });
    let usage = json!({ "prompt_tokens": 7, "completion_tokens": 3 });
    server.replies(vec![json!({ "choices": [{ "message": message }], "usage": usage }); 2]);

    let (reply, second) = two_turns(&server, "ollama/model").await;
    assert_eq!(reply.usage, Some(Usage { input_tokens: 7, output_tokens: 3 }));
    assert_eq!(second["tools"][0]["function"]["name"], "look");
    assert_eq!(second["messages"][1], message);
    assert_eq!(
        second["messages"][2],
        json!({ "role": "tool", "tool_call_id": "c1", "content": "seen" })
    );
    assert_eq!(server.exchanges()[0].path, "/v1/chat/completions");
}

#[tokio::test]
async fn an_anthropic_request_has_every_field_in_its_place() {
    let server = ScriptedServer::start();
    server.replies(vec![json!({ "content": [], "stop_reason": "refusal" }); 2]);
    let mut request = with_everything("anthropic/model");
    assert_eq!(models(&server).complete(&request).await.unwrap().ending, Ending::Declined);

    let sent = &server.exchanges()[0];
    assert_eq!(sent.path, "/v1/messages");
    assert_eq!(
        [sent.header("x-api-key"), sent.header("anthropic-version")],
        [Some(KEY), Some("2023-06-01")]
    );
    let image = json!({ "type": "image", "source": { "type": "base64", "media_type": "image/png", "data": "AAAA" } });
    let expected = json!({
        "model": "model",
        "max_tokens": 5000,
        "system": request.instructions(),
        "messages": [{ "role": "user", "content": [image, { "type": "text", "text": "Why?" }] }],
        "temperature": 0.5,
        "thinking": { "type": "enabled", "budget_tokens": 2000 },
        "output_config": { "format": { "type": "json_schema", "schema": closed_schema() } },
    });
    assert_eq!(sent.json(), expected);

    request.schema.as_mut().unwrap()["properties"]["cause"]["maxLength"] = 80.into();
    models(&server).complete(&request).await.unwrap();
    let sent = server.exchanges()[1].json();
    assert!(
        sent.get("output_config").is_none()
            && sent["system"].as_str().unwrap().contains("maxLength")
    );
}

#[tokio::test]
async fn an_anthropic_tool_call_goes_back_with_its_thinking() {
    let server = ScriptedServer::start();
    let content = json!([
        { "type": "thinking", "thinking": "Hm.", "signature": "signed" },
        { "type": "text", "text": "Looking." },
        { "type": "tool_use", "id": "t1", "name": "look", "input": { "at": 1 } },
    ]);
    let usage = json!({ "input_tokens": 7, "cache_read_input_tokens": 100, "output_tokens": 3 });
    server
        .replies(vec![json!({ "content": content, "stop_reason": "tool_use", "usage": usage }); 2]);

    let (reply, second) = two_turns(&server, "anthropic/model").await;
    assert_eq!(reply.text, "Looking.");
    assert_eq!(reply.usage, Some(Usage { input_tokens: 107, output_tokens: 3 }));
    assert_eq!(second["messages"][1], json!({ "role": "assistant", "content": content }));
    let result =
        json!({ "type": "tool_result", "tool_use_id": "t1", "content": "seen", "is_error": false });
    assert_eq!(second["messages"][2], json!({ "role": "user", "content": [result] }));
}

#[tokio::test]
async fn a_complaint_is_passed_on_without_the_key_and_nothing_is_resent() {
    let server = ScriptedServer::start();
    let body = json!({ "error": { "message": format!("{KEY} is over its quota") } });
    server.serve("/chat/completions", Answer::status(429).body(body.to_string()));
    let error = models(&server).complete(&question("openai/model")).await.unwrap_err();
    assert!(error.to_string().ends_with("429 Too Many Requests: *** is over its quota"), "{error}");
    assert_eq!(server.exchanges().len(), 1);
}

#[test]
fn a_provider_that_is_not_set_up_names_its_variable() {
    let models = Models::from_environment(|name| (name == "HF_TOKEN").then(|| KEY.into()));
    for usable in ["mock/echo", "ollama/model", "huggingface/team/model"] {
        models.check(usable).unwrap();
    }
    for (model, cause) in
        [("groq/model", "GROQ_API_KEY"), ("acme/model", "no such"), ("model", "<name>")]
    {
        assert!(models.check(model).unwrap_err().to_string().contains(cause), "{model}");
    }
}

#[test]
fn the_mock_echoes_or_fills_in_blanks() {
    assert_eq!(mock::reply(&question("mock/echo")).text, "mock(echo) · Why?");

    let schema = json!({
        "type": "object",
        "required": ["text", "count", "flag", "list", "level", "inner"],
        "properties": {
            "text": { "type": "string" },
            "count": { "type": "integer" },
            "flag": { "type": "boolean" },
            "list": { "type": "array" },
            "level": { "enum": ["low", "high"] },
            "inner": { "$ref": "#/$defs/score" },
            "optional": { "type": "string" },
        },
        "$defs": { "score": { "type": "number", "minimum": 1 } },
    });
    let filled =
        |schema| mock::reply(&Request { schema: Some(schema), ..question("mock/echo") }).text;
    assert_eq!(
        filled(schema),
        r#"{"text":"","count":0,"flag":false,"list":[],"level":"low","inner":1}"#
    );
    assert_eq!(filled(json!({ "$ref": "#" })), "null");
}
