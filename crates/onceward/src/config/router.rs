//! The `router` and `publicUrl` settings.

use std::{net::IpAddr, num::NonZeroU32, path::PathBuf, sync::Arc};

use ipnet::IpNet;
use onceward_adapters::agents::A2aLink;
use onceward_core::{Span, agents::CallLimits, scope::Mistake};
use onceward_runtime::router::RouterSetup;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{at, files::Folder};

const MAX_TIMEOUT: Span = Span::hours(24);

#[derive(Default, PartialEq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct RouterEntry {
    allow_networks: Vec<String>,
    ca_file: Option<PathBuf>,
    limits: CallLimits,
}

impl RouterEntry {
    pub(super) fn load(
        &self,
        public_url: Option<String>,
        open_invocations: NonZeroU32,
        folder: &Folder,
    ) -> Result<RouterSetup, Mistake> {
        let network = |(index, text): (usize, &String)| {
            let parsed = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
            let remedy = "expected an address or a network, such as 10.0.0.0/8 or \"fd00::/8\"";
            parsed
                .map_err(|_| Mistake::at(&["router", "allowNetworks", &index.to_string()], remedy))
        };
        let networks =
            self.allow_networks.iter().enumerate().map(network).collect::<Result<_, _>>()?;
        let ca_file = self.ca_file.as_ref().map(|path| folder.join(path));
        let link = A2aLink::new(networks, ca_file.as_deref()).map_err(at(&["router", "caFile"]))?;
        check_limits(self.limits)?;
        Ok(RouterSetup { link: Arc::new(link), limits: self.limits, open_invocations, public_url })
    }
}

fn check_limits(limits: CallLimits) -> Result<(), Mistake> {
    let mistake = |key, remedy: String| Err(Mistake::at(&["router", "limits", key], remedy));
    if limits.timeout > MAX_TIMEOUT {
        return mistake("timeout", format!("at most {MAX_TIMEOUT}"));
    }
    let ranges = [
        ("inputBytes", limits.input_bytes, 64 << 20),
        ("outputBytes", limits.output_bytes, 1 << 30),
        ("treeBytes", limits.tree_bytes, 1 << 40),
        ("depth", limits.depth.into(), 32),
        ("fanOut", limits.fan_out.into(), 1000),
        ("invocations", limits.invocations.into(), 1000),
    ];
    match ranges.into_iter().find(|(_, value, most)| !(1..=*most).contains(value)) {
        Some((key, _, most)) => mistake(key, format!("expected a whole number from 1 to {most}")),
        None => Ok(()),
    }
}

/// Gives it without a final slash.
pub(super) fn plain(written: &str) -> Result<String, Mistake> {
    let url = Url::parse(written).ok().filter(onceward_core::agents::is_plain_url);
    let remedy = "expected http(s)://HOST[:PORT][/PATH], with no user, password or query";
    Ok(url
        .ok_or_else(|| Mistake::at(&["publicUrl"], remedy))?
        .as_str()
        .trim_end_matches('/')
        .into())
}
