//! Whole migrations of a repository whose states are in S3.

use super::{ALL, DEV, PROD, Repository};
use crate::support::Tf;

const GUARDS: [&str; 2] = [
    "stacks/app/tfuplift-state-not-moved.tf",
    "stacks/network/tfuplift-state-not-moved.tf",
];

#[test]
fn everything_goes_to_0_12_in_one_commit_and_comes_back_in_one_undo() {
    let repository = Repository::on_s3();
    let before = repository.files();
    let in_order = |next: &str| ALL.map(|(stack, name)| format!("stacks/{stack}:{name} {next}"));
    repository
        .tfuplift("status", &[])
        .exits(2)
        .says("At 0.12: 0 of 4 deployments");
    assert_eq!(repository.next_actions(&[]), in_order("migrate"));

    repository
        .tfuplift("migrate", &["--yes"])
        .exits(0)
        .says("and 4 states");

    repository.tfuplift("status", &[]).exits(0);
    assert_eq!(repository.next_actions(&[]), in_order("nothing"));
    for deployment in ALL {
        repository.plan(Tf::V0_12, deployment).exits(0);
    }
    repository.tfuplift("undo", &["--yes"]).exits(0);
    assert_eq!(repository.files(), before);
    for deployment in ALL {
        repository.plan(Tf::V0_11, deployment).exits(0);
    }
}

#[test]
fn what_discover_finds_goes_to_1_15() {
    let repository = Repository::on_s3();
    repository.root.write("tfuplift.toml", "");
    let found = repository.tfuplift("discover", &[]).exits(0);
    repository.root.write("tfuplift.toml", found.stdout);

    repository
        .tfuplift("migrate", &["--yes", "--to", "1.15"])
        .exits(0);

    repository.assert_settled(Tf::V1_15, &ALL);
}

#[test]
fn the_files_are_reviewed_first_and_another_clone_moves_the_states() {
    let repository = Repository::on_s3();
    let base = repository.git(&["rev-parse", "--short=12", "HEAD"]);
    let rename = ["--rename", "module.1st=core"];

    let written = repository
        .tfuplift(
            "migrate",
            &[&["--yes", "--files-only"][..], &rename].concat(),
        )
        .exits(0);

    assert!(
        written.stdout.starts_with("# Upgrade to"),
        "{}",
        written.stdout
    );
    assert!(
        written.stdout.contains("| `stacks/app:prod` | 1 |"),
        "{}",
        written.stdout
    );
    assert!(
        !written
            .stdout
            .contains(&*repository.root.root().to_string_lossy())
    );
    let command = format!("tfuplift migrate --to 0.12 --rename 'module.1st=core' --from {base}");
    for deployment in PROD {
        repository
            .plan(Tf::V0_12, deployment)
            .exits(1)
            .says(&command);
    }
    let origin = Repository {
        root: repository.root.sibling("stack"),
        ..repository.clone()
    };
    origin.plan(Tf::V0_11, ALL[3]).exits(0);

    let module = "modules/disks/main.tf";
    let reviewed = format!("# Reviewed.\n{}", repository.root.read(module));
    repository.root.write(
        module,
        reviewed.replace("byte_length = 4", "byte_length = 5"),
    );
    let later = repository.committed_and_cloned("later");
    let from = [&["--from", &base][..], &rename].concat();
    assert_eq!(later.next_actions(&[])[0], "stacks/network:dev move-state");
    later.stops(2, &from).says("byte_length");
    later.root.write(module, &reviewed);
    later
        .tfuplift("migrate", &[&["--yes"][..], &from].concat())
        .exits(0)
        .says("Terraform 0.11.14 →");

    assert_eq!(later.root.read(module), reviewed);
    assert!(
        GUARDS
            .iter()
            .all(|guard| !later.root.dir().join(guard).exists())
    );
    later.plan(Tf::V0_12, ALL[3]).exits(0);
    // Undo brings the guards back with the old addresses, and so needs no acceptance.
    later.tfuplift("undo", &["--yes"]).exits(0);
    later.plan(Tf::V0_12, ALL[3]).exits(1).says(&command);
    origin.plan(Tf::V0_11, ALL[3]).exits(0);
}

#[test]
fn dev_goes_first_and_production_follows_from_another_clone() {
    let repository = Repository::on_s3();
    let base = repository.git(&["rev-parse", "HEAD"]);

    repository
        .tfuplift("migrate", &["--yes", "--to", "1.15", "--only", "*:dev"])
        .exits(0)
        .says("Left behind: stacks/app:prod, stacks/network:prod.")
        .says(&format!("--from {}", &base[..12]));

    let later = repository.committed_and_cloned("later");
    repository.assert_settled(Tf::V1_15, &DEV);
    for tf in [Tf::V0_11, Tf::V0_12, Tf::V0_13, Tf::V1_15] {
        repository.plan(tf, PROD[1]).exits(1);
    }
    let next = [
        "stacks/network:dev nothing",
        "stacks/network:prod move-state",
        "stacks/app:dev nothing",
        "stacks/app:prod move-state",
    ];
    assert_eq!(later.next_actions(&[]), next);
    later
        .tfuplift("migrate", &["--yes", "--from", &base])
        .exits(0)
        .says("0 files and 2 states");
    later.assert_settled(Tf::V1_15, &ALL);
}

#[test]
fn one_unreachable_backend_leaves_the_others_rehearsed() {
    let repository = Repository::on_s3();
    let file = "stacks/app/env/prod.backend";
    repository.root.write(
        file,
        repository.root.read(file) + "bucket = \"no-such-bucket\"\n",
    );

    let rehearsed = repository.tfuplift("rehearse", &["--json"]).exits(1).json();

    let plans = rehearsed["workspaces"].as_array().unwrap().iter();
    let verdicts: Vec<_> = plans
        .map(|one| one["migrated"]["planned"]["verdict"].as_str())
        .collect();
    assert_eq!(verdicts, [Some("safe"), Some("safe"), Some("safe"), None]);
    repository
        .stops(1, &[])
        .says("stacks/app:prod")
        .says("bucket");
    let dev = ["--to", "1.15", "--only", "*:dev"];
    repository
        .stops(2, &dev)
        .says("stacks/app:prod uses the new files too, and its state could not be read");
    repository
        .tfuplift(
            "migrate",
            &[&["--yes", "--allow", "unread-state"][..], &dev].concat(),
        )
        .exits(0);
    repository
        .tfuplift("undo", &["--yes"])
        .exits(2)
        .says("--allow unread-state");
    repository
        .tfuplift("undo", &["--yes", "--allow", "unread-state"])
        .exits(0);
    repository.plan(Tf::V0_11, DEV[1]).exits(0);
}
