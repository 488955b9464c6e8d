//! One identity sends too much, and the others carry on.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use futures_util::{StreamExt, future::join_all, stream::FuturesUnordered};
use onceward_testkit::eventually;
use tokio::{io::AsyncReadExt, net::TcpStream};

use super::*;
use crate::harness::{Node, Operation, Store, on_both_stores, run};

on_both_stores!(a_freeze_gets_through_a_flood);

async fn limited(bank: &Bank, limits: Value) -> Node {
    bank.enroll(Config::new(Store::Sqlite).await).set(&["limits"], limits).start().await
}

#[tokio::test]
async fn a_request_over_the_rate_stores_nothing_and_spares_other_identities() {
    let bank = Bank::open("bank");
    let node = limited(&bank, json!({ "requestsPerSecond": 2 })).await;
    let agent = node.caller("deployer");
    let (mut taken, mut by_http, mut by_mcp) = (0, 0, 0);
    for account in (0..100).map(|index| format!("a{index}")) {
        let (proposal, call) = (bank.pay(&account), json!({ "account": account, "amount": 2 }));
        let (http, mcp) = tokio::join!(
            agent.post("/v1/operations", &proposal),
            call_tool(&agent, "bank_pay", call)
        );
        for (reply, refused) in [(http, &mut by_http), (mcp, &mut by_mcp)] {
            if reply.status < 300 {
                taken += 1;
            } else {
                assert_turned_away(&reply, 429, "RATE_LIMITED");
                *refused += 1;
            }
        }
    }
    assert!(taken >= 2 && by_http > 0 && by_mcp > 0, "{taken} {by_http} {by_mcp}");
    let stored = node.caller("ops").get("/v1/operations?limit=200").await.expect(200);
    assert_eq!(stored["items"].as_array().unwrap().len(), taken);
}

#[tokio::test]
async fn held_waits_are_bounded_and_an_admin_still_revokes() {
    let bank = Bank::open("bank");
    let node = limited(&bank, json!({ "openRequests": 8, "idleConnections": 32 })).await;
    let (agent, admin) = (node.caller("deployer"), node.caller("ops"));
    let scope = json!({ "connection": "bank", "account": "*" });
    let grant = admin
        .grant(json!({ "holder": "helper", "operations": ["bank.pay"], "target": scope }))
        .await;
    let held = bank.network.once(is_post, Fault::HoldReply);
    let operation = agent.propose(bank.pay("a")).await;
    held.arrived().await;

    let mut waits = FuturesUnordered::from_iter((0..20).map(|_| hold(&agent, &operation.path(""))));
    for _ in 0..12 {
        assert_turned_away(&waits.next().await.unwrap(), 429, "TOO_MANY_REQUESTS");
    }
    assert_turned_away(&call_tool(&agent, "bank_pay", json!({})).await, 429, "TOO_MANY_REQUESTS");

    // Connections that say nothing push out each other, and none with a request open.
    let mut silent = Vec::new();
    for _ in 0..100 {
        silent.push(TcpStream::connect(node.url().trim_start_matches("http://")).await.unwrap());
    }
    for socket in &mut silent[..68] {
        assert_eq!(socket.read(&mut [0]).await.unwrap(), 0);
    }
    assert!(silent[99].try_read(&mut [0]).is_err(), "they were closed by a timeout");
    admin.post(&format!("/v1/grants/{grant}/revoke"), &json!({})).await.expect(200);

    held.release().await;
    for reply in waits.collect::<Vec<_>>().await {
        Operation::from(reply.expect(200)).assert_state(COMMITTED);
    }
    agent.read(&operation).await;
}

async fn a_freeze_gets_through_a_flood(store: Store) {
    let bank = Bank::open("bank");
    let config = bank.enroll(Config::new(store).await);
    let node = config.set(&["limits", "openRequests"], json!(64)).start().await;
    let (agent, admin) = (node.caller("deployer"), node.caller("ops"));

    // Each sender keeps a request open until it meets the freeze, and they outnumber the places.
    let turned_away = AtomicBool::new(false);
    let flood = join_all((0..96).map(async |_| {
        loop {
            let reply = agent.post("/v1/operations", &bank.pay(secret())).await;
            match reply.body["reason"]["code"].as_str() {
                Some("FROZEN") => break,
                _ if reply.status == 429 => turned_away.store(true, Relaxed),
                _ => _ = reply.expect(202),
            }
        }
    }));
    let freeze = async {
        let is_flooded = || turned_away.load(Relaxed) && bank.payments() > 0;
        eventually("the node is full", async || is_flooded().then_some(())).await;
        let command = ["freeze", "--agent", "deployer", "--reason", "flood", "--json"];
        let frozen = admin.cli(&command).await.expect(0).json();
        (bank.payments(), frozen["inFlight"].as_array().unwrap().len())
    };
    let (_, (paid, in_flight)) = tokio::join!(flood, freeze);
    assert!(bank.payments() <= paid + in_flight, "{} > {paid} + {in_flight}", bank.payments());
}

#[tokio::test]
async fn the_command_line_waits_as_it_is_told_and_keeps_its_key() {
    let bank = Bank::open("bank");
    let node = limited(&bank, json!({ "requestsPerSecond": 1 })).await;
    let gateway = FaultProxy::http(&node.url());
    let propose = async || {
        let line =
            "propose bank.pay --target connection=bank --target account=a --input amount:=1 --json";
        let mut command = node.caller("deployer").command(&Vec::from_iter(line.split(' ')));
        run(command.env("ONCEWARD_URL", gateway.url()), "").await
    };

    // It asks who it is first, so at this rate only a command that waits can propose.
    assert_eq!(propose().await.expect(0).json()["commit"], "committed");

    // Told to stay away for an hour, it neither comes back early nor forgets the request.
    let before = gateway.count(is_post);
    for (status, exit) in [(429, 1), (503, 5)] {
        gateway.once(is_post, Fault::Answer(Answer::status(status).header("retry-after", "3600")));
        propose().await.expect(exit);
    }
    assert_eq!(gateway.count(is_post), before + 2);
    propose().await.expect(0);
    let sent = Vec::from_iter(gateway.exchanges().into_iter().filter(is_post));
    assert!(sent[before..].iter().all(|send| send.body == sent[before].body));
    assert_eq!(bank.payments(), 2);
}
