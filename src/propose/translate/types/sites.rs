//! Where values were written, so that one which is used as text can be made text at its source.
//!
//! 0.11 stored every scalar as a string; 0.12 keeps booleans and numbers. Inference records what each use
//! requires of a stored value, and lowering converts only the values whose use would notice.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

/// A file, whatever link it is reached through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(pub usize);

/// A stored value or a variable's declaration, by its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ValueSite(pub FileId, pub usize);

/// What a use requires of a value. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum UseRequirement {
    /// No list or map.
    Scalar = 1,
    /// Something that 0.12 converts to the text that 0.11 had.
    Text,
    /// That very string.
    String,
}

/// A set of sites. Joining shares the parts, so it costs the same whatever their size.
#[derive(Clone, Debug, Default)]
pub struct ValueSites(Option<Arc<SiteNode>>);

#[derive(Debug)]
struct SiteNode {
    /// With the least requirement that changes how it is written.
    site: Option<(ValueSite, UseRequirement)>,
    parts: Vec<ValueSites>,
    /// The greatest requirement made of the whole node.
    required: AtomicU8,
}

impl ValueSites {
    pub fn with(self, site: ValueSite, least: UseRequirement) -> Self {
        let parts = if self.0.is_some() {
            vec![self]
        } else {
            Vec::new()
        };
        Self::node(Some((site, least)), parts)
    }

    pub fn join(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut parts: Vec<Self> = parts.into_iter().filter(|part| part.0.is_some()).collect();
        if parts.len() > 1 {
            Self::node(None, parts)
        } else {
            parts.pop().unwrap_or_default()
        }
    }

    /// The sites that `requirement` changes. Parts of which as much was asked before are skipped.
    pub fn newly_affected_by(&self, requirement: UseRequirement) -> Vec<ValueSite> {
        let Some(first) = &self.0 else {
            return Vec::new();
        };
        let (mut affected, mut pending) = (Vec::new(), vec![first]);
        while let Some(node) = pending.pop() {
            if node
                .required
                .fetch_max(requirement as u8, Ordering::Relaxed)
                >= requirement as u8
            {
                continue;
            }
            if let Some((site, least)) = node.site
                && requirement >= least
            {
                affected.push(site);
            }
            pending.extend(node.parts.iter().filter_map(|part| part.0.as_ref()));
        }
        affected
    }

    fn node(site: Option<(ValueSite, UseRequirement)>, parts: Vec<Self>) -> Self {
        Self(Some(Arc::new(SiteNode {
            site,
            parts,
            required: AtomicU8::new(0),
        })))
    }
}

impl Drop for SiteNode {
    /// A long chain of local values would otherwise be dropped by a recursion as deep.
    fn drop(&mut self) {
        while let Some(part) = self.parts.pop() {
            if let Some(mut node) = part.0.and_then(Arc::into_inner) {
                self.parts.append(&mut node.parts);
            }
        }
    }
}
