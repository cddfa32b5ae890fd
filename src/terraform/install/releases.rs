//! HashiCorp's release site, or a mirror of it. Trust comes from the pinned key, not from the server.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;

use super::error::InstallError;
use super::package::Package;
use super::request::Request;
use super::signature;
use super::supplier::{Progress, Supplier, stop_if_cancelled, unavailable};
use crate::terraform::environment::Environment;
use crate::terraform::files::sha256;
use crate::terraform::platform;
use crate::terraform::runner::Runner;
use crate::version::Version;

const BASE_URL: &str = "https://releases.hashicorp.com";
const KEY_URL: &str = "https://www.hashicorp.com/.well-known/pgp-key.txt";
const FINGERPRINT: &str = "C874011F0AB405110D02105534365D9472D7468F";
const LARGEST_DOCUMENT: u64 = 64 << 20;
const LARGEST_ARCHIVE: u64 = 2 << 30;
const TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReleaseSite {
    pub base_url: String,
    pub key_url: String,
    /// Of the key that signs the checksums. No variable or option changes it.
    pub fingerprint: String,
}

impl ReleaseSite {
    /// HashiCorp's site, or the mirror that `TFUPLIFT_RELEASES_URL` and `TFUPLIFT_KEY_URL` name.
    pub fn from_environment(environment: &Environment) -> Self {
        let url = |name, usual: &str| {
            environment
                .get(name)
                .map_or(usual.into(), |url| url.to_string_lossy().into())
        };
        Self {
            base_url: url("TFUPLIFT_RELEASES_URL", BASE_URL),
            key_url: url("TFUPLIFT_KEY_URL", KEY_URL),
            fingerprint: FINGERPRINT.to_owned(),
        }
    }
}

pub struct Releases<'a> {
    runner: &'a Runner,
    site: &'a ReleaseSite,
    on_progress: &'a dyn Fn(Progress),
    agent: ureq::Agent,
}

#[derive(Deserialize)]
struct Index {
    versions: BTreeMap<String, IndexedVersion>,
}

#[derive(Deserialize)]
struct IndexedVersion {
    builds: Option<Vec<Build>>,
}

#[derive(Deserialize)]
struct Build {
    os: String,
    arch: String,
}

impl<'a> Releases<'a> {
    pub fn new(
        runner: &'a Runner,
        site: &'a ReleaseSite,
        on_progress: &'a dyn Fn(Progress),
    ) -> Self {
        let has_proxy = runner.environment().vars().any(|(name, _)| {
            let name = name.to_ascii_lowercase();
            name.as_encoded_bytes().ends_with(b"_proxy")
        });
        let proxy = if has_proxy {
            ureq::Proxy::try_from_env()
        } else {
            None
        };
        let config = ureq::Agent::config_builder()
            .user_agent(concat!("tfuplift/", env!("CARGO_PKG_VERSION")))
            .proxy(proxy)
            .timeout_resolve(Some(TIMEOUT))
            .timeout_connect(Some(TIMEOUT))
            .timeout_per_read(Some(TIMEOUT));
        Self {
            runner,
            site,
            on_progress,
            agent: config.build().new_agent(),
        }
    }

    fn url(&self, path: &str) -> String {
        format!("{}/{path}", self.site.base_url.trim_end_matches('/'))
    }

    /// `None` if the site has no such file. Sites served from S3 say so with 403.
    fn open(&self, url: &str) -> Result<Option<ureq::Body>, InstallError> {
        stop_if_cancelled(self.runner)?;
        match self.agent.get(url).call() {
            Ok(response) => Ok(Some(response.into_body())),
            Err(ureq::Error::StatusCode(403 | 404)) => Ok(None),
            Err(error) => Err(failed(url, error)),
        }
    }

    fn document(&self, url: &str) -> Result<Option<Vec<u8>>, InstallError> {
        let Some(body) = self.open(url)? else {
            return Ok(None);
        };
        let read = body
            .into_with_config()
            .limit(LARGEST_DOCUMENT)
            .read_to_vec();
        read.map(Some).map_err(|error| failed(url, error))
    }

    /// The checksum file, once its signature is verified.
    fn checksums(&self, url: &str) -> Result<Option<String>, InstallError> {
        let ReleaseSite {
            key_url,
            fingerprint,
            ..
        } = self.site;
        let Some(checksums) = self.document(url)? else {
            return Ok(None);
        };
        // For releases from before April 2021, the plain `.sig` may be by the key that was then revoked.
        let key_id = fingerprint
            .get(fingerprint.len().saturating_sub(8)..)
            .unwrap_or_default();
        let signed = match self.document(&format!("{url}.{key_id}.sig"))? {
            Some(signed) => signed,
            None => self
                .document(&format!("{url}.sig"))?
                .ok_or_else(|| untrusted(url, "it has no signature"))?,
        };
        let key = self
            .document(key_url)?
            .ok_or_else(|| failed(key_url, "not found"))?;
        signature::verify(
            &checksums,
            &signed,
            &String::from_utf8_lossy(&key),
            fingerprint,
        )
        .map_err(|error| untrusted(url, error))?;
        Ok(Some(String::from_utf8_lossy(&checksums).into_owned()))
    }

    /// The signed checksums of a release's archives for all platforms. None if the site lacks that release.
    pub fn archive_checksums(
        &self,
        package: &Package,
        version: &Version,
    ) -> Result<Vec<String>, InstallError> {
        let name = package.published_name();
        let listed =
            self.checksums(&self.url(&format!("{name}/{version}/{name}_{version}_SHA256SUMS")))?;
        let lines = listed
            .iter()
            .flat_map(|text| text.lines())
            .filter_map(|line| line.split_once(' '));
        let archives = lines.filter(|(sum, file)| {
            file.trim_end().ends_with(".zip") && sum.bytes().all(|byte| byte.is_ascii_hexdigit())
        });
        Ok(archives.map(|(sum, _)| sum.to_ascii_lowercase()).collect())
    }

    fn save(
        &self,
        url: &str,
        file: &mut impl Write,
        report: impl Fn(u64, Option<u64>),
    ) -> Result<(), InstallError> {
        let body = self.open(url)?.ok_or_else(|| failed(url, "not found"))?;
        let total = body.content_length();
        let mut reader = body.into_with_config().limit(LARGEST_ARCHIVE).reader();
        let mut buffer = vec![0; 1 << 17];
        let mut bytes = 0;
        loop {
            stop_if_cancelled(self.runner)?;
            let length = reader
                .read(&mut buffer)
                .map_err(|error| failed(url, error))?;
            if length == 0 {
                return Ok(());
            }
            file.write_all(&buffer[..length])?;
            bytes += length as u64;
            report(bytes, total);
        }
    }
}

impl Supplier for Releases<'_> {
    fn name(&self) -> String {
        without_credentials(&self.site.base_url)
    }

    fn versions(&self, package: &Package) -> Result<BTreeSet<Version>, InstallError> {
        let url = self.url(&format!("{}/index.json", package.published_name()));
        let Some(json) = self.document(&url)? else {
            return Ok(BTreeSet::new());
        };
        let index: Index = serde_json::from_slice(&json).map_err(|error| failed(&url, error))?;
        let runnable = platform::runnable();
        let runs_here = |build: &Build| runnable.contains(&format!("{}_{}", build.os, build.arch));
        let versions = index
            .versions
            .into_iter()
            .filter(|(_, v)| v.builds.iter().flatten().any(runs_here));
        Ok(versions
            .filter_map(|(version, _)| version.parse().ok())
            .collect())
    }

    fn fetch(
        &self,
        package: &Package,
        version: &Version,
        staging: &Path,
    ) -> Result<PathBuf, InstallError> {
        let name = package.published_name();
        let url_of = |file: &str| self.url(&format!("{name}/{version}/{file}"));
        let checksums = self
            .checksums(&url_of(&format!("{name}_{version}_SHA256SUMS")))?
            .unwrap_or_default();
        let listed = platform::runnable().into_iter().find_map(|platform| {
            let archive = format!("{name}_{version}_{platform}.zip");
            let mut lines = checksums.lines().filter_map(|line| line.split_once(' '));
            lines
                .find(|(_, file)| file.trim() == archive)
                .map(|(checksum, _)| (checksum, url_of(&archive)))
        });
        let Some((checksum, url)) = listed else {
            let request = Request::exact(package.clone(), version.clone());
            return Err(unavailable(
                &request,
                self,
                &self.versions(package).unwrap_or_default(),
            ));
        };
        let mut archive = tempfile::tempfile_in(staging)?;
        self.save(&url, &mut archive, |bytes, total| {
            (self.on_progress)(Progress {
                package: package.clone(),
                version: version.clone(),
                bytes,
                total,
            });
        })?;
        archive.rewind()?;
        if !sha256(&archive)?.eq_ignore_ascii_case(checksum) {
            return Err(untrusted(&url, "its checksum is not the signed one"));
        }
        let mut zip = zip::ZipArchive::new(archive).map_err(|error| failed(&url, error))?;
        let position = (0..zip.len())
            .find(|&at| {
                zip.by_index_raw(at).is_ok_and(|entry| {
                    package.is_executable(version, &String::from_utf8_lossy(entry.name_raw()))
                })
            })
            .ok_or_else(|| InstallError::NoExecutable(package.clone()))?;
        let executable = staging.join("executable");
        let mut entry = zip
            .by_index(position)
            .map_err(|error| failed(&url, error))?;
        io::copy(&mut entry, &mut fs_err::File::create(&executable)?)?;
        Ok(executable)
    }
}

fn failed(url: &str, reason: impl ToString) -> InstallError {
    InstallError::Download {
        url: without_credentials(url),
        reason: reason.to_string(),
    }
}

fn untrusted(url: &str, reason: impl ToString) -> InstallError {
    InstallError::Untrusted {
        url: without_credentials(url),
        reason: reason.to_string(),
    }
}

/// A mirror's URL may have a password in it.
fn without_credentials(url: &str) -> String {
    match (url.split_once("://"), url.rsplit_once('@')) {
        (Some((scheme, _)), Some((_, rest))) => format!("{scheme}://{rest}"),
        _ => url.to_owned(),
    }
}
