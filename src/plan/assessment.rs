//! The verdict on a whole plan.

use super::verdict::{Row, Verdict};
use super::wording;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assessment {
    pub verdict: Verdict,
    /// Such as "6 volumes would be destroyed and recreated empty".
    pub headline: String,
    /// Data at risk first, then what needs review, then the rest.
    pub rows: Vec<Row>,
}

impl Assessment {
    /// Puts the rows of the highest risk first, and sums them up.
    pub fn of(mut rows: Vec<Row>) -> Self {
        rows.sort_by_key(|row| std::cmp::Reverse(row.risk));
        let verdict = rows.first().map_or(Verdict::Safe, |row| row.risk);
        Self {
            verdict,
            headline: wording::headline(rows.iter()),
            rows,
        }
    }

    /// Says in the headline that these changes are not what a commit leads to.
    pub fn for_comparison(mut self) -> Self {
        if !self.rows.is_empty() {
            self.headline += " (for comparison only)";
        }
        self
    }

    /// Whether the refresh found most of the state's objects gone.
    pub fn misses_most_objects(&self) -> bool {
        self.rows.iter().any(Row::is_among_the_missing)
    }
}
