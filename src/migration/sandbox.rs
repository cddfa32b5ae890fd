//! A copy of one stack and workspace, cut off from its backend, in which one binary plans.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::backend::{self, Settings};
use super::baseline::OldFiles;
use super::mirror::{self, Layout, Stamp};
use super::options::Refresh;
use super::store::{Scratch, Store};
use super::{Analysis, Context, Error, analysis, disk};
use crate::config::{Loading, ModuleOrigin, Root};
use crate::plan::{self, Plan};
use crate::propose::RenameKind;
use crate::state::State;
use crate::terraform::{Binary, Invocation, Output};
use crate::version::Release;

/// Which text of the files is planned.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Files<'a> {
    /// Those on disk, with these older texts in their place.
    Baseline(&'a OldFiles),
    Proposed,
}

/// One way to run `plan`, in the real folder or in a copy.
#[derive(Clone, Copy)]
pub struct Planner<'a> {
    pub analysis: &'a Analysis,
    pub root: &'a Root,
    pub workspace: &'a str,
    pub files: Files<'a>,
    pub binary: &'a Binary,
    pub context: &'a Context,
}

pub struct Sandbox<'a> {
    planner: Planner<'a>,
    scratch: Scratch,
    /// Everything is mirrored below this folder.
    base: PathBuf,
    backend: Settings,
    pub stamps: Vec<Stamp>,
    is_initialised: bool,
}

/// What the copies of a survey's stacks hold.
pub fn layout(analysis: &Analysis) -> Layout {
    let local = analysis
        .stack
        .modules
        .iter()
        .filter(|module| module.origin == ModuleOrigin::Local);
    let downloaded: Vec<&Path> = analysis
        .stack
        .modules
        .iter()
        .filter(|module| module.origin != ModuleOrigin::Local)
        .map(|m| &*m.dir)
        .collect();
    let sources = analysis::sources(&analysis.stack)
        .filter(|(path, _)| !downloaded.iter().any(|dir| path.starts_with(dir)));
    let changed = analysis
        .proposal
        .files
        .iter()
        .filter(|file| file.before.is_some())
        .map(|file| (&*file.path, ""));
    Layout::new(local.map(|module| &*module.dir), sources.chain(changed))
}

impl<'a> Sandbox<'a> {
    pub fn new(planner: Planner<'a>, layout: &Layout) -> Result<Self, Error> {
        let Planner {
            analysis,
            root,
            binary,
            context,
            ..
        } = planner;
        let scratch = Store::of(&root.dir).scratch()?;
        analysis.provisions.lay_out(
            &scratch.path().join("plugins"),
            binary.release,
            &analysis.options,
            context,
        )?;
        let base = scratch.path().join("copy");
        let stamps = layout.copy(&root.dir, &base)?;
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
        sandbox.reuse_downloads()?;
        // Override files apply in the order of their names, and this one must win.
        let last = analysis.stack[root.module]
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
        mirror::below(&self.base, &self.planner.root.dir)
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
        for file in &self.planner.analysis.proposal.files {
            self.write(&file.path, file.after.as_deref().map(str::as_bytes))?;
        }
        for copy in &self.planner.analysis.proposal.copies {
            let path = mirror::below(&self.base, &copy.path);
            mirror::own_parents(&self.base, &path)?;
            disk::replace(&path, &copy.bytes, copy.mode)?;
        }
        Ok(())
    }

    /// Gives the binary the remote modules that the stack has, so that nothing newer is downloaded.
    fn reuse_downloads(&self) -> Result<(), Error> {
        let Planner { analysis, root, .. } = self.planner;
        let (stack, modules) = (&analysis.stack, Path::new(".terraform/modules"));
        if root
            .instances
            .iter()
            .all(|(_, id)| stack[*id].origin == ModuleOrigin::Local)
        {
            return Ok(());
        }
        let (from, to) = (
            fs_err::canonicalize(root.dir.join(modules))?,
            self.folder().join(modules),
        );
        mirror::copy_tree(&from, &to)?;
        let manifest: Value =
            serde_json::from_slice(&fs_err::read(from.join("modules.json"))?).unwrap_or_default();
        let mut entries = manifest["Modules"].as_array().cloned().unwrap_or_default();
        let version_in = |dir: &Path| {
            let holds = |entry: &&Value| {
                entry["Dir"]
                    .as_str()
                    .is_some_and(|own| !own.is_empty() && dir.starts_with(own))
            };
            entries
                .iter()
                .filter(holds)
                .find_map(|entry| entry["Version"].as_str().filter(|v| !v.is_empty()))
        };
        let mut added = Vec::new();
        let mut pending = vec![(String::new(), &stack[root.module])];
        while let Some((key, module)) = pending.pop() {
            for call in &module.outline.module_calls {
                let (Some(child), Some(source)) = (stack.child(module, &call.name), &call.source)
                else {
                    continue;
                };
                let renamed = (analysis.proposal.renames.iter()).find(|r| {
                    r.kind == RenameKind::Module && r.module == module.id && r.old == call.name
                });
                let key = format!("{key}{}", renamed.map_or(&call.name, |rename| &rename.new));
                if let Ok(inside) = child.dir.strip_prefix(&from) {
                    let dir = modules.join(inside);
                    let version = version_in(&dir).filter(|_| !source.value.starts_with('.'));
                    added.push(
                        json!({"Key": key, "Source": source.value, "Version": version, "Dir": dir}),
                    );
                }
                pending.push((key + ".", child));
            }
        }
        // Later entries win, so those that the stack's own `init` wrote come last.
        added.append(&mut entries);
        Ok(fs_err::write(
            to.join("modules.json"),
            json!({"Modules": added}).to_string(),
        )?)
    }

    /// For a `terraform_remote_state` that reads another workspace. `init` would have offered to migrate them.
    fn show_own_states(&self) -> Result<(), Error> {
        let Planner { analysis, root, .. } = self.planner;
        let mut resources = analysis
            .stack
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
        backend::place(&self.backend, planner.workspace, state)?;
        if !self.is_initialised {
            planner.run(Invocation::init_from(
                &folder,
                &self.scratch.path().join("plugins"),
            )?)?;
            if backend::configured_kind(&folder.join(".terraform"))?.as_deref() != Some("local") {
                // 0.12's `init` exits 0 on files that it cannot load. This has the real complaint.
                planner.run(Invocation::validate(&folder))?;
                return Err(Error::NotIsolated);
            }
            self.show_own_states()?;
            self.is_initialised = true;
        }
        planner.plan(&self.base, self.scratch.path(), state, |invocation| {
            invocation
        })
    }
}

impl Planner<'_> {
    pub fn run(&self, invocation: Invocation) -> Result<Output, Error> {
        self.context
            .run(self.binary, invocation.workspace(self.workspace))
    }

    /// Plans the initialised stack that is mirrored below `base`, and reads the plan.
    pub fn plan(
        &self,
        base: &Path,
        scratch: &Path,
        state: &State,
        adapt: impl Fn(Invocation) -> Invocation,
    ) -> Result<Plan, Error> {
        let (folder, saved) = (
            mirror::below(base, &self.root.dir),
            scratch.join("saved.plan"),
        );
        let mut invocation = self.with_variables(Invocation::plan(&folder), base);
        if self.analysis.options.refresh == Refresh::Skipped {
            invocation = invocation.arg("-refresh=false");
        }
        let reading = plan::Context {
            state,
            schemas: &self.analysis.provisions.schemas,
            secrets: &self.context.secrets,
        };
        if self.binary.release == Release::V0_11 {
            return Ok(Plan::from_text(
                &as_if_real(&self.run(adapt(invocation))?, base),
                &reading,
            )?);
        }
        let text = self.run(adapt(invocation.option("-out", &saved)))?;
        let json = self.run(adapt(Invocation::show(&folder, &saved).arg("-json")))?;
        Ok(Plan::from_json(
            as_if_real(&json, base).as_bytes(),
            &as_if_real(&text, base),
            &reading,
        )?)
    }

    fn with_variables(&self, mut invocation: Invocation, base: &Path) -> Invocation {
        for file in &self.root.variable_files {
            if matches!(&file.loading, Loading::Named { workspace } if workspace.as_deref().is_none_or(|w| w == self.workspace))
            {
                invocation = invocation.option("-var-file", mirror::below(base, &file.real_path));
            }
        }
        let renames = self.analysis.proposal.renames.iter();
        let renames: Vec<_> = renames
            .filter(|r| r.kind == RenameKind::Variable && r.module == self.root.module)
            .collect();
        let declared = &self.analysis.stack[self.root.module].outline.variables;
        for (name, value) in &self.analysis.options.vars {
            let is_secret = self.context.secrets.is_secret_setting(name, value);
            let rename = renames
                .iter()
                .find(|rename| rename.old == *name || rename.new == *name);
            let name = rename.map_or(name, |r| {
                if self.files == Files::Proposed {
                    &r.new
                } else {
                    &r.old
                }
            });
            // Stacks that are migrated together differ in their variables.
            if rename.is_some() || declared.iter().any(|variable| variable.name == *name) {
                let prefix = format!("-var={name}=");
                invocation = if is_secret {
                    invocation.secret_arg(&prefix, value)
                } else {
                    invocation.arg(prefix + value)
                };
            }
        }
        invocation
    }
}

/// A run's output without the copy's folder, so that paths read and compare as they will in the real one.
fn as_if_real<'a>(output: &'a Output, base: &Path) -> Cow<'a, str> {
    let (text, copy) = (output.stdout_text(), base.to_string_lossy());
    if copy != "/" && text.contains(&*copy) {
        text.replace(&*copy, "").into()
    } else {
        text
    }
}
