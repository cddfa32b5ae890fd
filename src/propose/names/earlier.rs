//! Variables and outputs of a module in a checkout that an earlier run has renamed.
//!
//! A stack that was left on its old ref still uses the old names when its turn comes.

use std::collections::HashMap;

use super::check::check_spelling;
use super::{convention, references};
use crate::config::reference::Symbol;
use crate::config::{Module, ModuleGraph, ModuleId};
use crate::propose::{Draft, Finding, Resolution, rules};

/// The present name for each old one that a 0.11 file uses.
pub(super) fn follow<'a>(
    graph: &'a ModuleGraph,
    draft: &mut Draft,
) -> HashMap<(ModuleId, Symbol<'a>), String> {
    let mut followed = HashMap::new();
    if graph.checkouts.list.is_empty() {
        return followed;
    }
    references::each(graph, |id, symbol, location| {
        let module = &graph[id];
        if matches!(symbol, Symbol::Variable(_) | Symbol::Output(_))
            && check_spelling(symbol).is_err()
            && graph.checkouts.holding(&module.dir).is_some()
            && let Some(new) = present_name(module, symbol)
        {
            let message = format!("{symbol} is called {new} in the checkout");
            let finding = Finding::new(
                &rules::INVALID_NAME,
                Resolution::Automatic,
                location(),
                message,
            );
            draft.report(finding.remedy(format!("Changed to {new}.")));
            followed.insert((id, symbol), new);
        }
    });
    followed
}

fn present_name(module: &Module, old: Symbol) -> Option<String> {
    let declares = |name: &str| {
        let mut symbols = module.outline.symbols();
        symbols.any(|(symbol, _)| symbol == old.named(name))
    };
    let usual = convention::replacement(old, false);
    // A numbered name shows that the usual one was taken, and belongs to something else.
    let is_clear = !declares(old.name()) && declares(&usual) && !declares(&format!("{usual}_2"));
    is_clear.then_some(usual)
}
