//! Override files. In 0.12 they cannot declare anything new, and they override more than they did.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::scope::{Placement, Scope, TopBlock};
use crate::config::legacy;
use crate::config::reference::Symbol;
use crate::config::{ConfigFile, Module};
use crate::propose::rules;
use crate::syntax::Location;
use crate::syntax::hcl1::{Block, Body};

/// Tells the top-level blocks of a file that override something from those that do not.
pub struct Placements<'a> {
    /// For an override file, where each name of its module is first declared.
    first_declarations: Option<HashMap<Symbol<'a>, &'a Location>>,
}

impl<'a> Placements<'a> {
    pub fn of(module: &'a Module, file: &ConfigFile) -> Self {
        Self {
            first_declarations: file
                .is_override()
                .then(|| module.outline.symbols().collect()),
        }
    }

    pub fn place(&self, scope: Scope, block: Block<'a>) -> TopBlock<'a> {
        let mut top = TopBlock::new(block);
        let Some(first_declarations) = &self.first_declarations else {
            return top;
        };
        let Block { item, labels, body } = &top.block;
        let alias = legacy::whole_alias(top.first_label(), alias(body).unwrap_or_default());
        let symbol = match top.kind() {
            "locals" => body
                .items
                .first()
                .map(|first| Symbol::Local(&first.key.name)),
            "provider" => (!alias.is_empty()).then(|| Symbol::ProviderAlias {
                provider: legacy::provider_label(top.first_label()).0,
                alias: &alias,
            }),
            _ => top.symbol,
        };
        let is_here = |first: &&Location| {
            first.path() == scope.file.source.path
                && (item.span().start..item.span().end).contains(&first.span.start)
        };
        if symbol
            .and_then(|symbol| first_declarations.get(&symbol))
            .is_some_and(is_here)
        {
            scope
                .findings
                .point_at(labels.last().map_or(item.key.span, |label| label.span));
            scope.findings.changed(
                &rules::OVERRIDE,
                "this overrides nothing, so 0.12 wants it in an ordinary file",
            );
            top.placement = Placement::Misplaced;
        } else {
            top.placement = Placement::Overrides;
        }
        top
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

/// Whether a file before this one sets `argument` for what the present block declares.
pub fn is_set_earlier(scope: Scope, argument: &str) -> bool {
    scope
        .file
        .module
        .files
        .iter()
        .take_while(|file| file.path() != scope.file.source.path)
        .any(|file| sets(scope, file, argument))
}

/// Whether an override file does.
pub fn is_set_by_override(scope: Scope, argument: &str) -> bool {
    scope
        .file
        .module
        .files
        .iter()
        .rev()
        .take_while(|file| file.is_override())
        .any(|file| sets(scope, file, argument))
}

fn sets(scope: Scope, file: &ConfigFile, argument: &str) -> bool {
    let (Some(own), Some(body)) = (scope.top_block, file.legacy.as_deref()) else {
        return false;
    };
    body.blocks(own.kind(), own.block.labels.len())
        .any(|block| identity(&block) == identity(&own.block) && block.body.get(argument).is_some())
}

fn identity<'b>(block: &Block<'b>) -> (Vec<&'b str>, Option<&'b str>) {
    (
        block
            .labels
            .iter()
            .map(|label| label.name.as_str())
            .collect(),
        alias(block.body),
    )
}

fn alias(body: &Body) -> Option<&str> {
    body.get("alias")?.as_str()
}
