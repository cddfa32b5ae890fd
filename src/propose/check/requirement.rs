//! What a module's `terraform` block requires: a version of Terraform, and providers.

use std::collections::{BTreeMap, BTreeSet};

use super::{BodyEntry, Document, quoted};
use crate::config::modern::required_version_of;
use crate::syntax::hcl2::{Block, Expr};
use crate::version::Version;

/// What is to be added to a module.
#[derive(Default)]
pub struct Requirements {
    pub required_version: Option<String>,
    pub providers: BTreeMap<String, Requirement>,
}

/// What is to be added for one provider.
#[derive(Clone, Default)]
pub struct Requirement {
    pub source: Option<String>,
    pub version: Option<String>,
    /// The module's text has been rewritten for this version, so its pin must exclude older ones.
    pub at_least: Option<Version>,
    /// Its `configuration_aliases`, such as `aws.west`.
    pub aliases: BTreeSet<String>,
}

impl Requirements {
    pub fn provider(&mut self, name: &str) -> &mut Requirement {
        self.providers.entry(name.to_owned()).or_default()
    }

    /// Where both set a value, that of `later` holds.
    pub fn merge(&mut self, later: Self) {
        self.required_version = later.required_version.or(self.required_version.take());
        for (name, later) in later.providers {
            let known = self.providers.entry(name).or_default();
            known.source = later.source.or(known.source.take());
            known.version = later.version.or(known.version.take());
            known.at_least = later.at_least.max(known.at_least.take());
            known.aliases.extend(later.aliases);
        }
    }
}

impl Requirement {
    pub const ALIASES: &str = "configuration_aliases";

    pub fn fields(&self) -> Vec<BodyEntry> {
        let mut fields = Vec::new();
        for (name, value) in [("source", &self.source), ("version", &self.version)] {
            if let Some(value) = value {
                fields.push(BodyEntry::Value(name.to_owned(), quoted(value)));
            }
        }
        if !self.aliases.is_empty() {
            let list = format!("[{}]", self.listed_aliases());
            fields.push(BodyEntry::Value(Self::ALIASES.to_owned(), list));
        }
        fields
    }

    /// In native syntax, without the brackets.
    pub fn listed_aliases(&self) -> String {
        Vec::from_iter(self.aliases.iter().map(String::as_str)).join(", ")
    }

    /// Its entry in `required_providers`. A version alone takes the short form, which 0.12 reads too.
    pub fn entry(&self, name: &str) -> BodyEntry {
        match (&self.source, &self.version) {
            (None, Some(version)) if self.aliases.is_empty() => {
                BodyEntry::Value(name.to_owned(), quoted(version))
            }
            _ => BodyEntry::Object(name.to_owned(), self.fields()),
        }
    }
}

pub fn required_providers_in(document: &Document) -> impl Iterator<Item = &Block> {
    document
        .body
        .blocks("terraform")
        .flat_map(|block| block.body.blocks("required_providers"))
}

/// Each provider's name and version constraint, from `provider` blocks and from `required_providers`.
pub fn pins_in(document: &Document) -> Vec<(&str, &Expr)> {
    let mut pins = Vec::new();
    for block in document.body.blocks("provider") {
        if let Some(pin) = block.body.get("version") {
            pins.push((block.label(0), pin));
        }
    }
    for entry in required_providers_in(document).flat_map(|block| &block.body.attributes) {
        if let Some(pin) = required_version_of(&entry.value) {
            pins.push((entry.name.text.as_str(), pin));
        }
    }
    pins
}
