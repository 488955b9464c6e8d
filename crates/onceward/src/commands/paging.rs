//! Asking for one page of a list, and showing it.

use clap::Args;
use onceward_core::api::Page;
use serde::Serialize;

use super::{
    describe,
    output::{Exit, Report, Text},
};

#[derive(Args)]
pub(super) struct Paging<Cursor>
where
    Cursor: std::str::FromStr<Err: std::error::Error + Send + Sync> + Clone + Send + Sync + 'static,
{
    /// The size of a page, up to 200 [default: 50]
    #[arg(long, value_name = "COUNT")]
    pub(super) limit: Option<u32>,
    /// Continue where an earlier page ended
    #[arg(long)]
    pub(super) cursor: Option<Cursor>,
}

pub(super) fn listing<T: Serialize, const N: usize>(
    page: &Page<T>,
    titles: [&str; N],
    row: impl Fn(&T) -> [String; N],
) -> Report {
    let mut text = Text::default();
    text.table(titles, page.items.iter().map(row));
    describe::next_page(&mut text, page.next_cursor.as_ref());
    Report::new(page, text, Exit::Done)
}
