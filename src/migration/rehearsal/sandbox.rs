//! A copy of one stack, cut off from its backend, in which one toolchain plans one deployment.

use std::path::{Path, PathBuf};

use super::downloads;
use super::mirror::{self, Stamp};
use super::planner::{Files, Planner};
use super::scope::DeploymentScope;
use crate::migration::backend::{self, BackendKind, Settings};
use crate::migration::store::{Scratch, Store};
use crate::migration::{Error, disk};
use crate::plan::Plan;
use crate::state::State;
use crate::terraform::Invocation;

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
        let sandbox = Self {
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
        downloads::reuse(planner.scope, &sandbox.base)?;
        // Override files apply in the order of their names, and this one must win.
        let last = analysis.graph[root.module]
            .files
            .iter()
            .map(|file| file.source.name())
            .max()
            .unwrap_or_default();
        let name = format!("{}_tfuplift_override.tf.json", last.max("zz"));
        fs_err::write(sandbox.folder().join(name), sandbox.backend.configuration())?;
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
        for file in &self.planner.scope.analysis.proposal.files {
            self.write(&file.path, file.after.as_deref().map(str::as_bytes))?;
        }
        for copy in &self.planner.scope.analysis.proposal.copies {
            let path = mirror::below(&self.base, &copy.path);
            mirror::own_parents(&self.base, &path)?;
            disk::replace(&path, &copy.bytes, copy.mode)?;
        }
        Ok(())
    }

    /// For a `terraform_remote_state` that reads another workspace. `init` would have offered to migrate them.
    fn show_own_states(&self) -> Result<(), Error> {
        let DeploymentScope { analysis, root, .. } = *self.planner.scope;
        let mut resources = analysis
            .graph
            .modules
            .iter()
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
        planner.plan(&self.base, self.scratch.path(), state, |call| call)
    }
}
