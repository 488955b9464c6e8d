//! Issuing and steering mandates, acting under one, and publishing events.

use std::{path::PathBuf, process::ExitCode, time::Duration};

use clap::{Args, Subcommand};
use onceward_core::{
    Uuid,
    profiles::{
        mandate::{Mandate, MandateStatus},
        wire::{After, ComputeReport, Cursor, FeedItem, Published},
    },
};
use serde_json::{Value, json};

use super::{List, One, task::amounts};
use crate::commands::{
    describe::{self, facts, join, moment, relative},
    follow::MOMENT,
    input::{self, Document},
    output::{Exit, Failure, Outcome, Report, Text, Tone},
    paging::listing,
    session::{Remote, Session},
};

#[derive(Subcommand)]
pub(crate) enum MandateCommand {
    /// Issue a mandate
    Issue(Remote<Issue>),
    /// Show a mandate
    Show(Remote<One>),
    /// List mandates, newest first
    List(Remote<List>),
    /// Let a mandate go on for one more interval
    Renew(Remote<One>),
    /// End an escalation
    Resume(Remote<Reasoned>),
    /// End a mandate now, on every node
    Kill(Remote<Reasoned>),
    /// Show all that has happened under a mandate, oldest first
    Feed(Remote<Feed>),
    /// As its agent, read your events
    Events(Remote<Events>),
    /// As its agent, put a notification in the feed
    Notify(Remote<Say>),
    /// As its agent, stop the mandate until a person resumes it
    Escalate(Remote<Say>),
    /// As its agent, report the compute that you have used since your last report
    Usage(Remote<Usage>),
}

#[derive(Args)]
pub(crate) struct Issue {
    /// Its terms, as JSON or YAML, or - for standard input
    file: PathBuf,
}

#[derive(Args)]
pub(crate) struct Reasoned {
    /// The mandate
    id: Uuid,
    /// Why; it goes into the feed
    #[arg(long)]
    reason: String,
}

#[derive(Args)]
pub(crate) struct Feed {
    /// The mandate
    id: Uuid,
    /// Continue where an earlier page ended
    #[arg(long, default_value_t = 0)]
    cursor: u32,
    /// Show only this many of the latest entries
    #[arg(long, value_name = "COUNT", conflicts_with = "cursor")]
    last: Option<u32>,
}

#[derive(Args)]
pub(crate) struct Events {
    /// The mandate
    id: Uuid,
    /// The number of the last event that you have read
    #[arg(long, default_value_t = 0, value_name = "NUMBER")]
    after: u64,
    /// Only those of this type
    #[arg(long = "type", value_name = "TYPE")]
    kind: Option<String>,
    /// Wait until there is one
    #[arg(long)]
    wait: bool,
}

#[derive(Args)]
pub(crate) struct Say {
    /// The mandate
    id: Uuid,
    /// What a person should know
    text: String,
}

#[derive(Args)]
pub(crate) struct Usage {
    /// The mandate
    id: Uuid,
    /// Such as tokens=1200
    #[arg(required = true, value_name = "NAME=AMOUNT", value_parser = input::amount)]
    used: Vec<(String, u64)>,
}

#[derive(Args)]
pub(crate) struct Publish {
    /// One CloudEvent or a list of them, as JSON, or - for standard input
    file: PathBuf,
}

impl MandateCommand {
    pub(super) async fn run(self) -> ExitCode {
        match self {
            Self::Issue(it) => it.run(issue).await,
            Self::Show(it) => {
                it.run(async |One { id }, at| shown(at.client.mandate(id).await?)).await
            }
            Self::List(it) => it.run(list).await,
            Self::Renew(it) => {
                it.run(async |One { id }, at| shown(at.client.renew_mandate(id).await?)).await
            }
            Self::Resume(it) => {
                it.run(async |it, at| shown(at.client.resume_mandate(it.id, it.reason).await?))
                    .await
            }
            Self::Kill(it) => it.run(kill).await,
            Self::Feed(it) => it.run(feed).await,
            Self::Events(it) => it.run(events).await,
            Self::Notify(it) => {
                it.run(async |it, at| {
                    shown(
                        at.client
                            .notify(it.id, it.text)
                            .await
                            .map_err(|error| may_have_counted(error, it.id))?,
                    )
                })
                .await
            }
            Self::Escalate(it) => {
                it.run(async |it, at| shown(at.client.escalate(it.id, it.text).await?)).await
            }
            Self::Usage(it) => it.run(usage).await,
        }
    }
}

async fn issue(Issue { file }: Issue, session: &Session) -> Outcome {
    let issued = session.client.issue_mandate(&Document::read(&file)?.parse()?).await;
    shown(
        issued
            .map_err(|error| Failure::of_write(error, "Look for it in `onceward mandate list`."))?,
    )
}

async fn list(list: List, session: &Session) -> Outcome {
    let page = session.client.mandates(&list.into()).await?;
    Ok(listing(&page, ["ID", "AGENT", "STATUS", "RENEW", "EVENTS"], |it| {
        let renew = if it.is_live() { relative(it.lease.expires_at) } else { "-".into() };
        [
            it.id.to_string(),
            it.terms.agent.clone(),
            it.status.to_string(),
            renew,
            join(it.terms.events.iter(), ", "),
        ]
    }))
}

async fn kill(Reasoned { id, reason }: Reasoned, session: &Session) -> Outcome {
    let killed = session.client.kill_mandate(id, reason).await;
    let killed = killed.map_err(|error| Failure::of_write(error, "Run it again."))?;
    let mut text = sheet(&killed.mandate);
    describe::in_flight(&mut text, &killed.in_flight, "nothing");
    for grant in &killed.other_grants {
        text.toned("still holds", Tone::Caution, format!("grant {grant}"));
    }
    if !killed.other_grants.is_empty() {
        let agent = &killed.mandate.terms.agent;
        text.command("stop those", &["freeze", "--agent", agent, "--reason", "TEXT"]);
    }
    Ok(Report::new(&killed, text, Exit::Done))
}

async fn feed(Feed { id, cursor, last }: Feed, session: &Session) -> Outcome {
    let after = match last {
        Some(count) => session.client.mandate(id).await?.head.sequence.saturating_sub(count),
        None => cursor,
    };
    let page = session.client.feed(id, Cursor { after }).await?;
    let mut text = Text::default();
    for FeedItem { event, text: said } in &page.items {
        let by = event.by.as_ref().map(|by| format!(" by {by}")).unwrap_or_default();
        text.line(Tone::Strong, format!("{} {}{by}", event.at, event.kind.replace('_', " ")));
        let data = event.data.as_object().into_iter().flatten();
        text.fields("", facts(data.filter(|(name, value)| *name != "terms" && !value.is_null())));
        text.fields("agent wrote", said);
    }
    describe::next_page(&mut text, page.next_cursor.as_ref());
    Ok(Report::new(&page, text, Exit::Done))
}

async fn events(Events { id, after, kind, wait }: Events, session: &Session) -> Outcome {
    let (mut asked, hold) =
        (After { after: Some(after), kind }, if wait { MOMENT } else { Duration::ZERO });
    let inbox = loop {
        let inbox = session.client.inbox(id, &asked, hold).await?;
        if !wait || !inbox.items.is_empty() || inbox.missed > 0 {
            break inbox;
        }
        asked.after = Some(inbox.cursor);
    };
    let mut text = Text::default();
    if inbox.missed > 0 {
        text.line(Tone::Caution, format!("{} earlier events are no longer kept.", inbox.missed));
    }
    inbox.items.iter().for_each(|event| text.verbatim("", Tone::Plain, event));
    if !inbox.numbers.is_empty() {
        text.field("numbers", join(&inbox.numbers, ", "));
    }
    let after = inbox.cursor.to_string();
    text.command("next", &["mandate", "events", &id.to_string(), "--after", &after, "--wait"]);
    Ok(Report::new(&inbox, text, Exit::Done))
}

async fn usage(Usage { id, used }: Usage, session: &Session) -> Outcome {
    let report = ComputeReport { compute: input::unique("the report", used)? };
    shown(
        session
            .client
            .report_usage(id, &report)
            .await
            .map_err(|error| may_have_counted(error, id))?,
    )
}

fn may_have_counted(error: onceward_client::Error, id: Uuid) -> Failure {
    Failure::of_write(
        error,
        format!(
            "A repeat would count again, so first read `onceward mandate show {id}` and its feed."
        ),
    )
}

pub(super) async fn publish(Publish { file }: Publish, session: &Session) -> Outcome {
    let published @ Published { events, deliveries } =
        session.client.publish_events(&input::read_json::<Value>(&file)?).await?;
    let mut text = Text::saying(Tone::Good, "Published");
    text.field("events", events);
    text.field("deliveries", deliveries);
    Ok(Report::new(&published, text, Exit::Done))
}

fn shown(mandate: Mandate) -> Outcome {
    Ok(Report::new(&mandate, sheet(&mandate), Exit::Done))
}

fn sheet(mandate: &Mandate) -> Text {
    let Mandate { id, status, terms, .. } = mandate;
    let tone = if *status == MandateStatus::Active { Tone::Good } else { Tone::Caution };
    let mut text = Text::saying(tone, format!("Mandate {id} is {status}"));
    text.fields("why", &mandate.reason);
    text.field("agent", format!("{}, by the word of {}", terms.agent, mandate.issuer));
    text.fields("grant", mandate.grants.last());
    text.fields("events", terms.events.iter());
    text.fields("operations", &terms.permitted.operations);
    text.field("target", describe::grant::pattern(&terms.permitted.target));
    text.fields(
        "prohibited",
        terms.prohibited.iter().map(|it| {
            join(it.operations.iter().cloned().chain([describe::grant::pattern(&it.target)]), " ")
        }),
    );
    text.field("rate", format!("{} per {}", terms.rate.count, terms.rate.per));
    let notices = terms.notifications;
    text.field("notifies", format!("{} per {}", notices.count, notices.per));
    text.fields("is shown", &terms.data.fields);
    text.fields("approvals", terms.approvals.iter().map(|rule| json!(rule)));
    text.field(
        "escalates",
        format!("to {}, on {}", terms.escalation.to, json!(terms.escalation.on)),
    );
    text.field("delegable", terms.delegable);
    text.fields("money", amounts(&terms.budget.money));
    text.fields(
        "compute",
        terms.budget.compute.iter().map(|(unit, most)| {
            format!(
                "{} of {most} {unit}, by its own report",
                mandate.compute_used.get(unit).unwrap_or(&0)
            )
        }),
    );
    text.fields(
        "quiet",
        terms.quiet.periods.iter().map(|it| {
            let days = join(it.days.iter().map(|day| format!("{day:?} ")), "");
            format!("{days}{} to {} in {}", it.from, it.to, terms.quiet.time_zone)
        }),
    );
    if *status == MandateStatus::Escalated {
        text.command("resume it", &["mandate", "resume", &id.to_string(), "--reason", "TEXT"]);
    }
    if mandate.is_live() {
        text.field("renew by", moment(mandate.lease.expires_at));
        text.field("ends", moment(mandate.ends_at));
        text.command("stop it", &["mandate", "kill", &id.to_string(), "--reason", "TEXT"]);
    }
    text.command("feed", &["mandate", "feed", &id.to_string(), "--last", "20"]);
    text
}
