//! What `extra_arguments` add to Terraform's `init` and `plan`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::files::{self, World};
use super::section::{Block, Problem};
use super::value;
use crate::config::read_settings;
use crate::syntax::Location;

pub const WORKSPACE_VARIABLE: &str = "TF_WORKSPACE";

/// Options that change neither what a plan shows nor which state it reads, with whether each takes a value.
const HARMLESS: [(&str, bool); 20] = [
    ("auto-approve", false),
    ("backup", true),
    ("compact-warnings", false),
    ("detailed-exitcode", false),
    ("force", false),
    ("force-copy", false),
    ("get", false),
    ("get-plugins", false),
    ("input", false),
    ("lock", false),
    ("lock-timeout", true),
    ("module-depth", true),
    ("no-color", false),
    ("out", true),
    ("parallelism", true),
    ("plugin-dir", true),
    ("reconfigure", false),
    ("refresh", false),
    ("upgrade", false),
    ("verify-plugins", false),
];

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Arguments {
    /// In the order of the command line, on which later ones win.
    pub variables: Vec<Variables>,
    /// Each is `NAME=VALUE` or the absolute path of a file.
    pub backend_config: Vec<String>,
    /// The environment variables of a plan.
    pub env: BTreeMap<String, String>,
    /// As it is written.
    pub state: Option<PathBuf>,
    /// The files that are named by a path from the working folder.
    pub relative_files: Vec<PathBuf>,
    /// The name of each option that changes no plan, and where it stands.
    pub other_options: Vec<(String, Location)>,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Variables {
    /// An absolute path.
    File(PathBuf),
    One(String, String),
}

/// The folder in which Terraform runs: the module's copy, with the unit's files over it.
pub struct WorkingFolder<'a> {
    pub world: &'a World,
    pub unit: &'a Path,
    pub module: &'a Path,
    /// The folder that is copied. `None` where Terraform runs in the unit's folder itself.
    pub top: Option<&'a Path>,
}

/// What `plan` and `apply` are each given.
struct ByCommand<T> {
    plan: Vec<T>,
    apply: Vec<T>,
    /// A block that gives something to only one of them.
    one_sided: Option<Location>,
}

impl<T> Default for ByCommand<T> {
    fn default() -> Self {
        Self {
            plan: Vec::new(),
            apply: Vec::new(),
            one_sided: None,
        }
    }
}

impl<T: Clone + PartialEq> ByCommand<T> {
    fn add(&mut self, given: Vec<T>, commands: &[String], block: &Location) {
        let has = |wanted: &str| commands.iter().any(|command| command == wanted);
        if has("plan") != has("apply") && !given.is_empty() {
            self.one_sided = Some(block.clone());
        }
        if has("plan") {
            self.plan.extend(given.iter().cloned());
        }
        if has("apply") {
            self.apply.extend(given);
        }
    }

    /// A team that applies saved plans gives values only to `plan`. One that never plans gives them to `apply`.
    fn of_a_plan(self) -> Result<Vec<T>, Problem> {
        if self.plan.is_empty() {
            return Ok(self.apply);
        }
        if let Some(location) = &self.one_sided
            && !self.apply.iter().all(|given| self.plan.contains(given))
        {
            let message = "apply gets variables that plan does not, so no plan shows what it \
                           would do; list both commands";
            return Err(Problem::at(location, message));
        }
        Ok(self.plan)
    }
}

impl WorkingFolder<'_> {
    /// The original of the file that Terraform finds at `path`.
    fn file(&self, path: &str, location: &Location) -> Result<PathBuf, Problem> {
        let of_unit = files::join(self.unit, path);
        let is_laid_over = of_unit.starts_with(self.unit) && self.world.exists(&of_unit);
        let file = if is_laid_over {
            of_unit
        } else {
            files::join(self.module, path)
        };
        if !self.world.exists(&file) {
            let message = format!("the file {} does not exist", file.display());
            return Err(Problem::at(location, message));
        }
        if let Some(top) = self.top
            && Path::new(path).is_relative()
        {
            let inside = file.strip_prefix(self.unit).or(file.strip_prefix(top));
            let is_hidden = |path: &Path| {
                path.iter()
                    .any(|step| step.to_string_lossy().starts_with('.'))
            };
            if inside.map_or(true, is_hidden) {
                let message = format!(
                    "Terragrunt runs Terraform in a copy that lacks {path}; name the file by its \
                     absolute path, with the function that gives the unit's folder"
                );
                return Err(Problem::at(location, message));
            }
        }
        Ok(file)
    }
}

impl Arguments {
    pub fn read<'a>(
        blocks: impl Iterator<Item = &'a Block>,
        folder: &WorkingFolder,
    ) -> Result<Self, Problem> {
        let mut all = Self::default();
        let (mut variables, mut values_in_env) = (ByCommand::default(), ByCommand::default());
        for block in blocks {
            let commands = block.section.texts("commands")?;
            let has = |wanted: &str| commands.iter().any(|command| command == wanted);
            if !["init", "plan", "apply"].into_iter().any(has) {
                continue;
            }
            let mut one = Self::of_block(block, folder)?;
            let is_value =
                |name: &String| name.starts_with("TF_VAR_") || name == WORKSPACE_VARIABLE;
            let values = one.env.extract_if(.., |name, _| is_value(name)).collect();
            values_in_env.add(values, &commands, &block.location);
            variables.add(one.variables, &commands, &block.location);
            if has("init") {
                all.backend_config.extend(one.backend_config);
            }
            if has("plan") {
                all.env.extend(one.env);
            }
            all.relative_files.extend(one.relative_files);
            all.other_options.extend(one.other_options);
            all.state = one.state.or(all.state);
        }
        all.variables = variables.of_a_plan()?;
        all.env.extend(values_in_env.of_a_plan()?);
        Ok(all)
    }

    /// What `-backend-config` sets. A file that cannot be read is reported where the state is read.
    pub fn backend_settings(&self) -> Map<String, Value> {
        let mut settings = Map::new();
        for item in &self.backend_config {
            match item.split_once('=') {
                Some((name, value)) => settings.extend([(name.to_owned(), value.into())]),
                None => settings.extend(read_settings(item.as_ref()).unwrap_or_default()),
            }
        }
        settings
    }

    fn of_block(block: &Block, folder: &WorkingFolder) -> Result<Self, Problem> {
        let (section, mut read) = (&block.section, Self::default());
        let place = |name| section.get(name).map_or(&block.location, |s| &s.location);
        let mut words = section.texts("arguments")?.into_iter();
        while let Some(word) = words.next() {
            read.add_option(&word, &mut words, folder, place("arguments"))?;
        }
        for name in ["required_var_files", "optional_var_files"] {
            let paths = section.texts(name)?;
            for (position, path) in paths.iter().enumerate() {
                let is_absent = name == "optional_var_files"
                    && (path.is_empty() || !folder.world.exists(&files::join(folder.unit, path)));
                if !is_absent && !paths[position + 1..].contains(path) {
                    let file = read.file(path, folder, place(name))?;
                    read.variables.push(Variables::File(file));
                }
            }
        }
        for (name, value) in section.map("env_vars")? {
            let invalid = |why| Problem::at(place("env_vars"), format!("{name}: {why}"));
            if name.starts_with("TF_CLI_ARGS") {
                return Err(invalid(
                    "tfuplift does not read this; move its options to `arguments`".into(),
                ));
            }
            let value = value::text(&value).map_err(invalid)?;
            read.env.insert(name, value);
        }
        Ok(read)
    }

    fn file(
        &mut self,
        path: &str,
        folder: &WorkingFolder,
        location: &Location,
    ) -> Result<PathBuf, Problem> {
        let file = folder.file(path, location)?;
        if Path::new(path).is_relative() {
            self.relative_files.push(file.clone());
        }
        Ok(file)
    }

    fn add_option(
        &mut self,
        word: &str,
        rest: &mut impl Iterator<Item = String>,
        folder: &WorkingFolder,
        location: &Location,
    ) -> Result<(), Problem> {
        let invalid = |message: String| Problem::at(location, message);
        let Some(option) = word.strip_prefix("--").or(word.strip_prefix('-')) else {
            return Err(invalid(
                "one of these arguments is not an option".to_owned(),
            ));
        };
        let (name, attached) = match option.split_once('=') {
            Some((name, value)) => (name, Some(value.to_owned())),
            None => (option, None),
        };
        let value = || {
            let value = attached.or_else(|| rest.next());
            value.ok_or_else(|| invalid(format!("-{name} has no value")))
        };
        match name {
            "var" => match value()?.split_once('=') {
                Some((name, value)) => {
                    let one = Variables::One(name.trim().to_owned(), value.to_owned());
                    self.variables.push(one);
                }
                None => return Err(invalid("-var takes NAME=VALUE".to_owned())),
            },
            "var-file" => {
                let file = self.file(&value()?, folder, location)?;
                self.variables.push(Variables::File(file));
            }
            "backend-config" => {
                let mut item = value()?;
                if !item.contains('=') {
                    item = files::text(&self.file(&item, folder, location)?);
                }
                self.backend_config.push(item);
            }
            "state" => self.state = Some(value()?.into()),
            _ => match HARMLESS.iter().find(|(known, _)| *known == name) {
                Some((_, takes_a_value)) => {
                    if *takes_a_value {
                        value()?;
                    }
                    self.other_options.push((name.to_owned(), location.clone()));
                }
                None => {
                    let name = name.split_whitespace().next().unwrap_or_default();
                    return Err(invalid(format!(
                        "tfuplift cannot rehearse with -{name} as it is written here; remove it for the migration"
                    )));
                }
            },
        }
        Ok(())
    }
}
