//! Which deployments there are, and which of them the operator has chosen.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::stack::{Part, Stack};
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
        // The id of a workspace starts with the entry's label. So `dns:*`, `*:dev` and `d*v` may all match `dns:dev`.
        let may_match_a_workspace = |glob: &String| {
            let ends = glob.match_indices([':', '/', '*']);
            let mut starts = ends.map(|(at, found)| &glob[..at + usize::from(found == "*")]);
            starts.any(|start| Globs::new(&[start.to_owned()]).matches(&id.label()))
        };
        let has_other_workspaces = entry.workspace.is_none() && self.within.contains(&entry.label);
        // `*:dev` is not meant for the workspaces of `app:prod`, whose ids are like `app:prod/dev`.
        let suits_the_label = |glob: &&String| {
            let name = glob.rsplit(':').next().unwrap_or_default();
            !entry.label.contains(':') || name.contains('/')
        };
        let mut globs = self.only.given().iter().filter(suits_the_label);
        self.chooses(&id) || has_other_workspaces && globs.any(may_match_a_workspace)
    }

    /// Whether it chooses an entry whose workspaces cannot be listed. `*:dev` does choose `dns`, which may have `dev`.
    pub fn chooses_unread(&self, entry: &EstateEntry) -> bool {
        let id = first_id(entry);
        let mut globs = self.only.given().iter();
        self.chooses(&id)
            || self.may_choose(entry) && globs.any(|glob| names_a_workspace_of(glob, &id))
    }

    /// Refuses an `--only` that chooses no deployment of the stacks, since it is most likely mistyped.
    pub fn refuse_unmatched(&self, stacks: &[Stack]) -> Result<(), UsageError> {
        for glob in self.only.given() {
            let one = Globs::new(std::slice::from_ref(glob));
            let has_a_match = |stack: &Stack| {
                stack.ids(Part::Chosen).any(|id| matches(&one, id))
                    || (stack.unread.iter()).any(|unread| names_a_workspace_of(glob, &unread.id))
            };
            if !stacks.iter().any(has_a_match) {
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

/// Whether the glob is one for the id's entry, followed by the name of a workspace.
fn names_a_workspace_of(glob: &str, id: &DeploymentId) -> bool {
    let label = id.label();
    let separator = if label.contains(':') { '/' } else { ':' };
    glob.rsplit_once(separator)
        .is_some_and(|(start, _)| Globs::new(&[start.to_owned()]).matches(&label))
}
