//! Where values were written, so that one which is used as text can be made text at its source.
//!
//! 0.11 stored every scalar as a string; 0.12 keeps booleans and numbers. A run over the stack records
//! how each stored value is used, and the next converts only those whose use would notice.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

/// A file, whatever link it is reached through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(pub usize);

/// A stored value or a variable's declaration, by its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ValueSite(pub FileId, pub usize);

/// What a use needs of a value. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    /// No list or map.
    Scalar = 1,
    /// Something that 0.12 converts to the text that 0.11 had.
    Text,
    /// That very string.
    String,
}

/// A set of origins. Joining shares the parts, so it costs the same whatever their size.
#[derive(Clone, Debug, Default)]
pub struct ValueSites(Option<Arc<Node>>);

#[derive(Debug)]
struct Node {
    /// With the least need that changes how it is written.
    origin: Option<(ValueSite, Need)>,
    parts: Vec<ValueSites>,
    /// The greatest need recorded for the whole node.
    recorded: AtomicU8,
}

impl ValueSites {
    pub fn with(self, origin: ValueSite, least: Need) -> Self {
        Self::node(
            Some((origin, least)),
            self.0.is_some().then_some(self).into_iter().collect(),
        )
    }

    pub fn join(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut parts: Vec<Self> = parts.into_iter().filter(|part| part.0.is_some()).collect();
        if parts.len() > 1 {
            Self::node(None, parts)
        } else {
            parts.pop().unwrap_or_default()
        }
    }

    fn node(origin: Option<(ValueSite, Need)>, parts: Vec<Self>) -> Self {
        Self(Some(Arc::new(Node {
            origin,
            parts,
            recorded: AtomicU8::new(0),
        })))
    }
}

impl Drop for Node {
    /// A long chain of local values would otherwise be dropped by a recursion as deep.
    fn drop(&mut self) {
        while let Some(part) = self.parts.pop() {
            if let Some(mut node) = part.0.and_then(Arc::into_inner) {
                self.parts.append(&mut node.parts);
            }
        }
    }
}

/// The needs that earlier runs found, and those with what this one adds.
#[derive(Default)]
pub struct Needs {
    known: HashMap<ValueSite, Need>,
    found: Mutex<HashMap<ValueSite, Need>>,
}

impl Needs {
    pub fn of(&self, origin: ValueSite) -> Option<Need> {
        self.known.get(&origin).copied()
    }

    pub fn record(&self, origins: &ValueSites, need: Need) {
        let Some(first) = &origins.0 else { return };
        let mut pending = vec![first];
        while let Some(node) = pending.pop() {
            if node.recorded.fetch_max(need as u8, Ordering::Relaxed) >= need as u8 {
                continue;
            }
            if let Some((origin, _)) = node.origin.filter(|(_, least)| need >= *least) {
                let mut found = self.found.lock().unwrap_or_else(PoisonError::into_inner);
                found
                    .entry(origin)
                    .and_modify(|known| *known = need.max(*known))
                    .or_insert(need);
            }
            pending.extend(node.parts.iter().filter_map(|part| part.0.as_ref()));
        }
    }

    /// Starts the next run. Says whether it can differ from the last.
    pub fn settle(&mut self) -> bool {
        let found = self.found.get_mut().unwrap_or_else(PoisonError::into_inner);
        let has_grown = *found != self.known;
        self.known.clone_from(found);
        has_grown
    }
}
