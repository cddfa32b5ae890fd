//! The provider aliases that a module uses without declaring them, which 0.11 looks up in its callers.

use crate::config::reference::Symbol;
use crate::config::{Module, ModuleGraph, ModuleId};

/// Calls `found` with each such alias, a module on its way down, and the module that declares it.
pub(super) fn each<'a>(
    graph: &'a ModuleGraph,
    mut found: impl FnMut(Symbol<'a>, &'a Module, ModuleId),
) {
    for root in &graph.roots {
        for (path, id) in &root.instances {
            let mut chain = vec![&graph[root.module]];
            for name in path.names() {
                chain.extend(chain.last().and_then(|caller| graph.child(caller, name)));
            }
            let resources = graph[*id].outline.resources.iter();
            for alias in resources.filter_map(|one| Symbol::provider(&one.provider.as_ref()?.value))
            {
                if let Some(depth) = chain.iter().rposition(|module| declares(module, alias)) {
                    for heir in &chain[depth + 1..] {
                        found(alias, heir, chain[depth].id);
                    }
                }
            }
        }
    }
}

pub(super) fn declares(module: &Module, alias: Symbol) -> bool {
    module.outline.providers.iter().any(|config| {
        config.alias.as_ref().is_some_and(|own| {
            alias
                == Symbol::ProviderAlias {
                    provider: &config.name,
                    alias: &own.value,
                }
        })
    })
}
