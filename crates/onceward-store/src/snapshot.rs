//! Turns [`Reads`] into a [`Snapshot`].

use std::collections::HashSet;

use onceward_core::{
    Digest, GrantKey, OperationKey, Reads, SlotKey, Snapshot, Time, Uuid, grant::Grant,
    operation::Slot, record::RecordKey,
};
use onceward_runtime::StoreError;

use crate::sql::{Result, Row, Session, Statement, records};

/// SQLite has one writer, so only a transaction on PostgreSQL takes locks.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Locking {
    None,
    Postgres,
}

/// The order in which every transaction takes its locks, so that none can deadlock. Grants keep
/// the order that they were asked in, since a root's lock covers the order beneath it.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) enum Lock {
    Migration,
    Configuration,
    IdempotencyKey(u32),
    Operation(Uuid),
    /// Two names can share a lock. It is then taken exclusively first, and never upgraded.
    Record {
        key: u32,
        shared: bool,
    },
    Grants,
    Slot(u32),
}

impl Lock {
    /// The first lock of its variant.
    fn kind(self) -> Self {
        match self {
            Self::IdempotencyKey(_) => Self::IdempotencyKey(0),
            Self::Operation(_) => Self::Operation(Uuid::nil()),
            Self::Record { .. } => Self::Record { key: 0, shared: false },
            Self::Slot(_) => Self::Slot(0),
            single => single,
        }
    }

    /// An advisory lock also covers a row that does not exist yet.
    pub(crate) fn advisory(self, shared: bool) -> Statement {
        let (class, key) = match self {
            Self::IdempotencyKey(key) => (1, key),
            Self::Slot(key) => (2, key),
            Self::Migration => (3, 0),
            Self::Record { key, .. } => (5, key),
            _ => (4, 0),
        };
        let sql = match shared {
            true => "SELECT pg_advisory_xact_lock_shared(($1 << 32) + $2)::text",
            false => "SELECT pg_advisory_xact_lock(($1 << 32) + $2)::text",
        };
        Statement::repeatable(sql).bind(0x4f57_0000_u32 + class).bind(key)
    }
}

/// Where a statement's rows go. The number is the position of the `Reads` that asked for them.
#[derive(Clone, Copy)]
enum Part {
    Nothing,
    Configuration,
    Grants,
    Operation(usize),
    Record(usize),
    Slot(usize),
    Compensations(usize),
}

struct Plan {
    locking: Locking,
    /// Each runs once its lock is held.
    steps: Vec<(Lock, Part, Statement)>,
    grants: HashSet<Uuid>,
}

impl Plan {
    fn new(all: &[Reads], locking: Locking, now_sql: &str) -> Self {
        let mut plan = Self { locking, steps: Vec::new(), grants: HashSet::new() };
        plan.lock(Lock::Configuration, !all.iter().any(|reads| reads.exclusive));
        let select = Statement::new("SELECT freezes, digest FROM configuration");
        plan.steps.push((Lock::Configuration, Part::Configuration, select));
        for (index, reads) in all.iter().enumerate() {
            reads.operation.iter().for_each(|key| plan.add_operation(index, key));
            plan.add_records(index, reads);
            if index == 0 || all.first().is_some_and(|first| first.grants != reads.grants) {
                plan.add_grants(&reads.grants, now_sql);
            }
            reads.slot.iter().for_each(|key| plan.add_slot(index, key));
            plan.steps.extend(reads.compensations_of.map(|original| {
                let select = Statement::new("SELECT id FROM operations WHERE compensates = $1");
                (Lock::Slot(u32::MAX), Part::Compensations(index), select.bind(original))
            }));
        }
        // Locks keep their order, and each kind's reads follow all its locks, as one run.
        plan.steps
            .sort_by_key(|(lock, part, _)| (lock.kind(), !matches!(part, Part::Nothing), *lock));
        plan
    }

    fn add_operation(&mut self, index: usize, key: &OperationKey) {
        match key {
            OperationKey::Id(id) => {
                let select = Statement::repeatable("SELECT record FROM operations WHERE id = $1");
                self.select_locked(Lock::Operation(*id), Part::Operation(index), select.bind(*id));
            }
            OperationKey::Idempotency { tenant, actor, key } => {
                let name = Digest::of_bytes(format!("{tenant} {actor} {key}"));
                let lock = Lock::IdempotencyKey(name.prefix());
                self.lock(lock, false);
                self.steps.push((lock, Part::Operation(index), select_keyed(tenant, key, actor)));
            }
        }
    }

    fn add_records(&mut self, index: usize, reads: &Reads) {
        let mut seen = HashSet::new();
        let changed = reads.records.iter().map(|key| (key, false));
        for (key, shared) in changed.chain(reads.consults.iter().map(|key| (key, true))) {
            let RecordKey { kind, tenant, name } = key;
            if !seen.insert((kind, tenant, name)) {
                continue;
            }
            let key = Digest::of_bytes(format!("{kind} {tenant} {name}")).prefix();
            let lock = Lock::Record { key, shared };
            self.lock(lock, shared);
            let select = Statement::new(
                "SELECT record FROM records WHERE kind = $1 AND tenant = $2 AND name = $3",
            );
            self.steps.push((
                lock,
                Part::Record(index),
                select.bind(*kind).bind(tenant).bind(name),
            ));
        }
    }

    fn add_grants(&mut self, key: &GrantKey, now_sql: &str) {
        match key {
            GrantKey::Ids(ids) => {
                for id in ids {
                    if self.grants.insert(*id) {
                        let select = Statement::new("SELECT record FROM grants WHERE id = $1");
                        self.select_locked(Lock::Grants, Part::Grants, select.bind(*id));
                    }
                }
            }
            GrantKey::HeldBy { tenant, holder } => {
                let select = select_held(tenant.clone(), holder.clone(), now_sql);
                self.steps.push((Lock::Grants, Part::Grants, select));
            }
            GrantKey::Standing => {
                let select = Statement::new("SELECT record FROM grants WHERE standing IS NOT NULL");
                self.select_locked(Lock::Grants, Part::Grants, select);
            }
        }
    }

    fn add_slot(&mut self, index: usize, key: &SlotKey) {
        let (sql, name) = match key {
            SlotKey::Identity(name) => ("SELECT record FROM slots WHERE identity = $1", name),
            SlotKey::Address(name) => ("SELECT record FROM slots WHERE held_at = $1", name),
        };
        let digest = Digest::of_bytes(name);
        let lock = Lock::Slot(digest.prefix());
        if matches!(key, SlotKey::Identity(_)) {
            self.lock(lock, false);
        }
        self.steps.push((lock, Part::Slot(index), Statement::repeatable(sql).bind(digest)));
    }

    fn lock(&mut self, lock: Lock, shared: bool) {
        if self.locking == Locking::Postgres {
            self.steps.push((lock, Part::Nothing, lock.advisory(shared)));
        }
    }

    fn select_locked(&mut self, lock: Lock, part: Part, mut select: Statement) {
        if self.locking == Locking::Postgres {
            select.sql += " FOR UPDATE";
        }
        self.steps.push((lock, part, select));
    }
}

/// Given three equalities and few statistics, PostgreSQL thinks the index of actors as good as that
/// of keys, and keeps its plan while the table grows. Only the index of keys gives this order.
pub(crate) fn select_keyed(tenant: &str, key: &str, actor: &str) -> Statement {
    let sql = "SELECT record FROM operations
               WHERE tenant = $1 AND idempotency_key BETWEEN $2 AND $2 AND actor || '' = $3
               ORDER BY idempotency_key";
    Statement::repeatable(sql).bind(tenant).bind(key).bind(actor)
}

/// Sorting on an expression keeps the planner from walking all that the holder ever had.
pub(crate) fn select_held(tenant: String, holder: String, now_sql: &str) -> Statement {
    let sql = format!(
        "SELECT record FROM grants WHERE tenant = $1 AND holder = $2 AND ends_at > ({now_sql})
         ORDER BY id || ''"
    );
    Statement::new(sql).bind(tenant).bind(holder)
}

/// Reads without locks.
#[cfg(test)]
pub(crate) async fn load(session: &impl Session, reads: Reads) -> Result<Snapshot> {
    let (mut snapshots, grants) = load_together(session, None, &[reads], Locking::None).await?;
    Ok(Snapshot { grants, ..snapshots.pop().unwrap_or_default() })
}

/// Gives a snapshot without grants for each of `all`, and every grant that any of them asked for.
/// `begin` goes out in the same round trip, ahead of the reads.
pub(crate) async fn load_together<S: Session>(
    session: &S,
    begin: Option<Statement>,
    all: &[Reads],
    locking: Locking,
) -> Result<(Vec<Snapshot>, Vec<Grant>)> {
    let steps = Plan::new(all, locking, S::NOW).steps.into_iter();
    let steps = steps.map(|(_, part, statement)| (part, statement));
    let begin = begin.map(|begin| (Part::Nothing, begin));
    let (parts, statements): (Vec<_>, Vec<_>) = begin.into_iter().chain(steps).unzip();
    let (now, answers) = session.run(&statements).await?;

    let mut snapshots = vec![Snapshot { now, ..Snapshot::default() }; all.len()];
    let mut grants = Vec::new();
    let unasked = || StoreError("a row came back that nothing asked for".into());
    for (part, rows) in parts.into_iter().zip(answers) {
        match part {
            Part::Nothing => {}
            Part::Configuration => {
                let active = rows.first().map(digest).transpose()?;
                let freezes = records(&rows)?.pop().unwrap_or_default();
                for snapshot in &mut snapshots {
                    snapshot.configuration = active;
                    snapshot.freezes.clone_from(&freezes);
                }
            }
            Part::Grants => grants.extend(records(&rows)?),
            Part::Operation(index) => {
                snapshots.get_mut(index).ok_or_else(unasked)?.operation = records(&rows)?.pop();
            }
            Part::Record(index) => {
                snapshots.get_mut(index).ok_or_else(unasked)?.records.0.extend(records(&rows)?);
            }
            Part::Slot(index) => {
                // An address has two holders if its object was replaced; an UNKNOWN matters more.
                let is_unknown = |slot: &Slot| slot.held_against(None).map(|hold| hold.unknown);
                let slot = records(&rows)?.into_iter().max_by_key(is_unknown);
                snapshots.get_mut(index).ok_or_else(unasked)?.slot = slot;
            }
            Part::Compensations(index) => {
                let ids = rows.iter().map(|row| row.id(0)).collect::<Result<_>>()?;
                snapshots.get_mut(index).ok_or_else(unasked)?.compensations = ids;
            }
        }
    }
    move_windows(session, &mut grants, now).await?;
    Ok((snapshots, grants))
}

fn digest(row: &Row) -> Result<Digest> {
    row.text(1)?.parse().map_err(|why| StoreError(format!("the configuration's digest: {why}")))
}

async fn move_windows(session: &impl Session, grants: &mut [Grant], now: Time) -> Result<()> {
    let shifts = grants.iter_mut().filter_map(|grant| {
        let (after, until) = grant.window_shift(now)?;
        let select = Statement::new(
            "SELECT record FROM charges WHERE grant_id = $1 AND charged_at > $2 AND charged_at <= $3",
        );
        let select = select.bind(grant.id).bind(after).bind(until);
        Some((grant, select))
    });
    let (grants, statements): (Vec<_>, Vec<_>) = shifts.unzip();
    if !grants.is_empty() {
        for (grant, rows) in grants.into_iter().zip(session.run(&statements).await?.1) {
            grant.move_window(now, &records(&rows)?);
        }
    }
    Ok(())
}
