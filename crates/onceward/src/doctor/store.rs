//! Looks at the store from outside: opening it would lock and migrate it.

use std::{
    fs::OpenOptions,
    io::{self, Read},
    path::Path,
    time::Duration,
};

use onceward_runtime::checkup::Findings;
use tokio::{net::TcpStream, time::timeout};

use crate::config::Storage;

const SQLITE_HEADER: &[u8] = b"SQLite format 3\0";
const PATIENCE: Duration = Duration::from_secs(5);

pub(super) async fn examine(storage: &Storage) -> Findings {
    let mut findings = Findings::default();
    match storage {
        Storage::Sqlite { path, .. } => sqlite(path, &mut findings),
        Storage::Postgres { server, .. } => postgres(&server.address(), &mut findings).await,
    }
    findings
}

fn sqlite(path: &Path, findings: &mut Findings) {
    let (shown, mut start) = (path.display(), Vec::new());
    let opened = OpenOptions::new().read(true).write(true).open(path);
    match opened.and_then(|file| file.take(SQLITE_HEADER.len() as u64).read_to_end(&mut start)) {
        Ok(length) if length == 0 || start == SQLITE_HEADER => {
            findings.passed("file", format!("{shown} can be read and written"));
            findings
                .unchecked("contents", "its schema and records; `onceward backup` reads them all");
        }
        Ok(_) => findings.failed("file", format!("{shown} is not a SQLite database")),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            findings.warning(
                "file",
                format!("{shown} does not exist; the next start makes an empty store"),
            );
        }
        Err(error) => {
            findings.failed("file", format!("{shown} cannot be read and written: {error}"))
        }
    }
    // Its log and its lock are made beside it.
    let folder = path.parent().unwrap_or(path);
    if let Err(error) = tempfile::tempfile_in(folder) {
        findings.failed("folder", format!("no file can be made in {}: {error}", folder.display()));
    }
}

/// A node needs only one of the `addresses` to answer.
async fn postgres(addresses: &str, findings: &mut Findings) {
    let (mut is_reached, mut silent) = (false, Vec::new());
    for address in addresses.split(" or ") {
        if address.starts_with('/') {
            findings.unchecked("server", format!("the socket in {address}"));
            continue;
        }
        match timeout(PATIENCE, TcpStream::connect(address))
            .await
            .unwrap_or_else(|late| Err(late.into()))
        {
            Ok(_) => {
                is_reached = true;
                findings.passed("server", format!("{address} accepts connections"));
            }
            Err(error) => silent.push(format!("{address} cannot be reached: {error}")),
        }
    }
    for detail in silent {
        match is_reached {
            true => findings.warning("server", detail),
            false => findings.failed("server", detail),
        }
    }
    findings
        .unchecked("contents", "its TLS, the login and the schema; a node's /readyz covers them");
}
