//! A state as it was read from a backend.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use serde_json::json;

use crate::migration::Error;
use crate::state::{Mode, State};

const PLACEHOLDER_TYPE: &str = "tfuplift_is_committing";

#[derive(Clone)]
pub struct Snapshot {
    pub state: Arc<State>,
    /// What the backend gave, for the backup.
    pub text: Arc<String>,
    /// A local file in format 1 or 2. The other fields are what 0.11 made of it.
    pub ancient: Option<Arc<Vec<u8>>>,
}

impl Snapshot {
    pub fn parse(bytes: Vec<u8>, place: &dyn fmt::Display) -> Result<Self, Error> {
        let unreadable = |source| Error::State {
            place: place.to_string(),
            source,
        };
        let text = State::text_of(bytes).map_err(unreadable)?;
        let state = if text.trim().is_empty() {
            State::empty()
        } else {
            State::parse_text(&text).map_err(unreadable)?
        };
        Ok(Self {
            state: state.into(),
            text,
            ancient: None,
        })
    }

    /// A format 3 state that every version can push over and none can plan against, as its provider does
    /// not exist. It carries `goal` whole, so the backend never holds less than before.
    pub(super) fn placeholder(goal: &State) -> Result<Self, Error> {
        let primary =
            json!({"id": "1", "attributes": {"state": String::from_utf8_lossy(&goal.to_json())}});
        let entry = json!({"type": PLACEHOLDER_TYPE, "provider": "provider.tfuplift-is-committing", "primary": primary});
        let root = json!({"path": ["root"], "resources": {format!("{PLACEHOLDER_TYPE}.run-tfuplift-migrate"): entry}});
        let document = json!({"version": 3, "terraform_version": "0.12.0", "modules": [root]});
        Self::parse(document.to_string().into(), &PLACEHOLDER_TYPE)
    }

    /// `None` where the state holds nothing, or is too old to have a lineage.
    pub fn lineage(&self) -> Option<String> {
        let is_stored = !self.state.holds_nothing() && self.ancient.is_none();
        Some(self.state.lineage().to_owned()).filter(|lineage| is_stored && !lineage.is_empty())
    }

    /// Whether this reading is of another state than `known`. Releases print one state in different ways, and may
    /// leave objects out, but they keep its lineage and add no object.
    pub(super) fn is_of_another_state(&self, known: &Self) -> bool {
        if known.is_placeholder() || self.is_placeholder() {
            return known.is_placeholder() != self.is_placeholder();
        }
        if known.state.holds_nothing() && self.state.holds_nothing() {
            return false;
        }
        self.state.lineage() != known.state.lineage() || !self.ids().is_subset(&known.ids())
    }

    fn ids(&self) -> HashSet<String> {
        let objects = self.state.objects();
        let managed = objects.filter(|object| object.address.mode == Mode::Managed);
        managed.filter_map(|object| object.id()).collect()
    }

    pub fn is_placeholder(&self) -> bool {
        self.state
            .addresses()
            .any(|(address, _)| address.type_name == PLACEHOLDER_TYPE)
    }
}

/// Without the bytes, which hold secrets.
impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Snapshot(serial {})", self.state.serial())
    }
}
