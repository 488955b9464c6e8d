use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;

/// Chains `(kind, fields)` as the format says, without the writer.
fn chain(events: &[(&str, Value)]) -> String {
    let mut link = "7466341540fd02fca9ec21937862176b7821a52495b86d81bb5f30d16c8462dc".to_owned();
    let line = |(kind, fields): &(&str, Value)| {
        let pair = |(key, value)| json!({ "key": key, "value": value });
        let fields = Vec::from_iter(fields.as_object().unwrap().iter().map(pair));
        let line = json!({ "chain": link, "kind": kind, "fields": fields, "later": 1 }).to_string();
        link = sha256(&line);
        line + "\n"
    };
    events.iter().map(line).collect()
}

fn finished() -> String {
    chain(&[
        ("workflow_started", json!({ "workflow": "w" })),
        ("task_started", json!({ "task": "a", "note": "exec" })),
        ("permit_checked", json!({ "task": "a", "decision": "allow" })),
        ("some_later_kind", json!({})),
        ("task_completed", json!({ "task": "a" })),
        ("workflow_completed", json!({})),
    ])
}

#[test]
fn a_whole_trace_is_verified_with_or_without_its_last_newline() {
    let trace = finished();
    for text in [&trace, trace.trim_end(), &format!("{trace}\n")] {
        let verified = verify(text.as_bytes()).unwrap();
        assert_eq!(verified.ending.as_deref(), Some("workflow_completed"));
        assert_eq!(verified.head, sha256(trace.lines().last().unwrap()));
        assert_eq!((verified.events, verified.allowed, verified.unwitnessed), (6, 1, false));
    }
}

#[test]
fn a_trace_cut_off_anywhere_is_unfinished_and_never_forged() {
    let trace = finished();
    for length in trace.find('\n').unwrap()..trace.len() - 1 {
        assert_eq!(verify(&trace.as_bytes()[..length]).unwrap().ending, None, "{length}");
    }
}

#[test]
fn a_line_that_is_changed_dropped_or_moved_is_found() {
    let trace = finished();
    let lines = Vec::from_iter(trace.split_inclusive('\n'));
    let pick = |order: &[usize]| String::from_iter(order.iter().map(|at| lines[*at]));
    for (forged, line) in [
        (trace.replace("allow", "deny"), 4),
        (pick(&[0, 1, 3, 4, 5]), 3),
        (pick(&[0, 2, 1, 3, 4, 5]), 2),
        (pick(&[1, 2, 3, 4, 5]), 1),
    ] {
        assert!(matches!(verify(forged.as_bytes()), Err(Flaw::Forged(at)) if at == line));
    }
}

#[test]
fn a_file_that_cannot_be_a_trace_is_refused_with_the_cause() {
    for (text, cause) in [
        (finished().replace('\n', "\r\n"), "CRLF"),
        (format!("\u{feff}{}", finished()), "byte-order mark"),
        (String::new(), "no event"),
        ("tasks:\n".to_owned(), "line 1 is not an event"),
        (finished() + &"x".repeat(MAX_LINE_BYTES + 1), "line 7 is beyond the verifier's"),
    ] {
        let flaw = verify(text.as_bytes()).unwrap_err().to_string();
        assert!(flaw.contains(cause), "{flaw}");
    }
}

#[test]
fn an_effect_with_no_verdict_is_a_finding() {
    let trace = chain(&[
        ("task_started", json!({ "task": "a", "note": "exec" })),
        ("task_completed", json!({ "task": "a" })),
        ("run_sealed", json!({})),
    ]);
    let verified = verify(trace.as_bytes()).unwrap();
    assert!(verified.unwitnessed && verified.ending.is_some());
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_damage_passes_for_the_original(at: prop::sample::Index, flip in 1_u8..) {
        let mut trace = finished().into_bytes();
        let head = verify(&trace[..]).unwrap().head;
        let at = at.index(trace.len());
        trace[at] ^= flip;
        prop_assert!(!verify(&trace[..]).is_ok_and(|verified| verified.head == head));
    }
}
