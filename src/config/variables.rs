//! Files that set a root module's variables.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::terragrunt::{holds_terragrunt_entry, is_entry};
use super::{Dialect, Only, VarFile, files, legacy, modern};
use crate::syntax::{Location, SourceFile, SyntaxError, hcl1};

#[derive(Clone, Debug)]
pub struct VariableFile {
    pub source: Arc<SourceFile>,
    /// Absolute, with links resolved.
    pub real_path: PathBuf,
    pub loading: Loading,
    /// Its tree, if 0.11's parser reads it. It is in the dialect of its root module.
    pub body: Option<Arc<hcl1::Body>>,
}

/// When Terraform reads a variable file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Loading {
    /// Always: `terraform.tfvars` and `*.auto.tfvars`.
    Automatic,
    /// Likewise, for the Terragrunt unit with this label, whose folder is laid over the root's.
    LaidOver(String),
    /// It was named with `--var-file`, or in the estate's file.
    Named(Only),
    /// It lies in the root's folder or its repository, and may be named on other runs.
    Unnamed,
}

impl Loading {
    pub fn is_automatic(&self) -> bool {
        matches!(self, Self::Automatic | Self::LaidOver(_))
    }
}

/// Reads the variable files of the root in `dir`, which holds the files `names`.
pub(super) fn read(
    dir: &Path,
    names: &[String],
    named: &[VarFile],
    dialect: Dialect,
    problems: &mut Vec<SyntaxError>,
) -> Vec<VariableFile> {
    let paths = || names.iter().map(|name| dir.join(name));
    let mut automatic: Vec<PathBuf> = paths().filter(|path| is_automatic(path)).collect();
    automatic.sort_by_key(|path| stem(path) != Some("terraform"));
    let mut candidates: Vec<_> = automatic
        .into_iter()
        .map(|path| (path, Loading::Automatic))
        .collect();
    for file in named {
        candidates.push((dir.join(&file.path), Loading::Named(file.only.clone())));
    }
    candidates.extend(
        paths()
            .filter(|path| is_variable_file(path))
            .map(|path| (path, Loading::Unnamed)),
    );
    let mut found: Vec<VariableFile> = Vec::new();
    for (path, loading) in candidates {
        let real_path = path.canonicalize().unwrap_or_else(|_| path.clone());
        let is_optional = loading == Loading::Unnamed;
        if is_optional && found.iter().any(|file| file.real_path == real_path) {
            continue;
        }
        match parse(&path, dialect) {
            Ok((source, _))
                if !is_optional
                    && dialect == Dialect::Legacy
                    && source.text.starts_with(files::BYTE_ORDER_MARK) =>
            {
                problems.push(files::byte_order_mark(&path));
            }
            Ok((source, body)) => found.push(VariableFile {
                source,
                real_path,
                loading,
                body,
            }),
            Err(_) if is_optional => {}
            Err(problem) => problems.push(problem),
        }
    }
    found
}

/// A variable file's name without its endings.
fn stem(path: &Path) -> Option<&str> {
    path.file_name()?
        .to_str()?
        .trim_end_matches(".json")
        .strip_suffix(".tfvars")
}

pub(super) fn is_variable_file(path: &Path) -> bool {
    stem(path).is_some_and(|stem| !stem.starts_with('.'))
        || path
            .extension()
            .is_some_and(|extension| extension == "vars")
}

pub(super) fn is_automatic(path: &Path) -> bool {
    stem(path).is_some_and(|stem| stem == "terraform" || stem.ends_with(".auto"))
}

/// Whether 0.11 reads the same values from two texts of a variable file.
pub fn have_same_values(one: &str, other: &str) -> bool {
    let values = |text: &str| {
        hcl1::parse(&SourceFile::new("", text))
            .ok()
            .map(|body| legacy::settings(&body))
    };
    values(one).is_some_and(|one| Some(one) == values(other))
}

/// A variable file that no option names, if it can be read.
pub(super) fn unnamed(path: &Path) -> Option<VariableFile> {
    let (source, body) = parse(path, Dialect::Legacy).ok()?;
    Some(VariableFile {
        source,
        real_path: path.canonicalize().ok()?,
        loading: Loading::Unnamed,
        body,
    })
}

fn parse(
    path: &Path,
    dialect: Dialect,
) -> Result<(Arc<SourceFile>, Option<Arc<hcl1::Body>>), SyntaxError> {
    let source = files::read_source(path)?;
    let body = match hcl1::parse(&source) {
        Ok(body) => Some(Arc::new(body)),
        Err(old) => match modern::check(&source) {
            Ok(()) => None,
            Err(new) => {
                return Err(files::explain(if dialect == Dialect::Modern {
                    new
                } else {
                    old
                }));
            }
        },
    };
    Ok((source, body))
}

/// Terragrunt's settings: a file of their own, or for Terragrunt 0.18 an entry in `terraform.tfvars`.
pub(super) fn terragrunt(
    dir: &Path,
    names: &[String],
    variable_files: &[VariableFile],
) -> Option<Location> {
    let own_file = names
        .iter()
        .find(|name| matches!(name.as_str(), "terragrunt.hcl" | ".terragrunt"));
    if let Some(name) = own_file {
        return Some(Location::whole(dir.join(name)));
    }
    let path = dir.join(names.iter().find(|name| *name == "terraform.tfvars")?);
    let file = variable_files.iter().find(|file| file.source.path == path);
    // The tree lacks an entry that is being converted, which then needs no finding.
    if let Some(file) = file
        && let Some(body) = &file.body
    {
        let entry = body.items.iter().find(|item| is_entry(item))?;
        return Some(file.source.locate(entry.key.span));
    }
    holds_terragrunt_entry(&path, files::read_source(&path).ok()).then(|| Location::whole(path))
}
