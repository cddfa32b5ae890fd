//! Which entry of the estate stands for each workspace of a backend.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::stack::OpenedBackend;
use crate::estate::EstateEntry;
use crate::migration::Error;
use crate::migration::backend::{Settings, Snapshot};
use crate::migration::id::DEFAULT_WORKSPACE;
use crate::version::Release;

/// What one entry's backend holds, by workspace.
pub struct Opened {
    pub backend: OpenedBackend,
    pub states: Vec<(String, Snapshot)>,
    /// Those that hold something and that no entry seems to stand for.
    pub others: Vec<(String, Snapshot)>,
}

/// Reads the workspaces that `entry` stands for. `entries` are all those of its stack.
pub fn read(
    entry: &Arc<EstateEntry>,
    entries: &[Arc<EstateEntry>],
    settings: &Settings,
    workspaces: Vec<String>,
    refusals: BTreeMap<Release, String>,
    pull: impl Fn(&str) -> Result<Snapshot, Error>,
) -> Result<Opened, Error> {
    if let Some(own) = &entry.workspace
        && !workspaces.contains(own)
    {
        return Err(Error::NoSuchWorkspace(own.clone()));
    }
    // The environment can lead the same settings to another server or account.
    let shares_backend = |other: &&Arc<EstateEntry>| {
        other.backend_config == entry.backend_config
            && (settings.is_local() || other.env == entry.env)
    };
    let siblings: Vec<_> = entries.iter().filter(shares_backend).collect();
    // Of several entries that have the same workspaces, the first answers for those that none names.
    let first_open = siblings.iter().find(|other| other.workspace.is_none());
    let takes_the_rest = first_open
        .or(siblings.first())
        .is_some_and(|first| first.label == entry.label);
    let (mut states, mut others) = (Vec::new(), Vec::new());
    for name in &workspaces {
        let is_named = siblings
            .iter()
            .any(|other| other.workspace.as_ref() == Some(name));
        let is_own = match &entry.workspace {
            Some(own) => own == name,
            None if name == DEFAULT_WORKSPACE => !is_named || entry.state.is_some(),
            // Local backends with different files still share one folder of workspaces.
            None => !is_named && (takes_the_rest || !settings.is_local()),
        };
        if is_own {
            states.push((name.clone(), pull(name)?));
        } else if takes_the_rest && !is_named {
            others.push((name.clone(), pull(name)?));
        }
    }
    others.retain(|(_, snapshot)| !snapshot.state.holds_nothing());
    let backend = OpenedBackend {
        entry: entry.clone(),
        settings: settings.clone(),
        workspaces,
        unlisted: Vec::new(),
        refusals,
    };
    Ok(Opened {
        backend,
        states,
        others,
    })
}

/// Entries of a stack that differ may still reach one backend, which only the states can show. A state then belongs
/// to the entry that names its workspace.
pub fn give_each_one_entry(all: &mut [Opened]) {
    if all.len() < 2 {
        return;
    }
    let identity = |(workspace, Snapshot { state, .. }): &(String, Snapshot)| {
        (
            workspace.clone(),
            state.lineage().to_owned(),
            state.fingerprint(),
        )
    };
    let (mut named, mut listed) = (HashSet::new(), HashSet::new());
    for opened in all.iter() {
        for one in opened
            .states
            .iter()
            .filter(|(_, one)| !one.state.holds_nothing())
        {
            let identity = identity(one);
            if opened.backend.entry.workspace.is_some() {
                named.insert(identity.clone());
            }
            listed.insert(identity);
        }
    }
    for opened in all {
        if opened.backend.entry.workspace.is_none() {
            opened.states.retain(|one| !named.contains(&identity(one)));
        }
        // One that several entries have seen is reported once.
        opened.others.retain(|one| listed.insert(identity(one)));
    }
}
