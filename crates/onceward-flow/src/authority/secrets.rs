//! A secret goes only where its `egress` says.

use std::collections::HashMap;

use onceward_sandbox::permits::Host;

use super::flow::{Cargo, Flow, Place, Spread};
use super::masks::{BATCH, Mask, positions};
use super::{Audit, Profile};
use crate::builtin::Builtin;
use crate::code::Code;
use crate::diagnostic::Diagnostics;
use crate::expr::Root;
use crate::radius::{Basis, Effect, Gap, Target};
use crate::syntax::{self, Secret, Verb};

/// How many secrets are reported at one sink.
const SECRETS_SHOWN: usize = 4;

/// How many places of a route are looked at.
const ROUTE_SHOWN: usize = 7;

/// Somewhere that a secret leaves the workflow.
struct Sink<'a> {
    place: Place<'a>,
    /// Its name in `egress`. A called workflow has none.
    to: Option<String>,
    /// The host that is written in the call, if the block grants it.
    host: Option<&'a Host>,
    /// The secret that is the call's whole destination.
    destination: Option<&'a str>,
}

/// Some secrets, where they get to, and where they may go.
struct Batch<'f, 'a> {
    secrets: &'f [(&'a String, &'a Secret)],
    spread: Spread<'f, 'a>,
    /// By `to`, then by `host`.
    egress: HashMap<&'a str, HashMap<Option<Host>, Mask>>,
}

pub(super) fn check<'a>(audit: &'a Audit<'a>, found: &mut Diagnostics) {
    if audit.workflow.secrets.is_empty() {
        return;
    }
    let flow = Flow::new(audit, Cargo::Secrets);
    let secrets: Vec<_> = audit.workflow.secrets.iter().collect();
    let batches: Vec<_> = secrets.chunks(BATCH).map(|secrets| Batch::new(&flow, secrets)).collect();

    let tasks = audit.each(&audit.order);
    let calls = tasks.filter_map(|(task, profile)| Sink::of(audit, Place::Verb(task), profile));
    let outputs = audit.workflow.outputs.keys().map(|name| Sink {
        place: Place::Output(name),
        to: Some("outputs".to_owned()),
        host: None,
        destination: None,
    });
    for sink in calls.chain(outputs) {
        let arrivals: u32 = batches.iter().map(|it| it.spread.at(sink.place).count_ones()).sum();
        if arrivals == 1 && sink.is_its_own_destination(audit) {
            continue;
        }
        let leaks = batches.iter().flat_map(|batch| {
            let refused = batch.spread.at(sink.place) & !batch.allowed(&sink);
            positions(refused).map(move |position| (batch, position))
        });
        for (batch, position) in leaks.take(SECRETS_SHOWN) {
            batch.report(audit, &sink, position, found);
        }
    }
}

impl<'a> Sink<'a> {
    fn of(audit: &Audit<'_>, place: Place<'a>, profile: &'a Profile<'_>) -> Option<Self> {
        let to = match &profile.task.verb {
            Verb::Exec(_) => Some("exec".to_owned()),
            Verb::Infer(_) => Some("infer".to_owned()),
            Verb::Agent(_) => Some("agent".to_owned()),
            Verb::Invoke(call) => match &call.target.value {
                syntax::Target::Tool(tool) => Some(tool.to_string()),
                syntax::Target::Workflow(_) => None,
                syntax::Target::Invalid => return None,
            },
            Verb::Invalid => return None,
        };
        let is_settled = !profile.needs.gaps.contains(&Gap::Replaceable(Target::Host));
        let host = profile.needs.effects.iter().find_map(|need| match &need.effect {
            Effect::Host(host) if is_settled && need.basis != Basis::Default => Some(host),
            _ => None,
        });
        let destination = profile.task.verb.builtin().and_then(|call| match call {
            (Builtin::Fetch, call) => call.arg("url"),
            (Builtin::Notify, call) => call.arg("target"),
            _ => None,
        });
        Some(Self {
            place,
            to,
            host: host.filter(|host| audit.permits.judge_host(host).is_allowed()),
            destination: destination.and_then(|url| url.sole()?.as_name_in(Root::Secrets)),
        })
    }

    fn is_its_own_destination(&self, audit: &Audit<'_>) -> bool {
        let secret = self.destination.and_then(|name| audit.workflow.secrets.get(name));
        let mut egress = secret.into_iter().flat_map(|secret| &secret.egress);
        egress.any(|egress| egress.host_from_self && Some(&egress.to.value) == self.to.as_ref())
    }
}

impl<'f, 'a> Batch<'f, 'a> {
    fn new(flow: &'f Flow<'a>, secrets: &'f [(&'a String, &'a Secret)]) -> Self {
        let members = || secrets.iter().enumerate().map(|(position, it)| (*it, 1 << position));
        let mut allowed = HashMap::<_, HashMap<_, Mask>>::new();
        for ((_, secret), bit) in members() {
            for egress in secret.egress.iter().filter(|egress| !egress.host_from_self) {
                let Ok(host) = egress.host.as_ref().map(|host| host.parse()).transpose() else {
                    continue;
                };
                *allowed.entry(egress.to.as_str()).or_default().entry(host).or_default() |= bit;
            }
        }
        let spread = flow.spread(members().map(|((name, _), bit)| (Place::Secret(name), bit)));
        Self { secrets, spread, egress: allowed }
    }

    fn allowed(&self, sink: &Sink<'_>) -> Mask {
        let Some(hosts) = sink.to.as_deref().and_then(|to| self.egress.get(to)) else { return 0 };
        [None, sink.host.cloned()].iter().filter_map(|host| hosts.get(host)).fold(0, |a, b| a | b)
    }

    fn report(&self, audit: &Audit<'_>, sink: &Sink<'a>, position: usize, found: &mut Diagnostics) {
        let Some(&(name, secret)) = self.secrets.get(position) else { return };
        let route: Vec<_> =
            self.spread.route(sink.place, 1 << position).take(ROUTE_SHOWN).collect();
        let Some(&(_, span)) = route.first() else { return };
        let mut steps: Vec<_> =
            route.iter().filter_map(|(place, _)| describe(audit, *place)).collect();
        if !matches!(route.last(), Some((Place::Secret(_), _))) {
            steps.extend(["...".to_owned(), format!("secrets.{name}")]);
        }
        steps.reverse();

        let (code, reached) = match (sink.place, &sink.to) {
            (Place::Verb(task), to) => {
                let to = to.as_ref().map_or("a called workflow".to_owned(), |to| format!("`{to}`"));
                (Code::SECRET_TO_SINK, format!("{to} in task `{}`", audit.id(task)))
            }
            _ => (Code::SECRET_TO_OUTPUTS, "the workflow's outputs".to_owned()),
        };
        let remedy = match &sink.to {
            None => "declare the secret in the called workflow instead".to_owned(),
            Some(to) if secret.egress.iter().any(|egress| egress.to.value == *to) => {
                "keep to the secret's `egress`: a `host` must be written in the call and be in \
                 permits.net.http; `host_from_self` needs the secret alone, as the whole destination"
                    .to_owned()
            }
            Some(to) => {
                let host = sink.host.map(|host| format!(", host: \"{host}\"")).unwrap_or_default();
                format!("if that is meant, give the secret `egress: [{{ to: \"{to}\"{host} }}]`")
            }
        };
        let message = format!("secret `{name}` reaches {reached}, by {}", steps.join(" -> "));
        found.report(code, span, message, remedy);
    }
}

fn describe(audit: &Audit<'_>, place: Place<'_>) -> Option<String> {
    match place {
        Place::Secret(name) => Some(format!("secrets.{name}")),
        Place::With(_, name) => Some(format!("with.{name}")),
        Place::Item(_) => Some("item".to_owned()),
        Place::Result(task) => Some(format!("tasks.{}", audit.id(task))),
        Place::Group(name) => Some(format!("group.{name}")),
        Place::Verb(_) | Place::Output(_) => None,
    }
}
