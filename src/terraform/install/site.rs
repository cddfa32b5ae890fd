//! Where HashiCorp and OpenTofu publish their releases, and how each names its files.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::package::Package;
use crate::terraform::environment::Environment;
use crate::terraform::platform::{self, Build};
use crate::version::Version;

const HASHICORP_URL: &str = "https://releases.hashicorp.com";
const HASHICORP_FINGERPRINT: &str = "C874011F0AB405110D02105534365D9472D7468F";
const HASHICORP_KEY_URLS: [&str; 3] = [
    "https://www.hashicorp.com/.well-known/pgp-key.txt",
    "https://keybase.io/hashicorp/pgp_keys.asc",
    "https://keys.openpgp.org/vks/v1/by-fingerprint/C874011F0AB405110D02105534365D9472D7468F",
];

const TOFU_URL: &str = "https://github.com/opentofu/opentofu/releases/download";
const TOFU_INDEX_URL: &str = "https://get.opentofu.org/tofu/api.json";
const TOFU_FINGERPRINT: &str = "E3E6E43D84CB852EADB0051D0C0AF313E5FD9F80";
/// OpenTofu asks that its key is not taken from a key server.
const TOFU_KEY_URL: &str = "https://get.opentofu.org/opentofu.asc";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReleaseSite {
    pub base_url: String,
    /// They are tried in this order.
    pub key_urls: Vec<String>,
    /// Of the key that signs the checksums. No variable or option changes it.
    pub fingerprint: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Publisher {
    HashiCorp,
    OpenTofu,
}

/// The files of one package on a site.
pub struct Published<'a> {
    pub site: &'a ReleaseSite,
    publisher: Publisher,
    /// What the names of its files start with.
    product: String,
}

#[derive(Deserialize)]
struct HashiCorpIndex {
    versions: BTreeMap<String, HashiCorpVersion>,
}

#[derive(Deserialize)]
struct HashiCorpVersion {
    builds: Option<Vec<Build>>,
}

#[derive(Deserialize)]
struct TofuIndex {
    versions: Vec<TofuVersion>,
}

#[derive(Deserialize)]
struct TofuVersion {
    id: String,
    files: Vec<String>,
}

impl Publisher {
    /// `None` for a package that only conda-forge has.
    pub fn of(package: &Package) -> Option<Self> {
        match package {
            Package::Terraform | Package::Consul | Package::Provider(_) => Some(Self::HashiCorp),
            Package::Tofu => Some(Self::OpenTofu),
            Package::Terragrunt => None,
        }
    }

    /// The variable that names another place for its key.
    pub fn key_variable(self) -> &'static str {
        match self {
            Self::HashiCorp => "TFUPLIFT_KEY_URL",
            Self::OpenTofu => "TFUPLIFT_TOFU_KEY_URL",
        }
    }

    /// Its own site, or the mirror that the variables name.
    pub fn site(self, environment: &Environment) -> ReleaseSite {
        let given = |name| Some(environment.get(name)?.to_string_lossy().into_owned());
        let (variable, usual_url, usual_key_urls, fingerprint) = match self {
            Self::HashiCorp => (
                "TFUPLIFT_RELEASES_URL",
                HASHICORP_URL,
                &HASHICORP_KEY_URLS[..],
                HASHICORP_FINGERPRINT,
            ),
            Self::OpenTofu => (
                "TFUPLIFT_TOFU_RELEASES_URL",
                TOFU_URL,
                &[TOFU_KEY_URL][..],
                TOFU_FINGERPRINT,
            ),
        };
        ReleaseSite {
            base_url: given(variable).unwrap_or(usual_url.to_owned()),
            key_urls: match given(self.key_variable()) {
                Some(url) => vec![url],
                None => usual_key_urls.iter().map(ToString::to_string).collect(),
            },
            fingerprint: fingerprint.to_owned(),
        }
    }
}

impl<'a> Published<'a> {
    pub fn new(package: &Package, publisher: Publisher, site: &'a ReleaseSite) -> Self {
        let product = match publisher {
            Publisher::HashiCorp => package.published_name(),
            Publisher::OpenTofu => "tofu".to_owned(),
        };
        Self {
            site,
            publisher,
            product,
        }
    }

    pub fn key_variable(&self) -> &'static str {
        self.publisher.key_variable()
    }

    fn base_url(&self) -> &str {
        self.site.base_url.trim_end_matches('/')
    }

    /// Of the list of versions.
    pub fn index_url(&self) -> String {
        match (self.publisher, self.base_url()) {
            (Publisher::HashiCorp, base) => format!("{base}/{}/index.json", self.product),
            (Publisher::OpenTofu, TOFU_URL) => TOFU_INDEX_URL.to_owned(),
            (Publisher::OpenTofu, mirror) => format!("{mirror}/api.json"),
        }
    }

    pub fn file_url(&self, version: &Version, file: &str) -> String {
        let base = self.base_url();
        match self.publisher {
            Publisher::HashiCorp => format!("{base}/{}/{version}/{file}", self.product),
            Publisher::OpenTofu => format!("{base}/v{version}/{file}"),
        }
    }

    pub fn checksums_url(&self, version: &Version) -> String {
        self.file_url(version, &format!("{}_{version}_SHA256SUMS", self.product))
    }

    /// Where the signature of the checksums may be. The first that exists counts.
    pub fn signature_urls(&self, version: &Version) -> Vec<String> {
        let url = self.checksums_url(version);
        match self.publisher {
            // For releases from before April 2021, the plain `.sig` may be by the key that was then revoked.
            Publisher::HashiCorp => {
                let fingerprint = &self.site.fingerprint;
                let key_id = fingerprint
                    .get(fingerprint.len().saturating_sub(8)..)
                    .unwrap_or_default();
                vec![format!("{url}.{key_id}.sig"), format!("{url}.sig")]
            }
            // Its `.sig` is cosign's, not OpenPGP's.
            Publisher::OpenTofu => vec![format!("{url}.gpgsig")],
        }
    }

    /// The names of the archives that would run here, the native one first.
    pub fn archives(&self, version: &Version) -> Vec<String> {
        let name = |platform| format!("{}_{version}_{platform}.zip", self.product);
        platform::runnable().into_iter().map(name).collect()
    }

    /// The versions in the list that run here.
    pub fn versions_in(&self, index: &[u8]) -> serde_json::Result<BTreeSet<Version>> {
        let mut versions = BTreeSet::new();
        match self.publisher {
            Publisher::HashiCorp => {
                let runnable = platform::runnable();
                for (version, listed) in serde_json::from_slice::<HashiCorpIndex>(index)?.versions {
                    let mut builds = listed.builds.iter().flatten();
                    if builds.any(|build| runnable.contains(&build.platform())) {
                        versions.extend(version.parse().ok());
                    }
                }
            }
            Publisher::OpenTofu => {
                for listed in serde_json::from_slice::<TofuIndex>(index)?.versions {
                    if let Ok(version) = listed.id.parse()
                        && self
                            .archives(&version)
                            .iter()
                            .any(|archive| listed.files.contains(archive))
                    {
                        versions.insert(version);
                    }
                }
            }
        }
        Ok(versions)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn opentofu_has_its_list_and_its_files_on_different_hosts() {
        let site = Publisher::OpenTofu.site(&Environment::default());
        let published = Published::new(&Package::Tofu, Publisher::OpenTofu, &site);
        assert_eq!(
            published.index_url(),
            "https://get.opentofu.org/tofu/api.json"
        );
        assert_eq!(
            published.signature_urls(&Version::new(1, 8, 0)),
            [
                "https://github.com/opentofu/opentofu/releases/download/v1.8.0/tofu_1.8.0_SHA256SUMS.gpgsig"
            ]
        );
    }

    #[test]
    fn a_given_key_url_is_the_only_one_that_is_asked() {
        let environment = Environment::default().with("TFUPLIFT_KEY_URL", "http://127.0.0.1/key");
        assert_eq!(
            Publisher::HashiCorp.site(&environment).key_urls,
            ["http://127.0.0.1/key"]
        );
    }
}
