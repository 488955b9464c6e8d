//! The outbox. A notice is stored by the transaction that stores its cause, and deleted once its
//! channel has taken it, so no crash can lose one. A crash can repeat one.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use uuid::Uuid;

use crate::{
    Digest, Reads, Reason, Snapshot, Span, Time, Writes,
    ledger::Event,
    operation::{Change, Integrity, Lifecycle, Observation, Operation, State},
    profiles::{Post, mandate::Mandate},
    record::{Filed, Filing, Kind, RecordKey},
    rules::{Effect, Rules},
    scope::{Input, Target},
};

/// How long a receiver may be down.
const KEPT: Span = Span::hours(72);
/// Most lost replies are made up for within moments, and need wake nobody.
const UNKNOWN_GRACE: Span = Span::seconds(3);
const LONGEST_PAUSE: Span = Span::seconds(60);

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Topic {
    /// An operation awaits review.
    Approval,
    /// It still does.
    Reminder,
    /// An operation is UNKNOWN, or still is.
    Unknown,
    Mismatch,
    Degraded,
    BreakGlass,
    /// A mandate has stopped and waits for a person.
    Escalation,
    /// A mandate's agent has something to say.
    Message,
}

display_as_in_json!(Topic);

/// What one channel is told.
#[derive(Clone, Debug, Serialize)]
pub struct Subscription {
    /// Every topic, if absent.
    pub topics: Option<BTreeSet<Topic>>,
    /// Only these enrollments' operations, and so nothing of mandates.
    pub enrollments: Option<BTreeSet<String>>,
    pub remind_every: Span,
    pub unknown_every: Span,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Notice {
    pub tenant: String,
    pub channel: String,
    pub topic: Topic,
    /// The hash of the event that caused it.
    pub cause: Digest,
    /// When that happened.
    pub since: Time,
    /// When it first was to be sent. A repeat is the same notice at a later time.
    pub at: Time,
    pub about: About,
    /// When it is next tried.
    pub ready_at: Time,
    pub tries: u32,
}

/// As things stood at the notice's cause.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum About {
    Operation(Box<OperationBrief>),
    Mandate(MandateBrief),
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct OperationBrief {
    pub id: Uuid,
    pub version: u32,
    pub operation: String,
    pub actor: String,
    pub actor_owner: Option<String>,
    pub enrollment: Option<String>,
    /// The enrollment's.
    pub owner: Option<String>,
    pub target: Target,
    pub input: Input,
    pub change: Option<Change>,
    #[serde(flatten)]
    pub state: State,
    pub reason: Option<Reason>,
    pub approvals_required: u8,
    pub expires_at: Option<Time>,
    /// The reason that was given for breaking the glass.
    pub break_glass: Option<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct MandateBrief {
    pub id: Uuid,
    pub agent: String,
    /// Whom it escalates to.
    pub to: String,
    pub reason: Option<Reason>,
    /// The agent's own words.
    pub text: Option<String>,
}

/// Adds to `writes` the notices that its events call for.
pub fn raise(rules: &Rules, writes: &mut Writes) {
    let mut raised = Vec::new();
    for event in &writes.events {
        let tenant = rules.tenants.get(&event.tenant).filter(|it| !it.channels.is_empty());
        let Some(tenant) = tenant else { continue };
        let Some((topics, about)) = news(event, writes) else { continue };
        for (channel, wanted) in &tenant.channels {
            for &topic in topics.iter().filter(|topic| wanted.includes(**topic, &about)) {
                let at = match topic {
                    Topic::Reminder => event.at + wanted.remind_every,
                    Topic::Unknown => event.at + UNKNOWN_GRACE,
                    _ => event.at,
                };
                raised.push(Notice {
                    tenant: event.tenant.clone(),
                    channel: channel.clone(),
                    topic,
                    cause: event.hash,
                    since: event.at,
                    at,
                    about: about.clone(),
                    ready_at: at,
                    tries: 0,
                });
            }
        }
    }
    writes.records.extend(raised.into_iter().map(Into::into));
}

fn news(event: &Event, writes: &Writes) -> Option<(&'static [Topic], About)> {
    let Some(operation) = writes.operation.as_ref().filter(|it| it.id == event.subject) else {
        let topics: &[_] = match event.kind.as_str() {
            "escalated" => &[Topic::Escalation],
            "notified" => &[Topic::Message],
            _ => return None,
        };
        return Some((topics, About::Mandate(MandateBrief::of(event, writes)?)));
    };
    let state = operation.state;
    let topics: &[_] = match event.kind.as_str() {
        "review_requested" | "review_changed" if state.lifecycle == Lifecycle::AwaitingApproval => {
            &[Topic::Approval, Topic::Reminder]
        }
        "unknown" => &[Topic::Unknown],
        "committed" if state.integrity == Integrity::Mismatch => &[Topic::Mismatch],
        "observed" if state.observation == Observation::Degraded => &[Topic::Degraded],
        "glass_broken" => &[Topic::BreakGlass],
        _ => return None,
    };
    Some((topics, About::Operation(OperationBrief::of(operation).into())))
}

impl Subscription {
    fn includes(&self, topic: Topic, about: &About) -> bool {
        let enrollment = match about {
            About::Operation(brief) => brief.enrollment.as_ref(),
            About::Mandate(_) => None,
        };
        self.topics.as_ref().is_none_or(|topics| topics.contains(&topic))
            && self
                .enrollments
                .as_ref()
                .is_none_or(|all| enrollment.is_some_and(|it| all.contains(it)))
    }
}

impl OperationBrief {
    fn of(operation: &Operation) -> Self {
        let Operation { enrollment, command, behavior, .. } = operation;
        let command = command.as_ref().filter(|_| behavior.effect == Effect::SetsValue);
        Self {
            id: operation.id,
            version: operation.version,
            operation: operation.operation.clone(),
            actor: operation.actor.clone(),
            actor_owner: operation.actor_owner.clone(),
            enrollment: enrollment.as_ref().map(|enrolled| enrolled.name.clone()),
            owner: enrollment.as_ref().map(|enrolled| enrolled.owner.clone()),
            target: operation.target.clone(),
            input: operation.input.clone(),
            change: command.map(|command| command.plan.change.clone()),
            state: operation.state,
            reason: operation.reason.clone(),
            approvals_required: operation.review.required,
            expires_at: operation.expires_at,
            break_glass: operation.break_glass.as_ref().map(|broken| broken.reason.clone()),
        }
    }
}

impl MandateBrief {
    fn of(event: &Event, writes: &Writes) -> Option<Self> {
        let mut mandates = writes.records.iter().filter_map(Mandate::within);
        let mandate = mandates.rfind(|mandate| mandate.id == event.subject)?;
        let place = (Mandate::outbox(mandate.id), u64::from(event.sequence));
        let mut posts = writes.records.iter().filter_map(Post::within);
        let quoted = posts.find(|post| (&post.board, post.sequence) == (&place.0, place.1));
        Some(Self {
            id: mandate.id,
            agent: mandate.terms.agent.clone(),
            to: mandate.terms.escalation.to.clone(),
            reason: mandate.reason.clone(),
            text: quoted.map(|post| &post.body).and_then(Value::as_str).map(Into::into),
        })
    }
}

impl Notice {
    /// How long a node has to deliver one before another may try.
    pub const LEASE: Span = Span::seconds(15);

    /// The same for every try, so that a receiver can drop a duplicate.
    pub fn id(&self) -> String {
        let digest = Digest::of("onceward/notice/v1", &(self.name(), self.at));
        format!("msg_{}", hex::encode(digest.as_ref().first_chunk::<16>().unwrap_or(&[0; 16])))
    }

    /// The folder in which a channel's notices wait.
    pub fn outbox(channel: &str) -> String {
        format!("outbox/{channel}")
    }

    pub fn reads(&self) -> Reads {
        let operation = match &self.about {
            About::Operation(brief) if self.repeats() => Reads::operation(brief.id).operation,
            _ => None,
        };
        Reads { operation, ..Reads::records([self.filed_key()]) }
    }

    fn filed_key(&self) -> RecordKey {
        Self::key(&self.tenant, self.name())
    }

    fn repeats(&self) -> bool {
        matches!(self.topic, Topic::Reminder | Topic::Unknown)
    }

    /// One that repeats tells of a state, and is dropped once that is over.
    fn is_still_true(&self, operation: Option<&Operation>) -> bool {
        match (self.topic, operation, &self.about) {
            (Topic::Reminder, Some(now), About::Operation(then)) => {
                now.state.lifecycle == Lifecycle::AwaitingApproval && now.version == then.version
            }
            (Topic::Unknown, Some(now), _) => {
                now.state.lifecycle == Lifecycle::Unknown && now.vacated.is_none()
            }
            _ => !self.repeats(),
        }
    }

    /// Takes the snapshot's notice for this node, unless another has it or it is no longer true.
    pub fn take(snapshot: &Snapshot) -> (Writes, Option<Self>) {
        let mut writes = Writes::default();
        let ready = snapshot.records.all::<Self>().find(|it| it.ready_at <= snapshot.now);
        let Some(notice) = ready else { return (writes, None) };
        if !notice.is_still_true(snapshot.operation.as_ref()) {
            writes.deleted.push(notice.filed_key());
            return (writes, None);
        }
        let (ready_at, tries) = (snapshot.now + Self::LEASE, notice.tries.saturating_add(1));
        let taken = Self { ready_at, tries, ..notice.clone() };
        writes.records.push(taken.clone().into());
        (writes, Some(taken))
    }

    /// Records how the try that `self` stands for went.
    pub fn conclude(&self, rules: &Rules, snapshot: &Snapshot, was_delivered: bool) -> Writes {
        let (mut writes, now) = (Writes::default(), snapshot.now);
        if snapshot.records.all::<Self>().all(|stored| stored.at != self.at) {
            return writes;
        }
        let wanted = rules.tenants.get(&self.tenant).and_then(|it| it.channels.get(&self.channel));
        let every = wanted.and_then(|wanted| match self.topic {
            Topic::Reminder => Some(wanted.remind_every),
            Topic::Unknown => Some(wanted.unknown_every),
            _ => None,
        });
        match (was_delivered, every) {
            (true, None) => writes.deleted.push(self.filed_key()),
            (true, Some(every)) => {
                let at = now + every;
                writes.records.push(Self { at, ready_at: at, tries: 0, ..self.clone() }.into());
            }
            (false, _) => {
                let pause = Span::millis(500).doubled(self.tries.into()).min(LONGEST_PAUSE);
                writes.records.push(Self { ready_at: now + pause, ..self.clone() }.into());
            }
        }
        writes
    }
}

impl Filed for Notice {
    fn tenant(&self) -> &str {
        &self.tenant
    }

    fn name(&self) -> String {
        match (self.topic, &self.about) {
            // A review that changes replaces its reminder.
            (Topic::Reminder, About::Operation(it)) => format!("{} {}", self.channel, it.id),
            _ => format!("{} {} {}", self.channel, self.topic, self.cause),
        }
    }

    fn filing(&self) -> Filing {
        Filing {
            folder: Some(Self::outbox(&self.channel)),
            ready_at: Some(self.ready_at),
            due_at: Some(self.at + KEPT),
            ..Filing::default()
        }
    }
}
