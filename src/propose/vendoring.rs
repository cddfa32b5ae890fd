//! Copies downloaded packages into the repository, and points their callers at the copies.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::check::{Fix, GraphContext, quoted};
use super::{CopiedPackage, FileCopy};
use crate::config::outline::ModuleCall;
use crate::config::reference::Symbol;
use crate::config::{Module, ModuleGraph, Package, PackageFile, VENDOR_FOLDER};
use crate::syntax::{Edit, is_identifier};

/// A call that leads into another package than its caller's.
pub struct RemoteCall<'a> {
    pub caller: &'a Module,
    pub call: &'a ModuleCall,
    pub callee: &'a Module,
    package: &'a Package,
}

pub fn remote_calls<'a>(graph: &'a ModuleGraph, caller: &'a Module) -> Vec<RemoteCall<'a>> {
    let mut calls = Vec::new();
    for call in &caller.outline.module_calls {
        if let Some(callee) = graph.child(caller, &call.name)
            && let Some(package) = &callee.package
            && caller
                .package
                .as_ref()
                .is_none_or(|own| own.dir != package.dir)
        {
            calls.push(RemoteCall {
                caller,
                call,
                callee,
                package,
            });
        }
    }
    calls
}

/// A copy's files by their paths inside it.
type Contents = BTreeMap<PathBuf, Content>;

#[derive(PartialEq)]
enum Content {
    Rewritten(String),
    Verbatim {
        bytes: Arc<[u8]>,
        is_executable: bool,
    },
}

pub struct Vendor<'a> {
    context: GraphContext<'a>,
    /// By a home and a package's folder, that of its copy. `None` while it is being copied, or if it cannot be.
    places: HashMap<(&'a Path, &'a Path), Option<PathBuf>>,
    copies: Vec<(PathBuf, Contents)>,
    /// Those that no fix has listed yet.
    packages: Vec<CopiedPackage>,
    /// The calls that have been redirected, by file and name. Modules that link to one file have the same ones.
    redirected: HashMap<(Arc<Path>, &'a str), String>,
    /// The calls whose packages cannot be copied, and why.
    pub failures: Vec<(&'a ModuleCall, String)>,
}

impl<'a> Vendor<'a> {
    pub fn new(context: GraphContext<'a>) -> Self {
        Self {
            context,
            places: HashMap::new(),
            copies: Vec::new(),
            packages: Vec::new(),
            redirected: HashMap::new(),
            failures: Vec::new(),
        }
    }

    /// The fix that points a call at a copy in the vendor folder of `home`. It holds the files of the copies that no
    /// earlier fix has made.
    pub fn vendor(&mut self, remote: &RemoteCall<'a>, home: &'a Path) -> Fix {
        let made_before = self.copies.len();
        let mut fix = self.redirect(remote, home);
        fix.packages = std::mem::take(&mut self.packages);
        for (copy, contents) in &self.copies[made_before..] {
            for (inside, content) in contents {
                let path = copy.join(inside);
                match content {
                    Content::Rewritten(text) => fix.new_files.push((path, text.clone())),
                    Content::Verbatim {
                        bytes,
                        is_executable,
                    } => fix.copies.push(FileCopy {
                        path,
                        bytes: Arc::clone(bytes),
                        mode: if *is_executable { 0o777 } else { 0o666 },
                    }),
                }
            }
        }
        fix
    }

    /// Copies the package that a call leads to, and gives the edits of the call.
    fn redirect(&mut self, remote: &RemoteCall<'a>, home: &'a Path) -> Fix {
        let mut fix = Fix::default();
        let Some(copy) = self.copy(remote, home) else {
            return fix;
        };
        let RemoteCall {
            caller,
            call,
            callee,
            package,
        } = *remote;
        let caller_dir = match &caller.package {
            // Copies lie side by side, so the name of the caller's own does not matter.
            Some(own) => place_in(&home.join(VENDOR_FOLDER).join("*"), own, caller),
            None => caller.dir.clone(),
        };
        let source = local_source(&caller_dir, &place_in(&copy, package, callee));
        let name = self.context.names.of(caller.id, Symbol::Module(&call.name));
        for document in self.context.module(caller).documents_with(&["module"]) {
            if caller.package.is_none() {
                let key = (Arc::clone(&document.real_path), call.name.as_str());
                if self.redirected.insert(key, source.clone()).as_ref() == Some(&source) {
                    continue;
                }
            }
            let mut edits = Vec::new();
            for block in document
                .body
                .blocks("module")
                .filter(|block| block.label(0) == name)
            {
                if let Some(old) = block.body.get("source") {
                    edits.push(Edit::replace(old.span, quoted(&source)));
                }
                if let Some(version) = block.body.attribute("version") {
                    edits.push(document.remove(version.span()));
                }
            }
            fix.add_edits(&document, edits);
        }
        fix
    }

    /// The folder of the package's copy, which is made on first use.
    fn copy(&mut self, remote: &RemoteCall<'a>, home: &'a Path) -> Option<PathBuf> {
        let (graph, package) = (self.context.graph, remote.package);
        let key = (home, package.dir.as_path());
        if let Some(known) = self.places.get(&key) {
            return known.clone();
        }
        self.places.insert(key, None);
        // What it calls is copied too, or `init` would fetch that anew.
        let mut redirections = Fix::default();
        for module in graph
            .modules
            .iter()
            .filter(|module| module.dir.starts_with(&package.dir))
        {
            for inner in remote_calls(graph, module) {
                redirections.merge(self.redirect(&inner, home));
            }
        }
        match self.contents(package, redirections) {
            Ok(contents) => {
                let copy = self.store(remote.call, home, contents);
                self.places.insert(key, Some(copy.clone()));
                self.packages.push(CopiedPackage {
                    download: package.dir.clone(),
                    copy: copy.clone(),
                });
                Some(copy)
            }
            Err(why) => {
                self.failures.push((remote.call, why));
                None
            }
        }
    }

    /// The package's files with all changes so far, and with the `redirections` of its own calls.
    fn contents(&self, package: &Package, mut redirections: Fix) -> Result<Contents, String> {
        let mut redirected = Vec::new();
        for (document, edits) in redirections.take_edits_by_file() {
            let revision = document
                .edited(edits)
                .map_err(|overlap| overlap.to_string())?;
            redirected.push((document.real_path, revision.source));
        }
        let mut changed = self.context.files.changed_below(&package.dir);
        for (path, source) in &redirected {
            changed.insert(path, &source.text);
        }
        let mut contents = Contents::new();
        for file in package.files()? {
            let content = match changed.get(file.real_path.as_path()) {
                Some(text) => Content::Rewritten((*text).to_owned()),
                None => Content::Verbatim {
                    bytes: Arc::clone(&file.bytes),
                    is_executable: file.is_executable,
                },
            };
            contents.insert(file.path.clone(), content);
        }
        // This adds the files that the upgrade has created.
        for (path, text) in changed {
            if let Ok(inside) = path.strip_prefix(&package.dir) {
                contents.insert(inside.to_owned(), Content::Rewritten(text.to_owned()));
            }
        }
        Ok(contents)
    }

    /// Finds a free folder for a copy, unless this run or an earlier one has made an equal copy there.
    fn store(&mut self, call: &ModuleCall, home: &Path, contents: Contents) -> PathBuf {
        let folder = home.join(VENDOR_FOLDER);
        for (copy, known) in &self.copies {
            if copy.parent() == Some(&folder) && *known == contents {
                return copy.clone();
            }
        }
        let earlier = self.context.graph.vendored.get(home);
        for copy in earlier.into_iter().flat_map(BTreeMap::values) {
            if holds(copy, &contents) {
                return copy.dir.clone();
            }
        }
        let is_taken = |name: &String| {
            earlier.is_some_and(|earlier| earlier.contains_key(name))
                || self
                    .copies
                    .iter()
                    .any(|(copy, _)| *copy == folder.join(name))
        };
        let stem = package_name(call);
        let (mut name, mut number) = (stem.to_owned(), 1);
        while is_taken(&name) {
            number += 1;
            name = format!("{stem}-{number}");
        }
        let copy = folder.join(name);
        self.copies.push((copy.clone(), contents));
        copy
    }
}

/// Whether a copy on disk has just these files.
fn holds(copy: &Package, contents: &Contents) -> bool {
    let is_wanted = |file: &PackageFile| match contents.get(&file.path) {
        Some(Content::Rewritten(text)) => *file.bytes == *text.as_bytes(),
        Some(Content::Verbatim { bytes, .. }) => file.bytes == *bytes,
        None => false,
    };
    copy.files()
        .is_ok_and(|files| files.len() == contents.len() && files.iter().all(is_wanted))
}

/// Where a module of `package` lies in its `copy`.
fn place_in(copy: &Path, package: &Package, module: &Module) -> PathBuf {
    let mut place = copy.to_owned();
    if let Ok(inside) = module.dir.strip_prefix(&package.dir) {
        place.extend(inside);
    }
    place
}

/// The repository's name, or the module's in a registry.
fn package_name(call: &ModuleCall) -> &str {
    let source = call.source.as_ref().map_or("", |source| &source.value);
    let address = source.split_once("://").map_or(source, |(_, rest)| rest);
    let address = address.split_once('?').map_or(address, |(path, _)| path);
    let address = address
        .split_once("//")
        .map_or(address, |(package, _)| package);
    let mut words = address.rsplit(['/', ':']).filter(|word| !word.is_empty());
    // In a registry address, which is the kind that has a version, the last word is the provider.
    let word = words.nth(usize::from(call.version.is_some()));
    match word.and_then(|word| word.split('.').next()) {
        Some(name) if is_identifier(name) => name,
        _ => &call.name,
    }
}

/// The `source` by which a module in `from` calls the one in `to`.
fn local_source(from: &Path, to: &Path) -> String {
    let path = pathdiff::diff_paths(to, from).unwrap_or_else(|| to.to_owned());
    let prefix = if path.starts_with("..") { "" } else { "./" };
    format!("{prefix}{}", path.display())
}
