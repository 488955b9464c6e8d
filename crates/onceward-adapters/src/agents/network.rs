//! Which addresses an agent may have.

use std::{
    net::{IpAddr, SocketAddr},
    sync::Arc,
};

use ipnet::IpNet;
use onceward_core::{Code, Reason};
use onceward_sandbox::permits::is_public;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::{Host, Url};

/// The public internet, and the networks that the operator lists.
#[derive(Clone)]
pub(super) struct Networks(pub(super) Arc<[IpNet]>);

impl Networks {
    fn check(&self, address: IpAddr) -> Result<(), Reason> {
        if is_public(address) || self.0.iter().any(|net| net.contains(&address.to_canonical())) {
            return Ok(());
        }
        // The address goes unnamed, since a caller may not know where the agent runs.
        Err(Code::AddressRefused
            .because("the agent's address is neither public nor in router.allowNetworks"))
    }

    /// An address that is written out never reaches the resolver, so it is judged here.
    pub(super) fn check_url(&self, url: &str) -> Result<Url, Reason> {
        let url = Url::parse(url).map_err(|why| Code::AddressRefused.because(why.to_string()))?;
        match url.host() {
            Some(Host::Ipv4(address)) => self.check(address.into())?,
            Some(Host::Ipv6(address)) => self.check(address.into())?,
            Some(Host::Domain(_)) | None => {}
        }
        Ok(url)
    }

    /// One address out of bounds refuses them all.
    fn check_all(&self, addresses: &[SocketAddr]) -> Result<(), Reason> {
        addresses.iter().try_for_each(|address| self.check(address.ip()))
    }
}

/// The connection goes to the very addresses that were judged, so a second lookup cannot move it.
impl Resolve for Networks {
    fn resolve(&self, name: Name) -> Resolving {
        let networks = self.clone();
        Box::pin(async move {
            let addresses = Vec::from_iter(tokio::net::lookup_host((name.as_str(), 0)).await?);
            networks.check_all(&addresses)?;
            Ok(Box::new(addresses.into_iter()) as Addrs)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_public_or_listed_however_it_is_written() {
        let networks = Networks(["10.1.0.0/16".parse().unwrap()].into());
        let is_allowed = |host| networks.check_url(&format!("http://{host}/")).is_ok();
        for host in ["10.1.2.3", "[::ffff:10.1.2.3]", "8.8.8.8", "[2606:4700::1]"] {
            assert!(is_allowed(host), "{host}");
        }
        let loopback =
            ["127.0.0.1", "0x7f.1", "2130706433", "[::1]", "[::ffff:127.0.0.1]", "0.0.0.0"];
        for host in loopback.into_iter().chain(["10.2.0.1", "169.254.169.254", "[fd00::1]"]) {
            assert!(!is_allowed(host), "{host}");
        }
        let mixed = ["8.8.8.8:0", "10.2.0.1:0"].map(|address| address.parse().unwrap());
        assert!(networks.check_all(&mixed[..1]).is_ok() && networks.check_all(&mixed).is_err());
    }
}
