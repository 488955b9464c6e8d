//! The store's URL, read as libpq would read it.

use std::{env, path::Path};

use percent_encoding::percent_decode_str;
use rustls::ClientConfig;
use tokio_postgres::{
    Config,
    config::{Host, SslMode},
};

use super::tls::{self, Authorities, Trust};

/// The parser's own message can quote the URL, and with it a password.
const MALFORMED: &str = "the URL is not of the form postgres://user@host:5432/db, or has an \
    unknown parameter; write an @ in a password as %40";
const UNSUPPORTED: [&str; 5] = ["sslcert", "sslkey", "sslpassword", "sslcrl", "sslcrldir"];

/// Where a PostgreSQL database is, and how its server must prove itself.
pub struct PostgresServer {
    pub(super) config: Config,
    pub(super) tls: ClientConfig,
}

impl PostgresServer {
    /// Makes no connection. `read` gives the text of the file that `sslrootcert` names.
    pub fn at(url: &str, read: impl Fn(&Path) -> Result<String, String>) -> Result<Self, String> {
        let (url, asked) = TlsParameters::split_from(url)?;
        let mut config: Config = url.parse().map_err(|_| MALFORMED)?;
        if config.get_hosts().is_empty() {
            // The driver makes no handshake without a name.
            for address in config.get_hostaddrs().to_vec() {
                config.host(address.to_string());
            }
        }
        let (mode, trust) = asked.or_ambient().resolve(read)?;
        let is_local = config.get_hostaddrs().is_empty()
            && config.get_hosts().iter().all(|host| matches!(host, Host::Unix(_)));
        config.ssl_mode(if is_local { SslMode::Disable } else { mode });
        Ok(Self { config, tls: tls::client(trust).map_err(|error| error.to_string())? })
    }

    /// Its hosts and ports, for a message.
    pub fn address(&self) -> String {
        let ports = self.config.get_ports().iter().copied().cycle().chain(std::iter::repeat(5432));
        let each = self.config.get_hosts().iter().zip(ports).map(|(host, port)| match host {
            Host::Tcp(name) => format!("{name}:{port}"),
            Host::Unix(folder) => folder.display().to_string(),
        });
        Vec::from_iter(each).join(" or ")
    }
}

/// The parameters that the driver knows only in part.
#[derive(Default)]
struct TlsParameters {
    mode: Option<String>,
    root: Option<String>,
}

impl TlsParameters {
    /// Also gives the URL without them.
    fn split_from(url: &str) -> Result<(String, Self), String> {
        // A password may hold a question mark.
        let (login, rest) = url.split_at(url.find('@').map_or(0, |at| at + 1));
        let (place, query) = rest.split_once('?').unwrap_or((rest, ""));
        // The driver would take an `@` in the query for the end of a login, and lose `sslmode`.
        if place.contains('@') || login.matches('/').count() > 2 {
            return Err(MALFORMED.into());
        }
        let (mut found, mut others) = (Self::default(), Vec::new());
        for parameter in query.split('&').filter(|parameter| !parameter.is_empty()) {
            let (key, value) = parameter.split_once('=').ok_or(MALFORMED)?;
            let decode = |text| percent_decode_str(text).decode_utf8().map_err(|_| MALFORMED);
            match &*decode(key)? {
                "sslmode" => found.mode = Some(decode(value)?.into()),
                "sslrootcert" => found.root = Some(decode(value)?.into()),
                key if UNSUPPORTED.contains(&key) => {
                    return Err(format!("{key} is not supported; sslmode and sslrootcert are"));
                }
                _ => others.push(parameter),
            }
        }
        Ok((format!("{login}{place}?{}", others.join("&")), found))
    }

    /// Whoever has told `psql` to verify a server expects no less of this program.
    fn or_ambient(self) -> Self {
        let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
        let at_home = || {
            let file = env::home_dir()?.join(".postgresql/root.crt");
            file.to_str().filter(|_| file.exists()).map(String::from)
        };
        Self {
            mode: self.mode.or_else(|| variable("PGSSLMODE")),
            root: self.root.or_else(|| variable("PGSSLROOTCERT")).or_else(at_home),
        }
    }

    fn resolve(
        self,
        read: impl Fn(&Path) -> Result<String, String>,
    ) -> Result<(SslMode, Trust), String> {
        let from_file = |path: &str| {
            let authorities = read(path.as_ref()).and_then(|pem| Authorities::from_pem(&pem));
            authorities.map_err(|why| format!("sslrootcert: {why}"))
        };
        let chain_if_given = |root: Option<&str>| {
            root.map_or(Ok(Trust::Anyone), |path| from_file(path).map(Trust::Chain))
        };
        Ok(match (self.mode.as_deref(), self.root.as_deref()) {
            (None | Some("verify-full"), Some("system")) => {
                (SslMode::Require, Trust::ChainAndName(Authorities::of_system()?))
            }
            // Anyone can get a public authority's certificate for some name.
            (_, Some("system")) => {
                return Err("sslrootcert=system needs sslmode=verify-full".into());
            }
            (Some("disable"), _) => (SslMode::Disable, Trust::Anyone),
            (None | Some("allow" | "prefer"), root) => (SslMode::Prefer, chain_if_given(root)?),
            (Some("require"), root) | (Some("verify-ca"), root @ Some(_)) => {
                (SslMode::Require, chain_if_given(root)?)
            }
            (Some("verify-full"), Some(path)) => {
                (SslMode::Require, Trust::ChainAndName(from_file(path)?))
            }
            (Some(mode @ ("verify-ca" | "verify-full")), None) => {
                return Err(format!("sslmode={mode} needs sslrootcert: a PEM file, or `system`"));
            }
            (Some(_), _) => {
                let modes = "disable, allow, prefer, require, verify-ca or verify-full";
                return Err(format!("sslmode is one of {modes}"));
            }
        })
    }
}
