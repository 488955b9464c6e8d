//! Who may open a session in the console.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use onceward_core::{Code, Digest, Reason, rules::Principal};

use super::{Credentials, oidc::RelyingParty, refuse};

pub(crate) struct Admitted {
    pub(crate) person: Principal,
    /// Stands for the credential. The session ends once [`Credentials::bases_of`] lacks it.
    pub(crate) basis: Digest,
}

pub(crate) fn new_secret() -> Result<String, Reason> {
    let mut bytes = [0; 32];
    let failed =
        |error| Code::StoreUnavailable.because(format!("the system gave no random bytes: {error}"));
    getrandom::fill(&mut bytes).map_err(failed)?;
    Ok(BASE64_URL_SAFE_NO_PAD.encode(bytes))
}

impl Credentials {
    /// A code that stands for `person`'s token in one sign-in, on this node. `None` if they have none.
    pub fn invite(&self, person: &Principal) -> Option<String> {
        let (token, _) = self.tokens.iter().find(|(_, holder)| *holder == person)?;
        let code = new_secret().ok()?;
        self.invitations.lock().insert(Digest::of_bytes(&code), *token);
        Some(code)
    }

    pub(crate) fn admit_invited(&self, code: &str) -> Result<Admitted, Reason> {
        let token = self.invitations.lock().remove(&Digest::of_bytes(code));
        let spent =
            || refuse("that link has been used, or is from an earlier run; sign in with a token");
        token.and_then(|token| self.holder_of(token)).ok_or_else(spent)
    }

    /// A JWT will not do, since the session would outlive it.
    pub(crate) fn admit_token(&self, token: &str) -> Result<Admitted, Reason> {
        self.holder_of(Digest::of_bytes(token))
            .ok_or_else(|| refuse("that is not a registered token"))
    }

    fn holder_of(&self, token: Digest) -> Option<Admitted> {
        Some(Admitted { person: self.tokens.get(&token)?.clone(), basis: token })
    }

    pub(crate) fn bases_of(&self, person: &Principal) -> impl Iterator<Item = Digest> {
        let tokens = self.tokens.iter().filter(move |(_, holder)| *holder == person);
        let provider = self.providers.get(&person.tenant);
        tokens
            .map(|(token, _)| *token)
            .chain(provider.map(|provider| provider.basis_of(&person.name)))
    }

    pub(crate) fn tenants_with_provider(&self) -> impl Iterator<Item = &String> {
        self.providers.keys()
    }

    pub(crate) fn provider(&self, tenant: &str) -> Result<&RelyingParty, Reason> {
        let none = || Code::NotFound.because("that tenant has no identity provider");
        self.providers.get(tenant).ok_or_else(none)
    }
}
