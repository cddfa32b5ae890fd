//! The values of arguments: literals, lists and objects.

use std::borrow::Cow;
use std::collections::HashMap;

use super::scope::Scope;
use super::{convert, operators, outputs, strings};
use crate::propose::rules;
use crate::propose::translate::expr::{Node, ObjectEntry, ObjectKey, TypedExpr};
use crate::propose::translate::sequence::{Gap, Sequence};
use crate::propose::translate::types::{
    ExpectedType, LegacyType, Shape, UseRequirement, ValueFacts,
};
use crate::syntax::Span;
use crate::syntax::hcl1::{Body, Item, Key, Kind, Text, Value};

/// Lowers the items of `bodies` as one sequence, with every comment among them.
/// `lower` gets each item with all the items of its name, and may leave it out.
pub fn items<'i, T>(
    scope: Scope,
    bodies: &[&'i Body],
    mut lower: impl FnMut(&'i Item, &[&'i Item]) -> Option<T>,
) -> Sequence<T> {
    let mut groups: HashMap<&str, Vec<&Item>> = HashMap::new();
    for item in bodies.iter().flat_map(|body| &body.items) {
        groups.entry(&item.key.name).or_default().push(item);
    }
    let mut sequence = Sequence::default();
    for body in bodies {
        let mut end = body.span.start;
        for item in &body.items {
            sequence.push_gap(scope.comments.gap(end, item.key.span.start));
            end = item.value.span.end;
            scope.findings.point_at(item.key.span);
            let node = lower(item, &groups[item.key.name.as_str()]);
            let comments = scope.comments.remaining(item.span());
            if node.is_some() || !comments.is_empty() {
                sequence.push_commented(comments, node);
            }
        }
        sequence.close(scope.comments.gap(end, body.span.end));
    }
    sequence
}

/// The items of one name become one, in the place of the first.
pub fn is_first(item: &Item, group: &[&Item]) -> bool {
    std::ptr::eq(item, group[0])
}

/// The value of the items that share a name.
pub fn argument(scope: Scope, items: &[&Item], expected: ExpectedType) -> TypedExpr {
    let values: Vec<Cow<Value>> = items.iter().map(|item| item.unlabelled()).collect();
    if items.len() > 1 {
        scope.findings.changed(
            &rules::REPEATED_KEY,
            "0.11 merged what is set twice, and 0.12 rejects it",
        );
    }
    let value = lower(
        scope,
        &values.iter().map(Cow::as_ref).collect::<Vec<_>>(),
        expected,
    );
    if items.iter().any(|item| !item.assigned) {
        scope.findings.tally(
            &rules::BLOCK_OR_ARGUMENT,
            "places that gain or lose the = before a {",
        );
    }
    value
}

/// The value that `values`, given in turn to one name, add up to. Collections merge; a scalar replaces.
pub fn lower(scope: Scope, values: &[&Value], expected: ExpectedType) -> TypedExpr {
    let is_collection = |value: &Value| matches!(value.kind, Kind::List(_) | Kind::Object(_));
    let merged = values
        .iter()
        .rev()
        .take_while(|value| is_collection(value))
        .count();
    let values = &values[values.len() - merged.max(1)..];
    let are_objects = values.iter().all(|value| value.as_object().is_some());
    if are_objects
        && matches!(expected, ExpectedType::PublishedEntry)
        && scope.declarations().has_state(scope.file.module)
    {
        scope.findings.changed(
            &rules::NESTED_LIST,
            "0.11 wrote a map inside this output as a list of one map",
        );
        return plain_list(scope, values, expected);
    }
    let is_repeated_block =
        matches!(expected, ExpectedType::Unchecked | ExpectedType::Untyped) && values.len() > 1;
    let bodies: Option<Vec<&Body>> = values
        .iter()
        .flat_map(|value| value.elements())
        .map(Value::as_object)
        .collect();
    if let Some(bodies) = bodies
        && (expected.is_map() || are_objects && !expected.is_list() && !is_repeated_block)
    {
        return TypedExpr::object(object_entries(scope, &bodies, expected));
    }
    match values {
        [value] if !is_collection(value) => {
            let lowered = unconverted(scope, value);
            if lowered.shape.is_scalar() && expected.is_list() {
                plain_list(scope, values, expected)
            } else {
                converted(scope, lowered, value, expected)
            }
        }
        [list]
            if expected.is_map()
                && let Kind::List(elements) = &list.kind
                && let [only] = elements.as_slice() =>
        {
            lower(scope, &[only], expected)
        }
        _ if scope.strings.interpolates() => splicing_list(scope, values, expected),
        _ => plain_list(scope, values, expected),
    }
}

/// A value before it is converted for where it goes.
pub fn unconverted(scope: Scope, value: &Value) -> TypedExpr {
    scope.findings.point_at(value.span);
    let written = scope.written(value.span);
    let lowered = match &value.kind {
        Kind::Text(text) => strings::lower(scope, text, written),
        Kind::Bool(truth) => TypedExpr::bare_bool(*truth),
        Kind::Int(whole) => number(scope, TypedExpr::int(*whole), written),
        Kind::Float(float) => number(scope, TypedExpr::float(*float), written),
        Kind::List(_) | Kind::Object(_) => return lower(scope, &[value], ExpectedType::Stored),
    };
    // The expression of a string that is one interpolation keeps its own span.
    if lowered.source.is_some() {
        lowered
    } else {
        lowered.written_at(value.span)
    }
}

/// A number, with the author's digits where 0.12 reads them alike.
fn number(scope: Scope, value: TypedExpr, written: &str) -> TypedExpr {
    let value = value.taken_for(LegacyType::Text);
    let digits = written.trim_start_matches('-');
    let is_decimal =
        digits.starts_with(|first| matches!(first, '1'..='9')) || digits.starts_with("0.");
    if is_decimal && written.len() < 16 && !written.contains(['e', 'E']) && !written.ends_with('.')
    {
        return value.with_node(Node::Number(written.to_owned()));
    }
    if value.constant.as_deref() != Some(written) {
        scope.findings.changed(
            &rules::NUMBER_FORM,
            "0.12 reads numbers only in plain decimal",
        );
    }
    value
}

/// Converts `value`, which was lowered from `written`, for where it goes.
fn converted(scope: Scope, value: TypedExpr, written: &Value, expected: ExpectedType) -> TypedExpr {
    scope.findings.point_at(written.span);
    match expected {
        ExpectedType::Stored | ExpectedType::StoredList | ExpectedType::StoredMap => {
            convert::stored(scope, value, written.span.start)
        }
        // Bare booleans and numbers inside an output stayed what they are.
        ExpectedType::Published | ExpectedType::PublishedEntry if written.as_text().is_none() => {
            value
        }
        ExpectedType::Published | ExpectedType::PublishedEntry => {
            outputs::published(scope, value, expected)
        }
        ExpectedType::UntypedBoolean if value.facts().types() == ValueFacts::BARE_BOOL => value,
        ExpectedType::Untyped | ExpectedType::UntypedBoolean
            if value
                .facts()
                .intersects(ValueFacts::BARE_BOOL | ValueFacts::BOOL) =>
        {
            convert::as_string(scope, value)
        }
        ExpectedType::Untyped | ExpectedType::UntypedBoolean => {
            scope
                .requirements
                .require_all(&value.shape, UseRequirement::Text);
            value
        }
        ExpectedType::Count => {
            convert::as_number(scope, operators::as_computed(value), LegacyType::Int)
        }
        ExpectedType::Typed(ty) => convert::as_type(scope, value, ty),
        ExpectedType::Unchecked => value,
    }
}

/// The elements of `values` as one sequence. Those of several values get a line each.
fn elements(
    scope: Scope,
    values: &[&Value],
    lower: impl Fn(&Value) -> TypedExpr,
) -> Sequence<TypedExpr> {
    let separator = || Gap::lines(usize::from(values.len() > 1));
    let mut sequence = Sequence::default();
    for value in values {
        let inside = match value.kind {
            Kind::List(_) => Span::new(value.span.start + 1, value.span.end - 1),
            _ => value.span,
        };
        let mut end = inside.start;
        for element in value.elements() {
            sequence.push_gap(scope.comments.gap(end, element.span.start));
            sequence.push_gap(separator());
            sequence.push(lower(element));
            end = element.span.end;
        }
        sequence.push_gap(scope.comments.gap(end, inside.end));
    }
    sequence.push_gap(separator());
    sequence
}

fn plain_list(scope: Scope, values: &[&Value], expected: ExpectedType) -> TypedExpr {
    let inner = expected.inner("");
    let elements = elements(scope, values, |element| match &element.kind {
        Kind::List(_) => plain_list(scope, &[element], inner),
        Kind::Object(body) => TypedExpr::object(object_entries(scope, &[body], inner)),
        _ => converted(scope, unconverted(scope, element), element, inner),
    });
    let shape =
        Shape::list(Shape::join(elements.nodes().map(|element| element.shape.clone())).unifiable());
    TypedExpr::new(Node::List(elements), shape)
}

/// A list in which 0.11 replaced each list by its elements.
fn splicing_list(scope: Scope, values: &[&Value], expected: ExpectedType) -> TypedExpr {
    let inner = expected.inner("");
    let mut elements = elements(scope, values, |element| match &element.kind {
        Kind::List(_) => plain_list(scope, &[element], expected),
        Kind::Object(body) => TypedExpr::object(object_entries(scope, &[body], inner)),
        _ => {
            let value = unconverted(scope, element);
            match value.shape {
                Shape::Unknown(_) => value,
                _ if value.shape.may_be_list() => converted(scope, value, element, expected),
                _ => converted(scope, value, element, inner),
            }
        }
    });
    let spliced_shape = |element: &TypedExpr| {
        if element.shape.is_list() {
            element.shape.element()
        } else {
            element.shape.clone()
        }
    };
    let mut shape = Shape::list(Shape::join(elements.nodes().map(spliced_shape)).unifiable());
    if !elements.nodes().any(|element| element.shape.may_be_list()) {
        return TypedExpr::new(Node::List(elements), shape);
    }
    scope.findings.tally(
        &rules::NESTED_LIST,
        "lists that lose the extra brackets around them",
    );
    // `flatten` splices at every depth, and 0.11 did so only at the first.
    let has_list_of_lists = elements
        .nodes()
        .any(|element| element.shape.is_list() && element.shape.element().is_list());
    if let Some(only) = elements.sole()
        && only.shape.is_list()
    {
        if has_list_of_lists {
            return only.clone();
        }
        shape = only.shape.clone();
    }
    if !has_list_of_lists {
        return TypedExpr::call(
            "flatten",
            [TypedExpr::new(
                Node::List(elements),
                Shape::list(Shape::unknown()),
            )],
            shape,
        );
    }
    for element in elements.nodes_mut() {
        match element.shape.clone() {
            Shape::Set(inner) => {
                *element = TypedExpr::call("tolist", [element.clone()], Shape::List(inner))
            }
            other if other.may_be_list() => {}
            other => *element = TypedExpr::list([element.clone()], Shape::list(other)),
        }
    }
    TypedExpr::new(Node::Call("concat".to_owned(), elements), shape)
}

/// The entries of `bodies` as those of one object.
pub fn object_entries(
    scope: Scope,
    bodies: &[&Body],
    expected: ExpectedType,
) -> Sequence<ObjectEntry> {
    items(scope, bodies, |item, group| {
        if !is_first(item, group) {
            return None;
        }
        let key = ObjectKey::of(key(scope, &item.key), item.key.quoted);
        let value = argument(scope, group, expected.inner(&item.key.name));
        if !item.key.quoted && !ObjectKey::may_be_bare(&item.key.name) {
            scope.findings.point_at(item.key.span);
            scope.findings.changed(
                &rules::KEY_FORM,
                "0.12 reads this key as an expression unless it is quoted",
            );
        }
        Some(ObjectEntry {
            key,
            value,
            source: Some(item.span()),
        })
    })
}

/// A key, which 0.11 interpolates like any string.
pub fn key(scope: Scope, key: &Key) -> TypedExpr {
    if !scope.strings.interpolates() || !key.name.contains('$') {
        return TypedExpr::string(&key.name);
    }
    convert::as_text(
        scope,
        strings::lower(scope, &Text::at(key.span.start + 1, &key.name), ""),
    )
}
