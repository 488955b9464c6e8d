//! The sandbox's network is loopback alone. The only ways out are sockets that listen inside it
//! and that the parent accepts on.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use super::step::Step;
use crate::Boundary;
use crate::os::Endpoint;
use crate::permits::Host;

const PROXY_PORT: u16 = 3128;
const PROXY_VARIABLES: [&str; 4] = ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"];
const RIVAL_VARIABLES: [&str; 2] = ["all_proxy", "ALL_PROXY"];
const BYPASS_VARIABLES: [&str; 2] = ["no_proxy", "NO_PROXY"];
const LOOPBACK: &str = "localhost,127.0.0.1,::1";

/// The proxy's listener comes first, and then the runtime's if there is one.
pub(super) fn open(
    boundary: &Boundary,
    runtime: Option<&Endpoint>,
    steps: &mut Vec<Step>,
    env: &mut BTreeMap<String, OsString>,
) {
    let is_taken = runtime.is_some_and(|runtime| runtime.port == PROXY_PORT);
    let proxy = SocketAddr::from((Ipv4Addr::LOCALHOST, PROXY_PORT + u16::from(is_taken)));
    steps.push(Step::Listen(proxy));
    env.retain(|name, _| !RIVAL_VARIABLES.contains(&name.as_str()));
    env.extend(PROXY_VARIABLES.map(|name| (name.into(), format!("http://{proxy}").into())));
    // Unless the host's loopback is granted, these names can only mean the sandbox's own.
    if !boundary.has_loopback() && !BYPASS_VARIABLES.iter().any(|name| env.contains_key(*name)) {
        env.extend(BYPASS_VARIABLES.map(|name| (name.into(), LOOPBACK.into())));
    }
    // Node's own `fetch` heeds the others only when told to.
    env.insert("NODE_USE_ENV_PROXY".into(), "1".into());

    let Some(Endpoint { host, port }) = runtime else { return };
    let address = match host {
        Host::Address(address) => address.to_canonical(),
        Host::Name(_) => IpAddr::from(Ipv4Addr::LOCALHOST),
    };
    if !address.is_loopback() && !address.is_unspecified() {
        steps.push(Step::Address(address));
    }
    steps.push(Step::Listen(SocketAddr::new(address, *port)));
}

/// The name that must lead to 127.0.0.1 inside.
pub(super) fn alias(runtime: Option<&Endpoint>) -> Option<&str> {
    match &runtime?.host {
        Host::Name(name) => Some(name),
        Host::Address(_) => None,
    }
}
