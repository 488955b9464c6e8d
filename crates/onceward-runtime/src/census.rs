//! What in a tenant waits for a person, or for a receiver.

use onceward_core::{
    Code, Reads, Reason, Snapshot, Span, Time,
    notice::Notice,
    operation::{Lifecycle, Operation},
    record::Kind,
    rules::{Principal, Role},
};

use crate::{OperationQuery, RecordQuery, Runtime};

/// An outbox or a log that is this far behind is an alarm, whatever the true number.
const MOST_COUNTED: u32 = 1000;

pub struct Census {
    pub reviews: Waiting,
    /// Those that still hold their target.
    pub unknown: Waiting,
    /// Break-glass operations that no second person has reviewed.
    pub emergencies: Waiting,
    /// Those whose time to be sent has come.
    pub notices: Waiting,
    pub freezes: Waiting,
    /// Events that are not yet in the Merkle log.
    pub unlogged: Waiting,
}

pub struct Waiting {
    pub count: usize,
    pub longest: Span,
}

impl Waiting {
    fn of(starts: impl Iterator<Item = Time>, now: Time) -> Self {
        let (count, first) = starts.fold((0, now), |(count, first), at| (count + 1, first.min(at)));
        Self { count, longest: now.since(first) }
    }
}

impl Runtime {
    pub async fn census(&self, caller: &Principal) -> Result<Census, Reason> {
        let rules = self.rules.tenant(&caller.tenant)?;
        if !rules.has_role(&caller.name, Role::Admin) {
            return Err(Code::Forbidden.because("metrics are for admins"));
        }
        let (name, tenant) = (&caller.tenant, Some(caller.tenant.clone()));
        let Snapshot { now, freezes, .. } = self.store.read(Reads::default()).await?;
        let of_tenant = OperationQuery { tenant: tenant.clone(), ..OperationQuery::default() };
        let that_are =
            |lifecycle| OperationQuery { lifecycle: Some(lifecycle), ..of_tenant.clone() };
        let reviews = self.all_operations(that_are(Lifecycle::AwaitingApproval)).await?;
        let unknown = self.all_operations(that_are(Lifecycle::Unknown)).await?;
        let unreviewed = OperationQuery { unacknowledged_in: tenant.clone(), ..<_>::default() };
        let emergencies = self.all_operations(unreviewed).await?;
        let notices =
            RecordQuery { kind: Notice::KIND, tenant, limit: MOST_COUNTED, ..<_>::default() };
        let notices = self.store.records(notices).await?;
        let unlogged = self.store.log().unlogged(name, MOST_COUNTED).await?;

        let sent_at = |it: &Operation| it.wrote_at().unwrap_or(it.created_at);
        // Those of a channel that has been removed only wait to expire.
        let notices = notices.all::<Notice>().filter(|it| rules.channels.contains_key(&it.channel));
        let in_force = freezes.iter().filter(|freeze| freeze.concerns(name));
        Ok(Census {
            reviews: Waiting::of(reviews.iter().map(|it| it.created_at), now),
            unknown: Waiting::of(
                unknown.iter().filter(|it| it.vacated.is_none()).map(sent_at),
                now,
            ),
            emergencies: Waiting::of(emergencies.iter().map(|it| it.created_at), now),
            notices: Waiting::of(notices.map(|it| it.at).filter(|at| *at <= now), now),
            freezes: Waiting::of(in_force.map(|freeze| freeze.imposed.at), now),
            unlogged: Waiting::of(unlogged.iter().map(|event| event.at), now),
        })
    }
}
