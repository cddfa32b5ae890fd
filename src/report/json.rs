//! The `--json` documents. `docs/json.md` describes them.

use std::io::{self, Write};
use std::path::Path;

use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};

use super::Cleaner;
use crate::migration::{Analysis, RehearsalReport};
use crate::propose::Resolution;
use crate::propose::moves::Move;
use crate::syntax::Location;

/// Raised when a field is removed or changes its meaning.
const FORMAT: u32 = 1;
/// Fields that hold names and paths, which are never secret and must stay usable.
const NAME_FIELDS: [&str; 21] = [
    "accept_as",
    "address",
    "new_address",
    "stored_as",
    "candidates",
    "from",
    "to",
    "key",
    "new",
    "name",
    "stack",
    "path",
    "files",
    "allow",
    "blockers",
    "accepted",
    "command",
    "state_mv",
    "verdict",
    "backend",
    "version",
];

#[derive(Serialize)]
struct Document<T> {
    format: u32,
    #[serde(flatten)]
    body: T,
}

pub fn write(mut out: impl Write, body: impl Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(
        &mut out,
        &Document {
            format: FORMAT,
            body,
        },
    )?;
    writeln!(out)
}

#[derive(Serialize)]
pub struct Scan<'a> {
    target: String,
    has_work: bool,
    renames: Vec<Rename<'a>>,
    findings: Vec<Finding<'a>>,
    files: Vec<String>,
    stacks: Vec<Stack<'a>>,
}

#[derive(Serialize)]
struct Place {
    file: String,
    line: usize,
    column: usize,
}

#[derive(Serialize)]
struct Rename<'a> {
    key: &'a str,
    old: &'a str,
    new: &'a str,
    why: &'a str,
    #[serde(flatten)]
    place: Place,
    references: Vec<Place>,
}

#[derive(Serialize)]
struct Finding<'a> {
    id: String,
    rule: &'a str,
    fix: Resolution,
    #[serde(flatten)]
    place: Place,
    excerpt: String,
    message: String,
    remedy: String,
}

#[derive(Serialize)]
struct Stack<'a> {
    stack: String,
    backend: &'a str,
    is_state_known: bool,
    workspaces: Vec<Workspace<'a>>,
}

#[derive(Serialize)]
struct Workspace<'a> {
    name: &'a str,
    moves: &'a [Move],
}

pub fn scan<'a>(analysis: &'a Analysis, cleaner: &Cleaner) -> Scan<'a> {
    let path = |path: &Path| cleaner.redacted(&path.to_string_lossy());
    let place = |location: &Location| Place {
        file: path(location.path()),
        line: location.line(),
        column: location.column(),
    };
    let rename = |rename: &'a crate::propose::Rename| Rename {
        key: &rename.key,
        old: &rename.old,
        new: &rename.new,
        why: rename.why,
        place: place(&rename.location),
        references: rename.references.iter().map(place).collect(),
    };
    let finding = |finding: &'a crate::propose::Finding| Finding {
        id: cleaner.redacted(&finding.id),
        rule: finding.rule.name,
        fix: finding.fix,
        place: place(&finding.location),
        excerpt: cleaner.masked(finding.location.excerpt()),
        message: cleaner.masked(&finding.message),
        remedy: cleaner.masked(&finding.remedy),
    };
    let stack = |site: &'a crate::migration::Site| Stack {
        stack: path(&site.root),
        backend: &site.backend,
        is_state_known: site.is_state_known(),
        workspaces: site
            .workspaces
            .iter()
            .map(|w| Workspace {
                name: &w.name,
                moves: &w.moves.listed,
            })
            .collect(),
    };
    Scan {
        target: analysis.target.to_string(),
        has_work: analysis.has_work(),
        renames: analysis.proposal.renames.par_iter().map(rename).collect(),
        findings: analysis.proposal.findings.par_iter().map(finding).collect(),
        files: analysis
            .proposal
            .files
            .iter()
            .map(|file| path(&file.path))
            .collect(),
        stacks: analysis.sites.iter().map(stack).collect(),
    }
}

pub fn record(record: &RehearsalReport, cleaner: &Cleaner) -> Value {
    let addresses = |rows: Vec<&crate::plan::Row>| {
        rows.iter()
            .map(|row| row.accept_as.clone())
            .collect::<Vec<_>>()
    };
    let mut document = json!(record);
    document["verdict"] = record
        .verdict()
        .map_or(json!("failed"), |verdict| json!(verdict));
    document["is_blocked"] = json!(record.is_blocked());
    document["blockers"] = json!(addresses(record.blockers()));
    document["accepted"] = json!(addresses(record.accepted()));
    document["command"] = json!(record.command_line());
    clean(&mut document, &|text| cleaner.masked(text), cleaner);
    document
}

pub fn error(message: &str, cleaner: &Cleaner) -> Value {
    json!({"error": cleaner.masked(message)})
}

fn clean(value: &mut Value, treat: &dyn Fn(&str) -> String, cleaner: &Cleaner) {
    match value {
        Value::String(text) => *text = treat(text),
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| clean(item, treat, cleaner)),
        Value::Object(fields) => {
            for (name, field) in fields {
                if NAME_FIELDS.contains(&name.as_str()) {
                    clean(field, &|text| cleaner.redacted(text), cleaner)
                } else {
                    clean(field, &|text| cleaner.masked(text), cleaner)
                }
            }
        }
        _ => {}
    }
}
