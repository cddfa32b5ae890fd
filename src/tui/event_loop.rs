//! Joins the shell to the terminal, the signals and the workers.

use std::io;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use crossterm::event::{self, Event};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use super::keymap::Key;
use super::shell::{Appearance, Ending, Message, Shell};
use super::stack::OpenStack;
use super::terminal::Screen;
use super::work::Reply;
use super::worker::Workers;
use crate::migration::{self, Accepted, Context, Error, Options, RehearsalReport};
use crate::report::Cleaner;
use crate::terraform;

/// Terraform's output is drawn at most this often, and the clock and spinner at least this often.
const FRAME: Duration = Duration::from_millis(80);
/// How long to wait for more input after a key. With no time at all, crossterm does not look.
const AFTER_A_KEY: Duration = Duration::from_micros(50);
/// Only what follows a line's end tells a paste from the enter key, so a busy machine must not miss it.
const AFTER_A_LINE: Duration = Duration::from_millis(15);

pub struct UiSettings {
    pub options: Options,
    pub allow: Vec<String>,
    pub is_read_only: bool,
    pub shows_keys: bool,
    pub recording: Option<PathBuf>,
}

/// Runs until the operator quits. Returns the report of the last commit, if one was made and stands.
pub fn run(
    settings: UiSettings,
    context: &Context,
    cleaner: &Cleaner,
) -> Result<Option<RehearsalReport>, Error> {
    let (sender, messages) = mpsc::channel();
    forward_signals(sender.clone())?;
    let mut screen = Screen::open(settings.recording.as_deref())?;
    let read_on = forward_input(sender.clone());
    let environment = context.runner.environment();
    let accepted = Accepted::from_patterns(&settings.allow);
    let stack = OpenStack::open(
        settings.options,
        accepted,
        settings.is_read_only,
        cleaner,
        context,
    );
    let replies = sender.clone();
    let workers = Workers::start(context, &stack.cleaner, move |to, reply| {
        let _ = replies.send(Message::Worker(to, reply));
    });
    let appearance = Appearance {
        has_colour: environment.get("NO_COLOR").is_none(),
        shows_keys: settings.shows_keys,
    };
    let mut shell = Shell::new(stack, appearance);

    let mut lost_terminal = None;
    let mut has_taken_input = false;
    let ending = loop {
        for (from, work) in shell.take_work() {
            workers.give(from, work);
        }
        if let Some(ending) = shell.ending() {
            break ending;
        }
        if let Some(place) = shell.take_place_to_edit() {
            let edited = screen.suspended(|| terraform::edit(environment, &place.file, place.line));
            let _ = sender.send(Message::Edited(edited));
        }
        if has_taken_input {
            let _ = read_on.send(());
        }
        // Work under way is wound down even when nothing can be shown any more.
        if lost_terminal.is_none()
            && let Err(error) = screen.draw(shell.wants_mouse(), |frame| shell.draw(frame))
        {
            lost_terminal = Some(error);
            let _ = sender.send(Message::Signal);
        }
        has_taken_input = receive_until_next_frame(&mut shell, &messages);
    };
    drop(screen);
    workers.finish_saving();
    if let Some(error) = lost_terminal {
        return Err(error.into());
    }
    conclude(ending, &shell)
}

fn conclude(ending: Ending, shell: &Shell) -> Result<Option<RehearsalReport>, Error> {
    if ending == Ending::Crashed {
        let message = "tfuplift crashed; `tfuplift migrate` finishes any commit that was under way";
        return Err(io::Error::other(message).into());
    }
    // `tfuplift runbook` needs the rehearsal together with what has been accepted since.
    if let Some(plans) = shell.shown_stack().uncommitted_plans() {
        migration::save_rehearsal(&plans.report)?;
    }
    Ok(shell.last_commit().cloned())
}

/// Waits until there is something new to draw. Returns whether that includes input.
fn receive_until_next_frame(shell: &mut Shell, messages: &Receiver<Message>) -> bool {
    let mut deadline = shell.is_animated().then(|| Instant::now() + FRAME);
    loop {
        let message = match deadline {
            Some(deadline) => messages
                .recv_timeout(deadline.saturating_duration_since(Instant::now()))
                .ok(),
            None => messages.recv().ok(),
        };
        let Some(message) = message else { return false };
        let is_input = matches!(message, Message::Input(_));
        let can_wait = matches!(
            message,
            Message::Worker(_, Reply::Progress(..) | Reply::Overview(_))
        );
        shell.receive(message);
        if !can_wait {
            return is_input;
        }
        let next_frame = *deadline.get_or_insert_with(|| Instant::now() + FRAME);
        if next_frame < Instant::now() {
            return false;
        }
    }
}

fn forward_signals(sender: Sender<Message>) -> io::Result<()> {
    let mut signals = Signals::new([SIGINT, SIGTERM, SIGHUP])?;
    thread::spawn(move || {
        for _ in signals.forever() {
            if sender.send(Message::Signal).is_err() {
                break;
            }
        }
    });
    Ok(())
}

/// Sends all pending input at once, then waits to be told to read on, so that an editor gets the keyboard.
fn forward_input(sender: Sender<Message>) -> Sender<()> {
    let (read_on, permission) = mpsc::channel();
    thread::spawn(move || {
        loop {
            let message = pending_input().map_or(Message::Signal, Message::Input);
            if sender.send(message).is_err() || permission.recv().is_err() {
                break;
            }
        }
    });
    read_on
}

fn pending_input() -> io::Result<Vec<Event>> {
    let mut events = vec![event::read()?];
    loop {
        let wait = match events.last() {
            Some(Event::Key(key)) if Key::of(key).ends_line() => AFTER_A_LINE,
            _ => AFTER_A_KEY,
        };
        if !event::poll(wait)? {
            return Ok(events);
        }
        events.push(event::read()?);
    }
}
