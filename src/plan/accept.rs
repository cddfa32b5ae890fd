//! Which rows `--allow` accepts.

use super::globs::Globs;
use super::verdict::{Row, Verdict};

impl Globs {
    /// A glob never accepts a loss of data.
    pub fn accept(&self, row: &Row) -> bool {
        match row.risk {
            Verdict::Safe => true,
            Verdict::DataAtRisk => self.has_exactly(&row.accept_as),
            Verdict::NeedsReview => {
                self.matches(&row.subject.to_string())
                    || row
                        .new_address
                        .as_ref()
                        .is_some_and(|new| self.matches(&new.to_string()))
            }
        }
    }
}
