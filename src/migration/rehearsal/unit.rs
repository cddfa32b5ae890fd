//! What Terragrunt would do before one plan of a unit, as the files of that plan have it.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use super::revision::OldFiles;
use super::scope::DeploymentScope;
use crate::estate::terragrunt::{Settings, Unit, Variables, World, files_of};
use crate::migration::Error;
use crate::syntax::SyntaxError;

pub struct UnitRun {
    dir: PathBuf,
    module: PathBuf,
    world: World,
    settings: Settings,
    /// Terraform's `-var-file`s and `-var`s, in their order.
    pub variables: Vec<Variables>,
}

impl UnitRun {
    /// `None` if the deployment is no unit. Without `old` files, it is for the proposed ones.
    pub fn of(scope: &DeploymentScope, old: Option<&OldFiles>) -> Result<Option<Self>, Error> {
        let entry = scope.deployment.entry();
        let Some(today) = &entry.unit else {
            return Ok(None);
        };
        let mut world = today.world();
        world.outputs = Some(scope.analysis.unit_outputs.clone());
        world.overlay = old.cloned().unwrap_or_else(|| {
            let changes = scope.analysis.changes_of(scope.stack);
            changes
                .map(|file| {
                    (
                        file.path.clone(),
                        file.after.clone().map(String::into_bytes),
                    )
                })
                .collect()
        });
        let problem = |message| SyntaxError::new(today.location(), message);
        let unit = Unit::read(&today.dir, &world);
        let unit = unit.ok_or_else(|| problem("the unit has no settings in the planned files"))?;
        let settings = unit.usable_settings()?.clone();
        if unit.module() != today.module() {
            return Err(problem("the unit has another module in the planned files").into());
        }
        for (name, value) in &settings.inputs {
            scope.context.secrets.learn_setting(name, value);
        }
        // An entry has the unit's variables first, and then those of the estate's file.
        let own = &today.usable_settings()?.arguments.variables;
        let own_files = own
            .iter()
            .filter(|given| matches!(given, Variables::File(_)))
            .count();
        let mut variables = settings.arguments.variables.clone();
        let listed = entry.var_files.iter().skip(own_files).cloned();
        let options = scope.analysis.options.var_files.iter();
        let options = options.filter(|file| {
            file.only
                .workspace
                .iter()
                .all(|only| *only == scope.deployment.id.workspace)
        });
        variables.extend(
            listed
                .chain(options.map(|file| entry.stack.join(&file.path)))
                .map(Variables::File),
        );
        let listed = entry.vars.iter().skip(own.len() - own_files).cloned();
        variables.extend(listed.map(|(name, value)| Variables::One(name, value)));
        Ok(Some(Self {
            dir: unit.dir,
            module: entry.stack.clone(),
            world,
            settings,
            variables,
        }))
    }

    pub fn env(&self) -> Vec<(String, String)> {
        let inputs = self.settings.inputs.iter();
        let inputs = inputs.map(|(name, value)| (format!("TF_VAR_{name}"), value.clone()));
        inputs.chain(self.settings.arguments.env.clone()).collect()
    }

    /// The files on disk that [`Self::files`] has copies of.
    pub fn originals(&self) -> Vec<PathBuf> {
        if self.dir == self.module {
            return Vec::new();
        }
        files_of(&self.dir, &self.world).into_iter().collect()
    }

    /// What the working folder has besides the module's files or in their place, and the variable files.
    pub fn files(&self) -> Result<BTreeMap<PathBuf, Vec<u8>>, Error> {
        let mut files = BTreeMap::new();
        for given in &self.variables {
            if let Variables::File(path) = given {
                files.insert(path.clone(), self.bytes(path)?);
            }
        }
        for path in self.originals() {
            if let Ok(inside) = path.strip_prefix(&self.dir) {
                files.insert(self.module.join(inside), self.bytes(&path)?);
            }
        }
        for generated in &self.settings.generated {
            let path = self.module.join(&generated.path);
            if generated.overwrites || !files.contains_key(&path) && !self.world.exists(&path) {
                files.insert(path, generated.contents.clone().into_bytes());
            }
        }
        Ok(files)
    }

    fn bytes(&self, path: &Path) -> Result<Vec<u8>, Error> {
        match self.world.overlaid(path) {
            Some(Some(bytes)) => Ok(bytes.clone()),
            _ => Ok(fs_err::read(path)?),
        }
    }
}

/// Adds what the plans of a unit depend on besides its stack's files.
pub fn hash(scope: &DeploymentScope, digest: &mut impl Hasher) {
    let Some(unit) = &scope.deployment.entry().unit else {
        return;
    };
    for file in &unit.read_files {
        file.text.hash(digest);
    }
    for dir in unit
        .settings
        .iter()
        .flat_map(|settings| &settings.dependencies)
    {
        scope.analysis.unit_outputs.get(dir).hash(digest);
    }
}
