//! Every page, and the operator's controls.

use onceward_testkit::{Exchange, Fault, GitRemote};
use serde_json::json;

use super::{Bank, Browser};
use crate::harness::{Config, Store};

#[tokio::test]
async fn every_page_draws_empty_and_full_and_fits_a_phone() {
    Bank::open().await.play("pages.mts", "tour").await;
}

#[tokio::test]
async fn each_control_takes_effect() {
    let bank = Bank::open().await;
    bank.play("pages.mts", "controls").await;
    // All but the last are from the seed. Nothing was paid under what had been stopped, or sent again.
    assert_eq!(
        bank.paid(),
        ["payroll 3", "wire 1", "outage 9", "refunds 4", "hosting 2", "thawed 1"]
    );
}

#[tokio::test]
async fn a_fence_from_the_unknown_queue_settles_a_lost_push() {
    let remote = GitRemote::start().await;
    remote.commit("main", "values.yaml", "tag: v1\n").await;
    let (proxy, before) = (remote.proxy(), remote.head("main").await);
    let set = "git.file.set_value.v1";
    let target =
        json!({ "connection": "repo", "branch": "main", "path": "values.yaml", "pointer": "/tag" });
    let shop = json!({ "operations": [set], "target": target, "approvals": 0, "appendOnly": true });
    let config = (Config::new(Store::Sqlite).await)
        .connection("repo", json!({ "type": "git", "url": proxy.url() }))
        .enrollment("shop", shop)
        .standing_grant("deployer", json!({ "enrollment": "shop" }));
    let node = config.start().await;
    let (agent, held) =
        (node.caller("deployer"), proxy.once(Exchange::is_push, Fault::HoldRequest));
    let proposal = json!({ "operation": set, "target": target, "input": { "value": "v2" } });
    let operation = agent.propose(proposal).await;
    held.arrived().await;
    held.discard().await;
    agent.wait_for(&operation, "UNKNOWN").await;

    let job = json!({ "url": node.url(), "tokens": node.config.tokens });
    Browser::start("pages.mts", "fence", job).finish().await;

    let fenced = agent.read(&operation).await;
    // A reading of the branch may come upon the fence's commit before the fence is settled.
    let code = fenced.assert_state("RESOLVED rejected")["reason"]["code"].as_str().unwrap();
    assert!(["FENCED", "TARGET_CONFLICT"].contains(&code), "{fenced}");
    assert_eq!(remote.log(&format!("{before}..main")).await.len(), 1);
    assert_eq!(remote.read("main", "values.yaml").await, b"tag: v1\n");
}
