//! Override files. In 0.12 they cannot declare anything new, and they override more than they did.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::role::{Addition, Context};
use super::writer::Writer;
use crate::config::reference::Symbol;
use crate::config::{ConfigFile, Module, schema};
use crate::propose::rules;
use crate::syntax::Location;
use crate::syntax::hcl1::{Block, Body, Item, Value};

/// For an override file, where each name of its module is first declared.
pub struct Placement<'a>(Option<HashMap<Symbol<'a>, &'a Location>>);

impl<'a> Placement<'a> {
    pub fn of(module: &'a Module, file: &ConfigFile) -> Self {
        Self(
            file.is_override()
                .then(|| module.outline.symbols().collect()),
        )
    }
}

/// A free name for the ordinary file that takes what an override file alone declares.
pub fn ordinary_path(module: &Module, override_file: &Path) -> PathBuf {
    let name = override_file
        .file_name()
        .unwrap_or_default()
        .to_string_lossy();
    let stem = name
        .replace(".tf.json", "_json")
        .replace(".tf", "")
        .replace("override", "declared");
    let numbered = (2..).map(|number| format!("{stem}_{number}.tf"));
    let mut names = [format!("{stem}.tf")].into_iter().chain(numbered);
    let free = names.find(|name| !module.entries.contains(name));
    override_file.with_file_name(free.unwrap_or_default())
}

impl<'a> Writer<'a> {
    /// Says whether a top-level block can stay in this file.
    pub fn place(&mut self, block: &Block, placement: &Placement) -> bool {
        let Some(first) = &placement.0 else {
            return true;
        };
        let label = |position: usize| {
            block
                .labels
                .get(position)
                .map_or("", |key| key.name.as_str())
        };
        let address = format!("{}.{}.{}", block.item.key.name, label(0), label(1));
        let symbol = match block.item.key.name.as_str() {
            "resource" => Symbol::starting(&address["resource.".len()..]).map(|(symbol, _)| symbol),
            "data" | "module" => Symbol::starting(&address).map(|(symbol, _)| symbol),
            "variable" => Some(Symbol::Variable(label(0))),
            "output" => Some(Symbol::Output(label(0))),
            "locals" => block
                .body
                .items
                .first()
                .map(|item| Symbol::Local(&item.key.name)),
            "provider" => (block.body.get("alias").and_then(|alias| alias.as_str())).map(|alias| {
                Symbol::ProviderAlias {
                    provider: label(0),
                    alias,
                }
            }),
            _ => None,
        };
        let span = block.item.span();
        let is_here = |at: &&Location| {
            at.path() == self.source.path && (span.start..span.end).contains(&at.span.start)
        };
        self.overrides = !symbol
            .and_then(|symbol| first.get(&symbol))
            .is_some_and(is_here);
        if !self.overrides {
            self.at = block
                .labels
                .last()
                .map_or(block.item.key.span, |label| label.span);
            self.changed(
                &rules::OVERRIDE,
                "this overrides nothing, so 0.12 wants it in an ordinary file",
            );
        }
        self.overrides
    }

    pub fn is_ignored_override(&self, context: Context, item: &Item) -> bool {
        match (context, item.key.name.as_str()) {
            (Context::Resource(_), "lifecycle" | "depends_on" | "provider") => true,
            (Context::Module(_), "version" | "providers") => true,
            (Context::Resource(_), "count") => {
                item.value.span.of(&self.source.text).trim_matches('"') == "1"
                    && self.is_counted_elsewhere()
            }
            _ => false,
        }
    }

    fn is_counted_elsewhere(&self) -> bool {
        let earlier = self
            .module
            .files
            .iter()
            .take_while(|file| file.path() != self.source.path);
        self.namesakes(earlier)
            .any(|block| block.body.get("count").is_some())
    }

    /// 0.12 wants a required argument in the first block, even if an override file sets it.
    pub fn overridden(&mut self, schema: &schema::Block, body: &Body) -> Option<Addition> {
        let files = self
            .module
            .files
            .iter()
            .rev()
            .take_while(|file| file.is_override() && !self.overrides);
        files.clone().next()?;
        let missing = schema
            .attributes
            .iter()
            .filter(|(name, attribute)| attribute.required && body.get(name).is_none());
        let is_set = |name: &&String| {
            self.namesakes(files.clone())
                .any(|block| block.body.get(name).is_some())
        };
        let names: Vec<String> = missing
            .map(|(name, _)| name)
            .filter(is_set)
            .cloned()
            .collect();
        let message = format!(
            "0.12 wants {} here, though an override file sets it",
            names.first()?
        );
        self.changed(&rules::OVERRIDE, &message);
        Some(Addition::Overridden(names))
    }

    /// The blocks in `files` that declare what the present one does.
    fn namesakes(
        &self,
        files: impl Iterator<Item = &'a ConfigFile>,
    ) -> impl Iterator<Item = Block<'a>> {
        let identity = |block: &Block<'a>| {
            let labels = block.labels.iter().map(|label| label.name.as_str());
            labels
                .chain(block.body.get("alias").and_then(Value::as_str))
                .collect::<Vec<_>>()
        };
        let own = self.declaration.as_ref();
        let bodies = files.filter_map(|file| file.legacy.as_deref());
        let blocks = bodies.flat_map(move |body| {
            own.into_iter()
                .flat_map(|own| body.blocks(&own.item.key.name, own.labels.len()))
        });
        blocks.filter(move |block| own.is_some_and(|own| identity(own) == identity(block)))
    }
}
