//! Private data, untrusted input and a way out, together: a person must stand between them.

use std::collections::HashSet;

use onceward_sandbox::Permits;

use super::flow::{Cargo, Flow, Place};
use super::masks::{BATCH, Masks};
use super::{Audit, Profile};
use crate::builtin::Builtin;
use crate::code::Code;
use crate::diagnostic::Diagnostics;
use crate::syntax::{Task, TaskIndex, When};

pub(super) fn check(audit: &Audit<'_>, found: &mut Diagnostics) {
    if !has_all_three(audit.permits) {
        return;
    }
    let flow = Flow::new(audit, Cargo::Untrusted);
    let sources = audit.each(&audit.order).filter(|(_, profile)| profile.conduct.is_source);
    let untrusted = flow.spread(sources.map(|(task, _)| (Place::Result(task), 1)));
    let gated = gated(audit);

    // Once untrusted data may be in a file, any later program may read it.
    let mut stored_by = None;
    for (task, Profile { task: written, conduct, .. }) in audit.each(&audit.order) {
        let (span, how) = match (untrusted.route(Place::Verb(task), 1).next(), stored_by) {
            (Some((_, span)), _) if conduct.is_outward => (span, "uses untrusted data".to_owned()),
            (None, Some(writer)) if conduct.executes => {
                let writer = audit.id(writer);
                (written.verb_span, format!("may read untrusted data that `{writer}` has stored"))
            }
            _ => continue,
        };
        if conduct.writes_files || conduct.executes {
            stored_by.get_or_insert(task);
        }
        if !gated.contains(&task) {
            found.report(
                Code::UNGATED_WAY_OUT,
                span,
                format!(
                    "task `{}` {how}, and the block lets private files be read and sent out",
                    audit.id(task)
                ),
                "put one `nika:prompt` with no `default` or `on_error` on every route to this task, \
                 or move the reading of files to another workflow",
            );
        }
    }
}

fn has_all_three(permits: &Permits) -> bool {
    let executes = !permits.programs.is_none();
    let takes_input =
        executes || permits.tools.allows(Builtin::Fetch.id()) || permits.tools.reaches("mcp:");
    let has_way_out = executes
        || !permits.hosts.is_empty()
        || permits.write.iter().any(|grant| {
            let top = grant.prefix();
            top.leaves_workspace() || top.names().first().is_some_and(|name| name.starts_with('~'))
        });
    !permits.read.is_empty() && takes_input && has_way_out
}

/// Whether `task` is a prompt that nothing but an answer gets past.
fn needs_a_person(task: &Task) -> bool {
    let Some((Builtin::Prompt, call)) = task.verb.builtin() else { return false };
    let never_asks = matches!(task.when.as_deref(), Some(When::Literal(false)));
    call.arg("default").is_none() && task.on_error.is_none() && !never_asks
}

/// The tasks to which every route passes through one and the same such prompt.
fn gated(audit: &Audit<'_>) -> HashSet<TaskIndex> {
    let prompts = audit.each(&audit.order).filter(|(_, profile)| needs_a_person(profile.task));
    let prompts: Vec<_> = prompts.map(|(task, _)| task).collect();
    let mut gated = HashSet::new();
    for batch in prompts.chunks(BATCH) {
        let mut passed = Masks::of(batch.iter().copied(), audit.profiles.len());
        for &task in &audit.order {
            let on_every_route =
                audit.producers(task).map(|it| passed.get(it)).reduce(|a, b| a & b);
            if let Some(prompts) = on_every_route.filter(|&prompts| prompts != 0) {
                passed.add(task, prompts);
                gated.insert(task);
            }
        }
    }
    gated
}
