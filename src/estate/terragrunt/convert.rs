//! Converts units from 0.18's form to `terragrunt.hcl`, and checks that each means the same afterwards.
//!
//! The variables stay in `terraform.tfvars`, which Terragrunt still copies into the working folder. As `inputs` they
//! would lose to the module's own variable files and to the environment, and reach an untyped variable as text.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::arguments::Variables;
use super::files;
use super::form::{Form, UNIT_FILE, VARIABLE_FILE, included_name};
use super::in_place;
use super::old_file::OldFile;
use super::print::{Changes, print};
use super::settings::Settings;
use super::source::Source;
use super::unit::Unit;
use crate::config::{ModuleGraph, terragrunt_span};
use crate::syntax::{Location, SyntaxError};

/// The new text of each file. `None` removes it.
pub type NewFiles = BTreeMap<PathBuf, Option<String>>;

#[derive(Default)]
pub struct Conversion {
    pub files: NewFiles,
    /// By folder, the units that stay as they are, and why.
    pub failures: BTreeMap<PathBuf, SyntaxError>,
}

pub struct Converter<'a> {
    /// The repository's root.
    top: &'a Path,
    /// Every unit of the repository, by the file of its settings.
    all: BTreeMap<&'a Path, &'a Unit>,
    /// The variable files that some unit names.
    named: BTreeSet<&'a Path>,
    graph: &'a ModuleGraph,
}

impl<'a> Converter<'a> {
    pub fn new(top: &'a Path, all: &[&'a Unit], graph: &'a ModuleGraph) -> Self {
        let mut named = BTreeSet::new();
        for settings in all.iter().flat_map(|unit| &unit.settings) {
            for given in &settings.arguments.variables {
                if let Variables::File(path) = given {
                    named.insert(path.as_path());
                }
            }
        }
        let all = all
            .iter()
            .map(|unit| (unit.file.as_path(), *unit))
            .collect();
        Self {
            top,
            all,
            named,
            graph,
        }
    }

    /// Converts those of `units` that are in the old form and can be read.
    pub fn convert(&self, units: &[&Unit]) -> Conversion {
        let (mut conversion, mut converted) = (Conversion::default(), BTreeSet::new());
        for unit in units.iter().filter(|unit| unit.form == Form::Old) {
            let Ok(settings) = &unit.settings else {
                continue;
            };
            match self.checked_files(unit, settings) {
                Ok(files) => {
                    conversion.files.extend(files);
                    converted.insert(&unit.dir);
                }
                Err(error) => drop(conversion.failures.insert(unit.dir.clone(), error)),
            }
        }
        for unit in self.all.values().filter(|unit| unit.form == Form::Old) {
            if !converted.contains(&unit.dir) {
                for still_needed in unit.includes.iter().chain([&unit.file]) {
                    conversion.files.remove(still_needed);
                }
            }
        }
        conversion
    }

    fn checked_files(&self, unit: &Unit, settings: &Settings) -> Result<NewFiles, SyntaxError> {
        let (mut new, mut kept, mut world) = (NewFiles::new(), None, unit.world());
        for old in unit.includes.iter().chain([&unit.file]) {
            let file = OldFile::read(old, &world)?;
            let path = self.new_path(old);
            // An earlier run may have written it for other units, and the team may have edited it since.
            if world.exists(&path) {
                kept = Some(path);
            } else {
                new.insert(path, Some(print(&file, &self.changes(old))?));
            }
            new.insert(old.clone(), self.remainder(&file));
        }
        for (path, text) in &new {
            let bytes = text.clone().map(String::into_bytes);
            world.overlay.insert(path.clone(), bytes);
        }
        let read_back = Unit::read(&unit.dir, &world);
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
        if unit.source == Some(Source::Own)
            && let (Ok(settings), Some(root)) = (&unit.settings, self.graph.root(&unit.dir))
        {
            in_place::add_needs(&mut changes, settings, self.graph, root, self.top);
        }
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

    /// Whether a unit names the file, or needs it to replace its module's file of that name.
    fn must_exist(&self, path: &Path) -> bool {
        let unit = self.unit_of(path).filter(|unit| unit.has_other_module());
        let module = unit.and_then(Unit::module);
        self.named.contains(path)
            || module.is_some_and(|module| module.join(VARIABLE_FILE).exists())
    }
}

/// What the converted unit has that the old one had not, if anything.
fn difference(
    old: &Unit,
    before: &Settings,
    new: &Unit,
) -> Result<Option<&'static str>, SyntaxError> {
    let after = new.settings.as_ref().map_err(SyntaxError::clone)?;
    let address = |unit: &Unit| match &unit.source {
        Some(Source::Remote(pin)) => Some(pin.address.clone()),
        _ => unit
            .pin
            .as_ref()
            .map(|pin| pin.address.clone())
            .or(unit.module().map(files::text)),
    };
    let backend = |settings: &Settings| {
        let state = settings.remote_state.as_ref()?;
        Some((state.backend.clone(), state.config_seen_from(&old.dir)))
    };
    // A unit that ran in its own folder may have been given the backend that it had by default.
    let is_made_explicit = old.source == Some(Source::Own)
        && before.remote_state.is_none()
        && backend(after).is_some_and(|(kind, _)| kind == "local");
    let (given, now_given) = (&before.arguments, &after.arguments);
    let differences = [
        ("another module", address(old) != address(new)),
        (
            "another backend",
            backend(before) != backend(after) && !is_made_explicit
                || given.backend_config != now_given.backend_config,
        ),
        (
            "a state in its cache, as -state has a relative path",
            given.state != now_given.state
                || given.state.as_ref().is_some_and(|path| path.is_relative()),
        ),
        ("other variables", given.variables != now_given.variables),
        ("another environment", given.env != now_given.env),
        (
            "other dependencies",
            before.dependencies != after.dependencies,
        ),
        (
            "other hooks or another role",
            before.unrehearsed.len() != after.unrehearsed.len(),
        ),
        (
            "another value of skip",
            before.is_skipped != after.is_skipped,
        ),
    ];
    let found = differences.into_iter().find(|(_, differs)| *differs);
    Ok(found.map(|(what, _)| what))
}
