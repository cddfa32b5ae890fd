//! Plans the files as they are on disk against a state as it is stored, for a verification.

use std::collections::HashSet;

use super::plans::{self, Planned};
use super::scope::DeploymentScope;
use crate::migration::Error;
use crate::migration::analysis::Toolchain;
use crate::plan::{self, Assessment, AssessmentInput, FilesAuthor, Plan, Row};
use crate::state::State;

/// The scope's analysis must propose nothing. The plan is made in a copy, since a plan in the real folder writes
/// the lock file and the files of data sources such as `archive_file`.
pub fn plan_on_disk(scope: &DeploymentScope, toolchain: &Toolchain) -> Result<Assessment, Error> {
    let Planned { plan, real, .. } = plans::unproposed(scope, toolchain)?;
    // With the state's paths led into the copy, a path that the files spell out would seem to change instead.
    let plan = match real {
        Some(mut real) => {
            let changed: HashSet<_> = plan.changes.iter().map(|change| &change.address).collect();
            real.changes
                .retain(|change| changed.contains(&change.address));
            real
        }
        None => plan,
    };
    let mut assessment = assess(scope, &plan, scope.deployment.state());
    // A verification does not look for the old files.
    let unwanted = format!(" {}", plan::UNKNOWN_CAUSE);
    for row in &mut assessment.rows {
        row.why = row.why.replace(&unwanted, "");
    }
    Ok(assessment)
}

/// The rows for outputs that a verification will find in the migrated plan, and that `listed` leaves out because
/// the migration does not cause them.
pub fn unlisted_outputs(
    scope: &DeploymentScope,
    plan: &Plan,
    state: &State,
    listed: &[Row],
) -> Vec<Row> {
    if state.outputs().is_empty() {
        return Vec::new();
    }
    let mut rows = assess(scope, plan, state).rows;
    rows.retain(|row| {
        row.address().is_none() && listed.iter().all(|one| one.subject != row.subject)
    });
    rows
}

/// Nothing excuses a change, as there is no plan of other files to compare with.
fn assess(scope: &DeploymentScope, plan: &Plan, state: &State) -> Assessment {
    let analysis = scope.analysis;
    let unit = scope.deployment.entry().unit.as_ref();
    let site = scope.deployment.site();
    let place = plan::named_place(&site.regions, &site.accounts);
    let input = AssessmentInput {
        named_place: place.as_deref(),
        unit_folder: unit.and_then(|unit| unit.dir.to_str()),
        readers: &|output| analysis.readers().of(scope.stack, output),
        protected: &analysis.options.protected,
        ..AssessmentInput::new(state, FilesAuthor::Unknown, &scope.context.secrets)
    };
    plan::assess(plan, &input)
}
