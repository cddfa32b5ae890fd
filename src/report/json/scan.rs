//! The document of `scan` and `rewrite`.

use std::path::Path;

use rayon::prelude::*;
use serde::Serialize;

use super::moves::{JsonMove, moves};
use crate::migration::Analysis;
use crate::propose::Resolution;
use crate::report::Cleaner;
use crate::syntax::Location;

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
    backend: String,
    is_state_known: bool,
    workspaces: Vec<Workspace<'a>>,
}

#[derive(Serialize)]
struct Workspace<'a> {
    id: String,
    name: &'a str,
    moves: Vec<JsonMove>,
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
    let stack = |stack: &'a crate::migration::Stack| Stack {
        stack: path(&stack.dir),
        backend: stack.backend_kind.to_string(),
        is_state_known: stack.is_state_known(),
        workspaces: stack
            .deployments
            .iter()
            .map(|deployment| Workspace {
                id: cleaner.redacted(&deployment.id.to_string()),
                name: &deployment.id.workspace,
                moves: moves(&deployment.moves.listed, cleaner),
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
        stacks: analysis.stacks.iter().map(stack).collect(),
    }
}
