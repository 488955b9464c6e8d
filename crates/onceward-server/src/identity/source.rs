//! Where an issuer's keys come from: a file, a URL, or OpenID Connect discovery.

use std::path::{Path, PathBuf};

use super::{
    keys::Keys,
    remote::{IssuerToken, Remote, about},
};

/// How to get an issuer's keys. The default is discovery, trusting the system's authorities.
#[derive(Clone, Default)]
pub struct Issuer {
    pub jwks_url: Option<String>,
    pub jwks_file: Option<PathBuf>,
    /// Trusted in place of the system's authorities.
    pub ca_file: Option<PathBuf>,
    pub token: Option<IssuerToken>,
}

pub(super) enum Source {
    File(PathBuf),
    Url(Remote),
    Discovery { remote: Remote, issuer: String },
}

impl Source {
    pub(super) fn new(issuer: &str, settings: Issuer) -> Result<Self, String> {
        match settings {
            Issuer { jwks_file: Some(path), jwks_url: None, ca_file: None, token: None } => {
                if keys_in(&path, std::fs::read(&path))?.is_empty() {
                    return Err(format!("{} has no public key for signatures", path.display()));
                }
                Ok(Self::File(path))
            }
            Issuer { jwks_file: Some(_), .. } => {
                Err("a key file takes no URL, certificate authority or token beside it".into())
            }
            Issuer { jwks_url: Some(url), ca_file, token, .. } => {
                Remote::new(&url, ca_file, token).map(Self::Url)
            }
            Issuer { ca_file, token, .. } => {
                let remote = Remote::for_discovery(issuer, ca_file, token).map_err(|why| {
                    format!("without `jwksUrl` or `jwksFile` its keys are discovered, but {why}")
                })?;
                Ok(Self::Discovery { remote, issuer: issuer.into() })
            }
        }
    }

    pub(super) async fn fetch(&self) -> Result<Keys, String> {
        match self {
            Self::File(path) => keys_in(path, tokio::fs::read(path).await),
            Self::Url(remote) => Keys::parse(&remote.get(&remote.url).await?),
            Self::Discovery { remote, issuer } => {
                let url = remote.endpoint(&remote.discover(issuer).await?.jwks_uri);
                Keys::parse(&remote.get(&url.map_err(|why| format!("jwks_uri: {why}"))?).await?)
            }
        }
    }
}

fn keys_in(path: &Path, content: std::io::Result<Vec<u8>>) -> Result<Keys, String> {
    Keys::parse(&content.map_err(about(path))?).map_err(about(path))
}
