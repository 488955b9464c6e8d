//! The store's contract, one promise at a time.

use std::time::Duration;

use futures_util::future::join_all;
use onceward_core::{
    GrantKey, Reads, Span, Uuid, Writes, api::OperationFilter, grant::Charge, operation::Lifecycle,
};
use onceward_runtime::Decision;
use serde_json::json;
use tokio::{sync::oneshot, task::block_in_place, time::timeout};

use super::lab::{Lab, caller};

on_both_stores!(
    a_failed_write_takes_its_batch_with_it_and_no_other,
    a_decision_that_panics_fails_alone,
    queued_decisions_each_see_what_the_last_wrote,
    a_window_forgets_old_charges_and_a_longer_one_recalls_them,
    lists_are_filtered_and_paged,
    nodes_that_start_together_share_one_standing_grant,
);

async fn a_failed_write_takes_its_batch_with_it_and_no_other(lab: Lab) {
    let id = lab.node(0).await.grant(None, json!({})).await;
    let stored = lab.store.events(vec![id]).await.unwrap();
    let count_up = (0..20).map(|n| {
        // Every other one also tries to write an event a second time.
        let events = if n % 2 == 0 { stored.clone() } else { Vec::new() };
        lab.store.transact(
            Reads::grants(vec![id]),
            Box::new(|mut snapshot| {
                snapshot.grants[0].usage.commits += 1;
                Writes { grants: snapshot.grants, events, ..Writes::default() }
            }),
        )
    });
    let confirmed = Vec::from_iter(join_all(count_up).await.iter().map(Result::is_ok));
    assert_eq!(confirmed, [false, true].repeat(10));
    assert_eq!(lab.store.read(Reads::grants(vec![id])).await.unwrap().grants[0].usage.commits, 10);
}

fn count_up() -> Decision {
    Box::new(|mut snapshot| {
        snapshot.grants[0].usage.commits += 1;
        Writes { grants: snapshot.grants, ..Writes::default() }
    })
}

async fn a_decision_that_panics_fails_alone(lab: Lab) {
    let node = lab.node(1).await;
    let grant = node.grant(None, json!({})).await;
    let operations = join_all(["a", "b", "c"].map(|dial| node.set(grant, dial, 1))).await;
    let decisions = [count_up(), Box::new(|_| panic!("a bug")), count_up()];
    let all =
        operations.iter().zip(decisions).map(|(it, decide)| lab.store.transact(it.reads(), decide));
    assert_eq!(Vec::from_iter(join_all(all).await.iter().map(Result::is_ok)), [true, false, true]);
    assert_eq!(lab.store.read(operations[0].reads()).await.unwrap().grants[0].usage.commits, 2);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn postgres_decides_nothing_for_a_caller_who_gave_up_behind_a_lock() {
    let lab = Lab::postgres().await;
    let node = lab.node(1).await;
    let reads = node.set(node.grant(None, json!({})).await, "a", 1).await.reads();
    let ((locked, is_locked), (release, released)) = (oneshot::channel(), oneshot::channel());
    let hold = Box::new(|_| {
        locked.send(()).unwrap();
        block_in_place(|| released.blocking_recv()).unwrap();
        Writes::default()
    });
    let give_up = async {
        is_locked.await.unwrap();
        let waiting = lab.store.transact(reads.clone(), count_up());
        assert!(timeout(Duration::from_millis(200), waiting).await.is_err());
        release.send(()).unwrap();
    };
    tokio::join!(lab.second_store.transact(reads.clone(), hold), give_up).0.unwrap();
    let next = lab.store.transact(reads, count_up()).await.unwrap();
    assert_eq!(next.grants[0].usage.commits, 1);
}

async fn queued_decisions_each_see_what_the_last_wrote(lab: Lab) {
    let node = lab.node(1).await;
    let grant = node.grant(None, json!({})).await;
    let operations = join_all(["a", "b", "c"].map(|dial| node.set(grant, dial, 1))).await;
    let count_up = (0..60).map(|n| {
        let store = if n % 2 == 0 { &lab.store } else { &lab.second_store };
        let decide = |mut snapshot: onceward_core::Snapshot| {
            snapshot.grants[0].usage.commits += 1;
            snapshot.operation.as_mut().unwrap().version += 1;
            Writes { grants: snapshot.grants, operation: snapshot.operation, ..Writes::default() }
        };
        store.transact(operations[n % 3].reads(), Box::new(decide))
    });
    assert!(join_all(count_up).await.iter().all(Result::is_ok));
    for operation in &operations {
        let stored = lab.store.read(operation.reads()).await.unwrap();
        assert_eq!((stored.operation.unwrap().version, stored.grants[0].usage.commits), (21, 60));
    }
}

async fn a_window_forgets_old_charges_and_a_longer_one_recalls_them(lab: Lab) {
    let id = lab.node(0).await.grant(None, json!({})).await;
    let backdate = Box::new(move |mut snapshot: onceward_core::Snapshot| {
        let charged = [1, 3, 5].map(|hours| {
            let (at, spend) = (snapshot.now - Span::hours(hours), [("turns".into(), 2)].into());
            Charge { grant: id, operation: Uuid::now_v7(), at, spend, is_fee: false }
        });
        snapshot.grants[0].usage.commits = 3;
        snapshot.grants[0].usage.spend = [("turns".into(), 6)].into();
        Writes { grants: snapshot.grants, charged: charged.into(), ..Writes::default() }
    });
    lab.store.transact(Reads::grants(vec![id]), backdate).await.unwrap();

    for (hours, commits) in [(Some(4), 2), (Some(2), 1), (Some(4), 2), (None, 3)] {
        let resize = Box::new(move |mut snapshot: onceward_core::Snapshot| {
            snapshot.grants[0].terms.limits.per = hours.map(Span::hours);
            Writes { grants: snapshot.grants, ..Writes::default() }
        });
        lab.store.transact(Reads::grants(vec![id]), resize).await.unwrap();
        let usage = lab.store.read(Reads::grants(vec![id])).await.unwrap().grants.remove(0).usage;
        assert_eq!((usage.commits, usage.spend["turns"]), (commits, commits * 2));
    }
}

async fn lists_are_filtered_and_paged(lab: Lab) {
    let node = lab.node(0).await;
    let (grant, revoked) = (node.grant(None, json!({})).await, node.grant(None, json!({})).await);
    node.0.revoke_grant(&caller("ops"), revoked).await.unwrap();
    for to in [1, -1, 2, -2, -3] {
        node.set(grant, "it's a \"dial\"; --", to).await;
    }

    let mut filter =
        OperationFilter { lifecycle: Some(Lifecycle::Denied), limit: Some(2), ..<_>::default() };
    for (expected, is_last) in [(json!([-3, -2]), false), (json!([-1]), true)] {
        let page = node.0.operations(&caller("agent"), filter.clone()).await.unwrap();
        let values = page.items.iter().map(|view| view.operation.input["to"].clone());
        assert_eq!((values.collect(), page.next_cursor.is_none()), (expected, is_last));
        filter.cursor = page.next_cursor.map(|cursor| cursor.parse().unwrap());
    }

    for (tenant, expected) in [("acme", vec![grant]), ("other", vec![])] {
        let grants = GrantKey::HeldBy { tenant: tenant.into(), holder: "agent".into() };
        let held = lab.store.read(Reads { grants, ..Reads::default() }).await.unwrap().grants;
        assert_eq!(Vec::from_iter(held.iter().map(|grant| grant.id)), expected);
    }
}

async fn nodes_that_start_together_share_one_standing_grant(lab: Lab) {
    join_all((0..4).map(|_| lab.node(0))).await;
    let standing = lab.store.read(Reads { grants: GrantKey::Standing, ..Reads::default() }).await;
    let heads = Vec::from_iter(standing.unwrap().grants.iter().map(|grant| grant.head.sequence));
    assert_eq!(heads, [1]);
}
