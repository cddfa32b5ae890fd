//! Paths that are relative to the stack's folder, although the backend is opened in another.

use super::{migrate, tfuplift};
use crate::safety::DISKS;
use crate::support::{Moto, Stack, Tf};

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
