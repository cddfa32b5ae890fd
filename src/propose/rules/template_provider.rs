//! Replaces the archived template provider by Terraform's own functions and by the cloudinit provider.

use std::collections::{BTreeMap, HashSet};

use crate::config::modern::{declared, each_reference, referent};
use crate::config::reference::Symbol;
use crate::propose::check::{
    Check, Document, Fix, ModuleContext, Violation, required_providers_in,
};
use crate::propose::providers::FIRST_FOR_UPGRADES;
use crate::propose::providers::{CLOUDINIT, TEMPLATE};
use crate::propose::upgrade::{Form, Rendering, comments_above};
use crate::propose::{Example, Given, Rule};
use crate::state::Mode;
use crate::syntax::hcl2::{Block, Expr, Kind, TraversalStep};
use crate::syntax::{Edit, Span};

pub static RULE: Rule = Rule {
    name: "template-provider",
    since: FIRST_FOR_UPGRADES,
    is_routine: false,
    reason: "The template provider is archived, and has no build for Apple silicon. An upgrade \
             replaces it by `templatefile`, plain strings and the cloudinit provider, which \
             render the same text.",
    example: Example {
        before: r#"data "template_file" "motd" {
  template = "Welcome to $${site}"
  vars     = { site = var.site }
}"#,
        after: Some(
            r#"locals {
  motd = "Welcome to ${var.site}"
}"#,
        ),
        given: &[
            Given::Modern,
            Given::File("other.tf", r#"variable "site" {}"#),
            Given::Upgrade("template", "latest"),
        ],
    },
};

// The references change first, so that a template which reads another moves with the new reference in it.
pub const CHECKS: &[Check] = &[
    Check::Module(check_dependencies),
    Check::Module(check_references),
    Check::Module(check_blocks),
    Check::Module(check_cloudinit),
    Check::Module(check_settings),
];

const FILE: &str = "template_file";
const OLD_CLOUDINIT: &str = "template_cloudinit_config";
const NEW_CLOUDINIT: &str = "cloudinit_config";
const KEEP: &str = "To go on using the provider, add --provider template=keep.";

fn documents(context: &ModuleContext) -> Vec<Document> {
    if context
        .inputs
        .providers
        .is_replaced(&context.module.dir, TEMPLATE)
    {
        context.documents()
    } else {
        Vec::new()
    }
}

fn template_name(symbol: Symbol<'_>) -> Option<&str> {
    match symbol {
        Symbol::Resource {
            mode: Mode::Data,
            type_name: FILE,
            name,
        } => Some(name),
        _ => None,
    }
}

/// A template that becomes a local value.
struct Template<'a> {
    document: &'a Document,
    block: &'a Block,
    local: String,
}

/// By name. The choice of each local value's name does not depend on the references.
fn templates(documents: &[Document]) -> BTreeMap<&str, Template<'_>> {
    let locals = documents
        .iter()
        .flat_map(|document| document.body.blocks("locals"));
    let mut taken: HashSet<String> = locals
        .flat_map(|block| &block.body.attributes)
        .map(|local| local.name.text.clone())
        .collect();
    let mut templates = BTreeMap::new();
    for document in documents {
        for block in &document.body.blocks {
            if let Some(name) = declared(block).and_then(template_name) {
                let mut local = name.to_owned();
                while taken.contains(&format!("{local}_template")) || !taken.insert(local.clone()) {
                    local += "_rendered";
                }
                templates.entry(name).or_insert(Template {
                    document,
                    block,
                    local,
                });
            }
        }
    }
    templates
}

/// A local value cannot have `depends_on`, and needs none for what it refers to anyway.
fn check_dependencies(context: &ModuleContext) -> Vec<Violation> {
    let (documents, mut violations) = (documents(context), Vec::new());
    for template in templates(&documents).values() {
        let Template {
            document, block, ..
        } = *template;
        let Some(listed) = block.body.attribute("depends_on") else {
            continue;
        };
        let symbol = |expr: &Expr| referent(&expr.words()).map(|(symbol, _)| symbol.to_string());
        let mut read = HashSet::new();
        each_reference(block, &mut |reference| {
            if !listed.value.span.contains(reference.span) {
                read.insert(symbol(reference));
            }
        });
        if listed
            .value
            .elements()
            .iter()
            .all(|dependency| read.contains(&symbol(dependency)))
        {
            violations.push(replaced(
                template,
                Fix::edit(document, document.remove(listed.span())),
            ));
        }
    }
    violations
}

/// Where a reference reads `rendered`: the span to drop, and whether a splat has to make a list of a single text.
fn rendered_step(document: &Document, reference: &Expr, is_repeated: bool) -> Option<(Span, bool)> {
    let Kind::Reference(_, steps) = &reference.kind else {
        return None;
    };
    let (name, rest) = (steps.get(1)?.name()?, &steps[2..]);
    let mut dependencies = document
        .body
        .blocks
        .iter()
        .filter_map(|block| block.body.get("depends_on"));
    if rest.is_empty() && dependencies.any(|listed| listed.span.contains(reference.span)) {
        return Some((Span::at(name.span.end), false));
    }
    let (position, last) = rest
        .iter()
        .enumerate()
        .find(|(_, step)| step.name().is_some_and(|name| name.text == "rendered"))?;
    let end = last.name()?.span;
    match &rest[..position] {
        [TraversalStep::Splat] => {
            // After `[*]`, a further step would apply to each text.
            let has_more = rest.len() > 2 && !document.text(reference.span).contains(".*.");
            (!has_more).then_some((Span::new(name.span.end, end.end), !is_repeated))
        }
        [] | [_] => Some((Span::new(end.start - 1, end.end), false)),
        _ => None,
    }
}

/// Leads the references that read only the text to the local value. Any other use keeps the template an object.
fn check_references(context: &ModuleContext) -> Vec<Violation> {
    let documents = documents(context);
    let templates = templates(&documents);
    let mut edits: BTreeMap<&str, Option<Fix>> = templates
        .keys()
        .map(|name| (*name, Some(Fix::default())))
        .collect();
    each_use(
        &documents,
        &templates,
        |document, reference, name, head, template| {
            let body = &template.block.body;
            let is_repeated = body.get("count").or(body.get("for_each")).is_some();
            let Some(fix) = edits.get_mut(name) else {
                return;
            };
            let local = format!("local.{}", template.local);
            match (
                rendered_step(document, reference, is_repeated),
                fix.as_mut(),
            ) {
                (Some((step, true)), Some(fix)) => fix.add_edits(
                    document,
                    vec![Edit::replace(head.to(step), format!("[{local}]"))],
                ),
                (Some((step, false)), Some(fix)) => fix.add_edits(
                    document,
                    vec![Edit::replace(head, local), Edit::replace(step, "")],
                ),
                _ => *fix = None,
            }
        },
    );
    let mut violations = Vec::new();
    for (name, fix) in edits {
        if let Some(fix) = fix {
            violations.push(replaced(&templates[name], fix));
        }
    }
    violations
}

/// Visits each reference to a template, with the template's name and the span of `data.template_file.NAME`.
fn each_use<'a>(
    documents: &'a [Document],
    templates: &BTreeMap<&'a str, Template<'a>>,
    mut visit: impl FnMut(&'a Document, &'a Expr, &'a str, Span, &Template<'a>),
) {
    for document in documents.iter().filter(|_| !templates.is_empty()) {
        for block in &document.body.blocks {
            each_reference(block, &mut |reference| {
                let words = reference.words();
                if let Some(name) = referent(&words).and_then(|(symbol, _)| template_name(symbol))
                    && let Some((name, template)) = templates.get_key_value(name)
                {
                    visit(
                        document,
                        reference,
                        name,
                        words[0].span.to(words[2].span),
                        template,
                    );
                }
            });
        }
    }
}

/// Two steps may report one template, in the same words.
fn replaced(template: &Template, fix: Fix) -> Violation {
    let at = template.document.locate(template.block.labels[0].span);
    let message = format!(
        "data.{FILE}.{}: the template provider is archived",
        template.block.label(1)
    );
    Violation::automatic(&RULE, at, message, fix).remedy(format!(
        "Replaced by local.{}, which has the same text.",
        template.local
    ))
}

fn check_blocks(context: &ModuleContext) -> Vec<Violation> {
    let documents = documents(context);
    let templates = templates(&documents);
    let (mut violations, mut whole_uses) = (Vec::new(), Vec::new());
    each_use(
        &documents,
        &templates,
        |document, reference, name, head, template| {
            let Kind::Reference(_, steps) = &reference.kind else {
                return;
            };
            let names = steps.iter().skip(2).filter_map(TraversalStep::name);
            if let Some(other) = names
                .take(2)
                .find(|name| ["id", "template", "vars", "filename"].contains(&&*name.text))
            {
                let message = format!(
                    "data.{FILE}.{name}: a local value cannot stand in for its {}",
                    other.text
                );
                let remedy = format!("Read `rendered` instead; `id` is its sha256(). {KEEP}");
                violations.push(
                    Violation::manual(&RULE, document.locate(other.span), message).remedy(remedy),
                );
            }
            whole_uses.push((
                name,
                document,
                Edit::replace(head, format!("local.{}", template.local)),
            ));
        },
    );
    for (name, template) in &templates {
        let Template {
            document,
            block,
            local,
        } = template;
        let form = if whole_uses.iter().any(|(used, ..)| used == name) {
            Form::Object
        } else {
            Form::Text
        };
        let is_inside = |(_, other, edit): &&(&str, &Document, Edit)| {
            other.real_path == document.real_path && block.braces.contains(edit.span)
        };
        let rendering = Rendering {
            context,
            document,
            block,
            local,
            form,
            edits: whole_uses
                .iter()
                .filter(is_inside)
                .map(|(.., edit)| edit.clone())
                .collect(),
        };
        let is_overridden = documents
            .iter()
            .flat_map(|other| &other.body.blocks)
            .filter(|other| declared(other) == declared(block))
            .count()
            > 1;
        match if is_overridden {
            Err("an override file changes it")
        } else {
            rendering.locals()
        } {
            Ok(text) => violations.push(replaced(
                template,
                Fix::edit(document, Edit::replace(block.span(), text)),
            )),
            Err(why) => {
                let message =
                    format!("data.{FILE}.{name} cannot be replaced by a local value: {why}");
                let remedy = format!("Write it with templatefile(). {KEEP}");
                violations.push(
                    Violation::manual(&RULE, document.locate(block.labels[0].span), message)
                        .remedy(remedy),
                );
            }
        }
    }
    for (name, document, edit) in whole_uses {
        let is_inside = |template: &Template| {
            template.document.real_path == document.real_path
                && template.block.braces.contains(edit.span)
        };
        if !templates.values().any(is_inside) {
            violations.push(replaced(&templates[name], Fix::edit(document, edit)));
        }
    }
    violations
}

fn check_cloudinit(context: &ModuleContext) -> Vec<Violation> {
    let documents = documents(context);
    let (mut violations, mut fix) = (Vec::new(), Fix::default());
    for document in &documents {
        for block in &document.body.blocks {
            let Some(
                symbol @ Symbol::Resource {
                    mode, type_name, ..
                },
            ) = declared(block)
            else {
                continue;
            };
            let at = document.locate(block.labels[0].span);
            let message = format!("{symbol}: the template provider is archived");
            if (mode, type_name) == (Mode::Data, OLD_CLOUDINIT) {
                let mut own =
                    Fix::edit(document, Edit::replace(block.labels[0].span, NEW_CLOUDINIT));
                own.add_edits(
                    document,
                    Vec::from_iter(
                        block
                            .body
                            .attribute("provider")
                            .map(|named| document.remove_from(block, named)),
                    ),
                );
                own.requirements.provider(CLOUDINIT).source =
                    context.provider_source(CLOUDINIT).map(str::to_owned);
                violations.push(
                    Violation::automatic(&RULE, at, message, own)
                        .remedy(format!("Replaced by {NEW_CLOUDINIT}.")),
                );
            } else if type_name.starts_with("template_") && (mode, type_name) != (Mode::Data, FILE)
            {
                let remedy = format!("Write the files with local_file and templatefile(). {KEEP}");
                violations.push(Violation::manual(&RULE, at, message).remedy(remedy));
            }
        }
        for block in &document.body.blocks {
            each_reference(block, &mut |reference| {
                if let [mode, type_name, ..] = &reference.words()[..]
                    && mode.text == "data"
                    && type_name.text == OLD_CLOUDINIT
                {
                    fix.add_edits(document, vec![Edit::replace(type_name.span, NEW_CLOUDINIT)]);
                }
            });
        }
    }
    if let Some(first) = violations
        .iter_mut()
        .find(|violation| !violation.fix.edits.is_empty())
    {
        first.fix.merge(fix);
    }
    violations
}

/// Removes what names the provider, since `init` would go on installing it.
fn check_settings(context: &ModuleContext) -> Vec<Violation> {
    let mut violations = Vec::new();
    for document in documents(context) {
        let source = &document.source.text;
        let mut spans = Vec::new();
        for block in document
            .body
            .blocks("provider")
            .filter(|block| block.label(0) == TEMPLATE)
        {
            spans.push(comments_above(source, block.span().start).to(block.span()));
        }
        for block in required_providers_in(&document) {
            spans.extend(block.body.attribute(TEMPLATE).map(|entry| entry.span()));
        }
        for call in document.body.blocks("module") {
            for (key, value) in call.body.get("providers").map_or(&[][..], Expr::entries) {
                if key
                    .words()
                    .first()
                    .is_some_and(|word| word.text == TEMPLATE)
                {
                    let comma = usize::from(
                        source[value.span.end..].starts_with(',') && !document.is_json(),
                    );
                    spans.push(Span::new(key.span.start, value.span.end + comma));
                }
            }
        }
        for span in spans {
            let fix = Fix::edit(&document, document.remove(span));
            let message = "the template provider is archived, and no longer needed";
            violations.push(
                Violation::automatic(&RULE, document.locate(span), message, fix).remedy("Removed."),
            );
        }
    }
    violations
}
