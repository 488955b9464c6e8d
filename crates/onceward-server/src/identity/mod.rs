//! Turns a bearer token into a [`Principal`]. No token is kept, logged or quoted.

mod cache;
mod claims;
mod jwt;
mod keys;
mod oidc;
mod people;
mod remote;
mod source;

use std::collections::{BTreeMap, HashMap, btree_map::Entry};

use onceward_core::{Code, Digest, Reason, rules::Principal};
use parking_lot::Mutex;

pub(crate) use self::people::{Admitted, new_secret};
use self::{
    cache::KeyCache,
    jwt::{TrustedIssuer, Unverified},
    oidc::RelyingParty,
    source::Source,
};
pub use self::{claims::JwtMatch, oidc::Provider, remote::IssuerToken, source::Issuer};

/// One way for an identity to prove itself.
#[derive(Clone)]
pub enum Credential {
    Token(String),
    Jwt(JwtMatch),
}

#[derive(Debug, thiserror::Error)]
pub enum CredentialError {
    #[error("identity {} of tenant {}: {problem}", principal.name, principal.tenant)]
    Identity { principal: Principal, problem: String },
    #[error("issuer {issuer}: {problem}")]
    Issuer { issuer: String, problem: String },
}

/// Everyone who may call.
#[derive(Default)]
pub struct Credentials {
    /// By digest, so that neither memory nor the time a look-up takes gives a token away.
    tokens: HashMap<Digest, Principal>,
    issuers: BTreeMap<String, TrustedIssuer>,
    /// By tenant.
    providers: BTreeMap<String, RelyingParty>,
    /// The digest of each unused code, and that of the token which it stands for.
    invitations: Mutex<HashMap<Digest, Digest>>,
}

impl Credentials {
    /// An issuer is trusted because an identity names it. `issuers` says where its keys are, for
    /// those that plain OpenID Connect discovery does not serve. Makes no network request.
    pub fn new(
        identities: Vec<(Principal, Credential)>,
        mut issuers: BTreeMap<String, Issuer>,
    ) -> Result<Self, CredentialError> {
        let mut all = Self::default();
        for (principal, credential) in identities {
            let added = match credential {
                Credential::Token(token) => all.add_token(&principal, &token),
                Credential::Jwt(wanted) => {
                    all.trust(&wanted.issuer, &mut issuers)?.add(&principal, wanted)
                }
            };
            added.map_err(|problem| CredentialError::Identity { principal, problem })?;
        }
        match issuers.into_keys().next() {
            None => Ok(all),
            Some(issuer) => {
                let problem = "no identity's `jwt.issuer` is exactly this".into();
                Err(CredentialError::Issuer { issuer, problem })
            }
        }
    }

    /// Lets the people of `tenant` sign in to the console through `provider`.
    pub fn add_provider(&mut self, tenant: &str, provider: Provider) -> Result<(), String> {
        self.providers.insert(tenant.into(), RelyingParty::new(tenant, provider)?);
        Ok(())
    }

    fn add_token(&mut self, principal: &Principal, token: &str) -> Result<(), String> {
        if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err("a token is one or more printable ASCII characters, without spaces".into());
        }
        match self.tokens.insert(Digest::of_bytes(token), principal.clone()) {
            Some(Principal { tenant, name, .. }) => {
                Err(format!("{name} of tenant {tenant} has the same token"))
            }
            None => Ok(()),
        }
    }

    fn trust(
        &mut self,
        issuer: &str,
        settings: &mut BTreeMap<String, Issuer>,
    ) -> Result<&mut TrustedIssuer, CredentialError> {
        match self.issuers.entry(issuer.into()) {
            Entry::Occupied(known) => Ok(known.into_mut()),
            Entry::Vacant(new) => {
                let source =
                    Source::new(issuer, settings.remove(issuer).unwrap_or_default()).map_err(
                        |problem| CredentialError::Issuer { issuer: issuer.into(), problem },
                    )?;
                Ok(new.insert(TrustedIssuer::new(KeyCache::new(issuer, source))))
            }
        }
    }

    pub async fn authenticate(&self, token: &str) -> Result<Principal, Reason> {
        if let Some(principal) = self.tokens.get(&Digest::of_bytes(token)) {
            return Ok(principal.clone());
        }
        let jwt = Unverified::read(token)?;
        match self.issuers.get(&jwt.issuer) {
            Some(issuer) => issuer.identify(&jwt).await,
            None => Err(refuse(format!("the token's issuer {:?} is not trusted", jwt.issuer))),
        }
    }
}

fn refuse(why: impl Into<String>) -> Reason {
    Code::Unauthenticated.because(why)
}
