//! The resources that the proposed files declare, found by the addresses of a moved state.

use std::collections::{BTreeMap, HashMap};

use crate::migration::rehearsal::scope::DeploymentScope;
use crate::state::ModulePath;

/// By module calls, type and name, the text of each argument.
pub struct Declared(HashMap<(Vec<String>, String, String), BTreeMap<String, String>>);

impl Declared {
    pub fn of(scope: &DeploymentScope) -> Self {
        let (graph, modules) = (&scope.analysis.graph, scope.analysis.proposed_modules());
        let mut declared: HashMap<_, BTreeMap<_, _>> = HashMap::new();
        for (path, id) in &scope.root.instances {
            let (mut caller, mut calls) = (Some(&graph[scope.root.module]), Vec::new());
            for name in path.names() {
                calls.extend(caller.map(|caller| modules.call_name(caller, name).to_owned()));
                caller = caller.and_then(|caller| graph.child(caller, name));
            }
            for file in modules.files(*id) {
                for block in file.body.blocks("resource") {
                    let arguments = declared
                        .entry((
                            calls.clone(),
                            block.label(0).to_owned(),
                            block.label(1).to_owned(),
                        ))
                        .or_default();
                    for argument in &block.body.attributes {
                        arguments.insert(
                            argument.name.text.clone(),
                            argument.value.span.of(&file.source.text).to_owned(),
                        );
                    }
                }
            }
        }
        Self(declared)
    }

    /// The arguments of a resource, if it is declared.
    pub fn get(
        &self,
        module: &ModulePath,
        type_name: &str,
        name: &str,
    ) -> Option<&BTreeMap<String, String>> {
        self.0.get(&(
            module.names().map(str::to_owned).collect(),
            type_name.to_owned(),
            name.to_owned(),
        ))
    }
}
