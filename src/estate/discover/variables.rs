//! Gives each deployment of a stack its variable files.

use std::collections::BTreeSet;
use std::path::Path;

use super::draft::{Doubts, Draft};
use super::files::{Candidate, Contents};
use super::folders::Folder;
use super::names::Environments;
use crate::config::{self, Loading};

/// The variable files that may be for one stack.
pub struct VariableFiles<'a> {
    stack: &'a Folder,
    /// Those that Terraform reads without being told.
    automatic: Vec<&'a Candidate<'a>>,
    /// The others, in the order of their layers.
    pub optional: Vec<&'a Candidate<'a>>,
}

impl<'a> VariableFiles<'a> {
    pub fn new(stack: &'a Folder, candidates: &'a [Candidate<'a>]) -> Self {
        let files = candidates
            .iter()
            .filter(|candidate| candidate.file.is_variable_file);
        let is_automatic = |path: &Path| {
            path.parent() == Some(&stack.dir)
                && config::loading_by_name(path) == Some(Loading::Automatic)
        };
        let (automatic, mut optional): (Vec<_>, Vec<_>) =
            files.partition(|candidate| is_automatic(&candidate.file.path));
        optional.retain(|candidate| {
            let file = candidate.file;
            let is_of_use = match &file.contents {
                Contents::Values(_)
                    if file.words.says_backend && file.backend_settings(stack).is_some() =>
                {
                    false
                }
                Contents::Values(values) if values.is_empty() => candidate.is_own,
                Contents::Values(values) => {
                    values.keys().any(|name| stack.variables.contains_key(name))
                }
                Contents::Unreadable => candidate.is_own && !file.words.says_backend,
                _ => false,
            };
            is_of_use
                && automatic
                    .iter()
                    .all(|known| known.file.real_path != file.real_path)
        });
        Self {
            stack,
            automatic,
            optional,
        }
    }

    /// Pairs the files with deployments by the names of their environments.
    pub fn pair(&self, drafts: &mut [Draft], doubts: &mut Doubts) {
        let names: Vec<_> = drafts
            .iter()
            .map(|draft| draft.environment.clone())
            .collect();
        let environments = Environments::new(&names);
        let is_alone = matches!(&names[..], [only] if !only.is_named());
        // An environment may be called `data` or `config`, which elsewhere only say what kind of file it is.
        let plain_names: Vec<Option<String>> = drafts.iter().map(plain_name).collect();
        for (draft, own_name) in drafts.iter_mut().zip(&plain_names) {
            let mut chosen = self.optional.clone();
            chosen.retain(|candidate| {
                let name = stem(&candidate.file.path);
                let is_anothers = !candidate.environment.is_named()
                    && name != *own_name
                    && plain_names.contains(&name);
                !is_anothers && environments.is_for(&candidate.environment, &draft.environment)
            });
            chosen.retain(|candidate| self.may_be_common(candidate, is_alone));
            if is_alone {
                chosen.extend(self.only_choice(&chosen));
            }
            for candidate in self.without_rivals(&chosen, doubts) {
                self.add(draft, candidate);
            }
        }
    }

    /// A file that is named after no environment is taken only where something speaks for it.
    fn may_be_common(&self, candidate: &Candidate, is_alone: bool) -> bool {
        if candidate.environment.is_named()
            || candidate.is_own && candidate.environment.has_general_word()
        {
            return true;
        }
        let set_already: BTreeSet<&String> = self
            .automatic
            .iter()
            .flat_map(|file| self.set_by(file))
            .collect();
        let mut names = self.set_by(candidate);
        if is_alone && !candidate.is_own && candidate.file.words.folders.is_empty() {
            names.any(|name| !self.stack.variables[name] && !set_already.contains(name))
        } else {
            candidate.file.words.is_late || names.all(|name| !set_already.contains(name))
        }
    }

    /// For a stack with one state: the file that is named after a folder on its path, or else its only file, if it
    /// cannot be planned without that.
    fn only_choice(&self, chosen: &[&'a Candidate]) -> Option<&'a Candidate<'a>> {
        let named = self
            .optional
            .iter()
            .filter(|file| file.environment.is_named());
        let is_on_path = |file: &&&Candidate| {
            file.environment
                .words
                .iter()
                .all(|word| self.stack.steps.contains(word))
        };
        if let [namesake] = named.clone().filter(is_on_path).collect::<Vec<_>>()[..] {
            return Some(namesake);
        }
        let [only] = named.collect::<Vec<_>>()[..] else {
            return None;
        };
        let given = self
            .automatic
            .iter()
            .chain(chosen)
            .flat_map(|file| self.set_by(file));
        let given: BTreeSet<&String> = given.collect();
        let is_needed = self
            .set_by(only)
            .any(|name| !self.stack.variables[name] && !given.contains(name));
        (only.is_own && is_needed).then_some(only)
    }

    /// Leaves out files that give a variable different values where nothing says which comes last.
    fn without_rivals(
        &self,
        chosen: &[&'a Candidate],
        doubts: &mut Doubts,
    ) -> Vec<&'a Candidate<'a>> {
        let value = |candidate: &'a Candidate, name: &String| candidate.file.values()?.get(name);
        let mut kept: Vec<&Candidate> = Vec::new();
        for &candidate in chosen {
            let is_rival = |other: &&'a Candidate| {
                let differs =
                    |name| value(other, name).is_some_and(|v| Some(v) != value(candidate, name));
                other.rank() == candidate.rank() && self.set_by(candidate).any(differs)
            };
            if chosen.iter().any(is_rival) {
                let reason = "another file for the same environment gives a variable another value";
                doubts.insert(candidate.file.path.clone(), reason.into());
            } else {
                // A link and its target are one file.
                kept.retain(|earlier| earlier.file.real_path != candidate.file.real_path);
                kept.push(candidate);
            }
        }
        kept
    }

    fn add(&self, draft: &mut Draft, candidate: &Candidate) {
        let path = draft.use_file(self.stack, &candidate.file.path);
        let environment = &candidate.environment;
        let reason = if !environment.is_named() {
            "names no other environment"
        } else if environment.is_same(&draft.environment) {
            "is named after the same environment"
        } else if draft.environment.is_named() {
            "is named after a part of this environment's name"
        } else {
            "is the only one that fits this stack"
        };
        draft.entry.evidence.push(format!("{path} {reason}."));
        // `prod.tfvars` may be for `eu.prod`, but hardly for `pre.prod`.
        let own = &draft.environment;
        if own.is_named()
            && !environment.is_same(own)
            && environment.is_named()
            && own.words.first() != environment.words.first()
        {
            draft
                .entry
                .gaps
                .push(format!("Check that {path} is for this environment."));
        }
        draft.entry.var_files.push(path);
        self.note_values(draft, candidate);
    }

    /// Notes what the files set that Terraform reads by itself.
    pub fn note_automatic(&self, draft: &mut Draft) {
        for candidate in &self.automatic {
            draft.files.push(candidate.file.real_path.clone());
            self.note_values(draft, candidate);
        }
    }

    fn note_values(&self, draft: &mut Draft, candidate: &Candidate) {
        draft.has_unknown_values |= candidate.file.values().is_none();
        draft.set_variables.extend(self.set_by(candidate).cloned());
    }

    /// The stack's variables that a file sets.
    fn set_by<'c>(&self, candidate: &'c Candidate) -> impl Iterator<Item = &'c String> {
        let names = candidate
            .file
            .values()
            .into_iter()
            .flat_map(|values| values.keys());
        names.filter(|name| self.stack.variables.contains_key(*name))
    }
}

fn stem(path: &Path) -> Option<String> {
    Some(path.file_prefix()?.to_string_lossy().into_owned())
}

/// The name of the file that says where a deployment's state is, if that names no environment.
fn plain_name(draft: &Draft) -> Option<String> {
    let file = draft
        .entry
        .state
        .as_ref()
        .or(draft.entry.backend_config.last())?;
    stem(Path::new(file)).filter(|_| !draft.environment.is_named())
}
