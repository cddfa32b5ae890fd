//! The commands that repeat a report's decisions in another copy.

use std::path::Path;

use super::places::Places;
use crate::migration::{RehearsalReport, Renamed, RepeatCommand, Verb, shell_words};

/// Each machine has its own binaries.
pub const BINARY: &str = "--terraform";

/// One line for a shell in the home folder.
pub fn line(verb: Verb, report: &RehearsalReport, places: &Places) -> String {
    let mut words = vec!["tfuplift".to_owned(), verb.as_ref().to_owned()];
    let mut roots: Vec<&Path> = report.command.roots().iter().map(Path::new).collect();
    // A commit is undone whole, from the folder that has its journal.
    if verb == Verb::Undo {
        roots = Vec::from_iter(report.estate.as_deref().or(roots.first().copied()));
    }
    words.extend(roots.into_iter().map(|root| path_word("", root, places)));
    // Only a verification reads the committed files, which may have renamed a variable.
    let renames = if verb == Verb::Verify {
        &report.renames[..]
    } else {
        &[]
    };
    for (option, value) in report.command.options() {
        if verb.takes(option) && option != BINARY {
            words.push(option.to_owned());
            words.extend(value.map(|value| value_word(option, value, renames, places)));
        }
    }
    if verb.takes("--allow") {
        for pattern in report.allow_patterns() {
            words.push(shell_words(["--allow", &pattern]));
        }
    }
    words.join(" ")
}

pub fn value_word(option: &str, value: &str, renames: &[Renamed], places: &Places) -> String {
    RepeatCommand::value_word(option, value, renames, |before, path| {
        path_word(before, path, places)
    })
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
