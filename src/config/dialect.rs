//! Reads a module's files and decides, for each, whether it is written for 0.11 or for 0.12.
//!
//! Many files are valid in both and mean different things, so the rest of the module is the evidence.

use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

use super::{ConfigFile, Outline, files, legacy, modern};
use crate::syntax::hcl1::Body;
use crate::syntax::{SourceFile, SyntaxError, is_identifier};
use crate::version::{Constraint, Version};

#[derive(Default)]
pub struct Contents {
    pub files: Vec<ConfigFile>,
    pub outline: Outline,
    pub problems: Vec<SyntaxError>,
    /// The `source` of every module block.
    pub sources: Vec<String>,
}

/// What the stack around a module says about its dialect.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Evidence {
    Nothing,
    /// The root module is written for 0.12 or later.
    ModernRoot,
    /// 0.12 or later has written the stack's state.
    ModernState,
}

struct Reading {
    source: Arc<SourceFile>,
    /// Without its byte-order mark, if it has one. `legacy` was read from this text.
    unmarked: Option<Arc<SourceFile>>,
    legacy: Result<(Body, Outline), SyntaxError>,
    /// Only tried where it can matter.
    modern: Option<Result<Outline, SyntaxError>>,
}

impl Reading {
    fn is_only_modern(&self) -> bool {
        self.legacy.is_err() && matches!(self.modern, Some(Ok(_)))
    }

    fn is_only_legacy(&self) -> bool {
        self.legacy.is_ok() && matches!(self.modern, Some(Err(_)))
    }

    fn legacy_outline(&self) -> Option<&Outline> {
        self.legacy.as_ref().ok().map(|(_, outline)| outline)
    }
}

/// Reads the files at `paths`.
pub(super) fn read(paths: &[PathBuf], evidence: Evidence) -> Contents {
    let first_reading = |path: &PathBuf| {
        let source = files::read_source(path)?;
        // The mark alone does not show that a file is for 0.12, and its expressions may still need translating.
        let unmarked = source
            .text
            .strip_prefix(files::BYTE_ORDER_MARK)
            .filter(|_| evidence == Evidence::Nothing)
            .map(|text| SourceFile::new(path, text));
        let legacy = legacy::read(unmarked.as_ref().unwrap_or(&source));
        let modern = legacy.is_err().then(|| modern::read(&source));
        Ok(Reading {
            source,
            unmarked,
            legacy,
            modern,
        })
    };
    let mut contents = Contents::default();
    let mut readings = Vec::new();
    for reading in paths.par_iter().map(first_reading).collect::<Vec<_>>() {
        match reading {
            Ok(reading) => readings.push(reading),
            Err(problem) => contents.problems.push(problem),
        }
    }
    let outlines = || readings.iter().filter_map(Reading::legacy_outline);
    let mut is_modern = readings.iter().any(Reading::is_only_modern)
        || outlines().any(excludes_legacy)
        || evidence == Evidence::ModernState && outlines().all(has_modern_names);
    if is_modern {
        readings.par_iter_mut().for_each(|reading| {
            reading
                .modern
                .get_or_insert_with(|| modern::read(&reading.source));
        });
        // In a half-upgraded module, a file that could be either has not been touched yet.
        is_modern = !readings.iter().any(Reading::is_only_legacy);
    }
    for reading in readings {
        contents.add(reading, is_modern);
    }
    contents
}

impl ConfigFile {
    /// Whether 0.11 can parse it, and no later release can.
    pub fn is_only_for_0_11(&self) -> bool {
        self.legacy.is_some() && modern::read(&self.source).is_err()
    }
}

impl Contents {
    fn add(
        &mut self,
        Reading {
            mut source,
            unmarked,
            legacy,
            modern,
        }: Reading,
        prefer_modern: bool,
    ) {
        let (legacy, outline) = match (legacy, modern) {
            (Ok(_), Some(Ok(outline))) if prefer_modern => (None, outline),
            (Ok((body, outline)), _) => (Some(Arc::new(body)), outline),
            (Err(_), Some(Ok(outline))) => (None, outline),
            (Err(_), Some(Err(error))) if unmarked.is_some() => {
                return self.problems.push(files::explain(error));
            }
            (Err(old), new) => {
                // The parser that got further knows the dialect.
                let further =
                    |new: &SyntaxError| prefer_modern || new.location.line() > old.location.line();
                let error = new.and_then(Result::err).filter(further).unwrap_or(old);
                return self.problems.push(files::explain(error));
            }
        };
        if let Some(unmarked) = unmarked.filter(|_| legacy.is_some()) {
            self.problems.push(files::byte_order_mark(&source.path));
            source = unmarked;
        }
        let real_path = if source.path.is_symlink() {
            source
                .path
                .canonicalize()
                .unwrap_or_else(|_| source.path.clone())
        } else {
            source.path.clone()
        };
        let file = ConfigFile {
            source,
            real_path,
            legacy,
        };
        let sources = outline
            .module_calls
            .iter()
            .filter_map(|call| call.source.as_ref());
        self.sources
            .extend(sources.map(|source| source.value.clone()));
        if file.is_override() {
            self.outline.apply_override(outline);
        } else {
            self.outline.extend(outline);
        }
        self.files.push(file);
    }
}

/// Whether `required_version` allows no release before 0.12, and some later one.
fn excludes_legacy(outline: &Outline) -> bool {
    let constraints = outline
        .required_versions
        .iter()
        .filter_map(|setting| setting.value.parse().ok());
    let constraint = constraints.fold(Constraint::default(), Constraint::and);
    let names_later = constraint
        .bounds()
        .any(|bound| (bound.major, bound.minor) >= (0, 12));
    let mut earlier =
        (0..12).flat_map(|minor| (0..16).map(move |patch| Version::new(0, minor, patch)));
    (names_later || constraint.allows(&Version::new(0, 12, 31)))
        && !earlier.any(|old| constraint.allows(&old))
}

/// A module that 0.12 has applied has no name that 0.12 rejects.
fn has_modern_names(outline: &Outline) -> bool {
    let resources = outline.resources.iter().map(|resource| &resource.name);
    resources
        .chain(outline.module_calls.iter().map(|call| &call.name))
        .all(|name| is_identifier(name))
}
