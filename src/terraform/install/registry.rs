//! Asks a provider registry which versions it has. Nothing is downloaded from it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use serde::Deserialize;

use super::http::{self, Http};
use crate::terraform::environment::Environment;
use crate::terraform::platform::Build;
use crate::terraform::process::in_parallel;
use crate::version::{Release, Version, parse_version};

/// For a whole request. The answer is not needed, so nobody should wait long for it.
const TIMEOUT: Duration = Duration::from_secs(5);

/// The platforms of each version. It is empty for a provider that the registry does not know.
pub type Listing = BTreeMap<Version, Vec<String>>;

/// `Err` says why there is no answer.
pub type Answer = Result<Arc<Listing>, String>;

/// The registry from which a release's `init` installs providers. Each question is asked once.
#[derive(Debug)]
pub struct Registry {
    host: &'static str,
    base_url: String,
    http: OnceLock<Http>,
    answers: Mutex<BTreeMap<String, Answer>>,
}

#[derive(Deserialize)]
struct Versions {
    versions: Vec<ListedVersion>,
}

#[derive(Deserialize)]
struct ListedVersion {
    version: String,
    platforms: Option<Vec<Build>>,
}

impl Registry {
    /// `None` if the operator has turned it off, and for a release before 0.13, which has no registry addresses.
    pub fn of(release: Release, environment: &Environment) -> Option<Self> {
        let host = release.registry();
        let base_url = match environment.get("TFUPLIFT_REGISTRY_URL") {
            Some(url) => url.to_string_lossy().trim_end_matches('/').to_owned(),
            None => format!("https://{host}/v1/providers"),
        };
        (release >= Release::V0_13 && base_url != "off").then(|| Self {
            host,
            base_url,
            http: OnceLock::new(),
            answers: Mutex::default(),
        })
    }

    pub fn host(&self) -> &'static str {
        self.host
    }

    /// A provider's source as `NAMESPACE/TYPE`. `None` for one on another host, and for text that is no address.
    pub fn address(&self, source: &str) -> Option<String> {
        let source = source.to_lowercase();
        let is_name = |part: &&str| {
            !part.is_empty()
                && part
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        };
        let parts = match source.split('/').collect::<Vec<_>>()[..] {
            [kind] => ["hashicorp", kind],
            [namespace, kind] => [namespace, kind],
            [host, namespace, kind] if host == self.host => [namespace, kind],
            _ => return None,
        };
        parts.iter().all(is_name).then(|| parts.join("/"))
    }

    /// The answers by address. They are asked at the same time.
    pub fn listings(&self, addresses: &[String]) -> BTreeMap<String, Answer> {
        let mut answers = self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        let mut new = Vec::new();
        for address in addresses {
            if !answers.contains_key(address) && !new.contains(address) {
                new.push(address.clone());
            }
        }
        let asked = in_parallel(&new, |address| self.ask(address));
        answers.extend(new.into_iter().zip(asked));
        addresses
            .iter()
            .map(|address| (address.clone(), answers[address].clone()))
            .collect()
    }

    fn ask(&self, address: &str) -> Answer {
        let http = self
            .http
            .get_or_init(|| Http::new(http::settings().timeout_global(Some(TIMEOUT)), TIMEOUT));
        let url = format!("{}/{address}/versions", self.base_url);
        let Some(json) = http
            .document(&url)
            .map_err(|error| error.without_remedy())?
        else {
            return Ok(Arc::default());
        };
        let Ok(Versions { versions }) = serde_json::from_slice(&json) else {
            return Err(http::failed(&url, "it is not a list of versions").to_string());
        };
        let mut listing = Listing::new();
        for listed in versions {
            if let Some(version) = parse_version(&listed.version) {
                let builds = listed.platforms.iter().flatten();
                listing.insert(version, builds.map(Build::platform).collect());
            }
        }
        Ok(Arc::new(listing))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_addresses_on_its_own_host_are_asked_for() {
        let registry = Registry::of(Release::Tofu, &Environment::default()).unwrap();
        assert_eq!(
            registry.base_url,
            "https://registry.opentofu.org/v1/providers"
        );
        for (source, address) in [
            ("DataDog/datadog", Some("datadog/datadog")),
            ("aws", Some("hashicorp/aws")),
            ("registry.opentofu.org/acme/dns", Some("acme/dns")),
            ("registry.terraform.io/acme/dns", None),
            ("tf.example.com/acme/dns", None),
            ("../dns", None),
            ("acme/dns?x", None),
        ] {
            assert_eq!(registry.address(source).as_deref(), address, "{source}");
        }
    }

    #[test]
    fn there_is_none_for_0_12_or_when_it_is_turned_off() {
        let off = Environment::default().with("TFUPLIFT_REGISTRY_URL", "off");
        assert!(Registry::of(Release::Tofu, &off).is_none());
        assert!(Registry::of(Release::V0_12, &Environment::default()).is_none());
    }
}
