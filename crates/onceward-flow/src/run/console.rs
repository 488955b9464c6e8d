//! The person watching a run. All text that reaches them has been masked.

use std::time::Duration;

use async_trait::async_trait;

/// A `step` is a task's id, with its iteration and its calling tasks, as in `deploy[2]/scale`.
#[derive(Clone, Copy, Debug)]
pub enum Progress<'a> {
    /// A line of the outermost workflow's trace, once it has been written.
    Line(&'a str),
    Began {
        workflow: &'a str,
        tasks: usize,
        resumed: bool,
    },
    Started {
        step: &'a str,
        note: &'a str,
    },
    /// `status` is one of the format's four, or `kept` for a result that a resume took over.
    Ended {
        step: &'a str,
        status: &'a str,
        detail: &'a str,
        took: Option<Duration>,
    },
    Said {
        step: &'a str,
        text: &'a str,
    },
}

#[async_trait]
pub trait Console: Send + Sync {
    fn show(&self, progress: Progress<'_>);

    /// The line that a person types in answer, or `None` if nobody is there.
    async fn ask(&self, step: &str, question: &str, hint: &str) -> Option<String>;
}
