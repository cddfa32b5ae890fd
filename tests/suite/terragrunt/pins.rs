//! Units whose module comes from git.

use super::*;

#[test]
fn units_that_pin_a_git_module_follow_its_checkout_one_after_the_other() {
    let repository = Repository::of_disks();
    let (top, clone) = (&repository.top, repository.top.sibling("modules"));
    let dir = clone.dir().display().to_string();
    let in_clone = |args: &[&str]| repository.git(&[&["-C", &dir], args].concat());
    let release = |tag| {
        in_clone(&["add", "-A"]);
        in_clone(&["commit", "-qm", tag]);
        in_clone(&["tag", tag]);
    };
    fs::remove_dir_all(repository.path("modules")).unwrap();
    clone.write("disks/main.tf", DISKS);
    in_clone(&["init", "-q"]);
    release("v1");
    for unit in UNITS {
        let name = format!("live/{unit}/terraform.tfvars");
        let pinned = format!("git::file://{dir}//disks?ref=v1");
        top.write(
            &name,
            top.read(&name).replace("../../../modules//disks", &pinned),
        );
    }
    repository.commit();
    let before = repository.files();
    repository
        .tfuplift("rehearse", "", &[])
        .says(&format!("--checkout {dir}=DIR"));

    let checkout = format!("{dir}={dir}");
    let options = ["--yes", "--checkout", &checkout, "--tag", "v2"];
    repository
        .tfuplift("migrate", "live/dev", &options)
        .exits(0)
        .says("tag v2")
        .says("live/dev/disks/terragrunt.hcl:6");
    repository
        .tfuplift("undo", "live/dev/disks", &["--yes"])
        .exits(0);
    assert_eq!(
        (repository.files(), clone.read("disks/main.tf")),
        (before, DISKS.to_owned())
    );

    repository
        .tfuplift("migrate", "live/dev", &options)
        .exits(0);
    assert!(
        top.read("live/prod/disks/terraform.tfvars")
            .contains("ref=v1")
    );
    repository
        .terragrunt(Tf::V0_12, UNITS[0], &["plan"])
        .exits(1)
        .says("v2");
    release("v2");
    repository.plans_nothing(Tf::V0_12, UNITS[0]);

    repository.commit();
    let review = [&options[..], &["--files-only"]].concat();
    repository
        .tfuplift("migrate", "live/prod", &review)
        .exits(0)
        .says("Plan today");
    repository
        .terragrunt(Tf::V0_12, UNITS[1], &["plan"])
        .exits(1)
        .says("run_tfuplift_migrate_first");
    let later = [&options[..], &["--from", "HEAD"]].concat();
    repository
        .tfuplift("migrate", "live/prod", &later)
        .exits(0)
        .says("Plan today");
    repository.plans_nothing(Tf::V0_12, UNITS[1]);
    assert_eq!(in_clone(&["status", "--porcelain"]).stdout, "");
}
