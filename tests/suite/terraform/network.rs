//! Certificates, proxies and stalls, as `tfuplift install` meets them. Every URL here is on loopback.

use std::process::Command;

use tempfile::TempDir;

use super::web_server::{Fault, WebServer};
use crate::support::{run, script, tfuplift};

const INDEX: &str = "/terraform/index.json";
/// What the program says once it has read the list that [`with_list`] serves.
const LIST_WAS_READ: &str = "does not have Terraform 0.12 for this platform";

fn with_list(mirror: WebServer) -> WebServer {
    mirror.serve(INDEX, r#"{"versions": {}}"#);
    mirror
}

/// `tfuplift install 0.12` with an empty cache and this mirror. Its `PATH` is `home`.
fn install(home: &TempDir, mirror: &str) -> Command {
    let mut command = tfuplift();
    command
        .args(["install", "0.12"])
        .env("PATH", home.path())
        .env("TFUPLIFT_CACHE_DIR", home.path().join("cache"))
        .env("TFUPLIFT_RELEASES_URL", mirror)
        .env("TFUPLIFT_KEY_URL", mirror);
    command
}

/// On macOS the keychain decides, which a test must not change.
#[cfg(target_os = "linux")]
#[test]
fn a_private_authority_is_trusted_once_the_system_has_it() {
    let (mirror, authority) = WebServer::with_private_authority();
    let (mirror, home) = (with_list(mirror), tempfile::tempdir().unwrap());
    run(&mut install(&home, &mirror.url))
        .exits(1)
        .says("SSL_CERT_FILE");
    assert_eq!(mirror.requests(), [""; 0]);

    let file = home.path().join("authority.pem");
    std::fs::write(&file, authority).unwrap();
    run(install(&home, &mirror.url).env("SSL_CERT_FILE", file)).says(LIST_WAS_READ);
    assert_eq!(mirror.requests(), [INDEX]);
}

#[test]
fn the_proxy_is_used_unless_no_proxy_names_the_host_and_its_refusal_is_named() {
    let (mirror, home) = (with_list(WebServer::start()), tempfile::tempdir().unwrap());
    let proxy = WebServer::start();
    proxy.fail("", Fault::Status(403));
    let address = proxy.url.trim_start_matches("http://");
    let with_password = format!("http://user:hunter2@{address}");

    let refused = run(install(&home, &mirror.url).env("HTTP_PROXY", &with_password))
        .exits(1)
        .says(&format!("through the proxy {address}: access was refused"));
    assert!(!refused.text().contains("hunter2"));
    assert_eq!(proxy.requests(), [format!("{}{INDEX}", mirror.url)]);

    let host = mirror.url.trim_start_matches("http://");
    run(install(&home, &format!("https://{host}")).env("https_proxy", &proxy.url))
        .exits(1)
        .says("403");
    assert_eq!(proxy.requests(), [host]);
    assert_eq!(mirror.requests(), [""; 0]);

    run(install(&home, &mirror.url)
        .env("HTTP_PROXY", &proxy.url)
        .env("NO_PROXY", "127.0.0.1"))
    .says(LIST_WAS_READ);
    assert_eq!(proxy.requests(), [""; 0]);
}

#[test]
fn a_silent_mirror_is_named_without_its_password() {
    let (mirror, home) = (WebServer::start(), tempfile::tempdir().unwrap());
    mirror.fail("", Fault::Silent);
    let with_password = mirror.url.replace("://", "://user:hunter2@");
    let stalled = run(install(&home, &with_password).env("TFUPLIFT_DOWNLOAD_TIMEOUT", "1"))
        .exits(1)
        .says(&format!(
            "Terraform 0.12: waiting for {}{INDEX}",
            mirror.url
        ))
        .says(&format!(
            "gave up after waiting 1 second for {}{INDEX}",
            mirror.url
        ));
    assert!(!stalled.text().contains("hunter2"));
}

#[test]
fn micromamba_is_stopped_when_it_stalls() {
    let (mirror, home) = (WebServer::start(), tempfile::tempdir().unwrap());
    script(&home.path().join("micromamba"), "exec /bin/sleep 600");
    run(install(&home, &mirror.url).env("TFUPLIFT_DOWNLOAD_TIMEOUT", "1"))
        .exits(1)
        .says("10 seconds for micromamba to get the list of versions from conda-forge");
}

#[test]
fn a_bad_timeout_or_url_is_refused() {
    let (mirror, home) = (WebServer::start(), tempfile::tempdir().unwrap());
    for timeout in ["0", "soon", "-1"] {
        run(install(&home, &mirror.url).env("TFUPLIFT_DOWNLOAD_TIMEOUT", timeout))
            .exits(1)
            .says("must be a number of seconds");
    }
    let refused = run(&mut install(
        &home,
        &mirror.url.replace("http://", "user:hunter2@"),
    ))
    .exits(1)
    .says("not a valid http or https URL");
    assert!(!refused.text().contains("hunter2"));
}
