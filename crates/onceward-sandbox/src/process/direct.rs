//! A process with no sandbox. A process group is all that holds its tree together.

use std::io;
use std::os::fd::OwnedFd;
use std::process::ExitStatus;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::process::{Child, Command};

use super::Error;
use crate::os::{self, Launch};

pub(super) struct Direct {
    child: Child,
    group: Option<Pid>,
}

impl Direct {
    pub(super) fn start(launch: Launch, streams: [OwnedFd; 3]) -> Result<Self, Error> {
        let [stdin, stdout, stderr] = streams;
        let mut command = Command::new(launch.program());
        command.args(launch.argv.iter().skip(1)).env_clear().envs(&launch.env);
        command.current_dir(&launch.cwd).stdin(stdin).stdout(stdout).stderr(stderr);
        os::set_apart(command.as_std_mut());
        let child = command.spawn().map_err(|error| launch.not_started(error))?;
        let group = child.id().and_then(|id| Pid::from_raw(id.cast_signed()));
        Ok(Self { child, group })
    }

    pub(super) async fn wait(&mut self) -> io::Result<ExitStatus> {
        let status = self.child.wait().await?;
        self.end_group();
        Ok(status)
    }

    fn end_group(&mut self) {
        if let Some(group) = self.group.take() {
            _ = kill_process_group(group, Signal::KILL);
        }
    }
}

impl Drop for Direct {
    fn drop(&mut self) {
        self.end_group();
    }
}
