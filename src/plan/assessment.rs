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
}
