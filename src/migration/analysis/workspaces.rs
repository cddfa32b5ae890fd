//! Which entry of the estate stands for each workspace of a backend.

use std::collections::{BTreeMap, HashSet};
use std::hash::Hash;
use std::sync::Arc;

use super::stack::OpenedBackend;
use crate::estate::EstateEntry;
use crate::migration::Error;
use crate::migration::backend::{Settings, Snapshot};
use crate::migration::id::DEFAULT_WORKSPACE;
use crate::state::State;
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

/// Entries of a stack that differ may still reach one backend, which only the states can show. So a workspace is not
/// unlisted if another entry has read the very same state at the same place.
pub fn drop_listed_others(all: &mut [Opened]) {
    if all.iter().all(|opened| opened.others.is_empty()) {
        return;
    }
    let mut seen = HashSet::new();
    for opened in all.iter() {
        for (workspace, snapshot) in &opened.states {
            seen.insert(identity(
                &opened.backend.settings,
                workspace,
                &snapshot.state,
            ));
        }
    }
    for opened in all {
        let settings = &opened.backend.settings;
        opened.others.retain(|(workspace, snapshot)| {
            seen.insert(identity(settings, workspace, &snapshot.state))
        });
    }
}

/// Equal for one state that was read twice. The environment has no part in it.
pub fn identity(settings: &Settings, workspace: &str, state: &State) -> impl Hash + Eq + use<> {
    let place: Vec<String> = if settings.is_local() {
        let file = settings.state_file(workspace);
        vec![file.canonicalize().unwrap_or(file).display().to_string()]
    } else {
        let values = settings.place().map(|(_, value)| value);
        values.chain([workspace]).map(str::to_owned).collect()
    };
    (place, state.lineage().to_owned(), state.fingerprint())
}
