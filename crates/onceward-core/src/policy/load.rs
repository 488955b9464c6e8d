//! Parses and validates policy files.

use std::{collections::BTreeMap, str::FromStr};

use cedar_policy::{Effect, EntityUid, PolicyId, PolicySet, ValidationMode, Validator};
use miette::{Diagnostic, NamedSource, SourceSpan};

use super::{Policy, PolicySnapshot, PolicySource, schema};
use crate::rules::Tenant;

const ANNOTATIONS: [&str; 5] = ["id", "reason", "approvals", "staged", "noStanding"];

/// A mistake in a policy file, with its place.
#[derive(Debug, Diagnostic, thiserror::Error)]
#[error("{}: {message}", file.name())]
pub struct PolicyError {
    pub message: String,
    #[source_code]
    pub file: NamedSource<String>,
    #[label]
    pub place: Option<SourceSpan>,
    #[help]
    pub help: Option<String>,
}

impl PolicySource {
    pub(super) fn name_of(&self, rule: &cedar_policy::Policy) -> String {
        let id = rule.annotation("id").filter(|id| !id.is_empty());
        id.map_or_else(|| format!("{}#{}", self.name, rule.id()), str::to_owned)
    }

    fn error(&self, message: impl ToString) -> Box<PolicyError> {
        let file = NamedSource::new(&self.name, self.text.clone());
        Box::new(PolicyError { message: message.to_string(), file, place: None, help: None })
    }

    /// A rule or template displays as the text that it was parsed from.
    fn error_in(&self, rule: &impl ToString, message: impl ToString) -> Box<PolicyError> {
        let mut error = self.error(message);
        let text = rule.to_string();
        error.place = self.text.rfind(&text).map(|start| (start, text.len()).into());
        error
    }

    fn diagnose(&self, cause: &dyn Diagnostic) -> Box<PolicyError> {
        let mut error = self.error(cause);
        error.place = cause.labels().and_then(|mut labels| Some(*labels.next()?.inner()));
        error.help = cause.help().map(|help| help.to_string());
        error
    }
}

impl Policy {
    pub(crate) fn load(
        sources: Vec<PolicySource>,
        tenant: &Tenant,
    ) -> Result<Self, Box<PolicyError>> {
        let internal =
            |message| PolicySource { name: "policies".into(), text: String::new() }.error(message);
        let validator = Validator::new(schema::schema(tenant).map_err(internal)?);
        let snapshot = PolicySnapshot { sources };
        let mut policy = Self {
            digest: snapshot.digest(),
            snapshot: snapshot.clone(),
            entities: schema::entities(tenant).map_err(internal)?,
            gate: PolicySet::new(),
            reviews: PolicySet::new(),
            approvals: BTreeMap::new(),
        };
        for source in &snapshot.sources {
            policy.add_file(source, &validator)?;
        }
        // Grants already say what is permitted, so a policy of `forbid` rules alone lets the rest by.
        if policy.gate.policies().all(|rule| rule.effect() == Effect::Forbid) {
            let id = PolicyId::new("");
            let rest =
                cedar_policy::Policy::parse(Some(id), "permit(principal, action, resource);");
            let rest = rest.map_err(|error| internal(error.to_string()))?;
            policy.gate.add(rest).map_err(|error| internal(error.to_string()))?;
        }
        Ok(policy)
    }

    fn add_file(
        &mut self,
        source: &PolicySource,
        validator: &Validator,
    ) -> Result<(), Box<PolicyError>> {
        let rules = PolicySet::from_str(&source.text).map_err(|error| source.diagnose(&error))?;
        if let Some(template) = rules.templates().next() {
            let message = "templates (?principal, ?resource) would never be applied";
            return Err(source.error_in(template, message));
        }
        let validation = validator.validate(&rules, ValidationMode::Strict);
        if let Some(error) = validation.validation_errors().next() {
            return Err(source.diagnose(error));
        }
        rules.policies().try_for_each(|rule| {
            let name = source.name_of(rule);
            let added = self.add_rule(rule.new_id(PolicyId::new(&name)));
            added.map_err(|why| source.error_in(rule, format_args!("rule {name}: {why}")))
        })
    }

    fn add_rule(&mut self, rule: cedar_policy::Policy) -> Result<(), String> {
        if let Some((key, _)) = rule.annotations().find(|(key, _)| !ANNOTATIONS.contains(key)) {
            return Err(format!(
                "unknown annotation @{key}; there are @id, @reason, @approvals, @staged and @noStanding"
            ));
        }
        // A `forbid` of a mistyped name would forbid nothing.
        let mut named = rule.entity_literals().into_iter();
        let is_action = |uid: &EntityUid| uid.type_name().basename() == "Action";
        let is_installed = |uid: &EntityUid| {
            let is_agent = uid.type_name().basename() == "Agent";
            is_agent && crate::agents::split_holder(uid.id().unescaped()).is_some()
        };
        let is_known =
            |uid: &_| is_action(uid) || is_installed(uid) || self.entities.get(uid).is_some();
        if let Some(uid) = named.find(|uid| !is_known(uid)) {
            return Err(format!("{uid} is not in the configuration"));
        }
        if self.gate.policy(rule.id()).or(self.reviews.policy(rule.id())).is_some() {
            return Err("another rule has the same @id".into());
        }
        let has_value = |flag: &&str| rule.annotation(flag).is_some_and(|value| !value.is_empty());
        if let Some(flag) = ["staged", "noStanding"].into_iter().find(has_value) {
            return Err(format!("@{flag} takes no value"));
        }
        let count = |text: &str| text.parse().ok().filter(|count| *count > 0);
        let approvals = match rule.annotation("approvals").map(count) {
            Some(None) => return Err("@approvals takes a number from 1 to 255, in quotes".into()),
            Some(count) => count,
            // A high-risk action has at least one signature.
            None => {
                rule.annotation("staged").map(|_| 1).or(rule.annotation("noStanding").map(|_| 0))
            }
        };
        let set = match (approvals, rule.effect()) {
            (None, _) => &mut self.gate,
            (Some(_), Effect::Permit) => {
                return Err("@approvals goes on a `forbid`, which that many approvals lift; so do @staged and @noStanding".into());
            }
            (Some(count), Effect::Forbid) => {
                self.approvals.insert(rule.id().clone(), count);
                &mut self.reviews
            }
        };
        set.add(rule).map_err(|error| error.to_string())
    }
}
