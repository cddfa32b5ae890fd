//! Compares states by the digests of their objects.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sha2::Sha256;

use super::address::Address;
use super::entry::{Digest, ObjectDigests, StateEntry};
use super::model::{Format, State};
use super::moves::Moves;
use super::{format4, json};
use crate::version::Release;

/// A digest of what a state holds. Layout, serial and lineage do not count.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fingerprint(String);

impl Fingerprint {
    fn of(value: &impl Serialize) -> Self {
        Self(
            digest(value)
                .iter()
                .map(|byte| format!("{byte:02x}"))
                .collect(),
        )
    }
}

impl State {
    pub fn fingerprint(&self) -> Fingerprint {
        let content = self.content_fingerprint();
        // Older releases drop or respell these when they read a state.
        if self.format == Format::V3 || self.release() <= Release::V0_13 || self.entries.is_empty()
        {
            return content;
        }
        let marked = self
            .entries
            .par_iter()
            .map(|entry| (&entry.address, format4::marks(entry)));
        let marks: BTreeSet<_> = marked.filter(|(_, marks)| !marks.is_empty()).collect();
        let types: Vec<_> = self.outputs().values().map(|output| &output.ty).collect();
        Fingerprint::of(&(content, marks, types))
    }

    /// The same without the marks of sensitivity and the types of outputs. The journal stores this one.
    pub fn content_fingerprint(&self) -> Fingerprint {
        let mut objects: Vec<Digest> = self
            .digests()
            .map(|(entry, digests)| digest(&(&entry.address, &entry.provider, digests)))
            .collect();
        objects.sort_unstable();
        let outputs: Vec<_> = self
            .outputs()
            .iter()
            .map(|(name, output)| (name, &output.value, output.sensitive))
            .collect();
        let modules: BTreeSet<_> = self
            .listed_modules()
            .filter(|path| !path.is_root())
            .collect();
        // Without resources the format does not count: after a pull, a fenced format 3 looks like format 4.
        let layout = (!self.entries.is_empty()).then_some((self.format, modules));
        Fingerprint::of(&(layout, self.release() > Release::V0_11, objects, outputs))
    }

    /// The first address at which `after` differs from this state after `moves`: an object is missing,
    /// changed or extra.
    pub fn first_lost(&self, moves: &Moves, after: &Self) -> Option<Address> {
        let mut balance: BTreeMap<(Address, &Digest), i64> = BTreeMap::new();
        for (entry, (content, _)) in self.digests() {
            *balance
                .entry((moves.destination(&entry.address), content))
                .or_default() += 1;
        }
        for (entry, (content, _)) in after.digests() {
            *balance.entry((entry.address.clone(), content)).or_default() -= 1;
        }
        balance
            .into_iter()
            .find(|(_, count)| *count != 0)
            .map(|((address, _), _)| address)
    }

    /// The digests of each object, with its entry. Those not yet known are computed in parallel.
    fn digests(&self) -> impl Iterator<Item = (&StateEntry, &ObjectDigests)> {
        let compute = |entry: &StateEntry| {
            self.objects_of(entry)
                .iter()
                .map(|object| (digest(&object.content()), digest(&object.private())))
                .collect()
        };
        let by_entry: Vec<_> = self
            .entries
            .par_iter()
            .map(|entry| entry.digests.get_or_init(|| compute(entry)))
            .collect();
        self.entries
            .iter()
            .zip(by_entry)
            .flat_map(|(entry, objects)| objects.iter().map(move |digests| (entry, digests)))
    }
}

fn digest(value: &impl Serialize) -> Digest {
    <Sha256 as sha2::Digest>::digest(json::raw(value).get()).into()
}
