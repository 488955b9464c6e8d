//! A configuration's MCP servers, for those who start them to see their tools.

use std::{path::Path, sync::Arc};

use futures_util::future::join_all;
use onceward_adapters::mcp::Listing;
use onceward_core::scope::Mistake;

use super::{Enrolled, Pins, Upstream};
use crate::config::{Config, ConfigError, Document, Site, Source};

/// Needs no secret but those of the MCP connections, and no pin to fit the rest of the file.
pub(crate) struct Survey {
    pub(crate) pins: Pins,
    /// Each with its tools, or why it could not be reached.
    pub(crate) servers: Vec<(Upstream, Result<Arc<Listing>, String>)>,
    source: Source,
}

impl Survey {
    /// Asks the `wanted` servers, all at once.
    pub(crate) async fn take(
        path: &Path,
        wanted: impl Fn(&Upstream) -> bool,
    ) -> Result<Self, ConfigError> {
        let source = Source::read(path)?;
        let (document, pins) = (source.parse::<Document>()?, Pins::beside(path)?);
        let dispatch = document.dispatch.complete().map_err(|mistake| source.locate(mistake))?;
        let mut upstreams = Vec::new();
        for (name, tenant) in &document.tenants {
            let (folder, timeout, state_dir) = (source.folder(), dispatch.timeout, Path::new(""));
            let found = tenant.upstreams(Site {
                tenant: name,
                folder,
                state_dir,
                pins: &pins,
                started: &[],
                timeout,
                public_url: None,
            });
            let found =
                found.map_err(|mistake| source.locate(mistake.within(&["tenants", name])))?;
            upstreams.extend(found.into_values());
        }
        upstreams.retain(wanted);
        let listings = join_all(upstreams.iter().map(|upstream| upstream.server.tools())).await;
        Ok(Self { pins, servers: upstreams.into_iter().zip(listings).collect(), source })
    }

    /// Sets the pin of each enrolled tool that is `chosen` to what its server now lists.
    pub(crate) fn pin(&mut self, chosen: impl Fn(&Enrolled) -> bool) -> Result<(), ConfigError> {
        for (upstream, listing) in &self.servers {
            let Ok(listing) = listing else { continue };
            let locate = |m: Mistake| self.source.locate(m.within(&["tenants", &upstream.tenant]));
            for enrolled in upstream.enrolled.iter().filter(|enrolled| chosen(enrolled)) {
                let definition = enrolled.find_in(listing).map_err(locate)?;
                self.pins.set(&upstream.tenant, enrolled.tool.operation(), definition);
            }
        }
        Ok(())
    }
}

impl Config {
    /// Loads for a node: first pins the tools that have no pin, where their servers answer.
    pub(crate) async fn load_to_serve(path: &Path) -> Result<Self, ConfigError> {
        let mut survey =
            Survey::take(path, |upstream| upstream.unpinned().next().is_some()).await?;
        survey.pin(|enrolled| enrolled.tool.pin.is_none())?;
        let (started, listings): (Vec<_>, Vec<_>) = survey.servers.into_iter().unzip();
        let config = Self::load_with(&survey.source, &survey.pins, &started).await?;
        survey.pins.save()?;
        let unreached = started.into_iter().zip(listings).filter_map(|(upstream, listing)| {
            let (Upstream { connection, tenant, .. }, why) = (upstream, listing.err()?);
            Some(format!("{connection} of {tenant} refuses calls to its unpinned tools: {why}"))
        });
        Ok(Self { warnings: unreached.collect(), ..config })
    }
}
