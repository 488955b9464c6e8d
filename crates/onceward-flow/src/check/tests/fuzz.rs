//! Damages a workflow that uses most of the language, and holds the check to its promises.

use proptest::prelude::*;
use serde_json::Value;

use super::*;
use crate::check::testing::{any_json, cases};
use crate::diagnostic::{Diagnostics, Span};
use crate::syntax::{Target, Verb};

const RICH: &str = r#"nika: rich
model: mock/echo
run: {entropy: {seeded: 1}, clock: virtual}
inputs: {name: {type: {string: {pattern: "^é", max_len: 9}}, default: é}}
const: {list: {type: {array: integer}, value: [1]}}
secrets: {key: {source: env, key: KEY, egress: [{to: exec}]}}
permits: {exec: [ls], env: [A], fs: {write: [out/*]}, net: {http: [example.com]}, tools: ["nika:*"]}
tasks:
  list:
    exec: {command: [ls, "${{ item }}"], env: {K: "${{ secrets.key }}"}, decode: json}
    for_each: {items: "${{ const.list }}", max_parallel: 2}
    retry: {max_attempts: 2, on_codes: [NIKA-EXEC-001]}
    timeout: 1m30s
  ask:
    infer: {prompt: "Hi ${{ inputs.name }}", temperature: 1, vision: []}
    returns: {object: {a: {optional: {enum: [x]}}}}
    group: all
    on_error: {recover: {a: x}}
  post:
    with: {s: "${{ tasks.ask.status }}", a: "${{ tasks.ask.output.a }}", all: "${{ group.all }}"}
    when: ${{ with.s in ['success'] && size(with.all) > 0 }}
    invoke: {tool: "nika:fetch", args: {url: "https://example.com", method: POST, form: {a: b}}}
  tidy:
    after: {list: unwind}
    agent: {prompt: Tidy, tools: ["nika:done"], max_turns: 2}
outputs: {a: {value: "${{ tasks.post.output }}", type: string}}
"#;

fn holds_its_promises(source: &str) {
    let report = report(source);
    for found in &report.findings()[0].diagnostics {
        let Span { start, end } = found.span;
        assert!(source.get(start..end).is_some(), "{found:?}");
        assert!(!found.message.is_empty() && !found.remedy.is_empty(), "{found:?}");
    }
    let Some(checked) = report.checked() else { return assert_ne!(report.errors().count(), 0) };
    assert_eq!(checked.graph.order().len(), checked.workflow.tasks.len());
    for task in checked.workflow.tasks.values() {
        assert!(!matches!(task.verb, Verb::Invalid));
        assert!(
            !matches!(&task.verb, Verb::Invoke(call) if matches!(*call.target, Target::Invalid))
        );
    }
}

fn pointers(value: &Value, here: String, all: &mut Vec<String>) {
    let items = value.as_array().into_iter().flatten().enumerate();
    let members = value.as_object().into_iter().flatten().map(|(key, it)| (key.clone(), it));
    for (step, inner) in items.map(|(position, it)| (position.to_string(), it)).chain(members) {
        pointers(inner, format!("{here}/{step}"), all);
    }
    all.push(here);
}

#[test]
fn the_undamaged_workflow_is_valid() {
    assert_codes("", [RICH.to_owned()]);
}

proptest! {
    #![proptest_config(cases(150))]

    #[test]
    fn with_any_value_replaced(at: prop::sample::Index, from: Option<prop::sample::Index>, other in any_json()) {
        let root = crate::yaml::read(RICH.as_bytes(), &mut Diagnostics::default()).1.unwrap();
        let (mut document, mut places) = (root.to_json(), Vec::new());
        pointers(&document, String::new(), &mut places);
        let moved = from.and_then(|from| document.pointer(&places[from.index(places.len())]).cloned());
        *document.pointer_mut(&places[at.index(places.len())]).unwrap() = moved.unwrap_or(other);
        holds_its_promises(&document.to_string());
    }

    #[test]
    fn with_any_characters_retyped(at: prop::sample::Index, lost in 0..4_usize, typed in "[ -~é\n]{0,2}") {
        let (characters, at) = (RICH.chars(), at.index(RICH.chars().count()));
        let damaged = characters.clone().take(at).chain(typed.chars()).chain(characters.skip(at + lost));
        holds_its_promises(&String::from_iter(damaged));
    }
}
