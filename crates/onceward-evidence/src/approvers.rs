//! Approvers' keys that are held apart from the server, as OpenSSH's `allowed_signers` lists them.

use std::{collections::BTreeMap, str::FromStr};

use onceward_core::{
    Uuid,
    operation::Approval,
    signature::{NAMESPACE, SshKey},
};

use crate::Flaw;

#[derive(Debug, Default)]
pub struct Approvers(BTreeMap<String, Vec<SshKey>>);

impl FromStr for Approvers {
    type Err = String;

    fn from_str(file: &str) -> Result<Self, String> {
        let mut approvers = Self::default();
        for (line, number) in file.lines().map(str::trim).zip(1..) {
            if !line.is_empty() && !line.starts_with('#') {
                approvers.add(line).map_err(|why| format!("line {number}: {why}"))?;
            }
        }
        Ok(approvers)
    }
}

impl Approvers {
    /// The file may serve Git too, so a key of another kind or namespace is passed over. So is one
    /// with any other option, since that could only narrow what the key is good for.
    fn add(&mut self, line: &str) -> Result<(), &'static str> {
        let is_key_type =
            |word: &&str| ["ssh-", "ecdsa-", "sk-"].iter().any(|it| word.starts_with(it));
        let (names, options, key) = match Vec::from_iter(line.split_whitespace())[..] {
            [names, kind, key, ..] if is_key_type(&kind) => (names, None, [kind, key]),
            [names, options, kind, key, ..] if is_key_type(&kind) => {
                (names, Some(options), [kind, key])
            }
            _ => return Err("expected NAME ssh-ed25519 KEY"),
        };
        let is_ours = options.is_none_or(|options| {
            let list = options.strip_prefix("namespaces=\"").and_then(|it| it.strip_suffix('"'));
            let list = list.filter(|list| !list.contains('"'));
            list.is_some_and(|list| list.split(',').any(|it| [NAMESPACE, "*"].contains(&it)))
        });
        if is_ours && key[0] == "ssh-ed25519" {
            let key: SshKey = key.join(" ").parse()?;
            for name in names.trim_matches('"').split(',') {
                self.0.entry(name.into()).or_default().push(key.clone());
            }
        }
        Ok(())
    }

    /// Succeeds if there is an approval, and each is signed by a key of its approver's that no
    /// other of them has.
    pub fn check(&self, tenant: &str, operation: Uuid, approvals: &[Approval]) -> Result<(), Flaw> {
        if approvals.is_empty() {
            return Err(Flaw::Unapproved("it has no approval".into()));
        }
        let keys_of =
            |approval: &Approval| self.0.get(&approval.approver).cloned().unwrap_or_default();
        approvals.iter().try_for_each(|approval| {
            let others = approvals.iter().filter(|other| other.approver != approval.approver);
            let (mut own, shared) = (keys_of(approval), Vec::from_iter(others.flat_map(keys_of)));
            if own.is_empty() {
                return Err(Flaw::Unapproved(format!(
                    "no line has the exact name {}, an Ed25519 key, and no option but namespaces",
                    approval.approver
                )));
            }
            own.retain(|key| !shared.contains(key));
            let signed = approval.check_signed(tenant, operation, &own);
            signed
                .map_err(|why| Flaw::Unapproved(format!("{}: {}", approval.approver, why.message)))
        })
    }
}
