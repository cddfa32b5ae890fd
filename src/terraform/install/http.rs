//! The HTTP client, and its failures in words that say what to do.

use std::io;
use std::time::Duration;

use ureq::config::ConfigBuilder;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;

use super::error::{InstallError, TIMEOUT_VARIABLE};
use crate::terraform::environment::Environment;

const USUAL_TIMEOUT: Duration = Duration::from_secs(30);
const LARGEST_DOCUMENT: u64 = 64 << 20;

/// How long a server may stay silent.
pub fn timeout(environment: &Environment) -> Result<Duration, InstallError> {
    let Some(text) = environment.get(TIMEOUT_VARIABLE) else {
        return Ok(USUAL_TIMEOUT);
    };
    let text = text.to_string_lossy();
    match text.parse::<u16>() {
        Ok(seconds) if seconds > 0 => Ok(Duration::from_secs(seconds.into())),
        _ => Err(InstallError::BadTimeout(text.into_owned())),
    }
}

/// Trusts the system's certificates. The library reads the proxy variables of this process.
pub fn settings() -> ConfigBuilder<AgentScope> {
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
    ureq::Agent::config_builder()
        .user_agent(concat!("tfuplift/", env!("CARGO_PKG_VERSION")))
        .tls_config(tls.build())
}

#[derive(Clone, Debug)]
pub struct Http {
    agent: ureq::Agent,
    timeout: Duration,
}

impl Http {
    /// Gives up on a server that is silent for `timeout`, however long the whole download takes.
    pub fn new(settings: ConfigBuilder<AgentScope>, timeout: Duration) -> Self {
        let settings = settings
            .timeout_resolve(Some(timeout))
            .timeout_connect(Some(timeout))
            .timeout_per_read(Some(timeout));
        Self {
            agent: settings.build().new_agent(),
            timeout,
        }
    }

    /// `None` if the server says that it has no such file.
    pub fn open(&self, url: &str) -> Result<Option<ureq::Body>, InstallError> {
        match self.agent.get(url).call() {
            Ok(response) => Ok(Some(response.into_body())),
            Err(ureq::Error::StatusCode(404)) => Ok(None),
            Err(error) => Err(self.failure(url, error)),
        }
    }

    pub fn document(&self, url: &str) -> Result<Option<Vec<u8>>, InstallError> {
        let Some(body) = self.open(url)? else {
            return Ok(None);
        };
        let read = body
            .into_with_config()
            .limit(LARGEST_DOCUMENT)
            .read_to_vec();
        read.map(Some).map_err(|error| self.failure(url, error))
    }

    pub fn failure(&self, url: &str, error: ureq::Error) -> InstallError {
        let shown = without_credentials(url);
        let through = match self.agent.config().proxy() {
            Some(proxy) if url.parse().is_ok_and(|uri| !proxy.is_no_proxy(&uri)) => {
                format!(" through the proxy {}:{}", proxy.host(), proxy.port())
            }
            _ => String::new(),
        };
        let reason = match error {
            ureq::Error::StatusCode(403) => {
                return InstallError::Forbidden {
                    url: shown + &through,
                };
            }
            ureq::Error::Timeout(_) => {
                return InstallError::Stalled {
                    awaited: shown + &through,
                    after: self.timeout,
                };
            }
            ureq::Error::StatusCode(status) => format!("the answer was HTTP status {status}"),
            // The library's own text would repeat the URL with its password.
            ureq::Error::BadUri(_) | ureq::Error::Http(_) => {
                "it is not a valid http or https URL".to_owned()
            }
            ureq::Error::Io(error) if error.kind() == io::ErrorKind::InvalidData => {
                format!("{error}. {ABOUT_CERTIFICATES}")
            }
            ureq::Error::Rustls(error) => format!("{error}. {ABOUT_CERTIFICATES}"),
            ureq::Error::Io(error) => error.to_string(),
            other => other.to_string(),
        };
        InstallError::Download {
            url: shown + &through,
            reason,
        }
    }
}

const ABOUT_CERTIFICATES: &str = if cfg!(target_os = "macos") {
    "If the server's certificate is from your own authority, add that authority to the keychain"
} else {
    "If the server's certificate is from your own authority, add that authority to the system's certificates, or name its file in SSL_CERT_FILE"
};

pub fn failed(url: &str, reason: impl ToString) -> InstallError {
    InstallError::Download {
        url: without_credentials(url),
        reason: reason.to_string(),
    }
}

/// A mirror's URL may have a password in it.
pub fn without_credentials(url: &str) -> String {
    let Some((before, rest)) = url.rsplit_once('@') else {
        return url.to_owned();
    };
    match before.split_once("://") {
        Some((scheme, _)) => format!("{scheme}://{rest}"),
        None => rest.to_owned(),
    }
}
