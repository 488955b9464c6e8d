//! What a model reads about a tool before it calls it.

use std::collections::BTreeSet;

use onceward_core::{
    rules::{Allowance, ApprovalRule, Approvals, Offer},
    scope::Constraint,
};
use serde_json::json;

use super::profiles::COMMIT;

/// A description goes into every prompt, however many grants the caller holds.
const MAX_ALLOWANCES: usize = 8;

pub(super) fn of(offer: &Offer<'_>) -> String {
    let allowances = BTreeSet::from_iter(offer.allowances.iter().map(allowance));
    let mut lines = vec![offer.kind.description.clone(), "\nOnceward allows this:".into()];
    lines.extend(allowances.iter().take(MAX_ALLOWANCES).cloned());
    if allowances.len() > MAX_ALLOWANCES {
        lines.push("- And more, which onceward_grants shows.".into());
    }
    if offer.has_policy {
        lines.push("A policy may also refuse a call, or ask a person to approve it.".into());
    }
    lines.join("\n")
}

fn allowance(Allowance { target, constraints, approvals, is_staged }: &Allowance<'_>) -> String {
    let limits = match conditions(constraints.iter().map(|(field, rule)| (field, rule))) {
        None => String::new(),
        Some(conditions) => format!(", only if {conditions}"),
    };
    let staging = match is_staged {
        true => format!(" But nothing is sent until you have then called {COMMIT}."),
        false => String::new(),
    };
    format!("- On {target}{limits}. {}{staging}", review(approvals))
}

fn review(approvals: &Approvals) -> String {
    let rule = |count, when: Option<String>| {
        let calls = when.map_or("each call".into(), |when| format!("a call in which {when}"));
        format!("{} must first approve {calls}.", people(count))
    };
    let rules = match approvals {
        Approvals::Always(0) => Vec::new(),
        Approvals::Always(count) => vec![rule(*count, None)],
        Approvals::When(rules) => (rules.iter().filter(|rule| rule.count > 0))
            .map(|ApprovalRule { when, count }| rule(*count, conditions(when.iter())))
            .collect(),
    };
    if rules.is_empty() { "It runs at once, with no review.".into() } else { rules.join(" ") }
}

pub(super) fn people(count: u8) -> String {
    if count == 1 { "A person".into() } else { format!("{count} people") }
}

fn conditions<'a>(all: impl Iterator<Item = (&'a String, &'a Constraint)>) -> Option<String> {
    let parts = all.flat_map(|(field, Constraint { one_of, like, path_under, min, max })| {
        [
            one_of.as_ref().map(|values| format!("`{field}` is one of {}", json!(values))),
            like.as_ref().map(|pattern| format!("`{field}` matches {pattern:?}")),
            path_under.as_ref().map(|folder| format!("`{field}` is a path under {folder:?}")),
            min.map(|min| format!("`{field}` is at least {min}")),
            max.map(|max| format!("`{field}` is at most {max}")),
        ]
    });
    parts.flatten().reduce(|all, part| format!("{all} and {part}"))
}
