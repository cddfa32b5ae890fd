//! Whom a typed value is for. One for production must not reach the other deployments.

use std::collections::BTreeSet;

use super::model::OpenStack;
use super::scope::Scope;
use crate::config::{Only, Root, VarFile};
use crate::plan::some_of;

const MOST_NAMED: usize = 2;

#[derive(Clone)]
pub enum Target {
    /// Whatever is open.
    Open,
    /// The entries of the estate with these labels.
    Entries(Vec<String>),
}

impl Target {
    /// None where the options themselves take the value.
    pub fn entries(&self, stack: &OpenStack) -> Vec<String> {
        let labels: BTreeSet<&String> = match (self, &stack.scope) {
            (Self::Entries(labels), _) => labels.iter().collect(),
            (Self::Open, Scope::Part(ids)) => ids.iter().map(|id| &id.entry).collect(),
            (Self::Open, _) => BTreeSet::new(),
        };
        labels.into_iter().cloned().collect()
    }

    /// Such as " for stacks/app:prod", or nothing.
    pub fn words(&self, stack: &OpenStack) -> String {
        let entries = self.entries(stack);
        if entries.is_empty() {
            return String::new();
        }
        let names = some_of(entries.into_iter(), MOST_NAMED);
        format!(" for {}", stack.cleaner.name(&names))
    }

    pub fn roots<'a>(&self, stack: &'a OpenStack) -> Vec<&'a Root> {
        let labels = self.entries(stack);
        let entries = (stack.options.listed()).filter(|entry| labels.contains(&entry.label));
        let dirs: BTreeSet<_> = entries.map(|entry| &entry.stack).collect();
        let all = stack
            .analysis
            .iter()
            .flat_map(|analysis| analysis.stacks_with_roots());
        all.map(|(_, root)| root)
            .filter(|root| labels.is_empty() || dirs.contains(&root.dir))
            .collect()
    }

    /// The variable files that the options and the estate's file give it.
    pub fn var_files(&self, stack: &OpenStack) -> Vec<VarFile> {
        let (options, labels, roots) = (&stack.options, self.entries(stack), self.roots(stack));
        let mut files = Vec::new();
        for entry in options.listed() {
            let is_open = || roots.iter().any(|root| root.dir == entry.stack);
            if labels.contains(&entry.label) || labels.is_empty() && is_open() {
                let completed = options.completed(entry);
                files.extend(completed.listed_var_files().iter().map(|path| VarFile {
                    path: path.clone(),
                    only: Only::default(),
                }));
            }
        }
        files.extend(options.var_files.iter().cloned());
        files
    }
}
