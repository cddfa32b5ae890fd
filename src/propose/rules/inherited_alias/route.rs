//! The declarations and the entries of `providers` that lead an alias down to a module that uses it.

use crate::config::ModuleId;
use crate::propose::check::{ModuleCall, ModuleContext};
use crate::syntax::is_identifier;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    Declare {
        module: ModuleId,
        address: String,
    },
    Pass {
        caller: ModuleId,
        call: String,
        inner: String,
        outer: String,
    },
}

/// `None` unless every chain of callers leads to a declaration.
pub fn route(context: &ModuleContext, module: ModuleId, address: &str) -> Option<Vec<Step>> {
    steps_to(context, module, address, &[])
}

/// `below` are the modules through which the search has come.
fn steps_to(
    context: &ModuleContext,
    module: ModuleId,
    address: &str,
    below: &[ModuleId],
) -> Option<Vec<Step>> {
    let wiring = &context.wiring[module];
    if wiring.declared.contains_key(address) {
        return Some(Vec::new());
    }
    if !wiring.is_known
        || wiring.calls.is_empty()
        || below.contains(&module)
        || !address.split('.').all(is_identifier)
    {
        return None;
    }
    let below = [below, &[module]].concat();
    let from_namesake = |call: &ModuleCall| {
        let outer = context
            .names
            .provider_namesake(module, address, call.caller);
        let mut steps =
            steps_to(context, call.caller, &outer, &below).filter(|_| call.is_readable)?;
        steps.push(Step::Pass {
            caller: call.caller,
            call: call.name.clone(),
            inner: address.to_owned(),
            outer,
        });
        Some(steps)
    };
    let mut steps = vec![Step::Declare {
        module,
        address: address.to_owned(),
    }];
    for call in &wiring.calls {
        if !call.passed.contains_key(address) {
            steps.extend(from_namesake(call)?);
        } else if context.inputs.was_applied_by_0_11(&context.graph[module]) {
            // 0.11 ignores an entry for an alias that the module does not declare, and takes a caller's of that name.
            steps.extend(from_namesake(call).unwrap_or_default());
        }
    }
    Some(steps)
}
