//! A governed step's `args`: the operation's input, with its target's keys beside it.

use onceward_client::Client;
use onceward_core::{
    Code, Reason, Uuid,
    api::{Me, TypeView},
    operation::{Operation, Proposal},
    scope::{Input, Target},
};
use onceward_flow::run::{Offer, Setback};
use serde_json::{Map, Value};

use super::{invalid, not_taken};
use crate::commands::choice::{Unfilled, fill_target};

pub(super) struct Call<'a> {
    pub(super) name: &'a str,
    pub(super) arguments: Input,
    pub(super) key: &'a str,
}

impl Call<'_> {
    pub(super) async fn anew(self, client: &Client, me: &Me) -> Result<Proposal, Setback> {
        let (operation, kind) = self.granted(me)?;
        let is_field = |name: &str| has_property(&kind.input_schema, name);
        let keys = properties(&kind.target_schema).map(|(key, _)| key);
        let proposal = self.split(operation, keys, is_field)?;
        match fill_target(client, me, operation, &proposal.target).await {
            Ok(target) => Ok(Proposal { target, ..proposal }),
            Err(Unfilled::Unasked(error)) => Err(not_taken(error)),
            Err(Unfilled::NoGrant(reason)) => Err(ungranted(reason)),
            Err(Unfilled::Open(keys)) => {
                let names = Vec::from_iter(keys.iter().map(|key| free_name(key, is_field)));
                Err(invalid(format!("the grants leave a choice, so give {}", names.join(", "))))
            }
        }
    }

    /// Takes its shape from `earlier`, because the grant that gave it the first time may be gone.
    pub(super) fn repeating(self, earlier: &Operation) -> Result<Proposal, Setback> {
        if step_name(&earlier.operation) != self.name {
            return Err(invalid(format!("that was {}", earlier.operation)));
        }
        let is_field = |name: &str| earlier.input.contains_key(name);
        let mut proposal = self.split(&earlier.operation, earlier.target.keys(), is_field)?;
        proposal.target = earlier.target.clone().into_iter().chain(proposal.target).collect();
        Ok(proposal)
    }

    fn granted<'m>(&self, me: &'m Me) -> Result<(&'m String, &'m TypeView), Setback> {
        let mut named = me.operations.iter().filter(|(name, _)| step_name(name) == self.name);
        match (named.next(), named.next()) {
            (Some(only), None) => Ok(only),
            (Some((one, _)), Some((other, _))) => {
                Err(invalid(format!("`{}` stands for both {one} and {other}", self.name)))
            }
            (None, _) => {
                let mut message = format!("you hold no live grant for {}", self.name);
                if !me.operations.is_empty() {
                    let held = Vec::from_iter(me.operations.keys().map(|name| step_name(name)));
                    message.extend(["; yours are for ", &held.join(", ")]);
                }
                Err(ungranted(Code::OutOfScope.because(message)))
            }
        }
    }

    fn split<'k>(
        self,
        operation: &str,
        target_keys: impl Iterator<Item = &'k String>,
        is_field: impl Fn(&str) -> bool + Copy,
    ) -> Result<Proposal, Setback> {
        let mut input = self.arguments;
        let mut take = |key: &str| {
            let prefixed = free_name(&format!("{OWN_PREFIX}{key}"), is_field);
            let name =
                if input.contains_key(&prefixed) { prefixed } else { free_name(key, is_field) };
            match input.shift_remove(&name) {
                None => Ok(None),
                Some(Value::String(text)) => Ok(Some(text)),
                Some(_) => Err(invalid(format!("the argument {name} takes a string"))),
            }
        };
        let mut target = Target::new();
        for key in target_keys {
            target.extend(take(key)?.map(|value| (key.clone(), value)));
        }
        let grant_ref = take("grantRef")?.map(|id| id.parse::<Uuid>()).transpose();
        Ok(Proposal {
            operation: operation.into(),
            target,
            input,
            grant_ref: grant_ref.map_err(|_| invalid("grantRef takes a grant's id"))?,
            break_glass: None,
            staged: false,
            idempotency_key: self.key.into(),
        })
    }
}

pub(super) fn offer(operation: &str, kind: &TypeView) -> Offer {
    let is_field = |name: &str| has_property(&kind.input_schema, name);
    let fields =
        properties(&kind.input_schema).map(|(name, schema)| (name.clone(), schema.clone()));
    let keys = properties(&kind.target_schema)
        .map(|(key, schema)| (free_name(key, is_field), schema.clone()));
    let mut schema = kind.input_schema.as_object().cloned().unwrap_or_default();
    schema.insert("properties".into(), Map::from_iter(fields.chain(keys)).into());
    Offer {
        name: step_name(operation),
        description: kind.description.clone(),
        schema: schema.into(),
    }
}

/// The workflow format allows no dot in a tool's name.
fn step_name(operation: &str) -> String {
    operation.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}

const OWN_PREFIX: &str = "onceward_";

/// The input's fields keep their names, and other arguments give way, as they do over MCP.
fn free_name(wanted: &str, is_field: impl Fn(&str) -> bool) -> String {
    let mut name = wanted.to_owned();
    while is_field(&name) {
        name.insert_str(0, OWN_PREFIX);
    }
    name
}

fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema.get("properties").and_then(Value::as_object).into_iter().flatten()
}

fn has_property(schema: &Value, name: &str) -> bool {
    properties(schema).any(|(property, _)| property == name)
}

fn ungranted(Reason { code, message, .. }: Reason) -> Setback {
    Setback::Refused { reason: code.to_string(), message }
}
