//! The options of a run, as the words of another command that a shell takes.

use std::path::Path;

use super::command::{RepeatCommand, shell_words};
use crate::config::reference::Symbol;
use crate::migration::results::report::Renamed;

const FOR_UNDO: [&str; 3] = ["--terraform", "--backend-config", "--plugin-dir"];
const FOR_VERIFY: [&str; 10] = [
    "--terraform",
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
    pub fn takes(self, option: &str) -> bool {
        match self {
            Self::Rehearse | Self::Migrate => true,
            Self::Verify => FOR_VERIFY.contains(&option),
            Self::Undo => FOR_UNDO.contains(&option),
        }
    }
}

impl RepeatCommand {
    /// For an option whose value is hidden, the name that it sets and the shell variable that is to hold the value.
    pub fn secret<'a>(option: &str, value: &'a str) -> Option<(&'a str, String)> {
        let prefix = match option {
            "--var" => "SECRET_",
            "--backend-config" => "BACKEND_SECRET_",
            _ => return None,
        };
        let (name, value) = value.split_once('=')?;
        let variable = name.replace(
            |character: char| !character.is_ascii_alphanumeric() && character != '_',
            "__",
        );
        (value == Self::PLACEHOLDER).then(|| (name, format!("{prefix}{variable}")))
    }

    /// An option's value as one word. A variable gets its new name from `renames`, and `path_word` is given a path with
    /// the text before it.
    pub fn value_word(
        option: &str,
        value: &str,
        renames: &[Renamed],
        path_word: impl Fn(&str, &Path) -> String,
    ) -> String {
        if let Some((before, path)) = path_in(option, value) {
            return path_word(before, path);
        }
        let Some((mut name, rest)) = value.split_once('=') else {
            return shell_words([value]);
        };
        let key = Symbol::Variable(name).to_string();
        if option == "--var"
            && let Some(rename) = renames.iter().find(|rename| rename.key == key)
        {
            name = &rename.new;
        }
        match Self::secret(option, value) {
            // With `:?`, the shell stops if the variable is not set.
            Some((_, variable)) => format!("{}=\"${{{variable}:?}}\"", shell_words([name])),
            None => shell_words([&*format!("{name}={rest}")]),
        }
    }
}

/// What comes before the absolute path in an option's value, and that path.
pub fn path_in<'a>(option: &str, value: &'a str) -> Option<(&'a str, &'a Path)> {
    let start = match option {
        "--terraform" | "--plugin-dir" | "--backend-config" | "--var-file"
            if value.starts_with('/') =>
        {
            0
        }
        "--var-file" | "--checkout" => value.find("=/")? + 1,
        _ => return None,
    };
    let (before, path) = value.split_at(start);
    Some((before, Path::new(path)))
}
