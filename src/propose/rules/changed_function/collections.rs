//! The types of collections, which comparisons, defaults and conversions depend on.

use super::difference::{Difference, Remedy, Scope};
use super::today::{Reach, release};
use crate::propose::values::{Definitions, Place};
use crate::syntax::Edit;
use crate::syntax::hcl2::Kind;
use crate::version::Release;

/// How many merges inside each other are followed.
const MAX_DEPTH: usize = 8;

pub fn differences<'a>(scope: Scope<'a>, place: Place<'a>) -> Vec<Difference> {
    let mut found = Vec::new();
    match (place.function().or(place.operator()), &place.children()[..]) {
        (Some("==" | "!="), &[left, right]) => {
            found.extend(compared_merge(scope, left, right));
            found.extend(compared_merge(scope, right, left));
        }
        (Some("lookup"), &[map, _, default]) => found.extend(lookup_in_merge(scope, map, default)),
        (Some("merge"), &[maps]) if place.expands() => {
            found.extend(merge_of_nothing(scope, place, maps))
        }
        (Some("coalesce"), choices) => found.extend(mixed_choices(scope, place, choices)),
        (None, [_, choices @ ..]) if matches!(place.expr.kind, Kind::Conditional(_)) => {
            found.extend(mixed_choices(scope, place, choices));
        }
        _ => {}
    }
    found
}

fn is_object(place: Place) -> bool {
    matches!(place.expr.kind, Kind::Object(_) | Kind::For(_))
}

/// 0.12's `merge` always gives an object. Later ones give a map if all arguments are maps, and no map equals an object.
fn compared_merge<'a>(
    scope: Scope<'a>,
    operand: Place<'a>,
    other: Place<'a>,
) -> Option<Difference> {
    if matches!(other.inner().expr.kind, Kind::Scalar(_) | Kind::Text(_)) {
        return None;
    }
    let reach = scope.crosses(Release::V0_13)?;
    let definitions = scope.definitions;
    let may_be_map = |argument: &Place<'a>| !definitions.fixed(*argument).is_some_and(is_object);
    let is_merge = |origin: &Place| origin.function() == Some("merge");
    let origins = definitions.origins(operand);
    let mut merges = origins.places.iter().copied().filter(is_merge);
    if origins.is_converted || !merges.any(|merge| merge.children().iter().all(may_be_map)) {
        return None;
    }
    let message =
        "from 0.13 on, merge makes a map of maps, and a map never equals an object such as {}";
    if origins.is_open
        || !origins
            .places
            .iter()
            .all(|origin| is_merge(origin) || is_object(*origin))
    {
        let remedy = Remedy::ByHand("Compare the length, or the keys and values.".into());
        return Some(Difference::new(operand.location(), reach, message, remedy).shown_if(false));
    }
    Some(as_object(operand, reach, message))
}

/// In a map, `lookup` converts the default to the elements' type, or fails.
fn lookup_in_merge<'a>(scope: Scope<'a>, map: Place<'a>, default: Place<'a>) -> Option<Difference> {
    let reach = scope.crosses(Release::V0_13)?;
    let definitions = scope.definitions;
    let merge = definitions
        .fixed(map)
        .filter(|map| map.function() == Some("merge"))?;
    let declared = merged_type(definitions, merge, 0)?;
    let is_converted = |value: &Place| match (&value.expr.kind, declared) {
        (Kind::Scalar(scalar), "map(number)") => scalar.is_boolean(),
        (Kind::Scalar(scalar), "map(bool)") => scalar.is_number(),
        (Kind::Scalar(scalar), _) => !scalar.is_null(),
        (Kind::Text(_), _) => !matches!(declared, "map(string)" | "map(any)" | "map"),
        (Kind::List(_) | Kind::Object(_), _) => !declared.ends_with("))"),
        _ => false,
    };
    if !definitions.origins(default).places.iter().any(is_converted) {
        return None;
    }
    let message = "from 0.13 on, merge makes a map of maps, and lookup converts its default to the type of a map's elements";
    Some(as_object(map, reach, message))
}

/// The type of all the variables that a value is merged from, if they are maps of one type.
fn merged_type<'a>(
    definitions: &'a Definitions<'a>,
    place: Place<'a>,
    depth: usize,
) -> Option<&'a str> {
    if let Some(declared) = definitions.declared_type(place) {
        return declared.starts_with("map").then_some(declared);
    }
    let merge = definitions
        .fixed(place)
        .filter(|merge| merge.function() == Some("merge") && depth < MAX_DEPTH)?;
    let mut types = merge
        .children()
        .into_iter()
        .map(|map| merged_type(definitions, map, depth + 1));
    let first = types.next()??;
    types.all(|other| other == Some(first)).then_some(first)
}

fn as_object(map: Place, reach: Reach, message: &str) -> Difference {
    let edits = map.wrapped("{ for key, value in ", " : key => value }");
    let fix = map.explained(
        edits,
        "The for expression makes an object, as merge did in Terraform 0.12.",
    );
    let remedy = Remedy::Edit(fix.into(), "Made an object of it with a for expression.");
    Difference::new(map.location(), reach, message, remedy).shown_if(false)
}

/// `merge(maps...)` of an empty list.
fn merge_of_nothing(scope: Scope, call: Place, maps: Place) -> Option<Difference> {
    let reach = scope.crosses(Release::V0_13)?;
    if scope.context.inputs.target >= release(0, 15) {
        return None;
    }
    let edit = Edit::insert(maps.expr.span.start, "{}, ");
    let fix = call.explained(
        vec![edit],
        "Without the {}, an empty list gives null in Terraform 0.13 and 0.14.",
    );
    let remedy = Remedy::Edit(fix.into(), "Added an empty object as its first argument.");
    let message = "in 0.13 and 0.14, merge of no maps is null";
    Some(Difference::new(call.location(), reach, message, remedy).shown_if(false))
}

/// A choice between a collection of numbers or booleans and a literal one that holds text.
fn mixed_choices<'a>(
    scope: Scope<'a>,
    place: Place<'a>,
    choices: &[Place<'a>],
) -> Option<Difference> {
    let reach = scope.crosses(release(0, 15))?;
    let holds_text = |choice: &Place| match &choice.inner().expr.kind {
        Kind::List(elements) => elements.iter().any(|element| element.as_text().is_some()),
        Kind::Object(entries) => entries.iter().any(|(_, value)| value.as_text().is_some()),
        _ => false,
    };
    let holds_no_text = |choice: &Place<'a>| {
        let declared = scope.definitions.declared_type(*choice);
        matches!(
            declared,
            Some("list(number)" | "list(bool)" | "map(number)" | "map(bool)")
        )
    };
    if !choices.iter().any(holds_text) || !choices.iter().any(holds_no_text) {
        return None;
    }
    let chooser = place.function().unwrap_or("a conditional");
    let message =
        format!("from 0.15 on, {chooser} converts the elements of both collections to text");
    let remedy = Remedy::ByHand("Give the elements of both the same type.".into());
    Some(Difference::new(place.location(), reach, message, remedy))
}
