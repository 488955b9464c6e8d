//! JWTs that a node signs, which anyone can check against its key set.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64_URL};
use ed25519_dalek::Signature;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::json;

use crate::{KeySet, SigningKey};

const ALGORITHM: &str = "EdDSA";

/// A token that is not to be believed yet.
pub struct Jwt<'a> {
    signed: &'a str,
    payload: &'a str,
    signature: &'a str,
    pub key_id: String,
}

#[derive(Deserialize)]
struct Header {
    alg: String,
    typ: String,
    kid: String,
}

impl<'a> Jwt<'a> {
    /// `kind` keeps a token made for one purpose from passing for another.
    pub fn sign(kind: &str, claims: &impl Serialize, key: &SigningKey) -> String {
        let header = json!({ "alg": ALGORITHM, "typ": kind, "kid": key.id() });
        let signed =
            [header, json!(claims)].map(|part| BASE64_URL.encode(part.to_string())).join(".");
        format!("{signed}.{}", BASE64_URL.encode(key.sign(signed.as_bytes()).to_bytes()))
    }

    /// `None` unless it says that it is of this `kind`.
    pub fn read(kind: &str, token: &'a str) -> Option<Self> {
        let (signed, signature) = token.rsplit_once('.')?;
        let (header, payload) = signed.split_once('.')?;
        let Header { alg, typ, kid: key_id } = decode(header)?;
        (alg == ALGORITHM && typ == kind).then_some(Self { signed, payload, signature, key_id })
    }

    /// `None` unless one of `keys` signed it.
    pub fn claims<T: DeserializeOwned>(&self, keys: &KeySet) -> Option<T> {
        let signature = Signature::from_slice(&BASE64_URL.decode(self.signature).ok()?).ok()?;
        keys.get(&self.key_id)?.verify_strict(self.signed.as_bytes(), &signature).ok()?;
        decode(self.payload)
    }
}

fn decode<T: DeserializeOwned>(part: &str) -> Option<T> {
    serde_json::from_slice(&BASE64_URL.decode(part).ok()?).ok()
}
