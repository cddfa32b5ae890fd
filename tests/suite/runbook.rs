//! The runbook and the next steps.

use std::path::Path;

use crate::support::{Ran, Stack, Tf, command, run};

const ESTATE: &str = "[[deployment]]\nstack = \"app\"\n\n[[deployment]]\nstack = \"net\"\n";
const SECRET: &str = "made up $swordfish";
const READER: &str = r#"data "terraform_remote_state" "net" {
  backend = "local"
  config {
    path = "../net/terraform.tfstate"
  }
}
"#;

fn disk(name: &str) -> String {
    format!("resource \"random_id\" \"{name}\" {{\n  byte_length = 4\n}}\n")
}

/// A shell in which `tfuplift` finds both binaries by itself.
fn shell(stack: &Stack, line: &str) -> Ran {
    shell_with(Tf::V0_11, stack, line)
}

fn shell_with(terraform: Tf, stack: &Stack, line: &str) -> Ran {
    let programs = [
        env!("CARGO_BIN_EXE_tfuplift").into(),
        terraform.path(),
        Tf::V0_11.path(),
        Tf::V0_12.path(),
    ];
    let folders = programs.iter().filter_map(|program| program.parent());
    let path = std::env::join_paths(folders.chain(["/usr/bin", "/bin"].map(Path::new))).unwrap();
    let mut shell = command("sh");
    shell.args(["-c", line]).current_dir(stack.dir());
    shell.env("SECRET_db_password", SECRET);
    run(shell.env("PATH", path).env("PLUGIN_DIR", stack.plugins()))
}

/// Runs the commands of a part of a runbook, checks what it says they print, and returns their verbs.
#[track_caller]
fn follow(part: &str, copy: &Stack) -> Vec<String> {
    let terraform = if part.contains("## Steps") {
        Tf::V0_12
    } else {
        Tf::V0_11
    };
    let (mut verbs, mut printed) = (Vec::new(), String::new());
    for block in part.split("```").skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').unwrap();
        for line in text.lines() {
            if language == "text" {
                assert!(
                    printed.lines().any(|one| one.starts_with(line)),
                    "{line}\n{printed}"
                );
                continue;
            }
            let verb = line.split(' ').nth(1).unwrap();
            let yes = match verb {
                "migrate" | "undo" => " --yes",
                "apply" => " -auto-approve",
                _ => "",
            };
            printed = shell_with(terraform, copy, &format!("{line}{yes}"))
                .exits(0)
                .stdout;
            if verb == "plan" {
                let totals = printed
                    .split_once("Plan:")
                    .unwrap()
                    .1
                    .lines()
                    .next()
                    .unwrap();
                let totals = totals
                    .trim_start_matches("\u{1b}[0m")
                    .trim()
                    .trim_end_matches("\u{1b}[0m");
                assert!(
                    part.contains(&format!("`: {}", totals.trim_end_matches('.'))),
                    "{totals}\n{part}"
                );
            }
            verbs.push(verb.to_owned());
        }
    }
    verbs
}

#[test]
fn a_colleague_repeats_an_estate_on_a_second_copy_and_goes_back() {
    let first = Stack::new(&["random"]).sibling("it's a $repo");
    let [net, app] = ["net", "app"].map(|name| first.sibling(&format!("it's a $repo/{name}")));
    net.write("main.tf", disk("1-net"))
        .init(Tf::V0_11)
        .apply(Tf::V0_11);
    app.write("main.tf", [READER, &disk("1-app"), &disk("spare")].concat());
    app.init(Tf::V0_11).apply(Tf::V0_11);
    app.write("main.tf", [READER, &disk("1-app")].concat());
    first
        .write("tfuplift.toml", ESTATE)
        .write(".gitignore", ".terraform\n");
    let commit =
        "git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm a";
    let revision = shell(
        &first,
        &format!("{commit} && git rev-parse --short=12 HEAD"),
    )
    .exits(0)
    .stdout;
    shell(&first, "git clone -q . ../copy").exits(0);
    let copy = first.sibling("copy");
    let original = copy.read("app/main.tf");

    let at_revision = format!("The files at git revision `{}`.", revision.trim());
    net.tfuplift("rehearse", &[]).exits(0);
    first.tfuplift("runbook", &[]).says(&at_revision);

    let args = [
        "--yes",
        "--protect",
        "random_id",
        "--rename",
        "random_id.1-app=primary",
    ];
    app.tfuplift(
        "migrate",
        &[&args[..], &["--allow", "random_id.spare"]].concat(),
    )
    .exits(0)
    .says("As you accepted, the next apply will destroy the")
    .says("`random_id.spare` (all its data will be lost)");
    net.tfuplift("migrate", &["--yes", "--rename", "random_id.1-net=mistake"])
        .exits(0);
    first.tfuplift("undo", &["--yes"]).exits(0);
    net.tfuplift("migrate", &["--yes"]).exits(0);
    first
        .tfuplift("verify", &["--protect", "random_id"])
        .exits(0);
    let runbook = first.tfuplift("runbook", &[]).exits(0).stdout;

    for path in [first.root(), first.plugins(), Tf::V0_12.path()] {
        assert!(!runbook.contains(path.to_str().unwrap()), "{runbook}");
    }
    let id = &app.local_state()["modules"][0]["resources"]["random_id.primary"]["primary"]["id"];
    let id = id.as_str().unwrap();
    for phrase in [
        &*at_revision,
        "**That apply erases all the data** in the ",
        "- `app`: 0 to add, 0 to change, 1 to destroy",
        &format!("| `app` | `random_id.1-app` | `random_id.primary` | `{id}` | `{id}` |"),
        "| Accepted: destroy | `app` | `random_id.spare` |",
        "| Verified | `app` |",
        "- Verified: as rehearsed, at ",
        "and the state of `net`. It was undone.",
        "undo of the commit of ",
    ] {
        assert!(runbook.contains(phrase), "{phrase}\n{runbook}");
    }
    for once in ["random_id.1-net", "\n| --- |"] {
        assert_eq!(runbook.matches(once).count(), 1, "{once}\n{runbook}");
    }
    assert!(
        !runbook.contains("\\_") && !runbook.contains("mistake"),
        "{runbook}"
    );
    let place = |id| {
        runbook
            .find(&format!(
                "- `{id}`: local backend, `terraform.tfstate`, serial"
            ))
            .unwrap()
    };
    assert!(place("net") < place("app"), "{runbook}");

    let (steps, way_back) = runbook.split_once("## The way back").unwrap();
    assert_eq!(
        follow(steps, &copy),
        ["rehearse", "migrate", "verify", "verify"].repeat(2)
    );
    for file in ["app/main.tf", "net/main.tf"] {
        assert_eq!(copy.read(file), first.read(file));
    }
    assert_eq!(follow(way_back, &copy), ["undo", "undo"]);
    assert_eq!(copy.read("app/main.tf"), original);

    // The journal moves with its checkout.
    let moved = first.sibling("moved");
    std::fs::rename(first.dir(), moved.dir()).unwrap();
    assert_eq!(moved.tfuplift("runbook", &[]).exits(0).stdout, runbook);
}

#[test]
fn next_steps_match_the_commit_and_outlive_it() {
    let stack = Stack::applied(&["random"], &(disk("1-a") + &disk("spare")));
    let marker = "terraform {\n  required_version = \">= 0.12\"\n}\n";
    stack.write("main.tf", disk("id-1-a") + marker);
    let migrate = |args: &[&str]| {
        let ran = stack.tfuplift(
            "migrate",
            &[&["--yes", "--allow", "random_id.spare"], args].concat(),
        );
        ran.exits(0)
    };
    stack.write(
        "pin.tf",
        "provider \"random\" {\n  version = \"2.3.0\"\n}\n",
    );
    let done = migrate(&[]).says("Committed 0 files and 1 state.").stdout;
    let steps = done.split_once("Next steps").unwrap().1;
    assert!(
        steps.contains("1. As you accepted, the next apply will destroy `random_id.spare`."),
        "{steps}"
    );
    assert!(
        steps.contains("`tfuplift verify --terraform ") && !steps.contains("merge"),
        "{steps}"
    );
    migrate(&[])
        .says("Nothing to write")
        .says("Committed 0 files and 1 state.")
        .says(steps);

    let entry = stack.dir().join(".tfuplift/journal/0001");
    std::fs::rename(entry.join("DONE"), entry.join("WRITING")).unwrap();
    let recovered = migrate(&["--json"]).json();
    assert_eq!(recovered["status"], "committed");
    assert!(
        recovered["next_steps"][0]
            .to_string()
            .contains("destroy `random_id.spare`")
    );

    let runbook = stack
        .tfuplift("runbook", &[])
        .says("It was interrupted, and a later run settled it.")
        .stdout;
    // The files had the new name already, so the way back has to accept that it stays.
    let moved = stack.sibling("moved");
    shell(&stack, "cp -a . ../moved").exits(0);
    let way_back = runbook.split_once("## The way back").unwrap().1;
    assert!(
        way_back.contains("so undo leaves them there:** `random_id.id-1-a`"),
        "{way_back}"
    );
    assert_eq!(follow(way_back, &moved), ["undo"]);

    stack.init(Tf::V0_12).apply(Tf::V0_12);
    assert!(
        !migrate(&[])
            .says("Next steps")
            .stdout
            .contains("will destroy")
    );
}

#[test]
fn a_colleague_goes_on_to_the_first_apply_with_a_secret_and_a_renamed_variable() {
    let main_tf = "variable \"count\" {}\nvariable \"db_password\" {}\n\
                   resource \"random_id\" \"1-a\" {\n  byte_length = \"${var.count}\"\n  \
                   keepers {\n    a = \"${md5(var.db_password)}\"\n  }\n}\n";
    let (stack, secret) = (Stack::new(&["random"]), format!("db_password={SECRET}"));
    stack.write("main.tf", main_tf).init(Tf::V0_11);
    stack.apply_with(Tf::V0_11, &["-var=count=3", "-var", &secret]);
    stack.write("new.tf", disk("new"));
    shell(&stack, "cp -a . ../copy").exits(0);

    let args = ["--yes", "--var", "count=3", "--var", &secret];
    let done = stack.tfuplift("migrate", &args).exits(0).stdout;
    let mut spans = done.split('`');
    let verify = spans
        .find(|code| code.starts_with("tfuplift verify"))
        .unwrap();
    shell(&stack, verify)
        .exits(0)
        .says("Verified: as rehearsed");
    shell(
        &stack,
        &format!("unset SECRET_db_password; {verify} || true"),
    )
    .says("SECRET_db_password");

    let runbook = stack
        .tfuplift("runbook", &[])
        .says("`read -rs SECRET_db_password`")
        .stdout;
    assert!(
        !runbook.contains("swordfish") && !done.contains("swordfish"),
        "{done}{runbook}"
    );
    let (steps, way_back) = runbook.split_once("## The way back").unwrap();
    assert_eq!(
        follow(steps, &stack.sibling("copy")),
        [
            "rehearse", "migrate", "verify", "init", "plan", "apply", "verify"
        ]
    );
    stack.init(Tf::V0_12);
    assert_eq!(follow(way_back, &stack), ["undo", "init", "plan"]);
}

#[test]
fn the_command_for_later_has_the_variable_file_and_names_what_it_lacks() {
    let main_tf = disk("1-a")
        + "variable \"a\" {\n  default = \"\"\n}\noutput \"a\" {\n  value = \"${var.a}\"\n}\n";
    let stack = Stack::applied(&["random"], &main_tf);
    // The old files are on disk, so `--from` would not help.
    let changed = stack
        .tfuplift("rehearse", &["--var", "a=other"])
        .exits(2)
        .says("output.a");
    assert!(!changed.text().contains("--from"), "{}", changed.text());

    stack.write("env/prod.tfvars", "a = \"\"\n");
    let inputs = ["--var-file", "env/prod.tfvars", "--var", "a="];
    stack
        .tfuplift("migrate", &[&["--yes", "--files-only"], &inputs[..]].concat())
        .exits(0)
        .says("files, and no state.")
        .says("`tfuplift migrate --to 0.12 --var-file env/prod.tfvars` (the first run also had `--var a=…`");
}
