//! Finds where a module reads the attributes of resources, also after the resource has passed through a local value,
//! a `for`, a `for_each`, a variable or a module's output.

mod declarations;
mod uses;
mod values;

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use super::paths::Nested;
use crate::config::ModuleId;
use crate::config::modern::declared;
use crate::config::reference::Symbol;
use crate::propose::check::{Document, ModuleContext};
use crate::state::Mode;
use crate::syntax::Span;
use crate::syntax::hcl2::{Block, Expr, Kind};
use declarations::Declarations;
pub use uses::{Escape, Read, Uses};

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

fn element_of(holds: Holds) -> Option<Holds> {
    match holds {
        Holds::Many(element) => Some(Holds::clone(&element)),
        Holds::Fields(fields) => agreed(fields.into_values().map(Some)),
        Holds::Instance(..) | Holds::Outputs(_) => None,
    }
}

/// What all of them hold, if it is the same.
fn agreed(mut all: impl Iterator<Item = Option<Holds>>) -> Option<Holds> {
    let first = all.next()??;
    all.all(|other| other.as_ref() == Some(&first))
        .then_some(first)
}
