//! Findings, names and rewritten files: a module graph goes in, a proposal comes out.
//!
//! `names` chooses new names, `translate` takes 0.11 to 0.12, and `driver` then runs the `rules` over all
//! text that is in 0.12's syntax. Nothing here touches the file system.

mod acceptance;
mod backend_use;
mod change;
mod check;
mod decisions;
mod draft;
mod driver;
mod finding;
mod inputs;
pub mod kops;
mod module_sets;
pub mod moves;
mod names;
mod proposal;
pub mod providers;
mod replacements;
mod rule;
pub mod rules;
mod sensitivity;
mod source_map;
mod tag;
#[cfg(test)]
mod testing;
mod translate;
mod upgrade;
mod values;
mod vendoring;

pub use backend_use::{BackendUse, BackendUses, TableNeed};
pub use change::{CopiedPackage, DestroyTriggers, FileChange, FileCopy, KindChange};
pub use decisions::{Decisions, RenameFrom, RenameTo};
pub use draft::Draft;
pub use finding::{Finding, Resolution, Subject};
pub use inputs::Inputs;
pub use names::{Names, Rename, RenameKind, check_name, conventional_name};
pub use proposal::{NeededMove, Proposal};
pub use rule::{Example, Given, Rule};
pub use tag::Tag;

use crate::config::ModuleGraph;

/// Proposes what takes `graph` to the target. Starts no process and writes nothing.
pub fn propose(graph: &ModuleGraph, inputs: &Inputs) -> Proposal {
    let decisions = &driver::with_accepted_vendoring(graph, inputs.decisions);
    let inputs = &Inputs {
        decisions,
        ..*inputs
    };
    let mut draft = Draft::default();
    report_problems(graph, &mut draft);
    let mut names = Names::choose(graph, inputs, &mut draft);
    translate::apply(graph, inputs, &names, &mut draft);
    driver::run(graph, inputs, &mut names, &mut draft);
    Proposal::new(graph, draft, names.renames)
}

fn report_problems(graph: &ModuleGraph, draft: &mut Draft) {
    for problem in &graph.problems {
        let finding = Finding::new(
            &rules::UNREADABLE,
            Resolution::Manual,
            problem.location.clone(),
            &problem.message,
        );
        draft.report(finding.remedy("Repair it, so that Terraform can read the stack too."));
    }
}
