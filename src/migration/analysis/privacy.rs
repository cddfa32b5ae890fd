//! Keeps settings that git does not hold in the clear from moving into a file that it would.

use std::collections::BTreeMap;
use std::path::Path;

use super::model::Analysis;
use crate::migration::results::Obstacle;
use crate::terraform::{Git, RunError, Runner};

/// The settings of the file `old` move into the file `new`.
struct Moved<'a> {
    old: &'a Path,
    new: &'a Path,
}

/// An obstacle for each new file that git would treat less privately than the one whose settings it gets.
pub fn exposed_settings(analysis: &Analysis, runner: &Runner) -> Vec<Obstacle> {
    let mut by_repository: BTreeMap<&Path, Vec<Moved>> = BTreeMap::new();
    for (new, old) in &analysis.proposal.origins {
        if let Some(top) = new.ancestors().find(|folder| is_git_repository(folder)) {
            by_repository
                .entry(top)
                .or_default()
                .push(Moved { old, new });
        }
    }
    let mut obstacles = Vec::new();
    for (dir, moved) in by_repository {
        match in_repository(analysis, &Git { runner, dir }, &moved) {
            Ok(found) => obstacles.extend(found),
            Err(error) => obstacles.push(Obstacle::unacceptable(
                format!("Terragrunt's settings move to new files, and git cannot say whether it would commit secrets in them: {error}"),
                "Make git work in this repository.",
            )),
        }
    }
    obstacles
}

fn is_git_repository(folder: &Path) -> bool {
    folder.join(".git").is_file() || folder.join(".git/objects").exists()
}

fn in_repository(analysis: &Analysis, git: &Git, all: &[Moved]) -> Result<Vec<Obstacle>, RunError> {
    // A link may lead to a file that is kept outside.
    let is_inside = |path: &Path| path.starts_with(git.dir);
    let mut paths: Vec<&Path> = all.iter().flat_map(|one| [one.old, one.new]).collect();
    paths.retain(|path| is_inside(path));
    let ignored = git.ignored(&paths)?;
    let filters: BTreeMap<&Path, Option<String>> =
        paths.iter().copied().zip(git.filters(&paths)?).collect();
    let filter = |path: &Path| filters.get(path).and_then(Option::as_ref);
    let mut obstacles = Vec::new();
    for Moved { old, new } in all {
        let (old_name, new_name) = (analysis.shown(old), analysis.shown(new));
        let is_left_out = !is_inside(old) || ignored.iter().any(|path| git.dir.join(path) == *old);
        let (why, remedy) = match filter(old) {
            _ if is_left_out => (
                format!("git does not hold {old_name}"),
                format!("Add {new_name} to .gitignore."),
            ),
            Some(name) if filter(new) != Some(name) => (
                format!("git stores {old_name} through the filter {name}"),
                format!("Give {new_name} that filter in .gitattributes."),
            ),
            _ => continue,
        };
        if !git.would_ignore(new)? {
            let message = format!(
                "{why}, but would commit its settings, with any secret in them, once they are in {new_name}."
            );
            obstacles.push(Obstacle::unacceptable(message, remedy));
        }
    }
    Ok(obstacles)
}
