//! Finds the agents whose own service account can change an enrolled Deployment.

use std::collections::BTreeSet;

use onceward_runtime::checkup::{Findings, Workload};
use serde_json::Value;

use super::{
    ANY, Place,
    access::{self, Asker, Right},
};
use crate::kubernetes::client::{Client, ReadError};

const CHECK: &str = "agents";
const ON_THE_DEPLOYMENT: [(&str, &[&str]); 2] =
    [("deployments", &["patch", "update", "delete"]), ("deployments/scale", &["patch", "update"])];
/// These change what a Deployment runs, and leave the Deployment itself alone.
const BENEATH_IT: [(&str, &str, &[&str]); 3] = [
    ("apps", "replicasets", &["create", "patch", "update", "delete"]),
    ("", "pods", &["create", "patch", "update", "delete"]),
    ("", "pods/exec", &["create"]),
];

/// As much of a service account as an identity's claims fix.
#[derive(Debug, PartialEq)]
struct Account<'a> {
    namespace: &'a str,
    name: Option<&'a str>,
}

impl<'a> Account<'a> {
    fn of(agent: &'a Workload) -> Option<Self> {
        let subject =
            claim(agent, "/sub").and_then(|sub| sub.strip_prefix("system:serviceaccount:"));
        match subject.and_then(|rest| rest.split_once(':')) {
            Some((namespace, name)) => Some(Self { namespace, name: Some(name) }),
            None => Some(Self {
                namespace: claim(agent, "/kubernetes.io/namespace")?,
                name: claim(agent, "/kubernetes.io/serviceaccount/name"),
            }),
        }
    }

    fn title(&self) -> String {
        match self.name {
            Some(name) => format!("system:serviceaccount:{}:{name}", self.namespace),
            None => format!("any service account of {}", self.namespace),
        }
    }

    /// With the groups that the API server gives it when it signs in.
    fn asker(&self) -> Asker {
        let own = format!("system:serviceaccounts:{}", self.namespace);
        Asker::Other {
            user: self.name.map(|_| self.title()).unwrap_or_default(),
            groups: vec![own, "system:serviceaccounts".into(), "system:authenticated".into()],
        }
    }
}

/// The text that the agent's tokens must have at `pointer`, however the configuration nests it.
fn claim<'a>(agent: &'a Workload, pointer: &str) -> Option<&'a str> {
    agent.claims.iter().find_map(|(key, wanted)| {
        let rest = pointer.strip_prefix('/')?.strip_prefix(key.strip_prefix('/').unwrap_or(key))?;
        wanted.pointer(rest).and_then(Value::as_str)
    })
}

fn writes(places: &BTreeSet<Place>) -> BTreeSet<Right<'_>> {
    let mut rights = BTreeSet::new();
    for place @ (namespace, _) in places {
        for (resource, verbs) in ON_THE_DEPLOYMENT {
            rights.extend(
                verbs.iter().map(|verb| Right { resource, ..Right::on_deployment(verb, place) }),
            );
        }
        for (group, resource, verbs) in BENEATH_IT {
            rights.extend(verbs.iter().map(|verb| Right {
                verb,
                group,
                resource,
                namespace,
                name: ANY,
            }));
        }
    }
    rights
}

pub(super) async fn look_for_other_ways(
    client: &Client,
    agents: &[Workload],
    places: &BTreeSet<Place>,
    findings: &mut Findings,
) {
    for agent in agents {
        let Some(account) = Account::of(agent) else {
            findings
                .unchecked(CHECK, format!("{}: its `jwt` names no service account", agent.name));
            continue;
        };
        let who = format!("{}, as {},", agent.name, account.title());
        match account.asker().sort(client, writes(places)).await {
            Ok((mut allowed, _)) if !allowed.is_empty() => {
                allowed.sort_by_key(|right| !right.resource.starts_with("deployments"));
                findings.warning(
                    CHECK,
                    format!("{who} can go around Onceward: it may {}", access::list(&allowed)),
                );
            }
            Ok(_) if account.name.is_none() => findings.unchecked(
                CHECK,
                format!(
                    "{who} has no write through its groups; give its `subject` to check one account"
                ),
            ),
            Ok(_) => findings.passed(CHECK, format!("{who} cannot write to the targets")),
            Err(ReadError::Forbidden(_)) => findings.unchecked(
                CHECK,
                format!(
                    "{who} may have rights of its own; to find out, let this credential create \
                     localsubjectaccessreviews in the targets' namespaces, or subjectaccessreviews"
                ),
            ),
            Err(why) => {
                findings.unchecked(CHECK, format!("{who} may have rights of its own: {why}"))
            }
        }
    }
    findings.unchecked(CHECK, "any credential that an agent holds beside the one in its `jwt`");
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_account_is_found_however_its_claims_are_written() {
        let job = Some(("ci", Some("job")));
        let cases = [
            (json!({ "sub": "system:serviceaccount:ci:job" }), job),
            (json!({ "/sub": "system:serviceaccount:ci:job" }), job),
            (
                json!({ "kubernetes.io": { "namespace": "ci", "serviceaccount": { "name": "job" } } }),
                job,
            ),
            (
                json!({ "/kubernetes.io/namespace": "ci", "/kubernetes.io/serviceaccount": { "name": "job" } }),
                job,
            ),
            (json!({ "/kubernetes.io/namespace": "ci" }), Some(("ci", None))),
            (json!({ "/kubernetes.io/serviceaccount/uid": "u1" }), None),
            (
                json!({ "sub": "repo:acme/shop", "kubernetes": "ci", "su": "system:serviceaccount:ci:job" }),
                None,
            ),
        ];
        for (claims, expected) in cases {
            let agent = Workload {
                name: "a".into(),
                claims: serde_json::from_value(claims.clone()).unwrap(),
            };
            let expected = expected.map(|(namespace, name)| Account { namespace, name });
            assert_eq!(Account::of(&agent), expected, "{claims}");
        }
    }
}
