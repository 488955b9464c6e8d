//! Makes a configuration the active one, and brings the standing grants in line with it.

use std::collections::BTreeMap;

use serde_json::json;
use uuid::Uuid;

use super::{Grant, Revocation, Terms, Usage};
use crate::{Snapshot, Time, Writes, ledger::Head, rules::Rules};

/// The snapshot holds every standing grant. One keeps its id and its usage for good, so that no
/// change of configuration refills a budget.
pub fn activate(rules: &Rules, snapshot: Snapshot, mut new_id: impl FnMut() -> Uuid) -> Writes {
    let now = snapshot.now;
    let mut writes = Writes { configuration: Some(rules.digest), ..Writes::default() };
    let mut stored = BTreeMap::from_iter(snapshot.grants.into_iter().map(|grant| {
        ((grant.tenant.clone(), grant.holder.clone(), grant.standing.clone()), grant)
    }));
    for (tenant_name, tenant) in &rules.tenants {
        writes.policies.extend(tenant.policy.as_ref().map(|policy| policy.snapshot.clone()));
        for ((holder, name), terms) in &tenant.standing {
            let key = (tenant_name.clone(), holder.clone(), Some(name.clone()));
            if let Some(grant) = stored.remove(&key) {
                redeclare(grant, terms, now, &mut writes);
                continue;
            }
            let (tenant, holder, standing) = key;
            let grant = Grant {
                id: new_id(),
                tenant,
                holder,
                owner: None,
                bond: None,
                issuer: None,
                standing,
                ancestors: Vec::new(),
                terms: terms.clone(),
                issued_at: now,
                expires_at: None,
                revocation: None,
                usage: Usage::default(),
                standing_approvals: Vec::new(),
                head: Head::default(),
            };
            grant.record_terms(now, "declared", &mut writes);
        }
    }
    for mut grant in stored.into_values().filter(|grant| !is_withdrawn(grant)) {
        grant.revocation = Some(Revocation { at: now, by: None });
        grant.record(now, "withdrawn", None, json!({}), &mut writes);
    }
    writes
}

/// A person's revocation outlasts restarts: only withdrawing the grant and declaring it again
/// undoes it.
fn redeclare(mut grant: Grant, terms: &Terms, now: Time, writes: &mut Writes) {
    if is_withdrawn(&grant) {
        grant.revocation = None;
        grant.issued_at = now;
        grant.standing_approvals.clear();
    } else if grant.terms == *terms {
        return;
    }
    grant.terms = terms.clone();
    grant.record_terms(now, "declared", writes);
}

fn is_withdrawn(grant: &Grant) -> bool {
    grant.revocation.as_ref().is_some_and(|revocation| revocation.by.is_none())
}
