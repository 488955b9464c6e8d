//! Opening sessions, and taking part in one a frame at a time.

use std::{path::PathBuf, process::ExitCode, time::Duration};

use clap::{Args, Subcommand};
use onceward_core::{
    Span, Uuid,
    profiles::{
        session::{self, Frame, Relayed, Sent, SessionContract, SessionRequest, SessionStatus},
        wire::Cursor,
    },
};
use serde_json::{Value, json};

use super::{List, One, grant_to_lend};
use crate::commands::{
    describe::{facts, join, moment, relative},
    follow::MOMENT,
    input::{self, Document},
    output::{Exit, Failure, Outcome, Report, Text, Tone},
    paging::listing,
    session::{Remote, Session},
    signing,
};

#[derive(Subcommand)]
pub(crate) enum SessionCommand {
    /// Open a session
    Open(Remote<Open>),
    /// Show where a session stands
    Show(Remote<One>),
    /// List sessions, newest first
    List(Remote<List>),
    /// Cancel a session; nothing more is claimed in its name
    Cancel(Remote<One>),
    /// Send a frame
    Send(Remote<Send>),
    /// Read frames
    Read(Remote<Read>),
}

#[derive(Args)]
pub(crate) struct Open {
    /// All who take part, yourself included if you do
    #[arg(required_unless_present = "file")]
    participants: Vec<String>,
    /// The grant that its changes come out of [default: your only one]
    #[arg(long, value_name = "ID")]
    grant: Option<Uuid>,
    /// How many must vote for a change [default: all]
    #[arg(long, value_name = "COUNT")]
    quorum: Option<usize>,
    /// The resource whose lock every COMMIT must hold
    #[arg(long, value_name = "RESOURCE")]
    lock: Option<String>,
    /// Let a DELTA stand as the result
    #[arg(long)]
    partial_settlement: bool,
    /// How long it lasts, up to 24h [default: 1h]
    #[arg(long, value_name = "DURATION")]
    expires_in: Option<Span>,
    /// Read the whole request from a JSON or YAML file, or from standard input for -
    #[arg(long, conflicts_with_all = ["participants", "grant", "quorum", "lock", "partial_settlement", "expires_in"])]
    file: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct Send {
    /// The session
    id: Uuid,
    /// DELTA, FINAL, EPOCH, BARRIER, QUORUM, LOCK, UNLOCK, ABORT, COMMIT or CLOSE
    #[arg(value_name = "TYPE")]
    kind: String,
    /// The frame's fields: FIELD=TEXT is always a string, and FIELD:=JSON is any value
    #[arg(value_name = "FIELD=TEXT", value_parser = input::typed_pair)]
    fields: Vec<(String, Value)>,
    /// Sign a vote with this OpenSSH key, or with ssh-agent if it is the public one
    #[arg(long, env = "ONCEWARD_SSH_KEY", value_name = "FILE")]
    key: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct Read {
    /// The session
    id: Uuid,
    /// The `sequence` of the last frame that you have read
    #[arg(long, default_value_t = 0, value_name = "NUMBER")]
    after: u32,
    /// Wait until there is one
    #[arg(long)]
    wait: bool,
}

impl SessionCommand {
    pub(super) async fn run(self) -> ExitCode {
        match self {
            Self::Open(it) => it.run(open).await,
            Self::Show(it) => {
                it.run(async |One { id }, at| Ok(sheet(&at.client.session(id).await?))).await
            }
            Self::List(it) => it.run(list).await,
            Self::Cancel(it) => {
                it.run(async |One { id }, at| Ok(sheet(&at.client.cancel_session(id).await?))).await
            }
            Self::Send(it) => it.run(send).await,
            Self::Read(it) => it.run(read).await,
        }
    }
}

async fn open(arguments: Open, Session { client, .. }: &Session) -> Outcome {
    let Open { participants, grant, quorum, lock, partial_settlement, expires_in, file } =
        arguments;
    let request = match file {
        Some(file) => Document::read(&file)?.parse()?,
        None => SessionRequest {
            grant_ref: grant_to_lend(grant, client).await?,
            participants: participants.into_iter().collect(),
            protocols: vec![session::PROTOCOL.into()],
            expires_in,
            contract: SessionContract { quorum, lock, partial_settlement, ..<_>::default() },
            budget: <_>::default(),
        },
    };
    let opened = client.open_session(&request).await;
    Ok(sheet(
        &opened
            .map_err(|error| Failure::of_write(error, "Look for it in `onceward session list`."))?,
    ))
}

async fn list(list: List, session: &Session) -> Outcome {
    let page = session.client.sessions(&list.into()).await?;
    Ok(listing(&page, ["ID", "WHEN", "STATUS", "ROUND", "PARTICIPANTS"], |it| {
        let participants = join(it.participants.keys(), ", ");
        [
            it.id.to_string(),
            relative(it.created_at),
            it.status.to_string(),
            it.round.epoch.to_string(),
            participants,
        ]
    }))
}

async fn send(Send { id, kind, fields, key }: Send, Session { client, .. }: &Session) -> Outcome {
    let name = client.me().await?.name;
    let mut written = input::unique("the frame", fields)?;
    written.insert("type".into(), kind.to_uppercase().into());
    let next = client.session(id).await?.participants.get(&name).copied();
    written.entry("seq".into()).or_insert(next.unwrap_or(1).into());
    let hint = "Check the frame's fields. A number, a list or an object is given as FIELD:=JSON.";
    let mut sent: Sent = serde_json::from_value(json!(written))
        .map_err(|why| Failure::usage(format!("the frame: {why}"), hint))?;
    if let (Frame::Quorum { epoch, proposal, signature }, Some(key)) = (&mut sent.frame, key) {
        *signature = Some(signing::sign(&key, &proposal.vote_statement(id, *epoch, &name)).await?);
    }
    let check = format!("Send it again with seq:={}, which cannot be taken twice.", sent.seq);
    let relayed =
        client.send_frame(id, &sent).await.map_err(|error| Failure::of_write(error, check))?;
    let mut text = Text::default();
    describe(&mut text, &relayed);
    Ok(Report::new(&relayed, text, Exit::Done))
}

async fn read(Read { id, after, wait }: Read, session: &Session) -> Outcome {
    let hold = if wait { MOMENT } else { Duration::ZERO };
    let frames = loop {
        let frames = session.client.frames(id, Cursor { after }, hold).await?;
        if !wait || frames.cursor > after.into() || frames.status != SessionStatus::Open {
            break frames;
        }
    };
    let mut text = Text::default();
    if frames.missed > 0 {
        text.line(Tone::Caution, format!("{} earlier frames are no longer kept.", frames.missed));
    }
    frames.items.iter().for_each(|relayed| describe(&mut text, relayed));
    match frames.status {
        SessionStatus::Open => {
            let after = frames.cursor.to_string();
            text.command(
                "next",
                &["session", "read", &id.to_string(), "--after", &after, "--wait"],
            );
        }
        ended => text.line(Tone::Strong, format!("The session is {ended}.")),
    }
    Ok(Report::new(&frames, text, Exit::Done))
}

fn describe(text: &mut Text, Relayed { sequence, from, frame, outcome, .. }: &Relayed) {
    let kind = frame.get("type").and_then(Value::as_str).unwrap_or_default();
    text.line(
        Tone::Strong,
        format!("{sequence} {kind} from {}", from.as_deref().unwrap_or("Onceward")),
    );
    for (label, part) in [("sent", frame), ("outcome", outcome)] {
        let fields = part.as_object().into_iter().flatten();
        text.fields(
            label,
            facts(
                fields.filter(|(name, _)| !["type", "seq", "signature"].contains(&name.as_str())),
            ),
        );
    }
}

fn sheet(session: &session::Session) -> Report {
    let session::Session { id, status, round, contract, participants, budget, .. } = session;
    let mut text = Text::saying(Tone::Strong, format!("Session {id} is {status}"));
    text.field("convener", &session.convener);
    text.field("participants", join(participants.keys(), ", "));
    text.field("quorum", contract.quorum.unwrap_or(participants.len()));
    text.field("frames", format!("{} of {}", session.sequence, budget.frames));
    let ending = match round.committed {
        Some(_) if session.aborted.contains(&round.epoch) => ", aborted after its COMMIT",
        None if session.aborted.contains(&round.epoch) => ", aborted",
        Some(_) => ", past its COMMIT",
        None => "",
    };
    text.field("round", format!("{}{ending}", round.epoch));
    if let Some(operation) = round.operation {
        text.command("its outcome", &["show", &operation.to_string()]);
    }
    let waiting = round.barriers.iter().filter(|(_, it)| !it.awaited.is_empty());
    text.fields(
        "barriers",
        waiting.map(|(name, it)| format!("{name} awaits {}", join(&it.awaited, ", "))),
    );
    text.fields("votes", round.votes.iter().map(|(voter, digest)| format!("{voter} for {digest}")));
    text.fields(
        "locks",
        session.locks.iter().map(|(resource, it)| {
            format!(
                "{resource}: {} with token {}, ends {}",
                it.holder,
                it.lease.epoch,
                relative(it.lease.expires_at)
            )
        }),
    );
    text.fields(
        "result",
        session.result.map(|it| {
            format!("frame {}{}", it.sequence, if it.partial { ", partial" } else { "" })
        }),
    );
    if *status == SessionStatus::Open {
        text.field("expires", moment(session.expires_at));
    }
    Report::new(session, text, Exit::Done)
}
