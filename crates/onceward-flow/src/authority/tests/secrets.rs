use super::{assert_codes, call, errors, task, underlined, workflow};

fn head(egress: &str) -> String {
    format!(
        "permits: {{ net: {{ http: [example.com, other.example] }}, exec: [cat], tools: ['*'] }}
inputs: {{ host: {{ type: string, default: example.com }}, page: {{ type: string }} }}
secrets:
  key: {{ source: env, key: KEY, egress: [{egress}] }}
  other: {{ source: env, key: OTHER, egress: [{{ to: 'nika:notify' }}] }}"
    )
}

const CAT: &str = "exec: { command: [cat], stdin: '<<secrets.key>>' }";
const THINK: &str = "infer: { model: mock/echo, prompt: '<<secrets.key>>' }";

#[test]
fn a_secret_goes_only_where_its_egress_says() {
    let fetch =
        |url: &str| call("fetch", &format!("url: '{url}', headers: {{ a: '<<secrets.key>>' }}"));
    let notify = |target: &str, message: &str| {
        call("notify", &format!("target: '{target}', message: '{message}'"))
    };
    let host = "{ to: 'nika:fetch', host: Example.com }";
    let itself = "{ to: 'nika:notify', host_from_self: true }";
    for (egress, verb, allowed) in [
        ("", CAT.to_owned(), false),
        ("", THINK.into(), false),
        ("", call("log", "message: '<<secrets.key>>'"), false),
        ("", call("hash", "op: sign, content: a, key: '<<secrets.key>>'"), true),
        ("", call("hash", "op: sign, content: '<<secrets.key>>', key: '<<secrets.key>>'"), false),
        ("{ to: exec }", CAT.into(), true),
        ("{ to: agent }", THINK.into(), false),
        ("{ to: exec, host: example.com }", CAT.into(), false),
        ("{ to: 'nika:fetch' }", fetch("https://other.example"), true),
        (host, fetch("https://example.com/a"), true),
        (host, fetch("https://example.com/<<inputs.page>>"), true),
        (host, fetch("https://other.example"), false),
        (host, fetch("https://<<inputs.host>>/a"), false),
        (host, fetch("https://example.com<<inputs.page>>"), false),
        (itself, notify("<<secrets.key>>", "a"), true),
        (itself, notify("<<secrets.key>>", "<<secrets.other>>"), false),
        (itself, notify("https://example.com/<<secrets.key>>", "a"), false),
        (itself, notify("https://example.com", "<<secrets.key>>"), false),
    ] {
        let source = workflow(&head(egress), &[task("t", "", &verb)]);
        assert_codes(&source, if allowed { &[] } else { &["SEC-006"] });
    }
}

#[test]
fn the_mark_follows_every_output_but_a_models() {
    let source = |egress: &str, verb: &str, field: &str| {
        let outputs = format!("{}\noutputs: {{ a: '<<tasks.t.{field}>>' }}", head(egress));
        workflow(&outputs, &[task("t", "", verb)])
    };
    assert_codes(&source("{ to: exec }", CAT, "output"), &["SEC-007"]);
    assert_codes(&source("{ to: exec }", CAT, "error"), &["SEC-007"]);
    assert_codes(&source("", CAT, "output"), &["SEC-006", "SEC-007"]);
    assert_codes(&source("{ to: exec }", CAT, "status"), &[]);
    assert_codes(&source("{ to: exec }, { to: outputs }", CAT, "output"), &[]);
    assert_codes(&source("{ to: infer }", THINK, "output"), &[]);
}

#[test]
fn the_message_gives_the_route() {
    let keys = "with: { all: '<<group.cats>>' }, for_each: { items: '<<with.all>>' }";
    let tasks =
        [task("t", "group: cats", CAT), task("say", keys, &call("log", "message: 'a <<item>>'"))];
    let source = workflow(&head("{ to: exec }"), &tasks);
    let [error] = &errors(&source)[..] else { panic!("{:#?}", errors(&source)) };
    assert_eq!(
        error.message,
        "secret `key` reaches `nika:log` in task `say`, \
         by secrets.key -> tasks.t -> group.cats -> with.all -> item"
    );
    assert_eq!(underlined(&source, error), "${{ item }}");
}

#[test]
fn one_secret_among_many_is_found_at_the_end_of_a_chain() {
    let mut head = "permits: { exec: [cat], tools: ['nika:log'] }\nsecrets:".to_owned();
    let mut tasks = vec![task("t0", "", "exec: { command: [cat] }")];
    for n in 1..300 {
        let log = if n == 200 { "" } else { ", { to: 'nika:log' }" };
        head += &format!("\n  s{n}: {{ source: env, key: A, egress: [{{ to: exec }}{log}] }}");
        let verb = format!("exec: {{ command: [cat], stdin: '<<with.a>><<secrets.s{n}>>' }}");
        let keys = format!("with: {{ a: '<<tasks.t{}.output>>' }}", n - 1);
        tasks.push(task(&format!("t{n}"), &keys, &verb));
    }
    tasks.push(task(
        "say",
        "with: { a: '<<tasks.t299.output>>' }",
        &call("log", "message: '<<with.a>>'"),
    ));
    let errors = errors(&workflow(&head, &tasks));
    assert_eq!(errors.len(), 1, "{errors:#?}");
    assert!(errors[0].message.contains("by secrets.s200 -> ... -> "), "{errors:#?}");
}

#[test]
fn a_secret_in_the_default_model_reaches_the_tasks_that_use_it() {
    let head = format!("{}\nmodel: 'mock/<<secrets.key>>'", head(""));
    assert_codes(&workflow(&head, &["t: { infer: { prompt: a } }"]), &["SEC-006"]);
    assert_codes(&workflow(&head, &["t: { agent: { prompt: a } }"]), &["SEC-006"]);
    assert_codes(&workflow(&head, &["t: { infer: { prompt: a, model: mock/echo } }"]), &[]);
}
