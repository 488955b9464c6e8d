//! Approving and rejecting. **Exact review**: one reading is shown, and that reading is bound.

use std::{path::PathBuf, time::Duration};

use clap::Args;
use onceward_core::{
    Code, Digest, Span, Uuid,
    api::{OperationFilter, OperationView},
    grant::StandingRequest,
    operation::{Binding, Command, Endorsement, Lifecycle, Operation},
    scope::Constraint,
};

use super::{
    describe,
    follow::MOMENT,
    input,
    output::{Console, Exit, Failure, Outcome, Report, Text, Tone},
    session::Session,
    signing,
};

#[derive(Args)]
pub(crate) struct Approve {
    /// The operation [default: the only one that awaits review]
    id: Option<Uuid>,
    /// Approve without being asked
    #[arg(long, short)]
    yes: bool,
    /// Approve only if the operation's commandHash is this one
    #[arg(long, value_name = "DIGEST")]
    command_hash: Option<Digest>,
    /// Sign with this OpenSSH key, or with ssh-agent if it is the public one. A staged operation needs it
    #[arg(long, env = "ONCEWARD_SSH_KEY", value_name = "FILE")]
    key: Option<PathBuf>,
    /// Also approve up to this many like operations by the same agent on the same target
    #[arg(long, value_name = "COUNT", requires = "lasting")]
    standing: Option<u32>,
    /// How long that standing approval lasts
    #[arg(long = "for", value_name = "DURATION", requires = "standing")]
    lasting: Option<Span>,
    /// Let one of their inputs differ: FIELD=PATTERN, or FIELD:=JSON, such as amount:='{"max":500}'
    #[arg(long, value_name = "FIELD=PATTERN", value_parser = input::constraint, requires = "standing")]
    allow: Vec<(String, Constraint)>,
}

#[derive(Args)]
pub(crate) struct Reject {
    /// The operation
    id: Uuid,
    /// Why; the proposer is told
    #[arg(long)]
    reason: String,
}

pub(super) async fn approve(arguments: Approve, session: &Session) -> Outcome {
    let Session { client, console } = session;
    let OperationView { operation, .. } = match arguments.id {
        Some(id) => client.operation(id, Duration::ZERO).await?,
        None => only_one(Lifecycle::AwaitingApproval, session).await?,
    };
    let id = operation.id;
    let (command, shown) = reviewable(&operation).map_err(|failure| failure.about(id))?;
    if let Some(pinned) = arguments.command_hash.filter(|pinned| *pinned != shown.command_hash) {
        let message = format!("its commandHash is {}, not {pinned}", shown.command_hash);
        return Err(Failure::from(Code::ApprovalMismatch.because(message)).about(id));
    }

    let key = arguments.key.as_deref().filter(|_| operation.staging.is_some());
    if operation.staging.is_some() && key.is_none() {
        let message = "it is staged, so an approval is signed";
        return Err(Failure::from(Code::SignatureRequired.because(message)).about(id));
    }

    let mut sheet = describe::review::sheet(&operation, command, shown);
    let allow = input::unique("--allow", arguments.allow)?;
    let bounds = arguments.standing.zip(arguments.lasting);
    let standing = bounds.map(|(times, expires_in)| StandingRequest { times, expires_in, allow });
    standing.iter().for_each(|request| describe::review::standing(&mut sheet, &operation, request));
    sheet.gap();
    console.present(&sheet)?;
    if !arguments.yes {
        confirm(*console, id)?;
    }
    let mut given = Endorsement { standing, ..shown.into() };
    if let Some(key) = key {
        let statement = shown.statement(&operation.tenant, id, &client.me().await?.name);
        given.signature = Some(signing::sign(key, &statement).await?);
    }
    let approved = client.approve(id, given, MOMENT).await;
    Ok(describe::operation::outcome(
        &approved.map_err(|error| Failure::of_write(error, check(id)))?,
    ))
}

pub(super) async fn reject(Reject { id, reason }: Reject, session: &Session) -> Outcome {
    let rejected = session.client.reject(id, reason).await;
    let view = rejected.map_err(|error| Failure::of_write(error, check(id)))?;
    let mut text = Text::saying(Tone::Strong, "You rejected it: nothing was sent.");
    text.field("id", id);
    describe::operation::change(&mut text, &view.operation);
    describe::operation::standing(&mut text, &view.operation);
    Ok(Report::new(&view, text, Exit::Done))
}

pub(super) fn check(id: Uuid) -> String {
    format!("Run `onceward show {id}` to see whether it was recorded.")
}

/// The only operation that awaits review, or a commit.
pub(super) async fn only_one(
    lifecycle: Lifecycle,
    session: &Session,
) -> Result<OperationView, Failure> {
    let (code, awaited, whose, verb) = match lifecycle {
        Lifecycle::Admitted => ("NOTHING_TO_COMMIT", "a commit", "its actor's", "commit"),
        _ => ("NOTHING_TO_REVIEW", "review", "an approver's", "approve"),
    };
    let lifecycle = Some(lifecycle);
    let page = session.client.operations(&OperationFilter { lifecycle, ..<_>::default() }).await?;
    match <[_; 1]>::try_from(page.items) {
        Ok([only]) => Ok(only),
        Err(none) if none.is_empty() => Err(Failure::failed(
            code,
            format!("no operation that you can see awaits {awaited}"),
            format!("Check that this is {whose} token. `onceward list` shows what became of each."),
        )),
        Err(several) => {
            let mut text = Text::default();
            describe::operation::table(&mut text, &several);
            text.gap();
            session.console.present(&text)?;
            Err(Failure::usage(
                format!("several operations await {awaited}"),
                format!("Run `onceward {verb} ID`."),
            ))
        }
    }
}

/// The digests are computed here as well, so that they stand for the very command that is shown.
fn reviewable(operation: &Operation) -> Result<(&Command, Binding), Failure> {
    let lifecycle = operation.state.lifecycle;
    let planned = operation.command.as_ref().zip(operation.binding());
    let Some((command, binding)) = planned.filter(|_| lifecycle == Lifecycle::AwaitingApproval)
    else {
        let why =
            operation.reason.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
        let message = format!("the operation is not under review: it is {lifecycle}{why}");
        return Err(Code::ReviewClosed.because(message).into());
    };
    if command.command_hash(operation) != binding.command_hash
        || command.dispatch_hash(operation) != binding.dispatch_hash
    {
        return Err(Failure::failed(
            "UNEXPECTED_REPLY",
            "the command that was received does not give the digests that came with it",
            "Do not approve it. Check what stands between you and the server.",
        ));
    }
    Ok((command, binding))
}

fn confirm(console: Console, id: Uuid) -> Result<(), Failure> {
    let (why, next) = match console.ask("Approve this change? [y/N]") {
        answer if answer.is_empty() => (
            "standard input gave no answer",
            "To approve without being asked, give --yes, and --command-hash to pin the command."
                .into(),
        ),
        answer if matches!(answer.trim().to_lowercase().as_str(), "y" | "yes") => return Ok(()),
        _ => (
            "the answer was not yes",
            format!(
                "It still awaits review. To refuse it, run `onceward reject {id} --reason TEXT`."
            ),
        ),
    };
    Err(Failure::failed("NOT_APPROVED", why, next).about(id))
}
