//! Proposing a change, so that running the command again after a failure cannot make a second.

use std::path::{Path, PathBuf};

use clap::Args;
use onceward_client::{FrozenProposal, ProposeError};
use onceward_core::{
    Digest, Uuid,
    api::{Me, OperationFilter, OperationView},
    operation::{Proposal, call_digest, derived_key},
    scope::{Input, Target},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    choice::{self, Unfilled},
    describe,
    follow::Patience,
    input,
    outbox::{Kept, Outbox},
    output::{Failure, Outcome, Text, Tone},
    session::Session,
};

#[derive(Args)]
pub(crate) struct Propose {
    /// The type of operation; `onceward me` lists yours
    #[arg(required_unless_present = "file")]
    operation: Option<String>,
    /// One key of the target. Leave out those for which your grants allow one choice
    #[arg(long, value_name = "KEY=VALUE", value_parser = input::pair)]
    target: Vec<(String, String)>,
    /// One input field: FIELD=TEXT is always a string, and FIELD:=JSON is any value
    #[arg(long, value_name = "FIELD=TEXT", value_parser = input::typed_pair)]
    input: Vec<(String, Value)>,
    /// Read the proposal from a JSON or YAML file, or from standard input for -
    #[arg(long, conflicts_with_all = ["operation", "target", "input"])]
    file: Option<PathBuf>,
    #[command(flatten)]
    sending: Sending,
}

#[derive(Args)]
pub(crate) struct BreakGlass {
    #[command(flatten)]
    proposal: Propose,
    /// Why this cannot wait for a grant and a review; a second person reads it afterwards
    #[arg(long, conflicts_with = "grant")]
    reason: String,
}

// The flags that `rollback` has too.
#[derive(Args)]
pub(super) struct Sending {
    /// The grant to act under, if several fit
    #[arg(long, value_name = "ID")]
    pub(super) grant: Option<Uuid>,
    /// The idempotency key: the same key never makes a second operation [default: a new one; under
    /// a task, one that the change itself decides]
    #[arg(long)]
    key: Option<String>,
    /// Have approvers sign it with their own keys, and then wait for your `onceward commit`
    #[arg(long)]
    staged: bool,
    #[command(flatten)]
    patience: Patience,
}

/// A proposal as far as the user gave it.
#[derive(Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Draft {
    pub(super) operation: String,
    #[serde(default)]
    pub(super) target: Target,
    #[serde(default)]
    pub(super) input: Input,
    pub(super) grant_ref: Option<Uuid>,
    /// Only the command of that name gives it, never a file.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub(super) break_glass: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) staged: bool,
    pub(super) idempotency_key: Option<String>,
}

impl Draft {
    fn read(path: &Path) -> Result<Self, Failure> {
        let document = input::Document::read(path)?;
        document.parse().and_then(|draft| document.check_input().map(|()| draft))
    }
}

impl Propose {
    fn draft(&self) -> Result<Draft, Failure> {
        if let Some(path) = &self.file {
            return Draft::read(path);
        }
        Ok(Draft {
            operation: self.operation.clone().unwrap_or_default(),
            target: input::unique("--target", self.target.clone())?,
            input: input::unique("--input", self.input.clone())?.into_iter().collect(),
            ..Draft::default()
        })
    }
}

/// No grant narrows the choice, so the target must be given whole.
pub(super) async fn break_glass(arguments: BreakGlass, session: &Session) -> Outcome {
    let BreakGlass { proposal, reason } = arguments;
    let draft = Draft { break_glass: Some(reason), ..proposal.draft()? };
    proposal.sending.submit(session, json!({ "propose": draft }), async |_| Ok(draft)).await
}

pub(super) async fn propose(arguments: Propose, session: &Session) -> Outcome {
    let draft = arguments.draft()?;
    let asked = json!({ "propose": draft });
    let complete =
        async |me: &Me| Ok(Draft { target: fill_target(session, me, &draft).await?, ..draft });
    arguments.sending.submit(session, asked, complete).await
}

impl Sending {
    /// Replays what an earlier run left unanswered after the same was `asked`, or else sends the
    /// `draft`. The draft is made only then, since it depends on grants that may have changed.
    pub(super) async fn submit(
        &self,
        session: &Session,
        asked: Value,
        draft: impl AsyncFnOnce(&Me) -> Result<Draft, Failure>,
    ) -> Outcome {
        // The caller is known by name and not by token, so a replay survives a token's rotation.
        let me = session.client.me().await?;
        let asked = if self.staged { json!({ "staged": asked }) } else { asked };
        let command =
            json!([session.client.url(), me.tenant, me.name, asked, self.grant, self.key]);
        let outbox = Outbox::of(Digest::of("onceward/outbox/v1", &command))?;
        let kept = match outbox.find()? {
            Some(kept) => kept,
            None => outbox.keep(self.freeze(draft(&me).await?, &me, session).await?)?,
        };
        let view = self.deliver(session, &outbox, kept).await?;
        Ok(describe::operation::outcome(&self.patience.outcome(session, view).await?))
    }

    async fn freeze(
        &self,
        draft: Draft,
        me: &Me,
        session: &Session,
    ) -> Result<FrozenProposal, Failure> {
        let Draft { operation, target, input, grant_ref, break_glass, staged, idempotency_key } =
            draft;
        let grant_ref = self.grant.or(grant_ref);
        let idempotency_key = match self.key.clone().or(idempotency_key) {
            Some(key) => key,
            None if me.is_task() => {
                key_in_task(call_digest(&operation, &target, &input), session).await?
            }
            None => Uuid::now_v7().to_string(),
        };
        Ok(FrozenProposal::new(&Proposal {
            operation,
            target,
            input,
            grant_ref,
            break_glass,
            staged: staged || self.staged,
            idempotency_key,
        })?)
    }

    async fn deliver(
        &self,
        session: &Session,
        outbox: &Outbox,
        kept: Kept,
    ) -> Result<OperationView, Failure> {
        let Session { client, console } = session;
        let key = kept.proposal.key();
        if kept.is_replay {
            let note = format!(
                "Another run of this command had no answer. Replaying its request, key {key}."
            );
            console.progress(&Text::saying(Tone::Caution, note));
        }
        let answer = match client.propose(&kept.proposal, self.patience.hold()).await {
            Ok(view) => Ok(view),
            Err(ProposeError::Invalid(error)) => Err(error.into()),
            Err(ProposeError::NotTaken(error)) if !kept.is_replay => return Err(error.into()),
            Err(ProposeError::NotTaken(error) | ProposeError::Unconfirmed(error)) => {
                let next = "Run the same command again: it replays this request under this key, which cannot make a second operation.";
                let detail = format!("the proposal may have arrived: {error}");
                return Err(Failure::unknown(detail, next).under_key(key));
            }
        };
        if let Some(view) = answer.as_ref().ok().filter(|_| self.patience.waits()) {
            console
                .progress(&Text::saying(Tone::Strong, format!("Operation {}", view.operation.id)));
        }
        // The answer matters more than the tidying up.
        if let Err(failure) = outbox.release(kept) {
            console.progress(&failure.text());
        }
        answer
    }
}

async fn key_in_task(call: Digest, session: &Session) -> Result<String, Failure> {
    let key = derived_key(call, None);
    let filter = OperationFilter { idempotency_key: Some(key.clone()), ..<_>::default() };
    if let Some(earlier) = session.client.operations(&filter).await?.items.pop() {
        if !earlier.operation.stands_for_its_task() {
            return Ok(Uuid::now_v7().to_string());
        }
        let note = "This task has proposed the same before, and this is that operation. To propose it again, give --key.";
        session.console.progress(&Text::saying(Tone::Caution, note));
    }
    Ok(key)
}

async fn fill_target(session: &Session, me: &Me, draft: &Draft) -> Result<Target, Failure> {
    let filled = choice::fill_target(&session.client, me, &draft.operation, &draft.target).await;
    filled.map_err(|unfilled| match unfilled {
        Unfilled::Unasked(error) => error.into(),
        Unfilled::NoGrant(reason) => reason.into(),
        Unfilled::Open(keys) => {
            let flags = describe::join(keys.iter().map(|key| format!("--target {key}=VALUE")), " ");
            Failure::usage(
                format!("your grants leave more than one choice of {}", keys.join(", ")),
                format!("Give {flags}. `onceward targets` lists the choices."),
            )
        }
    })
}
