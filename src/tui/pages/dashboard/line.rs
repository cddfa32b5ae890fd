//! What the dashboard shows of one deployment. It is worked out when news comes, so that no frame has to.

use std::collections::BTreeSet;

use ratatui::style::Style;

use crate::plan::{Row, Verdict, counted};
use crate::tui::deployment_list::DeploymentRow;
use crate::tui::stack::{OpenStack, Overview, Standing, is_about_credentials};
use crate::tui::widgets::rows::ListEntry;
use crate::tui::widgets::theme::{ACCENT, ALARM, BOLD, CAUTION, DIM, GOOD};

/// Its text is cleaned.
pub struct DeploymentLine {
    pub row: DeploymentRow,
    pub name: String,
    pub backend: String,
    pub release: String,
    pub standing: Standing,
    /// Such as "3 volumes". It comes from the current plan, or else from the commit. `None` if no data is at risk.
    pub at_risk: Option<String>,
    /// It was committed with an accepted loss of data, which is still to come.
    pub will_lose_data: bool,
    /// Whether that is why its state is unread or its plan has failed.
    pub lacks_credentials: bool,
    /// Its plan found most objects missing, as in another account.
    pub misses_most_objects: bool,
}

impl DeploymentLine {
    pub fn of(row: &DeploymentRow, overview: &Overview, stack: &OpenStack) -> Self {
        let verified = stack.records.verified.get(&row.id);
        let standing = match (overview.standing(row, &stack.accepted), verified) {
            (Standing::Migrated, Some(one)) if one.holds() => Standing::Verified,
            (Standing::Migrated, Some(_)) => Standing::NotVerified,
            (standing, _) => standing,
        };
        let planned = overview.result(&row.id).filter(|_| standing.is_verdict());
        let failure = planned.and_then(|planned| planned.report.deciding().failure());
        let failure = failure.or(verified.and_then(|one| one.outcome.failure()));
        let plan = planned.and_then(|planned| planned.report.deciding().assessment());
        let committed = at_risk(stack.records.losses_of(&row.id));
        Self {
            will_lose_data: plan.is_none() && committed.is_some(),
            misses_most_objects: plan.is_some_and(|plan| plan.misses_most_objects()),
            lacks_credentials: row.lacks_credentials() || failure.is_some_and(is_about_credentials),
            name: stack.cleaner.name(&row.id.to_string()),
            backend: stack.cleaner.name(&row.backend),
            release: match row.release {
                Some(release) => release.to_string(),
                None if row.is_read => "none".to_owned(),
                None => String::new(),
            },
            standing,
            at_risk: plan.map_or(committed, |plan| at_risk(plan.rows.iter())),
            row: row.clone(),
        }
    }

    pub fn into_entry(self) -> ListEntry<Self> {
        let searched = format!(
            "{} {} {} {}",
            self.name, self.backend, self.release, self.standing
        );
        ListEntry::new(self, &searched)
    }
}

fn at_risk<'a>(rows: impl Iterator<Item = &'a Row>) -> Option<String> {
    let nouns: Vec<&str> = rows
        .filter(|row| row.risk == Verdict::DataAtRisk)
        .map(|row| row.holds.as_deref().unwrap_or("object"))
        .collect();
    (!nouns.is_empty()).then(|| counted_alike(&nouns))
}

/// "3 volumes", or "3 objects" if they differ or their noun has several words.
pub fn counted_alike(nouns: &[&str]) -> String {
    match BTreeSet::from_iter(nouns).into_iter().collect::<Vec<_>>()[..] {
        [noun] if !noun.contains(' ') => counted(nouns.len(), noun),
        _ => counted(nouns.len(), "object"),
    }
}

pub fn style(standing: Standing) -> Style {
    match standing {
        Standing::DataAtRisk | Standing::Failed | Standing::Unreachable | Standing::NotVerified => {
            ALARM
        }
        Standing::NeedsReview | Standing::Stale | Standing::Accepted => CAUTION,
        Standing::Safe | Standing::Verified => BOLD.patch(GOOD),
        Standing::Migrated => GOOD,
        Standing::Planning => ACCENT,
        Standing::Queued | Standing::NotPlanned | Standing::NotRead => DIM,
    }
}
