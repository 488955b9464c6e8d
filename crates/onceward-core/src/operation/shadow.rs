//! Shadow mode. An operation ends DENIED at the point where it would have gone to a person or to
//! the target, so no caller can take it for a success.

use super::Operation;
use crate::{Code, Reason};

impl Operation {
    pub(super) fn is_shadowed(&self) -> bool {
        self.enrollment.as_ref().is_some_and(|enrolled| enrolled.shadow)
    }

    /// For one that has passed every check before its review.
    pub(super) fn check_not_shadowed(&self, is_satisfied: bool) -> Result<(), Reason> {
        if !self.is_shadowed() {
            return Ok(());
        }
        let missing = usize::from(self.review.required).saturating_sub(self.approvals.len());
        let otherwise = match missing {
            _ if is_satisfied => "found that the target already has this value".into(),
            0 if self.needs_commit() => "waited for its actor's commit".into(),
            0 => "been sent".into(),
            1 => "waited for 1 approval".into(),
            _ => format!("waited for {missing} approvals"),
        };
        Err(Code::Shadowed.because(format!(
            "its enrollment is in shadow mode, so nothing was sent; otherwise it would have {otherwise}"
        )))
    }
}
