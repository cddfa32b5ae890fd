//! The step that asks for `tfuplift verify`, with the options of this run.

use std::path::Path;

use crate::migration::analysis::Analysis;
use crate::migration::disk;
use crate::migration::results::{NextStep, Renamed, RepeatCommand, Verb, shell_words};

pub fn verify_step(analysis: &Analysis, run: &RepeatCommand, renames: &[Renamed]) -> NextStep {
    let path_word = |option: &str, before: &str, path: &Path| {
        let way = disk::relative(&analysis.home, path);
        // A bare name could be taken for an option, or for a program on the PATH.
        let is_ambiguous = way.to_string_lossy().starts_with('-')
            || option == "--terraform" && !way.starts_with("..");
        let start = if is_ambiguous { "./" } else { "" };
        // A path that is far from the home folder is clearer in full.
        if way.starts_with("../..") {
            shell_words([&*format!("{before}{}", path.display())])
        } else {
            shell_words([&*format!("{before}{start}{}", way.display())])
        }
    };
    let mut words = vec!["tfuplift verify".to_owned()];
    if run
        .roots()
        .iter()
        .any(|root| Path::new(root) != analysis.home)
    {
        words.extend(
            run.roots()
                .iter()
                .map(|root| path_word("", "", root.as_ref())),
        );
    }
    let mut has_secrets = false;
    for (option, value) in run.options() {
        if !Verb::Verify.takes(option) {
            continue;
        }
        words.push(option.to_owned());
        if let Some(value) = value {
            words.push(RepeatCommand::value_word(
                option,
                value,
                renames,
                |before, path| path_word(option, before, path),
            ));
            has_secrets |= RepeatCommand::secret(option, value).is_some();
        }
    }
    NextStep::Verify {
        command: words.join(" "),
        is_estate: analysis.options.estate.is_some(),
        has_secrets,
    }
}
