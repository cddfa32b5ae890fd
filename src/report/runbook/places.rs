//! Puts a relative path or a shell variable in the place of each path of this machine.

use std::path::{Path, PathBuf};

use crate::config::is_checkout;
use crate::migration::history::History;
use crate::migration::{path_in, relative};

pub struct Places {
    home: PathBuf,
    /// The folder of which a colleague has a copy: the git checkout, or else the home folder.
    pub top: PathBuf,
    pub outside: Vec<Outside>,
    /// Each path with what a sentence shows for it, the longest first.
    shown: Vec<(String, String)>,
}

/// A file or folder that a command names and that the copy lacks.
pub struct Outside {
    pub variable: String,
    /// The option that takes it.
    pub option: String,
    pub path: PathBuf,
}

/// The options whose value is a path, or `NAME=PATH`, each with the name of its variable.
const VARIABLES: [(&str, &str); 4] = [
    ("--plugin-dir", "PLUGIN_DIR"),
    ("--var-file", "VAR_FILE"),
    ("--backend-config", "BACKEND_FILE"),
    ("--checkout", "CHECKOUT"),
];

impl Outside {
    pub fn name(&self) -> String {
        text(self.path.file_name().unwrap_or_default().as_ref())
    }
}

impl Places {
    pub fn of(history: &History) -> Self {
        let home = history.home.clone();
        let top = home.ancestors().find(|folder| is_checkout(folder));
        let mut places = Self {
            top: top.unwrap_or(&home).to_owned(),
            home,
            outside: Vec::new(),
            shown: Vec::new(),
        };
        let mut paths = vec![places.home.clone(), places.top.clone()];
        for report in history.reports() {
            paths.extend(report.stacks().into_iter().map(PathBuf::from));
            for (option, value) in report.command.options() {
                if let Some((_, path)) = value.and_then(|value| path_in(option, value)) {
                    places.add_if_outside(option, path);
                }
            }
            for binary in report.today.iter().chain([&report.target]) {
                let name = binary.path.file_name().unwrap_or_default();
                places.shown.push((text(&binary.path), text(name.as_ref())));
            }
        }
        // The root folder starts every path.
        for path in paths.iter().filter(|path| path.parent().is_some()) {
            places.shown.push((text(path), places.relative(path)));
        }
        places
            .shown
            .sort_by(|a, b| (b.0.len(), b).cmp(&(a.0.len(), a)));
        places.shown.dedup();
        places
    }

    fn add_if_outside(&mut self, option: &str, path: &Path) {
        let Some((_, name)) = VARIABLES.iter().find(|(known, _)| *known == option) else {
            return;
        };
        let real = path.canonicalize().unwrap_or(path.to_owned());
        if real.starts_with(&self.top) || self.variable_for(path).is_some() {
            return;
        }
        let variable = match self
            .outside
            .iter()
            .filter(|one| one.option == option)
            .count()
        {
            0 => (*name).to_owned(),
            earlier => format!("{name}_{}", earlier + 1),
        };
        self.shown.push((text(path), format!("${variable}")));
        self.outside.push(Outside {
            variable,
            option: option.to_owned(),
            path: path.to_owned(),
        });
    }

    pub fn variable_for(&self, path: &Path) -> Option<&str> {
        let found = self.outside.iter().find(|one| one.path == path);
        found.map(|one| &*one.variable)
    }

    /// The way from the home folder, in which all commands run.
    pub fn relative(&self, path: &Path) -> String {
        let real = path.canonicalize().unwrap_or(path.to_owned());
        text(&relative(&self.home, &real))
    }

    pub fn without_paths(&self, sentence: &str) -> String {
        let mut sentence = sentence.to_owned();
        for (path, shown) in &self.shown {
            if sentence.contains(path) {
                sentence = replace_path(&sentence, path, shown);
            }
        }
        sentence
    }
}

/// Leaves `/srv/app2` and `/old/srv/app` alone when it replaces `/srv/app`.
fn replace_path(sentence: &str, path: &str, shown: &str) -> String {
    let continues_name = |character: char| character.is_alphanumeric() || "-_".contains(character);
    let (mut out, mut rest) = (String::new(), sentence);
    while let Some((before, after)) = rest.split_once(path) {
        out += before;
        rest = after;
        if before.ends_with(continues_name) || after.starts_with(continues_name) {
            out += path;
        } else if let Some(below) = after.strip_prefix('/').filter(|_| shown == ".") {
            rest = below;
        } else {
            out += shown;
        }
    }
    out + rest
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_path_is_replaced() {
        assert_eq!(
            replace_path(
                "/srv/app/a.tf, `/srv/app`, /srv/app2, /old/srv/app",
                "/srv/app",
                "."
            ),
            "a.tf, `.`, /srv/app2, /old/srv/app"
        );
    }
}
