//! The ways out of a run. The binary builds them once; each call brings its own boundary.

use std::sync::Arc;

use onceward_sandbox::http::Http;
use onceward_sandbox::mcp::Servers;
use onceward_sandbox::model::Models;
use onceward_sandbox::process::Launcher;

use super::Governor;
use crate::worker::Worker;

#[derive(Clone)]
pub struct Services {
    pub worker: Worker,
    pub launcher: Launcher,
    pub http: Http,
    pub models: Models,
    pub mcp: Servers,
    /// Or why there is none.
    pub governor: Result<Arc<dyn Governor>, String>,
}
