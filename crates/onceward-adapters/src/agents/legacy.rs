//! A2A 0.3, translated to and from the JSON of 1.0. Whatever is not recognised is left as it is,
//! for the 1.0 types to refuse.

use serde_json::{Map, Value, json};

type Object = Map<String, Value>;

/// The fields of a file, as 1.0 has them in a part and as 0.3 has them in the part's `file`.
const FILE_FIELDS: [(&str, &str); 4] =
    [("raw", "bytes"), ("url", "uri"), ("mediaType", "mimeType"), ("filename", "name")];

/// Turns the parameters of `SendMessage` into those of `message/send`.
pub(super) fn downgrade(params: &mut Value) {
    let Some(params) = params.as_object_mut() else { return };
    params.remove("tenant");
    if let Some(Value::Object(configuration)) = params.get_mut("configuration") {
        configuration.remove("returnImmediately");
        configuration.insert("blocking".into(), true.into());
    }
    if let Some(Value::Object(message)) = params.get_mut("message") {
        message.extend([("kind".into(), "message".into()), ("role".into(), "user".into())]);
        each(message, "parts", downgrade_part);
    }
}

fn downgrade_part(part: &mut Object) {
    let kind = ["text", "data"].into_iter().find(|kind| part.contains_key(*kind)).unwrap_or("file");
    let file =
        FILE_FIELDS.into_iter().filter_map(|(new, old)| Some((old.into(), part.remove(new)?)));
    let file = Object::from_iter(file);
    if kind == "file" {
        part.insert("file".into(), file.into());
    }
    // 0.3 takes only an object for data.
    if let Some(data) = part.get_mut("data").filter(|data| !data.is_object()) {
        *data = json!({ "value": data });
    }
    part.insert("kind".into(), kind.into());
}

/// Turns a result, which names its own `kind`, into a 1.0 `StreamResponse`.
pub(super) fn upgrade(result: Value) -> Value {
    let Value::Object(mut event) = result else { return result };
    let key = match event.get("kind").and_then(Value::as_str) {
        Some("message") => "message",
        Some("task") => "task",
        Some("status-update") => "statusUpdate",
        Some("artifact-update") => "artifactUpdate",
        _ => return event.into(),
    };
    upgrade_content(&mut event);
    for holder in ["history", "artifacts", "artifact"] {
        each(&mut event, holder, upgrade_content);
    }
    each(&mut event, "status", upgrade_status);
    json!({ key: event })
}

fn upgrade_status(status: &mut Object) {
    each(status, "message", upgrade_content);
    if let Some(Value::String(state)) = status.get_mut("state") {
        let name = state.replace("unknown", "unspecified").replace('-', "_");
        *state = format!("TASK_STATE_{}", name.to_uppercase());
    }
    // 0.3 allows a time without a zone, which means nothing here.
    let is_instant =
        |time: &Value| time.as_str().is_some_and(|it| it.parse::<jiff::Timestamp>().is_ok());
    status.retain(|key, value| key != "timestamp" || is_instant(value));
}

/// For a message or an artifact.
fn upgrade_content(content: &mut Object) {
    if let Some(Value::String(role)) = content.get_mut("role") {
        *role = format!("ROLE_{}", role.to_uppercase());
    }
    each(content, "parts", |part| {
        if let Some(Value::Object(mut file)) = part.remove("file") {
            part.extend(
                FILE_FIELDS
                    .into_iter()
                    .filter_map(|(new, old)| Some((new.into(), file.remove(old)?))),
            );
        }
    });
}

/// Changes the object under `key`, or each in the list there.
fn each(holder: &mut Object, key: &str, change: fn(&mut Object)) {
    match holder.get_mut(key) {
        Some(Value::Object(one)) => change(one),
        Some(Value::Array(many)) => {
            many.iter_mut().filter_map(Value::as_object_mut).for_each(change)
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use a2a::StreamResponse;

    use super::*;

    #[test]
    fn every_kind_of_part_survives_the_way_there_and_back() {
        let parts = json!([
            { "text": "hi", "metadata": { "role": "user" } },
            { "data": { "kind": "file", "parts": [{ "file": { "name": "x" } }] } },
            { "raw": "aGk=", "filename": "a.txt", "mediaType": "text/plain" },
            { "url": "https://example.com/a" },
        ]);
        let message = json!({ "messageId": "m", "role": "ROLE_USER", "parts": parts });
        let mut params = json!({ "message": message });
        downgrade(&mut params);
        let file = json!({ "bytes": "aGk=", "mimeType": "text/plain", "name": "a.txt" });
        assert_eq!(params["message"]["parts"][2], json!({ "kind": "file", "file": file }));

        let status = json!({ "state": "input-required", "message": params["message"], "timestamp": "2026-01-01T00:00:00" });
        let old = json!({ "kind": "task", "id": "t", "contextId": "c", "status": status });
        let task: StreamResponse = serde_json::from_value(upgrade(old)).unwrap();
        let status = json!({ "state": "TASK_STATE_INPUT_REQUIRED", "message": message });
        assert_eq!(
            json!(task),
            json!({ "task": { "id": "t", "contextId": "c", "status": status } })
        );
    }
}
