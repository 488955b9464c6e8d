use super::{List, Radius};
use crate::authority::tests::{call, task, workflow};
use crate::check::testing::{Memory, checked, report};

const INPUTS: &str = "inputs: { a: { type: string }, day: { type: string, default: monday } }";

fn numbered(verbs: &[String]) -> Vec<String> {
    verbs.iter().enumerate().map(|(n, verb)| task(&format!("t{n}"), "", verb)).collect()
}

fn radius(source: &str) -> Radius {
    report(source).radius().unwrap().clone()
}

/// The proposal for `verbs`, which has been pasted back and has passed the check.
#[track_caller]
fn accepted_proposal(verbs: &[String]) -> String {
    let bare = workflow(INPUTS, &numbered(verbs));
    let proposal = radius(&bare).proposal();
    checked(&[("a", &format!("{bare}{proposal}\n"))]);
    proposal
}

#[test]
fn the_proposal_is_the_sorted_union_of_what_is_visible() {
    let proposal = accepted_proposal(&[
        call("read", "path: reports/monday.txt"),
        call("glob", "pattern: logs/*.txt"),
        call("grep", "pattern: a, path: src"),
        call("edit", "path: ./a/../notes.md, find: a, replace: b"),
        call("fetch", "url: 'https://API.example.com:8443/<<inputs.a>>'"),
        "exec: { command: [git, log] }".into(),
    ]);
    let expected = r#"permits:
  fs:
    read: ["./logs/*.txt", "./notes.md", "./reports/monday.txt", "./src/**"]
    write: ["./notes.md"]
  net:
    http: ["api.example.com"]
  exec: ["git"]
  tools: ["nika:edit", "nika:fetch", "nika:glob", "nika:grep", "nika:read"]
# Unknown:
#   task `t5`: the files and hosts that its program uses"#;
    assert_eq!(proposal, expected);
    assert_eq!(
        accepted_proposal(&["infer: { model: mock/echo, prompt: a }".into()]),
        "permits: {}"
    );
}

#[test]
fn nothing_unknown_or_doubtful_becomes_a_grant() {
    for (verb, note) in [
        (call("read", "path: 'data/<<inputs.a>>'"), "the path to read is computed"),
        (call("fetch", "url: 'https://example.com<<inputs.a>>'"), "the host is computed"),
        ("exec: { command: ['<<inputs.a>>'] }".into(), "the program is computed"),
        ("exec: { command: ['<<inputs.day>>'] }".into(), "exec `monday`: it is only an input's"),
        (call("read", "path: 'data/<<inputs.day>>'"), "only an input's default"),
        (call("fetch", "url: 'https://<<inputs.day>>.com/'"), "only an input's default"),
        (
            "infer: { prompt: a, vision: [{ source: file, path: '<<inputs.day>>' }] }".into(),
            "only its default",
        ),
        ("exec: { shell: 'git log' }".into(), "a `shell` line"),
        ("agent: { prompt: a, tools: ['nika:write'] }".into(), "the model chooses the path"),
        (call("read", "path: ~/.ssh/config"), "outside the workspace"),
        (call("read", "path: a/../../b"), "outside the workspace"),
        (call("write", "path: .nika/a, content: a"), "the runtime's own files"),
        (call("fetch", "url: 'http://127.0.0.1'"), "not a public host"),
        (call("read", "path: '**'"), "no entry can name exactly that"),
        (call("fetch", "url: 'https://*/'"), "no entry can name exactly that"),
        (r"exec: { command: ['\${{ a }}'] }".into(), "no entry can name exactly that"),
    ] {
        let radius = radius(&workflow(INPUTS, &[task("t", "", &verb)]));
        assert!(radius.needed().keys().all(|list| *list == List::Tools), "{verb}");
        assert!(radius.proposal().contains(note), "{verb}: {}", radius.proposal());
    }
}

#[test]
fn odd_text_stays_text_when_it_is_pasted_back() {
    let names = [
        r#"a\"], write: [\"b"#,
        r"a\nexec: true",
        r"a\\b # c",
        r"\u001b[2J\u0085\u2028\u202e\ufeff",
        r"e\u0301",
        r"\u212b",
        r"\U000e0041 本番 🚀",
    ];
    for name in names {
        let verbs = [call("read", &format!("path: \"{name}\""))];
        let bare = workflow("", &numbered(&verbs));
        let proposal = accepted_proposal(&verbs);
        assert_eq!(proposal.lines().count(), 4, "{proposal}");
        let pasted = checked(&[("a", &format!("{bare}{proposal}\n"))]);
        let granted: Vec<_> = pasted.permits.read.iter().map(ToString::to_string).collect();
        assert_eq!(granted, Vec::from_iter(radius(&bare).visible()[&List::Read].clone()));

        let outside = workflow("", &numbered(&[call("read", &format!("path: \"/{name}\""))]));
        let proposal = radius(&outside).proposal();
        assert!(proposal.lines().skip(2).all(|line| line.starts_with('#')), "{proposal}");
        assert!(!proposal.contains(['\x1b', '\u{85}', '\u{2028}', '\u{202e}']), "{proposal}");
    }
}

#[test]
fn a_long_list_is_pasted_back_too() {
    let verbs: Vec<_> = (0..20).map(|n| call("read", &format!("path: notes/{n}.md"))).collect();
    assert_eq!(accepted_proposal(&verbs).matches("\n      - \"./notes/").count(), 20);
}

#[test]
fn a_radius_takes_in_the_workflows_that_are_called() {
    let call_it = "invoke: { workflow: b }".to_owned();
    let caller = workflow(
        "permits: { fs: { read: [data/**] }, exec: [git] }",
        &numbered(&[call_it.clone(), call_it]),
    );
    let called = workflow(
        "permits: { fs: { read: [data/*.csv, other/*] }, exec: [git] }\nmodel: mock/echo",
        &numbered(&["exec: { command: [git] }".into(), "infer: { prompt: a }".into()]),
    );
    let report = Memory::new(&[("a", &caller), ("b", &called)]).check();
    let radius = report.radius().unwrap();
    assert_eq!(Vec::from_iter(&radius.visible()[&List::Programs]), ["git"]);
    assert_eq!(Vec::from_iter(radius.models()), ["mock/echo"]);
    let unknowns: Vec<_> = radius.unknowns().map(ToString::to_string).collect();
    assert_eq!(unknowns, ["task `t0` of `test`: the files and hosts that its program uses"]);
    let grants = radius.process_grants().unwrap().into_iter().map(|(_, grant)| grant.to_string());
    assert_eq!(Vec::from_iter(grants), ["./data/**", "./data/*.csv"]);
}

#[test]
fn what_the_run_is_certain_to_refuse_is_named_though_the_file_is_valid() {
    let head = format!("{INPUTS}\npermits: {{ tools: ['nika:fetch'] }}");
    let source =
        workflow(&head, &numbered(&[call("fetch", "url: 'https://example.com/<<inputs.a>>'")]));
    checked(&[("a", &source)]);
    assert_eq!(radius(&source).escapes(), ["`example.com` is outside permits.net.http"]);
}

#[test]
fn an_agents_exclusion_is_kept_unless_another_task_has_that_tool() {
    let agent = |tools: &str| format!("agent: {{ prompt: a, tools: [{tools}] }}");
    for (other, kept) in [
        (call("log", "message: a"), true),
        (agent("'nika:r*'"), true),
        (agent("'nika:w*', '!nika:wr*'"), true),
        (agent("'nika:w*'"), false),
        (call("write", "path: a, content: a"), false),
    ] {
        let proposal = accepted_proposal(&[agent("'nika:*', '!nika:write'"), other]);
        assert_eq!(proposal.contains("!nika:write"), kept, "{proposal}");
    }
}

#[test]
fn a_grant_that_is_wider_than_its_pattern_is_noted() {
    let proposal = accepted_proposal(&[call("glob", "pattern: '{x,y}/*.tx?'")]);
    assert!(proposal.ends_with("`{x,y}/*.tx?` needs a grant of `*/*.tx*`"), "{proposal}");
}
