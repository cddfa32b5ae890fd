//! `demo`: the real journey on a throwaway copy of the embedded cluster or estate.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::args::{DemoSubject, Flags};
use super::console::Console;
use super::exit::Exit;
use super::{interactive, migrate};
use crate::migration::{
    self, Access, Binaries, Error, KeptPlans, Options, Refresh, Rehearsal, Store, Watcher,
};
use crate::report::{findings, runbook, text};
use crate::terraform::lay_out_providers;
use crate::version::Release;

pub fn run(
    subject: DemoSubject,
    options: Options,
    flags: &Flags,
    console: Console,
) -> Result<Exit, Error> {
    let signals = console.handle_signals()?;
    let folder = tempfile::Builder::new().prefix("tfuplift-").tempdir()?;
    let demo = fs_err::canonicalize(folder.path())?.join("demo");
    match subject {
        DemoSubject::Cluster => crate::demo::unpack(&demo)?,
        DemoSubject::Estate => crate::demo::unpack_estate(&demo)?,
    }
    let mut options = Options {
        roots: vec![demo.clone()],
        refresh: Refresh::Skipped,
        ..options
    }
    .in_estate()?;

    let installer = migration::installer(options.source, &console.context);
    let installed = Binaries::new(&options.terraform, &console.context)?;
    for release in [Release::V0_11, options.target.unwrap_or(Release::V0_12)] {
        if installed.pusher(release).is_err() {
            options.terraform.push(
                installer
                    .install(&crate::terraform::Request::series(release))?
                    .path,
            );
        }
    }
    if options.plugin_dir.is_none() {
        // Inside the demo, so that its runbook does not ask for a folder that nobody gave.
        let store = Store::of(&demo);
        store.create()?;
        let plugins = store.path("plugins");
        let aws = installer.install(&crate::demo::provider())?.provider();
        lay_out_providers(&plugins, Release::V0_12, &aws, &Default::default())?;
        options.plugin_dir = Some(plugins);
    }

    let console = &console.seen_from(demo);
    if interactive::has_terminal(flags) {
        signals.close();
        let ended = interactive::run(options, flags, console);
        for kept in keep_runbooks(folder.path(), Path::new("."))? {
            let kept = kept.trim_prefix(".");
            console.say(|cleaner| {
                format!(
                    "The demo is deleted. Its runbook is kept as {}.\n",
                    cleaner.path(kept)
                )
            })?;
        }
        return ended.map(|_| Exit::Done);
    }
    let binaries = Binaries::new(&options.terraform, &console.context)?;
    match subject {
        DemoSubject::Cluster => migrate_cluster(&options, &binaries, flags, console),
        DemoSubject::Estate => migrate_estate(options, &binaries, flags, console),
    }
}

/// Copies the runbooks out of the demo's folder, which is about to be deleted. They go to the temporary folder if
/// `destination` cannot be written.
fn keep_runbooks(demo: &Path, destination: &Path) -> io::Result<Vec<PathBuf>> {
    let mut kept = Vec::new();
    let walk = ignore::WalkBuilder::new(demo)
        .standard_filters(false)
        .build();
    for entry in walk
        .flatten()
        .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()))
    {
        let mut start = [0; runbook::TITLE.len()];
        let read =
            fs_err::File::open(entry.path()).and_then(|mut file| file.read_exact(&mut start));
        if read.is_ok() && start == runbook::TITLE.as_bytes() {
            let (name, bytes) = (
                entry.file_name().to_string_lossy(),
                fs_err::read(entry.path())?,
            );
            let write_in = |folder: &Path| write_new(folder, &name, &bytes);
            kept.push(write_in(destination).or_else(|_| write_in(&std::env::temp_dir()))?);
        }
    }
    Ok(kept)
}

/// Writes `demo-NAME`, or `demo-2-NAME` if that exists, so that it replaces nothing and passes for no real runbook.
fn write_new(folder: &Path, name: &str, bytes: &[u8]) -> io::Result<PathBuf> {
    let (mut path, mut number) = (folder.join(format!("demo-{name}")), 1);
    loop {
        match fs_err::File::create_new(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
            file => return file?.write_all(bytes).map(|()| path),
        }
        path = folder.join(format!("demo-{number}-{name}"));
    }
}

fn migrate_cluster(
    options: &Options,
    binaries: &Binaries,
    flags: &Flags,
    console: &Console,
) -> Result<Exit, Error> {
    let mut rehearsal = migrate::rehearsed(options, binaries, flags, console)?;
    let without_moves = rehearsal.plan_without_moves(&console.context)?;
    rehearsal.report.set_without_moves(without_moves);
    console.say(|cleaner| {
        findings::scan(&rehearsal.analysis, console.detail, cleaner)
            + "\n"
            + &text::rehearsal(&rehearsal.report, cleaner)
    })?;
    commit_unless_blocked(&rehearsal, flags, console)
}

/// One deployment would lose a volume. As an operator would, this leaves it out and commits the others.
fn migrate_estate(
    mut options: Options,
    binaries: &Binaries,
    flags: &Flags,
    console: &Console,
) -> Result<Exit, Error> {
    let (context, kept) = (&console.context, KeptPlans::default());
    let rehearse = |options: &Options| {
        let analysis = migration::analyse(options, Access::Everything(binaries), context)?;
        let watcher = Watcher {
            kept: &kept,
            on_report: &|_| {},
        };
        let mut rehearsal =
            migration::rehearse_watched(Arc::new(analysis), binaries, Some(watcher), context)?;
        rehearsal.report.accepted.extend(&flags.accepted());
        Ok::<_, Error>(rehearsal)
    };
    let mut rehearsal = rehearse(&options)?;
    let report = &rehearsal.report;
    console.say(|cleaner| text::rehearsal(report, cleaner))?;

    let blockers = report.blockers();
    let ids = report.deployments.iter().map(|deployment| &deployment.id);
    let (blocked, ready): (Vec<_>, Vec<_>) =
        ids.partition(|id| blockers.iter().any(|(other, _)| other == id));
    if !blocked.is_empty() && !ready.is_empty() && !flags.read_only {
        let names: Vec<String> = blocked.iter().map(ToString::to_string).collect();
        console.say(|_| {
            format!(
                "\nThe demo leaves out {}, as --only would, and goes on with the others.\n",
                names.join(", ")
            )
        })?;
        options.only = ready.into_iter().map(migration::exactly).collect();
        rehearsal = rehearse(&options)?;
    }
    commit_unless_blocked(&rehearsal, flags, console)
}

fn commit_unless_blocked(
    rehearsal: &Rehearsal,
    flags: &Flags,
    console: &Console,
) -> Result<Exit, Error> {
    if rehearsal.report.is_blocked() || flags.read_only {
        migrate::conclude(&rehearsal.report, console)
    } else {
        migrate::commit(rehearsal, console)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_runbook_outlives_the_demo_and_replaces_nothing() {
        let [demo, here] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        crate::demo::unpack(demo.path()).unwrap();
        let text = format!("{} Terraform 0.12.31\n", runbook::TITLE);
        fs_err::write(demo.path().join("RUNBOOK.md"), &text).unwrap();
        fs_err::write(here.path().join("demo-RUNBOOK.md"), "Ours").unwrap();
        let kept = keep_runbooks(demo.path(), here.path()).unwrap();
        assert_eq!(kept, [here.path().join("demo-2-RUNBOOK.md")]);
        let read = |name| fs_err::read_to_string(here.path().join(name)).unwrap();
        assert_eq!(
            [read("demo-RUNBOOK.md"), read("demo-2-RUNBOOK.md")],
            ["Ours", &text]
        );
    }
}
