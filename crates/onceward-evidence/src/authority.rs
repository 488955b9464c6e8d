//! Where an operation's authority came from.

use onceward_core::{Time, Uuid, profiles::Bond};
use serde::Serialize;

use crate::{Bundle, Flaw, GrantRecord};

/// A mandate whose grant is in an operation's chain.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct IssuedMandate {
    pub id: Uuid,
    pub issuer: String,
    pub agent: String,
    pub issued_at: Time,
}

/// Checks that each grant comes out of the one before it, and gives the mandates among them. Their
/// issuers are taken from the events, which are what the log holds.
pub(crate) fn mandates(bundle: &Bundle) -> Result<Vec<IssuedMandate>, Flaw> {
    let flaw = |what: &str| Err(Flaw::Inconsistent(what.into()));
    let (operation, mut above, mut mandates) = (&bundle.operation, Vec::new(), Vec::new());
    for (GrantRecord { grant, events }, link) in bundle.grants.iter().zip(&operation.chain) {
        if grant.ancestors != above || grant.bond != link.bond {
            return flaw("its grants are not one chain of delegation");
        }
        above.push(grant.id);
        let Some(Bond::Mandate(id)) = link.bond else { continue };
        let issued = events.first().filter(|it| it.kind == "issued" && it.by == grant.issuer);
        let Some((issuer, issued_at)) = issued.and_then(|it| Some((it.by.clone()?, it.at))) else {
            return flaw("a mandate's grant and its events disagree on who issued it");
        };
        mandates.push(IssuedMandate { id, issuer, agent: link.holder.clone(), issued_at });
    }
    let cause = operation.origin.as_ref().and_then(|origin| origin.cause.as_ref());
    let is_outside = cause.is_some_and(|cause| mandates.iter().all(|it| it.id != cause.mandate));
    if is_outside && !operation.attempts.is_empty() {
        return flaw("it was sent under a grant from outside the mandate of its call");
    }
    Ok(mandates)
}
