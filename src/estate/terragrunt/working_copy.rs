//! What a unit's settings need so that Terragrunt 1.0 runs it as it ran before.
//!
//! Terragrunt runs Terraform in a copy of the folder before the `//` of `source`, without hidden files. Earlier releases
//! ran a unit that has no `source` in its own folder. In a copy, `../` leads nowhere and a local state is lost.

use std::path::{Path, PathBuf};

use super::additions::{Additions, Attribute};
use super::backend::LocalPaths;
use super::files::{self, World, common_folder, relative};
use super::print::quoted;
use super::reach::Reach;
use super::settings::Settings;
use super::source::Source;
use super::unit::Unit;
use crate::config::Backend;
use crate::syntax::SyntaxError;

const INCLUDED: (&str, &str) = ("include_in_copy", "Terragrunt copies no other hidden file.");
const EXCLUDED: (&str, &str) = (
    "exclude_from_copy",
    "Terraform would take a copy of the state for one to migrate.",
);
const STATE_FILES: &str = "terraform.tfstate*";

pub struct WorkingCopy<'a> {
    /// As it is on disk.
    pub today: &'a Unit,
    /// In the current form, and the world in which it was read.
    pub unit: &'a Unit,
    pub world: &'a World,
    pub settings: &'a Settings,
    /// The backend block of its module.
    pub block: Option<&'a Backend>,
    pub reach: Reach<'a>,
    /// Nothing outside it is copied.
    pub repository: &'a Path,
}

impl WorkingCopy<'_> {
    pub fn needs(&self) -> Result<Additions, SyntaxError> {
        let mut additions = Additions::default();
        let dir = self.unit.dir.as_path();
        let (old_top, module) = match &self.unit.source {
            Some(Source::Own) => (dir, dir),
            Some(Source::Local { top, module }) if self.unit.pin.is_none() => (&**top, &**module),
            _ => return Ok(additions),
        };
        let top = self.top(old_top, module)?;
        if top != old_top {
            additions.in_terraform.push(self.source(&top, module)?);
        }
        let has_local_state = module == dir && self.keep_local_state(&mut additions)?;
        let (mut included, mut excluded) = (Vec::new(), Vec::new());
        if self.unit.source == Some(Source::Own) {
            for path in self.reach.hidden(self.settings, &top) {
                included.push(relative(&top, &path));
            }
            if has_local_state {
                // One pattern is for the copy of the top, and one for that of the unit's folder.
                excluded.push(STATE_FILES.to_owned());
                excluded.push(relative(&top, &dir.join(STATE_FILES)));
            }
        }
        for (setting, wanted) in [(INCLUDED, included), (EXCLUDED, excluded)] {
            let patterns = self.patterns(setting, wanted, old_top, &top)?;
            additions.in_terraform.extend(patterns);
        }
        Ok(additions)
    }

    fn problem(&self, message: impl Into<String>) -> SyntaxError {
        SyntaxError::new(self.today.location(), message)
    }

    /// The folder that has to be copied.
    fn top(&self, old_top: &Path, module: &Path) -> Result<PathBuf, SyntaxError> {
        let mut needed: Vec<&Path> = self.reach.vendored.iter().map(|copy| &**copy).collect();
        // A module that a link leads to is copied to the link's place, with what it calls.
        if module.starts_with(old_top) || !needed.is_empty() {
            needed.extend(self.reach.module_folders());
        }
        needed.extend(
            self.settings
                .arguments
                .relative_files
                .iter()
                .map(|file| &**file),
        );
        let mut top = old_top;
        for path in needed {
            if path.starts_with(top) || path.starts_with(&self.unit.dir) {
                continue;
            }
            top = common_folder(top, path);
            if !top.starts_with(self.repository) {
                return Err(self.problem(format!(
                    "Terragrunt runs Terraform in a copy that lacks {}; give this unit a source in \
                     which the folder before the two slashes holds that",
                    relative(&self.unit.dir, path)
                )));
            }
        }
        if self.unit.source == Some(Source::Own) {
            // These are guesses, so one that leaves the repository is no error.
            for folder in self.reach.folders_above(self.settings) {
                top = common_folder(top, &folder);
            }
            if !top.starts_with(self.repository) {
                top = self.repository;
            }
        }
        Ok(top.to_owned())
    }

    fn source(&self, top: &Path, module: &Path) -> Result<Attribute, SyntaxError> {
        let source = format!(
            "{}//{}",
            relative(&self.unit.dir, top),
            relative(top, module)
        );
        if self.today.has_source_from_env() {
            return Err(self.problem(format!(
                "Terragrunt's copy would lack some of this unit's modules, and its source comes from \
                 the environment; make it {source}"
            )));
        }
        Ok(Attribute {
            name: "source",
            value: quoted(&source),
            why: "Terragrunt runs Terraform in a copy of the folder before the two slashes.",
        })
    }

    /// The list of patterns with `wanted` in it, unless it needs no change. They start in the folder that is copied.
    fn patterns(
        &self,
        (name, why): (&'static str, &'static str),
        mut wanted: Vec<String>,
        old_top: &Path,
        top: &Path,
    ) -> Result<Option<Attribute>, SyntaxError> {
        if wanted.is_empty() && top == old_top {
            return Ok(None);
        }
        let mut all = Vec::new();
        for terraform in self.unit.section(self.world)?.blocks("terraform") {
            all.extend(terraform.section.texts(name)?);
        }
        let count = all.len();
        wanted.extend(
            all.iter()
                .map(|old| relative(top, &files::join(old_top, old))),
        );
        for pattern in wanted {
            if !all.contains(&pattern) {
                all.push(pattern);
            }
        }
        let list: Vec<String> = all.iter().map(|pattern| quoted(pattern)).collect();
        let value = format!("[{}]", list.join(", "));
        Ok((all.len() > count).then_some(Attribute { name, value, why }))
    }

    /// Gives a local state an absolute path. Returns whether the unit's folder has a state, or may get one.
    fn keep_local_state(&self, additions: &mut Additions) -> Result<bool, SyntaxError> {
        // A backend that cannot be used is reported where the state is read.
        let Ok(backend) = self.unit.backend(self.block) else {
            return Ok(false);
        };
        let Some(paths) = LocalPaths::of(backend.as_ref(), self.settings) else {
            return Ok(false);
        };
        let dir = &self.unit.dir;
        let has_workspaces = dir.join(&paths.workspaces).exists();
        if paths.state.is_absolute() && (paths.workspaces.is_absolute() || !has_workspaces) {
            return Ok(dir.join(LocalPaths::STATE).exists());
        }
        let arguments = &self.settings.arguments;
        if self.settings.remote_state.is_some()
            || arguments.state.is_some()
            || !arguments.backend_config.is_empty()
            || self.today.state_setting_from_env().is_some()
        {
            let what = if paths.state.is_absolute() {
                "the backend's workspace_dir"
            } else {
                "the path of the state"
            };
            return Err(self.problem(format!(
                "Terragrunt 1.0 would write this unit's state into its cache, as {what} is relative; \
                 start that with the function that gives the unit's folder"
            )));
        }
        additions
            .blocks
            .push(local_state(&paths, backend.is_some()));
        Ok(true)
    }
}

fn local_state(paths: &LocalPaths, has_backend_block: bool) -> String {
    let absolute = |path: &Path| {
        let start = if path.is_absolute() {
            ""
        } else {
            "${get_terragrunt_dir()}/"
        };
        quoted(&format!("{start}{}", path.display()))
    };
    let generate = if has_backend_block {
        ""
    } else {
        "generate = {\npath = \"terragrunt_backend.tf\"\nif_exists = \"overwrite_terragrunt\"\n}\n\n"
    };
    format!(
        "# Without this, the state would be written to Terragrunt's cache.\n\
         remote_state {{\nbackend = \"local\"\n\n{generate}config = {{\npath = {}\nworkspace_dir = {}\n}}\n}}\n",
        absolute(&paths.state),
        absolute(&paths.workspaces),
    )
}
