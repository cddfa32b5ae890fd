//! A unit: a folder in which Terragrunt is run.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::arguments::WorkingFolder;
use super::files::{World, folder_of};
use super::form::{Form, OLDEST_FILE, UNIT_FILE, VARIABLE_FILE, settings_file};
use super::section::Section;
use super::settings::Settings;
use super::source::Source;
use super::trail::Trail;
use super::{current, old};
use crate::config::{files_below, is_config};
use crate::syntax::{Location, SourceFile, SyntaxError};

#[derive(Clone)]
pub struct Unit {
    /// Absolute, with links resolved.
    pub dir: PathBuf,
    /// The file in `dir` that holds its settings.
    pub file: PathBuf,
    pub form: Form,
    pub includes: Vec<PathBuf>,
    /// Every file that its settings were read from, as it was then.
    pub read_files: Vec<Arc<SourceFile>>,
    /// `None` if that is among what cannot be read.
    pub source: Option<Source>,
    pub settings: Result<Settings, SyntaxError>,
}

impl Unit {
    /// `None` if the folder has no settings.
    pub fn read(dir: &Path, world: &World) -> Option<Self> {
        let (file, form) = settings_file(dir, world)?;
        let trail = Trail::default();
        let section = match form {
            Form::Old => old::read(&file, world, &trail),
            Form::Current => current::read(&file, world, &trail),
        };
        let with_source = section.and_then(|section| Ok((Source::read(&section, dir)?, section)));
        let (source, settings) = match with_source {
            Ok((source, section)) => {
                let settings = settings_of(&section, &source, dir, world);
                (Some(source), settings)
            }
            Err(error) => (None, Err(error)),
        };
        Some(Self {
            dir: dir.to_owned(),
            file,
            form,
            includes: trail.includes.into_inner(),
            read_files: trail.files.into_inner().into_values().collect(),
            source,
            settings,
        })
    }

    /// The units in and below `top`, by folder. A file that only serves to be included makes no unit.
    pub fn find(top: &Path, world: &World) -> Vec<Self> {
        let on_disk = files_below(top, None)
            .into_iter()
            .map(|entry| entry.into_path());
        let overlaid = world.overlay.keys().filter(|path| path.starts_with(top));
        let mut folders = BTreeSet::new();
        for path in on_disk.chain(overlaid.cloned()) {
            if [OLDEST_FILE, VARIABLE_FILE, UNIT_FILE]
                .iter()
                .any(|name| path.ends_with(name))
            {
                folders.insert(folder_of(&path).to_owned());
            }
        }
        let read = |dir: &PathBuf| Self::read(dir, world);
        let mut units: Vec<Self> = folders.par_iter().filter_map(read).collect();
        let included: BTreeSet<PathBuf> = units.iter().flat_map(|u| u.includes.clone()).collect();
        let parents: BTreeSet<PathBuf> = (units.iter())
            .flat_map(|unit| unit.dir.ancestors().skip(1).map(Path::to_owned))
            .collect();
        units.retain(|unit| {
            // Converted units leave the file that they included behind, for as long as others need it.
            let is_shared = included.contains(&unit.file)
                || unit.includes.is_empty()
                    && parents.contains(&unit.dir)
                    && unit
                        .module()
                        .is_none_or(|module| !has_configuration(module));
            has_configuration(&unit.dir)
                || !is_shared && (unit.source != Some(Source::Own) || unit.has_generated_code())
        });
        units
    }

    /// Its root module, if that is known and on this machine.
    pub fn module(&self) -> Option<&Path> {
        self.source.as_ref()?.module(&self.dir)
    }

    pub fn location(&self) -> Location {
        Location::whole(&self.file)
    }

    fn has_generated_code(&self) -> bool {
        let has_code = |settings: &Settings| !settings.generated.is_empty();
        !self.includes.is_empty() && self.settings.as_ref().is_ok_and(has_code)
    }
}

fn settings_of(
    section: &Section,
    source: &Source,
    dir: &Path,
    world: &World,
) -> Result<Settings, SyntaxError> {
    let (module, top) = match source {
        Source::Own => (dir, None),
        Source::Local { top, module } => (&**module, Some(&**top)),
        Source::Remote { .. } => (dir, Some(dir)),
    };
    let folder = WorkingFolder {
        world,
        unit: dir,
        module,
        top,
    };
    Ok(Settings::read(section, &folder)?)
}

pub fn has_configuration(dir: &Path) -> bool {
    let mut entries = std::fs::read_dir(dir).into_iter().flatten().flatten();
    entries.any(|entry| is_config(&entry.file_name().to_string_lossy()))
}

/// By what was read.
impl PartialEq for Unit {
    fn eq(&self, other: &Self) -> bool {
        let texts = |unit: &Self| {
            let files = unit.read_files.iter();
            Vec::from_iter(files.map(|file| (file.path.clone(), file.text.clone())))
        };
        self.file == other.file
            && self.source == other.source
            && self.settings == other.settings
            && texts(self) == texts(other)
    }
}

impl Eq for Unit {}

/// Without the settings, which may be secret.
impl fmt::Debug for Unit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Unit({:?})", self.dir)
    }
}
