//! `format` and `formatlist`. 0.11 has Go's verbs, and 0.12 has verbs of its own that look alike.

mod pattern;
mod verbs;
mod writer;

use self::pattern::{Directive, Pattern, Piece, go_type};
use self::verbs::Printing;
use self::writer::CallWriter;
use super::arguments::Arguments;
use super::scope::Scope;
use super::{convert, operators};
use crate::propose::translate::expr::{TemplatePart, TypedExpr};
use crate::propose::translate::types::{LegacyType, Shape, UseRequirement, ValueFacts};
use crate::propose::{Resolution, rules};

/// A place where the same text takes more than another verb. The operator may prefer the plain call.
#[derive(Clone, Copy)]
enum Oddity {
    Garbles(char),
    Quotes,
}

#[derive(Clone, Copy, PartialEq)]
enum Aim {
    SameText,
    /// Each verb prints its argument as 0.12 does.
    PlainCall,
}

struct Translation<'a> {
    scope: Scope<'a>,
    aim: Aim,
    writer: CallWriter,
    oddity: Option<Oddity>,
}

pub fn lower(scope: Scope, name: &str, mut arguments: Arguments) -> TypedExpr {
    let is_list = name == "formatlist";
    let mut facts = ValueFacts::ANY_TEXT | (arguments.facts() & ValueFacts::NON_ASCII);
    for value in &mut arguments.values {
        *value = as_formatted(scope, value.clone(), is_list);
    }
    if is_list {
        take_for_the_list(&mut arguments.values);
    }
    let mut comment = None;
    match arguments.values.first().and_then(parts_of) {
        Some(parts) => {
            facts.set(ValueFacts::ODD_NUMBER, may_start_with_zero(&parts));
            comment = translate(scope, &parts, &mut arguments);
        }
        None if arguments.values.len() > 1 => doubt_verbs(scope),
        None => {}
    }
    let text = Shape::scalar(LegacyType::Text, facts);
    let call = match &arguments.values[..] {
        // The quoting has left nothing for `format` to do.
        [pattern, quoted]
            if !is_list && comment.is_some() && pattern.constant.as_deref() == Some("%s") =>
        {
            quoted.clone()
        }
        _ => arguments.into_call(name, if is_list { Shape::list(text) } else { text }),
    };
    match comment {
        Some(comment) => call.explained(comment),
        None => call,
    }
}

/// `formatlist` needs a list, so the only argument that may be one is one.
fn take_for_the_list(values: &mut [TypedExpr]) {
    let mut lists = values.iter_mut().filter(|value| value.shape.may_be_list());
    if let (Some(only), None) = (lists.next(), lists.next())
        && only.shape.is_undecided()
    {
        only.shape = Shape::list(only.shape.element());
    }
}

fn parts_of(pattern: &TypedExpr) -> Option<Vec<TemplatePart>> {
    match pattern.constant.as_deref() {
        Some("") => Some(Vec::new()),
        Some(text) => Some(vec![TemplatePart::Literal(text.to_owned())]),
        None => pattern.template_parts().map(<[_]>::to_vec),
    }
}

fn may_start_with_zero(parts: &[TemplatePart]) -> bool {
    matches!(parts.first(), Some(TemplatePart::Literal(text)) if ["0", "%0", "%#"].iter().any(|start| text.starts_with(start)))
}

fn doubt_verbs(scope: Scope) {
    scope.findings.doubt(
        &rules::FORMAT_VERB,
        "this pattern of format is computed, so its verbs cannot be checked",
    );
}

/// An argument with the type that Go's verbs saw.
fn as_formatted(scope: Scope, value: TypedExpr, is_list: bool) -> TypedExpr {
    match (&value.shape, value.legacy_type()) {
        (Shape::List(_) | Shape::Set(_) | Shape::Map(_), _) if !is_list => {
            scope.findings.doubt(
                &rules::FORMAT_VERB,
                "0.11 prints a list or map in Go's own notation",
            );
            value
        }
        (Shape::Scalar(_), LegacyType::Text) => convert::as_text(scope, value),
        (_, LegacyType::Bool) => convert::as_exact_bool(scope, value),
        (_, LegacyType::Int) => convert::as_exact_number(scope, value, LegacyType::Int),
        (_, LegacyType::Float) => operators::rounded(
            scope,
            convert::as_exact_number(scope, value, LegacyType::Float),
        ),
        (shape, LegacyType::Text) if is_list => {
            scope
                .requirements
                .require(&shape.element(), UseRequirement::Text);
            value
        }
        // `format` takes only scalars.
        (shape, LegacyType::Text) => {
            scope.requirements.require(shape, UseRequirement::Text);
            let shape = Shape::Scalar(shape.to_scalar());
            value.with_shape(shape)
        }
    }
}

/// Changes the call's arguments where they need it. Gives the comment that the call then needs.
fn translate(
    scope: Scope,
    parts: &[TemplatePart],
    arguments: &mut Arguments,
) -> Option<&'static str> {
    let values = &arguments.values[1..];
    let pattern = pattern::parse(parts, values);
    if pattern.is_faulty
        && parts
            .iter()
            .any(|part| matches!(part, TemplatePart::Interpolation(_)))
    {
        // The interpolations hold verbs of their own.
        doubt_verbs(scope);
        return None;
    }
    let mut translation = Translation::of(scope, &pattern, values, Aim::SameText);
    let is_offered = translation.oddity.is_some();
    if translation
        .oddity
        .is_some_and(|oddity| accepts_plain_call(scope, oddity))
    {
        translation = Translation::of(scope, &pattern, values, Aim::PlainCall);
    }
    let comment = match translation.oddity {
        Some(Oddity::Garbles(_)) => {
            Some("Terraform 0.11 garbled this value, and its text is kept.")
        }
        Some(Oddity::Quotes) => {
            Some("Quoted as by Terraform 0.11's %q, which did not escape <, > and &.")
        }
        None if pattern.is_faulty => {
            Some("Terraform 0.11 complained of this pattern, and its text is kept.")
        }
        None if translation.writer.has_unused_argument() => {
            Some("The empty last argument lets the pattern skip the one before it.")
        }
        None => None,
    };
    let (new_parts, new_values) = translation.writer.finish();
    if new_parts != parts || new_values != values {
        if !is_offered {
            scope.findings.changed(
                &rules::FORMAT_VERB,
                "0.12 reads this pattern in another way",
            );
        }
        let new_pattern = TypedExpr::template(new_parts, ValueFacts::ANY_TEXT);
        arguments.replace([vec![new_pattern], new_values].concat());
    }
    comment
}

fn accepts_plain_call(scope: Scope, oddity: Oddity) -> bool {
    let (message, remedy) = match oddity {
        Oddity::Garbles(verb) => (
            format!(
                "in 0.11 %{verb} garbles an argument of this type, and the rewrite keeps that text"
            ),
            "Accept this to print the argument itself, which changes the value.",
        ),
        Oddity::Quotes => (
            "0.12's %q escapes <, > and &, so the rewrite quotes the text as 0.11 did".to_owned(),
            "Accept this to keep %q, which changes a value that has one of these characters.",
        ),
    };
    let id = scope.findings.offer(&rules::FORMAT_VERB, &message, remedy);
    scope
        .declarations()
        .inputs
        .decisions
        .accepted_fixes
        .contains(&id)
}

impl<'a> Translation<'a> {
    fn of(scope: Scope<'a>, pattern: &Pattern, values: &[TypedExpr], aim: Aim) -> Self {
        let directives = pattern.pieces.iter().filter_map(|piece| match piece {
            Piece::Directive(directive) => Some(directive),
            _ => None,
        });
        let mut translation = Self {
            scope,
            aim,
            writer: CallWriter::new(values, directives),
            oddity: None,
        };
        for piece in &pattern.pieces {
            match piece {
                Piece::Literal(text) => translation.writer.literal(text),
                Piece::Inserted(value) => translation.writer.inserted(value.clone()),
                Piece::Directive(directive) => {
                    translation.directive(directive.clone(), &values[directive.argument])
                }
            }
        }
        translation
    }

    fn directive(&mut self, written: Directive, value: &TypedExpr) {
        let verb = written.verb;
        match verbs::printing(written.clone(), value) {
            Printing::Quoted(..) | Printing::QuotedCharacter(..) | Printing::Complaint(_)
                if self.aim == Aim::PlainCall =>
            {
                let plain = if "defgqstv".contains(verb) { verb } else { 'v' };
                self.writer.directive(written.with_verb(plain));
            }
            Printing::Directly(directive) => self.writer.directive(directive),
            Printing::Converted(directive, value) => self.writer.directive_of(directive, value),
            Printing::Text(text) => self.writer.literal(&text),
            Printing::Quoted(directive, value) => {
                self.oddity.get_or_insert(Oddity::Quotes);
                self.writer.directive_of(directive, value);
            }
            Printing::QuotedCharacter(directive, value) => {
                self.oddity = Some(Oddity::Garbles(verb));
                self.writer.literal("'");
                self.writer.directive_of(directive, value);
                self.writer.literal("'");
            }
            Printing::Complaint(fitting) => {
                self.oddity = Some(Oddity::Garbles(verb));
                self.writer
                    .literal(&format!("%!{verb}({}=", go_type(value.legacy_type()).0));
                self.directive(fitting, value);
                self.writer.literal(")");
            }
            Printing::Unmatched => {
                self.scope.findings.report(
                    &rules::FORMAT_VERB,
                    Resolution::Manual,
                    &format!(
                        "0.12's format cannot print this argument as 0.11's %{}{verb} did",
                        written.flags
                    ),
                    "Build the text in another way, and apply that with 0.11 first.",
                );
                self.writer.directive(written);
            }
        }
    }
}
