//! Tests a cluster's connection: who Onceward is there, what it may do, and what agents may do
//! without it. The API server's authorizer answers, so no write is ever tried.

mod access;
mod agents;
mod rbac;

use std::collections::BTreeSet;

use onceward_core::scope::Target;
use onceward_runtime::checkup::{Brief, Enrolled, Findings, MAX_TARGETS};
use serde::Deserialize;
use serde_json::{Value, json};

use self::access::{Asker, Right};
pub use self::rbac::least_rbac;
use super::{Options, client::Client, deployment::Name, field::Field, gitops};

const ANY: &str = "*";

/// A namespace and a name, either of which may be [`ANY`].
type Place = (String, String);

pub(super) async fn examine(client: &Client, brief: &Brief<'_>, findings: &mut Findings) {
    let everything = Right { verb: ANY, group: ANY, resource: ANY, namespace: ANY, name: ANY };
    let is_almighty = match Asker::Onceward.may(client, everything).await {
        Ok(is_allowed) => is_allowed,
        Err(why) => return findings.failed("connection", why.to_string()),
    };
    findings.user = own_name(client).await;
    let user = findings.user.as_deref().unwrap_or("a user that it does not name");
    findings.passed("connection", format!("the API server knows Onceward as {user}"));
    if is_almighty {
        findings.warning(
            "rights",
            "this credential may do anything in the cluster; use the least RBAC",
        );
    }

    let mut guarded = BTreeSet::new();
    for enrolled in &brief.enrolled {
        let targets = enrolled.targets(findings);
        let places = BTreeSet::from_iter(targets.iter().map(|target| {
            let Name { namespace, deployment } = Name::of(target);
            (namespace.to_owned(), deployment.to_owned())
        }));
        check_rights(client, enrolled, &places, findings).await;
        let (open, named): (Vec<_>, Vec<_>) = places.iter().partition(|place| is_open(place));
        if !named.is_empty() {
            let mut reads = Vec::new();
            for target in &targets {
                reads.push(read(client, enrolled, target).await);
            }
            findings.targets(enrolled.name, reads);
        }
        for place in open {
            guarded.extend(present(client, enrolled.name, place, findings).await);
        }
        guarded.extend(places);
    }
    if !guarded.is_empty() {
        agents::look_for_other_ways(client, brief.agents, &guarded, findings).await;
    }
}

fn is_open((namespace, name): &Place) -> bool {
    namespace == ANY || name == ANY
}

/// Kubernetes has said since 1.28.
async fn own_name(client: &Client) -> Option<String> {
    let answer =
        client.review("/apis/authentication.k8s.io/v1/selfsubjectreviews", &json!({})).await;
    Some(answer.ok()?.pointer("/status/userInfo/username")?.as_str()?.into())
}

async fn check_rights(
    client: &Client,
    Enrolled { name, enrollment, .. }: &Enrolled<'_>,
    places: &BTreeSet<Place>,
    findings: &mut Findings,
) {
    let verbs = rbac::verbs(enrollment);
    let needed = BTreeSet::from_iter(
        places
            .iter()
            .flat_map(|place| verbs.iter().map(move |verb| Right::on_deployment(verb, place))),
    );
    match Asker::Onceward.sort(client, needed).await {
        Ok((_, denied)) if denied.is_empty() => {
            findings.passed("rights", format!("{name}: Onceward may {}", verbs.join(", ")));
        }
        Ok((_, denied)) => {
            findings
                .failed("rights", format!("{name}: Onceward may not {}", access::list(&denied)));
        }
        Err(why) => findings.unchecked("rights", format!("{name}: {why}")),
    }
}

/// Refuses what would deny every operation on the target.
async fn read(client: &Client, enrolled: &Enrolled<'_>, target: &Target) -> Result<(), String> {
    let name = Name::of(target);
    let listing = client.list(name).await.map_err(|why| format!("{name} cannot be read: {why}"))?;
    let deployment = listing.deployment.ok_or_else(|| format!("there is no Deployment {name}"))?;
    if target.get("container").is_some_and(|container| container != ANY) {
        for kind in &enrolled.enrollment.scope.operations {
            let value = Field::of(kind, target).headline(&deployment);
            value.map_err(|why| format!("{name}: {}", why.message))?;
        }
    }
    let options = Options::deserialize(&enrolled.enrollment.options).unwrap_or_default();
    gitops::accepted_manager(name, &deployment.metadata, options)
        .map(drop)
        .map_err(|why| why.message)
}

/// The Deployments that a `*` now stands for. An agent may have rights to just one of them.
async fn present(
    client: &Client,
    enrollment: &str,
    (namespace, name): &Place,
    findings: &mut Findings,
) -> Vec<Place> {
    let within = if namespace == ANY { String::new() } else { format!("/namespaces/{namespace}") };
    let named =
        if name == ANY { String::new() } else { format!("&fieldSelector=metadata.name%3D{name}") };
    let path = format!("/apis/apps/v1{within}/deployments?limit={MAX_TARGETS}{named}");
    let about = format!("{enrollment}: {namespace}/{name}");

    let list = match client.list_metadata(&path).await {
        Ok(list) => list,
        Err(why) => {
            findings.failed("targets", format!("{about} cannot be listed: {why}"));
            return Vec::new();
        }
    };
    let text = |object: &Value, pointer| Some(object.pointer(pointer)?.as_str()?.to_owned());
    let items = list.get("items").and_then(Value::as_array).into_iter().flatten();
    let found =
        Vec::from_iter(items.filter_map(|item| {
            text(item, "/metadata/namespace").zip(text(item, "/metadata/name"))
        }));
    match found.len() {
        0 => findings.warning("targets", format!("{about} matches no Deployment")),
        count => findings.passed("targets", format!("{about} matches {count}")),
    }
    if text(&list, "/metadata/continue").is_some_and(|more| !more.is_empty()) {
        findings.unchecked("targets", format!("{about}: all but the first {MAX_TARGETS}"));
    }
    found
}
