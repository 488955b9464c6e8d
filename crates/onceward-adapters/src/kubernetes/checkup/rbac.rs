//! The least RBAC with which an enrollment works.

use onceward_core::{rules::Enrollment, scope::Selector};
use onceward_runtime::checkup::Enrolled;
use serde_json::{Value, json};

const GROUP: &str = "rbac.authorization.k8s.io";

/// `list` reads the baseline, `patch` changes it or fences, and `watch` finds a lost reply's write.
pub(super) fn verbs(enrollment: &Enrollment) -> &'static [&'static str] {
    if enrollment.shadow { &["list"] } else { &["list", "watch", "patch"] }
}

/// A role for each namespace, and its binding if `user`, Onceward's name in the cluster, is known.
pub fn least_rbac(tenant: &str, enrolled: &Enrolled<'_>, user: Option<&str>) -> Vec<Value> {
    let listed = |key: &str| match enrolled.pattern.0.get(key) {
        Some(Selector::Among(names)) => Some(names),
        Some(Selector::Any) | None => None,
    };
    let verbs = verbs(enrolled.enrollment);
    let rule = match listed("deployment") {
        Some(names) => json!({
            "apiGroups": ["apps"], "resources": ["deployments"], "resourceNames": names, "verbs": verbs,
        }),
        None => json!({ "apiGroups": ["apps"], "resources": ["deployments"], "verbs": verbs }),
    };
    let name = format!("onceward:{tenant}:{}", enrolled.name);
    let places = match listed("namespace") {
        Some(all) => {
            all.iter().map(|it| ("Role", json!({ "name": name, "namespace": it }))).collect()
        }
        None => vec![("ClusterRole", json!({ "name": name }))],
    };
    let version = format!("{GROUP}/v1");
    let objects = places.into_iter().flat_map(|(kind, metadata)| {
        let role = json!({ "apiVersion": version, "kind": kind, "metadata": metadata, "rules": [rule] });
        let binding = user.map(|user| {
            json!({
                "apiVersion": version, "kind": format!("{kind}Binding"), "metadata": metadata,
                "roleRef": { "apiGroup": GROUP, "kind": kind, "name": name }, "subjects": [subject(user)],
            })
        });
        [role].into_iter().chain(binding)
    });
    objects.collect()
}

fn subject(user: &str) -> Value {
    match user.strip_prefix("system:serviceaccount:").and_then(|rest| rest.split_once(':')) {
        Some((namespace, name)) => {
            json!({ "kind": "ServiceAccount", "name": name, "namespace": namespace })
        }
        None => json!({ "apiGroup": GROUP, "kind": "User", "name": user }),
    }
}
