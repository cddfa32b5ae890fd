//! What the operator asks for.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Analysis, Error};
use crate::config::VarFile;
use crate::propose::{Decisions, RenameKind, Resolution};
use crate::terraform::Source;
use crate::version::Release;

/// Everything that a rehearsal depends on. What the operator accepts is apart, as it changes no plan.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Options {
    pub roots: Vec<PathBuf>,
    /// The binaries that the operator chose.
    pub terraform: Vec<PathBuf>,
    pub target: Option<Release>,
    pub plugin_dir: Option<PathBuf>,
    pub source: Source,
    pub vars: Vec<(String, String)>,
    pub var_files: Vec<VarFile>,
    pub backend_config: Vec<String>,
    pub refresh: Refresh,
    pub protected: Vec<String>,
    pub decisions: Decisions,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Refresh {
    /// Plans compare with the real infrastructure.
    #[default]
    Live,
    /// Plans trust the state.
    Skipped,
}

/// A file that an option names: from the current folder if it is there, else from the stack's.
pub fn locate(root: &Path, path: &Path) -> PathBuf {
    std::path::absolute(path)
        .ok()
        .filter(|here| here.exists())
        .unwrap_or_else(|| root.join(path))
}

/// Refuses an option that would have no effect, since it is most likely mistyped.
pub(super) fn refuse_unused(analysis: &Analysis) -> Result<(), Error> {
    let (options, stack, proposal) = (&analysis.options, &analysis.stack, &analysis.proposal);
    for name in options
        .var_files
        .iter()
        .filter_map(|file| file.workspace.as_ref())
    {
        let may_exist = analysis.sites.iter().any(|site| !site.is_state_known())
            || analysis
                .workspaces()
                .any(|(_, workspace)| workspace.name == *name);
        if !may_exist {
            return Err(Error::Option(format!(
                "--var-file: there is no workspace {name:?}"
            )));
        }
    }
    if !proposal.is_whole() {
        return Ok(());
    }
    for (name, _) in &options.vars {
        let mut declared = stack
            .roots
            .iter()
            .flat_map(|root| &stack[root.module].outline.variables);
        let mut renames = proposal
            .renames
            .iter()
            .filter(|rename| rename.kind == RenameKind::Variable);
        if !declared.any(|variable| variable.name == *name)
            && !renames.any(|rename| rename.new == *name)
        {
            return Err(Error::Option(format!(
                "--var: the configuration declares no variable {name:?}"
            )));
        }
    }
    // Once a fix is applied its finding is gone, so an id is taken for a mistake only while others are still open.
    let accepted = &options.decisions.accepted_fixes;
    let offered: Vec<&String> = proposal
        .findings
        .iter()
        .filter(|f| f.fix == Resolution::Offered)
        .map(|f| &f.id)
        .collect();
    let is_known = |id: &String| proposal.findings.iter().any(|finding| finding.id == *id);
    if let Some(unknown) = accepted.iter().find(|id| !is_known(id))
        && offered.iter().any(|id| !accepted.contains(*id))
    {
        return Err(Error::Option(format!(
            "--fix: no finding has the id {unknown:?}; `tfuplift scan` lists them"
        )));
    }
    Ok(())
}
