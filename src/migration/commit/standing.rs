//! Where a stored state stands in relation to one write of a commit.

use std::collections::HashSet;

use crate::migration::backend::Snapshot;
use crate::migration::journal::StateWrite;
use crate::state::{Address, Object, State};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Before,
    After,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    At(Side),
    /// A state that we push on the way, because the target cannot read the old one.
    Between,
    /// Someone else has written on top of that side.
    Past(Side),
}

impl Standing {
    pub fn of(stored: &Snapshot, write: &StateWrite) -> Self {
        let fingerprint = stored.state.fingerprint();
        let is = |state: &State| state.fingerprint() == fingerprint;
        if is(&write.after) {
            Self::At(Side::After)
        } else if is(&write.before.state) {
            Self::At(Side::Before)
        } else if write.via.as_deref().is_some_and(is) || stored.is_placeholder() {
            Self::Between
        } else {
            Self::Past(side_of(&stored.state, write))
        }
    }
}

/// Whether a state that someone else wrote builds on the one before the commit or the one after it.
fn side_of(state: &State, write: &StateWrite) -> Side {
    let (before, after) = (&write.before.state, &write.after);
    let [now, old, new] =
        [state, before, after].map(|state| state.addresses().collect::<HashSet<_>>());
    let has_old = old.difference(&new).any(|entry| now.contains(entry));
    let has_new = new.difference(&old).any(|entry| now.contains(entry))
        || (state.release() == after.release() && state.release() != before.release());
    if has_new && !has_old && !has_other_names(state, after) {
        Side::After
    } else {
        Side::Before
    }
}

/// Whether another run has moved one of the objects of `ours` to another name than we did.
fn has_other_names(state: &State, ours: &State) -> bool {
    let known: HashSet<Address> = ours
        .addresses()
        .map(|(address, _)| address.resource())
        .collect();
    let identity = |object: Object| Some((object.address.type_name.clone(), object.id()?));
    let present: HashSet<Address> = state
        .addresses()
        .map(|(address, _)| address.resource())
        .collect();
    let missing: HashSet<_> = ours
        .objects()
        .filter(|object| !present.contains(&object.address.resource()))
        .filter_map(identity)
        .collect();
    let strangers = state
        .objects()
        .filter(|object| !known.contains(&object.address.resource()));
    strangers
        .filter_map(identity)
        .any(|object| missing.contains(&object))
}
