//! What Terragrunt would do before one plan of a unit, as the files of that plan have it.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use super::revision::{OldFiles, Revision};
use super::scope::DeploymentScope;
use crate::estate::terragrunt::{Pin, Settings, Unit, Variables, World, files_of};
use crate::migration::Error;
use crate::migration::analysis::tag_of;
use crate::propose::Subject;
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
        if old.is_none() {
            refuse_failed(scope, today)?;
        }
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
        if old.is_none()
            && let Some(pin) = &unit.pin
        {
            refuse_old_ref(scope, pin)?;
        }
        for (name, value) in &settings.inputs {
            scope.context.secrets.learn_setting(name, value);
        }
        // The unit's variables come first, and then those of the estate's file.
        let mut variables = settings.arguments.variables.clone();
        let listed = entry.listed_var_files().iter().cloned();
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
        let listed = entry.listed_vars().iter().cloned();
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

/// Terragrunt would not run such a unit as it is planned here, so no `--allow` may pass it.
fn refuse_failed(scope: &DeploymentScope, unit: &Unit) -> Result<(), SyntaxError> {
    for finding in &scope.analysis.proposal.findings {
        if matches!(&finding.subject, Some(Subject::FailedUnit(dir)) if *dir == unit.dir) {
            return Err(SyntaxError::new(finding.location.clone(), &finding.message));
        }
    }
    Ok(())
}

/// With any other ref than that of the rehearsed files, a plan could destroy what the state has moved.
fn refuse_old_ref(scope: &DeploymentScope, pin: &Pin) -> Result<(), SyntaxError> {
    let analysis = scope.analysis;
    let Some((checkout, source)) = analysis.graph.checkouts.of_source(&pin.address) else {
        return Ok(());
    };
    let tag = tag_of(
        checkout,
        &analysis.proposal,
        &analysis.graph,
        analysis.target,
    );
    if source.reference() == tag.name || !tag.replaces(checkout, source.reference()) {
        return Ok(());
    }
    let message = format!(
        "this source needs ref={}, which tfuplift can write only into a source with a plain ref that \
         serves no unit which is left out; write the ref there, or give the unit a source of its own",
        tag.name
    );
    let today = scope
        .deployment
        .entry()
        .unit
        .as_ref()
        .and_then(|unit| unit.pin.as_ref());
    Err(SyntaxError::new(
        today.unwrap_or(pin).location.clone(),
        message,
    ))
}

/// For a unit whose module is in a checkout, gives each candidate for the baseline that module as the unit pins it.
pub fn with_pinned_module(
    scope: &DeploymentScope,
    mut candidates: Vec<OldFiles>,
) -> Result<Vec<OldFiles>, Error> {
    let Some(today) = scope
        .deployment
        .entry()
        .unit
        .as_ref()
        .filter(|unit| unit.pin.is_some())
    else {
        return Ok(candidates);
    };
    // The checkout may have been rewritten for other units, while this one is as it was applied.
    if scope.revision.is_none() && !candidates.iter().any(OldFiles::is_empty) {
        candidates.insert(0, OldFiles::new());
    }
    let mut complete = Vec::new();
    for mut overlay in candidates {
        let mut world = today.world();
        world.overlay = overlay.clone();
        let Some(pin) = Unit::read(&today.dir, &world).and_then(|unit| unit.pin) else {
            continue;
        };
        let Some((checkout, source)) = scope.analysis.graph.checkouts.of_source(&pin.address)
        else {
            continue;
        };
        let name = source.reference();
        let commit = checkout.history.commit_of(name).unwrap_or(name);
        let pinned = match Revision::at(&checkout.dir, commit, scope.context) {
            // It is yet to be tagged, or the checkout has not fetched it.
            Err(Error::NoBaseline(_)) => continue,
            pinned => pinned?,
        };
        let is_of_module = |path: &Path| {
            path.starts_with(&checkout.dir)
                && scope
                    .analysis
                    .graph
                    .modules_of(scope.root)
                    .any(|module| path.starts_with(&module.dir))
        };
        overlay.retain(|path, _| !is_of_module(path));
        overlay.extend(pinned.old_files(is_of_module, scope.context)?);
        complete.push(overlay);
    }
    Ok(complete)
}

/// Adds what the plans of a unit depend on besides its files.
pub fn hash(scope: &DeploymentScope, digest: &mut impl Hasher) {
    let Some(unit) = &scope.deployment.entry().unit else {
        return;
    };
    for dir in unit
        .settings
        .iter()
        .flat_map(|settings| &settings.dependencies)
    {
        scope.analysis.unit_outputs.get(dir).hash(digest);
    }
}
