//! What is sent to the terminal, a frame at a time, and its recording in asciicast v2.

use std::io::{self, Write};
use std::path::Path;
use std::time::Instant;

use serde_json::json;

pub struct Output {
    frame: Vec<u8>,
    recording: Option<Recording>,
}

struct Recording {
    file: fs_err::File,
    start: Instant,
    size: (u16, u16),
}

impl Output {
    pub fn new(recording: Option<&Path>) -> io::Result<Self> {
        Ok(Self {
            frame: Vec::new(),
            recording: recording.map(Recording::create).transpose()?,
        })
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.frame.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        let frame = std::mem::take(&mut self.frame);
        let mut out = io::stdout().lock();
        out.write_all(&frame)?;
        out.flush()?;
        match &mut self.recording {
            Some(recording) if !frame.is_empty() => recording.add(&String::from_utf8_lossy(&frame)),
            _ => Ok(()),
        }
    }
}

impl Recording {
    fn create(path: &Path) -> io::Result<Self> {
        let mut recording = Self {
            file: create_new(path)?,
            start: Instant::now(),
            size: crossterm::terminal::size()?,
        };
        let (width, height) = recording.size;
        recording.line(json!({
            "version": 2,
            "width": width,
            "height": height,
            "timestamp": jiff::Timestamp::now().as_second(),
            "title": "tfuplift",
        }))?;
        Ok(recording)
    }

    fn add(&mut self, frame: &str) -> io::Result<()> {
        let seconds = self.start.elapsed().as_micros() as f64 / 1e6;
        let size = crossterm::terminal::size()?;
        if size != self.size {
            self.size = size;
            self.line(json!([seconds, "r", format!("{}x{}", size.0, size.1)]))?;
        }
        self.line(json!([seconds, "o", frame]))
    }

    fn line(&mut self, value: serde_json::Value) -> io::Result<()> {
        self.file.write_all(format!("{value}\n").as_bytes())
    }
}

/// A mistyped `--record main.tf` must not destroy that file.
fn create_new(path: &Path) -> io::Result<fs_err::File> {
    fs_err::File::create_new(path).map_err(|error| {
        if error.kind() != io::ErrorKind::AlreadyExists {
            return error;
        }
        let message = format!(
            "--record: {} already exists; name a new file, or remove it",
            path.display()
        );
        io::Error::new(error.kind(), message)
    })
}
