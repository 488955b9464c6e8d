//! People whom the configuration knows only by the groups that their identity provider gives them.
//!
//! Such a person acts as `USERNAME (GROUP, GROUP)`. The ledger therefore says by what right they
//! acted, and the claim can ask whether the configuration still gives those groups that right.

use std::collections::BTreeSet;

use super::{Kind, Role, Tenant};

const MAX_USERNAME_BYTES: usize = 128;

/// The name without its groups, which may change between two sign-ins.
pub fn person_of(name: &str) -> &str {
    split(name).0
}

pub(crate) fn is_same_person(one: &str, other: &str) -> bool {
    person_of(one) == person_of(other)
}

/// `None` for a username that could pass for more than a username.
pub fn member_name<'a>(username: &str, groups: impl Iterator<Item = &'a str>) -> Option<String> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.@+'|".contains(c);
    let is_username =
        (1..=MAX_USERNAME_BYTES).contains(&username.len()) && username.chars().all(is_plain);
    is_username.then(|| format!("{username} ({})", Vec::from_iter(groups).join(", ")))
}

fn split(name: &str) -> (&str, &str) {
    name.strip_suffix(')').and_then(|name| name.split_once(" (")).unwrap_or((name, ""))
}

impl Tenant {
    /// An identity's own, or those of a member's groups. Once a member is declared, the old name has
    /// none, or one person could vote under both.
    pub fn roles_of(&self, name: &str) -> BTreeSet<Role> {
        let (username, groups) = split(name);
        let groups = groups.split(", ").filter(|_| !self.usernames.contains(username));
        let of_groups = groups.filter_map(|group| self.groups.get(group));
        self.identity(name)
            .map(|it| &it.roles)
            .into_iter()
            .chain(of_groups)
            .flatten()
            .copied()
            .collect()
    }

    /// Whether `name` is a person who is declared, or is in a group that is.
    pub fn is_person(&self, name: &str) -> bool {
        match self.identity(name) {
            Some(identity) => identity.kind == Kind::Human,
            None => !self.roles_of(name).is_empty(),
        }
    }
}
