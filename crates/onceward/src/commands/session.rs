//! Where the server is, and who is calling.

use std::{
    env,
    ffi::OsString,
    path::{Path, PathBuf},
    process::ExitCode,
};

use clap::Args;
use onceward_client::{Client, Settings, SetupError};
use onceward_core::Uuid;

use super::{
    input,
    output::{Console, Failure, Outcome},
};

const DEFAULT_URL: &str = "http://127.0.0.1:7420";
pub(super) const ENVIRONMENT: &str = "\
Environment:
  ONCEWARD_URL         The server [default: http://127.0.0.1:7420]
  ONCEWARD_TOKEN       Your token
  ONCEWARD_TOKEN_FILE  A file that holds it instead
  ONCEWARD_CA_FILE     PEM certificates to trust beside the system's";
/// What `onceward worker` tells its program: the task, the epoch, and the last checkpoint's `resume`.
pub(crate) const LEASE_VARIABLES: [&str; 3] = [TASK, "ONCEWARD_EPOCH", "ONCEWARD_RESUME"];
pub(super) const TASK: &str = "ONCEWARD_TASK";
const EXIT_CODES: &str = "\
Exit codes:
  0 done, 1 failed, 2 bad usage or input, 3 denied or rejected, 4 waiting for a person, 5 unknown";

// A command's own arguments, beside those of every command that calls as someone.
#[derive(Args)]
#[command(after_help = format!("{ENVIRONMENT}\n\n{EXIT_CODES}"))]
pub(crate) struct Remote<T: Args> {
    #[command(flatten)]
    arguments: T,
    /// Read your token from this file
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    #[command(flatten)]
    console: Console,
}

pub(super) struct Session {
    pub(super) client: Client,
    pub(super) console: Console,
}

impl<T: Args> Remote<T> {
    pub(super) async fn run(self, command: impl AsyncFnOnce(T, &Session) -> Outcome) -> ExitCode {
        let Self { arguments, token_file, console } = self;
        let outcome = async {
            let client = connect(Some(&token(token_file.as_deref())?))?;
            command(arguments, &Session { client, console }).await
        };
        console.finish(outcome.await)
    }
}

pub(crate) fn url() -> OsString {
    variable("ONCEWARD_URL").unwrap_or_else(|| DEFAULT_URL.into())
}

pub(super) fn connect(token: Option<&str>) -> Result<Client, Failure> {
    let url = url();
    let authorities = variable("ONCEWARD_CA_FILE")
        .map(|path| input::read_text(path.as_ref(), "ONCEWARD_CA_FILE"))
        .transpose()?;
    let extra_authorities = authorities.as_deref().map(str::as_bytes);
    Client::new(Settings { url: &url.to_string_lossy(), token, extra_authorities }).map_err(
        |error| {
            let setting = match error {
                SetupError::Url => "ONCEWARD_URL",
                SetupError::Token => "the token",
                SetupError::Authority | SetupError::Tls(_) => "ONCEWARD_CA_FILE",
            };
            Failure::usage(format!("{setting}: {error}"), format!("Correct {setting}."))
        },
    )
}

/// Errors name the setting and not its value, in case the token was given in place of a path.
pub(crate) fn token(flag: Option<&Path>) -> Result<String, Failure> {
    let text = match (flag, variable("ONCEWARD_TOKEN_FILE"), variable("ONCEWARD_TOKEN")) {
        (Some(path), _, _) => input::read_text(path, "--token-file")?,
        (None, Some(path), None) => input::read_text(path.as_ref(), "ONCEWARD_TOKEN_FILE")?,
        (None, None, Some(token)) => token.to_string_lossy().into_owned(),
        (None, Some(_), Some(_)) => {
            return Err(Failure::usage(
                "ONCEWARD_TOKEN and ONCEWARD_TOKEN_FILE are both set, and may name different people",
                "Unset one, or give --token-file, which overrides both.",
            ));
        }
        (None, None, None) => {
            return Err(Failure::usage(
                "there is no token",
                "Set ONCEWARD_TOKEN or ONCEWARD_TOKEN_FILE, or give --token-file.",
            ));
        }
    };
    Ok(text.trim().to_owned())
}

pub(crate) fn task_id() -> Option<Uuid> {
    variable(TASK)?.to_str()?.parse().ok()
}

/// An empty variable counts as unset.
pub(crate) fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}
