//! A tenant's `signIn`.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use onceward_core::{rules::Role, scope::Mistake};
use onceward_server::Provider;
use serde::Deserialize;

use super::{at, check_names, connection::Site, files::Secret};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct SignInEntry {
    issuer: String,
    client_id: String,
    client_secret: Option<Secret>,
    ca_file: Option<PathBuf>,
    scopes: Option<Vec<String>>,
    username_claim: Option<String>,
    groups_claim: Option<String>,
    #[serde(default)]
    groups: BTreeMap<String, GroupEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GroupEntry {
    /// What the provider calls it, if not by its name here.
    #[serde(default, deserialize_with = "super::never_blank")]
    is: Option<String>,
    roles: BTreeSet<Role>,
}

impl SignInEntry {
    pub(super) fn roles(&self) -> BTreeMap<String, BTreeSet<Role>> {
        self.groups.iter().map(|(name, group)| (name.clone(), group.roles.clone())).collect()
    }

    /// `people` are the declared identities that sign in, by username.
    pub(super) fn load(
        &self,
        people: BTreeMap<String, String>,
        site: Site<'_>,
    ) -> Result<Provider, Mistake> {
        check_names(&self.groups, "groups")?;
        if let Some((name, _)) = self.groups.iter().find(|(_, group)| group.roles.is_empty()) {
            return Err(Mistake::at(
                &["groups", name, "roles"],
                "give it a role, or remove the group",
            ));
        } else if self.groups.is_empty() && people.is_empty() {
            return Err(Mistake::at(
                &[],
                "nobody could sign in; add `groups`, or `signsInAs` to a person",
            ));
        }
        let mut scopes =
            self.scopes.clone().unwrap_or_else(|| vec!["email".into(), "profile".into()]);
        scopes.retain(|scope| scope != "openid");
        scopes.insert(0, "openid".into());
        let client_secret = self.client_secret.as_ref().map(|secret| secret.reveal(site.folder));
        let theirs = |(name, group): (&String, &GroupEntry)| {
            (name.clone(), group.is.as_ref().unwrap_or(name).clone())
        };
        Ok(Provider {
            issuer: self.issuer.clone(),
            client_id: self.client_id.clone(),
            client_secret: client_secret.transpose().map_err(at(&["clientSecret"]))?,
            ca_file: site.folder.optional("caFile", self.ca_file.clone())?,
            redirect_url: format!("{}/console", site.public_url()?),
            scopes,
            username_claim: self.username_claim.clone().unwrap_or_else(|| "email".into()),
            groups_claim: self.groups_claim.clone().unwrap_or_else(|| "groups".into()),
            groups: self.groups.iter().map(theirs).collect(),
            people,
        })
    }
}
