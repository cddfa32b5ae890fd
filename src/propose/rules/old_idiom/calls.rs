//! The calls between modules, under the names that they have after any rename.

use super::declarations::Declarations;
use crate::config::ModuleId;
use crate::config::reference::Symbol;

/// Both lists are by module id. Each entry has the module at the other end, and the address of the call.
pub struct Calls {
    incoming: Vec<Vec<(ModuleId, String)>>,
    outgoing: Vec<Vec<(ModuleId, String)>>,
}

impl Calls {
    pub fn between(modules: &[Declarations]) -> Self {
        let mut incoming = vec![Vec::new(); modules.len()];
        let mut outgoing = incoming.clone();
        for caller in modules {
            let (id, names) = (caller.context.module.id, caller.context.names);
            for (name, child) in &caller.context.module.children {
                let address = format!("module.{}", names.of(id, Symbol::Module(name)));
                incoming[child.0].push((id, address.clone()));
                outgoing[id.0].push((*child, address));
            }
        }
        Self { incoming, outgoing }
    }

    pub fn of(&self, child: ModuleId) -> &[(ModuleId, String)] {
        &self.incoming[child.0]
    }

    pub fn callee(&self, caller: ModuleId, address: &str) -> Option<ModuleId> {
        let mut calls = self.outgoing[caller.0].iter();
        calls.find_map(|(child, call)| (call == address).then_some(*child))
    }
}
