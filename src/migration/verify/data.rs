//! Follows each object that holds data from before the commit to now.

use std::collections::{BTreeMap, HashSet};

use super::commits::Rehearsed;
use super::differences::Differences;
use crate::migration::rehearsal::DeploymentScope;
use crate::migration::results::{Accepted, DataResource};
use crate::plan::{self, Action, Row, canonical};
use crate::secrets::MASK;
use crate::state::{Address, Mode};

/// An object that holds data, as the state has it now.
struct Holder<'a> {
    noun: &'a str,
    address: &'a Address,
    /// Masked.
    id: Option<String>,
}

/// Returns the objects, and adds a difference for each one that is lost. Without a rehearsal, none has an id from before.
pub fn follow(
    scope: &DeploymentScope,
    planned: &[Row],
    rehearsed: Option<Rehearsed>,
    accepted: &Accepted,
    differences: &mut Differences,
) -> Vec<DataResource> {
    let known = rehearsed.map_or(&[][..], |one| &one.deployment.data);
    let mut holders = holders(scope, known);
    // The refresh did not find these, which the comparison of the plans reports.
    let creates = planned.iter().filter(|row| row.action == Action::Create);
    let vanished: HashSet<Address> = creates.filter_map(Row::address).map(canonical).collect();
    let id_now = |holder: Holder| {
        holder
            .id
            .filter(|_| !vanished.contains(&canonical(holder.address)))
    };
    let given_up = given_up(rehearsed);
    let mut data = Vec::new();
    // Those that are in their place come first, so that none is taken for another.
    let mut found: Vec<_> = known
        .iter()
        .map(|old| take_in_place(&mut holders, old))
        .collect();
    for (old, found) in known
        .iter()
        .zip(&mut found)
        .filter(|(_, found)| found.is_none())
    {
        *found = take_moved(&mut holders, old);
    }
    for (old, kept) in known.iter().zip(found) {
        let place = canonical(&old.new_address);
        let is_kept = kept.is_some();
        let now = kept.or_else(|| holders.remove(&place));
        let is_accepted = accepted.names_object(&scope.deployment.id, &old.new_address);
        // Without a new id, the commit itself took it out of the state.
        if !is_kept && !given_up.contains(&place) && old.new_id.is_some() {
            differences.add(lost(old, now.as_ref()), is_accepted);
        }
        data.push(DataResource {
            new_address: now
                .as_ref()
                .map_or(&old.new_address, |now| now.address)
                .clone(),
            new_id: now.and_then(id_now),
            ..old.clone()
        });
    }
    for holder in holders.into_values() {
        data.push(DataResource {
            holds: holder.noun.to_owned(),
            address: holder.address.clone(),
            id: None,
            new_address: holder.address.clone(),
            new_id: id_now(holder),
        });
    }
    data
}

/// By canonical address. A type that the rehearsal was told to protect still counts.
fn holders<'a>(
    scope: &DeploymentScope<'a>,
    known: &'a [DataResource],
) -> BTreeMap<Address, Holder<'a>> {
    let nouns: BTreeMap<&str, &str> = known
        .iter()
        .map(|old| (&*old.new_address.type_name, &*old.holds))
        .collect();
    let mut holders = BTreeMap::new();
    for object in scope.deployment.state().objects() {
        let (address, protected) = (object.address, &scope.analysis.options.protected);
        let noun = plan::holds(&address.type_name, protected);
        if let Some(noun) = noun.or(nouns.get(&*address.type_name).copied())
            && address.mode == Mode::Managed
            && !object.deposed
        {
            let id = object
                .id()
                .map(|id| scope.context.secrets.mask(&id).into_owned());
            holders.insert(canonical(address), Holder { noun, address, id });
        }
    }
    holders
}

fn take_in_place<'a>(
    holders: &mut BTreeMap<Address, Holder<'a>>,
    old: &DataResource,
) -> Option<Holder<'a>> {
    let place = canonical(&old.new_address);
    let is_same = holders.get(&place)?.id == old.new_id;
    is_same.then(|| holders.remove(&place))?
}

/// One that has been moved to another address since. Ids that are masked prove nothing.
fn take_moved<'a>(
    holders: &mut BTreeMap<Address, Holder<'a>>,
    old: &DataResource,
) -> Option<Holder<'a>> {
    let id = old.new_id.as_ref().filter(|id| !id.contains(MASK))?;
    let (place, _) = holders.iter().find(|(address, holder)| {
        address.type_name == old.new_address.type_name && holder.id.as_ref() == Some(id)
    })?;
    holders.remove(&place.clone())
}

/// The objects whose loss the operator accepted at the commit.
fn given_up(rehearsed: Option<Rehearsed>) -> HashSet<Address> {
    let loses = |row: &&Row| {
        !row.deposed
            && (row.action.destroys() || matches!(row.action, Action::Create | Action::Forget))
    };
    let rows = rehearsed.into_iter().flat_map(Rehearsed::rows);
    rows.filter(loses)
        .filter_map(Row::address)
        .map(canonical)
        .collect()
}

fn lost(old: &DataResource, now: Option<&Holder>) -> String {
    let (noun, address) = (&old.holds, &old.new_address);
    let id = old.new_id.as_deref().unwrap_or_default();
    match now.and_then(|now| now.id.as_ref()) {
        Some(new) => format!("The {noun} {address} is {new} now, and was {id} at the commit."),
        None => format!("The {noun} {address}, {id}, is no longer in the state."),
    }
}
