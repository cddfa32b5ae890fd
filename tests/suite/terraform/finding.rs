//! Discovery and identification.

use std::fs;
use std::os::unix::fs::symlink;

use tfuplift::internals::{BinarySource, Release, Runner, discover, identify};

use super::{Recorded, bare_machine};
use crate::support::{Tf, script};

#[test]
fn every_manager_is_searched_and_no_shim_is_run() {
    let home = tempfile::tempdir().unwrap();
    let at = |path: &str| home.path().join(path);
    let installed = [
        (
            "bin/terraform-0.11",
            "Terraform v0.11.1",
            BinarySource::Path,
        ),
        ("bin/terraform0.12", "Terraform v0.12.1", BinarySource::Path),
        (
            ".tfenv/versions/0.12.2/terraform",
            "Terraform v0.12.2",
            BinarySource::Tfenv,
        ),
        (
            "brew/tfenv/versions/0.12.3/terraform",
            "Terraform v0.12.3",
            BinarySource::Tfenv,
        ),
        (
            ".tenv/Terraform/0.12.4/terraform",
            "Terraform v0.12.4",
            BinarySource::Tenv,
        ),
        (
            "asdf data/installs/terraform/0.12.5/bin/terraform",
            "Terraform v0.12.5",
            BinarySource::Asdf,
        ),
        (
            ".local/share/mise/installs/terraform/0.12.6/terraform",
            "Terraform v0.12.6",
            BinarySource::Mise,
        ),
        (
            ".terraform.versions/terraform_0.12.7",
            "Terraform v0.12.7",
            BinarySource::Tfswitch,
        ),
        (
            "cache/terraform/0.12.8/terraform",
            "Terraform v0.12.8",
            BinarySource::Cache,
        ),
        ("bin/tofu", "OpenTofu v1.6.0", BinarySource::Path),
    ];
    for (path, answer, _) in installed {
        script(&at(path), &format!("echo 'a banner'; echo '{answer}'"));
    }
    symlink(
        at(".terraform.versions/terraform_0.12.7"),
        at("bin/terraform"),
    )
    .unwrap();
    for path in [
        "brew/tfenv/bin/tfenv",
        "brew/tfenv/bin/terraform",
        "asdf data/shims/terraform",
        "bin/terraform-docs",
    ] {
        script(&at(path), &format!(": >'{}'", at("was run").display()));
    }
    script(&at("bin/terraform-9"), "echo 'usage: something else'");
    let search_path =
        std::env::join_paths(["brew/tfenv/bin", "asdf data/shims", "bin", "bin"].map(at)).unwrap();
    let machine = bare_machine(home.path())
        .with("PATH", search_path)
        .with("ASDF_DATA_DIR", at("asdf data"));

    let discovery = discover(&Runner::new(machine));
    let found: Vec<_> = discovery
        .binaries
        .iter()
        .map(|binary| (binary.path.clone(), binary.origin))
        .collect();
    assert_eq!(found, installed.map(|(path, _, origin)| (at(path), origin)));
    assert_eq!(discovery.binaries.last().unwrap().release, Release::Tofu);
    assert!(!at("was run").exists());
    let [rejected] = &discovery.rejected[..] else {
        panic!("{:?}", discovery.rejected)
    };
    assert!(
        rejected
            .to_string()
            .contains("terraform-9 is not Terraform"),
        "{rejected}"
    );
}

#[test]
fn a_release_is_asked_once_and_a_wrapper_every_time() {
    let home = tempfile::tempdir().unwrap();
    let recorded = Recorded::new(bare_machine(home.path()));
    let link = home.path().join("terraform");
    for tf in [Tf::V0_11, Tf::V0_12, Tf::V1_15, Tf::Tofu] {
        let real = tf.binary();
        symlink(&real.path, &link).unwrap();
        for processes in [1, 0] {
            let binary = identify(&recorded.runner, &link).unwrap();
            assert_eq!(
                (&binary.path, &binary.version, binary.release),
                (&link, &real.version, real.release)
            );
            assert_eq!(recorded.started(), processes);
        }
        fs::remove_file(&link).unwrap();
    }
    script(
        &link,
        &format!("exec '{}' \"$@\"", Tf::V0_11.path().display()),
    );
    for _ in 0..2 {
        assert_eq!(
            identify(&recorded.runner, &link).unwrap().release,
            Release::V0_11
        );
        assert_eq!(recorded.started(), 1);
    }
}

#[test]
fn what_is_not_terraform_is_named_in_the_error() {
    let home = tempfile::tempdir().unwrap();
    let at = |name: &str| home.path().join(name);
    fs::write(at("text"), "not a program").unwrap();
    script(&at("silent"), "exit 4");
    script(
        &at("endless"),
        "while :; do echo 'and on and on and on and on'; done",
    );
    let runner = Runner::new(bare_machine(home.path()));
    for path in [
        at("missing"),
        at("text"),
        at("silent"),
        at("endless"),
        home.path().to_owned(),
    ] {
        let error = identify(&runner, &path).unwrap_err().to_string();
        assert!(error.contains(path.to_str().unwrap()), "{error}");
    }
}
