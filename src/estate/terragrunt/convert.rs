//! Gives units the `terragrunt.hcl` that Terragrunt 1.0 needs, and checks that each means the same afterwards.
//!
//! The variables stay in `terraform.tfvars`, which Terragrunt still copies into the working folder. As `inputs` they
//! would lose to the module's own variable files and to the environment, and reach an untyped variable as text.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::arguments::Variables;
use super::difference::difference;
use super::files::{self, World, real};
use super::form::{Form, UNIT_FILE, VARIABLE_FILE, included_name};
use super::old_file::OldFile;
use super::print::{Changes, print};
use super::reach::{Reach, Vendored};
use super::settings::Settings;
use super::unit::Unit;
use super::working_copy::WorkingCopy;
use crate::config::{ModuleGraph, terragrunt_span};
use crate::syntax::{Location, SyntaxError};

/// The new text of each file. `None` removes it.
pub type NewFiles = BTreeMap<PathBuf, Option<String>>;

#[derive(Default)]
pub struct Conversion {
    pub files: NewFiles,
    /// For each new file, the one whose settings it gets.
    pub origins: BTreeMap<PathBuf, PathBuf>,
    /// By folder, the units that stay as they are, and why.
    pub failures: BTreeMap<PathBuf, SyntaxError>,
}

pub struct Converter<'a> {
    /// The repository's root.
    top: &'a Path,
    /// Every unit of the repository, by the file of its settings.
    all: BTreeMap<&'a Path, &'a Unit>,
    /// The real paths of the variable files that some unit names.
    named: BTreeSet<PathBuf>,
    /// The files that a link of some unit or stack leads to.
    linked: BTreeSet<PathBuf>,
    included: BTreeSet<&'a Path>,
    graph: &'a ModuleGraph,
    vendored: &'a [Vendored<'a>],
}

impl<'a> Converter<'a> {
    pub fn new(
        top: &'a Path,
        all: &[&'a Unit],
        graph: &'a ModuleGraph,
        vendored: &'a [Vendored<'a>],
    ) -> Self {
        let mut named = BTreeSet::new();
        for settings in all.iter().flat_map(|unit| &unit.settings) {
            for given in &settings.arguments.variables {
                if let Variables::File(path) = given {
                    named.insert(real(path));
                }
            }
        }
        let of_units = all.iter().flat_map(|unit| &unit.read_files);
        let of_stacks = graph.roots.iter().flat_map(|root| &root.variable_files);
        let links = of_units
            .chain(of_stacks.map(|file| &file.source))
            .filter(|file| file.path.is_symlink());
        let includes = all.iter().flat_map(|unit| &unit.includes);
        Self {
            top,
            all: all
                .iter()
                .map(|unit| (unit.file.as_path(), *unit))
                .collect(),
            named,
            linked: links.map(|link| real(&link.path)).collect(),
            included: includes.map(PathBuf::as_path).collect(),
            graph,
            vendored,
        }
    }

    /// Converts those of `units` that can be read. One that has the current form changes only if it has to.
    pub fn convert(&self, units: &[&Unit]) -> Conversion {
        let (mut conversion, mut converted) = (Conversion::default(), BTreeSet::new());
        for unit in units {
            let Ok(settings) = &unit.settings else {
                continue;
            };
            match self.checked_files(unit, settings) {
                Ok(files) => {
                    for old in old_files(unit) {
                        let new = self.new_path(old);
                        if !new.exists() {
                            conversion.origins.insert(new, real(old));
                        }
                    }
                    conversion.files.extend(files);
                    converted.insert(&unit.dir);
                }
                Err(error) => drop(conversion.failures.insert(unit.dir.clone(), error)),
            }
        }
        let waiting = self
            .all
            .values()
            .filter(|unit| !converted.contains(&unit.dir));
        let needed = waiting.flat_map(|unit| old_files(unit));
        let needed: BTreeSet<PathBuf> = needed.map(|path| real(path)).collect();
        conversion
            .files
            .retain(|path, _| !needed.contains(&real(path)));
        conversion
    }

    fn checked_files(&self, unit: &Unit, settings: &Settings) -> Result<NewFiles, SyntaxError> {
        let (mut new, mut kept) = (NewFiles::new(), None);
        for old in old_files(unit) {
            let file = OldFile::read(old, &unit.world())?;
            let path = self.new_path(old);
            // An earlier run may have written it for other units, and the team may have edited it since.
            if path.exists() {
                kept = Some(path);
            } else {
                new.insert(path, Some(print(&file, &self.changes(old))?));
            }
            new.insert(old.clone(), self.remainder(&file));
        }
        let mut read_back = match unit.form {
            Form::Old => Unit::read(&unit.dir, &world_with(unit, &new)),
            Form::Current => Some(unit.clone()),
        };
        if let Some(current) = &read_back
            && let Some(text) = self.for_working_copy(unit, current, &world_with(unit, &new))?
        {
            new.insert(current.file.clone(), Some(text));
            read_back = Unit::read(&unit.dir, &world_with(unit, &new));
        }
        let outcome = read_back
            .as_ref()
            .map(|new| difference(unit, settings, new));
        match (outcome, kept) {
            (Some(Ok(None)), _) => Ok(new),
            (Some(Ok(Some(what))), None) => Err(SyntaxError::new(
                unit.location(),
                format!(
                    "a later Terragrunt would give this unit {what}; write those settings without relying on what 0.18 alone did"
                ),
            )),
            (Some(Ok(Some(what))), Some(path)) => Err(SyntaxError::new(
                Location::whole(path),
                format!(
                    "this file exists already, and would give {} {what}; rename it, or make it say what the old settings say",
                    files::relative(self.top, &unit.dir)
                ),
            )),
            (Some(Err(error)), Some(_)) => Err(error),
            (Some(Err(error)), None) => Err(SyntaxError::new(
                unit.location(),
                format!(
                    "a later Terragrunt could not run this unit: {}",
                    error.message
                ),
            )),
            (None, _) => Err(SyntaxError::new(
                unit.location(),
                "this cannot be converted",
            )),
        }
    }

    /// The text of the unit's own file with what Terragrunt's copy needs, if it lacks anything.
    fn for_working_copy(
        &self,
        today: &Unit,
        unit: &Unit,
        world: &World,
    ) -> Result<Option<String>, SyntaxError> {
        let root = unit.module().and_then(|dir| self.graph.root(dir));
        let (Some(root), Ok(settings)) = (root, &unit.settings) else {
            return Ok(None);
        };
        let copy = WorkingCopy {
            today,
            unit,
            world,
            settings,
            block: self.graph[root.module].outline.backend.as_ref(),
            reach: Reach::of(self.graph, root, self.vendored),
            repository: self.top,
        };
        let additions = copy.needs()?;
        if additions.is_empty() {
            return Ok(None);
        }
        if self.linked.contains(&real(&unit.file)) || self.included.contains(&*today.file) {
            let message = "Terragrunt 1.0 runs this unit in a copy, for which it needs settings of its own, \
                           but other units use this file too; give it a file that only it uses";
            return Err(SyntaxError::new(today.location(), message));
        }
        additions.add_to(&*world.read(&unit.file)?).map(Some)
    }

    fn unit_of(&self, file: &Path) -> Option<&Unit> {
        self.all.get(file).copied()
    }

    fn new_path(&self, old: &Path) -> PathBuf {
        match self.unit_of(old) {
            Some(_) => old.with_file_name(UNIT_FILE),
            None => old.with_file_name(included_name(&files::name(old))),
        }
    }

    fn changes(&self, old: &Path) -> Changes {
        let mut changes = Changes::default();
        let Some(unit) = self.unit_of(old) else {
            changes.is_only_included = true;
            return changes;
        };
        let names =
            |included: &PathBuf| (files::name(included), files::name(&self.new_path(included)));
        changes.included = unit.includes.first().map(names);
        changes
    }

    /// The old file without the settings. `None` if nothing is left that anything needs.
    fn remainder(&self, file: &OldFile) -> Option<String> {
        let (span, text) = (
            terragrunt_span(&file.source, &file.body)?,
            &file.source.text,
        );
        let (before, after) = (&text[..span.start], text[span.end..].trim_start());
        let rest = match after {
            "" if before.trim().is_empty() => String::new(),
            "" => format!("{}{}", before.trim_end(), file.source.line_end()),
            _ => format!("{before}{after}"),
        };
        (!rest.is_empty() || self.must_exist(&file.source.path)).then_some(rest)
    }

    /// Whether a unit names the file, links to it, or needs it to replace its module's file of that name.
    fn must_exist(&self, path: &Path) -> bool {
        let unit = self.unit_of(path).filter(|unit| unit.has_other_module());
        let module = unit.and_then(Unit::module);
        self.named.contains(&real(path))
            || self.linked.contains(&real(path))
            || module.is_some_and(|module| module.join(VARIABLE_FILE).exists())
    }
}

/// The files of 0.18's form that the unit's settings are in.
fn old_files(unit: &Unit) -> impl Iterator<Item = &PathBuf> {
    let all = unit.includes.iter().chain([&unit.file]);
    all.filter(|_| unit.form == Form::Old)
}

fn world_with(unit: &Unit, new: &NewFiles) -> World {
    let mut world = unit.world();
    for (path, text) in new {
        let bytes = text.clone().map(String::into_bytes);
        world.overlay.insert(path.clone(), bytes);
    }
    world
}
