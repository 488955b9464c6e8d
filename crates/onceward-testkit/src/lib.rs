//! Real servers for tests to run against, and a proxy that puts faults in front of them.
//!
//! | Rig | Is |
//! |---|---|
//! | [`ControlPlane`] | etcd, kube-apiserver and kube-controller-manager; the test plays kubelet |
//! | [`Postgres`] | one server for the test process or a test's own, and a fresh [`Database`] for each test |
//! | [`GitRemote`] | a bare repository, served by `git http-backend` |
//! | [`mcp`] | the official MCP SDKs, reference servers and conformance suite |
//! | [`FaultProxy`] | records every request, and loses, holds or answers the chosen ones |
//! | [`DatabaseProxy`] | cuts a client off from PostgreSQL, or holds the reply to a COMMIT |
//! | [`PaymentApi`] | an HTTP target that keeps its own record of what it did |
//! | [`ScriptedServer`] | an HTTP server that answers as the test says |
//! | [`FaultyAgent`] | an A2A agent that fails in the way that its message asks for |
//! | [`SmallDisk`] | a private tmpfs to fill |
//!
//! ```text
//! let cluster = ControlPlane::shared().await;
//! let namespace = cluster.namespace().await;
//! let deployment = namespace.deployment(&DeploymentSpec::new("web", "shop/web:1")).await;
//! namespace.allow_runtime(&["web"]).await;
//!
//! let proxy = cluster.proxy();
//! proxy.once(Exchange::is_patch, Fault::DropReply);
//! run_the_product_with(cluster.kubeconfig(proxy.url())).await;
//!
//! assert_eq!(deployment.runtime_writes().len(), 1);
//! ```
//!
//! `scripts/test` installs the servers. They listen on loopback only, and no rig depends on the
//! runtime of the test that started it. Every server and temporary folder goes when its owner is
//! dropped or the test process ends, even by SIGKILL.

#![expect(
    clippy::expect_used,
    clippy::indexing_slicing,
    clippy::panic,
    reason = "a rig that cannot do its job fails the test"
)]

mod agent;
mod database_proxy;
mod disk;
mod eventually;
mod git;
mod kubernetes;
pub mod mcp;
mod payments;
mod pki;
mod port;
mod postgres;
mod process;
mod proxy;
mod scripted;
mod server;

pub use agent::{AgentRequest, FaultyAgent};
pub use database_proxy::{DatabaseProxy, HeldCommit};
pub use disk::SmallDisk;
pub use eventually::eventually;
pub use git::{Commit, GitRemote};
pub use kubernetes::{
    Admin, AuditedWrite, ControlPlane, Deployment, DeploymentSpec, Namespace, Webhook,
};
pub use payments::{Payment, PaymentApi};
pub use pki::Pki;
pub use port::Port;
pub use postgres::{Database, Postgres};
pub use process::{Daemon, Scratch, path_with_tools};
pub use proxy::{Answer, Exchange, Fault, FaultProxy, Rule};
pub use scripted::ScriptedServer;

/// 32 random hex digits, for a credential that a search of logs cannot match by chance.
pub fn secret() -> String {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).expect("the system gives random bytes");
    hex::encode(bytes)
}

/// A name that no other call in this process returns.
fn unique(prefix: &str) -> String {
    use std::sync::atomic::{AtomicU32, Ordering};

    static NEXT: AtomicU32 = AtomicU32::new(1);
    format!("{prefix}-{}", NEXT.fetch_add(1, Ordering::Relaxed))
}
