//! Completing a target that the caller gave only in part.

use std::collections::BTreeSet;

use onceward_client::{Client, Error};
use onceward_core::{
    Code, Reason,
    api::{Me, TargetFilter},
    scope::Target,
};
use serde_json::json;

use super::describe;

pub(super) enum Unfilled {
    Unasked(Error),
    NoGrant(Reason),
    /// The keys for which the grants leave a choice.
    Open(Vec<String>),
}

/// Adds the keys that were left out, if the caller's grants reach only one such target. Any other
/// mistake is left for the server to name.
pub(super) async fn fill_target(
    client: &Client,
    me: &Me,
    operation: &String,
    given: &Target,
) -> Result<Target, Unfilled> {
    let kind = me.operations.get(operation);
    let keys = kind.and_then(|kind| kind.target_schema.get("properties")?.as_object());
    let is_partial = keys.map_or(given.is_empty(), |keys| {
        given.len() < keys.len() && given.keys().all(|key| keys.contains_key(key))
    });
    if !is_partial {
        return Ok(given.clone());
    }

    let target = Some(json!(given).to_string());
    let filter = TargetFilter { target, limit: Some(200), ..TargetFilter::default() };
    let page = client.targets(&filter).await.map_err(Unfilled::Unasked)?;
    let reached = page.items.into_iter().filter(|view| view.operations.contains(operation));
    let choices = BTreeSet::from_iter(reached.map(|view| view.target));
    let Some(first) = choices.first() else {
        let such = if given.is_empty() { "any target".into() } else { describe::target(given) };
        let mut message = format!("you hold no live grant for {operation} on {such}");
        if kind.is_none() && !me.operations.is_empty() {
            let held = Vec::from_iter(me.operations.keys().map(String::as_str));
            message.extend(["; yours are for ", &held.join(", ")]);
        }
        return Err(Unfilled::NoGrant(Code::OutOfScope.because(message)));
    };
    let open = Vec::from_iter(first.iter().filter_map(|(key, value)| {
        let varies = page.next_cursor.is_some() && !given.contains_key(key)
            || choices.iter().any(|choice| choice.get(key) != Some(value));
        (varies || value == "*").then(|| key.clone())
    }));
    if open.is_empty() { Ok(first.clone()) } else { Err(Unfilled::Open(open)) }
}
