//! Where a unit's state is.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::files::{self, folder_of};
use super::laid_over::files_of;
use super::settings::Settings;
use super::source::Source;
use super::unit::Unit;
use super::value;
use crate::config::{Backend, backend_in, is_config, is_override};
use crate::syntax::{SourceFile, SyntaxError};

const CACHE: &str = ".terragrunt-cache";

/// Where a local backend has its states. A relative path starts in the folder in which Terraform runs.
pub struct LocalPaths {
    pub state: PathBuf,
    pub workspaces: PathBuf,
}

impl LocalPaths {
    pub const STATE: &str = "terraform.tfstate";

    /// `None` for any other backend.
    pub fn of(backend: Option<&Backend>, settings: &Settings) -> Option<Self> {
        if backend.is_some_and(|backend| backend.kind != "local") {
            return None;
        }
        let mut values = backend
            .map(|block| block.settings.clone())
            .unwrap_or_default();
        values.extend(settings.arguments.backend_settings());
        let path = |name: &str, default: &str| {
            PathBuf::from(values.get(name).and_then(Value::as_str).unwrap_or(default))
        };
        let given = settings.arguments.state.clone();
        Some(Self {
            state: given.unwrap_or_else(|| path("path", Self::STATE)),
            workspaces: path("workspace_dir", "terraform.tfstate.d"),
        })
    }
}

impl Unit {
    /// The backend block with which Terraform runs, with the settings of `remote_state` in it. `of_module` is the block
    /// in the files of the unit's stack.
    pub fn backend(&self, of_module: Option<&Backend>) -> Result<Option<Backend>, SyntaxError> {
        self.usable_settings()?;
        self.backend_for_reading(of_module)
    }

    /// The same, also for a unit whose module is not at hand.
    pub fn backend_for_reading(
        &self,
        of_module: Option<&Backend>,
    ) -> Result<Option<Backend>, SyntaxError> {
        let settings = self.settings.as_ref().map_err(SyntaxError::clone)?;
        let mut backend = self.added_block(settings).or_else(|| {
            // The stack's files include those of its other units.
            let path = of_module?.location.path();
            (Some(folder_of(path)) == self.module()).then(|| of_module.cloned())?
        });
        if let Some(state) = &settings.remote_state {
            let kind = backend.as_ref().map(|block| &block.kind);
            if self.module().is_some() && !state.is_generated && kind != Some(&state.backend) {
                let message = format!(
                    "Terragrunt needs the block `backend \"{}\" {{}}` in the module for this",
                    state.backend
                );
                return Err(SyntaxError::new(state.location.clone(), message));
            }
            let block = backend.filter(|_| !state.is_generated);
            let mut all = block.map(|block| block.settings).unwrap_or_default();
            all.extend(state.config.clone());
            backend = Some(Backend {
                kind: state.backend.clone(),
                settings: all,
                location: state.location.clone(),
            });
        }
        self.refuse_state_in_cache(backend.as_ref(), settings)?;
        Ok(backend)
    }

    /// What tells its state from those of the other units of its stack, as `-backend-config` takes it.
    pub fn backend_config(&self) -> Vec<String> {
        let Ok(settings) = &self.settings else {
            return Vec::new();
        };
        let mut values = self
            .added_block(settings)
            .map(|block| block.settings)
            .unwrap_or_default();
        values.extend(
            settings
                .remote_state
                .iter()
                .flat_map(|state| state.config.clone()),
        );
        let pair =
            |(name, value): (&String, &Value)| Some(format!("{name}={}", value::text(value).ok()?));
        let pairs = values.iter().filter_map(pair);
        pairs
            .chain(settings.arguments.backend_config.clone())
            .collect()
    }

    /// The backend block of a file that Terragrunt adds to the module.
    fn added_block(&self, settings: &Settings) -> Option<Backend> {
        let mut sources = Vec::new();
        for generated in &settings.generated {
            sources.push(SourceFile::new(
                self.dir.join(&generated.path),
                &generated.contents,
            ));
        }
        if self.has_other_module() {
            let world = self.world();
            let own = files_of(&self.dir, &world).into_iter();
            let own =
                own.filter(|path| folder_of(path) == self.dir && is_config(&files::name(path)));
            sources.extend(own.filter_map(|path| world.read(&path).ok()));
        }
        sources.retain(|source| is_config(source.name()));
        sources.sort_by_key(|source| !is_override(source.name()));
        sources.iter().find_map(backend_in)
    }

    fn refuse_state_in_cache(
        &self,
        backend: Option<&Backend>,
        settings: &Settings,
    ) -> Result<(), SyntaxError> {
        let Some(LocalPaths { state, workspaces }) = LocalPaths::of(backend, settings) else {
            return Ok(());
        };
        let is_cached = |path: &Path| {
            path.is_relative()
                && self
                    .cached_folders()
                    .any(|folder| folder.join(path).exists())
        };
        let is_in_cache = state.is_relative() && self.has_other_module()
            || is_cached(&state)
            || is_cached(&workspaces);
        if !is_in_cache {
            return Ok(());
        }
        let location = backend.map_or(self.location(), |backend| backend.location.clone());
        let message = format!(
            "this unit keeps its state in {CACHE}, where Terragrunt may discard it; give it a \
             remote_state with another backend or with absolute paths, and move the state there first"
        );
        Err(SyntaxError::new(location, message))
    }

    /// The folders in which Terragrunt has run Terraform.
    fn cached_folders(&self) -> impl Iterator<Item = PathBuf> {
        let inside = |dir: PathBuf| {
            let entries = std::fs::read_dir(dir).into_iter().flatten().flatten();
            entries.map(|entry| entry.path())
        };
        let module = match &self.source {
            Some(Source::Local { top, module }) => files::relative(top, module),
            _ => String::new(),
        };
        let copies = inside(self.dir.join(CACHE)).flat_map(inside);
        copies.map(move |copy| copy.join(&module))
    }
}
