//! Decides which of the two configurations stays, for each call that passes one to a module that has its own.

use std::collections::BTreeSet;

use super::evidence::{Maker, is_run, makers};
use crate::propose::check::{ModuleCall, ModuleContext};
use crate::propose::rule::V0_15;

pub struct Conflict<'a> {
    pub call: &'a ModuleCall,
    /// In the module that is called.
    pub address: &'a str,
    pub choice: Choice,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Choice {
    KeepOwn,
    KeepPassed,
    /// With the reason.
    Undecided(&'static str),
}

/// Those of the calls of the context's module.
pub fn conflicts<'a>(context: &ModuleContext<'a>) -> Vec<Conflict<'a>> {
    let wiring = &context.wiring[context.module.id];
    let mut conflicts = Vec::new();
    for (address, declaration) in wiring.declared.iter().filter(|(_, one)| one.has_settings) {
        // With an alias, the module's own block always won, until 0.15 rejected the pair.
        let has_alias = address.contains('.');
        if has_alias && context.inputs.target < V0_15 {
            continue;
        }
        let mut found = Vec::new();
        for call in wiring
            .calls
            .iter()
            .filter(|call| call.passed.contains_key(address))
        {
            let mut makers = makers(context, call, address);
            if has_alias {
                makers.remove(&Maker::Unknown);
                makers.insert(Maker::Own);
            }
            found.push(Conflict {
                call,
                address,
                choice: choice(call, &makers),
            });
        }
        let is_block_needed = found.len() < wiring.calls.len()
            || found.iter().any(|one| one.choice != Choice::KeepPassed)
            || context.root().is_some_and(|root| is_run(context, root));
        for conflict in found
            .iter_mut()
            .filter(|one| one.choice == Choice::KeepPassed)
        {
            if is_block_needed {
                conflict.choice = Choice::Undecided(
                    "The passed one made the objects here, but other uses of the module may need its block.",
                );
            } else if declaration.is_entangled {
                conflict.choice = Choice::Undecided(
                    "The passed one made the objects, but the module's block is in a linked or an override file.",
                );
            }
        }
        conflicts.extend(found);
    }
    conflicts
}

fn choice(call: &ModuleCall, makers: &BTreeSet<Maker>) -> Choice {
    match Vec::from_iter(makers)[..] {
        [Maker::Own] if call.is_entangled => Choice::Undecided(
            "The module's own made the objects, but this entry is in a linked or an override file.",
        ),
        [Maker::Own] => Choice::KeepOwn,
        [Maker::Passed] => Choice::KeepPassed,
        [] | [Maker::Unknown] => {
            Choice::Undecided("No state that was read shows which of them made its objects.")
        }
        [Maker::Own | Maker::Passed, Maker::Unknown] => Choice::Undecided(
            "For one use of this call, no state shows which of them made its objects.",
        ),
        [Maker::Other, ..] => {
            Choice::Undecided("The state records a third configuration for its objects.")
        }
        _ => Choice::Undecided("The states record different configurations for its objects."),
    }
}
