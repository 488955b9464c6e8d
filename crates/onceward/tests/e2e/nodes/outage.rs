//! A database that goes away, and a node that freezes while it holds locks.

use std::{sync::Arc, time::Duration};

use futures_util::future::join_all;
use onceward_testkit::{Postgres, eventually};
use tokio::{
    io::{AsyncReadExt, copy_bidirectional},
    net::{TcpListener, TcpStream},
    sync::Notify,
    time::timeout,
};

use super::*;
use crate::harness::{Node, Store};

/// Fills the node's pool, and fails if any request does.
async fn ask_many_at_once(node: &Node) {
    let admin = node.caller("ops");
    for reply in join_all((0..64).map(|_| admin.get("/v1/operations"))).await {
        reply.expect(200);
    }
}

#[tokio::test]
async fn nodes_ride_out_a_restart_of_the_database() {
    let (bank, mut postgres) = (Bank::open("bank"), Postgres::start().await);
    let config = bank.enroll(Config::new(Store::Postgres).await);
    let config = config.secret(&["store"], postgres.database().await.url());
    let (node, leaving) = tokio::join!(config.clone().start(), config.clone().start());
    let (agent, held) = (node.caller("deployer"), bank.network.always(is_post, Fault::HoldReply));
    ask_many_at_once(&node).await;
    let sent = [
        agent.propose(bank.pay("a")).await,
        leaving.caller("deployer").propose(bank.pay("b")).await,
    ];
    eventually("both have arrived", async || (bank.payments() == 2).then_some(())).await;

    postgres.stop().await;
    let refused = bank.pay("c");
    assert_turned_away(&agent.post("/v1/operations", &refused).await, 503, "STORE_UNAVAILABLE");
    assert_turned_away(&agent.get("/readyz").await, 503, "STORE_UNAVAILABLE");
    agent.get("/healthz").await.expect(200);

    leaving.process().signal("TERM").await;
    held.release().await;
    for process in [node.process(), leaving.process()] {
        let has_tried = async || process.log().contains("cannot record a reply");
        process.wait_until("the reply has met the outage", has_tried).await;
    }

    let mut latecomer = Node::new(config);
    assert_eq!(latecomer.spawn().exited().await.code(), Some(1));
    let said = latecomer.log();
    assert!(said.contains("cannot connect to PostgreSQL at 127.0.0.1:"), "{said}");
    assert!(said.contains("refused") && !said.contains(postgres.password()), "{said}");

    postgres.resume().await;
    ask_many_at_once(&node).await;
    assert_eq!(leaving.process().exited().await.code(), Some(0));
    for operation in sent.iter().chain([&agent.propose(refused).await]) {
        agent.wait_for(operation, COMMITTED).await;
    }
    assert_eq!((bank.payments(), bank.network.count(Exchange::is_get)), (3, 0));
}

/// On `reboot` it forgets its connections as a rebooted host does: each is reset when next used, or
/// at the node's keepalive probe, which is all that ends a query that was under way.
async fn relay(listener: TcpListener, upstream: String, reboot: Arc<Notify>) {
    const KEEPALIVE: Duration = Duration::from_secs(5);
    while let Ok((mut near, _)) = listener.accept().await {
        let (mut far, reboot) = (TcpStream::connect(&upstream).await.unwrap(), reboot.clone());
        tokio::spawn(async move {
            tokio::select! {
                _ = copy_bidirectional(&mut near, &mut far) => {}
                () = reboot.notified() => drop(timeout(KEEPALIVE, near.read_u8()).await),
            }
        });
    }
}

#[tokio::test]
async fn connections_that_died_without_a_word_fail_no_request() {
    let config = Config::new(Store::Postgres).await;
    let url = database(&config).url().to_owned();
    let upstream = url.split(['@', '/']).nth(3).unwrap();
    let (listener, reboot) =
        (TcpListener::bind("127.0.0.1:0").await.unwrap(), Arc::<Notify>::default());
    let relayed = url.replace(upstream, &listener.local_addr().unwrap().to_string());
    tokio::spawn(relay(listener, upstream.into(), reboot.clone()));
    let node = config.secret(&["store"], &relayed).start().await;

    ask_many_at_once(&node).await;
    reboot.notify_waiters();
    ask_many_at_once(&node).await;
}

#[tokio::test]
async fn a_frozen_node_with_a_queue_of_transactions_does_not_block_the_configuration_lock() {
    let bank = Bank::open("bank");
    let frozen = bank.enroll(Config::new(Store::Postgres).await).start().await;
    let (admin, database) = (frozen.caller("ops"), database(&frozen.config));
    let scope = json!({ "connection": "bank", "account": "*" });
    let grant = admin
        .grant(json!({ "holder": "helper", "operations": ["bank.pay"], "target": scope }))
        .await;
    let sessions_wait = async |event: &str, count: usize| {
        let select = format!(
            "SELECT count(*) >= {count} FROM pg_stat_activity
             WHERE datname = current_database() AND wait_event_type = '{event}'"
        );
        eventually("sessions wait", async || (database.sql(&select).await == "t").then_some(()))
            .await;
    };

    // Each of the node's transactions has the configuration lock, and waits for the grant's.
    database.sql("CREATE TABLE go ()").await;
    let block = database.sql(
        "DO $$ BEGIN PERFORM FROM grants FOR UPDATE;
         WHILE NOT EXISTS (SELECT FROM go) LOOP PERFORM pg_sleep(0.02); END LOOP; END $$",
    );
    let freeze = async {
        sessions_wait("Timeout", 1).await;
        for _ in 0..8 {
            tokio::spawn(admin.request("POST", &format!("/v1/grants/{grant}/revoke")).send());
        }
        sessions_wait("Lock", 8).await;
        frozen.process().signal("STOP").await;
        database.sql("INSERT INTO go DEFAULT VALUES").await;
    };
    tokio::join!(block, freeze);

    // Starting takes that lock exclusively, and has one transaction's patience to get it.
    let other = frozen.config.clone().start().await;
    other.caller("ops").post(&format!("/v1/grants/{grant}/revoke"), &json!({})).await.expect(200);

    frozen.process().signal("CONT").await;
    let agent = frozen.caller("deployer");
    agent.wait_for(&agent.propose(bank.pay("a")).await, COMMITTED).await;
}
