//! Runs the commands in the manual's `console` blocks, and compares their output with what the page shows.
//! `UPDATE_RULES=1 cargo test --test suite manual::` writes the new output into the pages.
//!
//! - A line `<!-- example: FOLDER PROVIDER… -->` starts a git repository with a copy of that folder of the project.
//!   The blocks that follow run in it, in order.
//! - A line that starts with `$ ` is a shell command, and the lines after it are an [excerpt](super::excerpt) of
//!   both its output streams.
//! - A command must succeed, unless the next one is `echo $?` and shows its exit code.
//! - `tfuplift` gets `--yes` in place of a typed answer, and `--plugin-dir`, so that it needs no network.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use rayon::prelude::*;
use regex::Regex;

use super::excerpt;
use super::pages::{pages, project};
use crate::support::{Ran, Stack, Tf, command, run, script};

const EXIT_CODE: &str = "echo $?";

static MARKER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^<!-- example: (\S+)(.*) -->$").unwrap());
static TIME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d UTC").unwrap());

/// A copy of an example, on a machine that has only tfuplift, git and three releases of Terraform.
struct Example {
    stack: Stack,
    home: PathBuf,
}

impl Example {
    fn new(folder: &str, providers: &[&str]) -> Self {
        let source = project().join(folder);
        let stack = Stack::new(providers).sibling(source.file_name().unwrap().to_str().unwrap());
        stack.copy_from(&source);

        let home = stack.root().join("home");
        let tfuplift = format!(
            r#"exec '{}' "$@" --yes --plugin-dir '{}'"#,
            env!("CARGO_BIN_EXE_tfuplift"),
            stack.plugins().display()
        );
        script(&home.join("bin/tfuplift"), &tfuplift);
        for program in ["sh", "git", "cat"] {
            symlink(
                which::which(program).unwrap(),
                home.join("bin").join(program),
            )
            .unwrap();
        }
        for binary in [Tf::V0_11, Tf::V0_12, Tf::V1_15].map(Tf::binary) {
            let cached = home.join(format!(".cache/tfuplift/terraform/{}", binary.version));
            fs::create_dir_all(&cached).unwrap();
            symlink(binary.path, cached.join("terraform")).unwrap();
        }

        let example = Self { stack, home };
        example
            .stack
            .write(".gitignore", "*.tfstate\n*.tfstate.backup\n");
        example
            .run("git init -q && git add -A && git commit -qm 'Old files'")
            .exits(0);
        example
    }

    fn run(&self, line: &str) -> Ran {
        let mut shell = command(self.home.join("bin/sh"));
        shell
            .args(["-c", &format!("exec 2>&1; {line}")])
            .current_dir(self.stack.dir())
            .env("PATH", self.home.join("bin"))
            .env("HOME", &self.home)
            .env("TFUPLIFT_CACHE_DIR", self.home.join(".cache/tfuplift"))
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env("GIT_CONFIG_SYSTEM", "/dev/null");
        // These keep the ids of git's commits the same.
        for role in ["AUTHOR", "COMMITTER"] {
            shell
                .env(format!("GIT_{role}_NAME"), "me")
                .env(format!("GIT_{role}_EMAIL"), "me@example.com")
                .env(format!("GIT_{role}_DATE"), "2027-01-04T12:00:00Z");
        }
        run(&mut shell)
    }

    /// Removes what differs between runs and machines.
    fn normalised(&self, output: &str) -> String {
        let shown = |path: &Path| path.display().to_string();
        let output = output
            .replace(
                &format!(" --plugin-dir {}", shown(&self.stack.plugins())),
                "",
            )
            .replace(&shown(&self.home), "/home/me")
            .replace(&shown(&self.stack.root()), "/home/me");
        TIME.replace_all(&output, "2027-01-04 12:00:00 UTC").into()
    }

    /// The lines of a block, with today's output.
    fn replay(&self, block: &[&str]) -> Vec<String> {
        let mut replayed = Vec::new();
        let mut steps = block.chunk_by(|_, next| !next.starts_with("$ ")).peekable();
        while let Some(step) = steps.next() {
            let line = step[0].strip_prefix("$ ");
            let line = line.unwrap_or_else(|| panic!("a block starts with `$ `: {}", step[0]));
            // The exit code is never updated: an example that starts to fail needs a look.
            let code = steps.next_if(|next| next[0].ends_with(EXIT_CODE));
            let ran = self
                .run(line)
                .exits(code.map_or(0, |code| code[1].parse().unwrap()));

            let output = self.normalised(&ran.stdout);
            let output: Vec<_> = output.lines().map(str::trim_end).collect();
            let shown = excerpt::updated(&step[1..], &output);
            let lines = [&step[..1], &shown, code.unwrap_or_default()].concat();
            replayed.extend(lines.into_iter().map(str::to_owned));
        }
        replayed
    }
}

/// The page with today's output in each block.
fn replayed(path: &Path, page: &str) -> String {
    let (mut example, mut replayed) = (None, String::new());
    let mut lines = page.lines();
    while let Some(line) = lines.next() {
        replayed += &format!("{line}\n");
        if let Some(marker) = MARKER.captures(line) {
            let providers: Vec<_> = marker[2].split_whitespace().collect();
            example = Some(Example::new(&marker[1], &providers));
        } else if line == "```console" {
            let Some(example) = &example else {
                panic!(
                    "{}: a console block needs an example above it",
                    path.display()
                );
            };
            let block: Vec<_> = lines.by_ref().take_while(|line| *line != "```").collect();
            replayed += &(example.replay(&block).join("\n") + "\n```\n");
        }
    }
    replayed
}

#[test]
fn every_example_shows_real_output() {
    let mut pages = pages();
    pages.retain(|(_, page)| page.contains("```console"));
    assert!(!pages.is_empty());

    let outdated = |(path, page): &(PathBuf, String)| {
        let wanted = replayed(path, page);
        if wanted == *page {
            return None;
        }
        if std::env::var_os("UPDATE_RULES").is_some() {
            fs::write(path, wanted).unwrap();
            return None;
        }
        let diff = similar::TextDiff::from_lines(page, &wanted);
        Some(format!("{}\n{}", path.display(), diff.unified_diff()))
    };
    let diffs: Vec<_> = pages.par_iter().filter_map(outdated).collect();
    assert!(
        diffs.is_empty(),
        "the manual is out of date; run UPDATE_RULES=1 cargo test --test suite manual::\n{}",
        diffs.join("\n")
    );
}
