//! Modules from git repositories: downloaded, vendored, and rewritten in a checkout.

use std::path::Path;

use serde_json::Value;

use crate::support::{Ran, Stack, Tf, command, run};

pub const DISK: &str = "resource \"random_id\" \"NAME\" {\n  byte_length = 4\n}\n";

#[track_caller]
pub fn git(dir: &Path, args: &[&str]) -> Ran {
    let mut git = command("git");
    git.current_dir(dir)
        .args(["-c", "user.name=t", "-c", "user.email=t@example.com"])
        .args(args);
    run(&mut git).exits(0)
}

pub fn commit_and_tag(repository: &Stack, tag: &str) {
    git(repository.dir(), &["add", "-A"]);
    git(repository.dir(), &["commit", "-qm", tag]);
    git(repository.dir(), &["tag", tag]);
}

/// A repository beside the stack, tagged `v1`. Its module `pool` calls `disks`, which has a resource of this name.
pub fn repository(stack: &Stack, resource: &str) -> Stack {
    let repository = stack.sibling("storage");
    repository
        .write("pool/main.tf", call("disks", "../disks"))
        .write("disks/main.tf", DISK.replace("NAME", resource));
    git(repository.dir(), &["init", "-q"]);
    commit_and_tag(&repository, "v1");
    repository
}

pub fn call(name: &str, source: &str) -> String {
    format!("module \"{name}\" {{\n  source = \"{source}\"\n}}\n")
}

pub fn pool_at(repository: &Stack, reference: &str) -> String {
    let dir = repository.dir().display();
    format!("git::file://{dir}//pool?ref={reference}")
}

/// Asserts that each deployment of a `--json` report has both plans, and that neither changes anything.
#[track_caller]
fn assert_both_plans_are_empty(report: &Value) {
    let deployments = report["workspaces"].as_array().unwrap();
    assert!(!deployments.is_empty());
    for deployment in deployments {
        for plan in ["today", "migrated"] {
            let headline = &deployment[plan]["planned"]["headline"];
            assert_eq!(headline, "No changes", "{report:#}");
        }
    }
}

#[test]
fn a_stack_with_a_git_module_and_a_local_one_has_both_plans_without_a_download() {
    let stack = Stack::new(&["random"]);
    let remote = repository(&stack, "data");
    stack
        .write("own/main.tf", DISK.replace("NAME", "1st"))
        .write(
            "main.tf",
            call("1pool", &pool_at(&remote, "v1")) + &call("own", "./own"),
        )
        .init(Tf::V0_11)
        .apply(Tf::V0_11);
    std::fs::remove_dir_all(remote.dir()).unwrap();

    let report = stack.tfuplift("rehearse", &["--json"]).exits(0).json();

    assert_both_plans_are_empty(&report);
}

#[test]
fn a_stack_that_0_12_has_initialised_goes_on_without_a_download() {
    let stack = Stack::new(&["random"]);
    let remote = repository(&stack, "data");
    stack
        .write("main.tf", call("pool", &pool_at(&remote, "v1")))
        .init(Tf::V0_12)
        .apply(Tf::V0_12);
    std::fs::remove_dir_all(remote.dir()).unwrap();
    let binaries = [Tf::V0_12, Tf::V0_13].map(Tf::path);

    let mut rehearse = stack.tfuplift_command("rehearse", &["--to", "0.13", "--json"], &binaries);

    assert_both_plans_are_empty(&run(&mut rehearse).exits(0).json());
}

/// The stacks `a` and `b` of an estate in the temporary folder's `live`, each applied with its `main.tf`.
pub fn estate(stack: &Stack, mains: [&str; 2]) -> [Stack; 3] {
    let top = stack.sibling("live");
    top.write(
        "tfuplift.toml",
        "[[deployment]]\nstack = \"a\"\n\n[[deployment]]\nstack = \"b\"\n",
    );
    git(top.dir(), &["init", "-q"]);
    let [a, b] = [("live/a", mains[0]), ("live/b", mains[1])].map(|(dir, main)| {
        let stack = stack.sibling(dir);
        stack
            .write("main.tf", main)
            .init(Tf::V0_11)
            .apply(Tf::V0_11);
        stack
    });
    [top, a, b]
}

fn forget_init(stack: &Stack) {
    std::fs::remove_dir_all(stack.dir().join(".terraform")).unwrap();
}

/// A clone of the repository, and the `--checkout` value that maps to it.
pub fn clone_of(repository: &Stack) -> (Stack, String) {
    let clone = repository.sibling("clone");
    git(
        clone.dir(),
        &["clone", "-q", repository.dir().to_str().unwrap(), "."],
    );
    let mapping = format!("{}={}", pool_at(repository, "any"), clone.dir().display());
    (clone, mapping)
}

fn default_tag(clone: &Stack) -> String {
    let head = git(clone.dir(), &["rev-parse", "HEAD"]).text();
    format!("tf0.12-{head:.7}")
}

pub fn publish(clone: &Stack, tag: &str) {
    commit_and_tag(clone, tag);
    git(clone.dir(), &["push", "-q", "origin", tag]);
}

#[track_caller]
pub fn assert_is_migrated(stack: &Stack, ids: &[String]) {
    assert_eq!(stack.planned(Tf::V0_12, &[]), [].into());
    assert_eq!(stack.object_ids(), ids);
}

#[test]
fn a_fresh_clone_gets_its_modules_without_a_write_outside_our_folder() {
    let stack = Stack::new(&["random"]);
    let remote = repository(&stack, "1st");
    let main = call("pool", &pool_at(&remote, "v1")) + &call("own", "./own");
    stack
        .write("own/main.tf", DISK.replace("NAME", "data"))
        .write("main.tf", main)
        .init(Tf::V0_11)
        .apply(Tf::V0_11);
    forget_init(&stack);
    let (ids, before) = (stack.object_ids(), stack.files());

    stack.tfuplift("scan", &[]).says("terraform get");
    stack.tfuplift("rehearse", &[]).says("--vendor");
    let report = stack.tfuplift("rehearse", &["--vendor", "--json"]).exits(0);

    assert_both_plans_are_empty(&report.json());
    assert!(stack.files() == before && !stack.dir().join(".terraform").exists());
    stack.tfuplift("migrate", &["--vendor", "--yes"]).exits(0);
    assert_is_migrated(&stack, &ids);
}

#[test]
fn a_module_that_cannot_be_fetched_fails_only_its_stack() {
    let stack = Stack::new(&["random"]);
    let remote = repository(&stack, "data");
    let mains = [
        call("pool", &pool_at(&remote, "v1")),
        DISK.replace("NAME", "1st"),
    ];
    let [top, a, _] = estate(&stack, [&mains[0], &mains[1]]);
    forget_init(&a);
    std::fs::remove_dir_all(remote.dir()).unwrap();

    let report = top.tfuplift("rehearse", &["--json"]).json();

    let [a, b] = [0, 1].map(|position| &report["workspaces"][position]["migrated"]);
    assert!(a["failed"].to_string().contains("download"), "{report:#}");
    assert_eq!(b["planned"]["headline"], "No changes");
}

#[test]
fn an_estate_has_one_vendored_copy_whether_its_stacks_move_together_or_apart() {
    let stack = Stack::new(&["random"]);
    let remote = repository(&stack, "1st");
    let main = call("pool", &pool_at(&remote, "v1"));
    let [top, a, b] = estate(&stack, [&main, &main]);
    let (ids, before) = ([a.object_ids(), b.object_ids()], b.files());
    let assert_one_copy = || {
        assert_eq!(
            std::fs::read_dir(top.dir().join("vendored"))
                .unwrap()
                .count(),
            1
        );
        for stack in [&a, &b] {
            assert_eq!(
                stack.read("main.tf"),
                call("pool", "../vendored/storage/pool")
            );
        }
    };

    top.tfuplift("migrate", &["--vendor", "--yes"]).exits(0);
    assert_one_copy();
    top.tfuplift("undo", &["--yes"]).exits(0);
    assert!(!top.dir().join("vendored").exists());

    top.tfuplift("migrate", &["--vendor", "--yes", "--only", "a"])
        .exits(0);
    assert_eq!(b.read("main.tf").as_bytes(), before[Path::new("main.tf")]);
    top.tfuplift("migrate", &["--vendor", "--yes", "--only", "b"])
        .exits(0);
    assert_one_copy();
    assert_is_migrated(&a, &ids[0]);
    assert_is_migrated(&b, &ids[1]);
}

#[test]
fn downloads_of_one_branch_that_differ_get_a_copy_each() {
    let stack = Stack::new(&["random"]);
    let remote = repository(&stack, "1st");
    git(remote.dir(), &["checkout", "-qb", "live"]);
    let main = call("pool", &pool_at(&remote, "live"));
    let [top, a, b] = estate(&stack, [&main, &main]);
    remote.write("disks/more.tf", DISK.replace("NAME", "2nd"));
    commit_and_tag(&remote, "v2");
    b.init(Tf::V0_11).apply(Tf::V0_11);
    let ids = [a.object_ids(), b.object_ids()];

    top.tfuplift("migrate", &["--vendor", "--yes"]).exits(0);

    assert!(b.read("main.tf").contains("../vendored/storage-2/pool"));
    assert_is_migrated(&a, &ids[0]);
    assert_is_migrated(&b, &ids[1]);
}

#[test]
fn a_checkout_is_rewritten_once_and_no_plan_is_possible_until_it_is_tagged() {
    let stack = Stack::new(&["random"]);
    let remote = repository(&stack, "1st");
    let main = call("pool", &pool_at(&remote, "v1"));
    let [top, a, b] = estate(&stack, [&main, &main]);
    forget_init(&b);
    let (clone, mapping) = clone_of(&remote);
    let (ids, before) = ([a.object_ids(), b.object_ids()], clone.files());
    let tag = default_tag(&clone);
    let migrate = ["--checkout", &mapping, "--yes"];

    let report = top.tfuplift("rehearse", &["--checkout", &mapping, "--json"]);
    assert_both_plans_are_empty(&report.exits(0).json());
    assert_eq!(clone.files(), before);
    top.tfuplift("migrate", &migrate).exits(0);
    top.tfuplift("undo", &["--yes"]).exits(0);
    assert_eq!((clone.files(), a.read("main.tf")), (before, main));

    top.tfuplift("migrate", &migrate)
        .exits(0)
        .says(&format!("?ref={tag} stands in a/main.tf:2, b/main.tf:2"))
        .says(&format!("push origin {tag}"));

    assert_eq!(clone.read("disks/main.tf"), DISK.replace("NAME", "first"));
    assert_eq!(b.read("main.tf"), call("pool", &pool_at(&remote, &tag)));
    let plugins = format!("-plugin-dir={}", a.plugins().display());
    a.plan(Tf::V0_12, &[]).exits(1);
    a.terraform(Tf::V0_12, &["init", "-no-color", &plugins])
        .exits(1)
        .says("download");
    let again = top.tfuplift("rehearse", &["--checkout", &mapping, "--json"]);
    assert_eq!(again.exits(0).json()["status"], "nothing-to-do");
    publish(&clone, &tag);
    assert_is_migrated(&a, &ids[0]);
    assert_is_migrated(&b, &ids[1]);
}

#[test]
fn a_stack_that_is_left_keeps_its_ref_and_gets_the_same_tag_later() {
    let stack = Stack::new(&["random"]);
    let remote = repository(&stack, "1st");
    remote.write(
        "pool/names.tf",
        "variable \"count\" {}\n\noutput \"1n\" {\n  value = \"${var.count}\"\n}\n",
    );
    commit_and_tag(&remote, "v1.1");
    let main = call("pool", &pool_at(&remote, "v1.1")).replace('}', "  count  = 5\n}")
        + "\noutput \"n\" {\n  value = \"${module.pool.1n}\"\n}\n";
    let [top, a, b] = estate(&stack, [&main, &main]);
    let (clone, mapping) = clone_of(&remote);
    let (ids, before) = (b.object_ids(), b.files());

    let first = [
        "--checkout",
        &mapping,
        "--tag",
        "v2",
        "--only",
        "a",
        "--yes",
    ];
    top.tfuplift("migrate", &first).exits(0);
    publish(&clone, "v2");

    assert_eq!(b.files(), before);
    b.init(Tf::V0_11).plan(Tf::V0_11, &[]).exits(0);
    top.tfuplift("migrate", &["--checkout", &mapping, "--yes"])
        .exits(0);
    assert_eq!(a.read("main.tf"), b.read("main.tf"));
    assert!(b.read("main.tf").contains(&pool_at(&remote, "v2")));
    assert_is_migrated(&b, &ids);
}

#[test]
fn what_the_checkout_has_beyond_a_pinned_ref_shows_in_that_stacks_plan() {
    let stack = Stack::new(&["random"]);
    let remote = repository(&stack, "1st");
    remote.write(
        "disks/main.tf",
        DISK.replace("NAME", "1st").replace('4', "8"),
    );
    commit_and_tag(&remote, "v2");
    let mains = ["v1", "v2"].map(|tag| call("pool", &pool_at(&remote, tag)));
    let [top, a, _] = estate(&stack, [&mains[0], &mains[1]]);
    let (clone, mapping) = clone_of(&remote);
    let before = (clone.files(), a.files());

    let scan = top
        .tfuplift("scan", &["--checkout", &mapping, "--json"])
        .json();
    let report = top.tfuplift("migrate", &["--checkout", &mapping, "--yes", "--json"]);

    let findings = scan["findings"].as_array().unwrap().iter();
    let notes: Vec<_> = findings
        .filter(|finding| finding["rule"] == "checkout-differs")
        .map(|finding| &finding["message"])
        .collect();
    assert_eq!(notes, ["the checkout differs from v1 in disks/main.tf"]);
    let report = report.exits(2).json();
    let [old, new] = [0, 1].map(|position| &report["workspaces"][position]);
    assert_eq!(old["today"]["planned"]["headline"], "No changes");
    assert_ne!(old["migrated"]["planned"]["verdict"], "safe");
    assert_eq!(new["migrated"]["planned"]["headline"], "No changes");
    assert_eq!((clone.files(), a.files()), before);
}

#[test]
fn a_checkout_goes_to_a_current_release_with_its_downloads_vendored_inside_it() {
    let stack = Stack::new(&["random"]);
    let remote = repository(&stack, "1st");
    let foreign = stack.sibling("foreign");
    foreign.write("main.tf", DISK.replace("NAME", "2nd"));
    git(foreign.dir(), &["init", "-q"]);
    commit_and_tag(&foreign, "v1");
    let source = format!("git::file://{}?ref=v1", foreign.dir().display());
    remote.write("pool/foreign.tf", call("foreign", &source));
    commit_and_tag(&remote, "v2");
    stack
        .write("main.tf", call("pool", &pool_at(&remote, "v2")))
        .init(Tf::V0_11)
        .apply(Tf::V0_11);
    let ((clone, mapping), ids) = (clone_of(&remote), stack.object_ids());
    let binaries = [Tf::V0_11, Tf::V0_12, Tf::V0_13, Tf::V1_15].map(Tf::path);
    let args = [
        "--checkout",
        &mapping,
        "--vendor",
        "--to",
        "1.15",
        "--tag",
        "v3",
        "--yes",
    ];

    run(&mut stack.tfuplift_command("migrate", &args, &binaries)).exits(0);

    assert_eq!(
        clone.read("pool/foreign.tf"),
        call("foreign", "../vendored/foreign")
    );
    publish(&clone, "v3");
    assert_eq!(
        (stack.planned(Tf::V1_15, &[]), stack.object_ids()),
        ([].into(), ids)
    );
}

#[test]
fn a_password_in_a_mapped_source_reaches_no_output() {
    let stack = Stack::new(&["random"]);
    let remote = repository(&stack, "1st");
    let address = "https://deploy:hunter2hunter2@localhost/acme/storage.git";
    stack.write(
        "main.tf",
        call("pool", &format!("git::{address}//pool?ref=v1")),
    );
    git(remote.dir(), &["remote", "add", "origin", address]);
    let mapping = format!("git::{address}={}", remote.dir().display());

    for format in [&[][..], &["--json"]] {
        let scan = stack.tfuplift("scan", &[&["--checkout", &mapping], format].concat());
        assert!(
            !scan
                .exits(2)
                .says("checkout-ref")
                .text()
                .contains("hunter2")
        );
    }
}

#[test]
fn a_mapping_that_cannot_be_right_is_an_error() {
    let stack = Stack::new(&["random"]);
    let remote = repository(&stack, "data");
    stack.write("main.tf", call("pool", &pool_at(&remote, "v1")));
    let (clone, mapping) = clone_of(&remote);
    let other = stack.sibling("other");
    other.copy_from(clone.dir());
    git(other.dir(), &["init", "-q"]);
    commit_and_tag(&other, "v1");
    // Only the repository knows of this tag.
    git(remote.dir(), &["tag", "v2"]);
    let map = |source: &Stack, dir: &Path| format!("{}={}", source.dir().display(), dir.display());
    let refuses = |args: &[&str], why: &str| {
        let before = (stack.files(), clone.files());
        stack.tfuplift("rewrite", args).exits(1).says(why);
        assert_eq!((stack.files(), clone.files()), before);
    };

    refuses(
        &["--checkout", &map(&remote, other.dir())],
        "is no clone of",
    );
    refuses(
        &["--checkout", &map(&other, other.dir())],
        "no module call has",
    );
    refuses(
        &["--checkout", &map(&remote, &clone.dir().join("pool"))],
        "not the top folder",
    );
    refuses(
        &["--checkout", &map(&remote, &clone.dir().join("none"))],
        "is no folder",
    );
    refuses(
        &["--checkout", &pool_at(&remote, "v1")],
        "an equals sign and a folder",
    );
    refuses(
        &["--checkout", &mapping, "--checkout", &mapping],
        "given twice",
    );
    refuses(
        &["--checkout", &mapping, "--tag", "v2"],
        "v2 exists already",
    );
    refuses(&["--checkout", &mapping, "--tag", "v2\"&x"], "--tag takes");
    refuses(&["--tag", "v3"], "without --checkout");
    clone
        .write(".gitignore", "override.tf\n")
        .write("disks/override.tf", "");
    refuses(&["--checkout", &mapping], "git ignores");

    std::fs::remove_file(clone.dir().join("disks/override.tf")).unwrap();
    stack
        .tfuplift("rewrite", &["--checkout", &mapping])
        .exits(0)
        .says("push origin tf0.12-");
}
