//! Answers that are slow to get, kept in the user's cache. Without a writable cache they are asked again.

use std::io::{self, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::Environment;

/// One remembered text.
pub struct Entry(Option<PathBuf>);

impl Entry {
    pub fn named(environment: &Environment, topic: &str, name: &str) -> Self {
        Self(
            environment
                .cache_dir()
                .map(|cache| cache.join(topic).join(name)),
        )
    }

    /// An answer about a file, which is forgotten when the file is replaced or changed.
    pub fn about_file(environment: &Environment, topic: &str, file: &Path) -> Self {
        let name = || {
            let (path, stat) = (file.canonicalize()?, file.metadata()?);
            sha256(
                format!(
                    "{path:?} {} {} {:?}",
                    stat.ino(),
                    stat.len(),
                    stat.modified()?
                )
                .as_bytes(),
            )
        };
        name().map_or(Self(None), |name| Self::named(environment, topic, &name))
    }

    pub fn read(&self) -> Option<String> {
        std::fs::read_to_string(self.0.as_ref()?).ok()
    }

    pub fn write(&self, text: &str) {
        let write = || {
            let path = self.0.as_ref()?;
            std::fs::create_dir_all(path.parent()?).ok()?;
            let mut file = tempfile::NamedTempFile::new_in(path.parent()?).ok()?;
            file.write_all(text.as_bytes()).ok()?;
            file.persist(path).ok()
        };
        write();
    }
}

/// The SHA-256 of all that a reader gives, in lower-case hexadecimal.
pub fn sha256(mut reader: impl Read) -> io::Result<String> {
    let (mut hasher, mut buffer) = (Sha256::new(), vec![0; 1 << 16]);
    loop {
        match reader.read(&mut buffer)? {
            0 => {
                return Ok(hasher
                    .finalize()
                    .iter()
                    .map(|byte| format!("{byte:02x}"))
                    .collect());
            }
            length => hasher.update(&buffer[..length]),
        }
    }
}

/// A folder's entries in order of name; none if it cannot be read.
pub fn entries(dir: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = dir
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .collect();
    paths.sort();
    paths
}

/// The last part of a path; empty if it has none or is not UTF-8.
pub fn file_name(path: &Path) -> &str {
    path.file_name()
        .and_then(|name| name.to_str())
        .unwrap_or_default()
}
