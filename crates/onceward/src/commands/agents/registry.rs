//! Registering, publishing and finding agents.

use std::path::PathBuf;

use clap::Args;
use onceward_core::{
    Digest,
    agents::{
        AgentFilter, AgentLimits, Listing, Permission, Publication, Registration, ReleaseView,
        Source,
    },
    api::{Justification, Page},
};
use serde::Deserialize;

use super::{Exact, agent_and_rest};
use crate::commands::{
    describe,
    input::Document,
    output::{Exit, Failure, Outcome, Report},
    paging::{Paging, listing},
    session::Session,
};

#[derive(Args)]
pub(crate) struct Register {
    #[arg(value_name = "AGENT@VERSION")]
    exact: Exact,
    /// The agent's base URL, or its card's
    #[arg(long)]
    url: String,
    /// A YAML or JSON file with the `permissions` that it asks for, and its `limits`
    #[arg(long, value_name = "FILE")]
    manifest: Option<PathBuf>,
    /// The source revision that it was built from
    #[arg(long)]
    revision: Option<String>,
    /// The digest of its image or package
    #[arg(long, value_name = "sha256:HEX")]
    artifact_digest: Option<Digest>,
    /// The person who answers for it, if you are an admin [default: you, or your owner]
    #[arg(long, value_name = "NAME")]
    owner: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Manifest {
    permissions: Vec<Permission>,
    limits: AgentLimits,
}

#[derive(Args)]
pub(crate) struct Publish {
    #[arg(value_name = "AGENT@VERSION")]
    exact: Exact,
    /// As an admin, vouch for the endpoint in place of its proof
    #[arg(long, value_name = "WHY")]
    attest: Option<String>,
}

#[derive(Args)]
pub(crate) struct Halt {
    #[arg(value_name = "AGENT@VERSION")]
    exact: Exact,
    /// Why, for the ledger and for whoever is refused
    #[arg(long)]
    reason: String,
}

#[derive(Args)]
pub(crate) struct Search {
    /// Words that must all appear in the id, name, description or skills
    words: Vec<String>,
    /// A skill's id or tag
    #[arg(long)]
    skill: Option<String>,
    #[arg(long, value_name = "NAME")]
    owner: Option<String>,
    #[command(flatten)]
    paging: Paging<String>,
}

#[derive(Args)]
pub(crate) struct Show {
    #[arg(value_name = "AGENT[@VERSION]", value_parser = agent_and_rest)]
    agent: (String, Option<String>),
    #[command(flatten)]
    paging: Paging<String>,
}

pub(super) async fn register(arguments: Register, session: &Session) -> Outcome {
    let Register {
        exact: Exact { agent, version },
        url,
        manifest,
        revision,
        artifact_digest,
        owner,
    } = arguments;
    let manifest = manifest.map(|path| Document::read(&path)?.parse()).transpose()?;
    let Manifest { permissions, limits } = manifest.unwrap_or_default();
    let source = Source { revision, artifact_digest };
    let registration =
        Registration { agent_id: agent, version, url, owner, permissions, limits, source };
    Ok(sheet(&session.client.register(&registration).await?))
}

pub(super) async fn publish(Publish { exact, attest }: Publish, session: &Session) -> Outcome {
    let publication = Publication { attestation: attest };
    Ok(sheet(
        &session
            .client
            .shift_version(&exact.agent, &exact.version, "publish", &publication)
            .await?,
    ))
}

impl Halt {
    pub(super) async fn run(self, verb: &str, session: &Session) -> Outcome {
        let Self { exact: Exact { agent, version }, reason } = self;
        Ok(sheet(
            &session
                .client
                .shift_version(&agent, &version, verb, &Justification { reason })
                .await?,
        ))
    }
}

pub(super) async fn search(
    Search { words, skill, owner, paging }: Search,
    session: &Session,
) -> Outcome {
    let Paging { limit, cursor } = paging;
    let filter = AgentFilter { query: Some(words.join(" ")), skill, owner, cursor, limit };
    Ok(table(&session.client.search(&filter).await?))
}

pub(super) async fn show(
    Show { agent: (agent, version), paging }: Show,
    session: &Session,
) -> Outcome {
    let Some(version) = version else {
        return Ok(table(&session.client.versions(&agent, &paging.into()).await?));
    };
    let Exact { agent, version } = format!("{agent}@{version}")
        .parse()
        .map_err(|why: String| Failure::usage(why, "Give an exact version."))?;
    Ok(sheet(&session.client.version(&agent, &version).await?))
}

fn sheet(view: &ReleaseView) -> Report {
    Report::new(view, describe::agent::release(view), Exit::Done)
}

fn table(page: &Page<Listing>) -> Report {
    let row = |it: &Listing| {
        let skills = describe::join(it.skills.iter().map(|skill| &skill.id), ", ");
        [
            format!("{}@{}", it.agent_id, it.version),
            it.status.to_string(),
            it.owner.clone(),
            it.name.clone(),
            skills,
        ]
    };
    listing(page, ["AGENT", "STATUS", "OWNER", "NAME", "SKILLS"], row)
}
