//! Whole migrations: at once, unit by unit, through a review, and after a kill.

use super::*;

#[test]
fn every_unit_is_converted_and_moved_for_0_12_and_can_be_undone() {
    let repository = Repository::of_disks();
    let before = repository.files();
    repository
        .tfuplift("scan", "", &[])
        .exits(2)
        .says("terragrunt");
    repository.tfuplift("rewrite", "", &[]).exits(2);
    repository
        .tfuplift("status", "live", &[])
        .exits(2)
        .says("live/prod/disks");
    assert_eq!(repository.files(), before);

    repository
        .tfuplift("migrate", "", &["--yes"])
        .exits(0)
        .says("Terragrunt 1.0");
    assert!(
        repository
            .top
            .read("live/root.hcl")
            .starts_with("# One state for each unit.\n")
    );
    assert!(!repository.has("live/terraform.tfvars"));
    assert_eq!(
        repository.top.read("live/dev/disks/terraform.tfvars"),
        "size = 1\n\nlabels = {\n  env = \"dev/disks\"\n}\n"
    );
    repository.plans_nothing(Tf::V0_12, UNITS[0]);
    repository.plans_nothing(Tf::V0_12, UNITS[1]);
    repository.tfuplift("status", "", &[]).exits(0);

    repository
        .tfuplift("undo", "live/dev/disks", &["--yes"])
        .exits(0);
    assert_eq!(repository.files(), before);
    repository.tfuplift("status", "", &[]).exits(2).says("0.11");
}

#[test]
fn one_unit_goes_to_1_15_first_and_the_other_follows_from_git() {
    let repository = Repository::of_disks();
    repository.commit();
    let refused = repository.tfuplift("migrate", "live/dev/disks", &["--yes"]);
    refused
        .exits(2)
        .says("live/prod/disks cannot be left behind");

    repository
        .tfuplift(
            "migrate",
            "",
            &["--yes", "--to", "1.15", "--only", "*/dev/*"],
        )
        .exits(0);
    repository.plans_nothing(Tf::V1_15, UNITS[0]);
    let waiting = repository.terragrunt(Tf::V1_15, UNITS[1], &["plan"]);
    assert!(
        waiting.code == 1 && !waiting.text().contains("to destroy"),
        "{}",
        waiting.text()
    );

    repository.commit();
    fs::remove_dir_all(repository.path(".tfuplift")).unwrap();
    let rest = ["--yes", "--to", "1.15", "--from", "HEAD~"];
    repository.tfuplift("migrate", "live/prod", &rest).exits(0);
    repository.plans_nothing(Tf::V1_15, UNITS[1]);
}

#[test]
fn the_guard_of_reviewed_files_stops_terragrunt_and_edits_are_rehearsed() {
    let repository = Repository::of_disks();
    repository.commit();
    repository
        .tfuplift("migrate", "", &["--yes", "--files-only"])
        .exits(0);
    repository
        .terragrunt(Tf::V0_12, UNITS[0], &["plan"])
        .exits(1)
        .says("run_tfuplift_migrate_first");

    let unit = "live/prod/disks";
    let settings = repository.top.read(&format!("{unit}/terragrunt.hcl"));
    let with_size = |size| format!("{settings}inputs = {{ size = {size} }}\n");
    let values = format!("labels = {{ env = \"{}\" }}\n", UNITS[1]);
    repository
        .top
        .write(format!("{unit}/terraform.tfvars"), values);
    repository
        .top
        .write(format!("{unit}/terragrunt.hcl"), with_size(1));
    let later = ["--yes", "--from", "HEAD"];
    repository
        .tfuplift("migrate", "", &later)
        .exits(2)
        .says("random_id.");
    repository
        .top
        .write(format!("{unit}/terragrunt.hcl"), with_size(2));
    repository.tfuplift("migrate", "", &later).exits(0);
    for unit in UNITS {
        repository.plans_nothing(Tf::V0_12, unit);
    }
}

#[test]
fn a_commit_that_is_killed_among_half_converted_files_is_finished() {
    let repository = Repository::of_disks();
    let wrapper = repository.top.root().join("terraform");
    let real = Tf::V0_11.path();
    script(
        &wrapper,
        &format!(
            "'{}' \"$@\"; code=$?; case \"$*\" in *push*) kill -9 $PPID;; esac; exit $code",
            real.display()
        ),
    );
    let killed = run(&mut repository.top.tfuplift_command(
        "migrate",
        &["--yes"],
        &[wrapper, Tf::V0_12.path()],
    ));
    assert_ne!(killed.code, 0);
    repository
        .terragrunt(Tf::V0_12, UNITS[0], &["plan"])
        .exits(1);
    // Files come last, where no program is run that could be used to kill. The root file's removal is the worst case.
    fs::remove_file(repository.path("live/terraform.tfvars")).unwrap();

    repository
        .tfuplift("migrate", "", &["--yes"])
        .exits(0)
        .says("It is now finished");
    for unit in UNITS {
        repository.plans_nothing(Tf::V0_12, unit);
    }
}
