//! `/v1/workspaces`, and their installations.

use axum::{
    Json,
    extract::State,
    http::{StatusCode, header::LOCATION},
    response::IntoResponse,
};
use onceward_core::{
    Code, Uuid,
    agents::{
        InstallRequest, Installation, InstallationChange, InstallationStatus, Members, PageFilter,
        StatusChange, UpgradeRequest, Workspace, WorkspaceRequest,
    },
    api::Page,
};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::App;
use crate::{
    extract::{Caller, Filter, Names, Strict},
    problem::Reply,
};

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(create_workspace, list_workspaces))
        .routes(routes!(get_workspace, set_members))
        .routes(routes!(install, list_installations))
        .routes(routes!(get_installation, switch_installation, uninstall))
        .routes(routes!(upgrade_installation))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub(super) struct Within {
    pub(super) workspace: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct Installed {
    workspace: String,
    id: Uuid,
}

/// Create a workspace
#[utoipa::path(
    post, path = "/v1/workspaces", tag = "workspaces", request_body = WorkspaceRequest,
    responses(
        (status = CREATED, body = Workspace, headers(("Location")), description = "The workspace."),
        (status = FORBIDDEN, description = "The caller may not give it that owner."),
        (status = CONFLICT, description = "The id is taken."),
    ),
)]
async fn create_workspace(
    Caller(caller): Caller,
    State(app): State<App>,
    Strict(request): Strict<WorkspaceRequest>,
) -> Reply<impl IntoResponse> {
    let workspace = app.agents.create_workspace(&caller, request).await?;
    Ok((
        StatusCode::CREATED,
        [(LOCATION, format!("/v1/workspaces/{}", workspace.id))],
        Json(workspace),
    ))
}

/// List workspaces
#[utoipa::path(
    get, path = "/v1/workspaces", tag = "workspaces", params(PageFilter),
    responses((status = OK, body = Page<Workspace>, description = "One page, by id.")),
)]
async fn list_workspaces(
    Caller(caller): Caller,
    State(app): State<App>,
    Filter(PageFilter { cursor, limit }): Filter<PageFilter>,
) -> Reply<Json<Page<Workspace>>> {
    Ok(Json(app.agents.workspaces(&caller, cursor, limit).await?))
}

/// Read a workspace
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}", tag = "workspaces", params(Within),
    responses(
        (status = OK, body = Workspace, description = "The workspace."),
        (status = FORBIDDEN, description = "The caller has no part in it."),
    ),
)]
async fn get_workspace(
    Caller(caller): Caller,
    State(app): State<App>,
    Names(Within { workspace }): Names<Within>,
) -> Reply<Json<Workspace>> {
    Ok(Json(app.agents.workspace(&caller, &workspace).await?))
}

/// Replace a workspace's members
#[utoipa::path(
    patch, path = "/v1/workspaces/{workspace}", tag = "workspaces", params(Within),
    request_body = Members,
    responses(
        (status = OK, body = Workspace, description = "The workspace."),
        (status = FORBIDDEN, description = "The caller does not manage it."),
    ),
)]
async fn set_members(
    Caller(caller): Caller,
    State(app): State<App>,
    Names(Within { workspace }): Names<Within>,
    Strict(members): Strict<Members>,
) -> Reply<Json<Workspace>> {
    Ok(Json(app.agents.set_members(&caller, workspace, members).await?))
}

/// Install an exact version of an agent
///
/// A range is resolved once. Each accepted permission becomes a grant.
#[utoipa::path(
    post, path = "/v1/workspaces/{workspace}/installations", tag = "workspaces", params(Within),
    request_body = InstallRequest,
    responses(
        (status = CREATED, body = Installation, headers(("Location")), description = "The installation."),
        (status = FORBIDDEN, description = "The caller may not install, or may not accept that much."),
        (status = CONFLICT, description = "The agent is installed already, or no such version is eligible."),
    ),
)]
async fn install(
    Caller(caller): Caller,
    State(app): State<App>,
    Names(Within { workspace }): Names<Within>,
    Strict(request): Strict<InstallRequest>,
) -> Reply<impl IntoResponse> {
    let new = app
        .agents
        .change_installation(&caller, workspace, InstallationChange::Install(request))
        .await?;
    let location = format!("/v1/workspaces/{}/installations/{}", new.workspace_id, new.id);
    Ok((StatusCode::CREATED, [(LOCATION, location)], Json(new)))
}

/// List a workspace's installations, past and present
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/installations", tag = "workspaces",
    params(Within, PageFilter),
    responses(
        (status = OK, body = Page<Installation>, description = "One page, newest first."),
        (status = FORBIDDEN, description = "The caller has no part in the workspace."),
    ),
)]
async fn list_installations(
    Caller(caller): Caller,
    State(app): State<App>,
    Names(Within { workspace }): Names<Within>,
    Filter(PageFilter { cursor, limit }): Filter<PageFilter>,
) -> Reply<Json<Page<Installation>>> {
    Ok(Json(app.agents.installations(&caller, &workspace, cursor, limit).await?))
}

/// Read an installation
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/installations/{id}", tag = "workspaces", params(Installed),
    responses(
        (status = OK, body = Installation, description = "The installation."),
        (status = FORBIDDEN, description = "The caller has no part in the workspace."),
    ),
)]
async fn get_installation(
    Caller(caller): Caller,
    State(app): State<App>,
    Names(Installed { workspace, id }): Names<Installed>,
) -> Reply<Json<Installation>> {
    Ok(Json(app.agents.installation(&caller, &workspace, id).await?))
}

/// Enable or disable an installation
#[utoipa::path(
    patch, path = "/v1/workspaces/{workspace}/installations/{id}", tag = "workspaces", params(Installed),
    request_body = StatusChange,
    responses(
        (status = OK, body = Installation, description = "The installation."),
        (status = FORBIDDEN, description = "The caller does not manage the workspace."),
        (status = CONFLICT, description = "It has been uninstalled."),
    ),
)]
async fn switch_installation(
    Caller(caller): Caller,
    State(app): State<App>,
    Names(Installed { workspace, id }): Names<Installed>,
    Strict(StatusChange { status }): Strict<StatusChange>,
) -> Reply<Json<Installation>> {
    if status == InstallationStatus::Uninstalled {
        let message = "status: `enabled` or `disabled`; DELETE uninstalls";
        return Err(Code::InvalidRequest.because(message).into());
    }
    let change = InstallationChange::Switch(id, status);
    Ok(Json(app.agents.change_installation(&caller, workspace, change).await?))
}

/// Uninstall an agent, and revoke its grants
#[utoipa::path(
    delete, path = "/v1/workspaces/{workspace}/installations/{id}", tag = "workspaces", params(Installed),
    responses(
        (status = OK, body = Installation, description = "The installation, which stays on record."),
        (status = FORBIDDEN, description = "The caller does not manage the workspace."),
    ),
)]
async fn uninstall(
    Caller(caller): Caller,
    State(app): State<App>,
    Names(Installed { workspace, id }): Names<Installed>,
) -> Reply<Json<Installation>> {
    let change = InstallationChange::Switch(id, InstallationStatus::Uninstalled);
    Ok(Json(app.agents.change_installation(&caller, workspace, change).await?))
}

/// Move an installation to another version, or change what it accepts
#[utoipa::path(
    post, path = "/v1/workspaces/{workspace}/installations/{id}/upgrade", tag = "workspaces",
    params(Installed), request_body = UpgradeRequest,
    responses(
        (status = OK, body = Installation, description = "The installation."),
        (status = FORBIDDEN, description = "The caller may not upgrade, or may not accept that much."),
        (status = CONFLICT, description = "The version asks for more, or is not eligible."),
    ),
)]
async fn upgrade_installation(
    Caller(caller): Caller,
    State(app): State<App>,
    Names(Installed { workspace, id }): Names<Installed>,
    Strict(request): Strict<UpgradeRequest>,
) -> Reply<Json<Installation>> {
    let change = InstallationChange::Upgrade(id, request);
    Ok(Json(app.agents.change_installation(&caller, workspace, change).await?))
}
