//! Arguments that no provider has. 0.11 checked only the instances of a resource, so with a `count` such an argument
//! served as an assertion, and its name as the message.

use super::scope::Scope;
use crate::config::reference::Symbol;
use crate::propose::translate::expr::{ObjectEntry, ObjectKey, TemplatePart, TypedExpr};
use crate::propose::translate::types::{Shape, ValueFacts};
use crate::propose::{Resolution, rules};
use crate::syntax::hcl1::Item;
use crate::syntax::is_identifier;

const META_ARGUMENTS: [&str; 6] = [
    "connection",
    "count",
    "depends_on",
    "lifecycle",
    "provider",
    "provisioner",
];

/// The types that do nothing, each with the map that takes any text, and with all its other arguments.
const INERT_TYPES: [(&str, &str, &[&str]); 2] = [
    ("null_resource", "triggers", &[]),
    ("null_data_source", "inputs", &["has_computed_default"]),
];

pub enum Assertion {
    /// The resource never has an instance.
    Unused,
    /// It becomes this argument.
    MovedTo(&'static str),
    /// Another one of the resource fails in its place.
    Further,
    /// The map whose place the assertion takes. No instance ever had its value.
    Displaced,
    Unmovable,
}

/// `None` for an ordinary argument of the present resource.
pub fn of(scope: Scope, item: &Item) -> Option<Assertion> {
    let resource @ Symbol::Resource { type_name, .. } = scope.resource()? else {
        return None;
    };
    let inert = INERT_TYPES.iter().find(|(name, ..)| *name == type_name);
    let is_unknown = |item: &Item| {
        let name = item.key.name.as_str();
        match inert {
            Some((_, map, others)) => {
                name != *map && !others.contains(&name) && !META_ARGUMENTS.contains(&name)
            }
            None => !is_identifier(name),
        }
    };
    let is_map = inert.is_some_and(|(_, map, _)| item.key.name == *map);
    if !is_unknown(item) && !is_map || !scope.declarations().is_counted(scope.module(), resource) {
        return None;
    }
    let body = scope.top_block?.block.body;
    let count = body
        .get("count")
        .map(|count| scope.written(count.span).trim_matches('"'));
    let first = body.items.iter().find(|other| is_unknown(other))?;
    Some(match inert {
        _ if count == Some("0") && is_map => return None,
        _ if count == Some("0") => Assertion::Unused,
        _ if is_map => Assertion::Displaced,
        Some((_, map, _)) if first.key.name == item.key.name => Assertion::MovedTo(map),
        Some(_) => Assertion::Further,
        None => Assertion::Unmovable,
    })
}

impl Assertion {
    pub fn report(&self, scope: Scope) {
        let (resolution, remedy) = match self {
            Self::Displaced => return,
            Self::Unused | Self::Further => (
                Resolution::Automatic,
                "Turned into a comment, since it had no effect.",
            ),
            Self::MovedTo(_) => (
                Resolution::Automatic,
                "Its name is now the message of a value that fails only for an instance.",
            ),
            Self::Unmovable => (
                Resolution::Manual,
                "If it is an assertion, give it a null_resource of its own. Otherwise it becomes a comment and checks nothing.",
            ),
        };
        let message = "0.11 did not check this argument while the count was 0, and 0.12 rejects it";
        scope
            .findings
            .report(&rules::ASSERTION, resolution, message, remedy);
    }
}

/// A map that Terraform can validate, but not evaluate for an instance. Its error shows the message.
pub fn failing_map(message: &str) -> TypedExpr {
    let parts = vec![
        TemplatePart::Literal(format!("{message} (")),
        TemplatePart::Interpolation(TypedExpr::word("count.index")),
        TemplatePart::Literal(")".to_owned()),
    ];
    let entry = ObjectEntry {
        key: ObjectKey::of(TypedExpr::string("assertion"), false),
        value: TypedExpr::call(
            "tobool",
            [TypedExpr::template(parts, ValueFacts::ANY_TEXT)],
            Shape::bool(),
        ),
        source: None,
    };
    TypedExpr::object([entry].into_iter().collect())
        .explained("This fails with its message unless the count is 0.")
}
