//! Shows a caller the targets that its grants reach. A grant implies reading them.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use futures_util::{StreamExt, TryStreamExt, stream};
use onceward_core::{
    Code, Reads, Reason, SlotKey,
    api::{LastChange, Page, TargetFilter, TargetView},
    json,
    rules::{Effect, Principal, Tenant},
    scope::{Compensates, Target},
};

use crate::{OperationQuery, Runtime, Subject, paging};

const MAX_LISTED: usize = 10_000;
const READS_AT_ONCE: usize = 16;
const READ_LIMIT: Duration = Duration::from_secs(5);

impl Runtime {
    pub async fn targets(
        &self,
        caller: &Principal,
        filter: TargetFilter,
    ) -> Result<Page<TargetView>, Reason> {
        let tenant = self.rules.tenant(&caller.tenant)?;
        let size = paging::size(filter.limit, &[("enrollment", &filter.enrollment)])?;
        let wanted: Target = match &filter.target {
            Some(text) => json::parse(text.as_bytes())
                .map_err(|why| Code::InvalidRequest.because(format!("target: {}", why.message)))?,
            None => Target::new(),
        };

        let (mut reached, mut undo_any) = (BTreeMap::new(), BTreeSet::new());
        for chain in self.live_chains(caller).await?.1 {
            if chain.iter().all(|grant| grant.terms.scope.compensates == Compensates::Any) {
                undo_any.extend(chain.last().map(|grant| grant.id));
            }
            for view in tenant.targets_under(&chain, filter.enrollment.as_deref(), &wanted) {
                let key = (view.enrollment.clone(), view.target.clone());
                let merged = reached.entry(key).or_insert_with(|| view.clone());
                merged.operations.extend(view.operations);
                merged.grants.extend(view.grants);
                if reached.len() > MAX_LISTED {
                    let message = format!("more than {MAX_LISTED} targets match; give `target`");
                    return Err(Code::InvalidRequest.because(message));
                }
            }
        }

        let start = filter.cursor.unwrap_or(0) as usize;
        let some = reached.into_values().skip(start).take(size as usize + 1).collect();
        let Page { items, next_cursor } =
            paging::page(some, size, |_| (start + size as usize).to_string());
        let reads = stream::iter(items).map(|view| self.fill_in(&caller.tenant, tenant, view));
        let mut items: Vec<_> = reads.buffered(READS_AT_ONCE).try_collect().await?;
        let undoable = items.iter_mut().filter(|view| !view.grants.is_disjoint(&undo_any));
        self.name_last_changes(&caller.tenant, undoable.collect()).await?;
        Ok(Page { items, next_cursor })
    }

    /// `views` are in the order of their enrollments. It looks among each one's latest operations.
    async fn name_last_changes(
        &self,
        tenant: &str,
        mut views: Vec<&mut TargetView>,
    ) -> Result<(), Reason> {
        for views in views.chunk_by_mut(|one, next| one.enrollment == next.enrollment) {
            let (tenant, enrollment) =
                (Some(tenant.into()), views.first().map(|it| it.enrollment.clone()));
            let query =
                OperationQuery { tenant, enrollment, limit: paging::BATCH, ..<_>::default() };
            let latest = self.store.operations(query).await?;
            for view in views {
                let changes = latest
                    .iter()
                    .filter(|it| it.target == view.target && it.committed_value().is_some());
                let last = changes
                    .filter(|it| it.behavior.effect == Effect::SetsValue)
                    .max_by_key(|it| it.wrote_at());
                view.last_change =
                    last.filter(|it| it.committed_value() == view.value.as_ref()).and_then(|it| {
                        let before = it.command.as_ref()?.plan.change.before.clone();
                        Some(LastChange {
                            operation_id: it.id,
                            operation: it.operation.clone(),
                            before,
                        })
                    });
            }
        }
        Ok(())
    }

    async fn fill_in(
        &self,
        tenant_name: &str,
        tenant: &Tenant,
        mut view: TargetView,
    ) -> Result<TargetView, Reason> {
        let operation = view.operations.first().cloned().unwrap_or_default();
        let readable = tenant.readable(&operation, &view.target).and_then(|enrollment| {
            Ok((enrollment, self.adapter(tenant_name, &operation, &view.target)?))
        });
        let (enrollment, adapter) = match readable {
            Ok(readable) => readable,
            Err(reason) => return Ok(TargetView { unreadable: Some(reason), ..view }),
        };
        let (target, options) = (&view.target, &enrollment.options);
        let subject = Subject { kind: &operation, target, input: None, options };
        let slot = match self.in_time(READ_LIMIT, adapter.read(subject)).await {
            Ok(reading) => {
                view.value = Some(reading.value);
                view.native = Some(reading.native);
                view.rollout = reading.rollout;
                SlotKey::Identity(reading.slot)
            }
            Err(reason) => {
                view.unreadable = Some(reason);
                SlotKey::Address(adapter.address(subject))
            }
        };
        let slot = self.store.read(Reads { slot: Some(slot), ..Reads::default() }).await?.slot;
        view.slot_holder = slot.and_then(|slot| Some(slot.held_against(None)?.reason(tenant_name)));
        Ok(view)
    }
}
