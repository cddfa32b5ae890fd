//! What a module's `terraform` block lacks: a `required_version`, provider sources, and pins in the root.

use std::collections::BTreeMap;

use super::pins;
use crate::config::modern::required_version_of;
use crate::propose::modern::Subject;
use crate::propose::modern::document::{Document, Entry, json_members, native_lines, quoted};
use crate::propose::providers;
use crate::propose::{Draft, Finding, Resolution, rules};
use crate::syntax::hcl2::{Attribute, Block, Kind};
use crate::syntax::{Edit, Location, Span};
use crate::version::Release;

/// What is to be added for one provider.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Requirement {
    pub source: Option<String>,
    pub version: Option<String>,
}

pub(super) fn blocks_in(document: &Document) -> impl Iterator<Item = &Block> {
    document
        .body
        .blocks("terraform")
        .flat_map(|block| block.body.blocks("required_providers"))
}

/// `core` is the `required_version` to add, if the module needs one.
pub(super) fn add(subject: Subject, core: Option<String>, draft: &mut Draft) {
    let taken = super::blocks::take_pins(subject, draft);
    let moved = |pin: &String| Requirement {
        source: None,
        version: Some(pin.clone()),
    };
    let mut wanted: BTreeMap<&str, Requirement> = taken
        .iter()
        .map(|(name, pin)| (name.as_str(), moved(pin)))
        .collect();
    let pins = pins::needed(subject, draft);
    if pins::has_own_module(subject) {
        pins::write_module(subject, pins, draft);
    } else {
        for (name, pin) in pins {
            wanted.entry(name).or_default().version = Some(pin);
        }
    }
    if subject.inputs.target > Release::V0_12 {
        merge_blocks(subject, draft);
        name_sources(subject, &mut wanted, draft);
    }
    if let (Some(core), Some(file)) = (&core, subject.module.files.first()) {
        let message = "nothing keeps 0.11 from reading the rewritten files";
        let finding = Finding::new(
            &rules::REQUIRED_VERSION,
            Resolution::Automatic,
            Location::whole(file.path()),
            message,
        );
        draft.report(finding.remedy(format!("Added required_version = {core:?}.")));
    }
    let mut missing = wanted.clone();
    for document in subject.documents(
        if wanted.is_empty() {
            &[]
        } else {
            &["required_providers"]
        },
        draft,
    ) {
        let mut edits = Vec::new();
        for entry in blocks_in(&document).flat_map(|block| &block.body.attributes) {
            if let Some(requirement) = wanted.get(entry.name.text.as_str()) {
                edits.extend(complete(&document, entry, requirement));
                missing.remove(entry.name.text.as_str());
            }
        }
        document.save(edits, draft);
    }
    let entries: Vec<Entry> = missing
        .into_iter()
        .map(|(name, requirement)| requirement.entry(name))
        .collect();
    if core.is_some() || !entries.is_empty() {
        place(subject, core, entries, draft);
    }
}

fn name_sources<'a>(
    subject: Subject<'a>,
    wanted: &mut BTreeMap<&'a str, Requirement>,
    draft: &mut Draft,
) {
    let Subject { inputs, module, .. } = subject;
    let source = |name| {
        inputs
            .providers
            .source(name, &inputs.decisions.provider_sources)
    };
    for (name, requirement) in wanted.iter_mut() {
        requirement.source = source(name).map(str::to_owned);
    }
    let mut unnamed = providers::used_by(module);
    for required in module
        .outline
        .required_providers
        .iter()
        .filter(|required| required.source.is_some())
    {
        unnamed.remove(required.name.as_str());
    }
    for (name, location) in unnamed {
        let message = format!("from 0.13 this module has to say where provider {name} comes from");
        let finding = |fix| Finding::new(&rules::PROVIDER_SOURCE, fix, location.clone(), &message);
        match source(name) {
            // Without an entry, Terraform assumes this one.
            Some(source)
                if (!subject.moves_on() || pins::has_own_module(subject))
                    && source == format!("hashicorp/{name}") => {}
            Some(source) => {
                draft.report(
                    finding(Resolution::Automatic)
                        .remedy(format!("Added {source} to required_providers.")),
                );
                wanted.entry(name).or_default().source = Some(source.to_owned());
            }
            None if subject.moves_on() => {
                draft.report(finding(Resolution::Manual).remedy(format!(
                    "Give its address in the registry: --provider-source {name}=NAMESPACE/{name}"
                )))
            }
            None => {}
        }
    }
}

impl Requirement {
    fn fields(&self) -> Vec<Entry> {
        let field = |(name, value): (&str, &Option<String>)| {
            Some(Entry::Value(name.to_owned(), quoted(value.as_ref()?)))
        };
        [("source", &self.source), ("version", &self.version)]
            .into_iter()
            .filter_map(field)
            .collect()
    }

    pub fn entry(self, name: &str) -> Entry {
        match (&self.source, &self.version) {
            (None, Some(version)) => Entry::Value(name.to_owned(), quoted(version)),
            _ => Entry::Object(name.to_owned(), self.fields()),
        }
    }
}

/// The edits that give an existing entry what it lacks.
fn complete(document: &Document, entry: &Attribute, wanted: &Requirement) -> Vec<Edit> {
    let (value, pin) = (&entry.value, required_version_of(&entry.value));
    let replaced = pin
        .zip(wanted.version.as_ref())
        .map(|(old, new)| Edit::replace(old.span, quoted(new)));
    if let Kind::Object(_) = value.kind {
        let source = wanted
            .source
            .clone()
            .filter(|_| value.entry("source").is_none());
        let fields = Requirement {
            source,
            version: wanted.version.clone().filter(|_| pin.is_none()),
        }
        .fields();
        let added = (!fields.is_empty()).then(|| document.add(value.span, &fields));
        return replaced
            .into_iter()
            .chain(added.into_iter().flatten())
            .collect();
    }
    if wanted.source.is_none() {
        return replaced.into_iter().collect();
    }
    let version = wanted
        .version
        .clone()
        .or_else(|| Some(super::written(document, value).to_owned()));
    let fields = Requirement {
        version,
        ..wanted.clone()
    }
    .fields();
    let margin = format!(
        "{}{}",
        document.source.line_end(),
        document.indent(entry.name.span.start)
    );
    if document.is_json() {
        return vec![Edit::replace(
            value.span,
            format!(
                "{{{}{margin}}}",
                json_members(&fields, &format!("{margin}  "))
            ),
        )];
    }
    let lines: String = native_lines(&fields)
        .iter()
        .map(|line| format!("{margin}  {line}"))
        .collect();
    vec![Edit::replace(
        entry.name.span.end..value.span.end,
        format!(" = {{{lines}{margin}}}"),
    )]
}

/// 0.13 allows a module one `required_providers` block. The entries of further ones move into the first.
fn merge_blocks(subject: Subject, draft: &mut Draft) {
    let documents = ordinary_documents(subject, &["required_providers"], draft);
    let blocks: Vec<(usize, &Block)> = documents
        .iter()
        .enumerate()
        .flat_map(|(at, document)| blocks_in(document).map(move |block| (at, block)))
        .collect();
    let [(home, first), further @ ..] = &blocks[..] else {
        return;
    };
    let mut edits = vec![Vec::new(); documents.len()];
    let mut names: Vec<&str> = first
        .body
        .attributes
        .iter()
        .map(|entry| entry.name.text.as_str())
        .collect();
    let mut lines = Vec::new();
    for (at, block) in further {
        let document = &documents[*at];
        let finding = |fix| {
            document.finding(
                &rules::PROVIDER_SOURCE,
                fix,
                block.kind.span,
                "from 0.13 a module has only one required_providers block",
            )
        };
        let repeats = block
            .body
            .attributes
            .iter()
            .any(|entry| names.contains(&entry.name.text.as_str()));
        if repeats
            || [document, &documents[*home]]
                .iter()
                .any(|document| document.is_json() || document.is_shared())
        {
            draft.report(finding(Resolution::Manual).remedy(format!(
                "Merge it into the one in {}.",
                documents[*home].source.name()
            )));
            continue;
        }
        draft.report(finding(Resolution::Automatic).remedy(format!(
            "Merged into the one in {}.",
            documents[*home].source.name()
        )));
        names.extend(
            block
                .body
                .attributes
                .iter()
                .map(|entry| entry.name.text.as_str()),
        );
        lines.extend(document.lines_inside(block.braces));
        edits[*at].push(document.remove(block.span()));
    }
    if !lines.is_empty() {
        edits[*home].extend(documents[*home].add_lines(first.braces, &lines));
    }
    documents
        .iter()
        .zip(edits)
        .for_each(|(document, edits)| document.save(edits, draft));
}

fn ordinary_documents(subject: Subject, words: &[&str], draft: &mut Draft) -> Vec<Document> {
    let mut documents = subject.documents(words, draft);
    documents.retain(|document| !document.is_override());
    documents
}

/// Adds to the module's `required_providers`, else next to its `required_version`, else in a file of its own.
fn place(subject: Subject, core: Option<String>, mut entries: Vec<Entry>, draft: &mut Draft) {
    let documents = ordinary_documents(subject, &["required_providers", "required_version"], draft);
    if let Some((document, block)) = documents
        .iter()
        .find_map(|document| Some((document, blocks_in(document).next()?)))
        && !entries.is_empty()
    {
        document.save(
            document.add(block.braces, &std::mem::take(&mut entries)),
            draft,
        );
    }
    let core = core.map(|core| Entry::Value("required_version".to_owned(), quoted(&core)));
    let providers =
        (!entries.is_empty()).then(|| Entry::Block("required_providers".to_owned(), entries));
    let settings: Vec<Entry> = core.into_iter().chain(providers).collect();
    if settings.is_empty() {
        return;
    }
    for document in documents.iter().filter(|document| !document.is_shared()) {
        if let Some(block) = document
            .body
            .blocks("terraform")
            .find(|block| block.body.get("required_version").is_some())
        {
            return document.save(document.add(block.braces, &settings), draft);
        }
    }
    write_own_file(
        subject,
        &native_lines(&[Entry::Block("terraform".to_owned(), settings)]),
        draft,
    );
}

fn write_own_file(subject: Subject, lines: &[String], draft: &mut Draft) {
    let module = subject.module;
    let usual = module.dir.join("versions.tf");
    let existing = module
        .files
        .iter()
        .find(|file| file.real_path == usual && !file.is_json());
    let line_end = existing
        .or(module.files.first())
        .map_or("\n", |file| file.source.line_end());
    let block = lines.join(line_end) + line_end;
    if let Some(document) = existing.and_then(|file| Document::open(file, draft)) {
        let kept = document.source.text.trim_end().len();
        let gap = if kept == 0 {
            String::new()
        } else {
            line_end.repeat(2)
        };
        return document.save(
            vec![Edit::replace(
                Span::new(kept, document.source.text.len()),
                gap + &block,
            )],
            draft,
        );
    }
    let others = (2..).map(|number| module.dir.join(format!("versions_{number}.tf")));
    if let Some(path) = std::iter::once(usual)
        .chain(others)
        .find(|path| path.symlink_metadata().is_err())
    {
        draft.write(&path, None, block);
    }
}
