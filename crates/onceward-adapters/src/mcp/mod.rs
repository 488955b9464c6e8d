//! Upstream MCP servers: each enrolled tool is a type of operation.
//!
//! | File | Job |
//! |---|---|
//! | `adapter` | plans a call, and holds the live tool to its pin |
//! | `tool` | a tool's definition, and the type of operation that it makes |
//! | `verdict` | what a reply proves |
//! | `server` | keeps one session alive, and knows what it lists |
//! | `session` | rmcp's client |
//! | `wire` | makes a `link` rmcp's transport |
//! | `link`, `stdio`, `web` | carry one message and its reply, once |

mod adapter;
mod link;
mod server;
mod session;
mod stdio;
mod tool;
mod verdict;
mod web;
mod wire;

pub use self::{
    adapter::{Options, connect},
    server::{Listing, Location, Server},
    stdio::Program,
    tool::{Definition, Listed, Tool},
    web::Remote,
};
