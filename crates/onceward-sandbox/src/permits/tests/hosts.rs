use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use super::{SEEDS, entries};
use crate::permits::{EntryError, HostGrant, Permits, is_public, judge_fetched_code, judge_port};
use crate::verdict::Rule;

fn granting(hosts: &[&str]) -> Permits {
    Permits { hosts: entries(hosts), ..Permits::default() }
}

#[test]
fn a_url_is_judged_by_its_host_alone() {
    let (outside, floor) = (Some(Rule::Permits), Some(Rule::Floor));
    for (grant, url, refused_by) in [
        ("api.example.com", "http://API.Example.com.:8443/a?b", None),
        ("API.example.com.", "https://user:word@api.example.com", None),
        ("bücher.example", "https://xn--bcher-kva.example", None),
        ("example.com", "https://api.example.com", outside),
        ("example.com", "https://example.com@other.example", outside),
        ("example.com", "https://other.example\\@example.com", outside),
        ("example.com", "https://example.com.other.example", outside),
        ("example.com", "ftp://example.com", outside),
        ("*", "file:///etc/hostname", outside),
        ("*", "https://example.com", None),
        ("*", "http://localhost", floor),
        ("*", "http://LOCALHOST.", floor),
        ("*", "http://localhost..", outside),
        ("*", "http://app.localhost", floor),
        ("*", "http://metadata.google.internal", floor),
        ("*", "http://metadata.goog", floor),
        ("*", "http://2130706433", floor),
        ("*", "http://0xa.1", floor),
        ("*", "http://[::ffff:10.0.0.1]", floor),
        ("localhost", "http://localhost:8080", None),
        ("localhost", "http://127.0.0.1", floor),
        ("127.0.0.1", "http://localhost", floor),
        ("127.0.0.1", "http://127.0.0.2", floor),
        ("127.0.0.1", "http://[::ffff:127.0.0.1]", floor),
        ("::1", "http://[::1]", None),
        ("[::1]", "http://[::1]", None),
    ] {
        let verdict = granting(&[grant]).judge_url(&url.parse().unwrap());
        assert_eq!(verdict.refused_by, refused_by, "{grant} and {url}: {}", verdict.why);
    }
}

#[test]
fn a_verdict_quotes_nothing_of_a_url_but_its_host() {
    for url in ["https://me:s3cret@example.com/s3cret?s3cret", "ftp://s3cret@example.com/s3cret"] {
        let verdict = granting(&[]).judge_url(&url.parse().unwrap());
        assert!(!format!("{verdict:?}").contains("s3cret"), "{verdict:?}");
    }
}

#[test]
fn these_entries_are_refused() {
    let table: [(_, &[&str]); 3] = [
        (EntryError::WildcardHost, &["*.example.com", "**", "api.*"]),
        (EntryError::NotAHost, &["https://example.com", "example.com:443", "a/b", "a b", "a..b"]),
        (
            EntryError::BelowFloor,
            &["10.0.0.1", "169.254.169.254", "a.localhost", "127.1", "0x7f000001", "::ffff:7f00:1"],
        ),
    ];
    for (error, entries) in table {
        for entry in entries {
            assert_eq!(entry.parse::<HostGrant>(), Err(error.clone()), "{entry}");
        }
    }
}

#[test]
fn a_name_must_resolve_to_an_address_of_its_own_kind() {
    let permits = granting(&["example.com", "localhost", "8.8.8.8"]);
    for (host, address, refused_by) in [
        ("example.com", "8.8.8.8", None),
        ("example.com", "127.0.0.1", Some(Rule::Floor)),
        ("example.com", "::ffff:192.168.0.1", Some(Rule::Floor)),
        ("localhost", "::1", None),
        ("localhost", "10.0.0.1", Some(Rule::Floor)),
        ("localhost", "8.8.8.8", Some(Rule::Floor)),
        ("8.8.8.8", "8.8.4.4", Some(Rule::Floor)),
        ("other.example", "8.8.8.8", Some(Rule::Permits)),
    ] {
        let verdict = permits.judge_address(&host.parse().unwrap(), address.parse().unwrap());
        assert_eq!(verdict.refused_by, refused_by, "{host} at {address}");
    }
}

/// The first and last address of each closed IPv4 range. No two ranges touch.
const CLOSED: [([u8; 4], [u8; 4]); 15] = [
    ([0, 0, 0, 0], [0, 255, 255, 255]),
    ([10, 0, 0, 0], [10, 255, 255, 255]),
    ([100, 64, 0, 0], [100, 127, 255, 255]),
    ([127, 0, 0, 0], [127, 255, 255, 255]),
    ([168, 63, 129, 16], [168, 63, 129, 16]),
    ([169, 254, 0, 0], [169, 254, 255, 255]),
    ([172, 16, 0, 0], [172, 31, 255, 255]),
    ([192, 0, 0, 0], [192, 0, 0, 255]),
    ([192, 0, 2, 0], [192, 0, 2, 255]),
    ([192, 88, 99, 0], [192, 88, 99, 255]),
    ([192, 168, 0, 0], [192, 168, 255, 255]),
    ([198, 18, 0, 0], [198, 19, 255, 255]),
    ([198, 51, 100, 0], [198, 51, 100, 255]),
    ([203, 0, 113, 0], [203, 0, 113, 255]),
    ([224, 0, 0, 0], [255, 255, 255, 255]),
];

#[test]
fn the_floor_holds_for_an_ipv4_address_in_every_form_that_carries_it() {
    let closed = CLOSED.map(|(first, last)| u32::from_be_bytes(first)..=u32::from_be_bytes(last));
    let edges = closed.iter().flat_map(|range| {
        [range.start().wrapping_sub(1), *range.start(), *range.end(), range.end().wrapping_add(1)]
    });
    let mut random = fastrand::Rng::with_seed(0);
    for bits in edges.chain((0..SEEDS).map(|_| random.u32(..))) {
        let expected = !closed.iter().any(|range| range.contains(&bits));
        let (plain, wide) = (Ipv4Addr::from(bits), u128::from(bits));
        let v6 = |bits: u128| IpAddr::from(Ipv6Addr::from(bits));
        let (nat64, six_to_four) = (v6(0x64_ff9b << 96 | wide), v6(0x2002 << 112 | wide << 80 | 1));
        for address in [plain.into(), plain.to_ipv6_mapped().into(), nat64, six_to_four] {
            assert_eq!(is_public(address), expected, "{address}");
        }
        // Compatible, translated, local NAT64 and Teredo addresses are closed whatever they carry.
        for prefix in [0, 0xffff << 48, 0x64_ff9b_0001 << 80, 0x2001 << 112] {
            assert!(!is_public(v6(prefix | wide)), "{}", v6(prefix | wide));
        }
    }
}

#[test]
fn only_global_ipv6_is_public() {
    for address in "::1 fe80::1 fec0::1 fd00:ec2::254 ff02::1 100::1 2001:db8::1 3fff::1".split(' ')
    {
        assert!(!is_public(address.parse().unwrap()), "{address}");
    }
    for address in ["2001:200::1", "2606:4700::1111", "2a00::1"] {
        assert!(is_public(address.parse().unwrap()), "{address}");
    }
}

#[test]
fn service_ports_are_under_the_floor() {
    let host = "example.com".parse().unwrap();
    for (port, open) in [(443, true), (8080, true), (22, false), (2375, false), (5432, false)] {
        assert_eq!(judge_port(&host, port).refused_by, (!open).then_some(Rule::Floor), "{port}");
    }
}

#[test]
fn code_is_known_by_the_last_extension_of_the_path() {
    let is_code = |path: &str| {
        !judge_fetched_code(&format!("https://example.sh/{path}").parse().unwrap()).is_allowed()
    };
    for path in ["a.sh", "A.PKL", "a.py//", "a.py..", "a%2Epy", "a.js?v=1", ".sh", "z.so.1.3"] {
        assert!(is_code(path), "{path}");
    }
    for path in
        ["", "sh", "a.json", "a.sh/b", "a.sh.txt", "a?b=c.sh", "a#b.sh", "a%252epy", "a.py.1"]
    {
        assert!(!is_code(path), "{path}");
    }
}
