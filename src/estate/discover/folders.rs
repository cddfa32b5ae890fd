//! Reads each Terraform folder, and decides which may be stacks.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde_json::{Map, Value};

use crate::config::{self, Repository, backend_settings};
use crate::propose::kops;
use crate::state::Mode;

/// The blocks that make a folder worth deploying.
const CONTENT: [&str; 3] = ["resource", "module", "output"];

pub type Values = Map<String, Value>;

/// What pairing needs to know of a folder's configuration.
#[derive(Default)]
pub struct Folder {
    pub dir: PathBuf,
    /// The steps from the root to it.
    pub steps: Vec<String>,
    pub backend_kind: Option<String>,
    /// What the backend block sets.
    pub backend: Values,
    /// Each variable, and whether it has a default.
    pub variables: BTreeMap<String, bool>,
    /// The types of its resources and the names of its module calls.
    pub declared: BTreeSet<String>,

    pub has_run: bool,
    /// Whether it, or a module that it calls, reads the workspace's name.
    pub reads_workspace: bool,
    pub is_kops_cluster: bool,
    /// A file that cannot be read as Terraform's.
    pub unreadable: Option<PathBuf>,
    /// Its files that are no whole configuration, and may hold a backend's settings.
    pub spare_files: Vec<PathBuf>,
    /// It has a resource, a module call or an output.
    has_content: bool,
    /// The files with its backend, resources and module calls.
    main_files: BTreeSet<PathBuf>,
}

impl Folder {
    fn read(dir: &Path, repository: &Repository) -> Self {
        let contents = config::read_folder(dir);
        let (outline, files) = (contents.outline, contents.files);
        let managed = outline.resources.iter().filter(|r| r.mode == Mode::Managed);
        let resources = managed.map(|resource| (&resource.type_name, &resource.location));
        let calls = outline.module_calls.iter();
        let declared = resources.chain(calls.map(|call| (&call.name, &call.location)));
        let places = declared.clone().map(|(_, place)| place);
        let places = places.chain(outline.backend.iter().map(|block| &block.location));
        let (steps, variables) = (repository.inside(dir).iter(), outline.variables.iter());
        let has_cluster_name = outline.outputs.iter().any(|o| o.name == "cluster_name");
        let problems = contents.problems.iter();
        let unreadable: Vec<PathBuf> = problems.map(|p| p.location.path().into()).collect();
        let are_settings = |path: &PathBuf| {
            let values = config::read_settings(path).unwrap_or_default();
            backend_settings::among(&values, |_| false).is_some()
        };
        let are_only_values = |path: &PathBuf| {
            let has_block = |values: Values| CONTENT.iter().any(|kind| values.contains_key(*kind));
            config::read_settings(path).is_ok_and(|values| !has_block(values))
        };
        let has_content = declared.clone().next().is_some()
            || !outline.outputs.is_empty()
            || !unreadable.iter().all(are_only_values);
        let mut spare_files = Vec::new();
        if !has_content {
            let paths = files.iter().map(|file| file.path().to_owned());
            spare_files.extend(paths.chain(unreadable.clone()).filter(are_settings));
        }
        Self {
            has_content,
            spare_files,
            dir: dir.to_owned(),
            steps: steps.map(|step| step.to_string_lossy().into()).collect(),
            variables: variables.map(|v| (v.name.clone(), v.has_default)).collect(),
            declared: declared.map(|(name, _)| name.clone()).collect(),

            has_run: config::has_run_in(dir),
            reads_workspace: files.iter().any(|file| reads_workspace(file.text())),
            is_kops_cluster: has_cluster_name && files.iter().any(kops::is_overwritten),
            unreadable: unreadable.into_iter().next(),
            main_files: places.map(|place| place.path().to_owned()).collect(),
            backend_kind: outline.backend.as_ref().map(|block| block.kind.clone()),
            backend: outline.backend.map(|b| b.settings).unwrap_or_default(),
        }
    }

    pub fn is_local(&self) -> bool {
        matches!(self.backend_kind.as_deref(), None | Some("local"))
    }

    /// The settings that say where a state is, in its kind of backend.
    pub fn locating_settings(&self) -> Vec<&'static str> {
        backend_settings::locating_in(self.backend_kind.as_deref().unwrap_or_default())
    }

    /// The settings that its backend needs, and that neither the block nor `given` has.
    pub fn missing_settings(&self, given: &Values) -> Vec<&'static str> {
        let kind = self.backend_kind.as_deref().unwrap_or_default();
        let is_set = |values: &Values, name: &str| values.get(name).is_some_and(|v| v != "");
        let required = backend_settings::required_by(kind).iter().copied();
        required
            .filter(|name| !is_set(&self.backend, name) && !is_set(given, name))
            .collect()
    }

    /// Whether its configuration says where its state is, or it has one.
    pub fn has_own_state(&self) -> bool {
        self.has_run
            || self.backend_kind.is_some() && self.missing_settings(&Values::new()).is_empty()
    }

    /// Whether other folders link to all that it would deploy. `linked` are the targets of all links.
    pub fn is_linked_to(&self, linked: &HashSet<&Path>) -> bool {
        let mut files = self.main_files.iter();
        !self.main_files.is_empty() && files.all(|file| linked.contains(&**file))
    }

    pub fn deploys_nothing(&self) -> bool {
        !self.has_content && !self.has_run
    }
}

fn reads_workspace(text: &str) -> bool {
    let is_code = |line: &&str| !line.trim_start().starts_with(['#', '/', '*']);
    let reads = |text: &str| text.contains("terraform.workspace") || text.contains("terraform.env");
    reads(text) && text.lines().filter(is_code).any(reads)
}

/// Every folder with Terraform files, in order.
pub fn read_all(repository: &Repository) -> Vec<Folder> {
    let dirs = repository.folders.par_iter();
    let mut folders: Vec<Folder> = dirs.map(|(dir, _)| Folder::read(dir, repository)).collect();
    let callers = repository.callers();
    let direct = folders.iter().filter(|folder| folder.reads_workspace);
    let mut waiting: Vec<PathBuf> = direct.map(|folder| folder.dir.clone()).collect();
    let mut readers = HashSet::new();
    while let Some(dir) = waiting.pop() {
        if readers.insert(dir.clone()) {
            let above = callers.get(&*dir).into_iter().flatten();
            waiting.extend(above.map(|caller| caller.to_path_buf()));
        }
    }
    for folder in &mut folders {
        folder.reads_workspace = readers.contains(&folder.dir);
    }
    folders
}
