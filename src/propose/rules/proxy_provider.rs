//! Empty `provider` blocks in child modules, which only stand for what a caller passes.

use crate::config::{Module, ModuleId, Root};
use crate::propose::check::{
    Check, Document, Fix, ModuleCall, ModuleContext, Violation, has_settings, provider_address,
};
use crate::propose::rule::V0_15;
use crate::propose::{Example, Given, Rule};
use crate::state::{Address, ProviderRef};
use crate::syntax::hcl2::{Block, Expr};
use crate::syntax::{Edit, Span};

pub static RULE: Rule = Rule {
    name: "proxy-provider",
    since: V0_15,
    is_routine: false,
    reason: "From 0.15, a `provider` block without settings in a child module draws a warning. Along \
             with a provider upgrade, it gives way to an entry in `required_providers`, where every \
             resource keeps its provider's configuration.",
    example: Example {
        before: r#"provider "random" {
  alias = "west"
}"#,
        after: Some(
            r#"terraform {
  required_providers {
    random = {
      source                = "hashicorp/random"
      configuration_aliases = [random.west]
    }
  }
}"#,
        ),
        given: &[
            Given::Modern,
            Given::InFile("child/main.tf"),
            Given::AfterInFile("child/versions.tf"),
            Given::File(
                "main.tf",
                "provider \"random\" {}\n\nmodule \"child\" {\n  source    = \"./child\"\n  providers = { random.west = random }\n}\n",
            ),
            Given::Provider("random 2.3.0"),
            Given::Provider("random 3.9.0"),
            Given::Upgrade("random", "3.9.0"),
        ],
    },
};

pub const CHECKS: &[Check] = &[Check::Module(check)];

fn check(context: &ModuleContext) -> Vec<Violation> {
    let mut violations = Vec::new();
    let module = context.module;
    if !context.has_provider_upgrade()
        || context.root().is_some()
        || module.outline.providers.is_empty()
    {
        return violations;
    }
    let documents = context.documents();
    for document in &documents {
        let (mut removed, first) = (Vec::new(), violations.len());
        for block in document
            .body
            .blocks("provider")
            .filter(|block| is_empty(block))
        {
            let (address, at) = (provider_address(block), document.locate(block.kind.span));
            let message = format!("the empty block for provider {address} draws a warning");
            if let Some(why) = reason_to_stay(context, &documents, document, block) {
                violations.push(Violation::note(&RULE, at, message).remedy(why));
                continue;
            }
            let mut fix = Fix::default();
            let requirement = fix.requirements.provider(block.label(0));
            let mut remedy = "Removed.";
            if block.body.get("alias").is_some() {
                requirement.aliases.insert(address);
                remedy = "Moved to configuration_aliases.";
            }
            match comments_in(document, block) {
                Some(comments) => {
                    fix.add_edits(document, vec![Edit::replace(block.span(), comments)])
                }
                None => removed.push(block.span()),
            }
            violations.push(Violation::automatic(&RULE, at, message, fix).remedy(remedy));
        }
        let mut automatic = violations[first..].iter_mut();
        if let Some(one) = automatic.find(|one| !one.fix.requirements.providers.is_empty()) {
            one.fix.add_edits(document, document.remove_blocks(removed));
        }
    }
    violations
}

fn comments_in(document: &Document, block: &Block) -> Option<String> {
    let inside = Span::new(block.braces.start + 1, block.braces.end - 1);
    let alias = block.body.attribute("alias");
    let cut = alias.map_or(Span::at(inside.end), |alias| alias.span());
    let parts = [
        Span::new(inside.start, cut.start),
        Span::new(cut.end, inside.end),
    ];
    let lines = parts.iter().flat_map(|part| document.text(*part).lines());
    let lines: Vec<&str> = lines
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .collect();
    (!lines.is_empty()).then(|| lines.join(document.source.line_end()))
}

/// Why removing the block would change a provider's configuration, or cannot be done, with the way on.
fn reason_to_stay(
    context: &ModuleContext,
    documents: &[Document],
    document: &Document,
    block: &Block,
) -> Option<&'static str> {
    let (module, address) = (context.module, provider_address(block));
    let has_json_settings =
        |one: &Document| one.is_json() && one.body.blocks("terraform").count() > 0;
    if document.is_json()
        || document.is_shared()
        || blocks_for(documents, &address).count() > 1
        || documents.iter().any(has_json_settings)
    {
        return Some(
            "It stays, since JSON, a link or an override has a part in it. Declare it in required_providers instead.",
        );
    }
    if has_orphan(context, block) {
        return Some(
            "It stays, since a state needs it for a resource that the files no longer have. Remove it after the next apply.",
        );
    }
    let is_inheritable = block.body.get("alias").is_none() && !passes_on(documents, &address);
    let keeps_configuration = |call: &ModuleCall| {
        call.passed.contains_key(&address)
            || is_inheritable
                && !has_other_names(module)
                && hands_down_nothing(context, &context.graph[call.caller], &address)
    };
    if all_calls(context, module.id, keeps_configuration) {
        return None;
    }
    Some(
        "It stays: a call does not pass this provider, so the block is a configuration of its own. To remove it, \
         pass one in every call's `providers`.",
    )
}

fn is_empty(block: &Block) -> bool {
    let mut arguments = block.body.attributes.iter();
    block.body.blocks.is_empty() && arguments.all(|argument| argument.name.text == "alias")
}

fn blocks_for<'a>(documents: &'a [Document], address: &str) -> impl Iterator<Item = &'a Block> {
    let blocks = documents
        .iter()
        .flat_map(|document| document.body.blocks("provider"));
    blocks.filter(move |block| provider_address(block) == address)
}

/// Terraform cannot pass on by name a configuration that a module only inherits.
fn passes_on(documents: &[Document], address: &str) -> bool {
    documents.iter().any(|document| {
        let calls = document.body.blocks("module");
        let maps = calls.filter_map(|call| call.body.get("providers"));
        maps.flat_map(Expr::entries)
            .any(|(_, value)| document.string(value) == address)
    })
}

/// Whether every call of a module can be read, and passes the test.
fn all_calls(
    context: &ModuleContext,
    module: ModuleId,
    test: impl Fn(&ModuleCall) -> bool,
) -> bool {
    let mut calls = context.wiring[module].calls.iter();
    calls.all(|call| context.wiring[call.caller].is_known && test(call))
}

/// Whether the default configuration that a child of `module` inherits is an empty one.
fn hands_down_nothing(context: &ModuleContext, module: &Module, provider: &str) -> bool {
    let documents = context.files.parsed(&module.files, |_| true);
    let own: Vec<&Block> = blocks_for(&documents, provider).collect();
    if !module.complete || has_other_names(module) || own.iter().any(|block| has_settings(block)) {
        return false;
    }
    let adds_nothing = |call: &ModuleCall| {
        !call.passed.contains_key(provider)
            && (!own.is_empty()
                || hands_down_nothing(context, &context.graph[call.caller], provider))
    };
    all_calls(context, module.id, adds_nothing)
}

/// A provider is inherited by its source, whatever a module calls it.
fn has_other_names(module: &Module) -> bool {
    module.outline.required_providers.iter().any(|required| {
        let source = required.source.as_ref();
        source.is_some_and(|source| source.value.rsplit('/').next() != Some(&required.name))
    })
}

/// Whether a state names the block for a resource that is no longer declared. For any other, the files decide.
fn has_orphan(context: &ModuleContext, block: &Block) -> bool {
    let graph = context.graph;
    for root in &graph.roots {
        let states = context.inputs.states_of(&graph[root.module]);
        for (address, provider) in states.flat_map(|state| state.addresses()) {
            if !provider.starts_with("module.") {
                continue;
            }
            let provider = ProviderRef::parse(provider, &address.type_name);
            if provider.short_name() == block.label(0)
                && root
                    .instances
                    .contains(&(provider.module, context.module.id))
                && !is_declared(context, root, address)
            {
                return true;
            }
        }
    }
    false
}

fn is_declared(context: &ModuleContext, root: &Root, address: &Address) -> bool {
    let path = address.module.without_keys();
    let Some((_, module)) = root.instances.iter().find(|(own, _)| *own == path) else {
        return false;
    };
    context.graph[*module]
        .outline
        .resources
        .iter()
        .any(|resource| {
            (resource.mode, &resource.type_name, &resource.name)
                == (address.mode, &address.type_name, &address.name)
        })
}
