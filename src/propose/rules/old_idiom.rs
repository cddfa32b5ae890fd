//! What `--tidy` replaces: the ways in which authors worked around what 0.11 lacked. See `docs/tidy.md`.

mod calls;
mod count_inputs;
mod counts;
mod declarations;
mod expressions;
mod idioms;
mod uses;
mod variables;

use std::collections::HashMap;
use std::path::Path;

use rayon::prelude::*;

use self::count_inputs::CountInputs;
use self::declarations::Declarations;
use self::variables::Variables;
use crate::config::ModuleOrigin;
use crate::propose::check::{Check, Document, Fix, GraphContext, ModuleContext, Violation};
use crate::propose::{Example, Given, Rule};
use crate::version::Release;

pub static RULE: Rule = Rule {
    name: "old-idiom",
    since: Release::V0_12,
    is_routine: false,
    reason: "With `--tidy`, an idiom of 0.11 is replaced by the plainer form that 0.12 has, where \
             the value and its type [provably stay](tidy.md).",
    example: Example {
        before: r#"value = element(concat(null_resource.a[*].id, [""]), 0)"#,
        after: Some(r#"value = try(null_resource.a[0].id, "")"#),
        given: &[
            Given::Tidy,
            Given::Modern,
            Given::Within(r#"output "id""#),
            Given::File("a.tf", "resource \"null_resource\" \"a\" { count = 1 }\n"),
        ],
    },
};

/// These see the whole graph, so they run after every other fix of a module's expressions. Expressions are checked
/// twice, since one replacement can prove another, as when it makes the texts of two counts equal.
pub const CHECKS: &[Check] = &[
    Check::Graph(check_expressions),
    Check::Graph(check_expressions),
    Check::Graph(check_variables),
];

fn check_expressions(context: &GraphContext) -> Vec<Violation> {
    let modules = read_modules(context);
    let editable = editable_documents(context, &modules);
    let count_inputs = CountInputs::of(&modules);
    let found = editable.par_iter().flat_map_iter(|(module, document)| {
        let replacements = expressions::replacements(module, document, &count_inputs).into_iter();
        replacements.map(|(idiom, edit)| {
            let (message, remedy) = idiom.wording();
            let at = document.locate(edit.span);
            Violation::automatic(&RULE, at, message, Fix::edit(document, edit))
                .remedy(remedy)
                .once_per_file()
        })
    });
    found.collect()
}

fn check_variables(context: &GraphContext) -> Vec<Violation> {
    let modules = read_modules(context);
    let variables = Variables::new(&modules);
    let mut violations = Vec::new();
    for (module, document) in editable_documents(context, &modules) {
        for block in document.body.blocks("variable") {
            if let Some(edits) = variables.with_proper_type(module, document, block) {
                let at = document.locate(block.kind.span);
                let message = "a variable holds a boolean or a number as text";
                violations.push(
                    Violation::automatic(&RULE, at, message, Fix::edits(document, edits))
                        .remedy("It now has the type that all its uses take.")
                        .once_per_file(),
                );
            }
        }
    }
    violations
}

/// Every module in the graph's order, or none without `--tidy`.
fn read_modules<'a>(context: &GraphContext<'a>) -> Vec<Declarations<'a>> {
    if !context.inputs.decisions.tidy {
        return Vec::new();
    }
    let modules = context.graph.modules.par_iter();
    modules
        .map(|module| Declarations::of(context.module(module)))
        .collect()
}

/// Leaves out JSON, which programs write, and a file that several modules share, since a proof holds for one module.
fn editable_documents<'m, 'a>(
    context: &GraphContext,
    modules: &'m [Declarations<'a>],
) -> Vec<(&'m Declarations<'a>, &'m Document)> {
    let mut readers: HashMap<&Path, usize> = HashMap::new();
    for document in modules.iter().flat_map(|module| &module.documents) {
        *readers.entry(&document.real_path).or_default() += 1;
    }
    let mut editable = Vec::new();
    for module in modules {
        if !module.is_whole || !is_rewritten(context, &module.context) {
            continue;
        }
        for document in &module.documents {
            let is_shared = document.is_shared() || readers[&*document.real_path] > 1;
            if !is_shared && !document.is_json() && !module.context.is_generated(document) {
                editable.push((module, document));
            }
        }
    }
    editable
}

/// Whether the module is the operator's, or a download that is vendored for another reason than tidiness.
fn is_rewritten(graph: &GraphContext, context: &ModuleContext) -> bool {
    let module = context.module;
    module.origin == ModuleOrigin::Local
        || context.inputs.edits(module) && graph.needs_changes.contains(&module.id)
}
