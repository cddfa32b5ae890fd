//! A publisher's release site, or a mirror of it. Trust comes from the pinned key, not from the server.

use std::collections::BTreeSet;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use super::error::InstallError;
use super::http::{Http, failed, without_credentials};
use super::request::Request;
use super::signature::{self, SignatureError};
use super::site::Published;
use super::supplier::{Reporter, Supplier, stop_if_cancelled, unavailable};
use crate::terraform::cache::CacheEntry;
use crate::terraform::files::sha256;
use crate::terraform::runner::Runner;
use crate::version::Version;

const LARGEST_ARCHIVE: u64 = 2 << 30;

pub struct Releases<'a> {
    pub runner: &'a Runner,
    pub published: Published<'a>,
    pub reporter: Reporter<'a>,
    pub http: Http,
}

impl Releases<'_> {
    fn announce(&self, url: &str) -> Result<(), InstallError> {
        stop_if_cancelled(self.runner)?;
        self.reporter.waiting_for(&without_credentials(url));
        Ok(())
    }

    fn document(&self, url: &str) -> Result<Option<Vec<u8>>, InstallError> {
        self.announce(url)?;
        self.http.document(url)
    }

    /// The checksum file, once its signature is verified.
    fn checksums(&self, version: &Version) -> Result<Option<String>, InstallError> {
        let url = self.published.checksums_url(version);
        let checksums = match self.document(&url) {
            Ok(Some(checksums)) => checksums,
            Ok(None) => return Ok(None),
            // Sites served from S3 answer 403 for a missing file. The list of versions tells whether it is one.
            Err(InstallError::Forbidden { .. }) if self.lists_only_others(version) => {
                return Ok(None);
            }
            Err(error) => return Err(error),
        };
        let signed = self
            .signature(version)?
            .ok_or_else(|| untrusted(&url, "it has no signature"))?;
        let fingerprint = &self.published.site.fingerprint;
        signature::verify(&checksums, &signed, &self.key_file()?, fingerprint)
            .map_err(|error| untrusted(&url, error))?;
        Ok(Some(String::from_utf8_lossy_owned(checksums)))
    }

    fn lists_only_others(&self, version: &Version) -> bool {
        self.versions()
            .is_ok_and(|listed| !listed.is_empty() && !listed.contains(version))
    }

    fn signature(&self, version: &Version) -> Result<Option<Vec<u8>>, InstallError> {
        let mut answer = Ok(None);
        for url in self.published.signature_urls(version) {
            answer = self.document(&url);
            if !matches!(answer, Ok(None) | Err(InstallError::Forbidden { .. })) {
                break;
            }
        }
        answer
    }

    /// The first file that has the pinned key. The copy in the cache comes last, since it may lack a revocation.
    fn key_file(&self) -> Result<String, InstallError> {
        let site = self.published.site;
        let cached = CacheEntry::named(self.runner.environment(), "keys", &site.fingerprint);
        let mut reasons = Vec::new();
        for url in &site.key_urls {
            let failure = match self.document(url) {
                Ok(Some(bytes)) => {
                    let text = String::from_utf8_lossy_owned(bytes);
                    if signature::has_key(&text, &site.fingerprint) {
                        // A site that lags behind must not make us forget a revocation.
                        let revocations =
                            |text: &str| signature::revocations(text, &site.fingerprint);
                        if let Some(copy) = cached
                            .read()
                            .filter(|copy| revocations(copy) > revocations(&text))
                        {
                            return Ok(format!("{copy}\n{text}"));
                        }
                        cached.write(&text);
                        return Ok(text);
                    }
                    failed(url, SignatureError::WrongKey(site.fingerprint.clone()))
                }
                Ok(None) => failed(url, "not found"),
                Err(InstallError::Interrupted) => return Err(InstallError::Interrupted),
                Err(error) => error,
            };
            reasons.push(failure.without_remedy());
        }
        let copy = cached
            .read()
            .filter(|text| signature::has_key(text, &site.fingerprint));
        copy.ok_or(InstallError::NoKey {
            variable: self.published.key_variable(),
            reasons,
        })
    }

    /// The signed checksums of a release's archives for all platforms. None if the site lacks that release.
    pub fn archive_checksums(&self, version: &Version) -> Result<Vec<String>, InstallError> {
        let listed = self.checksums(version)?;
        let lines = listed
            .iter()
            .flat_map(|text| text.lines())
            .filter_map(|line| line.split_once(' '));
        let archives = lines.filter(|(sum, file)| {
            file.trim_end().ends_with(".zip") && sum.bytes().all(|byte| byte.is_ascii_hexdigit())
        });
        Ok(archives.map(|(sum, _)| sum.to_ascii_lowercase()).collect())
    }

    fn save(&self, url: &str, file: &mut impl Write) -> Result<(), InstallError> {
        self.announce(url)?;
        let body = self
            .http
            .open(url)?
            .ok_or_else(|| failed(url, "not found"))?;
        let total = body.content_length();
        let mut reader = body.into_with_config().limit(LARGEST_ARCHIVE).reader();
        let mut buffer = vec![0; 1 << 17];
        let mut bytes = 0;
        loop {
            stop_if_cancelled(self.runner)?;
            let length = reader
                .read(&mut buffer)
                .map_err(|error| self.http.failure(url, error.into()))?;
            if length == 0 {
                return Ok(());
            }
            file.write_all(&buffer[..length])?;
            bytes += length as u64;
            self.reporter
                .received(&without_credentials(url), bytes, total);
        }
    }
}

impl Supplier for Releases<'_> {
    fn name(&self) -> String {
        without_credentials(&self.published.site.base_url)
    }

    fn versions(&self) -> Result<BTreeSet<Version>, InstallError> {
        let url = self.published.index_url();
        let Some(index) = self.document(&url)? else {
            return Ok(BTreeSet::new());
        };
        self.published
            .versions_in(&index)
            .map_err(|error| failed(&url, error))
    }

    fn fetch(&self, version: &Version, staging: &Path) -> Result<PathBuf, InstallError> {
        let package = &self.reporter.request.package;
        let checksums = self.checksums(version)?.unwrap_or_default();
        let listed = self
            .published
            .archives(version)
            .into_iter()
            .find_map(|archive| {
                let mut lines = checksums.lines().filter_map(|line| line.split_once(' '));
                lines
                    .find(|(_, file)| file.trim() == archive)
                    .map(|(checksum, _)| (checksum, self.published.file_url(version, &archive)))
            });
        let Some((checksum, url)) = listed else {
            let request = Request::exact(package.clone(), version.clone());
            return Err(unavailable(
                &request,
                self,
                &self.versions().unwrap_or_default(),
            ));
        };
        let mut archive = tempfile::tempfile_in(staging)?;
        self.save(&url, &mut archive)?;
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

fn untrusted(url: &str, reason: impl ToString) -> InstallError {
    InstallError::Untrusted {
        url: without_credentials(url),
        reason: reason.to_string(),
    }
}
