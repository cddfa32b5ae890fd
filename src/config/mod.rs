//! The module tree, its variable files, declarations and provider schemas, as data.

mod dialect;
mod files;
pub mod flow;
pub mod legacy;
mod load;
mod manifest;
pub mod modern;
pub mod outline;
pub mod reference;
pub mod remote_state;
mod repository;
pub mod schema;
mod source;
mod surroundings;
mod templates;
#[cfg(test)]
mod tests;
mod variables;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::ops::Index;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use outline::{Backend, Outline};
pub use repository::{Folder, Nearness, Repository, configuration_folders};
pub use schema::Schemas;
pub use source::ModuleSource;
pub use surroundings::has_run_in;
pub use templates::{TemplateFiles, template_arguments};
pub use variables::{Loading, VariableFile, have_same_values};

use crate::state::ModulePath;
use crate::syntax::{Location, SourceFile, SyntaxError, hcl1};
use crate::version::Release;

/// One or more root modules and every module that they call.
#[derive(Clone, Debug, Default)]
pub struct ModuleGraph {
    pub roots: Vec<Root>,
    /// Each module once, however often it is called.
    pub modules: Vec<Module>,
    /// What could not be read. The rest is loaded all the same.
    pub problems: Vec<SyntaxError>,
}

#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    pub var_files: Vec<VarFile>,
    /// The `--var` pairs.
    pub vars: Vec<(String, String)>,
    /// The `TF_VAR_` variables, without that prefix.
    pub environment_vars: Vec<(String, String)>,
    /// The operator asks to plan the roots, so they are stacks whatever their folders show.
    pub roots_are_run: bool,
    /// By root folder, the release that wrote its state.
    pub written_by: BTreeMap<PathBuf, Release>,
}

/// A `--var-file`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VarFile {
    /// Absolute, or relative to each root.
    pub path: PathBuf,
    /// The only workspace that it is for.
    pub workspace: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Root {
    /// Absolute, with links resolved.
    pub dir: PathBuf,
    pub module: ModuleId,
    /// Every path of module calls, parents first, starting with the root's own.
    pub instances: Vec<(ModulePath, ModuleId)>,
    /// In the order in which Terraform applies them.
    pub variable_files: Vec<VariableFile>,
    pub vars: Vec<(String, String)>,
    pub environment_vars: Vec<(String, String)>,
    /// Terragrunt's settings, if the folder has some.
    pub terragrunt: Option<Location>,
    pub usage: Usage,
    pub templates: TemplateFiles,
}

/// How a folder that was given as a root is used. 0.11 read the values of a stack and of a module differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    /// Terraform runs in it, and nothing calls it.
    Stack,
    /// Other folders call it.
    Module,
    /// There are signs of both, or of neither.
    Either,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ModuleId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dialect {
    /// 0.11.
    Legacy,
    /// 0.12 and later.
    Modern,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModuleOrigin {
    Local,
    /// Fetched by `init`, or reached from a module that was. Never edited in place.
    Downloaded,
}

#[derive(Clone, Debug)]
pub struct Module {
    pub id: ModuleId,
    /// Absolute, with links resolved.
    pub dir: PathBuf,
    pub origin: ModuleOrigin,
    /// Legacy if any of its files is.
    pub dialect: Dialect,
    /// The readable files in Terraform's order: by name, override files last.
    pub files: Vec<ConfigFile>,
    /// Whether every file could be read.
    pub complete: bool,
    pub outline: Outline,
    /// By the name of the call. A remote module that is not downloaded is absent.
    pub children: BTreeMap<String, ModuleId>,
    /// By the text of each `source` in its files, also of one that an override file replaces.
    pub sources: BTreeMap<String, ModuleSource>,
    /// The names of everything in its folder.
    pub entries: BTreeSet<String>,
}

/// A `.tf` or `.tf.json` file.
#[derive(Clone, Debug)]
pub struct ConfigFile {
    /// Its path in the module's folder, and its text.
    pub source: Arc<SourceFile>,
    /// Where it really is, if the path is a link.
    pub real_path: PathBuf,
    /// Its tree, if it is in 0.11's dialect.
    pub legacy: Option<Arc<hcl1::Body>>,
}

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("cannot read the folder {}: {source}", dir.display())]
    Unreadable { dir: PathBuf, source: io::Error },
    #[error("{} holds no .tf or .tf.json file; name the folder in which you run Terraform", .0.display())]
    Empty(PathBuf),
    #[error(
        "{} is a Terragrunt folder, and its Terraform files live elsewhere. Run `tfuplift rewrite` on the \
         module that its `source` names; Terragrunt 0.19 then wants these settings in terragrunt.hcl",
        .0.display()
    )]
    Terragrunt(PathBuf),
}

impl ModuleGraph {
    /// The root in the folder `dir`, however that path is spelled.
    pub fn root(&self, dir: &Path) -> Option<&Root> {
        let find = |dir: &Path| {
            self.roots
                .iter()
                .find(|root| root.dir.as_os_str() == dir.as_os_str())
        };
        find(dir).or_else(|| find(&dir.canonicalize().ok()?))
    }

    /// The root whose own module this is.
    pub fn root_of(&self, module: ModuleId) -> Option<&Root> {
        self.roots
            .get(module.0)
            .filter(|root| root.module == module)
    }

    /// Every path of module calls from the root in `dir`, with the module that it leads to.
    pub fn instances(&self, dir: &Path) -> Vec<(ModulePath, &Module)> {
        let instances = self.root(dir).into_iter().flat_map(|root| &root.instances);
        instances
            .map(|(path, id)| (path.clone(), &self[*id]))
            .collect()
    }

    /// The module that `parent` calls by `name`.
    pub fn child(&self, parent: &Module, name: &str) -> Option<&Module> {
        parent.children.get(name).map(|id| &self[*id])
    }
}

impl Index<ModuleId> for ModuleGraph {
    type Output = Module;

    fn index(&self, id: ModuleId) -> &Module {
        &self.modules[id.0]
    }
}

impl ConfigFile {
    pub fn path(&self) -> &Path {
        &self.source.path
    }

    pub fn text(&self) -> &str {
        &self.source.text
    }

    pub fn dialect(&self) -> Dialect {
        if self.legacy.is_some() {
            Dialect::Legacy
        } else {
            Dialect::Modern
        }
    }

    pub fn is_json(&self) -> bool {
        hcl1::is_json(self.text())
    }

    pub fn is_override(&self) -> bool {
        files::is_override(self.source.name())
    }
}

pub use files::{is_override, read_source};

/// What a file that may choose a backend holds.
pub enum BackendFile {
    /// A `terraform` block that is copied into place, as `backend.tf.prod` has.
    Block(Backend),
    Settings(serde_json::Map<String, serde_json::Value>),
}

pub fn read_backend_file(path: &Path) -> Result<BackendFile, SyntaxError> {
    let source = read_source(path)?;
    match legacy::read(&source) {
        Ok((
            _,
            Outline {
                backend: Some(backend),
                ..
            },
        )) => Ok(BackendFile::Block(backend)),
        _ => Ok(BackendFile::Settings(legacy::settings(&hcl1::parse(
            &source,
        )?))),
    }
}

/// The settings in a file such as `-backend-config` takes.
pub fn read_settings(
    path: &Path,
) -> Result<serde_json::Map<String, serde_json::Value>, SyntaxError> {
    Ok(legacy::settings(
        &hcl1::parse(&read_source(path)?).map_err(files::explain)?,
    ))
}
