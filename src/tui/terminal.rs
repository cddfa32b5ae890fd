//! The real terminal: taken over, lent to an editor, and given back whatever happens.

use std::io::{self, Write};
use std::path::Path;

use crossterm::event::{
    DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
};
use crossterm::terminal::{
    EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode,
};
use crossterm::{cursor, execute};
use ratatui::backend::CrosstermBackend;
use ratatui::{Frame, Terminal};

use super::recording::Output;

pub struct Screen {
    terminal: Terminal<CrosstermBackend<Output>>,
    has_mouse: bool,
}

impl Screen {
    pub fn open(recording: Option<&Path>) -> io::Result<Self> {
        let terminal = Terminal::new(CrosstermBackend::new(Output::new(recording)?))?;
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            report(panic);
        }));
        let mut screen = Self {
            terminal,
            has_mouse: false,
        };
        screen.take_over()?;
        Ok(screen)
    }

    fn take_over(&mut self) -> io::Result<()> {
        enable_raw_mode()?;
        self.has_mouse = false;
        execute!(
            self.terminal.backend_mut(),
            EnterAlternateScreen,
            EnableBracketedPaste
        )?;
        // Unlike `clear`, this does not ask the terminal where its cursor is.
        self.terminal.resize(self.terminal.size()?.into())
    }

    /// Without the mouse, the terminal's own selection works.
    pub fn draw(&mut self, wants_mouse: bool, render: impl FnOnce(&mut Frame)) -> io::Result<()> {
        if wants_mouse && !self.has_mouse {
            execute!(io::stdout(), EnableMouseCapture)?;
        } else if self.has_mouse && !wants_mouse {
            execute!(io::stdout(), DisableMouseCapture)?;
        }
        self.has_mouse = wants_mouse;
        self.terminal.draw(render)?;
        Ok(())
    }

    pub fn suspended(&mut self, work: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        restore();
        let result = work();
        self.take_over().and(result)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        // Ratatui complains on stderr, which may be gone, if it finds the cursor hidden and cannot show it.
        let _ = self.terminal.show_cursor();
        restore();
    }
}

fn restore() {
    let mut out = io::stdout();
    let _ = execute!(
        out,
        DisableMouseCapture,
        DisableBracketedPaste,
        LeaveAlternateScreen,
        cursor::Show
    );
    let _ = disable_raw_mode();
    let _ = out.flush();
}
