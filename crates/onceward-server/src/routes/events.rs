//! `/v1/events`: CloudEvents over HTTP, and Alertmanager's webhook.

use axum::{
    Json,
    body::Body,
    extract::State,
    http::{HeaderMap, StatusCode, header::CONTENT_TYPE},
};
use onceward_core::{
    Code, Reason, json,
    profiles::{CloudEvent, wire::Published},
};
use percent_encoding::percent_decode;
use serde_json::{Map, Value};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::App;
use crate::{
    extract::{self, Caller},
    problem::Reply,
};

/// Alertmanager sends a whole group at once.
const MAX_BODY_BYTES: usize = 2 << 20;

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(publish)).routes(routes!(publish_alerts))
}

/// Publish CloudEvents
///
/// The body is one event or a list. With a `ce-specversion` header, it is the data of one event.
#[utoipa::path(
    post, path = "/v1/events", tag = "mandates",
    request_body = Value,
    responses(
        (status = ACCEPTED, body = Published, description = "Each is with the mandates that subscribe to it."),
        (status = FORBIDDEN, description = "The caller may not publish one of the types."),
    ),
)]
async fn publish(
    Caller(caller): Caller,
    State(app): State<App>,
    headers: HeaderMap,
    body: Body,
) -> Reply<(StatusCode, Json<Published>)> {
    let body = extract::read_up_to(body, MAX_BODY_BYTES).await?;
    let events = match headers.contains_key("ce-specversion") {
        true => vec![CloudEvent::read(from_binary_mode(&headers, &body)?)?],
        false => from_structured_mode(json::parse(&body)?)?,
    };
    Ok((StatusCode::ACCEPTED, Json(app.runtime.publish(&caller, events).await?)))
}

/// Take Alertmanager's webhook
#[utoipa::path(
    post, path = "/v1/events/alertmanager", tag = "mandates",
    request_body = Value,
    responses(
        (status = ACCEPTED, body = Published, description = "Each is with the mandates that subscribe to it."),
        (status = FORBIDDEN, description = "The caller may not publish one of the types."),
    ),
)]
async fn publish_alerts(
    Caller(caller): Caller,
    State(app): State<App>,
    body: Body,
) -> Reply<(StatusCode, Json<Published>)> {
    let webhook = json::parse(&extract::read_up_to(body, MAX_BODY_BYTES).await?)?;
    let alerts = CloudEvent::of_alertmanager(&webhook)?;
    // Alertmanager groups alerts from many rules and cannot mend one, so the sound ones go through.
    let flaw = alerts.iter().find_map(|alert| alert.as_ref().err()).cloned();
    let published = app.runtime.publish(&caller, alerts.into_iter().flatten().collect()).await?;
    let Some(Reason { code, message, .. }) = flaw else {
        return Ok((StatusCode::ACCEPTED, Json(published)));
    };
    Err(code.because(format!("{message}; the {} sound alerts were taken", published.events)).into())
}

fn from_structured_mode(document: Value) -> Result<Vec<CloudEvent>, Reason> {
    let Value::Array(batch) = document else {
        return CloudEvent::read(document).map(|it| vec![it]);
    };
    let read = |(index, event)| {
        CloudEvent::read(event)
            .map_err(|why| why.code.because(format!("[{index}]: {}", why.message)))
    };
    batch.into_iter().enumerate().map(read).collect()
}

fn from_binary_mode(headers: &HeaderMap, body: &[u8]) -> Result<Value, Reason> {
    let no_text = |what: &str| Code::InvalidEvent.because(format!("{what}: expected UTF-8"));
    let mut event = Map::new();
    for (header, value) in headers {
        if let Some(name) = header.as_str().strip_prefix("ce-") {
            let text = percent_decode(value.as_bytes())
                .decode_utf8()
                .map_err(|_| no_text(header.as_str()))?;
            event.insert(name.into(), text.into());
        }
    }
    let media_type = headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let data = match media_type.is_none_or(|it| it.contains("json")) {
        _ if body.is_empty() => Value::Null,
        true => json::parse(body)?,
        false => str::from_utf8(body).map_err(|_| no_text("data"))?.into(),
    };
    event.insert("data".into(), data);
    Ok(event.into())
}
