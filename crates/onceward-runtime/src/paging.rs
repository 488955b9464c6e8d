//! Pages of lists.

use onceward_core::{Code, Reason, api::Page};

const DEFAULT_SIZE: u32 = 50;
const MAX_SIZE: u32 = 200;
/// The page size for work that goes through a whole list.
pub(crate) const BATCH: u32 = 500;

/// Checks a list's parameters, and gives its page size.
pub(crate) fn size(limit: Option<u32>, filters: &[(&str, &Option<String>)]) -> Result<u32, Reason> {
    for (name, text) in filters {
        if text.as_ref().is_some_and(|text| text.contains(char::is_control)) {
            return Err(Code::InvalidRequest.because(format!("{name}: has a control character")));
        }
    }
    size_within(limit.unwrap_or(DEFAULT_SIZE), MAX_SIZE)
}

pub(crate) fn size_within(limit: u32, most: u32) -> Result<u32, Reason> {
    let size = Some(limit).filter(|size| (1..=most).contains(size));
    size.ok_or_else(|| Code::InvalidRequest.because(format!("limit: from 1 to {most}")))
}

/// Makes a page from up to one more item than `size`; that one shows that another page follows.
pub(crate) fn page<T>(mut items: Vec<T>, size: u32, cursor: impl Fn(&T) -> String) -> Page<T> {
    let more = items.len() > size as usize;
    items.truncate(size as usize);
    let next_cursor = items.last().filter(|_| more).map(cursor);
    Page { items, next_cursor }
}
