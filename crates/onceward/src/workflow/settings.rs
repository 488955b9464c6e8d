//! What the operator sets up outside a workflow: model providers and MCP servers.

use std::{env, fs, io::ErrorKind, path::Path};

use onceward_sandbox::{files::STATE_DIRECTORY, mcp::Servers, model::Models};

pub(super) fn models() -> Models {
    Models::from_environment(|name| env::var(name).ok())
}

/// From `file`, or else from `.nika/mcp.json` if there is one.
pub(super) fn mcp_servers(file: Option<&Path>) -> Result<Servers, String> {
    let default = Path::new(STATE_DIRECTORY).join("mcp.json");
    let path = file.unwrap_or(&default);
    let servers = match fs::read_to_string(path) {
        Ok(text) => Servers::parse(&text, |name| env::var(name).ok()),
        Err(error) if file.is_none() && error.kind() == ErrorKind::NotFound => {
            Ok(Servers::default())
        }
        Err(error) => Err(error.to_string()),
    };
    servers.map_err(|why| format!("cannot read MCP servers from {}: {why}", path.display()))
}
