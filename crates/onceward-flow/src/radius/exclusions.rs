//! The exclusions in agents' `tools` that a proposed block can keep.

use std::collections::BTreeSet;

use onceward_sandbox::permits::{ToolGlob, ToolSet};

use super::{Effect, List, Radius};

/// Each is held against every tool and every agent, so their number bounds the work.
const MAX_EXCLUSIONS: usize = 64;

impl Radius {
    /// Those that narrow the block, and take from no task a tool that it has.
    pub(super) fn exclusions(&self) -> Vec<String> {
        let lists: Vec<ToolSet> = (self.agent_lists.iter())
            .map(|list| list.iter().flat_map(|entry| entry.parse()).collect())
            .collect();
        let entries = self.effects.keys().filter_map(Effect::entry);
        let tools = entries.filter(|(list, _)| *list == List::Tools);
        let tools: Vec<ToolGlob> = tools.flat_map(|(_, id)| id.parse()).collect();
        let can_keep = |exclusion: &ToolGlob| {
            let reached = Vec::from_iter(lists.iter().filter(|list| may_reach(list, exclusion)));
            !reached.is_empty()
                && reached.iter().all(|list| list.removes(exclusion))
                && !tools.iter().any(|tool| exclusion.covers(tool))
        };
        let written = self.agent_lists.iter().flatten().filter(|entry| entry.starts_with('!'));
        let written = written.collect::<BTreeSet<_>>().into_iter().take(MAX_EXCLUSIONS);
        written.filter(|entry| entry.parse().is_ok_and(|glob| can_keep(&glob))).cloned().collect()
    }
}

/// Whether a grant of `list` may match a tool that `exclusion` does. A `false` is always right.
fn may_reach(list: &ToolSet, exclusion: &ToolGlob) -> bool {
    let text = exclusion.to_string();
    let pattern = text.strip_prefix('!').unwrap_or(&text);
    list.grants().any(|grant| match pattern.split_once('*') {
        Some((lead, _)) => grant.reaches(lead),
        None => grant.matches(pattern),
    })
}
