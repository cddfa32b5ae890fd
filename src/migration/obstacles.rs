//! What blocks a commit whatever the plans say.

use super::record::{Obstacle, shell_words};
use super::{Survey, disk, neighbours};
use crate::propose::{Fix, Rename, RenameKind};
use crate::secrets::Secrets;

/// The `--allow` word for a remote backend that really holds no state.
const NO_STATE: &str = "no-state";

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
    for site in survey.sites.iter().filter(|site| site.backend != "local" && site.holds_nothing()) {
        if survey.proposal.renames.iter().any(needs_move) {
            obstacles.push(Obstacle {
                allow: Some(NO_STATE.into()),
                message: format!("The {} backend holds no state for {}, so nothing would be moved.", site.backend, site.root.display()),
                remedy: "If the stack has ever been applied, check --backend-config: its real state would keep the old names.".into(),
            });
        }
    }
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

/// Whether a state that keeps the old name would make a plan destroy something, or fail to load.
pub fn needs_move(rename: &Rename) -> bool {
    matches!(rename.kind, RenameKind::Resource { .. } | RenameKind::Module | RenameKind::ProviderAlias { .. })
}
