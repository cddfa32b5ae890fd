//! The values that a destroyed object must have to be the one that a plan creates.

use std::collections::{BTreeMap, BTreeSet};

use crate::plan::Change;
use crate::plan::values::{Flat, Value, ancestors, is_setting};

/// What a create asks of the object that it may already be.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Wanted<'a> {
    pub known: BTreeMap<&'a str, &'a str>,
    pub computed: BTreeSet<&'a str>,
    /// Configured but unknown: it neither agrees nor rules anything out.
    pub pending: BTreeSet<&'a str>,
    pub provider_alias: Option<&'a str>,
}

/// The known values that say something about what an object is.
pub fn settings(flat: &Flat) -> impl Iterator<Item = (&str, &str)> {
    let settings = flat
        .iter()
        .filter(|(path, value)| is_setting(path) && !value.is_blank(path));
    settings.filter_map(|(path, value)| Some((path.as_str(), value.text()?)))
}

impl Wanted<'_> {
    pub fn knows(&self, path: &str) -> bool {
        let mut from_here = self
            .known
            .range(path..)
            .map(|(known, _)| known)
            .take_while(|k| k.starts_with(path));
        from_here.any(|known| ancestors(known).any(|known| known == path))
    }

    pub fn fits(&self, destroy: &Change) -> bool {
        let aliases = self
            .provider_alias
            .zip(destroy.raw.provider_alias.as_deref());
        aliases.is_none_or(|(new, old)| new == old) && self.misses(destroy).next().is_none()
    }

    /// The paths at which an object is known to differ.
    pub fn misses<'s>(&'s self, destroy: &'s Change) -> impl Iterator<Item = &'s str> {
        let old = &destroy.raw.before;
        let unequal = self
            .known
            .iter()
            .filter(|(path, text)| old.get(**path).and_then(Value::text) != Some(**text));
        let is_open = |path: &str| self.computed.contains(path) || self.pending.contains(path);
        let extra = settings(old).filter(move |(path, _)| {
            !self.known.contains_key(path) && !ancestors(path).any(is_open)
        });
        unequal
            .map(|(path, _)| *path)
            .chain(extra.map(|(path, _)| path))
    }
}
