//! Walks the tree of module calls.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::dialect::{self, Contents, Evidence};
use super::downloads::Downloads;
use super::manifest::DATA_FOLDER;
use super::outline::ModuleCall;
use super::{
    Checkouts, ConfigFile, Dialect, LoadError, LoadOptions, Module, ModuleGraph, ModuleId,
    ModuleOrigin, ModuleSource, Root, Usage, data_files, files, package, variables,
};
use crate::state::ModulePath;
use crate::syntax::{Location, SyntaxError};
use crate::version::Release;

/// For each root. Modules that each call the next one twice would otherwise fill the memory.
const MAX_INSTANCES: usize = 50_000;
/// How long a chain of module calls may be.
const MAX_DEPTH: usize = 64;

/// A module call that is yet to be followed.
struct Visit {
    root: usize,
    path: ModulePath,
    /// The modules that lead to it, the caller last.
    callers: Vec<ModuleId>,
    dir: PathBuf,
    origin: ModuleOrigin,
    /// The `source` argument.
    source: Option<Location>,
}

#[derive(Default)]
struct Loader {
    graph: ModuleGraph,
    ids: HashMap<PathBuf, ModuleId>,
    downloads: Downloads,
    modern_states: Vec<bool>,
    /// For each root, how many calls have been followed or wait to be.
    calls: Vec<usize>,
    /// The folders that each module's calls name, resolved once however often the module is called.
    local_dirs: Vec<Vec<Option<Result<PathBuf, SyntaxError>>>>,
}

impl ModuleGraph {
    /// Reads the root modules in `roots` and all that they call. Needs no `init` and no provider.
    pub fn load(roots: &[PathBuf], options: &LoadOptions) -> Result<Self, LoadError> {
        let written_by: BTreeMap<PathBuf, Release> = options
            .written_by
            .iter()
            .filter_map(|(dir, release)| Some((dir.canonicalize().ok()?, *release)))
            .collect();
        let mut loader = Loader::default();
        loader.graph.checkouts = options.checkouts.clone();
        loader.graph.estate_root = options.estate_root.clone();
        let (mut visits, mut listings, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        for given in roots {
            let unreadable = |source| LoadError::Unreadable {
                dir: given.clone(),
                source,
            };
            let dir = given.canonicalize().map_err(unreadable)?;
            let names = files::names_in(&dir).map_err(unreadable)?;
            // A unit whose module cannot be had stands for itself, and fails by itself.
            let is_a_unit = || options.roots_may_be_units && has_terragrunt_settings(&dir, &names);
            if !names.iter().any(|name| files::is_config(name)) && !is_a_unit() {
                return Err(LoadError::Empty(given.clone()));
            }
            if seen.insert(dir.clone()) {
                listings.push(names);
                let data_folder = options.data_folders.get(&dir).cloned();
                let data_folder = data_folder.unwrap_or_else(|| dir.join(DATA_FOLDER));
                visits.push(loader.add_root(dir, data_folder, &written_by));
            }
        }
        while !visits.is_empty() {
            loader.read_modules(&visits, options);
            visits = visits
                .into_iter()
                .flat_map(|visit| loader.follow(visit))
                .collect();
        }
        let mut graph = loader.graph;
        for (root, names) in graph.roots.iter_mut().zip(listings) {
            read_beside_root(root, &names, &graph.modules, options, &mut graph.problems);
        }
        find_packages(&mut graph, &loader.downloads);
        find_checkouts_by_path(&mut graph);
        read_data_files(&mut graph);
        graph.problems.sort_by(|a, b| a.location.cmp(&b.location));
        graph.problems.dedup();
        Ok(graph)
    }
}

/// Reads what a root has besides its modules. `names` are the files in its folder.
fn read_beside_root(
    root: &mut Root,
    names: &[String],
    modules: &[Module],
    options: &LoadOptions,
    problems: &mut Vec<SyntaxError>,
) {
    let own = &modules[root.module.0];
    let given = options.by_root.get(&root.dir).cloned().unwrap_or_default();
    let named = [given.var_files, options.var_files.clone()].concat();
    root.variable_files = variables::read(&root.dir, names, &named, own.dialect, problems);
    super::unit_variables::add(
        &mut root.variable_files,
        &given.units,
        own.dialect,
        problems,
    );
    super::unit_variables::hide_settings(&mut root.variable_files, &options.terragrunt_files);
    root.pins = given.pins;
    root.vars = [given.vars, options.vars.clone()].concat();
    root.environment_vars = [given.environment_vars, options.environment_vars.clone()].concat();
    root.terragrunt = variables::terragrunt(&root.dir, names, &root.variable_files);
    if options.roots_are_run
        || given.is_listed
        || own.outline.backend.is_some()
        || root.terragrunt.is_some()
        || files::has_run_in(&root.dir)
        || root.data_folder.join(files::STATE_FILE).exists()
    {
        root.usage = Usage::Stack;
    }
    let called: HashSet<ModuleId> = root.instances.iter().map(|(_, id)| *id).collect();
    for module in called.iter().map(|id| &modules[id.0]) {
        for body in module
            .files
            .iter()
            .filter_map(|file| file.legacy.as_deref())
        {
            root.templates.read(body, &module.dir, &root.dir);
        }
    }
}

fn read_data_files(graph: &mut ModuleGraph) {
    let roots = &graph.roots;
    graph.modules.par_iter_mut().for_each(|module| {
        let references = &module.outline.file_references;
        if !references.is_empty() {
            let callers = roots
                .iter()
                .filter(|root| root.instances.iter().any(|(_, id)| *id == module.id));
            let callers: Vec<&Path> = callers.map(|root| root.dir.as_path()).collect();
            module.data_files = data_files::read(references, &module.dir, &callers);
            module.present_files = data_files::present(references, &module.dir, &callers);
        }
    });
}

/// Gives each downloaded module its package, and lists the copies of earlier ones.
fn find_packages(graph: &mut ModuleGraph, downloads: &Downloads) {
    let mut has_packages = false;
    for module in &mut graph.modules {
        if module.origin == ModuleOrigin::Downloaded {
            module.package = downloads.holding(&module.dir);
            has_packages = true;
        }
    }
    if !has_packages {
        return;
    }
    let homes: Vec<&PathBuf> = match &graph.estate_root {
        Some(root) => vec![root],
        None => graph.roots.iter().map(|root| &root.dir).collect(),
    };
    let checkouts = graph.checkouts.list.iter().map(|checkout| &checkout.dir);
    for home in checkouts.chain(homes) {
        graph
            .vendored
            .insert(home.clone(), package::vendored_in(home));
    }
}

fn find_checkouts_by_path(graph: &mut ModuleGraph) {
    let holder = |module: &Module| Some(&graph.checkouts.holding(&module.dir)?.dir);
    let mut found = BTreeSet::new();
    for module in &graph.modules {
        let is_run_in_place = |root: &Root| root.pins.is_empty() || root.pins.contains(&None);
        if graph.root_of(module.id).is_some_and(is_run_in_place) {
            found.extend(holder(module).cloned());
        }
        for child in module.children_by_path() {
            found.extend(
                holder(&graph[child])
                    .filter(|dir| Some(*dir) != holder(module))
                    .cloned(),
            );
        }
    }
    graph.checkouts_by_path = found;
}

/// `names` are the files in the folder.
pub(super) fn has_terragrunt_settings(dir: &Path, names: &[String]) -> bool {
    let variable_files = variables::read(dir, names, &[], Dialect::Legacy, &mut Vec::new());
    variables::terragrunt(dir, names, &variable_files).is_some()
}

impl Loader {
    fn add_root(
        &mut self,
        dir: PathBuf,
        data_folder: PathBuf,
        written_by: &BTreeMap<PathBuf, Release>,
    ) -> Visit {
        let root = self.graph.roots.len();
        self.downloads.add_root(&dir, &data_folder);
        self.modern_states.push(
            written_by
                .get(&dir)
                .is_some_and(|release| *release >= Release::V0_12),
        );
        self.graph.roots.push(Root {
            dir: dir.clone(),
            data_folder,
            // Roots are read first, and in order.
            module: ModuleId(root),
            instances: Vec::new(),
            variable_files: Vec::new(),
            vars: Vec::new(),
            environment_vars: Vec::new(),
            terragrunt: None,
            usage: Usage::Either,
            pins: Vec::new(),
            templates: Default::default(),
        });
        self.calls.push(0);
        Visit {
            root,
            path: ModulePath::default(),
            callers: Vec::new(),
            dir,
            origin: ModuleOrigin::Local,
            source: None,
        }
    }

    fn evidence(&self, root: usize) -> Evidence {
        let module = self.graph.modules.get(root);
        if self.modern_states[root] {
            Evidence::ModernState
        } else if module.is_some_and(|module| module.dialect == Dialect::Modern) {
            Evidence::ModernRoot
        } else {
            Evidence::Nothing
        }
    }

    fn read_modules(&mut self, visits: &[Visit], options: &LoadOptions) {
        let mut new = Vec::new();
        for visit in visits {
            if !self.ids.contains_key(&visit.dir) {
                self.ids.insert(visit.dir.clone(), ModuleId(self.ids.len()));
                new.push(visit);
            }
        }
        let read: Vec<_> = new
            .par_iter()
            .map(|visit| read_dir(&visit.dir, self.evidence(visit.root), options))
            .collect();
        for (visit, contents) in new.into_iter().zip(read) {
            let Contents {
                files,
                outline,
                problems,
                sources,
            } = contents.unwrap_or_else(|error| {
                let problem = SyntaxError::new(
                    Location::whole(&visit.dir),
                    format!("cannot read this folder: {error}"),
                );
                Contents {
                    problems: vec![problem],
                    ..Contents::default()
                }
            });
            let classified = |source: String| {
                let kind = ModuleSource::of(&source, visit.dir.join(&source).is_dir());
                (source, kind)
            };
            let is_legacy = files
                .iter()
                .map(ConfigFile::dialect)
                .any(|dialect| dialect == Dialect::Legacy);
            self.local_dirs.push(
                outline
                    .module_calls
                    .iter()
                    .map(|call| {
                        // The ref of a call in a download cannot be raised.
                        let is_editable = visit.origin == ModuleOrigin::Local;
                        dir_in_checkout(&self.graph.checkouts, call)
                            .filter(|_| is_editable)
                            .or_else(|| local_dir(&visit.dir, call))
                    })
                    .collect(),
            );
            self.graph.modules.push(Module {
                id: ModuleId(self.graph.modules.len()),
                dir: visit.dir.clone(),
                origin: visit.origin,
                dialect: if is_legacy {
                    Dialect::Legacy
                } else {
                    Dialect::Modern
                },
                files,
                complete: problems.is_empty(),
                outline,
                children: BTreeMap::new(),
                callers: BTreeSet::new(),
                sources: sources.into_iter().map(classified).collect(),
                entries: files::entries_of(&visit.dir),
                package: None,
                data_files: Vec::new(),
                present_files: BTreeSet::new(),
            });
            self.graph.problems.extend(problems);
        }
    }

    /// Records a call, and gives the calls of the module that it leads to.
    fn follow(&mut self, visit: Visit) -> Vec<Visit> {
        let id = self.ids[&visit.dir];
        let ModuleGraph {
            roots,
            modules,
            problems,
            ..
        } = &mut self.graph;
        let instances = &mut roots[visit.root].instances;
        let refusal = if visit.callers.contains(&id) {
            Some("this module calls itself, directly or through others".to_owned())
        } else if visit.callers.len() > MAX_DEPTH {
            Some(format!("modules nest over {MAX_DEPTH} deep"))
        } else {
            None
        };
        if let (Some(message), Some(source)) = (refusal, visit.source) {
            problems.push(SyntaxError::new(source, message));
            return Vec::new();
        }
        if let (Some(caller), Some(name)) = (visit.callers.last(), visit.path.names().last()) {
            let children = &mut modules[caller.0].children;
            let child = *children.entry(name.to_owned()).or_insert(id);
            modules[child.0].callers.insert((*caller, name.to_owned()));
        }
        instances.push((visit.path.clone(), id));
        let callers = [&visit.callers[..], &[id]].concat();
        let mut next = Vec::new();
        for (call, local_dir) in modules[id.0]
            .outline
            .module_calls
            .iter()
            .zip(&self.local_dirs[id.0])
        {
            let calls = &mut self.calls[visit.root];
            *calls += 1;
            if *calls == MAX_INSTANCES + 1 {
                let message = format!(
                    "modules are called over {MAX_INSTANCES} times in all, which is the limit"
                );
                problems.push(SyntaxError::new(call.location.clone(), message));
            }
            if *calls > MAX_INSTANCES {
                break;
            }
            let path = visit.path.child(&call.name);
            let found = match local_dir.clone() {
                Some(Ok(dir)) => Some((dir, visit.origin)),
                Some(Err(problem)) => {
                    problems.push(problem);
                    None
                }
                None => self
                    .downloads
                    .find(visit.root, &path, call)
                    .map(|dir| (dir, ModuleOrigin::Downloaded)),
            };
            if let Some((dir, origin)) = found {
                let source = call.source.as_ref().map(|source| source.location.clone());
                next.push(Visit {
                    root: visit.root,
                    path,
                    callers: callers.clone(),
                    dir,
                    origin,
                    source,
                });
            }
        }
        next
    }
}

/// The files of all its Terragrunt units count as the module's own, since they refer to each other.
fn read_dir(dir: &Path, evidence: Evidence, options: &LoadOptions) -> io::Result<Contents> {
    let mut paths = config_paths(dir)?;
    for (_, unit) in options
        .by_root
        .get(dir)
        .iter()
        .flat_map(|given| &given.units)
    {
        for path in config_paths(unit)? {
            let is_same = |known: &PathBuf| known.canonicalize().ok() == path.canonicalize().ok();
            if !paths.iter().any(is_same) {
                paths.push(path);
            }
        }
    }
    paths.sort_by_key(|path| {
        files::is_override(&path.file_name().unwrap_or_default().to_string_lossy())
    });
    Ok(dialect::read(&paths, evidence))
}

/// A folder's configuration files, in Terraform's order.
fn config_paths(dir: &Path) -> io::Result<Vec<PathBuf>> {
    let mut names = files::names_in(dir)?;
    names.retain(|name| files::is_config(name));
    names.sort_by_key(|name| files::is_override(name));
    Ok(names.iter().map(|name| dir.join(name)).collect())
}

/// The folder that a call names, or `None` if its source is remote. 0.11 needs no `./` before a folder.
fn local_dir(caller: &Path, call: &ModuleCall) -> Option<Result<PathBuf, SyntaxError>> {
    let Some(source) = &call.source else {
        return Some(Err(SyntaxError::new(
            call.location.clone(),
            "this module call has no source",
        )));
    };
    let is_path = ModuleSource::of(&source.value, false) == ModuleSource::Local;
    match caller.join(&source.value).canonicalize() {
        Ok(dir) if dir.is_dir() => Some(Ok(dir)),
        Err(error) if is_path => Some(Err(SyntaxError::new(
            source.location.clone(),
            format!("cannot open this module's folder: {error}"),
        ))),
        _ => None,
    }
}

/// The folder that a call names in a checkout, or `None` if its source is mapped to none.
fn dir_in_checkout(
    checkouts: &Checkouts,
    call: &ModuleCall,
) -> Option<Result<PathBuf, SyntaxError>> {
    let source = call.source.as_ref()?;
    let (checkout, _) = checkouts.of_source(&source.value)?;
    let dir = checkouts.folder_of(&source.value)?.canonicalize().ok();
    let found = dir.filter(|dir| dir.is_dir() && dir.starts_with(&checkout.dir));
    Some(found.ok_or_else(|| {
        let message = format!(
            "the checkout {} lacks this module's folder",
            checkout.dir.display()
        );
        SyntaxError::new(source.location.clone(), message)
    }))
}

/// Reads only those files of a folder that hold all the `words`, which spares parsing most of them.
pub(super) fn files_with(dir: &Path, words: &[&str]) -> Contents {
    let mut paths = config_paths(dir).unwrap_or_default();
    paths.retain(|path| {
        // One that cannot be opened stays, and so becomes a problem.
        path.is_file()
            && std::fs::read(path).ok().is_none_or(|bytes| {
                let text = String::from_utf8_lossy(&bytes);
                words.iter().all(|word| text.contains(word))
            })
    });
    dialect::read(&paths, Evidence::Nothing)
}

/// The local modules that the files in `dir` call directly, as absolute paths with links resolved.
pub(super) fn local_module_dirs(dir: &Path) -> Vec<PathBuf> {
    let calls = files_with(dir, &["module", "source"]).outline.module_calls;
    calls
        .iter()
        .filter_map(|call| local_dir(dir, call)?.ok())
        .collect()
}
