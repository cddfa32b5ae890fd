//! Nested blocks that 0.11 took from a list of maps, and 0.12 takes from a `dynamic` block.

use super::roles::BlockKind;
use super::scope::Scope;
use super::values;
use crate::propose::rules;
use crate::propose::translate::document::{Json, Label, Statement};
use crate::propose::translate::expr::TypedExpr;
use crate::propose::translate::sequence::Sequence;
use crate::propose::translate::types::{Member, Schema, Shape};
use crate::syntax::Span;
use crate::syntax::hcl1::{Item, Value};

pub struct DynamicBlock {
    name: String,
    for_each: TypedExpr,
    arguments: Vec<(String, TypedExpr)>,
    nested: Vec<DynamicBlock>,
}

/// The blocks called `name` that the string `written` stands for.
pub fn lower(scope: Scope, name: &str, written: &Value, schema: Schema) -> DynamicBlock {
    let value = values::unconverted(scope, written);
    scope.findings.point_at(written.span);
    scope.findings.changed(
        &rules::DYNAMIC_BLOCK,
        "0.12 does not take blocks from a list",
    );
    if matches!(schema, Schema::Observed(_)) {
        scope.findings.doubt(
            &rules::NO_SCHEMA,
            "only the arguments that the state shows are passed on",
        );
    }
    let element = value.shape.flattened();
    let for_each = match value.shape {
        Shape::List(_) | Shape::Set(_) => value,
        Shape::Map(_) => TypedExpr::list([value], Shape::list(element.clone())),
        _ => flattened(value, &element),
    };
    blocks_from(scope, name, for_each, &element, schema)
}

/// What stands under the key `dynamic` in place of a JSON item of blocks, if a string stands for some of them.
pub fn lower_json(scope: Scope, kind: BlockKind, item: &Item) -> Option<Json> {
    let BlockKind::Nested(Some(schema)) = kind else {
        return None;
    };
    let elements = item.value.elements();
    if elements.iter().all(|element| element.as_text().is_none()) {
        return None;
    }
    Some(Json::Array(
        elements
            .iter()
            .map(|element| lower(scope, &item.key.name, element, schema).into_json())
            .collect(),
    ))
}

/// A list of the maps in `value`, whether that is one map or a list.
fn flattened(value: TypedExpr, element: &Shape) -> TypedExpr {
    TypedExpr::call(
        "flatten",
        [TypedExpr::list([value], Shape::list(Shape::unknown()))],
        Shape::list(element.clone()),
    )
}

fn blocks_from(
    scope: Scope,
    name: &str,
    for_each: TypedExpr,
    element: &Shape,
    schema: Schema,
) -> DynamicBlock {
    let each = TypedExpr::word(name).attribute("value", element.clone());
    let (mut arguments, mut nested) = (Vec::new(), Vec::new());
    for member in schema.settable() {
        let field = element.field(Some(member));
        match schema.member(member) {
            Some(Member::Argument(ty)) => {
                scope.requirements.require_type(&field, ty);
                let lookup = TypedExpr::call(
                    "lookup",
                    [
                        each.clone(),
                        TypedExpr::string(member),
                        TypedExpr::word("null"),
                    ],
                    field,
                );
                arguments.push((member.to_owned(), lookup));
            }
            // A map of strings holds no blocks.
            Some(Member::Blocks { schema, .. }) if !element.element().is_scalar() => {
                let inner = field.flattened();
                let or_none = [
                    each.clone().attribute(member, field),
                    TypedExpr::list([], Shape::Nothing),
                ];
                let for_each = flattened(TypedExpr::call("try", or_none, Shape::unknown()), &inner);
                nested.push(blocks_from(scope, member, for_each, &inner, schema));
            }
            _ => {}
        }
    }
    DynamicBlock {
        name: name.to_owned(),
        for_each,
        arguments,
        nested,
    }
}

impl DynamicBlock {
    /// `source` is the item that it replaces.
    pub fn into_statement(self, source: Option<Span>) -> Statement {
        let mut content = Sequence::one_per_line(
            self.arguments
                .into_iter()
                .map(|(name, value)| Statement::argument(name, value)),
        );
        for nested in self.nested {
            content.push_last(nested.into_statement(None).set_apart());
        }
        let body = Sequence::one_per_line([
            Statement::argument("for_each", self.for_each),
            Statement::block("content", content).set_apart(),
        ]);
        Statement::Block {
            kind: "dynamic".to_owned(),
            labels: vec![Label {
                name: self.name,
                source: None,
            }],
            body,
            source,
        }
    }

    fn into_json(self) -> Json {
        let mut content: Vec<(String, Json)> = self
            .arguments
            .into_iter()
            .map(|(name, value)| (name, Json::Interpolation(value)))
            .collect();
        if !self.nested.is_empty() {
            content.push((
                "dynamic".to_owned(),
                Json::Array(self.nested.into_iter().map(Self::into_json).collect()),
            ));
        }
        let members = vec![
            ("for_each".to_owned(), Json::Interpolation(self.for_each)),
            ("content".to_owned(), Json::Object(content)),
        ];
        Json::Object(vec![(self.name, Json::Object(members))])
    }
}
