//! Installs binaries and providers into the user's cache.

mod conda;
mod releases;
mod request;
mod signature;

use std::collections::BTreeSet;
use std::fs::TryLockError;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use self::conda::Conda;
pub use self::releases::ReleaseSite;
use self::releases::Releases;
use self::request::Wish;
pub use self::request::{Package, Request};
use super::cache::{entries, file_name};
use super::providers::is_provider_name;
use super::{Binary, BinarySource, Environment, Provider, RunError, Runner};
use crate::version::{Release, Version};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Source {
    /// conda-forge when micromamba is on PATH, otherwise HashiCorp's releases
    #[default]
    Auto,
    /// conda-forge, through micromamba
    Conda,
    /// HashiCorp's releases, checked against their signed checksums
    Releases,
}

/// Sent when a download starts, and as it goes where the source lets us count.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Progress {
    pub package: Package,
    pub version: Version,
    pub bytes: u64,
    /// Unknown with conda-forge.
    pub total: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Installed {
    pub package: Package,
    pub version: Version,
    /// The executable.
    pub path: PathBuf,
}

#[derive(Debug, thiserror::Error)]
pub enum InstallError {
    #[error("interrupted")]
    Interrupted,
    #[error("{0:?} is nothing that can be installed; write 0.12.31, 0.12, tofu or aws@2.70.0")]
    Request(String),
    #[error("there is no cache folder to install into; set HOME or TFUPLIFT_CACHE_DIR")]
    NoCache,
    #[error("installing {0} from conda-forge needs micromamba on PATH")]
    NoMicromamba(Package),
    #[error("micromamba failed:\n{0}")]
    Micromamba(String),
    #[error(
        "HashiCorp does not publish OpenTofu; put micromamba on PATH, or install tofu yourself"
    )]
    TofuNeedsConda,
    #[error("{request} is not to be had from {place} for this platform{hint}")]
    Unavailable {
        request: String,
        place: String,
        hint: String,
    },
    #[error("cannot download {url}: {reason}")]
    Download { url: String, reason: String },
    #[error("{url} cannot be trusted, so nothing was installed: {reason}")]
    Untrusted { url: String, reason: String },
    #[error("the download of {0} has no executable in it")]
    NoExecutable(Package),
    #[error(transparent)]
    Run(RunError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Safe to use from several threads and processes at once. Stops when the runner's token is cancelled.
#[derive(Clone)]
pub struct Installer {
    runner: Runner,
    source: Source,
    site: ReleaseSite,
    progress: Arc<dyn Fn(Progress) + Send + Sync>,
}

/// A place to download from.
trait Supplier {
    fn place(&self) -> String;

    /// The versions that run on this platform.
    fn versions(&self, package: &Package) -> Result<BTreeSet<Version>, InstallError>;

    /// Leaves the executable somewhere in the empty folder `staging`, and returns its path.
    fn fetch(
        &self,
        package: &Package,
        version: &Version,
        staging: &Path,
    ) -> Result<PathBuf, InstallError>;
}

impl Installer {
    pub fn new(runner: &Runner) -> Self {
        let site = ReleaseSite::from_environment(runner.environment());
        Self {
            runner: runner.clone(),
            source: Source::Auto,
            site,
            progress: Arc::new(drop),
        }
    }

    pub fn source(self, source: Source) -> Self {
        Self { source, ..self }
    }

    pub fn site(self, site: ReleaseSite) -> Self {
        Self { site, ..self }
    }

    pub fn on_progress(self, progress: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self {
            progress: Arc::new(progress),
            ..self
        }
    }

    /// The best answer to the request that the cache has already.
    pub fn installed(&self, request: &Request) -> Option<Installed> {
        let folders = entries(&request.package.folder(self.runner.environment())?);
        let versions = folders
            .iter()
            .filter_map(|folder| file_name(folder).parse().ok());
        let present: Vec<_> = versions
            .filter_map(|v| self.place_of(&request.package, v).ok())
            .filter(|i| i.path.is_file())
            .collect();
        let version = request.choose(present.iter().map(|installed| &installed.version))?;
        present
            .into_iter()
            .find(|installed| installed.version == version)
    }

    /// Downloads what the request asks for, unless the cache has it.
    pub fn install(&self, request: &Request) -> Result<Installed, InstallError> {
        if let Package::Provider(name) = &request.package
            && !is_provider_name(name)
        {
            return Err(InstallError::Request(name.clone()));
        }
        match self.installed(request) {
            Some(installed)
                if request
                    .first_choice()
                    .is_none_or(|first| *first == installed.version) =>
            {
                Ok(installed)
            }
            // A second choice serves when the source cannot be reached.
            Some(second_choice) => match self.download(request) {
                Err(InstallError::Download { .. } | InstallError::Micromamba(_)) => {
                    Ok(second_choice)
                }
                result => result,
            },
            None => self.download(request),
        }
    }

    fn download(&self, request: &Request) -> Result<Installed, InstallError> {
        let supplier = self.supplier(&request.package)?;
        let version = match &request.wish {
            Wish::Exactly(version) => version.clone(),
            _ => {
                let offered = supplier.versions(&request.package)?;
                request
                    .choose(&offered)
                    .ok_or_else(|| unavailable(request, &*supplier, &offered))?
            }
        };
        let installed = self.place_of(&request.package, version)?;
        let Installed {
            package,
            version,
            path,
        } = &installed;
        let cache = self
            .runner
            .environment()
            .cache_dir()
            .ok_or(InstallError::NoCache)?;
        let _lock = self.lock(&cache)?;
        if path.is_file() {
            return Ok(installed);
        }
        // Under the lock, whatever is here was left by an install that was killed.
        let downloads = cache.join("downloads");
        let _ = std::fs::remove_dir_all(&downloads);
        fs_err::create_dir_all(&downloads)?;
        let staging = tempfile::tempdir_in(downloads)?;
        self.report(package, version, 0, None);
        let executable = supplier.fetch(package, version, staging.path())?;
        if executable.metadata()?.permissions().mode() & 0o111 == 0 {
            fs_err::set_permissions(&executable, PermissionsExt::from_mode(0o755))?;
        }
        fs_err::File::open(&executable)?.sync_all()?;
        path.parent().map(fs_err::create_dir_all).transpose()?;
        fs_err::rename(executable, path)?;
        Ok(installed)
    }

    fn supplier(&self, package: &Package) -> Result<Box<dyn Supplier + '_>, InstallError> {
        match (self.source, self.runner.environment().which("micromamba")) {
            (Source::Auto | Source::Conda, Some(micromamba)) => {
                Ok(Box::new(Conda::new(&self.runner, micromamba)))
            }
            (Source::Conda, None) => Err(InstallError::NoMicromamba(package.clone())),
            _ if *package == Package::Tofu => Err(InstallError::TofuNeedsConda),
            _ => Ok(Box::new(Releases::new(self))),
        }
    }

    fn place_of(&self, package: &Package, version: Version) -> Result<Installed, InstallError> {
        let folder = package
            .folder(self.runner.environment())
            .ok_or(InstallError::NoCache)?;
        let path = folder
            .join(version.to_string())
            .join(package.executable(&version));
        Ok(Installed {
            package: package.clone(),
            version,
            path,
        })
    }

    /// Waits for other installs. A blocking lock could not be cancelled.
    fn lock(&self, cache: &Path) -> Result<std::fs::File, InstallError> {
        fs_err::create_dir_all(cache)?;
        let file = fs_err::File::create(cache.join("install.lock"))?.into_file();
        loop {
            self.stop_if_cancelled()?;
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(100)),
                Err(TryLockError::Error(error)) => return Err(error.into()),
            }
        }
    }

    fn stop_if_cancelled(&self) -> Result<(), InstallError> {
        if self.runner.cancel_token().is_cancelled() {
            Err(InstallError::Interrupted)
        } else {
            Ok(())
        }
    }

    fn report(&self, package: &Package, version: &Version, bytes: u64, total: Option<u64>) {
        (self.progress)(Progress {
            package: package.clone(),
            version: version.clone(),
            bytes,
            total,
        });
    }
}

/// Names the versions next to the one asked for.
fn unavailable(
    request: &Request,
    supplier: &dyn Supplier,
    offered: &BTreeSet<Version>,
) -> InstallError {
    let stable: Vec<_> = offered
        .iter()
        .filter(|v| v.pre.is_empty() && v.build.is_empty())
        .collect();
    let at = stable.partition_point(|version| match (&request.wish, request.first_choice()) {
        (Wish::Newest(Some(series)), _) => Release::of(version) < *series,
        (_, first_choice) => first_choice.is_none_or(|first| *version < first),
    });
    let near: Vec<_> = stable
        .iter()
        .take(at + 2)
        .skip(at.saturating_sub(2))
        .map(ToString::to_string)
        .collect();
    let near = if near.is_empty() {
        String::new()
    } else {
        format!(" (nearest: {})", near.join(", "))
    };
    let hint = format!("{near}; ask for another version, or try another --source");
    InstallError::Unavailable {
        request: request.to_string(),
        place: supplier.place(),
        hint,
    }
}

pub(super) fn providers_folder(environment: &Environment) -> Option<PathBuf> {
    Some(environment.cache_dir()?.join("providers"))
}

impl Installed {
    /// `None` unless it is Terraform or OpenTofu.
    pub fn binary(&self) -> Option<Binary> {
        let release = match self.package {
            Package::Terraform => Release::of(&self.version),
            Package::Tofu => Release::Tofu,
            Package::Consul | Package::Provider(_) => return None,
        };
        Some(Binary {
            path: self.path.clone(),
            version: self.version.clone(),
            release,
            origin: BinarySource::Cache,
        })
    }

    /// `None` unless it is a provider.
    pub fn provider(&self) -> Option<Provider> {
        Provider::at(&self.path)
    }
}

impl From<RunError> for InstallError {
    fn from(error: RunError) -> Self {
        match error {
            RunError::Interrupted => Self::Interrupted,
            other => Self::Run(other),
        }
    }
}

impl fmt::Debug for Installer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Installer")
            .field("source", &self.source)
            .finish_non_exhaustive()
    }
}
