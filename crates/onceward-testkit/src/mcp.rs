//! Command lines for the official MCP programs. Each starts with an absolute path, and needs
//! nothing from the environment.

use std::{os::unix::fs::symlink, path::Path};

use crate::{Scratch, process::tool, unique};

/// `@modelcontextprotocol/server-filesystem` over stdio, allowed into `folder`.
pub fn filesystem_server(folder: &Path) -> Vec<String> {
    vec![node(), text(&tool("npm/node_modules/.bin/mcp-server-filesystem")), text(folder)]
}

/// `mcp-server-git` over stdio, on `repository`. It finds `git` on the `PATH`.
pub fn git_server(repository: &Path) -> Vec<String> {
    vec![text(&tool("venv/bin/mcp-server-git")), "--repository".into(), text(repository)]
}

/// `@modelcontextprotocol/conformance`.
pub fn conformance_suite() -> Vec<String> {
    vec![node(), text(&tool("npm/node_modules/.bin/conformance"))]
}

/// Runs Python `source`, which may import `mcp` and `a2a`.
pub fn python(folder: &Scratch, source: &str) -> Vec<String> {
    let script = folder.write(&format!("{}/main.py", unique("python")), source);
    // The interpreter is a link, and finds its packages only if that is not followed.
    vec![text(&tool("venv/bin").join("python")), text(&script)]
}

/// Runs TypeScript `source`, which may import what `scripts/node/package.json` lists.
pub fn typescript(folder: &Scratch, source: &str) -> Vec<String> {
    let script = folder.write(&format!("{}/main.mts", unique("typescript")), source);
    symlink(tool("npm/node_modules"), script.with_file_name("node_modules"))
        .expect("the scratch folder is writable");
    vec![node(), text(&script)]
}

fn node() -> String {
    text(&tool("node/bin/node"))
}

fn text(path: &Path) -> String {
    path.to_str().expect("test paths are UTF-8").to_owned()
}
