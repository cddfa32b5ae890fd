//! The command that repeats the operator's decisions. It is stored with the report, so it holds no secret.

use std::path::Path;

use crate::migration::analysis::Analysis;
use crate::migration::results::RepeatCommand;
use crate::migration::{Extent, Refresh};
use crate::secrets::Secrets;

pub fn repeat_command(analysis: &Analysis, secrets: &Secrets) -> RepeatCommand {
    let options = &analysis.options;
    let mut words = vec!["tfuplift".to_owned(), "migrate".to_owned()];
    words.extend(
        options
            .roots
            .iter()
            .map(|root| text(&root.canonicalize().unwrap_or(root.clone()))),
    );
    let mut option = |name: &str, value: String| words.extend([name.to_owned(), value]);
    let mut hides_values = false;
    let mut setting = |name: &str, value: &str| {
        if secrets.is_secret_setting(name, value) {
            hides_values = true;
            return format!("{name}={}", RepeatCommand::PLACEHOLDER);
        }
        format!("{name}={value}")
    };

    option("--to", analysis.target.to_string());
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
            None => option("--backend-config", given.clone()),
        }
    }
    for type_name in &options.protected {
        option("--protect", type_name.clone());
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
    for (old, new) in &decisions.renames {
        option("--rename", format!("{old}={new}"));
    }
    for (name, source) in &decisions.provider_sources {
        option("--provider-source", format!("{name}={source}"));
    }
    for id in &decisions.accepted_fixes {
        option("--fix", id.clone());
    }
    if decisions.vendor {
        words.push("--vendor".to_owned());
    }
    if options.extent == Extent::FilesOnly {
        words.push("--files-only".to_owned());
    }
    if options.refresh == Refresh::Skipped {
        words.push("--no-refresh".to_owned());
    }
    RepeatCommand {
        words,
        hides_values,
    }
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

fn absolute(path: &Path) -> String {
    text(&std::path::absolute(path).unwrap_or_else(|_| path.to_owned()))
}
