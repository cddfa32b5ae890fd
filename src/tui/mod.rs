//! The guided terminal UI.
//!
//! A key becomes an intent, the intent changes the [`app::App`], and the app asks for effects. Workers carry
//! those out and answer on the one channel that keys and signals also arrive on.

mod activity;
mod app;
mod cast;
mod items;
pub mod keymap;
mod message;
mod rows;
mod terminal;
mod view;
mod worker;

use std::io;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use self::app::App;
use self::message::{Effect, Message};
use self::terminal::Screen;
use crate::migration::{Context, Error, Options, RehearsalReport};
use crate::report::Cleaner;
use crate::terraform;

/// Terraform's output is drawn at most this often, and the clock and spinner at least this often.
const FRAME: Duration = Duration::from_millis(80);

pub struct Settings {
    pub options: Options,
    pub allow: Vec<String>,
    pub is_read_only: bool,
    pub shows_keys: bool,
    pub recording: Option<PathBuf>,
}

/// Runs until the operator quits. Returns the record of the commit, if one was made and stands.
pub fn run(
    settings: Settings,
    context: &Context,
    cleaner: &Cleaner,
) -> Result<Option<RehearsalReport>, Error> {
    let (sender, messages) = mpsc::channel();
    let mut signals = Signals::new([SIGINT, SIGTERM, SIGHUP])?;
    std::thread::spawn({
        let sender = sender.clone();
        move || {
            signals
                .forever()
                .try_for_each(|_| sender.send(Message::Signal).ok())
        }
    });
    let mut screen = Screen::open(settings.recording.as_deref())?;
    let read_on = read_keys(sender.clone());
    let mut app = App::new(
        settings,
        cleaner,
        context.runner.environment().get("NO_COLOR").is_none(),
    );
    let mut lost_terminal = None;
    let mut is_reading = true;
    while !app.is_finished() {
        for effect in app.take_effects() {
            match effect {
                Effect::Edit(file, line) => {
                    let edited = screen
                        .suspended(|| terraform::edit(context.runner.environment(), &file, line));
                    let _ = sender.send(Message::Edited(edited));
                }
                Effect::Work(work) => worker::start(work, context, &app.cleaner, sender.clone()),
            }
        }
        if !is_reading {
            let _ = read_on.send(());
        }
        // Work under way is wound down even when nothing can be shown any more.
        if lost_terminal.is_none()
            && let Err(error) = screen.draw(app.wants_mouse(), |frame| view::draw(&mut app, frame))
        {
            lost_terminal = Some(error);
            let _ = sender.send(Message::Signal);
        }
        is_reading = !take_in(&mut app, &messages);
    }
    drop(screen);
    lost_terminal.map_or(Ok(()), Err)?;
    app.into_result()
}

/// Waits until there is something new to draw. Returns whether that includes input.
fn take_in(app: &mut App, messages: &Receiver<Message>) -> bool {
    let mut deadline = app.is_animated().then(|| Instant::now() + FRAME);
    loop {
        let message = match deadline {
            Some(deadline) => messages
                .recv_timeout(deadline.saturating_duration_since(Instant::now()))
                .ok(),
            None => messages.recv().ok(),
        };
        let Some(message) = message else { return false };
        let (is_input, can_wait) = (
            matches!(message, Message::Input(_)),
            matches!(message, Message::Progress(..)),
        );
        app.receive(message);
        if !can_wait || *deadline.get_or_insert_with(|| Instant::now() + FRAME) < Instant::now() {
            return is_input;
        }
    }
}

/// Sends all pending input at once, then waits to be told to read on, so that an editor gets the keyboard.
fn read_keys(sender: Sender<Message>) -> Sender<()> {
    let (read_on, told) = mpsc::channel();
    let pending = || -> io::Result<Vec<_>> {
        let mut events = vec![crossterm::event::read()?];
        while crossterm::event::poll(Duration::ZERO)? {
            events.push(crossterm::event::read()?);
        }
        Ok(events)
    };
    std::thread::spawn(move || {
        while sender
            .send(pending().map_or(Message::Signal, Message::Input))
            .is_ok()
            && told.recv().is_ok()
        {}
    });
    read_on
}
