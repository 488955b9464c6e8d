//! `onceward policy test`.

use std::{collections::BTreeSet, path::PathBuf};

use clap::Args;
use onceward_core::{
    agents,
    json::never_blank,
    policy::Question,
    rules::{Judgement, Tenant},
    scope::{Input, Target},
};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Candidate, gist};
use crate::commands::{
    input::Document,
    output::{Console, Exit, Failure, Outcome, Report, Text, Tone},
};

#[derive(Args)]
pub(crate) struct Test {
    /// Files of cases, in YAML or JSON
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    candidate: Candidate,
    #[command(flatten)]
    pub(super) console: Console,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Suite {
    tenant: Option<String>,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Case {
    name: String,
    actor: String,
    /// Those who delegated to the actor, or called it.
    #[serde(default)]
    via: Vec<String>,
    workspace_owner: Option<String>,
    operation: String,
    target: Target,
    #[serde(default)]
    input: Input,
    expect: Expectation,
}

/// What is left out is not checked.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Expectation {
    decision: Decision,
    #[serde(default, deserialize_with = "never_blank", skip_serializing_if = "Option::is_none")]
    approvals: Option<u8>,
    #[serde(default, deserialize_with = "never_blank", skip_serializing_if = "Option::is_none")]
    staged: Option<bool>,
    #[serde(default, deserialize_with = "never_blank", skip_serializing_if = "Option::is_none")]
    no_standing: Option<bool>,
    #[serde(default, deserialize_with = "never_blank", skip_serializing_if = "Option::is_none")]
    rules: Option<BTreeSet<String>>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
enum Decision {
    /// With no review.
    Allow,
    Review,
    Deny,
}

impl Expectation {
    fn is_met_by(&self, got: &Judgement) -> bool {
        let decision = match (&got.refusal, got.approvals) {
            (Some(_), _) => Decision::Deny,
            (None, 0) => Decision::Allow,
            (None, _) => Decision::Review,
        };
        self.decision == decision
            && self.approvals.is_none_or(|it| it == got.approvals)
            && self.staged.is_none_or(|it| it == got.staged)
            && self.no_standing.is_none_or(|it| it == got.no_standing)
            && self.rules.as_ref().is_none_or(|it| *it == got.rules)
    }
}

impl Case {
    /// A mistyped name is an error, since it would pass any case that expects no rule to apply.
    fn judge(&self, tenant: &Tenant) -> Result<Judgement, String> {
        let Self { operation, target, input, .. } = self;
        let parties = Vec::from_iter(self.via.iter().chain([&self.actor]).map(String::as_str));
        for name in parties.iter().copied().chain(self.workspace_owner.as_deref()) {
            match (agents::split_holder(name), &self.workspace_owner) {
                (Some(_), None) => {
                    return Err(format!("{name} is an installed agent; give its workspaceOwner"));
                }
                (None, _) if tenant.identity(name).is_none() && !tenant.is_person(name) => {
                    return Err(format!("{name:?} is not among the tenant's identities"));
                }
                _ => {}
            }
        }
        tenant.judge(&Question {
            parties,
            workspace_owner: self.workspace_owner.as_deref(),
            operation,
            target,
            input,
        })
    }
}

pub(super) async fn test(Test { files, candidate, .. }: &Test) -> Outcome {
    let (mut text, mut results, mut failed) = (Text::default(), Vec::new(), 0);
    for path in files {
        let file = path.display().to_string();
        let flawed = |why| Failure::usage(format!("{file}: {why}"), "Correct that file.");
        let Suite { tenant, cases } = Document::read(path)?.parse()?;
        if cases.is_empty() {
            return Err(flawed("it has no cases".into()));
        }
        let tenant = candidate.load(tenant.as_deref()).await?;
        for case in cases {
            let got = case
                .judge(&tenant)
                .map_err(|why| flawed(format!("case {:?}: {why}", case.name)))?;
            let passed = case.expect.is_met_by(&got);
            if passed {
                text.toned("ok", Tone::Good, &case.name);
            } else {
                failed += 1;
                text.toned("FAILED", Tone::Bad, format!("{} ({file})", case.name));
                text.field("  expected", json!(case.expect));
                text.field("  got", gist(&got));
            }
            results.push(json!({ "file": file, "name": case.name, "passed": passed, "expected": case.expect, "got": got }));
        }
    }
    let passed = results.len() - failed;
    let (tone, exit) =
        if failed == 0 { (Tone::Good, Exit::Done) } else { (Tone::Bad, Exit::Failed) };
    text.gap();
    text.line(tone, format!("{passed} passed, {failed} failed."));
    Ok(Report::new(&json!({ "passed": passed, "failed": failed, "cases": results }), text, exit))
}
