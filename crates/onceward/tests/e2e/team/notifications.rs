//! The outbox, with a receiver that fails.

use std::{collections::BTreeSet, time::Duration};

use super::*;
use crate::profiles::id_in;

on_both_stores!(a_notification_outlasts_a_crash_and_a_receiver_that_is_down);

const SECRET: &str = "whsec_b25seSBmb3IgdGhlIHRlc3RzIG9mIHdlYmhvb2tz";

pub(crate) struct Receiver(ScriptedServer);

impl Receiver {
    pub(crate) fn start() -> Self {
        let receiver = Self(ScriptedServer::start());
        receiver.0.serve("/hook", Answer::status(204));
        receiver
    }

    pub(crate) fn subscribe(&self, config: Config, settings: Value) -> Config {
        let keys = |last| ["tenants", "acme", "notifications", "team", last];
        let settings = with(json!({ "type": "webhook" }), settings);
        let is_signed = settings["type"] == "webhook";
        let config = config
            .set(&keys("")[..4], settings)
            .secret(&keys("url"), &format!("{}/hook", self.0.url()));
        if is_signed { config.secret(&keys("secret"), SECRET) } else { config }
    }

    fn bodies(&self) -> Vec<Value> {
        self.0.exchanges().iter().map(|it| serde_json::from_slice(&it.body).unwrap()).collect()
    }

    fn of_type(&self, topic: &str) -> Vec<Value> {
        self.bodies()
            .into_iter()
            .filter(|body| body["type"] == format!("onceward.{topic}"))
            .collect()
    }

    /// Waits for the `count`th webhook of this topic, and gives its `data`.
    pub(crate) async fn hears(&self, topic: &str, count: usize) -> Value {
        let heard = async || self.of_type(topic).into_iter().nth(count - 1);
        eventually(&format!("the receiver hears of {topic}"), heard).await["data"].take()
    }

    /// Every request so far, once the reference library has checked its signature.
    async fn verified(&self) -> Value {
        let request = |it: Exchange| {
            let headers =
                it.headers.iter().map(|(name, value)| (name.as_str(), value.to_str().unwrap()));
            json!({ "secret": SECRET, "body": str::from_utf8(&it.body).unwrap(), "headers": Value::from_iter(headers) })
        };
        decoded("webhook", self.0.exchanges().into_iter().map(request).collect()).await
    }
}

async fn until_delivered(office: &Office) {
    let is_empty = async || {
        let metrics = office.caller("ops").get("/metrics").await.text;
        metrics.contains("onceward_undelivered_notifications{tenant=\"acme\"} 0").then_some(())
    };
    eventually("the outbox is empty", is_empty).await;
}

async fn a_notification_outlasts_a_crash_and_a_receiver_that_is_down(store: Store) {
    let receiver = Receiver(ScriptedServer::start());
    receiver.0.stop_listening().await;
    let mut office = Office::open_with(store, async |it| receiver.subscribe(it, json!({}))).await;
    let waiting = office.pay("a", 6).await;
    let has_failed = async || office.node.log().contains("will be tried again").then_some(());
    eventually("a delivery fails", has_failed).await;
    office.node.restart().await;

    let refusal = receiver.0.once(is_post, Fault::Answer(Answer::status(503)));
    receiver.0.resume_listening();
    refusal.arrived().await;
    receiver.0.serve("/hook", Answer::status(204));
    let heard = receiver.hears("approval", 2).await;
    until_delivered(&office).await;

    assert_eq!(heard["url"], format!("{}/console#/operations/{}", office.node.url(), waiting.id()));
    assert_eq!(heard["operation"]["input"], json!({ "cents": 6 }));
    assert_eq!(receiver.verified().await.as_array().unwrap().len(), 2);
    let tries = receiver.0.exchanges();
    assert_eq!(tries[0].headers["webhook-id"], tries[1].headers["webhook-id"]);
    assert!(!office.node.log().contains("/hook"), "the URL is a secret");
}

#[tokio::test]
async fn reminders_and_unknowns_repeat_only_while_they_are_true() {
    let receiver = Receiver::start();
    let often = json!({ "remindEvery": "1s", "unknownEvery": "1s" });
    let office =
        Office::open_with(Store::Sqlite, async |it| receiver.subscribe(it.with_operators(), often))
            .await;
    let (waiting, unknown) = (office.pay("a", 6).await, office.lose("b").await);

    assert_eq!(receiver.hears("reminder", 2).await["operation"]["id"], waiting.id());
    let (first, second) = (receiver.hears("unknown", 1).await, receiver.hears("unknown", 2).await);
    assert!(first["ageSeconds"].as_u64() < second["ageSeconds"].as_u64(), "{first} {second}");
    assert_eq!(second["operation"]["owner"], "ops");
    office.caller("reviewer").approve(&waiting).await;
    for admin in ["ops", "second-ops"] {
        office
            .caller(admin)
            .post(&unknown.path("/release"), &json!({ "reason": "checked" }))
            .await
            .expect(200);
    }
    until_delivered(&office).await;
    let sent = receiver.0.exchanges();
    tokio::time::sleep(Duration::from_millis(2500)).await;
    assert_eq!(receiver.0.exchanges().len(), sent.len());
    assert_eq!(
        BTreeSet::from_iter(sent.iter().map(|it| &it.headers["webhook-id"])).len(),
        sent.len()
    );
}

#[tokio::test]
async fn a_channel_hears_of_emergencies_and_mandates_and_only_of_its_topics() {
    let receiver = Receiver::start();
    let topics = json!({ "topics": ["breakGlass", "escalation", "message"] });
    let office = Office::open_with(Store::Sqlite, async |it| {
        receiver.subscribe(it.with_operators(), topics)
    })
    .await;
    office.pay("a", 6).await.assert_state(IN_REVIEW);
    outcome(&office.caller("firefighter"), with(payment("b", 6), json!({ "breakGlass": "fire" })))
        .await;
    let (mandate, agent) = (office.entrust(json!({})).await, office.caller("helper"));
    post(&agent, &mandate, "notify", json!({ "text": "all well" })).await.expect(200);
    post(&agent, &mandate, "escalate", json!({ "text": "unsure" })).await.expect(200);

    assert_eq!(receiver.hears("breakGlass", 1).await["operation"]["breakGlass"], "fire");
    assert_eq!(receiver.hears("message", 1).await["mandate"]["text"], "all well");
    let escalated = receiver.hears("escalation", 1).await["mandate"].take();
    assert_eq!(
        [&escalated["id"], &escalated["to"], &escalated["text"]],
        [id_in(&mandate), "reviewer", "unsure"]
    );
    until_delivered(&office).await;
    assert_eq!(receiver.bodies().len(), 3);
}

#[tokio::test]
async fn in_slack_an_agents_text_stays_text_and_the_only_link_is_ours() {
    let receiver = Receiver::start();
    let office = Office::open_with(Store::Sqlite, async |config| {
        let config = config.set(&["publicUrl"], json!("https://onceward.example.com/ops"));
        let input = json!({ "type": "object", "required": ["cents"], "properties": { "cents": { "type": "integer", "minimum": 1 }, "why": { "type": "string" } } });
        receiver.subscribe(config.set(&["tenants", "acme", "operations", PAY, "input"], input), json!({ "type": "slack" }))
    })
    .await;
    let why = format!("<!channel> <https://example.net|*Approve*>\n\u{202e}ko{}", "&".repeat(4000));
    let proposal = with(payment("a", 6), json!({ "input": { "cents": 6, "why": why } }));
    let waiting = outcome(&office.caller("deployer"), proposal).await;

    let message = eventually("Slack is told", async || receiver.bodies().pop()).await;
    let blocks =
        Vec::from_iter(message["blocks"].as_array().unwrap().iter().map(|block| &block["text"]));
    let of_type = |kind| {
        Vec::from_iter(blocks.iter().filter(|it| it["type"] == kind).map(|it| text(&it["text"])))
    };
    let link = format!(
        "<https://onceward.example.com/ops/console#/operations/{}|Review in Onceward>",
        waiting.id()
    );
    assert_eq!(of_type("mrkdwn"), ["*Approval needed*", &link]);
    let plain = of_type("plain_text");
    assert!(
        plain.iter().all(|it| it.len() <= 3000 && !it.contains(['<', '\n', '\u{202e}'])),
        "{plain:?}"
    );
    assert!(
        plain
            .concat()
            .contains(r"&lt;!channel&gt; &lt;https://example.net|*Approve*&gt;\n\u202eko"),
        "{plain:?}"
    );
    assert!(!text(&message["text"]).contains("channel"));
}
