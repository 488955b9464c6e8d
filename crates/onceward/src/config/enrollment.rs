//! One entry under `enrollments`.

use std::{collections::BTreeSet, fmt, ops::Deref};

use onceward_adapters::{git, kubernetes, mcp, slot};
use onceward_core::{
    Span,
    grant::Spend,
    rules::{Approvals, Enrollment, OperationTypes, StagingRule},
    scope::{Allow, Compensates, Mistake, Scope, TargetPattern},
    template::Template,
};
use serde::{
    Deserialize, Deserializer,
    de::{Error, SeqAccess, Unexpected, Visitor, value::SeqAccessDeserializer},
};
use serde_json::{Value, json};

use super::at;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct EnrollmentEntry {
    owner: String,
    pub(super) operations: Vec<String>,
    target: TargetPattern,
    #[serde(default)]
    allow: Allow,
    #[serde(default)]
    compensates: Compensates,
    #[serde(default = "one_approval", deserialize_with = "count_or_rules")]
    approvals: Approvals,
    #[serde(default, deserialize_with = "super::never_blank")]
    approvers: Option<BTreeSet<String>>,
    review_ttl: Option<Span>,
    #[serde(default)]
    staged: bool,
    prepare_ttl: Option<Span>,
    #[serde(default)]
    shadow: bool,
    observe_for: Option<Span>,
    repeat_window: Option<Span>,
    #[serde(default)]
    spends: Spend,
    #[serde(default)]
    assumptions: Vec<String>,
    append_only: Option<bool>,
    pull_request: Option<bool>,
    accept_managed: Option<bool>,
    #[serde(default, deserialize_with = "super::never_blank")]
    slot: Option<Template>,
    pub(super) read_only: Option<bool>,
    errors_change_nothing: Option<bool>,
}

impl EnrollmentEntry {
    /// Fills in the defaults. The core checks the result against the rest of the tenant.
    pub(super) fn complete(self, types: &OperationTypes) -> Result<Enrollment, Mistake> {
        let options = self.options(types)?;
        // A pull request waits for people; a rollout does not.
        let watched = Span::hours(if self.pull_request == Some(true) { 7 * 24 } else { 1 });
        let Self { operations, target, allow, compensates, .. } = self;
        Ok(Enrollment {
            owner: self.owner,
            scope: Scope { operations, target, allow, compensates },
            approvals: self.approvals,
            approvers: self.approvers,
            review_ttl: self.review_ttl.unwrap_or(Span::hours(1)),
            staging: StagingRule {
                required: self.staged,
                ttl: self.prepare_ttl.unwrap_or(StagingRule::default().ttl),
            },
            shadow: self.shadow,
            observe_for: self.observe_for.unwrap_or(watched),
            repeat_window: self.repeat_window.unwrap_or(Enrollment::REPEAT_WINDOW),
            spends: self.spends,
            assumptions: self.assumptions,
            options,
        })
    }

    /// The input fields that it speaks of.
    pub(super) fn fields(&self) -> Vec<String> {
        let rules = match &self.approvals {
            Approvals::When(rules) => rules.as_slice(),
            Approvals::Always(_) => &[],
        };
        let blanks = self.slot.iter().flat_map(Template::blanks);
        let in_slot = blanks.filter_map(|blank| match blank.path() {
            [source, field, ..] if source == "input" => Some(field),
            _ => None,
        });
        let constrained = rules.iter().flat_map(|rule| rule.when.keys()).chain(self.allow.keys());
        constrained.chain(in_slot).cloned().collect()
    }

    fn options(&self, types: &OperationTypes) -> Result<Value, Mistake> {
        let kinds = || self.operations.iter().filter_map(|name| types.get(name).ok());
        let has_identity = kinds().any(|kind| matches!(kind.connection_type, "git" | "kubernetes"));
        if has_identity && self.slot.is_some() {
            return Err(Mistake::at(
                &["slot"],
                "these targets have a native identity; remove this",
            ));
        }
        let are_all = |wanted: &str| kinds().all(|kind| kind.connection_type == wanted);
        let particular = [
            ("git", "Git", "appendOnly", self.append_only),
            ("git", "Git", "pullRequest", self.pull_request),
            ("kubernetes", "Kubernetes", "acceptManaged", self.accept_managed),
            ("mcp", "MCP", "readOnly", self.read_only),
            ("mcp", "MCP", "errorsChangeNothing", self.errors_change_nothing),
        ];
        let mut misplaced = particular.iter().filter(|(.., given)| given.is_some());
        if let Some((_, title, key, _)) = misplaced.find(|(wanted, ..)| !are_all(wanted)) {
            return Err(Mistake::at(
                &[key],
                format!("only {title} operations take this; remove it"),
            ));
        }
        if are_all("git") {
            return Ok(json!(git::Options {
                append_only: self.append_only.unwrap_or(false),
                pull_request: self.pull_request.unwrap_or(false),
            }));
        }
        if are_all("kubernetes") {
            let accept_managed = self.accept_managed.unwrap_or(false);
            return Ok(json!(kubernetes::Options { accept_managed }));
        }
        let slot = self.slot.as_ref().map_or(Ok(Value::Null), |template| {
            slot::options(template, kinds().map(Deref::deref)).map_err(at(&["slot"]))
        })?;
        if !are_all("mcp") {
            return Ok(slot);
        }
        Ok(json!(mcp::Options {
            read_only: self.read_only.unwrap_or(false),
            errors_change_nothing: self.errors_change_nothing.unwrap_or(false),
            slot: self.slot.clone(),
        }))
    }
}

fn one_approval() -> Approvals {
    Approvals::Always(1)
}

/// An untagged enum would lose the place of a mistake inside a rule.
fn count_or_rules<'de, D: Deserializer<'de>>(yaml: D) -> Result<Approvals, D::Error> {
    yaml.deserialize_any(CountOrRules)
}

struct CountOrRules;

impl<'de> Visitor<'de> for CountOrRules {
    type Value = Approvals;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number from 0 to 255, or a list of { when, count }")
    }

    fn visit_u64<E: Error>(self, count: u64) -> Result<Approvals, E> {
        let too_many = |_| E::invalid_value(Unexpected::Unsigned(count), &self);
        count.try_into().map(Approvals::Always).map_err(too_many)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, rules: A) -> Result<Approvals, A::Error> {
        let rules = Vec::deserialize(SeqAccessDeserializer::new(rules))?;
        if rules.is_empty() {
            return Err(A::Error::custom("add a rule, or write 0 if nobody is to review"));
        }
        Ok(Approvals::When(rules))
    }
}
