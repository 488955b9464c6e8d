//! The card that callers see. It is made afresh from chosen fields, so that neither the agent's
//! address nor its signature, which covers that address, can slip through.

use axum::{
    Json,
    extract::State,
    http::{HeaderMap, header::HOST, uri::Authority},
};
use onceward_core::{
    Code, Reason,
    agents::{Release, Route},
};
use serde_json::{Map, Value, json};

use crate::{
    extract::{Caller, Names},
    problem::Reply,
    routes::App,
};

const SKILL_DETAILS: [&str; 3] = ["examples", "inputModes", "outputModes"];

pub(super) async fn serve(
    Caller(caller): Caller,
    State(app): State<App>,
    Names((workspace, agent)): Names<(String, String)>,
    headers: HeaderMap,
) -> Reply<Json<Value>> {
    let url = format!("{}/v1/workspaces/{workspace}/agents/{agent}/a2a", origin(&app, &headers)?);
    let Release { listing, hosting, .. } =
        app.agents.resolve(&Route { caller, workspace, agent }).await?;
    let original =
        |pointer: &str| hosting.card.pointer(pointer).filter(|it| it.is_array()).cloned();
    let modes = |pointer| original(pointer).unwrap_or_else(|| json!(["text/plain"]));
    let skills = listing.skills.iter().enumerate().map(|(index, skill)| {
        let details = SKILL_DETAILS
            .map(|key| Some((key.into(), original(&format!("/skills/{index}/{key}"))?)));
        let mut fields = json!(skill).as_object().cloned().unwrap_or_default();
        fields.extend(Map::from_iter(details.into_iter().flatten()));
        fields
    });
    Ok(Json(json!({
        "name": listing.name,
        "description": listing.description,
        "version": listing.version,
        "supportedInterfaces": [{ "url": url, "protocolBinding": "JSONRPC", "protocolVersion": a2a::VERSION }],
        "capabilities": {
            "streaming": true, "pushNotifications": false,
            "extensions": original("/capabilities/extensions").unwrap_or_else(|| json!([])),
        },
        "securitySchemes": { "bearer": { "httpAuthSecurityScheme": { "scheme": "Bearer" } } },
        "securityRequirements": [{ "schemes": { "bearer": { "list": [] } } }],
        "defaultInputModes": modes("/defaultInputModes"),
        "defaultOutputModes": modes("/defaultOutputModes"),
        "skills": Vec::from_iter(skills),
    })))
}

/// Without `publicUrl`, it is where the caller says that it has found us.
fn origin(app: &App, headers: &HeaderMap) -> Result<String, Reason> {
    if let Some(url) = &app.agents.public_url {
        return Ok(url.clone());
    }
    let host = headers.get(HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let host =
        host.ok_or_else(|| Code::InvalidRequest.because("the request has no Host header"))?;
    let is_secure = app.has_tls || headers.get("x-forwarded-proto").is_some_and(|it| it == "https");
    Ok(format!("{}://{host}", if is_secure { "https" } else { "http" }))
}
