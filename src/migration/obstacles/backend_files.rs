//! Files that lead a stack to another state than the one that was read.

use std::fs::DirEntry;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use rayon::prelude::*;
use regex::Regex;
use serde_json::{Map, Value};

use crate::config::{self, BackendFile, LoadOptions, ModuleGraph, Outline};
use crate::migration::analysis::Analysis;
use crate::migration::backend::{BackendKind, Settings, StatePlace};
use crate::migration::disk;
use crate::migration::id::DEFAULT_WORKSPACE;
use crate::secrets::pattern;

/// No file of backend settings, and no script that is worth reading, is larger.
pub const MOST_BYTES: u64 = 1 << 16;
/// A folder that holds only backend blocks is small, which spares parsing the others.
const MOST_FOLDER_BYTES: u64 = 1 << 13;

static STATE_OPTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"[\s"']--?(?:backend-config[= ]["']?(?<name>\w+)=|state[= ])["']?(?<value>[^\s"']+)"#)
});

/// The backends of a stack that were read. All are of one kind.
pub struct OwnStates<'a>(pub Vec<&'a Settings>);

/// What to make of a state whose name a script puts together, as in `-backend-config=key=$ENV`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Computed {
    MayBeOther,
    /// The estate says which values there are.
    IsListed,
}

impl OwnStates<'_> {
    pub fn is_led_elsewhere_by(&self, stack: &Path, values: &Map<String, Value>) -> bool {
        self.0
            .iter()
            .all(|own| own.is_led_elsewhere_by(stack, values))
    }
}

/// Whether the file holds backend settings, alone or in a `terraform` block, that name another state.
pub fn leads_elsewhere(path: &Path, stack: &Path, outline: &Outline, own: &OwnStates) -> bool {
    match config::read_backend_file(path) {
        Ok(BackendFile::Block(block)) => {
            BackendKind::of(Some(&block)) != BackendKind::of(outline.backend.as_ref())
                || own.is_led_elsewhere_by(stack, &block.settings)
        }
        Ok(BackendFile::Settings(values)) if outline.backend.is_some() => {
            let is_variable = |name: &str| outline.variables.iter().any(|own| own.name == name);
            config::backend_settings::among(&values, is_variable)
                .is_some_and(|settings| own.is_led_elsewhere_by(stack, &settings))
        }
        _ => false,
    }
}

/// Whether the file is a script that gives Terraform another state. `head` is the start of the file.
pub fn runs_with_other_state(
    path: &Path,
    head: &str,
    stack: &Path,
    own: &OwnStates,
    computed: Computed,
) -> bool {
    let name = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    let endings = [
        ".sh",
        ".mk",
        ".yml",
        ".yaml",
        "makefile",
        "jenkinsfile",
        "justfile",
        "rakefile",
    ];
    if !head.starts_with("#!") && !endings.iter().any(|ending| name.ends_with(ending)) {
        return false;
    }
    let text = std::fs::read_to_string(path).unwrap_or_default();
    if !text.contains("terraform") && !text.contains("TF_") && !text.contains("TERRAFORM") {
        return false;
    }
    // A script may run Terraform in its own folder or in the stack's.
    let folders = [stack, path.parent().unwrap_or(stack)];
    let is_own_file = |file: &str| {
        let paths = folders.map(|folder| disk::resolve(folder, file.as_ref()));
        own.0
            .iter()
            .any(|own| paths.contains(&own.state_file(DEFAULT_WORKSPACE)))
    };
    STATE_OPTION
        .captures_iter(&text)
        .filter(|option| computed == Computed::MayBeOther || !option["value"].contains(['$', '{']))
        .any(|option| match option.name("name") {
            Some(name) => own.is_led_elsewhere_by(
                stack,
                &Map::from_iter([(name.as_str().into(), option["value"].into())]),
            ),
            // Terraform ignores `-state` for a remote backend.
            None => own.0.iter().all(|own| own.is_local()) && !is_own_file(&option["value"]),
        })
}

/// Whether the file holds backend settings or Terraform's options, whichever state they name.
pub fn may_name_a_state(path: &Path) -> bool {
    let has_settings = match config::read_backend_file(path) {
        Ok(BackendFile::Block(_)) => true,
        Ok(BackendFile::Settings(values)) => values.keys().any(|name| StatePlace::depends_on(name)),
        Err(_) => false,
    };
    has_settings || std::fs::read_to_string(path).is_ok_and(|text| STATE_OPTION.is_match(&text))
}

/// The `.tf` files that lie in a folder with nothing to deploy, such as `backends/prod.tf`.
pub fn spare_backend_blocks(analysis: &Analysis) -> Vec<PathBuf> {
    let spare = analysis
        .repository
        .folders
        .par_iter()
        .filter(|(dir, folder)| {
            folder.calls.is_empty() && is_small_and_has_a_backend(dir) && !config::has_run_in(dir)
        });
    spare
        .flat_map_iter(|(dir, _)| files_without_resources(dir))
        .collect()
}

fn is_small_and_has_a_backend(dir: &Path) -> bool {
    let entries = std::fs::read_dir(dir).into_iter().flatten().flatten();
    let files = entries.filter(|entry| {
        entry
            .path()
            .extension()
            .is_some_and(|extension| extension == "tf")
    });
    let files: Vec<_> = files.collect();
    let sizes = files
        .iter()
        .filter_map(|entry| Some(entry.metadata().ok()?.len()));
    let has_backend = |entry: &DirEntry| {
        std::fs::read_to_string(entry.path()).is_ok_and(|text| text.contains("backend"))
    };
    sizes.sum::<u64>() <= MOST_FOLDER_BYTES && files.iter().any(has_backend)
}

fn files_without_resources(dir: &Path) -> Vec<PathBuf> {
    if let Ok(graph) = ModuleGraph::load(&[dir.to_owned()], &LoadOptions::default())
        && let [module] = &graph.modules[..]
        && module.outline.resources.is_empty()
        && module.outline.module_calls.is_empty()
        && module.outline.outputs.is_empty()
    {
        return module
            .files
            .iter()
            .map(|file| file.path().to_owned())
            .collect();
    }
    Vec::new()
}
