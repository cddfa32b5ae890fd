//! Finds the block that declares a planned object. The plan has the new names, and the files still have the old.

use crate::config::ModuleId;
use crate::migration::{Analysis, DeploymentId};
use crate::propose::RenameKind;
use crate::state::Address;
use crate::syntax::Location;

pub fn find<'a>(
    analysis: &'a Analysis,
    deployment: &DeploymentId,
    address: &Address,
) -> Option<&'a Location> {
    let graph = &analysis.graph;
    let mut module = &graph[graph.root(&deployment.stack)?.module];
    for call in address.module.names() {
        module = graph.child(
            module,
            old_name(analysis, module.id, &RenameKind::Module, call),
        )?;
    }
    let kind = RenameKind::Resource {
        type_name: address.type_name.clone(),
    };
    let name = old_name(analysis, module.id, &kind, &address.name);
    let mut resources = module.outline.resources.iter();
    let resource = resources
        .find(|resource| resource.type_name == address.type_name && resource.name == name)?;
    Some(&resource.location)
}

fn old_name<'a>(
    analysis: &'a Analysis,
    module: ModuleId,
    kind: &RenameKind,
    name: &'a str,
) -> &'a str {
    let mut renames = analysis.proposal.renames.iter();
    let rename = renames
        .find(|rename| rename.module == module && rename.new == name && rename.kind == *kind);
    rename.map_or(name, |rename| &rename.old)
}
