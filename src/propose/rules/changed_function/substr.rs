//! `substr` with a length of 0, which is the whole rest in 0.12 and nothing from 0.13 on.

use super::difference::{Difference, Remedy, Scope};
use super::today::Reach;
use crate::propose::check::Fix;
use crate::propose::upgrade::edited_part;
use crate::propose::values::Place;
use crate::syntax::Edit;
use crate::syntax::hcl2::Kind;
use crate::version::Release;

const MESSAGE: &str =
    "substr takes a length of 0 for the whole rest in 0.12, and for nothing from 0.13 on";

/// How far a length is followed. One that lies further may be 0.
const MAX_DEPTH: usize = 12;

pub fn differences<'a>(scope: Scope<'a>, whole: Place<'a>) -> Vec<Difference> {
    let Some(reach) = scope.crosses(Release::V0_13) else {
        return Vec::new();
    };
    let mut search = Search {
        scope,
        reach,
        edits: Vec::new(),
        found: Vec::new(),
    };
    search.visit(whole, &[]);
    search.found
}

struct Search<'a> {
    scope: Scope<'a>,
    reach: Reach,
    /// Those made so far. A length that is repeated has them too.
    edits: Vec<Edit>,
    found: Vec<Difference>,
}

impl<'a> Search<'a> {
    /// `not_zero` has the [`spelling`] of what the conditions around `place` keep from being 0.
    fn visit(&mut self, place: Place<'a>, not_zero: &[String]) {
        for (position, child) in place.children().into_iter().enumerate() {
            match place.expr.kind {
                Kind::Conditional(_) if position > 0 => {
                    self.visit(child, &in_outcome(place, position, not_zero));
                }
                _ => self.visit(child, not_zero),
            }
        }
        if place.function() == Some("substr") {
            let difference = self.call(place, not_zero);
            self.found.extend(difference);
        }
    }

    fn call(&mut self, call: Place<'a>, not_zero: &[String]) -> Option<Difference> {
        let definitions = self.scope.definitions;
        if call.expands() {
            let remedy = Remedy::ByHand("Write the three arguments out, without `...`.".into());
            return Some(
                Difference::new(call.location(), self.reach, MESSAGE, remedy).shown_if(false),
            );
        }
        let [subject, offset, length] = call.children()[..] else {
            return None;
        };
        // After a negative offset, every release gives the rest.
        let offset = definitions.fixed(offset).and_then(Place::number);
        if offset.is_some_and(|offset| offset < 0.0)
            || !self.may_be_zero(length, subject, not_zero, 0)
        {
            return None;
        }
        let (edits, fix);
        if length.number().is_some() {
            edits = vec![Edit::replace(length.expr.span, "-1")];
            fix = Fix::edits(call.document, edits.clone());
        } else {
            let copy = edited_part(
                &call.document.source.text,
                length.expr.span,
                self.edits.clone(),
            )?;
            let is_number = definitions.declared_type(length) == Some("number")
                || matches!(length.expr.kind, Kind::Operation(_))
                || matches!(
                    length.function(),
                    Some("length" | "min" | "max" | "floor" | "ceil" | "tonumber")
                );
            edits = if is_number {
                vec![Edit::insert(
                    length.expr.span.end,
                    format!(" == 0 ? -1 : {copy}"),
                )]
            } else {
                length.wrapped("tonumber(", &format!(") == 0 ? -1 : {copy}"))
            };
            fix = call.explained(
                edits.clone(),
                "A length of 0 takes the whole rest, as in Terraform 0.12.",
            );
        }
        self.edits.extend(edits);
        let remedy = Remedy::Edit(
            fix.into(),
            "A length of 0 now becomes -1, which is the rest in every release.",
        );
        let known = definitions.origins(length).places;
        let is_shown = known.iter().any(|value| value.number() == Some(0.0));
        Some(Difference::new(call.location(), self.reach, MESSAGE, remedy).shown_if(is_shown))
    }

    /// Whether `length` can be 0 while `subject` is not empty.
    fn may_be_zero(
        &self,
        length: Place<'a>,
        subject: Place<'a>,
        not_zero: &[String],
        depth: usize,
    ) -> bool {
        let length = length.inner();
        if let Some(number) = length.number() {
            return number == 0.0;
        }
        if not_zero.contains(&spelling(length)) {
            return false;
        }
        if depth > MAX_DEPTH {
            return true;
        }
        let may_be = |part: &Place<'a>, not_zero: &[String]| {
            self.may_be_zero(*part, subject, not_zero, depth + 1)
        };
        let is_positive = |part: &Place| part.number().is_some_and(|number| number > 0.0);
        let is_count =
            |part: &Place| part.function() == Some("length") || part.text() == "count.index";
        let parts = length.children();
        if let Kind::Conditional(_) = length.expr.kind {
            let mut outcomes = parts.iter().enumerate().skip(1);
            return outcomes
                .any(|(position, part)| may_be(part, &in_outcome(length, position, not_zero)));
        }
        if let Some((sources, [])) = self.scope.definitions.referent(length) {
            return sources.is_open || sources.places.iter().any(|source| may_be(source, &[]));
        }
        match (length.function().or(length.operator()), &parts[..]) {
            _ if length.expands() => true,
            (Some("length"), [measured]) => {
                measured.module.id != subject.module.id || spelling(*measured) != spelling(subject)
            }
            (Some("max"), _) if parts.iter().any(is_positive) => false,
            (Some("min" | "max" | "tonumber"), _) => {
                parts.iter().any(|part| may_be(part, not_zero))
            }
            (Some("+"), _) => !(parts.iter().any(is_positive) && parts.iter().any(is_count)),
            _ => true,
        }
    }
}

/// The text of an expression, without what does not change a number.
fn spelling(place: Place) -> String {
    let place = place.inner();
    match (place.function(), &place.children()[..]) {
        (Some("tonumber"), [number]) => spelling(*number),
        _ => place.text().to_owned(),
    }
}

/// What is not 0 in the outcome at `position` of a conditional: `outside`, and what its condition adds.
fn in_outcome(conditional: Place, position: usize, outside: &[String]) -> Vec<String> {
    let mut not_zero = outside.to_vec();
    if let Some(condition) = conditional.children().first() {
        add_not_zero(*condition, position == 1, &mut not_zero);
    }
    not_zero
}

/// Adds what cannot be 0 if `condition` has the value `truth`.
fn add_not_zero(condition: Place, truth: bool, not_zero: &mut Vec<String>) {
    let condition = condition.inner();
    let (Some(operator), [left, right]) = (condition.operator(), &condition.children()[..]) else {
        return;
    };
    if operator == if truth { "&&" } else { "||" } {
        add_not_zero(*left, truth, not_zero);
        return add_not_zero(*right, truth, not_zero);
    }
    let (tested, a, b) = match (left.number(), right.number()) {
        (None, Some(limit)) => (left, 0.0, limit),
        (Some(limit), None) => (right, limit, 0.0),
        _ => return,
    };
    let truth_at_zero = match operator {
        "==" => a == b,
        "!=" => a != b,
        "<" => a < b,
        "<=" => a <= b,
        ">" => a > b,
        ">=" => a >= b,
        _ => return,
    };
    if truth_at_zero != truth {
        not_zero.push(spelling(*tested));
    }
}
