//! Slack's incoming webhooks. All that an agent or a target wrote goes into `plain_text`, where
//! Slack finds no link, mention or formatting. Nothing can be approved from a message.

use async_trait::async_trait;
use onceward_core::{
    Time,
    notice::{About, MandateBrief, Notice, OperationBrief, Topic},
    visible,
};
use onceward_runtime::Channel;
use serde_json::{Value, json};

use super::Receiver;
use crate::client::hand_over;

/// Slack takes 3,000 characters in a section, and escaping can make five of one.
const MAX_VALUE_BYTES: usize = 500;

pub struct Slack(pub Receiver);

#[async_trait]
impl Channel for Slack {
    async fn deliver(&self, notice: &Notice, _: Time) -> Result<(), String> {
        hand_over(self.0.post(message(notice, &self.0.link(notice)).to_string())).await
    }
}

fn message(notice: &Notice, link: &str) -> Value {
    let minutes = notice.at.since(notice.since).duration().as_secs() / 60;
    let age = match (minutes / 60, minutes % 60) {
        (0, 0) => String::new(),
        (0, minutes) => format!(" for {minutes} min"),
        (hours, minutes) => format!(" for {hours} h {minutes} min"),
    };
    let (headline, verb) = match notice.topic {
        Topic::Approval => ("Approval needed".into(), "Review"),
        Topic::Reminder => (format!("Still awaiting approval{age}"), "Review"),
        Topic::Unknown => (format!("UNKNOWN{age}: the change may have applied"), "Investigate"),
        Topic::Mismatch => ("The target altered an approved change".into(), "Investigate"),
        Topic::Degraded => ("A rollout is degraded".into(), "Investigate"),
        Topic::BreakGlass => ("Break-glass: a change with no grant or approval".into(), "Review"),
        Topic::Escalation => ("A mandate has stopped and needs a person".into(), "Open"),
        Topic::Message => ("A message from an agent".into(), "Open"),
    };
    let (subject, lines) = match &notice.about {
        About::Operation(brief) => (&brief.operation, of_operation(brief)),
        About::Mandate(brief) => (&brief.agent, of_mandate(brief)),
    };
    let markdown = |text: String| json!({ "type": "section", "text": { "type": "mrkdwn", "text": text, "verbatim": true } });
    let plain = |line: String| json!({ "type": "section", "text": { "type": "plain_text", "text": escaped(&line), "emoji": false } });
    let blocks = [markdown(format!("*{headline}*"))]
        .into_iter()
        .chain(lines.into_iter().map(plain))
        .chain([markdown(format!("<{}|{verb} in Onceward>", escaped(link)))]);
    json!({
        "text": escaped(&format!("{headline}: {} ({})", visible(subject), notice.tenant)),
        "blocks": Vec::from_iter(blocks), "unfurl_links": false, "unfurl_media": false,
    })
}

fn of_operation(brief: &OperationBrief) -> Vec<String> {
    let OperationBrief { operation, actor, actor_owner, target, input, change, .. } = brief;
    let quoted = |label: &str, value: Value| format!("{label}: {}", shown(&value));
    let owner = actor_owner.as_ref().map(|owner| format!(", for whom {owner} answers"));
    let mut lines = vec![
        visible(&format!("{operation}, proposed by {actor}{}", owner.unwrap_or_default())),
        quoted("Target", json!(target)),
    ];
    lines.extend(change.as_ref().map(|change| quoted("Before", change.before.clone())));
    lines.push(quoted("Input, as its proposer wrote it", json!(input)));
    lines.extend(brief.break_glass.as_ref().map(|reason| quoted("Reason given", json!(reason))));
    lines.extend(brief.reason.as_ref().map(shown));
    let enrolled = brief.enrollment.as_ref().zip(brief.owner.as_ref());
    lines.extend(enrolled.map(|(name, owner)| format!("Enrollment {name}, owned by {owner}")));
    lines
}

fn of_mandate(MandateBrief { agent, reason, text, .. }: &MandateBrief) -> Vec<String> {
    let words = text.as_ref().map(|text| format!("Written by the agent: {}", shown(&json!(text))));
    let reason = reason.as_ref().map(|why| shown(&why.message));
    [format!("Agent {agent}")].into_iter().chain(reason).chain(words).collect()
}

/// The three characters that Slack reads as markup in any text.
fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// On one line, with nothing hidden, and short enough for Slack. The console has the whole of it.
fn shown(text: &impl ToString) -> String {
    let text = visible(&text.to_string());
    match text.split_at(text.floor_char_boundary(MAX_VALUE_BYTES)) {
        (whole, "") => whole.into(),
        (start, rest) => format!("{start}… ({} more bytes)", rest.len()),
    }
}
