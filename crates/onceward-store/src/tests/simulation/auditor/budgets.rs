//! **Authority only narrows**: scopes and budgets, counted afresh from every operation.

use onceward_core::{
    Time,
    grant::{Grant, Limits},
    operation::{Commit, Lifecycle, Operation},
};

use super::{Auditor, Verdict, is_open};
use crate::tests::simulation::targets::amount;

impl Auditor {
    pub(super) fn check_authority(&self, now: Time, operation: &Operation) -> Verdict {
        let (id, chain) = (operation.id, self.chain(operation));
        let is_held = (chain.last()).is_some_and(|grant| {
            (&grant.tenant, &grant.holder) == (&operation.tenant, &operation.actor)
        });
        ensure!(TheCallerNamesNothingTrusted, is_held, "{id} was claimed under another's grant");
        for grant in chain {
            let is_within = amount(operation) <= largest_amount(grant);
            ensure!(AuthorityOnlyNarrows, is_within, "{id} is outside grant {}", grant.id);
        }
        if operation.writes() && operation.attempts.len() == 1 {
            let overrun = self.overrun_by(now, operation);
            ensure!(AuthorityOnlyNarrows, overrun.is_none(), "{id} overruns {overrun:?}");
        }
        Ok(())
    }

    /// The limits that a first claim of `operation` would pass, if there are any.
    pub(super) fn overrun_by(&self, now: Time, operation: &Operation) -> Option<&Limits> {
        let is_overrun = |grant: &&Grant| {
            let limits = &grant.terms.limits;
            let used = self.used(grant, limits.per.map_or(Time::default(), |per| now - per));
            let passes = |limit: Option<u64>, total| limit.is_some_and(|limit| total > limit);
            passes(limits.commits, used.commits + 1)
                || passes(limits.spend.get("cents").copied(), used.cents + amount(operation))
                || passes(limits.concurrent, used.in_flight + used.unknown + 1)
        };
        self.chain(operation).into_iter().find(is_overrun).map(|grant| &grant.terms.limits)
    }

    /// What was claimed under `grant` after `since`, unless it is proved not to have applied.
    fn used(&self, grant: &Grant, since: Time) -> Used {
        let mut used = Used { cents: self.fees(grant.id, since), ..Used::default() };
        for operation in self.operations.values().filter(|one| self.is_under(one, grant.id)) {
            let Some(first) = operation.attempts.first().filter(|_| operation.writes()) else {
                continue;
            };
            if first.claimed_at > since && operation.state.commit != Commit::Rejected {
                used.commits += 1;
                used.cents += amount(operation);
            }
            match operation.state.lifecycle {
                _ if !is_open(operation) => {}
                Lifecycle::Unknown => used.unknown += 1,
                _ => used.in_flight += 1,
            }
        }
        used
    }

    pub(super) fn keep_grant(&mut self, grant: &Grant) -> Verdict {
        self.grants.insert(grant.id, grant.clone());
        if let Some(parent) = grant.ancestors.last().map(|id| &self.grants[id]) {
            let concurrent = |grant: &Grant| grant.terms.limits.concurrent.unwrap_or(u64::MAX);
            // A task's or a session's limits are not compared, since its parent's hold beside them.
            let fits = largest_amount(grant) <= largest_amount(parent)
                && (grant.bond.is_some() || concurrent(grant) <= concurrent(parent))
                && grant.expires_at <= parent.expires_at;
            ensure!(AuthorityOnlyNarrows, fits, "grant {} is wider than its parent", grant.id);
        }
        self.check_counters(grant)
    }

    pub(super) fn check_counters(&self, grant: &Grant) -> Verdict {
        let Grant { id, usage, .. } = grant;
        let counted = Used {
            commits: usage.commits,
            cents: usage.spend.get("cents").copied().unwrap_or(0),
            in_flight: usage.in_flight,
            unknown: usage.unknown,
        };
        let used = self.used(grant, usage.since);
        ensure!(AuthorityOnlyNarrows, counted == used, "grant {id} says {counted:?}, not {used:?}");
        Ok(())
    }
}

#[derive(Debug, Default, PartialEq)]
struct Used {
    commits: u64,
    cents: u64,
    in_flight: u64,
    unknown: u64,
}

fn largest_amount(grant: &Grant) -> u64 {
    let max = grant.terms.scope.allow.get("amount").and_then(|constraint| constraint.max);
    max.map_or(u64::MAX, i64::unsigned_abs)
}
