//! Terragrunt's units as entries of an estate.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::entry::EstateEntry;
use super::terragrunt::{Unit, Variables, WORKSPACE_VARIABLE, World, common_folder, relative};
use crate::config::{has_configuration, is_checkout};

/// The root of the estate that the units in or below `dir` form. `None` if there are none, or if `dir` is a plain stack.
pub fn root_around(dir: &Path, world: &World) -> Option<PathBuf> {
    let units = if has_configuration(dir) {
        Vec::from_iter(Unit::read(dir, world))
    } else {
        Unit::find(dir, world)
    };
    if units.is_empty() {
        return None;
    }
    if let Some(checkout) = dir.ancestors().find(|folder| is_checkout(folder)) {
        return Some(checkout.to_owned());
    }
    let mut root = dir;
    for unit in &units {
        for used in unit
            .includes
            .iter()
            .map(PathBuf::as_path)
            .chain(unit.module())
        {
            root = common_folder(root, used);
        }
    }
    Some(root.to_owned())
}

/// Adds an entry for each unit below `root`. Those of `listed` that name a unit's folder stand for that unit instead.
pub fn with_units(mut listed: Vec<EstateEntry>, root: &Path, world: &World) -> Vec<EstateEntry> {
    let mut entries = Vec::new();
    for unit in Unit::find(root, world) {
        let own: Vec<EstateEntry> = listed
            .extract_if(.., |entry| entry.stack == unit.dir)
            .collect();
        for entry in &own {
            let mut world = world.clone();
            Arc::make_mut(&mut world.env).extend(entry.env.clone());
            let unit = Unit::read(&unit.dir, &world).unwrap_or(unit.clone());
            entries.push(entry_of(unit, entry.clone()));
        }
        if own.is_empty() {
            let label = relative(root, &unit.dir);
            entries.push(entry_of(
                unit,
                EstateEntry {
                    label,
                    ..EstateEntry::default()
                },
            ));
        }
    }
    listed.extend(entries);
    listed
}

/// What `entry` has already comes last, as on Terragrunt's command line.
fn entry_of(unit: Unit, mut entry: EstateEntry) -> EstateEntry {
    entry.stack = unit.module().unwrap_or(&unit.dir).to_owned();
    entry.backend_config.splice(..0, unit.backend_config());
    if let Ok(settings) = &unit.settings {
        let arguments = &settings.arguments;
        let (var_files, vars) = by_kind(&arguments.variables);
        entry.var_files.splice(..0, var_files);
        entry.vars.splice(..0, vars);
        entry.env.extend(arguments.env.clone());
        entry.workspace = entry
            .workspace
            .or(arguments.env.get(WORKSPACE_VARIABLE).cloned());
        entry.state = entry
            .state
            .or(arguments.state.as_ref().map(|file| unit.dir.join(file)));
    }
    entry.unit = Some(unit.into());
    entry
}

/// An entry has its files and its single values apart.
fn by_kind(variables: &[Variables]) -> (Vec<PathBuf>, Vec<(String, String)>) {
    let (mut files, mut values) = (Vec::new(), Vec::new());
    for given in variables {
        match given {
            Variables::File(path) => files.push(path.clone()),
            Variables::One(name, value) => values.push((name.clone(), value.clone())),
        }
    }
    (files, values)
}

impl EstateEntry {
    /// The variable files that it has besides those of its unit.
    pub fn listed_var_files(&self) -> &[PathBuf] {
        let (of_unit, _) = by_kind(self.unit_variables());
        self.var_files
            .strip_prefix(&*of_unit)
            .unwrap_or(&self.var_files)
    }

    /// The values that it has besides those of its unit.
    pub fn listed_vars(&self) -> &[(String, String)] {
        let (_, of_unit) = by_kind(self.unit_variables());
        self.vars.strip_prefix(&*of_unit).unwrap_or(&self.vars)
    }

    fn unit_variables(&self) -> &[Variables] {
        let settings = self
            .unit
            .as_ref()
            .and_then(|unit| unit.settings.as_ref().ok());
        settings.map_or(&[], |settings| &settings.arguments.variables)
    }
}
