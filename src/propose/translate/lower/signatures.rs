//! The parameters and the result of every function of 0.11.

use std::collections::BTreeMap;

use super::arguments::Arguments;
use crate::propose::translate::types::{LegacyType, Shape, ValueFacts};

/// What 0.11 converts an argument to.
#[derive(Clone, Copy)]
pub enum ParameterType {
    Text,
    Int,
    Float,
    /// Text that 0.12 compares without converting it.
    String,
    /// A list in which order matters.
    List,
    /// A list of scalars, in order.
    Flat,
    /// A list whose scalars become text, in order.
    Texts,
    /// Lists whose scalars become text, in any order.
    TextLists,
    /// A list whose scalars 0.12 compares without converting them.
    Haystack,
    /// A value whose scalars 0.12 prints with their types.
    Strings,
    Any,
}

/// The parameters of a function; the last stands for all that follow.
pub fn parameters(name: &str) -> Option<&'static [ParameterType]> {
    use ParameterType::*;
    Some(match name {
        "base64decode" | "base64encode" | "base64gzip" | "base64sha256" | "base64sha512"
        | "basename" | "bcrypt" | "chomp" | "cidrnetmask" | "coalesce" | "dirname" | "file"
        | "filebase64sha256" | "filebase64sha512" | "filemd5" | "filesha1" | "filesha256"
        | "filesha512" | "lower" | "md5" | "pathexpand" | "replace" | "rsadecrypt" | "sha1"
        | "sha256" | "sha512" | "split" | "timeadd" | "timestamp" | "title" | "trimspace"
        | "upper" | "urlencode" | "uuid" => &[Text],
        "abs" | "ceil" | "floor" | "log" | "max" | "min" | "pow" => &[Float],
        "cidrhost" | "cidrsubnet" | "substr" => &[Text, Int],
        "signum" => &[Int],
        "indent" => &[Int, Text],
        "chunklist" | "slice" => &[List, Int],
        "coalescelist" | "concat" => &[List],
        "compact" | "distinct" => &[Texts],
        "sort" => &[TextLists],
        "transpose" => &[TextLists],
        "contains" | "index" => &[Haystack, String],
        "element" => &[Flat, Text],
        "join" => &[Text, Texts],
        "jsonencode" => &[Strings],
        "lookup" => &[Any, Text, Any],
        "matchkeys" => &[List, Texts],
        "zipmap" => &[Texts, List],
        "flatten" | "format" | "formatlist" | "keys" | "length" | "list" | "map" | "merge"
        | "values" => &[Any],
        _ => return None,
    })
}

/// The function of 0.12 that does what `name(file(…))` did.
pub fn reading_file(name: &str) -> Option<&'static str> {
    Some(match name {
        "base64encode" => "filebase64",
        "base64sha256" => "filebase64sha256",
        "base64sha512" => "filebase64sha512",
        "md5" => "filemd5",
        "sha1" => "filesha1",
        "sha256" => "filesha256",
        "sha512" => "filesha512",
        _ => return None,
    })
}

pub fn result(name: &str, arguments: &Arguments) -> Shape {
    let (first, facts) = (arguments.shape(0), arguments.facts());
    // Text made from other text may have its oddities.
    let odd = ValueFacts::NON_ASCII | ValueFacts::ODD_NUMBER | ValueFacts::ODD_BOOL;
    let text = Shape::scalar(LegacyType::Text, ValueFacts::ANY_TEXT | (facts & odd));
    let number = ValueFacts::NUMBER | (facts & (ValueFacts::UNBOUNDED | ValueFacts::NEGATIVE));
    let float = |facts: ValueFacts| {
        Shape::scalar(
            LegacyType::Float,
            if facts.contains(ValueFacts::ANY_SIZE) {
                facts | ValueFacts::EXPONENT
            } else {
                facts
            },
        )
    };
    match name {
        "abs" | "max"
            if name == "abs"
                || arguments
                    .values
                    .iter()
                    .any(|value| !value.facts().contains(ValueFacts::ANY_SIGN)) =>
        {
            float(
                (number - ValueFacts::ANY_SIGN - ValueFacts::NEGATIVE)
                    | (facts & ValueFacts::INEXACT),
            )
        }
        "max" | "min" => float(number | (facts & ValueFacts::INEXACT)),
        "log" | "pow" => float(number | ValueFacts::UNBOUNDED | ValueFacts::INEXACT),
        "ceil" | "floor" | "signum" => Shape::scalar(LegacyType::Int, number),
        "index" => Shape::scalar(LegacyType::Int, ValueFacts::NUMBER),
        "contains" => Shape::bool(),
        "element" => Shape::Scalar(first.element().to_scalar()),
        "compact" | "sort" | "split" | "keys" => Shape::list(text),
        "distinct" => Shape::list(Shape::Scalar(first.element().to_scalar()).unifiable()),
        "values" | "slice" | "matchkeys" => Shape::list(first.element().unifiable()),
        "chunklist" => Shape::list(Shape::list(first.element().unifiable())),
        "concat" => {
            Shape::list(Shape::join(arguments.shapes().map(|list| list.element())).unifiable())
        }
        "flatten" => Shape::list(first.flattened()),
        "merge" => Shape::join(
            arguments
                .shapes()
                .chain([Shape::map(BTreeMap::new(), Shape::Nothing)]),
        ),
        "zipmap" => Shape::map(BTreeMap::new(), arguments.shape(1).element()),
        "transpose" => Shape::map(BTreeMap::new(), Shape::list(text)),
        _ if parameters(name).is_none() => Shape::unknown(),
        _ => text,
    }
}
