//! What a caller reads to learn what it may propose.

use axum::{Json, extract::State};
use onceward_core::api::{Me, Page, TargetFilter, TargetView};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::App;
use crate::{
    extract::{Caller, Filter},
    problem::Reply,
};

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(get_me)).routes(routes!(list_targets))
}

/// Read the caller's identity and grants
#[utoipa::path(
    get, path = "/v1/me", tag = "caller",
    responses((status = OK, body = Me, description = "The caller.")),
)]
async fn get_me(Caller(caller): Caller, State(app): State<App>) -> Reply<Json<Me>> {
    Ok(Json(app.runtime.me(&caller).await?))
}

/// List the targets that the caller's grants reach
#[utoipa::path(
    get, path = "/v1/targets", tag = "caller", params(TargetFilter),
    responses(
        (status = OK, body = Page<TargetView>, description = "One page, each target freshly read."),
    ),
)]
async fn list_targets(
    Caller(caller): Caller,
    State(app): State<App>,
    Filter(filter): Filter<TargetFilter>,
) -> Reply<Json<Page<TargetView>>> {
    Ok(Json(app.runtime.targets(&caller, filter).await?))
}
