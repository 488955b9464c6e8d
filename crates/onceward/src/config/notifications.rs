//! One entry under `notifications`.

use std::{collections::BTreeSet, path::PathBuf, sync::Arc};

use onceward_adapters::notify::{Receiver, Slack, Webhook};
use onceward_core::{
    Span,
    notice::{Subscription, Topic},
    rules::Tenant,
    scope::Mistake,
};
use onceward_runtime::Channel;
use serde::Deserialize;

use super::{
    at,
    connection::Site,
    files::{Secret, UrlEntry},
    never_blank,
};

const LEAST_PAUSE: Span = Span::seconds(1);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct ChannelEntry {
    #[serde(rename = "type")]
    kind: Kind,
    url: UrlEntry,
    secret: Option<Secret>,
    ca_file: Option<PathBuf>,
    #[serde(default, deserialize_with = "never_blank")]
    topics: Option<BTreeSet<Topic>>,
    #[serde(default, deserialize_with = "never_blank")]
    enrollments: Option<BTreeSet<String>>,
    remind_every: Option<Span>,
    unknown_every: Option<Span>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Kind {
    Slack,
    Webhook,
}

impl ChannelEntry {
    pub(super) fn subscription(&self, tenant: &Tenant) -> Result<Subscription, Mistake> {
        if let Some(name) =
            self.enrollments.iter().flatten().find(|name| !tenant.enrollments().contains_key(*name))
        {
            return Err(Mistake::at(
                &["enrollments"],
                format!("this tenant has no enrollment called {name:?}"),
            ));
        }
        let empty = [
            ("topics", self.topics.as_ref().map(BTreeSet::len)),
            ("enrollments", self.enrollments.as_ref().map(BTreeSet::len)),
        ];
        if let Some((key, _)) = empty.into_iter().find(|(_, length)| *length == Some(0)) {
            return Err(Mistake::at(&[key], "name at least one, or remove the key for all"));
        }
        let pause = |key, given: Option<Span>, default| match given.unwrap_or(default) {
            short if short < LEAST_PAUSE => {
                Err(Mistake::at(&[key], format!("at least {LEAST_PAUSE}")))
            }
            pause => Ok(pause),
        };
        Ok(Subscription {
            topics: self.topics.clone(),
            enrollments: self.enrollments.clone(),
            remind_every: pause("remindEvery", self.remind_every, Span::minutes(15))?,
            unknown_every: pause("unknownEvery", self.unknown_every, Span::hours(1))?,
        })
    }

    pub(super) fn connect(&self, site: Site<'_>) -> Result<Arc<dyn Channel>, Mistake> {
        let url = match &self.url {
            UrlEntry::Secret(secret) => secret.reveal(site.folder).map_err(at(&["url"]))?,
            UrlEntry::Inline(url) if self.kind == Kind::Webhook => url.clone(),
            UrlEntry::Inline(_) => {
                return Err(Mistake::at(
                    &["url"],
                    "Slack's URL is a secret; use { env: NAME } or { file: PATH }",
                ));
            }
        };
        let ca_file = site.folder.optional("caFile", self.ca_file.clone())?;
        let receiver =
            Receiver::new(&url, ca_file.as_deref(), site.public_url()?).map_err(at(&["url"]))?;
        match (self.kind, &self.secret) {
            (Kind::Slack, None) => Ok(Arc::new(Slack(receiver))),
            (Kind::Slack, Some(_)) => {
                Err(Mistake::at(&["secret"], "only a webhook takes this; remove it"))
            }
            (Kind::Webhook, None) => {
                Err(Mistake::at(&[], "add `secret`, with which each delivery is signed"))
            }
            (Kind::Webhook, Some(secret)) => {
                let webhook =
                    secret.reveal(site.folder).and_then(|secret| Webhook::new(receiver, &secret));
                Ok(Arc::new(webhook.map_err(at(&["secret"]))?))
            }
        }
    }
}
