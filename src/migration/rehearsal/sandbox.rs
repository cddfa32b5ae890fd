//! A copy of one stack, cut off from its backend, in which one toolchain plans one deployment.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::downloads;
use super::mirror::{self, Stamp};
use super::planner::{Files, Planner};
use super::scope::DeploymentScope;
use super::upstream;
use crate::config::remote_state::REMOTE_STATE;
use crate::config::{Module, STATE_GUARD};
use crate::migration::analysis::{StateRead, Upstream};
use crate::migration::backend::{self, BackendKind, Settings};
use crate::migration::id::DEFAULT_WORKSPACE;
use crate::migration::store::{Scratch, Store};
use crate::migration::{Error, Refresh, disk};
use crate::plan::Plan;
use crate::state::{Format, Mode, State};
use crate::terraform::Invocation;
use crate::version::Release;

pub struct Sandbox<'a> {
    planner: Planner<'a>,
    scratch: Scratch,
    /// Everything is mirrored below this folder.
    base: PathBuf,
    backend: Settings,
    pub stamps: Vec<Stamp>,
    is_initialised: bool,
}

impl<'a> Sandbox<'a> {
    pub fn new(planner: Planner<'a>) -> Result<Self, Error> {
        let DeploymentScope {
            analysis,
            root,
            context,
            ..
        } = *planner.scope;
        let scratch = Store::of(&root.dir).scratch()?;
        analysis.providers.lay_out(
            &scratch.path().join("plugins"),
            planner.toolchain,
            &analysis.options,
            context,
        )?;
        let base = scratch.path().join("copy");
        let stamps = planner.scope.layout.copy(&root.dir, &base)?;
        let backend = Settings::local_in(&scratch.path().join("state"));
        let mut sandbox = Self {
            planner,
            scratch,
            base,
            backend,
            stamps,
            is_initialised: false,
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
        let backend = sandbox.backend.configuration(analysis.target);
        let path = last_override(&analysis.graph[root.module], "backend");
        sandbox.write(&path, Some(backend.as_bytes()))?;
        Ok(sandbox)
    }

    pub fn base(&self) -> &Path {
        &self.base
    }

    fn folder(&self) -> PathBuf {
        mirror::below(&self.base, &self.planner.scope.root.dir)
    }

    /// Writes the copy of the file at `real`, or removes it.
    fn write(&self, real: &Path, bytes: Option<&[u8]>) -> Result<(), Error> {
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
            // A string in JSON syntax is a template.
            let path = file
                .to_string_lossy()
                .replace("${", "$${")
                .replace("%{", "%%{");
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
        planner.plan(&self.base, self.scratch.path(), state, |call| call)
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
