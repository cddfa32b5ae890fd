//! The real program behind a pseudo-terminal.

use std::io::{Read, Write};
use std::process::Command;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);
/// A frame is written at once, but may be read in parts.
const SETTLE: Duration = Duration::from_millis(30);
const CLEAR_SCREEN: &str = "\x1b[2J";

pub const ENTER: &str = "\r";
pub const CLEAR: &str = "\x15";

pub struct Terminal {
    pub parser: vt100::Parser,
    /// All that the program has written.
    pub bytes: Vec<u8>,
    child: Box<dyn Child + Send + Sync>,
    master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
}

impl Terminal {
    /// Runs `command`, with only the variables that are set on it, at 80x24.
    pub fn start(command: &Command) -> Self {
        let pair = native_pty_system().openpty(size(80, 24)).unwrap();
        let mut builder = CommandBuilder::new(command.get_program());
        builder.args(command.get_args());
        builder.env_clear();
        for (name, value) in command.get_envs() {
            builder.env(name, value.unwrap_or_default());
        }
        builder.cwd(command.get_current_dir().unwrap());
        let child = pair.slave.spawn_command(builder).unwrap();
        let (mut reader, (sender, output)) = (pair.master.try_clone_reader().unwrap(), channel());
        std::thread::spawn(move || {
            let mut buffer = [0; 1 << 16];
            while let Ok(length @ 1..) = reader.read(&mut buffer) {
                let _ = sender.send(buffer[..length].to_vec());
            }
        });
        let keyboard = pair.master.take_writer().unwrap();
        Self {
            parser: emulator(),
            bytes: Vec::new(),
            child,
            master: pair.master,
            keyboard,
            output,
        }
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Presses escape, which must not run into the next key, and waits for its effect.
    #[track_caller]
    pub fn escape_to(&mut self, text: &str) -> &mut Self {
        self.press("\x1b").shows(text)
    }

    /// Waits for the screen to be cleared, so that no text of the old size is taken for a result.
    #[track_caller]
    pub fn resize(&mut self, columns: u16, rows: u16) -> &mut Self {
        let (start, written) = (Instant::now(), self.bytes.len());
        self.parser
            .screen_mut()
            .set_size(rows.try_into().unwrap(), columns.try_into().unwrap());
        self.master.resize(size(columns, rows)).unwrap();
        while !String::from_utf8_lossy(&self.bytes[written..]).contains(CLEAR_SCREEN) {
            assert!(start.elapsed() < PATIENCE, "it does not draw anew");
            self.read(SETTLE);
        }
        self
    }

    /// Takes in output until there has been none for `quiet`. Returns whether there was any.
    pub fn read(&mut self, quiet: Duration) -> bool {
        let Ok(bytes) = self.output.recv_timeout(quiet) else {
            return false;
        };
        self.parser.process(&bytes);
        self.bytes.extend(bytes);
        true
    }

    #[track_caller]
    pub fn shows(&mut self, text: &str) -> &mut Self {
        let start = Instant::now();
        while self.read(SETTLE) || !self.screen().contains(text) {
            assert!(
                start.elapsed() < PATIENCE,
                "the screen does not show {text:?}:\n{}",
                self.screen()
            );
        }
        self
    }

    pub fn screen(&self) -> String {
        let screen = self.parser.screen();
        screen
            .rows(0, screen.size().1.get())
            .map(|row| row.trim_end().to_owned())
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// Of the first letter of this text.
    #[track_caller]
    pub fn colour_of(&self, text: &str) -> vt100::Color {
        let screen = self.screen();
        for (row, line) in (0..).zip(screen.lines()) {
            if let Some((before, _)) = line.split_once(text) {
                let column = before.chars().count() as u16;
                return self.parser.screen().cell(row, column).unwrap().fgcolor();
            }
        }
        panic!("the screen does not show {text:?}:\n{screen}");
    }

    pub fn process_id(&self) -> u32 {
        self.child.process_id().unwrap()
    }

    /// Waits for the end, checks that the terminal was given back, and returns the exit code.
    #[track_caller]
    pub fn exit_code(&mut self) -> u32 {
        let start = Instant::now();
        while self.child.try_wait().unwrap().is_none() {
            assert!(
                start.elapsed() < PATIENCE,
                "it does not end:\n{}",
                self.screen()
            );
            self.read(SETTLE);
        }
        while self.read(SETTLE) {}
        let screen = self.parser.screen();
        assert!(!screen.alternate_screen() && !screen.hide_cursor() && !screen.bracketed_paste());
        assert_eq!(screen.mouse_protocol_mode(), vt100::MouseProtocolMode::None);
        self.child.wait().unwrap().exit_code()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if self.child.try_wait().is_ok_and(|status| status.is_none()) {
            let _ = self.child.kill();
        }
    }
}

fn size(cols: u16, rows: u16) -> PtySize {
    PtySize {
        rows,
        cols,
        ..PtySize::default()
    }
}

pub fn emulator() -> vt100::Parser {
    vt100::Parser::new(24.try_into().unwrap(), 80.try_into().unwrap(), 0)
}
