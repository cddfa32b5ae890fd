//! What blocks a commit whatever the plans say.

use std::path::{Path, PathBuf};

use super::record::{Obstacle, shell_words};
use super::{Site, Survey, disk, has_configuration, neighbours};
use crate::propose::moves::{Cause, plan_moves};
use crate::propose::{Decisions, Fix, Rename, RenameKind};
use crate::secrets::Secrets;
use crate::state::State;

/// The `--allow` word for a remote backend that really holds no state.
const NO_STATE: &str = "no-state";
const RENAMED_OUTPUT: &str = "renamed-output";
const OTHER_STATE: &str = "other-state";

pub fn find(survey: &Survey, secrets: &Secrets) -> Vec<Obstacle> {
    let home = &survey.sites[0].root;
    let mut obstacles = Vec::new();
    let others = neighbours::sharing(survey);
    if !others.is_empty() {
        let names: Vec<String> =
            others.iter().map(|other| other.stack.to_string_lossy().into_owned()).collect();
        let roots: Vec<String> =
            survey.sites.iter().map(|site| site.root.to_string_lossy().into_owned()).collect();
        let together =
            shell_words(["tfuplift"].into_iter().chain(roots.iter().chain(&names).map(String::as_str)));
        obstacles.extend(others.iter().map(|other| Obstacle {
            allow: None,
            message: format!(
                "The stack {} also uses {}, which would change under it.",
                disk::relative(home, &other.stack).display(),
                disk::relative(home, &other.file).display()
            ),
            remedy: format!("Migrate them together: {together}"),
        }));
    }
    for site in survey.sites.iter().filter(|_| survey.proposal.renames.iter().any(needs_move)) {
        let is_elsewhere = site.backend != "local"
            || survey.stack.root(&site.root).is_some_and(|root| root.terragrunt.is_some());
        if is_elsewhere && site.holds_nothing() {
            obstacles.push(Obstacle {
                allow: Some(NO_STATE.into()),
                message: format!("The {} backend holds no state for {}, so nothing would be moved.", site.backend, site.root.display()),
                remedy: "If the stack has ever been applied, check --backend-config: its real state would keep the old names.".into(),
            });
        }
        obstacles.extend(stray_states(survey, site).into_iter().map(|path| Obstacle {
            allow: Some(OTHER_STATE.into()),
            message: format!("{} is another state with the old names, and would keep them.", disk::relative(home, &path).display()),
            remedy: "If it is in use, make it a workspace, or migrate it next with a local backend's --backend-config path=FILE.".into(),
        }));
    }
    obstacles.extend(read_under_old_name(survey).map(|(rename, file)| Obstacle {
        allow: Some(RENAMED_OUTPUT.into()),
        message: format!(
            "{} reads the output {}, which becomes {} with the next apply of its stack.",
            disk::relative(home, file).display(),
            rename.old,
            rename.new
        ),
        remedy: "Until then it reads the old name; right after that apply, change it to the new one.".into(),
    }));
    let manual = survey.proposal.findings.iter().filter(|finding| finding.fix == Fix::Manual);
    obstacles.extend(manual.map(|finding| Obstacle {
        allow: Some(finding.rule.name.to_owned()),
        message: format!(
            "{}:{}: {}",
            disk::relative(home, finding.location.path()).display(),
            finding.location.line(),
            secrets.mask(&finding.message)
        ),
        remedy: secrets.mask(&finding.remedy).into_owned(),
    }));
    obstacles
}

/// The renamed root outputs that a stack of the same migration reads from their state, each with a file that does.
fn read_under_old_name(survey: &Survey) -> impl Iterator<Item = (&Rename, &Path)> {
    let is_root = |rename: &&Rename| survey.stack.roots.iter().any(|root| root.module == rename.module);
    let outputs =
        survey.proposal.renames.iter().filter(|rename| rename.kind == RenameKind::Output).filter(is_root);
    outputs.filter(|_| survey.sites.len() > 1).filter_map(|rename| {
        let read = format!(".outputs[\"{}\"]", rename.old);
        let reader = survey
            .proposal
            .files
            .iter()
            .find(|file| file.after.as_ref().is_some_and(|text| text.contains(&read)))?;
        Some((rename, &*reader.path))
    })
}

/// State files in the stack's folder that no workspace accounts for, as `-state=FILE` leaves them, and that
/// the proposal would have to move.
fn stray_states(survey: &Survey, site: &Site) -> Vec<PathBuf> {
    let is_ours = |state: &State| survey.workspaces().any(|(_, w)| w.state().lineage() == state.lineage());
    let needs_moves = |state: &State| {
        let planned = plan_moves(
            &survey.stack,
            &site.root,
            &survey.proposal,
            &Decisions::default(),
            state,
            survey.target,
        );
        planned.is_ok_and(|plan| plan.listed.iter().any(|listed| listed.cause == Cause::Renamed))
    };
    let is_state = |path: &PathBuf| {
        let name = path.to_string_lossy();
        name.ends_with(".tfstate") || (name.ends_with(".tfstate.backup") && site.holds_nothing())
    };
    let is_in_other_stack =
        |path: &PathBuf| path.parent().is_some_and(|folder| folder != site.root && has_configuration(folder));
    let walk =
        ignore::WalkBuilder::new(&site.root).standard_filters(false).hidden(true).max_depth(Some(3)).build();
    let files = walk
        .flatten()
        .map(|entry| entry.into_path())
        .filter(|path| is_state(path) && !is_in_other_stack(path));
    let known: Vec<PathBuf> =
        site.settings().iter().flat_map(|s| site.workspaces.iter().map(|w| s.state_file(&w.name))).collect();
    let read = |path: &PathBuf| State::parse(&std::fs::read(path).ok()?).ok();
    files
        .filter(|path| {
            !known.contains(path) && read(path).is_some_and(|state| !is_ours(&state) && needs_moves(&state))
        })
        .collect()
}

/// Whether a state that keeps the old name would make a plan destroy something, or fail to load.
pub fn needs_move(rename: &Rename) -> bool {
    matches!(rename.kind, RenameKind::Resource { .. } | RenameKind::Module | RenameKind::ProviderAlias { .. })
}
