use super::{assert_codes, call, errors, task, underlined, workflow};
use crate::authority::{audit, permits, untrusted_arguments};
use crate::check::testing::{Memory, checked, codes};
use crate::diagnostic::Diagnostics;

fn one(head: &str, keys: &str, verb: &str) -> String {
    workflow(head, &[task("t", keys, verb)])
}

fn exec(words: &str) -> String {
    format!("exec: {{ command: [{words}] }}")
}

fn read(path: &str) -> String {
    call("read", &format!("path: '{path}'"))
}

fn fetch(url: &str) -> String {
    call("fetch", &format!("url: '{url}'"))
}

const THINK: &str = "infer: { prompt: hello, model: mock/echo }";
const BLOCK: &str = "permits: { fs: { read: [data/**, logs/*.txt], write: [out/*.md, .nika/**] }, \
    net: { http: [example.com] }, tools: ['nika:*', '!nika:uuid', 'mcp:git/*'] }
const: { near: data/a, far: { paths: [../key] }, name: a }
inputs:
  near: { type: string, default: data/../data/a }
  far: { type: string, default: data/../key }
  host: { type: string, default: other.example }
  open: { type: string }";

#[test]
fn a_bad_entry_of_the_block_is_underlined() {
    for (block, code, entry) in [
        ("{ fs: { read: ['<<inputs.a>>/**'] } }", "AUTH-007", "inputs.a"),
        ("{ exec: ['<<inputs.a>>'] }", "AUTH-007", "inputs.a"),
        ("'<<inputs.a>>'", "AUTH-007", "inputs.a"),
        ("{ fs: '<<inputs.a>>' }", "AUTH-007", "inputs.a"),
        ("{ env: [TOKEN, LD_PRELOAD] }", "AUTH-009", "LD_PRELOAD"),
        ("{ net: { http: ['*.example.com'] } }", "AUTH-010", "*.example.com"),
        ("{ net: { http: [10.1.2.3] } }", "SEC-005", "10.1.2.3"),
        ("{ net: { http: ['https://example.com'] } }", "PARSE-019", "https:"),
        ("{ env: ['AWS_*'] }", "PARSE-019", "AWS_*"),
        ("", "AUTH-006", "permits"),
    ] {
        let source = one(&format!("permits: {block}"), "", THINK);
        assert_codes(&source, &[code]);
        assert!(underlined(&source, &errors(&source)[0]).contains(entry), "{source}");
    }
}

#[test]
fn with_no_block_only_what_is_pure_passes() {
    let log = call("log", "message: hello");
    for verb in [THINK, &log, "agent: { prompt: a, model: mock/echo, tools: ['nika:done'] }"] {
        assert_codes(&one("", "", verb), &[]);
    }
    for verb in [
        &exec("'true'"),
        &read("a"),
        "exec: { shell: 'true' }",
        "invoke: { tool: 'mcp:git/log' }",
        "agent: { prompt: a, model: mock/echo, tools: ['nika:*'] }",
        "agent: { prompt: a, model: mock/echo, skills: [a.md] }",
        &call("decide", "bundle: rules.json, evidence: {}"),
    ] {
        assert_codes(&one("", "", verb), &["AUTH-006"]);
    }
    assert_codes(&one("permits: {}", "", &log), &["SEC-004"]);
    assert_codes(&one("", "", &fetch("http://10.0.0.1")), &["AUTH-006", "SEC-005"]);
    assert!(errors(&one("", "", &read("a")))[0].remedy.contains("read: [\"./a\"]"));
}

#[test]
fn what_is_visible_must_fit_the_block() {
    let agent = |tools: &str| format!("agent: {{ prompt: a, model: mock/echo, tools: [{tools}] }}");
    let table: &[(String, &[&str])] = &[
        (read("data/a/b"), &[]),
        (read("data/../key"), &["SEC-004"]),
        (read("out/a.md"), &["SEC-004"]),
        (read("<<const.near>>"), &[]),
        (read("<<const.far.paths[0]>>"), &["SEC-004"]),
        (read("other/<<const.name>>"), &["SEC-004"]),
        (read("<<inputs.near>>"), &[]),
        (read("<<inputs.far>>"), &["AUTH-008"]),
        (read("<<inputs.open>>"), &[]),
        (call("write", "path: out/a.md, content: a"), &[]),
        (call("write", "path: out/sub/a.md, content: a"), &["SEC-004"]),
        (call("write", "path: .nika/traces/a, content: a"), &["SEC-004"]),
        (call("edit", "path: out/a.md, find: a, replace: b"), &["SEC-004"]),
        (call("glob", "pattern: 'logs/?.txt'"), &[]),
        (call("glob", "pattern: 'logs/*'"), &["SEC-004"]),
        (call("grep", "pattern: a, path: data"), &[]),
        (call("grep", "pattern: a, path: logs"), &["SEC-004"]),
        (fetch("https://EXAMPLE.com./a"), &[]),
        (fetch("https://api.example.com"), &["SEC-004"]),
        (fetch("https://<<inputs.host>>/a"), &["AUTH-008"]),
        (fetch("https://other.example/<<inputs.near>>"), &["AUTH-008", "SEC-004"]),
        (fetch("https://example.com@<<inputs.host>>/a"), &["AUTH-008"]),
        (fetch("http://localhost"), &["SEC-005"]),
        (call("notify", "target: 'https://other.example', message: a"), &["SEC-004"]),
        (call("notify", "channel: slack, target: '#a', message: a"), &[]),
        (call("uuid", ""), &["SEC-004"]),
        ("invoke: { tool: 'mcp:git/log' }".into(), &[]),
        ("invoke: { tool: 'mcp:db/drop' }".into(), &["SEC-004"]),
        (agent("'mcp:git/l*', 'nika:read', '!mcp:db/*'"), &[]),
        (agent("'mcp:*/log'"), &["SEC-004"]),
        (exec("'<<inputs.open>>'"), &["SEC-004"]),
    ];
    for (verb, expected) in table {
        assert_codes(&one(BLOCK, "", verb), expected);
    }
    assert_codes(&one(BLOCK, "with: { p: '<<inputs.far>>' }", &read("<<with.p>>")), &["AUTH-008"]);
}

#[test]
fn only_a_path_inside_the_workspace_earns_advice_to_grant_it() {
    let remedy = |path| errors(&one(BLOCK, "", &read(path))).remove(0).remedy;
    assert_eq!(remedy("other/a"), "if that is meant, add \"./other/a\" to permits.fs.read");
    for path in ["/srv/other/a.txt", "../a", "data/../../a", "~/.ssh/config"] {
        assert_eq!(remedy(path), "use a path inside the workspace");
        assert!(!errors(&one("", "", &read(path)))[0].remedy.contains("read:"), "{path}");
    }
}

const PROGRAMS: &str = "permits: { exec: [find, sudo, rm] }
const: { flag: -exec }
inputs: { flag: { type: string, default: -exec }, open: { type: string } }";

#[test]
fn a_command_is_judged_by_its_program_its_inputs_and_the_blocklist() {
    let table: [(&str, &[&str]); 9] = [
        ("find, -exec", &[]),
        ("find, '<<const.flag>>', '<<inputs.open>>'", &[]),
        ("'<<inputs.open>>'", &[]),
        ("/usr/bin/find", &["SEC-004"]),
        ("'<<inputs.flag>>'", &["AUTH-008"]),
        ("find, '<<inputs.flag>>'", &["AUTH-008"]),
        ("sudo, 'true'", &["SEC-001"]),
        ("rm, -rf, /srv/data, '<<inputs.open>>'", &["SEC-001"]),
        ("doas, 'true'", &["SEC-001", "SEC-004"]),
    ];
    for (words, expected) in table {
        assert_codes(&one(PROGRAMS, "", &exec(words)), expected);
    }
    assert_codes(&one(PROGRAMS, "", "exec: { shell: find }"), &["SEC-004"]);
    assert_codes(&one("permits: { exec: true }", "", "exec: { shell: 'a; sudo b' }"), &["SEC-001"]);
}

fn lift(from: &str) -> String {
    format!("lift: [{{ law: taint, from: {from}, because: reviewed }}]")
}

#[test]
fn a_taint_lift_turns_off_one_rule_and_widens_nothing() {
    let find = exec("find, '<<inputs.flag>>'");
    assert_codes(&one(PROGRAMS, &lift("inputs.flag"), &find), &[]);
    assert_codes(&one(PROGRAMS, &lift("inputs.open"), &find), &["AUTH-008", "AUTH-011"]);
    assert_codes(&one(BLOCK, &lift("inputs.near"), &read("<<inputs.near>>")), &[]);
    assert_codes(&one(BLOCK, &lift("inputs.far"), &read("<<inputs.far>>")), &["SEC-004"]);
    assert_codes(&one(BLOCK, &lift("const.near"), &read("<<const.near>>")), &["AUTH-011"]);
}

#[test]
fn the_run_is_told_which_arguments_to_judge_again() {
    let keys = "with: { a: '<<inputs.open>>', b: '<<const.flag>>', c: '<<item>>' }, \
        for_each: { items: ['<<with.a>>'] }";
    let verb = exec("find, x, '<<with.a>>', '<<with.b>>', '<<with.c>>', '<<item>>', '<<index>>'");
    let positions = |keys: &str| {
        untrusted_arguments(&checked(&[("a", &one(PROGRAMS, keys, &verb))]).workflow.tasks[0])
    };
    assert_eq!(positions(keys), [2, 4, 5]);
    assert_eq!(positions(&format!("{keys}, {}", lift("with.c"))), [2, 5]);
    assert_eq!(positions(&format!("{keys}, {}", lift("inputs.open"))), [0; 0]);
}

#[test]
fn fetching_code_takes_a_lift_and_nothing_else_does() {
    let lift = "lift: [{ law: data-as-code, because: archived }]";
    let table: [(_, _, &[&str]); 6] = [
        ("", fetch("https://example.com/<<const.name>>.SH"), &["SEC-008"]),
        (lift, fetch("https://example.com/a.sh"), &[]),
        (lift, fetch("<<inputs.open>>"), &[]),
        (lift, fetch("https://other.example/a.sh"), &["SEC-004"]),
        (lift, fetch("https://example.com/a.csv"), &["AUTH-011"]),
        (lift, read("data/a.sh"), &["AUTH-011"]),
    ];
    for (keys, verb, expected) in table {
        assert_codes(&one(BLOCK, keys, &verb), expected);
    }
}

#[test]
fn a_skill_outside_the_block_is_never_opened() {
    let source = one(BLOCK, "", "agent: { prompt: a, model: mock/echo, skills: [private/a.md] }");
    let files = [("a", source.as_str()), ("private/a.md", "---\nname: a\ndescription: a\n---\n")];
    let memory = Memory::new(&files);
    assert_eq!(codes(&memory.check()), ["SEC-004"]);
    assert!(memory.reads.borrow().is_empty());
}

#[test]
fn a_called_workflow_has_only_what_every_block_above_it_has() {
    let (git, none) = ("permits: { exec: [git] }", "permits: {}");
    let table: [(_, &[&str]); 5] = [
        ([git, git, git], &[]),
        ([none, git, git], &["COMP-002"]),
        ([git, none, git], &["COMP-002"]),
        (["", git, git], &["AUTH-006", "COMP-002"]),
        ([git, git, ""], &["AUTH-006", "COMP-002"]),
    ];
    for ([top, middle, leaf], expected) in table {
        let top = one(top, "", "invoke: { workflow: middle }");
        let middle = one(middle, "", "invoke: { workflow: leaf }");
        let leaf = one(leaf, "", &exec("git"));
        let report = Memory::new(&[("top", &top), ("middle", &middle), ("leaf", &leaf)]).check();
        assert_eq!(codes(&report), expected, "{top}{middle}{leaf}");
    }
    let pure = one("", "", &call("log", "message: a"));
    checked(&[("top", &one(none, "", "invoke: { workflow: pure }")), ("pure", &pure)]);
}

#[test]
fn a_grant_that_nothing_can_use_is_a_hint() {
    let unused = |block: &str, verb: &str| {
        let source =
            one(&format!("permits: {block}\ninputs: {{ a: {{ type: string }} }}"), "", verb);
        let (checked, mut found) = (checked(&[("a", &source)]), Diagnostics::default());
        let permits = permits(&checked.workflow, &mut found);
        audit(&checked.workflow, &checked.graph, &permits, &|_| None, &mut found);
        let hints = found.into_sorted();
        assert!(hints.iter().all(|hint| hint.code.as_str() == "NIKA-DRIFT-001"));
        hints.iter().map(|hint| underlined(&source, hint).to_owned()).collect::<Vec<_>>()
    };
    let block = "{ fs: { read: [a/*, b/*], write: [c] }, net: { http: [example.com] }, \
        exec: [git, make], tools: [nika:r*, nika:log], env: [TOKEN] }";
    let never = ["c", "example.com", "git", "make", "nika:log", "TOKEN"];
    assert_eq!(unused(block, &read("a/x")), [&["b/*"], &never[..]].concat());
    assert_eq!(unused(block, &read("<<inputs.a>>")), never);
    assert_eq!(unused(block, &exec("git")), ["make", "nika:r*", "nika:log"]);
    assert_eq!(unused("{ exec: true }", THINK), ["true"]);
}

#[test]
fn a_default_that_a_call_leaves_in_force_must_fit_the_callers_block() {
    let head = "permits: { fs: { read: [a] }, tools: ['nika:read'] }
inputs: { path: { type: string, default: a } }";
    let child = one(head, "with: { p: '<<inputs.path>>' }", &read("<<with.p>>"));
    for (args, expected) in [("", "COMP-002"), ("path: b", "")] {
        let verb = format!("invoke: {{ workflow: child, args: {{ {args} }} }}");
        let top = one("permits: { tools: ['nika:read'] }", "", &verb);
        let report = Memory::new(&[("top", &top), ("child", &child)]).check();
        assert_eq!(codes(&report).join(" "), expected);
        let needed = report.radius().unwrap().needed();
        assert_eq!(needed.contains_key(&crate::List::Read), args.is_empty());
    }
}

#[test]
fn a_file_that_is_read_for_its_block_must_have_one() {
    let read = |source: &str| crate::check_permits("a".as_ref(), source.as_bytes());
    assert_eq!(
        read("fs: { read: [a] }").unwrap_err().diagnostics[0].code.as_str(),
        "NIKA-AUTH-006"
    );
    read("permits: {}").unwrap();
}
