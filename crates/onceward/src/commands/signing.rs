//! Signing with a person's or an agent's own key. OpenSSH does it, so this program never holds one.

use std::{io, path::Path, process::Stdio};

use onceward_core::signature::NAMESPACE;
use tokio::{io::AsyncWriteExt, process::Command};

use super::output::Failure;

pub(super) async fn sign(key: &Path, statement: &str) -> Result<String, Failure> {
    run_ssh_keygen(key, statement).await.map_err(|why| {
        let next = "Name an Ed25519 key, or the public half of one that ssh-agent holds.";
        Failure::failed("NOT_SIGNED", format!("ssh-keygen did not sign: {why}"), next)
    })
}

async fn run_ssh_keygen(key: &Path, statement: &str) -> io::Result<String> {
    let mut command = Command::new("ssh-keygen");
    command.args(["-q", "-Y", "sign", "-n", NAMESPACE, "-f"]).arg(key);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    if let Some(mut stdin) = child.stdin.take() {
        // If it has given up already, its own message says why.
        _ = stdin.write_all(statement.as_bytes()).await;
    }
    let output = child.wait_with_output().await?;
    match output.status.success() {
        true => String::from_utf8(output.stdout).map_err(io::Error::other),
        false => Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim())),
    }
}
