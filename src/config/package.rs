//! What `init` downloaded for a remote module.

use std::error::Error;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// In a root module, the folder for local copies of packages.
pub const VENDOR_FOLDER: &str = "vendored";

/// One download. A module may lie in a subfolder of it, and call others beside it.
#[derive(Debug)]
pub struct Package {
    /// The root module that has it in its `.terraform`.
    pub root: PathBuf,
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
    /// The package that holds `module_dir`, if that lies among the downloads of `root`.
    pub(super) fn holding(module_dir: &Path, root: &Path) -> Option<Self> {
        let downloads = root.join(".terraform/modules").canonicalize().ok()?;
        let mut inside = module_dir.strip_prefix(&downloads).ok()?.components();
        let mut dir = downloads.join(inside.next()?);
        // A registry's archive wraps everything in one folder.
        if std::fs::read_dir(&dir).ok()?.count() == 1
            && let Some(wrapper) = inside.next()
        {
            dir.push(wrapper);
        }
        Some(Self {
            root: root.to_owned(),
            dir,
            files: OnceLock::new(),
        })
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
