//! The operations that write: commit a rehearsal, rewrite files alone, and finish an interrupted commit.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::backend::{self, Connection, Connections, Settings};
use super::journal::{Entry, Operation, Writes};
use super::record::{Obstacle, Outcome, RehearsalReport, Status};
use super::sandbox::{Files, Planner};
use super::store::Store;
use super::transaction::{Locks, Transaction};
use super::trial::{Migrated, Planned, Trial};
use super::{
    Analysis, Binaries, Context, Error, Options, Rehearsal, Step, analysis, disk, obstacles,
    rehearsal, sandbox,
};
use crate::config::{LoadOptions, ModuleGraph};
use crate::plan::{Assessment, ChangeCause};
use crate::terraform::{Cancel, Invocation, LOCK_FILE};

/// What became of an interrupted commit.
#[derive(Debug)]
pub struct Recovery {
    pub operation: Operation,
    pub started: Timestamp,
    /// Why it was rolled back, unless it was finished.
    pub rolled_back: Option<Error>,
    pub record: Option<RehearsalReport>,
}

/// Writes what was rehearsed, if its record, with the `allow` that the caller has set, does not block it.
pub fn commit(rehearsal: &Rehearsal, context: &Context) -> Result<RehearsalReport, Error> {
    let Rehearsal {
        record,
        analysis,
        toolbox,
        ..
    } = rehearsal;
    if record.is_blocked() {
        return Err(Error::Blocked);
    }
    if record.status != Status::Rehearsed {
        return Ok(record.clone());
    }
    let writes = rehearsal.writes();
    let locks = Locks::take(&writes.roots)?;
    analysis::refuse_unfinished(&writes.roots)?;
    let steady = uninterruptible(context);
    let open =
        |site: &analysis::Site| Connection::open(&site.root, site.settings()?, toolbox, &steady);
    let connections = Connections(analysis.sites.iter().map(open).collect::<Result<_, _>>()?);
    rehearsal.expect_unchanged(&connections)?;
    if context.runner.cancel_token().is_cancelled() {
        return Err(Error::Interrupted);
    }
    context.step(Step::Backup);
    let entry = Entry::begin(&writes, Some(record))?;
    let entry = Transaction {
        entry,
        writes: &writes,
        connections: &connections,
        locks: &locks,
        context: &steady,
    }
    .run()?;

    let mut record = RehearsalReport {
        status: Status::Committed,
        ..record.clone()
    };
    let (layout, mut needs_saving) = (sandbox::layout(analysis), false);
    let trials = rehearsal::trials(analysis, &layout, toolbox, context);
    for ((trial, migrated), workspace) in trials
        .iter()
        .zip(&rehearsal.migrated)
        .zip(&mut record.workspaces)
    {
        let rows = workspace
            .migrated
            .assessment()
            .map_or(&[][..], |assessment| &assessment.rows);
        let Some(migrated) = migrated.as_ref().filter(|_| {
            rows.iter()
                .any(|row| row.origin == ChangeCause::RehearsalFolder)
        }) else {
            continue;
        };
        context.step(Step::CheckInPlace(workspace.place()));
        let checked = plan_in_place(trial, migrated, &record.target);
        workspace.in_place = Outcome::of(checked, context).ok();
        if workspace.in_place.is_none() {
            let step = format!(
                "Read the next plan of {} closely: its check in the real folder was interrupted.",
                workspace.place()
            );
            record.next_steps.insert(0, step);
        }
        needs_saving = true;
    }
    if needs_saving {
        record.save_in(entry.folder())?;
    }
    Ok(record)
}

impl Rehearsal {
    /// A file that is no longer as it was rehearsed.
    pub fn changed_file(&self) -> Result<Option<PathBuf>, Error> {
        let stale = || {
            self.stamps
                .iter()
                .find(|stamp| !stamp.is_current())
                .map(|stamp| stamp.path.clone())
        };
        Ok(self.analysis.changed_file()?.or_else(stale))
    }

    fn expect_unchanged(&self, connections: &Connections) -> Result<(), Error> {
        if let Some(path) = self.changed_file()? {
            return Err(Error::FileChanged(path));
        }
        for site in &self.analysis.sites {
            let connection = connections.of(&site.root)?;
            if !connection
                .list()?
                .workspaces
                .iter()
                .eq(site.workspaces.iter().map(|workspace| &workspace.name))
            {
                return Err(Error::WorkspacesChanged(site.root.clone()));
            }
            for workspace in &site.workspaces {
                if connection.expect_unchanged(&workspace.name, &workspace.snapshot)?
                    != workspace.state().serial()
                {
                    return Err(Error::StateChanged(connection.describe(&workspace.name)));
                }
            }
        }
        Ok(())
    }
}

/// Plans in the stack's own folder, with a data folder of ours.
fn plan_in_place(
    trial: &Trial,
    migrated: &Migrated,
    binary: &crate::terraform::Binary,
) -> Result<Assessment, Error> {
    let Trial {
        analysis,
        root,
        context,
        ..
    } = *trial;
    let scratch = Store::of(&root.dir).scratch()?;
    let [plugins, data, values] =
        ["plugins", "data", "values.json"].map(|name| scratch.path().join(name));
    analysis
        .provisions
        .lay_out(&plugins, binary.release, &analysis.options, context)?;
    let init =
        |folder: &Path| Invocation::init_from(folder, &plugins).map(|init| init.data_dir(&data));
    // A first `init` of a backend moves a local state that it finds, and can empty it. So the backend is
    // configured in a folder that has none.
    if let Some(block) = &analysis.stack[root.module].outline.backend {
        fs_err::write(
            scratch.path().join("backend.tf.json"),
            backend::configuration(&block.kind, &block.settings),
        )?;
        fs_err::write(&values, trial.site.settings()?.values_json())?;
        context.runner.run(
            binary,
            init(scratch.path())?
                .option("-backend-config", &values)
                .workspace(&trial.workspace.name),
        )?;
    }
    let lock_file = root.dir.join(LOCK_FILE);
    let old_lock = disk::read_if_present(&lock_file)?;
    let planner = Planner {
        analysis,
        root,
        workspace: &trial.workspace.name,
        files: Files::Proposed,
        binary,
        context,
    };
    let plan = planner
        .run(init(&root.dir)?.arg("-backend=false"))
        .and_then(|_| {
            planner.plan(Path::new("/"), scratch.path(), &migrated.state, |call| {
                call.data_dir(&data)
            })
        });
    // `init` writes one that has only this machine's hashes.
    old_lock.map_or_else(
        || disk::remove(&lock_file),
        |bytes| disk::replace(&lock_file, &bytes, 0o666),
    )?;
    Ok(trial.assess_migrated(migrated, &Planned::in_place(plan?)))
}

/// A rewrite of files alone, and what keeps it from being written.
pub struct Rewrite<'a> {
    analysis: &'a Analysis,
    /// What it may not do, since it touches no state. Each reads `OLD to NEW`.
    pub needed_moves: Vec<String>,
    /// Those that `allow` does not accept.
    pub obstacles: Vec<Obstacle>,
    /// Stacks that no longer work with 0.11 after it, but are not in use where they lie.
    pub affected: Vec<Obstacle>,
}

impl<'a> Rewrite<'a> {
    pub fn of(analysis: &'a Analysis, allow: &[String]) -> Self {
        let (mut obstacles, affected) = obstacles::of_rewrite(analysis);
        obstacles.retain(|obstacle| obstacle.is_open(allow));
        Self {
            analysis,
            needed_moves: analysis.proposal.needed_moves(),
            obstacles,
            affected,
        }
    }

    pub fn is_blocked(&self) -> bool {
        !self.needed_moves.is_empty()
            || !self.obstacles.is_empty()
            || !self.analysis.proposal.is_whole()
    }

    /// Writes the proposal's files and no state.
    pub fn write(&self, context: &Context) -> Result<(), Error> {
        if self.is_blocked() {
            return Err(Error::Blocked);
        }
        let files = rehearsal::file_writes(self.analysis);
        if files.is_empty() {
            return Ok(());
        }
        let (operation, roots) = (Operation::Rewrite, self.analysis.roots());
        let writes = Writes {
            operation,
            roots,
            files,
            states: Vec::new(),
            untouched: Vec::new(),
        };
        let locks = Locks::take(&writes.roots)?;
        analysis::refuse_unfinished(&writes.roots)?;
        let entry = Entry::begin(&writes, None)?;
        let connections = &Connections(Vec::new());
        Transaction {
            entry,
            writes: &writes,
            connections,
            locks: &locks,
            context,
        }
        .run()
        .map(drop)
    }
}

/// Finishes each interrupted commit to the stacks, or rolls it back where it can no longer be finished.
pub fn recover(
    options: &Options,
    toolbox: &Binaries,
    context: &Context,
) -> Result<Vec<Recovery>, Error> {
    let mut recoveries = Vec::new();
    for root in options
        .roots
        .iter()
        .filter_map(|root| root.canonicalize().ok())
    {
        let Some(seen) = Entry::unfinished(&root)? else {
            continue;
        };
        let locks = Locks::take(&seen.roots())?;
        // It may have been a live commit, which has ended meanwhile.
        let Some(entry) = Entry::unfinished(&root)? else {
            continue;
        };
        let (writes, context) = (entry.writes()?, &uninterruptible(context));
        let connections = connect(&writes, options, toolbox, context)?;
        let (operation, started) = (entry.operation(), entry.started());
        let (record, rolled_back) = match (Transaction {
            entry,
            writes: &writes,
            connections: &connections,
            locks: &locks,
            context,
        })
        .run()
        {
            Ok(entry) => (RehearsalReport::of(&entry)?, None),
            Err(Error::RolledBack(cause)) => (None, Some(*cause)),
            Err(error) => return Err(error),
        };
        recoveries.push(Recovery {
            operation,
            started,
            rolled_back,
            record,
        });
    }
    Ok(recoveries)
}

/// Connects to the backends of a journal entry, as the files and the options name them now.
pub(super) fn connect(
    writes: &Writes,
    options: &Options,
    toolbox: &Binaries,
    context: &Context,
) -> Result<Connections, Error> {
    if writes.states.is_empty() && writes.operation != Operation::Migrate {
        return Ok(Connections(Vec::new()));
    }
    let stack = ModuleGraph::load(&writes.roots, &LoadOptions::default())?;
    let open = |root: &crate::config::Root| {
        let settings = Settings::resolve(
            &root.dir,
            stack[root.module].outline.backend.as_ref(),
            &options.backend_config,
            context,
        )?;
        Connection::open(&root.dir, &settings, toolbox, context)
    };
    stack
        .roots
        .iter()
        .map(open)
        .collect::<Result<_, _>>()
        .map(Connections)
}

/// Stopping half-way would only leave work for the next run.
pub(super) fn uninterruptible(context: &Context) -> Context {
    context.with_cancel(Cancel::new())
}

impl std::fmt::Display for Recovery {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            f,
            "The {} of {} was interrupted. ",
            self.operation,
            self.started.strftime("%F %T UTC")
        )?;
        match &self.rolled_back {
            None => write!(f, "It is now finished."),
            Some(cause) => write!(f, "It is now rolled back: {cause}."),
        }
    }
}
