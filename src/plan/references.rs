//! Why a planned value is unknown, from the `configuration` in a JSON plan: the provider computes it, or
//! it waits for another resource. Whatever cannot be traced counts as waiting.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value as Json};

use super::values::{Value, is_index};
use super::{Action, Change};
use crate::state::{Address, ModulePath};

/// Bounds the walk through variables and outputs.
const MAX_STEPS: usize = 1000;

#[derive(Deserialize)]
struct Configuration {
    root_module: Module,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Module {
    resources: Vec<Resource>,
    module_calls: HashMap<String, Call>,
    outputs: BTreeMap<String, Output>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Resource {
    address: String,
    provider_config_key: String,
    expressions: Json,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Call {
    expressions: Map<String, Json>,
    module: Module,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Output {
    expression: Json,
}

pub struct References<'a> {
    root: &'a Module,
    /// The instances that the plan changes, by resource.
    changing: HashMap<Address, Vec<Address>>,
}

/// What an expression may be waiting for.
#[derive(Default)]
struct Sources {
    instances: BTreeSet<Address>,
    /// Something that the JSON does not describe, such as a local value, or one of many instances.
    untraced: bool,
    steps: usize,
}

impl References<'_> {
    /// Fills in `awaited` and `provider_alias` of every create.
    pub fn annotate(configuration: &RawValue, changes: &mut [Change]) -> serde_json::Result<()> {
        let root = serde_json::from_str::<Configuration>(configuration.get())?.root_module;
        let mut changing: HashMap<Address, Vec<Address>> = HashMap::new();
        for change in changes
            .iter()
            .filter(|change| !matches!(change.action, Action::Destroy | Action::Move))
        {
            changing
                .entry(change.address.resource())
                .or_default()
                .push(change.address.clone());
        }
        let references = References {
            root: &root,
            changing,
        };
        let mut blocks = HashMap::new();
        root.index(&ModulePath::default(), &mut blocks);
        for create in changes
            .iter_mut()
            .filter(|change| change.action == Action::Create)
        {
            let module = &create.address.module;
            let block = blocks.get(&Address {
                module: module.without_keys(),
                ..create.address.resource()
            });
            let unknown = create
                .raw
                .after
                .iter()
                .filter(|(_, value)| **value == Value::Unknown);
            create.raw.awaited = unknown
                .filter_map(|(path, _)| match block {
                    Some(block) => Some((path.clone(), references.awaited(module, block, path)?)),
                    None => (path != "id").then(|| (path.clone(), None)),
                })
                .collect();
            // In a module the key does not say which configuration the caller passed.
            if module.is_root()
                && let Some(block) = block
            {
                let alias = block
                    .provider_config_key
                    .split_once('.')
                    .map_or("", |(_, alias)| alias);
                create.raw.provider_alias = Some(alias.to_owned());
            }
        }
        Ok(())
    }

    /// `None` if the provider computes the value; otherwise the one instance that it waits for, if any.
    fn awaited(
        &self,
        module: &ModulePath,
        block: &Resource,
        path: &str,
    ) -> Option<Option<Address>> {
        let steps: Vec<&str> = path.split('.').filter(|step| !is_index(step)).collect();
        // The JSON leaves out `dynamic` blocks.
        let untraced = path.contains('.')
            && steps
                .first()
                .is_some_and(|top| block.expressions[top].is_null());
        let mut sources = Sources {
            untraced,
            ..Sources::default()
        };
        self.trace_at(module, &block.expressions, &steps, &mut sources);
        match (sources.untraced, sources.instances.len()) {
            (false, 0) => None,
            (false, 1) => Some(sources.instances.pop_first()),
            _ => Some(None),
        }
    }

    /// Traces the expressions found at `steps`. A set's order is lost, so all blocks of a type count.
    fn trace_at(&self, module: &ModulePath, node: &Json, steps: &[&str], sources: &mut Sources) {
        match (node, steps) {
            (Json::Array(blocks), _) => {
                for block in blocks {
                    self.trace_at(module, block, steps, sources);
                }
            }
            (Json::Object(fields), _)
                if fields.contains_key("references") || fields.contains_key("constant_value") =>
            {
                self.trace(module, node, sources);
            }
            (Json::Object(_), []) => sources.untraced = true,
            (Json::Object(_), [step, rest @ ..]) => {
                self.trace_at(module, &node[step], rest, sources)
            }
            _ => {}
        }
    }

    fn trace(&self, module: &ModulePath, expression: &Json, sources: &mut Sources) {
        sources.steps += 1;
        match expression["references"].as_array() {
            Some(references) if sources.steps <= MAX_STEPS => {
                let references: Vec<&str> = references.iter().filter_map(Json::as_str).collect();
                // From 0.15 each reference is followed by those of its prefixes: `a.b[0].id`, `a.b[0]`, `a.b`.
                let mut longer = "";
                for reference in references {
                    if !longer
                        .strip_prefix(reference)
                        .is_some_and(|rest| rest.starts_with(['.', '[']))
                    {
                        sources.untraced |= self.follow(module, reference, sources).is_none();
                    }
                    longer = reference;
                }
            }
            _ => sources.untraced |= expression.get("constant_value").is_none(),
        }
    }

    /// `None` where the reference cannot be followed.
    fn follow(&self, module: &ModulePath, reference: &str, sources: &mut Sources) -> Option<()> {
        let steps: Vec<&str> = reference.split('.').collect();
        match steps.as_slice() {
            ["count" | "path" | "terraform", ..] => {}
            ["local" | "each" | "self", ..] => return None,
            ["var", name, ..] => {
                // The root's variables, and defaults, are always known.
                if let Some((call, callers)) = module.0.split_last() {
                    let caller = ModulePath(callers.to_vec());
                    let arguments = &self
                        .module(&caller)?
                        .module_calls
                        .get(&call.name)?
                        .expressions;
                    if let Some(argument) = arguments.get(name.split('[').next()?) {
                        self.trace(&caller, argument, sources);
                    }
                }
            }
            ["module", name, output, ..] => {
                let child = module.child(name);
                self.trace(
                    &child,
                    &self
                        .module(&child)?
                        .outputs
                        .get(output.split('[').next()?)?
                        .expression,
                    sources,
                );
            }
            _ => {
                let length = if steps.first() == Some(&"data") { 3 } else { 2 };
                let target = Address {
                    module: module.clone(),
                    ..steps.get(..length)?.join(".").parse().ok()?
                };
                match self.changing.get(&target.resource()).map(Vec::as_slice) {
                    None => {}
                    Some(_) if target.key.is_some() => {
                        sources.instances.insert(target);
                    }
                    Some([only]) => {
                        sources.instances.insert(only.clone());
                    }
                    Some(_) => return None,
                }
            }
        }
        Some(())
    }

    fn module(&self, path: &ModulePath) -> Option<&Module> {
        path.names().try_fold(self.root, |module, name| {
            Some(&module.module_calls.get(name)?.module)
        })
    }
}

impl Module {
    fn index<'a>(&'a self, path: &ModulePath, blocks: &mut HashMap<Address, &'a Resource>) {
        for resource in &self.resources {
            let address = resource.address.parse().map(|address| Address {
                module: path.clone(),
                ..address
            });
            blocks.extend(address.map(|address| (address, resource)));
        }
        for (name, call) in &self.module_calls {
            call.module.index(&path.child(name), blocks);
        }
    }
}
