//! What every HTTP client of a run has in common.

use std::error::Error;
use std::iter;
use std::time::Duration;

use reqwest::{Client, ClientBuilder, Response, redirect, retry};

const CONNECT_LIMIT: Duration = Duration::from_secs(30);

/// A client that sends each request at most once, on a connection of its own, and only to the URL
/// that it is given.
pub(crate) fn once_only() -> ClientBuilder {
    Client::builder()
        .retry(retry::never())
        .redirect(redirect::Policy::none())
        .no_proxy()
        .http1_only()
        .pool_max_idle_per_host(0)
        .connect_timeout(CONNECT_LIMIT)
        .user_agent(concat!("onceward/", env!("CARGO_PKG_VERSION")))
}

/// The body, or `None` as soon as it is known to pass `limit` bytes.
pub(crate) async fn read_body(
    mut response: Response,
    limit: usize,
) -> reqwest::Result<Option<Vec<u8>>> {
    if response.content_length().is_some_and(|length| length > limit as u64) {
        return Ok(None);
    }
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > limit {
            return Ok(None);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(Some(body))
}

/// The innermost cause. The outer ones quote the URL, which can hold a secret.
pub(crate) fn root_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = iter::successors(Some(&error as &dyn Error), |&cause| cause.source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}
