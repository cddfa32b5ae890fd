//! One deployment, with all that its plans need to know.

use std::sync::Arc;

use super::mirror::Layout;
use crate::config::{ModuleOrigin, Root};
use crate::migration::analysis::{Analysis, Deployment, Stack, sources};
use crate::migration::{Binaries, Context};

#[derive(Clone)]
pub struct DeploymentScope<'a> {
    pub analysis: &'a Analysis,
    pub stack: &'a Stack,
    pub root: &'a Root,
    pub deployment: &'a Deployment,
    pub layout: Arc<Layout>,
    pub binaries: &'a Binaries,
    pub context: &'a Context,
}

impl<'a> DeploymentScope<'a> {
    /// One for each deployment that is worth a plan.
    pub fn all(analysis: &'a Analysis, binaries: &'a Binaries, context: &'a Context) -> Vec<Self> {
        let layout = Arc::new(layout(analysis));
        let mut scopes = Vec::new();
        for (stack, root) in analysis.stacks_with_roots() {
            for deployment in stack.deployments_to_plan() {
                scopes.push(Self {
                    analysis,
                    stack,
                    root,
                    deployment,
                    layout: layout.clone(),
                    binaries,
                    context,
                });
            }
        }
        scopes
    }
}

/// What the copies of the stacks hold.
fn layout(analysis: &Analysis) -> Layout {
    let (local, downloaded): (Vec<_>, Vec<_>) = analysis
        .graph
        .modules
        .iter()
        .partition(|module| module.origin == ModuleOrigin::Local);
    let sources = sources(&analysis.graph).filter(|(path, _)| {
        downloaded
            .iter()
            .all(|module| !path.starts_with(&module.dir))
    });
    let changed = analysis
        .proposal
        .files
        .iter()
        .filter(|file| file.before.is_some());
    let changed = changed.map(|file| (&*file.path, ""));
    Layout::new(
        local.iter().map(|module| &*module.dir),
        sources.chain(changed),
    )
}
