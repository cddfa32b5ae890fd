//! Shared modules that cannot suit the providers of all their stacks.

use crate::config::modern::declared;
use crate::config::reference::Symbol;
use crate::config::schema::{self, Type};
use crate::config::{Module, Schemas};
use crate::propose::check::{Check, ModuleContext, Violation};
use crate::propose::providers::{self, StackProviders};
use crate::propose::{Example, Given, Rule};
use crate::syntax::hcl2::{Block, Body, Name};
use crate::version::Release;

pub static RULE: Rule = Rule {
    name: "provider-conflict",
    since: Release::V0_12,
    is_routine: false,
    reason: "Each stack has its own provider versions, and a module that they share has to suit \
             them all. Here one stack has version 1 of the template provider, which reads `$$` \
             as `$`, and another has version 2, which does not.",
    example: Example {
        before: "It costs $$5.",
        after: None,
        given: &[
            Given::InFile("shared/price.tpl"),
            Given::File(
                "shared/main.tf",
                r#"data "template_file" "price" { template = "${file("${path.module}/price.tpl")}" }"#,
            ),
            Given::File(
                "main.tf",
                r#"provider "template" { version = "1.0.0" }
                   module "shared" { source = "./shared" }"#,
            ),
            Given::OtherStack("other"),
            Given::File(
                "other/main.tf",
                r#"provider "template" { version = "2.2.0" }
                   module "shared" { source = "../shared" }"#,
            ),
        ],
    },
};

pub const CHECKS: &[Check] = &[
    Check::Module(check_schemas),
    Check::ModuleFrom(Release::V0_13, check_sources),
];

const ALIGN_VERSIONS: &str =
    "Pin both stacks to one version of the provider, or give each its own copy of this.";

/// Finds the arguments and blocks that the provider of one stack takes and that of another rejects.
fn check_schemas(context: &ModuleContext) -> Vec<Violation> {
    let (module, inputs) = (context.module, context.inputs);
    let mut violations = Vec::new();
    for file in &module.files {
        let stacks: Vec<_> = inputs
            .providers
            .distinct_readers_of(&file.real_path)
            .collect();
        if stacks.len() < 2 || stacks.iter().all(|stack| stack.schemas.is_none()) || file.is_json()
        {
            continue;
        }
        let Some(document) = context
            .files
            .unparsed(&file.source, &file.real_path)
            .parsed()
        else {
            continue;
        };
        for block in &document.body.blocks {
            let mut verdicts = Vec::new();
            for &stack in &stacks {
                let own = stack.upgraded_schemas.as_ref().or(stack.schemas.as_ref());
                let schemas = own.unwrap_or(inputs.schemas);
                if let Some((provider, schema)) = schema_of(block, module, schemas)
                    && let Some(version) = stack.target_version(provider)
                {
                    let shown = format!("{provider} {version} of {}", stack.seen_from(&module.dir));
                    verdicts.push((shown, rejected(&block.body, schema)));
                }
            }
            for (name, taker, rejecter) in disputed(&verdicts) {
                let message = format!(
                    "as it is written, {} suits {taker}, but not {rejecter}",
                    name.text
                );
                violations.push(
                    Violation::manual(&RULE, document.locate(name.span), message)
                        .remedy(ALIGN_VERSIONS),
                );
            }
        }
    }
    violations
}

/// The provider of a resource, data source or provider block, and the block's schema.
fn schema_of<'a>(
    block: &'a Block,
    module: &'a Module,
    schemas: &'a Schemas,
) -> Option<(&'a str, &'a schema::Block)> {
    if block.kind.text == "provider" {
        return Some((block.label(0), schemas.provider(block.label(0))?));
    }
    let Symbol::Resource {
        mode, type_name, ..
    } = declared(block)?
    else {
        return None;
    };
    let resources = &module.outline.resources;
    let provider = resources
        .iter()
        .find(|resource| resource.type_name == type_name)?
        .provider_name();
    Some((provider, schemas.resource_in(provider, mode, type_name)?))
}

/// The names in `body` that the schema lacks, or has in the other form. Terraform's own are among them.
fn rejected<'a>(body: &'a Body, schema: &schema::Block) -> Vec<&'a Name> {
    let mut names = Vec::new();
    for attribute in &body.attributes {
        if !schema.attributes.contains_key(&attribute.name.text) {
            names.push(&attribute.name);
        }
    }
    for block in &body.blocks {
        let (name, content) = match (block.labels.first(), block.body.blocks("content").next()) {
            (Some(label), Some(content)) if block.kind.text == "dynamic" => (label, &content.body),
            _ => (&block.kind, &block.body),
        };
        if let Some(nested) = schema.block_types.get(&name.text) {
            names.extend(rejected(content, &nested.block));
        } else if !schema.attributes.get(&name.text).is_some_and(holds_objects) {
            names.push(name);
        }
    }
    names
}

/// Such an argument may be written as blocks.
fn holds_objects(attribute: &schema::Attribute) -> bool {
    matches!(&attribute.ty, Type::List(element) | Type::Set(element) if matches!(**element, Type::Object(_)))
}

/// Each name that not all reject, with one who takes it and one who rejects it.
fn disputed<'a>(verdicts: &'a [(String, Vec<&'a Name>)]) -> Vec<(&'a Name, &'a str, &'a str)> {
    let mut found: Vec<(&Name, &str, &str)> = Vec::new();
    for (rejecter, names) in verdicts {
        for name in names {
            if let Some((taker, _)) = verdicts.iter().find(|(_, others)| !others.contains(name))
                && found.iter().all(|(known, ..)| known != name)
            {
                found.push((name, taker, rejecter));
            }
        }
    }
    found
}

/// Finds the providers whose source the module has to name, while its stacks have different ones.
fn check_sources(context: &ModuleContext) -> Vec<Violation> {
    let mut violations = Vec::new();
    if !context.is_being_upgraded() {
        return violations;
    }
    let dir = &context.module.dir;
    for (name, location) in providers::without_source(context.module) {
        if let Some([(first, one), (second, other)]) = different_sources(context, name) {
            let message = format!(
                "provider {name} is {one} in {}, but {other} in {}",
                first.seen_from(dir),
                second.seen_from(dir)
            );
            let remedy = "Name the right source in this module's required_providers, or give each stack its own copy of the module.";
            violations.push(Violation::manual(&RULE, location.clone(), message).remedy(remedy));
        }
    }
    violations
}

/// Two of the module's stacks that have different addresses for a provider, each with its address.
pub(super) fn different_sources<'a>(
    context: &ModuleContext<'a>,
    provider: &str,
) -> Option<[(&'a StackProviders, &'a str); 2]> {
    let inputs = context.inputs;
    let given = &inputs.decisions.provider_sources;
    let mut known = inputs
        .providers
        .distinct_readers_of(&context.module.dir)
        .filter_map(|stack| Some((stack, stack.source(provider, given)?)));
    let first = known.next()?;
    let second = known.find(|(_, source)| !source.eq_ignore_ascii_case(first.1))?;
    Some([first, second])
}
