//! The commands that repeat a report's decisions in another copy.

use std::path::Path;

use super::places::{Places, path_in};
use crate::config::reference::Symbol;
use crate::migration::{RehearsalReport, shell_words};

/// Each machine has its own binaries.
pub const BINARY: &str = "--terraform";
const FOR_UNDO: [&str; 2] = ["--backend-config", "--plugin-dir"];
const FOR_VERIFY: [&str; 9] = [
    "--only",
    "--plugin-dir",
    "--var",
    "--var-file",
    "--backend-config",
    "--checkout",
    "--protect",
    "--provider-source",
    "--no-refresh",
];

#[derive(Clone, Copy, PartialEq, Eq, strum::AsRefStr)]
#[strum(serialize_all = "lowercase")]
pub enum Verb {
    Rehearse,
    Migrate,
    Verify,
    Undo,
}

impl Verb {
    fn takes(self, option: &str) -> bool {
        match self {
            Self::Rehearse | Self::Migrate => option != BINARY,
            Self::Verify => FOR_VERIFY.contains(&option),
            Self::Undo => FOR_UNDO.contains(&option),
        }
    }
}

/// One line for a shell in the home folder.
pub fn line(verb: Verb, report: &RehearsalReport, places: &Places) -> String {
    let mut words = vec!["tfuplift".to_owned(), verb.as_ref().to_owned()];
    let mut roots: Vec<&Path> = report.command.roots().iter().map(Path::new).collect();
    // A commit is undone whole, from the folder that has its journal.
    if verb == Verb::Undo {
        roots = Vec::from_iter(report.estate.as_deref().or(roots.first().copied()));
    }
    words.extend(roots.into_iter().map(|root| path_word("", root, places)));
    for (option, value) in report.command.options() {
        if verb.takes(option) {
            words.push(option.to_owned());
            words.extend(value.map(|value| match path_in(option, value) {
                Some((before, path)) => path_word(before, path, places),
                None if (verb, option) == (Verb::Verify, "--var") => {
                    shell_words([&*under_new_name(value, report)])
                }
                None => shell_words([value]),
            }));
        }
    }
    if verb.takes("--allow") {
        for pattern in report.allow_patterns() {
            words.push(shell_words(["--allow", &pattern]));
        }
    }
    words.join(" ")
}

/// `NAME=VALUE` for the committed files, which may have renamed the variable.
fn under_new_name(setting: &str, report: &RehearsalReport) -> String {
    if let Some((name, value)) = setting.split_once('=') {
        let key = Symbol::Variable(name).to_string();
        if let Some(rename) = report.renames.iter().find(|rename| rename.key == key) {
            return format!("{}={value}", rename.new);
        }
    }
    setting.to_owned()
}

fn path_word(before: &str, path: &Path, places: &Places) -> String {
    match places.variable_for(path) {
        Some(variable) if before.is_empty() => format!("\"${variable}\""),
        Some(variable) => format!("{}\"${variable}\"", shell_words([before])),
        None => {
            let way = places.relative(path);
            let start = if way.starts_with('-') { "./" } else { "" };
            shell_words([&*format!("{before}{start}{way}")])
        }
    }
}
