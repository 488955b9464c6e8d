//! Child workflows and skills.

use std::path::Path;

use super::*;
use crate::check::testing::{Memory, checked};

const CHILD: &str = "nika: child
inputs:
  count: {type: integer, required: true}
  label: {type: string, required: true, default: none}
tasks: {a: {infer: {prompt: hi}}}
outputs: {total: {value: '${{ inputs.count }}', type: integer}, note: '${{ tasks.a.output }}'}";

fn calling(targets: &[&str]) -> String {
    let tasks = targets.iter().enumerate();
    let tasks = tasks.map(|(n, target)| format!("\n  t{n}: {{invoke: {{workflow: '{target}'}}}}"));
    format!("nika: x\ntasks:{}", String::from_iter(tasks))
}

#[test]
fn a_call_must_fit_the_childs_inputs_and_outputs() {
    for (expected, args, returns) in [
        ("", "count: 1", "{object: {total: number, note: bool}}"),
        (
            "",
            "count: '${{ inputs.n }}', label: '#${{ inputs.n }}'",
            "{object: {}, additional: true}",
        ),
        ("COMP-004", "label: a", "{map: integer}"),
        ("COMP-004", "count: one", "{map: integer}"),
        ("COMP-004", "count: '#${{ inputs.n }}'", "{map: integer}"),
        ("COMP-004", "count: 1, label: '${{ inputs.n }}'", "{map: integer}"),
        ("COMP-004", "count: 1, lable: a", "{map: integer}"),
        ("COMP-004", "count: 1", "{object: {total: string, note: string}}"),
        ("COMP-004", "count: 1", "{object: {total: integer}}"),
    ] {
        let parent = format!(
            "nika: x\ninputs: {{n: {{type: integer}}}}
tasks: {{a: {{invoke: {{workflow: child, args: {{{args}}}}}, returns: {returns}}}}}"
        );
        let report = Memory::new(&[("parent", &parent), ("child", CHILD)]).check();
        assert_eq!(codes(&report).join(" "), expected, "{parent}");
    }
}

#[test]
fn a_target_must_be_a_workflow_that_does_not_lead_back() {
    for (target, expected) in [
        ("absent", "COMP-001"),
        ("${{ inputs.x }}", "COMP-001"),
        ("registry:acme/audit@1", "COMP-001"),
        ("./main", "COMP-003"),
        ("sub/back", "COMP-003"),
    ] {
        let (main, back) = (calling(&[target]), calling(&["../main"]));
        let report = Memory::new(&[("main", &main), ("sub/back", &back)]).check();
        assert_eq!(codes(&report), [expected], "{target}");
    }
}

#[test]
fn nothing_is_quoted_from_a_file_that_is_not_a_workflow() {
    for private in ["token: hunter2", "[hunter2"] {
        let report = Memory::new(&[("main", &calling(&["private"])), ("private", private)]).check();
        assert_eq!(codes(&report), ["COMP-001"]);
        assert!(!format!("{report:?}").contains("hunter2"));
    }
}

#[test]
fn a_childs_errors_are_its_own_and_make_its_caller_invalid() {
    let main = calling(&["sub/child", "sub/../sub/child"]);
    let report = Memory::new(&[("main", &main), ("sub/child", "nika: x\ntasks: {a: {}}")]).check();
    let errors = Vec::from_iter(report.errors().map(|(file, it)| (&*file.path, it.code.as_str())));
    assert_eq!(errors, [(Path::new("sub/child"), "NIKA-PARSE-008")]);
    assert!(report.checked().is_none());
}

/// Each file calls the next one twice, so there are 2 to the power of `calls` ways to the last.
#[test]
fn each_child_is_read_once_and_calls_go_sixty_four_deep() {
    for (calls, expected) in [(64, ""), (65, "COMP-003")] {
        let file = |n: usize| {
            let next = (n + 1).to_string();
            let last = || "nika: x\ntasks: {a: {infer: {prompt: hi}}}".to_owned();
            (n.to_string(), if n < calls { calling(&[&next, &next]) } else { last() })
        };
        let files = Vec::from_iter((0..=calls).map(file));
        let files = Vec::from_iter(files.iter().map(|(name, text)| (name.as_str(), text.as_str())));
        let memory = Memory::new(&files);
        assert_eq!(codes(&memory.check()).join(" "), expected);
        assert_eq!(memory.reads.borrow().len(), 64);
    }
}

fn with_skill(path: &str) -> String {
    format!(
        "nika: x\npermits: {{fs: {{read: [skills/*]}}}}
tasks: {{a: {{agent: {{prompt: hi, skills: ['{path}']}}}}}}"
    )
}

const SKILL: &str = "---\nname: review\ndescription: Reviews\nlicense: MIT\n---\nBe kind.\n---\nOK";

#[test]
fn a_skill_is_read_beside_its_workflow_however_it_was_saved() {
    for text in [SKILL.to_owned(), format!("\u{feff}{}", SKILL.replace('\n', "\r\n"))] {
        let checked = checked(&[("dir/main", &with_skill("skills/a")), ("dir/skills/a", &text)]);
        let skill = &checked.skills[&0][0];
        assert_eq!(
            [&skill.name, &skill.description, &skill.body],
            ["review", "Reviews", "Be kind.\n---\nOK"]
        );
    }
}

#[test]
fn a_skill_needs_a_literal_path_and_front_matter() {
    for (path, text, expected) in [
        ("skills/absent", SKILL, "AGENT-003"),
        ("skills/*", SKILL, "AGENT-003"),
        ("skills/${{ 1 }}", SKILL, "AGENT-003"),
        ("skills/a", "# Review", "AGENT-004"),
        ("skills/a", "---\nname: a\ndescription: b", "AGENT-004"),
        ("skills/a", "---\nname: a\ndescription: ' '\n---", "AGENT-004"),
        ("skills/a", "---\nname: [\n---", "AGENT-004"),
    ] {
        let report = Memory::new(&[("main", &with_skill(path)), ("skills/a", text)]).check();
        assert_eq!(codes(&report), [expected], "{path} {text}");
    }
}

#[test]
fn a_skill_outside_the_permits_is_not_opened_so_its_existence_stays_unknown() {
    let main = with_skill("skills/../private");
    let [present, absent] = ["private", "other"].map(|name| {
        let files = [("main", main.as_str()), (name, SKILL)];
        let memory = Memory::new(&files);
        let report = memory.check();
        assert!(memory.reads.borrow().is_empty());
        assert_eq!(codes(&report), ["SEC-004"]);
        Vec::from_iter(report.errors().map(|(_, error)| error.clone()))
    });
    assert_eq!(present, absent);
}

#[test]
fn an_argument_keeps_its_producers_type_through_with() {
    for (expected, keys) in [
        ("", "returns: integer"),
        ("", "timeout: 1s"),
        ("COMP-004", "returns: string"),
        ("COMP-004", "returns: integer, for_each: {items: [1]}"),
    ] {
        let parent = "nika: x
tasks:
  a: {infer: {prompt: hi}, KEYS}
  b: {with: {n: '${{ tasks.a.output }}'}, invoke: {workflow: child, args: {count: '${{ with.n }}'}}}"
            .replace("KEYS", keys);
        let report = Memory::new(&[("parent", &parent), ("child", CHILD)]).check();
        assert_eq!(codes(&report).join(" "), expected, "{keys}");
    }
}
