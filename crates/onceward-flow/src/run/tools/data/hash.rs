//! `nika:hash`: digests, and Ed25519 signatures.

use base64::{Engine, prelude::BASE64_STANDARD};
use ed25519_dalek::{
    Signature, Signer, SigningKey, VerifyingKey,
    pkcs8::{DecodePrivateKey, DecodePublicKey},
};
use serde::Deserialize;
use serde_json::Value;
use sha2::{Digest, Sha256, Sha512};

use crate::expr::bytes;
use crate::run::{Args, Failure, Step, parse_args};

#[derive(Deserialize)]
struct Hash {
    content: Value,
    #[serde(default)]
    encoding: Encoding,
    #[serde(flatten)]
    op: Op,
}

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "lowercase")]
enum Op {
    Hash { algo: Option<Algorithm> },
    Sign { key: String },
    Verify { public_key: String, signature: String },
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Algorithm {
    Blake3,
    Sha256,
    Sha512,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Encoding {
    #[default]
    Hex,
    Base64,
}

pub(crate) async fn hash(_: &Step, mut args: Args) -> Result<Value, Failure> {
    args.entry("op").or_insert_with(|| "hash".into());
    evaluate(parse_args("nika:hash", args)?).map_err(|why| Failure::builtin("hash", 1, why))
}

fn evaluate(Hash { content, encoding, op }: Hash) -> Result<Value, String> {
    let content = match (bytes::from_value(&content), content) {
        (Some(bytes), _) => bytes,
        (None, Value::String(text)) => text.into_bytes(),
        (None, other) => serde_json_canonicalizer::to_vec(&other).map_err(|why| why.to_string())?,
    };
    Ok(match op {
        Op::Hash { algo: None | Some(Algorithm::Blake3) } => {
            encoding.encode(blake3::hash(&content).as_bytes())
        }
        Op::Hash { algo: Some(Algorithm::Sha256) } => encoding.encode(&Sha256::digest(content)),
        Op::Hash { algo: Some(Algorithm::Sha512) } => encoding.encode(&Sha512::digest(content)),
        Op::Sign { key } => {
            let from_pem = SigningKey::from_pkcs8_pem(key.trim()).ok();
            let key = from_pem.or_else(|| raw(&key).map(SigningKey::from));
            let key = key.ok_or("`key` is not an Ed25519 key in PEM, hex or base64")?;
            encoding.encode(&key.sign(&content).to_bytes())
        }
        Op::Verify { public_key, signature } => {
            let from_pem = VerifyingKey::from_public_key_pem(public_key.trim()).ok();
            let key = from_pem.or_else(|| VerifyingKey::from_bytes(&raw(&public_key)?).ok());
            let key = key.ok_or("`public_key` is not an Ed25519 key in PEM, hex or base64")?;
            let signature = raw(&signature).map(|bytes| Signature::from_bytes(&bytes));
            signature.is_some_and(|it| key.verify_strict(&content, &it).is_ok()).into()
        }
    })
}

/// Exactly `N` bytes, in either encoding: the length tells which.
fn raw<const N: usize>(text: &str) -> Option<[u8; N]> {
    let bytes = match text.trim() {
        hex if hex.len() == 2 * N => hex::decode(hex).ok()?,
        base64 => BASE64_STANDARD.decode(base64).ok()?,
    };
    bytes.try_into().ok()
}

impl Encoding {
    fn encode(self, bytes: &[u8]) -> Value {
        match self {
            Self::Hex => hex::encode(bytes).into(),
            Self::Base64 => BASE64_STANDARD.encode(bytes).into(),
        }
    }
}
