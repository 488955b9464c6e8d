//! The addresses, names and ports that no grant opens, bar an entry that is exactly loopback.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::{Ipv4Net, Ipv6Net};

use super::host::Host;
use crate::verdict::{Plane, Rule, Verdict};

const fn v4(a: u8, b: u8, c: u8, bits: u8) -> Ipv4Net {
    Ipv4Net::new_assert(Ipv4Addr::new(a, b, c, 0), bits)
}

const fn v6(a: u16, b: u16, bits: u8) -> Ipv6Net {
    Ipv6Net::new_assert(Ipv6Addr::new(a, b, 0, 0, 0, 0, 0, 0), bits)
}

const NOT_PUBLIC_V4: [Ipv4Net; 14] = [
    v4(0, 0, 0, 8),       // "this network"
    v4(10, 0, 0, 8),      // private
    v4(100, 64, 0, 10),   // carrier NAT
    v4(127, 0, 0, 8),     // loopback
    v4(169, 254, 0, 16),  // link-local, and most clouds' metadata
    v4(172, 16, 0, 12),   // private
    v4(192, 0, 0, 24),    // protocol assignments
    v4(192, 0, 2, 24),    // documentation
    v4(192, 88, 99, 24),  // 6to4 relays
    v4(192, 168, 0, 16),  // private
    v4(198, 18, 0, 15),   // benchmarking
    v4(198, 51, 100, 24), // documentation
    v4(203, 0, 113, 24),  // documentation
    v4(224, 0, 0, 3),     // multicast, reserved and broadcast
];

/// Azure's host agent, which answers only inside a machine, though its range is public.
const WIRE_SERVER: Ipv4Addr = Ipv4Addr::new(168, 63, 129, 16);

/// All public IPv6 is in here, so a range that is reserved later is closed already.
const GLOBAL_UNICAST: Ipv6Net = v6(0x2000, 0, 3);

const NOT_PUBLIC_V6: [Ipv6Net; 3] = [
    v6(0x2001, 0, 23),     // protocol assignments, Teredo among them
    v6(0x2001, 0xdb8, 32), // documentation
    v6(0x3fff, 0, 20),     // documentation
];

/// Remote shells, mail, file sharing, container daemons, databases and the kubelet.
const SERVICE_PORTS: [u16; 14] =
    [22, 23, 25, 110, 143, 445, 2375, 2376, 3306, 5432, 6379, 9200, 10250, 27017];

pub fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(WIRE_SERVER) => false,
        IpAddr::V4(address) => !NOT_PUBLIC_V4.iter().any(|range| range.contains(&address)),
        IpAddr::V6(address) => match carried_v4(address) {
            Some(carried) => is_public(carried.into()),
            None => {
                GLOBAL_UNICAST.contains(&address)
                    && !NOT_PUBLIC_V6.iter().any(|range| range.contains(&address))
            }
        },
    }
}

/// The IPv4 address that packets to a mapped, NAT64 or 6to4 address end up at.
fn carried_v4(address: Ipv6Addr) -> Option<Ipv4Addr> {
    match address.segments() {
        [0, 0, 0, 0, 0, 0xffff, high, low]
        | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
        | [0x2002, high, low, ..] => Some((u32::from(high) << 16 | u32::from(low)).into()),
        _ => None,
    }
}

pub(super) fn is_public_name(name: &str) -> bool {
    !matches!(name, "localhost" | "metadata.google.internal" | "metadata.goog")
        && !name.ends_with(".localhost")
}

/// For a child process's connection, whose content the proxy cannot see.
pub fn judge_port(host: &Host, port: u16) -> Verdict {
    if SERVICE_PORTS.contains(&port) {
        let why = format!("port {port} of `{host}` is a service port, which no grant opens");
        return Verdict::deny(Plane::Net, host, why).by(Rule::Floor);
    }
    Verdict::allow(Plane::Net, host, format!("port {port} of `{host}` is not a service port"))
}
