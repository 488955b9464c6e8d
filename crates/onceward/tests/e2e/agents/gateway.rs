//! Installed agents as A2A endpoints and MCP tools, on the wire.

use std::process::Stdio;

use onceward_testkit::Fault;
use tokio::io::AsyncWriteExt;

use super::*;
use crate::harness::run;

const ENDPOINT: &str = "/v1/workspaces/desk/agents/echo/a2a";

fn request(method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": 7, "method": method, "params": params })
}

async fn rpc(caller: &Caller, method: &str, params: Value) -> Value {
    let reply = caller.post(ENDPOINT, &request(method, params)).await.expect(200);
    assert_eq!(reply["id"], 7);
    reply
}

async fn send(caller: &Caller, message: Value) -> Value {
    rpc(caller, "SendMessage", json!({ "message": message })).await
}

#[tokio::test]
async fn the_served_card_points_at_the_gateway_and_has_no_old_signature() {
    let mut desk = Desk::open(Store::Sqlite).await;
    let (upstream, signatures) =
        (desk.agent.url(), json!([{ "protected": "e30", "signature": "c2lnbmVk" }]));
    let original = desk.agent.edit_card(|card| {
        card["signatures"] = signatures;
        card["provider"] = json!({ "organization": "Blue", "url": upstream });
        card["url"] = json!(upstream);
        card["iconUrl"] = json!(format!("{upstream}/icon.png"));
    });
    desk.add("echo", json!([])).await;
    let path = format!("{ENDPOINT}/.well-known/agent-card.json");
    let url_in = |card: &Reply| text(&card.body["supportedInterfaces"][0]["url"]);
    assert_eq!(url_in(&desk.clerk().get(&path).await), format!("{}{ENDPOINT}", desk.node.url()));

    desk.node
        .restart_with(|config| config.set(&["publicUrl"], json!("https://ai.example.com/gate/")))
        .await;
    let card = desk.clerk().get(&path).await;
    assert_eq!(url_in(&card), format!("https://ai.example.com/gate{ENDPOINT}"));
    assert_eq!(card.body["skills"], original["skills"]);
    for hidden in ["127.0.0.1", "teams/blue", "signature"] {
        assert!(!card.text.contains(hidden), "{}", card.text);
    }
    assert_eq!(
        desk.ops().get("/v1/agents/echo/versions/1.0.0").await.expect(200)["hosting"]["card"],
        original
    );
    desk.node.caller("deployer").get(&path).await.assert_problem(403, "FORBIDDEN");
    desk.node.bearer("").get(&path).await.assert_problem(401, "UNAUTHENTICATED");
}

#[tokio::test]
async fn a_task_pauses_and_resumes_for_its_own_caller_alone() {
    let desk = Desk::open(Store::Sqlite).await;
    desk.add("echo", json!([])).await;
    let (clerk, helper) = (desk.clerk(), desk.node.caller("helper"));
    let in_chat = |text| with(message(text), json!({ "contextId": "chat-1" }));
    let paused = send(&clerk, in_chat("ask why")).await["result"]["task"].take();
    assert_eq!(
        [&paused["status"]["state"], &paused["contextId"]],
        ["TASK_STATE_INPUT_REQUIRED", "chat-1"]
    );
    let (named, answer) = (json!({ "id": paused["id"] }), |text| {
        with(message(text), json!({ "taskId": paused["id"] }))
    });

    for stranger in [&helper, &desk.ops()] {
        assert_eq!(rpc(stranger, "GetTask", named.clone()).await["error"]["code"], -32001);
        assert_eq!(rpc(stranger, "CancelTask", named.clone()).await["error"]["code"], -32001);
        assert_eq!(send(stranger, answer("echo")).await["error"]["code"], -32001);
    }
    send(&clerk, answer("ask again")).await;
    let done = send(&clerk, answer("echo because")).await;
    assert_eq!(done["result"]["task"]["id"], paused["id"]);
    assert!(!done.to_string().contains("upstream-task"), "{done}");
    let task = rpc(&clerk, "GetTask", named.clone()).await["result"].take();
    assert_eq!(
        (&task["status"]["state"], &task["artifacts"]),
        (&json!("TASK_STATE_COMPLETED"), &Value::Null)
    );
    assert_eq!(send(&clerk, answer("echo")).await["error"]["code"], -32004);
    assert_eq!(rpc(&clerk, "CancelTask", named).await["error"]["code"], -32002);

    let other = send(&helper, in_chat("ask")).await["result"]["task"].take();
    let sent = Vec::from_iter(
        desk.agent.requests("Send").into_iter().map(|it| it.body["params"]["message"].clone()),
    );
    assert!(
        sent[0]["taskId"].is_null()
            && sent[1]["taskId"] == sent[2]["taskId"]
            && text(&sent[1]["taskId"]).starts_with("upstream")
    );
    assert!(
        sent[0]["contextId"] == sent[2]["contextId"]
            && sent[0]["contextId"] != sent[3]["contextId"]
    );
    let canceled = rpc(&helper, "CancelTask", json!({ "id": other["id"] })).await;
    assert_eq!(canceled["result"]["status"]["state"], "TASK_STATE_CANCELED");
    assert_eq!(desk.agent.requests("Cancel").len(), 1);
}

#[tokio::test]
async fn what_did_not_succeed_is_a_state_or_an_error_and_never_a_quiet_end() {
    let desk = Desk::open(Store::Sqlite).await;
    let (installation, clerk) = (desk.add("echo", json!([])).await, desk.clerk());
    let stream = async |text| {
        Events::of(
            &clerk,
            ENDPOINT,
            request("SendStreamingMessage", json!({ "message": message(text) })),
        )
        .await
    };
    let reason = |reply: &Value| {
        (reply["error"]["code"].as_i64().unwrap(), text(&reply["error"]["data"][0]["reason"]))
    };
    assert_eq!(
        reason(&stream("cut").await.last().await),
        (-32603, "INVOCATION_INTERRUPTED".into())
    );
    assert_eq!(
        stream("ask").await.last().await["result"]["statusUpdate"]["status"]["state"],
        "TASK_STATE_INPUT_REQUIRED"
    );

    let mut events = stream("wait").await;
    rpc(
        &clerk,
        "CancelTask",
        json!({ "id": events.next().await.unwrap()["result"]["task"]["id"] }),
    )
    .await;
    assert_eq!(
        events.last().await["result"]["statusUpdate"]["status"]["state"],
        "TASK_STATE_CANCELED"
    );

    let at_once =
        json!({ "message": message("wait"), "configuration": { "returnImmediately": true } });
    let detached = rpc(&clerk, "SendMessage", at_once).await["result"]["task"].take();
    assert_eq!(detached["status"]["state"], "TASK_STATE_WORKING");
    desk.agent.release();
    assert_eq!(desk.status(&text(&detached["id"])).await, "succeeded");

    let pushed = json!({ "message": message("echo"), "configuration": { "taskPushNotificationConfig": { "url": desk.agent.url() } } });
    for (method, params, code, why) in [
        ("SendMessage", json!({ "message": message("garbage") }), -32006, "AGENT_PROTOCOL_ERROR"),
        ("SendMessage", json!({}), -32602, "MISSING_INPUT"),
        ("SendMessage", json!({ "message": { "parts": 1 } }), -32602, "INVALID_INPUT"),
        (
            "SendMessage",
            json!({ "message": with(message("echo"), json!({ "task_id": "7" })) }),
            -32602,
            "INVALID_INPUT",
        ),
        ("SendMessage", pushed, -32003, "PUSH_NOTIFICATION_NOT_SUPPORTED"),
        ("ListTasks", json!({}), -32004, "UNSUPPORTED_OPERATION"),
        ("message/send", json!({}), -32009, "VERSION_NOT_SUPPORTED"),
        ("Dance", json!({}), -32601, "METHOD_NOT_FOUND"),
    ] {
        assert_eq!(reason(&rpc(&clerk, method, params).await), (code, why.into()));
    }
    assert_eq!(
        Reply::to(clerk.request("POST", ENDPOINT).body("{")).await.body["error"]["code"],
        -32700
    );
    switch(&desk.ops(), &installation, "disabled").await.expect(200);
    assert_eq!(reason(&send(&clerk, message("echo")).await).1, "INSTALLATION_DISABLED");
}

#[tokio::test]
async fn an_agent_names_its_own_context_and_only_its_caller_continues_it() {
    let desk = Desk::open(Store::Sqlite).await;
    desk.add("echo", json!([])).await;
    let context = send(&desk.clerk(), message("echo")).await["result"]["task"]["contextId"].take();
    for caller in [desk.clerk(), desk.node.caller("helper")] {
        let reply = send(&caller, with(message("echo"), json!({ "contextId": context }))).await;
        assert_eq!(reply["result"]["task"]["contextId"], context);
    }
    let sent = desk.agent.requests("Send").into_iter();
    let sent = sent.map(|it| {
        Some(it.body["params"]["message"]["contextId"].as_str()?.starts_with("upstream"))
    });
    assert_eq!(Vec::from_iter(sent), [None, Some(true), Some(false)]);
}

#[tokio::test]
async fn the_stdio_bridge_withdraws_a_call_and_never_says_that_repeating_one_is_safe() {
    let desk = Desk::open(Store::Sqlite).await;
    desk.add("echo", json!([])).await;
    let tool =
        |text| json!({ "name": "onceward_agent_desk_echo", "arguments": { "message": text } });
    let line = |text| format!("{}\n", request("tools/call", tool(text)));

    let proxy = FaultProxy::http(&desk.node.url());
    proxy.once(|_| true, Fault::DropReply);
    let told =
        run(desk.clerk().command(&["mcp"]).env("ONCEWARD_URL", proxy.url()), &line("echo")).await;
    assert!(told.stdout.contains("do not repeat"), "{}", told.stdout);

    let mut bridge =
        desk.clerk().command(&["mcp"]).stdin(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
    let mut input = bridge.stdin.take().unwrap();
    input.write_all(line("wait").as_bytes()).await.unwrap();
    let called =
        eventually("the agent is called", async || desk.agent.requests("Send").get(1).cloned())
            .await;
    let withdrawn = json!({ "requestId": request("", json!({}))["id"] });
    let notice =
        json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": withdrawn });
    input.write_all(format!("{notice}\n").as_bytes()).await.unwrap();
    assert_eq!(desk.status(called.header("onceward-invocation")).await, "canceled");
}

pub(super) async fn mcp(caller: &Caller, method: &str, params: Value) -> Value {
    let post =
        caller.request("POST", "/mcp").header("accept", "application/json, text/event-stream");
    Reply::to(post.header("mcp-protocol-version", "2025-11-25").json(&request(method, params)))
        .await
        .expect(200)["result"]
        .take()
}

#[tokio::test]
async fn installed_agents_are_mcp_tools_for_those_who_may_call_them() {
    let desk = Desk::open(Store::Sqlite).await;
    desk.add("echo", json!([may_call("back")])).await;
    let (back, clerk) = (desk.add("back", json!([])).await, desk.clerk());
    let agents = async |caller: &Caller| {
        let tools = mcp(caller, "tools/list", json!({})).await["tools"].take();
        let names = tools.as_array().unwrap().iter().map(|tool| text(&tool["name"]));
        Vec::from_iter(
            names.filter_map(|name| Some(name.strip_prefix("onceward_agent_")?.to_owned())),
        )
    };
    let tool = |agent, text| json!({ "name": format!("onceward_agent_desk_{agent}"), "arguments": { "message": text } });
    assert_eq!(agents(&clerk).await, ["desk_back", "desk_echo"]);
    assert!(agents(&desk.node.caller("deployer")).await.is_empty());

    let done = mcp(&clerk, "tools/call", tool("echo", "echo hi")).await;
    assert_eq!((&done["isError"], &done["content"][0]["text"]), (&json!(false), &json!("echo hi")));
    let failed = mcp(&clerk, "tools/call", tool("echo", "drop")).await;
    assert_eq!(
        (&failed["isError"], &failed["structuredContent"]["status"]),
        (&json!(true), &json!("interrupted"))
    );

    let echo = desk.enter(&clerk, "echo").await;
    assert_eq!(agents(&echo.agent).await, ["desk_back"]);
    assert_eq!(
        mcp(&echo.agent, "tools/call", tool("back", "say")).await["structuredContent"]["traceId"],
        echo.trace
    );
    switch(&desk.ops(), &back, "disabled").await.expect(200);
    assert_eq!(agents(&clerk).await, ["desk_echo"]);
    assert!(
        mcp(&clerk, "tools/call", tool("back", "say"))
            .await
            .to_string()
            .contains("INSTALLATION_DISABLED")
    );
}
