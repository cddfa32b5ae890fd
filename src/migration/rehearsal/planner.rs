//! Runs `plan` for one deployment, in a copy or in the real folder, and reads the result.

use std::borrow::Cow;
use std::path::Path;

use super::mirror;
use super::revision::OldFiles;
use super::scope::DeploymentScope;
use super::unit::UnitRun;
use crate::estate::terragrunt::Variables;
use crate::migration::analysis::Toolchain;
use crate::migration::{Error, Refresh};
use crate::plan::{Pending, Plan, PlanContext};
use crate::propose::providers::FIRST_FOR_UPGRADES;
use crate::propose::{Rename, RenameKind};
use crate::state::State;
use crate::terraform::{Invocation, Output, link_provisioners};
use crate::version::Release;

/// The plan of a state up to this size can trade memory for time.
const SMALL_STATE_BYTES: usize = 2 << 20;

/// The name of the plan file in the scratch folder.
pub const SAVED_PLAN: &str = "saved.plan";

/// Which text of the files is planned.
#[derive(Clone, Copy)]
pub enum Files<'a> {
    /// Those on disk, with these older texts in their place.
    Baseline(&'a OldFiles),
    Proposed,
}

#[derive(Clone, Copy)]
pub struct Planner<'a> {
    pub scope: &'a DeploymentScope<'a>,
    pub files: Files<'a>,
    pub toolchain: &'a Toolchain,
}

impl Planner<'_> {
    pub fn run(&self, invocation: Invocation) -> Result<Output, Error> {
        self.run_in(&self.scope.deployment.id.workspace, invocation)
    }

    pub(super) fn run_in(&self, workspace: &str, invocation: Invocation) -> Result<Output, Error> {
        let invocation = invocation.workspace(workspace);
        let mut context = self.scope.context.for_entry(self.scope.deployment.entry());
        if let Some(unit) = self.unit()? {
            context.runner = context.runner.with_variables(&unit.env());
        }
        let is_small = self.scope.deployment.snapshot.text.len() < SMALL_STATE_BYTES;
        if is_small && context.runner.environment().get("GOGC").is_none() {
            // Terraform and its providers spend a fifth of such a plan on collecting garbage.
            context.runner = context
                .runner
                .with_variables(&[("GOGC".into(), "400".into())]);
        }
        context.run(&self.toolchain.terraform, invocation)
    }

    /// Fills `folder` with the providers and provisioners for `init -plugin-dir`.
    pub fn lay_out_plugins(&self, folder: &Path) -> Result<(), Error> {
        let DeploymentScope {
            analysis,
            root,
            deployment,
            context,
            ..
        } = *self.scope;
        let options = &analysis.options;
        analysis
            .providers
            .lay_out(folder, self.toolchain, options, context)?;
        Ok(link_provisioners(
            folder,
            context.for_entry(deployment.entry()).runner.environment(),
            &self.toolchain.terraform,
            &root.dir,
            options.plugin_dir.as_deref(),
        )?)
    }

    /// `None` unless Terragrunt runs the deployment.
    pub(super) fn unit(&self) -> Result<Option<UnitRun>, Error> {
        match self.files {
            Files::Baseline(old) => UnitRun::of(self.scope, Some(old)),
            Files::Proposed => UnitRun::of(self.scope, None),
        }
    }

    /// Plans the initialised stack that is mirrored below `base`. `adapt` sees each command before it runs.
    /// From 1.0 on it also gives the real values of the changes.
    pub fn plan(
        &self,
        base: &Path,
        scratch: &Path,
        state: &State,
        adapt: impl Fn(Invocation) -> Invocation,
    ) -> Result<(Plan, Pending), Error> {
        let DeploymentScope {
            analysis,
            root,
            context,
            ..
        } = *self.scope;
        let folder = mirror::below(base, &root.dir);
        let mut invocation = self.with_variables(Invocation::plan(&folder), base)?;
        // A copy has a backend of ours.
        if let Some(file) = &self.scope.deployment.entry().state
            && base == Path::new("/")
        {
            invocation = invocation.option("-state", file);
        }
        if analysis.options.refresh == Refresh::Skipped {
            invocation = invocation.arg("-refresh=false");
        }
        let reading = PlanContext {
            state,
            schemas: match self.files {
                Files::Baseline(_) => analysis.providers.schemas_before(&root.dir),
                Files::Proposed => analysis.providers.schemas_of(&root.dir),
            },
            secrets: &context.secrets,
        };
        if self.toolchain.terraform.release == Release::V0_11 {
            let text = self.run(adapt(invocation))?;
            return Ok((
                Plan::from_text(&as_if_real(&text, base), &reading)?,
                Pending::default(),
            ));
        }
        let saved = scratch.join(SAVED_PLAN);
        let tells_changes = self.toolchain.terraform.release >= FIRST_FOR_UPGRADES;
        if tells_changes {
            invocation = invocation.detailed_exit_code();
        }
        let text = self.run(adapt(invocation.option("-out", &saved)))?;
        // `show` starts every provider again, and would say nothing new. The exit code alone is not enough:
        // wrappers for CI turn 2 into 0.
        if tells_changes && text.succeeded() && text.stdout_text().contains("\nNo changes. ") {
            return Ok((Plan::unchanged(&reading), Pending::default()));
        }
        let json = self.run(adapt(Invocation::show(&folder, &saved).arg("-json")))?;
        let json = as_if_real(&json, base);
        let plan = Plan::from_json(json.as_bytes(), &as_if_real(&text, base), &reading)?;
        let pending = if tells_changes {
            Pending::from_json(json.as_bytes())?
        } else {
            Pending::default()
        };
        Ok((plan, pending))
    }

    pub fn with_variables(
        &self,
        mut invocation: Invocation,
        base: &Path,
    ) -> Result<Invocation, Error> {
        let DeploymentScope {
            analysis,
            root,
            deployment,
            ..
        } = *self.scope;
        let named = |(given, value): &(String, String)| {
            // Stacks that are migrated together differ in their variables.
            let name = self.variable_name(given)?;
            Some(Variables::One(name.to_owned(), value.clone()))
        };
        let mut variables = Vec::new();
        if let Some(unit) = self.unit()? {
            variables = unit.variables;
        } else {
            let files = root
                .variable_files
                .iter()
                .filter(|file| deployment.id.is_given(file));
            variables.extend(files.map(|file| Variables::File(file.real_path.clone())));
            variables.extend(deployment.entry().vars.iter().filter_map(named));
        }
        variables.extend(analysis.options.vars.iter().filter_map(named));
        for given in variables {
            invocation = match given {
                Variables::File(path) => invocation.option("-var-file", mirror::below(base, &path)),
                Variables::One(name, value) if self.is_secret(&name, &value) => {
                    invocation.secret_arg(&format!("-var={name}="), &value)
                }
                Variables::One(name, value) => invocation.arg(format!("-var={name}={value}")),
            };
        }
        Ok(invocation)
    }

    /// The operator may have given it under its other name.
    fn is_secret(&self, name: &str, value: &str) -> bool {
        let renames = self.scope.analysis.proposal.renames.iter();
        let own = renames.filter(|rename| rename.old == name || rename.new == name);
        let mut names = own
            .flat_map(|rename| [&*rename.old, &*rename.new])
            .chain([name]);
        names.any(|name| self.scope.context.secrets.is_secret_setting(name, value))
    }

    /// The name that the planned files have for a variable, which the operator may call by its old or its new name.
    fn variable_name<'n>(&'n self, given: &'n str) -> Option<&'n str> {
        let DeploymentScope { analysis, root, .. } = *self.scope;
        let is_of_it = |rename: &&Rename| {
            rename.kind == RenameKind::Variable
                && rename.module == root.module
                && (rename.old == given || rename.new == given)
        };
        match (analysis.proposal.renames.iter().find(is_of_it), self.files) {
            (Some(rename), Files::Proposed) => Some(&rename.new),
            (Some(rename), Files::Baseline(_)) => Some(&rename.old),
            (None, _) => {
                let declared = &analysis.graph[root.module].outline.variables;
                declared
                    .iter()
                    .any(|variable| variable.name == given)
                    .then_some(given)
            }
        }
    }
}

/// A run's output without the copy's folder, so that paths read and compare as they will in the real one.
fn as_if_real<'a>(output: &'a Output, base: &Path) -> Cow<'a, str> {
    let mut text = output.stdout_text();
    if base != Path::new("/") {
        for copy in mirror::spellings(base) {
            if text.contains(&copy) {
                text = text.replace(&copy, "").into();
            }
        }
    }
    text
}
