//! What piles up behind a dead target is bounded, and holds up no other.

use std::collections::BTreeSet;

use futures_util::{StreamExt, stream};
use onceward_testkit::eventually;

use super::*;
use crate::harness::{Store, on_both_stores};

on_both_stores!(
    a_black_hole_holds_up_no_other_connection,
    a_dead_target_holds_up_no_other_on_its_connection,
    what_waits_in_the_store_is_bounded_too
);

const WORKERS: usize = 128;

async fn a_black_hole_holds_up_no_other_connection(store: Store) {
    let (dead, live) = (Bank::open("dead"), Bank::open("live"));
    let mut nodes = vec![live.enroll(dead.enroll(Config::new(store).await)).start().await];
    if store == Store::Postgres {
        nodes.push(nodes[0].config.clone().start().await);
    }
    let agent = nodes[0].caller("deployer");
    dead.network.always(is_post, Fault::Answer(Answer::status(500)));
    let hole = dead.network.always(Exchange::is_get, Fault::HoldRequest);

    // Each becomes UNKNOWN and stays due: enough to fill the workers, and a page of the agenda.
    let workers = WORKERS * nodes.len();
    let backlog = workers + 280;
    let proposals = stream::iter(0..backlog).map(|account| agent.propose(dead.pay(account)));
    proposals.buffer_unordered(32).count().await;
    eventually("every worker hangs", async || (hole.hits() >= workers).then_some(())).await;

    // Both the send after an approval and the reconciliation come from the agenda.
    live.network.once(is_post, Fault::DropReply);
    let operation = agent.propose(live.proposal("pay", "a", REVIEWED)).await;
    agent.wait_for(&nodes[0].caller("reviewer").approve(&operation).await, COMMITTED).await;
    assert_eq!((live.payments(), hole.hits()), (1, workers));

    // The backlog moves on when the target answers.
    hole.release().await;
    let looked_up = || {
        let lookups = dead.books.exchanges().into_iter().map(|lookup| lookup.path);
        BTreeSet::from_iter(lookups).len()
    };
    eventually("each is looked up", async || (looked_up() == backlog).then_some(())).await;
}

async fn a_dead_target_holds_up_no_other_on_its_connection(store: Store) {
    let (bank, room) = (Bank::open("bank"), WORKERS + 12);
    let limits = json!({ "targetBacklog": room, "connectionBacklog": room + 4 });
    let mut node = bank.enroll(Config::new(store).await).set(&["limits"], limits).start().await;
    let hole = bank.network.always(|exchange| exchange.path.ends_with("/dead"), Fault::HoldRequest);
    let (agent, edit) = (node.caller("deployer"), |account| bank.proposal("edit", account, 1));
    stream::iter(0..room).map(|_| agent.propose(edit("dead"))).buffer_unordered(room).count().await;

    // The new process holds no place for them, and finds them all due.
    node.kill().await;
    let before = hole.hits();
    node.start().await;
    eventually("it tries the target", async || (hole.hits() > before).then_some(())).await;
    assert_turned_away(&agent.post("/v1/operations", &edit("dead")).await, 503, "BACKLOG_FULL");

    // Each of these needs a worker: one for its turn behind another, and one after its approval.
    let held = bank.network.once(is_post, Fault::HoldReply);
    let (first, queued) = (agent.propose(edit("live")).await, agent.propose(edit("live")).await);
    held.release().await;
    let reviewed = agent.propose(bank.proposal("edit", "other", REVIEWED)).await;
    node.caller("reviewer").approve(&reviewed).await;
    for operation in [first, queued, reviewed] {
        agent.wait_for(&operation, COMMITTED).await;
    }
    assert_eq!(bank.payments(), 3);
}

#[tokio::test]
async fn a_full_queue_turns_away_only_those_who_filled_it() {
    let (slow, live) = (Bank::open("slow"), Bank::open("live"));
    let config = live.enroll(slow.enroll(Config::new(Store::Sqlite).await));
    let limits = json!({ "targetBacklog": 2, "connectionBacklog": 3 });
    let node = config.set(&["limits"], limits).start().await;
    let (agent, held) = (node.caller("deployer"), slow.network.always(is_post, Fault::HoldRequest));

    let (first, refused) = (slow.pay("a"), slow.pay("a"));
    let mut taken = vec![agent.propose(first.clone()).await, agent.propose(slow.pay("a")).await];
    assert_turned_away(&agent.post("/v1/operations", &refused).await, 503, "BACKLOG_FULL");
    taken.push(agent.propose(slow.pay("b")).await);
    assert_turned_away(&agent.post("/v1/operations", &slow.pay("c")).await, 503, "BACKLOG_FULL");
    let call = call_tool(&agent, "slow_pay", json!({ "account": "c" })).await;
    assert_turned_away(&call, 503, "BACKLOG_FULL");
    assert_eq!(agent.get("/v1/operations").await.body["items"].as_array().unwrap().len(), 3);

    agent.post("/v1/operations", &first).await.expect(200);
    agent.wait_for(&agent.propose(live.pay("a")).await, COMMITTED).await;
    taken.push(node.caller("helper").propose(slow.pay("a")).await);

    held.release().await;
    for operation in &taken {
        node.caller("ops").wait_for(operation, COMMITTED).await;
    }
    agent.wait_for(&agent.propose(refused).await, COMMITTED).await;
    assert_eq!(slow.payments(), 5);
}

async fn what_waits_in_the_store_is_bounded_too(store: Store) {
    let bank = Bank::open("bank");
    let config = bank.enroll(Config::new(store).await);
    let mut node = config.start().await;
    bank.network.stop_listening().await;
    let (agent, edit) = (node.caller("deployer"), |account| bank.proposal("edit", account, 1));
    let mut waiting = Vec::new();
    for account in ["a", "b", "c"] {
        waiting.push(agent.propose(edit(account)).await);
    }

    // This process has taken in none of them.
    node.restart_with(|config| config.set(&["limits", "connectionBacklog"], json!(3))).await;
    assert_turned_away(&agent.post("/v1/operations", &edit("d")).await, 503, "BACKLOG_FULL");
    waiting.push(node.caller("helper").propose(edit("d")).await);

    bank.network.resume_listening();
    for operation in &waiting {
        node.caller("ops").wait_for(operation, COMMITTED).await;
    }
    assert_eq!(bank.payments(), 4);
}
