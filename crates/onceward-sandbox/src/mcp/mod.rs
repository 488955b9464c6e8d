//! The MCP sink. The operator says what each server is; the permits say which of its tools may be
//! called, and bound a server that runs as a child process.

mod config;
mod program;
mod session;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::future::join_all;
use parking_lot::Mutex;
use serde_json::{Map, Value};

use self::config::{Location, Server};
use self::session::Session;
use crate::process::Launcher;
use crate::{Boundary, Permits, SinkError, Witness};

/// The servers of one run. Cheap to clone; the default has none.
///
/// A server is started or connected to on first use, and shared by the tasks that follow.
#[derive(Clone, Default)]
pub struct Servers {
    known: Arc<BTreeMap<String, Result<Server, String>>>,
    slots: Arc<Mutex<Vec<Arc<Slot>>>>,
}

/// A program is shared only among callers with the same permits.
struct Slot {
    server: String,
    blocks: Vec<Permits>,
    session: tokio::sync::Mutex<Option<Arc<Session>>>,
}

/// On whose behalf a server is used.
#[derive(Clone)]
pub struct Caller<'a> {
    pub boundary: &'a Boundary,
    pub witness: Arc<dyn Witness>,
    pub launcher: Launcher,
}

#[derive(Clone, Debug)]
pub struct Tool {
    pub name: String,
    pub description: String,
    pub schema: Value,
}

#[derive(Debug, thiserror::Error)]
pub enum McpError {
    #[error(transparent)]
    Sink(#[from] SinkError),
    #[error("the server is not set up: {0}")]
    Setup(String),
    /// No tool was called.
    #[error("the server cannot be reached: {0}")]
    Unreachable(String),
    #[error("the server has no such tool")]
    UnknownTool,
    /// The server said so.
    #[error("the tool failed: {0}")]
    Failed(String),
    #[error("the call may or may not have been carried out: {0}")]
    Lost(String),
}

impl Servers {
    /// Reads a configuration file's text. `variable` fills in each `${NAME}`.
    pub fn parse(text: &str, variable: impl Fn(&str) -> Option<String>) -> Result<Self, String> {
        Ok(Self { known: Arc::new(config::parse(text, &variable)?), slots: Arc::default() })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.known.keys().map(String::as_str)
    }

    /// Whether `server` is set up, and if so whether it is a child process. Starts nothing.
    pub fn is_program(&self, server: &str) -> Result<bool, McpError> {
        Ok(matches!(self.find(server)?.location, Location::Program(_)))
    }

    /// Every tool that `server` has, permitted or not.
    pub async fn tools(&self, caller: &Caller<'_>, server: &str) -> Result<Vec<Tool>, McpError> {
        let tools = async { self.session(caller, server).await?.list().await };
        tools.await.map_err(|error| self.masked(server, error))
    }

    /// Calls a tool, once. Gives its structured content if it has any, else its text, else its
    /// content blocks. The caller puts the verdict on the tool's id on record.
    pub async fn call(
        &self,
        caller: &Caller<'_>,
        server: &str,
        tool: &str,
        arguments: Map<String, Value>,
    ) -> Result<Value, McpError> {
        let verdict = caller.boundary.judge_tool(&format!("mcp:{server}/{tool}"));
        if !verdict.is_allowed() {
            verdict.enforce(&*caller.witness)?;
        }
        let result = async { self.session(caller, server).await?.call(tool, arguments).await };
        result.await.map_err(|error| self.masked(server, error))
    }

    /// Ends every session, and gives each program a moment to leave by itself.
    pub async fn close(&self) {
        let slots = std::mem::take(&mut *self.slots.lock());
        join_all(slots.iter().map(|slot| async {
            if let Some(session) = slot.session.lock().await.take() {
                session.close().await;
            }
        }))
        .await;
    }

    fn find(&self, server: &str) -> Result<&Server, McpError> {
        let absent =
            "add it to `mcpServers` in .nika/mcp.json, or in the file given to --mcp-config";
        let found = self.known.get(server).ok_or_else(|| McpError::Setup(absent.into()))?;
        found.as_ref().map_err(|why| McpError::Setup(why.clone()))
    }

    async fn session(&self, caller: &Caller<'_>, name: &str) -> Result<Arc<Session>, McpError> {
        let location = &self.find(name)?.location;
        let slot = self.slot(name, caller.boundary);
        let mut held = slot.session.lock().await;
        let session = match held.take().filter(|session| session.is_sound()) {
            Some(session) => session,
            None => Arc::new(Session::open(location, caller).await?),
        };
        session.serve(caller);
        Ok(Arc::clone(held.insert(session)))
    }

    fn slot(&self, server: &str, boundary: &Boundary) -> Arc<Slot> {
        let mut slots = self.slots.lock();
        let fits = |slot: &&Arc<Slot>| slot.server == server && boundary.blocks().eq(&slot.blocks);
        slots.iter().find(fits).cloned().unwrap_or_else(|| {
            let (server, blocks) = (server.to_owned(), boundary.blocks().cloned().collect());
            let slot = Arc::new(Slot { server, blocks, session: None.into() });
            slots.push(Arc::clone(&slot));
            slot
        })
    }

    fn masked(&self, server: &str, error: McpError) -> McpError {
        let Ok(server) = self.find(server) else { return error };
        match error {
            McpError::Unreachable(text) => McpError::Unreachable(server.mask(text)),
            McpError::Failed(text) => McpError::Failed(server.mask(text)),
            McpError::Lost(text) => McpError::Lost(server.mask(text)),
            other => other,
        }
    }
}
