//! Gives a variable that holds `"true"` or `"3"` the type to which every use converts it.

use serde_json::Value;

use super::calls::Calls;
use super::declarations::{Declarations, MAX_DEPTH, Written, whole_reference};
use super::uses::{Consumer, Use, Uses};
use crate::config::reference::Symbol;
use crate::config::schema::Type;
use crate::config::{ModuleId, Root};
use crate::propose::check::Document;
use crate::syntax::hcl2::{Attribute, Block, Expr, Kind};
use crate::syntax::{Edit, Span};

/// The variables of all modules.
pub struct Variables<'a> {
    /// By module id, as are their uses.
    modules: &'a [Declarations<'a>],
    uses: Vec<Uses<'a>>,
    calls: Calls,
}

impl<'a> Variables<'a> {
    pub fn new(modules: &'a [Declarations<'a>]) -> Self {
        Self {
            modules,
            uses: modules.iter().map(Uses::in_module).collect(),
            calls: Calls::between(modules),
        }
    }

    /// The edits of a `variable` block, if another type changes no value.
    pub fn with_proper_type(
        &self,
        module: &Declarations,
        document: &Document,
        block: &Block,
    ) -> Option<Vec<Edit>> {
        let (id, address) = (module.context.module.id, format!("var.{}", block.label(0)));
        let default = module.argument(&address, "default")?.expr;
        let is_text = match block.body.get("type") {
            Some(_) => module.declared_type(&address) == Some(Type::String),
            None => default.as_text().is_some(),
        };
        if !is_text {
            return None;
        }
        for (wanted, keyword) in [(Type::Number, "number"), (Type::Bool, "bool")] {
            if let Some(literal) = literal_as(default, &wanted)
                && self.is_used_as(id, &address, &wanted, MAX_DEPTH)
                && self.is_given(id, &address, &wanted, MAX_DEPTH)
            {
                let default = block.body.attribute("default")?;
                return Some(retyped(document, block, default, keyword, &literal));
            }
        }
        None
    }

    /// Whether a variable or local value is used, and converted to `wanted` wherever it ends up.
    fn is_used_as(&self, id: ModuleId, address: &str, wanted: &Type, depth: usize) -> bool {
        let (module, uses) = (&self.modules[id.0], self.uses[id.0].of(address));
        let converts = |usage: &Use| match &usage.consumer {
            Consumer::Converts(ty) => ty == wanted,
            Consumer::Local(local) => self.is_used_as(id, local, wanted, depth - 1),
            Consumer::Module { call, variable } => (self.calls.callee(id, call))
                .is_some_and(|child| self.takes(child, variable, wanted, depth - 1)),
            Consumer::Other => false,
        };
        let is_typed = |usage: &Use| {
            let mut others = usage.alternatives.iter();
            converts(usage) && others.all(|other| unifies_with(module, *other, wanted))
        };
        depth > 0 && module.is_whole && !uses.is_empty() && uses.iter().all(is_typed)
    }

    /// Whether a child's variable makes the same of a value whether or not it is converted first.
    fn takes(&self, id: ModuleId, variable: &str, wanted: &Type, depth: usize) -> bool {
        let child = &self.modules[id.0];
        child.declared_type(variable).as_ref() == Some(wanted)
            || child.block(variable).is_some() && self.is_used_as(id, variable, wanted, depth)
    }

    /// Whether every value that is known to be given to a variable converts to `wanted`.
    fn is_given(&self, id: ModuleId, variable: &str, wanted: &Type, depth: usize) -> bool {
        let (module, name) = (&self.modules[id.0], variable.trim_start_matches("var."));
        let call_converts = |(caller, call): &(ModuleId, String)| {
            let declarations = &self.modules[caller.0];
            let argument = declarations.argument(call, name);
            declarations.is_whole
                && declarations.block(call).is_some()
                && argument.is_none_or(|value| self.converts(*caller, value, wanted, depth))
        };
        let root = module.context.root();
        root.is_none_or(|root| outside_values_convert(module, root, name, wanted))
            && self.calls.of(id).iter().all(call_converts)
    }

    /// Whether a caller's argument converts to `wanted`.
    fn converts(&self, id: ModuleId, value: Written, wanted: &Type, depth: usize) -> bool {
        let (module, Some(depth)) = (&self.modules[id.0], depth.checked_sub(1)) else {
            return false;
        };
        let value = module.resolved(value);
        if literal_as(value.expr, wanted).is_some()
            || module.type_of(value).as_ref() == Some(wanted)
        {
            return true;
        }
        if let Kind::Conditional(parts) = &value.expr.kind {
            let mut outcomes = parts.iter().skip(1);
            return outcomes.all(|outcome| self.converts(id, value.with(outcome), wanted, depth));
        }
        let Some(variable) = whole_reference(value.expr).filter(|it| it.starts_with("var.")) else {
            return false;
        };
        let default = module.argument(&variable, "default");
        default.is_some_and(|default| literal_as(default.expr, wanted).is_some())
            && module
                .declared_type(&variable)
                .is_none_or(|ty| ty == Type::String)
            && self.is_given(id, &variable, wanted, depth)
    }
}

/// Whether a conditional can have a `wanted` beside this outcome. A number and a boolean have no common type.
fn unifies_with(module: &Declarations, other: Written, wanted: &Type) -> bool {
    let default = || module.argument(&whole_reference(module.resolved(other).expr)?, "default");
    let usual_type = module.type_of(other).or_else(|| module.type_of(default()?));
    usual_type.is_some_and(|ty| ty == Type::String || ty == *wanted)
}

/// Whether the values from a stack's variable files, options and environment convert.
fn outside_values_convert(module: &Declarations, root: &Root, name: &str, wanted: &Type) -> bool {
    let context = &module.context;
    let is_named = |given: &str| context.names.of(root.module, Symbol::Variable(given)) == name;
    let mut pairs = root.vars.iter().chain(&root.environment_vars);
    let pairs_convert =
        pairs.all(|(given, text)| !is_named(given) || text_as(text, wanted).is_some());
    let files_convert = root.variable_files.iter().all(|file| {
        match context
            .files
            .unparsed(&file.source, &file.real_path)
            .parsed()
        {
            Some(document) => (document.body.attributes.iter())
                .all(|it| !is_named(&it.name.text) || literal_as(&it.value, wanted).is_some()),
            None => !file.source.text.contains(name),
        }
    });
    // Terragrunt's inputs may be computed.
    pairs_convert && files_convert && root.terragrunt.is_none()
}

/// How a constant is written as a `wanted`, if it converts.
fn literal_as(constant: &Expr, wanted: &Type) -> Option<String> {
    match (&constant.kind, wanted) {
        (Kind::Text(text), _) => text_as(text, wanted),
        (Kind::Scalar(Value::Bool(truth)), Type::Bool) => Some(truth.to_string()),
        (Kind::Scalar(Value::Number(number)), Type::Number) => text_as(&number.to_string(), wanted),
        _ => None,
    }
}

/// A number has to be in plain decimals, and short enough for every parser to read it exactly.
fn text_as(text: &str, wanted: &Type) -> Option<String> {
    let is_plain_number = || {
        let number = text.parse::<f64>().ok().filter(|it| it.is_finite());
        text.len() <= 15 && number.is_some_and(|number| number.to_string() == text)
    };
    match (wanted, text) {
        (Type::Bool, "true" | "1") => Some("true".to_owned()),
        (Type::Bool, "false" | "0") => Some("false".to_owned()),
        (Type::Number, _) if is_plain_number() => Some(text.to_owned()),
        _ => None,
    }
}

fn retyped(
    document: &Document,
    block: &Block,
    default: &Attribute,
    keyword: &str,
    literal: &str,
) -> Vec<Edit> {
    let new_default = Edit::replace(default.value.span, literal);
    if let Some(declared) = block.body.get("type") {
        return vec![Edit::replace(declared.span, keyword), new_default];
    }
    let start = default.name.span.start;
    if !document
        .text(Span::new(block.braces.start, start))
        .contains('\n')
    {
        let mut edits = document.add_lines(block.braces, &[format!("default = {literal}")]);
        edits.push(Edit::replace(
            default.span(),
            format!("type    = {keyword}"),
        ));
        return edits;
    }
    let width = (document.text(default.span()).find('=')).unwrap_or_default();
    let line = format!(
        "{:width$}= {keyword}{}{}",
        "type",
        document.source.line_end(),
        document.indent(start)
    );
    vec![Edit::insert(start, line), new_default]
}
