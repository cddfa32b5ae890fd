//! Lists the triggers that the finished files hold for destroy-time provisioners.

use std::collections::BTreeSet;

use crate::config::reference::Symbol;
use crate::config::{Module, ModuleGraph, Root};
use crate::propose::check::WorkingFiles;
use crate::propose::{DestroyTriggers, Names};
use crate::state::{Address, Mode, ModulePath};
use crate::syntax::hcl2::Block;

pub(super) fn listed(
    graph: &ModuleGraph,
    names: &Names,
    files: &WorkingFiles,
) -> Vec<DestroyTriggers> {
    let documents_of = |module: &Module| {
        files.parsed(&module.files, |one| {
            one.source.text.contains(DestroyTriggers::PREFIX)
        })
    };
    let documents: Vec<_> = graph.modules.iter().map(documents_of).collect();
    let mut listed = Vec::new();
    for root in &graph.roots {
        for (path, module) in &root.instances {
            for document in &documents[module.0] {
                for block in document.body.blocks("resource") {
                    let keys = keys_read_in(block);
                    if block.label(0) != "null_resource" || keys.is_empty() {
                        continue;
                    }
                    let is_new = |key: &&String| {
                        let reads =
                            |text: &str| text.matches(&format!("self.triggers.{key}")).count();
                        reads(&document.source.text) > reads(&document.on_disk.text)
                    };
                    listed.push(DestroyTriggers {
                        root: root.module,
                        resource: Address {
                            module: renamed(graph, names, root, path),
                            mode: Mode::Managed,
                            type_name: block.label(0).to_owned(),
                            name: block.label(1).to_owned(),
                            key: None,
                        },
                        new_keys: keys.iter().filter(is_new).cloned().collect(),
                        keys,
                        location: document.locate(block.kind.span),
                    });
                }
            }
        }
    }
    listed
}

fn keys_read_in(resource: &Block) -> BTreeSet<String> {
    let mut keys = BTreeSet::new();
    resource.body.walk(&mut |expr| {
        if expr.as_text().is_none()
            && let Some(key) = expr.dotted().strip_prefix("self.triggers.")
            && key.starts_with(DestroyTriggers::PREFIX)
        {
            keys.insert(key.to_owned());
        }
    });
    keys
}

fn renamed(graph: &ModuleGraph, names: &Names, root: &Root, path: &ModulePath) -> ModulePath {
    let (mut caller, mut calls) = (&graph[root.module], Vec::new());
    for old in path.names() {
        calls.push(names.of(caller.id, Symbol::Module(old)));
        caller = graph.child(caller, old).unwrap_or(caller);
    }
    ModulePath::from_names(calls)
}
