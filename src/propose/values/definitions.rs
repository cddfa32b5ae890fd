//! Follows references to local values, variables and outputs to the expressions that give their values.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use super::place::Place;
use crate::config::Module;
use crate::config::reference::Symbol;
use crate::propose::check::{Document, ModuleContext};
use crate::syntax::hcl2::{Block, Kind, TraversalStep};

/// The modules' present text. Each is parsed when a reference first leads to it.
pub struct Definitions<'a> {
    /// Of any module.
    context: ModuleContext<'a>,
    modules: Vec<OnceCell<Parsed>>,
}

struct Parsed {
    documents: Vec<Document>,
    /// By name, the positions of the document, the block and the argument. An override file has the last word.
    locals: HashMap<String, (usize, usize, usize)>,
    variable_files: Vec<Document>,
}

/// The expressions whose value another may have.
#[derive(Default)]
pub struct Sources<'a> {
    pub places: Vec<Place<'a>>,
    /// Whether the value passes through a variable, which can be given any other.
    pub is_open: bool,
    /// Whether the type of such a variable converts it.
    pub is_converted: bool,
}

impl<'a> Definitions<'a> {
    pub fn new(context: ModuleContext<'a>) -> Self {
        Self {
            context,
            modules: context
                .graph
                .modules
                .iter()
                .map(|_| OnceCell::new())
                .collect(),
        }
    }

    fn parsed(&self, module: &Module) -> &Parsed {
        self.modules[module.id.0].get_or_init(|| {
            let ModuleContext {
                graph,
                inputs,
                files,
                ..
            } = self.context;
            let context = ModuleContext {
                module,
                ..self.context
            };
            // A download that is still in 0.11's syntax cannot be followed.
            let documents = if context.is_legacy() && !inputs.edits(module) {
                Vec::new()
            } else {
                context.documents()
            };
            let mut locals = HashMap::new();
            for (file, document) in documents.iter().enumerate() {
                let blocks = document.body.blocks.iter().enumerate();
                for (position, block) in blocks.filter(|(_, block)| block.kind.text == "locals") {
                    for (entry, local) in block.body.attributes.iter().enumerate() {
                        locals.insert(local.name.text.clone(), (file, position, entry));
                    }
                }
            }
            let mut variable_files = Vec::new();
            for file in graph
                .root_of(module.id)
                .iter()
                .flat_map(|root| &root.variable_files)
            {
                variable_files.extend(files.unparsed(&file.source, &file.real_path).parsed());
            }
            Parsed {
                documents,
                locals,
                variable_files,
            }
        })
    }

    pub fn documents(&self, module: &Module) -> &[Document] {
        &self.parsed(module).documents
    }

    /// An argument of the top-level block of this kind and these labels, after any override.
    pub fn argument(
        &'a self,
        module: &'a Module,
        kind: &str,
        labels: &[&str],
        name: &str,
    ) -> Option<Place<'a>> {
        let is_wanted = |block: &&Block| block.labels.iter().map(|label| &label.text).eq(labels);
        self.documents(module).iter().rev().find_map(|document| {
            let blocks = document.body.blocks(kind).filter(is_wanted);
            let expr = blocks.filter_map(|block| block.body.get(name)).last()?;
            Some(Place {
                module,
                document,
                expr,
            })
        })
    }

    /// What a reference starts with, one step back, and the steps that the reference takes from there.
    pub fn referent(&'a self, place: Place<'a>) -> Option<(Sources<'a>, &'a [TraversalStep])> {
        let Kind::Reference(root, steps) = &place.expr.kind else {
            return None;
        };
        // A template has names of its own.
        if place.document.body.blocks.is_empty() {
            return None;
        }
        let (module, name) = (place.module, steps.first()?.name()?.text.as_str());
        let only = |place| Sources {
            places: vec![place],
            ..Sources::default()
        };
        match root.text.as_str() {
            "var" => Some((self.variable(module, name), &steps[1..])),
            "local" => {
                let parsed = self.parsed(module);
                let (file, block, entry) = *parsed.locals.get(name)?;
                let document = &parsed.documents[file];
                let expr = &document.body.blocks[block].body.attributes[entry].value;
                Some((
                    only(Place {
                        module,
                        document,
                        expr,
                    }),
                    &steps[1..],
                ))
            }
            "module" => {
                let (_, child) = self.calls(module).find(|(call, _)| *call == name)?;
                let output = &steps.get(1)?.name()?.text;
                Some((
                    only(self.argument(child, "output", &[output], "value")?),
                    &steps[2..],
                ))
            }
            _ => None,
        }
    }

    /// The modules that `module` calls, by the name that each call has after any rename.
    fn calls(&'a self, module: &'a Module) -> impl Iterator<Item = (&'a str, &'a Module)> {
        let ModuleContext { graph, names, .. } = self.context;
        let children = module.children.iter();
        children.map(move |(call, id)| (names.of(module.id, Symbol::Module(call)), &graph[*id]))
    }

    /// The values that a variable is known to get: from the module's callers, variable files and its default.
    fn variable(&'a self, module: &'a Module, name: &str) -> Sources<'a> {
        let ModuleContext { graph, names, .. } = self.context;
        let mut places = Vec::new();
        let mut takes_default = graph.root_of(module.id).is_some();
        for (caller, call) in &module.callers {
            let call = names.of(*caller, Symbol::Module(call));
            let given = self.argument(&graph[*caller], "module", &[call], name);
            takes_default |= given.is_none();
            places.extend(given);
        }
        for document in &self.parsed(module).variable_files {
            let given = document.body.get(name);
            places.extend(given.map(|expr| Place {
                module,
                document,
                expr,
            }));
        }
        if takes_default {
            places.extend(self.argument(module, "variable", &[name], "default"));
        }
        let declared = self.argument(module, "variable", &[name], "type");
        Sources {
            places,
            is_open: true,
            is_converted: declared.is_some_and(|declared| declared.text() != "any"),
        }
    }

    /// The type of the variable that an expression reads as a whole, such as `map(string)`.
    pub fn declared_type(&'a self, place: Place<'a>) -> Option<&'a str> {
        let place = place.inner();
        let (_, []) = self.referent(place)? else {
            return None;
        };
        let dotted = place.expr.dotted();
        let name = dotted.strip_prefix("var.")?;
        let declared = self.argument(place.module, "variable", &[name], "type")?;
        Some(declared.document.string(declared.expr))
    }

    /// Follows references and the outcomes of conditionals as far as they lead.
    pub fn origins(&'a self, place: Place<'a>) -> Sources<'a> {
        let mut origins = Sources::default();
        let (mut pending, mut seen) = (vec![place], HashSet::new());
        while let Some(place) = pending.pop().map(Place::inner) {
            if !seen.insert(place.id()) {
                continue;
            }
            if let Kind::Conditional(_) = place.expr.kind {
                pending.extend(place.children().into_iter().skip(1));
            } else if let Some((sources, [])) = self.referent(place) {
                origins.is_open |= sources.is_open;
                origins.is_converted |= sources.is_converted;
                if sources.places.is_empty() {
                    origins.places.push(place);
                }
                pending.extend(sources.places);
            } else {
                origins.places.push(place);
            }
        }
        origins
    }

    /// The one expression that gives the value, whatever the variables are.
    pub fn fixed(&'a self, place: Place<'a>) -> Option<Place<'a>> {
        let origins = self.origins(place);
        match origins.places[..] {
            [only] if !origins.is_open => Some(only),
            _ => None,
        }
    }

    /// Every expression that the value is computed from.
    pub fn ingredients(&'a self, place: Place<'a>) -> Vec<Place<'a>> {
        let (mut pending, mut seen, mut found) = (vec![place], HashSet::new(), Vec::new());
        while let Some(place) = pending.pop() {
            if seen.insert(place.id()) {
                found.push(place);
                pending.extend(place.children());
                if let Some((sources, _)) = self.referent(place) {
                    pending.extend(sources.places);
                }
            }
        }
        found
    }

    /// The literal texts that the value is known to be in some case.
    pub fn known_texts(&'a self, place: Place<'a>) -> Vec<&'a str> {
        let origins = self.origins(place).places.into_iter();
        origins.filter_map(|origin| origin.expr.as_text()).collect()
    }
}
