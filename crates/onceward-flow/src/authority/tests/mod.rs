//! Each rule, through the whole check.

mod consent;
mod fit;
mod graph;
mod secrets;

use crate::check::testing::{codes, report};
use crate::diagnostic::Diagnostic;

/// A workflow of `head`, which holds any other keys, and `tasks`, one to a line.
pub(crate) fn workflow(head: &str, tasks: &[impl AsRef<str>]) -> String {
    let tasks: String = tasks.iter().map(|task| format!("  {}\n", task.as_ref())).collect();
    // `<<a>>` spares the tests from doubling braces.
    format!("nika: test\n{head}\ntasks:\n{tasks}").replace("<<", "${{ ").replace(">>", " }}")
}

/// The verb that invokes `nika:<tool>`.
pub(crate) fn call(tool: &str, args: &str) -> String {
    format!("invoke: {{ tool: 'nika:{tool}', args: {{ {args} }} }}")
}

/// A task, from its id, its other keys and its verb.
pub(crate) fn task(id: &str, keys: &str, verb: &str) -> String {
    let comma = if keys.is_empty() { "" } else { ", " };
    format!("{id}: {{ {keys}{comma}{verb} }}")
}

#[track_caller]
fn assert_codes(source: &str, expected: &[&str]) {
    assert_eq!(codes(&report(source)), expected, "{source}\n{:#?}", errors(source));
}

fn errors(source: &str) -> Vec<Diagnostic> {
    report(source).errors().map(|(_, error)| error.clone()).collect()
}

fn underlined<'a>(source: &'a str, found: &Diagnostic) -> &'a str {
    source.get(found.span.start..found.span.end).unwrap()
}
