//! Plans that a later rehearsal takes over, as long as nothing that they depend on has changed.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::baseline::Baseline;
use super::deployment::DeploymentResult;
use super::mirror::Stamp;
use super::scope::DeploymentScope;
use crate::migration::analysis::Toolchain;
use crate::migration::{DeploymentId, Options};

/// Clones share the plans.
#[derive(Clone, Default)]
pub struct KeptPlans(Arc<Mutex<HashMap<DeploymentId, (PlanInputs, DeploymentResult)>>>);

/// All that the plans of one deployment depend on, besides the infrastructure and the data files.
#[derive(PartialEq)]
pub struct PlanInputs {
    options: Options,
    /// Of the files, states and toolchains.
    digest: u64,
    /// It reads a state that was not pulled, which may have changed since any earlier plan.
    reads_unseen_state: bool,
}

impl KeptPlans {
    /// The next rehearsal plans these anew, and also the others of their stacks, which it may leave behind.
    pub fn forget(&self, ids: &[DeploymentId]) {
        let stacks: HashSet<_> = ids.iter().map(|id| &id.stack).collect();
        self.plans().retain(|id, _| !stacks.contains(&id.stack));
    }

    /// Whether its kept plans have read a file besides the configuration that has changed since.
    pub fn has_changed_data_file(&self, id: &DeploymentId) -> bool {
        let plans = self.plans();
        let mut stamps = plans.get(id).into_iter().flat_map(|(_, kept)| &kept.stamps);
        !stamps.all(Stamp::is_current)
    }

    pub(super) fn find(&self, id: &DeploymentId, inputs: &PlanInputs) -> Option<DeploymentResult> {
        let plans = self.plans();
        let (kept_inputs, result) = plans.get(id)?;
        let is_current = kept_inputs == inputs
            && !inputs.reads_unseen_state
            && result.stamps.iter().all(Stamp::is_current);
        is_current.then(|| result.clone())
    }

    /// A plan that failed, or found most objects missing, may work with other credentials, so it is not kept.
    pub(super) fn keep(&self, inputs: PlanInputs, result: &DeploymentResult) {
        let report = &result.report;
        if report.today.iter().chain([&report.migrated]).all(|plan| {
            plan.assessment()
                .is_some_and(|plan| !plan.misses_most_objects())
        }) {
            self.plans()
                .insert(report.id.clone(), (inputs, result.clone()));
        }
    }

    fn plans(&self) -> MutexGuard<'_, HashMap<DeploymentId, (PlanInputs, DeploymentResult)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl PlanInputs {
    pub fn of(scope: &DeploymentScope, baseline: &Baseline, target: &Toolchain) -> Self {
        let DeploymentScope {
            analysis,
            stack,
            root,
            deployment,
            ..
        } = *scope;
        let digest = &mut DefaultHasher::new();
        let own = analysis.digest(&deployment.id);
        own.hash(digest);
        super::unit::hash(scope, digest);
        for read in analysis.reads_of(&deployment.id) {
            read.hash(digest);
        }
        for (_, upstream) in super::upstream::moved(scope) {
            upstream.hash_state(digest);
        }
        for output in &analysis.graph[root.module].outline.outputs {
            analysis.readers().of(stack, &output.name).hash(digest);
        }
        format!("{target:?}{:?}", baseline.to_plan().map(|(today, _)| today)).hash(digest);
        baseline.to_plan().map(|(_, files)| files).hash(digest);
        // The choice of deployments changes no plan, and the other decisions show in the files and the moves.
        let given = &analysis.options;
        let mut options = Options {
            extent: given.extent,
            vars: given.vars.clone(),
            var_files: given.var_files.clone(),
            refresh: given.refresh,
            upgrades: given.upgrades.clone(),
            protected: given.protected.clone(),
            ..Options::default()
        };
        options.decisions.provider_sources = given.decisions.provider_sources.clone();
        Self {
            options,
            digest: digest.finish(),
            reads_unseen_state: own.upstream.is_none(),
        }
    }
}
