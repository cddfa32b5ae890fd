//! Downloads the remote modules of stacks in which `init` has never run, as in a fresh clone.

use super::access::Access;
use super::stack::Stack;
use crate::config::{Dialect, Manifest, ModuleGraph, OWN_DATA_FOLDER, Root};
use crate::migration::store::Store;
use crate::migration::threads::side_by_side;
use crate::migration::{Binaries, Context, Error, Options};
use crate::terraform::{Binary, Invocation};
use crate::version::Release;

/// Returns whether it has run `terraform get`, so that the graph is out of date.
///
/// A download that fails is not an error here. The stack keeps its finding that the module is missing, and its own
/// plan fails with Terraform's words, which leaves the other stacks rehearsed.
pub fn missing_modules(
    graph: &ModuleGraph,
    stacks: &[Stack],
    options: &Options,
    access: Access,
    context: &Context,
) -> Result<bool, Error> {
    let Access::Everything(binaries) = access else {
        return Ok(false);
    };
    let mut jobs = Vec::new();
    for stack in stacks {
        if let Some(root) = graph.root(&stack.dir)
            && lacks_a_module(graph, root)
            && !Manifest::is_from_init(&root.data_folder)
            && let Some(deployment) = stack.deployments.first()
            && let Some(binary) = binary_for(graph, root, stack, binaries)
        {
            jobs.push((root, binary, context.for_entry(deployment.entry())));
        }
    }
    let get = |(root, binary, context): &(&Root, &Binary, Context)| -> Result<(), Error> {
        Store::of(&root.dir).create()?;
        let get = Invocation::get(&root.dir).data_dir(OWN_DATA_FOLDER);
        context.runner.run(binary, get)?;
        Ok(())
    };
    for result in side_by_side(options.jobs, &jobs, get) {
        result?;
    }
    Ok(!jobs.is_empty())
}

/// Each call that could be followed has given the root an instance.
fn lacks_a_module(graph: &ModuleGraph, root: &Root) -> bool {
    let modules = root.instances.iter().map(|(_, id)| &graph[*id]);
    let calls: usize = modules
        .map(|module| module.outline.module_calls.len())
        .sum();
    calls >= root.instances.len()
}

/// The oldest that reads the stack's files.
fn binary_for<'a>(
    graph: &ModuleGraph,
    root: &Root,
    stack: &Stack,
    binaries: &'a Binaries,
) -> Option<&'a Binary> {
    let written_by = stack.written_by().unwrap_or(Release::V0_11);
    match graph[root.module].dialect {
        Dialect::Legacy => binaries.at_least(written_by).next(),
        Dialect::Modern => binaries.at_least(written_by.max(Release::V0_12)).next(),
    }
}
