//! `demo`: the real journey on a throwaway copy of the embedded cluster.

use super::args::Flags;
use super::console::Console;
use super::exit::Exit;
use super::{interactive, migrate};
use crate::migration::{self, Binaries, Error, Options, Refresh};
use crate::report::{findings, text};
use crate::terraform::lay_out_providers;
use crate::version::Release;

pub fn run(options: Options, flags: &Flags, console: Console) -> Result<Exit, Error> {
    let signals = console.handle_signals()?;
    let folder = tempfile::Builder::new().prefix("tfuplift-").tempdir()?;
    let (cluster, plugins) = (
        fs_err::canonicalize(folder.path())?.join("demo"),
        folder.path().join("plugins"),
    );
    crate::demo::unpack(&cluster)?;
    let mut options = Options {
        roots: vec![cluster.clone()],
        refresh: Refresh::Skipped,
        ..options
    };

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
        let aws = installer.install(&crate::demo::provider())?.provider();
        lay_out_providers(&plugins, Release::V0_12, &aws, &Default::default())?;
        options.plugin_dir = Some(plugins);
    }

    let console = &console.seen_from(cluster);
    if interactive::has_terminal(flags) {
        signals.close();
        interactive::run(options, flags, console)?;
        return Ok(Exit::Done);
    }
    let binaries = Binaries::new(&options.terraform, &console.context)?;
    let mut rehearsal = migrate::rehearsed(&options, &binaries, flags, console)?;
    let without_moves = rehearsal.plan_without_moves(&console.context)?;
    rehearsal.report.set_without_moves(without_moves);
    console.say(|cleaner| {
        findings::scan(&rehearsal.analysis, cleaner)
            + "\n"
            + &text::rehearsal(&rehearsal.report, cleaner)
    })?;
    if rehearsal.report.is_blocked() || flags.read_only {
        migrate::conclude(&rehearsal.report, console)
    } else {
        migrate::commit(&rehearsal, console)
    }
}
