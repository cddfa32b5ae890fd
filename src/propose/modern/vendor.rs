//! Remote modules that the target cannot use as they are, and local copies of them.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::Subject;
use super::document::quoted;
use crate::config::outline::ModuleCall;
use crate::config::reference::Symbol;
use crate::config::{Dialect, Module, ModuleGraph, ModuleId, ModuleOrigin};
use crate::propose::{Draft, FileCopy, Finding, Inputs, Names, Resolution, rules};
use crate::syntax::Edit;

/// In the root module, the folder of the copies.
const FOLDER: &str = "vendored";

/// A call that leads to a download.
struct RemoteCall<'a> {
    caller: &'a Module,
    call: &'a ModuleCall,
    callee: &'a Module,
    package: Package,
}

/// One download. A module may lie in a subdirectory, and call others beside it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Package {
    /// The root module that has it in its `.terraform`.
    root: PathBuf,
    dir: PathBuf,
}

/// A copy's files by their paths inside it.
type Contents = BTreeMap<PathBuf, Content>;

#[derive(PartialEq)]
enum Content {
    Rewritten(String),
    Verbatim { bytes: Arc<[u8]>, mode: u32 },
}

/// `unfit` are the downloaded modules that need changes.
pub(super) fn resolve(
    stack: &ModuleGraph,
    inputs: &Inputs,
    names: &Names,
    unfit: &HashSet<ModuleId>,
    draft: &mut Draft,
) {
    report_absent(stack, draft);
    let mut vendor = Vendor {
        stack,
        inputs,
        names,
        draft,
        copies: HashMap::new(),
        contents: Vec::new(),
    };
    for module in stack
        .modules
        .iter()
        .filter(|module| module.origin == ModuleOrigin::Local)
    {
        let mut calls = remote_calls(stack, module);
        calls.retain(|remote| leads_to(stack, remote.callee, unfit));
        for RemoteCall { call, callee, .. } in &calls {
            let why = if callee.dialect == Dialect::Legacy {
                "is still in 0.11's syntax".to_owned()
            } else {
                format!("needs changes for {}", inputs.target)
            };
            let (fix, remedy) = if inputs.decisions.vendor {
                (
                    Resolution::Automatic,
                    format!("The release in use is copied into {FOLDER}/ and rewritten there."),
                )
            } else {
                (Resolution::Offered, "Give --vendor to copy the release in use into this stack and rewrite it. A newer release could change resources.".to_owned())
            };
            let message = format!("the remote module {} {why}", call.name);
            vendor.draft.report(
                Finding::new(&rules::REMOTE_MODULE, fix, call.location.clone(), message)
                    .remedy(remedy),
            );
        }
        if inputs.decisions.vendor {
            vendor.redirect(module, &calls);
        }
    }
}

fn report_absent(stack: &ModuleGraph, draft: &mut Draft) {
    for module in stack
        .modules
        .iter()
        .filter(|module| module.origin == ModuleOrigin::Local && module.dialect == Dialect::Legacy)
    {
        let is_remote = |call: &&ModuleCall| {
            call.source
                .as_ref()
                .is_some_and(|source| !source.value.starts_with(['.', '/']))
        };
        for call in module
            .outline
            .module_calls
            .iter()
            .filter(is_remote)
            .filter(|call| !module.children.contains_key(&call.name))
        {
            let message = format!(
                "the remote module {} is not downloaded, so neither it nor its providers were checked",
                call.name
            );
            let finding = Finding::new(
                &rules::REMOTE_MODULE,
                Resolution::Note,
                call.location.clone(),
                message,
            );
            draft.report(finding.remedy("Run `terraform get` with 0.11, and look again."));
        }
    }
}

/// The module and all that it calls, each once.
fn descendants<'a>(stack: &'a ModuleGraph, module: &'a Module) -> Vec<&'a Module> {
    let (mut found, mut seen) = (vec![module], HashSet::from([module.id]));
    let mut next = 0;
    while let Some(module) = found.get(next).copied() {
        found.extend(
            module
                .children
                .values()
                .filter(|id| seen.insert(**id))
                .map(|id| &stack[*id]),
        );
        next += 1;
    }
    found
}

fn leads_to(stack: &ModuleGraph, module: &Module, unfit: &HashSet<ModuleId>) -> bool {
    descendants(stack, module)
        .iter()
        .any(|module| unfit.contains(&module.id))
}

/// The calls of `caller` that lead into another package than its own.
fn remote_calls<'a>(stack: &'a ModuleGraph, caller: &'a Module) -> Vec<RemoteCall<'a>> {
    let own = package_of(stack, caller);
    let remote = |call: &'a ModuleCall| {
        let callee = stack.child(caller, &call.name)?;
        let package = package_of(stack, callee).filter(|package| Some(package) != own.as_ref())?;
        Some(RemoteCall {
            caller,
            call,
            callee,
            package,
        })
    };
    caller
        .outline
        .module_calls
        .iter()
        .filter_map(remote)
        .collect()
}

fn package_of(stack: &ModuleGraph, module: &Module) -> Option<Package> {
    stack
        .roots
        .iter()
        .filter(|_| module.origin == ModuleOrigin::Downloaded)
        .find_map(|root| {
            let downloads = root.dir.join(".terraform/modules").canonicalize().ok()?;
            let mut inside = module.dir.strip_prefix(&downloads).ok()?.components();
            let mut dir = downloads.join(inside.next()?);
            // A registry's archive wraps everything in one folder.
            if std::fs::read_dir(&dir).ok()?.count() == 1 {
                dir.extend(inside.next());
            }
            Some(Package {
                root: root.dir.clone(),
                dir,
            })
        })
}

struct Vendor<'a, 'n> {
    stack: &'a ModuleGraph,
    inputs: &'a Inputs<'a>,
    names: &'a Names<'n>,
    draft: &'a mut Draft,
    /// Where each package has gone. `None` while it is being copied, or if it cannot be.
    copies: HashMap<Package, Option<PathBuf>>,
    contents: Vec<(PathBuf, Contents)>,
}

impl Vendor<'_, '_> {
    /// Copies what `calls` lead to, and points them at the copies.
    fn redirect(&mut self, caller: &Module, calls: &[RemoteCall]) {
        let mut sources = HashMap::new();
        for remote in calls {
            let Some(copy) = self.copy(remote) else {
                continue;
            };
            let name = self.names.of(caller.id, Symbol::Module(&remote.call.name));
            sources.insert(
                name,
                relative(
                    &self.future_place(remote),
                    &moved(remote.callee, &remote.package, &copy),
                ),
            );
        }
        let subject = Subject {
            stack: self.stack,
            inputs: self.inputs,
            module: caller,
        };
        for document in subject.documents(
            if sources.is_empty() { &[] } else { &["module"] },
            self.draft,
        ) {
            let mut edits = Vec::new();
            for block in document.body.blocks("module") {
                let Some(source) = sources.get(block.label(0)) else {
                    continue;
                };
                edits.extend(
                    block
                        .body
                        .get("source")
                        .map(|old| Edit::replace(old.span, quoted(source))),
                );
                edits.extend(
                    block
                        .body
                        .attribute("version")
                        .map(|version| document.remove(version.span())),
                );
            }
            document.save(edits, self.draft);
        }
    }

    /// Where the caller will be. Copies lie side by side, so the name of its own does not matter.
    fn future_place(&self, remote: &RemoteCall) -> PathBuf {
        match package_of(self.stack, remote.caller) {
            Some(own) => moved(remote.caller, &own, &own.root.join(FOLDER).join("*")),
            None => remote.caller.dir.clone(),
        }
    }

    fn copy(&mut self, remote: &RemoteCall) -> Option<PathBuf> {
        let (stack, package) = (self.stack, &remote.package);
        if let Some(known) = self.copies.get(package) {
            return known.clone();
        }
        self.copies.insert(package.clone(), None);
        // What it calls is copied too, or `init` would fetch that anew.
        for module in stack
            .modules
            .iter()
            .filter(|module| module.dir.starts_with(&package.dir))
        {
            self.redirect(module, &remote_calls(stack, module));
        }
        let copy = match self.read(&package.dir) {
            Ok(contents) => self.store(remote, contents),
            Err(error) => {
                let message = format!(
                    "the download of module {} cannot be copied: {error}",
                    remote.call.name
                );
                let finding = Finding::new(
                    &rules::REMOTE_MODULE,
                    Resolution::Manual,
                    remote.call.location.clone(),
                    message,
                );
                self.draft
                    .report(finding.remedy("Copy it yourself, and point `source` at the copy."));
                return None;
            }
        };
        self.copies.insert(package.clone(), Some(copy.clone()));
        Some(copy)
    }

    /// A link is copied as the file that it leads to, unless that lies outside the download.
    fn read(&self, dir: &Path) -> Result<Contents, Box<dyn std::error::Error>> {
        let (mut contents, top) = (Contents::new(), dir.to_owned());
        let is_wanted = move |entry: &ignore::DirEntry| {
            let is_inside = entry
                .path()
                .canonicalize()
                .is_ok_and(|real| real.starts_with(&top));
            is_inside
                && ![".git", ".terraform"]
                    .iter()
                    .any(|name| entry.file_name() == *name)
        };
        let walk = ignore::WalkBuilder::new(dir)
            .standard_filters(false)
            .follow_links(true)
            .filter_entry(is_wanted)
            .build();
        for entry in walk.flatten().filter(|entry| entry.path().is_file()) {
            let content = match self.draft.changed(&entry.path().canonicalize()?) {
                Some(text) => Content::Rewritten(text.to_owned()),
                None => {
                    let is_executable =
                        fs_err::metadata(entry.path())?.permissions().mode() & 0o111 != 0;
                    Content::Verbatim {
                        bytes: fs_err::read(entry.path())?.into(),
                        mode: if is_executable { 0o777 } else { 0o666 },
                    }
                }
            };
            contents.insert(entry.path().strip_prefix(dir)?.to_owned(), content);
        }
        for change in self
            .draft
            .files
            .range(dir.to_owned()..)
            .map(|(_, change)| change)
        {
            let Ok(inside) = change.path.strip_prefix(dir) else {
                break;
            };
            match &change.after {
                Some(text) => contents.insert(inside.to_owned(), Content::Rewritten(text.clone())),
                None => contents.remove(inside),
            };
        }
        Ok(contents)
    }

    /// Adds the files to the proposal, unless an equal copy is in it already.
    fn store(&mut self, remote: &RemoteCall, contents: Contents) -> PathBuf {
        let folder = remote.package.root.join(FOLDER);
        if let Some((copy, _)) = self
            .contents
            .iter()
            .find(|(copy, known)| copy.starts_with(&folder) && *known == contents)
        {
            return copy.clone();
        }
        let name = package_name(remote.call);
        let is_free = |path: &PathBuf| {
            path.symlink_metadata().is_err() && self.contents.iter().all(|(copy, _)| copy != path)
        };
        let numbered = (2..).map(|number| folder.join(format!("{name}-{number}")));
        let copy = std::iter::once(folder.join(name))
            .chain(numbered)
            .find(is_free)
            .unwrap_or_default();
        for (inside, content) in &contents {
            let path = copy.join(inside);
            match content {
                Content::Rewritten(text) => self.draft.write(&path, None, text.clone()),
                Content::Verbatim { bytes, mode } => self.draft.copies.push(FileCopy {
                    path,
                    bytes: Arc::clone(bytes),
                    mode: *mode,
                }),
            }
        }
        self.contents.push((copy.clone(), contents));
        copy
    }
}

/// Where a module of `package` lies in its `copy`.
fn moved(module: &Module, package: &Package, copy: &Path) -> PathBuf {
    copy.components()
        .chain(
            module
                .dir
                .strip_prefix(&package.dir)
                .into_iter()
                .flat_map(Path::components),
        )
        .collect()
}

/// The repository's name, or the module's in a registry.
fn package_name(call: &ModuleCall) -> &str {
    let source = call.source.as_ref().map_or("", |source| &source.value);
    let address = source
        .split_once("://")
        .map_or(source, |(_, rest)| rest)
        .split('?')
        .next()
        .unwrap_or_default();
    let mut words = address
        .split("//")
        .next()
        .unwrap_or_default()
        .rsplit(['/', ':'])
        .filter(|word| !word.is_empty());
    let word = words
        .nth(usize::from(call.version.is_some()))
        .and_then(|word| word.split('.').next());
    word.filter(|word| crate::syntax::is_identifier(word))
        .unwrap_or(&call.name)
}

/// A local module source: the path from `from` to `to`.
fn relative(from: &Path, to: &Path) -> String {
    let shared = from
        .components()
        .zip(to.components())
        .take_while(|(a, b)| a == b)
        .count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    let path: PathBuf = up.chain(to.components().skip(shared)).collect();
    format!(
        "{}{}",
        if path.starts_with("..") { "" } else { "./" },
        path.display()
    )
}
