//! Which rows `--allow` accepts.

use std::collections::HashSet;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::verdict::{Row, Verdict};

#[derive(Clone, Debug, Default)]
pub struct AllowPatterns {
    given: Vec<String>,
    exact: HashSet<String>,
    globs: GlobSet,
}

impl AllowPatterns {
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
            // A pattern that does not compile accepts nothing.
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

    /// A glob never accepts a loss of data.
    pub fn accept(&self, row: &Row) -> bool {
        let matches =
            |address: String| self.exact.contains(&address) || self.globs.is_match(&address);
        match row.risk {
            Verdict::Safe => true,
            Verdict::DataAtRisk => self.exact.contains(&row.accept_as),
            Verdict::NeedsReview => {
                matches(row.subject.to_string())
                    || row
                        .new_address
                        .as_ref()
                        .is_some_and(|new| matches(new.to_string()))
            }
        }
    }
}
