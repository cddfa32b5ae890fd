//! The releases that evaluate a module today.

use std::collections::BTreeSet;

use crate::config::{Dialect, Module};
use crate::propose::check::ModuleContext;
use crate::propose::rules::required_version::allows;
use crate::state::State;
use crate::version::Release;

/// Only 0.14 and later write it.
const LOCK_FILE: &str = ".terraform.lock.hcl";

pub struct Today {
    /// Never empty. 0.11 counts as 0.12, for which its translation is made.
    pub releases: BTreeSet<Release>,
    /// If not, `releases` has the oldest that the files allow.
    pub is_known: bool,
}

/// Which of the states that a module serves have the value that the target no longer gives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    AllStates,
    SomeStates,
}

pub const fn release(major: u64, minor: u64) -> Release {
    Release::Terraform { major, minor }
}

impl Today {
    pub fn v0_12() -> Self {
        Self {
            releases: [Release::V0_12].into(),
            is_known: true,
        }
    }

    pub fn of(context: &ModuleContext) -> Self {
        let ModuleContext {
            graph,
            inputs,
            module,
            ..
        } = *context;
        let stacks = inputs.providers.readers_of(&module.dir);
        let roots: Vec<&Module> = stacks
            .filter_map(|stack| Some(&graph[graph.root(&stack.dir)?.module]))
            .collect();
        if context.is_legacy() {
            return Self::v0_12();
        }
        let mut releases = BTreeSet::new();
        for root in &roots {
            let written = inputs.states_of(root).map(State::release);
            releases.extend(written.map(|release| release.max(Release::V0_12)));
            if root.dialect == Dialect::Legacy {
                releases.insert(Release::V0_12);
            }
        }
        if !releases.is_empty() {
            return Self {
                releases,
                is_known: true,
            };
        }
        let may_run = |candidate: &Release| {
            roots.iter().chain([&module]).all(|module| {
                let mut constraints = module.outline.required_versions.iter();
                constraints.all(|constraint| allows(&constraint.value, *candidate))
                    && (*candidate > Release::V0_13 || !module.entries.contains(LOCK_FILE))
            })
        };
        let before_1 = (12..=15).map(|minor| release(0, minor));
        let mut possible = before_1
            .chain((0..100).map(|minor| release(1, minor)))
            .filter(may_run);
        Self {
            releases: [possible.next().unwrap_or(inputs.target)].into(),
            is_known: possible.next().is_none(),
        }
    }

    pub fn is_behind(&self, target: Release) -> bool {
        self.releases.iter().any(|release| *release < target)
    }

    /// Today's answer to a question, if the target gives another.
    pub fn differing<T: PartialEq>(
        &self,
        target: Release,
        answer: impl Fn(Release) -> T,
    ) -> Option<(T, Reach)> {
        let answers = || self.releases.iter().map(|release| answer(*release));
        let new = answer(target);
        let old = answers().find(|old| *old != new)?;
        let reach = if answers().all(|other| other == old) {
            Reach::AllStates
        } else {
            Reach::SomeStates
        };
        Some((old, reach))
    }
}
