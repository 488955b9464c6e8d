//! The rules, as tables from a code to the mistakes that earn it, beside near misses that are valid.

mod builtins;
mod files;
mod fuzz;
mod graph;
mod syntax;

use super::testing::{codes, report};

/// Asserts that each source has errors of just the `expected` codes, separated by spaces.
/// `ASK` stands for a verb that needs no permit.
#[track_caller]
fn assert_codes(expected: &str, sources: impl IntoIterator<Item = String>) {
    for source in sources {
        let report = report(&source.replace("ASK", "infer: {prompt: hi}"));
        let errors: Vec<_> = report.errors().map(|(_, error)| error).collect();
        assert_eq!(codes(&report).join(" "), expected, "\n{source}\n{errors:#?}");
    }
}

/// Each case is the inside of `tasks:`, in a workflow that may run anything.
#[track_caller]
fn assert_tasks(expected: &str, cases: &[&str]) {
    let envelope = "nika: test
inputs: {n: {type: integer}}
const: {list: [1, 2]}
secrets: {key: {source: env, key: KEY}}
permits: {exec: true, tools: ['*'], fs: {write: ['**']}, net: {http: [example.com]}}";
    assert_codes(expected, cases.iter().map(|tasks| format!("{envelope}\ntasks: {{{tasks}}}")));
}

/// Each case is the inside of the only task.
#[track_caller]
fn assert_task(expected: &str, cases: &[&str]) {
    cases.iter().for_each(|task| assert_tasks(expected, &[&format!("a: {{{task}}}")]));
}
