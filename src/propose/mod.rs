//! Findings, names and rewritten files: a stack goes in, a proposal comes out.

mod draft;
mod finding;
mod modern;
pub mod moves;
mod names;
pub mod providers;
mod rewrite;
pub mod rules;
#[cfg(test)]
mod testing;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use draft::{Draft, FileChange, FileCopy};
pub use finding::{Finding, Fix};
pub use names::{NameError, Names, Rename, RenameKind, check_name, conventional_name, is_from_kops};
use providers::ProviderChoices;
pub use rules::Rule;

use crate::stack::{Module, Origin, Schemas, Stack};
use crate::state::{Mode, State};
use crate::version::Release;

/// What a proposal depends on besides the stack.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub target: Release,
    /// Each root's folder, as [`crate::stack::Root::dir`] has it, with its state, once for every workspace.
    pub states: &'a [(PathBuf, &'a State)],
    pub schemas: &'a Schemas,
    pub providers: &'a ProviderChoices,
    pub decisions: &'a Decisions,
}

/// What the operator has chosen.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Decisions {
    /// From a [`Rename::key`] or a state address to a new name or address.
    pub renames: BTreeMap<String, String>,
    /// Copy remote modules that are still in 0.11's syntax into the stack, and rewrite them.
    pub vendor: bool,
    pub provider_sources: BTreeMap<String, String>,
    /// The ids of offered fixes.
    pub accepted_fixes: BTreeSet<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Proposal {
    /// By file and line.
    pub findings: Vec<Finding>,
    pub renames: Vec<Rename>,
    pub kind_changes: Vec<KindChange>,
    /// By path.
    pub files: Vec<FileChange>,
    /// The files of vendored modules that need no change.
    pub copies: Vec<FileCopy>,
}

/// A resource that becomes a data source, or the reverse.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KindChange {
    pub module_dir: PathBuf,
    pub type_name: String,
    /// The name before any rename.
    pub name: String,
    pub from: Mode,
    pub to: Mode,
}

impl<'a> Inputs<'a> {
    /// The states of a root module, one for each workspace.
    pub fn states_of(&self, root: &'a Module) -> impl Iterator<Item = &'a State> + use<'a> {
        self.states.iter().filter(|(dir, _)| dir.as_os_str() == root.dir.as_os_str()).map(|(_, state)| *state)
    }

    /// Whether the proposal may change this module's text.
    pub fn edits(&self, module: &Module) -> bool {
        module.origin == Origin::Local || self.decisions.vendor
    }
}

/// Proposes what takes `stack` to the target. Starts no process and writes nothing.
pub fn propose(stack: &Stack, inputs: &Inputs) -> Proposal {
    let mut draft = Draft::default();
    report_problems(stack, &mut draft);
    let mut names = Names::choose(stack, inputs, &mut draft);
    rewrite::apply(stack, inputs, &names, &mut draft);
    modern::adapt(stack, inputs, &mut names, &mut draft);
    draft.finish(stack, names)
}

fn report_problems(stack: &Stack, draft: &mut Draft) {
    for problem in &stack.problems {
        let finding =
            Finding::new(&rules::UNREADABLE, Fix::Manual, problem.location.clone(), &problem.message);
        draft.report(finding.remedy("Repair it, so that Terraform can read the stack too."));
    }
    for location in stack.roots.iter().filter_map(|root| root.terragrunt.clone()) {
        let message = "Terragrunt runs this folder, and sets its backend and variables";
        draft.report(Finding::new(&rules::TERRAGRUNT, Fix::Note, location, message).remedy(
            "Give its remote_state settings with --backend-config and its variables with --var-file. \
             Terraform 0.12 needs Terragrunt 0.19, which reads its settings from terragrunt.hcl.",
        ));
    }
}
