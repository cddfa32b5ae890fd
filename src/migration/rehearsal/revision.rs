//! The files at the git revision that `--from` names, where they differ from the working tree.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::config::{STATE_GUARD, is_config};
use crate::migration::analysis::Analysis;
use crate::migration::{Context, Error};
use crate::terraform::{Git, RunError};

pub struct Revision {
    pub commit: String,
    home: PathBuf,
    /// For each file that differs, the id of its bytes. `None` is a file that did not exist.
    blobs: BTreeMap<PathBuf, Option<String>>,
}

/// Files as they were before tfuplift wrote them. `None` is a file that did not exist.
pub type OldFiles = BTreeMap<PathBuf, Option<Vec<u8>>>;

impl Revision {
    /// `None` without `--from`.
    pub fn of(analysis: &Analysis, context: &Context) -> Result<Option<Self>, Error> {
        let Some(name) = &analysis.options.from else {
            return Ok(None);
        };
        Self::at(&analysis.home, name, context).map(Some)
    }

    /// The revision `name` of the repository that `home` lies in.
    pub fn at(home: &Path, name: &str, context: &Context) -> Result<Self, Error> {
        let git = Git {
            runner: &context.runner,
            dir: home,
        };
        let commit = git.commit_id(name).map_err(no_baseline)?;
        let mut blobs = BTreeMap::new();
        for file in git.changed_since(&commit).map_err(no_baseline)? {
            let name = file.path.file_name().unwrap_or_default().to_string_lossy();
            let is_of_a_tool = name.contains(".tfstate")
                || name == STATE_GUARD
                || file.path.iter().any(|step| step == ".terraform");
            // A variable file that git lacks may be older than the revision, and kept out of git for its secrets.
            let is_known = file.blob.is_some() || is_config(&name);
            if is_known && !is_of_a_tool {
                blobs.entry(file.path).or_insert(file.blob);
            }
        }
        Ok(Self {
            commit,
            home: home.to_owned(),
            blobs,
        })
    }

    pub fn old_files(
        &self,
        wanted: impl Fn(&Path) -> bool,
        context: &Context,
    ) -> Result<OldFiles, Error> {
        let git = Git {
            runner: &context.runner,
            dir: &self.home,
        };
        let mut files = OldFiles::new();
        for (path, blob) in self.blobs.iter().filter(|(path, _)| wanted(path)) {
            let bytes = blob.as_ref().map(|id| git.blob(id)).transpose();
            files.insert(path.clone(), bytes.map_err(no_baseline)?);
        }
        Ok(files)
    }
}

fn no_baseline(error: RunError) -> Error {
    match error {
        RunError::Interrupted => Error::Interrupted,
        other => Error::NoBaseline(other),
    }
}
