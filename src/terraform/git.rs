//! Asks git what a revision holds.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::invocation::quote;
use super::runner::{Job, Output, RunError, Runner};

/// Git, run in one folder.
pub struct Git<'a> {
    pub runner: &'a Runner,
    pub dir: &'a Path,
}

/// A regular file that is no longer as a revision has it.
pub struct ChangedFile {
    pub path: PathBuf,
    /// Its name at the revision, for [`Git::blob`]. `None` if it was not there.
    pub blob: Option<String>,
}

/// A file's bytes at a revision. `None` if there is no git, no such revision or no such file in it.
pub fn committed_file(runner: &Runner, revision: &str, file: &Path) -> Option<Vec<u8>> {
    let mut object = OsString::from(format!("{revision}:./"));
    object.push(file.file_name()?);
    let dir = file.parent()?;
    Git { runner, dir }.blob(object).ok()
}

impl Git<'_> {
    /// The full id of the commit that `revision` names.
    pub fn commit_id(&self, revision: &str) -> Result<String, RunError> {
        let commit = format!("{revision}^{{commit}}");
        let output = self.run(&["rev-parse", "--verify", "--end-of-options", &commit])?;
        Ok(output.stdout_text().trim().to_owned())
    }

    /// Whether a Terraform, variable or Terragrunt file of the checkout differs from `HEAD`, or is new.
    pub fn has_edited_configuration(&self) -> Result<bool, RunError> {
        let status = [
            "--no-optional-locks",
            "status",
            "--porcelain",
            "--untracked-files=normal",
            "--",
        ];
        let files = [":/*.tf", ":/*.tf.json", ":/*.tfvars", ":/*.hcl"];
        Ok(!self.run(&[&status[..], &files].concat())?.stdout.is_empty())
    }

    /// The bytes of `REVISION:PATH` as a checkout would have them: decrypted, and with its line ends.
    pub fn blob(&self, name: impl AsRef<OsStr>) -> Result<Vec<u8>, RunError> {
        let args: [&OsStr; 3] = ["cat-file".as_ref(), "--filters".as_ref(), name.as_ref()];
        Ok(self.run(&args)?.stdout)
    }

    /// The files of the whole checkout that differ from the commit, with those that git neither tracks nor ignores.
    pub fn changed_since(&self, commit: &str) -> Result<Vec<ChangedFile>, RunError> {
        let top = self.run(&["rev-parse", "--show-toplevel"])?.stdout;
        let top = Path::new(OsStr::from_bytes(top.trim_suffix(b"\n")));
        let git = Git { dir: top, ..*self };
        // `diff` would write the index. This may also list a file that was only touched, which does no harm.
        let diff = git.run(&["diff-index", "--raw", "-z", "--no-renames", commit, "--"])?;
        let mut changed = Vec::new();
        let mut fields = diff.stdout.split(|byte| *byte == 0);
        // Each file has `:OLD_MODE NEW_MODE OLD_ID NEW_ID STATUS`, and then its path.
        while let (Some(facts), Some(path)) = (fields.next(), fields.next()) {
            let facts = String::from_utf8_lossy(facts);
            let blob = match facts.split(' ').collect::<Vec<_>>()[..] {
                [":000000", ..] => None,
                [":100644" | ":100755", ..] => {
                    Some(format!("{commit}:{}", String::from_utf8_lossy(path)))
                }
                _ => continue,
            };
            let path = top.join(OsStr::from_bytes(path));
            changed.push(ChangedFile { path, blob });
        }
        let untracked = git.run(&["ls-files", "-z", "--others", "--exclude-standard"])?;
        for path in untracked.stdout.split(|byte| *byte == 0) {
            if !path.is_empty() {
                let path = top.join(OsStr::from_bytes(path));
                changed.push(ChangedFile { path, blob: None });
            }
        }
        Ok(changed)
    }

    /// Makes the index have these files as they are now, or lack those that are gone.
    pub fn stage(&self, files: &[&Path]) -> Result<(), RunError> {
        let options = ["update-index", "--add", "--remove", "--"].map(Path::new);
        self.run(&[&options, files].concat()).map(drop)
    }

    pub(super) fn run(&self, args: &[impl AsRef<OsStr>]) -> Result<Output, RunError> {
        let args: Vec<OsString> = args.iter().map(|arg| arg.as_ref().to_owned()).collect();
        let words: Vec<String> = args
            .iter()
            .map(|arg| quote(&arg.to_string_lossy()))
            .collect();
        let command = format!("git {}", words.join(" "));
        let output = self.runner.execute(Job {
            program: self
                .runner
                .environment()
                .which("git")
                .unwrap_or("git".into()),
            shown: command.clone(),
            args,
            dir: self.dir.to_owned(),
            quiet: true,
            ..Job::default()
        })?;
        if output.succeeded() {
            return Ok(output);
        }
        Err(RunError::Failed {
            command,
            code: output.code,
            message: output.stderr.trim().to_owned(),
        })
    }
}
