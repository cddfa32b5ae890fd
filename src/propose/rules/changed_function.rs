//! Functions that give another value in the target than in the release that runs the stack today.
//!
//! Each edit gives today's value in every release from 0.12 on. So it is found in place by the next run, and it does
//! not matter which of the stacks that share a module moves first. `docs/functions.md` lists the differences.

mod collections;
mod difference;
mod literals;
mod rounding;
mod substr;
mod today;
mod yaml;
mod yaml_scalars;

use self::difference::{Difference, Remedy, Scope};
use self::today::{Reach, Today};
use crate::config::{DataFile, ModuleOrigin};
use crate::propose::check::{Check, ModuleContext, Violation};
use crate::propose::providers::TEMPLATE;
use crate::propose::values::{Definitions, Place};
use crate::propose::{Example, Given, Rule};
use crate::syntax::hcl2::{Body, Expr, parse_template};
use crate::version::Release;

pub static RULE: Rule = Rule {
    name: "changed-function",
    since: Release::V0_13,
    is_routine: false,
    reason: "Some functions give other values in later releases, as `substr` does for a length \
             of 0. The stack keeps the values that it has today. [Functions](functions.md) lists \
             the differences.",
    example: Example {
        before: "short = substr(var.name, 0, var.limit)",
        after: Some(
            "# A length of 0 takes the whole rest, as in Terraform 0.12.\n\
             short = substr(var.name, 0, tonumber(var.limit) == 0 ? -1 : var.limit)",
        ),
        given: &[
            Given::Within("locals"),
            Given::Modern,
            Given::State(
                r#"{"version": 4, "terraform_version": "0.12.31", "serial": 1, "lineage": "a", "resources": []}"#,
            ),
        ],
    },
};

// The edit of `substr` repeats an argument, so it comes when the others have been made in that argument.
pub const CHECKS: &[Check] = &[
    Check::Module(|context| check(context, in_each_part)),
    Check::Module(|context| check(context, substr::differences)),
];

/// Finds the differences in the value of an argument, or in a whole template.
type Search = for<'a> fn(Scope<'a>, Place<'a>) -> Vec<Difference>;

fn in_each_part<'a>(scope: Scope<'a>, whole: Place<'a>) -> Vec<Difference> {
    let mut found = Vec::new();
    whole.expr.walk(&mut |expr| {
        let place = whole.with(expr);
        found.extend(collections::differences(scope, place));
        found.extend(literals::difference(scope, place));
        found.extend(rounding::difference(scope, place));
        found.extend(yaml::differences(scope, place));
    });
    found
}

fn check(context: &ModuleContext, search: Search) -> Vec<Violation> {
    let module = context.module;
    let (today, definitions) = (Today::of(context), Definitions::new(*context));
    let scope = Scope {
        context,
        definitions: &definitions,
        today: &today,
    };
    let mut found = Vec::new();
    if today.is_behind(context.inputs.target) {
        for document in definitions.documents(module) {
            for expr in arguments(&document.body) {
                found.extend(search(
                    scope,
                    Place {
                        module,
                        document,
                        expr,
                    },
                ));
            }
        }
        for file in context.data_files().iter().filter(|file| file.is_template) {
            found.extend(in_template(scope, file, search));
        }
    }
    let mut violations = reported(scope, found);
    // The template provider has 0.12's functions, whichever release runs it.
    let scope = Scope {
        today: &Today::v0_12(),
        ..scope
    };
    for file in templates_of_replaced_provider(scope) {
        violations.extend(reported(scope, in_template(scope, file, search)));
    }
    violations
}

/// The values of all arguments, in nested blocks too.
fn arguments(body: &Body) -> Vec<&Expr> {
    let own = body.attributes.iter().map(|argument| &argument.value);
    let nested = body.blocks.iter().flat_map(|block| arguments(&block.body));
    own.chain(nested).collect()
}

fn in_template(scope: Scope, file: &DataFile, search: Search) -> Vec<Difference> {
    let ModuleContext { module, files, .. } = *scope.context;
    let document = &files.unparsed(&file.source, &file.source.path);
    match &parse_template(&document.source) {
        Ok(expr) => search(
            scope,
            Place {
                module,
                document,
                expr,
            },
        ),
        Err(_) => Vec::new(),
    }
}

/// The files that `templatefile` renders only once the template provider is replaced.
fn templates_of_replaced_provider<'a>(scope: Scope<'a>) -> Vec<&'a DataFile> {
    let ModuleContext { module, inputs, .. } = *scope.context;
    if !inputs.providers.is_replaced(&module.dir, TEMPLATE) {
        return Vec::new();
    }
    let mut paths = Vec::new();
    for document in scope.definitions.documents(module) {
        let blocks = document.body.blocks("data");
        for block in blocks.filter(|block| block.label(0) == "template_file") {
            paths.extend(
                block
                    .body
                    .get("template")
                    .into_iter()
                    .flat_map(Expr::children),
            );
            paths.extend(block.body.get("filename"));
        }
    }
    let is_rendered = |file: &&DataFile| paths.iter().any(|path| file.is_named_by(path));
    module
        .data_files
        .iter()
        .filter(|file| !file.is_template)
        .filter(is_rendered)
        .collect()
}

fn reported(scope: Scope, mut differences: Vec<Difference>) -> Vec<Violation> {
    // To edit a download is to vendor it, which only a value that it really gets is worth.
    if scope.context.module.origin == ModuleOrigin::Downloaded && !scope.context.is_legacy() {
        differences.retain(|difference| difference.is_shown);
    }
    let mut violations: Vec<Violation> = Vec::new();
    for difference in differences {
        let new = violation(scope.today, difference);
        // Several calls may read one file.
        let is_same = |old: &Violation| {
            (&old.finding.location, &old.finding.message)
                == (&new.finding.location, &new.finding.message)
        };
        if !violations.iter().any(is_same) {
            violations.push(new);
        }
    }
    violations
}

fn violation(today: &Today, difference: Difference) -> Violation {
    let Difference {
        at,
        message,
        reach,
        remedy,
        ..
    } = difference;
    match remedy {
        Remedy::Check(advice) => Violation::note(&RULE, at, message).remedy(advice),
        Remedy::Edit(..) if reach == Reach::SomeStates => Violation::manual(&RULE, at, message)
            .remedy(
                "The states that this serves are on releases that read it differently, so no edit \
             suits them all. Write what is meant in a form that all read alike.",
            ),
        Remedy::Edit(fix, done) if today.is_known => {
            Violation::automatic(&RULE, at, message, *fix).remedy(done)
        }
        Remedy::Edit(fix, _) => Violation::offered(&RULE, at, message, *fix).remedy(
            "No state shows which release runs this today. If it is the older one, accept the \
             fix, which keeps its value.",
        ),
        Remedy::ByHand(advice) if today.is_known => {
            Violation::manual(&RULE, at, message).remedy(advice)
        }
        Remedy::ByHand(advice) => Violation::note(&RULE, at, message).remedy(advice),
    }
}
