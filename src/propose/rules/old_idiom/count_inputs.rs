//! The arguments whose values can reach a `count` or a `for_each`, which must be known when Terraform plans.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::calls::Calls;
use super::declarations::{Declarations, Written, address_of, split_reference};
use crate::config::ModuleId;
use crate::syntax::Span;
use crate::syntax::hcl2::{Body, Expr, TraversalStep};

const OUTPUTS: &str = "output";

/// The file and the span of each argument's value.
pub struct CountInputs<'a>(HashSet<(&'a Path, Span)>);

/// The values that a module writes under an address, each with the name by which it is read.
type Definitions<'a> = HashMap<(ModuleId, String), Vec<(&'a str, Written<'a>)>>;

impl<'a> CountInputs<'a> {
    pub fn of(modules: &'a [Declarations]) -> Self {
        let (calls, definitions) = (Calls::between(modules), definitions(modules));
        let mut pending = Vec::new();
        for ((id, _), values) in &definitions {
            let counts = (values.iter()).filter(|(name, _)| matches!(*name, "count" | "for_each"));
            pending.extend(counts.map(|(_, value)| (*id, *value)));
        }
        let mut reached = HashSet::new();
        while let Some((id, value)) = pending.pop() {
            if !reached.insert((&*value.document.real_path, value.expr.span)) {
                continue;
            }
            value.expr.walk(&mut |expr| {
                for (owner, address, wanted) in sources(&calls, id, expr) {
                    for (name, value) in definitions.get(&(owner, address)).into_iter().flatten() {
                        if wanted.is_none_or(|wanted| wanted == *name) {
                            pending.push((owner, *value));
                        }
                    }
                }
            });
        }
        Self(reached)
    }

    pub fn contains(&self, argument: Written) -> bool {
        (self.0).contains(&(&*argument.document.real_path, argument.expr.span))
    }
}

/// Where a reference gets its value: a module, an address there, and one name under it or else all.
fn sources<'e>(
    calls: &Calls,
    id: ModuleId,
    expr: &'e Expr,
) -> Vec<(ModuleId, String, Option<&'e str>)> {
    let Some((address, rest)) = split_reference(expr) else {
        return Vec::new();
    };
    let member = rest.iter().find_map(TraversalStep::name);
    let member = member.map(|name| name.text.as_str());
    if address.starts_with("local.") {
        vec![(id, address, None)]
    } else if let Some(variable) = address.strip_prefix("var.") {
        let callers = calls.of(id).iter();
        callers
            .map(|(caller, call)| (*caller, format!("{call}.{variable}"), None))
            .collect()
    } else if let Some(child) = calls.callee(id, &address) {
        vec![(child, OUTPUTS.to_owned(), member)]
    } else {
        // A resource as a whole is read only for its instances.
        Vec::from_iter(member.map(|name| (id, address, Some(name))))
    }
}

fn definitions<'a>(modules: &'a [Declarations]) -> Definitions<'a> {
    let mut all = Definitions::new();
    for module in modules {
        for document in &module.documents {
            for block in &document.body.blocks {
                for (name, value) in arguments_in(&block.body) {
                    let (address, name) = match (block.kind.text.as_str(), address_of(block)) {
                        ("locals", _) => (format!("local.{name}"), ""),
                        ("output", _) => (OUTPUTS.to_owned(), block.label(0)),
                        ("module", Some(call)) => (format!("{call}.{name}"), name),
                        (_, Some(address)) => (address, name),
                        _ => continue,
                    };
                    let values = all.entry((module.context.module.id, address)).or_default();
                    values.push((name, Written::new(document, value)));
                }
            }
        }
    }
    all
}

/// The arguments of a nested block go by the name of that block.
fn arguments_in(body: &Body) -> Vec<(&str, &Expr)> {
    let own = body.attributes.iter();
    let mut all: Vec<_> = own.map(|it| (it.name.text.as_str(), &it.value)).collect();
    for block in &body.blocks {
        let name = match block.kind.text.as_str() {
            "dynamic" => block.label(0),
            kind => kind,
        };
        let nested = arguments_in(&block.body).into_iter();
        all.extend(nested.map(|(_, value)| (name, value)));
    }
    all
}
