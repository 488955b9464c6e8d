//! Gathers and signs an operation's evidence.

use onceward_core::{
    Reason, Snapshot, Uuid,
    grant::Grant,
    ledger::Head,
    profiles::wire::Receipts,
    rules::{Principal, Role},
};
use onceward_evidence::{Bundle, Envelope, GrantRecord, Jwt, KeySet, Receipt};
use serde::de::DeserializeOwned;

use crate::Runtime;

impl Runtime {
    pub async fn evidence(&self, caller: &Principal, id: Uuid) -> Result<Envelope, Reason> {
        let operation = self.find(caller, id).await?;
        let Snapshot { now, grants, .. } = self.store.read(operation.reads()).await?;
        // Events are read last and cut at each head, so a change meanwhile cannot tear the bundle.
        let mut stored = self.events_of(grants.iter().map(|grant| grant.id).chain([id])).await?;
        let mut up_to = |subject, head: Head| {
            let mut events = stored.remove(&subject).unwrap_or_default();
            events.truncate(head.sequence as usize);
            events
        };
        let events = up_to(id, operation.head);
        let record = |grant: Grant| GrantRecord { events: up_to(grant.id, grant.head), grant };
        let grants = Vec::from_iter(grants.into_iter().map(record));
        let policies = self.store.policies(Bundle::policies_named_by(&events)).await?;
        let logged = Vec::from_iter(Bundle::all_events(&events, &grants));
        let log = self.inclusion_of(&operation.tenant, &logged).await?;
        Ok(Bundle::new(now, operation, events, grants, policies, log).sign(&self.signing_key))
    }

    /// The execution receipt is only for its approvers and for admins.
    pub async fn receipts(&self, caller: &Principal, id: Uuid) -> Result<Receipts, Reason> {
        let (operation, tenant) =
            (self.find(caller, id).await?, self.rules.tenant(&caller.tenant)?);
        let receipt = Receipt::of(&operation)?;
        let approved = operation.approvals.iter().any(|approval| approval.approver == caller.name);
        let sees_all = approved || tenant.has_role(&caller.name, Role::Admin);
        Ok(Receipts {
            execution: sees_all.then(|| receipt.sign(&self.signing_key)),
            effect: Receipt { execution: None, ..receipt }.sign(&self.signing_key),
        })
    }

    /// What `jwt` says, if a node that is still trusted signed it.
    pub(crate) async fn claims<T: DeserializeOwned>(
        &self,
        jwt: &Jwt<'_>,
    ) -> Result<Option<T>, Reason> {
        let own = &self.signing_key;
        Ok(jwt.claims(&if jwt.key_id == own.id() { own.key_set() } else { self.keys().await? }))
    }

    /// This node's public key, then every other that has signed for the store and is still trusted.
    pub async fn keys(&self) -> Result<KeySet, Reason> {
        let (own, own_id) = (self.signing_key.public_key(), self.signing_key.id());
        let mut others = self.store.log().recorded_keys().await?;
        others.retain(|key| *key != own);
        let mut keys = KeySet::of([own].into_iter().chain(others));
        if let Some(trusted) = &self.trusted_keys {
            keys.retain(|id| id == own_id || trusted.contains(id));
        }
        Ok(keys)
    }
}
