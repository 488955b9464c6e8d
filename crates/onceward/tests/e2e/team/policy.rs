//! `policy test`, `policy replay` and `explain`.

use std::fs;

use super::*;

const POLICY: &str = r#"
@id("large") @approvals("2") @noStanding
forbid(principal, action, resource) when { context.input.cents > 7 };

@id("no-helper") @reason("it only reads")
forbid(principal == Agent::"helper", action, resource);
"#;

const CASES: &str = "\
tenant: acme
cases:
  - name: small
    actor: deployer
    operation: bank.pay.v1
    target: &account { connection: bank, account: a }
    input: { cents: 1 }
    expect: { decision: allow, rules: [] }
  - name: by the enrollment
    actor: deployer
    operation: bank.pay.v1
    target: *account
    input: { cents: 6 }
    expect: { decision: review, approvals: 1, noStanding: false }
  - name: large
    actor: deployer
    operation: bank.pay.v1
    target: *account
    input: { cents: 8 }
    expect: { decision: review, approvals: 2, noStanding: true, rules: [large] }
  - name: handed on
    actor: deployer
    via: [helper]
    operation: bank.pay.v1
    target: *account
    input: { cents: 1 }
    expect: { decision: deny }
";

#[tokio::test]
async fn cases_are_judged_with_no_server_and_no_secret() {
    let bank = ScriptedServer::start();
    let config = Config::new(Store::Sqlite).await.bank(&bank).policy(POLICY);
    let config =
        config.connection("cluster", json!({ "type": "kubernetes", "kubeconfig": "absent" }));
    let node = crate::harness::Node::new(config);
    let (file, folder) = (node.write_config(), &node.config.folder);
    fs::remove_dir_all(folder.path().join("secrets")).unwrap();
    let test = async |cases: String, more: &[&str]| {
        let cases = folder.write("cases.yaml", cases);
        let arguments =
            ["policy", "test", cases.to_str().unwrap(), "--config", file.to_str().unwrap()];
        node.bearer("").cli(&[&arguments, more].concat()).await
    };

    assert!(test(CASES.into(), &[]).await.expect(0).stdout.contains("4 passed, 0 failed"));
    test(format!("\u{feff}{}", CASES.replace('\n', "\r\n")), &[]).await.expect(0);
    let lax = folder.write("lax.cedar", "// Nothing is forbidden.");
    let report =
        test(CASES.into(), &["--json", "--policy", lax.to_str().unwrap()]).await.expect(1).json();
    assert_eq!(
        (&report["failed"], &report["cases"][2]["got"]["approvals"]),
        (&json!(2), &json!(1))
    );
    for (right, wrong, named) in [
        ("[helper]", "[halper]", "halper"),
        ("cents: 8", "cents: eight", "cents"),
        ("decision: deny", "decison: deny", "decison"),
        ("rules: [large]", "rules: ", "no value"),
        ("tenant: acme\n", "", "acme, globex"),
    ] {
        let said = test(CASES.replace(right, wrong), &[]).await.expect(2).stderr;
        assert!(said.contains(named), "{said}");
    }
    assert_eq!(bank.exchanges().len(), 0);
}

#[tokio::test]
async fn a_replay_shows_what_would_change_and_an_explanation_quotes_the_rule_as_it_was() {
    let mut office =
        Office::open_with(Store::Sqlite, async |it| it.with_operators().policy(POLICY)).await;
    let (small, reviewed, large) =
        (office.pay("a", 2).await, office.pay("a", 6).await, office.pay("a", 8).await);
    outcome(&office.caller("third"), payment("a", 1)).await.assert_denied("OUT_OF_SCOPE");
    outcome(&office.caller("firefighter"), with(payment("b", 8), json!({ "breakGlass": "drill" })))
        .await;
    office
        .caller("ops")
        .post("/v1/freezes", &json!({ "scope": "tenant", "reason": "drill" }))
        .await
        .expect(200);
    office.pay("a", 6).await.assert_denied("FROZEN");
    let (ops, file) = (office.caller("ops"), office.node.write_config());
    let replay = ["policy", "replay", "--json", "--config", file.to_str().unwrap()];
    assert_eq!(office.caller("deployer").cli(&replay).await.json()["code"], "FORBIDDEN");
    let same = ops.cli(&replay).await.expect(0).json();
    assert_eq!(same, json!({ "replayed": 4, "skipped": 2, "changed": 0, "changes": [] }));

    let next =
        r#"@approvals("1") forbid(principal, action, resource) when { context.input.cents > 1 };"#;
    office.node.config.folder.write("policy.cedar", next);
    let report = ops.cli(&replay).await.expect(0).json();
    let change = |it: &Value| {
        (
            text(&it["operationId"]),
            it["was"]["approvals"].clone(),
            it["wouldBe"]["approvals"].clone(),
        )
    };
    let changes = Vec::from_iter(report["changes"].as_array().unwrap().iter().map(change));
    assert_eq!(
        changes,
        [(large.id().into(), json!(2), json!(1)), (small.id().into(), json!(0), json!(1))]
    );

    office.node.restart().await;
    let said = ops.cli(&["explain", large.id()]).await.expect(0).stdout;
    assert!(
        said.contains("large, in policy.cedar") && said.contains("context.input.cents > 7"),
        "{said}"
    );
    let said = ops.cli(&["policy", "explain", reviewed.id()]).await.expect(0).stdout;
    assert!(said.contains("asked for by its enrollment"), "{said}");
    assert_eq!(office.paid(), ["a 2", "b 8"]);
}
