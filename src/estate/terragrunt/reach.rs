//! The folders and the hidden files that Terraform needs in order to run a unit.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::files::{self, folder_of};
use super::form::KEY;
use super::settings::Settings;
use crate::config::{Module, ModuleGraph, Root};
use crate::secrets::pattern;

/// Hidden folders that belong to a tool, and must not be copied.
const OF_TOOLS: [&str; 4] = [".git", ".terraform", ".terragrunt-cache", ".tfuplift"];

/// A download, and the copy in the repository that is to take its place.
pub struct Vendored<'a> {
    pub download: &'a Path,
    pub copy: &'a Path,
}

/// The modules that a root calls by path, once the proposal is written.
pub struct Reach<'a> {
    root: &'a Root,
    /// Each with the folder that the calls lead to. Terragrunt copies what a link leads to, so links are not resolved.
    modules: Vec<(PathBuf, &'a Module)>,
    pub vendored: Vec<PathBuf>,
}

impl<'a> Reach<'a> {
    pub fn of(graph: &'a ModuleGraph, root: &'a Root, vendored: &[Vendored]) -> Self {
        let mut reach = Self {
            root,
            modules: Vec::new(),
            vendored: Vec::new(),
        };
        let (mut waiting, mut seen) = (
            vec![(root.dir.clone(), &graph[root.module])],
            HashSet::new(),
        );
        while let Some((dir, module)) = waiting.pop() {
            if !seen.insert(module.id) {
                continue;
            }
            for call in &module.outline.module_calls {
                let (Some(source), Some(child)) = (&call.source, graph.child(module, &call.name))
                else {
                    continue;
                };
                let is_by_path = module.source_of(call).is_some_and(|kind| kind.is_folder());
                if is_by_path && Path::new(&source.value).is_relative() {
                    waiting.push((files::join(&dir, &source.value), child));
                } else if let Some(package) = &child.package {
                    let copies = vendored.iter().filter(|one| one.download == package.dir);
                    reach.vendored.extend(copies.map(|one| one.copy.to_owned()));
                }
            }
            reach.modules.push((dir, module));
        }
        reach
    }

    pub fn module_folders(&self) -> impl Iterator<Item = &Path> {
        self.modules.iter().map(|(dir, _)| dir.as_path())
    }

    /// Where any `../` in the modules, the variables and the hooks may lead.
    pub fn folders_above(&self, settings: &Settings) -> Vec<PathBuf> {
        let mut folders = Vec::new();
        for (dir, text) in self.texts(settings) {
            let mut up = "../".to_owned();
            while text.contains(&up) {
                folders.push(files::join(dir, &up));
                up += "../";
            }
        }
        folders
    }

    /// The hidden files and folders below `top` that the texts name, or that Terraform loads by itself.
    pub fn hidden(&self, settings: &Settings, top: &Path) -> BTreeSet<PathBuf> {
        static HIDDEN_NAME: LazyLock<Regex> =
            LazyLock::new(|| pattern(r#"(?:^|["/ ])(\.\w[\w.-]*)"#));
        let (texts, mut names) = (self.texts(settings), BTreeSet::new());
        for (_, text) in &texts {
            let found = HIDDEN_NAME.captures_iter(text);
            names.extend(found.map(|found| found.extract::<1>().1[0]));
        }
        names.retain(|name| !OF_TOOLS.contains(name));
        let mut hidden = BTreeSet::new();
        let on_disk = (!names.is_empty()).then(|| hidden_below(top));
        for path in on_disk.into_iter().flatten() {
            let (folder, name) = (folder_of(&path), files::name(&path));
            // Another unit may have a namesake.
            let with_folder = format!("{}/{name}", files::name(folder));
            let is_meant = |(dir, text): &(&Path, &str)| {
                dir.starts_with(folder) || folder.starts_with(dir) || text.contains(&with_folder)
            };
            if names.contains(name.as_str()) && texts.iter().any(is_meant) {
                hidden.insert(path);
            }
        }
        for file in &self.root.variable_files {
            if file.loading.is_automatic() && file.source.name().starts_with('.') {
                hidden.insert(file.source.path.clone());
            }
        }
        for file in &settings.arguments.relative_files {
            let inside_top = file.ancestors().take_while(|path| *path != top);
            let steps = inside_top.filter(|path| files::name(path).starts_with('.'));
            hidden.extend(steps.last().map(Path::to_owned));
        }
        hidden
    }

    /// All that may hold a relative path, each with the folder in which that starts.
    fn texts<'s>(&'s self, settings: &'s Settings) -> Vec<(&'s Path, &'s str)> {
        let (mut texts, root) = (Vec::new(), self.root.dir.as_path());
        for (dir, module) in &self.modules {
            texts.extend(module.files.iter().map(|file| (dir.as_path(), file.text())));
        }
        for file in &self.root.variable_files {
            // Terragrunt reads its own settings before it makes the copy.
            let Some(body) = &file.body else {
                texts.push((root, &file.source.text));
                continue;
            };
            let values = body.items.iter().filter(|item| item.key.name != KEY);
            texts.extend(values.map(|item| (root, item.span().of(&file.source.text))));
        }
        let words = settings.hook_commands.iter().flatten().flatten();
        let generated = settings.generated.iter().map(|file| &file.contents);
        for text in words.chain(generated).chain(settings.inputs.values()) {
            if !text.starts_with('/') {
                texts.push((root, text));
            }
        }
        texts
    }
}

/// Does not look into what it finds.
fn hidden_below(top: &Path) -> impl Iterator<Item = PathBuf> {
    let folders = ignore::WalkBuilder::new(top)
        .standard_filters(false)
        .hidden(true)
        .build();
    let entries = folders
        .flatten()
        .flat_map(|folder| std::fs::read_dir(folder.path()).into_iter().flatten());
    let paths = entries.flatten().map(|entry| entry.path());
    paths.filter(|path| files::name(path).starts_with('.'))
}
