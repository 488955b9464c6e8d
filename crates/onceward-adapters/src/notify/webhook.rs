//! Webhooks, signed as the Standard Webhooks specification says.

use async_trait::async_trait;
use base64::{Engine, prelude::BASE64_STANDARD as BASE64};
use hmac::{Hmac, KeyInit, Mac};
use onceward_core::{
    Time,
    notice::{About, Notice},
};
use onceward_runtime::Channel;
use serde_json::json;
use sha2::Sha256;

use super::Receiver;
use crate::client::hand_over;

const MIN_KEY_BYTES: usize = 24;

pub struct Webhook {
    receiver: Receiver,
    signer: Hmac<Sha256>,
}

impl Webhook {
    /// `secret` is base64, with or without the usual prefix `whsec_`.
    pub fn new(receiver: Receiver, secret: &str) -> Result<Self, String> {
        let key = BASE64.decode(secret.strip_prefix("whsec_").unwrap_or(secret)).ok();
        let key = key.filter(|key| key.len() >= MIN_KEY_BYTES);
        let signer = key.and_then(|key| Hmac::new_from_slice(&key).ok()).ok_or_else(|| {
            format!("expected at least {MIN_KEY_BYTES} bytes in base64, such as whsec_$(openssl rand -base64 32)")
        })?;
        Ok(Self { receiver, signer })
    }

    fn body(&self, notice: &Notice) -> String {
        let (kind, about) = match &notice.about {
            About::Operation(brief) => ("operation", json!(brief)),
            About::Mandate(brief) => ("mandate", json!(brief)),
        };
        let data = json!({
            "tenant": notice.tenant, "url": self.receiver.link(notice), "since": notice.since,
            "ageSeconds": notice.at.since(notice.since).duration().as_secs(), kind: about,
        });
        let kind = format!("onceward.{}", notice.topic);
        json!({ "type": kind, "timestamp": notice.at, "data": data }).to_string()
    }
}

#[async_trait]
impl Channel for Webhook {
    async fn deliver(&self, notice: &Notice, now: Time) -> Result<(), String> {
        let (id, seconds, body) = (notice.id(), now.unix_millis() / 1000, self.body(notice));
        let signature =
            self.signer.clone().chain_update(format!("{id}.{seconds}.{body}")).finalize();
        let request = (self.receiver.post(body))
            .header("webhook-id", id)
            .header("webhook-timestamp", seconds)
            .header("webhook-signature", format!("v1,{}", BASE64.encode(signature.into_bytes())));
        hand_over(request).await
    }
}
