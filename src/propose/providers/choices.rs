//! The providers of all the stacks, and which stacks read each module and file.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::{
    Availability, Course, ProviderChoice, ProviderOffer, StackProviders, UpgradeInputs, Upgrades,
};
use crate::config::{ModuleGraph, Root};
use crate::version::Release;

/// Covers the stacks that are being migrated. A root that is only evidence has no choice.
#[derive(Clone, Debug, Default)]
pub struct ProviderChoices {
    pub availability: Availability,
    stacks: Vec<StackProviders>,
    positions: HashMap<PathBuf, usize>,
    /// By the folder of a module, or the real path of a file.
    readers: HashMap<PathBuf, Readers>,
}

/// Positions of stacks.
#[derive(Clone, Debug, Default)]
struct Readers {
    all: Vec<usize>,
    /// Leaves out each one that has the same choices as an earlier one.
    distinct: Vec<usize>,
}

/// The choices of all the roots, for the same offers, without states and without upgrades.
pub fn choose(
    graph: &ModuleGraph,
    offers: &[ProviderOffer],
    availability: Availability,
    target: Release,
) -> ProviderChoices {
    let mut choices = ProviderChoices::new(availability);
    for root in &graph.roots {
        let stack = StackProviders::choose(
            graph,
            root,
            &[],
            offers,
            availability,
            target,
            UpgradeInputs::of(&Upgrades::default()),
        );
        choices.add(graph, root, stack);
    }
    choices
}

impl ProviderChoices {
    pub fn new(availability: Availability) -> Self {
        Self {
            availability,
            ..Self::default()
        }
    }

    pub fn add(&mut self, graph: &ModuleGraph, root: &Root, stack: StackProviders) {
        let position = self.stacks.len();
        for module in graph.modules_of(root) {
            let configuration = module.files.iter().map(|file| &*file.real_path);
            let data = module.data_files.iter().map(|file| &*file.source.path);
            for path in configuration.chain(data).chain([&*module.dir]) {
                let readers = self.readers.entry(path.to_owned()).or_default();
                if readers.all.last() == Some(&position) {
                    continue;
                }
                readers.all.push(position);
                let is_alike = |other: &usize| {
                    let other = &self.stacks[*other];
                    (&other.by_name, &other.floors) == (&stack.by_name, &stack.floors)
                };
                if !readers.distinct.iter().any(is_alike) {
                    readers.distinct.push(position);
                }
            }
        }
        self.positions.insert(stack.dir.clone(), position);
        self.stacks.push(stack);
    }

    pub fn of_stack(&self, dir: &Path) -> Option<&StackProviders> {
        Some(&self.stacks[*self.positions.get(dir)?])
    }

    /// The stacks that call the module in the folder `path`, or read the file whose real path that is.
    pub fn readers_of(&self, path: &Path) -> impl Iterator<Item = &StackProviders> + use<'_> {
        let readers = self.readers.get(path).into_iter();
        readers
            .flat_map(|readers| &readers.all)
            .map(|position| &self.stacks[*position])
    }

    /// Of [`Self::readers_of`], one for each set of choices.
    pub fn distinct_readers_of(
        &self,
        path: &Path,
    ) -> impl Iterator<Item = &StackProviders> + use<'_> {
        let readers = self.readers.get(path).into_iter();
        readers
            .flat_map(|readers| &readers.distinct)
            .map(|position| &self.stacks[*position])
    }

    /// The different choices of one provider among [`Self::readers_of`].
    pub fn choices_for(&self, path: &Path, provider: &str) -> Vec<&ProviderChoice> {
        let mut choices = Vec::new();
        for stack in self.distinct_readers_of(path) {
            if let Some(choice) = stack.by_name.get(provider)
                && !choices.contains(&choice)
            {
                choices.push(choice);
            }
        }
        choices
    }

    /// Whether one of [`Self::readers_of`] has a provider upgraded.
    pub fn is_upgraded(&self, path: &Path) -> bool {
        self.distinct_readers_of(path)
            .any(StackProviders::is_upgraded)
    }

    /// Whether [`Self::readers_of`] no longer use the provider after the migration.
    pub fn is_replaced(&self, path: &Path, provider: &str) -> bool {
        self.choices_for(path, provider)
            .iter()
            .any(|choice| choice.course == Course::Replaced)
    }

    /// Each provider with each choice that a stack has for it, by name.
    pub fn all(&self) -> Vec<(&str, &ProviderChoice)> {
        let mut all = Vec::new();
        for (name, choice) in self.stacks.iter().flat_map(|stack| &stack.by_name) {
            if !all.contains(&(name.as_str(), choice)) {
                all.push((name, choice));
            }
        }
        all.sort_by_key(|(name, choice)| (*name, choice.target.version()));
        all
    }
}
