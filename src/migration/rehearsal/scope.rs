//! One deployment, with all that its plans need to know.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::mirror::Layout;
use super::revision::Revision;
use crate::config::{ModuleOrigin, Package, Root};
use crate::migration::analysis::{Analysis, Deployment, Stack};
use crate::migration::{Binaries, Context};
use crate::propose::providers::StackProviders;
use crate::terraform::LOCK_FILE;

#[derive(Clone)]
pub struct DeploymentScope<'a> {
    pub analysis: &'a Analysis,
    pub stack: &'a Stack,
    pub root: &'a Root,
    pub deployment: &'a Deployment,
    pub layout: Arc<Layout>,
    /// What `--from` names.
    pub revision: Option<&'a Revision>,
    pub binaries: &'a Binaries,
    pub context: &'a Context,
}

impl<'a> DeploymentScope<'a> {
    /// One for each chosen deployment that is worth a plan.
    pub fn all(analysis: &'a Analysis, binaries: &'a Binaries, context: &'a Context) -> Vec<Self> {
        Self::each(analysis, binaries, context, Stack::deployments_to_plan)
    }

    /// One for each deployment that `wanted` gives for its stack.
    pub fn each(
        analysis: &'a Analysis,
        binaries: &'a Binaries,
        context: &'a Context,
        wanted: impl Fn(&'a Stack) -> Vec<&'a Deployment>,
    ) -> Vec<Self> {
        let mut scopes = Vec::new();
        for (stack, root) in analysis.stacks_with_roots() {
            let layout = Arc::new(layout(analysis, stack, root, context));
            for deployment in wanted(stack) {
                scopes.push(Self {
                    analysis,
                    stack,
                    root,
                    deployment,
                    layout: layout.clone(),
                    revision: None,
                    binaries,
                    context,
                });
            }
        }
        scopes
    }

    pub fn providers(&self) -> Option<&'a StackProviders> {
        self.analysis.providers.choices.of_stack(&self.root.dir)
    }

    pub fn changes_providers(&self) -> bool {
        self.analysis.changes_providers(self.stack)
    }
}

/// What the copies of a stack hold.
fn layout(analysis: &Analysis, stack: &Stack, root: &Root, context: &Context) -> Layout {
    let modules = analysis.graph.modules_of(root);
    let local = modules.filter(|module| module.origin == ModuleOrigin::Local);
    let changed = analysis
        .changes_of(stack)
        .filter(|file| file.before.is_some() && !file.path.ends_with(LOCK_FILE));
    let changed = changed.map(|file| (&*file.path, ""));
    let vendored = earlier_copies(analysis, root).map(|path| (path, ""));
    let mut values: Vec<&str> = analysis
        .options
        .vars
        .iter()
        .map(|(_, value)| &**value)
        .collect();
    // A provider may read a file that the environment names, such as `../../credentials`.
    let leads_up = |value: &&str| value.starts_with("../");
    let inherited = context.runner.environment().vars();
    values.extend(
        inherited
            .filter_map(|(_, value)| value.to_str())
            .filter(leads_up),
    );
    for deployment in &stack.deployments {
        let entry = deployment.entry();
        values.extend(entry.env.iter().map(|(_, value)| &**value).filter(leads_up));
        values.push(&deployment.id.workspace);
        values.extend(entry.vars.iter().map(|(_, value)| &**value));
        values.extend(entry.environment_vars().map(|(_, value)| value));
    }
    Layout::new(
        local.map(|module| &*module.dir),
        analysis
            .files_of(stack)
            .into_iter()
            .chain(changed)
            .chain(vendored),
    )
    .with_values(values)
}

/// The files of the vendored copies that the stack is going to use, and that an earlier run has made.
fn earlier_copies<'a>(analysis: &'a Analysis, root: &'a Root) -> impl Iterator<Item = &'a Path> {
    let is_used = |copy: &&Arc<Package>| {
        let mut packages = analysis.proposal.packages.iter();
        packages.any(|package| package.copy == copy.dir) && analysis.may_use(root, &copy.dir)
    };
    let copies = analysis.graph.vendored.values().flat_map(BTreeMap::values);
    copies
        .filter(is_used)
        .flat_map(|copy| copy.files().unwrap_or_default())
        .map(|file| &*file.real_path)
}
