//! The local value that gives a variable the value that it had in 0.11. `infer::variables` says why.

use super::scope::{Scope, TopBlock};
use super::{convert, references, values};
use crate::config::Usage;
use crate::config::reference::Symbol;
use crate::propose::translate::document::{Json, Statement};
use crate::propose::translate::expr::{ForExpr, Node, TypedExpr};
use crate::propose::translate::sequence::Sequence;
use crate::propose::translate::types::{ExpectedType, Shape, StringMode};
use crate::propose::{Resolution, rules};
use crate::syntax::Span;
use crate::syntax::hcl1::Item;

pub struct VariableLocal {
    name: String,
    value: TypedExpr,
    /// Comments that say what it is for.
    comments: Vec<String>,
    /// The variable's name in its declaration.
    source: Span,
}

impl VariableLocal {
    pub fn into_statement(self) -> Statement {
        let argument = Statement::argument(self.name, self.value).below(self.comments);
        Statement::Block {
            kind: "locals".to_owned(),
            labels: Vec::new(),
            body: Sequence::one_per_line([argument]),
            source: Some(self.source),
        }
    }

    pub fn into_json(self) -> (String, Json) {
        (self.name, Json::Interpolation(self.value))
    }
}

/// The local value that goes with a top-level block, if that declares a variable which needs one.
pub fn lower(scope: Scope, top: &TopBlock) -> Option<VariableLocal> {
    let Some(symbol @ Symbol::Variable(name)) = top.symbol else {
        return None;
    };
    let (variable, source) = (scope.variable(name)?, top.block.labels.first()?.span);
    let default: Vec<&Item> = top.block.body.all("default").collect();
    let merges_default = variable.merges_default() && !default.is_empty();
    if !scope.inference.has_local(variable) || scope.overrides() && !merges_default {
        return None;
    }
    let (mut value, mut comments) = (references::to_symbol(scope, symbol), Vec::new());
    let remedy = format!(
        "References now read local.{}, which does the same.",
        variable.local_name
    );
    if merges_default {
        let entries = values::argument(
            scope.with_strings(StringMode::Literal),
            &default,
            ExpectedType::StoredMap,
        );
        let (entries, comment) = match variable.usage {
            Usage::Stack => (
                entries,
                "# A given map is merged into these defaults, as Terraform 0.11 did.",
            ),
            _ => (
                only_in_root(entries),
                "# In the root module, a given map is merged into the defaults, as Terraform 0.11 did.",
            ),
        };
        let shape = value.shape.clone();
        value = TypedExpr::call("merge", [entries, value], shape);
        comments.push(comment.to_owned());
        let message =
            format!("0.11 merged a value of {name} into its default, and 0.12 replaces it");
        scope.findings.point_at(source);
        scope
            .findings
            .report(&rules::MAP_MERGE, Resolution::Automatic, &message, &remedy);
    }
    if scope.inference.spells_booleans(variable) {
        value = convert::each_scalar(value, &digit_if_boolean);
        comments.push(format!("# {}", convert::BOOLEANS_AS_DIGITS));
        let message = format!("0.11 turned a bare true or false in {name} into \"1\" or \"0\"");
        scope.findings.point_at(source);
        scope.findings.report(
            &rules::BOOLEAN_AS_DIGIT,
            Resolution::Automatic,
            &message,
            &remedy,
        );
    }
    Some(VariableLocal {
        name: variable.local_name.clone(),
        value,
        comments,
        source,
    })
}

/// The map in a root module, and an empty one in a module that is called.
fn only_in_root(map: TypedExpr) -> TypedExpr {
    let shape = map.shape.clone();
    let is_root = TypedExpr::equals(
        TypedExpr::name("path.module", Shape::text()),
        TypedExpr::name("path.root", Shape::text()),
    );
    let each = ForExpr {
        key_name: Some("key".to_owned()),
        value_name: "value".to_owned(),
        result: TypedExpr::name("value", shape.element()),
        collection: map,
        condition: Some(is_root),
    };
    TypedExpr::new(Node::For(each), shape)
}

/// `value == true ? "1" : value == false ? "0" : value`
fn digit_if_boolean(value: TypedExpr) -> TypedExpr {
    let is = |truth| TypedExpr::equals(value.clone(), TypedExpr::bool(truth));
    let otherwise = TypedExpr::conditional(
        is(false),
        TypedExpr::string("0"),
        value.clone(),
        Shape::text(),
    );
    TypedExpr::conditional(is(true), TypedExpr::string("1"), otherwise, Shape::text())
}
