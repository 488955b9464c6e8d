//! The console's files, which are built into the program.

use axum::{
    Router,
    http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY},
    response::Redirect,
    routing::get,
};

use crate::routes::App;

/// Only our own files run, and no string can become markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

macro_rules! files {
    ($($name:literal,)+) => {
        &[$((concat!("/console/", $name), include_str!(concat!("../../console/", $name)))),+]
    };
}

const PAGE: (&str, &str) = ("/console", include_str!("../../console/index.html"));
const FILES: &[(&str, &str)] = files![
    "api.js",
    "icon.svg",
    "live.js",
    "main.js",
    "operation/authority.js",
    "operation/change.js",
    "operation/diff.js",
    "operation/history.js",
    "operation/review.js",
    "operation/standing.js",
    "operation/ways-out.js",
    "pages/agents.js",
    "pages/evidence.js",
    "pages/freezes.js",
    "pages/grants.js",
    "pages/mandates.js",
    "pages/operation.js",
    "pages/queues.js",
    "pages/sign-in.js",
    "pages/trace.js",
    "pages/workspace.js",
    "routes.js",
    "session.js",
    "shell.js",
    "styles/base.css",
    "styles/figures.css",
    "styles/layout.css",
    "styles/parts.css",
    "ui/budget.js",
    "ui/dialog.js",
    "ui/dom.js",
    "ui/format.js",
    "ui/icons.js",
    "ui/notice.js",
    "ui/parts.js",
    "ui/status.js",
    "ui/visible.js",
];

pub(super) fn routes() -> Router<App> {
    // Relative, as the page's own addresses are, since `publicUrl` may have a path.
    let router = Router::new().route("/console/", get(async || Redirect::to("../console")));
    FILES.iter().chain([&PAGE]).fold(router, |router, &(path, text)| {
        let headers = [
            (CONTENT_TYPE, media_type(path)),
            (CONTENT_SECURITY_POLICY, POLICY),
            (REFERRER_POLICY, "no-referrer"),
        ];
        router.route(path, get((headers, text)))
    })
}

fn media_type(path: &str) -> &'static str {
    match path.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/html; charset=utf-8",
    }
}
