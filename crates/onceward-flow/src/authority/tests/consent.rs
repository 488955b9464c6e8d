use super::{assert_codes, call, errors, task, workflow};

const BLOCK: &str = "permits: { fs: { write: ['*'] }, exec: ['true'], tools: ['nika:*'] }
inputs: { force: { type: bool, default: false } }";
const RUN: &str = "exec: { command: ['true'] }";

fn ask(id: &str, keys: &str) -> String {
    task(id, keys, &call("prompt", "message: sure?"))
}

fn guard(gate: &str) -> String {
    format!("with: {{ ok: '<<tasks.{gate}.output>>' }}, when: '<<with.ok == true>>'")
}

fn note(id: &str, keys: &str) -> String {
    task(id, keys, &call("log", "message: a"))
}

fn write(id: &str, keys: &str) -> String {
    task(id, keys, &call("write", &format!("path: {id}, content: a")))
}

#[test]
fn a_when_protects_unless_it_is_certain_to_hold_after_no() {
    for (when, runs) in [
        ("with.ok == true", false),
        ("with.ok != false", false),
        ("with.ok in [true]", false),
        ("with.ok == true && inputs.force", false),
        ("with.ok == true || inputs.force", false),
        ("size(with.status) > 0", false),
        ("with.ok ? true : false", false),
        ("with.ok == false", true),
        ("!with.ok", true),
        ("with.ok != null", true),
        ("with.ok in [true, false]", true),
        ("with.status == 'success'", true),
        ("inputs.force || with.status != 'failure'", true),
        ("(with.ok ? 'yes' : 'no') == 'no'", true),
        ("with.ok == true || true", true),
    ] {
        let keys = format!(
            "with: {{ ok: '<<tasks.ask.output>>', status: '<<tasks.ask.status>>' }}, when: \"<<{when}>>\""
        );
        let source = workflow(BLOCK, &[ask("ask", ""), write("save", &keys)]);
        assert_codes(&source, if runs { &["SEC-014"] } else { &[] });
    }
}

#[test]
fn a_route_goes_on_through_what_runs_and_through_a_skipped_stages_value() {
    let value = "with: { a: '<<tasks.stage.output>>' }";
    let (open, guarded) = ("after: { ask: success }", &*guard("ask"));
    for (stage, last, runs) in [
        (open, "after: { stage: terminal }", true),
        (open, "after: { stage: failure }", false),
        (guarded, "after: { stage: success }", false),
        (guarded, "after: { stage: skipped }", false),
        (guarded, value, true),
        (guarded, "with: { all: '<<group.stages>>' }", true),
        (guarded, &format!("{value}, after: {{ stage: success }}"), false),
        (guarded, &format!("{value}, after: {{ next: success }}"), false),
        (guarded, &format!("{value}, when: '<<with.a != null>>'"), false),
        (guarded, "after: { reader: success }", true),
    ] {
        let tasks = [
            ask("ask", ""),
            note("stage", &format!("group: stages, {stage}")),
            note("next", "after: { stage: success }"),
            note("reader", value),
            write("save", last),
        ];
        assert_codes(&workflow(BLOCK, &tasks), if runs { &["SEC-014"] } else { &[] });
    }
}

#[test]
fn only_a_confirming_prompt_is_a_gate() {
    let question = task("ask", "", &call("prompt", "mode: input, message: name?"));
    assert_codes(&workflow(BLOCK, &[question, write("save", "after: { ask: success }")]), &[]);
}

#[test]
fn each_of_many_gates_answers_for_its_own_task() {
    let mut tasks = vec![ask("ask0", "")];
    for n in 1..300 {
        let (gate, after) = (format!("ask{n}"), format!("after: {{ ask{}: success }}", n - 1));
        let bare = format!("after: {{ {gate}: success }}");
        let keys = if n % 128 == 127 { bare } else { guard(&gate) };
        tasks.extend([ask(&gate, &after), write(&format!("save{n}"), &keys)]);
    }
    let errors = errors(&workflow(BLOCK, &tasks));
    assert_eq!(errors.len(), 2, "{errors:#?}");
    assert!(errors[0].message.starts_with("task `save127` runs even if `ask127`"));
    assert!(errors[1].message.starts_with("task `save255` runs even if `ask255`"));
}

#[test]
fn one_answer_releases_one_kind_of_effect() {
    let with = |more: &[String]| {
        workflow(BLOCK, &[&[ask("ask", ""), write("save", &guard("ask"))], more].concat())
    };
    let later = "after: { save: success }";
    assert_codes(&with(&[write("copy", &guard("ask"))]), &[]);
    assert_codes(&with(&[task("run", &guard("ask"), RUN)]), &["SEC-010"]);
    assert_codes(&with(&[task("run", later, RUN)]), &["SEC-010"]);
    assert_codes(&with(&[ask("again", later), task("run", &guard("again"), RUN)]), &[]);
}
