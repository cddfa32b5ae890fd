//! Walks the expressions between `${` and `}`. Other files say what each operator, reference and call becomes.

use super::arguments::Arguments;
use super::scope::Scope;
use super::signatures::{self, ParameterType};
use super::{base64, convert, functions, operators, references};
use crate::propose::translate::expr::{LineBreak, Node, TemplatePart, TypedExpr, push_part};
use crate::propose::translate::types::{Shape, ValueFacts};
use crate::propose::{Resolution, rules};
use crate::syntax::Span;
use crate::syntax::hcl1::Text;
use crate::syntax::hil::{Expr, ExprKind, Operator, Part, Template};

/// A lowered expression may have this many bytes, and `MOST_GROWTH` more for each that it had.
const ALLOWED_BYTES: usize = 4096;
const MOST_GROWTH: usize = 20;

/// Lowers `template`, which stands in the string `text`.
pub fn template(scope: Scope, text: &Text, template: &Template) -> TypedExpr {
    if let Some(expr) = template.sole() {
        scope.findings.tally(
            &rules::INTERPOLATION,
            "values that no longer need the quotes and ${} around them",
        );
        return lower(scope, text, expr).taken_for_text_if_scalar();
    }
    let scope = Scope {
        in_template: true,
        ..scope
    };
    let (mut parts, mut facts) = (Vec::new(), ValueFacts::ANY_TEXT);
    for part in &template.parts {
        match part {
            Part::Literal(literal) => {
                facts |= ValueFacts::of_text(literal) & ValueFacts::NON_ASCII;
                push_part(&mut parts, TemplatePart::Literal(literal.clone()));
            }
            Part::Interpolation(expr) => {
                let value = convert::as_text(scope, lower(scope, text, expr));
                facts |= value.facts() & ValueFacts::NON_ASCII;
                match value
                    .template_parts()
                    .filter(|_| value.explanation.is_none())
                {
                    Some(inner) => {
                        for part in inner {
                            push_part(&mut parts, part.clone());
                        }
                    }
                    None => parts.push(TemplatePart::Interpolation(value)),
                }
            }
        }
    }
    let has_number_prefix = match parts.first() {
        Some(TemplatePart::Literal(start)) => start.starts_with('0') && !start.contains('.'),
        Some(TemplatePart::Interpolation(start)) => start.facts().contains(ValueFacts::ODD_NUMBER),
        None => false,
    };
    facts.set(ValueFacts::ODD_NUMBER, has_number_prefix);
    match parts.as_slice() {
        [TemplatePart::Literal(literal)] => TypedExpr::string(literal),
        // 0.12 would hand on the value of a lone interpolation without making it text.
        [TemplatePart::Interpolation(value)] => {
            TypedExpr::call("tostring", [value.clone()], Shape::text())
        }
        _ => TypedExpr::template(parts, facts),
    }
}

fn lower(scope: Scope, text: &Text, expr: &Expr) -> TypedExpr {
    let (outer, span) = (scope.findings.position(), text.in_file(expr.span));
    scope.findings.point_at(span);
    let value = match &expr.kind {
        ExprKind::Bool(truth) => TypedExpr::bool(*truth),
        ExprKind::Int(number) => TypedExpr::int(*number),
        ExprKind::Float(number) => float_literal(*number, expr.span.of(&text.value)),
        ExprKind::Quoted(inner) => template(scope, text, inner),
        ExprKind::Name(name) => references::lower(scope, name, None),
        ExprKind::Index(name, key) => references::lower(
            scope,
            name.span.of(&text.value),
            Some(lower(scope, text, key)),
        ),
        ExprKind::Call(name, given) => call(scope, text, expr.span, name, given),
        ExprKind::Negate(inner) => negation(scope, text, inner),
        ExprKind::Not(inner) => convert::as_bool(scope, lower(scope, text, inner)).negated(),
        ExprKind::Binary(operator, left, right) => binary(scope, text, *operator, left, right),
        ExprKind::Conditional(parts) => conditional(scope, text, parts),
        ExprKind::Parenthesized(inner) => lower(scope, text, inner),
    };
    let value = within_limit(scope, value, expr.span).written_at(span);
    scope.findings.point_at(outer);
    value
}

/// An operand, with the parentheses that its author gave it.
fn operand(scope: Scope, text: &Text, expr: &Expr) -> TypedExpr {
    let value = lower(scope, text, expr);
    if matches!(expr.kind, ExprKind::Parenthesized(_)) {
        value.grouped()
    } else {
        value
    }
}

fn binary(scope: Scope, text: &Text, operator: Operator, left: &Expr, right: &Expr) -> TypedExpr {
    let (first, second) = (operand(scope, text, left), operand(scope, text, right));
    let mut value = operators::binary(scope, operator, first, second);
    if matches!(value.node(), Node::Binary(kept, ..) if *kept == operator) {
        value.line_breaks[0] = match line_break(scope, text, left, right) {
            // `terraform fmt` takes a minus at the start of a line for a sign.
            LineBreak::BeforeSign if operator == Operator::Subtract => LineBreak::AfterSign,
            other => other,
        };
    }
    value
}

/// Where the author ends a line between two operands.
fn line_break(scope: Scope, text: &Text, left: &Expr, right: &Expr) -> LineBreak {
    let between = Span::new(left.span.end, right.span.start).of(&text.value);
    match between.split_once('\n') {
        Some(_) if scope.in_template || scope.file.is_json => LineBreak::None,
        Some((before, _)) if before.trim().is_empty() => LineBreak::BeforeSign,
        Some(_) => LineBreak::AfterSign,
        None => LineBreak::None,
    }
}

fn conditional(scope: Scope, text: &Text, [condition, yes, no]: &[Expr; 3]) -> TypedExpr {
    let offsets = [text.in_file(yes.span).start, text.in_file(no.span).start];
    let mut value = operators::conditional(
        scope,
        [
            operand(scope, text, condition),
            operand(scope, text, yes),
            operand(scope, text, no),
        ],
        offsets,
    );
    value.line_breaks = [
        line_break(scope, text, condition, yes),
        line_break(scope, text, yes, no),
    ];
    value
}

fn negation(scope: Scope, text: &Text, inner: &Expr) -> TypedExpr {
    match inner.kind {
        ExprKind::Int(number) => TypedExpr::int(-number),
        ExprKind::Float(number) => float_literal(0.0 - number, ""),
        // 0.12 has a negative zero, which a subtraction never yields.
        _ => operators::binary(
            scope,
            Operator::Subtract,
            TypedExpr::int(0),
            lower(scope, text, inner),
        )
        .grouped(),
    }
}

/// Some conversions repeat an operand, so nested ones can double the size at each level.
fn within_limit(scope: Scope, value: TypedExpr, written: Span) -> TypedExpr {
    if value.size() <= ALLOWED_BYTES + MOST_GROWTH * (written.end - written.start) {
        return value;
    }
    let message = format!("this expression would grow over {MOST_GROWTH} times as long");
    scope.findings.report(
        &rules::TOO_LARGE,
        Resolution::Manual,
        &message,
        "Move its inner parts to local values.",
    );
    TypedExpr::name("null", value.shape)
}

/// A float, with the author's digits where 0.12 reads them alike.
fn float_literal(number: f64, written: &str) -> TypedExpr {
    let mut value = TypedExpr::float(number);
    if number.abs() >= 1e6 || number != 0.0 && number.abs() < 1e-4 {
        // 0.11 made text such as 1e+06 of it.
        value.constant = None;
        value.shape = value
            .shape
            .with_facts(&|facts| facts | ValueFacts::EXPONENT);
    }
    if written.starts_with(|first| first != '0') || written.starts_with("0.") {
        value = value.with_node(Node::Number(written.to_owned()));
    }
    value
}

fn call(scope: Scope, text: &Text, span: Span, name: &str, given: &[Expr]) -> TypedExpr {
    // 0.12's `file` reads only UTF-8, and normalises it.
    if let [only] = given
        && let ExprKind::Call(inner, path) = &only.kind
        && inner == "file"
        && let Some(combined) = signatures::reading_file(name)
    {
        scope
            .findings
            .changed(&rules::FILE_HASH, "0.12's file() cannot read a binary file");
        return arguments(scope, text, only.span, "file", path).into_call(combined, Shape::text());
    }
    if let [only] = given
        && let ExprKind::Call(inner, encoded) = &only.kind
        && inner == "base64decode"
    {
        let decoding = arguments(scope, text, only.span, inner, encoded);
        if let [encoded] = decoding.values.as_slice()
            && let Some(value) = base64::without_decoding(scope, name, encoded)
        {
            return value;
        }
        let decoded =
            functions::lower(scope, inner, decoding, encoded).written_at(text.in_file(only.span));
        let arguments = Arguments {
            values: vec![decoded],
            offsets: vec![text.in_file(only.span).start],
            line_breaks: vec![false; 2],
        };
        return functions::lower(scope, name, arguments, given);
    }
    if signatures::parameters(name).is_none() {
        scope
            .findings
            .unsupported(&format!("0.11 has no function {name}"), "Correct the call.");
    }
    functions::lower(
        scope,
        name,
        arguments(scope, text, span, name, given),
        given,
    )
}

/// Lowers the arguments of the call at `span`, and converts each to the type of its parameter.
fn arguments(scope: Scope, text: &Text, span: Span, name: &str, given: &[Expr]) -> Arguments {
    let parameters = signatures::parameters(name).unwrap_or(&[ParameterType::Any]);
    // A path that is only opened may be relative, unless a function takes it apart.
    let in_file_path =
        name.starts_with("file") || scope.in_file_path && matches!(name, "format" | "pathexpand");
    let scope = Scope {
        in_file_path,
        ..scope
    };
    let has_break =
        |start, end| !scope.in_template && Span::new(start, end).of(&text.value).contains('\n');
    let (mut arguments, mut end) = (Arguments::default(), span.start);
    for (position, argument) in given.iter().enumerate() {
        let parameter = parameters[position.min(parameters.len() - 1)];
        arguments.values.push(functions::as_parameter(
            scope,
            lower(scope, text, argument),
            parameter,
        ));
        arguments.offsets.push(text.in_file(argument.span).start);
        arguments
            .line_breaks
            .push(has_break(end, argument.span.start));
        end = argument.span.end;
    }
    arguments.line_breaks.push(has_break(end, span.end));
    arguments
}
