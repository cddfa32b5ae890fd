//! Calls of a module that is rewritten in a checkout, which have to get its new release.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;
use std::sync::Arc;

use crate::config::{Checkout, GitSource, Module, ModuleOrigin};
use crate::propose::check::{Check, Document, Fix, GraphContext, Violation, quoted};
use crate::propose::tag::Tag;
use crate::propose::{Example, Given, Rule, Subject};
use crate::syntax::{Edit, Span};
use crate::version::Release;

pub static RULE: Rule = Rule {
    name: "checkout-ref",
    since: Release::V0_12,
    is_routine: false,
    reason: "With `--checkout`, a git module is rewritten in a clone and the states follow it. \
             Its callers get a new `ref`, so that `init` fails until the rewrite is tagged, and \
             no plan meets the old module with the new state.",
    example: Example {
        before: r#"source = "git::https://example.com/modules.git//disks?ref=v1""#,
        after: Some(r#"source = "git::https://example.com/modules.git//disks?ref=tf0.12-1a2b3c4""#),
        given: &[
            Given::Within(r#"module "disks""#),
            Given::Checkout("example.com/modules", "clone"),
            Given::File("clone/disks/main.tf", r#"variable "size" {}"#),
        ],
    },
};

pub const CHECKS: &[Check] = &[Check::Graph(check)];

/// How many of the differing files a finding names.
const FILES_NAMED: usize = 3;

/// A `source` that is mapped to a checkout.
struct MappedSource<'a> {
    document: Document,
    span: Span,
    text: String,
    checkout: &'a Checkout,
}

fn check(context: &GraphContext) -> Vec<Violation> {
    let mut violations = Vec::new();
    if context.graph.checkouts.list.is_empty() {
        return violations;
    }
    let sources = mapped_sources(context);
    let changed = changed_checkouts(context, &sources);
    for checkout in &context.graph.checkouts.list {
        let is_changed = changed.contains(&*checkout.dir);
        let tag = Tag::choose(context.graph, checkout, is_changed, context.inputs.target);
        let mut differences = BTreeMap::new();
        for source in sources
            .iter()
            .filter(|source| source.checkout.dir == checkout.dir)
        {
            let old = source.parsed().reference();
            if !tag.replaces(checkout, old) {
                continue;
            }
            if old != tag.name {
                let difference = differences
                    .entry(old)
                    .or_insert_with(|| difference(context, checkout, old));
                violations.extend(difference.as_deref().map(|text| note(source, text)));
            }
            violations.push(raise(source, &tag));
        }
    }
    violations
}

impl MappedSource<'_> {
    fn parsed(&self) -> GitSource<'_> {
        GitSource::parse(&self.text)
    }

    /// Whether it gives the files that the checkout has now.
    fn gets_the_checkout(&self) -> bool {
        self.checkout.history.is_at(self.parsed().reference())
    }
}

/// Whether a stack that is being migrated uses the module.
fn is_in_use(context: &GraphContext, module: &Module) -> bool {
    let mut readers = context.inputs.providers.readers_of(&module.dir);
    readers.next().is_some()
}

/// Each once, however many modules link to its file.
fn mapped_sources<'a>(context: &GraphContext<'a>) -> Vec<MappedSource<'a>> {
    let checkouts = &context.graph.checkouts;
    let (mut sources, mut seen) = (Vec::new(), HashSet::new());
    for module in &context.graph.modules {
        let mut texts = module.sources.keys();
        if module.origin != ModuleOrigin::Local
            || !is_in_use(context, module)
            || texts.all(|text| checkouts.of_source(text).is_none())
        {
            continue;
        }
        for document in context.module(module).documents_with(&["module"]) {
            if !seen.insert(Arc::clone(&document.real_path)) {
                continue;
            }
            for block in document.body.blocks("module") {
                if let Some(value) = block.body.get("source")
                    && let text = document.string(value)
                    && let Some((checkout, _)) = checkouts.of_source(text)
                {
                    sources.push(MappedSource {
                        document: document.clone(),
                        span: value.span,
                        text: text.to_owned(),
                        checkout,
                    });
                }
            }
        }
    }
    sources
}

/// The folders of the checkouts that the proposal changes, if only by raising a ref in them.
fn changed_checkouts<'a>(
    context: &GraphContext<'a>,
    sources: &[MappedSource],
) -> BTreeSet<&'a Path> {
    let graph = context.graph;
    let unused: HashSet<&Path> = graph
        .modules
        .iter()
        .filter(|module| !is_in_use(context, module))
        .map(|module| &*module.dir)
        .collect();
    let mut changed = BTreeSet::new();
    for checkout in &graph.checkouts.list {
        let mut paths = context.files.changed_below(&checkout.dir).into_keys();
        if paths.any(|path| path.parent().is_some_and(|dir| !unused.contains(dir))) {
            changed.insert(&*checkout.dir);
        }
    }
    loop {
        let count = changed.len();
        for source in sources {
            if (changed.contains(&*source.checkout.dir) || !source.gets_the_checkout())
                && let Some(holder) = graph.checkouts.holding(&source.document.real_path)
            {
                changed.insert(&holder.dir);
            }
        }
        if changed.len() == count {
            return changed;
        }
    }
}

fn raise(source: &MappedSource, tag: &Tag) -> Violation {
    let (parsed, at) = (source.parsed(), source.document.locate(source.span));
    let (old, new) = (parsed.reference(), &tag.name);
    let remedy = if tag.exists {
        format!("The checkout's files have the tag {new}.")
    } else {
        format!(
            "`init` fails until the checkout's new files are committed, tagged {new} and pushed."
        )
    };
    let message = tag.message_for(&parsed);
    let violation = if old == new {
        Violation::note(&RULE, at, message)
    } else {
        let edit = Edit::replace(source.span, quoted(&parsed.with_reference(new)));
        Violation::automatic(&RULE, at, message, Fix::edit(&source.document, edit))
    };
    violation
        .remedy(remedy)
        .subject(Subject::CallOfCheckout(tag.clone()))
}

/// How the modules in the checkout differ from those at a ref, before any rewrite.
fn difference(context: &GraphContext, checkout: &Checkout, reference: &str) -> Option<String> {
    let Some(files) = checkout.history.differences.get(reference) else {
        return Some(format!(
            "the checkout lacks {reference}, so it may differ from it"
        ));
    };
    let modules = context.graph.modules.iter();
    let folders: Vec<&Path> = modules
        .filter_map(|module| module.dir.strip_prefix(&checkout.dir).ok())
        .collect();
    let mut names = Vec::new();
    for file in files {
        if folders.iter().any(|folder| file.starts_with(folder)) {
            names.push(file.display().to_string());
        }
    }
    if names.len() > FILES_NAMED {
        let more = names.split_off(FILES_NAMED).len();
        names.push(format!("{more} more"));
    }
    (!names.is_empty()).then(|| {
        format!(
            "the checkout differs from {reference} in {}",
            names.join(", ")
        )
    })
}

fn note(source: &MappedSource, difference: &str) -> Violation {
    let at = source.document.locate(source.span);
    Violation::note(&super::CHECKOUT_DIFFERS, at, difference).remedy(
        "This stack gets those changes too, and the rehearsal counts them as the migration's. \
         To leave them out, check out the ref that it pins.",
    )
}
