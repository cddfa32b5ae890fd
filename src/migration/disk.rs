//! Writes that survive a crash, and paths that survive a moved checkout.

use std::ffi::OsString;
use std::fs::Permissions;
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Component, Path, PathBuf};

use fs_err::os::unix::fs::OpenOptionsExt;

pub const PRIVATE: u32 = 0o600;

/// The file's bytes, or `None` if it does not exist.
pub fn read_if_present(path: &Path) -> io::Result<Option<Vec<u8>>> {
    if_present(fs_err::read(path))
}

pub fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// Replaces or creates a file atomically and durably. An existing file keeps its mode and owner.
pub fn replace(path: &Path, bytes: &[u8], mode_if_new: u32) -> io::Result<()> {
    let (existing, staged) = (if_present(fs_err::metadata(path))?, staging_path(path));
    let write = || {
        if_present(fs_err::remove_file(&staged))?;
        let mut file = fs_err::OpenOptions::new()
            .write(true)
            .create_new(true)
            .mode(mode_if_new)
            .open(&staged)?;
        if let Some(existing) = &existing {
            file.set_permissions(Permissions::from_mode(existing.mode()))?;
            // Only root may give a file away; for anyone else it becomes theirs, as with any editor.
            let _ =
                std::os::unix::fs::fchown(file.file(), Some(existing.uid()), Some(existing.gid()));
        }
        file.write_all(bytes)?;
        file.sync_all()?;
        fs_err::rename(&staged, path)
    };
    write().inspect_err(|_| discard_staged(path))?;
    sync_parent(path)
}

/// Creates a private file that nothing reads yet. Its name is durable once the caller has synced the folder.
pub fn create_synced(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = fs_err::OpenOptions::new()
        .write(true)
        .create_new(true)
        .mode(PRIVATE)
        .open(path)?;
    file.write_all(bytes)?;
    file.sync_all()
}

/// Removes a file durably, with whatever an interrupted `replace` left beside it.
pub fn remove(path: &Path) -> io::Result<()> {
    discard_staged(path);
    if if_present(fs_err::remove_file(path))?.is_some() {
        sync_parent(path)?;
    }
    Ok(())
}

pub fn discard_staged(path: &Path) {
    let _ = std::fs::remove_file(staging_path(path));
}

/// A hidden name, so that Terraform ignores it, and a fixed one, so that a later run finds it.
fn staging_path(path: &Path) -> PathBuf {
    let mut name = OsString::from(".");
    name.push(path.file_name().unwrap_or_default());
    name.push(".tfuplift-new");
    path.with_file_name(name)
}

pub fn sync_parent(path: &Path) -> io::Result<()> {
    match path.parent() {
        Some(folder) => sync_folder(folder),
        None => Ok(()),
    }
}

pub fn sync_folder(folder: &Path) -> io::Result<()> {
    fs_err::File::open(folder)?.sync_all()
}

/// The way from the folder `base` to `path`. Both are absolute and free of links.
pub fn relative(base: &Path, path: &Path) -> PathBuf {
    let way = pathdiff::diff_paths(path, base).unwrap_or_else(|| path.to_owned());
    if way.is_empty() { ".".into() } else { way }
}

/// The inverse of `relative`.
pub fn resolve(base: &Path, way: &Path) -> PathBuf {
    let mut path = base.to_owned();
    for component in way.components() {
        match component {
            Component::ParentDir => {
                path.pop();
            }
            Component::CurDir => {}
            other => path.push(other),
        }
    }
    path
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_replaced_file_keeps_its_mode() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("main.tf");
        replace(&path, b"old", PRIVATE).unwrap();
        fs_err::set_permissions(&path, Permissions::from_mode(0o664)).unwrap();
        replace(&path, b"new", PRIVATE).unwrap();
        assert_eq!(fs_err::read(&path).unwrap(), b"new");
        assert_eq!(fs_err::metadata(&path).unwrap().mode() & 0o777, 0o664);
        assert_eq!(fs_err::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_relative_path_leads_back() {
        let base = Path::new("/repo/east");
        for (path, way) in [
            ("/repo/modules/a.tf", "../modules/a.tf"),
            ("/repo/east", "."),
            ("/repo/east/x", "x"),
        ] {
            assert_eq!(relative(base, Path::new(path)), Path::new(way));
            assert_eq!(resolve(base, Path::new(way)), Path::new(path));
        }
    }
}
