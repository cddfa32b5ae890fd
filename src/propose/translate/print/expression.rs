//! Expressions, with the parentheses that precedence needs.

use super::printer::Printer;
use super::sequences;
use super::strings::{self, Escapes};
use crate::propose::translate::expr::{
    ForExpr, Heredoc, LineBreak, Node, ObjectEntry, ObjectKey, Step, TemplatePart, TypedExpr,
};
use crate::propose::translate::sequence::Sequence;
use crate::syntax::is_identifier;
use crate::version::Release;

/// How tightly an expression holds together. The binary operators lie between the first two.
const CONDITIONAL: u8 = 0;
const UNARY: u8 = 7;
const TERM: u8 = 8;

pub fn text(expr: &TypedExpr, target: Release) -> String {
    let mut out = Printer::new(target);
    expression(&mut out, expr);
    out.into_text()
}

/// How many bytes `expr` takes.
pub fn width(expr: &TypedExpr, target: Release) -> usize {
    text(expr, target).len()
}

/// The template that yields `expr`, as a JSON string or a template file holds it.
pub fn template_body(expr: &TypedExpr, target: Release) -> String {
    let mut out = Printer::new(target);
    unquoted(&mut out, expr);
    out.into_text()
}

pub fn unquoted(out: &mut Printer, expr: &TypedExpr) {
    match expr.template_parts() {
        Some(parts) => template(out, parts, Escapes::TemplateOnly),
        None => interpolation(out, expr),
    }
}

/// A template that is one interpolation.
pub fn interpolation(out: &mut Printer, expr: &TypedExpr) {
    out.push("${");
    expression(out, expr);
    out.push("}");
}

pub fn expression(out: &mut Printer, expr: &TypedExpr) {
    out.mapped(expr.source, |out| node(out, expr));
}

/// The value of an argument or of an object's entry. A line end closes those, unless it stands in brackets.
pub fn value(out: &mut Printer, expr: &TypedExpr) {
    if breaks_at_sign(expr) {
        out.push("(\n");
        expression(out, expr);
        out.push("\n)");
    } else {
        expression(out, expr);
    }
}

fn breaks_at_sign(expr: &TypedExpr) -> bool {
    expr.line_breaks != [LineBreak::None; 2]
        || expr.is_operation() && expr.node().children().into_iter().any(breaks_at_sign)
}

fn sign(out: &mut Printer, sign: &str, line_break: LineBreak) {
    out.push(if line_break == LineBreak::BeforeSign {
        "\n"
    } else {
        " "
    });
    out.push(sign);
    out.push(if line_break == LineBreak::AfterSign {
        "\n"
    } else {
        " "
    });
}

fn node(out: &mut Printer, expr: &TypedExpr) {
    match expr.node() {
        Node::Bool(truth) => out.push(if *truth { "true" } else { "false" }),
        Node::Number(digits) => number(out, digits),
        Node::Name(text) | Node::Verbatim(text) => out.push(text),
        Node::Template(parts) => {
            out.push("\"");
            template(out, parts, Escapes::Backslash);
            out.push("\"");
        }
        Node::Heredoc(inner) => heredoc(out, inner),
        Node::List(elements) => {
            out.push("[");
            sequences::with_commas(out, elements, expression);
            out.push("]");
        }
        Node::Object(entries) => object(out, entries),
        Node::Call(name, arguments) => {
            out.push(name);
            out.push("(");
            sequences::with_commas(out, arguments, expression);
            out.push(")");
        }
        Node::Traversal(base, steps) => traversal(out, base, steps),
        Node::Not(inner) => {
            // `terraform fmt` wants a blank here before 0.14.
            out.push(if out.target <= Release::V0_13 {
                "! "
            } else {
                "!"
            });
            operand(out, inner, TERM);
        }
        Node::Binary(operator, left, right) => {
            operand(out, left, operator.precedence());
            sign(out, operator.sign(), expr.line_breaks[0]);
            operand(out, right, operator.precedence() + 1);
        }
        Node::Conditional(condition, yes, no) => {
            operand(out, condition, CONDITIONAL + 1);
            sign(out, "?", expr.line_breaks[0]);
            operand(out, yes, CONDITIONAL + 1);
            sign(out, ":", expr.line_breaks[1]);
            expression(out, no);
        }
        Node::For(each) => for_expression(out, each),
        Node::Parenthesized(inner) => parenthesized(out, inner),
    }
}

/// Prints `expr` where the precedence must be at least `least`.
fn operand(out: &mut Printer, expr: &TypedExpr, least: u8) {
    let precedence = match expr.node() {
        Node::Conditional(..) => CONDITIONAL,
        Node::Binary(operator, ..) => operator.precedence(),
        _ if expr.is_operation() => UNARY,
        _ => TERM,
    };
    if precedence < least {
        parenthesized(out, expr);
    } else {
        expression(out, expr);
    }
}

fn parenthesized(out: &mut Printer, expr: &TypedExpr) {
    out.push("(");
    expression(out, expr);
    out.push(")");
}

fn number(out: &mut Printer, digits: &str) {
    match digits.strip_prefix('-') {
        // `terraform fmt` takes a minus sign after `${` for a subtraction.
        Some(magnitude) if out.is_at_interpolation_start() => {
            out.push("- ");
            out.push(magnitude);
        }
        _ => out.push(digits),
    }
}

fn template(out: &mut Printer, parts: &[TemplatePart], escapes: Escapes) {
    for (position, part) in parts.iter().enumerate() {
        match part {
            TemplatePart::Interpolation(inner) => {
                out.open_interpolation();
                expression(out, inner);
                out.push("}");
            }
            // A dollar sign before an interpolation would escape it.
            TemplatePart::Literal(text) if text.ends_with('$') && position + 1 < parts.len() => {
                let (plain, dollars) = text.split_at(text.trim_end_matches('$').len());
                strings::literal(out, plain, escapes);
                interpolation(out, &TypedExpr::string(dollars));
            }
            TemplatePart::Literal(text) => strings::literal(out, text, escapes),
        }
    }
}

fn heredoc(out: &mut Printer, heredoc: &Heredoc) {
    let mut lines = Printer::new(out.target);
    template(&mut lines, &heredoc.parts, Escapes::TemplateOnly);
    strings::heredoc(out, heredoc, lines);
}

fn traversal(out: &mut Printer, base: &TypedExpr, steps: &[Step]) {
    operand(out, base, TERM);
    for step in steps {
        match step {
            Step::Attribute(name) if is_identifier(name) => {
                out.push(".");
                out.push(name);
            }
            Step::Attribute(name) => {
                out.push("[");
                strings::quoted(out, name);
                out.push("]");
            }
            Step::Index(key) => {
                out.push("[");
                expression(out, key);
                out.push("]");
            }
            Step::Splat => out.push("[*]"),
        }
    }
}

fn object(out: &mut Printer, entries: &Sequence<ObjectEntry>) {
    if !sequences::is_compact(entries) || entries.nodes().any(entry_takes_several_lines) {
        out.push("{");
        sequences::lines(out, entries, |_| false, object_entry);
        out.push("}");
    } else if entries.entries.is_empty() {
        out.push("{}");
    } else {
        out.push("{ ");
        sequences::with_commas(out, entries, object_entry);
        out.push(" }");
    }
}

fn object_entry(out: &mut Printer, entry: &ObjectEntry) {
    out.mapped(entry.source, |out| {
        match &entry.key {
            ObjectKey::Constant {
                name,
                keeps_quotes: false,
            } if ObjectKey::may_be_bare(name) => out.push(name),
            ObjectKey::Constant { name, .. } => strings::quoted(out, name),
            ObjectKey::Computed(key) if key.template_parts().is_some() => expression(out, key),
            ObjectKey::Computed(key) => parenthesized(out, key),
            ObjectKey::Provider(name) => out.push(name),
        }
        out.push(" = ");
        value(out, &entry.value);
    });
}

fn for_expression(out: &mut Printer, each: &ForExpr) {
    let value = &each.value_name;
    match &each.key_name {
        Some(key) => out.push(&format!("{{ for {key}, {value} in ")),
        None => out.push(&format!("[for {value} in ")),
    }
    expression(out, &each.collection);
    out.push(" : ");
    if let Some(key) = &each.key_name {
        out.push(key);
        out.push(" => ");
    }
    expression(out, &each.result);
    if let Some(condition) = &each.condition {
        out.push(" if ");
        expression(out, condition);
    }
    out.push(if each.key_name.is_some() { " }" } else { "]" });
}

pub fn takes_several_lines(expr: &TypedExpr) -> bool {
    let breaks_itself = match expr.node() {
        Node::Heredoc(_) => true,
        Node::Name(text) | Node::Verbatim(text) => text.contains('\n'),
        Node::List(elements) | Node::Call(_, elements) => elements.has_line_breaks(),
        Node::Object(entries) => !sequences::is_compact(entries),
        _ => expr.line_breaks != [LineBreak::None; 2],
    };
    breaks_itself || expr.node().children().into_iter().any(takes_several_lines)
}

fn entry_takes_several_lines(entry: &ObjectEntry) -> bool {
    takes_several_lines(&entry.value)
        || matches!(&entry.key, ObjectKey::Computed(key) if takes_several_lines(key))
}
