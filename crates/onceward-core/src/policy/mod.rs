//! Cedar policy, which can forbid an operation or raise its number of approvals. It never grants.

mod load;
mod schema;

use std::collections::{BTreeMap, BTreeSet};

use cedar_policy::{Authorizer, Decision, Entities, PolicyId, PolicySet, Request, Response};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::load::PolicyError;
use crate::{
    Digest,
    rules::Tenant,
    scope::{Input, Target},
};

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, ToSchema)]
pub struct PolicySource {
    /// The file, as the configuration names it.
    pub name: String,
    pub text: String,
}

/// The policy files as they were when they decided.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, ToSchema)]
pub struct PolicySnapshot {
    pub sources: Vec<PolicySource>,
}

impl PolicySnapshot {
    pub fn digest(&self) -> Digest {
        Digest::of("onceward/policy/v1", self)
    }

    /// The rule that a [`Ruling`] calls `name`, as it was written.
    pub fn rule(&self, name: &str) -> Option<PolicySource> {
        self.sources.iter().find_map(|source| {
            let rules = source.text.parse::<PolicySet>().ok()?;
            let text = rules.policies().find(|rule| source.name_of(rule) == name)?.to_string();
            Some(PolicySource { name: source.name.clone(), text })
        })
    }
}

/// All that the rules may know of an operation.
#[derive(Clone, Debug)]
pub struct Question<'a> {
    /// Every caller and holder behind it.
    pub parties: Vec<&'a str>,
    /// Who answers for the installed agents among them.
    pub workspace_owner: Option<&'a str>,
    pub operation: &'a String,
    pub target: &'a Target,
    pub input: &'a Input,
}

/// What the policy said about one operation.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, ToSchema)]
pub struct Ruling {
    /// The digest of the policy files.
    pub snapshot: Digest,
    /// Why the operation is forbidden, if it is.
    pub refusal: Option<String>,
    /// The least number of approvals.
    pub approvals: u8,
    /// Whether it must be staged.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub staged: bool,
    /// Whether each approval must be given for this very operation.
    #[serde(default, rename = "noStanding", skip_serializing_if = "std::ops::Not::not")]
    pub no_standing: bool,
    /// The rules that forbade it or asked for approvals.
    pub rules: BTreeSet<String>,
}

#[derive(Debug)]
pub(crate) struct Policy {
    pub(crate) snapshot: PolicySnapshot,
    digest: Digest,
    entities: Entities,
    /// The rules that allow or forbid outright.
    gate: PolicySet,
    /// The `forbid` rules that enough approvals lift, and how many each takes.
    reviews: PolicySet,
    approvals: BTreeMap<PolicyId, u8>,
}

impl Policy {
    pub(crate) fn may_stage(&self) -> bool {
        self.reviews.policies().any(|rule| rule.annotation("staged").is_some())
    }

    /// **Authority only narrows**: asks about every caller and holder behind the operation, and the
    /// strictest answer wins, so that handing a job to another agent escapes no rule.
    pub(crate) fn rule_on(
        &self,
        question: &Question<'_>,
        enrollment: &str,
        tenant: &Tenant,
    ) -> Ruling {
        let mut ruling = Ruling {
            snapshot: self.digest,
            refusal: None,
            approvals: 0,
            staged: false,
            no_standing: false,
            rules: BTreeSet::new(),
        };
        let asked = question.parties.iter().try_for_each(|holder| {
            let request = schema::request(holder, question, enrollment, tenant)?;
            let entities = schema::entities_for(holder, question, tenant, &self.entities)?;
            let gate = evaluate(&request, &self.gate, &entities)?;
            if gate.decision() == Decision::Deny {
                ruling.rules = gate.diagnostics().reason().map(name).collect();
                return Err(self.explain_denial(&gate, holder));
            }
            for id in evaluate(&request, &self.reviews, &entities)?.diagnostics().reason() {
                ruling.approvals =
                    ruling.approvals.max(*self.approvals.get(id).unwrap_or(&u8::MAX));
                ruling.staged |= self.reviews.annotation(id, "staged").is_some();
                ruling.no_standing |= self.reviews.annotation(id, "noStanding").is_some();
                ruling.rules.insert(name(id));
            }
            Ok(())
        });
        Ruling { refusal: asked.err(), ..ruling }
    }

    fn explain_denial(&self, response: &Response, holder: &str) -> String {
        let Some(id) = response.diagnostics().reason().min() else {
            return format!("no `permit` rule of the policy covers this for {holder}");
        };
        let reason = self.gate.annotation(id, "reason").map(|reason| format!(": {reason}"));
        format!("policy rule {} forbids this for {holder}{}", name(id), reason.unwrap_or_default())
    }
}

/// **Fail closed**: Cedar skips a rule that it cannot evaluate, even a `forbid`.
fn evaluate(request: &Request, rules: &PolicySet, entities: &Entities) -> Result<Response, String> {
    let response = Authorizer::new().is_authorized(request, rules, entities);
    let error = response.diagnostics().errors().next().map(ToString::to_string);
    error.map_or(Ok(response), Err)
}

/// A `PolicyId` displays with escapes; this is the name as it was written.
fn name(id: &PolicyId) -> String {
    AsRef::<str>::as_ref(id).to_owned()
}
