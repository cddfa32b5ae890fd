//! The blocks of an excerpt, and the files that hold them.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use crate::config::Dialect;
use crate::state::ModulePath;

/// After 0.11 a state has only the root's outputs, so each module passes its results up under this name.
pub const RESULTS: &str = "tfuplift_results";
/// A probe's name is this and its number.
pub const PROBE: &str = "tfuplift_probe_";
/// The folder of a called module is this and a number. It lies in its caller's.
const CALLED: &str = "tfuplift_module_";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum BlockKind {
    Variable,
    Locals,
    Output,
    Module,
}

/// The text of a value, in the syntax of the file that it comes from.
#[derive(Clone)]
pub enum Written {
    Native(String),
    Json(String),
}

#[derive(Default)]
pub struct Blocks(BTreeMap<ModulePath, ModuleBlocks>);

#[derive(Default)]
struct ModuleBlocks {
    /// The arguments of each block. A local value has a block of its own.
    blocks: BTreeMap<(BlockKind, String), BTreeMap<String, Written>>,
    /// After 0.11, the entries of [`RESULTS`].
    results: Vec<String>,
}

impl Blocks {
    /// The arguments of a block. It is added if it is new, and so are the calls that lead to its module.
    pub fn block(
        &mut self,
        module: &ModulePath,
        kind: BlockKind,
        name: &str,
    ) -> &mut BTreeMap<String, Written> {
        self.module(module)
            .blocks
            .entry((kind, name.to_owned()))
            .or_default()
    }

    fn module(&mut self, path: &ModulePath) -> &mut ModuleBlocks {
        if !self.0.contains_key(path)
            && let Some((call, above)) = path.0.split_last()
        {
            self.block(&ModulePath(above.to_vec()), BlockKind::Module, &call.name);
        }
        self.0.entry(path.clone()).or_default()
    }

    pub fn add_local(&mut self, module: &ModulePath, name: &str, value: Written) {
        self.block(module, BlockKind::Locals, name)
            .insert(name.to_owned(), value);
    }

    /// After 0.11. `list` gives the probe's value as its only element, or is empty if the probe fails.
    pub fn add_result(&mut self, module: &ModulePath, probe: &str, list: &str) {
        self.module(module)
            .results
            .push(format!("{probe} = {list}\n"));
    }

    pub fn has_calls(&self) -> bool {
        self.0.len() > 1
    }

    /// Each file's text, by its path in the stack's folder.
    pub fn files(&self, dialect: Dialect) -> Vec<(PathBuf, String)> {
        let mut files = Vec::new();
        self.add_files(&ModulePath::default(), Path::new(""), dialect, &mut files);
        files
    }

    fn add_files(
        &self,
        path: &ModulePath,
        dir: &Path,
        dialect: Dialect,
        files: &mut Vec<(PathBuf, String)>,
    ) {
        let none = ModuleBlocks::default();
        let module = self.0.get(path).unwrap_or(&none);
        let (mut main, mut results) = (String::new(), format!("{{\n{}}}", module.results.concat()));
        for (number, ((kind, name), arguments)) in module.blocks.iter().enumerate() {
            let (mut native, mut json) = (String::new(), Vec::new());
            if *kind == BlockKind::Module {
                let _ = writeln!(native, "source = \"./{CALLED}{number}\"");
                let _ = write!(results, ", module.{name}.{RESULTS}");
                self.add_files(
                    &path.child(name),
                    &dir.join(format!("{CALLED}{number}")),
                    dialect,
                    files,
                );
            }
            for (argument, value) in arguments {
                match value {
                    Written::Native(text) if dialect == Dialect::Legacy => {
                        native += &format!("{argument:?} = {text}\n")
                    }
                    Written::Native(text) => native += &format!("{argument} = {text}\n"),
                    Written::Json(text) => json.push(format!("{argument:?}: {text}")),
                }
            }
            let is_native = json.is_empty() || !native.is_empty();
            let label = if *kind == BlockKind::Locals {
                String::new()
            } else {
                format!("{name:?}")
            };
            if is_native {
                let _ = writeln!(main, "{kind} {label} {{\n{native}}}");
            }
            if !json.is_empty() {
                let mut body = format!("{{{}}}", json.join(", "));
                if !label.is_empty() {
                    body = format!("{{{label}: {body}}}");
                }
                let role = if is_native { "override" } else { "block" };
                let file = format!("{name}_{number}_{role}.tf.json");
                files.push((dir.join(file), format!("{{\"{kind}\": {body}}}")));
            }
        }
        if dialect == Dialect::Modern {
            let _ = writeln!(
                main,
                "output \"{RESULTS}\" {{\nvalue = merge({results})\n}}"
            );
        }
        files.push((dir.join("main.tf"), main));
    }
}
