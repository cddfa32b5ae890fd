//! The command line: parses the arguments, calls the migration layer, and prints.

mod args;
mod binaries;
mod console;
mod demo;
mod files;
mod migrate;

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

pub use self::args::Cli;
use self::args::{Command, Flags};
use self::console::Console;
use crate::migration::{Error, Options, RehearsalReport};
use crate::report::{findings, json, text};
use crate::tui;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Done = 0,
    Failed = 1,
    /// The operator must act.
    Attention = 2,
}

pub fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(usage) => {
            let _ = usage.print();
            return ExitCode::from(u8::from(usage.use_stderr()));
        }
    };
    let console = Console::new(&cli.flags);
    let exit = run(cli, &console).unwrap_or_else(|error| {
        console.warn(&match &error {
            Error::Unreadable(problem) => findings::syntax_error(problem, &console.cleaner),
            other => format!("error: {}", console.cleaner.lines(&other.to_string())),
        });
        let _ = console.document(|cleaner| json::error(&error.to_string(), cleaner));
        if error.is_refusal() {
            Exit::Attention
        } else {
            Exit::Failed
        }
    });
    console.rest();
    ExitCode::from(exit as u8)
}

fn run(
    Cli {
        command,
        stacks,
        flags,
    }: Cli,
    console: &Console,
) -> Result<Exit, Error> {
    let options = |roots: Vec<PathBuf>| {
        flags
            .options(roots)
            .map_err(|error| Error::Option(error.to_string()))
    };
    let command = match command {
        None => {
            let committed = interactive(options(stacks.dirs)?, &flags, console)?;
            committed
                .iter()
                .try_for_each(|record| console.say(|cleaner| text::committed(record, cleaner)))?;
            return Ok(Exit::Done);
        }
        Some(Command::Demo) => return demo::run(options(Vec::new())?, &flags, console.clone()),
        Some(Command::Scan(stacks)) => return files::scan(options(stacks.dirs)?, console),
        Some(command) => command,
    };
    if flags.read_only
        && matches!(
            command,
            Command::Migrate(_) | Command::Undo(_) | Command::Rewrite { diff: false, .. }
        )
    {
        return Err(Error::Option(
            "--read-only forbids this command, since it writes".into(),
        ));
    }
    console.handle_signals()?;
    match command {
        Command::Rewrite { stacks, diff: true } => {
            files::diff(&options(stacks.dirs)?, &flags.allow, console)
        }
        Command::Rewrite {
            stacks,
            diff: false,
        } => files::rewrite(&options(stacks.dirs)?, &flags.allow, console),
        Command::Rehearse(stacks) => migrate::rehearse(&options(stacks.dirs)?, &flags, console),
        Command::Migrate(stacks) => migrate::migrate(&options(stacks.dirs)?, &flags, console),
        Command::Undo(stack) => migrate::undo(&options(vec![stack.dir])?, &flags, console),
        Command::Runbook(stack) => migrate::runbook(&stack.dir, console),
        Command::Versions => binaries::versions(&options(Vec::new())?, console),
        Command::Install { requests } => binaries::install(&requests, flags.source, console),
        Command::Completions { shell } => generated(console, |out| {
            clap_complete::generate(shell, &mut Cli::command(), "tfuplift", out);
            Ok(())
        }),
        Command::Man => generated(console, |out| {
            clap_mangen::Man::new(Cli::command()).render(out)
        }),
        Command::Demo | Command::Scan(_) => unreachable!("they have returned above"),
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

fn has_terminal(flags: &Flags) -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal() && !flags.json
}

/// Runs the UI. Returns the record of the commit, if one was made and stands.
fn interactive(
    options: Options,
    flags: &Flags,
    console: &Console,
) -> Result<Option<RehearsalReport>, Error> {
    if let Some(missing) = options.roots.iter().find(|root| !root.is_dir()) {
        return Err(Error::Option(format!(
            "{} is neither a folder nor a command; see `tfuplift --help`",
            missing.display()
        )));
    }
    if !has_terminal(flags) {
        return Err(Error::Option(
            "the guided upgrade needs a terminal; use `tfuplift scan`, `rehearse` or `migrate`"
                .into(),
        ));
    }
    console.rest();
    let settings = tui::Settings {
        options,
        allow: flags.allow.clone(),
        is_read_only: flags.read_only,
        shows_keys: flags.show_keys,
        recording: flags.record.clone(),
    };
    tui::run(settings, &console.context, &console.cleaner)
}
