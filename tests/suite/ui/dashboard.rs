//! A whole estate by keyboard.

use insta::assert_snapshot;

use super::estate::{DNS, Estate, row};
use super::{CLEAR, ENTER, Terminal, above_next_steps};
use crate::safety::before_first_push;
use crate::support::{Consul, Stack, Tf, run, script};

const UNPLANNED: &str = "Press p to plan on copies";
const ALL_READY: &str = "All are ready";

/// From the dashboard to the dashboard.
fn commit(ui: &mut Terminal) -> &mut Terminal {
    ui.press("C").shows("Press enter to commit").press(ENTER);
    ui.press("commit").press(ENTER).shows("COMMITTED");
    ui.shows("Press esc").escape_to("Next steps after")
}

#[test]
fn an_estate_is_migrated_by_keyboard_and_undone() {
    let estate = Estate::applied();
    let (ids, files) = (estate.object_ids(), estate.root.files());
    let mut ui = estate.open(&[]);
    assert_snapshot!("unplanned", ui.shows(UNPLANNED).screen());
    assert_snapshot!("help", ui.press("?").shows("Keys on the").screen());
    ui.escape_to("upstream first").press("p").shows(ALL_READY);
    assert_snapshot!("planned", ui.press("G").shows("Reads").screen());
    assert_snapshot!("wide", ui.resize(160, 24).shows("││").screen());
    assert_eq!(estate.take_plans().len(), 5);

    ui.resize(80, 24).press("C");
    assert_snapshot!("commit", ui.shows("Press enter to commit").screen());
    assert_eq!(
        estate.take_plans(),
        [""; 0],
        "current plans were made again"
    );
    ui.press(ENTER).press("y").press(ENTER).shows("That is not");
    assert_eq!(estate.root.files(), files);
    ui.press(CLEAR).press("commit").press(ENTER);
    ui.shows("Press esc").press("0");
    ui.shows("Every deployment is at");
    assert_snapshot!(
        "committed",
        above_next_steps(ui.shows("1. Run `tfuplift verify --protect"))
    );
    assert_eq!(estate.object_ids(), ids);
    estate.assert_plans_nothing(Tf::V0_12);

    ui.press("g y")
        .shows("Verified: as rehearsed, in 1 deployment");
    assert_eq!(ui.press("q").exit_code(), 0);
    let mut ui = estate.open(&[]);
    ui.shows("4 migrated · 1 verified")
        .shows("Next steps after");

    ui.press("z").shows("5 states").press("undo").press(ENTER);
    ui.shows("Undone").shows("5 not planned");
    let restored = estate.root.files();
    for (path, bytes) in files {
        if path.extension().is_some_and(|kind| kind == "tf") {
            assert_eq!(restored[&path], bytes);
        }
    }
    assert_eq!(ui.press("q").exit_code(), 0);
    assert!(!ui.screen().contains("Next steps"), "{}", ui.screen());
}

#[test]
fn the_runbook_names_a_variable_that_only_the_ui_was_given() {
    let estate = Estate::applied();
    let mut ui = estate.open(&[]);
    ui.shows(UNPLANNED).press("Gvenv\rprod\r");
    ui.press("p").shows(ALL_READY);
    commit(&mut ui);
    assert_eq!(ui.press("q").exit_code(), 0);
    estate
        .root
        .tfuplift("runbook", &[])
        .exits(0)
        .says("For `stacks/app:prod`, the UI was given the variable `env`");
}

#[test]
fn a_filter_chooses_dev_and_the_rest_follows_later() {
    let estate = Estate::applied();
    let production = estate.root.read("stacks/app/prod.tfstate");
    let mut ui = estate.open(&[]);
    ui.shows(UNPLANNED).press("/:dev").press(ENTER).press("C");
    ui.shows("stacks/app:prod cannot be left behind")
        .shows("To select more");
    assert_eq!(ui.press("q").exit_code(), 0);

    // 1.x refuses the states that have not moved.
    let latest = Tf::V1_15.path();
    let mut ui = estate.open(&["--to", "1.15", "--terraform", latest.to_str().unwrap()]);
    ui.shows(UNPLANNED).press("/:dev").press(ENTER);
    ui.shows("2 of 5 deployments").press("p").shows("2 safe");
    ui.shows("2 shown")
        .press("C")
        .shows("Press enter to commit");
    assert_snapshot!("left-behind", ui.screen());
    ui.press(ENTER)
        .press("commit")
        .press(ENTER)
        .shows("Press esc");
    ui.escape_to("2 migrated")
        .shows("Next steps after")
        .press("o");
    ui.shows("For those left behind").escape_to("2 of 5");
    ui.escape_to("upstream first").shows(UNPLANNED);
    assert_eq!(row(&ui, "stacks/app:dev"), "local 1.15 none ✓ Migrated");
    assert_eq!(row(&ui, "stacks/app:prod"), "local 0.11 none not planned");
    assert_eq!(estate.root.read("stacks/app/prod.tfstate"), production);

    commit(&mut ui).shows("Every deployment is at 1.15");
    assert_eq!(ui.press("q").exit_code(), 0);
    estate.assert_plans_nothing(Tf::V1_15);
}

#[test]
fn an_edit_or_a_decision_makes_only_its_rows_stale() {
    let estate = Estate::applied();
    let mut ui = estate.open(&[]);
    ui.shows(UNPLANNED).press("p").shows(ALL_READY);
    estate.take_plans();

    let variables = "stacks/app/env/prod.tfvars";
    estate.root.write(variables, "# Ours\nenv = \"prod\"\n");
    ui.press("r")
        .shows("1 stale · 4 safe")
        .shows("p to plan again");
    assert!(row(&ui, "stacks/app:prod").ends_with("Stale"));
    ui.press("p").shows(ALL_READY);
    let plans = estate.take_plans();
    assert!(
        plans.len() == 1 && plans[0].contains(variables),
        "{plans:?}"
    );

    // The name is in the module that both of the app's deployments use.
    ui.press("G").press(ENTER).shows("infra › stacks/app:prod");
    ui.shows("Press 2 to read").press(ENTER).press(CLEAR);
    ui.press("data").press(ENTER).shows("It becomes data");
    ui.escape_to("2 stale · 3 safe");
    assert!(row(&ui, "stacks/app:dev").ends_with("Stale"));
    commit(&mut ui);
    assert_eq!(estate.take_plans().len(), 2);
    assert!(
        estate
            .root
            .read("stacks/app/dev.tfstate")
            .contains("random_id.data")
    );
    assert_eq!(ui.shows("Every deployment is at").press("q").exit_code(), 0);
    assert!(
        !estate
            .root
            .read(".tfuplift/decisions.json")
            .contains("1-disk")
    );
    estate.assert_plans_nothing(Tf::V0_12);
}

#[test]
fn rows_fill_in_while_another_plan_hangs_and_can_be_opened_meanwhile() {
    let estate = Estate::applied();
    let hangs = r#"case "$1 $PWD" in plan*/dns) exec sleep 600;; esac"#;
    let mut ui = estate.open_with(&["--jobs", "2"], hangs);
    ui.shows(UNPLANNED).press("p").shows("4 safe · 1 planning");
    ui.shows("4 of 5")
        .press("C")
        .shows("Wait for the running work");
    // This row reads no other state, so its plan is taken over.
    ui.press("j4").shows("then 5 to go on");
    ui.escape_to("4 safe · 1 planning").press("c");
    ui.shows("4 safe · 1 not planned").shows("Cancelled");
    assert_eq!(estate.take_plans().len(), 5);

    // Quitting from a row waits for the dashboard's Terraform to stop.
    ui.press("gr")
        .shows(UNPLANNED)
        .press("p")
        .shows("1 planning");
    ui.press("G1").shows("Press 2 to read").press("q");
    assert_eq!(ui.shows("Stop it and quit?").press("y").exit_code(), 0);
}

#[test]
fn an_unreadable_state_leaves_the_others_to_go_on() {
    let estate = Estate::applied();
    let state = estate.stack("dns").read("terraform.tfstate");
    estate.stack("dns").write("terraform.tfstate", "{ torn");
    let mut ui = estate.open(&[]);
    ui.shows(UNPLANNED)
        .press("p")
        .shows("1 unreachable · 4 safe");
    ui.shows("Press e to edit its entry")
        .shows("Its state could not be read");
    ui.press("C").shows("A plan failed").escape_to("4 safe");
    commit(ui.press("s").shows("4 selected"));
    ui.shows("1 unreachable · 4 migrated");

    estate.stack("dns").write("terraform.tfstate", state);
    ui.press("r").shows("4 migrated · 1 not planned");
}

#[test]
fn a_loss_that_is_accepted_in_a_row_holds_for_that_row_alone() {
    let estate = Estate::applied();
    let disks = estate.root.read("modules/disks/main.tf");
    estate
        .root
        .write("modules/disks/main.tf", disks.replace("= 2", "= 1"));
    let mut ui = estate.open(&[]);
    ui.shows(UNPLANNED).press("p").shows("2 at risk · 3 safe");
    ui.shows("or s to select").press("G").shows("DATA AT RISK");
    assert!(row(&ui, "stacks/app:prod").ends_with("Data at risk 1 object"));

    ui.press(ENTER).shows("1 change to accept").press(" ");
    ui.press("module.disks.random_id.id-1-disk[1]").press(ENTER);
    ui.shows("then 5 to go on")
        .escape_to("1 at risk · 1 accepted");
    ui.press("C").shows("Blocked by 1 planned change");
    assert!(ui.screen().contains("@stacks/app:dev (data at risk)"));
}

#[test]
fn a_committed_loss_stays_in_view_until_a_verification_shows_it_gone() {
    let root = Stack::new(&["random"]).sibling("infra");
    let entries = "[[deployment]]\nstack = \"archive\"\n[[deployment]]\nstack = \"dns\"\n";
    root.write("tfuplift.toml", entries);
    let [archive, dns] = ["infra/archive", "infra/dns"].map(|name| root.sibling(name));
    let disk =
        |size: u8| format!("resource \"random_id\" \"disk\" {{\n  byte_length = {size}\n}}\n");
    archive
        .write("main.tf", disk(4))
        .init(Tf::V0_11)
        .apply(Tf::V0_11);
    archive.write("main.tf", disk(8));
    dns.write("main.tf", DNS).init(Tf::V0_11).apply(Tf::V0_11);
    let args = ["--protect", "random_id", "--allow", "random_id.disk"];

    let mut ui = super::open(&root, &args);
    commit(ui.shows(UNPLANNED).press(" ")).shows(UNPLANNED);
    commit(ui.press("G ")).shows("Press y to verify");
    ui.shows("1 will lose data · 2 migrated").press("y");
    ui.shows("1 will lose data · 2 verified").press("g");
    ui.shows("erases the data of random_id.disk");
    assert!(row(&ui, "archive").ends_with("Verified 1 object"));
    ui.press("w")
        .shows("the repository's root folder")
        .escape_to("under At risk");
    assert_eq!(ui.press("q").exit_code(), 0);

    let mut ui = super::open(&root, &args);
    ui.shows("1 will lose data · 2 verified");
    archive.init(Tf::V0_12).apply(Tf::V0_12);
    let screen = ui
        .press("y")
        .shows("in 2 deployments")
        .shows("2 verified")
        .screen();
    assert!(!screen.contains("will lose"), "{screen}");
    assert!(row(&ui, "archive").ends_with("Verified"));
}

#[test]
fn an_obstacle_is_shown_and_its_acceptance_covers_no_other_deployment() {
    let estate = Estate::applied();
    for name in ["cache", "mail"] {
        let file = estate.root.read("tfuplift.toml");
        let entry = format!("[[deployment]]\nstack = \"stacks/{name}\"\n");
        estate.root.write("tfuplift.toml", file + &entry);
        let state = estate
            .stack("dns")
            .read("terraform.tfstate")
            .replace("\"lineage\": \"", "\"lineage\": \"old-")
            .replace("\"id\": \"", "\"id\": \"old-");
        let stack = estate.stack(name);
        stack.write("main.tf", DNS).init(Tf::V0_11).apply(Tf::V0_11);
        stack.write("old.tfstate", state);
    }
    let mut ui = estate.open(&[]);
    ui.shows(UNPLANNED).press("p").shows("2 OBSTACLES");
    ui.shows("Blocking a commit").shows("old.tfstate");
    ui.press("g5").shows("Blocked by what step 5").press(" ");
    ui.press("other-state")
        .press(ENTER)
        .shows("Press enter to commit");
    ui.escape_to("1 OBSTACLE ")
        .press("5")
        .shows("Press enter to commit");
    ui.escape_to("1 OBSTACLE ")
        .press("C")
        .shows("Blocked by what step 5");
}

#[test]
fn a_value_that_is_typed_in_a_row_reaches_no_other() {
    let estate = Estate::applied();
    for env in ["dev", "prod"] {
        estate
            .root
            .write(format!("stacks/network/env/{env}.tfvars"), "");
    }
    let mut ui = estate.open(&[]);
    ui.shows(UNPLANNED).press("p").shows("2 failed · 3 safe");
    ui.shows("or s to select").press("j").press(ENTER);
    ui.shows("needs a value for var.env")
        .press("dev")
        .press(ENTER);
    ui.shows("then 5 to go on").escape_to("1 failed · 4 safe");
    ui.shows("or s to select")
        .press("p")
        .shows("or s to select");
    assert!(row(&ui, "stacks/network:dev").contains("Safe"));
    assert!(row(&ui, "stacks/network:prod").contains("Failed"));
}

#[test]
fn read_only_holds_on_the_dashboard_and_in_its_rows() {
    let estate = Estate::applied();
    let files = estate.root.files();
    let mut ui = estate.open(&["--read-only"]);
    ui.shows(UNPLANNED)
        .press("C")
        .shows("disabled by --read-only");
    ui.press("z")
        .shows("Undo is disabled")
        .press("5")
        .shows("Will be changed");
    ui.press(ENTER).shows("disabled by --read-only");
    assert!(!ui.screen().contains("Type commit"));
    assert_eq!(ui.press("q").exit_code(), 0);
    assert_eq!(estate.root.files(), files);
}

#[test]
fn an_interrupted_commit_is_finished_from_the_dashboard() {
    let estate = Estate::applied();
    let killer = before_first_push(&estate.root, "kill -9 $PPID; exit 1");
    let binaries = [killer, Tf::V0_12.path()];
    run(&mut estate
        .root
        .tfuplift_command("migrate", &["--yes"], &binaries))
    .exits(-1);
    let mut ui = estate.open(&[]);
    ui.shows("f finish it").press("ffinish").press(ENTER);
    ui.shows("5 migrated");
    estate.assert_plans_nothing(Tf::V0_12);
}

#[test]
fn five_hundred_long_ids_fit_the_smallest_screen() {
    let root = Stack::new(&["random"]).sibling("infra");
    let mut file = String::new();
    for number in 0..100 {
        let stack = format!("terraform/projects/service-{number:02}");
        root.write(format!("{stack}/main.tf"), DNS);
        for env in ["dev", "test", "staging", "production", "recovery"] {
            file += &format!(
                "[[deployment]]\nstack = \"{stack}\"\nname = \"{env}\"\nstate = \"{env}.tfstate\"\n"
            );
        }
    }
    let mut ui = super::open(root.write("tfuplift.toml", file), &[]);
    ui.shows("500 deployments")
        .press("G")
        .shows("▸  service-99:recovery");
    assert!(ui.screen().contains("In terraform/projects/"));
    ui.press("/7:prod").press(ENTER).press("\x01");
    ui.shows("10 of 500").shows("● service-97:production");
    assert_eq!(ui.press("q").exit_code(), 0);
}

#[test]
fn the_editor_opens_at_the_entry_and_a_corrected_one_is_read() {
    let mut estate = Estate::applied();
    let file = estate.root.read("tfuplift.toml");
    let editor = estate.root.root().join("editor");
    script(
        &editor,
        r#"sed "$((${1#+} + 2))s/typo/dev/" "$2" >"$0.new"; cp "$0.new" "$2""#,
    );
    estate.root = estate.root.with_env("VISUAL", editor.to_str().unwrap());
    estate
        .root
        .write("tfuplift.toml", file.replace("dev.backend", "typo.backend"));
    let mut ui = estate.open(&[]);
    ui.shows("2 unreachable")
        .shows(UNPLANNED)
        .press("/app:dev")
        .press(ENTER);
    ui.shows("typo.backend").press("e").shows("1 unreachable");
    assert_eq!(row(&ui, "stacks/app:dev"), "local 0.11 9 not planned");
}

#[test]
fn terragrunt_units_are_rows_without_any_estate_file() {
    let root = Stack::new(&["random"]).sibling("live");
    root.write(".git/HEAD", "");
    for name in ["dev", "prod"] {
        let unit = root.sibling(&format!("live/{name}"));
        unit.write("main.tf", DNS)
            .write("terraform.tfvars", "terragrunt = {}\n");
        unit.init(Tf::V0_11).apply(Tf::V0_11);
    }
    let mut ui = super::open(&root, &[]);
    ui.shows(UNPLANNED).press("p").shows(ALL_READY);
    commit(&mut ui).shows("Every deployment is at 0.12");
    assert!(root.dir().join("prod/terragrunt.hcl").exists());
}

#[test]
fn an_empty_default_workspace_is_neither_a_row_nor_left_behind() {
    let root = Stack::new(&["random"]).sibling("infra");
    root.write(
        "tfuplift.toml",
        "[[deployment]]\nstack = \"dns\"\n[[deployment]]\nstack = \"mail\"\n",
    );
    let [dns, mail] = ["infra/dns", "infra/mail"].map(|name| root.sibling(name));
    mail.write("main.tf", DNS).init(Tf::V0_11).apply(Tf::V0_11);
    dns.write("main.tf", DNS).init(Tf::V0_11);
    for name in ["eu", "us"] {
        dns.terraform(Tf::V0_11, &["workspace", "new", name])
            .exits(0);
        dns.apply(Tf::V0_11);
    }
    let mut ui = super::open(&root, &[]);
    ui.shows(UNPLANNED).shows("3 deployments").press(" C");
    ui.shows("dns:us cannot be left behind")
        .escape_to("1 selected");
    commit(ui.press(" ").shows("2 selected")).shows("2 migrated · 1 not planned");
    assert!(!ui.screen().contains("left behind"), "{}", ui.screen());
}

#[test]
fn a_new_output_upstream_makes_its_reader_stale() {
    let (consul, root) = (Consul::start(), Stack::new(&["random"]).sibling("infra"));
    root.write(
        "tfuplift.toml",
        "[[deployment]]\nstack = \"up\"\n[[deployment]]\nstack = \"app\"\n",
    );
    let [up, app] = ["infra/up", "infra/app"].map(|name| root.sibling(name));
    let output =
        "variable \"v\" {\n  default = \"one\"\n}\n\noutput \"o\" {\n  value = \"${var.v}\"\n}\n";
    up.write("main.tf", consul.backend("up") + output)
        .init(Tf::V0_11)
        .apply(Tf::V0_11);
    let reader = r#"
data "terraform_remote_state" "up" {
  backend = "consul"

  config {
    address = "ADDRESS"
    path    = "up"
  }
}

resource "random_pet" "name" {
  prefix = "${data.terraform_remote_state.up.o}"
}
"#;
    app.write("main.tf", reader.replace("ADDRESS", consul.address()))
        .init(Tf::V0_11)
        .apply(Tf::V0_11);
    let mut ui = super::open(&root, &[]);
    ui.shows(UNPLANNED).press("p").shows(ALL_READY);

    up.apply_with(Tf::V0_11, &["-var=v=two"]);

    ui.press("r").shows("2 stale");
    ui.press("p").shows("2 to review");
    assert!(row(&ui, "app").contains("Needs review"));
}

#[test]
fn a_commit_uses_up_what_was_accepted_for_it() {
    let estate = Estate::applied();
    let dns = estate.stack("dns");
    let pet =
        |length: u8| format!("resource \"random_pet\" \"name\" {{\n  length = {length}\n}}\n");
    dns.write("pet.tf", pet(2))
        .apply(Tf::V0_11)
        .write("pet.tf", pet(3));
    let mut ui = estate.open(&[]);
    ui.shows(UNPLANNED).press("4").shows("1 change to accept");
    ui.press(" ").shows("then 5 to go on").press("5");
    ui.shows("Press enter to commit").press(ENTER);
    ui.press("commit").press(ENTER).shows("COMMITTED");

    assert_eq!(ui.press("q").exit_code(), 0);

    let saved = estate.root.read(".tfuplift/decisions.json");
    assert!(!saved.contains("random_pet.name"), "{saved}");
}
