//! What a root's configuration declares once the proposal is applied.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use crate::config::outline::Resource;
use crate::config::reference::Symbol;
use crate::config::{Module, ModuleGraph, ModuleId};
use crate::propose::Proposal;
use crate::state::{Address, Mode, ModulePath};

pub(super) struct Declared<'a> {
    /// By the path that the module has after the renames.
    instances: HashMap<ModulePath, ModuleId>,
    modules: HashMap<ModuleId, Inventory<'a>>,
    renamed: HashMap<(ModuleId, Symbol<'a>), &'a str>,
}

type ResourceKey<'a> = (Mode, &'a str, &'a str);

#[derive(Default)]
struct Inventory<'a> {
    /// Each call's new name, under its old and its new one.
    calls: BTreeMap<&'a str, &'a str>,
    before: HashMap<ResourceKey<'a>, ResourceKey<'a>>,
    after: BTreeMap<ResourceKey<'a>, &'a Resource>,
}

impl<'a> Declared<'a> {
    pub fn new(graph: &'a ModuleGraph, root: &Path, proposal: &'a Proposal) -> Self {
        let renamed = proposal
            .renames
            .iter()
            .map(|rename| ((rename.module, rename.symbol()), rename.new.as_str()));
        let mut declared = Self {
            instances: HashMap::new(),
            modules: HashMap::new(),
            renamed: renamed.collect(),
        };
        let mut pending = Vec::new();
        if let Some(root) = graph.root(root) {
            pending.push((ModulePath::default(), root.module));
        }
        while let Some((path, id)) = pending.pop() {
            if !declared.modules.contains_key(&id) {
                let inventory = declared.inventory(&graph[id], proposal);
                declared.modules.insert(id, inventory);
            }
            // A cycle of modules is among the graph's problems. The limit on the depth ends the walk through one.
            if graph.problems.is_empty() || path.0.len() < 4 {
                for (name, child) in &graph[id].children {
                    pending.push((
                        path.child(declared.name_after(id, Symbol::Module(name))),
                        *child,
                    ));
                }
            }
            declared.instances.insert(path, id);
        }
        declared
    }

    fn inventory(&self, module: &'a Module, proposal: &'a Proposal) -> Inventory<'a> {
        let mut inventory = Inventory::default();
        for call in &module.outline.module_calls {
            let new = self.name_after(module.id, Symbol::Module(&call.name));
            inventory
                .calls
                .extend([(call.name.as_str(), new), (new, new)]);
        }
        let changes = proposal
            .kind_changes
            .iter()
            .filter(|change| change.module_dir == module.dir);
        let new_modes: HashMap<ResourceKey, Mode> = changes
            .map(|change| ((change.from, &*change.type_name, &*change.name), change.to))
            .collect();
        for resource in &module.outline.resources {
            let before @ (mode, type_name, name) =
                (resource.mode, &*resource.type_name, &*resource.name);
            let new_name = self.name_after(
                module.id,
                Symbol::Resource {
                    mode,
                    type_name,
                    name,
                },
            );
            let after = (
                new_modes.get(&before).copied().unwrap_or(mode),
                type_name,
                new_name,
            );
            inventory.before.insert(before, after);
            inventory.after.insert(after, resource);
        }
        inventory
    }

    fn name_after<'s>(&self, module: ModuleId, symbol: Symbol<'s>) -> &'s str
    where
        'a: 's,
    {
        let renamed: &HashMap<(ModuleId, Symbol<'s>), &'s str> = &self.renamed;
        renamed
            .get(&(module, symbol))
            .copied()
            .unwrap_or(symbol.name())
    }

    fn at(&self, path: &ModulePath) -> Option<&Inventory<'a>> {
        self.modules.get(self.instances.get(&path.without_keys())?)
    }

    pub fn has_module(&self, path: &ModulePath) -> bool {
        let mut parent = path.clone();
        parent
            .0
            .pop()
            .is_none_or(|call| self.call_after(&parent, &call.name) == Some(&call.name))
    }

    /// The new name of a call in `parent`, if it is declared under this name, old or new.
    pub fn call_after(&self, parent: &ModulePath, name: &str) -> Option<&'a str> {
        self.at(parent)?.calls.get(name).copied()
    }

    pub fn calls(&self, parent: &ModulePath) -> impl Iterator<Item = &'a str> {
        let mut names = Vec::new();
        if let Some(inventory) = self.at(parent) {
            names.extend(
                inventory
                    .calls
                    .iter()
                    .filter(|(name, new)| name == new)
                    .map(|(name, _)| *name),
            );
        }
        names.into_iter()
    }

    /// Where a resource ends up, if it is declared under this name, old or new.
    pub fn resource_after(&self, address: &Address) -> Option<Address> {
        let Some(inventory) = self.at(&address.module) else {
            // A remote module that is not downloaded may well declare it.
            return self.has_module(&address.module).then(|| address.clone());
        };
        match inventory
            .before
            .get(&(address.mode, &address.type_name, &address.name))
        {
            Some(&(mode, _, name)) => Some(Address {
                mode,
                name: name.to_owned(),
                ..address.clone()
            }),
            None => self.resource(address).map(|_| address.clone()),
        }
    }

    pub fn resource(&self, address: &Address) -> Option<&Resource> {
        let after: &BTreeMap<ResourceKey, &Resource> = &self.at(&address.module)?.after;
        after
            .get(&(address.mode, &address.type_name, &address.name))
            .copied()
    }

    pub fn has_resource(&self, address: &Address) -> bool {
        self.resource_after(address)
            .is_some_and(|after| after == *address)
    }

    pub fn resources<'s>(
        &'s self,
        module: &ModulePath,
        mode: Mode,
        type_name: &'s str,
    ) -> impl Iterator<Item = &'s str> {
        let after = self
            .at(module)
            .map(|inventory| -> &'s BTreeMap<ResourceKey<'s>, &'s Resource> { &inventory.after });
        let from_type = after
            .into_iter()
            .flat_map(move |after| after.range((mode, type_name, "")..));
        from_type
            .map(|(key, _)| key)
            .take_while(move |key| (key.0, key.1) == (mode, type_name))
            .map(|key| key.2)
    }

    /// The new name of a provider alias that the module at `path` declares.
    pub fn renamed_alias<'s>(
        &'s self,
        path: &ModulePath,
        provider: &'s str,
        alias: &'s str,
    ) -> Option<&'s str> {
        let new = self.name_after(
            *self.instances.get(&path.without_keys())?,
            Symbol::ProviderAlias { provider, alias },
        );
        (new != alias).then_some(new)
    }
}
