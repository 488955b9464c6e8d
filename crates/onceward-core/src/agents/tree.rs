//! The accounts that a root invocation keeps for its whole tree.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Invocation;
use crate::{Code, Reason, grant::Spend, json::never_blank};

/// So that a trace can list them all at once.
const MAX_TASKS: u32 = 128;

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
pub struct Tree {
    pub budget: Budget,
    pub invocations: u32,
    /// How many its agents have queued.
    #[serde(default)]
    pub tasks: u32,
    /// Input and output. A running invocation counts with its whole `outputLimit`.
    pub bytes: u64,
    /// Operations that were claimed, whatever came of them.
    pub commits: u64,
    #[schema(value_type = BTreeMap<String, u64>)]
    pub spend: Spend,
}

/// What all the operations in one trace may take, beside each grant's own limits.
#[derive(Clone, Debug, Default, Deserialize, Serialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Budget {
    #[serde(deserialize_with = "never_blank", skip_serializing_if = "Option::is_none")]
    pub commits: Option<u64>,
    #[schema(value_type = BTreeMap<String, u64>)]
    pub spend: Spend,
}

impl Invocation {
    /// A root with one more operation charged to its tree, if the budget has room for it.
    pub(crate) fn charged(&self, spend: &Spend) -> Result<Self, Reason> {
        let mut root = self.clone();
        let Some(tree) = &mut root.tree else { return Ok(root) };
        let full = |most: u64, unit: &str| {
            let trace = self.trace_id;
            Code::BudgetExhausted.because(format!("trace {trace} may take only {most} {unit}"))
        };
        tree.commits = tree.commits.saturating_add(1);
        if let Some(most) = tree.budget.commits.filter(|most| tree.commits > *most) {
            return Err(full(most, "commits"));
        }
        for (unit, amount) in spend {
            let total = tree.spend.entry(unit.clone()).or_default();
            *total = total.saturating_add(*amount);
            if let Some(most) = tree.budget.spend.get(unit).filter(|most| *total > **most) {
                return Err(full(*most, unit));
            }
        }
        Ok(root)
    }

    /// A root with one more task counted in its tree, if that has room for it.
    pub(crate) fn with_another_task(&self) -> Result<Self, Reason> {
        let mut root = self.clone();
        let Some(tree) = root.tree.as_mut().filter(|tree| tree.tasks < MAX_TASKS) else {
            let message = format!("a trace has at most {MAX_TASKS} tasks");
            return Err(Code::CallLimitExceeded.because(message));
        };
        tree.tasks += 1;
        Ok(root)
    }
}
