//! Hosts, and the entries of `net.http`.

use std::fmt;
use std::net::{IpAddr, Ipv6Addr};
use std::str::FromStr;

use url::Url;

use super::floor::{is_public, is_public_name};
use super::{EntryError, Permits, check_entry};
use crate::verdict::{Plane, Rule, Verdict};

/// A host in the one form in which hosts are compared.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Host {
    /// Lowercase punycode, with no trailing dot.
    Name(String),
    Address(IpAddr),
}

impl Host {
    /// The host of an HTTP or HTTPS URL.
    pub fn of(url: &Url) -> Option<Self> {
        matches!(url.scheme(), "http" | "https").then(|| url.host_str()?.parse().ok())?
    }

    pub fn is_loopback(&self) -> bool {
        match self {
            Self::Name(name) => name == "localhost",
            Self::Address(address) => address.is_loopback(),
        }
    }

    /// Whether it is above the floor. A name can still resolve to an address that is not.
    pub fn is_public(&self) -> bool {
        match self {
            Self::Name(name) => is_public_name(name),
            Self::Address(address) => is_public(*address),
        }
    }
}

/// Reads a host as a URL parser does, so `0x7f.1` is 127.0.0.1. IPv6 may come without brackets.
impl FromStr for Host {
    type Err = EntryError;

    fn from_str(host: &str) -> Result<Self, EntryError> {
        if let Ok(address) = host.parse::<Ipv6Addr>() {
            return Ok(Self::Address(address.into()));
        }
        match url::Host::parse(host).map_err(|_| EntryError::NotAHost)? {
            url::Host::Ipv4(address) => Ok(Self::Address(address.into())),
            url::Host::Ipv6(address) => Ok(Self::Address(address.into())),
            url::Host::Domain(name) => {
                let name = name.strip_suffix('.').unwrap_or(&name);
                // `localhost..` and `127.0.0.1..` are not names, though some resolvers take them.
                if name.split('.').any(str::is_empty) {
                    return Err(EntryError::NotAHost);
                }
                Ok(Self::Name(name.to_owned()))
            }
        }
    }
}

/// IPv6 has no brackets.
impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => name.fmt(f),
            Self::Address(address) => address.fmt(f),
        }
    }
}

/// An entry of `net.http`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum HostGrant {
    /// A lone `*`.
    AnyPublic,
    Exactly(Host),
}

impl HostGrant {
    pub fn admits(&self, host: &Host) -> bool {
        match self {
            Self::AnyPublic => host.is_public(),
            Self::Exactly(granted) => granted == host && (host.is_public() || host.is_loopback()),
        }
    }
}

impl FromStr for HostGrant {
    type Err = EntryError;

    fn from_str(entry: &str) -> Result<Self, EntryError> {
        check_entry(entry)?;
        if entry.contains('*') {
            return if entry == "*" { Ok(Self::AnyPublic) } else { Err(EntryError::WildcardHost) };
        }
        let host: Host = entry.parse()?;
        // A reviewer must be able to see that an entry is loopback, which `2130706433` hides.
        let plainly = entry.trim_matches(['[', ']']).trim_end_matches('.');
        if host.is_public() || host.is_loopback() && plainly.eq_ignore_ascii_case(&host.to_string())
        {
            Ok(Self::Exactly(host))
        } else {
            Err(EntryError::BelowFloor)
        }
    }
}

impl fmt::Display for HostGrant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AnyPublic => f.write_str("*"),
            Self::Exactly(host) => host.fmt(f),
        }
    }
}

impl Permits {
    /// Judges the scheme and the host. The rest of a URL can hold secrets, and is never quoted.
    pub fn judge_url(&self, url: &Url) -> Verdict {
        match Host::of(url) {
            Some(host) => self.judge_host(&host),
            None => {
                let gate = format!("{}://{}", url.scheme(), url.host_str().unwrap_or_default());
                let why = format!("`{gate}` is not an HTTP or HTTPS host");
                Verdict::deny(Plane::Net, gate, why)
            }
        }
    }

    pub fn judge_host(&self, host: &Host) -> Verdict {
        let grant = self.hosts.iter().find(|grant| grant.admits(host));
        if grant.is_some() || host.is_public() {
            return self.conclude(Plane::Net, host, "net.http", grant);
        }
        let why = if host.is_loopback() {
            format!("`{host}` is this machine, and permits.net.http does not name it")
        } else {
            format!("`{host}` is not a public host")
        };
        Verdict::deny(Plane::Net, host, why).by(Rule::Floor)
    }

    /// Judges `host` and one address that it resolved to. Connect to that very address.
    pub fn judge_address(&self, host: &Host, address: IpAddr) -> Verdict {
        let verdict = self.judge_host(host);
        let (fits, wanted) = match host {
            Host::Address(literal) => (*literal == address, "the same"),
            Host::Name(_) if host.is_loopback() => (address.is_loopback(), "a loopback"),
            Host::Name(_) => (is_public(address), "a public"),
        };
        if fits || !verdict.is_allowed() {
            return verdict;
        }
        let why = format!("`{host}` resolves to {address}, which is not {wanted} address");
        Verdict::deny(Plane::Net, host, why).by(Rule::Floor)
    }
}
