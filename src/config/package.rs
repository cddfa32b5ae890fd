//! What `init` downloaded for a remote module.

use std::collections::BTreeMap;
use std::error::Error;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// At the top of an estate, a checkout or a single stack, the folder for local copies of packages.
pub const VENDOR_FOLDER: &str = "vendored";

/// One download. A module may lie in a subfolder of it, and call others beside it.
#[derive(Debug)]
pub struct Package {
    pub dir: PathBuf,
    files: OnceLock<Result<Vec<PackageFile>, String>>,
}

#[derive(Debug)]
pub struct PackageFile {
    /// Its path inside the package.
    pub path: PathBuf,
    /// Absolute, with links resolved.
    pub real_path: PathBuf,
    pub bytes: Arc<[u8]>,
    pub is_executable: bool,
}

impl Package {
    pub(super) fn at(dir: PathBuf) -> Self {
        Self {
            dir,
            files: OnceLock::new(),
        }
    }

    /// The package that holds `module_dir`, if that lies in the folder `downloads`.
    pub(super) fn holding(module_dir: &Path, downloads: &Path) -> Option<Self> {
        let mut inside = module_dir.strip_prefix(downloads).ok()?.components();
        let mut dir = downloads.join(inside.next()?);
        // A registry's archive wraps everything in one folder.
        if std::fs::read_dir(&dir).ok()?.count() == 1
            && let Some(wrapper) = inside.next()
        {
            dir.push(wrapper);
        }
        Some(Self::at(dir))
    }

    /// Reads the files of both. One that cannot be read is like no other.
    pub(super) fn has_same_files(&self, other: &Self) -> bool {
        self.read_files();
        other.read_files();
        let (Ok(own), Ok(others)) = (self.files(), other.files()) else {
            return false;
        };
        let is_same = |(a, b): (&PackageFile, &PackageFile)| {
            (&a.path, &a.bytes, a.is_executable) == (&b.path, &b.bytes, b.is_executable)
        };
        own.len() == others.len() && own.iter().zip(others).all(is_same)
    }

    pub(super) fn read_files(&self) {
        self.files
            .get_or_init(|| read(&self.dir).map_err(|error| error.to_string()));
    }

    /// Its files, or why they are not known. `ModuleGraph::read_packages` reads them.
    pub fn files(&self) -> Result<&[PackageFile], &str> {
        match self.files.get() {
            Some(Ok(files)) => Ok(files),
            Some(Err(why)) => Err(why),
            None => Err("it has not been read"),
        }
    }
}

/// The copies in the [`VENDOR_FOLDER`] of `home`, by name. A file there is listed too, since its name is taken.
pub(super) fn vendored_in(home: &Path) -> BTreeMap<String, Arc<Package>> {
    let folder = home.join(VENDOR_FOLDER);
    let mut copies = BTreeMap::new();
    for name in super::files::entries_of(&folder) {
        let copy = Package::at(folder.join(&name));
        copies.insert(name, Arc::new(copy));
    }
    copies
}

/// A link counts as the file that it leads to, unless that lies outside the package.
fn read(dir: &Path) -> Result<Vec<PackageFile>, Box<dyn Error>> {
    let top = dir.to_owned();
    let is_wanted = move |entry: &ignore::DirEntry| {
        let real_path = entry.path().canonicalize();
        real_path.is_ok_and(|path| path.starts_with(&top))
            && entry.file_name() != ".git"
            && entry.file_name() != ".terraform"
    };
    let walk = ignore::WalkBuilder::new(dir)
        .standard_filters(false)
        .follow_links(true)
        .sort_by_file_name(Ord::cmp)
        .filter_entry(is_wanted)
        .build();
    let mut files = Vec::new();
    for entry in walk.flatten().filter(|entry| entry.path().is_file()) {
        let path = entry.path();
        files.push(PackageFile {
            path: path.strip_prefix(dir)?.to_owned(),
            real_path: path.canonicalize()?,
            bytes: fs_err::read(path)?.into(),
            is_executable: fs_err::metadata(path)?.permissions().mode() & 0o111 != 0,
        });
    }
    Ok(files)
}
