//! A move, as both `scan` and a rehearsal list it.

use serde::Serialize;

use crate::propose::moves::{Cause, Move};
use crate::report::Cleaner;

#[derive(Serialize)]
pub struct JsonMove {
    from: String,
    /// Empty for a leftover that is dropped.
    to: String,
    cause: Cause,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    evidence: Vec<String>,
}

pub fn moves(moves: &[Move], cleaner: &Cleaner) -> Vec<JsonMove> {
    let convert = |listed: &Move| JsonMove {
        from: cleaner.redacted(&listed.moved.old_text()),
        to: cleaner.redacted(&listed.moved.new_text().unwrap_or_default()),
        cause: listed.cause,
        evidence: listed
            .evidence
            .iter()
            .map(|agreement| cleaner.masked(agreement))
            .collect(),
    };
    moves.iter().map(convert).collect()
}
