//! The headless front: output, progress, prompts and signals.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use serde::Serialize;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use super::args::Flags;
use crate::migration::{Context, Step};
use crate::report::findings::Detail;
use crate::report::{Cleaner, json};
use crate::terraform::{Environment, Runner};

#[derive(Clone)]
pub struct Console {
    pub context: Context,
    pub cleaner: Cleaner,
    pub detail: Detail,
    wants_json: bool,
    progress: ProgressBar,
}

impl Console {
    pub fn new(flags: &Flags) -> Self {
        let context = Context::new(Runner::new(Environment::from_process()));
        let cleaner = Cleaner::new(
            &context.secrets,
            std::env::current_dir().unwrap_or_default(),
        );
        let cleaner = if flags.redact {
            cleaner.redacting(std::env::home_dir())
        } else {
            cleaner
        };
        let progress = ProgressBar::with_draw_target(None, ProgressDrawTarget::stderr());
        let context = context.on_step({
            let (progress, cleaner) = (progress.clone(), cleaner.clone());
            move |step| show(&progress, &cleaner, &step)
        });
        Self {
            context,
            cleaner,
            detail: if flags.all {
                Detail::All
            } else {
                Detail::Brief
            },
            wants_json: flags.json,
            progress,
        }
    }

    /// The same console, showing paths from another folder.
    pub fn seen_from(self, folder: std::path::PathBuf) -> Self {
        Self {
            cleaner: self.cleaner.seen_from(folder),
            ..self
        }
    }

    /// The first signal stops Terraform gracefully, the second kills a plan that hangs, the third ends us.
    pub fn handle_signals(&self) -> io::Result<signal_hook::iterator::Handle> {
        let mut signals = Signals::new([SIGINT, SIGTERM, SIGHUP])?;
        let (handle, cancel) = (signals.handle(), self.context.runner.cancel_token().clone());
        std::thread::spawn(move || {
            for (count, _) in signals.forever().enumerate() {
                match count {
                    0 => cancel.cancel(),
                    1 => cancel.force(),
                    _ => std::process::exit(1),
                }
            }
        });
        Ok(handle)
    }

    /// Prints text, unless JSON is wanted.
    pub fn say(&self, text: impl FnOnce(&Cleaner) -> String) -> io::Result<()> {
        if self.wants_json {
            Ok(())
        } else {
            self.print(&text(&self.cleaner))
        }
    }

    /// Like `say`, but to standard error.
    pub fn aside(&self, text: impl FnOnce(&Cleaner) -> String) {
        if !self.wants_json {
            self.warn(&text(&self.cleaner));
        }
    }

    /// Prints the JSON document, if one is wanted.
    pub fn document<T: Serialize>(&self, body: impl FnOnce(&Cleaner) -> T) -> io::Result<()> {
        if !self.wants_json {
            return Ok(());
        }
        self.rest();
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        unless_closed(json::write(&mut out, body(&self.cleaner)).and_then(|()| out.flush()))
    }

    pub fn print(&self, text: &str) -> io::Result<()> {
        self.rest();
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        let written = match anstream::AutoStream::choice(&io::stdout()) {
            anstream::ColorChoice::Never => write!(out, "{}", anstream::adapter::strip_str(text)),
            _ => out.write_all(text.as_bytes()),
        };
        unless_closed(written.and_then(|()| out.flush()))
    }

    pub fn warn(&self, text: &str) {
        self.rest();
        let _ = writeln!(anstream::stderr(), "{}", text.trim_end());
    }

    /// Whether the operator types `word`. Nobody is asked where there is no terminal or JSON is wanted.
    pub fn confirm(&self, word: &str) -> io::Result<bool> {
        if self.wants_json || !io::stdin().is_terminal() {
            self.warn(&format!(
                "Nothing was written. Add --yes to {word} without being asked."
            ));
            return Ok(false);
        }
        self.rest();
        write!(io::stderr(), "\nType `{word}` to go on: ")?;
        let (sender, answer) = std::sync::mpsc::channel();
        std::thread::spawn(move || sender.send(io::stdin().lines().next()));
        // Ctrl-C only sets the token, and would leave a plain read waiting.
        while !self.context.runner.cancel_token().is_cancelled() {
            if let Ok(line) = answer.recv_timeout(Duration::from_millis(100)) {
                if line.transpose()?.is_some_and(|line| line.trim() == word) {
                    return Ok(true);
                }
                break;
            }
        }
        self.warn("Nothing was written.");
        Ok(false)
    }

    /// Takes the progress line off the screen until the next step.
    pub fn rest(&self) {
        self.progress.disable_steady_tick();
        self.progress.finish_and_clear();
    }
}

fn show(progress: &ProgressBar, cleaner: &Cleaner, step: &Step) {
    if progress.is_hidden() {
        // Without a terminal, a download that stalls would otherwise say nothing until it times out.
        if matches!(step, Step::Install(install) if install.bytes == 0) {
            let _ = writeln!(io::stderr(), "{}", cleaner.name(&step.to_string()));
        }
        return;
    }
    if progress.is_finished() {
        progress.reset();
    }
    let template = match step {
        Step::Install(crate::terraform::Progress {
            bytes,
            total: Some(total),
            ..
        }) => {
            progress.set_length(*total);
            progress.set_position(*bytes);
            "{spinner} {msg} {wide_bar} {bytes}/{total_bytes}"
        }
        _ => "{spinner} {wide_msg} {elapsed}",
    };
    if let Ok(style) = ProgressStyle::with_template(template) {
        progress.set_style(style);
    }
    progress.set_message(cleaner.name(&step.to_string()));
    progress.enable_steady_tick(Duration::from_millis(100));
}

/// A reader that has left, as `head` does, is no reason to stop or to complain.
fn unless_closed(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| {
        if error.kind() == io::ErrorKind::BrokenPipe {
            Ok(())
        } else {
            Err(error)
        }
    })
}
