//! What the caller may do, and to what.

use clap::Args;
use onceward_core::api::{Me, TargetFilter, TargetView, TypeView};
use serde_json::{Value, json};

use super::{
    describe, input,
    output::{Exit, Outcome, Report, Text, Tone},
    paging::Paging,
    session::Session,
};

#[derive(Args)]
pub(crate) struct Whoami {}

#[derive(Args)]
pub(crate) struct Targets {
    /// Only those in this enrollment
    #[arg(long, value_name = "NAME")]
    enrollment: Option<String>,
    /// Only those with this value. It also fills in a key that may be anything
    #[arg(long, value_name = "KEY=VALUE", value_parser = input::pair)]
    target: Vec<(String, String)>,
    #[command(flatten)]
    paging: Paging<u32>,
}

pub(super) async fn me(_: Whoami, session: &Session) -> Outcome {
    let me = session.client.me().await?;
    let Me { tenant, name, roles, owner, grants, operations, .. } = &me;
    let kind = owner
        .as_ref()
        .map_or("a person".into(), |owner| format!("an agent that {owner} answers for"));
    let mut text = Text::saying(Tone::Strong, format!("{name} of {tenant}, {kind}"));
    text.field("server", session.client.url());
    text.fields("roles", roles.iter().map(|role| format!("{role:?}").to_lowercase()));
    if grants.is_empty() {
        text.field("grants", "none, so there is nothing that you may propose");
    }
    for view in grants {
        text.heading(format!("Grant {}", view.grant.id));
        describe::grant::terms(&mut text, view);
    }
    for (name, kind) in operations {
        text.heading(name);
        text.field("does", &kind.description);
        text.fields("input", input_fields(kind));
    }
    Ok(Report::new(&me, text, Exit::Done))
}

fn input_fields(TypeView { input_schema: schema, .. }: &TypeView) -> impl Iterator<Item = String> {
    let required = schema.get("required").and_then(Value::as_array);
    let fields = schema.get("properties").and_then(Value::as_object).into_iter().flatten();
    fields.map(move |(name, field)| {
        let is_required = required.is_some_and(|names| names.iter().any(|other| other == name));
        let description = field.get("description").and_then(Value::as_str);
        let description = description.map(|text| format!(": {text}")).unwrap_or_default();
        format!("{name}{}{description}", if is_required { "" } else { " (optional)" })
    })
}

pub(super) async fn targets(arguments: Targets, session: &Session) -> Outcome {
    let Targets { enrollment, target, paging: Paging { limit, cursor } } = arguments;
    let wanted = input::unique("--target", target)?;
    let target = (!wanted.is_empty()).then(|| json!(wanted).to_string());
    let page = session.client.targets(&TargetFilter { enrollment, target, cursor, limit }).await?;
    let mut text = Text::default();
    if page.items.is_empty() {
        text.line(Tone::Plain, "Your grants reach no such target. `onceward me` shows them.");
    }
    for (position, view) in page.items.iter().enumerate() {
        if position > 0 {
            text.gap();
        }
        describe_target(&mut text, view);
    }
    describe::next_page(&mut text, page.next_cursor.as_ref());
    Ok(Report::new(&page, text, Exit::Done))
}

fn describe_target(text: &mut Text, view: &TargetView) {
    text.line(Tone::Strong, &view.enrollment);
    text.field("target", describe::target(&view.target));
    text.fields("value", view.value.iter().filter(|value| !value.is_null()));
    text.fields("unreadable", &view.unreadable);
    text.fields(
        "set by",
        view.last_change.as_ref().map(|it| format!("{}, over {}", it.operation_id, it.before)),
    );
    text.fields("rollout", &view.rollout);
    text.fields("held", &view.slot_holder);
    text.fields("operations", &view.operations);
    text.fields("allows", describe::facts(view.allow.as_object().into_iter().flatten()));
}
