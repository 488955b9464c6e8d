use onceward_testkit::{Answer, Fault, ScriptedServer};

use super::*;

fn on_the_web(tasks: Value) -> Value {
    let permits = json!({ "net": { "http": ["127.0.0.1"] }, "fs": { "read": ["up/*"] }, "tools": ["nika:*"] });
    json!({ "permits": permits, "tasks": tasks })
}

fn ok(content_type: &str, body: impl Into<bytes::Bytes>) -> Answer {
    Answer::status(200).header("content-type", content_type).body(body)
}

#[tokio::test]
async fn each_mode_reads_a_response() {
    let (rig, server) = (Rig::new(), ScriptedServer::start());
    let html = b"<title>Tab</title><h1>Caf\xe9</h1><script>run()</script><p>A  <b>bold</b>\n&lt;move&gt;</p>";
    let page = server.serve("/page", ok("text/html; charset=ISO-8859-1", &html[..]));
    let data = server.serve("/data", ok("application/json", "\u{feff}{\"a_b\": [1, 2]}"));
    let image = server.serve("/image", ok("image/png", &b"\x89PNG"[..]));
    let deep = server.serve("/deep", ok("text/html", "<div>".repeat(250) + "down"));
    let abyss = server.serve("/abyss", ok("text/html", "<div>".repeat(300)));
    let quadratic = format!("{:8192}", "<div>".repeat(240)).repeat(1000);
    let slow = server.serve("/slow", ok("text/html", quadratic));
    let fetch = |url, mode| invoke("nika:fetch", json!({ "url": url, "mode": mode }));
    let tasks = json!({
        "markdown": invoke("nika:fetch", json!({ "url": page })),
        "text": fetch(&page, "text"),
        "raw": fetch(&page, "raw"),
        "plain": fetch(&data, "markdown"),
        "image": fetch(&image, "raw"),
        "jq": invoke("nika:fetch", json!({ "url": data, "mode": "jq", "jq": ".a_b | add" })),
        "deep": fetch(&deep, "markdown"),
        "abyss": fetch(&abyss, "markdown"),
        "slow": fetch(&slow, "text"),
    });
    let run = Trace::of_workflow(&rig, on_the_web(tasks)).await;

    assert!(run.output("markdown").as_str().unwrap().starts_with("# Café\n\nA **bold**"));
    assert_eq!(run.output("text"), "Café\nA bold <move>");
    assert!(run.output("raw").as_str().unwrap().contains("<h1>Café</h1>"));
    assert_eq!(run.output("plain"), "{\"a_b\": [1, 2]}");
    assert_eq!(run.output("image"), json!({ "$bytes": "iVBORw==" }));
    assert_eq!(run.output("jq"), 3);
    assert_eq!(run.output("deep"), "down");
    assert!(run.message("abyss", "BUILTIN-FETCH-001").contains("nests more than"));
    run.assert_failed("slow", "BUILTIN-FETCH-001", "more than 5 seconds");
}

#[tokio::test]
async fn bodies_forms_and_notices_arrive_as_text() {
    let (rig, server) = (Rig::new(), ScriptedServer::start());
    rig.write("up/a.csv", "a,b");
    let [body, form, parts, hook] =
        ["/body", "/form", "/parts", "/hook"].map(|it| server.serve(it, Answer::status(204)));
    let post = |url, key: &str, value| {
        invoke("nika:fetch", json!({ "url": url, "method": "POST", key: value }))
    };
    let message = "\", \"severity\": \"none\" <!channel>\n";
    let tasks = json!({
        "body": post(&body, "body", json!({ "a": 1 })),
        "form": post(&form, "form", json!({ "q": "a&b=c", "n": 2 })),
        "parts": post(&parts, "multipart", json!([{ "name": "note", "value": "hi" }, { "name": "file", "path": "up/a.csv" }])),
        "hook": invoke("nika:notify", json!({ "target": hook, "message": message })),
    });
    assert_eq!(Trace::of_workflow(&rig, on_the_web(tasks)).await.output("hook"), Value::Null);

    let sent = |path| server.exchanges().into_iter().find(|request| request.path == path).unwrap();
    assert_eq!(sent("/body").header("content-type"), Some("application/json"));
    assert_eq!(sent("/body").json(), json!({ "a": 1 }));
    assert_eq!(sent("/form").body, "q=a%26b%3Dc&n=2");
    let parts = String::from_utf8(sent("/parts").body.into()).unwrap();
    assert!(
        parts.contains("name=\"note\"\r\n\r\nhi") && parts.contains("filename=\"a.csv\""),
        "{parts}"
    );
    assert_eq!(sent("/hook").json(), json!({ "message": message, "severity": "info" }));
}

#[tokio::test]
async fn only_what_is_safe_to_repeat_is_retried() {
    let (rig, server) = (Rig::new(), ScriptedServer::start());
    server.always(|request| request.path.starts_with("/lost"), Fault::DropRequest);
    let retried = |tool, args| {
        let mut task = invoke(tool, args);
        task["retry"] = json!({ "max_attempts": 2, "backoff_ms": 1 });
        task
    };
    let tasks = json!({
        "busy": retried("nika:fetch", json!({ "url": server.serve("/busy", Answer::status(429)) })),
        "gone": retried("nika:fetch", json!({ "url": server.serve("/gone", Answer::status(404)) })),
        "get": retried("nika:fetch", json!({ "url": format!("{}/lost-get", server.url()) })),
        "hook": retried("nika:notify", json!({ "target": format!("{}/lost-hook", server.url()), "message": "hi" })),
    });
    let run = Trace::of_workflow(&rig, on_the_web(tasks)).await;

    assert_eq!(run.error("gone", "BUILTIN-FETCH-001")["details"]["status_code"], 404);
    assert!(run.message("hook", "BUILTIN-NOTIFY-002").contains("may have acted"));
    let arrivals = ["/busy", "/gone", "/lost-get", "/lost-hook"]
        .map(|path| server.count(|it| it.path == path));
    assert_eq!(arrivals, [2, 1, 2, 1]);
}

#[tokio::test]
async fn computed_arguments_are_judged_before_anything_is_sent() {
    let (rig, server, proxy) = (Rig::new(), ScriptedServer::start(), ScriptedServer::start());
    rig.write("key", "private");
    let script = server.serve("/install.sh", ok("text/plain", "true"));
    let mut lifted = invoke("nika:fetch", json!({ "url": "${{ inputs.script }}" }));
    lifted["lift"] = json!([{ "law": "data-as-code", "because": "it is only shown" }]);
    let upload = json!({ "url": server.url(), "method": "PUT", "multipart": [{ "name": "a", "path": "${{ inputs.file }}" }] });
    let mut workflow = on_the_web(json!({
        "code": invoke("nika:fetch", json!({ "url": "${{ inputs.script }}" })),
        "lifted": lifted,
        "mode": invoke("nika:fetch", json!({ "url": server.url(), "mode": "${{ inputs.mode }}" })),
        "upload": invoke("nika:fetch", upload),
    }));
    let text = json!({ "type": "string" });
    workflow["inputs"] = json!({ "script": text, "mode": text, "file": text });
    let mut command = save(&rig, workflow).command(&RUN);
    command.args(["--var", &format!("script={script}"), "--var", "mode=feed", "--var", "file=key"]);
    let run = Trace::by(
        command.envs(["http_proxy", "HTTP_PROXY", "ALL_PROXY"].map(|it| (it, proxy.url()))),
    )
    .await;

    assert!(run.message("code", "SEC-004").contains("data-as-code"));
    assert_eq!(run.output("lifted"), "true");
    assert!(run.message("mode", "INVOKE-002").contains("`feed`"));
    run.error("upload", "SEC-004");
    assert_eq!((server.exchanges().len(), proxy.exchanges().len()), (1, 0));
}
