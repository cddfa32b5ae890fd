//! The offer of an estate file, in a repository that has none.

use insta::assert_snapshot;

use super::estate::Estate;
use super::open_with;
use crate::support::Stack;

fn without_file() -> Estate {
    let estate = Estate::applied();
    std::fs::remove_file(estate.root.dir().join("tfuplift.toml")).unwrap();
    estate
}

#[test]
fn the_file_is_written_only_when_the_operator_agrees() {
    let estate = without_file();
    estate
        .root
        .write("stacks/app/env/qa.tfvars", "env = \"qa\"\n");
    let files = estate.root.files();
    let mut ui = estate.open(&[]);
    assert_snapshot!("offer", ui.shows("press y to write").screen());
    ui.press("\r\t").shows("[[deployment]]");
    assert_eq!(ui.press("q").exit_code(), 0);
    let mut ui = estate.open(&["--read-only"]);
    ui.shows("--read-only keeps")
        .press("y\t")
        .shows("not yet written");
    assert_eq!(estate.root.files(), files);

    let mut ui = estate.open(&[]);
    ui.shows("press y to write").press("y");
    ui.shows("5 deployments, upstream first")
        .press("p")
        .shows("5 safe");
    assert!(estate.root.read("tfuplift.toml").contains("env/qa.tfvars"));
}

#[test]
fn a_file_that_has_appeared_meanwhile_is_kept_and_read() {
    let estate = without_file();
    let mut ui = estate.open(&[]);
    ui.shows("press y to write");
    let ours = "[[deployment]]\nstack = \"stacks/dns\"\n";
    estate.root.write("tfuplift.toml", ours);
    ui.press("y").shows("That did not work").press("r");
    ui.shows("1 deployment, upstream first");
    assert_eq!(estate.root.read("tfuplift.toml"), ours);
}

#[test]
fn a_folder_without_terraform_says_so() {
    let folder = Stack::new(&[]);
    let mut ui = open_with(&folder, &[], &[]);
    ui.shows("holds no .tf").escape_to("Nothing was found");
    assert_eq!(ui.press("yq").exit_code(), 0);
}
