//! `onceward explain`. It reads the operation's evidence, and so quotes the rules as they were.

use clap::Args;
use onceward_core::{Uuid, policy::PolicySource, rules::Judgement};
use onceward_evidence::{Bundle, GrantRecord};
use serde_json::json;

use super::gist;
use crate::commands::{
    describe,
    output::{Exit, Failure, Outcome, Report, Text, Tone},
    session::Session,
};

#[derive(Args)]
pub(crate) struct Explain {
    /// The operation
    id: Uuid,
}

pub(crate) async fn explain(Explain { id }: Explain, Session { client, .. }: &Session) -> Outcome {
    let verified = onceward_evidence::verify(&client.evidence(id).await?, &client.keys().await?);
    let unsound = |flaw| {
        Failure::failed(
            "EVIDENCE_INVALID",
            format!("{flaw}"),
            "Have an admin run `onceward ledger verify`.",
        )
    };
    let Bundle { operation, grants, policies, .. } = verified.map_err(unsound)?.bundle;
    let ruling = operation.policy.as_ref();
    let snapshot =
        policies.iter().find(|it| Some(it.digest()) == ruling.map(|ruling| ruling.snapshot));
    let names = ruling.into_iter().flat_map(|ruling| &ruling.rules);
    let rules = Vec::from_iter(names.filter_map(|name| Some((name, snapshot?.rule(name)?))));
    let judgement = Judgement::recorded_in(&operation);

    let mut text = Text::saying(Tone::Strong, format!("Operation {id}"));
    describe::operation::change(&mut text, &operation);
    text.heading("Authority");
    describe::review::authority(&mut text, &operation);
    for GrantRecord { grant, .. } in &grants {
        let constraints = grant.terms.scope.allow.iter();
        text.fields(
            "allows",
            constraints.map(|(field, rule)| format!("{field}: {rule}, for {}", grant.holder)),
        );
    }
    text.heading("Policy");
    text.field("policy", describe::review::policy(&operation));
    for (name, PolicySource { name: file, text: rule }) in &rules {
        text.field("rule", format!("{name}, in {file}"));
        rule.lines().for_each(|line| text.verbatim("", Tone::Plain, line));
    }
    text.heading("Decision");
    text.fields("rules gave", judgement.as_ref().map(gist));
    let review = &operation.review;
    if review.required > ruling.map_or(0, |ruling| ruling.approvals) {
        text.field("review", "asked for by its enrollment or its mandate, not by the policy");
    }
    text.fields(
        "approvals",
        (review.required > 0).then(|| describe::review::approvals(&operation)),
    );
    describe::operation::standing(&mut text, &operation);

    let rules = rules
        .iter()
        .map(|(name, rule)| json!({ "id": name, "file": rule.name, "text": rule.text }));
    let explanation = json!({
        "operationId": id, "chain": operation.chain, "enrollment": operation.enrollment,
        "policy": ruling, "rules": Vec::from_iter(rules), "judgement": judgement, "review": review,
        "approvals": operation.approvals, "state": operation.state, "reason": operation.reason,
    });
    Ok(Report::new(&explanation, text, Exit::Done))
}
