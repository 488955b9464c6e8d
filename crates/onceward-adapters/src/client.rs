//! The HTTP client for requests that may change something. **Recovery only reads**: no library
//! retries or follows a redirect for us.

use std::{error::Error, iter, path::Path, time::Duration};

use onceward_core::{Code, Reason};
use reqwest::{Certificate, Client, ClientBuilder, RequestBuilder, Url, redirect, retry};
use url::Host;

/// Shorter than servers keep theirs: a request that meets a closing connection is UNKNOWN.
const IDLE_LIMIT: Duration = Duration::from_secs(1);

/// A client that transmits each request at most once, and only to the URL that it is given.
///
/// With `ca_file` it trusts only the authorities in it. Connecting may take half of `timeout`, so
/// that a host which never answers is known not to have been sent anything.
pub(crate) fn once_only(ca_file: Option<&Path>, timeout: Duration) -> Result<Client, String> {
    once_only_builder(ca_file, timeout)?.build().map_err(|error| root_cause(&error))
}

pub(crate) fn once_only_builder(
    ca_file: Option<&Path>,
    timeout: Duration,
) -> Result<ClientBuilder, String> {
    let client = builder(ca_file)?.retry(retry::never()).no_proxy().http1_only();
    Ok(client.pool_idle_timeout(IDLE_LIMIT).connect_timeout(timeout / 2))
}

/// For what changes no target and may be sent twice. It goes through the host's proxy, if `url` is
/// on another host.
pub(crate) fn outbound(
    url: &Url,
    ca_file: Option<&Path>,
    timeout: Duration,
) -> Result<Client, String> {
    let client = builder(ca_file)?.timeout(timeout);
    let is_local = url.host().is_some_and(|host| match host {
        Host::Domain(name) => name == "localhost",
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    });
    if is_local { client.no_proxy() } else { client }.build().map_err(|error| root_cause(&error))
}

/// Succeeds if the receiver answers with 2xx. The error does not quote the URL.
pub(crate) async fn hand_over(request: RequestBuilder) -> Result<(), String> {
    match request.send().await.map_err(|error| root_cause(&error.without_url()))?.status() {
        status if status.is_success() => Ok(()),
        status => Err(format!("the receiver answered {status}")),
    }
}

fn builder(ca_file: Option<&Path>) -> Result<ClientBuilder, String> {
    let mut client = Client::builder()
        .redirect(redirect::Policy::none())
        .user_agent(concat!("onceward/", env!("CARGO_PKG_VERSION")));
    if let Some(path) = ca_file {
        let pem = std::fs::read(path).map_err(|error| format!("{}: {error}", path.display()))?;
        let roots = Certificate::from_pem_bundle(&pem).ok().filter(|roots| !roots.is_empty());
        let roots = roots.ok_or_else(|| format!("{} has no PEM certificate", path.display()))?;
        client = client.tls_certs_only(roots);
    }
    Ok(client)
}

/// What a failed exchange shows. It is `NOT_SENT` only if no byte of the request was written.
pub(crate) fn failure(error: &reqwest::Error) -> Reason {
    let cause = root_cause(error);
    let mut protocol_errors = causes(error).filter_map(|cause| cause.downcast_ref());
    if error.is_connect() || error.is_builder() {
        Code::NotSent.because(format!("no connection could be made: {cause}"))
    } else if protocol_errors.any(hyper::Error::is_parse) {
        Code::ReplyMalformed.because(format!("the reply is not HTTP: {cause}"))
    } else {
        Code::ReplyLost.because(format!("the connection ended before the whole reply: {cause}"))
    }
}

pub(crate) fn causes(error: &reqwest::Error) -> impl Iterator<Item = &(dyn Error + 'static)> {
    iter::successors(error.source(), |&cause| cause.source())
}

pub(crate) fn root_cause(error: &reqwest::Error) -> String {
    causes(error).last().map_or_else(|| error.to_string(), ToString::to_string)
}
