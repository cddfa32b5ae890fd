//! A copy of one stack, cut off from its backend, in which one toolchain plans one deployment.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::downloads;
use super::mirror::{self, Stamp, as_template};
use super::planner::{Files, Planner, SAVED_PLAN};
use super::revision::OldFiles;
use super::scope::DeploymentScope;
use super::upstream;
use crate::config::remote_state::REMOTE_STATE;
use crate::config::{Module, STATE_GUARD};
use crate::migration::analysis::{StateRead, Upstream};
use crate::migration::backend::{self, BackendKind, Settings};
use crate::migration::id::DEFAULT_WORKSPACE;
use crate::migration::store::{Scratch, Store};
use crate::migration::{Error, Refresh, disk};
use crate::plan::{Pending, Plan};
use crate::state::{Address, Format, Mode, State};
use crate::terraform::{Invocation, LOCK_FILE};
use crate::version::Release;

pub const COPY: &str = "copy";
const FIRST_WITH_IMPORT_BLOCKS: Release = Release::Terraform { major: 1, minor: 5 };

pub struct Sandbox<'a> {
    planner: Planner<'a>,
    scratch: Scratch,
    /// Everything is mirrored below this folder.
    base: PathBuf,
    backend: Settings,
    pub stamps: Vec<Stamp>,
    is_initialised: bool,
    /// Of the last plan.
    pending: Pending,
}

/// A copy in which no more plans are made. It is removed when this is dropped.
pub struct UsedCopy {
    scratch: Scratch,
    /// The older texts that it has, if it is a copy of the baseline.
    pub old_files: OldFiles,
}

impl UsedCopy {
    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    /// Everything is mirrored below this folder.
    pub fn base(&self) -> PathBuf {
        self.scratch().join(COPY)
    }
}

/// An existing object to take into the state.
pub struct Import {
    pub address: Address,
    pub id: String,
}

/// What Terraform has worked out on the way to a plan.
pub struct SavedPlan {
    /// The state that it was given, after its providers have upgraded each object.
    pub upgraded: State,
    /// The same after the refresh and the imports.
    pub refreshed: State,
    pub pending: Pending,
}

impl<'a> Sandbox<'a> {
    pub fn new(planner: Planner<'a>) -> Result<Self, Error> {
        let DeploymentScope { analysis, root, .. } = *planner.scope;
        let scratch = Store::of(&root.dir).scratch()?;
        planner.lay_out_plugins(&scratch.path().join("plugins"))?;
        let base = scratch.path().join(COPY);
        let stamps = planner.scope.layout.copy(&root.dir, &base)?;
        let states = scratch.path().join("state");
        let backend = Settings::local_in(&states);
        let mut sandbox = Self {
            planner,
            scratch,
            base,
            backend,
            stamps,
            is_initialised: false,
            pending: Pending::default(),
        };
        match planner.files {
            Files::Proposed => sandbox.write_proposal()?,
            Files::Baseline(old) => {
                for (path, bytes) in old {
                    sandbox.write(path, bytes.as_deref())?;
                }
            }
        }
        if let Some(unit) = planner.unit()? {
            sandbox
                .stamps
                .extend(unit.originals().iter().map(|path| Stamp::of(path)));
            for (path, bytes) in unit.files()? {
                sandbox.write(&path, Some(&bytes))?;
            }
        }
        downloads::reuse(planner.scope, planner.files, &sandbox.base)?;
        for module in analysis.graph.modules_of(root) {
            if module.entries.contains(STATE_GUARD) {
                sandbox.write(&module.dir.join(STATE_GUARD), None)?;
            }
        }
        if let Files::Proposed = planner.files {
            sandbox.read_moved_states()?;
        }
        // 0.11 rejects a backend setting that holds `${`, as an absolute path may.
        let backend = Settings::local_in(&disk::relative(&sandbox.folder(), &states))
            .configuration(analysis.target);
        let path = last_override(&analysis.graph[root.module], "backend");
        sandbox.write(&path, Some(backend.as_bytes()))?;
        Ok(sandbox)
    }

    pub fn base(&self) -> &Path {
        &self.base
    }

    pub fn into_used(self) -> UsedCopy {
        let old_files = match self.planner.files {
            Files::Baseline(old) => old.clone(),
            Files::Proposed => OldFiles::new(),
        };
        UsedCopy {
            scratch: self.scratch,
            old_files,
        }
    }

    fn folder(&self) -> PathBuf {
        mirror::below(&self.base, &self.planner.scope.root.dir)
    }

    /// Writes the copy of the file at `real`, or removes it.
    fn write(&self, real: &Path, bytes: Option<&[u8]>) -> Result<(), Error> {
        // Its hashes would reject the launchers of our providers.
        if real.ends_with(LOCK_FILE) {
            return Ok(());
        }
        let path = mirror::below(&self.base, real);
        mirror::own_parents(&self.base, &path)?;
        // It may be a link to the operator's file, which must not be written through.
        disk::if_present(fs_err::remove_file(&path))?;
        if let Some(bytes) = bytes {
            fs_err::write(&path, bytes)?;
        }
        Ok(())
    }

    fn write_proposal(&self) -> Result<(), Error> {
        let DeploymentScope {
            analysis,
            stack,
            root,
            ..
        } = *self.planner.scope;
        for file in analysis.changes_of(stack) {
            self.write(&file.path, file.after.as_deref().map(str::as_bytes))?;
        }
        let copies = analysis.proposal.copies.iter();
        for copy in copies.filter(|copy| analysis.may_use(root, &copy.path)) {
            let path = mirror::below(&self.base, &copy.path);
            mirror::own_parents(&self.base, &path)?;
            disk::replace(&path, &copy.bytes, copy.mode)?;
        }
        Ok(())
    }

    /// Leads each `terraform_remote_state` whose state the commit changes to a copy of what will be pushed.
    fn read_moved_states(&self) -> Result<(), Error> {
        let DeploymentScope { analysis, root, .. } = *self.planner.scope;
        let mut by_module: BTreeMap<&Path, Map<String, Value>> = BTreeMap::new();
        for (number, (read, upstream)) in
            upstream::moved(self.planner.scope).into_iter().enumerate()
        {
            let file = self.scratch.path().join(format!("upstream-{number}.json"));
            fs_err::write(
                &file,
                upstream.state().moved(&upstream.moves.moves)?.to_json(),
            )?;
            let path = as_template(&file.to_string_lossy());
            let arguments = json!({"backend": "local", "workspace": DEFAULT_WORKSPACE, "config": {"path": path}});
            by_module
                .entry(&read.module)
                .or_default()
                .insert(read.name.clone(), arguments);
        }
        for module in analysis.graph.modules_of(root) {
            if let Some(reads) = by_module.get(&*module.dir) {
                let text = json!({"data": {REMOTE_STATE: reads}}).to_string();
                self.write(&last_override(module, "reads"), Some(text.as_bytes()))?;
            }
        }
        Ok(())
    }

    /// For a `terraform_remote_state` that reads another workspace. `init` would have offered to migrate them.
    fn show_own_states(&self) -> Result<(), Error> {
        let DeploymentScope { analysis, root, .. } = *self.planner.scope;
        let mut resources = analysis
            .graph
            .modules_of(root)
            .flat_map(|module| &module.outline.resources);
        if resources.any(|resource| resource.type_name == "terraform_remote_state") {
            let (file, folder) = ("terraform.tfstate", "terraform.tfstate.d");
            disk::if_present(fs_err::copy(root.dir.join(file), self.folder().join(file)))?;
            disk::if_present(mirror::copy_tree(
                &root.dir.join(folder),
                &self.folder().join(folder),
            ))?;
        }
        Ok(())
    }

    pub fn plan(&mut self, state: &State) -> Result<Plan, Error> {
        let (planner, folder) = (self.planner, self.folder());
        backend::write_local(&self.backend, &planner.scope.deployment.id.workspace, state)?;
        if !self.is_initialised {
            planner.run(Invocation::init_from(
                &folder,
                &self.scratch.path().join("plugins"),
            )?)?;
            if backend::configured_kind(&folder.join(".terraform"))? != Some(BackendKind::Local) {
                // 0.12's `init` exits 0 on files that it cannot load. This has the real complaint.
                planner.run(Invocation::validate(&folder))?;
                return Err(Error::NotIsolated);
            }
            self.show_own_states()?;
            self.is_initialised = true;
        }
        self.read_old_remote_states_again(state)?;
        let (plan, pending) = planner.plan(&self.base, self.scratch.path(), state, |call| call)?;
        self.pending = pending;
        Ok(plan)
    }

    /// Plans once more, with `imports` taken into the copy of the state.
    pub fn plan_importing(&mut self, state: &State, imports: &[Import]) -> Result<Plan, Error> {
        if imports.is_empty() {
            return self.plan(state);
        }
        let DeploymentScope {
            analysis,
            root,
            deployment,
            ..
        } = *self.planner.scope;
        if self.planner.toolchain.terraform.release < FIRST_WITH_IMPORT_BLOCKS {
            let workspace = &deployment.id.workspace;
            backend::write_local(&self.backend, workspace, state)?;
            for Import { address, id } in imports {
                let import = Invocation::import(self.folder(), &self.backend.state_file(workspace));
                self.planner.run(
                    self.planner
                        .with_variables(import, &self.base)?
                        .arg(address.to_string())
                        .arg(id),
                )?;
            }
            return self.plan(&backend::read_local(&self.backend, workspace)?.state);
        }
        let block = |import: &Import| json!({"to": import.address.to_string(), "id": as_template(&import.id)});
        let text = json!({"import": imports.iter().map(block).collect::<Vec<_>>()}).to_string();
        let path = analysis.graph[root.module]
            .dir
            .join("tfuplift_imports.tf.json");
        self.write(&path, Some(text.as_bytes()))?;
        let plan = self.plan(state);
        self.write(&path, None)?;
        plan
    }

    /// What lies behind the last plan, which 1.0 or later has to have made.
    pub fn saved_plan(&mut self) -> Result<SavedPlan, Error> {
        let file = fs_err::File::open(self.scratch.path().join(SAVED_PLAN))?;
        let mut archive = zip::ZipArchive::new(file).map_err(io::Error::other)?;
        let mut state = |name: &str| {
            let text = io::read_to_string(archive.by_name(name).map_err(io::Error::other)?)?;
            let state = State::parse(text.as_bytes()).map_err(|source| Error::State {
                place: "in the saved plan".to_owned(),
                source,
            })?;
            Ok::<_, Error>(state.relocated(&self.base.to_string_lossy(), ""))
        };
        Ok(SavedPlan {
            upgraded: state("tfstate-prev")?,
            refreshed: state("tfstate")?,
            pending: std::mem::take(&mut self.pending),
        })
    }

    /// Without a refresh, 0.12 fails on what 0.11 has stored of a `terraform_remote_state`. Refreshing those
    /// alone contacts their backends and no infrastructure.
    fn read_old_remote_states_again(&self, state: &State) -> Result<(), Error> {
        let DeploymentScope {
            analysis,
            deployment,
            ..
        } = *self.planner.scope;
        // Settings that come from a resource would have that refreshed too.
        let is_unresolved = |read: &StateRead| read.upstream == Upstream::Unresolved;
        if analysis.options.refresh == Refresh::Live
            || deployment.state().format() != Format::V3
            || self.planner.toolchain.terraform.release != Release::V0_12
            || analysis.reads_of(&deployment.id).iter().any(is_unresolved)
        {
            return Ok(());
        }
        let addresses = state.addresses().map(|(address, _)| address);
        let reads = addresses
            .filter(|address| address.mode == Mode::Data && address.type_name == REMOTE_STATE);
        let targets: BTreeSet<String> = reads.map(|read| read.resource().to_string()).collect();
        if !targets.is_empty() {
            let copy = self.backend.state_file(&deployment.id.workspace);
            let mut refresh = Invocation::refresh(self.folder(), &copy);
            for target in targets {
                refresh = refresh.option("-target", target);
            }
            self.planner
                .run(self.planner.with_variables(refresh, &self.base)?)?;
        }
        Ok(())
    }
}

/// The path of an override file that wins over those of the module, which apply in the order of their names.
fn last_override(module: &Module, purpose: &str) -> PathBuf {
    let last = module.files.iter().map(|file| file.source.name()).max();
    let start = last.unwrap_or_default().max("zz");
    module
        .dir
        .join(format!("{start}_tfuplift_{purpose}_override.tf.json"))
}
