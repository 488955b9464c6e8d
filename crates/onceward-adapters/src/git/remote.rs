//! Where the repository is, and what `git` must be told to reach it.

use std::{
    ffi::OsString,
    io,
    path::{Path, PathBuf},
};

use base64::prelude::{BASE64_STANDARD, Engine};
use url::Url;

use super::Settings;

/// Reads no configuration, agent or default key, and trusts no host that it does not know. The
/// paths come from variables, so that the shell takes them as text.
const SSH: &str = r#"ssh -F /dev/null -o BatchMode=yes -o StrictHostKeyChecking=yes \
    -o UpdateHostKeys=no -o IdentitiesOnly=yes -o IdentityAgent=none -o ServerAliveInterval=60 \
    -o "IdentityFile=$ONCEWARD_SSH_KEY" -o "UserKnownHostsFile=$ONCEWARD_KNOWN_HOSTS""#;

/// None of these repeats the URL, which may hold a credential.
#[derive(Debug, thiserror::Error)]
pub enum ConnectError {
    #[error("the url must be https://…, http://…, ssh://…, user@host:path or a folder's path")]
    Unsupported,
    #[error("the url is malformed: {0}")]
    Malformed(#[from] url::ParseError),
    #[error(
        "the url holds a credential, query or fragment; give credentials in their own settings"
    )]
    EmbeddedCredential,
    #[error("an SSH url needs a private key")]
    NoSshKey,
    #[error("{setting} has no use with a url of the kind {protocol}")]
    Unused { setting: &'static str, protocol: &'static str },
    #[error("a path cannot be used: {0}")]
    Path(#[from] io::Error),
}

#[derive(Clone)]
pub(super) struct Remote {
    /// Free of credentials.
    pub(super) url: String,
    /// Credentials travel only here and in `config`, which is passed as variables too.
    pub(super) variables: Vec<(&'static str, OsString)>,
    pub(super) config: Vec<(&'static str, String)>,
    secrets: Vec<String>,
}

impl Remote {
    pub(super) fn new(settings: &Settings) -> Result<Self, ConnectError> {
        let (protocol, url) = parse(&settings.url)?;
        let Settings { http, ssh_key, known_hosts, ca_file, .. } = settings;
        let unused = [
            ("an HTTP credential", http.is_some() && !protocol.starts_with("http")),
            ("a CA file", ca_file.is_some() && protocol != "https"),
            ("an SSH key", ssh_key.is_some() && protocol != "ssh"),
            ("a file of known hosts", known_hosts.is_some() && protocol != "ssh"),
        ];
        if let Some((setting, _)) = unused.into_iter().find(|(_, is_unused)| *is_unused) {
            return Err(ConnectError::Unused { setting, protocol });
        }

        let variables = vec![("GIT_ALLOW_PROTOCOL", protocol.into())];
        let mut remote = Self { url, variables, config: Vec::new(), secrets: Vec::new() };
        if let Some((username, password)) = http {
            // Sent with every request: git would answer a challenge by repeating the POST.
            let encoded = BASE64_STANDARD.encode(format!("{username}:{password}"));
            remote.config.push(("http.extraHeader", format!("Authorization: Basic {encoded}")));
            remote.secrets = vec![encoded, password.clone()];
            remote.secrets.retain(|secret| !secret.is_empty());
        }
        if let Some(ca_file) = ca_file {
            remote.variables.push(("GIT_SSL_CAINFO", std::path::absolute(ca_file)?.into()));
        }
        if protocol == "ssh" {
            let key = ssh_key.as_deref().ok_or(ConnectError::NoSshKey)?;
            let known_hosts = known_hosts.as_deref().unwrap_or(Path::new("/dev/null"));
            remote.variables.extend([
                ("GIT_SSH_COMMAND", SSH.into()),
                ("ONCEWARD_SSH_KEY", quoted_for_ssh(key)?),
                ("ONCEWARD_KNOWN_HOSTS", quoted_for_ssh(known_hosts)?),
            ]);
        }
        Ok(remote)
    }

    /// Makes what git or the remote said fit for a record: one short line, with no credential even
    /// if the remote echoed it.
    pub(super) fn quote(&self, said: &str) -> String {
        const MAX_CHARS: usize = 600;
        let hide = |said: String, secret: &String| said.replace(secret, "[credential]");
        let said = self.secrets.iter().fold(said.to_owned(), hide);
        // Git's own words for a 401 suggest that it wanted to prompt.
        let said =
            said.replace("terminal prompts disabled", "the credential is missing or refused");
        let words = said.split(|c: char| c.is_whitespace() || c.is_control());
        let line = Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ");
        line.chars().take(MAX_CHARS).collect()
    }
}

/// Gives git's name for the protocol, and the address in one spelling.
fn parse(address: &str) -> Result<(&'static str, String), ConnectError> {
    let folder = |path: &Path| ("file", PathBuf::from_iter(path).display().to_string());
    if address.starts_with('/') {
        return Ok(folder(Path::new(address)));
    }
    if !address.contains("://") {
        return check_scp_style(address).map(|()| ("ssh", address.into()));
    }
    let url = Url::parse(address)?;
    // Over HTTP a lone username is often a token.
    let names_user = !url.username().is_empty() && url.scheme() != "ssh";
    if names_user || url.password().or(url.query()).or(url.fragment()).is_some() {
        return Err(ConnectError::EmbeddedCredential);
    }
    if url.scheme() == "file" {
        return url.to_file_path().map(|path| folder(&path)).or(Err(ConnectError::Unsupported));
    }
    let protocol = ["https", "http", "ssh"].into_iter().find(|known| *known == url.scheme());
    Ok((protocol.ok_or(ConnectError::Unsupported)?, url.as_str().trim_end_matches('/').into()))
}

fn check_scp_style(address: &str) -> Result<(), ConnectError> {
    let (host, path) = address.split_once(':').ok_or(ConnectError::Unsupported)?;
    if path.contains('@') {
        return Err(ConnectError::EmbeddedCredential);
    }
    let is_host = host.starts_with(char::is_alphanumeric) && !host.contains(['/', ' ']);
    // A second colon would name a remote helper, such as `ext::`.
    let is_path = !path.is_empty() && !path.starts_with([':', '-']);
    (is_host && is_path).then_some(()).ok_or(ConnectError::Unsupported)
}

fn quoted_for_ssh(path: &Path) -> io::Result<OsString> {
    let path = std::path::absolute(path)?.display().to_string();
    let escaped = path.replace('\\', r"\\").replace('"', r#"\""#).replace('%', "%%");
    Ok(format!("\"{escaped}\"").into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_gets_its_protocol_and_one_spelling() {
        for (address, protocol, url) in [
            ("https://Example.com:443/a/b.git/", "https", "https://example.com/a/b.git"),
            ("ssh://git@example.com:2222/a.git", "ssh", "ssh://git@example.com:2222/a.git"),
            ("git@example.com:a/b.git", "ssh", "git@example.com:a/b.git"),
            ("/srv/./a b.git/", "file", "/srv/a b.git"),
            ("file:///srv/a%20b.git", "file", "/srv/a b.git"),
        ] {
            assert_eq!(parse(address).unwrap(), (protocol, url.into()));
        }
    }

    #[test]
    fn a_credential_in_the_address_is_refused_and_not_repeated() {
        for address in [
            "https://me:hunter2@example.com/a.git",
            "https://hunter2@example.com/a.git",
            "https://example.com/a.git?token=hunter2",
            "https://me:hunter2/@example.com/a.git",
            "ssh://me:hunter2@example.com/a.git",
            "me:hunter2@example.com:a.git",
        ] {
            let error = parse(address).unwrap_err();
            assert!(!format!("{error} {error:?}").contains("hunter2"));
        }
    }

    #[test]
    fn no_address_names_a_program_or_an_option() {
        for address in ["ext::true", "-oProxyCommand=true:a", "git://example.com/a", "a.git", ""] {
            assert!(matches!(parse(address), Err(ConnectError::Unsupported)), "{address}");
        }
    }
}
