//! Asks git about a checkout of modules: where it comes from, its refs, and how it differs from them.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::git::Git;
use super::runner::RunError;

impl Git<'_> {
    /// Each remote's name and address, both as it is written and as `insteadOf` changes it.
    pub fn remotes(&self) -> Result<Vec<(String, String)>, RunError> {
        let mut remotes = Vec::new();
        for name in self.run(&["remote"])?.stdout_text().lines() {
            let key = format!("remote.{name}.url");
            for args in [
                &["config", "--default=", "--get", &key][..],
                &["remote", "get-url", "--", name],
            ] {
                let address = self.run(args)?.stdout_text().trim().to_owned();
                remotes.push((name.to_owned(), address));
            }
        }
        Ok(remotes)
    }

    /// The commit of each ref of a remote, by its full name. The remote `.` is the checkout itself.
    pub fn refs_of(&self, remote: &str) -> Result<BTreeMap<String, String>, RunError> {
        let mut refs = BTreeMap::new();
        for line in self
            .run(&["ls-remote", "--", remote])?
            .stdout_text()
            .lines()
        {
            // An annotated tag is followed by its commit, under its name and `^{}`.
            if let Some((id, name)) = line.split_once('\t') {
                refs.insert(name.trim_end_matches("^{}").to_owned(), id.to_owned());
            }
        }
        Ok(refs)
    }

    /// The paths, from the top, of all that differs from the commit and is not ignored.
    pub fn differing_from(&self, commit: &str) -> Result<Vec<PathBuf>, RunError> {
        let tracked = self.run(&["diff", "--name-only", "-z", "--no-renames", commit, "--"])?;
        let new = self.run(&["ls-files", "-z", "--others", "--exclude-standard"])?;
        Ok([paths(&tracked.stdout), paths(&new.stdout)].concat())
    }

    /// The last commit that `HEAD` and `commit` share.
    pub fn merge_base(&self, commit: &str) -> Result<String, RunError> {
        let output = self.run(&["merge-base", "HEAD", commit])?;
        Ok(output.stdout_text().trim().to_owned())
    }

    /// By its old path, the new path of each file that has moved between two commits.
    pub fn renames(&self, old: &str, new: &str) -> Result<BTreeMap<PathBuf, PathBuf>, RunError> {
        let args = [
            "diff",
            "--name-status",
            "-z",
            "--find-renames",
            "--diff-filter=R",
            old,
            new,
            "--",
        ];
        let fields = paths(&self.run(&args)?.stdout);
        let moves = fields.as_chunks().0.iter().cloned();
        Ok(moves.map(|[_status, old, new]| (old, new)).collect())
    }

    /// Writes the commit's files to the absolute path `folder`, and an index for them beside it. The checkout stays as it is.
    pub fn copy_commit(&self, commit: &str, folder: &Path) -> Result<(), RunError> {
        let folder = folder.display();
        let index = [("GIT_INDEX_FILE".to_owned(), format!("{folder}.index"))];
        let runner = &self.runner.with_variables(&index);
        let git = Git { runner, ..*self };
        git.run(&["read-tree", commit])?;
        git.run(&["checkout-index", "--all", &format!("--prefix={folder}/")])?;
        Ok(())
    }

    /// Those of the files that git ignores.
    pub fn ignored(&self, files: &[&Path]) -> Result<Vec<PathBuf>, RunError> {
        if files.is_empty() {
            return Ok(Vec::new());
        }
        let options = "--literal-pathspecs ls-files -z --others --ignored --exclude-standard --";
        let mut args: Vec<&OsStr> = options.split(' ').map(OsStr::new).collect();
        args.extend(files.iter().map(|file| file.as_os_str()));
        Ok(paths(&self.run(&args)?.stdout))
    }

    /// Whether git would ignore a file at this path, which need not exist.
    pub fn would_ignore(&self, file: &Path) -> Result<bool, RunError> {
        let args: [&OsStr; 4] = [
            "check-ignore".as_ref(),
            "-q".as_ref(),
            "--".as_ref(),
            file.as_ref(),
        ];
        match self.run(&args) {
            Err(RunError::Failed { code: 1, .. }) => Ok(false),
            other => other.map(|_| true),
        }
    }

    /// For each of the paths, the filter through which git stores it, such as `git-crypt`.
    pub fn filters(&self, files: &[&Path]) -> Result<Vec<Option<String>>, RunError> {
        let mut args: Vec<&OsStr> = "check-attr -z filter --"
            .split(' ')
            .map(OsStr::new)
            .collect();
        args.extend(files.iter().map(|file| file.as_os_str()));
        let output = self.run(&args)?;
        let (text, mut filters) = (output.stdout_text(), Vec::new());
        // Each file has three fields: its path, the attribute and its value.
        for value in text.split('\0').skip(2).step_by(3) {
            filters.push((!["unspecified", "unset"].contains(&value)).then(|| value.to_owned()));
        }
        Ok(filters)
    }
}

fn paths(listing: &[u8]) -> Vec<PathBuf> {
    let names = listing.split(|byte| *byte == 0);
    names
        .filter(|name| !name.is_empty())
        .map(|name| OsStr::from_bytes(name).into())
        .collect()
}
