//! The commands that repeat the operator's decisions. They are stored and checked in, so they hold no secret.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use super::revision::Revision;
use crate::config::is_checkout;
use crate::migration::analysis::{Analysis, Part};
use crate::migration::results::{LaterCommand, RepeatCommand};
use crate::migration::{Context, DeploymentId, Extent, Refresh, disk, locate};
use crate::propose::providers::{Course, Goal, Pick, Upgrade};
use crate::secrets::Secrets;
use crate::terraform::Git;

pub fn repeat_command(analysis: &Analysis, secrets: &Secrets) -> RepeatCommand {
    let options = &analysis.options;
    let mut words = vec!["tfuplift".to_owned(), "migrate".to_owned()];
    words.extend(
        options
            .roots
            .iter()
            .map(|root| text(&root.canonicalize().unwrap_or(root.clone()))),
    );
    words.extend(for_states(analysis));
    let mut option = |name: &str, value: String| words.extend([name.to_owned(), value]);
    let setting = |name: &str, value: &str| {
        if secrets.is_secret_setting(name, value) {
            return format!("{name}={}", RepeatCommand::PLACEHOLDER);
        }
        format!("{name}={value}")
    };

    if options.upgrades.all {
        option("--providers", "latest".to_owned());
    }
    for (name, upgrade) in &options.upgrades.named {
        option("--provider", format!("{name}={upgrade}"));
    }
    for glob in &options.only {
        option("--only", glob.clone());
    }
    if let Some(revision) = &options.from {
        option("--from", revision.clone());
    }
    for path in &options.terraform {
        // Any other value is a name to look up on the PATH.
        option(
            "--terraform",
            if path.is_file() {
                absolute(path)
            } else {
                text(path)
            },
        );
    }
    if let Some(path) = &options.plugin_dir {
        option("--plugin-dir", absolute(path));
    }
    for file in &options.var_files {
        match &file.only.workspace {
            Some(workspace) => option("--var-file", format!("{workspace}={}", text(&file.path))),
            None => option("--var-file", text(&file.path)),
        }
    }
    for (name, value) in &options.vars {
        option("--var", setting(name, value));
    }
    for given in &options.backend_config {
        match given.split_once('=') {
            Some((name, value)) => option("--backend-config", setting(name, value)),
            None => option(
                "--backend-config",
                text(&locate(Path::new(""), given.as_ref())),
            ),
        }
    }
    for checkout in &options.checkouts.list {
        option(
            "--checkout",
            format!("{}={}", checkout.repository, text(&checkout.dir)),
        );
    }
    if let Some(tag) = &options.checkouts.tag {
        option("--tag", tag.clone());
    }
    let decisions = &options.decisions;
    for id in &decisions.accepted_fixes {
        option("--fix", id.clone());
    }
    if decisions.vendor {
        words.push("--vendor".to_owned());
    }
    if decisions.tidy {
        words.push("--tidy".to_owned());
    }
    if options.extent == Extent::FilesOnly {
        words.push("--files-only".to_owned());
    }
    if options.refresh == Refresh::Skipped {
        words.push("--no-refresh".to_owned());
    }
    RepeatCommand { words }
}

/// A name such as `HEAD~1` means another revision by the time that the command is repeated.
pub fn pin_revision(command: &mut RepeatCommand, revision: &Revision) {
    let mut from_option = command
        .words
        .iter_mut()
        .skip_while(|word| *word != "--from");
    if let Some(name) = from_option.nth(1) {
        *name = short(&revision.commit);
    }
}

fn short(commit: &str) -> String {
    commit.chars().take(12).collect()
}

/// The command that moves the states of `remaining` later, from any clone. It holds no absolute path and no value.
pub fn later_command(
    analysis: &Analysis,
    remaining: &[&DeploymentId],
    part: Part,
    revision: Option<&Revision>,
    context: &Context,
) -> LaterCommand {
    let options = &analysis.options;
    let labels: HashSet<&String> = remaining.iter().map(|id| &id.entry).collect();
    let entries: Vec<_> = options
        .listed()
        .filter(|entry| labels.contains(&entry.label))
        .collect();
    let folders: BTreeSet<&Path> = entries.iter().map(|entry| entry.folder()).collect();
    let mut words = vec!["tfuplift".to_owned(), "migrate".to_owned()];
    // It must not reach a stack whose files nobody has reviewed.
    if options
        .listed()
        .any(|entry| !analysis.is_asked_for(&entry.stack) || entry.is_pinned())
    {
        words.extend(
            folders
                .iter()
                .map(|folder| text(&Path::new(".").join(disk::relative(&analysis.home, folder)))),
        );
    }
    words.extend(for_states(analysis));
    for glob in options.only.iter().filter(|_| part == Part::Chosen) {
        words.extend(["--only".to_owned(), glob.clone()]);
    }
    words.extend(rehearsed_upgrades(analysis));

    let git = Git {
        runner: &context.runner,
        dir: &analysis.home,
    };
    let mut stacks = remaining.iter().filter_map(|id| analysis.stack(&id.stack));
    let head_has_old_files = stacks.all(|stack| stack.changes_files() && !stack.has_guard);
    // Outside git, the journal of this folder has the old files.
    let commit = match revision {
        Some(revision) => Some(revision.commit.clone()),
        None => git.commit_id("HEAD").ok(),
    };
    let lacks_revision = commit.is_some() && revision.is_none() && !head_has_old_files;
    if lacks_revision {
        words.extend(["--from", LaterCommand::PLACEHOLDER].map(String::from));
    } else if let Some(commit) = commit {
        words.extend(["--from".to_owned(), short(&commit)]);
    }
    // A unit's module is read from its checkout, while a stack downloads the tag.
    if entries.iter().any(|entry| entry.is_pinned()) {
        for checkout in &options.checkouts.list {
            let dir = text(&disk::relative(&analysis.home, &checkout.dir));
            words.extend([
                "--checkout".to_owned(),
                format!("{}={dir}", checkout.repository),
            ]);
        }
    }
    let (inputs, left_out) = inputs(analysis, part);
    words.extend(inputs);
    LaterCommand {
        words,
        lacks_revision,
        left_out,
    }
}

/// The variable files and backend files that any clone has, as options, and the names of all other inputs.
fn inputs(analysis: &Analysis, part: Part) -> (Vec<String>, Vec<String>) {
    let (options, home) = (&analysis.options, &analysis.home);
    let (mut words, mut left_out, mut files) = (Vec::new(), Vec::new(), Vec::new());
    for file in &options.var_files {
        let workspace = file.only.workspace.as_ref().map(|name| format!("{name}="));
        files.push((
            "--var-file",
            workspace.unwrap_or_default(),
            file.path.clone(),
        ));
    }
    for (name, _) in &options.vars {
        left_out.push(format!("--var {name}=…"));
    }
    for given in &options.backend_config {
        match given.split_once('=') {
            Some((name, _)) => left_out.push(format!("--backend-config {name}=…")),
            None => files.push((
                "--backend-config",
                String::new(),
                locate(Path::new(""), given.as_ref()),
            )),
        }
    }
    let top = home
        .ancestors()
        .find(|folder| is_checkout(folder))
        .unwrap_or(home);
    for (option, before, path) in files {
        let path = home.join(path);
        let path = path.canonicalize().unwrap_or(path);
        // The inputs of the chosen deployments may be wrong for those that are left behind.
        if part == Part::Chosen && path.starts_with(top) {
            words.extend([
                option.to_owned(),
                before + &text(&disk::relative(home, &path)),
            ]);
        } else {
            let name = path.file_name().unwrap_or_default().display();
            left_out.push(format!("{option} {before}{name}"));
        }
    }
    (words, left_out)
}

/// The new files no longer tell which providers a remaining state has, so the command names both versions.
fn rehearsed_upgrades(analysis: &Analysis) -> Vec<String> {
    let mut oldest: BTreeMap<&str, Upgrade> = BTreeMap::new();
    for (name, choice) in analysis.providers.choices.all() {
        let to = match (&choice.course, choice.target.version()) {
            (Course::Kept, _) => continue,
            (Course::Replaced, _) | (_, None) => Goal::Latest,
            (_, Some(version)) => Goal::Exactly(version.clone()),
        };
        let from = choice.before().and_then(Pick::version).cloned();
        if oldest.get(name).is_none_or(|known| from < known.from) {
            oldest.insert(name, Upgrade { from, to });
        }
    }
    let options = oldest
        .into_iter()
        .map(|(name, upgrade)| ["--provider".to_owned(), format!("{name}={upgrade}")]);
    options.flatten().collect()
}

/// The options that say what becomes of a state, and how its plan is judged.
fn for_states(analysis: &Analysis) -> Vec<String> {
    let options = &analysis.options;
    let mut words = Vec::new();
    let mut option = |name: &str, value: String| words.extend([name.to_owned(), value]);
    option("--to", analysis.target.to_string());
    for type_name in &options.protected {
        option("--protect", type_name.clone());
    }
    for (old, new) in &options.decisions.renames {
        option("--rename", format!("{old}={new}"));
    }
    for (name, source) in &options.decisions.provider_sources {
        option("--provider-source", format!("{name}={source}"));
    }
    words
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

fn absolute(path: &Path) -> String {
    text(&std::path::absolute(path).unwrap_or_else(|_| path.to_owned()))
}
