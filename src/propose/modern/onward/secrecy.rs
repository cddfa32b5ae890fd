//! Follows sensitive values to the root's outputs, which from 0.15 have to declare them.

use std::collections::{BTreeMap, HashMap};

use crate::propose::modern::Subject;
use crate::propose::modern::document::{Document, Entry};
use crate::propose::{Draft, Fix, Inputs, Names, rules};
use crate::stack::modern::{declared, referent};
use crate::stack::reference::Symbol;
use crate::stack::{ModuleId, Schemas, Stack, schema};
use crate::syntax::Edit;
use crate::syntax::hcl2::{Block, Body, Expr, Kind, Name, Step};

/// How many references are followed in a row. The rehearsal finds what lies further.
const MAX_CHAIN: usize = 48;

/// Which parts of a value are sensitive.
#[derive(Clone, Debug, Default, PartialEq)]
enum Secrecy {
    #[default]
    None,
    Whole,
    /// An object's fields that have any.
    Fields(BTreeMap<String, Secrecy>),
    /// A collection's elements, taken together.
    Elements(Box<Secrecy>),
}

impl Secrecy {
    fn fields(fields: impl IntoIterator<Item = (String, Self)>) -> Self {
        let mut marked = BTreeMap::<String, Self>::new();
        for (name, secrecy) in fields.into_iter().filter(|(_, secrecy)| *secrecy != Self::None) {
            let merged = marked.remove(&name).unwrap_or_default().or(secrecy);
            marked.insert(name, merged);
        }
        if marked.is_empty() { Self::None } else { Self::Fields(marked) }
    }

    fn collection(self) -> Self {
        if self == Self::None { self } else { Self::Elements(self.into()) }
    }

    /// That of anything computed from all of the value.
    fn spread(self) -> Self {
        if self == Self::None { self } else { Self::Whole }
    }

    fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::None, either) | (either, Self::None) => either,
            (Self::Fields(a), Self::Fields(b)) => Self::fields(a.into_iter().chain(b)),
            (Self::Elements(a), Self::Elements(b)) => a.or(*b).collection(),
            _ => Self::Whole,
        }
    }

    /// That of the field `key`, or of any element.
    fn at(self, key: Option<&str>) -> Self {
        match (self, key) {
            (Self::Fields(mut fields), Some(key)) => fields.remove(key).unwrap_or_default(),
            (Self::Fields(fields), None) => fields.into_values().fold(Self::None, Self::or),
            (Self::Elements(element), _) => *element,
            (whole, _) => whole,
        }
    }

    fn of_schema(block: &schema::Block) -> Self {
        let flagged = block.attributes.iter().filter(|(_, attribute)| attribute.sensitive);
        let nested = block.block_types.iter().map(|(name, nested)| {
            let inner = Self::of_schema(&nested.block);
            let is_one = matches!(nested.nesting, schema::Nesting::Single | schema::Nesting::Group);
            (name.clone(), if is_one { inner } else { inner.collection() })
        });
        Self::fields(flagged.map(|(name, _)| (name.clone(), Self::Whole)).chain(nested))
    }
}

/// A module's declarations. Override files give a name several.
#[derive(Default)]
struct Scope<'a> {
    blocks: HashMap<Symbol<'a>, Vec<&'a Block>>,
    locals: HashMap<&'a str, &'a Expr>,
    /// By the name that the call has after any rename.
    children: HashMap<&'a str, ModuleId>,
}

/// The root, or a module as one call sees it.
struct Instance<'a> {
    module: ModuleId,
    caller: Option<(usize, &'a str)>,
}

struct Tracer<'a> {
    scopes: &'a [Scope<'a>],
    schemas: &'a Schemas,
    instances: Vec<Instance<'a>>,
    calls: HashMap<(usize, &'a str), usize>,
    /// By instance and what is referred to. An entry is made before it is worked out, which ends cycles.
    known: HashMap<(usize, String), Secrecy>,
    bound: Vec<(&'a str, Secrecy)>,
    chain: usize,
}

pub(in crate::propose::modern) fn mark_sensitive_outputs(
    stack: &Stack,
    inputs: &Inputs,
    names: &Names,
    draft: &mut Draft,
) {
    let has_outputs = stack.roots.iter().any(|root| !stack[root.module].outline.outputs.is_empty());
    if inputs.target < rules::SENSITIVE_OUTPUT.since() || !has_outputs {
        return;
    }
    let subjects = stack.modules.iter().map(|module| Subject { stack, inputs, module });
    let is_readable = |subject: &Subject| inputs.edits(subject.module) || !subject.is_legacy();
    let documents: Vec<Vec<Document>> = subjects
        .map(|subject| subject.documents(if is_readable(&subject) { &[""] } else { &[] }, draft))
        .collect();
    let mut scopes: Vec<Scope> = documents.iter().map(|documents| Scope::of(documents)).collect();
    for (scope, module) in scopes.iter_mut().zip(&stack.modules) {
        scope.children = module
            .children
            .iter()
            .map(|(call, id)| (names.of(module.id, Symbol::Module(call)), *id))
            .collect();
    }
    for root in &stack.roots {
        let mut tracer = Tracer::new(&scopes, inputs.schemas, root.module);
        for document in &documents[root.module.0] {
            let mut edits = Vec::new();
            for output in document.body.blocks("output") {
                let blocks = scopes[root.module.0].declarations(Symbol::Output(output.label(0)));
                let is_last = blocks.last().is_some_and(|last| std::ptr::eq(*last, output));
                if is_last
                    && !is_declared_sensitive(blocks)
                    && tracer.output(0, output.label(0)) != Secrecy::None
                {
                    let message = format!(
                        "output {} holds a sensitive value, which 0.15 wants declared",
                        output.label(0)
                    );
                    let span = output.labels.first().unwrap_or(&output.kind).span;
                    let finding = document.finding(&rules::SENSITIVE_OUTPUT, Fix::Automatic, span, message);
                    draft.report(finding.remedy(
                        "Added sensitive = true. `output -raw NAME` and other stacks still read it.",
                    ));
                    edits.extend(match output.body.get("sensitive") {
                        Some(flag) => vec![Edit::replace(flag.span, "true")],
                        None => {
                            document.add(output.braces, &[Entry::Value("sensitive".into(), "true".into())])
                        }
                    });
                }
            }
            document.save(edits, draft);
        }
    }
}

fn last_value<'a>(blocks: &[&'a Block], name: &str) -> Option<&'a Expr> {
    blocks.iter().rev().find_map(|block| block.body.get(name))
}

fn is_declared_sensitive(blocks: &[&Block]) -> bool {
    last_value(blocks, "sensitive").is_some_and(|flag| {
        matches!(&flag.kind, Kind::Scalar(truth) if *truth == true) || flag.as_text() == Some("true")
    })
}

impl<'a> Scope<'a> {
    fn of(documents: &'a [Document]) -> Self {
        let mut scope = Self::default();
        for block in documents.iter().flat_map(|document| &document.body.blocks) {
            if let Some(symbol) = declared(block) {
                scope.blocks.entry(symbol).or_default().push(block);
            } else if block.kind.text == "locals" {
                scope.locals.extend(
                    block.body.attributes.iter().map(|local| (local.name.text.as_str(), &local.value)),
                );
            }
        }
        scope
    }

    fn declarations(&'a self, symbol: Symbol<'a>) -> &'a [&'a Block] {
        self.blocks.get(&symbol).map_or(&[], Vec::as_slice)
    }
}

impl<'a> Tracer<'a> {
    fn new(scopes: &'a [Scope<'a>], schemas: &'a Schemas, module: ModuleId) -> Self {
        let instances = vec![Instance { module, caller: None }];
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

    fn scope(&self, instance: usize) -> &'a Scope<'a> {
        &self.scopes[self.instances[instance].module.0]
    }

    fn remembered(
        &mut self,
        instance: usize,
        key: String,
        work: impl FnOnce(&mut Self) -> Secrecy,
    ) -> Secrecy {
        let key = (instance, key);
        if self.known.contains_key(&key) || self.chain >= MAX_CHAIN {
            return self.known.get(&key).cloned().unwrap_or_default();
        }
        self.known.insert(key.clone(), Secrecy::None);
        self.chain += 1;
        let secrecy = work(self);
        self.chain -= 1;
        self.known.insert(key, secrecy.clone());
        secrecy
    }

    fn output(&mut self, instance: usize, name: &'a str) -> Secrecy {
        let blocks = self.scope(instance).declarations(Symbol::Output(name));
        if is_declared_sensitive(blocks) {
            return Secrecy::Whole;
        }
        last_value(blocks, "value").map(|value| self.expr(instance, value)).unwrap_or_default()
    }

    fn any<'e: 'a>(&mut self, instance: usize, exprs: impl IntoIterator<Item = &'e Expr>) -> Secrecy {
        exprs.into_iter().fold(Secrecy::None, |so_far, expr| so_far.or(self.expr(instance, expr)))
    }

    fn expr(&mut self, instance: usize, expr: &'a Expr) -> Secrecy {
        match &expr.kind {
            Kind::Scalar(_) | Kind::Text(_) => Secrecy::None,
            Kind::Parenthesized(inner) => self.expr(instance, inner),
            Kind::Template(parts) if parts.len() == 1 => self.any(instance, parts),
            Kind::Template(parts) | Kind::Operation(parts) => self.any(instance, parts).spread(),
            Kind::List(elements) => self.any(instance, elements).collection(),
            Kind::Conditional(parts) => {
                self.any(instance, parts.first()).spread().or(self.any(instance, parts.iter().skip(1)))
            }
            Kind::Object(entries) if entries.iter().all(|(key, _)| key.as_text().is_some()) => {
                Secrecy::fields(entries.iter().map(|(key, value)| {
                    (key.as_text().unwrap_or_default().to_owned(), self.expr(instance, value))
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
                if collection == Secrecy::Whole {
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

    fn steps(&mut self, instance: usize, base: Secrecy, steps: &'a [Step]) -> Secrecy {
        let mut secrecy = base;
        for (position, step) in steps.iter().enumerate() {
            secrecy = match step {
                Step::Attribute(name) => secrecy.at(Some(&name.text)),
                Step::Index(key) => secrecy.at(key.as_text()).or(self.expr(instance, key).spread()),
                Step::Splat if secrecy == Secrecy::Whole => break,
                Step::Splat => {
                    // A splat takes a single object for a list of one.
                    let element = if let Secrecy::Elements(element) = secrecy { *element } else { secrecy };
                    return self.steps(instance, element, &steps[position + 1..]).collection();
                }
            };
        }
        secrecy
    }

    fn call(&mut self, instance: usize, name: &str, arguments: &'a [Expr]) -> Secrecy {
        let (first, rest) =
            (self.any(instance, arguments.first()), self.any(instance, arguments.iter().skip(1)));
        match name {
            "sensitive" => Secrecy::Whole,
            "nonsensitive" | "can" => Secrecy::None,
            "length" | "keys" if first != Secrecy::Whole => Secrecy::None,
            "element" | "lookup" | "one" => first.at(arguments.get(1).and_then(Expr::as_text)).or(rest),
            "merge" | "concat" | "coalescelist" | "slice" | "try" | "tolist" | "tomap" => first.or(rest),
            "values" if first != Secrecy::Whole => first.at(None).collection(),
            _ => first.or(rest).spread(),
        }
    }

    /// The secrecy of what a reference starts with, and how many of the steps that takes.
    fn reference(&mut self, instance: usize, root: &'a Name, steps: &'a [Step]) -> (Secrecy, usize) {
        let scope = self.scope(instance);
        let words: Vec<Name> =
            std::iter::once(root).chain(steps.iter().map_while(Step::name)).take(3).cloned().collect();
        let Some((symbol, length)) = referent(&words) else { return (Secrecy::None, 0) };
        let declaration =
            scope.blocks.get_key_value(&symbol).map(|(_, blocks)| blocks.as_slice()).unwrap_or_default();
        let blocks: &'a [&'a Block] =
            declaration.first().and_then(|block| declared(block)).map_or(&[], |own| scope.declarations(own));
        // Only the attribute that is read is followed, which keeps unrelated arguments out of it.
        let mut names = steps.iter().skip(length - 1).filter_map(Step::name).map(|name| name.text.as_str());
        let field = names.find(|name| name.parse::<u64>().is_err());
        let secrecy =
            self.remembered(instance, format!("{symbol}.{}", field.unwrap_or("")), |this| match symbol {
                Symbol::Local(name) => this.any(instance, scope.locals.get(name).copied()),
                Symbol::Variable(_) if is_declared_sensitive(blocks) => Secrecy::Whole,
                Symbol::Variable(name) => {
                    this.instances[instance].caller.map_or(Secrecy::None, |(caller, call)| {
                        let given = last_value(this.scope(caller).declarations(Symbol::Module(call)), name);
                        this.any(caller, given)
                    })
                }
                _ => {
                    let one = blocks
                        .iter()
                        .fold(Secrecy::None, |so_far, block| so_far.or(this.object(instance, block, field)));
                    let is_many = last_value(blocks, "count").or(last_value(blocks, "for_each")).is_some();
                    if is_many { one.collection() } else { one }
                }
            });
        (secrecy, length - 1)
    }

    /// One instance of a resource or a module call; only its `field`, if one is given.
    fn object(&mut self, instance: usize, block: &'a Block, field: Option<&'a str>) -> Secrecy {
        let is_wanted = |name: &str| field.is_none_or(|field| field == name);
        match declared(block) {
            Some(Symbol::Resource { mode, type_name, .. }) => {
                let flagged =
                    self.schemas.resource(mode, type_name).map(Secrecy::of_schema).unwrap_or_default();
                flagged.or(self.body(instance, &block.body, &is_wanted))
            }
            Some(Symbol::Module(call)) => {
                let Some(&module) = self.scope(instance).children.get(call) else { return Secrecy::None };
                let inner = *self.calls.entry((instance, call)).or_insert_with(|| {
                    self.instances.push(Instance { module, caller: Some((instance, call)) });
                    self.instances.len() - 1
                });
                let outputs =
                    self.scopes[module.0].blocks.keys().filter(|symbol| matches!(symbol, Symbol::Output(_)));
                let mut names: Vec<&str> =
                    field.map_or_else(|| outputs.map(|symbol| symbol.name()).collect(), |name| vec![name]);
                names.sort_unstable();
                Secrecy::fields(names.into_iter().map(|name| (name.to_owned(), self.output(inner, name))))
            }
            _ => Secrecy::None,
        }
    }

    /// An attribute that is given a sensitive value is sensitive too.
    fn body(&mut self, instance: usize, body: &'a Body, is_wanted: &dyn Fn(&str) -> bool) -> Secrecy {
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
        for argument in body.attributes.iter().filter(|argument| is_stored(&argument.name.text)) {
            fields.push((argument.name.text.clone(), self.expr(instance, &argument.value)));
        }
        for block in body.blocks.iter().filter(|block| is_stored(&block.kind.text)) {
            fields.push((block.kind.text.clone(), self.body(instance, &block.body, &|_| true).collection()));
        }
        Secrecy::fields(fields)
    }
}
