//! Registering, proving, publishing and finding.

use onceward_core::Digest;
use onceward_testkit::{Answer, ScriptedServer};

use super::*;

on_both_stores!(only_published_versions_are_found);

const VERSION: &str = "/v1/agents/echo/versions/1.0.0";

fn registration(url: &str) -> Value {
    json!({ "agentId": "echo", "version": "1.0.0", "url": url })
}

#[tokio::test]
async fn a_draft_is_published_by_proof_or_an_admins_word_and_then_never_changes() {
    let desk = Desk::open(Store::Sqlite).await;
    let (clerk, helper, publish) =
        (desk.clerk(), desk.node.caller("helper"), format!("{VERSION}/publish"));
    let request =
        with(registration(&desk.agent.url()), json!({ "source": { "revision": "4f2a" } }));
    let first = clerk.post("/v1/agents", &request).await.expect(201);
    let draft = clerk.post("/v1/agents", &request).await.expect(201);
    assert_eq!(
        [&draft["status"], &draft["owner"], &draft["source"]["revision"]],
        ["draft", "clerk", "4f2a"]
    );
    helper.get(VERSION).await.assert_problem(404, "NOT_FOUND");
    helper.post("/v1/agents", &request).await.assert_problem(403, "FORBIDDEN");
    install(&desk.ops(), "echo", "1.0.0", json!([])).await.assert_problem(404, "NOT_FOUND");

    let challenge = text(&draft["hosting"]["challenge"]);
    clerk
        .post(&publish, &json!({ "attestation": "trust me" }))
        .await
        .assert_problem(403, "FORBIDDEN");
    for wrong in ["", &text(&first["hosting"]["challenge"]), &format!("not {challenge}")] {
        desk.agent.prove(wrong);
        clerk.post(&publish, &json!({})).await.assert_problem(409, "PROOF_FAILED");
    }
    desk.agent.prove(&format!("\u{feff}{challenge}\r\nanother\r\n"));
    let published = clerk.post(&publish, &json!({})).await.expect(200);
    assert_eq!(
        (&published["status"], &published["attestation"]),
        (&json!("published"), &Value::Null)
    );

    desk.agent.edit_card(|card| card["name"] = "Changed".into());
    desk.ops().post("/v1/agents", &request).await.assert_problem(409, "VERSION_IMMUTABLE");
    assert_eq!(clerk.get(VERSION).await.expect(200), published);
    let shown = helper.get(VERSION).await;
    assert!(shown.body["name"] == "Faulty" && !shown.text.contains("127.0.0.1"), "{}", shown.text);
    helper
        .post(&format!("{VERSION}/revoke"), &because("mine now"))
        .await
        .assert_problem(403, "FORBIDDEN");
    desk.node.caller("other-ops").get(VERSION).await.assert_problem(404, "NOT_FOUND");

    desk.publish("echo", "1.0.1", json!({})).await;
    let attested = helper.get("/v1/agents/echo/versions/1.0.1").await.expect(200);
    assert_eq!([&attested["attestation"]["by"], &attested["owner"]], ["ops", "clerk"]);
}

async fn only_published_versions_are_found(store: Store) {
    let desk = Desk::open(store).await;
    desk.publish("echo", "1.0.0", json!({})).await;
    desk.agent.edit_card(|card| {
        card["description"] = "Übersetzt 100% of\u{0} texts".into();
        card["skills"] = json!([{ "id": "translate", "name": "Translate", "tags": ["Language"] }]);
    });
    desk.publish("babel", "1.0.0", json!({ "owner": "clerk" })).await;
    let draft = with(registration(&desk.agent.url()), json!({ "agentId": "draft" }));
    desk.ops().post("/v1/agents", &draft).await.expect(201);

    let found =
        async |query: &str| column(&desk.clerk(), &format!("/v1/agents?{query}"), "agentId").await;
    for (query, agents) in [
        ("query=", &["babel", "echo"][..]),
        ("query=ECHO+repeats", &["echo"]),
        ("query=übersetzt", &["babel"]),
        ("query=%25", &["babel"]),
        ("query=_", &[]),
        ("query='+OR+1=1--", &[]),
        ("skill=language", &["babel"]),
        ("skill=trans", &[]),
        ("owner=clerk", &["babel"]),
        ("owner=clerk&skill=echo", &[]),
        ("limit=1", &["babel"]),
        ("cursor=babel@1.0.0", &["echo"]),
    ] {
        assert_eq!(found(query).await, agents, "{query}");
    }
    desk.clerk().get("/v1/agents?query=%00").await.assert_problem(422, "INVALID_REQUEST");
    desk.clerk().get("/v1/agents/a%00/versions").await.assert_problem(404, "NOT_FOUND");
    assert!(column(&desk.node.caller("other-ops"), "/v1/agents", "id").await.is_empty());

    let shift = async |who: &str, verb| {
        desk.node
            .caller(who)
            .post(&format!("/v1/agents/babel/versions/1.0.0/{verb}"), &because("drill"))
            .await
    };
    install(&desk.ops(), "babel", "1", json!([])).await.expect(201);
    shift("ops", "suspend").await.expect(200);
    assert_eq!(found("").await, ["echo"]);
    invoke(&desk.clerk(), "babel", "echo").await.assert_problem(409, "AGENT_SUSPENDED");
    shift("clerk", "resume").await.assert_problem(403, "FORBIDDEN");
    shift("ops", "resume").await.expect(200);
    invoke(&desk.clerk(), "babel", "echo").await.expect(200);
    shift("clerk", "revoke").await.expect(200);
    shift("ops", "resume").await.assert_problem(409, "AGENT_REVOKED");
    invoke(&desk.clerk(), "babel", "echo").await.assert_problem(409, "AGENT_REVOKED");
    assert_eq!((found("").await, desk.agent.requests("").len()), (vec![json!("echo")], 1));
}

#[tokio::test]
async fn a_bad_registration_or_card_is_refused_with_its_cause() {
    let (desk, site) = (Desk::open(Store::Sqlite).await, ScriptedServer::start());
    let good = desk.agent.edit_card(|_| {});
    let card = |path, change| {
        site.serve(path, Answer::status(200).body(with(good.clone(), change).to_string()))
    };
    let only = |binding, url| json!({ "supportedInterfaces": [{ "url": url, "protocolBinding": binding, "protocolVersion": "1.0" }] });
    let moved = Answer::status(302)
        .header("location", &format!("{}/.well-known/agent-card.json", desk.agent.url()));
    let pay_with = |change| json!({ "permissions": [with(may_pay(1), change)] });
    for (change, code, cause) in [
        (json!({ "agentId": "a/b" }), "INVALID_REQUEST", "agentId"),
        (json!({ "version": "1.0" }), "INVALID_REQUEST", "SemVer"),
        (json!({ "url": "http://me:pw@127.0.0.1/" }), "INVALID_REQUEST", "password"),
        (
            json!({ "permissions": [may_call("a"), may_call("a")] }),
            "INVALID_REQUEST",
            "id of its own",
        ),
        (pay_with(json!({ "operations": ["bank.rob.v1"] })), "INVALID_REQUEST", "bank.rob.v1"),
        (pay_with(json!({ "calls": ["a"] })), "INVALID_REQUEST", "no operations"),
        (json!({ "url": site.serve("/moved.json", moved) }), "AGENT_UNAVAILABLE", "redirect"),
        (
            json!({ "url": site.serve("/gone.json", Answer::status(404)) }),
            "AGENT_UNAVAILABLE",
            "404",
        ),
        (
            json!({ "url": site.serve("/page.json", Answer::status(200).body("<html>")) }),
            "INVALID_CARD",
            "line 1",
        ),
        (json!({ "url": card("/nameless.json", json!({ "name": 7 })) }), "INVALID_CARD", "name"),
        (
            json!({ "url": card("/grpc.json", only("GRPC", "http://127.0.0.1/")) }),
            "INVALID_CARD",
            "JSONRPC",
        ),
        (
            json!({ "url": card("/file.json", only("JSONRPC", "file:///x")) }),
            "INVALID_CARD",
            "http",
        ),
        (
            json!({ "url": card("/large.json", json!({ "pad": "x".repeat(200_000) })) }),
            "INVALID_CARD",
            "bytes",
        ),
    ] {
        let reply =
            desk.ops().post("/v1/agents", &with(registration(&desk.agent.url()), change)).await;
        assert!(
            reply.body["code"] == code && text(&reply.body["detail"]).contains(cause),
            "{code}: {}",
            reply.text
        );
    }
    desk.ops().get("/v1/agents/echo/versions").await.assert_problem(404, "NOT_FOUND");

    // The digest is of the canonical form, however the card was saved.
    let saved = "\u{feff}{\r\n  \"url\": \"http://127.0.0.1/\",\r\n  \"name\": \"Old\"\r\n}\r\n";
    let url = site.serve("/saved.json", Answer::status(200).body(saved));
    let draft = desk.ops().post("/v1/agents", &registration(&url)).await.expect(201);
    assert_eq!(
        draft["cardDigest"],
        json!(Digest::of_bytes(r#"{"name":"Old","url":"http://127.0.0.1/"}"#))
    );
    assert_eq!(draft["hosting"]["protocol"], "0.3");
}

#[tokio::test]
async fn no_request_goes_to_a_network_that_is_not_allowed() {
    let (mut desk, site) = (Desk::open(Store::Sqlite).await, ScriptedServer::start());
    desk.add("echo", json!([])).await;
    desk.node.restart_with(|config| config.remove(&["router"])).await;

    invoke(&desk.clerk(), "echo", "echo").await.assert_problem(422, "ADDRESS_REFUSED");
    for host in ["127.0.0.1", "localhost", "0x7f.1"] {
        let request = with(
            registration(&site.url().replace("127.0.0.1", host)),
            json!({ "version": "2.0.0" }),
        );
        desk.ops().post("/v1/agents", &request).await.assert_problem(422, "ADDRESS_REFUSED");
    }
    assert_eq!((desk.agent.requests("").len(), site.exchanges().len()), (0, 0));
}
