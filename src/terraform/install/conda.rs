//! conda-forge's builds, through micromamba, which checks each package against the channel's index.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;

use super::error::InstallError;
use super::package::Package;
use super::request::Request;
use super::supplier::{Reporter, Supplier, unavailable};
use crate::terraform::files::file_name;
use crate::terraform::invocation::quote;
use crate::terraform::platform;
use crate::terraform::process::Limits;
use crate::terraform::runner::{Job, Output, RunError, Runner};
use crate::version::Version;

/// micromamba does not tell how much has arrived, so each of its runs gets this many times the usual timeout.
const TIMEOUTS_PER_RUN: u32 = 10;

pub struct Conda<'a> {
    runner: &'a Runner,
    micromamba: PathBuf,
    package: &'a Package,
    reporter: Reporter<'a>,
    timeout: Duration,
}

#[derive(Deserialize)]
struct Search {
    result: SearchResult,
}

#[derive(Deserialize)]
struct SearchResult {
    #[serde(default)]
    pkgs: Vec<Build>,
}

#[derive(Deserialize)]
struct Build {
    name: String,
    version: String,
}

impl<'a> Conda<'a> {
    pub fn new(
        runner: &'a Runner,
        micromamba: PathBuf,
        reporter: Reporter<'a>,
        timeout: Duration,
    ) -> Self {
        Self {
            runner,
            micromamba,
            package: &reporter.request.package,
            reporter,
            timeout,
        }
    }

    /// `what` is the thing that it downloads.
    fn run_on_channel(
        &self,
        what: &str,
        words: &[&OsStr],
        subdir: &str,
    ) -> Result<Output, InstallError> {
        let channel = [
            "--override-channels",
            "-c",
            "conda-forge",
            "--platform",
            subdir,
        ]
        .map(OsStr::new);
        let awaited = format!("micromamba to get {what} from conda-forge");
        self.reporter.waiting_for(&awaited);
        match self.run(&[words, &channel].concat()) {
            Err(InstallError::Run(RunError::TimedOut { after, .. })) => {
                Err(InstallError::Stalled { awaited, after })
            }
            result => result,
        }
    }

    fn run(&self, words: &[&OsStr]) -> Result<Output, InstallError> {
        let args: Vec<OsString> = words.iter().map(OsString::from).collect();
        let mut shown = vec![quote(&self.micromamba.to_string_lossy())];
        shown.extend(args.iter().map(|arg| quote(&arg.to_string_lossy())));
        let output = self.runner.execute(Job {
            shown: shown.join(" "),
            program: self.micromamba.clone(),
            args,
            dir: "/".into(),
            quiet: true,
            limits: Some(Limits {
                time: self.timeout * TIMEOUTS_PER_RUN,
                bytes: u64::MAX,
            }),
            ..Job::default()
        })?;
        if output.succeeded() {
            Ok(output)
        } else {
            Err(InstallError::Micromamba(output.error_text()))
        }
    }

    fn versions_in(&self, subdir: &str) -> Result<BTreeSet<Version>, InstallError> {
        let name = self.package.published_name();
        let output = self.run_on_channel(
            "the list of versions",
            &["search", "--json", &name].map(OsStr::new),
            subdir,
        )?;
        let search: Search = serde_json::from_slice(&output.stdout).map_err(|error| {
            InstallError::Micromamba(format!("its search result cannot be read: {error}"))
        })?;
        let builds = search
            .result
            .pkgs
            .into_iter()
            .filter(|build| build.name == name);
        Ok(builds
            .filter_map(|build| build.version.parse().ok())
            .collect())
    }

    /// Installs into a temporary prefix, and keeps only the executable.
    fn extract(
        &self,
        version: &Version,
        subdir: &str,
        staging: &Path,
    ) -> Result<PathBuf, InstallError> {
        let package = self.package;
        let prefix = staging.join("prefix");
        let executable = staging.join("executable");
        let in_prefix = [
            "--quiet".as_ref(),
            "--yes".as_ref(),
            "--prefix".as_ref(),
            prefix.as_os_str(),
        ];
        let spec = format!("{}=={version}", package.published_name());
        let create = ["create", "--no-deps", &spec].map(OsStr::new);
        self.run_on_channel("the package", &[&create[..], &in_prefix].concat(), subdir)?;
        // Older providers are in `bin`, newer ones in the registry's layout.
        let files = ignore::WalkBuilder::new(&prefix)
            .standard_filters(false)
            .build()
            .flatten();
        let found = files
            .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()))
            .map(ignore::DirEntry::into_path)
            .filter(|path| package.is_executable(version, file_name(path)))
            .max_by_key(|path| path.metadata().map_or(0, |stat| stat.len()))
            .ok_or_else(|| InstallError::NoExecutable(package.clone()))?;
        fs_err::rename(found, &executable)?;
        // Takes the prefix off the user's list of environments. A stale entry there is no reason to fail.
        let _ = self.run(&[&["env", "remove"].map(OsStr::new)[..], &in_prefix].concat());
        Ok(executable)
    }
}

impl Supplier for Conda<'_> {
    fn name(&self) -> String {
        "conda-forge".to_owned()
    }

    fn versions(&self) -> Result<BTreeSet<Version>, InstallError> {
        let mut versions = BTreeSet::new();
        for subdir in subdirs() {
            versions.extend(self.versions_in(&subdir)?);
        }
        Ok(versions)
    }

    fn fetch(&self, version: &Version, staging: &Path) -> Result<PathBuf, InstallError> {
        let mut offered = BTreeSet::new();
        for subdir in subdirs() {
            offered.extend(self.versions_in(&subdir)?);
            if offered.contains(version) {
                return self.extract(version, &subdir, staging);
            }
        }
        Err(unavailable(
            &Request::exact(self.package.clone(), version.clone()),
            self,
            &offered,
        ))
    }
}

/// conda's names for the platforms that run here.
fn subdirs() -> impl Iterator<Item = String> {
    platform::runnable()
        .into_iter()
        .map(|platform| match platform.as_str() {
            "linux_arm64" => "linux-aarch64".to_owned(),
            other => other
                .replace("darwin", "osx")
                .replace("_amd64", "-64")
                .replace('_', "-"),
        })
}
