//! Turning a host into addresses that may be connected to.

use std::io;
use std::net::SocketAddr;

use crate::permits::Host;
use crate::{Boundary, Layer, SinkError, Witness};

#[derive(Debug, thiserror::Error)]
pub enum ResolveError {
    #[error(transparent)]
    Sink(#[from] SinkError),
    #[error("`{host}` cannot be resolved: {cause}")]
    Lookup { host: Host, cause: io::Error },
}

/// Judges `host`, looks it up, and judges every address. Connect to these very addresses.
///
/// The name is judged before the lookup, since a query carries data to whoever owns the domain.
pub async fn resolve(
    boundary: &Boundary,
    witness: &dyn Witness,
    layer: Layer,
    host: &Host,
    port: u16,
) -> Result<Vec<SocketAddr>, ResolveError> {
    boundary.judge_host(host).at(layer).enforce(witness)?;
    let addresses = match host {
        Host::Address(address) => vec![SocketAddr::new(*address, port)],
        Host::Name(name) => tokio::net::lookup_host((name.as_str(), port))
            .await
            .map_err(|cause| ResolveError::Lookup { host: host.clone(), cause })?
            .collect(),
    };
    judge_addresses(boundary, witness, layer, host, &addresses)?;
    Ok(addresses)
}

/// One address below the floor refuses them all.
pub(super) fn judge_addresses(
    boundary: &Boundary,
    witness: &dyn Witness,
    layer: Layer,
    host: &Host,
    addresses: &[SocketAddr],
) -> Result<(), SinkError> {
    let mut verdicts = addresses.iter().map(|address| boundary.judge_address(host, address.ip()));
    let refusal = verdicts.find(|verdict| !verdict.is_allowed());
    refusal.map_or(Ok(()), |refusal| refusal.at(layer).enforce(witness))
}
