//! What a grant may use, and what it has used.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use super::Grant;
use crate::{Code, Reason, Span, Time, json::never_blank, scope::Mistake};

/// Amounts by name, such as `cents`.
pub type Spend = BTreeMap<String, u64>;

/// A limit that is left out does not apply.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// Operations that applied or may have.
    #[serde(deserialize_with = "never_blank", skip_serializing_if = "Option::is_none")]
    pub commits: Option<u64>,
    /// Operations that are in flight or UNKNOWN at one time.
    #[serde(deserialize_with = "never_blank", skip_serializing_if = "Option::is_none")]
    pub concurrent: Option<u64>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[schema(value_type = BTreeMap<String, u64>)]
    pub spend: Spend,
    /// Counts commits and spend over this rolling window instead of in total.
    #[serde(deserialize_with = "never_blank", skip_serializing_if = "Option::is_none")]
    pub per: Option<Span>,
}

/// Running totals, so that a claim costs the same however many came before it.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    /// `commits` and `spend` sum the charges made after this time.
    pub since: Time,
    pub commits: u64,
    #[schema(value_type = BTreeMap<String, u64>)]
    pub spend: Spend,
    pub in_flight: u64,
    pub unknown: u64,
}

/// One operation's use of one grant. Charges outlive their window, so that a window which the
/// configuration lengthens counts them again.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Charge {
    pub grant: Uuid,
    pub operation: Uuid,
    pub at: Time,
    pub spend: Spend,
    /// It is a task's price, `operation` is the task, and it counts as no commit.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_fee: bool,
}

/// Whether a grant has room for one more operation.
pub(crate) enum Room {
    Now,
    /// Once something that is in flight settles.
    Soon(Reason),
    No(Reason),
}

impl Limits {
    /// Refuses any limit that would allow more than `parent` does during a grant's `lifetime`, and
    /// takes from the parent those that are left out.
    pub(super) fn within(mut self, parent: &Self, lifetime: Span) -> Result<Self, Mistake> {
        if self.commits.is_none() && self.spend.is_empty() {
            self.per = parent.per;
        }
        // A window shorter than the parent's refills several times while the parent's does not.
        let compared = parent.per.map_or(lifetime, |window| window.min(lifetime));
        let refills = self.per.map_or(1, |window| window.count_to_cover(compared));
        let narrow = |path: &[&str], ours: Option<u64>, theirs: Option<u64>, refills: u64| match (
            ours, theirs,
        ) {
            (Some(ours), Some(theirs)) if ours.saturating_mul(refills) > theirs => {
                let most = ours.saturating_mul(refills);
                let message = format!("this allows {most} where the parent allows {theirs}");
                Err(Mistake::at(path, message).within(&["limits"]))
            }
            _ => Ok(ours.or(theirs.filter(|_| refills == 1))),
        };
        self.concurrent = narrow(&["concurrent"], self.concurrent, parent.concurrent, 1)?;
        self.commits = narrow(&["commits"], self.commits, parent.commits, refills)?;
        for (name, &most) in &parent.spend {
            let ours =
                narrow(&["spend", name], self.spend.get(name).copied(), Some(most), refills)?;
            self.spend.extend(ours.map(|amount| (name.clone(), amount)));
        }
        Ok(self)
    }
}

impl Usage {
    fn add(&mut self, charge: &Charge) {
        self.commits = self.commits.saturating_add((!charge.is_fee).into());
        for (name, amount) in &charge.spend {
            let total = self.spend.entry(name.clone()).or_default();
            *total = total.saturating_add(*amount);
        }
    }

    fn subtract(&mut self, charge: &Charge) {
        self.commits = self.commits.saturating_sub((!charge.is_fee).into());
        for (name, amount) in &charge.spend {
            let total = self.spend.entry(name.clone()).or_default();
            *total = total.saturating_sub(*amount);
        }
    }
}

impl Grant {
    fn window_start(&self, now: Time) -> Time {
        self.terms.limits.per.map_or_else(Time::default, |window| now - window)
    }

    /// The charges that [`Self::move_window`] needs: those after the first time and up to the second.
    pub fn window_shift(&self, now: Time) -> Option<(Time, Time)> {
        let (old, new) = (self.usage.since, self.window_start(now));
        (old != new).then(|| (old.min(new), old.max(new)))
    }

    /// Brings the usage up to `now`, given the charges that the window's start passes over.
    pub fn move_window(&mut self, now: Time, passed: &[Charge]) {
        let start = self.window_start(now);
        let apply = if start > self.usage.since { Usage::subtract } else { Usage::add };
        passed.iter().for_each(|charge| apply(&mut self.usage, charge));
        self.usage.since = start;
    }

    fn exhausted(&self, detail: String) -> Reason {
        Code::BudgetExhausted.because(format!("grant {} {detail}", self.id))
    }

    fn period(&self) -> String {
        self.terms.limits.per.map_or("in total".into(), |window| format!("per {window}"))
    }

    fn check_spend(&self, spend: &Spend) -> Result<(), Reason> {
        for (name, amount) in spend {
            let Some(most) = self.terms.limits.spend.get(name) else { continue };
            let left = most.saturating_sub(self.usage.spend.get(name).copied().unwrap_or(0));
            if *amount > left {
                let period = self.period();
                return Err(self.exhausted(format!(
                    "has {left} of its {most} {name} {period} left, and this takes {amount}"
                )));
            }
        }
        Ok(())
    }

    pub(crate) fn charge_fee(&mut self, fee: &Charge) -> Result<(), Reason> {
        self.check_spend(&fee.spend).map(|()| self.usage.add(fee))
    }

    /// Puts `less` in the place of a fee, whether or not that is still in the window.
    pub(crate) fn reduce_fee(&mut self, fee: &Charge, less: &Charge) {
        if fee.at > self.usage.since {
            self.usage.subtract(fee);
            self.usage.add(less);
        }
    }

    pub(crate) fn room_for(&self, spend: &Spend) -> Room {
        let (limits, usage, full) = (&self.terms.limits, &self.usage, |why| self.exhausted(why));
        if let Some(most) = limits.commits.filter(|most| usage.commits >= *most) {
            let (used, period) = (usage.commits, self.period());
            return Room::No(full(format!(
                "has used or reserved {used} of its {most} commits {period}"
            )));
        }
        if let Err(reason) = self.check_spend(spend) {
            return Room::No(reason);
        }
        match limits.concurrent {
            Some(most) if usage.unknown >= most => Room::No(full(format!(
                "allows {most} at a time, and {} are UNKNOWN",
                usage.unknown
            ))),
            Some(most) if usage.unknown.saturating_add(usage.in_flight) >= most => {
                Room::Soon(full(format!("allows {most} at a time, and that many are unsettled")))
            }
            _ => Room::Now,
        }
    }

    pub(crate) fn reserve(&mut self, charge: &Charge) {
        self.usage.add(charge);
        self.usage.in_flight = self.usage.in_flight.saturating_add(1);
    }

    pub(crate) fn lose_track_of_one(&mut self) {
        self.settle_one(false);
        self.usage.unknown = self.usage.unknown.saturating_add(1);
    }

    pub(crate) fn settle_one(&mut self, was_unknown: bool) {
        let count = if was_unknown { &mut self.usage.unknown } else { &mut self.usage.in_flight };
        *count = count.saturating_sub(1);
    }

    /// A charge that has already left the window must not free its amount a second time.
    pub(crate) fn refund(&mut self, charge: &Charge) {
        if charge.at > self.usage.since {
            self.usage.subtract(charge);
        }
    }
}
