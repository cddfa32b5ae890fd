//! Deployments that would use one state, of which at most one can be right.

use std::collections::BTreeMap;

use super::draft::{Doubts, Draft, Origin, Place};
use super::folders::Folder;

/// Takes out each deployment that was paired by name, unless it has its state to itself.
pub fn settle(drafts: &mut [(&Folder, Vec<Draft>)], doubts: &mut Doubts) {
    let mut users: BTreeMap<Place, Vec<(usize, Origin)>> = BTreeMap::new();
    for (position, (stack, drafts)) in drafts.iter().enumerate() {
        for draft in drafts {
            if let Some(place) = draft.place(stack) {
                users
                    .entry(place)
                    .or_default()
                    .push((position, draft.origin));
            }
        }
    }
    for (position, (stack, drafts)) in drafts.iter_mut().enumerate() {
        drafts.retain_mut(|draft| {
            let Some(all @ [_, _, ..]) = draft.place(stack).map(|place| &users[&place][..]) else {
                return true;
            };
            let in_stack = all.iter().filter(|user| **user == (position, draft.origin));
            let is_doubtful = match draft.origin {
                Origin::SharedFile => true,
                Origin::OwnFile => in_stack.count() > 1,
                Origin::Configuration | Origin::Atlantis => false,
            };
            if is_doubtful {
                if let Some(file) = draft.entry.backend_config.last() {
                    let path = stack.dir.join(file);
                    let reason = "it would lead several deployments to one state";
                    doubts.insert(path.canonicalize().unwrap_or(path), reason.into());
                }
            } else if all.iter().filter(|(_, origin)| *origin != Origin::SharedFile).nth(1).is_some() {
                let gap = "Another entry has the same backend settings. Add what tells their states apart.";
                draft.entry.gaps.push(gap.to_owned());
            }
            !is_doubtful
        });
    }
}
