//! Finds where a module reads the attributes of resources, also after the resource has passed through a local value,
//! a `for`, a `for_each`, a variable or a module's output.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use super::paths::Nested;
use crate::config::ModuleId;
use crate::config::modern::{declared, referent};
use crate::config::reference::Symbol;
use crate::propose::check::{Document, ModuleContext};
use crate::state::Mode;
use crate::syntax::Span;
use crate::syntax::hcl2::{Block, Expr, Kind, Name, TraversalStep};

/// One place at which an attribute is read.
pub struct Read {
    pub mode: Mode,
    pub type_name: String,
    /// The whole traversal.
    pub whole: Span,
    /// `.name` or `["name"]`. What stands before it gives the instance.
    pub step: Span,
    /// The attribute's name, and the names that follow it.
    pub path: Vec<Name>,
    pub splat: Option<Splat>,
}

/// A place where whole instances go into something through which their reads cannot be followed.
pub struct Escape {
    pub mode: Mode,
    pub type_name: String,
    pub span: Span,
    /// The only attribute that is read there, if that is known.
    pub attribute: Option<String>,
}

#[derive(Default)]
pub struct Uses {
    pub reads: Vec<Read>,
    pub escapes: Vec<Escape>,
}

/// The instances are many, and the attribute is read from each.
#[derive(Clone, Copy)]
pub struct Splat {
    /// Where the steps that apply to each instance end.
    pub end: usize,
}

/// What a value is, as far as it holds resources.
#[derive(Clone, PartialEq)]
enum Holds {
    Instance(Mode, String),
    /// A list, set or map.
    Many(Rc<Holds>),
    Fields(BTreeMap<String, Holds>),
    Outputs(ModuleId),
}

/// The names that a place has besides the module's own: `each`, `self`, iterators and the variables of `for`.
#[derive(Clone)]
struct Scope {
    module: ModuleId,
    bound: Vec<(String, Option<Holds>)>,
}

/// The declarations of one module.
#[derive(Default)]
struct Declarations {
    documents: Vec<Document>,
    /// By symbol, the positions of the document and of the block.
    places: HashMap<String, (usize, usize)>,
    repeated: HashSet<String>,
}

pub struct Objects<'a> {
    context: &'a ModuleContext<'a>,
    modules: HashMap<ModuleId, Rc<Declarations>>,
    /// By symbol. It is `None` while it is being worked out, which ends cycles.
    known: HashMap<(ModuleId, String), Option<Holds>>,
}

impl<'a> Objects<'a> {
    pub fn new(context: &'a ModuleContext<'a>) -> Self {
        Self {
            context,
            modules: HashMap::new(),
            known: HashMap::new(),
        }
    }

    /// The uses in a document of the context's module.
    pub fn uses_in(&mut self, document: &Document) -> Uses {
        let mut uses = Uses::default();
        for block in &document.body.blocks {
            // These hold addresses and types, not values.
            if !["moved", "import", "removed", "variable", "terraform"].contains(&&*block.kind.text)
            {
                let scope = self.scope_of(self.context.module.id, block);
                self.visit_block(block, &scope, &document.source.text, &mut uses);
                self.find_in_call(block, &scope, &mut uses);
            }
        }
        uses
    }

    /// Finds the instances that a module call passes to a variable which does not keep them whole.
    fn find_in_call(&mut self, block: &Block, scope: &Scope, uses: &mut Uses) {
        let Some(Symbol::Module(name)) = declared(block) else {
            return;
        };
        let callee = self.callee(scope.module, name);
        for argument in &block.body.attributes {
            let name = &*argument.name.text;
            if !["count", "depends_on", "for_each", "providers"].contains(&name)
                && let Some(holds) = self.holds(&argument.value, scope)
                && callee
                    .and_then(|callee| self.of_symbol(callee, Symbol::Variable(name)))
                    .is_none()
            {
                holds.escape(argument.value.span, None, uses);
            }
        }
    }

    /// Finds the instances among an expression's parts, if it is not known to hold them still.
    fn find_escapes(&mut self, expr: &Expr, scope: &Scope, uses: &mut Uses) {
        let attribute = match &expr.kind {
            Kind::Call(call) if ["can", "keys", "length"].contains(&&*call.name.text) => return,
            Kind::Call(call) if call.name.text == "lookup" => {
                call.arguments.get(1).and_then(Expr::as_text)
            }
            Kind::Call(_) | Kind::Conditional(_) | Kind::List(_) => None,
            _ => return,
        };
        for part in expr.children() {
            if let Some(holds) = self.holds(part, scope)
                && self.holds(expr, scope).is_none()
            {
                holds.escape(part.span, attribute, uses);
            }
        }
    }

    fn scope_of(&mut self, module: ModuleId, block: &Block) -> Scope {
        let mut scope = Scope {
            module,
            bound: Vec::new(),
        };
        if let Some(for_each) = block.body.get("for_each") {
            scope = self.iterating(&scope, "each", for_each);
        }
        if let Some(Symbol::Resource {
            mode, type_name, ..
        }) = declared(block)
        {
            scope.bound.push((
                "self".to_owned(),
                Some(Holds::Instance(mode, type_name.to_owned())),
            ));
        }
        scope
    }

    fn iterating(&mut self, scope: &Scope, name: &str, for_each: &Expr) -> Scope {
        let element = self.holds(for_each, scope).and_then(element_of);
        scope.with(
            name,
            element.map(|value| Holds::Fields([("value".to_owned(), value)].into())),
        )
    }

    fn visit_block(&mut self, block: &Block, scope: &Scope, source: &str, uses: &mut Uses) {
        for argument in &block.body.attributes {
            if !["depends_on", "ignore_changes", "provider", "providers"]
                .contains(&&*argument.name.text)
                || block.kind.text == "locals"
            {
                self.visit(&argument.value, scope, source, uses);
            }
        }
        for inner in block.body.blocks.iter().map(Nested::of) {
            match inner.for_each {
                Some(for_each) => {
                    self.visit(for_each, scope, source, uses);
                    let scope = self.iterating(scope, &inner.iterator(), for_each);
                    self.visit_block(inner.content, &scope, source, uses);
                }
                None => self.visit_block(inner.whole, scope, source, uses),
            }
        }
    }

    fn visit(&mut self, expr: &Expr, scope: &Scope, source: &str, uses: &mut Uses) {
        if let Kind::For(each) = &expr.kind {
            self.visit(&each.collection, scope, source, uses);
            let element = self.holds(&each.collection, scope).and_then(element_of);
            let scope = scope.with(&each.value_name, element);
            for inner in each.others.iter().chain([&each.value]) {
                self.visit(inner, &scope, source, uses);
            }
            return;
        }
        if let Some((base, steps)) = self.base_of(expr, scope, Steps::Required)
            && let Followed::Read(mode, type_name, position) = self.follow(base, steps)
        {
            uses.reads.extend(Read::new(
                mode, type_name, expr.span, steps, position, source,
            ));
        }
        self.find_escapes(expr, scope, uses);
        for child in expr.children() {
            self.visit(child, scope, source, uses);
        }
    }

    /// What a traversal starts from, and its steps after that.
    fn base_of<'e>(
        &mut self,
        expr: &'e Expr,
        scope: &Scope,
        wanted: Steps,
    ) -> Option<(Holds, &'e [TraversalStep])> {
        match &expr.kind {
            Kind::Traversal(base, steps) => Some((self.holds(base, scope)?, steps)),
            Kind::Reference(root, steps) => {
                if let Some(bound) = scope.get(&root.text) {
                    return Some((bound.clone()?, steps));
                }
                let words = expr.words();
                let (symbol, length) = referent(&words)?;
                let rest = &steps[length - 1..];
                if rest.is_empty() && wanted == Steps::Required {
                    return None;
                }
                Some((self.of_symbol(scope.module, symbol)?, rest))
            }
            _ => None,
        }
    }

    fn follow(&mut self, mut holds: Holds, steps: &[TraversalStep]) -> Followed {
        let mut splats = 0;
        for (position, step) in steps.iter().enumerate() {
            let key = key_of(step).filter(|key| key.parse::<u64>().is_err());
            let next = match (holds, step, key) {
                (Holds::Many(element), ..) => Some(Holds::clone(&element)),
                (single, TraversalStep::Splat, _) => Some(single),
                (Holds::Instance(mode, type_name), _, Some(_)) => {
                    return Followed::Read(mode, type_name, position);
                }
                (Holds::Fields(mut fields), _, Some(key)) => fields.remove(key),
                (fields @ Holds::Fields(_), _, None) => element_of(fields),
                (Holds::Outputs(module), _, Some(key)) => {
                    self.of_symbol(module, Symbol::Output(key))
                }
                _ => None,
            };
            let Some(next) = next else {
                return Followed::Nothing;
            };
            splats += usize::from(matches!(step, TraversalStep::Splat));
            holds = next;
        }
        Followed::Holds((0..splats).fold(holds, |holds, _| Holds::Many(holds.into())))
    }

    fn holds(&mut self, expr: &Expr, scope: &Scope) -> Option<Holds> {
        match &expr.kind {
            Kind::Reference(..) | Kind::Traversal(..) => {
                let (base, steps) = self.base_of(expr, scope, Steps::Optional)?;
                match self.follow(base, steps) {
                    Followed::Holds(holds) => Some(holds),
                    Followed::Read(..) | Followed::Nothing => None,
                }
            }
            Kind::Bound(name) => scope.get(name)?.clone(),
            Kind::Parenthesized(inner) => self.holds(inner, scope),
            Kind::Conditional(parts) => self.held_by_all(parts.get(1..)?, scope),
            Kind::List(elements) => Some(Holds::Many(self.held_by_all(elements, scope)?.into())),
            Kind::Object(entries) => {
                let mut fields = BTreeMap::new();
                for (key, value) in entries {
                    fields.extend(
                        key.as_text()
                            .map(str::to_owned)
                            .zip(self.holds(value, scope)),
                    );
                }
                (!fields.is_empty()).then_some(Holds::Fields(fields))
            }
            Kind::For(each) => {
                let element = self.holds(&each.collection, scope).and_then(element_of);
                Some(Holds::Many(
                    self.holds(&each.value, &scope.with(&each.value_name, element))?
                        .into(),
                ))
            }
            Kind::Call(call) => {
                let first = call.arguments.get(..1)?;
                match &*call.name.text {
                    "element" | "one" | "lookup" => element_of(self.held_by_all(first, scope)?),
                    "values" => Some(Holds::Many(
                        element_of(self.held_by_all(first, scope)?)?.into(),
                    )),
                    "tolist" | "toset" | "tomap" | "slice" | "reverse" | "distinct" => {
                        self.held_by_all(first, scope)
                    }
                    "try" | "coalesce" | "coalescelist" | "concat" | "merge" => {
                        self.held_by_all(&call.arguments, scope)
                    }
                    "flatten" => {
                        let mut element = self.held_by_all(first, scope)?;
                        while let Holds::Many(inner) = element {
                            element = Holds::clone(&inner);
                        }
                        Some(Holds::Many(element.into()))
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// What the expressions agree on. Null and empty collections go with anything.
    fn held_by_all(&mut self, exprs: &[Expr], scope: &Scope) -> Option<Holds> {
        let is_empty = |expr: &&Expr| match &expr.kind {
            Kind::Scalar(scalar) => scalar.is_null(),
            Kind::List(elements) => elements.is_empty(),
            Kind::Object(entries) => entries.is_empty(),
            _ => false,
        };
        agreed(
            exprs
                .iter()
                .filter(|expr| !is_empty(expr))
                .map(|expr| self.holds(expr, scope)),
        )
    }

    fn of_symbol(&mut self, module: ModuleId, symbol: Symbol) -> Option<Holds> {
        let key = (module, symbol.to_string());
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        self.known.insert(key.clone(), None);
        let holds = self.work_out(module, symbol);
        self.known.insert(key, holds.clone());
        holds
    }

    fn work_out(&mut self, module: ModuleId, symbol: Symbol) -> Option<Holds> {
        let declarations = self.declarations(module);
        let (block, scope) = (
            declarations.get(symbol)?,
            Scope {
                module,
                bound: Vec::new(),
            },
        );
        let one = match symbol {
            Symbol::Resource {
                mode, type_name, ..
            } => Holds::Instance(mode, type_name.to_owned()),
            Symbol::Module(name) => Holds::Outputs(self.callee(module, name)?),
            Symbol::Local(name) => return self.holds(block.body.get(name)?, &scope),
            Symbol::Output(_) => return self.holds(block.body.get("value")?, &scope),
            Symbol::Variable(name) => return self.passed_to(module, name, block),
            Symbol::ProviderAlias { .. } => return None,
        };
        Some(if declarations.repeated.contains(&symbol.to_string()) {
            Holds::Many(one.into())
        } else {
            one
        })
    }

    /// What all the callers pass for a variable.
    fn passed_to(&mut self, module: ModuleId, name: &str, variable: &Block) -> Option<Holds> {
        // A type that lists attributes makes an object of its own.
        let mut lists_attributes = false;
        if let Some(constraint) = variable.body.get("type") {
            constraint.walk(&mut |part| lists_attributes |= matches!(part.kind, Kind::Object(_)));
        }
        if lists_attributes {
            return None;
        }
        let (context, mut passed) = (self.context, Vec::new());
        for caller in &context.graph.modules {
            for (call, _) in caller
                .children
                .iter()
                .filter(|(_, callee)| **callee == module)
            {
                let declarations = self.declarations(caller.id);
                let block = declarations.get(Symbol::Module(
                    context.names.of(caller.id, Symbol::Module(call)),
                ))?;
                if let Some(value) = block.body.get(name) {
                    let scope = self.scope_of(caller.id, block);
                    passed.push(self.holds(value, &scope));
                }
            }
        }
        agreed(passed.into_iter())
    }

    fn callee(&self, module: ModuleId, name: &str) -> Option<ModuleId> {
        let mut calls = self.context.graph[module].children.iter();
        let (_, callee) =
            calls.find(|(call, _)| self.context.names.of(module, Symbol::Module(call)) == name)?;
        Some(*callee)
    }

    fn declarations(&mut self, module: ModuleId) -> Rc<Declarations> {
        let context = self.context;
        let read = || {
            Rc::new(Declarations::of(
                context.files.parsed(&context.graph[module].files, |_| true),
            ))
        };
        self.modules.entry(module).or_insert_with(read).clone()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Steps {
    /// A reference that ends at its symbol is of no interest.
    Required,
    Optional,
}

enum Followed {
    Holds(Holds),
    /// The step at this position reads an attribute of an instance of this type.
    Read(Mode, String, usize),
    Nothing,
}

impl Read {
    fn new(
        mode: Mode,
        type_name: String,
        whole: Span,
        steps: &[TraversalStep],
        position: usize,
        source: &str,
    ) -> Option<Self> {
        let (first, step) = match &steps[position] {
            TraversalStep::Attribute(name) => (
                name.clone(),
                Span::new(source[..name.span.start].rfind('.')?, name.span.end),
            ),
            TraversalStep::Index(key) => {
                let end = key.span.end + source[key.span.end..].find(']')? + 1;
                let name = Name {
                    text: key.as_text()?.to_owned(),
                    span: key.span,
                };
                (name, Span::new(source[..key.span.start].rfind('[')?, end))
            }
            TraversalStep::Splat => return None,
        };
        let after = &steps[position + 1..];
        let names = after
            .iter()
            .filter_map(TraversalStep::name)
            .filter(|name| name.text.parse::<u64>().is_err());
        let has_splat = steps[..position]
            .iter()
            .any(|step| matches!(step, TraversalStep::Splat));
        // After the old `.*`, an index applies to the resulting list. After `[*]` it applies to each element.
        let end = if source[whole.start..step.start].contains(".*") {
            after
                .iter()
                .map_while(TraversalStep::name)
                .last()
                .map_or(step.end, |name| name.span.end)
        } else {
            whole.end
        };
        Some(Self {
            mode,
            type_name,
            whole,
            step,
            path: std::iter::once(first).chain(names.cloned()).collect(),
            splat: has_splat.then_some(Splat { end }),
        })
    }
}

impl Holds {
    fn escape(&self, span: Span, attribute: Option<&str>, uses: &mut Uses) {
        match self {
            Self::Instance(mode, type_name) => uses.escapes.push(Escape {
                mode: *mode,
                type_name: type_name.clone(),
                span,
                attribute: attribute.map(str::to_owned),
            }),
            Self::Many(element) => element.escape(span, None, uses),
            Self::Fields(fields) => {
                for field in fields.values() {
                    field.escape(span, None, uses);
                }
            }
            Self::Outputs(_) => {}
        }
    }
}

impl Scope {
    fn get(&self, name: &str) -> Option<&Option<Holds>> {
        self.bound
            .iter()
            .rfind(|(bound, _)| bound == name)
            .map(|(_, holds)| holds)
    }

    fn with(&self, name: &str, holds: Option<Holds>) -> Self {
        let mut scope = self.clone();
        scope.bound.push((name.to_owned(), holds));
        scope
    }
}

impl Declarations {
    fn of(documents: Vec<Document>) -> Self {
        let mut found = Self::default();
        for (number, document) in documents.iter().enumerate() {
            for (position, block) in document.body.blocks.iter().enumerate() {
                if let Some(symbol) = declared(block) {
                    if block
                        .body
                        .get("count")
                        .or(block.body.get("for_each"))
                        .is_some()
                    {
                        found.repeated.insert(symbol.to_string());
                    }
                    found
                        .places
                        .entry(symbol.to_string())
                        .or_insert((number, position));
                } else if block.kind.text == "locals" {
                    for local in &block.body.attributes {
                        found.places.insert(
                            Symbol::Local(&local.name.text).to_string(),
                            (number, position),
                        );
                    }
                }
            }
        }
        Self { documents, ..found }
    }

    fn get(&self, symbol: Symbol) -> Option<&Block> {
        let (document, block) = self.places.get(&symbol.to_string())?;
        Some(&self.documents[*document].body.blocks[*block])
    }
}

fn key_of(step: &TraversalStep) -> Option<&str> {
    match step {
        TraversalStep::Attribute(name) => Some(&name.text),
        TraversalStep::Index(key) => key.as_text(),
        TraversalStep::Splat => None,
    }
}

fn element_of(holds: Holds) -> Option<Holds> {
    match holds {
        Holds::Many(element) => Some(Holds::clone(&element)),
        Holds::Fields(fields) => agreed(fields.into_values().map(Some)),
        Holds::Instance(..) | Holds::Outputs(_) => None,
    }
}

fn agreed(mut all: impl Iterator<Item = Option<Holds>>) -> Option<Holds> {
    let first = all.next()??;
    all.all(|other| other.as_ref() == Some(&first))
        .then_some(first)
}
