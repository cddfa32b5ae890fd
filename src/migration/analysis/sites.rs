//! Works out each deployment's site once, while the states are being read anyway.

use rayon::prelude::*;

use super::model::Analysis;
use crate::secrets::Secrets;

/// A state that names no region or account gets those of the root's `provider` blocks.
pub fn fill(analysis: &Analysis, secrets: &Secrets) {
    let deployments = Vec::from_iter(analysis.deployments());
    let sites: Vec<_> = deployments
        .par_iter()
        .map(|one| one.stored_site())
        .collect();
    let modules = analysis.proposed_modules();
    for (deployment, mut site) in deployments.into_iter().zip(sites) {
        if (site.regions.is_empty() || site.accounts.is_empty())
            && let Some(root) = analysis.graph.root(&deployment.id.stack)
        {
            let configured = analysis.stack_reads(&modules, root).cloud(&deployment.id);
            if site.regions.is_empty() {
                site.regions.extend(configured.regions);
            }
            if site.accounts.is_empty() {
                site.accounts.extend(configured.accounts);
            }
        }
        deployment.site.get_or_init(|| site.masked(secrets));
    }
}
