//! Works out which resources the value of an expression or a symbol holds.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use super::declarations::Declarations;
use super::holds::{Holds, Scope, agreed, element_of};
use crate::config::ModuleId;
use crate::config::modern::{declared, referent};
use crate::config::reference::Symbol;
use crate::propose::check::ModuleContext;
use crate::state::Mode;
use crate::syntax::hcl2::{Block, Expr, Kind, TraversalStep};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Steps {
    /// A reference that ends at its symbol is of no interest.
    Required,
    Optional,
}

pub(super) enum Followed {
    Holds(Holds),
    /// The step at this position reads an attribute of an instance of this type.
    Read(Mode, String, usize),
    Nothing,
}

pub struct Objects<'a> {
    pub(super) context: &'a ModuleContext<'a>,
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

    pub(super) fn scope_of(&mut self, module: ModuleId, block: &Block) -> Scope {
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

    pub(super) fn iterating(&mut self, scope: &Scope, name: &str, for_each: &Expr) -> Scope {
        let element = self.holds(for_each, scope).and_then(element_of);
        scope.with(
            name,
            element.map(|value| Holds::Fields([("value".to_owned(), value)].into())),
        )
    }

    pub(super) fn callee(&self, module: ModuleId, name: &str) -> Option<ModuleId> {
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

    /// What a traversal starts from, and its steps after that.
    pub(super) fn base_of<'e>(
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

    pub(super) fn follow(&mut self, mut holds: Holds, steps: &[TraversalStep]) -> Followed {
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

    pub(super) fn holds(&mut self, expr: &Expr, scope: &Scope) -> Option<Holds> {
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

    pub(super) fn of_symbol(&mut self, module: ModuleId, symbol: Symbol) -> Option<Holds> {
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
}

fn key_of(step: &TraversalStep) -> Option<&str> {
    match step {
        TraversalStep::Attribute(name) => Some(&name.text),
        TraversalStep::Index(key) => key.as_text(),
        TraversalStep::Splat => None,
    }
}
