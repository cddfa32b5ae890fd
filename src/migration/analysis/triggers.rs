//! The triggers for destroy-time provisioners that a state has yet to get.

use std::collections::{BTreeMap, BTreeSet};

use super::model::Analysis;
use super::stack::{Deployment, Stack};
use crate::config::Root;
use crate::propose::DestroyTriggers;
use crate::state::Address;
use crate::version::Release;

/// By resource, after any move.
pub struct AwaitedTriggers<'a>(BTreeMap<&'a Address, (&'a DestroyTriggers, &'a BTreeSet<String>)>);

impl<'a> AwaitedTriggers<'a> {
    pub fn of(analysis: &'a Analysis, stack: &Stack, root: &Root, deployment: &Deployment) -> Self {
        // A state that has moved got the triggers of earlier runs then. Any that it lacks are the operator's own change.
        let has_not_moved = stack.has_guard || deployment.state().release() <= Release::V0_13;
        let mut awaited = BTreeMap::new();
        for triggers in analysis
            .proposal
            .triggers
            .iter()
            .filter(|one| one.root == root.module)
        {
            let keys = if has_not_moved {
                &triggers.keys
            } else {
                &triggers.new_keys
            };
            if !keys.is_empty() {
                awaited.insert(&triggers.resource, (triggers, keys));
            }
        }
        Self(awaited)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The triggers of an instance's resource, and those of their keys that its state may be given.
    pub fn at(&self, instance: &Address) -> Option<(&'a DestroyTriggers, &'a BTreeSet<String>)> {
        let resource = Address {
            module: instance.module.without_keys(),
            ..instance.resource()
        };
        self.0.get(&resource).copied()
    }
}
