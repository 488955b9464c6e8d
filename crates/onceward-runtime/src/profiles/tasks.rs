//! Queuing, following and cancelling tasks.

use std::time::Duration;

use onceward_core::{
    Reason, Uuid,
    api::Page,
    profiles::{
        task::{self, Task, TaskRequest, TaskStatus},
        wire::ProfileFilter,
    },
    rules::{Principal, Rules},
};

use crate::{Runtime, records::or_nothing};

impl Runtime {
    /// Also says whether the task is new, or the one that the key made earlier.
    pub async fn create_task(
        &self,
        caller: &Principal,
        request: TaskRequest,
    ) -> Result<(Task, bool), Reason> {
        let ids @ [id, _] = self.two_ids();
        let task = self.decide_on(
            (request, caller.clone(), ids),
            |(request, caller, _), known| request.reads(caller, known),
            |(request, caller, ids), rules, snapshot| {
                or_nothing(request.create(rules, snapshot, caller, *ids))
            },
        );
        let task = task.await?;
        let is_new = task.id == id;
        Ok((task, is_new))
    }

    /// Waits up to `wait` for it to settle.
    pub async fn task(&self, caller: &Principal, id: Uuid, wait: Duration) -> Result<Task, Reason> {
        let look = || async {
            let known = self.stored::<Task>(caller, id).await?;
            Task::visible(&known, id, caller, self.rules.tenant(&caller.tenant)?).cloned()
        };
        let task = self.await_in((&caller.tenant, ""), wait, look, Task::is_settled).await?;
        Ok(task.shown_to(caller))
    }

    pub async fn tasks(
        &self,
        caller: &Principal,
        filter: ProfileFilter,
    ) -> Result<Page<Task>, Reason> {
        let tenant = self.rules.tenant(&caller.tenant)?;
        let Page { mut items, next_cursor } =
            self.list_for::<Task, TaskStatus>(caller, filter).await?;
        // An installed agent's tasks are filed under its one name, whomever it queued them for.
        items.retain(|task| caller.origin.is_none() || task.is_visible_to(caller, tenant));
        Ok(Page {
            items: items.into_iter().map(|task| task.shown_to(caller)).collect(),
            next_cursor,
        })
    }

    /// Once this returns, nothing more is claimed in the task's name.
    pub async fn cancel_task(&self, caller: &Principal, id: Uuid) -> Result<Task, Reason> {
        let (reads, person) = (self.reads_of::<Task>(caller, id).await?, caller.clone());
        let cancel = move |rules: &Rules, snapshot| task::cancel(rules, &snapshot, &person, id);
        let task = self.try_transact(reads, cancel).await?;
        self.clear_after(&task.clone().into()).await;
        Ok(task.shown_to(caller))
    }
}
