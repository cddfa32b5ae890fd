//! Finds the block that declares a symbol.

use std::collections::{HashMap, HashSet};

use crate::config::modern::declared;
use crate::config::reference::Symbol;
use crate::propose::check::Document;
use crate::syntax::hcl2::Block;

/// The declarations of one module.
#[derive(Default)]
pub struct Declarations {
    documents: Vec<Document>,
    /// By symbol, the positions of the document and of the block.
    places: HashMap<String, (usize, usize)>,
    pub repeated: HashSet<String>,
}

impl Declarations {
    pub fn of(documents: Vec<Document>) -> Self {
        let mut found = Self::default();
        for (number, document) in documents.iter().enumerate() {
            for (position, block) in document.body.blocks.iter().enumerate() {
                if let Some(symbol) = declared(block) {
                    if block
                        .body
                        .get("count")
                        .or(block.body.get("for_each"))
                        .is_some()
                    {
                        found.repeated.insert(symbol.to_string());
                    }
                    found
                        .places
                        .entry(symbol.to_string())
                        .or_insert((number, position));
                } else if block.kind.text == "locals" {
                    for local in &block.body.attributes {
                        found.places.insert(
                            Symbol::Local(&local.name.text).to_string(),
                            (number, position),
                        );
                    }
                }
            }
        }
        Self { documents, ..found }
    }

    pub fn get(&self, symbol: Symbol) -> Option<&Block> {
        let (document, block) = self.places.get(&symbol.to_string())?;
        Some(&self.documents[*document].body.blocks[*block])
    }
}
