//! The files that a checkout has at a ref, and what merging the checkout would change in them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::config::{self, Checkout};
use crate::migration::Error;
use crate::terraform::{Git, Runner};

pub struct RefCopy {
    _holder: TempDir,
    /// With links resolved.
    pub dir: PathBuf,
    /// For each file of the copy that a merge changes, and for its folder, the file in the checkout.
    /// Empty for a tag or a commit.
    merged: HashMap<PathBuf, PathBuf>,
}

impl RefCopy {
    /// `rewritten` has the files that this run changes, in any checkout.
    pub fn new(
        checkout: &Checkout,
        reference: &str,
        rewritten: &[&Path],
        runner: &Runner,
    ) -> Result<Self, Error> {
        let git = Git {
            runner,
            dir: &checkout.dir,
        };
        let commit = git.commit_id(checkout.history.commit_of(reference).unwrap_or(reference))?;
        let holder = tempfile::tempdir()?;
        let dir = fs_err::canonicalize(holder.path())?.join("files");
        git.copy_commit(&commit, &dir)?;
        let mut merged = HashMap::new();
        if !checkout.history.is_fixed(reference) {
            let base = git.merge_base(&commit)?;
            // A merge follows the files that the branch has moved.
            let moved = git.renames(&base, &commit)?;
            let in_copy = |file: &Path| dir.join(moved.get(file).map_or(file, PathBuf::as_path));
            let since_base = git.differing_from(&base)?;
            // After a squash the branch has the text, although it lacks the commit.
            let unmerged = changed_earlier(checkout).filter(|file| {
                let [own, theirs] = [checkout.dir.join(file), in_copy(file)];
                since_base.iter().any(|other| other == file)
                    && std::fs::read(own).ok() != std::fs::read(theirs).ok()
            });
            let inside = rewritten
                .iter()
                .filter_map(|file| file.strip_prefix(&checkout.dir).ok());
            for file in inside.chain(unmerged) {
                for path in in_copy(file).ancestors().take(2) {
                    merged.insert(path.to_owned(), checkout.dir.join(file));
                }
            }
        }
        Ok(Self {
            _holder: holder,
            dir,
            merged,
        })
    }

    /// The file of the checkout that a merge brings to a file or folder of the copy.
    pub fn change_at(&self, path: &Path) -> Option<&PathBuf> {
        self.merged.get(path)
    }
}

/// The Terraform files in which a checkout differs from what the stacks pin, as after an earlier run. From its top.
pub fn changed_earlier(checkout: &Checkout) -> impl Iterator<Item = &Path> {
    let files = checkout.history.differences.values().flatten();
    files.map(PathBuf::as_path).filter(|file| {
        let name = file.file_name().unwrap_or_default();
        config::is_config(&name.to_string_lossy())
    })
}
