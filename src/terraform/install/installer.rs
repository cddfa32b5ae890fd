//! Chooses a supplier and a version, and puts the download into the cache.

use std::fmt;
use std::fs::TryLockError;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::conda::Conda;
use super::error::InstallError;
use super::http::{self, Http};
use super::package::Package;
use super::releases::Releases;
use super::request::{Request, WantedVersion};
use super::site::{Published, Publisher, ReleaseSite};
use super::supplier::{Progress, Reporter, Supplier, stop_if_cancelled, unavailable};
use crate::terraform::binary::{Binary, BinarySource};
use crate::terraform::files::{entries, file_name};
use crate::terraform::providers::{Provider, is_provider_name};
use crate::terraform::runner::Runner;
use crate::version::{Release, Version};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Source {
    /// conda-forge when micromamba is on PATH, otherwise the publisher's releases
    #[default]
    Auto,
    /// conda-forge, through micromamba
    Conda,
    /// HashiCorp's and OpenTofu's releases, checked against their signed checksums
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
    hashicorp: ReleaseSite,
    opentofu: ReleaseSite,
    ignores_proxy: bool,
    progress: Arc<dyn Fn(Progress) + Send + Sync>,
}

impl Installer {
    pub fn new(runner: &Runner) -> Self {
        Self {
            runner: runner.clone(),
            source: Source::Auto,
            hashicorp: Publisher::HashiCorp.site(runner.environment()),
            opentofu: Publisher::OpenTofu.site(runner.environment()),
            ignores_proxy: false,
            progress: Arc::new(drop),
        }
    }

    pub fn source(self, source: Source) -> Self {
        Self { source, ..self }
    }

    /// Takes every release from a site on this machine, without a proxy. For tests, which sign with their own key.
    pub fn local_site(self, site: ReleaseSite) -> Self {
        Self {
            hashicorp: site.clone(),
            opentofu: site,
            ignores_proxy: true,
            ..self
        }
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
            Err(error) if error.is_unanswered() => Ok(installed),
            result => result,
        }
    }

    /// Asks the source which release suits the request, and downloads that unless the cache has it.
    pub fn download(&self, request: &Request) -> Result<Installed, InstallError> {
        let supplier = self.supplier(request)?;
        let version = match &request.wanted {
            WantedVersion::Exactly(version) => version.clone(),
            _ => {
                let offered = supplier.versions()?;
                request
                    .choose(&offered)
                    .ok_or_else(|| unavailable(request, &*supplier, &offered))?
            }
        };
        let installed = self.in_cache(&request.package, version)?;
        let Installed { version, path, .. } = &installed;
        let cache = self
            .runner
            .environment()
            .cache_dir()
            .ok_or(InstallError::NoCache)?;
        let _lock = self.lock(&cache, request)?;
        if path.is_file() {
            return Ok(installed);
        }
        // Under the lock, whatever is here was left by an install that was killed.
        let downloads = cache.join("downloads");
        let _ = std::fs::remove_dir_all(&downloads);
        fs_err::create_dir_all(&downloads)?;
        let staging = tempfile::tempdir_in(downloads)?;
        let executable = supplier.fetch(version, staging.path())?;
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
        let request = Request::exact(Package::Provider(provider.to_owned()), version.clone());
        self.releases(&request, Publisher::HashiCorp)?
            .archive_checksums(version)
    }

    fn supplier<'a>(
        &'a self,
        request: &'a Request,
    ) -> Result<Box<dyn Supplier + 'a>, InstallError> {
        let environment = self.runner.environment();
        let publisher = Publisher::of(&request.package);
        match (self.source, environment.which("micromamba"), publisher) {
            (Source::Auto | Source::Conda, Some(micromamba), _) => {
                let (reporter, timeout) = (self.reporter(request), http::timeout(environment)?);
                Ok(Box::new(Conda::new(
                    &self.runner,
                    micromamba,
                    reporter,
                    timeout,
                )))
            }
            (Source::Auto | Source::Releases, _, Some(publisher)) => {
                Ok(Box::new(self.releases(request, publisher)?))
            }
            (Source::Releases, _, None) => Err(InstallError::OnlyOnConda(request.package.clone())),
            (Source::Auto | Source::Conda, None, _) => {
                Err(InstallError::NoMicromamba(request.package.clone()))
            }
        }
    }

    fn releases<'a>(
        &'a self,
        request: &'a Request,
        publisher: Publisher,
    ) -> Result<Releases<'a>, InstallError> {
        let site = match publisher {
            Publisher::HashiCorp => &self.hashicorp,
            Publisher::OpenTofu => &self.opentofu,
        };
        let mut settings = http::settings();
        if self.ignores_proxy {
            settings = settings.proxy(None);
        }
        Ok(Releases {
            runner: &self.runner,
            published: Published::new(&request.package, publisher, site),
            reporter: self.reporter(request),
            http: Http::new(settings, http::timeout(self.runner.environment())?),
        })
    }

    fn reporter<'a>(&'a self, request: &'a Request) -> Reporter<'a> {
        Reporter {
            request,
            listener: &*self.progress,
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
    fn lock(&self, cache: &Path, request: &Request) -> Result<std::fs::File, InstallError> {
        fs_err::create_dir_all(cache)?;
        let file = fs_err::File::create(cache.join("install.lock"))?.into_file();
        let mut is_announced = false;
        loop {
            stop_if_cancelled(&self.runner)?;
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::WouldBlock) if !is_announced => {
                    is_announced = true;
                    self.reporter(request)
                        .waiting_for("another install into the same cache");
                }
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
