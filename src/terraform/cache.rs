//! Answers that are slow to get, kept in the user's cache. Without a writable cache they are asked again.

use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::environment::Environment;
use super::files::sha256;

/// One text in the cache. Without a path, nothing is read or written.
pub struct CacheEntry(Option<PathBuf>);

impl CacheEntry {
    pub fn disabled() -> Self {
        Self(None)
    }

    pub fn named(environment: &Environment, topic: &str, name: &str) -> Self {
        Self(
            environment
                .cache_dir()
                .map(|cache| cache.join(topic).join(name)),
        )
    }

    /// An answer about a file, which is forgotten when the file is replaced or changed.
    pub fn about_file(environment: &Environment, topic: &str, file: &Path) -> Self {
        match key_of(file) {
            Ok(name) => Self::named(environment, topic, &name),
            Err(_) => Self::disabled(),
        }
    }

    pub fn read(&self) -> Option<String> {
        std::fs::read_to_string(self.0.as_ref()?).ok()
    }

    /// A failure is ignored: the answer is then asked for again next time.
    pub fn write(&self, text: &str) {
        if let Some(path) = &self.0 {
            let _ = write_atomically(path, text);
        }
    }
}

/// A name that changes whenever the file does.
fn key_of(file: &Path) -> io::Result<String> {
    let path = file.canonicalize()?;
    let stat = file.metadata()?;
    let identity = format!(
        "{path:?} {} {} {:?}",
        stat.ino(),
        stat.len(),
        stat.modified()?
    );
    sha256(identity.as_bytes())
}

fn write_atomically(path: &Path, text: &str) -> io::Result<()> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(text.as_bytes())?;
    file.persist(path)?;
    Ok(())
}
