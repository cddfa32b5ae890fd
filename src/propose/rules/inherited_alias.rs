//! Provider aliases that a module uses without declaring them.

mod route;

use std::collections::{BTreeMap, BTreeSet};

use self::route::{Step, route};
use crate::config::Dialect;
use crate::propose::check::{
    BodyEntry, Check, Document, Fix, ModuleContext, Violation, deciding_block, native_lines,
    provider_references, quoted,
};
use crate::propose::rule::V0_15;
use crate::propose::{Example, Given, Rule};
use crate::syntax::{Edit, Location};
use crate::version::Release;

pub static RULE: Rule = Rule {
    name: "inherited-alias",
    since: Release::V0_12,
    is_routine: false,
    reason: "In 0.11 a module can use a provider alias that only a caller declares. From 0.12 it has \
             to declare the alias, and every call on the way has to pass it.",
    example: Example {
        before: r#"source = "./copy""#,
        after: Some(
            r#"source = "./copy"

providers = {
  random.far = random.far
}"#,
        ),
        given: &[
            Given::Within(r#"module "copy""#),
            Given::File(
                "providers.tf",
                "provider \"random\" {\n  alias = \"far\"\n}\n",
            ),
            Given::File(
                "copy/main.tf",
                "resource \"random_pet\" \"a\" {\n  provider = \"random.far\"\n}\n",
            ),
        ],
    },
};

pub const CHECKS: &[Check] = &[Check::Module(check)];

/// Makes this module's part of the routes of all modules.
fn check(context: &ModuleContext) -> Vec<Violation> {
    let own = context.module.id;
    let (mut steps, mut violations) = (BTreeSet::new(), Vec::new());
    for module in &context.graph.modules {
        for address in &context.wiring[module.id].undeclared {
            let is_upgraded = ModuleContext { module, ..*context }.is_being_upgraded();
            let may_inherit =
                module.dialect == Dialect::Legacy || !context.wiring[module.id].calls.is_empty();
            match route(context, module.id, address) {
                // From 0.15 it is enough that every call passes it.
                Some(found)
                    if found.len() == 1 && context.inputs.target >= V0_15 && !is_upgraded => {}
                Some(found) => steps.extend(found),
                None if module.id == own && is_upgraded && may_inherit => {
                    violations.extend(without_route(context, address))
                }
                None => {}
            }
        }
    }
    let (mut declared, mut passed) = (Vec::new(), BTreeMap::<&str, Vec<_>>::new());
    for step in &steps {
        match step {
            Step::Declare { module, address } if *module == own => declared.push(&**address),
            Step::Pass {
                caller,
                call,
                inner,
                outer,
            } if *caller == own => {
                passed.entry(call).or_default().push((&**inner, &**outer));
            }
            _ => {}
        }
    }
    if declared.is_empty() && passed.is_empty() {
        return violations;
    }
    let documents = context.documents();
    for (call, entries) in &passed {
        violations.extend(pass(&documents, call, entries));
    }
    if let Some(first) = declared.first() {
        let first_call = || {
            let (document, block) = deciding_block(&documents, passed.keys().next()?)?;
            Some((document, document.locate(block.kind.span)))
        };
        if let Some((document, at)) = first_use(&documents, first).or_else(first_call) {
            violations.push(declare(context, &documents, document, at, &declared));
        }
    }
    violations
}

fn first_use<'a>(documents: &'a [Document], address: &str) -> Option<(&'a Document, Location)> {
    let mut references = provider_references(documents).into_iter();
    let (document, reference) =
        references.find(|(document, one)| document.string(one) == address)?;
    Some((document, document.locate(reference.span)))
}

fn without_route(context: &ModuleContext, address: &str) -> Option<Violation> {
    let (_, at) = first_use(&context.documents(), address)?;
    let message = format!(
        "this module does not declare the provider {address}, and not every use of it has a caller that does"
    );
    Some(Violation::manual(&RULE, at, message).remedy(
        "Rewrite the module together with the stacks that call it. Or add a provider block with only this alias, \
         and pass the configuration in the `providers` of every call.",
    ))
}

/// Gives a call's `providers` the entries. Default configurations are inherited beside that map, so they need none.
fn pass(documents: &[Document], call: &str, entries: &[(&str, &str)]) -> Option<Violation> {
    let (document, block) = deciding_block(documents, call)?;
    let spelled = |address: &str| {
        if document.is_json() {
            quoted(address)
        } else {
            address.to_owned()
        }
    };
    let providers = block.body.get("providers");
    let (mut edits, mut added) = (Vec::new(), Vec::new());
    let mut remedy = "Passed in `providers`.".to_owned();
    for (inner, outer) in entries {
        match providers.and_then(|map| {
            map.entries()
                .iter()
                .find(|(key, _)| document.string(key) == *inner)
        }) {
            Some((_, value)) if document.string(value) == *outer => {}
            Some((_, value)) => {
                edits.push(Edit::replace(value.span, spelled(outer)));
                remedy += &format!(
                    " 0.11 ignored the entry that gave it {}, and used {outer}.",
                    document.string(value)
                );
            }
            None => added.push(BodyEntry::Value((*inner).to_owned(), spelled(outer))),
        }
    }
    match providers {
        _ if added.is_empty() => {}
        Some(map) => edits.extend(document.add(map.span, &added)),
        None => {
            let map = [BodyEntry::Object("providers".to_owned(), added)];
            edits.extend(if document.is_json() {
                document.add(block.braces, &map)
            } else {
                document.add_lines(
                    block.braces,
                    &[vec![String::new()], native_lines(&map)].concat(),
                )
            });
        }
    }
    if edits.is_empty() {
        return None;
    }
    let names = Vec::from_iter(entries.iter().map(|(_, outer)| *outer)).join(", ");
    let message =
        format!("module {call} inherits the provider {names}, which from 0.12 has to be passed");
    let at = document.locate(block.labels.first().unwrap_or(&block.kind).span);
    Some(Violation::automatic(&RULE, at, message, Fix::edits(document, edits)).remedy(remedy))
}

/// `near` is the file that is to get the blocks, if it can.
fn declare(
    context: &ModuleContext,
    documents: &[Document],
    near: &Document,
    at: Location,
    addresses: &[&str],
) -> Violation {
    let is_own_text = |document: &&Document| !document.is_json() && !document.is_shared();
    let mut with_settings = documents
        .iter()
        .filter(|one| one.body.blocks("terraform").next().is_some());
    let can_list = context.inputs.target >= V0_15 && with_settings.all(|one| is_own_text(&one));
    let (mut fix, mut blocks) = (Fix::default(), Vec::new());
    let line_end = near.source.line_end();
    for address in addresses {
        let (provider, alias) = address.split_once('.').unwrap_or_default();
        // A module that only passes the provider on has not needed its source so far.
        if let Some(source) = context.provider_source(provider) {
            fix.requirements.provider(provider).source = Some(source.to_owned());
        }
        if can_list {
            fix.requirements
                .provider(provider)
                .aliases
                .insert((*address).to_owned());
        } else {
            let alias = vec![BodyEntry::Value("alias".to_owned(), quoted(alias))];
            let block = BodyEntry::Block(format!("provider {}", quoted(provider)), alias);
            blocks.push(native_lines(&[block]).join(line_end) + line_end);
        }
    }
    let mut how = "Listed in configuration_aliases.";
    if !can_list {
        how = "Declared in a block without settings.";
        let text = blocks.join(line_end);
        let mut homes = std::iter::once(near).chain(documents).filter(is_own_text);
        match homes.find(|one| !one.is_override()) {
            Some(home) => fix.add_edits(home, vec![home.append(&text)]),
            None => fix.new_files.push((context.unused_path("providers"), text)),
        }
    }
    let message = format!(
        "this module needs the provider {} and does not declare it",
        addresses.join(", ")
    );
    Violation::automatic(&RULE, at, message, fix).remedy(format!(
        "{how} A caller that is not rewritten with it has to pass it too."
    ))
}
