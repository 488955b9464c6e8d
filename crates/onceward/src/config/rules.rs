//! A configuration's rules alone, for commands that run where its secrets are not, such as in CI.

use std::{
    collections::BTreeMap,
    path::{self, Path, PathBuf},
};

use onceward_core::{rules::Tenant, scope::Mistake};

use super::{ConfigError, Document, Pins, Site, Source};

/// One tenant's: the one that is named, or else the only one. `policies` stand in for its own.
pub(crate) async fn load_tenant(
    path: &Path,
    name: Option<&str>,
    policies: &[PathBuf],
) -> Result<Tenant, ConfigError> {
    let (source, pins) = (Source::read(path)?.blind(), Pins::beside(path)?);
    let Document { dispatch, tenants, .. } = source.parse()?;
    let timeout = dispatch.complete().map_err(|mistake| source.locate(mistake))?.timeout;
    let (name, mut entry) =
        choose(tenants, name).map_err(|why| source.locate(Mistake::at(&["tenants"], why)))?;
    if !policies.is_empty() {
        entry.policies =
            policies.iter().map(|it| path::absolute(it).unwrap_or_else(|_| it.clone())).collect();
    }
    let (folder, state_dir) = (source.folder(), Path::new(""));
    let site = Site {
        tenant: &name,
        folder,
        state_dir,
        pins: &pins,
        started: &[],
        timeout,
        public_url: None,
    };
    Ok(entry.load(&source, site).await?.tenant)
}

fn choose<T>(mut tenants: BTreeMap<String, T>, name: Option<&str>) -> Result<(String, T), String> {
    let names = Vec::from_iter(tenants.keys().map(String::as_str)).join(", ");
    match name {
        Some(name) => {
            tenants.remove_entry(name).ok_or_else(|| format!("{name:?} is not among: {names}"))
        }
        None if tenants.len() > 1 => Err(format!("say which `tenant` the cases are for: {names}")),
        None => tenants.pop_first().ok_or_else(|| "declare at least one tenant".into()),
    }
}
