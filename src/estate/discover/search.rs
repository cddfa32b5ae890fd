//! Searches a repository: chooses its stacks, pairs their files, and lists what is left.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::atlantis::Atlantis;
use super::draft::{Doubts, Draft, Origin};
use super::files::{Contents, File, Files};
use super::folders::{self, Folder};
use super::model::{Discovery, FoundEntry, Remark, way};
use super::terragrunt::Terragrunt;
use super::variables::VariableFiles;
use super::{collisions, environments};
use crate::config::{self, LoadError, Repository, backend_settings};

/// Finds the deployments in and below `dir`. It does not read an estate file that is there already.
pub fn discover(dir: &Path) -> Result<Discovery, LoadError> {
    let unreadable = |source| LoadError::Unreadable {
        dir: dir.to_owned(),
        source,
    };
    let root = dir.canonicalize().map_err(unreadable)?;
    root.read_dir().map_err(unreadable)?;
    let repository = Repository::below(&root);
    let terragrunt = Terragrunt::find(&root);
    if repository.folders.is_empty() && terragrunt.units.is_empty() {
        return Err(LoadError::Empty(dir.to_owned()));
    }
    let mut doubts = Doubts::new();
    let is_terraform =
        |dir: &Path| repository.folders.contains_key(dir) || terragrunt.folders.contains(dir);
    let links = repository.folders.values().flat_map(|folder| &folder.links);
    let search = Search {
        root: &root,
        repository: &repository,
        atlantis: Atlantis::read(&root, is_terraform, &mut doubts),
        linked: links.map(PathBuf::as_path).collect(),
        terragrunt: &terragrunt,
    };
    Ok(search.run(doubts))
}

struct Search<'a> {
    root: &'a Path,
    repository: &'a Repository,
    atlantis: Atlantis,
    /// The targets of all links.
    linked: HashSet<&'a Path>,
    terragrunt: &'a Terragrunt,
}

impl Search<'_> {
    fn run(&self, mut doubts: Doubts) -> Discovery {
        let folders = folders::read_all(self.repository);
        let (stacks, mut left_out) = self.choose_stacks(&folders);
        let files = Files::read(&self.paths(&folders, &stacks), &stacks);
        let paired = stacks.par_iter().map(|stack| {
            let mut doubts = Doubts::new();
            (*stack, self.drafts(stack, &files, &mut doubts), doubts)
        });
        let mut found = Vec::new();
        for (stack, drafts, more) in paired.collect::<Vec<_>>() {
            doubts.extend(more);
            match self.why_no_stack(stack, &drafts) {
                Some(reason) => left_out.push(self.remark(&stack.dir, reason)),
                None => found.push((stack, drafts)),
            }
        }
        collisions::settle(&mut found, &mut doubts);
        let (mut entries, mut used) = (Vec::new(), HashSet::new());
        for (stack, mut drafts) in found {
            if drafts.is_empty() {
                drafts.push(environments::plain(stack));
            }
            drafts.sort_by_key(|draft| draft.entry.label());
            for mut draft in drafts {
                used.extend(std::mem::take(&mut draft.files));
                used.insert(draft.state_file(stack));
                entries.push(self.finished(stack, draft));
            }
        }
        make_labels_unique(&mut entries);
        left_out.sort();
        Discovery {
            root: self.root.to_owned(),
            entries,
            unpaired: self.unpaired(&files, &used, doubts),
            left_out,
            terragrunt_units: self
                .terragrunt
                .units
                .iter()
                .map(|dir| way(self.root, dir))
                .collect(),
        }
    }

    /// The folders that may be stacks, and remarks on those that one might miss among them.
    fn choose_stacks<'f>(&self, folders: &'f [Folder]) -> (Vec<&'f Folder>, Vec<Remark>) {
        let (mut stacks, mut left_out) = (Vec::new(), Vec::new());
        for folder in folders {
            let dir = &*folder.dir;
            let is_deployed = folder.has_run || folder.backend_kind.is_some();
            let reason = if self.terragrunt.folders.contains(dir) {
                continue;
            } else if self.repository.inside(dir).to_str().is_none() {
                "its name is not UTF-8"
            } else if self.atlantis.lists(dir) {
                stacks.push(folder);
                continue;
            } else if folder.deploys_nothing() {
                if folder.backend_kind.is_none() {
                    continue;
                }
                "it has a backend block, but nothing to deploy"
            } else if !is_deployed
                && (self.repository.is_called(dir) || self.repository.is_among_modules(dir))
            {
                continue;
            } else {
                stacks.push(folder);
                continue;
            };
            left_out.push(self.remark(dir, reason));
        }
        (stacks, left_out)
    }

    /// Why a folder has no entry after all, given the deployments that were found for it.
    fn why_no_stack(&self, stack: &Folder, drafts: &[Draft]) -> Option<&'static str> {
        let dir = &*stack.dir;
        let has_own_files = |draft: &Draft| {
            let is_own = |file: &PathBuf| file.starts_with(dir) && !self.linked.contains(&**file);
            draft.files.iter().any(is_own)
        };
        let has_own_state = |draft: &Draft| draft.origin == Origin::OwnFile;
        let is_module = self.repository.is_called(dir) || self.repository.is_among_modules(dir);
        let has_values = drafts.iter().any(|draft| !draft.files.is_empty());
        if self.atlantis.lists(dir) || stack.has_run || drafts.iter().any(has_own_state) {
            None
        } else if self.terragrunt.modules.contains(dir) {
            Some("only Terragrunt units deploy it")
        } else if stack.is_linked_to(&self.linked) && !drafts.iter().any(has_own_files) {
            Some("other folders link to its files, and it has no state or values of its own")
        } else if stack.has_own_state() || stack.is_kops_cluster {
            None
        } else if is_module {
            Some("it is a module, and nothing completes its backend block")
        } else if stack.backend_kind.is_some() {
            None
        } else if self.repository.is_set_apart(dir) {
            Some("it lies among tests, and has no backend or state")
        } else if !has_values && stack.variables.values().any(|has_default| !has_default) {
            Some("it looks like a module: it has no backend, state or values for its variables")
        } else {
            None
        }
    }

    /// The files that may describe a deployment. Those of modules, examples and Terragrunt do not.
    fn paths(&self, folders: &[Folder], stacks: &[&Folder]) -> Vec<PathBuf> {
        let stacks: HashSet<&Path> = stacks.iter().map(|stack| &*stack.dir).collect();
        let is_of_another = |dir: &Path| {
            dir != self.root
                && (self.terragrunt.folders.contains(dir) || self.repository.is_called(dir))
        };
        let mut paths = Vec::new();
        // Settings may be kept in files such as `backends/prod.tf`.
        let spare = folders.iter().flat_map(|folder| &folder.spare_files);
        for path in self.repository.files().chain(spare.map(PathBuf::as_path)) {
            let stack = path.ancestors().find(|dir| stacks.contains(dir));
            let mut between = path.ancestors().take_while(|dir| Some(*dir) != stack);
            let is_apart = self.repository.is_among_modules(path)
                && !stack.is_some_and(|dir| self.repository.is_among_modules(dir));
            let is_terragrunts = path
                .parent()
                .is_some_and(|dir| self.terragrunt.folders.contains(dir));
            if is_apart
                || is_terragrunts
                || between.any(|dir| is_of_another(dir) || dir.ends_with("terraform.tfstate.d"))
            {
                continue;
            }
            let is_linked_folder = stack.is_some()
                && path.extension().is_none()
                && path.canonicalize().is_ok_and(|target| {
                    target.is_dir()
                        && !path.starts_with(&target)
                        && !self.repository.folders.contains_key(&target)
                });
            if is_linked_folder {
                paths.extend(config::files_through(path));
            } else {
                paths.push(path.to_owned());
            }
        }
        paths.retain(|path| self.repository.inside(path).to_str().is_some());
        paths
    }

    /// What Atlantis lists for the stack, and what the names of its files add to that.
    fn drafts(&self, stack: &Folder, files: &Files, doubts: &mut Doubts) -> Vec<Draft> {
        let candidates = files.candidates(stack);
        let variables = VariableFiles::new(stack, &candidates);
        let mut drafts = self.atlantis.drafts(stack, doubts);
        let places: Vec<_> = drafts.iter().map(|draft| draft.place(stack)).collect();
        for mut draft in environments::drafts(stack, &candidates, &variables, doubts) {
            let is_addition = draft.origin == Origin::OwnFile
                && places
                    .iter()
                    .all(|place| place.is_some() && *place != draft.place(stack))
                && draft.place(stack).is_some();
            if places.is_empty() && self.atlantis.lists(&stack.dir) {
                draft
                    .entry
                    .evidence
                    .push("atlantis.yaml lists its folder.".to_owned());
            }
            if places.is_empty() || is_addition {
                drafts.push(draft);
            }
        }
        for draft in &mut drafts {
            variables.note_automatic(draft);
        }
        drafts
    }

    /// Adds what kind of stack it is, and what its entry lacks.
    fn finished(&self, stack: &Folder, draft: Draft) -> FoundEntry {
        let missing = stack.missing_settings(&draft.backend);
        let has_no_state =
            stack.backend_kind.is_none() && !stack.has_run && draft.entry.state.is_none();
        let mut entry = draft.entry;
        if stack.is_kops_cluster {
            entry
                .evidence
                .insert(0, "kOps generated this cluster.".to_owned());
        }
        if !self.repository.folders[&stack.dir].links.is_empty() {
            entry
                .evidence
                .push("It links to files that lie elsewhere.".to_owned());
        }
        if let Some(file) = &stack.unreadable {
            let file = way(&stack.dir, file);
            entry.gaps.push(format!(
                "{file} cannot be read, so this entry may be wrong. `tfuplift scan` says why."
            ));
        }
        if !missing.is_empty() {
            let names = missing.join(", ");
            entry.gaps.push(format!("Nothing here gives the backend's {names}. Add backend-config, in one entry for each state."));
        } else if has_no_state {
            entry.gaps.push(
                "It has no backend block, and no state is here. Add `state`, or remove the entry."
                    .to_owned(),
            );
        }
        let is_unset = |(name, has_default): &(&String, &bool)| {
            !**has_default && !draft.set_variables.contains(*name)
        };
        let unset: Vec<&str> = stack
            .variables
            .iter()
            .filter(is_unset)
            .map(|(name, _)| &**name)
            .collect();
        if !unset.is_empty() && !draft.has_unknown_values {
            let names = unset.join(", ");
            entry.gaps.push(format!(
                "Nothing here sets {names}. Add var-file or var, unless TF_VAR_ does."
            ));
        }
        entry
    }

    fn unpaired(&self, files: &Files, used: &HashSet<PathBuf>, mut doubts: Doubts) -> Vec<Remark> {
        let mut remarks = Vec::new();
        for file in &files.all {
            let doubt = doubts.remove(&file.path).or(doubts.remove(&file.real_path));
            let reason = if used.contains(&file.real_path) {
                doubt.map(|doubt| format!("{doubt}, for some of the stacks"))
            } else {
                doubt.or(why_unused(file).map(str::to_owned))
            };
            remarks.extend(reason.map(|reason| self.remark(&file.path, &reason)));
        }
        remarks.extend(
            doubts
                .iter()
                .map(|(path, reason)| self.remark(path, reason)),
        );
        remarks.sort();
        remarks
    }

    fn remark(&self, path: &Path, reason: &str) -> Remark {
        Remark {
            path: way(self.root, path),
            reason: reason.to_owned(),
        }
    }
}

/// `None` for a file that probably has nothing to do with Terraform.
fn why_unused(file: &File) -> Option<&'static str> {
    match &file.contents {
        Contents::Unreadable => Some(
            "Terraform 0.11 cannot read it; look for a syntax error, a byte-order mark or UTF-16",
        ),
        Contents::Encrypted => Some("it is encrypted"),
        Contents::BackendBlock => Some(
            "it is a backend block that is copied into place; give its settings as backend-config",
        ),
        Contents::State { .. } => Some("no stack with a local backend is clearly this state's"),
        Contents::Values(_) if file.is_variable_file && !file.words.says_backend => Some(
            "no backend file, state or workspace is named after it, or it sets no variable of the stack",
        ),
        Contents::Values(values) => {
            let locates = backend_settings::locating().filter(|name| values.contains_key(*name));
            (file.words.says_backend || locates.count() > 1)
                .then_some("it completes the backend block of no stack")
        }
    }
}

/// The estate file wants each id once, and no colon in a name.
fn make_labels_unique(entries: &mut [FoundEntry]) {
    let mut labels = HashSet::new();
    for entry in entries {
        entry.name = entry.name.take().map(|name| name.replace(':', "-"));
        let name = entry.name.clone().or(entry.workspace.clone());
        let start = name
            .map(|name| name.replace(':', "-") + "-")
            .unwrap_or_default();
        let mut number = 1;
        while !labels.insert(entry.label()) {
            number += 1;
            entry.name = Some(format!("{start}{number}"));
        }
    }
}
