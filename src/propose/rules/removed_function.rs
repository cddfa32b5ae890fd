//! Calls of `list` and `map`.

use crate::propose::check::{Check, Document, Fix, ModuleContext, Violation};
use crate::propose::providers::TEMPLATE;
use crate::propose::rule::V0_15;
use crate::propose::{Example, Given, Rule};
use crate::syntax::hcl2::parse_template;
use crate::syntax::hcl2::{Call, Expr, Kind};
use crate::syntax::{Edit, Span};

pub static RULE: Rule = Rule {
    name: "removed-function",
    since: V0_15,
    is_routine: false,
    reason: "0.15 removed `list` and `map`. `tolist` and `tomap` convert the elements to one \
             type, as they did.",
    example: Example {
        before: r#"tags = map("Name", var.name)"#,
        after: Some(r#"tags = tomap({ "Name" = var.name })"#),
        given: &[Given::Within("locals")],
    },
};

pub const CHECKS: &[Check] = &[
    Check::Module(check_configuration),
    Check::Module(check_templates),
];

fn check_configuration(context: &ModuleContext) -> Vec<Violation> {
    let mut violations = Vec::new();
    for document in context.documents_with(&["list", "map"]) {
        let mut visit = |expr: &Expr| check_call(&document, expr, &mut violations);
        for block in &document.body.blocks {
            if block.kind.text == "variable" {
                // In its own arguments, `list(…)` and `map(…)` are types.
                for validation in &block.body.blocks {
                    validation.body.walk(&mut visit);
                }
            } else {
                block.body.walk(&mut visit);
            }
        }
    }
    violations
}

/// `templatefile` evaluates a file with the target's own functions.
fn check_templates(context: &ModuleContext) -> Vec<Violation> {
    let mut violations = Vec::new();
    // The files that the template provider rendered until now are known only by their names in the new calls.
    let mut paths = String::new();
    if context
        .inputs
        .providers
        .is_replaced(&context.module.dir, TEMPLATE)
    {
        for document in context.documents_with(&["templatefile"]) {
            document.body.walk(&mut |expr| {
                if let Kind::Call(call) = &expr.kind
                    && call.name.text == "templatefile"
                {
                    paths.extend(call.arguments.first().map(|path| document.text(path.span)));
                }
            });
        }
    }
    for file in context
        .data_files()
        .iter()
        .filter(|file| file.is_template || paths.contains(file.source.name()))
    {
        let document = context.files.unparsed(&file.source, &file.source.path);
        if let Ok(template) = parse_template(&document.source) {
            template.walk(&mut |expr| check_call(&document, expr, &mut violations));
        }
    }
    violations
}

fn check_call(document: &Document, expr: &Expr, violations: &mut Vec<Violation>) {
    let Kind::Call(call) = &expr.kind else { return };
    let name = call.name.span;
    let after_name = document.text(Span::new(name.end, expr.span.end));
    let opening = Span::new(name.start, name.end + after_name.find('(').unwrap_or(0) + 1);
    let closing = Span::new(expr.span.end - 1, expr.span.end);
    let edits = match call.name.text.as_str() {
        "list" => list_edits(call, opening, closing),
        "map" if call.expands || call.arguments.len() % 2 == 1 => {
            let message = "0.15 has no map(), and the arguments of this call cannot be paired";
            violations.push(
                Violation::manual(&RULE, document.locate(name), message)
                    .remedy("Build the map with zipmap(keys, values)."),
            );
            return;
        }
        "map" => map_edits(document, call, opening, closing),
        _ => return,
    };
    let fix = Fix::edits(document, edits);
    violations.push(
        Violation::automatic(
            &RULE,
            document.locate(name),
            "0.15 has no list() or map()",
            fix,
        )
        .remedy("Changed to tolist([…]) and tomap({…}).")
        .once_per_file(),
    );
}

/// `opening` is the function's name with its parenthesis. The arguments stay, so calls inside them can be edited too.
fn list_edits(call: &Call, opening: Span, closing: Span) -> Vec<Edit> {
    match &call.arguments[..] {
        [expanded] if call.expands => vec![
            Edit::replace(opening, "tolist("),
            Edit::replace(expanded.span.end..closing.start, ""),
        ],
        [.., last_single, expanded] if call.expands => vec![
            Edit::replace(opening, "tolist(concat(["),
            Edit::insert(last_single.span.end, "]"),
            Edit::replace(expanded.span.end..closing.start, ")"),
        ],
        _ => vec![
            Edit::replace(opening, "tolist(["),
            Edit::replace(closing, "])"),
        ],
    }
}

fn map_edits(document: &Document, call: &Call, opening: Span, closing: Span) -> Vec<Edit> {
    let (Some(first), Some(last)) = (call.arguments.first(), call.arguments.last()) else {
        return vec![Edit::replace(opening.to(closing), "tomap({})")];
    };
    let padding = |from: usize, to: usize| if from == to { " " } else { "" };
    let start = format!("tomap({{{}", padding(opening.end, first.span.start));
    let mut edits = vec![Edit::replace(opening, start)];
    for [key, value] in call.arguments.as_chunks().0 {
        edits.extend(entry_edits(document, key, value));
    }
    // In an object, a comma may not start a line. The line end parts the entries instead.
    for [value, next_key] in call.arguments[1..].as_chunks().0 {
        let gap = Span::new(value.span.end, next_key.span.start);
        let rest = document.text(gap).trim_start();
        let comma = gap.end - rest.len();
        if rest.starts_with(',') && document.text(Span::new(gap.start, comma)).contains('\n') {
            edits.push(Edit::replace(comma..gap.end.min(comma + 2), ""));
        }
    }
    let end = format!("{}}})", padding(last.span.end, closing.start));
    edits.push(Edit::replace(closing, end));
    edits
}

/// Turns `key, value` into `key = value`.
fn entry_edits(document: &Document, key: &Expr, value: &Expr) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut sign = " = ".to_owned();
    if !matches!(
        key.kind,
        Kind::Text(_) | Kind::Template(_) | Kind::Parenthesized(_)
    ) {
        edits.push(Edit::insert(key.span.start, "("));
        sign.insert(0, ')');
    }
    let gap = Span::new(key.span.end, value.span.start);
    let between = document.text(gap).replacen(',', "", 1);
    let has_comment = !between.trim().is_empty();
    // In an object a line end closes the entry, unless it stands inside brackets.
    let has_no_brackets = matches!(
        value.kind,
        Kind::Conditional(_) | Kind::Operation(_) | Kind::Reference(..)
    );
    if has_comment || has_no_brackets && document.text(value.span).contains('\n') {
        sign.push('(');
        edits.push(Edit::insert(value.span.end, ")"));
    }
    if has_comment {
        sign.push_str(&between);
    }
    edits.push(Edit::replace(gap, sign));
    edits
}
