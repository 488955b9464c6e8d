//! Proposals that the server has not answered yet, kept on disk from before they are sent.
//!
//! A file is named after the command that made it, and holds the request's exact bytes. Every run
//! that is sending it holds a shared lock on it, and it is removed only by an answered run that is
//! the last to let go. A lock on the folder orders these steps between processes.

use std::{
    fs::{self, DirBuilder, File},
    io::{self, Read},
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
};

use onceward_client::FrozenProposal;
use onceward_core::Digest;

use super::output::Failure;
use crate::files::{Draft, state_home};

/// The place for one command's proposal.
pub(super) struct Outbox {
    folder: PathBuf,
    path: PathBuf,
}

pub(super) struct Kept {
    pub(super) proposal: FrozenProposal,
    /// Whether another run made it, and so may have sent it.
    pub(super) is_replay: bool,
    file: File,
}

impl Outbox {
    pub(super) fn of(command: Digest) -> Result<Self, Failure> {
        let state = state_home().ok_or_else(|| unusable("there is no home folder".into()))?;
        Ok(Self::within(&state, command))
    }

    fn within(state: &Path, command: Digest) -> Self {
        let folder = state.join("onceward/outbox");
        let name = command.to_string().replace(':', "-");
        Self { path: folder.join(name).with_extension("json"), folder }
    }

    /// What an earlier run of the command left unanswered.
    pub(super) fn find(&self) -> Result<Option<Kept>, Failure> {
        self.exclusively(|| self.open())
    }

    /// Makes `proposal` durable, unless another run has just kept its own, which is then returned.
    pub(super) fn keep(&self, proposal: FrozenProposal) -> Result<Kept, Failure> {
        self.exclusively(|| {
            if let Some(kept) = self.open()? {
                return Ok(kept);
            }
            let mut draft = Draft::private(&self.path)?;
            draft.append(proposal.bytes())?;
            let file = draft.replace()?;
            // The folders may be as new as the file.
            for folder in self.folder.ancestors().skip(1).take(2) {
                File::open(folder)?.sync_all()?;
            }
            file.lock_shared()?;
            Ok(Kept { proposal, is_replay: false, file })
        })
    }

    /// Forgets an answered proposal, so that the same command makes a new operation next time.
    pub(super) fn release(&self, kept: Kept) -> Result<(), Failure> {
        self.exclusively(|| {
            kept.file.unlock()?;
            match kept.file.try_lock() {
                Ok(()) => fs::remove_file(&self.path),
                Err(fs::TryLockError::WouldBlock) => Ok(()),
                Err(fs::TryLockError::Error(error)) => Err(error),
            }
        })
    }

    fn open(&self) -> io::Result<Option<Kept>> {
        let mut file = match File::open(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            opened => opened?,
        };
        file.lock_shared()?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        let proposal = FrozenProposal::from_bytes(bytes).map_err(|why| {
            let advice = "look for its operation with `onceward list`, then delete the file";
            io::Error::other(format!("it is damaged ({}); {advice}", why.message))
        })?;
        Ok(Some(Kept { proposal, is_replay: true, file }))
    }

    fn exclusively<T>(&self, step: impl FnOnce() -> io::Result<T>) -> Result<T, Failure> {
        let locked = || {
            DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)?;
            let lock = File::open(&self.folder)?;
            lock.lock()?;
            step()
        };
        locked().map_err(|error| unusable(format!("{}: {error}", self.path.display())))
    }
}

fn unusable(why: String) -> Failure {
    let next =
        "A proposal is kept on disk until it is answered. XDG_STATE_HOME chooses the folder.";
    Failure::failed("OUTBOX_UNUSABLE", why, next)
}

#[cfg(test)]
mod tests {
    use onceward_testkit::Scratch;

    use super::*;

    fn proposal(key: &str) -> FrozenProposal {
        let json =
            format!(r#"{{"operation":"o","target":{{}},"input":{{}},"idempotencyKey":"{key}"}}"#);
        FrozenProposal::from_bytes(json.into()).unwrap()
    }

    #[test]
    fn an_answered_run_leaves_the_proposal_to_one_that_is_still_sending() {
        let state = Scratch::create();
        let outbox = Outbox::within(state.path(), Digest::of_bytes("command"));
        let answered = outbox.keep(proposal("first")).unwrap();
        let killed = outbox.keep(proposal("second")).unwrap();
        assert_eq!(killed.proposal.key(), "first");

        outbox.release(answered).unwrap();
        drop(killed);
        let rerun = outbox.find().unwrap().unwrap();
        assert_eq!(rerun.proposal.bytes(), proposal("first").bytes());

        outbox.release(rerun).unwrap();
        assert!(outbox.find().unwrap().is_none());
    }

    #[test]
    fn a_damaged_file_is_never_replaced_by_a_new_key() {
        let state = Scratch::create();
        let outbox = Outbox::within(state.path(), Digest::of_bytes("command"));
        drop(outbox.keep(proposal("first")).unwrap());
        fs::write(&outbox.path, "{").unwrap();
        assert!(outbox.keep(proposal("second")).is_err());
        assert_eq!(fs::read(&outbox.path).unwrap(), b"{");
    }
}
