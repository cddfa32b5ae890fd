//! The changes of an upgraded provider that the catalogue can make.

use std::collections::{HashMap, HashSet};

use crate::config::modern::{declared, each_reference, referent};
use crate::config::reference::Symbol;
use crate::propose::check::{Check, Document, Fix, ModuleContext, Violation};
use crate::propose::providers::FIRST_FOR_UPGRADES;
use crate::propose::providers::changes::{Change, Entry};
use crate::propose::upgrade::{
    Escape, Objects, Subject, Upgraded, by_hand, done, keep_read, upgrade_block, what_changed,
    written,
};
use crate::propose::{Example, Given, Rule};
use crate::state::Mode;
use crate::syntax::hcl2::{Block, Kind};
use crate::syntax::{Edit, Span};

pub static RULE: Rule = Rule {
    name: "provider-upgrade",
    since: FIRST_FOR_UPGRADES,
    is_routine: false,
    reason: "A later release of a provider renames, moves or removes something, or gives it another \
             value. The configuration is rewritten so that it means what it did.",
    example: Example {
        before: r#"value = aws_db_instance.orders.id"#,
        after: Some(r#"value = aws_db_instance.orders.identifier"#),
        given: &[
            Given::Within(r#"output "database""#),
            Given::Modern,
            Given::File("other.tf", r#"resource "aws_db_instance" "orders" {}"#),
            Given::Upgrade("aws", "4.67.0..5.0.0"),
        ],
    },
};

// Reads come first, since the later steps write references that are meant for the new release.
pub const CHECKS: &[Check] = &[
    Check::Module(check_reads),
    Check::Module(check_blocks),
    Check::Module(check_types),
    Check::Module(check_moved_attributes),
];

fn check_reads(context: &ModuleContext) -> Vec<Violation> {
    let mut violations = Vec::new();
    let Some(upgraded) = Upgraded::of(context) else {
        return violations;
    };
    let mut objects = Objects::new(context);
    for document in context.own_documents() {
        let (uses, mut replaced) = (objects.uses_in(&document), Span::at(0));
        for escape in uses.escapes {
            violations.extend(unfollowed(&document, &escape, &upgraded));
        }
        for read in uses.reads {
            let Some(subject) = upgraded.of_type(read.mode, &read.type_name) else {
                continue;
            };
            // A read that has become a constant takes those inside it along.
            if replaced.contains(read.whole) {
                continue;
            }
            let kept = keep_read(&document, &read, &subject);
            if let Some(edit) = kept
                .edits
                .iter()
                .find(|edit| edit.span.start == read.whole.start && edit.span.end == read.step.end)
            {
                replaced = edit.span;
            }
            let (span, mut fix) = (read.path[0].span, Fix::edits(&document, kept.edits));
            let what = format!("{}.{}", subject.key(), read.path[0].text);
            for entry in kept.made {
                violations.push(made(
                    &document,
                    span,
                    &what,
                    &subject,
                    entry,
                    std::mem::take(&mut fix),
                ));
            }
            if let Some(name) = kept.listed {
                let (provider, to) = (subject.upgrade.name, subject.upgrade.to);
                let message = format!(
                    "{}: in {provider} {to}, {name} is a set and no list",
                    subject.key()
                );
                violations.push(
                    Violation::automatic(&RULE, document.locate(span), message, fix).of_upgrade(provider, to)
                        .remedy("Wrapped in tolist(). The plan shows whether an element has changed its place."),
                );
            }
        }
    }
    violations
}

/// The finding for instances that are lost from sight, if an attribute of theirs changes its value unnoticed.
fn unfollowed(document: &Document, escape: &Escape, upgraded: &Upgraded) -> Option<Violation> {
    let subject = upgraded.of_type(escape.mode, &escape.type_name)?;
    let entry = subject
        .due()
        .into_iter()
        .find(|entry| match &entry.change {
            Change::KeepValue { name, .. } => {
                escape.attribute.as_ref().is_none_or(|read| read == name)
            }
            _ => false,
        })?;
    let message = format!(
        "{}, and its reads cannot be followed from here",
        message(&subject.key(), &subject, entry)
    );
    let remedy = format!(
        "Read the attributes from the resource itself, or check each later read. {}",
        by_hand(entry)?
    );
    Some(
        Violation::manual(&RULE, document.locate(escape.span), message)
            .of_upgrade(subject.upgrade.name, &entry.release)
            .remedy(remedy),
    )
}

fn check_blocks(context: &ModuleContext) -> Vec<Violation> {
    let mut violations = Vec::new();
    let Some(upgraded) = Upgraded::of(context) else {
        return violations;
    };
    let all = context.documents();
    let (taken, nullable, namesakes) = (
        declared_in(&all),
        nullable(context, &all),
        Namesakes::of(&all),
    );
    for document in context.own_documents() {
        for block in &document.body.blocks {
            let Some(subject) = upgraded.declared_by(block) else {
                continue;
            };
            let applied = upgrade_block(
                &document,
                block,
                &subject,
                &namesakes.of_block(block),
                &taken,
                &nullable,
            );
            let (what, mut fix) = (name_of(block), Fix::edits(&document, applied.edits));
            for entry in applied.made {
                violations.push(made(
                    &document,
                    place(block, entry),
                    &what,
                    &subject,
                    entry,
                    std::mem::take(&mut fix),
                ));
            }
            // The rule `provider-schema` finds the others again.
            for entry in applied
                .left
                .into_iter()
                .filter(|entry| entry.change.needs_crossing())
            {
                let at = document.locate(place(block, entry));
                let remedy = by_hand(entry).unwrap_or_default();
                violations.push(
                    Violation::manual(&RULE, at, message(&what, &subject, entry))
                        .of_upgrade(subject.upgrade.name, &entry.release)
                        .remedy(remedy),
                );
            }
        }
    }
    violations
}

fn check_types(context: &ModuleContext) -> Vec<Violation> {
    let Some(upgraded) = Upgraded::of(context) else {
        return Vec::new();
    };
    let (taken, documents) = (declared_in(&context.documents()), context.own_documents());
    let mut renamed: HashMap<String, (&str, Violation)> = HashMap::new();
    for document in &documents {
        for block in &document.body.blocks {
            if let Some(symbol @ Symbol::Resource { mode, name, .. }) = declared(block)
                && let Some(subject) = upgraded.declared_by(block)
                && let Some((entry, type_name)) = subject.rename()
                && !taken.contains(&Symbol::Resource { mode, type_name, name }.to_string())
                // In JSON one label covers all the blocks of a type.
                && !document.is_json()
            {
                let span = block.labels[0].span;
                let first = || {
                    (
                        type_name,
                        made(
                            document,
                            span,
                            &name_of(block),
                            &subject,
                            entry,
                            Fix::default(),
                        ),
                    )
                };
                let (_, violation) = renamed.entry(symbol.to_string()).or_insert_with(first);
                violation
                    .fix
                    .add_edits(document, vec![Edit::replace(span, type_name)]);
            }
        }
    }
    for document in documents
        .iter()
        .filter(|_| !renamed.is_empty())
        .collect::<Vec<_>>()
    {
        for block in &document.body.blocks {
            // The source of a move is declared no more, but has to keep the type of its destination.
            let partner = block
                .body
                .get("from")
                .filter(|_| block.kind.text == "moved");
            each_reference(block, &mut |reference| {
                let words = reference.words();
                if let Some((symbol, length)) = referent(&words)
                    && let Some((type_name, violation)) = renamed.get_mut(&symbol.to_string())
                {
                    let old = &words[length - 2];
                    let same = partner
                        .iter()
                        .flat_map(|from| from.words())
                        .filter(|word| word.text == old.text);
                    let spans = same.map(|word| word.span).chain([old.span]);
                    violation.fix.add_edits(
                        document,
                        spans.map(|span| Edit::replace(span, *type_name)).collect(),
                    );
                }
            });
        }
    }
    renamed
        .into_values()
        .map(|(_, violation)| violation)
        .collect()
}

/// Leads the reads of an attribute to the resource that has been split off with it.
fn check_moved_attributes(context: &ModuleContext) -> Vec<Violation> {
    let mut violations = Vec::new();
    let Some(upgraded) = Upgraded::of(context) else {
        return violations;
    };
    let all = context.documents();
    let mut objects = Objects::new(context);
    for document in context.own_documents() {
        for read in objects.uses_in(&document).reads {
            let Some(subject) = upgraded.of_type(read.mode, &read.type_name) else {
                continue;
            };
            let instance = document.text(Span::new(read.whole.start, read.step.start));
            for entry in subject.due() {
                if let Change::Split(split) = &entry.change
                    && split.attributes.contains(&read.path[0].text)
                    && let Some(rest) = instance.strip_prefix(&read.type_name)
                    && let Some(name) = rest.split(['.', '[']).nth(1)
                    && has_same_instances(&all, &read.type_name, &split.to, name)
                {
                    let span = Span::new(read.whole.start, read.whole.start + read.type_name.len());
                    let fix = Fix::edit(&document, Edit::replace(span, &split.to));
                    let what = format!("{}.{}", read.type_name, read.path[0].text);
                    let violation = made(&document, read.path[0].span, &what, &subject, entry, fix);
                    violations.push(violation.remedy("It is read from that resource now."));
                }
            }
        }
    }
    violations
}

/// Whether the resource `new.name` has an instance for each of `old.name`, under the same key.
fn has_same_instances(documents: &[Document], old: &str, new: &str, name: &str) -> bool {
    let repetition = |type_name| {
        let symbol = Symbol::Resource {
            mode: Mode::Managed,
            type_name,
            name,
        };
        documents.iter().find_map(|document| {
            let body = &document
                .body
                .blocks
                .iter()
                .find(|block| declared(block) == Some(symbol))?
                .body;
            Some(
                body.get("count")
                    .or(body.get("for_each"))
                    .map(|value| document.text(value.span)),
            )
        })
    };
    let own = repetition(new);
    own.is_some()
        && (own == repetition(old) || own.flatten() == Some(&format!("length({old}.{name})")))
}

/// The violation for an entry whose change `fix` makes.
fn made(
    document: &Document,
    span: Span,
    what: &str,
    subject: &Subject,
    entry: &Entry,
    mut fix: Fix,
) -> Violation {
    let (at, message) = (document.locate(span), message(what, subject, entry));
    let upgrade = subject.upgrade;
    if entry.change.needs_crossing() && upgrade.divides_stacks(&entry.release) {
        let message = format!(
            "{message}, and one of the module's stacks has {} already",
            upgrade.newest_from
        );
        return Violation::manual(&super::PROVIDER_CONFLICT, at, message)
            .remedy("Give each stack its own copy of the module, or say which version it was written for with a pin in it.");
    }
    fix.requirements.provider(upgrade.name).at_least = Some(entry.release.clone());
    let id = format!("{at}:{}", entry.change.paths().join(","));
    Violation::automatic(&RULE, at, message, fix)
        .about(id)
        .of_upgrade(upgrade.name, &entry.release)
        .remedy(done(&entry.change))
}

fn message(what: &str, subject: &Subject, entry: &Entry) -> String {
    format!(
        "{what}: {} {} {}",
        subject.upgrade.name,
        entry.release,
        what_changed(&entry.change)
    )
}

fn place(block: &Block, entry: &Entry) -> Span {
    let mut places = entry
        .change
        .paths()
        .iter()
        .flat_map(|path| written(&block.body, path));
    places
        .next()
        .unwrap_or(block.labels.first().unwrap_or(&block.kind).span)
}

pub(super) fn name_of(block: &Block) -> String {
    declared(block).map_or_else(
        || format!("provider {}", block.label(0)),
        |symbol| symbol.to_string(),
    )
}

fn declared_in(documents: &[Document]) -> HashSet<String> {
    let blocks = documents.iter().flat_map(|document| &document.body.blocks);
    blocks
        .filter_map(declared)
        .map(|symbol| symbol.to_string())
        .collect()
}

/// The variables and local values that may be null. 0.11 had no null, so its modules are given none.
fn nullable(context: &ModuleContext, documents: &[Document]) -> HashSet<String> {
    let mut nullable = HashSet::new();
    let mut values = Vec::new();
    for block in documents.iter().flat_map(|document| &document.body.blocks) {
        match &*block.kind.text {
            "variable" if !context.is_legacy() => {
                let refuses_null = block
                    .body
                    .get("nullable")
                    .is_some_and(|flag| matches!(&flag.kind, Kind::Scalar(flag) if *flag == false));
                nullable
                    .extend((!refuses_null).then(|| Symbol::Variable(block.label(0)).to_string()));
            }
            "locals" => values.extend(
                block
                    .body
                    .attributes
                    .iter()
                    .map(|local| (Symbol::Local(&local.name.text), &local.value)),
            ),
            _ => {}
        }
    }
    // One may be made from another that is declared after it.
    for _ in 0..2 {
        for (symbol, value) in &values {
            let mut has_null = false;
            value.walk(&mut |expr| {
                has_null |= match &expr.kind {
                    Kind::Scalar(scalar) => scalar.is_null(),
                    Kind::Reference(..) => referent(&expr.words())
                        .is_some_and(|(other, _)| nullable.contains(&other.to_string())),
                    _ => false,
                }
            });
            if has_null {
                nullable.insert(symbol.to_string());
            }
        }
    }
    nullable
}

/// The blocks of a module that override files merge.
pub(super) struct Namesakes<'a>(HashMap<String, Vec<&'a Block>>);

impl<'a> Namesakes<'a> {
    pub(super) fn of(documents: &'a [Document]) -> Self {
        let mut by_name: HashMap<String, Vec<&Block>> = HashMap::new();
        if documents.iter().any(Document::is_override) {
            for block in documents.iter().flat_map(|document| &document.body.blocks) {
                by_name.entry(name_of(block)).or_default().push(block);
            }
        }
        Self(by_name)
    }

    pub(super) fn of_block(&self, block: &Block) -> Vec<&'a Block> {
        let all = self.0.get(&name_of(block)).into_iter().flatten().copied();
        all.filter(|other| !std::ptr::eq(*other, block)).collect()
    }
}
