//! A jq program that runs away is stopped, and takes nothing else with it.

use serde_json::json;

use super::rig::Rig;

#[tokio::test]
async fn time_memory_and_stack_are_limited_and_the_next_program_runs() {
    let programs = ["last(repeat(1))", r#""x" * 3000000000"#, "def f: 1 + f; f", "1 + 1"];
    let workflow = json!({
        "nika": "runaway",
        "tasks": { "each": {
            "for_each": { "items": programs, "fail_fast": false },
            "invoke": { "tool": "nika:jq", "args": { "expression": "${{ item }}" } },
        } },
    });
    let rig = Rig::new();
    rig.write("flow.nika", workflow.to_string());

    let events = rig.run(&["run", "flow.nika", "--json"]).await.expect(1).stdout;

    let has = |text: &str| events.lines().filter(|line| line.contains(text)).count();
    assert!(has("ran for more than 5 seconds") >= 1, "{events}");
    assert!(has("recursed too deep, or needed more than 2 GiB") >= 2, "{events}");
    assert_eq!(has(r#"{"key":"output","value":2}"#), 1, "{events}");
}
