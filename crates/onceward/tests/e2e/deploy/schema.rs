//! The configuration's JSON Schema says what the parser does.

use std::{collections::BTreeSet, fs, path::Path};

use onceward_testkit::Scratch;
use serde_json::{Value, json};

use super::{in_repository, yaml};
use crate::harness::{Output, onceward, run};

const PATH: &str = "deploy/onceward.schema.json";
const EXAMPLE: &str = include_str!("onceward.yaml");
/// The parser reads these whole, and names no key when it refuses one.
const READ_WHOLE: [&str; 3] = ["secret", "header", "replyRule"];

fn schema() -> Value {
    serde_json::from_slice(&fs::read(in_repository(PATH)).unwrap()).unwrap()
}

fn violations(document: &Value) -> Vec<String> {
    let validator = jsonschema::validator_for(&schema()).unwrap();
    validator.iter_errors(document).map(|e| format!("{}: {e}", e.instance_path())).collect()
}

/// `config check`, with all that [`EXAMPLE`] names.
async fn check(folder: &Scratch, document: &Value) -> Output {
    let kubeconfig = json!({
        "current-context": "c", "contexts": [{ "name": "c", "context": { "cluster": "c" } }],
        "clusters": [{ "name": "c", "cluster": { "server": "http://127.0.0.1:1" } }],
    });
    folder.write("runtime.kubeconfig", kubeconfig.to_string());
    folder.write("onceward.yaml", format!("{document:#}"));
    let mut command = onceward(folder.path(), &["config", "check", "--json"]);
    command.envs(["OPS_TOKEN", "REVIEWER_TOKEN", "DEPLOYER_TOKEN"].map(|name| (name, name)));
    command.env("SHARED", format!("whsec_{}", "A".repeat(44)));
    run(command.env("SLACK_URL", "https://chat.example.com/hook"), "").await
}

fn configurations_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let found = entries.flat_map(|path| match path.file_name().unwrap().to_str().unwrap() {
        "onceward.yaml" => vec![fs::read_to_string(path).unwrap()],
        name if name != "node_modules" && path.is_dir() => configurations_in(&path),
        _ => Vec::new(),
    });
    found.collect()
}

#[tokio::test]
async fn the_command_prints_the_committed_schema() {
    let home = Scratch::create();
    let printed = run(&mut onceward(home.path(), &["config", "schema"]), "").await.expect(0);
    assert_eq!(printed.stdout, fs::read_to_string(in_repository(PATH)).unwrap());
    assert!(jsonschema::meta::is_valid(&printed.json()));
}

#[test]
fn every_configuration_in_the_repository_is_valid() {
    let mut all =
        ["crates", "deploy", "examples"].map(|it| configurations_in(&in_repository(it))).concat();
    let read = |path| fs::read_to_string(in_repository(path)).unwrap();
    let config_map = yaml(&read("deploy/kubernetes/configuration.yaml"));
    all.push(config_map["data"]["onceward.yaml"].as_str().unwrap().into());
    let manual = read("docs/configuration.md");
    all.push(manual.split("```").find_map(|block| block.strip_prefix("yaml")).unwrap().into());

    assert!(all.len() >= 11, "only {} were found", all.len());
    for text in all {
        // The benchmark fills this in as it starts.
        let text = text.replace("LISTEN", "127.0.0.1:0");
        assert_eq!(violations(&yaml(&text)), [""; 0], "{text}");
    }
}

#[tokio::test]
async fn the_schema_and_the_parser_refuse_the_same_mistakes() {
    let folder = Scratch::create();
    check(&folder, &yaml(EXAMPLE)).await.expect(0);
    for (right, wrong) in [
        ("listen: 127.0.0.1:7420", "listen: 7420"),
        ("listen: 127.0.0.1:7420", "listen: localhost:7420"),
        ("store: sqlite://onceward.db", "store: onceward.db"),
        ("timeout: 30s", "timeout: 30"),
        ("retention: 90d", "retention: forever"),
        ("requestsPerSecond: 100", "requestsPerSecond: 0"),
        ("level: warn", "level: debug"),
        ("token: { env: OPS_TOKEN }", "token: hunter2"),
        ("token: { env: OPS_TOKEN }", "token: { env: OPS_TOKEN, file: token }"),
        ("roles: [admin]", "roles: [root]"),
        ("roles: [admin]", "roles: admin"),
        ("kind: agent, owner: ops,", "kind: agent,"),
        ("token: { env: DEPLOYER_TOKEN }, ", ""),
        ("deployer: {", "the deployer: {"),
        ("url: { env: SLACK_URL }", "url: 'https://chat.example.com/hook'"),
        (", secret: { env: SHARED }", ""),
        ("type: git, url: ./manifests.git", "type: git"),
        ("type: git,", "type: git, inCluster: true,"),
        ("Authorization: { env: SHARED }", "Authorization: Bearer abc"),
        ("method: POST", "method: post"),
        ("committed: [200, 201]", "committed: [ok]"),
        ("body: { /state: done }", "body: { state: done }"),
        ("appendOnly: true", "append_only: true"),
        ("shadow: true", "shadow: sometimes"),
        ("approvals: 0", "approvals: []"),
        ("pathUnder: notes", "under: notes"),
        ("deployment: [checkout-api, cart]", "deployment: []"),
    ] {
        assert!(EXAMPLE.contains(right), "{right}");
        let document = yaml(&EXAMPLE.replacen(right, wrong, 1));
        assert_ne!(violations(&document), [""; 0], "the schema takes {wrong:?} for {right:?}");
        assert_eq!(check(&folder, &document).await.code, Some(2), "the parser takes {wrong:?}");
    }
}

/// A document with one unknown word in it, and the words that the schema allows there.
type Probe = (Value, BTreeSet<String>);

/// One for each section and each choice at or beneath `part`.
fn probes(root: &Value, part: &Value) -> Vec<Probe> {
    if let Some(name) = part["$ref"].as_str().and_then(|to| to.strip_prefix("#/definitions/")) {
        return if READ_WHOLE.contains(&name) {
            Vec::new()
        } else {
            probes(root, &root["definitions"][name])
        };
    }
    let beneath = |inner: &Value, wrap: &dyn Fn(Value) -> Value| {
        Vec::from_iter(probes(root, inner).into_iter().map(|(value, words)| (wrap(value), words)))
    };
    let mut all = Vec::new();
    if let Some(choices) = part["enum"].as_array() {
        all.push((
            json!("unheard"),
            choices.iter().map(|it| it.as_str().unwrap().into()).collect(),
        ));
    }
    if let Some(keys) = part["properties"].as_object() {
        assert_eq!(part["additionalProperties"], false, "{part}");
        all.push((json!({ "unheard": 1 }), keys.keys().cloned().collect()));
        for (key, inner) in keys {
            assert!(inner["description"].is_string(), "{key} has no description");
            all.extend(beneath(inner, &|value| json!({ key: value })));
        }
    }
    if part["additionalProperties"].is_object() {
        all.extend(beneath(&part["additionalProperties"], &|value| json!({ "name": value })));
    }
    if part["items"].is_object() {
        all.extend(beneath(&part["items"], &|value| json!([value])));
    }
    all.extend(part["anyOf"].as_array().into_iter().flatten().flat_map(|it| probes(root, it)));
    all
}

#[tokio::test]
async fn each_section_has_exactly_the_keys_and_choices_that_the_parser_lists() {
    let (folder, schema) = (Scratch::create(), schema());
    let probes = probes(&schema, &schema);
    assert!(probes.len() > 35, "only {} were found", probes.len());
    for (document, in_schema) in probes {
        let refusal = check(&folder, &document).await.expect(2).json();
        let message = refusal["error"]["message"].as_str().unwrap();
        let listed = message
            .strip_prefix("unknown key; the keys here are ")
            .or(message.strip_prefix("expected "));
        let listed =
            listed.unwrap_or_else(|| panic!("{document}: {message}")).replace(" or ", ", ");
        assert_eq!(in_schema, listed.split(", ").map(String::from).collect(), "{document}");
    }
}
