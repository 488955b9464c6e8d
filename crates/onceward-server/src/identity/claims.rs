//! Which of an issuer's tokens are one identity's.

use std::collections::BTreeMap;

use serde_json::Value;

#[derive(Clone, Debug, PartialEq)]
pub struct JwtMatch {
    pub issuer: String,
    pub audience: String,
    pub subject: Option<String>,
    /// A key that starts with `/` is a JSON Pointer. An object matches one that contains it.
    pub claims: BTreeMap<String, Value>,
}

impl JwtMatch {
    pub(super) fn validate(&self) -> Result<(), &'static str> {
        if self.audience.is_empty() {
            return Err("`audience` is empty");
        }
        if self.subject.is_none() && self.claims.is_empty() {
            return Err("give `subject` or `claims`, or any token of the issuer would do");
        }
        Ok(())
    }

    pub(super) fn describes(&self, token: &Value) -> bool {
        let has = |(name, wanted): (&String, &Value)| contains(claim(token, name), wanted);
        let subject = token.get("sub").and_then(Value::as_str);
        self.subject.as_deref().is_none_or(|wanted| subject == Some(wanted))
            && self.claims.iter().all(has)
    }
}

pub(super) fn claim<'a>(token: &'a Value, name: &str) -> Option<&'a Value> {
    if name.starts_with('/') { token.pointer(name) } else { token.get(name) }
}

/// Whether the claim `name` is `wanted`, or a list that has it.
pub(super) fn lists(token: &Value, name: &str, wanted: &str) -> bool {
    match claim(token, name) {
        Some(Value::Array(several)) => several.iter().any(|one| one == wanted),
        one => one.is_some_and(|one| one == wanted),
    }
}

fn contains(found: Option<&Value>, wanted: &Value) -> bool {
    match (found, wanted) {
        // An empty object is a subset of every other, and would pin nothing.
        (Some(Value::Object(found)), Value::Object(wanted)) if !wanted.is_empty() => {
            wanted.iter().all(|(name, wanted)| contains(found.get(name), wanted))
        }
        _ => found == Some(wanted),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::JwtMatch;

    #[test]
    fn claims_match_exactly_and_objects_as_subsets() {
        let token = json!({
            "sub": "job", "run": "7", "groups": ["a", "b"], "https://example.com/team": "shop",
            "kubernetes.io": { "namespace": "ci", "serviceaccount": { "name": "n", "uid": "u1" } },
        });
        let cases = [
            (json!({ "run": "7", "https://example.com/team": "shop" }), true),
            (json!({ "run": "7", "sub": "JOB" }), false),
            (json!({ "run": 7 }), false),
            (json!({ "absent": null }), false),
            (json!({ "groups": ["a", "b"] }), true),
            (json!({ "groups": ["a"] }), false),
            (json!({ "groups": "a" }), false),
            (json!({ "/kubernetes.io/serviceaccount/uid": "u1" }), true),
            (json!({ "/kubernetes.io/serviceaccount/uid": "u2" }), false),
            (json!({ "kubernetes.io": { "serviceaccount": { "uid": "u1" } } }), true),
            (json!({ "kubernetes.io": { "namespace": "ci", "pod": "p" } }), false),
            (json!({ "kubernetes.io": {} }), false),
        ];
        for (claims, expected) in cases {
            let wanted = JwtMatch {
                issuer: "issuer".into(),
                audience: "onceward".into(),
                subject: None,
                claims: serde_json::from_value(claims.clone()).unwrap(),
            };
            assert_eq!(wanted.describes(&token), expected, "{claims}");
        }
    }
}
