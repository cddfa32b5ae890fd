//! Root modules and the modules that they call.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::ops::Index;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::checkout::{Checkout, Checkouts};
use super::data_files::DataFile;
use super::outline::{Backend, ModuleCall};
use super::{ConfigFile, Dialect, ModuleSource, Outline, Package, TemplateFiles, VariableFile};
use crate::state::ModulePath;
use crate::syntax::{Location, SyntaxError};

/// One or more root modules and every module that they call.
#[derive(Clone, Debug, Default)]
pub struct ModuleGraph {
    pub roots: Vec<Root>,
    /// Each module once, however often it is called.
    pub modules: Vec<Module>,
    /// What could not be read. The rest is loaded all the same.
    pub problems: Vec<SyntaxError>,
    pub checkouts: Checkouts,
    /// The folders of the checkouts that a stack lies in, or reaches into by a path.
    pub(super) checkouts_by_path: BTreeSet<PathBuf>,
    /// The folder of `tfuplift.toml`.
    pub estate_root: Option<PathBuf>,
    /// By each folder that has a [`VENDOR_FOLDER`](super::VENDOR_FOLDER), what is in that, by name.
    pub vendored: BTreeMap<PathBuf, BTreeMap<String, Arc<Package>>>,
}

#[derive(Clone, Debug)]
pub struct Root {
    /// Absolute, with links resolved.
    pub dir: PathBuf,
    /// Where the operator's `init` keeps its data: `.terraform`, or what `TF_DATA_DIR` names.
    pub data_folder: PathBuf,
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
    /// As in [`RootValues`](super::RootValues).
    pub pins: Vec<Option<String>>,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModuleOrigin {
    /// Reached by a path, or through a checkout.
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
    /// Each module that has it among its `children`, and the name of that call.
    pub callers: BTreeSet<(ModuleId, String)>,
    /// By the text of each `source` in its files, also of one that an override file replaces.
    pub sources: BTreeMap<String, ModuleSource>,
    /// The names of everything in its folder.
    pub entries: BTreeSet<String>,
    /// The download that it is part of.
    pub package: Option<Arc<Package>>,
    /// The text files that it names, such as templates.
    pub data_files: Vec<DataFile>,
    /// The files of any kind that it names and that exist, by the folder joined with the path as it is written.
    pub present_files: BTreeSet<PathBuf>,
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

    /// The module that `parent` calls by `name`.
    pub fn child(&self, parent: &Module, name: &str) -> Option<&Module> {
        parent.children.get(name).map(|id| &self[*id])
    }

    /// A root's own module and all that it calls, each once.
    pub fn modules_of(&self, root: &Root) -> impl Iterator<Item = &Module> + use<'_> {
        let ids: BTreeSet<ModuleId> = root.instances.iter().map(|(_, id)| *id).collect();
        ids.into_iter().map(|id| &self[id])
    }

    /// Reads the files of each download. They can be many, and only a vendored copy needs them.
    pub fn read_packages(&self) {
        for module in &self.modules {
            if let Some(package) = &module.package {
                package.read_files();
            }
        }
        for copy in self.vendored.values().flat_map(BTreeMap::values) {
            copy.read_files();
        }
    }

    /// The backend block of the root module in `dir`.
    pub fn backend_of(&self, dir: &Path) -> Option<&Backend> {
        self[self.root(dir)?.module].outline.backend.as_ref()
    }

    /// The refs of the calls that are mapped to a checkout, each once.
    pub fn refs_pinned_in(&self, checkout: &Checkout) -> Vec<&str> {
        let mut refs = BTreeSet::new();
        for module in self
            .modules
            .iter()
            .filter(|module| module.origin == ModuleOrigin::Local)
        {
            for text in module.sources.keys() {
                if let Some((own, source)) = self.checkouts.of_source(text)
                    && own.dir == checkout.dir
                {
                    refs.insert(source.reference());
                }
            }
        }
        for text in self.roots.iter().flat_map(|root| &root.pins).flatten() {
            let mapped = self.checkouts.of_source(text);
            refs.extend(
                mapped
                    .filter(|(own, _)| own.dir == checkout.dir)
                    .map(|(_, source)| source.reference()),
            );
        }
        refs.into_iter().collect()
    }

    /// Whether a file reaches the stacks only through the refs that they pin, so that its change touches none.
    pub fn is_behind_refs(&self, path: &Path) -> bool {
        self.checkouts
            .holding(path)
            .is_some_and(|checkout| !self.checkouts_by_path.contains(&checkout.dir))
    }

    /// The real paths of a module's files, and of its variable files if it is a root.
    pub fn real_paths<'a>(&'a self, module: &'a Module) -> Vec<&'a OsStr> {
        let mut paths: Vec<_> = module
            .files
            .iter()
            .map(|file| file.real_path.as_os_str())
            .collect();
        if let Some(root) = self.root_of(module.id) {
            paths.extend(
                root.variable_files
                    .iter()
                    .map(|file| file.real_path.as_os_str()),
            );
        }
        paths
    }
}

impl Root {
    /// Its position in the graph's roots, whose modules come first and in the same order.
    pub fn position(&self) -> usize {
        self.module.0
    }
}

impl Index<ModuleId> for ModuleGraph {
    type Output = Module;

    fn index(&self, id: ModuleId) -> &Module {
        &self.modules[id.0]
    }
}

impl Module {
    /// The modules that it calls by a path.
    pub fn children_by_path(&self) -> impl Iterator<Item = ModuleId> {
        let calls = self.outline.module_calls.iter();
        calls
            .filter(|call| self.source_of(call).is_some_and(ModuleSource::is_folder))
            .filter_map(|call| self.children.get(&call.name).copied())
    }

    /// What kind of place one of its calls names.
    pub fn source_of(&self, call: &ModuleCall) -> Option<ModuleSource> {
        self.sources.get(&call.source.as_ref()?.value).copied()
    }
}
