//! `timestamp`, `uuid` and `bcrypt`, which 0.11 evaluated while it planned, and later releases only when they apply.

mod trace;
mod tracer;
mod zipped_merge;

use std::collections::HashSet;

use self::trace::{Pace, Trace};
use self::tracer::Tracer;
use crate::config::{Dialect, Module};
use crate::propose::check::{Check, Fix, GraphContext, ModuleContext, Violation, quoted};
use crate::propose::rules::required_version::allows;
use crate::propose::values::{Definitions, Place};
use crate::propose::{Example, Given, Rule};
use crate::syntax::hcl2::{self, Block, Body, Expr};
use crate::syntax::{Edit, SourceFile, apply_edits};
use crate::version::Release;

pub static RULE: Rule = Rule {
    name: "planned-timestamp",
    since: Release::V0_12,
    is_routine: false,
    reason: "0.11 knew `timestamp()` while it planned, and later releases do not. A count that \
             depends on it fails, and a part that seldom changes, such as the year, changes in \
             every plan. From 1.5 on it becomes `plantimestamp()`. 0.12's `merge` also hides the \
             keys of a map that holds it.",
    example: Example {
        before: r#"tags = "${merge(var.tags, map("made", timestamp()))}""#,
        after: Some(
            r#"# Unlike merge, zipmap keeps the keys known while a value is not known until apply.
tags = zipmap(concat(keys(var.tags), ["made"]), concat(values(var.tags), [timestamp()]))"#,
        ),
        given: &[
            Given::Within("locals"),
            Given::File(
                "other.tf",
                r#"variable "tags" {
  type = "map"
}

resource "null_resource" "tag" {
  count = "${length(local.tags)}"
}
"#,
            ),
        ],
    },
};

// The call and what needs its value may be in different modules.
pub const CHECKS: &[Check] = &[Check::Graph(check)];

const WITH_PLANTIMESTAMP: Release = Release::Terraform { major: 1, minor: 5 };
const BEFORE_PLANTIMESTAMP: Release = Release::Terraform { major: 1, minor: 4 };

fn check(context: &GraphContext) -> Vec<Violation> {
    let modules = &context.graph.modules;
    let Some(first) = modules.iter().find(|module| has_calls(module)) else {
        return Vec::new();
    };
    let definitions = Definitions::new(context.module(first));
    let mut tracer = Tracer::new(&definitions, context.inputs.target);
    let (mut violations, mut reported) = (Vec::new(), HashSet::new());
    for module in modules {
        for document in definitions.documents(module) {
            for block in &document.body.blocks {
                for (name, expr) in planned_arguments(context, module, block) {
                    for trace in tracer.traces(Place {
                        module,
                        document,
                        expr,
                    }) {
                        // An argument that changed with every run in 0.11 loses nothing.
                        if name == "count" || trace.pace == Pace::Steady {
                            let user = format!("{name} of {}", address(block));
                            let found = remedies(context, &trace, &user);
                            violations.extend(
                                found
                                    .into_iter()
                                    .filter(|new| reported.insert(new.finding.id.clone())),
                            );
                        }
                    }
                }
            }
        }
    }
    violations
}

fn has_calls(module: &Module) -> bool {
    let holds = |word: &&str| {
        module
            .files
            .iter()
            .any(|file| file.source.text.contains(word))
    };
    module.dialect == Dialect::Legacy && ["timestamp", "uuid", "bcrypt"].iter().any(holds)
}

fn address(block: &Block) -> String {
    let labels = block.labels.iter().map(|label| label.text.as_str());
    let kind = Some(block.kind.text.as_str()).filter(|kind| *kind != "resource");
    kind.into_iter().chain(labels).collect::<Vec<_>>().join(".")
}

/// The arguments of a top-level block that a plan compares or needs, each by its outermost name.
fn planned_arguments<'a>(
    context: &GraphContext,
    module: &Module,
    block: &'a Block,
) -> Vec<(&'a str, &'a Expr)> {
    let is_planned = match block.kind.text.as_str() {
        "resource" | "data" | "provider" => true,
        // An unknown output harms nothing, so it is not worth a finding that blocks.
        "output" => {
            context.inputs.target >= WITH_PLANTIMESTAMP
                && context.graph.root_of(module.id).is_some()
        }
        _ => false,
    };
    if !is_planned {
        return Vec::new();
    }
    let mut ignored = Vec::new();
    for lifecycle in block.body.blocks("lifecycle") {
        for entry in lifecycle
            .body
            .get("ignore_changes")
            .iter()
            .flat_map(|list| list.elements())
        {
            ignored.extend(entry.words().into_iter().next().map(|word| word.text));
        }
    }
    let mut arguments = named_values(&block.body);
    arguments.retain(|(name, _)| {
        *name == "count" || !ignored.iter().any(|word| word == name || word == "all")
    });
    arguments
}

fn named_values(body: &Body) -> Vec<(&str, &Expr)> {
    let own = body.attributes.iter();
    let mut values: Vec<_> = own
        .map(|argument| (argument.name.text.as_str(), &argument.value))
        .collect();
    for block in &body.blocks {
        let name = match block.kind.text.as_str() {
            "provisioner" | "connection" | "lifecycle" => continue,
            "dynamic" => block.label(0),
            name => name,
        };
        values.extend(
            named_values(&block.body)
                .into_iter()
                .map(|(_, value)| (name, value)),
        );
    }
    values
}

/// What lets the plan know the value that `user` needs.
fn remedies(context: &GraphContext, trace: &Trace, user: &str) -> Vec<Violation> {
    let (call, function) = (trace.call, trace.call.function().unwrap_or_default());
    let message = format!(
        "{function}() is not known until apply after 0.11, and the plan needs it for the {user}"
    );
    if function == "timestamp" && context.inputs.target >= WITH_PLANTIMESTAMP {
        let mut fix = Fix::edit(call.document, Edit::insert(call.expr.span.start, "plan"));
        raise_required_version(&context.module(call.module), &mut fix);
        return vec![
            Violation::automatic(&RULE, call.location(), message, fix)
                .remedy("Changed to plantimestamp()."),
        ];
    }
    let zipped = |merge: &Place| {
        let fix = zipped_merge::fix(*merge).filter(|_| context.inputs.edits(merge.module))?;
        let violation = Violation::automatic(&RULE, merge.location(), &message, fix);
        Some(violation.remedy("Changed merge to zipmap, whose keys are known."))
    };
    let is_nested = |merge: &&Place| {
        trace
            .merges
            .iter()
            .any(|outer| zipped_merge::takes_in(*outer, **merge))
    };
    let fixes: Option<Vec<_>> = trace
        .merges
        .iter()
        .filter(|merge| !is_nested(merge))
        .map(zipped)
        .collect();
    fixes.filter(|fixes| !fixes.is_empty()).unwrap_or_else(|| {
        let remedy = if function == "timestamp" {
            "Give the value in a variable, or go to 1.5 or later, which has plantimestamp()."
        } else {
            "Take the value from a variable, or from a resource of the random provider."
        };
        vec![Violation::manual(&RULE, call.location(), message).remedy(remedy)]
    })
}

/// Keeps the releases without `plantimestamp` from a module that calls it.
fn raise_required_version(context: &ModuleContext, fix: &mut Fix) {
    for document in context.documents_with(&["required_version"]) {
        if !document.is_shared() {
            fix.add_edits(&document, floor_edits(&document.body));
        }
    }
    // A file that an earlier rule has created is no document, and is written anew.
    let module = context.module;
    for (path, text) in context.files.changed_below(&module.dir) {
        let source = SourceFile::new(path, text);
        if path.parent() == Some(&module.dir)
            && !module.entries.contains(source.name())
            && let Ok(body) = hcl2::parse(&source)
            && let Ok(raised) = apply_edits(text, floor_edits(&body))
        {
            fix.new_files.push((path.to_owned(), raised));
        }
    }
}

fn floor_edits(file: &Body) -> Vec<Edit> {
    let mut edits = Vec::new();
    for block in file.blocks("terraform") {
        if let Some(constraint) = block.body.get("required_version")
            && let Some(old) = constraint.as_text()
            && allows(old, BEFORE_PLANTIMESTAMP)
        {
            let floor = format!(">= {WITH_PLANTIMESTAMP}");
            let mut clauses = vec![floor.as_str()];
            clauses.extend(
                old.split(',')
                    .map(str::trim)
                    .filter(|clause| !clause.starts_with('>')),
            );
            edits.push(Edit::replace(constraint.span, quoted(&clauses.join(", "))));
        }
    }
    edits
}
