//! Grants that nothing can use. Where a target is unknown, any grant of its kind may be needed.

use std::collections::HashSet;

use onceward_sandbox::permits::{Access, HostGrant, PathGlob, PathGrants, ToolGlob};

use super::Audit;
use crate::code::Code;
use crate::diagnostic::{Diagnostics, Span, Spanned};
use crate::radius::{Effect, List, Radius, Target};
use crate::syntax::ExecPermit;

pub(super) fn check(audit: &Audit<'_>, radius: &Radius, found: &mut Diagnostics) {
    let Some(block) = &audit.workflow.permits else { return };
    let visible = radius.visible();
    let names = |list| visible.get(&list).into_iter().flatten();
    let is_named = |list, entry: &str| visible.get(&list).is_some_and(|all| all.contains(entry));
    let mut sweep = |entries: &[Spanned<String>], is_used: &dyn Fn(&str) -> bool| {
        for entry in entries.iter().filter(|entry| !is_used(entry)) {
            hint(entry.span, entry, found);
        }
    };

    for (access, entries) in [(Access::Read, &block.read), (Access::Write, &block.write)] {
        if !radius.may_use(Target::Path(access)) {
            let used = used_paths(audit.permits.paths(access), access, radius);
            sweep(entries, &|entry| {
                entry.parse::<PathGlob>().is_ok_and(|grant| used.contains(&grant))
            });
        }
    }
    if !radius.may_use(Target::Host) {
        sweep(&block.http, &|entry| match entry.parse() {
            Ok(HostGrant::Exactly(host)) => is_named(List::Hosts, &host.to_string()),
            _ => names(List::Hosts).next().is_some(),
        });
    }
    sweep(&block.tools, &|entry| {
        let covers = |grant: ToolGlob| {
            grant.excludes()
                || names(List::Tools).flat_map(|id| id.parse()).any(|it| grant.covers(&it))
        };
        is_named(List::Tools, entry) || entry.parse().is_ok_and(covers)
    });
    let starts_processes = radius.starts_processes();
    sweep(&block.env, &|_| starts_processes);
    match &block.exec {
        Some(Spanned { value: ExecPermit::Programs(programs), .. })
            if !radius.may_use(Target::Program) =>
        {
            sweep(programs, &|program| is_named(List::Programs, program));
        }
        Some(Spanned { value: ExecPermit::All(true), span }) if !radius.conduct.executes => {
            hint(*span, "exec", found);
        }
        _ => {}
    }
}

fn used_paths<'a>(
    grants: &'a PathGrants,
    access: Access,
    radius: &Radius,
) -> HashSet<&'a PathGlob> {
    let effects = radius.effects.keys().filter_map(Effect::paths);
    let touched: PathGrants = effects.filter(|(own, _)| *own == access).map(|(_, it)| it).collect();
    let mut used = HashSet::new();
    for paths in touched.iter() {
        let above = grants.above(paths.prefix());
        used.extend(above.filter(|grant| !paths.is_literal() || grant.matches(paths.prefix())));
    }
    // A search reads whatever is granted beneath its directory.
    used.extend(
        grants.iter().filter(|grant| touched.above(grant.prefix()).any(|it| !it.is_literal())),
    );
    used
}

fn hint(span: Span, entry: &str, found: &mut Diagnostics) {
    let message = format!("no task uses the grant of `{entry}`");
    found.report(Code::UNUSED_GRANT, span, message, "remove it, and the boundary is narrower");
}
