//! The agent registry, and the router that carries calls between agents.

mod cancel;
mod credential;
mod flights;
mod invoke;
mod keeper;
mod link;
mod registry;
mod relay;
mod traces;
mod workspaces;

use std::{num::NonZeroU32, sync::Arc};

use onceward_core::{
    Reason, Span,
    agents::CallLimits,
    rules::{Principal, Tenant},
};

use self::flights::Flights;
pub use self::{
    invoke::{Call, Delivery, Ending, Outgoing},
    link::{AgentLink, Hop, Passed, Replies, Reply},
};
use crate::{Places, Runtime};

/// An orphan is closed within this time, however patient the node is with its targets.
const LONGEST_LEASE: Span = Span::seconds(15);

pub struct RouterSetup {
    pub link: Arc<dyn AgentLink>,
    pub limits: CallLimits,
    /// How many invocations this node runs at once.
    pub open_invocations: NonZeroU32,
    /// Where callers and agents reach the server, if the configuration says.
    pub public_url: Option<String>,
}

/// Its methods keep the contract of [`Runtime`]'s.
pub struct AgentRouter {
    runtime: Arc<Runtime>,
    link: Arc<dyn AgentLink>,
    pub limits: CallLimits,
    pub public_url: Option<String>,
    lease: Span,
    places: Places<()>,
    flights: Flights,
}

impl AgentRouter {
    /// Closes what a crash left open, and starts the worker that keeps leases. It stops with the
    /// runtime.
    pub async fn start(runtime: Arc<Runtime>, setup: RouterSetup) -> Result<Arc<Self>, Reason> {
        let RouterSetup { link, limits, open_invocations, public_url } = setup;
        let router = Arc::new(Self {
            lease: runtime.rules.dispatch.lease.min(LONGEST_LEASE),
            runtime,
            link,
            limits,
            public_url,
            places: Places::new(open_invocations),
            flights: Flights::default(),
        });
        router.recover().await?;
        router.runtime.tasks.spawn(router.clone().keep());
        Ok(router)
    }

    fn tenant(&self, caller: &Principal) -> Result<&Tenant, Reason> {
        self.runtime.rules.tenant(&caller.tenant)
    }
}
