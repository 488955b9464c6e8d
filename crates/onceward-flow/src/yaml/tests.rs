use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::check::testing::{any_json, cases, soup};

fn outcome(bytes: &[u8]) -> (Option<Value>, Vec<&'static str>) {
    let mut found = Diagnostics::default();
    let value = read(bytes, &mut found).1.map(|root| root.to_json());
    (value, found.into_sorted().iter().map(|it| it.code.as_str()).collect())
}

#[track_caller]
fn value(source: &str) -> Value {
    let (value, codes) = outcome(source.as_bytes());
    assert_eq!(codes, [""; 0], "{source:?}");
    value.unwrap()
}

#[test]
fn scalars_follow_the_core_schema() {
    let plain = "[no, on, 12:30, 1_000, inf, nan, 0x, 1.2.3, ., +, 0b1, 2026-01-31]";
    assert!(value(plain).as_array().unwrap().iter().all(Value::is_string));
    assert_eq!(
        value("[~, NULL, True, 012, +3, -4, 0x1f, 0o17, 1.5, .5, 1e3, '1', !!str 2, !!int '3']"),
        json!([null, null, true, 12, 3, -4, 31, 15, 1.5, 0.5, 1000.0, "1", "2", 3])
    );
    assert_eq!(value("a:\n'<<': 18446744073709551615"), json!({ "a": null, "<<": u64::MAX }));
    assert_eq!(value("# nothing\n"), Value::Null);
}

#[test]
fn what_is_outside_the_profile_is_refused_by_its_own_code() {
    let table: [(&[u8], &[&str]); 19] = [
        (b"a: &x 1", &["YAML-001"]),
        (b"a: &x [1]\nb: *x", &["YAML-001", "YAML-002"]),
        (b"a: *.txt", &["YAML-002"]),
        (b"<<: {a: 1}", &["YAML-003"]),
        (b"a: 1\n'a': 2", &["YAML-004", "PARSE-017"]),
        (b"tasks: {a: 1, a: 2}", &["YAML-004", "PARSE-017", "PARSE-007"]),
        (b"a: !shell x\nb: !!set {}\nc: !!int x", &["YAML-006"; 3]),
        (b"1: a\ntrue: b\n~: c\n[d]: e", &["YAML-007"; 4]),
        (b"[.nan, -.inf, +.INF, 1e999]", &["YAML-008"; 4]),
        (b"\xef\xbb\xbfa: 1", &["YAML-011"]),
        (b"\xff\xfea\0:\0", &["YAML-011"]),
        (b"\0a\0:", &["YAML-011"]),
        (b"a: caf\xe9", &["YAML-011"]),
        (b"a: cafe\xcc\x81", &["YAML-011"]),
        (b"a: 1\0\nb: 2", &["PARSE-001"]),
        (b"a: [1", &["PARSE-001"]),
        (b"a:\n\tb: 1", &["PARSE-001"]),
        (b"a: 1\n---\nb: 2", &["PARSE-001"]),
        (b"---\na: 1\n...\n", &[]),
    ];
    for (source, expected) in table {
        let expected = Vec::from_iter(expected.iter().map(|code| format!("NIKA-{code}")));
        assert_eq!(outcome(source).1, expected, "{}", source.escape_ascii());
    }
}

#[test]
fn each_limit_admits_its_own_size_and_no_more() {
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    let table: [(&dyn Fn(usize) -> String, _, _); 3] = [
        (&nested, MAX_DEPTH, "NIKA-YAML-009"),
        (&|length| "x".repeat(length), MAX_SCALAR_BYTES, "NIKA-YAML-005"),
        (&|length| "#".repeat(length), MAX_SOURCE_BYTES, "NIKA-YAML-010"),
    ];
    for (source, limit, code) in table {
        value(&source(limit));
        assert_eq!(outcome(source(limit + 1).as_bytes()).1, [code]);
    }
    assert_eq!(outcome(nested(400_000).as_bytes()).1, ["NIKA-YAML-009"]);
}

#[test]
fn crlf_reads_like_lf_in_every_style_of_scalar() {
    let source = "a: |\n  one\n  two\nb: >\n  one\n\n  two\nc: 'one\n  two'\nd: one\n  two\n";
    assert_eq!(value(&source.replace('\n', "\r\n")), value(source));
    assert_eq!(value(source)["a"], "one\ntwo\n");
}

#[test]
fn a_span_is_in_bytes_and_ends_with_its_node() {
    let source = "é: 'ü'\nlist:\n  - 1\n  - [2]\n\nnext: 3\n";
    let root = read(source.as_bytes(), &mut Diagnostics::default()).1.unwrap();
    assert_eq!(root.get("é").unwrap().node.source, "'ü'");
    assert_eq!(root.get("list").unwrap().node.source, "- 1\n  - [2]");
}

const PIECES: &[&str] = &[
    "a",
    "é",
    ": ",
    ":",
    "- ",
    "? ",
    "\n",
    "\r\n",
    "\r",
    "  ",
    "\t",
    "[",
    "]",
    "{",
    "}",
    ", ",
    "'",
    "\"",
    "\\",
    "|",
    ">",
    "&a ",
    "*a",
    "!!int ",
    "!x ",
    "<<",
    "#",
    "---",
    "...",
    "%YAML 1.2",
    "1",
    ".inf",
    "\u{feff}",
    "\u{301}",
];

proptest! {
    #![proptest_config(cases(1_000))]

    #[test]
    fn any_text_is_read_or_refused_with_spans_inside_it(source in soup(PIECES, 30)) {
        let mut found = Diagnostics::default();
        let is_read = read(source.as_bytes(), &mut found).1.is_some();
        prop_assert!(is_read || found.has_errors());
        for Span { start, end } in found.into_sorted().iter().map(|it| it.span) {
            prop_assert!(source.get(start..end).is_some(), "{start}..{end}");
        }
    }

    #[test]
    fn json_reads_as_itself(document in any_json()) {
        prop_assert_eq!(&value(&document.to_string()), &document);
        prop_assert_eq!(&value(&format!("{document:#}")), &document);
    }
}
