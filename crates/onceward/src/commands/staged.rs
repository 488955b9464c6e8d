//! The last two steps of a staged operation: its actor's commit, and its receipts.

use std::time::Duration;

use clap::Args;
use onceward_core::{
    Digest, Uuid,
    operation::{CommitRequest, Lifecycle},
};

use super::{
    describe,
    evidence::or_newest,
    follow::Patience,
    output::{Exit, Failure, Outcome, Report, Text, Tone},
    review,
    session::Session,
};

#[derive(Args)]
pub(crate) struct Commit {
    /// The operation [default: the only one that is prepared]
    id: Option<Uuid>,
    /// The idempotency key that you proposed it with [default: the operation's]
    #[arg(long)]
    key: Option<String>,
    /// Commit only if this is the command that was prepared
    #[arg(long, value_name = "DIGEST")]
    command_hash: Option<Digest>,
    #[command(flatten)]
    patience: Patience,
}

#[derive(Args)]
pub(crate) struct Fetch {
    /// The operation [default: the newest that you can see]
    id: Option<Uuid>,
}

pub(super) async fn commit(
    Commit { id, key, command_hash, patience }: Commit,
    session: &Session,
) -> Outcome {
    let view = match id {
        Some(id) => session.client.operation(id, Duration::ZERO).await?,
        None => review::only_one(Lifecycle::Admitted, session).await?,
    };
    let (id, prepared) = (view.operation.id, view.operation.commit_request());
    let request = CommitRequest {
        idempotency_key: key.unwrap_or(prepared.idempotency_key),
        command_hash: command_hash.unwrap_or(prepared.command_hash),
    };
    let committed = session.client.commit(id, &request, patience.hold()).await;
    let view = committed.map_err(|error| Failure::of_write(error, review::check(id)))?;
    Ok(describe::operation::outcome(&patience.outcome(session, view).await?))
}

/// Prints the fullest one that the caller may have, alone, so that it can be sent to a file.
pub(super) async fn receipt(Fetch { id }: Fetch, session: &Session) -> Outcome {
    let receipts = session.client.receipts(or_newest(id, session).await?).await?;
    let mut text = Text::default();
    text.verbatim("", Tone::Plain, receipts.execution.as_ref().unwrap_or(&receipts.effect));
    Ok(Report::new(&receipts, text, Exit::Done))
}
