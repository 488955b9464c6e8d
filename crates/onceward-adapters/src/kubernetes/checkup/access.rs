//! Asks the API server's authorizer who may do what.

use std::{collections::BTreeSet, fmt};

use futures_util::future::try_join_all;
use serde_json::{Value, json};

use super::{ANY, Place};
use crate::kubernetes::client::{Client, ReadError};

const REVIEWS: &str = "/apis/authorization.k8s.io/v1";
const AT_ONCE: usize = 16;
const MAX_LISTED: usize = 6;

#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub(super) struct Right<'a> {
    pub(super) namespace: &'a str,
    pub(super) group: &'a str,
    /// With its subresource, as RBAC writes it.
    pub(super) resource: &'a str,
    pub(super) name: &'a str,
    pub(super) verb: &'a str,
}

impl<'a> Right<'a> {
    pub(super) fn on_deployment(verb: &'a str, (namespace, name): &'a Place) -> Self {
        Self { verb, group: "apps", resource: "deployments", namespace, name }
    }

    /// To the authorizer, an empty name or namespace stands for all.
    fn attributes(self) -> Value {
        let (resource, subresource) = self.resource.split_once('/').unwrap_or((self.resource, ""));
        let [namespace, name] =
            [self.namespace, self.name].map(|it| if it == ANY { "" } else { it });
        json!({
            "verb": self.verb, "group": self.group, "resource": resource, "subresource": subresource,
            "namespace": namespace, "name": name,
        })
    }
}

impl fmt::Display for Right<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {}/{}", self.verb, self.resource, self.namespace, self.name)
    }
}

pub(super) fn list(rights: &[Right<'_>]) -> String {
    let first = Vec::from_iter(rights.iter().take(MAX_LISTED).map(Right::to_string)).join(", ");
    match rights.len().saturating_sub(MAX_LISTED) {
        0 => first,
        more => format!("{first}, and {more} more"),
    }
}

/// Whose rights are in question.
pub(super) enum Asker {
    Onceward,
    Other { user: String, groups: Vec<String> },
}

impl Asker {
    pub(super) async fn may(&self, client: &Client, right: Right<'_>) -> Result<bool, ReadError> {
        let answer = match self {
            Self::Onceward => {
                let question = json!({ "spec": { "resourceAttributes": right.attributes() } });
                client.review(&format!("{REVIEWS}/selfsubjectaccessreviews"), &question).await
            }
            Self::Other { user, groups } => {
                let spec = json!({ "user": user, "groups": groups, "resourceAttributes": right.attributes() });
                ask_about_another(client, right.namespace, spec).await
            }
        };
        let is_allowed = answer?.pointer("/status/allowed").and_then(Value::as_bool);
        is_allowed.ok_or_else(|| ReadError::Unusable("the reply is not an access review".into()))
    }

    /// Gives those that it has, and those that it lacks.
    pub(super) async fn sort<'a>(
        &self,
        client: &Client,
        rights: BTreeSet<Right<'a>>,
    ) -> Result<(Vec<Right<'a>>, Vec<Right<'a>>), ReadError> {
        let (mut allowed, mut denied) = (Vec::new(), Vec::new());
        for some in Vec::from_iter(rights).chunks(AT_ONCE) {
            let questions = Vec::from_iter(some.iter().map(|right| self.may(client, *right)));
            for (right, is_allowed) in some.iter().zip(try_join_all(questions).await?) {
                let sorted = if is_allowed { &mut allowed } else { &mut denied };
                sorted.push(*right);
            }
        }
        Ok((allowed, denied))
    }
}

/// Either kind of review answers, and a Role is enough for the local one.
async fn ask_about_another(
    client: &Client,
    namespace: &str,
    spec: Value,
) -> Result<Value, ReadError> {
    if namespace != ANY {
        let path = format!("{REVIEWS}/namespaces/{namespace}/localsubjectaccessreviews");
        let question = json!({ "metadata": { "namespace": namespace }, "spec": spec });
        match client.review(&path, &question).await {
            Err(ReadError::Forbidden(_)) => {}
            answer => return answer,
        }
    }
    client.review(&format!("{REVIEWS}/subjectaccessreviews"), &json!({ "spec": spec })).await
}
