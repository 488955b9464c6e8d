//! Signatures that people and agents make with keys of their own, as `ssh-keygen -Y sign` does.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use ssh_key::{Algorithm, PublicKey, SshSig};

use crate::{Code, Reason};

/// Keeps a signature that was made for Git or SSH from counting here, and the reverse.
pub const NAMESPACE: &str = "onceward";
const MAX_SIGNATURE_BYTES: usize = 2048;

/// An Ed25519 public key, written as a line of `authorized_keys` without options.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(into = "String", try_from = "String")]
pub struct SshKey(PublicKey);

impl FromStr for SshKey {
    type Err = &'static str;

    fn from_str(line: &str) -> Result<Self, Self::Err> {
        let key = PublicKey::from_openssh(line.trim()).ok();
        let key = key.filter(|key| key.algorithm() == Algorithm::Ed25519);
        key.map(|key| Self(key.key_data().clone().into()))
            .ok_or("expected a public key that starts with ssh-ed25519, as in id_ed25519.pub")
    }
}

impl TryFrom<String> for SshKey {
    type Error = &'static str;

    fn try_from(line: String) -> Result<Self, Self::Error> {
        line.parse()
    }
}

impl From<SshKey> for String {
    fn from(key: SshKey) -> Self {
        key.0.to_openssh().unwrap_or_default()
    }
}

/// Succeeds if `signature` is of `statement`, and by one of `signer`'s `keys`.
pub fn check(
    signature: Option<&str>,
    statement: &str,
    signer: &str,
    keys: &[SshKey],
) -> Result<(), Reason> {
    let unsigned =
        || Code::SignatureRequired.because(format!("this needs a signature by {signer}"));
    let text = signature.ok_or_else(unsigned)?;
    let parsed = SshSig::from_pem(text.trim()).ok().filter(|_| text.len() <= MAX_SIGNATURE_BYTES);
    let flaw = match &parsed {
        None => "is not as `ssh-keygen -Y sign` writes one".into(),
        Some(made) => match keys.iter().find(|key| key.0.key_data() == made.public_key()) {
            None => format!("is by no key of {signer}'s"),
            Some(key) if key.0.verify(NAMESPACE, statement.as_bytes(), made).is_ok() => {
                return Ok(());
            }
            Some(_) => format!("is of something else, or not in the namespace `{NAMESPACE}`"),
        },
    };
    Err(Code::SignatureInvalid.because(format!("the signature {flaw}")))
}
