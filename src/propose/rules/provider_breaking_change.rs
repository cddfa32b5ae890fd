//! A provider's own breaking changes, where the version for the target has them.

use std::collections::{HashMap, HashSet};

use crate::config::modern::{declared, each_reference, referent};
use crate::config::reference::Symbol;
use crate::propose::check::{Check, Document, ModuleContext, Violation};
use crate::propose::providers::changes::{self, Change, Entry, PROVIDER_BLOCK, type_key};
use crate::propose::providers::{Pick, ProviderChoice};
use crate::propose::upgrade::{Upgraded, arguments_at, is_left_out, written};
use crate::propose::{Example, Given, Rule};
use crate::state::Mode;
use crate::syntax::Span;
use crate::syntax::hcl2::{Block, Expr, Kind, TraversalStep};
use crate::version::{Release, Version};

pub static RULE: Rule = Rule {
    name: "provider-breaking-change",
    since: Release::V0_12,
    is_routine: false,
    reason: "The first provider version that works with 0.12 may lie beyond a major release of \
             the provider's own. An upgrade may also cross a change of behaviour, which no schema \
             shows; that is a note.",
    example: Example {
        before: r#"resource "aws_route53_zone" "internal" {
  vpc_id = "vpc-1a2b"
}"#,
        after: None,
        given: &[Given::File(
            "other.tf",
            r#"provider "aws" { version = "~> 1.21" }"#,
        )],
    },
};

pub const CHECKS: &[Check] = &[Check::Module(check)];

/// A change that concerns the module.
#[derive(Clone, Copy)]
struct Relevant {
    breaking: &'static Entry,
    blocks_migration: bool,
}

/// A place that a change concerns.
struct Use {
    relevant: Relevant,
    symbol: String,
    span: Span,
    /// The argument or attribute, if the change is not one of the whole type.
    name: String,
}

/// A `provider` block stands under the provider's name.
type ByType<'a> = HashMap<(Mode, &'a str), Vec<Relevant>>;

fn check(context: &ModuleContext) -> Vec<Violation> {
    let by_type = relevant_changes(context);
    let mut violations = Vec::new();
    let mut noted_defaults = HashSet::new();
    for document in context.documents_with(&telling_words(&by_type)) {
        let mut uses = Vec::new();
        for block in &document.body.blocks {
            find_in_declaration(&document, block, &by_type, &mut uses);
            each_reference(block, &mut |reference| {
                find_in_reference(reference, &by_type, &mut uses)
            });
        }
        for found in uses {
            let breaking = found.relevant.breaking;
            // A changed default concerns every resource of its type, and is said once.
            let is_default = matches!(
                breaking.change,
                Change::ChangedDefaults { .. } | Change::ChangedType
            );
            if !is_default || noted_defaults.insert(&breaking.remedy) {
                violations.push(violation(&document, found));
            }
        }
    }
    violations
}

fn relevant_changes<'a>(context: &ModuleContext<'a>) -> ByType<'a> {
    let mut by_type = ByType::new();
    for resource in &context.module.outline.resources {
        by_type
            .entry((resource.mode, &resource.type_name))
            .or_insert_with(|| {
                let providers = context.inputs.providers;
                let choices = providers.choices_for(&context.module.dir, resource.provider_name());
                // A change counts as it does for the stack that it hits hardest.
                let heaviest = |breaking| {
                    choices
                        .iter()
                        .filter_map(|choice| weigh(breaking, choice, context.is_legacy()))
                        .max_by_key(|relevant| relevant.blocks_migration)
                };
                changes::of_type(
                    resource.provider_name(),
                    &type_key(resource.mode, &resource.type_name),
                )
                .into_iter()
                .filter_map(heaviest)
                .collect()
            });
    }
    let Some(upgraded) = Upgraded::of(context) else {
        return by_type;
    };
    for ((mode, type_name), relevant) in &mut by_type {
        if let Some(subject) = upgraded.of_type(*mode, type_name) {
            // The new schema knows best what is gone or required by now.
            relevant.retain(|found| !found.blocks_migration || !subject.upgrade.has_new_schema());
            relevant.extend(changed_behaviour(subject.entries(), |release| {
                subject.upgrade.crosses(release)
            }));
        }
    }
    for upgrade in upgraded.all() {
        let entries = changes::of_type(upgrade.name, PROVIDER_BLOCK);
        by_type.insert(
            (Mode::Managed, upgrade.name),
            changed_behaviour(entries, |release| upgrade.crosses(release)),
        );
    }
    by_type
}

fn changed_behaviour(
    entries: Vec<&'static Entry>,
    is_crossed: impl Fn(&Version) -> bool,
) -> Vec<Relevant> {
    let mut relevant = Vec::new();
    for breaking in entries
        .into_iter()
        .filter(|entry| is_crossed(&entry.release))
    {
        if let Change::ChangedArguments { .. }
        | Change::ChangedAttributes { .. }
        | Change::ChangedDefaults { .. }
        | Change::ChangedType = breaking.change
        {
            relevant.push(Relevant {
                breaking,
                blocks_migration: false,
            });
        }
    }
    relevant
}

/// How a change weighs on a module, if at all.
fn weigh(breaking: &'static Entry, choice: &ProviderChoice, is_legacy: bool) -> Option<Relevant> {
    let release = &breaking.release;
    // What an upgrade crosses beyond that is for the rules `provider-upgrade` and `provider-schema`.
    let target = choice
        .before()?
        .version()
        .filter(|version| *version >= release)?;
    let is_crossed = match &choice.today {
        Pick::Installed(today) => today < release,
        Pick::Wanted(today) => {
            !today.range.allows(target) && today.best.as_ref().is_none_or(|best| best < release)
        }
    };
    // A 0.11 module may run with an older version than any that is installed here.
    let may_be_crossed = is_crossed || is_legacy;
    let (is_relevant, blocks_migration) = match breaking.change {
        Change::RemovedType
        | Change::RemovedArguments { .. }
        | Change::RequiredArguments { .. } => (may_be_crossed, true),
        // A removed attribute reads as null, so it may have been harmless for a long time.
        Change::RemovedAttributes { .. } => (may_be_crossed, is_crossed),
        Change::ChangedArguments { .. }
        | Change::ChangedAttributes { .. }
        | Change::ChangedDefaults { .. } => (is_crossed && is_legacy, false),
        _ => return None,
    };
    is_relevant.then_some(Relevant {
        breaking,
        blocks_migration,
    })
}

/// A file that has none of these words needs no parsing.
fn telling_words<'a>(by_type: &ByType<'a>) -> Vec<&'a str> {
    let mut words = Vec::new();
    for ((_, type_name), changes) in by_type {
        for relevant in changes {
            match &relevant.breaking.change {
                Change::RemovedType
                | Change::ChangedType
                | Change::RequiredArguments { .. }
                | Change::ChangedDefaults { .. } => {
                    words.push(*type_name);
                }
                other => words.extend(
                    other
                        .paths()
                        .iter()
                        .filter_map(|path| path.rsplit('.').next()),
                ),
            }
        }
    }
    words
}

fn changes_of<'a>(by_type: &'a ByType<'a>, symbol: Symbol<'a>) -> &'a [Relevant] {
    let Symbol::Resource {
        mode, type_name, ..
    } = symbol
    else {
        return &[];
    };
    by_type.get(&(mode, type_name)).map_or(&[], Vec::as_slice)
}

fn find_in_declaration(document: &Document, block: &Block, by_type: &ByType, uses: &mut Vec<Use>) {
    let relevant = match declared(block) {
        Some(symbol) => changes_of(by_type, symbol),
        None if block.kind.text == PROVIDER_BLOCK => by_type
            .get(&(Mode::Managed, block.label(0)))
            .map_or(&[][..], Vec::as_slice),
        None => return,
    };
    let header = block.labels.first().unwrap_or(&block.kind).span;
    for &relevant in relevant {
        let mut add = |span, name: &str| {
            uses.push(Use {
                relevant,
                symbol: super::provider_upgrade::name_of(block),
                span,
                name: name.to_owned(),
            });
        };
        match &relevant.breaking.change {
            Change::RemovedType | Change::ChangedType => add(header, ""),
            Change::ChangedArguments { names, fine } if !fine.is_empty() => {
                for name in names {
                    for argument in arguments_at(block, name) {
                        if !argument
                            .value
                            .elements()
                            .iter()
                            .all(|value| fine.iter().any(|text| text == document.string(value)))
                        {
                            add(argument.name.span, name);
                        }
                    }
                }
            }
            Change::ChangedDefaults { unless, .. }
                if unless
                    .iter()
                    .any(|name| !written(&block.body, name).is_empty()) => {}
            Change::RemovedArguments { names } | Change::ChangedArguments { names, .. } => {
                for name in names {
                    for span in written(&block.body, name) {
                        add(span, name);
                    }
                }
            }
            // An override file need not repeat an argument.
            Change::RequiredArguments { names } | Change::ChangedDefaults { names, .. }
                if !document.is_override() =>
            {
                for name in names {
                    if is_left_out(&block.body, name) {
                        add(header, name);
                    }
                }
            }
            _ => {}
        }
    }
}

fn find_in_reference(reference: &Expr, by_type: &ByType, uses: &mut Vec<Use>) {
    let words = reference.words();
    let (Some((symbol, length)), Kind::Reference(_, steps)) = (referent(&words), &reference.kind)
    else {
        return;
    };
    let mut after_symbol = steps
        .iter()
        .filter_map(TraversalStep::name)
        .skip(length - 1);
    let Some(attribute) = after_symbol.find(|name| name.text.parse::<u64>().is_err()) else {
        return;
    };
    for &relevant in changes_of(by_type, symbol) {
        if let Change::RemovedAttributes { names } | Change::ChangedAttributes { names } =
            &relevant.breaking.change
            && names.contains(&attribute.text)
        {
            uses.push(Use {
                relevant,
                symbol: symbol.to_string(),
                span: attribute.span,
                name: attribute.text.clone(),
            });
        }
    }
}

fn violation(document: &Document, found: Use) -> Violation {
    let Use {
        relevant,
        symbol,
        span,
        name,
    } = found;
    let Entry {
        provider,
        release,
        change,
        remedy,
        ..
    } = relevant.breaking;
    let what = match change {
        Change::RemovedType => "removed this type".to_owned(),
        Change::ChangedType => "changed its behaviour".to_owned(),
        Change::RemovedArguments { .. } | Change::RemovedAttributes { .. } => {
            format!("removed {name}")
        }
        Change::RequiredArguments { .. } => format!("requires {name}"),
        Change::ChangedDefaults { .. } => format!("changed the default of {name}"),
        _ => format!("changed the meaning of {name}"),
    };
    let message = format!("{symbol}: release {release} of its provider {what}");
    if relevant.blocks_migration {
        Violation::manual(&RULE, document.locate(span), message).remedy(remedy)
    } else {
        Violation::note(&RULE, document.locate(span), message)
            .of_upgrade(provider, release)
            .remedy(remedy)
    }
}
