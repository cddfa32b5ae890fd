//! A stack's `.tfuplift/` folder: its lock, its scratch space and its small documents.

use std::fs::{File, Permissions, TryLockError};
use std::io;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::disk;
use super::error::Error;

pub const FOLDER: &str = ".tfuplift";
/// The format of every document in the folder.
const FORMAT: u32 = 1;
/// Long enough for the push of a killed run to finish.
const LOCK_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Debug)]
pub struct Store {
    root: PathBuf,
}

/// A private folder that is removed when dropped, or by the next run if this one is killed.
#[derive(Debug)]
pub struct Scratch {
    folder: tempfile::TempDir,
    _in_use: File,
}

impl Store {
    pub fn of(root: &Path) -> Self {
        Self {
            root: root.to_owned(),
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(FOLDER).join(name)
    }

    /// Creates the folder, closed to other users and ignored by git.
    pub fn create(&self) -> io::Result<()> {
        let folder = self.root.join(FOLDER);
        std::fs::DirBuilder::new()
            .mode(0o700)
            .recursive(true)
            .create(&folder)
            .map_err(|error| {
                io::Error::new(
                    error.kind(),
                    format!("cannot create {}: {error}", folder.display()),
                )
            })?;
        fs_err::set_permissions(&folder, Permissions::from_mode(0o700))?;
        let ignore = self.path(".gitignore");
        if disk::read_if_present(&ignore)?.is_none_or(|text| text.is_empty()) {
            fs_err::write(ignore, "*\n")?;
        }
        Ok(())
    }

    /// Keeps every other tfuplift from committing to this stack while the file is open.
    pub fn lock(&self) -> Result<File, Error> {
        self.create()?;
        let file: File = fs_err::File::options()
            .create(true)
            .append(true)
            .read(true)
            .open(self.path("lock"))?
            .into();
        let start = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::Error(error)) => return Err(error.into()),
                Err(TryLockError::WouldBlock) if start.elapsed() > LOCK_PATIENCE => {
                    return Err(Error::Busy(self.root.clone()));
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(20)),
            }
        }
    }

    pub fn scratch(&self) -> io::Result<Scratch> {
        self.create()?;
        let parent = self.path("scratch");
        fs_err::create_dir_all(&parent)?;
        let sweeping = File::open(&parent)?;
        sweeping.lock()?;
        for entry in fs_err::read_dir(&parent)?.flatten() {
            if File::open(entry.path()).is_ok_and(|folder| folder.try_lock().is_ok()) {
                // An orphaned plan may still be writing there; a later run tries again.
                let _ = std::fs::remove_dir_all(entry.path());
            }
        }
        let folder = tempfile::Builder::new()
            .prefix("run-")
            .tempdir_in(&parent)?;
        let in_use = File::open(folder.path())?;
        in_use.lock()?;
        Ok(Scratch {
            folder,
            _in_use: in_use,
        })
    }

    pub fn save(&self, name: &str, document: &impl Serialize) -> Result<(), Error> {
        self.create()?;
        Ok(save(&self.path(name), document)?)
    }

    pub fn load<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>, Error> {
        load(&self.path(name))
    }
}

impl Scratch {
    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format: u32,
    #[serde(flatten)]
    document: T,
}

pub fn save(path: &Path, document: &impl Serialize) -> io::Result<()> {
    disk::replace(
        path,
        &serde_json::to_vec_pretty(&Versioned {
            format: FORMAT,
            document,
        })?,
        disk::PRIVATE,
    )
}

pub fn load<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, Error> {
    #[derive(Deserialize)]
    struct Header {
        format: u32,
    }
    let Some(bytes) = disk::read_if_present(path)? else {
        return Ok(None);
    };
    let unreadable = |why: String| Error::Stored {
        path: path.to_owned(),
        why,
    };
    let Header { format } =
        serde_json::from_slice(&bytes).map_err(|error| unreadable(error.to_string()))?;
    if format != FORMAT {
        return Err(Error::StoredByLaterRelease {
            path: path.to_owned(),
            format,
        });
    }
    serde_json::from_slice(&bytes)
        .map(Some)
        .map_err(|error| unreadable(error.to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_killed_runs_scratch_is_swept_and_a_live_one_kept() {
        let root = tempfile::tempdir().unwrap();
        let store = Store::of(root.path());
        let live = store.scratch().unwrap();
        let abandoned = store.path("scratch/run-killed");
        fs_err::create_dir(&abandoned).unwrap();
        fs_err::write(abandoned.join("terraform.tfstate"), "{}").unwrap();
        let _next = store.scratch().unwrap();
        assert!(live.path().exists() && !abandoned.exists());
    }

    #[test]
    fn a_document_of_another_format_is_refused() {
        let root = tempfile::tempdir().unwrap();
        let store = Store::of(root.path());
        store.create().unwrap();
        fs_err::write(store.path("a.json"), r#"{"format": 2}"#).unwrap();
        assert!(
            store
                .load::<serde_json::Value>("a.json")
                .unwrap_err()
                .to_string()
                .contains("format 2")
        );
    }
}
