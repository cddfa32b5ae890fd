//! Installing from a release site. Every other test's binaries come through the installer too.

use std::assert_matches;
use std::sync::{Arc, Mutex};

use tempfile::TempDir;
use tfuplift::internals::{
    Environment, InstallError, Installed, Installer, Request, Runner, Source, discover, identify,
};

use super::bare_machine;
use super::release_site::{Key, Site, archive};
use super::web_server::Fault;
use crate::support::{files_in, provider};

const CHECKSUMS: &str = "/terraform/0.12.31/terraform_0.12.31_SHA256SUMS";

struct Machine {
    site: Site,
    home: TempDir,
    runner: Runner,
    installer: Installer,
}

impl Machine {
    fn new() -> Self {
        let site = Site::start();
        let home = tempfile::tempdir().unwrap();
        site.publish(
            "terraform",
            &["0.12.9", "0.12.31", "0.12.32-rc1", "0.13.7"],
            |_| "terraform".into(),
        );
        let runner = Runner::new(bare_machine(home.path()));
        let installer = Installer::new(&runner).local_site(site.location());
        Self {
            site,
            home,
            runner,
            installer,
        }
    }

    fn install(&self, request: &str) -> Result<Installed, InstallError> {
        self.installer.install(&request.parse().unwrap())
    }

    #[track_caller]
    fn refuses(&self, reason: &str) {
        let error = self.install("0.12.31").unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
        assert!(
            files_in(self.home.path())
                .keys()
                .all(|path| path.ends_with("install.lock") || path.starts_with("cache/keys"))
        );
    }
}

#[test]
fn a_series_is_installed_once_with_progress_and_then_found() {
    let mut machine = Machine::new();
    let reports = Arc::new(Mutex::new(Vec::new()));
    let sink = reports.clone();
    machine.installer = machine
        .installer
        .on_progress(move |p| sink.lock().unwrap().push((p.bytes, p.total)));
    let results: Vec<_> = std::thread::scope(|scope| {
        let threads = [(); 4].map(|()| scope.spawn(|| machine.install("0.12").unwrap()));
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .collect()
    });
    assert!(
        results
            .iter()
            .all(|installed| installed.version.to_string() == "0.12.31")
    );
    let (bytes, total) = *reports.lock().unwrap().last().unwrap();
    assert_eq!(Some(bytes), total);

    let requests = || machine.site.server.requests();
    assert_eq!(
        requests()
            .iter()
            .filter(|path| path.ends_with(".zip"))
            .count(),
        1
    );
    assert_eq!(machine.install("0.12").unwrap(), results[0]);
    assert_eq!(requests(), [""; 0]);
    assert_eq!(
        identify(&machine.runner, &results[0].path).unwrap().version,
        results[0].version
    );
    assert_eq!(
        discover(&machine.runner).binaries,
        [results[0].binary().unwrap()]
    );
}

#[test]
fn a_provider_is_the_nearest_version_that_the_site_has() {
    let machine = Machine::new();
    machine
        .site
        .publish("terraform-provider-dns", &["2.1.0", "3.0.0"], |v| {
            format!("terraform-provider-dns_v{v}_x4")
        });
    let request = Request::provider("dns", "2.2.0".parse().ok(), ">= 2.1".parse().unwrap());
    let provider = machine
        .installer
        .install(&request)
        .unwrap()
        .provider()
        .unwrap();
    assert_eq!(
        format!("{} {}", provider.name, provider.version),
        "dns 2.1.0"
    );
    machine.site.server.serve(
        "/terraform-provider-dns/index.json",
        "<html>Down for maintenance</html>",
    );
    assert_eq!(
        machine.installer.install(&request).unwrap().path,
        provider.path
    );
}

#[test]
fn the_signature_named_for_the_key_comes_before_one_by_an_older_key() {
    let machine = Machine::new();
    let Machine { site, .. } = &machine;
    let key_id = &site.location().fingerprint[32..];
    site.server.serve(
        &format!("{CHECKSUMS}.{key_id}.sig"),
        site.server.file(&format!("{CHECKSUMS}.sig")),
    );
    site.server.serve(
        &format!("{CHECKSUMS}.sig"),
        Key::generate().sign(&site.server.file(CHECKSUMS)),
    );
    assert!(machine.install("0.12.31").unwrap().path.is_file());
}

#[test]
fn checksums_that_the_key_did_not_sign_are_refused() {
    let machine = Machine::new();
    for signature in [
        machine.site.key.sign(b"another file"),
        b"no signature".to_vec(),
        Vec::new(),
    ] {
        machine
            .site
            .server
            .serve(&format!("{CHECKSUMS}.sig"), signature);
        machine.refuses("signature was not made for it");
    }
    machine
        .site
        .server
        .content()
        .files
        .remove(&format!("{CHECKSUMS}.sig"));
    machine.refuses("has no signature");
}

#[test]
fn no_other_key_is_trusted_wherever_the_key_file_puts_it() {
    let machine = Machine::new();
    let other = Key::generate();
    let Machine { site, .. } = &machine;
    site.server.serve(
        &format!("{CHECKSUMS}.sig"),
        other.sign(&site.server.file(CHECKSUMS)),
    );
    site.serve_keys(&[other.public()]);
    machine.refuses("no key with the fingerprint");
    site.serve_keys(&[site.key.public(), other.public()]);
    machine.refuses("signature was not made for it");
    let mut with_foreign_subkey = site.key.public();
    with_foreign_subkey
        .public_subkeys
        .extend(other.public().public_subkeys);
    site.serve_keys(&[with_foreign_subkey]);
    machine.refuses("signature was not made for it");
}

#[test]
fn an_archive_that_was_cut_or_replaced_is_refused() {
    let machine = Machine::new();
    let content = || machine.site.server.content();
    machine.site.server.fail(".zip", Fault::Cut);
    machine.refuses("cannot download");
    content().faults.clear();
    for (_, bytes) in content()
        .files
        .iter_mut()
        .filter(|(path, _)| path.ends_with(".zip"))
    {
        *bytes = archive("terraform", "something else");
    }
    machine.refuses("checksum is not the signed one");
}

#[test]
fn opentofu_comes_from_its_own_releases_and_is_verified() {
    let machine = Machine::new();
    let Machine { site, .. } = &machine;
    site.publish_tofu(&["1.12.0-rc1", "1.11.5", "1.6.0"]);
    let installed = machine.install("tofu").unwrap();
    assert!(installed.path.ends_with("opentofu/1.11.5/tofu") && installed.path.is_file());

    let checksums = "/v1.6.0/tofu_1.6.0_SHA256SUMS";
    site.server.serve(
        &format!("{checksums}.gpgsig"),
        Key::generate().sign(&site.server.file(checksums)),
    );
    assert_matches!(
        machine.install("tofu@1.6.0"),
        Err(InstallError::Untrusted { .. })
    );
}

#[test]
fn the_key_comes_from_the_next_url_and_at_last_from_the_cache() {
    let machine = Machine::new();
    let server = &machine.site.server;
    let key = server.file("/key.txt");
    server.fail("/key.txt", Fault::Status(429));
    machine.refuses("Set TFUPLIFT_KEY_URL");

    server.serve("/second-key.txt", key);
    assert!(machine.install("0.12.31").unwrap().path.is_file());
    server.serve("/second-key.txt", "<html>Are you a robot?</html>");
    assert!(machine.install("0.12.9").unwrap().path.is_file());
}

#[test]
fn a_key_file_that_answers_wins_over_the_cached_one() {
    let machine = Machine::new();
    machine.install("0.12.9").unwrap();
    let mut without_subkey = machine.site.key.public();
    without_subkey.public_subkeys.clear();
    machine.site.serve_keys(&[without_subkey]);
    assert_matches!(
        machine.install("0.12.31"),
        Err(InstallError::Untrusted { .. })
    );
}

#[test]
fn a_403_is_a_refusal_unless_the_list_of_versions_lacks_the_release() {
    let machine = Machine::new();
    let server = &machine.site.server;
    server.fail("SHA256SUMS", Fault::Status(403));
    machine.refuses("access was refused");
    let error = machine.install("0.12.30").unwrap_err().to_string();
    assert!(error.contains("nearest: 0.12.9, 0.12.31"), "{error}");
}

#[test]
fn a_download_that_stalls_says_what_it_waits_for_and_times_out() {
    let mut machine = Machine::new();
    let runner =
        Runner::new(bare_machine(machine.home.path()).with("TFUPLIFT_DOWNLOAD_TIMEOUT", "2"));
    let lines = Arc::new(Mutex::new(Vec::new()));
    let sink = lines.clone();
    machine.installer = Installer::new(&runner)
        .local_site(machine.site.location())
        .on_progress(move |progress| sink.lock().unwrap().push(progress.to_string()));
    let server = &machine.site.server;
    server.fail(".zip", Fault::StallsHalfway);
    machine.refuses(&format!(
        "2 seconds for {}/terraform/0.12.31/terraform_0.12.31_",
        server.url
    ));
    assert_eq!(
        lines.lock().unwrap()[0],
        format!(
            "Installing Terraform 0.12.31: waiting for {}{CHECKSUMS}",
            server.url
        )
    );
}

#[test]
fn a_cancelled_download_leaves_nothing() {
    let mut machine = Machine::new();
    let cancel = machine.runner.cancel_token().clone();
    machine.installer = machine.installer.on_progress(move |progress| {
        if progress.bytes > 0 {
            cancel.cancel();
        }
    });
    machine.refuses("interrupted");
}

#[test]
fn what_cannot_be_had_says_why() {
    let mut machine = Machine::new();
    for (request, reason) in [
        ("0.12.30", "nearest: 0.12.9, 0.12.31, 0.13.7"),
        ("0.11", "0.12.9"),
        ("tofu", "does not have OpenTofu"),
        ("terragrunt@1.0.6", "needs micromamba"),
        ("../a@1.0.0", "nothing that can"),
    ] {
        let error = machine.install(request).unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
    }
    machine.installer = machine.installer.source(Source::Conda);
    machine.refuses("needs micromamba");
}

#[test]
fn the_default_source_fills_an_empty_cache_with_just_the_executable() {
    let cache = tempfile::Builder::new()
        .prefix("a cache é")
        .tempdir()
        .unwrap();
    let runner = Runner::new(Environment::from_process().with("TFUPLIFT_CACHE_DIR", cache.path()));
    let installed = Installer::new(&runner)
        .install(&"null@2.1.2".parse().unwrap())
        .unwrap();
    assert!(
        installed
            .path
            .ends_with("providers/null/2.1.2/terraform-provider-null_v2.1.2")
    );
    assert!(
        std::fs::read(&installed.path).unwrap() == std::fs::read(provider("null").path).unwrap()
    );
    let mut files = files_in(cache.path());
    files.retain(|path, _| !path.starts_with("keys"));
    assert_eq!(files.len(), 2, "only the lock should be beside it");
}

#[test]
fn a_provider_has_the_signed_checksums_of_all_platforms_or_none() {
    let machine = Machine::new();
    machine
        .site
        .publish("terraform-provider-null", &["3.3.0"], |_| "provider".into());
    let path = "/terraform-provider-null/3.3.0/terraform-provider-null_3.3.0_SHA256SUMS";
    let listed = String::from_utf8(machine.site.server.file(path)).unwrap();
    let checksums = |version: &str| {
        machine
            .installer
            .published_checksums("null", &version.parse().unwrap())
    };
    assert_eq!(
        checksums("3.3.0").unwrap(),
        Vec::from_iter(listed.lines().map(|line| &line[..64]))
    );
    assert!(checksums("9.9.9").unwrap().is_empty());
    machine
        .site
        .server
        .serve(path, listed.replace("linux", "other"));
    assert_matches!(checksums("3.3.0"), Err(InstallError::Untrusted { .. }));
}
