//! Chooses the command, and turns its result into an exit code.

use std::io;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use rustix::process::{Resource, getrlimit, setrlimit};

use super::args::{Cli, Command};
use super::console::Console;
use super::exit::Exit;
use super::{binaries, demo, discover, files, interactive, migrate, status, verify};
use crate::migration::{Error, ErrorKind, Extent, UsageError};
use crate::report::{findings, json, text};

pub fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(usage) => {
            let _ = usage.print();
            return ExitCode::from(u8::from(usage.use_stderr()));
        }
    };
    allow_many_open_files();
    let console = Console::new(&cli.flags);
    let exit = run(cli, &console).unwrap_or_else(|error| report_error(&error, &console));
    console.rest();
    ExitCode::from(exit as u8)
}

/// A commit holds a lock for each stack and a folder for each backend, which is more than a shell usually allows.
fn allow_many_open_files() {
    // The most that macOS grants.
    const WANTED: u64 = 10_240;
    let mut limit = getrlimit(Resource::Nofile);
    if limit.current.is_some_and(|current| current < WANTED) {
        limit.current = Some(limit.maximum.map_or(WANTED, |maximum| maximum.min(WANTED)));
        // With the old limit, a commit that runs out says so before it writes.
        let _ = setrlimit(Resource::Nofile, limit);
    }
}

fn report_error(error: &Error, console: &Console) -> Exit {
    console.warn(&match error {
        Error::Unreadable(problem) => findings::syntax_error(problem, &console.cleaner),
        other => format!("error: {}", console.cleaner.lines(&other.with_hints())),
    });
    let _ = console.document(|cleaner| json::error(error, cleaner));
    if error.kind() == ErrorKind::Refused {
        Exit::Attention
    } else {
        Exit::Failed
    }
}

fn run(cli: Cli, console: &Console) -> Result<Exit, Error> {
    let flags = &cli.flags;
    let Some(command) = cli.command else {
        if let Some(report) = interactive::run(flags.options(cli.stacks.dirs)?, flags, console)? {
            console.say(|cleaner| text::committed(&report, cleaner))?;
        }
        return Ok(Exit::Done);
    };
    let writes = matches!(
        command,
        Command::Migrate { .. } | Command::Undo(_) | Command::Rewrite { diff: false, .. }
    );
    if writes && flags.read_only {
        return Err(UsageError::ReadOnly.into());
    }
    // A scan starts no process, and the demo hands the signals over to the UI.
    if !matches!(
        command,
        Command::Demo { .. } | Command::Discover { .. } | Command::Scan(_)
    ) {
        console.handle_signals()?;
    }
    match command {
        Command::Demo { subject } => {
            demo::run(subject, flags.options(Vec::new())?, flags, console.clone())
        }
        Command::Discover { dir } => discover::run(&dir, console),
        Command::Scan(stacks) => files::scan(flags.options(stacks.dirs)?, console),
        Command::Rewrite { stacks, diff } => {
            let rewrite = if diff { files::diff } else { files::rewrite };
            rewrite(&flags.options(stacks.dirs)?, &flags.accepted(), console)
        }
        Command::Rehearse(stacks) => {
            migrate::rehearse(&flags.options(stacks.dirs)?, flags, console)
        }
        Command::Migrate { stacks, files_only } => {
            let mut options = flags.options(stacks.dirs)?;
            if files_only {
                options.extent = Extent::FilesOnly;
            }
            migrate::migrate(&options, flags, console)
        }
        Command::Verify(stacks) => {
            verify::verify(&flags.options(stacks.dirs)?, &flags.accepted(), console)
        }
        Command::Status(stacks) => status::status(&flags.options(stacks.dirs)?, console),
        Command::Undo(stack) => migrate::undo(&flags.options(vec![stack.dir])?, flags, console),
        Command::Runbook(stack) => migrate::runbook(&flags.options(vec![stack.dir])?, console),
        Command::Versions => binaries::versions(&flags.options(Vec::new())?, console),
        Command::Install { requests } => binaries::install(&requests, flags.source, console),
        Command::Completions { shell } => generated(console, |out| {
            clap_complete::generate(shell, &mut Cli::command(), "tfuplift", out);
            Ok(())
        }),
        Command::Man => generated(console, |out| {
            clap_mangen::Man::new(Cli::command()).render(out)
        }),
    }
}

fn generated(
    console: &Console,
    write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>,
) -> Result<Exit, Error> {
    let mut text = Vec::new();
    write(&mut text)?;
    console.print(&String::from_utf8_lossy(&text))?;
    Ok(Exit::Done)
}
