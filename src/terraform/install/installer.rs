//! Chooses a supplier and a version, and puts the download into the cache.

use std::fmt;
use std::fs::TryLockError;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::conda::Conda;
use super::error::InstallError;
use super::package::Package;
use super::releases::{ReleaseSite, Releases};
use super::request::{Request, WantedVersion};
use super::supplier::{Progress, Supplier, stop_if_cancelled, unavailable};
use crate::terraform::binary::{Binary, BinarySource};
use crate::terraform::files::{entries, file_name};
use crate::terraform::providers::{Provider, is_provider_name};
use crate::terraform::runner::Runner;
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

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Installed {
    pub package: Package,
    pub version: Version,
    /// The executable.
    pub path: PathBuf,
}

/// Safe to use from several threads and processes at once. Stops when the runner's token is cancelled.
#[derive(Clone)]
pub struct Installer {
    runner: Runner,
    source: Source,
    site: ReleaseSite,
    progress: Arc<dyn Fn(Progress) + Send + Sync>,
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

    /// The version in the cache that suits the request best.
    pub fn installed(&self, request: &Request) -> Option<Installed> {
        let folders = entries(&request.package.folder(self.runner.environment())?);
        let versions = folders
            .iter()
            .filter_map(|folder| file_name(folder).parse().ok());
        let present: Vec<_> = versions
            .filter_map(|version| self.in_cache(&request.package, version).ok())
            .filter(|installed| installed.path.is_file())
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
        let Some(installed) = self.installed(request) else {
            return self.download(request);
        };
        if request
            .first_choice()
            .is_none_or(|first| *first == installed.version)
        {
            return Ok(installed);
        }
        // The cache has only a second choice. Use it if the source cannot be reached.
        match self.download(request) {
            Err(InstallError::Download { .. } | InstallError::Micromamba(_)) => Ok(installed),
            result => result,
        }
    }

    /// Asks the source which release suits the request, and downloads that unless the cache has it.
    pub fn download(&self, request: &Request) -> Result<Installed, InstallError> {
        let supplier = self.supplier(&request.package)?;
        let version = match &request.wanted {
            WantedVersion::Exactly(version) => version.clone(),
            _ => {
                let offered = supplier.versions(&request.package)?;
                request
                    .choose(&offered)
                    .ok_or_else(|| unavailable(request, &*supplier, &offered))?
            }
        };
        let installed = self.in_cache(&request.package, version)?;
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
        (self.progress)(Progress {
            package: package.clone(),
            version: version.clone(),
            bytes: 0,
            total: None,
        });
        let executable = supplier.fetch(package, version, staging.path())?;
        if executable.metadata()?.permissions().mode() & 0o111 == 0 {
            fs_err::set_permissions(&executable, PermissionsExt::from_mode(0o755))?;
        }
        fs_err::File::open(&executable)?.sync_all()?;
        if let Some(folder) = path.parent() {
            fs_err::create_dir_all(folder)?;
        }
        fs_err::rename(executable, path)?;
        Ok(installed)
    }

    /// The checksums that HashiCorp has signed for one of its providers, for every platform.
    pub fn published_checksums(
        &self,
        provider: &str,
        version: &Version,
    ) -> Result<Vec<String>, InstallError> {
        let site = Releases::new(&self.runner, &self.site, &*self.progress);
        site.archive_checksums(&Package::Provider(provider.to_owned()), version)
    }

    fn supplier(&self, package: &Package) -> Result<Box<dyn Supplier + '_>, InstallError> {
        match (self.source, self.runner.environment().which("micromamba")) {
            (Source::Auto | Source::Conda, Some(micromamba)) => {
                Ok(Box::new(Conda::new(&self.runner, micromamba)))
            }
            (Source::Conda, None) => Err(InstallError::NoMicromamba(package.clone())),
            _ if *package == Package::Tofu => Err(InstallError::TofuNeedsConda),
            _ => Ok(Box::new(Releases::new(
                &self.runner,
                &self.site,
                &*self.progress,
            ))),
        }
    }

    /// Where this version belongs in the cache, whether or not it is there yet.
    fn in_cache(&self, package: &Package, version: Version) -> Result<Installed, InstallError> {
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

    /// Waits for other installs. It polls, because waiting in a blocking call could not be cancelled.
    fn lock(&self, cache: &Path) -> Result<std::fs::File, InstallError> {
        fs_err::create_dir_all(cache)?;
        let file = fs_err::File::create(cache.join("install.lock"))?.into_file();
        loop {
            stop_if_cancelled(&self.runner)?;
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(100)),
                Err(TryLockError::Error(error)) => return Err(error.into()),
            }
        }
    }
}

impl Installed {
    /// `None` unless it is Terraform or OpenTofu.
    pub fn binary(&self) -> Option<Binary> {
        let release = match self.package {
            Package::Terraform => Release::of(&self.version),
            Package::Tofu => Release::Tofu,
            Package::Consul | Package::Terragrunt | Package::Provider(_) => return None,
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

impl fmt::Debug for Installer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Installer")
            .field("source", &self.source)
            .finish_non_exhaustive()
    }
}
