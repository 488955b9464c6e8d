//! Sessions with real servers are tested end to end.

use serde_json::json;

use super::*;

fn parse(servers: Value) -> Result<Servers, String> {
    let text = format!("\u{feff}{:#}", json!({ "mcpServers": servers })).replace('\n', "\r\n");
    Servers::parse(&text, |name| (name == "TOKEN").then(|| "token-of-the-test".into()))
}

#[test]
fn variables_are_filled_in_and_masked_in_errors() {
    let env = json!({ "AUTH": "Bearer ${TOKEN}" });
    let entry = json!({ "command": "serve", "args": ["${LEVEL:-info}", "$1"], "env": env, "autoApprove": [] });
    let servers = parse(json!({ "notes": entry })).unwrap();
    let Location::Program(program) = &servers.find("notes").unwrap().location else { panic!() };
    assert_eq!(program.argv, ["serve", "info", "$1"]);
    assert_eq!(program.env[0].1, "Bearer token-of-the-test");

    let error = servers.masked("notes", McpError::Failed("token-of-the-test has expired".into()));
    assert_eq!(error.to_string(), "the tool failed: *** has expired");
}

#[test]
fn a_mistake_in_one_server_is_named_and_spoils_no_other() {
    let url = "https://example.com/mcp";
    for (entry, cause) in [
        (json!({}), "exactly one of"),
        (json!({ "url": url, "type": "sse" }), "streamable HTTP"),
        (json!({ "url": "example.com" }), "not an HTTP"),
        (json!({ "url": url, "headers": { "a": "${UNSET}" } }), "variable UNSET"),
        (json!({ "url": url, "headers": { "a": "b\nc" } }), "not a valid header"),
        (json!({ "command": "${TOKEN" }), "has no `}`"),
        (json!({ "command": "serve", "disabled": true }), "add it to `mcpServers`"),
    ] {
        let servers = parse(json!({ "bad": entry, "good": { "url": url } })).unwrap();
        let error = servers.is_program("bad").unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        assert!(!servers.is_program("good").unwrap());
    }
}

#[test]
fn the_name_of_governed_steps_is_reserved() {
    assert!(
        parse(json!({ "onceward": { "command": "serve" } })).err().unwrap().contains("reserved")
    );
}
