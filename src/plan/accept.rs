//! Which rows `--allow` accepts.

use std::collections::HashSet;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::{Assessment, Row, Verdict};

impl Assessment {
    /// The rows that stand in the way of a commit, given the `--allow` patterns.
    pub fn blockers(&self, allow: &[String]) -> Vec<&Row> {
        let allowed = Allowed::new(allow);
        self.rows
            .iter()
            .filter(|row| !allowed.accepts(row))
            .collect()
    }

    /// The rows that would block the commit but for the `--allow` patterns.
    pub fn accepted(&self, allow: &[String]) -> Vec<&Row> {
        let allowed = Allowed::new(allow);
        self.rows
            .iter()
            .filter(|row| row.risk != Verdict::Safe && allowed.accepts(row))
            .collect()
    }
}

struct Allowed<'a> {
    exact: HashSet<&'a str>,
    globs: GlobSet,
}

impl<'a> Allowed<'a> {
    fn new(allow: &'a [String]) -> Self {
        let mut globs = GlobSetBuilder::new();
        for pattern in allow.iter().filter(|pattern| pattern.contains(['*', '?'])) {
            // Only `*` and `?` are special: brackets belong to addresses.
            let mut glob = globset::escape(pattern)
                .replace("[*]", "*")
                .replace("[?]", "?");
            while glob.contains("**") {
                glob = glob.replace("**", "*");
            }
            if let Ok(glob) = GlobBuilder::new(&glob).backslash_escape(false).build() {
                globs.add(glob);
            }
        }
        // A pattern that does not compile accepts nothing.
        Self {
            exact: allow.iter().map(String::as_str).collect(),
            globs: globs.build().unwrap_or_default(),
        }
    }

    fn accepts(&self, row: &Row) -> bool {
        match row.risk {
            Verdict::Safe => true,
            Verdict::DataAtRisk => self.exact.contains(row.accept_as.as_str()),
            Verdict::NeedsReview => {
                std::iter::once(&row.address)
                    .chain(&row.new_address)
                    .any(|address| {
                        self.exact.contains(address.as_str()) || self.globs.is_match(address)
                    })
            }
        }
    }
}
