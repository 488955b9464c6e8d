//! Events, in the JSON form of CloudEvents 1.0, from their three sources.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use utoipa::ToSchema;

use crate::{
    Code, Digest, Reason, Time,
    ledger::Event,
    rules::{Principal, Role, Tenant},
};

/// Only the ledger has types that start with this.
const OWN: &str = "dev.onceward.";
const ALERT: &str = "io.prometheus.alertmanager.";
const MAX_ATTRIBUTE_BYTES: usize = 255;
const MAX_EVENT_BYTES: usize = 64 * 1024;
const MAX_TYPES: usize = 64;

/// Each is a whole type, or its start and `*`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, ToSchema)]
#[serde(try_from = "Vec<String>")]
pub struct EventTypes(Vec<String>);

impl TryFrom<Vec<String>> for EventTypes {
    type Error = &'static str;

    fn try_from(types: Vec<String>) -> Result<Self, Self::Error> {
        let is_pattern = |text: &String| {
            let stem = text.strip_suffix('*').unwrap_or(text);
            is_attribute(stem) && !stem.contains('*')
        };
        let is_valid = types.len() <= MAX_TYPES && types.iter().all(is_pattern);
        is_valid
            .then_some(Self(types))
            .ok_or("expected at most 64 event types, each whole or ending in `*` after its start")
    }
}

impl EventTypes {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn include(&self, kind: &str) -> bool {
        self.0
            .iter()
            .any(|one| one.strip_suffix('*').map_or(one == kind, |start| kind.starts_with(start)))
    }

    pub fn reach_the_ledger(&self) -> bool {
        self.include(OWN) || self.0.iter().any(|one| one.starts_with(OWN))
    }

    pub fn iter(&self) -> impl Iterator<Item = &String> {
        self.0.iter()
    }
}

#[derive(Clone, Debug)]
pub struct CloudEvent {
    pub kind: String,
    /// Tells a repeat from another event.
    pub(super) identity: Digest,
    whole: Value,
}

impl CloudEvent {
    pub fn read(whole: Value) -> Result<Self, Reason> {
        let flawed = |why: String| Code::InvalidEvent.because(why);
        if whole.get("specversion").is_none_or(|version| version != "1.0") {
            return Err(flawed("specversion: an event is an object that has \"1.0\" here".into()));
        }
        let [id, source, kind] = ["id", "source", "type"].map(|name| {
            let text = whole.get(name).and_then(Value::as_str).filter(|text| is_attribute(text));
            text.ok_or_else(|| {
                flawed(format!("{name}: expected text of 1 to {MAX_ATTRIBUTE_BYTES} bytes"))
            })
        });
        let (identity, kind) = (Digest::of("onceward/event-id/v1", &[source?, id?]), kind?.into());
        let is_time = |time: &Value| time.is_null() || Time::deserialize(time).is_ok();
        if !whole.get("time").is_none_or(is_time) {
            return Err(flawed("time: expected an RFC 3339 time".into()));
        } else if whole.to_string().len() > MAX_EVENT_BYTES {
            return Err(flawed(format!("an event has at most {MAX_EVENT_BYTES} bytes")));
        }
        Ok(Self { kind, identity, whole })
    }

    /// An event or a flaw for each alert. Alertmanager repeats one that goes on firing, under one id.
    pub fn of_alertmanager(webhook: &Value) -> Result<Vec<Result<Self, Reason>>, Reason> {
        let alerts = webhook.get("alerts").and_then(Value::as_array);
        let alerts = alerts.ok_or_else(|| Code::InvalidEvent.because("alerts: expected a list"))?;
        let event = |(index, alert): (usize, &Value)| {
            let flawed = |why: &str| Code::InvalidEvent.because(format!("alerts[{index}]: {why}"));
            let status = alert.get("status").and_then(Value::as_str);
            let status = status.filter(|it| ["firing", "resolved"].contains(it));
            let status = status.ok_or_else(|| flawed("status is `firing` or `resolved`"))?;
            let labels = alert
                .get("labels")
                .filter(|it| it.is_object())
                .ok_or_else(|| flawed("it has no labels"))?;
            let id =
                Digest::of("onceward/alert/v1", &json!([labels, alert.get("startsAt"), status]));
            let time = alert.get(if status == "firing" { "startsAt" } else { "endsAt" });
            Self::read(json!({
                "specversion": "1.0", "id": id, "source": "alertmanager",
                "type": format!("{ALERT}{status}"), "time": time, "data": alert,
            }))
            .map_err(|why| flawed(&why.message))
        };
        Ok(alerts.iter().enumerate().map(event).collect())
    }

    pub(super) fn is_alert(&self) -> bool {
        self.kind.starts_with(ALERT)
    }

    /// `None` unless it is an operation's. Other subjects include mandates, whose feeds would feed
    /// themselves.
    pub(crate) fn of_ledger(event: &Event) -> Option<Self> {
        let mut data = event.data.as_object().filter(|data| data.contains_key("state"))?.clone();
        data.extend([("operationId".into(), json!(event.subject)), ("by".into(), json!(event.by))]);
        let kind = format!("{OWN}operation.{}", event.kind);
        let whole = json!({
            "specversion": "1.0", "id": event.hash, "source": "onceward", "type": kind,
            "time": event.at, "subject": event.subject, "data": data,
        });
        Some(Self { kind, identity: event.hash, whole })
    }

    pub fn check_publisher(&self, caller: &Principal, tenant: &Tenant) -> Result<(), Reason> {
        let is_listed =
            tenant.identity(&caller.name).is_some_and(|it| it.publishes.include(&self.kind));
        let why = if self.kind.starts_with(OWN) {
            "only the ledger has events of that type"
        } else if is_listed || tenant.has_role(&caller.name, Role::Admin) {
            return Ok(());
        } else {
            "that type is not in your `publishes`"
        };
        Err(Code::Forbidden.because(format!("{}: {why}", self.kind)))
    }

    /// The attributes that every event has, and what `pointers` lead to. A pointer passes only
    /// through objects.
    pub(super) fn showing(&self, pointers: &[String]) -> Value {
        let mut shown = Map::new();
        let always = ["/specversion", "/id", "/source", "/type", "/time"];
        for pointer in always.into_iter().chain(pointers.iter().map(String::as_str)) {
            let keys = Vec::from_iter(
                pointer.split('/').skip(1).map(|key| key.replace("~1", "/").replace("~0", "~")),
            );
            if let Some(value) = keys.iter().try_fold(&self.whole, |outer, key| outer.get(key)) {
                insert(&mut shown, &keys, value);
            }
        }
        shown.into()
    }
}

fn insert(object: &mut Map<String, Value>, keys: &[String], value: &Value) {
    match keys {
        [] => {}
        [key] => _ = object.insert(key.clone(), value.clone()),
        [key, rest @ ..] => {
            if let Value::Object(inner) = object.entry(key).or_insert_with(|| json!({})) {
                insert(inner, rest, value);
            }
        }
    }
}

fn is_attribute(text: &str) -> bool {
    (1..=MAX_ATTRIBUTE_BYTES).contains(&text.len()) && !text.contains(char::is_control)
}
