//! `/v1/grants`.

use axum::{
    Json,
    extract::State,
    http::{StatusCode, header::LOCATION},
    response::IntoResponse,
};
use onceward_core::{
    Uuid,
    api::{GrantFilter, GrantView, Page, Revoked},
    grant::GrantRequest,
};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::App;
use crate::{
    extract::{Caller, Empty, Filter, Id, Names, Strict},
    problem::Reply,
};

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(issue_grant, list_grants))
        .routes(routes!(get_grant))
        .routes(routes!(revoke_grant))
        .routes(routes!(revoke_standing_approval))
}

/// Issue or delegate a grant
#[utoipa::path(
    post, path = "/v1/grants", tag = "grants", request_body = GrantRequest,
    responses(
        (status = CREATED, body = GrantView, headers(("Location")), description = "The grant."),
        (status = FORBIDDEN, description = "The caller may not issue it, or it is wider than its parent."),
        (status = NOT_FOUND, description = "The caller can see no such parent."),
        (status = CONFLICT, description = "The parent has expired or been revoked."),
    ),
)]
async fn issue_grant(
    Caller(caller): Caller,
    State(app): State<App>,
    Strict(request): Strict<GrantRequest>,
) -> Reply<impl IntoResponse> {
    let view = app.runtime.issue_grant(&caller, request).await?;
    Ok((StatusCode::CREATED, [(LOCATION, format!("/v1/grants/{}", view.grant.id))], Json(view)))
}

/// List grants
#[utoipa::path(
    get, path = "/v1/grants", tag = "grants", params(GrantFilter),
    responses((status = OK, body = Page<GrantView>, description = "One page, newest first.")),
)]
async fn list_grants(
    Caller(caller): Caller,
    State(app): State<App>,
    Filter(filter): Filter<GrantFilter>,
) -> Reply<Json<Page<GrantView>>> {
    Ok(Json(app.runtime.grants(&caller, filter).await?))
}

/// Read a grant
#[utoipa::path(
    get, path = "/v1/grants/{id}", tag = "grants", params(Id),
    responses((status = OK, body = GrantView, description = "The grant.")),
)]
async fn get_grant(
    Caller(caller): Caller,
    State(app): State<App>,
    Id(id): Id,
) -> Reply<Json<GrantView>> {
    Ok(Json(app.runtime.grant(&caller, id).await?))
}

/// Revoke a grant and its descendants
///
/// What is already in flight is listed, not recalled.
#[utoipa::path(
    post, path = "/v1/grants/{id}/revoke", tag = "grants", params(Id),
    request_body = Empty,
    responses(
        (status = OK, body = Revoked, description = "The grant, revoked now or earlier."),
        (status = FORBIDDEN, description = "The caller may not revoke it."),
    ),
)]
async fn revoke_grant(
    Caller(caller): Caller,
    State(app): State<App>,
    Id(id): Id,
    _: Empty,
) -> Reply<Json<Revoked>> {
    Ok(Json(app.runtime.revoke_grant(&caller, id).await?))
}

/// Revoke a standing approval
///
/// What it had approved and is not yet claimed goes back to review.
#[utoipa::path(
    post, path = "/v1/grants/{id}/standing-approvals/{approvalId}/revoke", tag = "grants",
    params(("id" = Uuid, Path), ("approvalId" = Uuid, Path)), request_body = Empty,
    responses(
        (status = OK, body = GrantView, description = "The grant, with the approval revoked now or earlier."),
        (status = FORBIDDEN, description = "The caller may not revoke it."),
    ),
)]
async fn revoke_standing_approval(
    Caller(caller): Caller,
    State(app): State<App>,
    Names((grant, id)): Names<(Uuid, Uuid)>,
    _: Empty,
) -> Reply<Json<GrantView>> {
    Ok(Json(app.runtime.revoke_standing_approval(&caller, grant, id).await?))
}
