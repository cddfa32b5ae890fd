//! Finishes an interrupted commit, or rolls it back where it can no longer be finished.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::Timestamp;

use super::state_locks::with_both_locks;
use super::transaction::{Locks, Transaction};
use crate::config::{LoadOptions, ModuleGraph, is_checkout};
use crate::estate::terragrunt::{Source, World};
use crate::estate::{Estate, EstateEntry};
use crate::migration::backend::{Connection, Connections, Settings};
use crate::migration::id::DEFAULT_WORKSPACE;
use crate::migration::journal::{JournalEntry, Operation, Writes};
use crate::migration::results::RehearsalReport;
use crate::migration::{Binaries, Context, DeploymentId, Error, Options};
use crate::plan::utc;

/// What became of an interrupted commit.
#[derive(Debug)]
pub struct Recovery {
    pub operation: Operation,
    pub started: Timestamp,
    /// Why it was rolled back, unless it was finished.
    pub rolled_back: Option<Error>,
    pub report: Option<RehearsalReport>,
}

pub fn recover(
    options: &Options,
    binaries: &Binaries,
    context: &Context,
) -> Result<Vec<Recovery>, Error> {
    let context = &context.uninterruptible();
    let mut recoveries = Vec::new();
    for root in options
        .journal_folders()
        .iter()
        .filter_map(|root| root.canonicalize().ok())
    {
        let Some(seen) = JournalEntry::unfinished(&root)? else {
            continue;
        };
        let locks = Locks::take(seen.home(), &seen.stacks())?;
        // It may have been a live commit, which has ended meanwhile.
        let Some(entry) = JournalEntry::unfinished(&root)? else {
            continue;
        };
        let writes = entry.writes()?;
        let connections = connect(&writes, options, binaries, context)?;
        entry.mark_interrupted();
        let mut recovery = Recovery {
            operation: entry.operation(),
            started: entry.started(),
            rolled_back: None,
            report: None,
        };
        let transaction = Transaction {
            entry,
            writes: &writes,
            connections: &connections,
            locks: &locks,
            context,
        };
        match transaction.run() {
            Ok(entry) => recovery.report = entry.report()?,
            Err(Error::RolledBack(cause)) => recovery.rolled_back = Some(*cause),
            Err(error) => return Err(error),
        }
        recoveries.push(recovery);
    }
    Ok(recoveries)
}

/// Connects to the backends of a journal entry, as the files and the options name them now.
pub(super) fn connect(
    writes: &Writes,
    options: &Options,
    binaries: &Binaries,
    context: &Context,
) -> Result<Connections, Error> {
    let mut connections = Connections::default();
    if writes.states.is_empty() && writes.operation != Operation::Migrate {
        return Ok(connections);
    }
    let options = &with_units_before(writes, options)?;
    let loading = LoadOptions {
        roots_may_be_units: true,
        ..LoadOptions::default()
    };
    let graph = ModuleGraph::load(&writes.stacks, &loading)?;
    for root in &graph.roots {
        let block = graph[root.module].outline.backend.as_ref();
        let own_writes = || {
            writes
                .states
                .iter()
                .filter(|write| write.id.stack == root.dir)
        };
        let listed = options.listed().filter(|entry| entry.stack == root.dir);
        let mut entries: Vec<EstateEntry> = listed.map(|entry| options.completed(entry)).collect();
        // The commit may be older than the estate's file.
        if entries.is_empty() || own_writes().any(|write| !write.id.is_listed()) {
            entries.push(EstateEntry::unlisted(&root.dir));
        }
        for entry in entries {
            let is_written = own_writes().any(|write| write.id.entry == entry.label);
            match Settings::resolve(&entry, block, &options.backend_config, context) {
                Ok(settings) => connections.add(Connection::open(
                    &entry.into(),
                    &with_both_locks(&settings, block, writes),
                    binaries,
                    context,
                )?),
                // An entry that was left behind must not keep a commit from being finished.
                Err(_) if !is_written && !entry.label.is_empty() => connections
                    .unknown
                    .push(DeploymentId::of(&entry, DEFAULT_WORKSPACE)),
                Err(error) => return Err(error),
            }
        }
    }
    Ok(connections)
}

/// Reads Terragrunt's units from the files as they were before `writes`, since those on disk may be half converted.
fn with_units_before(writes: &Writes, options: &Options) -> Result<Options, Error> {
    let mut options = options.clone();
    if options.estate.is_some() {
        let mut world = World::real();
        world.overlay.extend(
            writes
                .files
                .iter()
                .map(|write| (write.path.clone(), write.before.clone())),
        );
        let estate = Estate::read(options.home(), &world)?;
        world.checkouts = checkouts_of(writes, &estate).into();
        options.estate = Some(Estate::read(options.home(), &world)?.into());
    }
    Ok(options)
}

/// The clone of each unit whose module was rewritten in one, so that `--checkout` is not needed again.
fn checkouts_of(writes: &Writes, estate: &Estate) -> BTreeMap<PathBuf, PathBuf> {
    let mut checkouts = BTreeMap::new();
    for (entry, unit) in estate.units() {
        let Some(Source::Remote(pin)) = &unit.source else {
            continue;
        };
        // Another repository may have a module of the same name, so a state that was written decides.
        let written = writes
            .states
            .iter()
            .filter(|write| write.id.entry == entry.label);
        let mut stacks = written.map(|write| &write.id.stack).chain(&writes.stacks);
        let top = stacks.find_map(|stack| {
            let top = stack.ancestors().find(|folder| is_checkout(folder))?;
            (pin.in_checkout(top).ok()?.module(&unit.dir)? == stack).then_some(top)
        });
        checkouts.extend(top.map(|top| (unit.dir.clone(), top.to_owned())));
    }
    checkouts
}

impl std::fmt::Display for Recovery {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            f,
            "The {} of {} was interrupted. ",
            self.operation,
            utc(self.started)
        )?;
        match &self.rolled_back {
            None => write!(f, "It is now finished."),
            Some(cause) if matches!(self.operation, Operation::Undo(_)) => {
                write!(
                    f,
                    "It is now rolled back, so the commit still stands: {cause}."
                )
            }
            Some(cause) => write!(f, "It is now rolled back: {cause}."),
        }
    }
}
