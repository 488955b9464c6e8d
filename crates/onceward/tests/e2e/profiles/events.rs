//! Where events come from, and what of them reaches an agent.

use super::*;

on_both_stores!(an_agent_gets_only_its_types_and_fields_and_each_event_once);

const PLACED: &str = "com.example.order.placed";

async fn inbox(office: &Office, path: &str) -> Vec<Value> {
    let inbox = office.caller("helper").get(&format!("{path}/events")).await.expect(200);
    inbox["items"].as_array().unwrap().clone()
}

async fn an_agent_gets_only_its_types_and_fields_and_each_event_once(store: Store) {
    let office = Office::open_with(store, async |config| {
        config
            .set(&["tenants", "acme", "identities", "third", "publishes"], json!(["com.example.*"]))
    })
    .await;
    let (shop, path) = (office.caller("third"), office.entrust(json!({})).await);
    let batch = json!([event(PLACED, "1"), event("com.example.payroll", "2"), event(PLACED, "1")]);
    let file = office
        .node
        .config
        .folder
        .write("events.json", format!("\u{feff}{batch:#}").replace('\n', "\r\n"));
    let published = shop.cli(&["publish", file.to_str().unwrap(), "--json"]).await.expect(0).json();
    assert_eq!(published, json!({ "events": 3, "deliveries": 1 }));
    let headers = [
        ("ce-specversion", "1.0"),
        ("ce-id", "3"),
        ("ce-source", "caf%C3%A9"),
        ("ce-type", PLACED),
    ];
    let binary = headers
        .into_iter()
        .fold(shop.request("POST", "/v1/events"), |it, (name, value)| it.header(name, value));
    Reply::to(binary.json(&json!({ "order": "3", "card": "4242-secret" }))).await.expect(202);
    office.caller("other-ops").post("/v1/events", &event(PLACED, "4")).await.expect(202);

    let shown = |id: &str, source: &str| {
        with(event(PLACED, id), json!({ "source": source, "data": { "order": id } }))
    };
    assert_eq!(inbox(&office, &path).await, [shown("1", "shop"), shown("3", "café")]);
    let later = office
        .caller("helper")
        .cli(&["mandate", "events", id_in(&path), "--after=1", "--wait"])
        .await;
    assert_eq!(later.expect(0).stdout.matches(PLACED).count(), 1);
    office.caller("ops").get(&format!("{path}/events")).await.assert_problem(403, "FORBIDDEN");
    assert!(!office.node.config.store_contents().await.contains("4242-secret"));
}

#[tokio::test]
async fn a_malformed_or_forged_event_is_refused_whole_and_harms_nothing() {
    let office = Office::open(Store::Sqlite).await;
    let (ops, path) = (office.caller("ops"), office.entrust(json!({})).await);
    for (change, named) in [
        (json!({ "specversion": "0.3" }), "specversion"),
        (json!({ "id": 7 }), "id"),
        (json!({ "type": "" }), "type"),
        (json!({ "source": "a\nb" }), "source"),
        (json!({ "time": "noon" }), "time"),
        (json!({ "data": "x".repeat(70_000) }), "an event has at most"),
    ] {
        let refusal = ops
            .post("/v1/events", &json!([event(PLACED, "1"), with(event(PLACED, "2"), change)]))
            .await;
        refusal.assert_problem(422, "INVALID_EVENT");
        assert!(
            text(&refusal.body["detail"]).starts_with(&format!("[1]: {named}")),
            "{}",
            refusal.text
        );
    }
    let alerts = json!({ "alerts": [{ "status": "smouldering", "labels": {} }] });
    ops.post("/v1/events/alertmanager", &alerts).await.assert_problem(422, "INVALID_EVENT");
    ops.post("/v1/events", &event("dev.onceward.operation.unknown", "1"))
        .await
        .assert_problem(403, "FORBIDDEN");
    office
        .caller("helper")
        .post("/v1/events", &event(PLACED, "1"))
        .await
        .assert_problem(403, "FORBIDDEN");
    assert!(inbox(&office, &path).await.is_empty());
    assert_eq!(ops.post("/v1/events", &event(PLACED, "1")).await.expect(202)["deliveries"], 1);
}

#[tokio::test]
async fn the_ledger_feeds_a_mandate_once_however_many_nodes_follow_it() {
    let office = Office::open(Store::Postgres).await;
    let _second = office.node.config.clone().start().await;
    let deny = async || outcome(&office.caller("third"), payment("a", 1)).await["id"].clone();
    deny().await;
    let data = json!({ "fields": ["/subject"], "retention": "1h" });
    let path =
        office.entrust(json!({ "events": ["dev.onceward.operation.denied"], "data": data })).await;
    let mut denied = Vec::new();
    for count in 1..=2 {
        denied.push(deny().await);
        let events = eventually("it arrives", async || {
            Some(inbox(&office, &path).await).filter(|it| it.len() >= count)
        })
        .await;
        assert_eq!(Vec::from_iter(events.iter().map(|it| it["subject"].clone())), denied);
    }
}

#[tokio::test]
async fn no_alert_is_lost_to_another_alert_publisher_or_mandate() {
    let office = Office::open_with(Store::Sqlite, async |config| {
        config.set(&["tenants", "acme", "identities", "third", "publishes"], json!(["com.*"]))
    })
    .await;
    let ops = office.caller("ops");
    let watch = async |retention: &str| {
        let data = json!({ "fields": ["/data/labels"], "retention": retention });
        office.entrust(json!({ "events": ["io.prometheus.*", PLACED], "data": data })).await
    };
    let alert =
        json!({ "status": "firing", "labels": { "a": "b" }, "startsAt": "2026-01-01T03:00:00Z" });
    let fire = async |alerts: Value| {
        ops.post("/v1/events/alertmanager", &json!({ "alerts": alerts })).await
    };
    let first = watch("1h").await;
    let huge = with(alert.clone(), json!({ "annotations": { "text": "x".repeat(70_000) } }));
    fire(json!([huge, alert])).await.assert_problem(422, "INVALID_EVENT");
    assert_eq!(inbox(&office, &first).await[0]["time"], alert["startsAt"]);
    for publisher in [&office.caller("third"), &ops] {
        assert_eq!(
            publisher.post("/v1/events", &event(PLACED, "1")).await.expect(202)["deliveries"],
            1
        );
    }

    let brief = watch("1ms").await;
    for count in 1..=2 {
        assert_eq!(fire(json!([alert])).await.expect(202)["deliveries"], 1);
        let read =
            async || office.caller("helper").get(&format!("{brief}/events")).await.expect(200);
        eventually("it has left the inbox", async || {
            (read().await["missed"] == count).then_some(())
        })
        .await;
    }
}
