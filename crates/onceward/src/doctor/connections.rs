//! Has each adapter test its connection, all at once.

use futures_util::future::join_all;
use onceward_adapters::kubernetes;
use onceward_core::{
    rules::{Kind, Tenant},
    scope::Selector,
};
use onceward_runtime::{
    Adapter,
    checkup::{Brief, Enrolled, Findings, Workload},
};
use serde_json::Value;
use tokio::time::timeout;

use super::report::Section;
use crate::config::Config;

/// A test is several requests, each of which a node would give one `dispatch.timeout`.
const TIMEOUTS: u32 = 2;

pub(super) async fn examine(config: &Config) -> Vec<Section> {
    let agents = agents(config);
    let mut tests = Vec::new();
    for (name, tenant) in &config.rules.tenants {
        for (connection, adapter) in config.adapters.get(name).into_iter().flatten() {
            tests.push(examine_one(
                config,
                (name.as_str(), tenant),
                connection,
                &**adapter,
                &agents,
            ));
        }
    }
    join_all(tests).await
}

async fn examine_one(
    config: &Config,
    (name, tenant): (&str, &Tenant),
    connection: &str,
    adapter: &dyn Adapter,
    agents: &[Workload],
) -> Section {
    let (types, enrolled): (Vec<_>, Vec<_>) = enrolled_on(tenant, connection).into_iter().unzip();
    let (brief, mut findings) = (Brief { enrolled, agents }, Findings::default());
    let patience = config.rules.dispatch.timeout.duration() * TIMEOUTS;
    if timeout(patience, adapter.examine(&brief, &mut findings)).await.is_err() {
        findings.failed("connection", format!("its test did not end within {patience:?}"));
    }
    let in_cluster = brief.enrolled.iter().filter(|_| types.contains(&"kubernetes"));
    let user = findings.user.as_deref();
    Section {
        name: format!("connection {name}/{connection}"),
        endpoint: Some(adapter.endpoint().into()),
        rbac: in_cluster
            .flat_map(|enrolled| kubernetes::least_rbac(name, enrolled, user))
            .collect(),
        checks: findings.checks,
    }
}

/// Each with the type of the connection.
fn enrolled_on<'a>(tenant: &'a Tenant, connection: &str) -> Vec<(&'static str, Enrolled<'a>)> {
    let found = tenant.enrollments().iter().filter_map(|(name, enrollment)| {
        let kind = tenant.types().get(enrollment.scope.operations.first()?).ok()?;
        let mut pattern = enrollment.scope.target.clone();
        let Selector::Among(names) = pattern.0.get_mut(kind.connection_key)? else { return None };
        names.retain(|named| named == connection);
        (!names.is_empty())
            .then_some((kind.connection_type, Enrolled { name, enrollment, pattern }))
    });
    found.collect()
}

fn agents(config: &Config) -> Vec<Workload> {
    let agents = config.workloads.iter().filter_map(|(who, jwt)| {
        let identity = config.rules.tenants.get(&who.tenant)?.identity(&who.name)?;
        let mut claims = jwt.claims.clone();
        claims.extend(jwt.subject.clone().map(|subject| ("sub".to_owned(), Value::from(subject))));
        let name = format!("{}/{}", who.tenant, who.name);
        (identity.kind == Kind::Agent).then_some(Workload { name, claims })
    });
    agents.collect()
}
