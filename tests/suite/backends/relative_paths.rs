//! Paths that are relative to the stack's folder, although the backend is opened in another.

use super::{migrate, tfuplift};
use crate::safety::{DISKS, wrapped};
use crate::support::{Moto, Stack, Tf, run};

const CREDENTIALS: &str = "[default]\naws_access_key_id = test\naws_secret_access_key = test\n";

/// Without the credentials that the tests' environment has, or any in the developer's home.
fn without_credentials() -> Stack {
    let stack = Stack::new(&["random"]);
    stack
        .write("../keys/credentials.ini", CREDENTIALS)
        .with_env("AWS_ACCESS_KEY_ID", "")
        .with_env("AWS_SECRET_ACCESS_KEY", "")
        .with_env("AWS_SHARED_CREDENTIALS_FILE", "/dev/null")
        .with_env("AWS_CONFIG_FILE", "/dev/null")
}

fn there_and_back(stack: &Stack, backend: &str) {
    stack
        .write("backend.tf", backend)
        .write("main.tf", DISKS)
        .init(Tf::V0_11)
        .apply(Tf::V0_11);
    migrate(stack, Tf::V1_15, &[]).exits(0);
    tfuplift(stack, Tf::V1_15, "undo", &["--yes"]).exits(0);
    stack.plan(Tf::V0_11, &[]).exits(0);
}

#[test]
fn in_the_environment() {
    let moto = Moto::start();
    let stack =
        without_credentials().with_env("AWS_SHARED_CREDENTIALS_FILE", "../keys/credentials.ini");
    there_and_back(&stack, &moto.backend("app"));
}

#[test]
fn in_a_setting() {
    let moto = Moto::start();
    let setting = "    shared_credentials_file = \"../keys/credentials.ini\"\n    bucket";
    there_and_back(
        &without_credentials(),
        &moto.backend("app").replace("    bucket", setting),
    );
}

#[test]
fn in_the_check_of_the_real_folder() {
    let moto = Moto::start();
    let upload = "resource \"random_id\" \"1a\" {\n  byte_length = 4\n  keepers { at = \"${path.cwd}\" }\n}\n";
    let stack =
        without_credentials().with_env("AWS_SHARED_CREDENTIALS_FILE", "../keys/credentials.ini");
    stack
        .write("main.tf", moto.backend("app") + upload)
        .init(Tf::V0_11)
        .apply(Tf::V0_11);
    stack
        .tfuplift("migrate", &["--yes"])
        .exits(0)
        .says("in its real folder: No changes");
}

#[test]
fn the_copy_has_a_file_that_the_environment_names() {
    let stack = Stack::new(&["random"]).sibling("live/prod/app");
    let stack = stack.with_env("PROVIDER_KEY", "../../../keys/provider.ini");
    stack
        .write("../../../keys/provider.ini", CREDENTIALS)
        .write("main.tf", DISKS)
        .init(Tf::V0_11)
        .apply(Tf::V0_11);
    let needs_file = r#"[ "$1" != plan ] || [ -f "$PROVIDER_KEY" ] || exit 1"#;
    let binaries = [Tf::V0_11.path(), wrapped(&stack, Tf::V0_12, needs_file)];
    run(&mut stack.tfuplift_command("rehearse", &[], &binaries)).exits(0);
}
