//! The `logs` and `otlp` settings.

use std::{collections::BTreeMap, path::PathBuf};

use onceward_adapters::{http::Header, otlp::Collector};
use onceward_core::scope::Mistake;
use serde::Deserialize;

use super::{
    at,
    files::Folder,
    http::{HeaderEntry, reveal_headers},
};

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Logs {
    pub(crate) format: LogFormat,
    pub(crate) level: LogLevel,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum LogFormat {
    #[default]
    Text,
    Json,
}

/// There is no level below `info`: libraries would log requests, and so credentials.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum LogLevel {
    #[default]
    Info,
    Warn,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct OtlpEntry {
    endpoint: String,
    #[serde(default)]
    headers: BTreeMap<String, HeaderEntry>,
    ca_file: Option<PathBuf>,
}

impl OtlpEntry {
    pub(super) fn load(self, folder: &Folder) -> Result<Collector, Mistake> {
        let headers = reveal_headers(self.headers.iter(), folder)?.into_iter();
        let headers =
            headers.map(|(name, Header::Text(value) | Header::Secret(value))| (name, value));
        let ca_file = folder.optional("caFile", self.ca_file)?;
        Collector::new(&self.endpoint, headers, ca_file.as_deref()).map_err(at(&[]))
    }
}
