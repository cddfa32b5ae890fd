//! Calls that fail, in a resource that has no instances.

mod failures;

use self::failures::Constants;
use crate::propose::check::{Check, ModuleContext, Violation};
use crate::propose::providers::TEMPLATE;
use crate::propose::values::{Definitions, Place};
use crate::propose::{Example, Given, Rule};
use crate::syntax::hcl2::{Block, Body, Expr, Kind};
use crate::version::Release;

pub static RULE: Rule = Rule {
    name: "unused-read",
    since: Release::V0_12,
    is_routine: false,
    reason: "0.11 evaluated nothing under `count = 0`. 0.12 evaluates all that is constant when \
             it validates, and fails on a missing file. A condition on `count.index` makes the \
             call wait for an instance.",
    example: Example {
        before: "count    = 0\ntemplate = \"${file(\"agent.tpl\")}\"",
        after: Some(
            "count = 0\n\
             # The condition is never true. It delays a call that fails until there is an instance.\n\
             template = count.index < 0 ? null : file(\"agent.tpl\")",
        ),
        given: &[Given::Within(r#"data "template_file" "agent""#)],
    },
};

pub const CHECKS: &[Check] = &[Check::Module(check)];

const COMMENT: &str =
    "The condition is never true. It delays a call that fails until there is an instance.";

fn check(context: &ModuleContext) -> Vec<Violation> {
    let module = context.module;
    let mut violations = Vec::new();
    if !context.is_legacy()
        || !module
            .outline
            .resources
            .iter()
            .any(|resource| resource.counted)
    {
        return violations;
    }
    let definitions = Definitions::new(*context);
    let constants = Constants {
        graph: context.graph,
        definitions: &definitions,
    };
    for document in definitions.documents(module) {
        for block in &document.body.blocks {
            if !matches!(block.kind.text.as_str(), "resource" | "data")
                || becomes_local_value(context, block)
            {
                continue;
            }
            let mut failing = Vec::new();
            for expr in instance_arguments(&block.body) {
                let place = Place {
                    module,
                    document,
                    expr,
                };
                find_failing(&constants, place, None, &mut failing);
            }
            if !failing.is_empty() && may_have_no_instances(context, &definitions, block) {
                violations.extend(failing);
            }
        }
    }
    violations
}

/// The template provider's replacement is a `for` expression, which evaluates nothing for an empty range.
fn becomes_local_value(context: &ModuleContext, block: &Block) -> bool {
    block.label(0) == "template_file"
        && context
            .inputs
            .providers
            .is_replaced(&context.module.dir, TEMPLATE)
}

/// The values in which `count.index` can stand.
fn instance_arguments(body: &Body) -> Vec<&Expr> {
    let mut values = Vec::new();
    for argument in &body.attributes {
        if argument.name.text != "count" {
            values.push(&argument.value);
        }
    }
    for block in &body.blocks {
        values.extend(instance_arguments(&block.body));
    }
    values
}

/// Whether the block has a count that is not known to be positive.
fn may_have_no_instances<'a>(
    context: &ModuleContext<'a>,
    definitions: &'a Definitions<'a>,
    block: &Block,
) -> bool {
    let labels = [block.label(0), block.label(1)];
    let Some(count) = definitions.argument(context.module, &block.kind.text, &labels, "count")
    else {
        return false;
    };
    let origins = definitions.origins(count);
    let mut roots = context.graph.roots.iter();
    let has_unseen_values = origins.is_open
        && roots.any(|root| !root.vars.is_empty() || !root.environment_vars.is_empty());
    has_unseen_values
        || !origins
            .places
            .iter()
            .all(|value| value.number().is_some_and(|count| count > 0.0))
}

/// Adds a violation for each outermost expression that fails. `outer` is the expression around `place`.
fn find_failing<'a>(
    constants: &Constants<'a>,
    place: Place<'a>,
    outer: Option<Place>,
    found: &mut Vec<Violation>,
) {
    // It catches the failure.
    if place.function() == Some("try") {
        return;
    }
    let Some(failure) = constants.failure(place) else {
        for child in place.children() {
            find_failing(constants, child, Some(place), found);
        }
        return;
    };
    let needs_parentheses = outer.is_some_and(|outer| {
        matches!(
            outer.expr.kind,
            Kind::Operation(_) | Kind::Conditional(_) | Kind::Traversal(..)
        )
    });
    let edits = if needs_parentheses {
        place.wrapped("(count.index < 0 ? null : ", ")")
    } else {
        place.wrapped("count.index < 0 ? null : ", "")
    };
    let message = format!("{failure}, and 0.12 evaluates it even where the count is 0");
    let violation = Violation::automatic(
        &RULE,
        place.location(),
        message,
        place.explained(edits, COMMENT),
    );
    found.push(
        violation
            .remedy("Added a condition on count.index, so that only an instance evaluates it."),
    );
}
