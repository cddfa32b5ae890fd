//! Signs that the files of a stack serve a state which was not analysed.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rayon::prelude::*;

use super::backend_files::{self, Computed, OwnStates};
use crate::config::{Nearness, Root};
use crate::migration::Context;
use crate::migration::analysis::{Analysis, Deployment, Part, Stack};
use crate::migration::backend::cached_settings;
use crate::state::{Mode, ModulePath, State, StateError};
use crate::syntax::is_identifier;

/// How much of a file is read to tell whether it may be a state.
const HEAD_BYTES: u64 = 4096;
/// A state names one of these near its start, in whatever order its keys are.
const STATE_KEYS: [&str; 3] = ["\"lineage\"", "\"terraform_version\"", "\"serial\""];

#[derive(Clone, Debug)]
pub enum Sign {
    /// The backend block leaves these settings, which say where the state is, to `-backend-config`.
    PartialBackend(Vec<String>),
    /// The backend block has no setting at all, so `init` can be given any.
    BlankBackend,
    /// Settings that would lead the backend to another state.
    BackendFile(PathBuf),
    /// A script that gives Terraform another state with `-backend-config` or `-state`.
    Script(PathBuf),
    StateFile(PathBuf),
    /// A workspace that holds something, and that no entry of the estate stands for.
    Workspace(String),
}

/// The files that could be a sign for some stack. Each is read once, however many stacks it lies near.
pub struct Suspects<'a> {
    files: HashMap<&'a Path, OnceLock<bool>>,
    spare_blocks: Vec<PathBuf>,
    /// The local states that an entry stands for.
    listed: HashSet<PathBuf>,
}

impl<'a> Suspects<'a> {
    pub fn of(analysis: &'a Analysis) -> Self {
        let files = analysis.repository.files();
        let mut listed = HashSet::new();
        for one in analysis.deployments() {
            listed.insert(one.backend.settings.state_file(&one.id.workspace));
        }
        for one in analysis.stacks.iter().flat_map(|stack| &stack.unread) {
            if let Some(settings) = &one.settings {
                let file = settings.state_file(&one.id.workspace);
                listed.extend([file.with_added_extension("backup"), file]);
            }
        }
        Self {
            files: files.map(|path| (path, OnceLock::new())).collect(),
            listed,
            spare_blocks: backend_files::spare_backend_blocks(analysis),
        }
    }

    fn has(&self, path: &Path) -> bool {
        let is_suspect = || {
            head_of(path).is_some_and(|(head, size)| {
                may_be_a_state(&head)
                    || size <= backend_files::MOST_BYTES && backend_files::may_name_a_state(path)
            })
        };
        self.files
            .get(path)
            .is_some_and(|known| *known.get_or_init(is_suspect))
    }
}

/// The start of a regular file, and its size. A pipe would never answer.
fn head_of(path: &Path) -> Option<(String, u64)> {
    let file = std::fs::metadata(path).ok().filter(|file| file.is_file())?;
    let mut head = Vec::new();
    File::open(path)
        .ok()?
        .take(HEAD_BYTES)
        .read_to_end(&mut head)
        .ok()?;
    Some((String::from_utf8_lossy_owned(head), file.len()))
}

fn may_be_a_state(head: &str) -> bool {
    let is_json = head
        .trim_start_matches('\u{feff}')
        .trim_start()
        .starts_with('{');
    is_json && STATE_KEYS.iter().any(|key| head.contains(key))
}

pub fn signs(
    analysis: &Analysis,
    stack: &Stack,
    root: &Root,
    suspects: &Suspects,
    context: &Context,
) -> Vec<Sign> {
    // The failure of a chosen entry stops the commit, and whatever leads to its state would count as a sign.
    if stack.unread.iter().any(|one| one.part == Part::Chosen) {
        return Vec::new();
    }
    let read = stack.backends.iter().map(|backend| &backend.settings);
    let unread = stack.unread.iter().flat_map(|one| &one.settings);
    let own = OwnStates(read.chain(unread).collect());
    let search = Search {
        analysis,
        root,
        own: &own,
        suspects,
    };
    let repository = &analysis.repository;
    let mut signs: Vec<Sign> = repository
        .files_near(&root.dir)
        .into_par_iter()
        .filter(|path| suspects.has(path))
        .filter_map(|path| search.sign_in(path))
        .collect();
    for path in &suspects.spare_blocks {
        let is_near = |dir: &Path| {
            dir != root.dir && repository.nearness(&root.dir, dir) != Nearness::Unrelated
        };
        if path.parent().is_some_and(is_near) && search.leads_elsewhere(path) {
            signs.push(Sign::BackendFile(path.clone()));
        }
    }
    if let Some((path, values)) = cached_settings(&root.dir, context)
        && analysis.options.estate.is_some()
        && own.is_led_elsewhere_by(&root.dir, &values)
    {
        signs.push(Sign::BackendFile(path));
    }
    if own.0.iter().any(|settings| settings.is_blank) {
        signs.insert(0, Sign::BlankBackend);
    }
    if let Some(settings) = own.0.iter().find(|settings| !settings.open.is_empty()) {
        // Its backend files and scripts would only say the same again.
        signs.retain(|sign| matches!(sign, Sign::StateFile(_)));
        signs.insert(0, Sign::PartialBackend(settings.open.clone()));
    }
    for backend in &stack.backends {
        signs.extend(backend.unlisted.iter().cloned().map(Sign::Workspace));
    }
    signs
}

struct Search<'a> {
    analysis: &'a Analysis,
    root: &'a Root,
    own: &'a OwnStates<'a>,
    suspects: &'a Suspects<'a>,
}

impl Search<'_> {
    fn sign_in(&self, path: &Path) -> Option<Sign> {
        let repository = &self.analysis.repository;
        let name = path.file_name()?.to_string_lossy();
        let is_for_another_stack = || !repository.namesakes(&self.root.dir, path).is_empty();
        let (may_be_state, may_be_settings) = match repository.nearness(&self.root.dir, path) {
            Nearness::Within => (true, true),
            // The usual state of the stack in that folder.
            Nearness::Above if repository.is_beside_configuration(path) => (
                !matches!(&*name, "terraform.tfstate" | "terraform.tfstate.backup"),
                false,
            ),
            Nearness::Above => (true, !is_for_another_stack()),
            Nearness::Aside => (
                repository.inside(path).to_string_lossy().contains("state"),
                !is_for_another_stack(),
            ),
            Nearness::Unrelated => return None,
        };
        let (head, size) = head_of(path)?;
        if may_be_state && may_be_a_state(&head) {
            return self
                .is_other_state(path)
                .then(|| Sign::StateFile(path.to_owned()));
        }
        if !may_be_settings || size > backend_files::MOST_BYTES {
            return None;
        }
        if self.leads_elsewhere(path) {
            return Some(Sign::BackendFile(path.to_owned()));
        }
        let is_listed = self.analysis.options.estate.is_some();
        let computed = if is_listed {
            Computed::IsListed
        } else {
            Computed::MayBeOther
        };
        let is_script =
            backend_files::runs_with_other_state(path, &head, &self.root.dir, self.own, computed);
        is_script.then(|| Sign::Script(path.to_owned()))
    }

    fn leads_elsewhere(&self, path: &Path) -> bool {
        let outline = &self.analysis.graph[self.root.module].outline;
        backend_files::leads_elsewhere(path, &self.root.dir, outline, self.own)
    }

    fn is_other_state(&self, path: &Path) -> bool {
        if self.suspects.listed.contains(path) {
            return false;
        }
        let Ok(bytes) = std::fs::read(path) else {
            return false;
        };
        let state = match State::parse(bytes.trim_prefix("\u{feff}".as_bytes())) {
            Ok(state) => state,
            // Formats 1 and 2 are read only by Terraform, which leaves the original as a backup.
            Err(StateError::Ancient(_)) => return !is_backup(path),
            Err(_) => return false,
        };
        let is_copy_of = |known: &Deployment| {
            let mut own_backup = known
                .backend
                .settings
                .state_file(&known.id.workspace)
                .into_os_string();
            own_backup.push(".backup");
            let shares_objects = !ids(&state).is_disjoint(&ids(known.state()));
            if path == own_backup {
                // Beside an empty state it is all that is left of the real one, unless a destroy emptied that.
                let is_same_lineage = known.state().lineage() == state.lineage();
                !known.state().holds_nothing() || is_same_lineage
            } else if known.state().lineage() == state.lineage() {
                // A copy that has been applied since is a state of its own.
                state.serial() <= known.state().serial() && (shares_objects || is_backup(path))
            } else {
                // Moving a state to a backend can give it a new lineage.
                is_backup(path) && shares_objects
            }
        };
        self.is_of_this_stack(&state) && !self.analysis.deployments().any(is_copy_of)
    }

    /// Whether the state has a resource that the configuration declares.
    fn is_of_this_stack(&self, state: &State) -> bool {
        let managed = state
            .addresses()
            .map(|(address, _)| address)
            .filter(|address| address.mode == Mode::Managed);
        let mut stored: HashMap<(ModulePath, &str), Vec<&str>> = HashMap::new();
        for address in managed {
            stored
                .entry((address.module.without_keys(), &address.type_name))
                .or_default()
                .push(&address.name);
        }
        let modules: HashSet<&ModulePath> = stored.keys().map(|(module, _)| module).collect();
        let mut instances = self
            .root
            .instances
            .iter()
            .filter(|(path, _)| modules.contains(path));
        let declares_one = instances.any(|(path, id)| {
            self.analysis.graph[*id]
                .outline
                .resources
                .iter()
                .any(|resource| {
                    let names = stored
                        .get(&(path.clone(), &*resource.type_name))
                        .into_iter()
                        .flatten();
                    // kOps puts a prefix before a name that 0.12 rejects.
                    names.copied().any(|old| {
                        resource.name == old || !is_identifier(old) && resource.name.ends_with(old)
                    })
                })
        });
        // What a module holds is not known while it is not downloaded.
        let root = &self.analysis.graph[self.root.module];
        let mut unloaded = root
            .outline
            .module_calls
            .iter()
            .filter(|call| !root.children.contains_key(&call.name));
        declares_one
            || unloaded.any(|call| {
                modules
                    .iter()
                    .any(|path| path.names().next() == Some(&call.name))
            })
    }
}

fn is_backup(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension == "backup" || extension == "bak")
}

fn ids(state: &State) -> HashSet<String> {
    state
        .objects()
        .filter(|object| object.address.mode == Mode::Managed)
        .filter_map(|object| object.id())
        .collect()
}
