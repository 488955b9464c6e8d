//! `/v1/ledger`.

use axum::{Json, extract::State};
use onceward_core::api::{LedgerFilter, Page};
use onceward_evidence::log::{LogEntry, LogHead};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::App;
use crate::{
    extract::{Caller, Filter},
    problem::Reply,
};

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(get_checkpoint)).routes(routes!(list_entries))
}

/// Take a signed checkpoint of the tenant's log
///
/// It covers every event stored before the request, unless the reply has `halted`.
#[utoipa::path(
    get, path = "/v1/ledger/checkpoint", tag = "ledger",
    responses(
        (status = OK, body = LogHead, description = "Where the log ends."),
        (status = FORBIDDEN, description = "The caller does not oversee the tenant."),
        (status = INTERNAL_SERVER_ERROR, description = "The log's stored checkpoint is gone."),
    ),
)]
async fn get_checkpoint(Caller(caller): Caller, State(app): State<App>) -> Reply<Json<LogHead>> {
    Ok(Json(app.runtime.log_head(&caller).await?))
}

/// List the entries of the tenant's log
#[utoipa::path(
    get, path = "/v1/ledger/entries", tag = "ledger", params(LedgerFilter),
    responses(
        (status = OK, body = Page<LogEntry>, description = "One page, oldest first."),
        (status = FORBIDDEN, description = "The caller does not oversee the tenant."),
    ),
)]
async fn list_entries(
    Caller(caller): Caller,
    State(app): State<App>,
    Filter(filter): Filter<LedgerFilter>,
) -> Reply<Json<Page<LogEntry>>> {
    Ok(Json(app.runtime.log_entries(&caller, filter).await?))
}
