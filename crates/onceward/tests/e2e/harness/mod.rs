//! Runs the built program on a generated configuration, and calls it as its users do.
//!
//! ```text
//! on_both_stores!(an_approved_change_commits);
//!
//! async fn an_approved_change_commits(store: Store) {
//!     let config = Config::new(store).await.connection("repo", json!({…})).enrollment("shop", json!({…}));
//!     let node = config.standing_grant("deployer", json!({ "enrollment": "shop" })).start().await;
//!
//!     let operation = node.caller("deployer").propose(json!({…})).await;
//!     node.caller("reviewer").approve(&operation).await;
//!     node.caller("deployer").settled(&operation).await.assert_state("RESOLVED committed * consumed matched");
//! }
//! ```
//!
//! | Tenant | Admin | Approvers | Agents, owned by the admin |
//! |---|---|---|---|
//! | `acme` | `ops` | `reviewer`, `second-reviewer` | `deployer`, `helper` |
//! | `globex` | `other-ops` | `other-reviewer` | `other-deployer` |
//!
//! A test that fails prints the log of each [`Node`].

mod caller;
mod config;
mod flow;
mod node;
mod operation;
mod program;
mod walkthrough;

pub(crate) use self::{
    caller::{Caller, Reply},
    config::{Config, PAY, Store, any_account},
    flow::Flow,
    node::Node,
    operation::Operation,
    program::{Output, PROGRAM, onceward, run},
    walkthrough::{Walkthrough, finished},
};

/// Makes the tests `NAME::sqlite` and `NAME::postgres` of each `async fn NAME(store: Store)`.
macro_rules! on_both_stores {
    ($($name:ident),+ $(,)?) => {$(
        mod $name {
            #[tokio::test]
            async fn sqlite() {
                super::$name($crate::harness::Store::Sqlite).await;
            }

            #[tokio::test]
            async fn postgres() {
                super::$name($crate::harness::Store::Postgres).await;
            }
        }
    )+};
}

pub(crate) use on_both_stores;
