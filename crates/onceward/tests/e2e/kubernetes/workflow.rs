//! A workflow that changes a Deployment through a governed step.

use super::*;
use crate::harness::Flow;

#[tokio::test]
async fn killed_at_review_and_in_flight_it_resumes_and_the_cluster_sees_one_write() {
    let shop = Shop::reviewed(Store::Sqlite, 1).await;
    // With room for a second write, only the key prevents one.
    shop.grant_commits(5).await;
    let tool = "mcp:onceward/kubernetes_deployment_set_image_v1";
    let shipped = json!({ "with": { "change": "${{ tasks.ship.output }}" } });
    let flow = Flow::with_tasks(json!({
        "ship": { "invoke": { "tool": tool, "args": { "deployment": "web", "image": image(2) } } },
        "report": Flow::note("report", "${{ with.change.id }} ${{ with.change.commit }}", shipped),
    }));
    let agent = shop.deployer();

    let at_review = flow.start(&agent);
    let operation = agent.first_operation().await;
    let command = format!("onceward approve {}", operation.id());
    at_review.wait_until("it asks for a person", async || at_review.log().contains(&command)).await;
    drop(at_review);
    shop.assert_untouched().await;

    let in_flight = flow.start(&agent);
    in_flight.wait_until("it asks again", async || in_flight.log().contains(&command)).await;
    let held = shop.proxy.once(Exchange::is_patch, Fault::HoldReply);
    shop.node.caller("reviewer").approve(&operation).await;
    held.arrived().await;
    drop(in_flight);
    held.release().await;
    shop.settled(&operation).await.assert_state(COMMITTED);
    assert_eq!(flow.noted("report"), None);

    // A second operation would undo this hotfix.
    shop.web.set_image(&image(9)).await;
    flow.run(&agent).await.expect(0);

    assert_eq!(flow.noted("report"), Some(format!("{} committed", operation.id())));
    assert_eq!(agent.operations().await.len(), 1);
    shop.assert_writes(1, &[200], 9).await;
}
