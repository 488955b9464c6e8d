//! OpenID Connect's authorization code flow, with PKCE.
//!
//! The state, the nonce and the verifier all come from one secret in the browser's cookie, so any
//! node can finish what another began.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use onceward_core::{
    Code, Digest, Reason,
    rules::{Principal, member_name},
};
use serde::Serialize;
use serde_json::Value;
use url::{Url, form_urlencoded::byte_serialize};

use super::{
    Admitted, Issuer,
    cache::KeyCache,
    claims::{claim, lists},
    jwt::Unverified,
    keys, refuse,
    remote::{Discovered, Remote},
    source::Source,
};

/// A tenant's identity provider. It serializes as the part that nodes must agree on.
#[derive(Clone, Serialize)]
pub struct Provider {
    pub issuer: String,
    pub client_id: String,
    #[serde(skip)]
    pub client_secret: Option<String>,
    #[serde(skip)]
    pub ca_file: Option<PathBuf>,
    #[serde(skip)]
    pub redirect_url: String,
    pub scopes: Vec<String>,
    /// A claim's name, or a JSON Pointer.
    pub username_claim: String,
    pub groups_claim: String,
    /// By our name for each, the provider's.
    pub groups: BTreeMap<String, String>,
    /// By username in lowercase, the identities that are declared.
    pub people: BTreeMap<String, String>,
}

pub(crate) struct RelyingParty {
    tenant: String,
    provider: Provider,
    remote: Remote,
    keys: Arc<KeyCache>,
}

impl RelyingParty {
    pub(super) fn new(tenant: &str, provider: Provider) -> Result<Self, String> {
        let Provider { issuer, ca_file, .. } = &provider;
        let remote = Remote::for_discovery(issuer, ca_file.clone(), None)?;
        let source = Source::new(issuer, Issuer { ca_file: ca_file.clone(), ..Issuer::default() })?;
        Ok(Self {
            tenant: tenant.into(),
            keys: KeyCache::new(issuer, source).into(),
            remote,
            provider,
        })
    }

    pub(crate) async fn authorization_url(&self, secret: &str) -> Result<Url, Reason> {
        let Provider { client_id, redirect_url, scopes, .. } = &self.provider;
        let mut url = self.endpoint(self.discover().await?.authorization_endpoint)?;
        let challenge = BASE64.encode(Digest::of_bytes(derive(secret, "verifier")));
        url.query_pairs_mut().extend_pairs([
            ("response_type", "code"),
            ("client_id", client_id),
            ("redirect_uri", redirect_url),
            ("scope", &scopes.join(" ")),
            ("state", &derive(secret, "state")),
            ("nonce", &derive(secret, "nonce")),
            ("code_challenge", &challenge),
            ("code_challenge_method", "S256"),
        ]);
        Ok(url)
    }

    pub(crate) async fn admit(
        &self,
        secret: &str,
        code: &str,
        state: &str,
        issuer: Option<&str>,
    ) -> Result<Admitted, Reason> {
        if state != derive(secret, "state") || issuer.is_some_and(|it| it != self.provider.issuer) {
            return Err(refuse("that answer is not for the sign-in that this browser began"));
        }
        let discovered = self.discover().await?;
        let tokens = self.redeem(&discovered, secret, code).await?;
        let token = |name| tokens.get(name).and_then(Value::as_str);
        let mut claims = self.believe(token("id_token").unwrap_or_default(), secret).await?;

        // Many providers keep these claims out of the ID token.
        let Provider { username_claim, groups_claim, .. } = &self.provider;
        let lacks_some =
            [username_claim, groups_claim].iter().any(|name| claim(&claims, name).is_none());
        if let Some(access) =
            token("access_token").filter(|_| lacks_some && discovered.userinfo_endpoint.is_some())
        {
            let request = self.remote.client.get(self.endpoint(discovered.userinfo_endpoint)?);
            let more = self.ask(request.bearer_auth(access)).await?;
            if more.get("sub") != claims.get("sub") {
                return Err(refuse("the provider described somebody else"));
            }
            if let (Value::Object(claims), Value::Object(more)) = (&mut claims, more) {
                more.into_iter().for_each(|(name, value)| _ = claims.entry(name).or_insert(value));
            }
        }
        let name = self.name_of(&claims)?;
        Ok(Admitted { basis: self.basis_of(&name), person: Principal::new(&self.tenant, name) })
    }

    /// It changes with whatever decided that someone is `name`.
    pub(super) fn basis_of(&self, name: &str) -> Digest {
        let Provider { issuer, client_id, username_claim, groups_claim, groups, people, .. } =
            &self.provider;
        let username = people.iter().find(|(_, declared)| *declared == name);
        let facts = (issuer, client_id, username_claim, groups_claim, groups, username);
        Digest::of("onceward/provider/v1", &facts)
    }

    async fn redeem(
        &self,
        discovered: &Discovered,
        secret: &str,
        code: &str,
    ) -> Result<Value, Reason> {
        let Provider { client_id, client_secret, redirect_url, .. } = &self.provider;
        let verifier = derive(secret, "verifier");
        let mut form = vec![
            ("grant_type", "authorization_code"),
            ("code", code),
            ("redirect_uri", redirect_url),
            ("code_verifier", &verifier),
        ];
        let mut request =
            self.remote.client.post(self.endpoint(discovered.token_endpoint.clone())?);
        let methods = discovered.token_endpoint_auth_methods_supported.as_ref();
        let takes_basic =
            methods.is_none_or(|all| all.iter().any(|it| it == "client_secret_basic"));
        let encoded = |text: &str| String::from_iter(byte_serialize(text.as_bytes()));
        match client_secret {
            Some(it) if takes_basic => {
                request = request.basic_auth(encoded(client_id), Some(encoded(it)))
            }
            Some(it) => form.extend([("client_id", client_id.as_str()), ("client_secret", it)]),
            None => form.push(("client_id", client_id)),
        }
        self.ask(request.form(&form)).await
    }

    async fn believe(&self, id_token: &str, secret: &str) -> Result<Value, Reason> {
        let jwt = Unverified::read(id_token)?;
        let (claims, Provider { issuer, client_id, .. }) =
            (jwt.verified_by(&self.keys).await?, &self.provider);
        let is_ours = jwt.issuer == *issuer
            && lists(&claims, "aud", client_id)
            && claims.get("azp").is_none_or(|party| party == client_id)
            && claims.get("nonce").is_some_and(|nonce| *nonce == derive(secret, "nonce"));
        is_ours
            .then_some(claims)
            .ok_or_else(|| refuse("the provider's ID token is not for this sign-in"))
    }

    fn name_of(&self, claims: &Value) -> Result<String, Reason> {
        let Provider { username_claim, groups_claim, groups, people, .. } = &self.provider;
        let username =
            claim(claims, username_claim).and_then(Value::as_str).map(str::to_ascii_lowercase);
        let username = username
            .ok_or_else(|| refuse(format!("the provider gave no `{username_claim}` claim")))?;
        let is_unverified =
            claims.get("email_verified").is_some_and(|it| it == false || it == "false");
        if username_claim.trim_start_matches('/') == "email" && is_unverified {
            return Err(refuse("the provider has not verified your email address"));
        } else if let Some(declared) = people.get(&username) {
            return Ok(declared.clone());
        }
        let own = Vec::from_iter(
            groups
                .iter()
                .filter(|(_, theirs)| lists(claims, groups_claim, theirs))
                .map(|(ours, _)| ours.as_str()),
        );
        let forbid = |why: &str| Code::Forbidden.because(format!("{username:?} {why}"));
        if own.is_empty() {
            return Err(forbid("is in no group that has a role here"));
        }
        member_name(&username, own.into_iter())
            .ok_or_else(|| forbid("cannot be a name; have an admin declare you"))
    }

    async fn discover(&self) -> Result<Discovered, Reason> {
        self.remote.discover(&self.provider.issuer).await.map_err(|why| self.unavailable(why))
    }

    fn endpoint(&self, given: Option<String>) -> Result<Url, Reason> {
        let given =
            given.ok_or_else(|| "its discovery document lacks an endpoint of the code flow".into());
        given.and_then(|url| self.remote.endpoint(&url)).map_err(|why| self.unavailable(why))
    }

    async fn ask(&self, request: reqwest::RequestBuilder) -> Result<Value, Reason> {
        let body = Remote::send(request).await.map_err(|why| self.unavailable(why))?;
        keys::document(&body).map_err(|why| self.unavailable(why))
    }

    fn unavailable(&self, why: impl std::fmt::Display) -> Reason {
        tracing::warn!(issuer = self.provider.issuer, why = why.to_string(), "a sign-in failed");
        Code::IssuerUnavailable.because(
            "the identity provider did not complete the sign-in; the server's log says why",
        )
    }
}

fn derive(secret: &str, purpose: &str) -> String {
    BASE64.encode(Digest::of("onceward/oidc/v1", &[secret, purpose]))
}
