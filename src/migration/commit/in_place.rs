//! After a commit, plans in the real folder, where the rehearsal blamed a change on the path of its copy.

use std::path::Path;

use crate::config;
use crate::migration::analysis::Toolchain;
use crate::migration::rehearsal::{
    DeploymentScope, Files, Migrated, Planned, Planner, Rehearsal, add_checkouts, assess_migrated,
};
use crate::migration::results::{NextStep, Outcome, RehearsalReport};
use crate::migration::store::Store;
use crate::migration::{Context, Error, Extent, Step, backend, disk};
use crate::plan::{Assessment, ChangeCause};
use crate::terraform::{Invocation, LOCK_FILE};

/// Adds those plans to the report. Returns whether any deployment needed one.
pub fn check_in_place(
    rehearsal: &Rehearsal,
    report: &mut RehearsalReport,
    context: &Context,
) -> bool {
    let scopes = DeploymentScope::all(&rehearsal.analysis, &rehearsal.binaries, context);
    let mut has_checked = false;
    for deployment in &mut report.deployments {
        let id = &deployment.id;
        if deployment
            .migrated
            .rows()
            .iter()
            .any(|row| row.cause == ChangeCause::RehearsalFolder)
            && let Some(scope) = scopes.iter().find(|scope| scope.deployment.id == *id)
            && let Some(migrated) = rehearsal.migrated.get(id)
            && !is_left_to_later_run(scope, migrated)
        {
            context.step(Step::CheckInPlace(id.clone()));
            let target = rehearsal
                .analysis
                .providers
                .toolchain(&id.stack, &rehearsal.report.target);
            match Outcome::of(plan_in_place(scope, migrated, &target), &context.secrets) {
                Ok(outcome) => deployment.in_place = Some(outcome),
                Err(_) => report
                    .next_steps
                    .insert(0, NextStep::ReadInterruptedPlan(id.clone())),
            }
            has_checked = true;
        }
    }
    has_checked
}

/// After `--files-only`, the real folder may have a guard or a state that has yet to move. The run that ends that
/// makes the check. With neither, no further commit follows.
fn is_left_to_later_run(scope: &DeploymentScope, migrated: &Migrated) -> bool {
    let (stored, moved) = (scope.deployment.state(), &migrated.moved.state);
    scope.analysis.options.extent == Extent::FilesOnly
        && (scope.root.dir.join(config::STATE_GUARD).exists()
            || stored.content_fingerprint() != moved.content_fingerprint())
}

/// Plans in the stack's own folder, with a data folder of ours.
fn plan_in_place(
    scope: &DeploymentScope,
    migrated: &Migrated,
    toolchain: &Toolchain,
) -> Result<Assessment, Error> {
    let DeploymentScope {
        analysis,
        root,
        deployment,
        context,
        ..
    } = *scope;
    let scratch = Store::of(&root.dir).scratch()?;
    let [plugins, data, values] =
        ["plugins", "data", "values.json"].map(|name| scratch.path().join(name));
    let planner = Planner {
        scope,
        files: Files::Proposed,
        toolchain,
    };
    planner.lay_out_plugins(&plugins)?;
    let init =
        |folder: &Path| Invocation::init_from(folder, &plugins).map(|init| init.data_dir(&data));
    // A first `init` of a backend moves a local state that it finds, and can empty it. So the backend is
    // configured in a folder that has none.
    if let Some(old) = &analysis.graph[root.module].outline.backend {
        // The commit may have respelled its settings.
        let written = config::backend_in(&config::read_source(old.location.path())?);
        let block = written.as_ref().unwrap_or(old);
        fs_err::write(
            scratch.path().join("backend.tf.json"),
            backend::configuration(&block.kind, &block.settings),
        )?;
        fs_err::write(
            &values,
            deployment
                .backend
                .settings
                .values_json(toolchain.terraform.release),
        )?;
        let configure = init(scratch.path())?
            .option("-backend-config", &values)
            .workspace(&deployment.id.workspace);
        let runner = context.for_backend(deployment.entry()).runner;
        runner.run(&toolchain.terraform, configure)?;
    }
    add_checkouts(scope, &data)?;
    let lock_file = root.dir.join(LOCK_FILE);
    let old_lock = disk::read_if_present(&lock_file)?;
    let plan = planner
        .run(init(&root.dir)?.arg("-backend=false"))
        .and_then(|_| {
            planner.plan(
                Path::new("/"),
                scratch.path(),
                &migrated.moved.state,
                |call| call.data_dir(&data),
            )
        });
    // `init` writes one that has only this machine's hashes.
    match old_lock {
        Some(bytes) => disk::replace(&lock_file, &bytes, 0o666)?,
        None => disk::remove(&lock_file)?,
    }
    Ok(assess_migrated(
        scope,
        migrated,
        &Planned::in_place(plan?.0),
    ))
}
