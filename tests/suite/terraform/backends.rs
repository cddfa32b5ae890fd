//! Pulls and pushes through real backends.

use tfuplift::internals::{Invocation, Runner};

use crate::support::{self, Consul, Moto, Stack, Tf};

fn applies_pulls_and_pushes(backend: &str) {
    let stack = Stack::applied(
        &["null"],
        &format!("{backend}resource \"null_resource\" \"a\" {{}}\n"),
    );
    let runner = Runner::new(support::environment());
    let binary = Tf::V0_11.binary();
    let pulled = runner
        .run_ok(&binary, Invocation::state_pull(stack.dir()))
        .unwrap();
    assert!(!stack.dir().join("terraform.tfstate").exists());
    assert_eq!(
        Stack::ids_in(&serde_json::from_slice(&pulled.stdout).unwrap()).len(),
        1
    );

    stack.write(
        "moved.json",
        pulled
            .stdout_text()
            .replace("null_resource.a", "null_resource.b"),
    );
    runner
        .run_ok(&binary, Invocation::state_push(stack.dir(), "moved.json"))
        .unwrap();
    assert!(stack.pull(Tf::V0_11)["modules"][0]["resources"]["null_resource.b"].is_object());
}

#[test]
fn a_state_goes_through_consul() {
    let consul = Consul::start();
    applies_pulls_and_pushes(&consul.backend("app"));
}

#[test]
fn a_state_goes_through_s3_and_its_lock_table() {
    let moto = Moto::start();
    applies_pulls_and_pushes(&moto.backend("app/terraform.tfstate"));
    let table = moto.dynamodb("Scan", &serde_json::json!({"TableName": "locks"}));
    assert_eq!(
        table["Items"][0]["LockID"]["S"],
        "tfstate/app/terraform.tfstate-md5"
    );
    assert_eq!(table["Count"], 1);
}
