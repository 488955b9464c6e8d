//! One entry under `tenants`.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use onceward_adapters::{git, kubernetes};
use onceward_core::{
    Digest, Span,
    policy::{PolicyError, PolicySource},
    rules::{OperationTypes, Principal, Tenant},
    scope::Mistake,
};
use onceward_runtime::{Adapter, Channels};
use onceward_server::{Credential, Provider};
use serde::Deserialize;
use serde_json::json;

use super::{
    at, check_names,
    connection::{ConnectionEntry, Site},
    enrollment::EnrollmentEntry,
    error::{ConfigError, Place},
    files::Folder,
    http::{self, Operations},
    identity::{IdentityEntry, fingerprint},
    mcp::{self, Upstream},
    notifications::ChannelEntry,
    sign_in::SignInEntry,
    source::Source,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct TenantEntry {
    identities: BTreeMap<String, IdentityEntry>,
    #[serde(default)]
    connections: BTreeMap<String, ConnectionEntry>,
    #[serde(default)]
    operations: Operations,
    #[serde(default)]
    enrollments: BTreeMap<String, EnrollmentEntry>,
    #[serde(default)]
    pub(super) policies: Vec<PathBuf>,
    #[serde(default, deserialize_with = "super::never_blank")]
    sign_in: Option<SignInEntry>,
    #[serde(default)]
    notifications: BTreeMap<String, ChannelEntry>,
    #[serde(default, deserialize_with = "super::never_blank")]
    retention: Option<Span>,
}

/// From a [blind](Folder::is_blind) folder, only `tenant` is of use.
pub(super) struct LoadedTenant {
    pub(super) tenant: Tenant,
    pub(super) adapters: BTreeMap<String, Arc<dyn Adapter>>,
    pub(super) credentials: Vec<(Principal, Credential)>,
    pub(super) provider: Option<Provider>,
    pub(super) channels: Channels,
    /// Covers what nodes must agree on, and not where each keeps its secrets and caches.
    pub(super) digest: Digest,
    /// The enrolled tools that have no pin.
    pub(super) unpinned: Vec<String>,
}

impl TenantEntry {
    pub(super) async fn load(
        mut self,
        source: &Source,
        site: Site<'_>,
    ) -> Result<LoadedTenant, ConfigError> {
        let Site { tenant: name, folder, .. } = site;
        let locate = |mistake: Mistake| source.locate(mistake.within(&["tenants", name]));
        let policies = self.read_policies(folder).map_err(locate)?;
        let provider = self.provider(site).map_err(locate)?;
        let groups = self.sign_in.as_ref().map(SignInEntry::roles).unwrap_or_default();
        let (notifications, retention) = (std::mem::take(&mut self.notifications), self.retention);
        let mut loaded = self.assemble(&policies, site).await.map_err(locate)?;
        (loaded.provider, loaded.tenant.groups, loaded.tenant.retention) =
            (provider, groups, retention);
        loaded
            .tenant
            .usernames
            .extend(loaded.provider.iter().flat_map(|it| it.people.keys().cloned()));
        loaded.add_channels(notifications, site).map_err(locate)?;
        let Tenant { groups, channels, retention, .. } = &loaded.tenant;
        let agreed = json!([loaded.digest, loaded.provider, groups, channels, retention]);
        loaded.digest = Digest::of("onceward/tenant/v1", &agreed);

        let tenant = loaded.tenant.with_policy(policies).map_err(|error| match error.place {
            Some(span) => locate_in_policy(*error, span.offset(), folder),
            None => locate(Mistake::at(&["policies"], error.to_string())),
        });
        let tenant = tenant.map_err(|error| match loaded.unpinned.first() {
            Some(tool) => error.adding(&format!(
                "{tool} has no pin yet, so its input is unknown until `onceward tools accept`"
            )),
            None => error,
        })?;
        Ok(LoadedTenant { tenant, ..loaded })
    }

    fn provider(&self, site: Site<'_>) -> Result<Option<Provider>, Mistake> {
        let mut people = BTreeMap::new();
        for (name, identity) in &self.identities {
            let Some(username) = &identity.signs_in_as else { continue };
            let mistake = |why| Err(Mistake::at(&["identities", name, "signsInAs"], why));
            if self.sign_in.is_none() {
                return mistake("this tenant has no `signIn`".to_owned());
            } else if let Some(other) = people.insert(username.to_ascii_lowercase(), name.clone()) {
                return mistake(format!("{other} has the same"));
            }
        }
        let entry = self.sign_in.as_ref().filter(|_| !site.folder.is_blind);
        entry.map(|entry| entry.load(people, site)).transpose().map_err(|m| m.within(&["signIn"]))
    }

    pub(super) fn upstreams(&self, site: Site<'_>) -> Result<BTreeMap<String, Upstream>, Mistake> {
        check_names(&self.connections, "connections")?;
        mcp::upstreams(&self.connections, &self.enrollments, site)
    }

    fn read_policies(&self, folder: &Folder) -> Result<Vec<PolicySource>, Mistake> {
        let read = |(index, path): (usize, &PathBuf)| {
            let keys = ["policies", &index.to_string()];
            let text = folder.read(path).map_err(at(&keys))?;
            // **Fail closed**: a copy that went wrong must not pass for a policy that allows all.
            if text.trim().is_empty() {
                return Err(Mistake::at(
                    &keys,
                    "the file is empty; write a rule or a comment in it",
                ));
            }
            Ok(PolicySource { name: path.display().to_string(), text })
        };
        self.policies.iter().enumerate().map(read).collect()
    }

    async fn assemble(
        self,
        policies: &[PolicySource],
        site: Site<'_>,
    ) -> Result<LoadedTenant, Mistake> {
        check_names(&self.identities, "identities")?;
        check_names(&self.enrollments, "enrollments")?;
        let (tenant, mut upstreams) = (site.tenant, self.upstreams(site)?);
        let unpinned = upstreams.values().flat_map(Upstream::unpinned).collect();

        let (mut identities, mut credentials) = (BTreeMap::new(), Vec::new());
        for (name, entry) in self.identities {
            let (identity, own) =
                entry.load(site.folder).map_err(|m| m.within(&["identities", &name]))?;
            let principal = Principal::new(tenant, name.clone());
            credentials.extend(own.into_iter().map(|credential| (principal.clone(), credential)));
            identities.insert(name, identity);
        }
        let connections = self.connections.iter().map(|(name, c)| (name.clone(), c.type_name()));
        let connections = BTreeMap::from_iter(connections);
        let mut operations = http::by_connection(self.operations, &connections)?;
        let mut declarations = [kubernetes::declarations(), git::declarations()].concat();
        let (mut adapters, mut definitions) = (BTreeMap::new(), BTreeMap::new());
        for (name, entry) in self.connections {
            let own = operations.remove(&name).unwrap_or_default();
            let connected = match upstreams.remove(&name) {
                Some(upstream) => upstream.connect(&identities)?,
                None if site.folder.is_blind => {
                    declarations.extend(entry.declarations(&name, own, site).await?);
                    continue;
                }
                None => entry.connect(&name, own, site).await?,
            };
            declarations.extend(connected.declarations);
            definitions
                .insert(name.clone(), Digest::of("onceward/connection/v1", &connected.agreed));
            adapters.insert(name, connected.adapter);
        }
        mcp::check_tool_names(&declarations)?;
        let types = OperationTypes::compile(declarations)?;
        let mut enrollments = BTreeMap::new();
        for (name, entry) in self.enrollments {
            let enrollment =
                entry.complete(&types).map_err(|m| m.within(&["enrollments", &name]))?;
            enrollments.insert(name, enrollment);
        }

        let endpoints = adapters.iter().map(|(name, adapter)| (name, adapter.endpoint()));
        let fingerprints = credentials.iter().map(|(who, how)| (&who.name, fingerprint(how)));
        let agreed = json!({
            "name": tenant, "identities": identities, "credentials": Vec::from_iter(fingerprints),
            "connections": connections, "endpoints": Vec::from_iter(endpoints),
            "settings": definitions, "enrollments": enrollments, "policies": policies,
        });
        let digest = Digest::of("onceward/tenant/v1", &agreed);
        let mut tenant = Tenant::new(identities, enrollments, types, &connections)?;
        tenant.definitions = definitions;
        let (provider, channels) = (None, Channels::new());
        Ok(LoadedTenant { tenant, adapters, credentials, provider, channels, digest, unpinned })
    }
}

impl LoadedTenant {
    fn add_channels(
        &mut self,
        entries: BTreeMap<String, ChannelEntry>,
        site: Site<'_>,
    ) -> Result<(), Mistake> {
        check_names(&entries, "notifications")?;
        for (name, entry) in entries.iter().filter(|_| !site.folder.is_blind) {
            let own = |mistake: Mistake| mistake.within(&["notifications", name]);
            self.tenant
                .channels
                .insert(name.clone(), entry.subscription(&self.tenant).map_err(own)?);
            self.channels
                .insert((site.tenant.into(), name.clone()), entry.connect(site).map_err(own)?);
        }
        Ok(())
    }
}

fn locate_in_policy(error: PolicyError, offset: usize, folder: &Folder) -> ConfigError {
    let PolicyError { message, file, help, .. } = error;
    let message = Vec::from_iter([message].into_iter().chain(help)).join("; ");
    let place = Place::of_byte(offset, file.inner());
    ConfigError::new(&folder.join(file.name()), Some(place), &[], message)
}
