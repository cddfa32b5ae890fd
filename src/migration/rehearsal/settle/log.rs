//! The account of what has been done to a state besides the moves, and the check that nothing else has.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use strum::IntoEnumIterator;

use super::triggers;
use crate::migration::Error;
use crate::migration::results::{EditKind, StateEdit};
use crate::state::{Address, Instance, Mode, Object, State};

#[derive(Clone, Debug, Default)]
pub struct EditLog {
    /// By the address of the moment, with the attributes that each edit names.
    objects: BTreeMap<(Address, EditKind), BTreeSet<String>>,
    outputs: BTreeSet<String>,
    /// The address of the moment for each one of the moved state that has changed.
    new_addresses: HashMap<Address, Address>,
    /// The reverse.
    old_addresses: HashMap<Address, Address>,
}

impl EditLog {
    pub(super) fn add(&mut self, address: &Address, kind: EditKind) -> &mut BTreeSet<String> {
        self.objects.entry((address.clone(), kind)).or_default()
    }

    pub(super) fn add_output(&mut self, name: &str) {
        self.outputs.insert(name.to_owned());
    }

    /// Takes back the settling of one attribute.
    pub(super) fn unsettle(&mut self, address: &Address, attribute: &str) {
        let attributes = self.add(address, EditKind::Settled);
        attributes.remove(attribute);
        if attributes.is_empty() {
            self.objects.remove(&(address.clone(), EditKind::Settled));
        }
    }

    /// Gives an instance another address. Its earlier edits follow.
    pub(super) fn readdress(&mut self, instance: &mut Instance, to: Address, kind: EditKind) {
        let from = std::mem::replace(&mut instance.address, to.clone());
        for earlier in EditKind::iter() {
            if let Some(attributes) = self.objects.remove(&(from.clone(), earlier)) {
                self.add(&to, earlier).extend(attributes);
            }
        }
        self.add(&to, kind);
        let first = self.old_addresses.remove(&from).unwrap_or(from);
        self.new_addresses.insert(first.clone(), to.clone());
        self.old_addresses.insert(to, first);
    }

    /// Where an address of the moved state is now.
    pub fn destination(&self, address: Address) -> Address {
        self.new_addresses.get(&address).cloned().unwrap_or(address)
    }

    pub fn imported(&self) -> Vec<Address> {
        let imports = self
            .objects
            .keys()
            .filter(|(_, kind)| *kind == EditKind::Imported);
        imports.map(|(address, _)| address.clone()).collect()
    }

    fn has(&self, address: &Address, kind: EditKind) -> bool {
        self.objects.contains_key(&(address.clone(), kind))
    }

    pub fn edits(&self) -> Vec<StateEdit> {
        let mut edits = Vec::new();
        for ((address, kind), attributes) in &self.objects {
            edits.push(StateEdit {
                kind: *kind,
                subject: address.to_string(),
                attributes: attributes.iter().cloned().collect(),
            });
        }
        edits.extend(self.outputs.iter().map(|name| StateEdit {
            kind: EditKind::Redeclared,
            subject: format!("output.{name}"),
            attributes: Vec::new(),
        }));
        edits.sort();
        edits
    }

    /// Checks that `settled` has each managed object of `moved` under its id, and no other that was not imported.
    pub(super) fn check(&self, moved: &State, settled: &State) -> Result<(), Error> {
        let identities = |state: &State, place: &dyn Fn(Address) -> Address| {
            let mut all = Vec::new();
            for instance in state
                .instances()
                .into_iter()
                .filter(|one| one.address.mode == Mode::Managed)
            {
                let address = place(instance.address.clone());
                let id = instance
                    .id()
                    .filter(|_| !self.has(&address, EditKind::NewId));
                all.push((address, instance.deposed(), instance.is_tainted(), id));
            }
            all.retain(|(address, ..)| !self.has(address, EditKind::Imported));
            all.sort();
            all
        };
        let (before, after) = (
            identities(moved, &|address| self.destination(address)),
            identities(settled, &|address| address),
        );
        match (0..before.len().max(after.len())).find(|&at| before.get(at) != after.get(at)) {
            Some(at) => Err(Error::ObjectLost(
                before.get(at).unwrap_or_else(|| &after[at]).0.to_string(),
            )),
            None => self.check_triggers(moved, settled),
        }
    }

    /// Checks that each object which was given triggers has just those more, and its own as they were.
    fn check_triggers(&self, moved: &State, settled: &State) -> Result<(), Error> {
        let keys_of = |address: &Address| self.objects.get(&(address.clone(), EditKind::Triggers));
        let mut edited: HashMap<&Address, Object> = HashMap::new();
        for object in settled
            .objects()
            .filter(|one| !one.deposed && keys_of(one.address).is_some())
        {
            edited.insert(object.address, object);
        }
        if edited.is_empty() {
            return Ok(());
        }
        for before in moved.objects().filter(|one| !one.deposed) {
            let address = self.destination(before.address.clone());
            if let (Some(after), Some(keys)) = (edited.get(&address), keys_of(&address))
                && !triggers::only_added(&before, after, keys)
            {
                return Err(Error::ObjectLost(address.to_string()));
            }
        }
        Ok(())
    }
}
