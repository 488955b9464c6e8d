//! `/v1/agents`: the registry.

use axum::{
    Json,
    extract::State,
    http::{StatusCode, header::LOCATION},
    response::IntoResponse,
};
use onceward_core::{
    agents::{AgentFilter, Listing, PageFilter, Publication, Registration, ReleaseView, Shift},
    api::{Justification, Page},
    rules::Principal,
};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::App;
use crate::{
    extract::{Caller, Filter, Names, Optional, Strict},
    problem::Reply,
};

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(register_agent, search_agents))
        .routes(routes!(list_versions))
        .routes(routes!(get_version))
        .routes(routes!(publish_version))
        .routes(routes!(suspend_version))
        .routes(routes!(resume_version))
        .routes(routes!(revoke_version))
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Path)]
struct Version {
    agent_id: String,
    version: String,
}

impl Version {
    async fn shift(self, app: &App, caller: &Principal, shift: Shift) -> Reply<Json<ReleaseView>> {
        Ok(Json(app.agents.shift(caller, &self.agent_id, &self.version, shift).await?))
    }
}

/// Register a version of an agent, as a draft
///
/// The server reads the A2A card at `url`. Registering a draft's version again replaces the draft.
#[utoipa::path(
    post, path = "/v1/agents", tag = "agents", request_body = Registration,
    responses(
        (status = CREATED, body = ReleaseView, headers(("Location")), description = "The draft."),
        (status = FORBIDDEN, description = "The id belongs to someone else."),
        (status = CONFLICT, description = "The version has been published."),
        (status = BAD_GATEWAY, description = "The card could not be fetched."),
    ),
)]
async fn register_agent(
    Caller(caller): Caller,
    State(app): State<App>,
    Strict(registration): Strict<Registration>,
) -> Reply<impl IntoResponse> {
    let view = app.agents.register(&caller, registration).await?;
    let location =
        format!("/v1/agents/{}/versions/{}", view.listing.agent_id, view.listing.version);
    Ok((StatusCode::CREATED, [(LOCATION, location)], Json(view)))
}

/// Search the published versions
#[utoipa::path(
    get, path = "/v1/agents", tag = "agents", params(AgentFilter),
    responses((status = OK, body = Page<Listing>, description = "One page, by agent.")),
)]
async fn search_agents(
    Caller(caller): Caller,
    State(app): State<App>,
    Filter(filter): Filter<AgentFilter>,
) -> Reply<Json<Page<Listing>>> {
    Ok(Json(app.agents.search(&caller, filter).await?))
}

/// List an agent's versions, whatever their status
#[utoipa::path(
    get, path = "/v1/agents/{agentId}/versions", tag = "agents",
    params(("agentId" = String, Path), PageFilter),
    responses((status = OK, body = Page<ReleaseView>, description = "One page.")),
)]
async fn list_versions(
    Caller(caller): Caller,
    State(app): State<App>,
    Names(agent): Names<String>,
    Filter(PageFilter { cursor, limit }): Filter<PageFilter>,
) -> Reply<Json<Page<ReleaseView>>> {
    Ok(Json(app.agents.versions(&caller, &agent, cursor, limit).await?))
}

/// Read a version
#[utoipa::path(
    get, path = "/v1/agents/{agentId}/versions/{version}", tag = "agents", params(Version),
    responses((status = OK, body = ReleaseView, description = "The version.")),
)]
async fn get_version(
    Caller(caller): Caller,
    State(app): State<App>,
    Names(Version { agent_id, version }): Names<Version>,
) -> Reply<Json<ReleaseView>> {
    Ok(Json(app.agents.release(&caller, &agent_id, &version).await?))
}

/// Publish a draft, which never changes afterwards
///
/// Its endpoint must serve its `challenge`, unless an admin gives an `attestation`.
#[utoipa::path(
    post, path = "/v1/agents/{agentId}/versions/{version}/publish", tag = "agents", params(Version),
    request_body = Publication,
    responses(
        (status = OK, body = ReleaseView, description = "The version, published now or earlier."),
        (status = FORBIDDEN, description = "The caller may not publish it, or may not attest."),
        (status = CONFLICT, description = "The proof failed, or the version is suspended or revoked."),
    ),
)]
async fn publish_version(
    Caller(caller): Caller,
    State(app): State<App>,
    Names(Version { agent_id, version }): Names<Version>,
    Optional(Publication { attestation }): Optional<Publication>,
) -> Reply<Json<ReleaseView>> {
    Ok(Json(app.agents.publish(&caller, &agent_id, &version, attestation).await?))
}

/// Stop a version from being found, installed or called
#[utoipa::path(
    post, path = "/v1/agents/{agentId}/versions/{version}/suspend", tag = "agents", params(Version),
    request_body = Justification,
    responses(
        (status = OK, body = ReleaseView, description = "The version."),
        (status = FORBIDDEN, description = "The caller does not manage the agent."),
        (status = CONFLICT, description = "It is a draft, or revoked."),
    ),
)]
async fn suspend_version(
    Caller(caller): Caller,
    State(app): State<App>,
    Names(version): Names<Version>,
    Strict(Justification { reason }): Strict<Justification>,
) -> Reply<Json<ReleaseView>> {
    version.shift(&app, &caller, Shift::Suspend(reason)).await
}

/// End a suspension
#[utoipa::path(
    post, path = "/v1/agents/{agentId}/versions/{version}/resume", tag = "agents", params(Version),
    request_body = Justification,
    responses(
        (status = OK, body = ReleaseView, description = "The version."),
        (status = FORBIDDEN, description = "The caller may not end this suspension."),
        (status = CONFLICT, description = "It is a draft, or revoked."),
    ),
)]
async fn resume_version(
    Caller(caller): Caller,
    State(app): State<App>,
    Names(version): Names<Version>,
    Strict(Justification { reason }): Strict<Justification>,
) -> Reply<Json<ReleaseView>> {
    version.shift(&app, &caller, Shift::Resume(reason)).await
}

/// Withdraw a version for good
#[utoipa::path(
    post, path = "/v1/agents/{agentId}/versions/{version}/revoke", tag = "agents", params(Version),
    request_body = Justification,
    responses(
        (status = OK, body = ReleaseView, description = "The version, revoked now or earlier."),
        (status = FORBIDDEN, description = "The caller does not manage the agent."),
    ),
)]
async fn revoke_version(
    Caller(caller): Caller,
    State(app): State<App>,
    Names(version): Names<Version>,
    Strict(Justification { reason }): Strict<Justification>,
) -> Reply<Json<ReleaseView>> {
    version.shift(&app, &caller, Shift::Revoke(reason)).await
}
