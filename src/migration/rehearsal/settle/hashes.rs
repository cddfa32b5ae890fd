//! Finds the text of which an old provider stored only the SHA-1.

use std::cell::OnceCell;
use std::collections::HashMap;

use serde_json::Value;
use sha1::{Digest, Sha1};

use crate::plan::PendingChange;
use crate::propose::providers::changes::{Change, Entry};

/// The texts that the objects of a plan's changes hold now.
pub struct StoredTexts<'a> {
    changes: &'a [PendingChange],
    by_hash: OnceCell<HashMap<String, &'a Value>>,
}

impl<'a> StoredTexts<'a> {
    pub fn of(changes: &'a [PendingChange]) -> Self {
        Self {
            changes,
            by_hash: OnceCell::new(),
        }
    }

    /// The text for each hashed attribute whose planned value waits for another object. Storing it now spares
    /// a plan for each level of a chain of certificates.
    pub fn awaited(&self, change: &PendingChange, entries: &[&Entry]) -> Vec<(String, Value)> {
        let mut found = Vec::new();
        for entry in entries {
            let Change::Hashed { names } = &entry.change else {
                continue;
            };
            for name in names {
                if change.unknown[name] == true
                    && let Some(hash) = change.before[name].as_str()
                    && let Some(&text) = self.by_hash().get(hash)
                {
                    found.push((name.clone(), text.clone()));
                }
            }
        }
        found
    }

    fn by_hash(&self) -> &HashMap<String, &'a Value> {
        self.by_hash.get_or_init(|| {
            let objects = self
                .changes
                .iter()
                .filter_map(|change| change.before.as_object());
            let mut by_hash = HashMap::new();
            for value in objects.flat_map(|object| object.values()) {
                if let Some(text) = value.as_str() {
                    by_hash.insert(hash(text.trim()), value);
                }
            }
            by_hash
        })
    }
}

pub fn is_hash_of(stored: &Value, text: &Value) -> bool {
    text.as_str()
        .is_some_and(|text| *stored == hash(text) || *stored == hash(text.trim()))
}

fn hash(text: &str) -> String {
    Sha1::digest(text)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
