//! What a grant allows, and how much of that is left.

use onceward_core::{
    api::GrantView,
    grant::{Grant, StandingApproval, Terms},
    scope::{Compensates, Selector, TargetPattern},
};

use super::{join, moment, relative, target};
use crate::commands::output::Text;

pub(crate) fn terms(text: &mut Text, view: &GrantView) {
    let Grant { holder, standing, terms, expires_at, .. } = &view.grant;
    let Terms { scope, calls, delegable, .. } = terms;
    text.field("holder", format!("{holder}{}", if *delegable { ", who may delegate" } else { "" }));
    text.fields("parent", view.parent);
    text.fields("calls", calls);
    text.fields("operations", &scope.operations);
    text.field("target", pattern(&scope.target));
    text.fields("allows", scope.allow.iter().map(|(field, rule)| format!("{field}: {rule}")));
    if scope.compensates == Compensates::Any {
        text.field("compensates", "anyone's operations");
    }
    text.field("enrollments", enrollments(view));
    text.field("used", usage(&view.grant));
    text.fields("expires", expires_at.map(moment));
    text.fields("standing", standing.as_ref().map(|name| format!("{name}, in the configuration")));
    standing_approvals(text, [view]);
}

/// Those that are neither spent nor revoked.
fn standing_approvals<'a>(text: &mut Text, views: impl IntoIterator<Item = &'a GrantView>) {
    for Grant { id, standing_approvals, .. } in
        views.into_iter().filter(|it| it.live).map(|it| &it.grant)
    {
        let open = standing_approvals
            .iter()
            .filter(|it| it.revocation.is_none() && it.used < it.terms.times);
        for StandingApproval { terms, used, .. } in open {
            text.heading(format!("Standing approval {}", terms.id));
            text.field("by", format!("{}, for {}", terms.approver, terms.actor));
            text.field("operation", &terms.operation);
            text.field("target", target(&terms.target));
            text.field("input", format!("as in operation {}", terms.reviewed));
            text.fields(
                "may differ",
                terms.allow.iter().map(|(field, rule)| format!("{field}: {rule}")),
            );
            text.field("used", format!("{used} of {}", terms.times));
            text.field("expires", moment(terms.expires_at));
            text.command(
                "revoke",
                &["grant", "revoke", &id.to_string(), "--standing-approval", &terms.id.to_string()],
            );
        }
    }
}

pub(crate) fn table(text: &mut Text, views: &[GrantView]) {
    let row = |view: &GrantView| {
        let status = match (&view.reason, view.grant.expires_at) {
            (Some(reason), _) => reason.code.to_string(),
            (None, Some(end)) => format!("ends {}", relative(end)),
            (None, None) => "standing".into(),
        };
        let Grant { id, holder, terms, .. } = &view.grant;
        let calls = terms.calls.iter().map(|agent| format!("call {agent}"));
        let operations = join(terms.scope.operations.iter().cloned().chain(calls), ", ");
        [id.to_string(), holder.clone(), status, enrollments(view), usage(&view.grant), operations]
    };
    let titles = ["ID", "HOLDER", "STATUS", "ENROLLMENTS", "USED", "OPERATIONS"];
    text.table(titles, views.iter().map(row));
    standing_approvals(text, views);
}

fn enrollments(view: &GrantView) -> String {
    if view.enrollments.is_empty() { "none".into() } else { join(&view.enrollments, ", ") }
}

pub(crate) fn pattern(pattern: &TargetPattern) -> String {
    let choices = |selector: &Selector| match selector {
        Selector::Any => "*".into(),
        Selector::Among(values) => join(values, "|"),
    };
    target(&pattern.0.iter().map(|(key, selector)| (key.clone(), choices(selector))).collect())
}

fn usage(Grant { terms: Terms { limits, .. }, usage, .. }: &Grant) -> String {
    let of = |most: Option<u64>| most.map(|most| format!(" of {most}")).unwrap_or_default();
    let spend = limits.spend.iter().map(|(unit, most)| {
        format!("{} of {most} {unit}", usage.spend.get(unit).copied().unwrap_or(0))
    });
    let noun = if limits.commits.unwrap_or(usage.commits) == 1 { "commit" } else { "commits" };
    let commits = format!("{}{} {noun}", usage.commits, of(limits.commits));
    let mut used = join([commits].into_iter().chain(spend), ", ");
    used.extend(limits.per.map(|window| format!(" per {window}")));
    let unsettled = usage.in_flight.saturating_add(usage.unknown);
    if unsettled > 0 || limits.concurrent.is_some() {
        used += &format!("; {unsettled}{} unsettled", of(limits.concurrent));
    }
    used
}
