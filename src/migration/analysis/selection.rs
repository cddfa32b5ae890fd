//! Which deployments there are, and which of them the operator has chosen.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::config::{Only, RootValues, VarFile, has_configuration};
use crate::estate::EstateEntry;

use crate::migration::id::DEFAULT_WORKSPACE;
use crate::migration::{DeploymentId, Error, Options, UsageError};
use crate::plan::Globs;

pub struct Selection {
    /// By stack.
    entries: BTreeMap<PathBuf, Vec<Arc<EstateEntry>>>,
    /// The labels of the entries in the folders that were named.
    within: HashSet<String>,
    only: Globs,
}

impl Selection {
    pub fn of(options: &Options) -> Result<Self, Error> {
        let mut selection = Self {
            entries: BTreeMap::new(),
            within: HashSet::new(),
            only: Globs::new(&options.only),
        };
        let Some(estate) = &options.estate else {
            // Loading reports a folder that is missing.
            for stack in options
                .roots
                .iter()
                .filter_map(|dir| dir.canonicalize().ok())
            {
                let entry = EstateEntry::unlisted(&stack);
                selection.entries.insert(stack, vec![entry.into()]);
            }
            selection.within.insert(String::new());
            return Ok(selection);
        };
        for entry in &estate.entries {
            let of_stack = selection.entries.entry(entry.stack.clone()).or_default();
            of_stack.push(options.completed(entry).into());
        }
        for dir in &options.roots {
            let dir = fs_err::canonicalize(dir)?;
            for entry in estate.entries_below(&dir) {
                selection.within.insert(entry.label.clone());
            }
            // `scan` and `rewrite` also take the folders that lie beside Terragrunt's units.
            if !estate.has_file() && !estate.lists(&dir) && has_configuration(&dir) {
                selection.within.insert(String::new());
                selection
                    .entries
                    .insert(dir.clone(), vec![EstateEntry::unlisted(&dir).into()]);
            }
        }
        Ok(selection)
    }

    pub fn stacks(&self) -> impl Iterator<Item = &PathBuf> {
        self.entries.keys()
    }

    pub fn entries(&self) -> impl Iterator<Item = &Arc<EstateEntry>> {
        self.entries.values().flatten()
    }

    pub fn entries_of(&self, stack: &Path) -> &[Arc<EstateEntry>] {
        self.entries.get(stack).map_or(&[], Vec::as_slice)
    }

    pub fn chooses(&self, id: &DeploymentId) -> bool {
        self.within.contains(&id.entry) && (self.only.given().is_empty() || matches(&self.only, id))
    }

    /// Whether it chooses a deployment of the entry, or could once its workspaces are known.
    pub fn may_choose(&self, entry: &EstateEntry) -> bool {
        let id = first_id(entry);
        let may_name_a_workspace = |glob: &String| {
            // What comes before the workspace in such an id is the entry's label.
            let starts = glob.match_indices([':', '/', '*']);
            let mut starts = starts.map(|(at, found)| &glob[..at + usize::from(found == "*")]);
            starts.any(|start| Globs::new(&[start.to_owned()]).matches(&id.label()))
        };
        let has_other_workspaces = entry.workspace.is_none() && self.within.contains(&entry.label);
        let globs = self.only.given().iter();
        // `*:dev` is not meant for the workspaces of `app:prod`.
        let mut globs = globs.filter(|glob| {
            !entry.label.contains(':')
                || glob
                    .rsplit(':')
                    .next()
                    .is_some_and(|name| name.contains('/'))
        });
        self.chooses(&id) || has_other_workspaces && globs.any(may_name_a_workspace)
    }

    /// Refuses an `--only` that chooses none of `ids`, since it is most likely mistyped.
    pub fn refuse_unmatched(&self, ids: &[&DeploymentId]) -> Result<(), UsageError> {
        for glob in self.only.given() {
            let one = Globs::new(std::slice::from_ref(glob));
            if !ids.iter().any(|id| matches(&one, id)) {
                return Err(UsageError::UnmatchedOnly(glob.clone()));
            }
        }
        Ok(())
    }

    /// The variables that the entries give each stack.
    pub fn values(&self) -> BTreeMap<PathBuf, RootValues> {
        let mut by_root: BTreeMap<PathBuf, RootValues> = BTreeMap::new();
        for entry in self.entries() {
            let values = by_root.entry(entry.stack.clone()).or_default();
            for path in &entry.var_files {
                values.var_files.push(VarFile {
                    path: path.clone(),
                    only: Only {
                        entry: Some(entry.label.clone()),
                        workspace: entry.workspace.clone(),
                    },
                });
            }
            values.vars.extend(entry.vars.iter().cloned());
            for (name, value) in entry.environment_vars() {
                values
                    .environment_vars
                    .push((name.to_owned(), value.to_owned()));
            }
            values.is_listed |= !entry.label.is_empty();
            values.pins.push(
                entry
                    .unit
                    .as_ref()
                    .and_then(|unit| Some(unit.pin.as_ref()?.address.clone())),
            );
            if entry.folder() != entry.stack {
                values
                    .units
                    .push((entry.label.clone(), entry.folder().to_owned()));
            }
        }
        by_root
    }
}

/// The id that stands for an entry whose workspaces are not known.
pub fn first_id(entry: &EstateEntry) -> DeploymentId {
    DeploymentId::of(
        entry,
        entry.workspace.as_deref().unwrap_or(DEFAULT_WORKSPACE),
    )
}

/// An entry's label stands for all its workspaces.
fn matches(globs: &Globs, id: &DeploymentId) -> bool {
    globs.matches(&id.label()) || globs.matches(&id.with_workspace())
}
