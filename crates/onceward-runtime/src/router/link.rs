//! What the router needs from the network.

use a2a::{SendMessageRequest, StreamResponse};
use async_trait::async_trait;
use futures_util::stream::BoxStream;
use onceward_core::{
    Reason,
    agents::{Hosting, Invocation},
};

/// Every method obeys `router.allowNetworks`, follows no redirect and sends nothing twice. No
/// error quotes an agent, since reasons are stored.
#[async_trait]
pub trait AgentLink: Send + Sync {
    /// Refuses a URL whose host is plainly out of bounds. It looks nothing up.
    fn check_address(&self, url: &str) -> Result<(), Reason>;

    /// A card or a proof.
    async fn fetch(&self, url: &str, max_bytes: usize) -> Result<Vec<u8>, Reason>;

    /// Gives the agent's one reply, or its events if `stream`, as A2A 1.0 has them.
    async fn send(
        &self,
        hop: Hop<'_>,
        request: SendMessageRequest,
        stream: bool,
    ) -> Result<Replies, Reason>;

    async fn cancel(&self, hop: Hop<'_>, task: &str) -> Result<(), Reason>;
}

/// All that a request to an agent is built from. Nothing else of the caller's request goes on.
pub struct Hop<'a> {
    pub invocation: &'a Invocation,
    pub hosting: &'a Hosting,
    pub credential: String,
    pub public_url: Option<&'a str>,
    pub passed: &'a Passed,
}

/// The caller's headers that mean something to the agent.
#[derive(Clone, Debug, Default)]
pub struct Passed {
    pub tracestate: Option<String>,
    pub extensions: Option<String>,
}

/// It is read from the network only as fast as it is taken, and fails past the output limit.
pub type Replies = BoxStream<'static, Result<Reply, Reason>>;

pub struct Reply {
    pub event: StreamResponse,
    pub bytes: usize,
    pub values: usize,
}
