//! Tasks that an installed agent queues.

use super::*;

on_both_stores!(a_task_outlives_its_call_but_not_the_standing_of_those_behind_it);

impl Desk {
    /// Installs `payer` with these `terms`, and gives the installation.
    pub(super) async fn add_payer(&self, terms: Value) -> Value {
        let permissions = json!([may_pay(40), may_call("payer")]);
        self.publish("payer", "1.0.0", json!({ "permissions": permissions })).await;
        let request = json!({
            "agentId": "payer", "version": "1", "acceptedPermissions": ["pay", "call-payer"],
            "workers": ["deployer"],
        });
        self.ops().post(&format!("{DESK}/installations"), &with(request, terms)).await.expect(201)
    }

    pub(super) async fn try_lease(&self, task: &Value) -> Reply {
        let asked = json!({ "taskId": task["id"], "duration": "5m" });
        self.node.caller("deployer").post("/v1/queues/chores/lease", &asked).await
    }

    /// Queues a task as `agent`, and gives it with a caller that has its lease's proof.
    pub(super) async fn work(&self, agent: &Caller, installed: &Value) -> (Value, Caller) {
        let task = queue(agent, installed, json!({})).await.expect(202);
        let proof = text(&self.try_lease(&task).await.expect(200)["proof"]);
        (task, self.node.bearer(&proof))
    }

    /// Asserts that it is denied by the time that its approval arrives.
    pub(super) async fn assert_stopped(&self, operation: &Operation, code: &str) {
        let reviewer = self.node.caller("reviewer");
        let approved = reviewer.post(&operation.path("/approve"), &operation.binding()).await;
        approved.assert_problem(409, "REVIEW_CLOSED");
        self.ops().read(operation).await.assert_denied(code);
    }
}

pub(super) async fn queue(agent: &Caller, installed: &Value, more: Value) -> Reply {
    let grant = &installed["grants"]["pay"];
    let task = json!({ "grantRef": grant, "queue": "chores", "idempotencyKey": secret() });
    agent.post("/v1/tasks", &with(task, more)).await
}

pub(super) fn path_of(installed: &Value) -> String {
    format!("{DESK}/installations/{}", text(&installed["id"]))
}

fn task_path(task: &Value) -> String {
    format!("/v1/tasks/{}", text(&task["id"]))
}

#[tokio::test]
async fn an_agent_queues_only_under_its_own_grant_and_for_the_workers_that_were_accepted() {
    let desk = Desk::open(Store::Sqlite).await;
    let (ops, installed) = (desk.ops(), desk.add_payer(json!({ "workers": [] })).await);
    let (payer, upgrade) =
        (desk.enter(&desk.clerk(), "payer").await, path_of(&installed) + "/upgrade");
    queue(&payer.agent, &installed, json!({})).await.assert_problem(403, "DELEGATION_FORBIDDEN");

    let named = |worker| json!({ "version": "1", "workers": [worker] });
    let accepted =
        |worker| with(named(worker), json!({ "acceptedPermissions": ["pay", "call-payer"] }));
    ops.post(&upgrade, &named("deployer")).await.assert_problem(409, "ACCEPTANCE_REQUIRED");
    ops.post(&upgrade, &accepted("nobody")).await.assert_problem(422, "INVALID_REQUEST");
    let installed = ops.post(&upgrade, &accepted("deployer")).await.expect(200);
    let task = queue(&payer.agent, &installed, json!({})).await.expect(202);
    assert_eq!(task["workers"], json!(["deployer"]));

    let others = ops
        .grant(json!({ "holder": "helper", "operations": [PAY], "target": any_account() }))
        .await;
    for (more, status, code) in [
        (json!({ "workers": ["deployer", "helper"] }), 403, "DELEGATION_FORBIDDEN"),
        (json!({ "grantRef": installed["grants"]["call-payer"] }), 403, "FORBIDDEN"),
        (json!({ "grantRef": others }), 404, "NOT_FOUND"),
    ] {
        queue(&payer.agent, &installed, more).await.assert_problem(status, code);
    }
    queue(&ops, &installed, json!({})).await.assert_problem(403, "FORBIDDEN");
    let session = json!({ "grantRef": installed["grants"]["pay"], "participants": ["deployer"] });
    payer.agent.post("/v1/sessions", &session).await.assert_problem(403, "FORBIDDEN");

    for _ in 1..128 {
        queue(&payer.agent, &installed, json!({})).await.expect(202);
    }
    queue(&payer.agent, &installed, json!({})).await.assert_problem(409, "CALL_LIMIT_EXCEEDED");
}

#[tokio::test]
async fn a_manager_adds_no_worker_to_what_an_admin_accepted() {
    let desk = Desk::open(Store::Sqlite).await;
    desk.publish("payer", "1.0.0", json!({ "permissions": [may_pay(9)] })).await;
    desk.clerk().post("/v1/workspaces", &json!({ "id": "own" })).await.expect(201);
    let request = json!({ "agentId": "payer", "version": "1", "workers": ["clerk"] });
    let installed =
        desk.clerk().post("/v1/workspaces/own/installations", &request).await.expect(201);
    let upgrade = format!("/v1/workspaces/own/installations/{}/upgrade", text(&installed["id"]));

    let accepted = json!({ "version": "1", "acceptedPermissions": ["pay"] });
    assert!(desk.ops().post(&upgrade, &accepted).await.expect(200)["workers"].is_null());
    let widened = with(accepted, json!({ "workers": ["clerk"] }));
    desk.clerk().post(&upgrade, &widened).await.assert_problem(403, "FORBIDDEN");
}

async fn a_task_outlives_its_call_but_not_the_standing_of_those_behind_it(store: Store) {
    let desk = Desk::open(store).await;
    let (ops, installed) = (desk.ops(), desk.add_payer(json!({})).await);
    let under_review = async || {
        let running = desk.enter(&desk.clerk(), "payer").await;
        let (task, worker) = desk.work(&running.agent, &installed).await;
        (pay(&worker, 7).await, task, running)
    };

    let (canceled, _, running) = under_review().await;
    let cancel = format!("/v1/invocations/{}/cancel", running.id);
    desk.clerk().post(&cancel, &json!({})).await.expect(200);
    desk.assert_stopped(&canceled, "INVOCATION_CANCELED").await;

    let (disabled, _, running) = under_review().await;
    let queued = queue(&running.agent, &installed, json!({})).await.expect(202);
    switch(&ops, &path_of(&installed), "disabled").await.expect(200);
    desk.assert_stopped(&disabled, "INSTALLATION_DISABLED").await;
    desk.try_lease(&queued).await.assert_problem(409, "TASK_SETTLED");
    let failed = ops.get(&task_path(&queued)).await.expect(200);
    assert_eq!(failed["reason"]["code"], "INSTALLATION_DISABLED");
    switch(&ops, &path_of(&installed), "enabled").await.expect(200);

    // Its first caller can still call it off, and that ends no other task of the trace.
    let (kept, task, running) = under_review().await;
    let (sibling, worker) = desk.work(&running.agent, &installed).await;
    let dropped = pay(&worker, 7).await;
    let (dismissed, _, _apart) = under_review().await;
    desk.agent.release();
    assert_eq!(running.events.last().await["status"], "succeeded");
    desk.node.caller("helper").get(&task_path(&task)).await.assert_problem(404, "NOT_FOUND");
    desk.clerk().post(&(task_path(&sibling) + "/cancel"), &json!({})).await.expect(200);
    ops.read(&dropped).await.assert_denied("TASK_SETTLED");
    desk.node.caller("reviewer").approve(&kept).await;
    desk.clerk().settled(&kept).await.assert_state(COMMITTED);
    ops.verify(&kept).await;

    let parents = column(&desk.clerk(), &format!("/v1/traces/{}", running.trace), "parentId").await;
    assert_eq!(json!(parents), json!([null, running.id, running.id, task["id"], sibling["id"]]));

    let nobody = json!({ "version": "1", "workers": [] });
    ops.post(&(path_of(&installed) + "/upgrade"), &nobody).await.expect(200);
    desk.assert_stopped(&dismissed, "DELEGATION_FORBIDDEN").await;
    assert_eq!(desk.paid(), [7]);
}

#[tokio::test]
async fn a_task_escapes_no_policy_review_freeze_or_budget_of_its_callers() {
    let policy = r#"forbid(principal == Person::"clerk", action, resource) when { context.input.cents == 3 };"#;
    let desk = Desk::open_with(Store::Sqlite, |config| {
        config.policy(policy).identity("clerk", json!({ "kind": "human", "roles": ["approver"] }))
    })
    .await;
    let installed = desk.add_payer(json!({})).await;
    let budget = json!({ "budget": { "spend": { "cents": 8 } } });
    let payer = desk.enter_with(&desk.clerk(), with(call("payer", "wait"), budget)).await;
    let (_, worker) = desk.work(&payer.agent, &installed).await;

    let reviewed = pay(&worker, 7).await;
    let approved = desk.clerk().post(&reviewed.path("/approve"), &reviewed.binding()).await;
    approved.assert_problem(403, "SELF_APPROVAL");
    pay(&worker, 3).await.assert_denied("POLICY_DENIED");
    pay(&worker, 4).await.assert_state(COMMITTED);
    pay(&worker, 5).await.assert_denied("BUDGET_EXHAUSTED");

    let queued = queue(&payer.agent, &installed, json!({})).await.expect(202);
    let freeze = json!({ "scope": { "agent": "clerk" }, "reason": "odd" });
    desk.ops().post("/v1/freezes", &freeze).await.expect(200);
    pay(&worker, 1).await.assert_denied("FROZEN");
    desk.try_lease(&queued).await.assert_problem(409, "FROZEN");
    assert_eq!(desk.paid(), [4]);
}

#[tokio::test]
async fn an_agents_tasks_are_kept_apart_by_caller_and_end_with_its_installation() {
    let desk = Desk::open(Store::Sqlite).await;
    let (ops, installed) = (desk.ops(), desk.add_payer(json!({})).await);
    let for_clerk = desk.enter(&desk.clerk(), "payer").await;
    let for_clerk_again = desk.enter(&desk.clerk(), "payer").await;
    let for_helper = desk.enter(&desk.node.caller("helper"), "payer").await;
    let keyed = async |running: &Running| {
        queue(&running.agent, &installed, json!({ "idempotencyKey": "same" })).await.body
    };
    let task = keyed(&for_clerk).await;
    assert_eq!(keyed(&for_clerk_again).await["id"], task["id"]);
    let other = keyed(&for_helper).await;
    assert_ne!(text(&other["id"]), text(&task["id"]));
    assert_eq!(json!(column(&for_helper.agent, "/v1/tasks", "id").await), json!([other["id"]]));
    for_helper.agent.get(&task_path(&task)).await.assert_problem(404, "NOT_FOUND");
    for_helper
        .agent
        .post(&(task_path(&task) + "/cancel"), &json!({}))
        .await
        .assert_problem(404, "NOT_FOUND");

    let worker = desk.node.bearer(&text(&desk.try_lease(&task).await.expect(200)["proof"]));
    let renew =
        async || worker.post(&(task_path(&task) + "/renew"), &json!({ "duration": "1m" })).await;
    renew().await.expect(200);
    switch(&ops, &path_of(&installed), "disabled").await.expect(200);
    renew().await.assert_problem(409, "INSTALLATION_DISABLED");

    Reply::to(ops.request("DELETE", &path_of(&installed))).await.expect(200);
    for ended in [task, other] {
        assert_eq!(ops.get(&task_path(&ended)).await.expect(200)["status"], "failed");
    }
}
