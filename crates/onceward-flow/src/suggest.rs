//! Names, as messages quote them and remedies propose them.

/// Nobody mistypes a longer name than this, and comparing long ones is slow.
const LONGEST_NAME: usize = 64;
const MOST_LISTED: usize = 12;

/// The candidate that `name` is most likely a slip for.
pub(crate) fn nearest<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    if name.len() > LONGEST_NAME {
        return None;
    }
    let (name, tolerance) = (name.to_lowercase(), (name.len() / 3).clamp(1, 3));
    let distances = candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(name.len()) <= tolerance)
        .map(|candidate| (strsim::osa_distance(&name, &candidate.to_lowercase()), candidate));
    let (distance, best) = distances.min_by_key(|(distance, _)| *distance)?;
    (distance <= tolerance && distance < name.len()).then_some(best)
}

/// The remedy for a word that is not one of a few `choices`.
pub(crate) fn choose(word: &str, choices: &[&str]) -> String {
    match nearest(word, choices.iter().copied()) {
        Some(near) => format!("write `{near}`"),
        None => format!("use one of {}", listed(choices)),
    }
}

/// In backticks, and cut short if it is long.
pub(crate) fn quoted(name: &str) -> String {
    let mut characters = name.chars();
    let kept: String = characters.by_ref().take(LONGEST_NAME).collect();
    format!("`{kept}{}`", if characters.next().is_some() { "…" } else { "" })
}

/// The first few, each [`quoted`].
pub(crate) fn listed(names: impl IntoIterator<Item: AsRef<str>>) -> String {
    let mut names = names.into_iter();
    let mut shown: Vec<_> = names.by_ref().take(MOST_LISTED).map(|n| quoted(n.as_ref())).collect();
    shown.extend(names.next().map(|_| "…".to_owned()));
    shown.join(", ")
}

/// Proposes names from among a file's own. It searches only so many times, since a file may have
/// as many mistakes as names, and the check must stay linear.
pub(crate) struct Suggestions {
    searches_left: usize,
}

impl Suggestions {
    pub(crate) fn new() -> Self {
        Self { searches_left: 20 }
    }

    pub(crate) fn remedy<'a>(
        &mut self,
        name: &str,
        candidates: impl IntoIterator<Item = &'a str>,
        otherwise: &str,
    ) -> String {
        let Some(left) = self.searches_left.checked_sub(1) else { return otherwise.to_owned() };
        self.searches_left = left;
        match nearest(name, candidates) {
            Some(near) => format!("write `{near}`, or {otherwise}"),
            None => otherwise.to_owned(),
        }
    }
}
