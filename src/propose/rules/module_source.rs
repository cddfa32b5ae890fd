//! Module sources that name a folder without `./`.

use crate::config::ModuleSource;
use crate::propose::check::{Check, Fix, ModuleContext, Violation, quoted};
use crate::propose::{Example, Given, Rule};
use crate::syntax::Edit;
use crate::version::Release;

pub static RULE: Rule = Rule {
    name: "module-source",
    since: Release::V0_12,
    is_routine: false,
    reason: "0.12 takes a source without `./` for an address in the registry, and rejects a \
             `version` for any other.",
    example: Example {
        before: r#"source = "parts/notes""#,
        after: Some(r#"source = "./parts/notes""#),
        given: &[
            Given::Within(r#"module "notes""#),
            Given::Modern,
            Given::File("parts/notes/main.tf", r#"variable "text" {}"#),
        ],
    },
};

pub const CHECKS: &[Check] = &[Check::Module(check)];

fn check(context: &ModuleContext) -> Vec<Violation> {
    let bare_folders: Vec<&str> = context
        .module
        .sources
        .iter()
        .filter(|(_, kind)| **kind == ModuleSource::BareLocal)
        .map(|(source, _)| source.as_str())
        .collect();
    let mut violations = Vec::new();
    if bare_folders.is_empty() {
        return violations;
    }
    for document in context.documents_with(&["source"]) {
        for call in document.body.blocks("module") {
            // With a version, the call is meant for a registry even if a folder has the same name.
            if call.body.get("version").is_none()
                && let Some(source) = call.body.get("source")
                && let Some(folder) = source.as_text()
                && bare_folders.contains(&folder)
            {
                let path = match folder {
                    "." | ".." => format!("{folder}/"),
                    _ => format!("./{folder}"),
                };
                let fix = Fix::edit(&document, Edit::replace(source.span, quoted(&path)));
                let message = "0.12 takes only a source that starts with ./ or ../ for a folder";
                let violation =
                    Violation::automatic(&RULE, document.locate(source.span), message, fix);
                violations.push(violation.remedy(format!("Written as {path}.")));
            }
        }
    }
    violations
}
