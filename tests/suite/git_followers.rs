//! `--checkout` and the stacks that would get its new files through a branch, without their states being moved.

use std::os::unix::fs::symlink;

use crate::git_modules::{
    DISK, assert_is_migrated, call, clone_of, commit_and_tag, estate, git, pool_at, publish,
    repository,
};
use crate::support::{Stack, Tf};

#[test]
fn a_stack_that_follows_a_branch_of_the_checkout_stops_the_commit() {
    let stack = Stack::new(&["random"]);
    let remote = repository(&stack, "1st");
    remote.write("other/main.tf", DISK.replace("NAME", "data"));
    commit_and_tag(&remote, "v2");
    git(remote.dir(), &["branch", "live"]);
    let main = call("pool", &pool_at(&remote, "live"));
    let [top, a, b] = estate(&stack, [&main, &main]);
    let (clone, mapping) = clone_of(&remote);
    let before = (a.files(), clone.files());
    let only_a = ["--checkout", &mapping, "--only", "a", "--yes"];
    let stops = |follower: &str| {
        top.tfuplift("migrate", &only_a)
            .exits(2)
            .says(&format!("The stack {follower} follows a branch"));
        assert_eq!((a.files(), clone.files()), before);
    };

    stops("b");
    b.write("main.tf", call("own", "./own"))
        .write("own/main.tf", main.replace("?ref=live", ""));
    stops("b");
    b.write("own/main.tf", main.replace("ref=live", "ref=v2"));
    let unit = format!(
        "terraform {{\n  source = \"{}\"\n}}\n",
        pool_at(&remote, "live")
    );
    top.write("unit/terragrunt.hcl", &unit);
    stops("unit");

    top.write("unit/terragrunt.hcl", unit.replace("//pool", "//other"));
    top.tfuplift("migrate", &only_a).exits(0);
}

#[test]
fn a_tagged_module_that_calls_a_branch_makes_its_caller_a_follower() {
    let stack = Stack::new(&["random"]);
    let remote = repository(&stack, "1st");
    git(remote.dir(), &["branch", "live"]);
    remote
        .write("main.tf", call("inner", "./linked"))
        .write("inner/call.txt", call("pool", &pool_at(&remote, "live")));
    symlink("inner", remote.dir().join("linked")).unwrap();
    symlink("call.txt", remote.dir().join("inner/main.tf")).unwrap();
    commit_and_tag(&remote, "v2");
    // Only the tag still has that call.
    remote.write("inner/call.txt", call("pool", &pool_at(&remote, "v1")));
    commit_and_tag(&remote, "v3");
    let top_at = |tag: &str| call("all", &pool_at(&remote, tag).replace("//pool", ""));
    let main = call("pool", &pool_at(&remote, "v1"));
    let [top, a, b] = estate(&stack, [&main, &top_at("v2")]);
    let (clone, mapping) = clone_of(&remote);
    let before = (a.files(), clone.files());
    let only_a = ["--checkout", &mapping, "--only", "a", "--yes"];
    let stops = |message: &str| {
        top.tfuplift("migrate", &only_a).exits(2).says(message);
        assert_eq!((a.files(), clone.files()), before);
    };

    stops("The stack b follows a branch");
    assert_eq!(git(clone.dir(), &["status", "--porcelain"]).stdout, "");
    git(remote.dir(), &["commit", "-qm", "later", "--allow-empty"]);
    git(remote.dir(), &["tag", "v4"]);
    b.write("main.tf", top_at("v4"));
    stops("at v4, which the checkout lacks");

    git(clone.dir(), &["fetch", "-q", "--tags"]);
    top.tfuplift("migrate", &only_a).exits(0);
}

#[test]
fn a_module_of_another_repository_is_searched_for_calls_of_a_branch() {
    let stack = Stack::new(&["random"]);
    let remote = repository(&stack, "1st");
    git(remote.dir(), &["branch", "live"]);
    let other = stack.sibling("other");
    other.write("pool/main.tf", call("pool", &pool_at(&remote, "live")));
    git(other.dir(), &["init", "-q"]);
    commit_and_tag(&other, "v1");
    let mains = [&remote, &other].map(|repository| call("pool", &pool_at(repository, "v1")));
    let [top, _, b] = estate(&stack, [&mains[0], &mains[1]]);
    let (_clone, mapping) = clone_of(&remote);
    let only_a = ["--checkout", &mapping, "--only", "a", "--yes"];
    let stops = |message: &str| top.tfuplift("migrate", &only_a).exits(2).says(message);

    stops("The stack b follows a branch");
    std::fs::remove_dir_all(b.dir().join(".terraform")).unwrap();
    stops("that it has not downloaded");
    b.write("main.tf", call("public", "acme/network/aws"));
    top.tfuplift("rehearse", &only_a[..4]).exits(0);

    b.write("main.tf", call("private", "example.com/acme/network/aws"));
    stops("--allow unread-module");
    let allowed = [&only_a[..], &["--allow", "unread-module"]].concat();
    top.tfuplift("migrate", &allowed).exits(0);
}

/// A repository beside the stack, tagged `v1`, with this `main.tf`. Also gives the source of that tag.
fn other_repository(stack: &Stack, main: &str) -> (Stack, String) {
    let other = stack.sibling("other");
    other.write("main.tf", main);
    git(other.dir(), &["init", "-q"]);
    commit_and_tag(&other, "v1");
    let source = format!("git::file://{}?ref=v1", other.dir().display());
    (other, source)
}

#[test]
fn a_follower_is_found_through_a_module_that_only_the_branch_has() {
    let stack = Stack::new(&["random"]);
    let remote = repository(&stack, "1st");
    git(remote.dir(), &["checkout", "-qb", "live"]);
    remote
        .write("cache/main.tf", call("disks", "../disks"))
        .write("linked/README", "");
    symlink("../disks/main.tf", remote.dir().join("linked/main.tf")).unwrap();
    commit_and_tag(&remote, "v2");
    let main = call("pool", &pool_at(&remote, "v1"));
    let [top, _, b] = estate(&stack, [&main, &main]);
    let (clone, mapping) = clone_of(&remote);
    git(clone.dir(), &["checkout", "-q", "v1"]);

    for module in ["//cache", "//linked"] {
        let source = pool_at(&remote, "live").replace("//pool", module);
        b.write("main.tf", call("pool", &source));
        top.tfuplift("migrate", &["--checkout", &mapping, "--only", "a", "--yes"])
            .exits(2)
            .says("The stack b follows a branch");
    }
}

#[test]
fn a_stack_that_is_migrated_too_still_follows_a_branch_through_a_download_unless_that_is_vendored()
{
    let stack = Stack::new(&["random"]);
    let remote = repository(&stack, "old");
    git(remote.dir(), &["branch", "live"]);
    let (_other, wrapper) = other_repository(&stack, &call("pool", &pool_at(&remote, "live")));
    let mains = [call("pool", &pool_at(&remote, "v1")), call("x", &wrapper)];
    let [top, a, b] = estate(&stack, [&mains[0], &mains[1]]);
    let (clone, mapping) = clone_of(&remote);
    let before = (a.files(), clone.files());
    let rename = "module.pool.module.disks.random_id.old=new";

    top.tfuplift(
        "migrate",
        &["--checkout", &mapping, "--rename", rename, "--yes"],
    )
    .exits(2)
    .says("The stack b follows a branch")
    .says("The call is in a downloaded module");
    assert_eq!((a.files(), clone.files()), before);

    remote.write("disks/more.tf", DISK.replace("NAME", "1st"));
    commit_and_tag(&remote, "v2");
    git(remote.dir(), &["branch", "-f", "live"]);
    git(clone.dir(), &["pull", "-q", "--tags"]);
    a.write("main.tf", call("pool", &pool_at(&remote, "v2")));
    for stack in [&a, &b] {
        stack.init(Tf::V0_11).apply(Tf::V0_11);
    }
    let ids = b.object_ids();
    top.tfuplift("migrate", &["--checkout", &mapping, "--vendor", "--yes"])
        .exits(0);
    std::fs::remove_dir_all(remote.dir()).unwrap();
    assert_is_migrated(&b, &ids);
}

#[test]
fn a_module_that_cannot_be_searched_is_never_taken_for_harmless() {
    let stack = Stack::new(&["random"]);
    let remote = repository(&stack, "1st");
    let (other, elsewhere) = other_repository(&stack, "");
    add_submodule(&remote, &other);
    remote.write("wrap/main.tf", call("inner", "../sub"));
    commit_and_tag(&remote, "v2");
    git(remote.dir(), &["branch", "live"]);
    let main = call("pool", &pool_at(&remote, "v1"));
    let [top, _, b] = estate(&stack, [&main, &main]);
    let (clone, mapping) = clone_of(&remote);
    git(clone.dir(), &["checkout", "-q", "v1"]);
    let only_a = ["--checkout", &mapping, "--only", "a", "--yes"];
    let stops = |b_main: &str, message: &str| {
        b.write("main.tf", b_main);
        let ran = top.tfuplift("migrate", &only_a).exits(2);
        ran.says(message).says("--allow unread-module");
    };

    let wrap = pool_at(&remote, "v2").replace("//pool", "//wrap");
    stops(&call("wrap", &wrap), "storage//sub at v2, which is missing");
    stops(&call("gone", "./gone"), "gone, which is missing");
    stops(
        "module \"open\" {\n  source = ",
        "b/main.tf, which cannot be parsed",
    );
    b.write(
        "main.tf",
        "\u{feff}locals {\n  here = \"${path.module}\"\n}\n",
    )
    .write("latin.tf", b"# caf\xe9\n");
    symlink("absent", b.dir().join("secrets.tf")).unwrap();
    top.tfuplift("rehearse", &only_a[..4]).exits(0);
    let private = "example.com/acme/network/aws";
    let downloads = serde_json::json!({"Modules": [{"Key": "net", "Source": private, "Version": "1.0.0", "Dir": "old"}]});
    b.write(".terraform/modules/modules.json", downloads.to_string())
        .write("old/README", "");
    let pinned = |version: &str| {
        call("net", private).replace('}', &format!("  version = \"{version}\"\n}}"))
    };
    stops(&pinned("2.0.0"), "Run `terraform get` in b.");
    b.write("main.tf", pinned("1.0.0"));
    top.tfuplift("rehearse", &only_a[..4]).exits(0);

    // What is certain is not hidden by a doubt that the operator accepts.
    top.write(
        "unit/terragrunt.hcl",
        format!("terraform {{\n  source = \"{elsewhere}\"\n}}\n"),
    )
    .write("unit/extra.tf", call("pool", &pool_at(&remote, "live")));
    top.tfuplift(
        "migrate",
        &[&only_a[..], &["--allow", "unread-module"]].concat(),
    )
    .exits(2)
    .says("The stack unit follows a branch");
}

/// Makes `inner` the submodule `sub`.
fn add_submodule(repository: &Stack, inner: &Stack) {
    let inner = inner.dir().to_str().unwrap();
    let args = [
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "-q",
        "add",
        inner,
        "sub",
    ];
    git(repository.dir(), &args);
}

#[test]
fn a_change_in_a_submodule_of_the_checkout_stops_the_commit() {
    let stack = Stack::new(&["random"]);
    let remote = repository(&stack, "data");
    let (other, _) = other_repository(&stack, &DISK.replace("NAME", "1st"));
    add_submodule(&remote, &other);
    remote.write("pool/main.tf", call("inner", "../sub"));
    commit_and_tag(&remote, "v2");
    stack.write("main.tf", call("pool", &pool_at(&remote, "v2")));
    let mapping = format!("{}={}", pool_at(&remote, "v2"), remote.dir().display());
    let before = remote.files();

    stack
        .tfuplift("rewrite", &["--checkout", &mapping])
        .exits(2)
        .says("lies in the git submodule");

    // A checkout of its own does not help while a path leads into it.
    let (inner, source) = (
        remote.dir().join("sub"),
        format!("git::file://{}?ref=v1", other.dir().display()),
    );
    stack.write("direct.tf", call("direct", &source));
    let inner = format!("{source}={}", inner.display());
    stack
        .tfuplift("rewrite", &["--checkout", &mapping, "--checkout", &inner])
        .exits(2)
        .says("lies in the git submodule");
    assert_eq!(remote.files(), before);
}

#[test]
fn a_follower_is_found_behind_an_override_file_and_in_a_folder_that_the_branch_has_moved() {
    let stack = Stack::new(&["random"]);
    let remote = repository(&stack, "1st");
    git(remote.dir(), &["checkout", "-qb", "live"]);
    std::fs::create_dir(remote.dir().join("modules")).unwrap();
    git(remote.dir(), &["mv", "pool", "disks", "modules"]);
    commit_and_tag(&remote, "v2");
    let moved = pool_at(&remote, "live").replace("//pool", "//modules/pool");
    let mains = [pool_at(&remote, "v1"), moved].map(|source| call("pool", &source));
    let [top, _, b] = estate(&stack, [&mains[0], &mains[1]]);
    b.write("override.tf", call("pool", "./draft"))
        .write("draft/main.tf", "");
    let (clone, mapping) = clone_of(&remote);
    git(clone.dir(), &["checkout", "-q", "v1"]);

    top.tfuplift("migrate", &["--checkout", &mapping, "--only", "a", "--yes"])
        .exits(2)
        .says("The stack b follows a branch");
}

#[test]
fn a_clone_that_was_rewritten_earlier_stops_for_a_follower_until_the_branch_has_its_files() {
    let stack = Stack::new(&["random"]);
    let remote = repository(&stack, "1st");
    git(remote.dir(), &["checkout", "-qb", "live"]);
    let main = call("pool", &pool_at(&remote, "v1"));
    let [top, ..] = estate(&stack, [&main, &main]);
    let (clone, mapping) = clone_of(&remote);
    top.tfuplift(
        "migrate",
        &[
            "--checkout",
            &mapping,
            "--only",
            "a",
            "--tag",
            "v2",
            "--yes",
        ],
    )
    .exits(0);
    publish(&clone, "v2");
    top.write("c/main.tf", call("pool", &pool_at(&remote, "live")));
    let only_b = ["--checkout", &mapping, "--only", "b"];

    top.tfuplift("rehearse", &only_b)
        .exits(2)
        .says("The stack c follows a branch");

    git(remote.dir(), &["merge", "-q", "--squash", "v2"]);
    commit_and_tag(&remote, "squashed");
    git(clone.dir(), &["fetch", "-q"]);
    top.tfuplift("rehearse", &only_b).exits(0);

    git(remote.dir(), &["merge", "-q", "--no-edit", "v2"]);
    remote.write(
        "disks/main.tf",
        DISK.replace("NAME", "first") + "# Edited since.\n",
    );
    commit_and_tag(&remote, "v3");
    git(clone.dir(), &["fetch", "-q"]);
    top.tfuplift("rehearse", &only_b).exits(0);
}
