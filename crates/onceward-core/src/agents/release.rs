//! One version of an agent.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;
use uuid::Uuid;

use super::{Permission, Protocol, Skill};
use crate::{
    Code, Digest, Reason, Remark, Span, Time,
    json::never_blank,
    ledger::Head,
    record::{Filed, Filing, Kind, RecordKey, label},
};

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Release {
    pub tenant: String,
    pub listing: Listing,
    pub hosting: Hosting,
    pub head: Head,
}

/// What anyone in the tenant may know of a version, once it is published. From then on only
/// `status` and `halt` change.
#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Listing {
    pub id: Uuid,
    pub agent_id: String,
    pub version: String,
    pub status: ReleaseStatus,
    pub owner: String,
    pub name: String,
    pub description: String,
    pub skills: Vec<Skill>,
    pub permissions: Vec<Permission>,
    pub limits: AgentLimits,
    /// SHA-256 of the card in its RFC 8785 form.
    pub card_digest: Digest,
    pub source: Source,
    pub registered_at: Time,
    pub published_at: Option<Time>,
    /// The admin's word that stood in for proof of the endpoint.
    pub attestation: Option<Remark>,
    /// Who suspended or revoked it, and why.
    pub halt: Option<Remark>,
}

/// Where the agent runs. Callers are not told, since they go through the router.
#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Hosting {
    pub card_url: String,
    pub endpoint: String,
    pub protocol: Protocol,
    /// What the endpoint wants in each request's `tenant`.
    pub tenant: Option<String>,
    pub streams: bool,
    /// As it was served, signatures included.
    #[schema(value_type = Object)]
    pub card: Value,
    /// Serving this line at `challengeUrl` proves control of the endpoint.
    pub challenge: String,
    pub challenge_url: String,
}

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
pub struct ReleaseView {
    #[serde(flatten)]
    pub listing: Listing,
    /// Only for the agent's owner and for overseers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hosting: Option<Hosting>,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ReleaseStatus {
    Draft,
    Published,
    Suspended,
    Revoked,
}

/// Each holds beside the router's own.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, ToSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct AgentLimits {
    #[serde(deserialize_with = "never_blank", skip_serializing_if = "Option::is_none")]
    pub timeout: Option<Span>,
    #[serde(deserialize_with = "never_blank", skip_serializing_if = "Option::is_none")]
    pub input_bytes: Option<u64>,
    #[serde(deserialize_with = "never_blank", skip_serializing_if = "Option::is_none")]
    pub output_bytes: Option<u64>,
}

/// What the publisher says that the version was built from. Onceward does not check it.
#[derive(Clone, Debug, Default, Deserialize, Serialize, ToSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Source {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revision: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub artifact_digest: Option<Digest>,
}

impl Release {
    pub fn name_of(agent: &str, version: &str) -> String {
        format!("{agent}@{version}")
    }

    pub fn key_of(tenant: &str, agent: &str, version: &str) -> RecordKey {
        Self::key(tenant, Self::name_of(agent, version))
    }

    pub(super) fn check_published(&self) -> Result<(), Reason> {
        let Listing { status, halt, .. } = &self.listing;
        let why = halt.as_ref().map(|Remark { by, reason, .. }| format!(" by {by}: {reason}"));
        status.check(&self.name(), &why.unwrap_or_default())
    }
}

impl ReleaseStatus {
    /// Succeeds if the version may be installed and called.
    pub(super) fn check(self, name: &str, detail: &str) -> Result<(), Reason> {
        let code = match self {
            Self::Published => return Ok(()),
            Self::Draft => return Err(Code::AgentUnpublished.because(format!("{name} is a draft"))),
            Self::Suspended => Code::AgentSuspended,
            Self::Revoked => Code::AgentRevoked,
        };
        Err(code.because(format!("{name} was {self}{detail}")))
    }
}

impl Hosting {
    /// The challenge is not in its own URL, so a server that echoes requests proves nothing.
    pub fn check_proof(&self, served: &[u8]) -> Result<(), Reason> {
        let text = String::from_utf8_lossy(served);
        let mut lines = text.trim_start_matches('\u{feff}').lines();
        if lines.any(|line| line.trim() == self.challenge) {
            return Ok(());
        }
        Err(Code::ProofFailed
            .because(format!("{} has no line that reads {}", self.challenge_url, self.challenge)))
    }
}

impl Filed for Release {
    fn tenant(&self) -> &str {
        &self.tenant
    }

    fn name(&self) -> String {
        Self::name_of(&self.listing.agent_id, &self.listing.version)
    }

    fn filing(&self) -> Filing {
        let Listing { agent_id, status, owner, name, description, skills, .. } = &self.listing;
        let plain = |text: &String| text.replace(char::is_control, " ").to_lowercase();
        let prose = skills.iter().flat_map(|skill| [&skill.name, &skill.description]);
        let prose = [agent_id, name, description].into_iter().chain(prose).map(plain);
        let skills = skills.iter().flat_map(|skill| skill.tags.iter().chain([&skill.id]));
        let labels = skills.map(|skill| label("S", &plain(skill))).chain([label("O", owner)]);
        let words = Vec::from_iter(prose.chain(labels)).join("\n");
        Filing {
            folder: Some(agent_id.clone()),
            words: (*status == ReleaseStatus::Published).then_some(words),
            ..Filing::default()
        }
    }
}
