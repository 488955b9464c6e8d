//! The entries under `identities` and `issuers`: who may call, and how they prove it.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use onceward_core::{
    Digest,
    profiles::EventTypes,
    rules::{Identity, Kind, Principal, Role, StandingGrant},
    scope::Mistake,
    signature::SshKey,
};
use onceward_server::{Credential, CredentialError, Credentials, Issuer, IssuerToken, JwtMatch};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    at, check_names,
    files::{Folder, Secret},
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct IdentityEntry {
    kind: Kind,
    #[serde(default)]
    roles: BTreeSet<Role>,
    owner: Option<String>,
    token: Option<Secret>,
    jwt: Option<JwtEntry>,
    #[serde(default)]
    grants: BTreeMap<String, StandingGrant>,
    #[serde(default)]
    keys: Vec<KeyEntry>,
    #[serde(default)]
    publishes: EventTypes,
    #[serde(default, deserialize_with = "super::never_blank")]
    pub(super) signs_in_as: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a public key, { file: PATH } or { env: NAME }")]
enum KeyEntry {
    Written(String),
    Elsewhere(Secret),
}

impl KeyEntry {
    fn load(self, folder: &Folder) -> Result<SshKey, String> {
        let line = match self {
            Self::Written(line) => line,
            Self::Elsewhere(place) => place.reveal(folder)?,
        };
        Ok(line.parse()?)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct JwtEntry {
    issuer: String,
    audience: String,
    #[serde(default, deserialize_with = "super::never_blank")]
    subject: Option<String>,
    #[serde(default)]
    claims: BTreeMap<String, Value>,
}

impl IdentityEntry {
    pub(super) fn load(self, folder: &Folder) -> Result<(Identity, Vec<Credential>), Mistake> {
        let Self { kind, roles, owner, token, jwt, grants, keys, publishes, signs_in_as } = self;
        if kind == Kind::Agent && signs_in_as.is_some() {
            return Err(Mistake::at(&["signsInAs"], "only a person signs in"));
        }
        check_names(&grants, "grants")?;
        let token = token.map(|token| token.reveal(folder)).transpose().map_err(at(&["token"]))?;
        let keys = keys
            .into_iter()
            .filter(|_| !folder.is_blind)
            .map(|key| key.load(folder))
            .collect::<Result<_, _>>();
        let keys = keys.map_err(at(&["keys"]))?;
        let jwt = jwt.map(|JwtEntry { issuer, audience, subject, claims }| {
            Credential::Jwt(JwtMatch { issuer, audience, subject, claims })
        });
        let credentials = Vec::from_iter(token.map(Credential::Token).into_iter().chain(jwt));
        if kind == Kind::Agent && credentials.is_empty() {
            return Err(Mistake::at(&[], "an agent needs a `token` or a `jwt` to call with"));
        }
        Ok((Identity { kind, roles, owner, grants, keys, publishes }, credentials))
    }
}

/// Tells one credential from another without holding it.
pub(super) fn fingerprint(credential: &Credential) -> Digest {
    match credential {
        Credential::Token(token) => Digest::of("onceward/token/v1", token),
        Credential::Jwt(JwtMatch { issuer, audience, subject, claims }) => {
            Digest::of("onceward/jwt/v1", &json!([issuer, audience, subject, claims]))
        }
    }
}

/// Serializes as the part that nodes must agree on.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct IssuerEntry {
    jwks_url: Option<String>,
    jwks_file: Option<PathBuf>,
    #[serde(skip_serializing)]
    ca_file: Option<PathBuf>,
    #[serde(skip_serializing)]
    token: Option<Secret>,
}

impl IssuerEntry {
    fn load(self, folder: &Folder) -> Result<Issuer, Mistake> {
        if self.jwks_url.is_some() && self.jwks_file.is_some() {
            return Err(Mistake::at(&["jwksFile"], "cannot go with jwksUrl; remove one of them"));
        }
        let token = self.token.map(|token| {
            let current = token.reveal(folder)?;
            Ok::<_, String>(match token {
                // Kubernetes rotates a service account's token in place.
                Secret::File(path) => IssuerToken::File(folder.join(path)),
                Secret::Env(_) => IssuerToken::Fixed(current),
            })
        });
        Ok(Issuer {
            jwks_url: self.jwks_url,
            jwks_file: folder.optional("jwksFile", self.jwks_file)?,
            ca_file: folder.optional("caFile", self.ca_file)?,
            token: token.transpose().map_err(at(&["token"]))?,
        })
    }
}

pub(super) fn credentials(
    credentials: Vec<(Principal, Credential)>,
    issuers: BTreeMap<String, IssuerEntry>,
    folder: &Folder,
) -> Result<Credentials, Mistake> {
    let issuers = issuers.into_iter().map(|(name, entry)| {
        let issuer = entry.load(folder).map_err(|mistake| mistake.within(&["issuers", &name]))?;
        Ok((name, issuer))
    });
    Credentials::new(credentials, issuers.collect::<Result<_, _>>()?).map_err(blame)
}

fn blame(error: CredentialError) -> Mistake {
    match error {
        CredentialError::Identity { principal: Principal { tenant, name, .. }, problem } => {
            Mistake::at(&["tenants", &tenant, "identities", &name], problem)
        }
        CredentialError::Issuer { issuer, problem } => Mistake::at(&["issuers", &issuer], problem),
    }
}
