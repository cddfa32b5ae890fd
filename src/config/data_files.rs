//! Files that a configuration reads at run time, such as templates and manifests.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::files;
use crate::syntax::{SourceFile, Span, hcl1, hcl2, hil};

/// Larger files are archives and images, not templates or manifests.
const MAX_BYTES: u64 = 4 << 20;

/// A text file that a module names.
#[derive(Clone, Debug)]
pub struct DataFile {
    /// Its path has links resolved.
    pub source: Arc<SourceFile>,
    /// Whether `templatefile` renders it.
    pub is_template: bool,
    /// Those that lead to it.
    references: Vec<FileReference>,
}

impl DataFile {
    /// Whether this expression of its module is a path that may lead to it.
    pub fn is_named_by(&self, path: &hcl2::Expr) -> bool {
        FileReference::new(&modern_pieces(path), Some("file")).is_some_and(|wanted| {
            self.references.iter().any(|own| {
                (own.base, &own.start, &own.end) == (wanted.base, &wanted.start, &wanted.end)
            })
        })
    }

    /// Whether its module hands its text straight to `yamldecode`, and names it nowhere else.
    pub fn is_only_decoded(&self) -> bool {
        self.references
            .iter()
            .all(|own| own.purpose == Purpose::Decoded)
    }

    /// Whether a `fileset` of YAML files finds it.
    pub fn is_listed_yaml(&self) -> bool {
        self.references
            .iter()
            .any(|own| own.purpose == Purpose::ListedYaml)
    }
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
    purpose: Purpose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Purpose {
    /// The file's text is the argument of `yamldecode`.
    Decoded,
    /// The path is a pattern of `fileset` for YAML files.
    ListedYaml,
    Other,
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
            purpose: Purpose::Other,
        })
    }

    /// The YAML files that `fileset(folder, pattern)` finds in one folder.
    fn of_fileset(folder: &hcl2::Expr, pattern: &str) -> Option<Self> {
        let (start, end) = (pattern.split_once('*')?.0, pattern.rsplit_once('*')?.1);
        if !end.ends_with(".yaml") && !end.ends_with(".yml") {
            return None;
        }
        let start = format!("/{start}");
        let mut pieces = modern_pieces(folder);
        pieces.extend([Piece::Text(&start), Piece::Unknown, Piece::Text(end)]);
        Some(Self {
            purpose: Purpose::ListedYaml,
            ..Self::new(&pieces, Some("fileset"))?
        })
    }

    /// The paths that it may stand for in the module in `module_dir`. `root_dirs` are the roots that call it.
    fn paths(&self, module_dir: &Path, root_dirs: &[&Path]) -> Vec<PathBuf> {
        let dirs = match self.base {
            Base::Module => &[module_dir],
            Base::Root => root_dirs,
        };
        dirs.iter().flat_map(|dir| self.paths_in(dir)).collect()
    }

    /// An interpolation in a file's name matches any text.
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
    function.contains("file") || function == "pathexpand"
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
    // Outer expressions come first, so these hold a call or a path before it is visited.
    let (mut decoded_calls, mut given_paths) = (BTreeSet::<Span>::new(), BTreeSet::<Span>::new());
    body.walk(&mut |expr| match &expr.kind {
        hcl2::Kind::Call(call) => match (call.name.text.as_str(), &call.arguments[..]) {
            ("yamldecode", [text]) => {
                decoded_calls.insert(text.span);
            }
            ("fileset", [folder, pattern]) => {
                let pattern = pattern.as_text().unwrap_or_default();
                found.extend(FileReference::of_fileset(folder, pattern));
            }
            (function, [path, ..]) if takes_a_path(function) => {
                let Some(mut reference) = FileReference::new(&modern_pieces(path), Some(function))
                else {
                    return;
                };
                if decoded_calls.contains(&expr.span) {
                    reference.purpose = Purpose::Decoded;
                }
                given_paths.insert(path.span);
                found.push(reference);
            }
            _ => {}
        },
        hcl2::Kind::Template(_) if !given_paths.contains(&expr.span) => {
            found.extend(FileReference::new(&modern_pieces(expr), None));
        }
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
    let mut by_path: BTreeMap<PathBuf, Vec<FileReference>> = BTreeMap::new();
    for reference in references {
        for path in reference.paths(module_dir, root_dirs) {
            if let Ok(metadata) = path.metadata()
                && metadata.is_file()
                && metadata.len() <= MAX_BYTES
                && let Ok(real_path) = path.canonicalize()
            {
                by_path
                    .entry(real_path)
                    .or_default()
                    .push(reference.clone());
            }
        }
    }
    let mut found = Vec::new();
    for (path, references) in by_path {
        if let Ok(source) = files::read_source(&path) {
            found.push(DataFile {
                source,
                is_template: references.iter().any(|reference| reference.is_template),
                references,
            });
        }
    }
    found
}

/// Those of the named files that exist. One below `~` is looked for in the home folder, and is never read.
pub(super) fn present(
    references: &[FileReference],
    module_dir: &Path,
    root_dirs: &[&Path],
) -> BTreeSet<PathBuf> {
    let mut found = BTreeSet::new();
    for reference in references {
        let in_home = reference.start.strip_prefix("~/").zip(std::env::home_dir());
        let in_home = in_home.map(|(rest, home)| home.join(rest));
        for path in reference.paths(module_dir, root_dirs) {
            if in_home.as_ref().unwrap_or(&path).is_file() {
                found.insert(path);
            }
        }
    }
    found
}
