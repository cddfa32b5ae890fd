//! The declarations of each module of a stack.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::declarations::{Arguments, Declarations, Resource, text_of};
use super::model::{Expression, resource_name};
use crate::config::outline::{ModuleCall, Setting};
use crate::config::{Dialect, Manifest, Module, ModuleGraph, Root, is_config, read_source};
use crate::state::{Address, ModulePath};

/// Links could lead a module's calls in a circle.
const MOST_DEPTH: usize = 32;

/// By the path of calls. A module that cannot be read is absent.
pub struct Modules(BTreeMap<ModulePath, Arc<Declarations>>);

impl Modules {
    /// The operator's own files.
    pub fn of_graph(graph: &ModuleGraph, root: &Root) -> Self {
        let read = |module: &Module| {
            let files = module
                .files
                .iter()
                .map(|file| (file.source.clone(), file.dialect()));
            Declarations::read(module.dir.clone(), files.collect()).map(Arc::new)
        };
        let by_id: HashMap<_, _> = graph
            .modules_of(root)
            .map(|module| (module.id, read(module)))
            .collect();
        let instances = root.instances.iter();
        Self(
            instances
                .filter_map(|(path, id)| Some((path.clone(), by_id.get(id)?.clone()?)))
                .collect(),
        )
    }

    /// The files of an initialised folder.
    pub fn of_folder(root: &Path, dialect: Dialect) -> Self {
        let manifest = Manifest::read(root);
        let (mut modules, mut by_dir) = (BTreeMap::new(), HashMap::new());
        let mut pending = vec![(ModulePath::default(), root.to_owned())];
        while let Some((path, dir)) = pending.pop() {
            let read = by_dir
                .entry(dir)
                .or_insert_with_key(|dir| read_folder(dir, dialect).map(Arc::new));
            let Some(module) = read.clone().filter(|_| path.0.len() < MOST_DEPTH) else {
                continue;
            };
            for (name, arguments) in &module.calls {
                let child = path.child(name);
                if let Some(dir) = called_folder(&module.dir, &child, arguments, &manifest) {
                    pending.push((child, dir));
                }
            }
            modules.insert(path, module);
        }
        Self(modules)
    }

    /// Without the modules that are called with `count` or `for_each`, and all below them.
    pub fn without_repeated(&self, dialect: Dialect) -> Self {
        let mut repeated = Vec::new();
        for (path, module) in self.iter().filter(|_| dialect == Dialect::Modern) {
            for (name, arguments) in &module.calls {
                if arguments.contains_key("count") || arguments.contains_key("for_each") {
                    repeated.push(path.child(name));
                }
            }
        }
        let mut modules = self.0.clone();
        modules.retain(|path, _| !repeated.iter().any(|above| path.0.starts_with(&above.0)));
        Self(modules)
    }

    pub fn get(&self, path: &ModulePath) -> Option<&Declarations> {
        self.0.get(path).map(|module| &**module)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&ModulePath, &Declarations)> {
        self.0.iter().map(|(path, module)| (path, &**module))
    }

    pub fn resource(&self, address: &Address) -> Option<&Resource> {
        self.get(&address.module)?
            .resources
            .get(&resource_name(address))
    }

    /// What its caller gives a module's variable, and the caller's path.
    pub fn given(&self, module: &ModulePath, variable: &str) -> Option<(ModulePath, &Expression)> {
        let (call, above) = module.0.split_last()?;
        let caller = ModulePath(above.to_vec());
        let expression = self.get(&caller)?.calls.get(&call.name)?.get(variable)?;
        Some((caller, expression))
    }
}

fn read_folder(dir: &Path, dialect: Dialect) -> Option<Declarations> {
    let mut files = Vec::new();
    for entry in std::fs::read_dir(dir).ok()?.flatten() {
        if is_config(&entry.file_name().to_string_lossy()) && entry.path().is_file() {
            files.push((read_source(&entry.path()).ok()?, dialect));
        }
    }
    Declarations::read(dir.to_owned(), files)
}

fn called_folder(
    caller: &Path,
    path: &ModulePath,
    arguments: &Arguments,
    manifest: &Manifest,
) -> Option<PathBuf> {
    let setting = |name| {
        Some(Setting {
            value: text_of(arguments, name)?.to_owned(),
            location: arguments.get(name)?.location.clone(),
        })
    };
    let source = setting("source")?;
    if let Ok(dir) = caller.join(&source.value).canonicalize() {
        return Some(dir);
    }
    let call = ModuleCall {
        name: path.0.last()?.name.clone(),
        location: source.location.clone(),
        source: Some(source),
        version: setting("version"),
    };
    manifest.entry_for(path, &call)?.module_dir()
}
