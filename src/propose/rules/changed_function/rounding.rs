//! `ceil` and `floor` of a number that is a hair beside a whole one.
//!
//! `30 / 100 * 200` is a little more than 60. Before 1.0 the argument was first rounded to 64 bits, which hid that.

use std::collections::HashMap;

use super::difference::{Difference, Remedy, Scope};
use super::today::release;
use crate::propose::values::{Definitions, Place};
use crate::syntax::hcl2::Expr;

/// How many references and operations are followed in a row.
const MAX_DEPTH: usize = 64;

/// How well a binary number holds a value, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Accuracy {
    Exact,
    /// Rounded once, as 0.1 or a quotient is. It is whole if the true value is.
    Rounded,
    /// Computed from a rounded value.
    Inexact,
}

pub fn difference<'a>(scope: Scope<'a>, call: Place<'a>) -> Option<Difference> {
    let function = call
        .function()
        .filter(|name| matches!(*name, "ceil" | "floor"))?;
    let reach = scope.crosses(release(1, 0))?;
    let argument = *call.children().first()?;
    let mut search = Search {
        definitions: scope.definitions,
        known: HashMap::new(),
    };
    if search.accuracy(argument, 0) != Accuracy::Inexact {
        return None;
    }
    let comment =
        "pow(x, 1) rounds off the error of a fraction, as ceil and floor did before Terraform 1.0.";
    let fix = call.explained(argument.wrapped("pow(", ", 1)"), comment);
    let message = format!(
        "from 1.0 on, {function} sees the rounding error of a fraction, and can be off by one"
    );
    let remedy = Remedy::Edit(
        fix.into(),
        "Added pow(…, 1), which rounds the argument as before.",
    );
    Some(Difference::new(call.location(), reach, message, remedy).shown_if(false))
}

struct Search<'a> {
    definitions: &'a Definitions<'a>,
    known: HashMap<*const Expr, Accuracy>,
}

impl<'a> Search<'a> {
    fn accuracy(&mut self, place: Place<'a>, depth: usize) -> Accuracy {
        let mut worst = Accuracy::Exact;
        for origin in self.definitions.origins(place).places {
            if depth < MAX_DEPTH && !self.known.contains_key(&origin.id()) {
                // The entry ends a cycle.
                self.known.insert(origin.id(), Accuracy::Exact);
                let accuracy = self.of_origin(origin, depth + 1);
                self.known.insert(origin.id(), accuracy);
            }
            worst = worst.max(*self.known.get(&origin.id()).unwrap_or(&Accuracy::Inexact));
        }
        worst
    }

    fn of_origin(&mut self, origin: Place<'a>, depth: usize) -> Accuracy {
        use Accuracy::{Exact, Inexact, Rounded};
        if let Some(number) = origin.number() {
            return if (number * 1024.0).fract() == 0.0 {
                Exact
            } else {
                Rounded
            };
        }
        let passes_on = |name: &&str| matches!(*name, "abs" | "max" | "min" | "tonumber");
        let Some(operation) = origin.operator().or(origin.function().filter(passes_on)) else {
            return Exact;
        };
        let operands = origin.children();
        let parts: Vec<Accuracy> = operands
            .iter()
            .map(|part| self.accuracy(*part, depth))
            .collect();
        let worst = parts.iter().copied().max().unwrap_or(Exact);
        // To halve or double a binary number loses nothing.
        let is_power_of_two = |part: &Place| {
            part.number()
                .is_some_and(|number| number.abs().log2().fract() == 0.0)
        };
        match (operation, &parts[..]) {
            ("*", _) if operands.iter().any(is_power_of_two) => worst,
            ("/", _) if operands.last().is_some_and(is_power_of_two) => worst,
            ("/", [_, Exact]) => worst.max(Rounded),
            ("*" | "/" | "%", _) if worst > Exact => Inexact,
            ("+" | "-", [Rounded, Rounded]) => Inexact,
            _ => worst,
        }
    }
}
