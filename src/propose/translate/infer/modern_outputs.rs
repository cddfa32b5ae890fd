//! The types of the outputs of a module that is in 0.12's dialect already, as far as its text proves them.

use std::collections::HashMap;

use crate::config::modern::{declared, referent};
use crate::config::outline::Takes;
use crate::config::reference::Symbol;
use crate::config::schema::Type;
use crate::config::{Dialect, Module, ModuleGraph};
use crate::propose::Inputs;
use crate::syntax::hcl2::{self, Block, Body, Expr, Kind, TraversalStep};

/// How many references are followed in a row.
const LONGEST_CHAIN: usize = 48;

pub type OutputTypes = HashMap<String, Type>;

/// Empty for a module that has files for 0.11, or override files.
pub fn of(graph: &ModuleGraph, inputs: &Inputs, module: &Module) -> OutputTypes {
    if module.dialect == Dialect::Legacy || module.files.iter().any(|file| file.is_override()) {
        return OutputTypes::new();
    }
    let parsed = module.files.iter().map(|file| hcl2::parse(&file.source));
    let bodies: Vec<Body> = parsed.filter_map(Result::ok).collect();
    let mut typing = Typing {
        graph,
        inputs,
        module,
        blocks: HashMap::new(),
        locals: HashMap::new(),
        known: HashMap::new(),
        chain: 0,
    };
    for block in bodies.iter().flat_map(|body| &body.blocks) {
        if let Some(symbol) = declared(block) {
            typing.blocks.insert(symbol, block);
        } else if block.kind.text == "locals" {
            let locals = block.body.attributes.iter();
            typing
                .locals
                .extend(locals.map(|local| (&*local.name.text, &local.value)));
        }
    }
    let mut types = OutputTypes::new();
    for output in bodies.iter().flat_map(|body| body.blocks("output")) {
        if let Some(value) = output.body.get("value") {
            types.insert(output.label(0).to_owned(), typing.of(value));
        }
    }
    types
}

struct Typing<'a> {
    graph: &'a ModuleGraph,
    inputs: &'a Inputs<'a>,
    module: &'a Module,
    blocks: HashMap<Symbol<'a>, &'a Block>,
    locals: HashMap<&'a str, &'a Expr>,
    /// By symbol. An entry is made before it is worked out, which ends cycles.
    known: HashMap<String, Type>,
    chain: usize,
}

impl Typing<'_> {
    /// A tuple counts as a list.
    fn of(&mut self, expr: &Expr) -> Type {
        match &expr.kind {
            Kind::Text(_) => Type::String,
            Kind::Template(parts) if parts.len() > 1 => Type::String,
            Kind::Parenthesized(inner) => self.of(inner),
            Kind::List(elements) => Type::List(self.shared_by(elements).into()),
            Kind::Conditional(parts) => self.shared_by(parts.get(1..).unwrap_or_default()),
            Kind::Call(call) if !call.expands => self.result_of(&call.name.text, &call.arguments),
            Kind::Traversal(base, steps) => follow(self.of(base), steps),
            Kind::Reference(_, steps) => match referent(&expr.words()) {
                Some((symbol, length)) => follow(self.symbol(symbol), &steps[length - 1..]),
                None => Type::Dynamic,
            },
            _ => Type::Dynamic,
        }
    }

    /// The type that all have. An empty list goes with any other list.
    fn shared_by(&mut self, exprs: &[Expr]) -> Type {
        let mut types = Vec::new();
        for expr in exprs {
            if !matches!(&expr.kind, Kind::List(elements) if elements.is_empty()) {
                types.push(self.of(expr));
            }
        }
        let is_list = |ty: &Type| matches!(ty, Type::List(_));
        types.dedup();
        match types.as_slice() {
            [only] => only.clone(),
            [_, ..] if types.iter().all(is_list) => Type::List(Type::Dynamic.into()),
            _ => Type::Dynamic,
        }
    }

    fn result_of(&mut self, function: &str, arguments: &[Expr]) -> Type {
        let first = arguments.get(..1).unwrap_or_default();
        match function {
            "format" | "join" | "jsonencode" | "lower" | "replace" | "substr" | "tostring"
            | "trimspace" | "upper" => Type::String,
            "compact" | "formatlist" | "keys" | "sort" | "split" => Type::List(Type::String.into()),
            "coalesce" | "coalescelist" | "try" => self.shared_by(arguments),
            "concat" => Type::List(element_of(self.shared_by(arguments)).into()),
            "distinct" | "slice" | "tolist" | "values" => {
                Type::List(element_of(self.shared_by(first)).into())
            }
            "element" => element_of(self.shared_by(first)),
            "flatten" => {
                let mut element = self.shared_by(first);
                while let Type::List(inner) | Type::Set(inner) = element {
                    element = *inner;
                }
                Type::List(element.into())
            }
            _ => Type::Dynamic,
        }
    }

    fn symbol(&mut self, symbol: Symbol) -> Type {
        let key = symbol.to_string();
        if self.known.contains_key(&key) || self.chain == LONGEST_CHAIN {
            return self.known.get(&key).cloned().unwrap_or_default();
        }
        self.known.insert(key.clone(), Type::Dynamic);
        self.chain += 1;
        let ty = self.declared_type(symbol).unwrap_or_default();
        self.chain -= 1;
        self.known.insert(key, ty.clone());
        ty
    }

    fn declared_type(&mut self, symbol: Symbol) -> Option<Type> {
        let one = match symbol {
            Symbol::Local(name) => return Some(self.of(self.locals.get(name).copied()?)),
            Symbol::Variable(name) => {
                let variable = self
                    .module
                    .outline
                    .variables
                    .iter()
                    .find(|variable| variable.name == name)?;
                return match variable.takes.as_ref()? {
                    Takes::Type(ty) => Some(ty.clone()),
                    Takes::Boolean | Takes::Anything => None,
                };
            }
            Symbol::Resource {
                mode, type_name, ..
            } => self
                .inputs
                .schemas_for(self.module)
                .resource(mode, type_name)?
                .implied_type(),
            Symbol::Module(name) => {
                let callee = &self.graph[*self.module.children.get(name)?];
                Type::Object(of(self.graph, self.inputs, callee).into_iter().collect())
            }
            _ => return None,
        };
        let body = &self.blocks.get(&symbol)?.body;
        Some(match (body.get("count"), body.get("for_each")) {
            (Some(_), _) => Type::List(one.into()),
            (_, Some(_)) => Type::Map(one.into()),
            _ => one,
        })
    }
}

fn element_of(collection: Type) -> Type {
    match collection {
        Type::List(element) | Type::Set(element) | Type::Map(element) => *element,
        _ => Type::Dynamic,
    }
}

fn follow(ty: Type, steps: &[TraversalStep]) -> Type {
    let Some((step, rest)) = steps.split_first() else {
        return ty;
    };
    match (ty, step) {
        // After `.*`, but not after `[*]`, an index picks from the result.
        (_, TraversalStep::Splat) if rest.iter().any(|step| step.name().is_none()) => Type::Dynamic,
        (Type::List(element) | Type::Set(element), TraversalStep::Splat) => {
            Type::List(follow(*element, rest).into())
        }
        (single @ Type::Object(_), TraversalStep::Splat) => Type::List(follow(single, rest).into()),
        (_, TraversalStep::Splat) => Type::List(Type::Dynamic.into()),
        (Type::Object(mut fields), TraversalStep::Attribute(name)) => {
            follow(fields.remove(&name.text).unwrap_or_default(), rest)
        }
        (collection, _) => follow(element_of(collection), rest),
    }
}
