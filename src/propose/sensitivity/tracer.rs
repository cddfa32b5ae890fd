//! Follows expressions to the sensitive values that they are made of.

use std::collections::HashMap;

use super::marks::Sensitivity;
use crate::config::modern::{declared, referent};
use crate::config::reference::Symbol;
use crate::config::{ModuleId, Schemas};
use crate::propose::check::Document;
use crate::syntax::hcl2::{Block, Body, Expr, Kind, Name, TraversalStep};

/// How many references are followed in a row. The rehearsal finds what lies further.
const MAX_CHAIN: usize = 48;

/// A module's declarations. Override files give a name several.
#[derive(Default)]
pub struct TraceScope<'a> {
    blocks: HashMap<Symbol<'a>, Vec<&'a Block>>,
    locals: HashMap<&'a str, &'a Expr>,
    /// By the name that the call has after any rename.
    pub children: HashMap<&'a str, ModuleId>,
}

/// The root, or a module as one call sees it.
struct Instance<'a> {
    module: ModuleId,
    caller: Option<(usize, &'a str)>,
}

pub struct SensitiveForEach<'a> {
    pub module: ModuleId,
    /// The names of the calls that lead to the module.
    pub calls: Vec<&'a str>,
    /// The last of its blocks that has a `for_each`.
    pub block: &'a Block,
}

pub struct Tracer<'a> {
    scopes: &'a [TraceScope<'a>],
    schemas: &'a Schemas,
    instances: Vec<Instance<'a>>,
    calls: HashMap<(usize, &'a str), usize>,
    /// By instance and what is referred to. An entry is made before it is worked out, which ends cycles.
    known: HashMap<(usize, String), Sensitivity>,
    bound: Vec<(&'a str, Sensitivity)>,
    chain: usize,
}

fn last_value<'a>(blocks: &[&'a Block], name: &str) -> Option<&'a Expr> {
    blocks.iter().rev().find_map(|block| block.body.get(name))
}

pub fn is_declared_sensitive(blocks: &[&Block]) -> bool {
    last_value(blocks, "sensitive").is_some_and(|flag| {
        matches!(&flag.kind, Kind::Scalar(truth) if *truth == true)
            || flag.as_text() == Some("true")
    })
}

impl<'a> TraceScope<'a> {
    pub fn of(documents: &'a [Document]) -> Self {
        let mut scope = Self::default();
        for block in documents.iter().flat_map(|document| &document.body.blocks) {
            if let Some(symbol) = declared(block) {
                scope.blocks.entry(symbol).or_default().push(block);
            } else if block.kind.text == "locals" {
                scope.locals.extend(
                    block
                        .body
                        .attributes
                        .iter()
                        .map(|local| (local.name.text.as_str(), &local.value)),
                );
            }
        }
        scope
    }

    pub fn declarations(&'a self, symbol: Symbol<'a>) -> &'a [&'a Block] {
        self.blocks.get(&symbol).map_or(&[], Vec::as_slice)
    }
}

impl<'a> Tracer<'a> {
    pub fn new(scopes: &'a [TraceScope<'a>], schemas: &'a Schemas, module: ModuleId) -> Self {
        let instances = vec![Instance {
            module,
            caller: None,
        }];
        Self {
            scopes,
            schemas,
            instances,
            calls: HashMap::new(),
            known: HashMap::new(),
            bound: Vec::new(),
            chain: 0,
        }
    }

    fn scope(&self, instance: usize) -> &'a TraceScope<'a> {
        &self.scopes[self.instances[instance].module.0]
    }

    fn remembered(
        &mut self,
        instance: usize,
        key: String,
        work: impl FnOnce(&mut Self) -> Sensitivity,
    ) -> Sensitivity {
        let key = (instance, key);
        if self.known.contains_key(&key) || self.chain >= MAX_CHAIN {
            return self.known.get(&key).cloned().unwrap_or_default();
        }
        self.known.insert(key.clone(), Sensitivity::None);
        self.chain += 1;
        let sensitivity = work(self);
        self.chain -= 1;
        self.known.insert(key, sensitivity.clone());
        sensitivity
    }

    pub fn root_output(&mut self, name: &'a str) -> Sensitivity {
        self.output(0, name)
    }

    fn output(&mut self, instance: usize, name: &'a str) -> Sensitivity {
        let blocks = self.scope(instance).declarations(Symbol::Output(name));
        if is_declared_sensitive(blocks) {
            return Sensitivity::Whole;
        }
        last_value(blocks, "value")
            .map(|value| self.expr(instance, value))
            .unwrap_or_default()
    }

    /// The resources and calls, in every instance of every module, whose `for_each` is sensitive as a whole.
    pub fn sensitive_for_each(&mut self) -> Vec<SensitiveForEach<'a>> {
        let (mut found, mut instance) = (Vec::new(), 0);
        while instance < self.instances.len() {
            let scope = self.scope(instance);
            for call in scope.children.keys() {
                self.callee(instance, call);
            }
            for blocks in scope.blocks.values() {
                if let Some(block) = blocks
                    .iter()
                    .rfind(|block| block.body.get("for_each").is_some())
                    && self.any(instance, block.body.get("for_each")) == Sensitivity::Whole
                {
                    found.push(SensitiveForEach {
                        module: self.instances[instance].module,
                        calls: self.calls_to(instance),
                        block,
                    });
                }
            }
            instance += 1;
        }
        found
    }

    fn calls_to(&self, mut instance: usize) -> Vec<&'a str> {
        let mut calls = Vec::new();
        while let Some((caller, call)) = self.instances[instance].caller {
            calls.insert(0, call);
            instance = caller;
        }
        calls
    }

    fn callee(&mut self, instance: usize, call: &'a str) -> Option<usize> {
        let module = *self.scope(instance).children.get(call)?;
        Some(*self.calls.entry((instance, call)).or_insert_with(|| {
            self.instances.push(Instance {
                module,
                caller: Some((instance, call)),
            });
            self.instances.len() - 1
        }))
    }

    fn any<'e: 'a>(
        &mut self,
        instance: usize,
        exprs: impl IntoIterator<Item = &'e Expr>,
    ) -> Sensitivity {
        exprs.into_iter().fold(Sensitivity::None, |so_far, expr| {
            so_far.or(self.expr(instance, expr))
        })
    }

    fn expr(&mut self, instance: usize, expr: &'a Expr) -> Sensitivity {
        match &expr.kind {
            Kind::Scalar(_) | Kind::Text(_) => Sensitivity::None,
            Kind::Parenthesized(inner) => self.expr(instance, inner),
            Kind::Template(parts) if parts.len() == 1 => self.any(instance, parts),
            Kind::Template(parts) | Kind::Operation(parts) => self.any(instance, parts).spread(),
            Kind::List(elements) => self.any(instance, elements).collection(),
            Kind::Conditional(parts) => self
                .any(instance, parts.first())
                .spread()
                .or(self.any(instance, parts.iter().skip(1))),
            Kind::Object(entries) if entries.iter().all(|(key, _)| key.as_text().is_some()) => {
                Sensitivity::fields(entries.iter().map(|(key, value)| {
                    (
                        key.as_text().unwrap_or_default().to_owned(),
                        self.expr(instance, value),
                    )
                }))
            }
            Kind::Object(_) => self.any(instance, expr.children()).collection(),
            Kind::Bound(name) => self
                .bound
                .iter()
                .rfind(|(bound, _)| bound == name)
                .map(|(_, s)| s.clone())
                .unwrap_or_default(),
            Kind::Reference(root, steps) => {
                let (base, used) = self.reference(instance, root, steps);
                self.steps(instance, base, steps.get(used..).unwrap_or_default())
            }
            Kind::Traversal(base, steps) => {
                let base = self.expr(instance, base);
                self.steps(instance, base, steps)
            }
            Kind::Call(call) => self.call(instance, &call.name.text, &call.arguments),
            Kind::For(each) => {
                let collection = self.expr(instance, &each.collection);
                if collection == Sensitivity::Whole {
                    return collection;
                }
                self.bound.push((&each.value_name, collection.at(None)));
                let result = self
                    .expr(instance, &each.value)
                    .collection()
                    .or(self.any(instance, &each.others).spread());
                self.bound.pop();
                result
            }
        }
    }

    fn steps(
        &mut self,
        instance: usize,
        base: Sensitivity,
        steps: &'a [TraversalStep],
    ) -> Sensitivity {
        let mut sensitivity = base;
        for (position, step) in steps.iter().enumerate() {
            sensitivity = match step {
                TraversalStep::Attribute(name) => sensitivity.at(Some(&name.text)),
                TraversalStep::Index(key) => sensitivity
                    .at(key.as_text())
                    .or(self.expr(instance, key).spread()),
                TraversalStep::Splat if sensitivity == Sensitivity::Whole => break,
                TraversalStep::Splat => {
                    // A splat takes a single object for a list of one.
                    let element = if let Sensitivity::Elements(element) = sensitivity {
                        *element
                    } else {
                        sensitivity
                    };
                    return self
                        .steps(instance, element, &steps[position + 1..])
                        .collection();
                }
            };
        }
        sensitivity
    }

    fn call(&mut self, instance: usize, name: &str, arguments: &'a [Expr]) -> Sensitivity {
        let (first, rest) = (
            self.any(instance, arguments.first()),
            self.any(instance, arguments.iter().skip(1)),
        );
        match name {
            "sensitive" => Sensitivity::Whole,
            "nonsensitive" | "can" => Sensitivity::None,
            "length" | "keys" if first != Sensitivity::Whole => Sensitivity::None,
            "element" | "lookup" | "one" => {
                first.at(arguments.get(1).and_then(Expr::as_text)).or(rest)
            }
            "merge" | "concat" | "coalescelist" | "slice" | "try" | "tolist" | "tomap" => {
                first.or(rest)
            }
            "values" if first != Sensitivity::Whole => first.at(None).collection(),
            _ => first.or(rest).spread(),
        }
    }

    /// The sensitivity of what a reference starts with, and how many of the steps that takes.
    fn reference(
        &mut self,
        instance: usize,
        root: &'a Name,
        steps: &'a [TraversalStep],
    ) -> (Sensitivity, usize) {
        let scope = self.scope(instance);
        let words: Vec<Name> = std::iter::once(root)
            .chain(steps.iter().map_while(TraversalStep::name))
            .take(3)
            .cloned()
            .collect();
        let Some((symbol, length)) = referent(&words) else {
            return (Sensitivity::None, 0);
        };
        let blocks: Vec<&'a Block> = scope.blocks.get(&symbol).cloned().unwrap_or_default();
        let blocks = blocks.as_slice();
        // Only the attribute that is read is followed, which keeps unrelated arguments out of it.
        let mut names = steps
            .iter()
            .skip(length - 1)
            .filter_map(TraversalStep::name)
            .map(|name| name.text.as_str());
        let field = names.find(|name| name.parse::<u64>().is_err());
        let sensitivity = self.remembered(
            instance,
            format!("{symbol}.{}", field.unwrap_or("")),
            |this| match symbol {
                Symbol::Local(name) => this.any(instance, scope.locals.get(name).copied()),
                Symbol::Variable(_) if is_declared_sensitive(blocks) => Sensitivity::Whole,
                Symbol::Variable(name) => {
                    this.instances[instance]
                        .caller
                        .map_or(Sensitivity::None, |(caller, call)| {
                            let given = last_value(
                                this.scope(caller).declarations(Symbol::Module(call)),
                                name,
                            );
                            this.any(caller, given)
                        })
                }
                _ => {
                    let one = blocks.iter().fold(Sensitivity::None, |so_far, block| {
                        so_far.or(this.object(instance, block, field))
                    });
                    let is_many = last_value(blocks, "count")
                        .or(last_value(blocks, "for_each"))
                        .is_some();
                    if is_many { one.collection() } else { one }
                }
            },
        );
        (sensitivity, length - 1)
    }

    /// One instance of a resource or a module call; only its `field`, if one is given.
    fn object(&mut self, instance: usize, block: &'a Block, field: Option<&'a str>) -> Sensitivity {
        let is_wanted = |name: &str| field.is_none_or(|field| field == name);
        match declared(block) {
            Some(Symbol::Resource {
                mode, type_name, ..
            }) => {
                let flagged = self
                    .schemas
                    .resource(mode, type_name)
                    .map(Sensitivity::of_schema)
                    .unwrap_or_default();
                flagged.or(self.body(instance, &block.body, &is_wanted))
            }
            Some(Symbol::Module(call)) => {
                let Some(inner) = self.callee(instance, call) else {
                    return Sensitivity::None;
                };
                let outputs = self
                    .scope(inner)
                    .blocks
                    .keys()
                    .filter(|symbol| matches!(symbol, Symbol::Output(_)));
                let mut names: Vec<&str> = field.map_or_else(
                    || outputs.map(|symbol| symbol.name()).collect(),
                    |name| vec![name],
                );
                names.sort_unstable();
                Sensitivity::fields(
                    names
                        .into_iter()
                        .map(|name| (name.to_owned(), self.output(inner, name))),
                )
            }
            _ => Sensitivity::None,
        }
    }

    /// An attribute that is given a sensitive value is sensitive too.
    fn body(
        &mut self,
        instance: usize,
        body: &'a Body,
        is_wanted: &dyn Fn(&str) -> bool,
    ) -> Sensitivity {
        let is_stored = |name: &str| {
            is_wanted(name)
                && !matches!(
                    name,
                    "count"
                        | "for_each"
                        | "depends_on"
                        | "provider"
                        | "lifecycle"
                        | "provisioner"
                        | "connection"
                )
        };
        let mut fields = Vec::new();
        for argument in body
            .attributes
            .iter()
            .filter(|argument| is_stored(&argument.name.text))
        {
            fields.push((
                argument.name.text.clone(),
                self.expr(instance, &argument.value),
            ));
        }
        for block in body
            .blocks
            .iter()
            .filter(|block| is_stored(&block.kind.text))
        {
            fields.push((
                block.kind.text.clone(),
                self.body(instance, &block.body, &|_| true).collection(),
            ));
        }
        Sensitivity::fields(fields)
    }
}
