//! The one gate through which outside text reaches a person.

use std::path::{Path, PathBuf};

use crate::migration::relative;
use crate::secrets::{self, Secrets};

#[derive(Clone, Default)]
pub struct Cleaner {
    secrets: Secrets,
    /// Set by `--redact`, with the home folder if there is one.
    redaction: Option<Option<PathBuf>>,
    /// Paths are shown from here.
    base: PathBuf,
}

impl Cleaner {
    pub fn new(secrets: &Secrets, base: PathBuf) -> Self {
        Self {
            secrets: secrets.clone(),
            redaction: None,
            base,
        }
    }

    pub fn redacting(self, home: Option<PathBuf>) -> Self {
        Self {
            redaction: Some(home),
            ..self
        }
    }

    pub fn seen_from(self, base: PathBuf) -> Self {
        Self { base, ..self }
    }

    /// Learns the secrets of a file of which a part is about to be shown.
    pub(super) fn learn_source(&self, text: &str) {
        self.secrets.learn_source(text);
    }

    /// Hides secrets, and keeps every other character. For JSON and for text that is split later.
    pub fn masked(&self, text: &str) -> String {
        self.redacted(&self.secrets.mask(text))
    }

    pub fn redacted(&self, text: &str) -> String {
        match &self.redaction {
            Some(home) => secrets::redact(text, home.as_deref()).into_owned(),
            None => text.to_owned(),
        }
    }

    /// One line of anything: a value, a message, Terraform's output.
    pub fn line(&self, text: &str) -> String {
        visible(&self.masked(text))
    }

    /// Like `line`, but line ends stay.
    pub fn lines(&self, text: &str) -> String {
        self.masked(text)
            .lines()
            .map(visible)
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// An address or name, which holds no secret and which the operator may have to type.
    pub fn name(&self, text: &str) -> String {
        visible(&self.redacted(text))
    }

    /// A path, relative where that is shorter.
    pub fn path(&self, path: &Path) -> String {
        let way = if path.is_absolute() && self.base.is_absolute() {
            relative(&self.base, path)
        } else {
            path.into()
        };
        let shown =
            if way.starts_with("../../../..") || way.as_os_str().len() > path.as_os_str().len() {
                path
            } else {
                &way
            };
        self.name(&shown.to_string_lossy())
    }
}

pub fn visible(text: &str) -> String {
    secrets::printable(&text.replace('\t', "    ")).into_owned()
}
