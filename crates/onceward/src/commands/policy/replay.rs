//! `onceward policy replay`. It only reads, and judges on this machine.

use std::time::SystemTime;

use clap::Args;
use onceward_core::{Code, Span, api::OperationFilter, rules::Judgement};
use serde_json::json;

use super::{Candidate, gist};
use crate::commands::{
    describe,
    output::{Exit, Outcome, Report, Text, Tone},
    session::Session,
};

const PAGE: u32 = 200;

#[derive(Args)]
pub(crate) struct Replay {
    #[command(flatten)]
    candidate: Candidate,
    /// How far to look back
    #[arg(long, value_name = "DURATION", default_value = "30d")]
    since: Span,
    /// Only this enrollment's operations
    #[arg(long, value_name = "NAME")]
    enrollment: Option<String>,
}

pub(super) async fn replay(arguments: Replay, Session { client, .. }: &Session) -> Outcome {
    let Replay { candidate, since, enrollment } = arguments;
    let me = client.me().await?;
    let tenant = candidate.load(Some(&me.tenant)).await?;
    if me.roles.is_empty() && !tenant.is_overseer(&me.name) {
        return Err(Code::Forbidden
            .because("a replay is for those who see all of the tenant's operations")
            .into());
    }
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    let earliest = now.saturating_sub(since.into()).as_millis();

    let mut filter =
        OperationFilter { enrollment, limit: Some(PAGE), ..OperationFilter::default() };
    let (mut text, mut changes, mut replayed, mut skipped) = (Text::default(), Vec::new(), 0, 0);
    loop {
        let mut page = client.operations(&filter).await?.items;
        page.retain(|view| {
            u128::from(view.operation.created_at.unix_millis().unsigned_abs()) >= earliest
        });
        for operation in page.iter().map(|view| &view.operation) {
            let Some(then) = Judgement::recorded_in(operation) else {
                skipped += 1;
                continue;
            };
            replayed += 1;
            let now = tenant.judge_again(operation);
            if !now.agrees_with(&then) {
                text.heading(format!("{} by {}", operation.id, operation.actor));
                text.field("operation", &operation.operation);
                text.field("target", describe::target(&operation.target));
                text.field("was", gist(&then));
                text.toned("would be", Tone::Strong, gist(&now));
                changes.push(json!({ "operationId": operation.id, "was": then, "wouldBe": now }));
            }
        }
        if page.len() < PAGE as usize {
            break;
        }
        filter.cursor = page.last().map(|view| view.operation.id);
    }
    text.gap();
    let changed = changes.len();
    text.line(
        Tone::Strong,
        format!("{changed} of {replayed} operations would be decided otherwise."),
    );
    if skipped > 0 {
        text.line(
            Tone::Plain,
            format!("{skipped} more were stopped by other checks, or are past retention."),
        );
    }
    let summary =
        json!({ "replayed": replayed, "skipped": skipped, "changed": changed, "changes": changes });
    Ok(Report::new(&summary, text, Exit::Done))
}
