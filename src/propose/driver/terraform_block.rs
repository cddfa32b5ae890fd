//! Writes what the rules require of a module into its `terraform` block.

use std::collections::HashSet;

use crate::config::modern::required_version_of;
use crate::propose::check::{
    BodyEntry, Document, Fix, ModuleContext, Requirement, Requirements, json_members, native_lines,
    pins_in, quoted, required_providers_in,
};
use crate::propose::providers::lowest;
use crate::syntax::Edit;
use crate::syntax::hcl2::{Attribute, Kind};

const USUAL_STEM: &str = "versions";

/// Each step adds what it has a place for, and leaves the rest to the next.
pub(super) const STEPS: [fn(&ModuleContext, &Requirements) -> Fix; 3] =
    [complete_entries, add_entries, add_settings];

/// Turns each `at_least` into a version, unless the module's pins start there already.
pub(super) fn raise_floors(context: &ModuleContext, wanted: &mut Requirements) {
    let documents = context.documents_with(&["provider"]);
    wanted.providers.retain(|name, requirement| {
        let Some(floor) = requirement.at_least.take() else {
            return true;
        };
        let mut pins: Vec<&str> = requirement.version.as_deref().into_iter().collect();
        for document in documents.iter().filter(|_| requirement.version.is_none()) {
            let own = pins_in(document)
                .into_iter()
                .filter(|(pinned, _)| pinned == name);
            pins.extend(own.map(|(_, pin)| document.string(pin)));
        }
        let clauses = pins.iter().flat_map(|pin| pin.split(',')).map(str::trim);
        let starts_later = |clause: &str| {
            clause
                .parse()
                .ok()
                .and_then(|range| lowest(&range))
                .is_some_and(|first| first >= floor)
        };
        if !clauses.clone().any(starts_later) {
            let own = format!(">= {}.{}", floor.major, floor.minor);
            let upper = clauses.filter(|clause| !clause.is_empty() && !clause.starts_with('>'));
            requirement.version = Some(
                std::iter::once(&*own)
                    .chain(upper)
                    .collect::<Vec<_>>()
                    .join(", "),
            );
        }
        requirement.version.is_some()
            || requirement.source.is_some()
            || !requirement.aliases.is_empty()
    });
}

/// Gives the entries that `required_providers` has already what they lack.
fn complete_entries(context: &ModuleContext, wanted: &Requirements) -> Fix {
    let mut fix = Fix::default();
    if wanted.providers.is_empty() {
        return fix;
    }
    for document in context.documents_with(&["required_providers"]) {
        for entry in required_providers_in(&document).flat_map(|block| &block.body.attributes) {
            if let Some(requirement) = wanted.providers.get(&entry.name.text) {
                let requirement = with_source(context, &entry.name.text, requirement);
                fix.add_edits(&document, complete(&document, entry, requirement));
            }
        }
    }
    fix
}

/// Adds the missing entries to the module's `required_providers`, if it has one.
fn add_entries(context: &ModuleContext, wanted: &Requirements) -> Fix {
    let entries = missing_entries(context, wanted);
    if entries.is_empty() {
        return Fix::default();
    }
    for document in context.documents_with(&["required_providers"]) {
        if !document.is_override()
            && let Some(block) = required_providers_in(&document).next()
        {
            return Fix::edits(&document, document.add(block.braces, &entries));
        }
    }
    Fix::default()
}

/// Adds the rest next to the module's `required_version`, or else in a block of its own.
fn add_settings(context: &ModuleContext, wanted: &Requirements) -> Fix {
    let mut settings = Vec::new();
    if let Some(constraint) = &wanted.required_version {
        settings.push(BodyEntry::Value(
            "required_version".to_owned(),
            quoted(constraint),
        ));
    }
    let entries = missing_entries(context, wanted);
    if !entries.is_empty() {
        settings.push(BodyEntry::Block("required_providers".to_owned(), entries));
    }
    if settings.is_empty() {
        return Fix::default();
    }
    for document in context.documents_with(&["required_version"]) {
        if document.is_override() || document.is_shared() {
            continue;
        }
        for block in document.body.blocks("terraform") {
            if block.body.get("required_version").is_some() {
                return Fix::edits(&document, document.add(block.braces, &settings));
            }
        }
    }
    add_block(context, settings)
}

/// Appends a `terraform` block to `versions.tf`, or writes it to a new file.
fn add_block(context: &ModuleContext, settings: Vec<BodyEntry>) -> Fix {
    let module = context.module;
    let usual = module.dir.join(format!("{USUAL_STEM}.tf"));
    let existing = module
        .files
        .iter()
        .find(|file| file.real_path == usual && !file.is_json());
    let line_end = existing
        .or(module.files.first())
        .map_or("\n", |file| file.source.line_end());
    let lines = native_lines(&[BodyEntry::Block("terraform".to_owned(), settings)]);
    let block = lines.join(line_end) + line_end;
    if let Some(file) = existing
        && let Some(document) = context
            .files
            .unparsed(&file.source, &file.real_path)
            .parsed()
    {
        return Fix::edit(&document, document.append(&block));
    }
    Fix {
        new_files: vec![(context.unused_path(USUAL_STEM), block)],
        ..Fix::default()
    }
}

/// The entries for the wanted providers that no `required_providers` block names.
fn missing_entries(context: &ModuleContext, wanted: &Requirements) -> Vec<BodyEntry> {
    if wanted.providers.is_empty() {
        return Vec::new();
    }
    let documents = context.documents_with(&["required_providers"]);
    let named: HashSet<&String> = documents
        .iter()
        .flat_map(required_providers_in)
        .flat_map(|block| &block.body.attributes)
        .map(|entry| &entry.name.text)
        .collect();
    wanted
        .providers
        .iter()
        .filter(|(name, _)| !named.contains(name))
        .map(|(name, requirement)| with_source(context, name, requirement).entry(name))
        .collect()
}

/// From 0.13, an entry that is written for any reason names its source too.
fn with_source(context: &ModuleContext, provider: &str, wanted: &Requirement) -> Requirement {
    let known = || context.provider_source(provider).map(str::to_owned);
    Requirement {
        source: wanted.source.clone().or_else(known),
        ..wanted.clone()
    }
}

/// The edits that give an existing entry what it lacks.
fn complete(document: &Document, entry: &Attribute, mut wanted: Requirement) -> Vec<Edit> {
    let value = &entry.value;
    let is_object = matches!(value.kind, Kind::Object(_));
    if !is_object && (wanted.source.is_some() || !wanted.aliases.is_empty()) {
        wanted
            .version
            .get_or_insert_with(|| document.string(value).to_owned());
        return vec![replace_with_object(document, entry, &wanted.fields())];
    }
    let mut edits = Vec::new();
    if let Some(old) = required_version_of(value)
        && let Some(new) = wanted.version.take()
    {
        edits.push(Edit::replace(old.span, quoted(&new)));
    }
    if value.entry("source").is_some() {
        wanted.source = None;
    }
    if let Some(list) = value.entry(Requirement::ALIASES) {
        for known in list.elements() {
            wanted.aliases.remove(document.string(known));
        }
        if !wanted.aliases.is_empty() {
            let comma = if list.elements().is_empty() { "" } else { ", " };
            edits.push(Edit::insert(
                list.span.start + 1,
                wanted.listed_aliases() + comma,
            ));
            wanted.aliases.clear();
        }
    }
    let fields = wanted.fields();
    if !fields.is_empty() {
        edits.extend(document.add(value.span, &fields));
    }
    edits
}

fn replace_with_object(document: &Document, entry: &Attribute, fields: &[BodyEntry]) -> Edit {
    let indent = document.indent(entry.name.span.start);
    let margin = format!("{}{indent}", document.source.line_end());
    if document.is_json() {
        let members = json_members(fields, &format!("{margin}  "));
        return Edit::replace(entry.value.span, format!("{{{members}{margin}}}"));
    }
    let lines: String = native_lines(fields)
        .iter()
        .map(|line| format!("{margin}  {line}"))
        .collect();
    Edit::replace(
        entry.name.span.end..entry.value.span.end,
        format!(" = {{{lines}{margin}}}"),
    )
}
