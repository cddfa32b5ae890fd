//! A unit: a folder in which Terragrunt is run.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::arguments::WorkingFolder;
use super::files::{self, World, folder_of, real};
use super::form::{Form, UNIT_FILE, included_name, may_be_settings, settings_file};
use super::old_file::OldFile;
use super::section::Section;
use super::settings::Settings;
use super::source::{Pin, Source};
use super::trail::Trail;
use super::{current, old};
use crate::config::{GitSource, files_below, has_configuration, read_source};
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
    /// What `source` says, if a checkout stands in for it.
    pub pin: Option<Pin>,
    pub settings: Result<Settings, SyntaxError>,
    world: World,
}

impl Unit {
    /// `None` if the folder has no settings.
    pub fn read(dir: &Path, world: &World) -> Option<Self> {
        let (file, form) = settings_file(dir, world)?;
        let trail = Trail::default();
        let section = section_of(&file, form, world, &trail);
        let mut pin = None;
        let with_source = section.and_then(|section| {
            match (Source::read(&section, dir)?, world.checkouts.get(dir)) {
                (Source::Remote(remote), Some(top)) => {
                    Ok((pin.insert(remote).in_checkout(top)?, section))
                }
                (source, _) => Ok((source, section)),
            }
        });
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
            pin,
            world: World {
                env: world.env.clone(),
                checkouts: world.checkouts.clone(),
                ..World::default()
            },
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
            if may_be_settings(&path) {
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

    pub fn has_other_module(&self) -> bool {
        self.module() != Some(&self.dir)
    }

    /// The settings, if they can be read and the module is on this machine.
    pub fn usable_settings(&self) -> Result<&Settings, SyntaxError> {
        if let Some(Source::Remote(pin)) = &self.source {
            let way = match GitSource::of_call(&pin.address) {
                Some(git) => format!(
                    "clone its repository, and add --checkout {}=DIR",
                    git.repository
                ),
                None => "copy it into the repository, and point `source` at the copy".to_owned(),
            };
            let message =
                format!("this unit's module is downloaded, so tfuplift cannot rewrite it; {way}");
            return Err(SyntaxError::new(pin.location.clone(), message));
        }
        self.settings.as_ref().map_err(SyntaxError::clone)
    }

    /// The files on disk, and the environment that it was read in.
    pub fn world(&self) -> World {
        self.world.clone()
    }

    /// Where it has a setting outside all blocks, and its value if that is text.
    pub fn setting(&self, name: &str) -> Option<(Location, Option<String>)> {
        if !self.read_files.iter().any(|file| file.text.contains(name)) {
            return None;
        }
        let setting = self.section(&self.world).ok()?.settings.remove(name)?;
        let text = setting.text().ok();
        Some((setting.location, text))
    }

    /// The tree of its settings, read anew.
    pub(super) fn section(&self, world: &World) -> Result<Section, SyntaxError> {
        section_of(&self.file, self.form, world, &Trail::default())
    }

    /// The real paths of the files that hold its settings, now or once it is converted.
    pub fn settings_paths(&self) -> Vec<PathBuf> {
        let mut paths: Vec<PathBuf> = self
            .read_files
            .iter()
            .map(|file| real(&file.path))
            .collect();
        for included in self.includes.iter().filter(|_| self.form == Form::Old) {
            let new_names = [included_name(&files::name(included)), UNIT_FILE.to_owned()];
            paths.extend(new_names.map(|name| included.with_file_name(name)));
        }
        paths
    }

    /// The file that has the settings of its file `path` once the unit is converted.
    pub fn converted_path(&self, path: &Path) -> PathBuf {
        match self.form {
            Form::Current => real(path),
            Form::Old if path == self.file => self.dir.join(UNIT_FILE),
            Form::Old => path.with_file_name(included_name(&files::name(path))),
        }
    }

    /// A file of its settings that is no longer as it was read, or else its own.
    pub fn changed_file(&self) -> PathBuf {
        let has_changed = |file: &&Arc<SourceFile>| {
            !read_source(&file.path).is_ok_and(|now| now.text == file.text)
        };
        let changed = self.read_files.iter().find(has_changed);
        changed.map_or(&self.file, |file| &file.path).clone()
    }

    /// Where its settings start.
    pub fn location(&self) -> Location {
        let own = self.read_files.iter().find(|file| file.path == self.file);
        let start = own.filter(|_| self.form == Form::Old).and_then(|source| {
            let key = OldFile::parse(source.clone()).ok()?.entry()?.key.span;
            Some(source.locate(key))
        });
        start.unwrap_or_else(|| Location::whole(&self.file))
    }

    fn has_generated_code(&self) -> bool {
        let has_code = |settings: &Settings| !settings.generated.is_empty();
        !self.includes.is_empty() && self.settings.as_ref().is_ok_and(has_code)
    }
}

fn section_of(
    file: &Path,
    form: Form,
    world: &World,
    trail: &Trail,
) -> Result<Section, SyntaxError> {
    match form {
        Form::Old => old::read(file, world, trail),
        Form::Current => current::read(file, world, trail),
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
        Source::Remote(_) => (dir, Some(dir)),
    };
    let folder = WorkingFolder {
        world,
        unit: dir,
        module,
        top,
    };
    Ok(Settings::read(section, &folder)?)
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
