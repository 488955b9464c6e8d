//! The channels through which people are told what needs them.

mod slack;
mod webhook;

use std::{path::Path, time::Duration};

use onceward_core::notice::{About, Notice};
use reqwest::{Client, RequestBuilder, Url, header::CONTENT_TYPE};

pub use self::{slack::Slack, webhook::Webhook};
use crate::client;

const TIMEOUT: Duration = Duration::from_secs(10);

/// Where a channel posts. Its URL may be a secret, so no error quotes it.
pub struct Receiver {
    client: Client,
    url: Url,
    /// Where people reach this server.
    public_url: String,
}

impl Receiver {
    pub fn new(url: &str, ca_file: Option<&Path>, public_url: &str) -> Result<Self, String> {
        let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or("expected an http or https URL")?;
        Ok(Self {
            client: client::outbound(&url, ca_file, TIMEOUT)?,
            url,
            public_url: public_url.into(),
        })
    }

    fn post(&self, body: String) -> RequestBuilder {
        self.client.post(self.url.clone()).header(CONTENT_TYPE, "application/json").body(body)
    }

    /// The console's page for what `notice` is about.
    fn link(&self, notice: &Notice) -> String {
        match &notice.about {
            About::Operation(it) => format!("{}/console#/operations/{}", self.public_url, it.id),
            About::Mandate(it) => format!("{}/console#/mandates/{}", self.public_url, it.id),
        }
    }
}
