//! A copy of a stack for rehearsal, at its own absolute path below a scratch folder.
//!
//! Module folders and what the configuration names are copied. Everything else in reach is a link, so that
//! a huge unrelated tree costs nothing and a computed path still finds its file.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use fs_err::os::unix::fs::symlink;

use crate::migration::store;
use crate::terraform::LOCK_FILE;

/// Larger files are linked, except archives: `archive_file` writes them during a plan.
const LARGEST_COPY: u64 = 8 << 20;
/// After this many entries or bytes, the rest of the named folders is linked.
const MOST_ENTRIES: usize = 20_000;
const MOST_BYTES: u64 = 256 << 20;

/// What is worth copying, worked out once for all copies of a stack.
#[derive(Debug, Default)]
pub struct Layout {
    modules: BTreeSet<PathBuf>,
    files: BTreeSet<PathBuf>,
    /// The folders that lead to the modules and files.
    needed_folders: BTreeSet<PathBuf>,
    mentions: Mentions,
}

/// The path components that appear in the configuration's text.
#[derive(Debug, Default)]
struct Mentions {
    /// Ends a path, or comes before an interpolation: all of it may be read.
    whole: HashSet<String>,
    /// Leads to a further literal component.
    passed: HashSet<String>,
    /// Comes after a slash, as anything outside the module's folder must.
    after_slash: HashSet<String>,
    /// The extensions of names whose start is computed, as in `"${var.env}.tpl"` or `format("%s.tpl", …)`.
    extensions: HashSet<String>,
    /// The longest run of `../`.
    reach: usize,
}

/// A named file as it was when it was copied.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp {
    pub path: PathBuf,
    size_and_time: Option<(u64, SystemTime)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Module,
    Outside,
    Passed,
    Whole,
}

struct Copier<'a> {
    layout: &'a Layout,
    base: &'a Path,
    root: &'a Path,
    entries: usize,
    bytes: u64,
    stamps: Vec<Stamp>,
}

impl Stamp {
    pub fn of(path: &Path) -> Self {
        let size_and_time = std::fs::metadata(path)
            .and_then(|file| Ok((file.len(), file.modified()?)))
            .ok();
        Self {
            path: path.to_owned(),
            size_and_time,
        }
    }

    pub fn is_current(&self) -> bool {
        *self == Self::of(&self.path)
    }
}

impl Mentions {
    fn read(&mut self, text: &str) {
        let bytes = text.as_bytes();
        let (mut start, mut run) = (0, 0);
        for (end, &after) in bytes
            .iter()
            .enumerate()
            .filter(|(_, byte)| b"\"/{}$\\\n".contains(byte))
        {
            let (word, before) = (&text[start..end], start.checked_sub(1).map(|at| bytes[at]));
            start = end + 1;
            run = if word == ".." { run + 1 } else { 0 };
            self.reach = self.reach.max(run);
            if after == b'"'
                && (before == Some(b'}') || word.contains('%'))
                && let Some((_, extension)) = word.rsplit_once('.')
                // Such a name is for a server's log, and the operator may keep ours in the stack's folder.
                && extension != "log"
            {
                self.extensions.insert(extension.to_owned());
            }
            if word.is_empty() || !matches!((before, after), (Some(b'"' | b'/'), b'"' | b'/')) {
                continue;
            }
            let rest = &bytes[end + 1..];
            let next_ends = rest.iter().position(|byte| b"\"/$%*\n".contains(byte));
            let leads_on =
                after == b'/' && next_ends.is_some_and(|at| at > 0 && b"\"/".contains(&rest[at]));
            if leads_on {
                self.passed.insert(word.to_owned());
            } else {
                self.whole.insert(word.to_owned());
            }
            if before == Some(b'/') {
                self.after_slash.insert(word.to_owned());
            }
        }
    }

    /// How much of an entry of a folder at `place` is needed, if any.
    fn need(&self, name: &OsStr, place: Place) -> Option<Place> {
        let name = name.to_str().unwrap_or_default();
        let may_be_computed = name
            .rsplit_once('.')
            .is_some_and(|(_, end)| self.extensions.contains(end));
        match place {
            Place::Whole => Some(Place::Whole),
            Place::Module | Place::Passed if may_be_computed => Some(Place::Whole),
            Place::Outside if !self.after_slash.contains(name) => None,
            _ if self.whole.contains(name) => Some(Place::Whole),
            _ => self.passed.contains(name).then_some(Place::Passed),
        }
    }
}

impl Layout {
    /// `files` are the configuration's files with their text. All paths are canonical.
    pub fn new<'a>(
        modules: impl IntoIterator<Item = &'a Path>,
        files: impl IntoIterator<Item = (&'a Path, &'a str)>,
    ) -> Self {
        let mut layout = Self {
            modules: modules.into_iter().map(Path::to_owned).collect(),
            ..Self::default()
        };
        for (path, text) in files {
            layout.mentions.read(text);
            layout.files.insert(path.to_owned());
        }
        let folders = layout
            .modules
            .iter()
            .map(PathBuf::as_path)
            .chain(layout.files.iter().filter_map(|f| f.parent()));
        layout.needed_folders = folders
            .flat_map(Path::ancestors)
            .map(Path::to_owned)
            .collect();
        layout
    }

    /// Adds values that are in no file, and from which a path may be computed.
    pub fn with_values<'a>(mut self, values: impl IntoIterator<Item = &'a str>) -> Self {
        for value in values {
            self.mentions.read(&format!("\"{value}\""));
        }
        self
    }

    /// Whether the file lies in one of the modules, or the configuration names it or the folder that it is in.
    pub fn may_hold(&self, path: &Path) -> bool {
        let is_named = |step: &OsStr| {
            step.to_str()
                .is_some_and(|name| self.mentions.whole.contains(name))
        };
        self.files.contains(path)
            || path.ancestors().any(|folder| self.modules.contains(folder))
            || path.iter().rev().take(2).any(is_named)
    }

    /// Copies the stack below `base`, without the state and data folder of `root`.
    pub fn copy(&self, root: &Path, base: &Path) -> io::Result<Vec<Stamp>> {
        let mut copier = Copier {
            layout: self,
            base,
            root,
            entries: 0,
            bytes: 0,
            stamps: Vec::new(),
        };
        let in_reach: HashSet<&Path> = self
            .modules
            .iter()
            .flat_map(|module| module.ancestors().take(self.mentions.reach + 2))
            .collect();
        for folder in &self.needed_folders {
            fs_err::create_dir_all(below(base, folder))?;
        }
        for folder in &self.needed_folders {
            let parent_is_needed = folder
                .parent()
                .is_some_and(|parent| self.modules.iter().any(|m| parent.starts_with(m)));
            let named = folder
                .file_name()
                .is_some_and(|name| self.mentions.need(name, Place::Module) == Some(Place::Whole));
            let place = if self.modules.contains(folder) {
                Place::Module
            } else if parent_is_needed && named {
                Place::Whole
            } else if in_reach.contains(folder.as_path()) {
                Place::Outside
            } else {
                continue;
            };
            copier.folder(folder, &below(base, folder), place)?;
        }
        for file in self
            .files
            .iter()
            .filter(|file| file.exists() && !below(base, file).exists())
        {
            fs_err::copy(file, below(base, file))?;
        }
        Ok(copier.stamps)
    }
}

/// Where the absolute `path` is mirrored.
pub fn below(base: &Path, path: &Path) -> PathBuf {
    base.join(path.trim_prefix("/"))
}

/// The ways in which Terraform prints a path: as it is, in quotes, in JSON, and as a string of the language.
pub fn spellings(path: &Path) -> BTreeSet<String> {
    let plain = path.to_string_lossy();
    let quoted = plain.replace('\\', "\\\\").replace('"', "\\\"");
    let json = quoted
        .replace('&', "\\u0026")
        .replace('<', "\\u003c")
        .replace('>', "\\u003e");
    [plain.into_owned(), as_template(&quoted), quoted, json].into()
}

/// Text as a string of the language has it, in which `${` and `%{` would start something else.
pub fn as_template(text: &str) -> String {
    text.replace("${", "$${").replace("%{", "%%{")
}

/// Makes the folders above `path` the copy's own, so that a write there cannot reach through a link.
pub fn own_parents(base: &Path, path: &Path) -> io::Result<()> {
    let parents: Vec<&Path> = path
        .ancestors()
        .skip(1)
        .take_while(|folder| *folder != base)
        .collect();
    for folder in parents.into_iter().rev() {
        if folder.is_symlink() {
            let real = fs_err::canonicalize(folder)?;
            fs_err::remove_file(folder)?;
            fs_err::create_dir(folder)?;
            for entry in fs_err::read_dir(&real)?.flatten() {
                symlink(entry.path(), folder.join(entry.file_name()))?;
            }
        }
        fs_err::create_dir_all(folder)?;
    }
    Ok(())
}

/// Copies a folder without git's data and without its top-level links, which in `.terraform/modules` lead to the
/// operator's own modules.
pub fn copy_tree(from: &Path, to: &Path) -> io::Result<()> {
    let mut pending = vec![(from.to_owned(), to.to_owned())];
    while let Some((source, target)) = pending.pop() {
        fs_err::create_dir_all(&target)?;
        for entry in fs_err::read_dir(&source)? {
            let entry = entry?;
            let (kind, copy) = (entry.file_type()?, target.join(entry.file_name()));
            if kind.is_dir() && entry.file_name() != ".git" {
                pending.push((entry.path(), copy));
            } else if kind.is_file() {
                fs_err::copy(entry.path(), copy)?;
            } else if kind.is_symlink() && source != from {
                symlink(fs_err::read_link(entry.path())?, copy)?;
            }
        }
    }
    Ok(())
}

impl Copier<'_> {
    fn folder(&mut self, from: &Path, to: &Path, place: Place) -> io::Result<()> {
        let entries = match fs_err::read_dir(from) {
            Err(_) if place != Place::Module => return Ok(()),
            entries => entries?,
        };
        for entry in entries {
            let entry = entry?;
            let (name, path) = (entry.file_name(), entry.path());
            let text = name.to_string_lossy();
            // The lock file's hashes are of whole packages, and the copy gets only each provider's binary.
            let is_of_terraform =
                text == ".terraform" || text == LOCK_FILE || text.starts_with("terraform.tfstate");
            let is_private = text == store::FOLDER || (from == self.root && is_of_terraform);
            if !is_private && !self.layout.needed_folders.contains(&path) {
                self.entry(&path, &to.join(&name), entry.file_type()?, place)?;
            }
        }
        Ok(())
    }

    fn entry(
        &mut self,
        from: &Path,
        to: &Path,
        kind: std::fs::FileType,
        place: Place,
    ) -> io::Result<()> {
        let layout = self.layout;
        if kind.is_symlink()
            && let Ok(target) = std::fs::canonicalize(from)
            && (layout.needed_folders.contains(&target) || layout.files.contains(&target))
        {
            return symlink(below(self.base, &target), to);
        }
        if layout.files.contains(from) {
            fs_err::copy(from, to)?;
            return Ok(());
        }
        let name = from.file_name().unwrap_or_default();
        let is_of_a_tool = name == ".git" || name == ".terraform";
        let need = if is_of_a_tool {
            None
        } else {
            layout.mentions.need(name, place)
        };
        self.entries += usize::from(need.is_some());
        let affordable = self.entries < MOST_ENTRIES;
        match need {
            Some(inside) if kind.is_dir() && affordable => {
                fs_err::create_dir(to)?;
                self.folder(from, to, inside)
            }
            _ if need.is_none() && place != Place::Module => symlink(from, to),
            _ => {
                let size = std::fs::metadata(from)
                    .ok()
                    .filter(|file| file.is_file())
                    .map(|file| file.len());
                let is_archive = from.extension().is_some_and(|extension| extension == "zip");
                let fits = |size: u64| {
                    is_archive || (affordable && size <= LARGEST_COPY && self.bytes < MOST_BYTES)
                };
                if need.is_some() && size.is_some() {
                    self.stamps.push(Stamp::of(from));
                }
                if size.is_some_and(fits) && std::fs::File::open(from).is_ok() {
                    self.bytes += fs_err::copy(from, to)?;
                } else {
                    symlink(from, to)?;
                }
                Ok(())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn named_files_are_copied_and_unrelated_trees_linked() {
        let (real, base) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let repo = real.path().canonicalize().unwrap();
        let text = r#"a = "${file("../keys/my key.pub")}" b = "${path.module}/data/${var.name}" c = "huge""#;
        for file in [
            "keys/my key.pub",
            "keys/other",
            "huge/x",
            "app/data/boot",
            "app/cache/x",
            "app/terraform.tfstate",
        ] {
            fs_err::create_dir_all(repo.join(file).parent().unwrap()).unwrap();
            fs_err::write(repo.join(file), "").unwrap();
        }
        let (root, shared) = (repo.join("app"), repo.join("common.tf"));
        fs_err::write(&shared, text).unwrap();
        symlink("../common.tf", root.join("main.tf")).unwrap();

        let stamps = Layout::new([root.as_path()], [(shared.as_path(), text)])
            .copy(&root, base.path())
            .unwrap();

        let copy = below(base.path(), &repo);
        let is_copy = |name: &str| {
            copy.join(name)
                .canonicalize()
                .unwrap()
                .starts_with(base.path().canonicalize().unwrap())
        };
        assert!(
            ["keys/my key.pub", "app/data/boot", "app/main.tf"]
                .into_iter()
                .all(is_copy)
        );
        assert!(
            !["keys/other", "huge/x", "app/cache/x"]
                .into_iter()
                .any(is_copy)
        );
        assert!(!copy.join("app/terraform.tfstate").exists());
        fs_err::write(root.join("data/boot"), "edited").unwrap();
        let stale: Vec<_> = stamps
            .iter()
            .filter(|stamp| !stamp.is_current())
            .map(|stamp| &stamp.path)
            .collect();
        assert_eq!(stale, [&root.join("data/boot")]);
    }

    #[test]
    fn files_with_a_computed_name_are_stamped() {
        let (real, base) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let root = real.path().canonicalize().unwrap();
        let text =
            r#"a = "${path.module}/${var.a}.tpl" b = format("%s.sh", b) c = "${var.env}/config""#;
        fs_err::create_dir(root.join("prod")).unwrap();
        for file in ["a.tpl", "b.sh", "prod/config", "main.tf", "out.log"] {
            fs_err::write(root.join(file), "").unwrap();
        }

        let layout = Layout::new([&*root], [(&*root.join("main.tf"), text)]).with_values(["prod"]);

        let stamps = layout.copy(&root, base.path()).unwrap();
        let stamped: BTreeSet<_> = stamps.into_iter().map(|stamp| stamp.path).collect();
        assert_eq!(
            stamped,
            ["a.tpl", "b.sh", "prod/config"]
                .map(|name| root.join(name))
                .into()
        );
    }
}
