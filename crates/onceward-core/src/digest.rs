//! SHA-256 digests.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;
use sha2::{Digest as _, Sha256};
use utoipa::ToSchema;

use crate::canonical::{self, Canonical};

const PREFIX: &str = "sha256:";

/// A SHA-256 digest, written `sha256:<hex>`.
#[derive(Clone, Copy, Eq, Hash, Ord, PartialEq, PartialOrd, Deserialize, ToSchema)]
#[serde(try_from = "String")]
#[schema(value_type = String, pattern = "^sha256:[0-9a-f]{64}$")]
pub struct Digest([u8; 32]);

impl Digest {
    pub const ZERO: Self = Self([0; 32]);

    pub fn of_bytes(bytes: impl AsRef<[u8]>) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    /// Its first four bytes, for use as a hash.
    pub fn prefix(self) -> u32 {
        let [a, b, c, d, ..] = self.0;
        u32::from_be_bytes([a, b, c, d])
    }

    /// Digests `domain`, a line feed, and the RFC 8785 form of `value`. The domain keeps a digest
    /// made for one purpose from passing for another.
    pub fn of(domain: &str, value: &impl Serialize) -> Self {
        Self::of_json(domain, &to_json(value))
    }

    /// [`Self::of`], with nothing copied.
    pub(crate) fn of_json(domain: &str, value: &Value) -> Self {
        Self::in_domain(domain, |text| value.write(text))
    }

    /// The same, for the object that has these members.
    pub(crate) fn of_object<'a, T: Canonical + ?Sized + 'a>(
        domain: &str,
        members: impl IntoIterator<Item = (&'a str, &'a T)>,
    ) -> Self {
        Self::in_domain(domain, |text| canonical::write_object(members.into_iter(), text))
    }

    /// With no domain, for a document that is not ours and that others digest too.
    pub(crate) fn of_canonical(value: &impl Serialize) -> Self {
        let mut text = Vec::new();
        to_json(value).write(&mut text);
        Self::of_bytes(text)
    }

    fn in_domain(domain: &str, write: impl FnOnce(&mut Vec<u8>)) -> Self {
        let mut text = Vec::with_capacity(1024);
        text.extend_from_slice(domain.as_bytes());
        text.push(b'\n');
        write(&mut text);
        Self::of_bytes(text)
    }

    fn with_text<T>(&self, then: impl FnOnce(&str) -> T) -> T {
        let mut text = [0; PREFIX.len() + 64];
        let (prefix, digits) = text.split_at_mut(PREFIX.len());
        prefix.copy_from_slice(PREFIX.as_bytes());
        _ = hex::encode_to_slice(self.0, digits);
        then(str::from_utf8(&text).unwrap_or_default())
    }
}

#[expect(clippy::expect_used, reason = "only a map without string keys fails: a bug, not input")]
fn to_json(value: &impl Serialize) -> Value {
    serde_json::to_value(value).expect("the value is JSON")
}

impl Serialize for Digest {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.with_text(|text| to.serialize_str(text))
    }
}

impl From<[u8; 32]> for Digest {
    fn from(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }
}

impl AsRef<[u8]> for Digest {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.with_text(|text| f.write_str(text))
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Digest {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let digits = text.strip_prefix(PREFIX).filter(|digits| digits.len() == 64);
        let lowercase = digits.filter(|digits| !digits.bytes().any(|b| b.is_ascii_uppercase()));
        let bytes = lowercase.and_then(|digits| hex::decode_to_array(digits).ok());
        bytes.map(Self).ok_or("expected sha256: and 64 lowercase hex digits")
    }
}

impl From<Digest> for String {
    fn from(digest: Digest) -> Self {
        digest.with_text(str::to_owned)
    }
}

impl TryFrom<String> for Digest {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}
