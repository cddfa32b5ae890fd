//! Where git stood at a rehearsal, or before a commit.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::config::is_checkout;
use crate::terraform::{Git, Runner};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GitRevision {
    pub revision: String,
    /// Whether the configuration differed from that revision.
    pub has_edits: bool,
}

impl GitRevision {
    /// `None` outside git, and before its first commit.
    pub fn around(dir: &Path, runner: &Runner) -> Option<Self> {
        dir.ancestors().find(|folder| is_checkout(folder))?;
        let git = Git { runner, dir };
        Some(Self {
            revision: git.commit_id("HEAD").ok()?,
            has_edits: git.has_edited_configuration().ok()?,
        })
    }
}
