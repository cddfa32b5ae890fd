//! The passes over text that is in 0.12's syntax: the rewrite's output, and files that were in it already.

mod breaking;
mod document;
mod keys;
mod kinds;
mod onward;
mod ports;
mod renames;
#[cfg(test)]
mod tests;
mod vendor;
mod versions;

use std::collections::HashSet;

use rayon::prelude::*;

use self::document::Document;
use super::{Draft, Inputs, Names};
use crate::config::{Dialect, Module, ModuleGraph, ModuleOrigin, Root};
use crate::state::State;
use crate::version::Release;

/// One module, and what its passes need to know.
#[derive(Clone, Copy)]
struct Subject<'a> {
    stack: &'a ModuleGraph,
    inputs: &'a Inputs<'a>,
    module: &'a Module,
}

pub(super) fn adapt(stack: &ModuleGraph, inputs: &Inputs, names: &mut Names, draft: &mut Draft) {
    renames::follow(stack, inputs, names, draft);
    keys::repair_variable_files(stack, names, draft);
    let subjects = || {
        stack.modules.par_iter().map(|module| Subject {
            stack,
            inputs,
            module,
        })
    };
    let (known, so_far) = (&*names, &*draft);
    let is_unfit = |subject: &Subject| {
        subject.module.origin == ModuleOrigin::Downloaded
            && (subject.is_legacy() || subject.needs_edits(known, so_far))
    };
    let unfit: HashSet<_> = subjects()
        .filter(is_unfit)
        .map(|subject| subject.module.id)
        .collect();
    let adapted = subjects()
        .filter(|subject| inputs.edits(subject.module))
        .map(|subject| {
            let mut part = so_far.part_for(subject.module);
            let base = part.files.clone();
            subject.adapt(known, &mut part);
            (subject, base, part)
        });
    for (subject, base, part) in adapted.collect::<Vec<_>>() {
        // Modules that share a file are adapted one after the other instead.
        if !draft.merge(&base, part) {
            subject.adapt(names, draft);
        }
    }
    onward::mark_sensitive_outputs(stack, inputs, names, draft);
    versions::report_providers(stack, inputs, draft);
    ports::report_states(inputs, draft);
    vendor::resolve(stack, inputs, names, &unfit, draft);
}

impl<'a> Subject<'a> {
    fn adapt(self, names: &Names, draft: &mut Draft) {
        kinds::convert(self, names, draft);
        breaking::report(self, draft);
        ports::correct(self, draft);
        onward::rewrite(self, draft);
        versions::require(self, draft);
    }

    fn needs_edits(self, names: &Names, draft: &Draft) -> bool {
        let mut trial = Draft::default();
        self.adapt(names, &mut trial);
        !trial.files.is_empty()
            || self
                .module
                .files
                .iter()
                .any(|file| draft.changed(&file.real_path).is_some())
    }

    fn is_legacy(self) -> bool {
        self.module.dialect == Dialect::Legacy
    }

    /// Whether the module is on its way to a later release. If not, only what the target rejects is edited.
    fn moves_on(self) -> bool {
        let Inputs { states, target, .. } = *self.inputs;
        let is_behind =
            states.is_empty() || states.iter().any(|(_, state)| state.release() < target);
        self.is_legacy()
            || target > Release::V0_12 && is_behind && self.module.origin == ModuleOrigin::Local
    }

    fn root(self) -> Option<&'a Root> {
        self.stack.root_of(self.module.id)
    }

    fn states(self) -> impl Iterator<Item = &'a State> {
        self.inputs.states_of(self.module)
    }

    /// The module's files that hold any of `words`, as the passes so far have left them.
    fn documents(self, words: &[&str], draft: &mut Draft) -> Vec<Document> {
        let mut documents = Vec::new();
        for file in &self.module.files {
            if words.iter().any(|word| draft.text(file).contains(word)) {
                documents.extend(Document::open(file, draft));
            }
        }
        documents
    }
}
