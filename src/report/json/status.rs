//! The document of `status`.

use serde_json::{Value, json};

use crate::migration::{Analysis, NextAction, StatusRow};
use crate::report::Cleaner;

pub fn status(analysis: &Analysis, rows: &[StatusRow], cleaner: &Cleaner) -> Value {
    let row = |row: &StatusRow| {
        let reads = analysis
            .reads_of(&row.id)
            .iter()
            .filter_map(|read| read.upstream_id());
        let reads: Vec<String> = reads.map(|id| cleaner.redacted(&id.to_string())).collect();
        let error = match &row.next {
            NextAction::Unknown(Some(error)) => Some(cleaner.masked(&error.with_hints())),
            _ => None,
        };
        json!({
            "id": cleaner.redacted(&row.id.to_string()),
            "backend": cleaner.redacted(&row.backend.to_string()),
            "files": row.files,
            "state": row.state,
            "next": row.next.name(),
            "reads": reads,
            "error": error,
        })
    };
    json!({"target": analysis.target, "deployments": rows.iter().map(row).collect::<Vec<_>>()})
}
