//! The web console: static files, and a session with which they call the same API as everyone else.

mod assets;
mod cookies;
mod session;

use axum::Router;

pub(crate) use self::session::{PROOF, identify};
use crate::routes::App;

pub(crate) fn routes() -> Router<App> {
    assets::routes().merge(session::routes())
}
