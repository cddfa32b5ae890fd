//! Which of two provider configurations has made the objects of a module, as the states record it.

use std::collections::BTreeSet;

use crate::config::reference::Symbol;
use crate::config::{Module, Root, Usage};
use crate::propose::check::{ModuleCall, ModuleContext};
use crate::state::{Address, ModulePath, ProviderRef};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Maker {
    /// The module's `provider` block.
    Own,
    /// What its call passes.
    Passed,
    /// Neither of the two.
    Other,
    /// In one stack, no state has an object that shows it.
    Unknown,
}

/// A module on a path of calls, with the call that leads to it.
struct Level<'a> {
    module: &'a Module,
    call: Option<&'a ModuleCall>,
}

/// All that the states show about the configuration `address` of the context's module, wherever `call` leads to it.
pub fn makers(context: &ModuleContext, call: &ModuleCall, address: &str) -> BTreeSet<Maker> {
    let mut makers = BTreeSet::new();
    for root in context
        .graph
        .roots
        .iter()
        .filter(|root| is_run(context, root))
    {
        for (path, _) in root
            .instances
            .iter()
            .filter(|(_, id)| *id == context.module.id)
        {
            let last_call = levels(context, root, path).and_then(|levels| levels.last()?.call);
            if !last_call.is_some_and(|last| std::ptr::eq(last, call)) {
                continue;
            }
            let mut here = BTreeSet::new();
            for state in context.inputs.states_of(&context.graph[root.module]) {
                // The oldest states do not say in which module a provider is configured.
                for (object, provider) in state
                    .addresses()
                    .filter(|(_, text)| text.contains("provider"))
                {
                    let recorded = ProviderRef::parse(provider, &object.type_name);
                    here.extend(maker(context, root, path, address, object, &recorded));
                }
            }
            if here.is_empty() {
                here.insert(Maker::Unknown);
            }
            makers.extend(here);
        }
    }
    makers
}

/// Whether a root may have a state of its own, and is not just a module that others call.
pub fn is_run(context: &ModuleContext, root: &Root) -> bool {
    root.usage != Usage::Module || context.wiring[root.module].calls.is_empty()
}

/// `None` if the object does not use the configuration `address` of the module at `path`.
fn maker(
    context: &ModuleContext,
    root: &Root,
    path: &ModulePath,
    address: &str,
    object: &Address,
    recorded: &ProviderRef,
) -> Option<Maker> {
    let place = object.module.without_keys();
    if !place.0.starts_with(&path.0) {
        return None;
    }
    let recorded_address = match &recorded.alias {
        Some(alias) => format!("{}.{alias}", recorded.short_name()),
        None => recorded.short_name().to_owned(),
    };
    if recorded.module == *path
        && context
            .names
            .of_provider(context.module.id, &recorded_address)
            == address
    {
        return Some(Maker::Own);
    }
    let (levels, depth) = (levels(context, root, &place)?, path.0.len());
    let way = way_up(context, &levels, object)?;
    let home = recorded.module.0.len();
    if home > depth || !way.contains(&(depth, address.to_owned())) {
        return None;
    }
    let recorded_address = context
        .names
        .of_provider(levels[home].module.id, &recorded_address);
    Some(if way.contains(&(home, recorded_address)) {
        Maker::Passed
    } else {
        Maker::Other
    })
}

/// From the root down. `None` if the files have no such path.
fn levels<'a>(
    context: &ModuleContext<'a>,
    root: &Root,
    path: &ModulePath,
) -> Option<Vec<Level<'a>>> {
    let mut caller = &context.graph[root.module];
    let mut levels = vec![Level {
        module: caller,
        call: None,
    }];
    for old in path.names() {
        let module = context.graph.child(caller, old)?;
        let name = context.names.of(caller.id, Symbol::Module(old));
        let mut calls = context.wiring[module.id].calls.iter();
        let call = calls.find(|call| call.caller == caller.id && call.name == name);
        levels.push(Level { module, call });
        caller = module;
    }
    Some(levels)
}

/// The depth and the address of each configuration through which an object gets its own, if what is passed wins.
fn way_up(
    context: &ModuleContext,
    levels: &[Level],
    object: &Address,
) -> Option<Vec<(usize, String)>> {
    let module = levels.last()?.module;
    let mut resources = module.outline.resources.iter();
    let resource = resources.find(|one| {
        (one.mode, &one.type_name, &one.name) == (object.mode, &object.type_name, &object.name)
    })?;
    let written = resource
        .provider
        .as_ref()
        .map_or(resource.provider_name(), |one| &one.value);
    let (mut address, mut way) = (context.names.of_provider(module.id, written), Vec::new());
    for (depth, Level { module, call }) in levels.iter().enumerate().rev() {
        way.push((depth, address.clone()));
        let Some(call) = call else { break };
        let is_declared = context.wiring[module.id].declared.contains_key(&address);
        let is_ignored =
            address.contains('.') && !is_declared && context.inputs.was_applied_by_0_11(module);
        address = match call.passed.get(&address) {
            Some(outer) if !is_ignored => outer.clone(),
            _ if is_declared => break,
            _ => context
                .names
                .provider_namesake(module.id, &address, call.caller),
        };
    }
    Some(way)
}
