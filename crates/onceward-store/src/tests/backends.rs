//! What is particular to each database.

use futures_util::future::join_all;
use onceward_core::{
    Digest, Reads, Time, Uuid, Writes,
    operation::Lifecycle,
    policy::{PolicySnapshot, PolicySource},
};
use onceward_runtime::{OperationQuery, RecordQuery};
use onceward_testkit::{Postgres, Scratch, eventually};

use crate::{log, migrate::MIGRATIONS, open_postgres, open_sqlite, queries, snapshot};

#[test]
fn a_sqlite_file_has_one_user_under_any_name() {
    let folder = Scratch::create();
    let (path, link) = (folder.path().join("test.db"), folder.path().join("link.db"));
    let first = open_sqlite(&path).unwrap();
    std::os::unix::fs::symlink(&path, &link).unwrap();
    for name in [&path, &link] {
        let refusal = open_sqlite(name).err().unwrap().to_string();
        assert!(refusal.contains("another Onceward process"), "{refusal}");
    }
    drop(first);
    // Another test's child process holds a copy of the lock between its fork and its exec.
    assert!((0..1000).any(|_| open_sqlite(&path).is_ok()));
}

#[test]
fn a_file_that_is_no_database_is_left_alone() {
    let folder = Scratch::create();
    let text = "these are somebody's notes\n".repeat(50);
    let path = folder.write("notes.db", &text);
    assert!(open_sqlite(&path).err().unwrap().to_string().contains("not a database"));
    assert_eq!(std::fs::read_to_string(path).unwrap(), text);
}

#[tokio::test]
async fn sqlite_copies_its_log_back_before_the_writer_must() {
    let folder = Scratch::create();
    let path = folder.path().join("test.db");
    let store = open_sqlite(&path).unwrap();
    // About 2,000 pages, of the 12,000 at which the writer would do it.
    let text = "x".repeat(8 << 20);
    let policies = vec![PolicySnapshot { sources: vec![PolicySource { name: "x".into(), text }] }];
    let write = Box::new(|_| Writes { policies, ..Writes::default() });
    store.transact(Reads::default(), write).await.unwrap();
    let is_copied = async || (path.metadata().unwrap().len() > 8 << 20).then_some(());
    eventually("the database to grow", is_copied).await;
}

#[test]
fn hot_queries_use_their_index() {
    let sqlite = rusqlite::Connection::open_in_memory().unwrap();
    sqlite.execute_batch(&MIGRATIONS.concat()).unwrap();
    let name = || Some(String::new());
    let of_tenant =
        || OperationQuery { tenant: name(), before: Some(Uuid::nil()), ..<_>::default() };
    let of_actor = || OperationQuery { tenant: name(), actor: name(), ..<_>::default() };
    let operations = queries::select_operations;
    let (records, trace) = (queries::select_records, Some(Uuid::nil()));
    let listed = || RecordQuery { kind: "Task", tenant: name(), ..<_>::default() };
    let cases = [
        (operations(OperationQuery { trace, ..of_tenant() }), "operations_by_trace"),
        (records(RecordQuery { folder: name(), ..listed() }), "records_by_folder"),
        (records(RecordQuery { trace, ..listed() }), "records_by_trace"),
        (records(RecordQuery { due_by: Some(Time::default()), ..<_>::default() }), "records_due"),
        (
            records(RecordQuery { folder: name(), ready_by: Some(Time::default()), ..listed() }),
            "records_ready",
        ),
        (operations(of_tenant()), "operations_by_tenant"),
        (operations(OperationQuery { actor: name(), ..of_tenant() }), "operations_by_actor"),
        (
            operations(OperationQuery { enrollment: name(), ..of_tenant() }),
            "operations_by_enrollment",
        ),
        (
            operations(OperationQuery { idempotency_key: name(), before: None, ..of_tenant() }),
            "operations_by_key",
        ),
        (
            operations(OperationQuery { lifecycle: Some(Lifecycle::Unknown), ..of_tenant() }),
            "operations_by_lifecycle",
        ),
        (
            operations(OperationQuery { unsettled_under: Some(Uuid::nil()), ..<_>::default() }),
            "operations_unsettled",
        ),
        (
            operations(OperationQuery { fences: Some(Uuid::nil()), ..<_>::default() }),
            "operations_fencing",
        ),
        (
            operations(OperationQuery { unacknowledged_in: name(), ..<_>::default() }),
            "operations_unacknowledged",
        ),
        (snapshot::select_keyed("", "", ""), "operations_by_key"),
        (snapshot::select_held(String::new(), String::new(), "SELECT 0"), "grants_live"),
        (
            operations(OperationQuery { call: Some(Digest::of_bytes("")), ..of_actor() }),
            "operations_by_call",
        ),
        (operations(OperationQuery { wrote_on: name(), ..of_actor() }), "operations_written"),
        (queries::select_agenda(Time::default(), &[<_>::default()], 1), "operations_due"),
        (queries::select_backlog(<_>::default()), "operations_by_lifecycle"),
        (queries::select_target_backlog(Digest::of_bytes("")), "operations_waiting"),
        (log::select_unlogged("", 1), "events_unlogged"),
        (log::select_entries("", 0, 1), "events_logged"),
    ];
    for (statement, index) in cases {
        let explain = format!("EXPLAIN QUERY PLAN {}", statement.sql);
        let parameters = rusqlite::params_from_iter(&statement.parameters);
        let plan: String = sqlite.query_row(&explain, parameters, |row| row.get(3)).unwrap();
        assert!(plan.starts_with("SEARCH") && plan.contains(index), "{}: {plan}", statement.sql);
    }
}

#[test]
fn finding_the_tenants_behind_does_not_read_their_backlog() {
    let sqlite = rusqlite::Connection::open_in_memory().unwrap();
    sqlite.execute_batch(&MIGRATIONS.concat()).unwrap();
    let fill = "WITH RECURSIVE up (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM up WHERE n < 9999)
                INSERT INTO events SELECT n, 1, n % 4, iif(n % 4 = 2, n, NULL), '' FROM up";
    sqlite.execute_batch(fill).unwrap();
    let mut select = sqlite.prepare(log::SELECT_BEHIND).unwrap();
    let tenants = select.query_map([], |row| row.get::<_, String>(0)).unwrap().map(Result::unwrap);
    assert_eq!(Vec::from_iter(tenants), ["0", "1", "3"]);
    assert!(select.get_status(rusqlite::StatementStatus::VmStep) < 1000);
}

#[tokio::test]
async fn postgres_finds_a_key_by_its_index_before_it_has_statistics() {
    let database = Postgres::shared().await.database().await;
    open_postgres(database.url()).await.unwrap();
    let explain = format!("EXPLAIN (GENERIC_PLAN) {}", snapshot::select_keyed("", "", "").sql);
    for added in [0, 10, 40, 400, 3000] {
        let add = format!(
            "INSERT INTO operations
                 (id, tenant, actor, idempotency_key, lifecycle, call_digest, connection, record)
             SELECT uuidv7(), 't', 'a', gen_random_uuid(), '', '', '', repeat('x', 3000)
             FROM generate_series(1, {added})"
        );
        database.sql(&add).await;
        let plan = database.sql(&explain).await;
        assert!(plan.contains("operations_by_key"), "after {added} more: {plan}");
    }
}

#[tokio::test]
async fn nodes_migrate_once_and_refuse_a_later_schema() {
    let database = Postgres::shared().await.database().await;
    for opened in join_all((0..4).map(|_| open_postgres(database.url()))).await {
        opened.unwrap();
    }
    database.sql("INSERT INTO migrations SELECT max(version) + 1 FROM migrations").await;
    let refusal = open_postgres(database.url()).await.err().unwrap().to_string();
    assert!(refusal.contains("a later release"), "{refusal}");
}

#[tokio::test]
async fn postgres_must_be_durable_and_its_errors_keep_the_password() {
    let postgres = Postgres::shared().await;
    let (database, password) = (postgres.database().await, postgres.password());
    let url = database.url();
    let cases = [
        (format!("{url}?options=-c%20synchronous_commit%3Doff"), "synchronous_commit is off"),
        (
            "postgres://127.0.0.1:1/db?sslmode=verify-full&user=me@127.0.0.1:1".into(),
            "not of the form",
        ),
        (format!("{url}-absent"), "does not exist"),
        (format!("{url}?{password}=1"), "not of the form"),
    ];
    for (url, cause) in cases {
        let refusal = open_postgres(&url).await.err().unwrap().to_string();
        assert!(refusal.contains(cause) && !refusal.contains(password), "{refusal}");
    }
}
