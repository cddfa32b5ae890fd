//! Arguments that name things, such as `depends_on`, `provider` and `type`. 0.11 has strings for them.

use super::roles::MetaArgument;
use super::scope::Scope;
use super::{assertions, ignore_changes, references};
use crate::config::reference::Symbol;
use crate::config::{ModuleId, legacy};
use crate::propose::rules;
use crate::propose::translate::expr::{Node, TypedExpr};
use crate::propose::translate::types::Shape;
use crate::syntax::hcl1::{Item, Value};
use crate::syntax::hil::ExprKind;
use crate::syntax::is_identifier;

pub enum MetaValue {
    /// This string, in place of the one written.
    String(String),
    /// A keyword, type or reference.
    Word(TypedExpr),
    /// What each element of a list becomes.
    Words(Vec<Vec<TypedExpr>>),
    /// Pairs of provider configurations: the callee's and ours.
    Providers(Vec<(String, TypedExpr)>),
    EmptyMap,
    Expression(TypedExpr),
}

pub fn lower(scope: Scope, argument: MetaArgument, item: &Item, group: &[&Item]) -> MetaValue {
    let text = item.value.as_str().unwrap_or_default();
    match argument {
        MetaArgument::VariableType(name) => MetaValue::Word(variable_type(scope, name)),
        MetaArgument::MovedDefault => MetaValue::EmptyMap,
        MetaArgument::DependsOn => MetaValue::Words(
            item.value
                .elements()
                .iter()
                .map(|element| dependencies(scope, element))
                .collect(),
        ),
        MetaArgument::IgnoreChanges => match ignore_changes::lower(scope, item.value.elements()) {
            Some(paths) => MetaValue::Words(paths),
            None => MetaValue::Word(TypedExpr::word("all")),
        },
        MetaArgument::ModuleSource => MetaValue::String(text.to_owned()),
        MetaArgument::Alias(provider) => {
            let alias = item
                .value
                .as_str()
                .unwrap_or(scope.written(item.value.span));
            MetaValue::String(new_alias(scope, provider, alias))
        }
        MetaArgument::Provider => {
            MetaValue::Word(TypedExpr::word(provider(scope, Some(scope.module()), text)))
        }
        MetaArgument::Providers(callee) => {
            let mut pairs = Vec::new();
            for pair in group
                .iter()
                .filter_map(|item| item.value.as_object())
                .flat_map(|body| &body.items)
            {
                let theirs = provider(scope, callee, &pair.key.name);
                let ours = provider(
                    scope,
                    Some(scope.module()),
                    pair.value.as_str().unwrap_or_default(),
                );
                pairs.push((theirs, TypedExpr::word(ours).written_at(pair.value.span)));
            }
            MetaValue::Providers(pairs)
        }
        MetaArgument::Assertion => MetaValue::Expression(assertions::failing_map(&item.key.name)),
        MetaArgument::Keyword => MetaValue::Word(TypedExpr::word(text)),
    }
}

/// The narrowest type that admits all that the variable is known to hold.
pub fn variable_type(scope: Scope, name: &str) -> TypedExpr {
    scope
        .findings
        .tally(&rules::VARIABLE_TYPE, "types of variables");
    let any = TypedExpr::word("any");
    if scope
        .variable(name)
        .is_some_and(|variable| scope.inference.spells_booleans(variable))
    {
        return any;
    }
    let shape = scope
        .inference
        .shape_of(scope.module(), Symbol::Variable(name));
    match (&shape, shape.innermost()) {
        (_, Shape::Scalar(_)) => type_of_strings(&shape),
        (Shape::List(_), Shape::Nothing | Shape::Unknown(_)) => {
            TypedExpr::call("list", [any], Shape::unknown())
        }
        (Shape::Map(_), Shape::Nothing | Shape::Unknown(_)) => {
            TypedExpr::call("map", [any], Shape::unknown())
        }
        _ => any,
    }
}

fn type_of_strings(shape: &Shape) -> TypedExpr {
    let collection = match shape {
        Shape::List(_) | Shape::Set(_) => "list",
        Shape::Map(_) => "map",
        _ => return TypedExpr::word("string"),
    };
    TypedExpr::call(
        collection,
        [type_of_strings(&shape.element())],
        Shape::unknown(),
    )
}

/// The alias that the present `provider` block has in 0.12. `written` is its own `alias`, which may be empty.
pub fn new_alias(scope: Scope, provider: &str, written: &str) -> String {
    let label = scope.top_block.map_or("", |top| top.first_label());
    let alias = &legacy::whole_alias(label, written);
    scope
        .new_name(Symbol::ProviderAlias { provider, alias })
        .to_owned()
}

/// In an output, 0.11 took any text and ignored what names nothing. Of an interpolation, we keep what it refers to.
fn dependencies(scope: Scope, element: &Value) -> Vec<TypedExpr> {
    let Some(text) = element.as_text().filter(|_| scope.resource().is_none()) else {
        return vec![dependency(scope, element)];
    };
    let mut names = vec![text.value.as_str()];
    if let Some(Ok(template)) = &text.template {
        names.clear();
        template.walk(&mut |expr| {
            if let ExprKind::Name(name) = &expr.kind {
                names.push(name);
            }
        });
    }
    let (module, mut found) = (scope.file.module, Vec::new());
    for (symbol, _) in names.into_iter().filter_map(Symbol::starting) {
        let is_declared = match symbol {
            Symbol::Module(name) => module
                .outline
                .module_calls
                .iter()
                .any(|call| call.name == name),
            _ => scope.declarations().declares(module, symbol),
        };
        let reference = references::to_symbol(scope, symbol).written_at(element.span);
        if is_declared && !found.contains(&reference) {
            found.push(reference);
        }
    }
    if found.is_empty() {
        scope.findings.changed(
            &rules::REFERENCE_FORM,
            "0.11 ignored an output's dependency that names nothing",
        );
    }
    found
}

fn dependency(scope: Scope, element: &Value) -> TypedExpr {
    let reference = match element.as_str().and_then(Symbol::starting) {
        Some((symbol, _)) => references::to_symbol(scope, symbol),
        None => TypedExpr::new(
            Node::Verbatim(scope.written(element.span).to_owned()),
            Shape::unknown(),
        ),
    };
    reference.written_at(element.span)
}

/// The new name of a provider configuration of `module`, such as `aws.west`.
fn provider(scope: Scope, module: Option<ModuleId>, written: &str) -> String {
    let Some(symbol @ Symbol::ProviderAlias { provider, alias }) = Symbol::provider(written) else {
        return written.to_owned();
    };
    let alias = module.map_or(alias, |module| {
        scope.declarations().names.of(module, symbol)
    });
    if !is_identifier(alias) {
        let message =
            format!("0.12 rejects the alias in {written}, and no block of its module declares it");
        scope
            .findings
            .unsupported(&message, "Add a provider block with this alias there.");
    }
    format!("{provider}.{alias}")
}
