//! A secret's file, which the engine reads on its own behalf. Nothing here is judged, so the path
//! must not come from a value of the run.

use std::fs::File;
use std::io;

use rustix::fs::{self, Mode, OFlags};
use secrecy::SecretString;

use super::read_at_most;
use crate::Boundary;

const MAX_SECRET_BYTES: usize = 1 << 20;

/// The text of a secret's file, without a byte order mark or the line ends after it. Links are
/// followed, as mounted secrets are links.
pub fn read_secret(boundary: &Boundary, path: &str) -> io::Result<SecretString> {
    let path = boundary.absolute(&boundary.locate(path));
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    let file = File::from(fs::open(path, flags, Mode::empty())?);
    if !file.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let text = String::from_utf8(read_at_most(file, MAX_SECRET_BYTES)?)
        .map_err(|_| io::Error::other("it is not UTF-8 text"))?;
    Ok(text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).into())
}
