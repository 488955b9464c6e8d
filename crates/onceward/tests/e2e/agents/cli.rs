//! The commands, beyond the walk that the example takes.

use super::*;
use crate::harness::run;

#[tokio::test]
async fn each_command_shows_what_happened_and_exits_accordingly() {
    let desk = Desk::open(Store::Sqlite).await;
    desk.agent.edit_card(|card| card["description"] = "Safe\u{1b}[2J\nasks for  nothing".into());
    desk.add("echo", json!([may_call("echo"), may_pay(9)])).await;
    desk.publish("echo", "2.0.0", json!({ "permissions": [may_pay(10)] })).await;
    let cli = async |line: &str, code| {
        let mut command = desk.ops().command(&Vec::from_iter(line.split(' ')));
        let output = run(command.env("ONCEWARD_WORKSPACE", "desk"), "").await.expect(code);
        output.stdout + &output.stderr
    };
    for (line, code, says) in [
        ("agent show echo@1.0.0", 0, r"Safe\u001b[2J\u000aasks for"),
        ("agent show echo", 0, "echo@2.0.0"),
        ("agent show ../grants", 2, "no id"),
        ("agent search --skill testing", 0, "echo@1.0.0"),
        ("agent invoke echo say\n\u{1b}Succeeded.", 0, "│ say\n│ \\u001bSucceeded.\nSucceeded."),
        ("agent invoke echo echo --stream", 0, "│ echo\n"),
        ("agent invoke echo ask", 4, "--task"),
        ("agent invoke echo fail", 1, "AGENT_FAILED"),
        ("agent invoke echo cut --stream --json", 5, "\"chunks\""),
        ("agent invoke nobody echo", 1, "AGENT_NOT_INSTALLED"),
        ("agent invocations --agent echo", 0, "interrupted"),
        ("agent disable echo", 0, "is disabled"),
        ("agent invoke echo echo", 3, "INSTALLATION_DISABLED"),
        ("agent enable echo", 0, "is enabled"),
        ("agent upgrade echo@2", 3, "ACCEPTANCE_REQUIRED"),
        ("agent suspend echo@2.0.0 --reason odd", 0, "suspended"),
        ("agent resume echo@2.0.0 --reason fine", 0, "published"),
        ("workspace members desk clerk deployer", 0, "deployer"),
        ("workspace list", 0, "clerk, deployer"),
    ] {
        let said = cli(line, code).await;
        assert!(said.contains(says), "{line}: {said}");
    }

    let root = desk.enter(&desk.clerk(), "echo").await;
    let (child, operation) = (desk.enter(&root.agent, "echo").await, pay(&root.agent, 7).await);
    invoke(&child.agent, "vault", "echo").await.expect(403);
    let drawn = cli(&format!("trace {}", operation.id()), 0).await;
    let expected = format!(
        "Trace {}\nclerk\n└─ echo@1.0.0  running  {}\n   ├─ echo@1.0.0  running  {}\n   \
         │  └─ vault  refused  PERMISSION_NOT_ACCEPTED\n   └─ {PAY}  AWAITING_APPROVAL  not_dispatched  {}\n",
        root.trace,
        root.id,
        child.id,
        operation.id(),
    );
    assert_eq!(drawn, expected);
    assert!(cli(&format!("show {}", operation.id()), 4).await.contains("called by     clerk"));
    cli(&format!("agent cancel {}", root.id), 0).await;
    assert!(
        cli("agent upgrade echo@2 --accept-none", 0)
            .await
            .contains("not accepted  pay: bank.pay.v1")
    );
    assert!(cli("agent uninstall echo", 0).await.contains("is uninstalled"));
    assert!(cli("agent list", 0).await.contains("uninstalled"));
}
