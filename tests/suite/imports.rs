//! No two source files import each other, directly or through others, and neither do two top-level modules.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;
use syn::visit::{self, Visit};
use syn::{ItemMod, ItemStatic, ItemUse, UseTree, Visibility};

/// The names that lead from the crate's root to a module, or that a path in the code has.
type Names = Vec<String>;

/// What one file imports and mentions.
#[derive(Default)]
struct Imports {
    /// By the name that each `use` brings in.
    by_name: BTreeMap<String, Names>,
    /// The paths in its code and its private `use`s. A `pub use` alone only passes a name on.
    mentioned: BTreeSet<Names>,
    /// The modules whose every name it brings in.
    globs: Vec<Names>,
    statics: BTreeSet<String>,
}

struct Crate(BTreeMap<Names, Imports>);

impl Imports {
    fn add_use(&mut self, mut path: Names, tree: &UseTree, is_private: bool) {
        let (last, name) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_use(path, &step.tree, is_private);
            }
            UseTree::Group(group) => {
                for tree in &group.items {
                    self.add_use(path.clone(), tree, is_private);
                }
                return;
            }
            UseTree::Glob(_) => return self.globs.push(path),
            UseTree::Name(name) => (&name.ident, &name.ident),
            UseTree::Rename(rename) => (&rename.ident, &rename.rename),
        };
        let mut name = name.to_string();
        if last != "self" {
            path.push(last.to_string());
        } else if name == "self" {
            name = path.last().unwrap().clone();
        }
        if is_private {
            self.mentioned.insert(path.clone());
        }
        self.by_name.insert(name, path);
    }
}

impl Visit<'_> for Imports {
    fn visit_item_use(&mut self, item: &ItemUse) {
        self.add_use(
            Vec::new(),
            &item.tree,
            matches!(item.vis, Visibility::Inherited),
        );
    }

    /// Inline modules hold tests and re-exports.
    fn visit_item_mod(&mut self, _: &ItemMod) {}

    fn visit_item_static(&mut self, item: &ItemStatic) {
        self.statics.insert(item.ident.to_string());
        visit::visit_item_static(self, item);
    }

    fn visit_visibility(&mut self, _: &Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        self.mentioned.insert(
            path.segments
                .iter()
                .map(|step| step.ident.to_string())
                .collect(),
        );
        visit::visit_path(self, path);
    }
}

impl Crate {
    fn read(&mut self, dir: &Path, module: &[String]) {
        for entry in std::fs::read_dir(dir).unwrap() {
            let path = entry.unwrap().path();
            let stem = path.file_stem().unwrap().to_str().unwrap();
            let names = match stem {
                "tests" | "testing" | "main" => continue,
                "lib" | "mod" => module.to_vec(),
                _ => [module, &[stem.to_owned()]].concat(),
            };
            if path.is_dir() {
                self.read(&path, &names);
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                let file = syn::parse_file(&std::fs::read_to_string(&path).unwrap()).unwrap();
                self.0.entry(names).or_default().visit_file(&file);
            }
        }
    }

    /// The module that a path leads to from `start`, and whether it names an item that is defined there.
    fn resolve(&self, start: &[String], path: &[String]) -> Option<(Names, bool)> {
        let mut module = start.to_vec();
        for (position, name) in path.iter().enumerate() {
            let child = [&module[..], std::slice::from_ref(name)].concat();
            let import = self.0.get(&module)?.by_name.get(name);
            let is_last = position + 1 == path.len();
            match (name.as_str(), import) {
                ("crate", _) => module.clear(),
                ("super", _) => module.truncate(module.len() - 1),
                ("self", _) => {}
                _ if self.0.contains_key(&child) && !(is_last && import.is_some()) => {
                    module = child
                }
                // Another crate, as in `use regex::regex`.
                (_, Some(import)) if import[0] == *name && !self.0.contains_key(&child) => {
                    return None;
                }
                (_, Some(import)) => match self.resolve(&module, import)? {
                    (found, false) => module = found,
                    item => return Some(item),
                },
                // Only the diagnostics are passed on by a glob, and they are statics.
                (_, None) if let Some(owner) = self.owner_by_glob(&module, name) => {
                    return Some((owner, true));
                }
                (_, None) => return (position > 0).then_some((module, true)),
            }
        }
        Some((module, false))
    }

    fn owner_by_glob(&self, module: &[String], name: &str) -> Option<Names> {
        // No glob's own path goes through a glob, which ends the recursion.
        if name.chars().any(char::is_lowercase) {
            return None;
        }
        let mut owners = self.0[module]
            .globs
            .iter()
            .filter_map(|path| self.resolve(module, path));
        owners
            .find(|(owner, _)| self.0[owner].statics.contains(name))
            .map(|(owner, _)| owner)
    }

    /// The groups that import each other, where only the first `depth` names of each module count.
    fn cycles(&self, depth: usize) -> Vec<Vec<String>> {
        let name = |module: &[String]| module[..depth.min(module.len())].join("::");
        let mut edges = BTreeSet::new();
        for (module, imports) in &self.0 {
            for path in &imports.mentioned {
                if let Some((owner, true)) = self.resolve(module, path) {
                    edges.insert((name(module), name(&owner)));
                }
            }
        }
        let graph: DiGraphMap<&String, ()> = edges.iter().map(|(from, to)| (from, to)).collect();
        let groups = tarjan_scc(&graph)
            .into_iter()
            .filter(|group| group.len() > 1);
        groups
            .map(|group| group.into_iter().cloned().collect())
            .collect()
    }
}

fn read(dir: &Path) -> Crate {
    let mut sources = Crate(BTreeMap::new());
    sources.read(dir, &[]);
    sources
}

#[test]
fn no_two_files_and_no_two_layers_import_each_other() {
    let sources = read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    for depth in [usize::MAX, 1] {
        assert_eq!(sources.cycles(depth), Vec::<Vec<String>>::new());
    }
}

#[test]
fn a_cycle_is_seen_through_a_re_export() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("lib.rs", "mod a; mod b; pub use a::A;"),
        ("a.rs", "pub struct A(super::b::B);"),
        ("b.rs", "use crate::A; pub struct B(Box<A>);"),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    assert_eq!(read(folder.path()).cycles(usize::MAX).concat().len(), 2);
}
