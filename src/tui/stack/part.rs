//! Opens some of an estate's deployments as a stack of their own, and carries back what was decided there.

use super::model::OpenStack;
use super::news::News;
use super::overview::Overview;
use super::scope::Scope;
use crate::migration::{Acceptance, DeploymentId, Options};
use crate::plan::counted;
use crate::tui::jobs::Reading;
use crate::tui::work::JobKind;

pub fn open_part(estate: &OpenStack, ids: &[DeploymentId]) -> OpenStack {
    let name = match ids {
        [only] => only.to_string(),
        _ => counted(ids.len(), "deployment"),
    };
    let mut part = OpenStack::new(
        format!("{} › {name}", estate.name),
        Scope::Part(ids.to_vec()),
        estate.options_for(ids),
        estate.cleaner.clone(),
    );
    part.secrets = estate.secrets.clone();
    part.inherited = estate.inherited.clone();
    part.is_read_only = estate.is_read_only;
    part.accepted = estate.accepted.clone();
    part.accepted_obstacles = estate.accepted_obstacles.clone();
    part
}

pub fn close_part(part: &OpenStack, estate: &mut OpenStack) {
    let mut options = Options {
        only: estate.options.only.clone(),
        ..part.options.clone()
    };
    if options.target == Some(estate.target()) {
        options.target = estate.options.target;
    }
    if options != estate.options {
        // The plans go on under the new decisions.
        estate.jobs.stop_if(JobKind::plans);
    }
    estate.options = options;
    // An obstacle's name would also accept those of its kind in other deployments, which nobody has read.
    let items = part.accepted.items.iter().cloned();
    estate.accepted.items = items
        .filter(|item| matches!(item, Acceptance::Change(_)))
        .collect();
    estate.accepted_obstacles = part.accepted_obstacles.clone();
    estate
        .records
        .verified
        .extend(part.records.verified.clone());
    estate.records.losses.extend(part.records.losses.clone());
    // Credentials that were renewed in the part may open what could not be read.
    let is_reachable_now = estate.overview().is_some_and(Overview::lacks_credentials);
    if part.jobs.has_written() || is_reachable_now || estate.jobs.reading() == Reading::Failed {
        estate.reload();
    } else {
        estate.check_files();
    }
    estate.announce(News::OverviewChanged);
}
