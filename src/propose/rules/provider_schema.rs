//! What the schemas of an upgraded provider show to be wrong or deprecated, once the catalogue's fixes are made.

use super::provider_upgrade::{Namesakes, name_of};
use crate::propose::check::{Check, Document, ModuleContext, Violation};
use crate::propose::providers::FIRST_FOR_UPGRADES;
use crate::propose::upgrade::{
    Difference, Objects, Problem, Subject, Upgraded, in_block, in_read, remedy_for,
};
use crate::propose::{Example, Given, Resolution, Rule, kops};

pub static RULE: Rule = Rule {
    name: "provider-schema",
    since: FIRST_FOR_UPGRADES,
    is_routine: false,
    reason: "The schemas of the old and the new provider are compared. What the stack uses and the \
             new one has removed, retyped, made required or made read-only blocks the migration. \
             What it has deprecated is a note.",
    example: Example {
        before: r#"resource "dns_a_record_set" "www" {
  colour = "red"
}"#,
        after: None,
        given: &[
            Given::Modern,
            Given::Upgrade("dns", "1.0.0..2.0.0"),
            Given::UpgradedSchema(
                "dns",
                r#"{"resource_schemas": {"dns_a_record_set": {"block": {}}}}"#,
            ),
        ],
    },
};

pub const CHECKS: &[Check] = &[Check::Module(check)];

fn check(context: &ModuleContext) -> Vec<Violation> {
    let mut violations = Vec::new();
    let Some(upgraded) = Upgraded::of(context) else {
        return violations;
    };
    let documents = context.documents();
    let (namesakes, mut objects) = (Namesakes::of(&documents), Objects::new(context));
    for document in &documents {
        let mut found = Vec::new();
        for block in &document.body.blocks {
            if let Some(subject) = upgraded.declared_by(block) {
                for difference in in_block(document, block, &subject, &namesakes.of_block(block)) {
                    found.push(violation(document, &name_of(block), &subject, difference));
                }
            }
        }
        for read in objects.uses_in(document).reads {
            if let Some(subject) = upgraded.of_type(read.mode, &read.type_name)
                && let Some(difference) = in_read(&read, &subject)
            {
                found.push(violation(document, &subject.key(), &subject, difference));
            }
        }
        if context.is_generated(document) {
            found = left_to_kops(found, &upgraded);
        }
        violations.extend(found);
    }
    violations
}

fn violation(
    document: &Document,
    what: &str,
    subject: &Subject,
    difference: Difference,
) -> Violation {
    let Difference {
        span,
        path,
        problem,
    } = difference;
    let name = if path.is_empty() { "this type" } else { &path };
    let (said, advice) = match problem {
        Problem::Removed => (
            format!("does not have {name}"),
            "The provider's upgrade guide names what takes its place.",
        ),
        Problem::Deprecated("") => (
            format!("deprecates {name}"),
            "It still works. The provider's documentation names what takes its place.",
        ),
        Problem::Deprecated(message) => (format!("deprecates {name}"), message),
        Problem::Retyped { from, to, .. } => (
            format!("has {to} for {name}, which was {from}"),
            "Convert the value.",
        ),
        Problem::IsBlock => (
            format!("takes {name} as a block"),
            "Write it without `=`, or as a `dynamic` block.",
        ),
        Problem::IsArgument => (format!("takes {name} as an argument"), "Write it with `=`."),
        Problem::AtMost(most) => (
            format!("takes at most {most} of the block {name}"),
            "Merge them.",
        ),
        Problem::Required => (
            format!("requires {name}"),
            "Set it to the value that the object has.",
        ),
        Problem::ReadOnly => (format!("sets {name} itself"), "Remove it."),
    };
    let message = format!(
        "{what}: {} {} {said}",
        subject.upgrade.name, subject.upgrade.to
    );
    let at = document.locate(span);
    let id = format!("{at}:{path}");
    let violation = if problem.is_error() {
        Violation::manual(&RULE, at, message)
    } else {
        Violation::note(&RULE, at, message)
    };
    let (release, remedy) =
        remedy_for(subject, &path).unwrap_or_else(|| (subject.upgrade.to, advice.to_owned()));
    violation
        .about(id)
        .of_upgrade(subject.upgrade.name, release)
        .remedy(remedy)
}

/// The next `kops update` would undo an edit, so the first error stands for all and names the release to use.
fn left_to_kops(mut found: Vec<Violation>, upgraded: &Upgraded) -> Vec<Violation> {
    found.sort_by_key(|violation| violation.finding.fix != Resolution::Manual);
    found.truncate(1);
    let aws = upgraded.all().find(|upgrade| upgrade.name == "aws");
    let release = aws.map_or("a later release of kOps".to_owned(), |aws| {
        format!("kOps {} or later", kops::first_for_aws(aws.to))
    });
    let remedy = format!(
        "kOps generates this file, so it is not edited. Upgrade the cluster one release at a time to {release}, \
         regenerate with `kops update cluster --target=terraform`, and then upgrade the providers."
    );
    found
        .into_iter()
        .map(|violation| violation.remedy(&remedy))
        .collect()
}
