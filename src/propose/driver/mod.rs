//! Runs the rules over all text that is in 0.12's syntax: the translation's output, and files that were in it already.
//!
//! The order is: renames, each module's checks as `rules` lists them, its `terraform` block, and the checks of the
//! whole graph. The fixes of one check are applied before the next runs.

mod apply;
mod groups;
mod renames;
mod terraform_block;
mod triggers;
mod vendor_offers;

use std::collections::HashSet;

use rayon::prelude::*;

use self::apply::Applied;
pub(super) use self::vendor_offers::with_accepted_vendoring;
use super::check::{Check, GraphContext, ModuleContext, Wiring, WorkingFiles};
use super::{Draft, Finding, Inputs, Names, Resolution, rules};
use crate::config::{Dialect, Module, ModuleGraph, ModuleId, ModuleOrigin};

pub(super) fn run(graph: &ModuleGraph, inputs: &Inputs, names: &mut Names, draft: &mut Draft) {
    let mut files = WorkingFiles::new(graph, draft);
    let mut applied = Applied::default();
    renames::carry(graph, inputs, names, &mut files, &mut applied);
    let driver = Driver {
        graph,
        inputs,
        names,
        wiring: Wiring::of(graph, inputs, names, &files),
    };
    let needs_changes = driver.check_modules(&mut files, &mut applied);
    driver.check_graph(needs_changes, &mut files, &mut applied);
    vendor_offers::keep_accepted_ids(inputs.decisions, &mut applied.findings);
    draft.findings.extend(applied.findings);
    draft.findings.extend(driver.syntax_errors(&files));
    draft.kind_changes.extend(applied.kind_changes);
    draft.triggers = triggers::listed(graph, names, &files);
    draft.copies.extend(applied.copies);
    draft.packages.extend(applied.packages);
    files.write_to(draft);
}

struct Driver<'a> {
    graph: &'a ModuleGraph,
    inputs: &'a Inputs<'a>,
    names: &'a Names<'a>,
    wiring: Wiring,
}

impl Driver<'_> {
    /// Gives the downloaded modules that need changes.
    fn check_modules(&self, files: &mut WorkingFiles, applied: &mut Applied) -> HashSet<ModuleId> {
        let (editable, read_only): (Vec<&Module>, Vec<&Module>) = self
            .graph
            .modules
            .iter()
            .partition(|module| self.inputs.edits(module));
        // A download that is not vendored is checked in a layer that is thrown away.
        let mut needs_changes: HashSet<ModuleId> = read_only
            .par_iter()
            .filter(|module| {
                module.dialect == Dialect::Legacy
                    || self
                        .check_module(module, &mut WorkingFiles::layer_over(files))
                        .has_changed_files
            })
            .map(|module| module.id)
            .collect();
        let check_group = |group: &Vec<&Module>| {
            let mut layer = WorkingFiles::layer_over(files);
            let mut results = Vec::new();
            for module in group {
                results.push((module.id, self.check_module(module, &mut layer)));
            }
            (layer.into_changes(), results)
        };
        let groups = groups::sharing_files(self.graph, &editable);
        let checked: Vec<_> = groups.par_iter().map(check_group).collect();
        for (changes, results) in checked {
            files.absorb(changes);
            for (id, result) in results {
                let module = &self.graph[id];
                if module.origin == ModuleOrigin::Downloaded
                    && (result.has_changed_files || was_changed(module, files))
                {
                    needs_changes.insert(id);
                }
                applied.merge(result);
            }
        }
        needs_changes
    }

    fn check_module(&self, module: &Module, files: &mut WorkingFiles) -> Applied {
        let Inputs {
            target, decisions, ..
        } = *self.inputs;
        let mut applied = Applied::default();
        for (rule, check) in rules::checks() {
            let context = self.context(module, files, &applied);
            let violations = match check {
                Check::Module(check) if target >= rule.since => check(&context),
                Check::ModuleFrom(release, check) if target >= *release => check(&context),
                Check::FollowUp(follow_up) if target >= rule.since => {
                    applied.apply(follow_up(&context), files);
                    continue;
                }
                _ => continue,
            };
            applied.resolve(violations, decisions, files);
        }
        let mut wanted = std::mem::take(&mut applied.requirements);
        if wanted
            .providers
            .values()
            .any(|wanted| wanted.at_least.is_some())
        {
            terraform_block::raise_floors(&self.context(module, files, &applied), &mut wanted);
        }
        for step in terraform_block::STEPS {
            let fix = step(&self.context(module, files, &applied), &wanted);
            applied.apply(fix, files);
        }
        applied
    }

    fn context<'a>(
        &'a self,
        module: &'a Module,
        files: &'a WorkingFiles,
        applied: &'a Applied,
    ) -> ModuleContext<'a> {
        ModuleContext {
            graph: self.graph,
            inputs: self.inputs,
            names: self.names,
            module,
            files,
            wiring: &self.wiring,
            kind_changes: &applied.kind_changes,
        }
    }

    fn check_graph(
        &self,
        mut needs_changes: HashSet<ModuleId>,
        files: &mut WorkingFiles,
        applied: &mut Applied,
    ) {
        for (rule, check) in rules::checks() {
            if let Check::Graph(check) = check
                && self.inputs.target >= rule.since
            {
                let violations = check(&GraphContext {
                    graph: self.graph,
                    inputs: self.inputs,
                    names: self.names,
                    files,
                    wiring: &self.wiring,
                    needs_changes: &needs_changes,
                });
                applied.resolve(violations, self.inputs.decisions, files);
                for module in &self.graph.modules {
                    if module.origin == ModuleOrigin::Downloaded && was_changed(module, files) {
                        needs_changes.insert(module.id);
                    }
                }
            }
        }
    }

    /// Reports each configuration file that a check could not parse, or that a fix has broken.
    fn syntax_errors(&self, files: &WorkingFiles) -> Vec<Finding> {
        let all = self
            .graph
            .modules
            .par_iter()
            .flat_map(|module| &module.files);
        all.filter_map(|file| {
            let document = files.unparsed(&file.source, &file.real_path);
            let error = document.revision.error()?;
            let message = format!(
                "once rewritten, this is not valid for 0.12: {}",
                error.message
            );
            let location = document.locate(error.location.span);
            Some(Finding::new(
                &rules::UNREADABLE,
                Resolution::Manual,
                location,
                message,
            ))
        })
        .collect()
    }
}

/// Whether the module is translated, or any of its files has been edited.
fn was_changed(module: &Module, files: &WorkingFiles) -> bool {
    module.dialect == Dialect::Legacy
        || module
            .files
            .iter()
            .any(|file| files.changed_text(&file.real_path).is_some())
}
