use super::*;
use crate::check::testing::checked;

/// Each case is a builtin's name, a space, and its arguments. Only the errors about arguments count.
#[track_caller]
fn assert_calls(expected: &str, cases: &[&str]) {
    for case in cases {
        let (name, args) = case.split_once(' ').unwrap_or((case, ""));
        let report = report(&format!(
            "nika: x\ninputs: {{x: {{type: string}}}}\nsecrets: {{k: {{source: env, key: K}}}}\n\
             tasks: {{a: {{invoke: {{tool: 'nika:{name}', args: {{{args}}}}}}}}}"
        ).replace("ANY", "'${{ inputs.x }}'"));
        let mut codes = codes(&report);
        codes.retain(|code| !code.starts_with("AUTH") && !code.starts_with("SEC"));
        assert_eq!(codes.join(" "), expected, "{case}");
    }
}

#[test]
fn every_builtin_has_a_valid_call() {
    let calls = [
        "assert condition: ANY",
        "chart data: [], chart: {type: bar}, out: a.svg",
        "convert input: x, from: csv, to: ANY, has_header: false",
        "date op: diff, start: ANY, end: ANY, unit: days",
        "decide bundle: {}, evidence: {}",
        "edit path: a, find: b, replace: '', count: 1",
        "emit event_type: build.done, payload: {}",
        "fetch url: ANY, method: PUT, multipart: [{name: a, path: b, filename: c}], mode: ANY, jq: .",
        "glob pattern: '*.md', exclude: [a]",
        "grep pattern: '\\w{900}', path: ., case_insensitive: true",
        "hash op: sign, content: a, key: '${{ secrets.k }}'",
        "image_compose anything: 1",
        "image_fx input: a.png, out: b.png, ops: []",
        "image_generate prompt: a, output_dir: b, mode: edit, images: [c], mask: d",
        "inspect view: cost",
        "jq expression: ANY",
        "json_diff before: null, after: 1",
        "json_merge_patch target: {}, patch: {}",
        "log level: warn, message: 1",
        "notify target: ANY, message: hi",
        "prompt message: hi, mode: choice, choices: [a, b], default: b",
        "read path: a, binary: true",
        "remove_file path: a",
        "tts_generate text: a, output_dir: b, voice: c",
        "uuid version: v4",
        "validate data: 1, schema: {type: integer}",
        "wait until: '2030-01-31T09:00:00Z', timeout: 1h",
        "write path: a, content: {}, overwrite: false",
    ];
    assert_calls("", &calls);
    assert_calls("BUILTIN-DONE-001", &["done"]);
    assert_calls("BUILTIN-COMPOSE-001", &["compose workflow_yaml: a"]);
    assert_eq!(calls.len() + 2, crate::builtin::Builtin::ALL.len());
}

#[test]
fn bad_literal_arguments_are_refused() {
    assert_calls(
        "BUILTIN-001",
        &[
            "assert condition: 'a == b'",
            "chart data: [], out: a.png",
            "convert input: x, from: csv, to: csv",
            "date op: add, base: ANY",
            "edit path: a, find: '', replace: b",
            "edit path: a, find: a, replace: b, count: 0",
            "emit event_type: Build",
            "grep pattern: '(?=a)'",
            "hash content: a, algo: sha1",
            "hash content: a, op: sign, key: 'x${{ secrets.k }}'",
            "hash content: a, op: verify, signature: b",
            "hash content: a, public_key: b",
            "image_generate prompt: a, output_dir: b, mask: c",
            "image_generate prompt: a, output_dir: b, mode: edit, image: c, images: [d]",
            "image_generate prompt: a, output_dir: b, save: false",
            "jq input: 1",
            "date op: diff, start: ANY, end: ANY, unit: x",
            "fetch url: not a url",
            "notify message: hi",
            "notify target: ANY",
            "prompt message: hi, default: maybe",
            "prompt message: hi, mode: choice, choices: [a], default: b",
            "read path: 1",
            "wait",
            "wait duration: 5",
            "wait duration: 5s, timeout: 9s",
            "wait until: tomorrow",
            "write path: a",
            "write path: a, content: b, overwirte: false",
        ],
    );
    assert_calls("VAR-005", &["jq expression: '.['", "jq expression: env"]);
    assert_calls("BUILTIN-VALIDATE-001", &["validate data: 1, schema: {type: 7}"]);
}

#[test]
fn the_arguments_of_fetch_must_agree() {
    for args in [
        "method: TRACE",
        "mode: jq",
        "jq: .",
        "mode: text, selector: p",
        "form: {a: b}",
        "method: POST, form: {a: [b]}",
        "method: POST, form: {}, body: b",
        "method: POST, form: {}, headers: {Content-Type: a}",
        "method: POST, multipart: []",
        "method: POST, multipart: [{name: a}]",
        "method: POST, multipart: [{name: a, value: b, filename: c}]",
        "traverse: {max_pages: 26}",
        "traverse: {respect_robots: true}",
        "traverse: {max_pages: 2}, method: HEAD",
    ] {
        assert_calls("BUILTIN-001", &[&format!("fetch url: ANY, {args}")]);
    }
}

#[test]
fn what_cannot_run_is_valid_and_named_once_even_in_a_child() {
    let permits = "permits: {tools: ['nika:*'], net: {http: [example.com]}}";
    let parent = format!(
        "nika: parent\n{permits}\nsecrets: {{k: {{source: vault, key: k}}}}
tasks:
  one: {{invoke: {{workflow: child}}}}
  two: {{invoke: {{workflow: child}}}}
  ask: {{agent: {{prompt: hi, tools: ['nika:compose', 'nika:d*']}}}}"
    );
    let child = format!(
        "nika: child\n{permits}
tasks:
  page: {{invoke: {{tool: 'nika:fetch', args: {{url: 'https://example.com', mode: feed}}}}}}
  text: {{invoke: {{tool: 'nika:fetch', args: {{url: 'https://example.com', mode: text}}}}}}"
    );
    let unrunnable = checked(&[("parent", &parent), ("child", &child)]).unrunnable();
    assert_eq!(
        Vec::from_iter(unrunnable.iter().map(|it| format!("{}: {}", it.place, it.feature))),
        [
            "secret `k`: `source: vault`",
            "task `ask`: `nika:compose`",
            "task `ask`: `agent` with no `model`",
            "task `page`: `nika:fetch` in mode `feed`"
        ]
    );
}
