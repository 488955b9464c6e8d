//! Metrics, spans and logs, each read by what reads them in production.

use onceward_testkit::{Daemon, Port};

use super::*;

#[tokio::test]
async fn prometheus_scrapes_the_metrics_and_the_example_alerts_fire() {
    let office = Office::open_with(Store::Sqlite, async |it| it.with_operators()).await;
    office.pay("a", 1).await.assert_state(COMMITTED);
    office.pay("a", 6).await.assert_state(IN_REVIEW);
    office.lose("b").await;
    outcome(&office.caller("firefighter"), with(payment("c", 1), json!({ "breakGlass": "fire" })))
        .await;
    office.node.bearer("").get("/metrics").await.assert_problem(401, "UNAUTHENTICATED");
    office.caller("reviewer").get("/metrics").await.assert_problem(403, "FORBIDDEN");
    let foreign = office.caller("other-ops").get("/metrics").await.text;
    assert!(
        foreign.contains("onceward_unknown{tenant=\"globex\"} 0") && !foreign.contains("acme"),
        "{foreign}"
    );

    let (root, folder, port) = (
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."),
        &office.node.config.folder,
        Port::reserve(),
    );
    let alerts = root.join("examples/monitoring/alerts.yaml");
    let job = json!({
        "job_name": "onceward", "authorization": { "credentials": office.node.config.tokens["ops"] },
        "static_configs": [{ "targets": [office.node.url().trim_start_matches("http://")] }],
    });
    let every = json!({ "scrape_interval": "1s", "evaluation_interval": "1s" });
    let settings = json!({ "global": every, "rule_files": [alerts], "scrape_configs": [job] });
    let settings = folder.write("prometheus.yaml", settings.to_string());
    let program = root.join(".tools/prometheus/bin/prometheus");
    let _prometheus = Daemon::spawn(folder, program.to_str().unwrap(), |it| {
        it.arg("--config.file")
            .arg(settings)
            .arg("--storage.tsdb.path")
            .arg(folder.path().join("series"))
            .arg(format!("--web.listen-address={port}"))
    });
    let client = office.node.config.pki.client();
    let value_of = async |query: &str| {
        let reply = client
            .get(format!("http://{port}/api/v1/query"))
            .query(&[("query", query)])
            .send()
            .await
            .ok()?;
        reply.json::<Value>().await.ok()?["data"]["result"][0]["value"][1]
            .as_str()
            .map(String::from)
    };

    eventually("an alert fires", async || value_of("ALERTS{alertname='OncewardBreakGlass'}").await)
        .await;
    for (query, value) in [
        ("count(ALERTS)", "1"),
        ("onceward_unknown", "1"),
        ("onceward_awaiting_approval", "1"),
        ("onceward_operations_settled_total{enrollment='payments',commit='committed'}", "2"),
        ("onceward_dispatch_seconds_count", "2"),
        ("onceward_events_total{kind='unknown'}", "1"),
    ] {
        assert_eq!(value_of(query).await.as_deref(), Some(value), "{query}");
    }
    let rules = std::fs::read_to_string(alerts).unwrap();
    let names = rules
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| word.starts_with("onceward_"));
    for name in names {
        assert!(value_of(name).await.is_some(), "an alert rests on {name}, which is not reported");
    }
}

#[tokio::test]
async fn an_operation_is_a_trace_of_spans_and_each_line_of_the_log_is_json() {
    let collector = ScriptedServer::start();
    collector.serve("/v1/traces", Answer::status(200).body("{}"));
    let otlp =
        json!({ "endpoint": collector.url(), "headers": { "X-Team": { "text": "platform" } } });
    let observed =
        async |it: Config| it.set(&["otlp"], otlp).set(&["logs", "format"], json!("json"));
    let office = Office::open_with(Store::Sqlite, observed).await;
    let reviewer = office.caller("reviewer");
    let paid =
        reviewer.settled(&reviewer.approve(&office.pay("private-account", 6).await).await).await;
    office.pay("a", 999).await;
    office.lose("b").await;
    assert!(office.node.stop_with("TERM").await.success());

    let requests = collector.exchanges();
    let bodies = Value::from_iter(
        requests.iter().map(|it| json!({ "body": str::from_utf8(&it.body).unwrap() })),
    );
    assert!(
        requests[0].headers["x-team"] == "platform"
            && !bodies.to_string().contains("private-account")
    );
    let batches = decoded("otlp", bodies).await;
    let spans = Vec::from_iter(
        batches.as_array().unwrap().iter().flat_map(|batch| batch.as_array().unwrap()),
    );
    let told = Vec::from_iter(
        spans.iter().map(|span| format!("{} {}", text(&span["name"]), text(&span["failure"]))),
    );
    assert_eq!(
        told,
        ["bank.pay.v1 ", "review ", "send ", "bank.pay.v1 BUDGET_EXHAUSTED", "UNKNOWN REPLY_LOST"]
    );
    assert_eq!(spans[0]["trace"], text(&paid["traceId"]).replace('-', ""));
    assert_eq!([&spans[1]["parent"], &spans[2]["parent"]], [&spans[0]["id"]; 2]);
    assert!(spans[0]["nanoseconds"].as_u64() > spans[2]["nanoseconds"].as_u64());

    let log = office.node.log();
    let lines =
        Vec::from_iter(log.lines().map(|line| serde_json::from_str::<Value>(line).expect(line)));
    assert!(
        lines.iter().any(|line| line["subject"] == paid.id() && line["level"] == "INFO"),
        "{log}"
    );
}
