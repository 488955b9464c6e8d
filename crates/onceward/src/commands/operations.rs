//! Reading operations.

use std::time::Duration;

use clap::Args;
use onceward_core::{
    Uuid,
    api::{OperationFilter, OperationView},
    operation::Lifecycle,
};
use serde::{Deserialize, de::IntoDeserializer};

use super::{
    describe,
    follow::Patience,
    output::{Exit, Outcome, Report, Text, Tone},
    paging::Paging,
    session::Session,
};

#[derive(Args)]
pub(crate) struct Show {
    /// The operation
    id: Uuid,
    #[command(flatten)]
    patience: Patience,
}

#[derive(Args)]
pub(crate) struct Reconcile {
    /// The operation
    id: Uuid,
    #[command(flatten)]
    patience: Patience,
}

#[derive(Args)]
pub(crate) struct List {
    /// Only those at this stage, such as AWAITING_APPROVAL or UNKNOWN
    #[arg(long, value_parser = lifecycle)]
    lifecycle: Option<Lifecycle>,
    /// The UNKNOWN ones, each with its age, its owner and the next step
    #[arg(long, conflicts_with = "lifecycle")]
    unknown: bool,
    /// Only break-glass operations that nobody has reviewed yet
    #[arg(long)]
    unacknowledged: bool,
    /// Only those that this identity proposed
    #[arg(long, value_name = "NAME")]
    actor: Option<String>,
    /// Only those in this enrollment
    #[arg(long, value_name = "NAME")]
    enrollment: Option<String>,
    /// Only those with this idempotency key
    #[arg(long)]
    key: Option<String>,
    #[command(flatten)]
    paging: Paging<Uuid>,
}

fn lifecycle(name: &str) -> Result<Lifecycle, serde::de::value::Error> {
    Lifecycle::deserialize(name.to_uppercase().replace('-', "_").into_deserializer())
}

pub(super) async fn show(Show { id, patience }: Show, session: &Session) -> Outcome {
    let view = session.client.operation(id, Duration::ZERO).await?;
    if patience.waits() {
        return Ok(describe::operation::outcome(&patience.outcome(session, view).await?));
    }
    Ok(Report::new(&view, describe::operation::full(&view), view.next.into()))
}

pub(super) async fn reconcile(Reconcile { id, patience }: Reconcile, session: &Session) -> Outcome {
    let view = session.client.reconcile(id).await?;
    // Finishing a reading schedules the next one, or none.
    let queued = view.operation.next_check_at;
    let was_read =
        |view: &OperationView| queued.is_none() || view.operation.next_check_at != queued;
    if queued.is_some() && !patience.waits() {
        let note = "The target will be read again. Until then, the operation stands as follows.";
        session.console.progress(&Text::saying(Tone::Plain, note));
    }
    Ok(describe::operation::outcome(&patience.follow(session, view, was_read).await?))
}

pub(super) async fn list(arguments: List, session: &Session) -> Outcome {
    let List { lifecycle, unknown, unacknowledged, actor, enrollment, key, paging } = arguments;
    let filter = OperationFilter {
        lifecycle: lifecycle.or(unknown.then_some(Lifecycle::Unknown)),
        unacknowledged: unacknowledged.then_some(true),
        actor,
        enrollment,
        idempotency_key: key,
        cursor: paging.cursor,
        limit: paging.limit,
    };
    let page = session.client.operations(&filter).await?;
    let mut text = Text::default();
    let table = if unknown { describe::ways_out::queue } else { describe::operation::table };
    table(&mut text, &page.items);
    describe::next_page(&mut text, page.next_cursor.as_ref());
    Ok(Report::new(&page, text, Exit::Done))
}
