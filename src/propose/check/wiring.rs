//! Which provider configurations each module declares, uses and is passed.
//!
//! It is read once, before the first check. A fix that spans modules is made in each of them apart, and all have to
//! start from the same facts. A configuration goes by its address in its module, `aws` or `aws.west`, after any rename.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Index;
use std::path::Path;

use rayon::prelude::*;

use super::{Document, Requirement, WorkingFiles, required_providers_in};
use crate::config::reference::Symbol;
use crate::config::{Dialect, Module, ModuleGraph, ModuleId};
use crate::propose::{Inputs, Names};
use crate::syntax::hcl2::{Block, Expr, Kind};

pub struct Wiring(Vec<ModuleWiring>);

#[derive(Default)]
pub struct ModuleWiring {
    /// Whether all its files were read. If not, nothing below but `calls` is filled in.
    pub is_known: bool,
    pub declared: BTreeMap<String, Declaration>,
    /// The aliases that it names and does not declare.
    pub undeclared: BTreeSet<String>,
    /// The calls of this module.
    pub calls: Vec<ModuleCall>,
}

pub struct Declaration {
    /// Without any, it only stands for what a caller passes.
    pub has_settings: bool,
    /// Whether an override file or another module has a part in it.
    pub is_entangled: bool,
}

/// One `module` block, with its overrides.
#[derive(Clone)]
pub struct ModuleCall {
    pub caller: ModuleId,
    pub name: String,
    /// Its `providers`: the caller's address by that of the module.
    pub passed: BTreeMap<String, String>,
    /// Whether its `providers`, if it has one, is written as an object.
    pub is_readable: bool,
    /// Whether an override file or another module has a part in its `providers`.
    pub is_entangled: bool,
}

impl Index<ModuleId> for Wiring {
    type Output = ModuleWiring;

    fn index(&self, id: ModuleId) -> &ModuleWiring {
        &self.0[id.0]
    }
}

impl Wiring {
    pub fn of(graph: &ModuleGraph, inputs: &Inputs, names: &Names, files: &WorkingFiles) -> Self {
        let mut readers: HashMap<&Path, usize> = HashMap::new();
        for file in graph.modules.iter().flat_map(|module| &module.files) {
            *readers.entry(&file.real_path).or_default() += 1;
        }
        let is_shared = |document: &Document| {
            document.is_shared()
                || readers
                    .get(&*document.real_path)
                    .is_some_and(|count| *count > 1)
        };
        let has_calls = graph
            .modules
            .iter()
            .any(|module| !module.children.is_empty());
        let read = |module: &Module| {
            // There is nothing to find, which spares parsing a huge generated file.
            if !has_calls && module.dialect == Dialect::Modern {
                return Default::default();
            }
            let documents = documents_of(module, inputs, files);
            let mut calls = Vec::new();
            for (old, callee) in &module.children {
                let name = names.of(module.id, Symbol::Module(old));
                let documents = documents.as_deref().unwrap_or_default();
                calls.push((*callee, read_call(module.id, name, documents, &is_shared)));
            }
            let own = documents.map(|documents| read_module(&documents, &is_shared));
            (own.unwrap_or_default(), calls)
        };
        let (mut modules, calls): (Vec<_>, Vec<_>) = graph.modules.par_iter().map(read).unzip();
        for (callee, call) in calls.into_iter().flatten() {
            modules[callee.0].calls.push(call);
        }
        Self(modules)
    }
}

/// The files that may speak of providers. `None` if one cannot be read, as in a download for 0.11 that is not vendored.
fn documents_of(module: &Module, inputs: &Inputs, files: &WorkingFiles) -> Option<Vec<Document>> {
    if !module.complete || module.dialect == Dialect::Legacy && !inputs.edits(module) {
        return None;
    }
    let all = module.files.par_iter();
    all.map(|file| files.unparsed(&file.source, &file.real_path))
        .filter(|document| document.source.text.contains("provider"))
        .map(Document::parsed)
        .collect()
}

fn read_module(documents: &[Document], is_shared: &impl Fn(&Document) -> bool) -> ModuleWiring {
    let mut wiring = ModuleWiring {
        is_known: true,
        ..ModuleWiring::default()
    };
    let mut listed = Vec::new();
    for document in documents {
        for block in document.body.blocks("provider") {
            let (address, mut has_settings) = (provider_address(block), has_settings(block));
            let mut is_entangled = is_shared(document);
            if let Some(earlier) = wiring.declared.get(&address) {
                (has_settings, is_entangled) = (has_settings || earlier.has_settings, true);
            }
            wiring.declared.insert(
                address,
                Declaration {
                    has_settings,
                    is_entangled,
                },
            );
        }
        let entries = required_providers_in(document).flat_map(|block| &block.body.attributes);
        let lists = entries.filter_map(|entry| entry.value.entry(Requirement::ALIASES));
        listed.extend(
            lists
                .flat_map(Expr::elements)
                .map(|one| document.string(one).to_owned()),
        );
    }
    for address in listed {
        wiring.declared.entry(address).or_insert(Declaration {
            has_settings: false,
            is_entangled: false,
        });
    }
    for (document, reference) in provider_references(documents) {
        let address = document.string(reference).to_owned();
        if address.contains('.') && !wiring.declared.contains_key(&address) {
            wiring.undeclared.insert(address);
        }
    }
    wiring
}

fn read_call(
    caller: ModuleId,
    name: &str,
    documents: &[Document],
    is_shared: &impl Fn(&Document) -> bool,
) -> ModuleCall {
    let mut call = ModuleCall {
        caller,
        name: name.to_owned(),
        passed: BTreeMap::new(),
        is_readable: true,
        is_entangled: false,
    };
    if let Some((document, block)) = deciding_block(documents, name)
        && let Some(providers) = block.body.get("providers")
    {
        let entries = providers.entries().iter();
        call.passed = entries
            .map(|(key, value)| (document.string(key).into(), document.string(value).into()))
            .collect();
        call.is_readable = matches!(providers.kind, Kind::Object(_));
        call.is_entangled = is_shared(document) || document.is_override();
    }
    call
}

/// The block of a call whose `providers` holds: the last that has entries in one, or else the first.
pub fn deciding_block<'a>(
    documents: &'a [Document],
    call: &str,
) -> Option<(&'a Document, &'a Block)> {
    let mut found = None;
    for document in documents {
        for block in document
            .body
            .blocks("module")
            .filter(|block| block.label(0) == call)
        {
            let providers = block.body.get("providers");
            if found.is_none() || providers.is_some_and(|map| !map.entries().is_empty()) {
                found = Some((document, block));
            }
        }
    }
    found
}

/// Each `provider` argument, and each value of a call's `providers`.
pub fn provider_references(documents: &[Document]) -> Vec<(&Document, &Expr)> {
    let mut references = Vec::new();
    for document in documents {
        for block in &document.body.blocks {
            match (block.kind.text.as_str(), &block.body) {
                ("resource" | "data", body) => {
                    references.extend(body.get("provider").map(|value| (document, value)));
                }
                ("module", body) => {
                    let entries = body.get("providers").map_or(&[][..], Expr::entries);
                    references.extend(entries.iter().map(|(_, value)| (document, value)));
                }
                _ => {}
            }
        }
    }
    references
}

/// `aws` or `aws.west`, for a `provider` block.
pub fn provider_address(block: &Block) -> String {
    match block.body.get("alias") {
        Some(alias) => format!("{}.{}", block.label(0), alias.dotted()),
        None => block.label(0).to_owned(),
    }
}

/// Whether a `provider` block has more than an alias and a version.
pub fn has_settings(block: &Block) -> bool {
    let mut names = block
        .body
        .attributes
        .iter()
        .map(|argument| &*argument.name.text);
    !block.body.blocks.is_empty() || names.any(|name| !matches!(name, "alias" | "version"))
}
