//! Sessions in the console. They are in the store, so any node honours one and signing out ends it.

use onceward_core::{
    Digest, Reads, Reason, Snapshot, Time, Writes,
    record::Kind,
    rules::{Principal, Rules},
    sign_in::SignIn,
};

use crate::Runtime;

impl Runtime {
    /// Whether the rules know `principal` as a person.
    pub fn is_person(&self, Principal { tenant, name, .. }: &Principal) -> bool {
        self.rules.tenant(tenant).is_ok_and(|tenant| tenant.is_person(name))
    }

    /// Says when it will end.
    pub async fn sign_in(
        &self,
        person: Principal,
        key: Digest,
        basis: Digest,
    ) -> Result<Time, Reason> {
        let Principal { tenant, name, .. } = person;
        self.try_transact(Reads::default(), move |rules: &Rules, snapshot| {
            rules.check_active(snapshot.configuration)?;
            let expires_at = snapshot.now + SignIn::LIFETIME;
            let records = vec![SignIn { tenant, key, name, basis, expires_at }.into()];
            Ok((Writes { records, ..Writes::default() }, expires_at))
        })
        .await
    }

    /// `None` once it has ended.
    pub async fn signed_in(&self, tenant: &str, key: Digest) -> Result<Option<SignIn>, Reason> {
        if !self.rules.tenants.contains_key(tenant) {
            return Ok(None);
        }
        let Snapshot { now, records, .. } =
            self.store.read(Reads::records([SignIn::key(tenant, key)])).await?;
        Ok(records.all::<SignIn>().find(|found| now < found.expires_at).cloned())
    }

    pub async fn sign_out(&self, SignIn { tenant, key, .. }: SignIn) -> Result<(), Reason> {
        let deleted = vec![SignIn::key(&tenant, key)];
        let reads = Reads::records(deleted.clone());
        Ok(self.apply(reads, |_| Writes { deleted, ..Writes::default() }).await?)
    }
}
