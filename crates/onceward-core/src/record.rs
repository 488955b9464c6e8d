//! What is stored beside grants and operations. Every kind is named within its tenant, and is
//! read, locked, listed and written in the same way.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{
    Reads, Snapshot, Time, Writes,
    agents::{self, Agent, Installation, Invocation, Release, Workspace},
    notice::Notice,
    profiles::{self, KeyUse, Post, mandate::Mandate, session::Session, task::Task},
    sign_in::SignIn,
};

#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct RecordKey {
    pub kind: &'static str,
    pub tenant: String,
    pub name: String,
}

/// How a record is found other than by its name. It is worked out from the record at each write,
/// so no list can say anything that the record does not.
#[derive(Clone, Debug, Default)]
pub struct Filing {
    /// What it is listed under.
    pub folder: Option<String>,
    pub trace: Option<Uuid>,
    /// When it must be [tended](Record::tend).
    pub due_at: Option<Time>,
    /// When it can be taken from its folder, if that is a queue.
    pub ready_at: Option<Time>,
    /// What a search looks in: lowercase text, and [`label`]s. With none, no search finds it.
    pub words: Option<String>,
}

/// A word that matches only whole, since no searchable text has a control character.
pub fn label(kind: &str, value: &str) -> String {
    format!("\u{1}{kind}\u{2}{value}\u{1}")
}

pub trait Filed {
    fn tenant(&self) -> &str;
    fn name(&self) -> String;
    fn filing(&self) -> Filing;
}

pub trait Kind: Filed + Clone + Into<Record> {
    const KIND: &str;

    fn within(record: &Record) -> Option<&Self>;

    fn key(tenant: &str, name: impl ToString) -> RecordKey {
        RecordKey { kind: Self::KIND, tenant: tenant.into(), name: name.to_string() }
    }
}

/// The names are stored, so none may change.
macro_rules! kinds {
    ($($kind:ident),*) => {
        #[derive(Clone, Debug, Deserialize, Serialize)]
        pub enum Record {
            $($kind(Box<$kind>),)*
        }

        impl Record {
            pub fn filed(&self) -> (RecordKey, Filing) {
                match self {
                    $(Self::$kind(one) => ($kind::key(one.tenant(), one.name()), one.filing()),)*
                }
            }
        }

        $(
            impl Kind for $kind {
                const KIND: &str = stringify!($kind);

                fn within(record: &Record) -> Option<&Self> {
                    if let Record::$kind(one) = record { Some(one) } else { None }
                }
            }

            impl From<$kind> for Record {
                fn from(one: $kind) -> Self {
                    Self::$kind(one.into())
                }
            }
        )*
    };
}

kinds!(
    Agent,
    Release,
    Workspace,
    Installation,
    Invocation,
    Task,
    Session,
    Mandate,
    Post,
    KeyUse,
    SignIn,
    Notice
);

impl Record {
    /// What [`Self::tend`] needs. Records that need no grants can be tended together.
    pub fn reads(&self) -> Reads {
        match self {
            Self::Task(task) => task.reads(),
            Self::Session(session) => session.reads(),
            Self::Mandate(mandate) => mandate.reads(),
            other => Reads::records([other.filed().0]),
        }
    }

    /// Ends each record in the snapshot that rests on a revoked grant.
    pub fn end_if_revoked(snapshot: &Snapshot) -> Writes {
        let mut writes = Writes::default();
        let Some(reason) = profiles::revoked(&snapshot.grants) else { return writes };
        for record in &snapshot.records.0 {
            match record {
                Self::Task(task) => task.lose_grant(reason.clone(), snapshot, &mut writes),
                Self::Session(session) => session.lose_grant(snapshot, &mut writes),
                Self::Mandate(mandate) => mandate.end_for(reason.clone(), snapshot, &mut writes),
                _ => {}
            }
        }
        writes
    }

    /// Does to each record in the snapshot what the passing of time requires.
    pub fn tend(snapshot: &Snapshot) -> Writes {
        let mut writes = agents::close_orphans(snapshot, snapshot.now);
        for record in &snapshot.records.0 {
            let (key, Filing { due_at, .. }) = record.filed();
            match record {
                _ if due_at.is_none_or(|due| due > snapshot.now) => {}
                Self::Task(task) => task.tend(snapshot, &mut writes),
                Self::Session(session) => session.tend(snapshot, &mut writes),
                Self::Mandate(mandate) => mandate.tend(snapshot, &mut writes),
                Self::Post(_) | Self::KeyUse(_) | Self::SignIn(_) | Self::Notice(_) => {
                    writes.deleted.push(key);
                }
                _ => {}
            }
        }
        writes
    }
}

/// Those that were asked for and exist.
#[derive(Clone, Debug, Default)]
pub struct Records(pub Vec<Record>);

impl Records {
    pub fn all<'a, T: Kind + 'a>(&'a self) -> impl Iterator<Item = &'a T> {
        self.0.iter().filter_map(T::within)
    }

    pub fn get<T: Kind>(&self, name: impl ToString) -> Option<&T> {
        let name = name.to_string();
        self.all::<T>().find(|one| one.name() == name)
    }
}
