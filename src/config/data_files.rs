//! Files that a configuration reads at run time, such as templates and manifests.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::files;
use crate::syntax::{SourceFile, hcl1, hcl2, hil};

/// Larger files are archives and images, not templates or manifests.
const MAX_BYTES: u64 = 4 << 20;

/// A text file that a module names.
#[derive(Clone, Debug)]
pub struct DataFile {
    /// Its path has links resolved.
    pub source: Arc<SourceFile>,
    /// Whether `templatefile` renders it.
    pub is_template: bool,
}

/// A path that a file function is given, or any string that starts with `${path.module}/`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileReference {
    base: Base,
    /// The path up to its first interpolation.
    start: String,
    /// What follows its last interpolation, if it has any.
    end: Option<String>,
    is_template: bool,
}

/// The folder that a path starts in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Base {
    Module,
    Root,
}

/// A part of a string, in either dialect.
enum Piece<'a> {
    Text(&'a str),
    Folder(Base),
    Unknown,
}

impl Piece<'_> {
    fn of_reference(name: &str) -> Self {
        match name {
            "path.module" => Self::Folder(Base::Module),
            "path.root" | "path.cwd" => Self::Folder(Base::Root),
            _ => Self::Unknown,
        }
    }
}

impl FileReference {
    /// `function` is the file function whose first argument the string is, if any.
    fn new(pieces: &[Piece], function: Option<&str>) -> Option<Self> {
        let (base, mut start, rest) = match pieces {
            [Piece::Folder(base), Piece::Text(text), rest @ ..] => {
                (*base, text.strip_prefix('/')?.to_owned(), rest)
            }
            _ => (Base::Root, String::new(), pieces),
        };
        if base == Base::Root && function.is_none() {
            return None;
        }
        let mut end: Option<String> = None;
        for piece in rest {
            match piece {
                Piece::Text(text) => end.as_mut().unwrap_or(&mut start).push_str(text),
                _ => end = Some(String::new()),
            }
        }
        Some(Self {
            base,
            start,
            end,
            is_template: function == Some("templatefile"),
        })
    }

    /// The paths that it may stand for. An interpolation in a file's name matches any text.
    fn paths_in(&self, dir: &Path) -> Vec<PathBuf> {
        let Some(end) = &self.end else {
            return vec![dir.join(&self.start)];
        };
        let (folder, start) = self.start.rsplit_once('/').unwrap_or(("", &self.start));
        if start.is_empty() && end.is_empty() {
            return Vec::new();
        }
        let folder = dir.join(folder);
        files::entries_of(&folder)
            .into_iter()
            .filter(|name| name.starts_with(start) && name.ends_with(end))
            .map(|name| folder.join(name))
            .collect()
    }
}

fn may_name_files(text: &str) -> bool {
    text.contains("file") || text.contains("path.")
}

fn takes_a_path(function: &str) -> bool {
    function.contains("file")
}

/// The references in a 0.11 file.
pub(super) fn in_legacy(file: &SourceFile, body: &hcl1::Body) -> Vec<FileReference> {
    let mut found = Vec::new();
    if !may_name_files(&file.text) {
        return found;
    }
    for item in &body.items {
        item.value.each_text(&mut |text| {
            let Some(Ok(template)) = &text.template else {
                return;
            };
            if !may_name_files(&text.value) {
                return;
            }
            found.extend(FileReference::new(&legacy_pieces(template), None));
            template.walk(&mut |expr| {
                let (string, function) = match &expr.kind {
                    hil::ExprKind::Call(name, arguments) if takes_a_path(name) => {
                        (arguments.first(), Some(name.as_str()))
                    }
                    _ => (Some(expr), None),
                };
                if let Some(string) = string
                    && let hil::ExprKind::Quoted(path) = &string.kind
                {
                    found.extend(FileReference::new(&legacy_pieces(path), function));
                }
            });
        });
    }
    found
}

fn legacy_pieces(template: &hil::Template) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    for part in &template.parts {
        pieces.push(match part {
            hil::Part::Literal(text) => Piece::Text(text),
            hil::Part::Interpolation(expr) => match &expr.kind {
                hil::ExprKind::Name(name) => Piece::of_reference(name),
                _ => Piece::Unknown,
            },
        });
    }
    pieces
}

/// The references in a 0.12 file.
pub(super) fn in_modern(file: &SourceFile, body: &hcl2::Body) -> Vec<FileReference> {
    let mut found = Vec::new();
    if !may_name_files(&file.text) {
        return found;
    }
    body.walk(&mut |expr| match &expr.kind {
        hcl2::Kind::Call(call) if takes_a_path(&call.name.text) => {
            if let Some(path) = call.arguments.first() {
                found.extend(FileReference::new(
                    &modern_pieces(path),
                    Some(&call.name.text),
                ));
            }
        }
        hcl2::Kind::Template(_) => found.extend(FileReference::new(&modern_pieces(expr), None)),
        _ => {}
    });
    found
}

fn modern_pieces(string: &hcl2::Expr) -> Vec<Piece<'_>> {
    let parts = match &string.kind {
        hcl2::Kind::Template(parts) => parts,
        _ => std::slice::from_ref(string),
    };
    let mut pieces = Vec::new();
    for part in parts {
        pieces.push(match &part.kind {
            hcl2::Kind::Text(text) => Piece::Text(text),
            hcl2::Kind::Reference(root, _) if root.text == "path" => {
                Piece::of_reference(&part.dotted())
            }
            _ => Piece::Unknown,
        });
    }
    pieces
}

/// Reads the files that the module in `module_dir` names. `root_dirs` are the roots that call it.
pub(super) fn read(
    references: &[FileReference],
    module_dir: &Path,
    root_dirs: &[&Path],
) -> Vec<DataFile> {
    let mut is_template_by_path: BTreeMap<PathBuf, bool> = BTreeMap::new();
    for reference in references {
        let dirs = match reference.base {
            Base::Module => &[module_dir],
            Base::Root => root_dirs,
        };
        for path in dirs.iter().flat_map(|dir| reference.paths_in(dir)) {
            if let Ok(metadata) = path.metadata()
                && metadata.is_file()
                && metadata.len() <= MAX_BYTES
                && let Ok(real_path) = path.canonicalize()
            {
                *is_template_by_path.entry(real_path).or_default() |= reference.is_template;
            }
        }
    }
    let mut found = Vec::new();
    for (path, is_template) in is_template_by_path {
        if let Ok(source) = files::read_source(&path) {
            found.push(DataFile {
                source,
                is_template,
            });
        }
    }
    found
}
