//! Checks a JWT, and finds the one identity that it stands for.

use std::sync::Arc;

use jsonwebtoken::{
    AlgorithmFamily, Header, Validation, dangerous::insecure_decode_claims, errors::ErrorKind,
};
use onceward_core::{Reason, rules::Principal};
use serde_json::Value;

use super::{JwtMatch, cache::KeyCache, claims::lists, keys::Keys, refuse};

/// How far an issuer's clock may differ from ours.
const LEEWAY_SECONDS: u64 = 5;

/// What a token says of itself: enough to choose a key, and not to be believed until then.
pub(super) struct Unverified<'a> {
    text: &'a str,
    header: Header,
    pub(super) issuer: String,
}

impl<'a> Unverified<'a> {
    pub(super) fn read(text: &'a str) -> Result<Self, Reason> {
        let claims: Value = insecure_decode_claims(text)
            .map_err(|_| refuse("the token is neither a registered one nor a JWT"))?;
        let header = jsonwebtoken::decode_header(text).ok();
        let header = header.filter(|header| header.alg.family() != AlgorithmFamily::Hmac);
        let header = header.ok_or_else(|| {
            refuse("the token's `alg` must be RS256/384/512, PS256/384/512, ES256/384 or EdDSA")
        })?;
        let issuer = claims.get("iss").and_then(Value::as_str).ok_or_else(|| lacks("iss"))?;
        Ok(Self { text, header, issuer: issuer.into() })
    }

    pub(super) async fn verified_by(&self, keys: &Arc<KeyCache>) -> Result<Value, Reason> {
        let verified = keys.find(|keys| self.verify(keys)).await?;
        verified.ok_or_else(|| refuse("no current key of its issuer signed the token"))?
    }

    /// `None` if none of `keys` signed it; otherwise its claims, or why they do not hold.
    fn verify(&self, keys: &Keys) -> Option<Result<Value, Reason>> {
        let mut validation = Validation::new(self.header.alg);
        validation.set_required_spec_claims(&["iss", "aud", "exp", "sub"]);
        validation.leeway = LEEWAY_SECONDS;
        validation.validate_nbf = true;
        // Each identity has an audience of its own.
        validation.validate_aud = false;
        keys.fitting(&self.header).find_map(|key| {
            let error = match jsonwebtoken::decode(self.text, key, &validation) {
                Ok(token) => return Some(Ok(token.claims)),
                Err(error) => error,
            };
            Some(Err(match error.kind() {
                ErrorKind::InvalidSignature => return None,
                ErrorKind::ExpiredSignature => refuse("the token has expired"),
                ErrorKind::ImmatureSignature => refuse("the token is not valid yet (`nbf`)"),
                ErrorKind::MissingRequiredClaim(name) | ErrorKind::InvalidClaimFormat(name) => {
                    lacks(name)
                }
                _ => refuse("the token is not a well-formed JWT"),
            }))
        })
    }
}

fn lacks(claim: &str) -> Reason {
    refuse(format!("the token has no valid `{claim}` claim"))
}

/// An issuer, and the identities that name it.
pub(super) struct TrustedIssuer {
    keys: Arc<KeyCache>,
    identities: Vec<(Principal, JwtMatch)>,
}

impl TrustedIssuer {
    pub(super) fn new(keys: KeyCache) -> Self {
        Self { keys: keys.into(), identities: Vec::new() }
    }

    pub(super) fn add(&mut self, principal: &Principal, wanted: JwtMatch) -> Result<(), String> {
        wanted.validate()?;
        if let Some((twin, _)) = self.identities.iter().find(|(_, other)| *other == wanted) {
            return Err(format!("{} of tenant {} has the same `jwt`", twin.name, twin.tenant));
        }
        self.identities.push((principal.clone(), wanted));
        Ok(())
    }

    /// A refusal quotes the token's own claims, never what some identity expects.
    pub(super) async fn identify(&self, jwt: &Unverified<'_>) -> Result<Principal, Reason> {
        let claims = jwt.verified_by(&self.keys).await?;
        let quote = |name| claims.get(name).unwrap_or(&Value::Null);

        let mut addressed = self
            .identities
            .iter()
            .filter(|(_, wanted)| lists(&claims, "aud", &wanted.audience))
            .peekable();
        if addressed.peek().is_none() {
            return Err(refuse(format!("the token's audience {} is not accepted", quote("aud"))));
        }
        let mut matching = addressed.filter(|(_, wanted)| wanted.describes(&claims));
        match (matching.next(), matching.next()) {
            (Some((principal, _)), None) => Ok(principal.clone()),
            (Some((first, _)), Some((second, _))) => {
                tracing::warn!(?first, ?second, "one token matches two identities");
                Err(refuse("the token matches more than one identity; the server's log names them"))
            }
            (None, _) => Err(refuse(format!(
                "the token is genuine, but no identity matches its subject {} and its claims",
                quote("sub")
            ))),
        }
    }
}
