//! Runs a program to its end, and keeps what it printed.

use std::process::ExitStatus;
use std::sync::Arc;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::unix::pipe;

use super::{Command, Error, Launcher};
use crate::{Boundary, Witness};

#[derive(Clone, Copy, Debug)]
pub struct Capture<'a> {
    pub stdin: &'a [u8],
    /// Both streams go to [`Output::stdout`], in the order written.
    pub merged: bool,
    /// The most that is taken from each stream, in bytes.
    pub limit: usize,
}

#[derive(Debug)]
pub struct Output {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Launcher {
    /// [`Self::spawn`], and then waits. Dropping the future ends the whole process tree.
    pub async fn output(
        self,
        boundary: &Boundary,
        witness: Arc<dyn Witness>,
        command: &Command,
        capture: Capture<'_>,
    ) -> Result<Output, Error> {
        let (mut tree, mut stdin, stdout, stderr) =
            self.start(boundary, witness, command, capture.merged).await?;
        let feed = async move {
            // A program may end without reading its input.
            _ = stdin.write_all(capture.stdin).await;
            Ok(())
        };
        let (status, stdout, stderr, ()) = tokio::try_join!(
            tree.wait(),
            drain(stdout, "standard output", capture.limit),
            drain(stderr, "standard error", capture.limit),
            feed,
        )?;
        Ok(Output { status, stdout, stderr })
    }
}

async fn drain(pipe: pipe::Receiver, stream: &'static str, limit: usize) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    pipe.take(limit as u64 + 1).read_to_end(&mut bytes).await.map_err(Error::Lost)?;
    if bytes.len() > limit {
        return Err(Error::TooMuchOutput { stream, limit });
    }
    Ok(bytes)
}
