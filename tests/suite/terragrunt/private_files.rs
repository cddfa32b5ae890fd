//! Settings may hold secrets, and stay as private as they were.

use std::os::unix::fs::PermissionsExt;

use super::*;

#[test]
fn settings_that_git_does_not_hold_in_the_clear_do_not_move_into_a_file_that_it_would() {
    let repository = Repository::of_disks();
    let top = &repository.top;
    let mode = |name| {
        fs::metadata(repository.path(name))
            .unwrap()
            .permissions()
            .mode()
            & 0o777
    };
    let private = fs::Permissions::from_mode(0o600);
    fs::set_permissions(repository.path("live/terraform.tfvars"), private).unwrap();
    let filter = "live/dev/disks/terraform.tfvars filter=git-crypt\n";
    top.write(".gitignore", "/live/terraform.tfvars\n")
        .write(".gitattributes", filter);
    for (verb, args) in [("migrate", &["--yes"][..]), ("rewrite", &[])] {
        repository
            .tfuplift(verb, "", args)
            .exits(2)
            .says("Add live/root.hcl to .gitignore")
            .says("Give live/dev/disks/terragrunt.hcl that filter");
    }
    assert!(!repository.has("live/root.hcl"));

    top.write(".gitignore", "/live/terraform.tfvars\n/live/root.hcl\n")
        .write(".gitattributes", "live/dev/disks/* filter=git-crypt\n");
    repository.tfuplift("migrate", "", &["--yes"]).exits(0);
    assert_eq!(mode("live/root.hcl"), 0o600);
    repository.tfuplift("undo", "", &["--yes"]).exits(0);
    assert_eq!(mode("live/terraform.tfvars"), 0o600);
}
