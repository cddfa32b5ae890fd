//! Patterns in which `*` and `?` are special, as `--allow` and `--only` take them.

use std::collections::HashSet;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

#[derive(Clone, Debug, Default)]
pub struct Globs {
    given: Vec<String>,
    exact: HashSet<String>,
    globs: GlobSet,
}

impl Globs {
    pub fn new(patterns: &[String]) -> Self {
        let mut globs = GlobSetBuilder::new();
        for pattern in patterns
            .iter()
            .filter(|pattern| pattern.contains(['*', '?']))
        {
            // Only `*` and `?` are special: brackets belong to addresses.
            let mut glob = globset::escape(pattern)
                .replace("[*]", "*")
                .replace("[?]", "?");
            while glob.contains("**") {
                glob = glob.replace("**", "*");
            }
            // A pattern that does not compile matches nothing.
            if let Ok(glob) = GlobBuilder::new(&glob).backslash_escape(false).build() {
                globs.add(glob);
            }
        }
        Self {
            given: patterns.to_vec(),
            exact: patterns.iter().cloned().collect(),
            globs: globs.build().unwrap_or_default(),
        }
    }

    pub fn given(&self) -> &[String] {
        &self.given
    }

    pub fn has_exactly(&self, name: &str) -> bool {
        self.exact.contains(name)
    }

    pub fn matches(&self, name: &str) -> bool {
        self.exact.contains(name) || self.globs.is_match(name)
    }
}
