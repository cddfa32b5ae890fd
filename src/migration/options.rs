//! What the operator asks for.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::error::{Error, UsageError};
use crate::config::has_configuration;
use crate::config::{Checkouts, VarFile};
use crate::estate::terragrunt::{Form, Unit};
use crate::estate::{Estate, EstateEntry};
use crate::propose::Decisions;
use crate::propose::providers::Upgrades;
use crate::terraform::Source;
use crate::version::Release;

/// Everything that a rehearsal depends on. What the operator accepts is apart, as it changes no plan.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Options {
    /// The folders that the operator named.
    pub roots: Vec<PathBuf>,
    /// Lists the deployments of those folders. Without it, the other options describe one for each folder.
    pub estate: Option<Arc<Estate>>,
    /// The folder that the operator named, where `roots` are the folders below it.
    pub home: Option<PathBuf>,
    /// The `--only` globs.
    pub only: Vec<String>,
    /// The git revision that has the baseline.
    pub from: Option<String>,
    pub extent: Extent,
    /// How many deployments are worked on at once.
    pub jobs: Option<NonZeroUsize>,
    /// The binaries that the operator chose.
    pub terraform: Vec<PathBuf>,
    pub target: Option<Release>,
    pub upgrades: Upgrades,
    pub plugin_dir: Option<PathBuf>,
    pub source: Source,
    pub vars: Vec<(String, String)>,
    pub var_files: Vec<VarFile>,
    pub backend_config: Vec<String>,
    pub typed: Typed,
    pub refresh: Refresh,
    pub protected: Vec<String>,
    /// `checkouts.folder_of(source)` gives the folder that a git source is mapped to.
    pub checkouts: Checkouts,
    pub decisions: Decisions,
}

/// What the operator has typed since the start. It may be secret, and is never saved.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Typed {
    /// By the label of the estate's entry that they are for.
    pub entries: BTreeMap<String, TypedValues>,
    /// The environment variables that could change a plan. They reach Terraform through the front's `Context`.
    pub environment: BTreeMap<String, String>,
}

/// What the operator has typed for one entry of the estate.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct TypedValues {
    pub vars: BTreeMap<String, String>,
    pub backend: BTreeMap<String, String>,
    /// Absolute. They come after those of the estate's file.
    pub var_files: Vec<PathBuf>,
    /// The variable files that the estate's file names, and that are not to be used.
    pub dropped_var_files: BTreeSet<PathBuf>,
}

/// What a commit writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Extent {
    #[default]
    FilesAndStates,
    /// The states move later, once the files have been reviewed.
    FilesOnly,
}

impl Options {
    /// Finds the estate of the named folders. Its decisions hold where the options make none.
    pub fn in_estate(mut self) -> Result<Self, Error> {
        let mut found: Option<Estate> = None;
        for (position, root) in self.roots.iter().enumerate() {
            let estate =
                Estate::around(root)?.filter(|estate| !self.replace_units_of(estate, root));
            let root_of = |estate: &Option<Estate>| estate.as_ref().map(|own| own.root.clone());
            if position > 0 && root_of(&estate) != root_of(&found) {
                return Err(UsageError::SeveralEstates.into());
            }
            found = estate;
        }
        if let Some(estate) = &found {
            self.target = self.target.or(estate.target);
            for (old, new) in &estate.renames {
                let renames = &mut self.decisions.renames;
                renames
                    .entry(old.as_str().into())
                    .or_insert(new.as_str().into());
            }
        }
        self.estate = found.map(Arc::new);
        Ok(self)
    }

    /// Drops the estate and its decisions, so that its file can be read again.
    pub fn without_estate(mut self) -> Self {
        if let Some(estate) = self.estate.take() {
            self.target.take_if(|target| Some(*target) == estate.target);
            let is_own = |old: String, new: String| estate.renames.get(&old) != Some(&new);
            let renames = &mut self.decisions.renames;
            renames.retain(|old, new| is_own(old.to_string(), new.to_string()));
        }
        self
    }

    /// The entry with what was typed for it.
    pub fn completed(&self, entry: &EstateEntry) -> EstateEntry {
        let mut entry = entry.clone();
        if let Some(typed) = self.typed.entries.get(&entry.label) {
            let is_kept = |file: &PathBuf| !typed.dropped_var_files.contains(file);
            entry.var_files.retain(is_kept);
            entry.var_files.extend(typed.var_files.iter().cloned());
            entry.vars.extend(typed.vars.clone());
            for (name, value) in &typed.backend {
                entry.backend_config.push(format!("{name}={value}"));
            }
        }
        entry
    }

    /// `--backend-config` describes the deployment of a folder that has both Terraform files and a `terragrunt.hcl`.
    fn replace_units_of(&self, estate: &Estate, root: &Path) -> bool {
        let is_named = |unit: &Unit| root.canonicalize().is_ok_and(|dir| unit.dir == dir);
        let mut named = estate.units().filter(|(_, unit)| is_named(unit));
        !self.backend_config.is_empty()
            && !estate.has_file()
            && named.any(|(_, unit)| unit.form == Form::Current && has_configuration(&unit.dir))
    }

    /// The folder whose `.tfuplift/` holds the journal and the saved decisions, and from which paths are shown.
    pub fn home(&self) -> &Path {
        match &self.estate {
            Some(estate) => &estate.root,
            None => self
                .home
                .as_ref()
                .or(self.roots.first())
                .map_or(Path::new("."), PathBuf::as_path),
        }
    }

    /// The folder whose last commit `undo` and `runbook` mean: the stack that was named, or else the home folder.
    pub fn subject(&self) -> &Path {
        let is_a_stack = |root: &&PathBuf| {
            root.canonicalize()
                .is_ok_and(|dir| self.listed().any(|entry| entry.stack == dir))
        };
        // The stack of a unit whose module is downloaded is in a checkout, which the options need not name.
        let is_downloaded =
            |entry: &EstateEntry| entry.unit.iter().any(|unit| unit.module().is_none());
        let named = self.roots.first().filter(is_a_stack);
        let dir = self.roots.first().and_then(|root| root.canonicalize().ok());
        let unit = self
            .listed()
            .find(|entry| Some(entry.folder()) == dir.as_deref());
        if unit.is_some_and(is_downloaded) {
            return self.home();
        }
        named
            .or(unit.map(|entry| &entry.stack))
            .map_or(self.home(), PathBuf::as_path)
    }

    /// Every folder whose journal may hold a commit that concerns these deployments.
    pub fn journal_folders(&self) -> Vec<PathBuf> {
        let Some(estate) = &self.estate else {
            return self.home.iter().chain(&self.roots).cloned().collect();
        };
        let stacks: BTreeSet<&PathBuf> = self.listed().map(|entry| &entry.stack).collect();
        std::iter::once(&estate.root)
            .chain(stacks)
            .cloned()
            .collect()
    }

    pub fn listed(&self) -> impl Iterator<Item = &EstateEntry> {
        self.estate.iter().flat_map(|estate| &estate.entries)
    }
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
