//! `onceward doctor`, on all but Kubernetes.

use std::{fs, net::TcpListener};

use onceward_testkit::{Answer, Exchange, Fault, GitRemote, PaymentApi, Port, ScriptedServer};
use serde_json::{Value, json};

use super::{assert_found, doctor, examined};
use crate::{
    harness::{Config, Node, PROGRAM, Store, onceward, run},
    upstream::{Dialect, Lab},
};

const REPO: &str = "connection acme/repo";
const BANK: &str = "connection acme/bank";
const LAB: &str = "connection acme/lab";

fn with_repository(config: Config, url: &str, password: &str, paths: Value) -> Config {
    let target =
        json!({ "connection": "repo", "branch": "main", "path": paths, "pointer": "/tag" });
    (config.connection("repo", json!({ "type": "git", "url": url, "username": "bot" })))
        .secret(&["tenants", "acme", "connections", "repo", "password"], password)
        .enrollment("shop", json!({ "operations": ["git.file.set_value.v1"], "target": target }))
}

#[tokio::test]
async fn a_repository_is_read_and_never_pushed_to() {
    let (remote, base) = (GitRemote::start().await, Config::new(Store::Sqlite).await);
    let head = remote.commit("main", "values.yaml", "tag: v1\n").await;
    remote.require_credential("bot", "right-password");
    let proxy = remote.proxy();
    let config = |password, paths| with_repository(base.clone(), proxy.url(), password, paths);

    let report = examined(&config("right-password", json!(["values.yaml", "typo.yaml"])), 0).await;
    assert_found(&report, REPO, "passed rights");
    assert_found(&report, REPO, "passed targets: shop: read 1 of 2");
    assert_found(&report, REPO, "warning targets: shop: typo.yaml on main");
    assert_found(&report, REPO, "unchecked rights: branch protection");
    let report = examined(&config("right-password", json!("typo.yaml")), 1).await;
    assert_found(&report, REPO, "failed targets: …no such file");
    let report = examined(&config("right-password", json!("*")), 0).await;
    assert_found(&report, REPO, "unchecked targets: shop");
    let report = examined(&config("wrong-password", json!("values.yaml")), 1).await;
    assert_found(&report, REPO, "failed connection: …credential is missing or refused");
    assert!(!report.to_string().contains("wrong-password"));

    // As a host answers a token that may only read.
    proxy.always(
        |request| request.query.contains("receive-pack"),
        Fault::Answer(Answer::status(403)),
    );
    let report = examined(&config("right-password", json!("values.yaml")), 1).await;
    assert_found(&report, REPO, "failed rights: a push cannot begin…403");
    assert_found(&report, REPO, "passed targets");

    assert_eq!((proxy.count(Exchange::is_push), remote.head("main").await), (0, head));
    let entries = fs::read_dir(base.folder.path()).unwrap().map(|entry| entry.unwrap().path());
    let made = entries
        .filter(|path| !path.ends_with("secrets") && path.extension() != Some("yaml".as_ref()));
    assert_eq!(made.count(), 0, "no store, key or cache is made");
}

#[tokio::test]
async fn an_api_gets_one_head_request_with_its_credential() {
    let api = PaymentApi::start();
    let proxy = api.proxy();
    let header = ["tenants", "acme", "connections", "bank", "headers", "Authorization"];
    let config = Config::new(Store::Sqlite).await.bank(&proxy).secret(&header, "Bearer the-key");

    for (status, code, expected) in [
        (404, 0, "passed connection"),
        (301, 0, "warning connection: …redirect"),
        (503, 0, "warning connection: …503"),
        (401, 1, "failed connection: …401"),
    ] {
        proxy.once(|_| true, Fault::Answer(Answer::status(status)));
        let report = examined(&config, code).await;
        assert_found(&report, BANK, expected);
        assert_found(&report, BANK, "unchecked rights");
        assert!(!report.to_string().contains("the-key"));
    }
    let is_probe =
        |it: &Exchange| it.method == "HEAD" && it.header("authorization") == Some("Bearer the-key");
    assert_eq!((proxy.count(is_probe), proxy.exchanges().len()), (4, 4));

    proxy.stop_listening().await;
    assert_found(
        &examined(&config, 1).await,
        BANK,
        "failed connection: no connection could be made",
    );
}

#[tokio::test]
async fn a_server_that_never_answers_fails_in_time_and_hides_nothing_else() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/a.git", silent.local_addr().unwrap());
    let config = Config::new(Store::Sqlite).await.set(&["dispatch"], json!({ "timeout": "500ms" }));

    let report = examined(&with_repository(config, &url, "password", json!("a.yaml")), 1).await;

    assert_found(&report, REPO, "failed connection: its test did not end within 1s");
    assert_found(&report, "store", "warning file");
}

#[tokio::test]
async fn tools_are_held_to_their_pins_and_none_is_pinned_or_called() {
    let lab = Lab::start(Dialect::NewerStdio).await;
    let mut node = Node::new(lab.config(Store::Sqlite).await);
    let (file, folder) = (node.write_config(), node.config.folder.clone());
    let pins = file.with_extension("tools.json");
    let examine = async |code| {
        let mut command = onceward(folder.path(), &["doctor", "--json", "--config"]);
        run(command.arg(&file), "").await.expect(code).json()
    };

    assert_found(&examine(0).await, LAB, "warning pin: mcp.lab.act has no pin");
    assert!(!pins.exists());

    node.start().await;
    assert_found(&examine(0).await, LAB, "passed pin: mcp.lab.act");

    let stale = fs::read_to_string(&pins).unwrap().replacen("as it is told", "nothing", 1);
    fs::write(&pins, stale).unwrap();
    let report = examine(1).await;
    assert_found(&report, LAB, "failed pin: the tool act differs from its pin");
    assert_found(&report, LAB, "passed pin: mcp.lab.look");
    assert!(lab.noted("calls").is_empty());

    let absent =
        node.config.clone().connection("lab", json!({ "type": "mcp", "command": ["./absent"] }));
    assert_found(&examined(&absent, 1).await, LAB, "failed connection");
}

#[tokio::test]
async fn beside_a_running_node_another_configuration_is_not_activated() {
    for (store, expected) in [(Store::Sqlite, "passed file"), (Store::Postgres, "passed server")] {
        let node = Config::new(store).await.start().await;

        let report = examined(&node.config.clone().with_operators(), 0).await;

        assert_found(&report, "store", expected);
        assert_found(&report, "store", "unchecked contents");
        node.caller("ops").get("/v1/me").await.expect(200);
        node.bearer("").get("/readyz").await.expect(200);
    }
}

#[tokio::test]
async fn a_store_is_not_migrated_and_a_broken_one_fails() {
    let config = Config::new(Store::Postgres).await;
    examined(&config, 0).await;
    assert!(!config.store_contents().await.contains("CREATE TABLE"));

    let closed = Port::reserve();
    let away = config.set(&["store"], json!(format!("postgres://me@{closed}/db")));
    assert_found(&examined(&away, 1).await, "store", "failed server: …cannot be reached");

    let config = Config::new(Store::Sqlite).await;
    config.folder.write("onceward.db", "these are somebody's notes");
    assert_found(&examined(&config, 1).await, "store", "failed file: …not a SQLite database");
}

#[tokio::test]
async fn an_issuer_s_keys_are_fetched() {
    let (server, issuer) = (ScriptedServer::start(), "https://ci.example.com");
    let jwt = json!({ "issuer": issuer, "audience": "onceward", "subject": "job" });
    let config = Config::new(Store::Sqlite)
        .await
        .identity("job", json!({ "kind": "agent", "owner": "ops", "jwt": jwt }));
    let keys_at = |url: String| config.clone().set(&["issuers", issuer], json!({ "jwksUrl": url }));
    let keys = json!({ "keys": [{ "kty": "OKP", "crv": "Ed25519", "x": "A".repeat(43) }] });

    let good = keys_at(server.serve("/keys", Answer::status(200).body(keys.to_string())));
    assert_found(&examined(&good, 0).await, "issuers", "passed keys: https://ci.example.com");

    let refused =
        doctor(&keys_at(server.serve("/closed", Answer::status(403))), &["--json"]).await.expect(1);
    assert_found(&refused.json(), "issuers", "failed keys: https://ci.example.com");
    assert!(refused.stderr.contains("403"), "{refused:?}");
}

#[tokio::test]
async fn the_sandbox_is_tried_and_its_absence_is_a_warning() {
    let config = Config::new(Store::Sqlite).await;
    assert_found(&examined(&config, 0).await, "sandbox", "passed files: …Landlock ABI");

    // The limit is that of a new user namespace, and binds only what starts in it.
    let without = r#"echo 0 > /proc/sys/user/max_user_namespaces && exec "$@""#;
    let mut command = tokio::process::Command::new("unshare");
    command.args(["--user", "--map-root-user", "sh", "-c", without, "sh", PROGRAM]);
    command.args(["doctor", "--json", "--config"]).arg(Node::new(config.clone()).write_config());
    let report = run(&mut command, "").await.expect(0).json();
    assert_found(&report, "sandbox", "warning confinement: no sandbox is available");
}

#[tokio::test]
async fn a_mistake_in_the_configuration_exits_with_2() {
    let config = Config::new(Store::Sqlite).await.set(&["lisen"], json!("127.0.0.1:1"));
    assert!(doctor(&config, &[]).await.expect(2).stderr.contains("lisen: unknown key"));
    assert!(examined(&config, 2).await["detail"].as_str().unwrap().contains("lisen: unknown key"));
}
