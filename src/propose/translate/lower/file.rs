//! Lowers one file, in whichever syntax it will have.

use std::path::Path;

use super::comments::Comments;
use super::overrides::Placements;
use super::scope::Scope;
use super::variable_files::{self, Layer};
use super::{json, native, templates};
use crate::config::ConfigFile;
use crate::propose::translate::document::{Document, Finish, Statement};
use crate::propose::translate::findings::Findings;
use crate::propose::translate::infer::inference::Inference;
use crate::propose::translate::infer::variables::ParsedFile;
use crate::propose::translate::types::RequirementLog;
use crate::propose::{Finding, Resolution, rules};

/// A file to translate.
#[derive(Clone, Copy)]
pub enum Job<'a> {
    Config(&'a ConfigFile),
    Values(Layer<'a>),
}

impl<'a> Job<'a> {
    pub fn real_path(self) -> &'a Path {
        match self {
            Self::Config(config) => &config.real_path,
            Self::Values(layer) => &layer.root.variable_files[layer.position].real_path,
        }
    }
}

pub struct LoweredFile {
    pub document: Document,
    /// Blocks that must leave an override file.
    pub moved: Vec<Statement>,
    pub templates: Vec<templates::LoweredTemplate>,
    pub findings: Vec<Finding>,
}

pub fn lower(inference: &Inference, job: Job, file: &ParsedFile, finish: Finish) -> LoweredFile {
    let (findings, comments, log) = (
        Findings::new(file.source),
        Comments::of(file),
        RequirementLog::default(),
    );
    let scope = Scope {
        has_crlf: file.source.text.contains("\r\n"),
        ..Scope::new(inference, file, &findings, &comments, &log)
    };
    if file.is_json && !file.is_named_json() {
        findings.changed(
            &rules::JSON_BY_NAME,
            "0.12 reads JSON only from a file whose name ends in .json",
        );
    } else if !file.is_json && file.is_named_json() {
        let message = "0.12 reads only JSON from a file whose name ends in .json";
        findings.report(
            &rules::JSON_BY_NAME,
            Resolution::Manual,
            message,
            "Take .json off its name.",
        );
    }
    let (mut moved, mut templates) = (Vec::new(), Vec::new());
    let document = match job {
        Job::Values(layer) if file.stays_json() => {
            Document::Json(variable_files::lower_json(scope, layer))
        }
        Job::Values(layer) => Document::Native(variable_files::lower_native(scope, layer)),
        Job::Config(config) => {
            templates = templates::lower_files(scope);
            let placements = Placements::of(file.module, config);
            if file.stays_json() {
                Document::Json(json::file(scope, &placements, &mut moved))
            } else {
                Document::Native(native::file(scope, &placements, &mut moved, finish))
            }
        }
    };
    debug_assert!(
        log.snapshot()
            .into_iter()
            .all(|(site, required)| inference.required_of(site) >= Some(required)),
        "inference has missed a use in {:?}",
        file.source
    );
    LoweredFile {
        document,
        moved,
        templates,
        findings: findings.finish(),
    }
}
